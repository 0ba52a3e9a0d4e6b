// Reads best play's tables: what a position is worth to the player who has just moved.
// A value that the tables do not hold is NaN; `stakes.js` bounds its effect on a turn.

import { leaders } from "./referee.js";
import { getEntry } from "./unpack.js";

/** The table that serves a phase; see `_key` in `contents.py`. @param {Book} book @param {PhaseName} phase */
export function tableFor(book, { part, round, seat, busts, played, waiting }) {
  const key =
    part === "main"
      ? `${round} ${seat} ${busts}`
      : `${part} ${seat} ${Number(played.length > 0)} ${waiting.length}`;
  return /** @type {Space | undefined} */ (book.tables[book.tableOf[key] ?? -1]);
}

/** @param {Contents} contents @param {Space | undefined} table @param {PhaseName} phase
 * @param {number[]} scores @param {number} mover has just moved */
export function tabledWorth(contents, table, phase, scores, mover) {
  if (!table) return NaN;
  const narrowedScores = narrowed(contents, scores);
  const { along, first } = coordinates(contents.rules, table, phase, narrowedScores);
  // `mover` has had their last turn and does not have the best score, so they cannot win.
  if (first && first.at(-1) !== mover) return 0;
  if (!contents.rules.goal && !isWithinReach(table, narrowedScores)) return NaN;
  const index = along.map((coordinate, axis) => coordinate - table.lows[axis]);
  const lastAxis = index.length - 1;
  let offerTotal = phase.offer?.total ?? 0;
  // The last index is a lead that a fresh turn overcomes with probability at most 1e-15
  // (`hopeless.widest_lead`), so without an offer all longer leads have its value. With an offer to
  // the last player, only the lead less the offer counts, as long as the offer may be banked.
  const excessLead = table.layout === "leads" ? index[lastAxis] - (table.shape[lastAxis] - 1) : 0;
  const minBank = Math.max(contents.rules.least, contents.rules.entry);
  const canShiftOffer = table.carried?.isConstantAbove && offerTotal - excessLead >= minBank;
  if (excessLead > 0 && (!phase.offer || canShiftOffer)) {
    index[lastAxis] -= excessLead;
    if (phase.offer) offerTotal -= excessLead;
  }
  const plainValue = getEntry(table, index);
  const kind = phase.offer ? phase.offer.situation + 1 : phase.memory;
  if (!kind) return plainValue;
  if (!table.carried || Number.isNaN(plainValue)) return NaN;
  // An offer is part of the score of the player who banked it. Other cells only pad the grid.
  if (phase.part === "main" && offerTotal > index[lastAxis]) return NaN;
  if (table.carried.isConstantAbove) {
    // `carried.py` sets this where the last node already wins for whoever banks it.
    const totals = table.carried.nodes[index.length];
    offerTotal = Math.min(offerTotal, totals[totals.length - 1]);
  }
  const stored = interpolate(table.carried, [...index, offerTotal], kind - 1);
  return table.carried.isThinned ? plainValue + stored : stored;
}

/** The entry for `kind` at `point`, by multilinear interpolation; NaN outside the grid.
 * @param {CarriedTable} table @param {number[]} point @param {number} kind @returns {number} */
function interpolate(table, point, kind, axis = 0, flatIndex = 0) {
  if (axis === point.length) return table.data[flatIndex * table.kinds + kind];
  const nodes = table.nodes[axis];
  const coordinate = point[axis];
  if (coordinate < 0 || coordinate > nodes[nodes.length - 1]) return NaN;
  // Nodes are distinct integers from 0, so the search can start at this index.
  let node = Math.min(coordinate, nodes.length - 1);
  while (nodes[node] > coordinate) node--;
  const below = interpolate(table, point, kind, axis + 1, flatIndex * nodes.length + node);
  if (nodes[node] === coordinate) return below;
  const above = interpolate(table, point, kind, axis + 1, flatIndex * nodes.length + node + 1);
  return below + ((above - below) * (coordinate - nodes[node])) / (nodes[node + 1] - nodes[node]);
}

/** Where a position lies along each axis of a table, as in `positions/spaces.py`; and who is first
 * among those who have had their last turn, if the table goes by that.
 * @param {AllRules} rules @param {Space} table @param {PhaseName} phase @param {number[]} scores */
function coordinates(rules, { layout }, { seat, played: earlier, waiting }, scores) {
  if (layout === "scores" || layout === "gaps") {
    const origin = layout === "gaps" ? scores[seat] : 0;
    const along = scores.map((_, place) => scores[(seat + place) % scores.length] - origin);
    return { along, first: null };
  }
  const others = [seat, ...waiting];
  const [played, toPlay] = earlier.length ? [earlier, others] : [others, []];
  const first = leaders(rules, { phase: { played }, scores });
  const counted = [...toPlay, first[0]].map((each) => scores[each]);
  const origin = layout === "leads" ? (counted.at(-2) ?? counted[0]) : 0;
  return { along: [first.length, ...counted.map((score) => score - origin)], first };
}

/** In rounds: whether the solver's error bound for `table` covers the spread of `scores`.
 * @param {Space} table @param {number[]} scores */
function isWithinReach({ layout, reach }, scores) {
  const origin = layout === "gaps" ? Math.min(...scores) : 0;
  return reach !== null && Math.max(...scores) - origin <= reach;
}

/** In rounds: scores that play as these do, with no gap wider than a hopeless one. No policy closes
 * such a gap with probability 3e-7 or more, which bounds the error of the substitution.
 * @param {Contents} contents @param {number[]} scores */
function narrowed({ rules: { goal, canFall, lowWins }, values: { hopeless } }, scores) {
  if (goal) return scores;
  if (!canFall && !lowWins) {
    const shift = Math.max(0, Math.max(...scores) - hopeless);
    return scores.map((score) => score && Math.max(1, score - shift));
  }
  // Any score may fall back to 0, or the lowest wins, so the gaps below the leader's count too.
  const levels = [0, ...scores].sort((a, b) => a - b);
  const gaps = levels.map((level, place) => Math.min(hopeless, level - (levels[place - 1] ?? 0)));
  return scores.map((score) => gaps.slice(0, levels.indexOf(score) + 1).reduce((a, b) => a + b));
}
