// Finds the position that a person means by a correction, with all that the last turn left behind.

import { findEndSituations, findOutcomes } from "./outcomes.js";
import { nextPosition, phaseWith, positionAt, setting } from "./referee.js";
import { BANK } from "./sweep.js";
import { range } from "./unpack.js";

/** The seats in the order of play, from this one on. @param {Rules} rules @param {number} first */
function seatsFrom({ players }, first) {
  return range(first, first + players).map((seat) => seat % players);
}

/** Once somebody has the goal: the phase in which this seat is to play, if it has a turn left.
 * Scores cannot tell the order of a tie-break, which is taken to be that of the seats.
 * @param {Rules} rules @param {number} seat @param {number[]} scores @returns {Phase | undefined} */
export function phaseMeant(rules, seat, scores) {
  const others = seatsFrom(rules, seat).slice(1);
  const hasGoal = (/** @type {number} */ each) => scores[each] >= rules.goal;
  if (!hasGoal(seat)) {
    const reached = phaseWith(rules, { seat: others.find(hasGoal) ?? 0, part: "main" });
    let at = reached && nextPosition(rules, positionAt(reached, scores), BANK);
    while (at?.phase.waiting.includes(seat)) at = nextPosition(rules, at, BANK);
    const fits = at?.seat === seat && !at.over && !at.phase.waiting.some(hasGoal);
    return fits ? at?.phase : undefined;
  }
  const isOutOfOrder = Math.max(...scores.slice(seat)) > scores[seat];
  if (isOutOfOrder && !rules.seatsAlike) return undefined;
  const later = others.filter((each) => isOutOfOrder || each > seat);
  const waiting = later.filter((each) => scores[each] === scores[seat]);
  const played = others.filter((each) => scores[each] >= scores[seat] && !waiting.includes(each));
  return phaseWith(rules, { seat, part: "tie-break", played, waiting });
}

/** The position once all have had their turns: the end, or a tie-break.
 * @param {Rules} rules @param {number} first reached the goal first @param {number[]} scores */
export function allPlayed(rules, first, scores) {
  const tieBreak = rules.goal && phaseMeant(rules, scores.indexOf(Math.max(...scores)), scores);
  const over = phaseWith(rules, { seat: first, part: "over", played: seatsFrom(rules, first) });
  return positionAt(tieBreak || /** @type {Phase} */ (over), scores);
}

/** The position with these scores and this seat to play, or why there is none. A seat of null says
 * that all have had their turns. The `old` position's last turns go on, if they still can.
 * @param {Rules} rules @param {Position} old @param {number[]} scores @param {number | null} seat
 * @param {number} round @param {number[]} busts each seat's in a row
 * @returns {Position | "not over" | "not played" | "no turn left" | "past the goal"} */
export function correctedPosition(rules, old, scores, seat, round, busts) {
  const best = Math.max(...scores);
  if (rules.isExact && best > rules.goal && !rules.lasting?.settle) return "past the goal";
  if (!rules.goal && seat === null) return allPlayed(rules, 0, scores);
  if (!rules.goal || best < rules.goal) {
    if (seat === null) return "not over";
    if (!rules.goal && !round && scores.slice(seat).some(Boolean)) return "not played";
    const phase = phaseWith(rules, { seat, round, part: "main", busts });
    return phase ? positionAt(phase, scores) : "no turn left";
  }
  const [earliest = old.seat] = old.phase.played;
  const stillLeads = old.phase.part !== "main" && scores[earliest] >= rules.goal;
  if (seat === null || !rules.outlines.some(({ part }) => part === "last turns")) {
    return allPlayed(rules, stillLeads ? earliest : scores.indexOf(best), scores);
  }
  if (stillLeads && !old.over && seat === old.seat) {
    const kept = [seat, ...old.phase.waiting].every((each) => scores[each] === old.scores[each]);
    if (kept && (old.phase.played.length || scores[seat] === best)) return { ...old, scores };
  }
  const phase = phaseMeant(rules, seat, scores);
  return phase ? positionAt(phase, scores) : "no turn left";
}

