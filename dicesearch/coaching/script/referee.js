// Follows the rules between turns, which `coaching/rules.py` has written out as a list of phases.

import { factsAt, getAnswer } from "./lasting.js";
import { BANK, BUST } from "./sweep.js";

/** The rules for so many players. @param {AllRules} all @param {number} players @returns {Rules} */
export function rulesFor(all, players) {
  const table = all.tables.find((each) => each.players === players);
  if (!table) throw new Error("The page has no rules for so many players.");
  return { ...all, ...table };
}

/** A listed phase, filled in. With no `cast`, its numbers are the seats themselves.
 * @param {Rules} rules @param {Outline} outline @param {number[]} cast @param {number[]} busts
 * @returns {Phase} */
export function phaseOf(rules, outline, cast = [], busts = rules.busts) {
  const seated = (/** @type {number} */ player) => cast[player] ?? player;
  return {
    outline,
    seated,
    seat: seated(outline.seat),
    round: outline.round,
    part: outline.part,
    busts: outline.part === "main" ? busts : [],
    played: outline.played.map(seated),
    waiting: outline.waiting.map(seated),
    // Rules that count no busts have an empty `busts` and a single entry in `rules.losses`.
    losses: outline.losses ?? rules.losses[busts[outline.seat] ?? 0],
    memory: 0,
    offer: null,
  };
}

/** @param {Phase} phase @param {number[]} scores @returns {Position} */
export function positionAt(phase, scores) {
  return { phase, scores, seat: phase.seat, round: phase.round, over: phase.part === "over" };
}

/** The least that the mover may bank. @param {Rules} rules @param {Position} at */
export function leastBank(rules, at) {
  return Math.max(rules.least, at.scores[at.seat] > 0 ? 0 : rules.entry);
}

/** The highest total that does not carry the mover past a goal that must be met exactly.
 * @param {Rules} rules @param {Position} at */
export function mostToBank(rules, at) {
  return rules.isExact ? rules.goal - at.scores[at.seat] : Infinity;
}

/** The mover's score after a turn, before any `settle`.
 * @param {Rules} rules @param {Position} at @param {number} ending @param {number} total */
export function settled(rules, { phase, seat, scores }, ending, total) {
  if (ending === BANK) return scores[seat] + total;
  const { losesAll, costs } = phase.losses[-2 - ending];
  const kept = losesAll ? Math.min(0, scores[seat]) : scores[seat];
  const after = costs ? Math.max(rules.floor, kept - costs) : kept;
  return rules.isExact && after > rules.goal ? kept : after;
}

/** What a bust or a wipe really takes from the mover's score, after the floor and an exact goal.
 * It excludes the score that a wipe erases, and is negative where a bust pays.
 * @param {Rules} rules @param {Position} at @param {number} ending */
export function getPenalty(rules, at, ending) {
  const score = at.scores[at.seat];
  const keptScore = at.phase.losses[-2 - ending].losesAll ? Math.min(0, score) : score;
  return keptScore - settled(rules, at, ending, 0);
}

/** The scores and the memory that a turn leaves. Where the page lacks an answer of `settle` or
 * `remember`, that function is skipped and a flag says so.
 * @param {Rules} rules @param {Position} at @param {number} ending @param {number} total
 * @param {number} situation @param {number} legacyExcess see `nextPosition` */
function applyTurn(rules, at, ending, total, situation, legacyExcess) {
  const { phase, seat } = at;
  const scores = [...at.scores];
  scores[seat] = settled(rules, at, ending, total);
  if (!rules.lasting) return { scores, memory: 0, lacksScores: false, lacksMemory: false };
  const { remember, settle } = rules.lasting;
  const facts = factsAt(phase, scores);
  Object.assign(facts, { ending, situation, total: total - legacyExcess });
  facts.my_score -= legacyExcess;
  const settledScores = [...scores];
  settledScores[seat] = getAnswer(settle, facts, scores[seat]);
  if (scores.length === 2) settledScores[1 - seat] = getAnswer(settle, facts, scores[1 - seat], 1);
  const memory = getAnswer(remember, facts, phase.memory);
  const lacksScores = settledScores.some(Number.isNaN);
  const lacksMemory = Number.isNaN(memory);
  return {
    scores: lacksScores ? scores : settledScores,
    memory: lacksMemory ? phase.memory : memory,
    lacksScores,
    lacksMemory,
  };
}

