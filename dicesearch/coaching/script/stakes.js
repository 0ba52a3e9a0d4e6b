// What a turn is played for: what each position that it can lead to is worth to the mover.

import { readsTotal } from "./lasting.js";
import { leastBank, mostToBank, nextPosition, payoff, settled } from "./referee.js";
import { BANK, BUST, WIPE } from "./sweep.js";
import { getEntry, range } from "./unpack.js";
import { tabledWorth, tableFor } from "./worth.js";

/** Stands in for the unbounded number of turns that a solitaire game may still take. */
const MAX_SOLITAIRE_TURNS = 1e6;

/** The terminal values of the turn at `at`, with NaN for each that the page does not hold.
 * The last value of each exit applies to all higher totals, so it is NaN unless that is proven.
 * @param {import("./game.js").Game} game @param {Position} at
 * @param {number} horizon the highest total to evaluate @param {Moves} moves @returns {Stakes} */
export function stakesAt({ contents, rules, book, estimates }, at, horizon, moves) {
  const { byRound } = contents.values;
  /** @param {number} ending @param {number} situation */
  const getValue = (ending, situation, total = 0) => {
    const next = nextPosition(rules, at, ending, total, situation);
    if (next.lacksAnswer) return NaN;
    if (byRound) return getValueByScore(rules, byRound[at.round + 1], next.scores[at.seat]);
    if (next.over) return rules.players > 1 ? payoff(rules, next, at.seat) : 0;
    if (estimates) return estimates.worth(next, at.seat);
    const table = book && tableFor(book, next.phase);
    return tabledWorth(contents, table, next.phase, next.scores, at.seat);
  };
  const constantFrom = getSaturatingTotal(contents, rules, at);
  const totals = range(0, 1 + Math.min(constantFrom, horizon));
  const exits = [...moves.exits].map((situation) => {
    const worth = totals.map((total) => getValue(BANK, situation, total));
    if (horizon < constantFrom) worth.push(NaN);
    return { worth, bust: getValue(BUST, situation), wipe: getValue(WIPE, situation) };
  });
  return {
    exits,
    horizon,
    over: Math.min(moves.over, mostToBank(rules, at)),
    least: leastBank(rules, at),
    offset: rules.visible && byRound ? rivalsShortfall(rules, byRound, at) : 0,
  };
}

/** A total from which the value of banking is constant, or Infinity if none is known.
 * @param {Contents} contents @param {Rules} rules @param {Position} at */
function getSaturatingTotal({ values: { byRound, hopeless } }, rules, at) {
  const score = at.scores[at.seat];
  if (rules.margin || readsTotal(rules.lasting?.settle)) return Infinity;
  if (byRound) return Math.max(1, byRound[at.round + 1].data.length - score);
  // From here the mover has the goal, and a gap to every opponent that no policy closes.
  return Math.max(rules.goal, ...at.scores) + hopeless - score;
}

/** Whether some terminal value is NaN. @param {Stakes} stakes */
export function hasUnknownValues({ exits }) {
  return exits.some(({ worth, bust, wipe }) => [bust, wipe, ...worth].some(Number.isNaN));
}

/** `stakes` with each NaN replaced by the lower or upper bound of any value. The value of a turn
 * is monotonic in its terminal values, so sweeps of the two results enclose the true one.
 * @param {import("./game.js").Game} game @param {Position} at @param {Stakes} stakes
 * @param {"lower" | "upper"} bound @returns {Stakes} */
export function boundUnknownValues({ contents, rules }, at, stakes, bound) {
  let bounds = { lower: 0, upper: 1 };
  if (rules.players === 1) bounds = { lower: -MAX_SOLITAIRE_TURNS, upper: 0 };
  if (rules.margin) {
    // No expected margin exceeds the best score, plus this turn, plus all that can follow.
    const maxSteps = Math.max(...at.scores) + stakes.exits[0].worth.length;
    const maxMargin = rules.unit * (maxSteps + contents.values.hopeless);
    bounds = { lower: -maxMargin, upper: maxMargin };
  }
  const replaceUnknown = (/** @type {number} */ value) =>
    Number.isNaN(value) ? bounds[bound] : value;
  const exits = stakes.exits.map((exit) => {
    const worth = exit.worth.map(replaceUnknown);
    while (worth.length > 1 && worth.at(-1) === worth.at(-2)) worth.pop();
    return { worth, bust: replaceUnknown(exit.bust), wipe: replaceUnknown(exit.wipe) };
  });
  return { ...stakes, exits };
}

/** Terminal values for the best mean change of the mover's score. The computer plays for these
 * where the page has no exact values; they are never shown.
 * @param {Rules} rules @param {Position} at @param {Stakes} stakes @returns {Stakes} */
export function getMeanScoreValues(rules, at, stakes) {
  const sign = rules.lowWins ? -1 : 1;
  /** @param {number} ending */
  const getValue = (ending, total = 0) =>
    sign * (settled(rules, at, ending, total) - at.scores[at.seat]);
  const worth = stakes.exits[0].worth.map((_, total) => getValue(BANK, total));
  const exit = { worth, bust: getValue(BUST), wipe: getValue(WIPE) };
  return { ...stakes, exits: stakes.exits.map(() => exit), offset: 0 };
}

/** The value of a score, where the opponents' scores do not count.
 * @param {Rules} rules @param {Table} table @param {number} score */
function getValueByScore({ margin, canFall }, table, score) {
  const last = table.data.length - 1;
  if (score <= last) return getEntry(table, [score]);
  // The table ends past every final score of the opponents, so higher scores compare alike.
  if (!margin) return table.data[last];
  // If no score can fall, the best policy is the same from every positive score, and the margin
  // is linear in it. Otherwise the policy depends on the score, and so does the slope.
  if (canFall || last < 2) return NaN;
  return table.data[last] + (score - last) * (table.data[last] - table.data[last - 1]);
}

/** In a game for the margin: how far below par the others are expected to end.
 * @param {Rules} rules @param {Table[]} byRound @param {Position} at */
function rivalsShortfall(rules, byRound, { round, seat, scores }) {
  const margins = scores.map((score, other) =>
    getValueByScore(rules, byRound[round + Number(other < seat)], score),
  );
  margins.splice(seat, 1);
  return byRound[0].data[0] - margins.reduce((sum, each) => sum + each) / margins.length;
}