/** Each seat's busts in a row. Positions after the goal hold none, so the log supplies them for a
 * correction that takes the goal back. @param {import("./game.js").Game} game */
export function getBustCounts({ rules, state: { position, log } }) {
  if (position.phase.part === "main") return position.phase.busts;
  const entry = log.findLast(({ before }) => before.phase.part === "main");
  if (!entry) return rules.busts;
  const { seat, ended, before } = entry;
  return before.phase.busts.map((count, index) => (index === seat && ended === "bank" ? 0 : count));
}

/** The seat whose turn led to `at`. It is undefined as a tie-break opens, where nothing is offered.
 * @param {Position} at */
function getPreviousSeat({ phase, seat, scores }) {
  return phase.part === "main" ? (seat + scores.length - 1) % scores.length : phase.played.at(-1);
}

/** The total on offer at `corrected`, unless a person types another: a change to the score of the
 * player who banked it is taken to be a change to that bank. 0 is no offer.
 * @param {Position} old @param {Position} corrected */
export function inferOfferTotal(old, corrected) {
  const seat = getPreviousSeat(corrected);
  if (!old.phase.offer || seat === undefined || seat !== getPreviousSeat(old)) return 0;
  if (corrected.phase.busts[seat]) return 0;
  return Math.max(0, old.phase.offer.total + corrected.scores[seat] - old.scores[seat]);
}

/** The situations in which the previous player can have banked `total`, given their score and busts
 * at `at`. @param {import("./game.js").Game} game @param {Position} at @param {number} total */
export function findOfferSituations(game, at, total) {
  const { rules } = game;
  const seat = getPreviousSeat(at);
  if (seat === undefined || at.phase.busts[seat] || at.scores[seat] - total < rules.floor)
    return [];
  const phase = /** @type {Phase} */ (phaseWith(rules, { seat, part: "main" }));
  const before = positionAt(phase, at.scores.with(seat, at.scores[seat] - total));
  // A chain of take-overs is one long turn, which any seat may have opened with its own dice.
  const openers = range(0, rules.players).filter(
    (opener) => game.contents.turnOf.indexOf(game.contents.turnOf[opener]) === opener,
  );
  const situations = openers.flatMap((opener) => {
    const turn = game.opening({ ...before, phase: { ...phase, seat: opener } });
    return findEndSituations(rules, before, turn, BANK, total);
  });
  return [...new Set(situations)];
}

/** The memory at `corrected`, unless a person chooses another. If the last turn was a bank whose
 * score has been changed, and just one memory fits the new total, it is that one.
 * @param {import("./game.js").Game} game @param {Position} corrected */
export function inferMemory(game, corrected) {
  const { position, log } = game.state;
  const entry = log.findLast(({ ended }) => ended !== "set");
  const { memory } = position.phase;
  if (entry?.ended !== "bank" || entry.seat !== getPreviousSeat(corrected)) return memory;
  const score = corrected.scores[entry.seat];
  const total = entry.total + score - entry.after.scores[entry.seat];
  if (score === position.scores[entry.seat] || total < 0) return memory;
  const outcomes = findOutcomes(game.rules, entry.before, game.opening(entry.before), [BANK], total)
    .map((outcome) => outcome.position)
    .filter((result) => result.scores[entry.seat] === score && !result.lacksAnswer);
  return outcomes.length === 1 ? outcomes[0].phase.memory : memory;
}

/** The action that sets `corrected`. It restarts a turn under way that could not have been played
 * from there. @param {import("./game.js").Game} game @param {Position} corrected @returns {Action} */
export function createCorrection(game, corrected) {
  const { position, turn } = game.state;
  const hasOtherOffer =
    JSON.stringify(position.phase.offer) !== JSON.stringify(corrected.phase.offer);
  const restartsTurn =
    (hasOtherOffer && (turn.isTakenOver || !turn.rolls.length)) ||
    game.opening(position).situation !== game.opening(corrected).situation ||
    turn.total > game.over(corrected, turn);
  return { ...setting(corrected), ...(restartsTurn && { restartsTurn }) };
}