/** The position after a turn that ends so. Endings count down from -1, in the order of `next`.
 * @param {Rules} rules @param {Position} at @param {number} ending @param {number} total
 * @param {number} legacyExcess is subtracted from `total` for `remember` and `settle`. It is only
 *   for replaying a typed total that an earlier release accepted and scored that way.
 * @returns {Position} */
export function nextPosition(rules, at, ending, total = 0, situation = 0, legacyExcess = 0) {
  if (total > mostToBank(rules, at)) return nextPosition(rules, at, BUST, 0, situation);
  const { phase, seat } = at;
  const result = applyTurn(rules, at, ending, total, situation, legacyExcess);
  const { scores, memory } = result;
  const rival = 1 - seat;
  if (rules.lasting && scores[seat] < rules.goal && scores[rival] > at.scores[rival]) {
    const won =
      scores[rival] >= rules.goal && phaseWith(rules, { seat, part: "over", played: [rival] });
    if (won) return positionAt(won, scores);
  }
  const contenders = phase.outline.contenders.map(phase.seated);
  const best = Math.max(rules.goal, ...contenders.map((each) => scores[each]));
  const leading = contenders.filter((each) => scores[each] === best);
  const step = phase.outline.next[-1 - ending][leading.length];
  const busts = phase.busts.map((n, each) => (each === seat ? rules.streaks[n][-1 - ending] : n));
  const cast = step.cast?.map(phase.seated) ?? leading;
  const next = phaseOf(rules, rules.outlines[step.phase], cast, busts);
  next.memory = memory;
  if (rules.takeOver && total > 0 && step.cast) next.offer = { situation, total };
  const lacksAnswer =
    legacyExcess > 0 || result.lacksScores || (result.lacksMemory && next.part !== "over");
  return { ...positionAt(next, scores), lacksAnswer };
}

/** Those of the seats that have played who have the best score, in order.
 * @param {{lowWins: boolean}} rules @param {{phase: {played: number[]}, scores: number[]}} at */
export function leaders({ lowWins }, { phase, scores }) {
  const best = (lowWins ? Math.min : Math.max)(...phase.played.map((seat) => scores[seat]));
  return phase.played.filter((seat) => scores[seat] === best);
}

/** What a seat takes from a game, if nobody else is to play.
 * @param {Rules} rules @param {Position} at @param {number} seat */
export function payoff(rules, at, seat) {
  const first = leaders(rules, at);
  return first.includes(seat) ? rules.shares[first.length - 1][first.indexOf(seat)] : 0;
}

/** The phase with these particulars, if the rules have it.
 * @param {Rules} rules @param {Pick<PhaseName, "seat" | "part"> & Partial<PhaseName>} wanted */
export function phaseWith(rules, wanted) {
  const { seat, part, round = 0, busts = [], played = [], waiting = [] } = wanted;
  const { memory = 0, offer = null } = wanted;
  const outline = rules.outlines.find(
    (each) =>
      each.part === part &&
      (part === "main"
        ? each.seat === seat && each.round === round
        : each.played.length === played.length && each.waiting.length === waiting.length),
  );
  const cast = part === "main" ? [] : [...new Set([...played, seat, ...waiting])];
  const counts = busts.length === rules.busts.length ? busts : rules.busts;
  return outline && { ...phaseOf(rules, outline, cast, counts), seat, memory, offer };
}

/** The action that sets a position. It names the phase in words, since it is saved.
 * @param {Position} at @returns {Action} */
export function setting({
  phase: { seat, round, part, busts, played, waiting, memory, offer },
  scores,
}) {
  const carried = memory || offer ? { memory, offer } : {};
  return { type: "set", phase: { seat, round, part, busts, played, waiting, ...carried }, scores };
}
