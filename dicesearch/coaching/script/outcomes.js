// Finds the ways in which a turn can end, by searching the graph of its rules from its state.
// A set of situations is a bit mask.

import { getExcessTotal } from "./lasting.js";
import { leastBank, mostToBank, nextPosition } from "./referee.js";
import { BANK, BUST, WIPE } from "./sweep.js";
import { range } from "./unpack.js";

/** The highest score or total that can be typed, in steps. It is above every limit of a game. */
export const MAX_TYPED_STEPS = 200_000;

/** All moves with one gain: the situations that they lead to, and those from which they end the turn.
 * @typedef {{next: bigint, bank: bigint, bust: bigint, wipe: bigint}} Transition */
/** @typedef {Map<number, Transition>} TransitionsByGain */

/** Its inner keys are a situation, or a mask as text: browsers hash a long bigint badly.
 * @type {WeakMap<Written, Map<number | string, TransitionsByGain>>} */
const transitionCache = new WeakMap();

/** @param {number} situation */
function toMask(situation) {
  return 1n << BigInt(situation);
}

/** @param {bigint} mask */
function listSituations(mask) {
  const bits = [...mask.toString(2)].reverse();
  return bits.flatMap((bit, situation) => (bit === "1" ? [situation] : []));
}

/** @param {TransitionsByGain} transitions @param {number} gain */
function getOrCreateTransition(transitions, gain) {
  const transition = transitions.get(gain) ?? { next: 0n, bank: 0n, bust: 0n, wipe: 0n };
  transitions.set(gain, transition);
  return transition;
}

/** The transitions of one situation: of all its throws, or only of `chosenThrow`.
 * @param {Written} written @param {number} situation @param {number | null} chosenThrow */
function readTransitions(written, situation, chosenThrow) {
  const { firstThrow, firstRoll, firstMove, chance, gain, follows } = written;
  const startRoll = firstRoll[chosenThrow ?? firstThrow[situation]];
  const stopRoll = firstRoll[chosenThrow === null ? firstThrow[situation + 1] : chosenThrow + 1];
  const source = toMask(situation);
  /** @type {TransitionsByGain} */
  const transitions = new Map();
  for (let roll = startRoll; roll < stopRoll; roll++) {
    if (!chance[roll]) continue;
    if (firstMove[roll] === firstMove[roll + 1])
      getOrCreateTransition(transitions, 0).bust = source;
    for (let move = firstMove[roll]; move < firstMove[roll + 1]; move++) {
      const transition = getOrCreateTransition(transitions, gain[move]);
      if (follows[move] === BANK) transition.bank = source;
      else if (follows[move] === BUST) transition.bust = source;
      else if (follows[move] === WIPE) transition.wipe = source;
      else transition.next |= toMask(follows[move]);
    }
  }
  return transitions;
}

/** The transitions of all throws from the situations in `mask`. The masks of a search soon repeat,
 * so the cache keeps a high total cheap. @param {Written} written @param {bigint} mask */
function getTransitions(written, mask) {
  const cache = transitionCache.get(written) ?? new Map();
  transitionCache.set(written, cache);
  const key = mask.toString(32);
  /** @type {TransitionsByGain} */
  const transitions = cache.get(key) ?? new Map();
  if (cache.has(key)) return transitions;
  for (const situation of listSituations(mask)) {
    if (!cache.has(situation)) cache.set(situation, readTransitions(written, situation, null));
    for (const [gain, part] of cache.get(situation)) {
      const merged = getOrCreateTransition(transitions, gain);
      merged.next |= part.next;
      merged.bank |= part.bank;
      merged.bust |= part.bust;
      merged.wipe |= part.wipe;
    }
  }
  cache.set(key, transitions);
  return transitions;
}

/** The situations in which `turn` can end by `ending`, after at least one more throw. It follows
 * the same rules as `Game.waysOn`. While an offer is open, both ways to begin count.
 * @param {Rules} rules @param {Position} at @param {Turn} turn is about to throw
 * @param {number} ending @param {number} bankedTotal counts only for BANK
 * @param {boolean} isOneEnough lets the search stop once it has found a situation */
export function findEndSituations(rules, at, turn, ending, bankedTotal, isOneEnough = false) {
  const { written, moves, offer } = turn;
  if (ending === WIPE && !written.follows.includes(WIPE)) return [];
  const minBank = leastBank(rules, at);
  const maxTotal = Math.min(moves.over, mostToBank(rules, at));
  // Unless some total busts, a loss does not depend on the total, and all totals share one row.
  const tracksTotals = ending === BANK || maxTotal <= MAX_TYPED_STEPS;
  const horizon = ending === BANK ? Math.max(bankedTotal, minBank) : maxTotal;
  /** By total, the situations from which a throw is still to be followed. @type {Map<number, bigint>} */
  const pending = new Map();
  let endMask = 0n;
  let stopMask = 0n;
  /** @param {number} startTotal @param {TransitionsByGain} transitions */
  const followThrows = (startTotal, transitions) => {
    for (const [gain, { next, bank, bust, wipe }] of transitions) {
      const total = tracksTotals ? startTotal + gain : 0;
      if (ending === WIPE) endMask |= wipe;
      if (ending === BUST) endMask |= total > maxTotal ? bust | bank | next : bust;
      if (total > Math.min(maxTotal, horizon)) continue;
      if (next) pending.set(total, (pending.get(total) ?? 0n) | next);
      // A move that banks by itself scores 0 below the minimum; a player may not stop there.
      if (ending === BANK && bankedTotal === (total < minBank ? 0 : total)) {
        endMask |= bank;
        if (total >= minBank) stopMask |= next;
      }
    }
  };
  followThrows(turn.total, readTransitions(written, turn.situation, turn.throw));
  if (offer) followThrows(offer.total, readTransitions(written, offer.situation, null));
  for (let total = 0; pending.size; total++) {
    let visited = 0n;
    let frontier = pending.get(total) ?? 0n;
    while (frontier && !(isOneEnough && endMask)) {
      visited |= frontier;
      followThrows(total, getTransitions(written, frontier));
      frontier = (pending.get(total) ?? 0n) & ~visited;
    }
    pending.delete(total);
  }
  const mayStop = (/** @type {number} */ situation) => written.column[situation] < moves.stoppable;
  const situations = new Set([
    ...listSituations(endMask),
    ...listSituations(stopMask).filter(mayStop),
  ]);
  return range(0, written.situations.length).filter((situation) => situations.has(situation));
}

/** One way to end `turn` for each different position that `endings` can lead to.
 * @param {Rules} rules @param {Position} at @param {Turn} turn @param {number[]} endings
 * @param {number} total counts only for BANK @returns {Outcome[]} */
export function findOutcomes(rules, at, turn, endings, total = 0) {
  /** @type {Map<string, Outcome>} */
  const outcomes = new Map();
  const isOneEnough = turn.moves.exits.length === 1; // Then no rule reads the situation.
  for (const ending of endings) {
    const situations = findEndSituations(rules, at, turn, ending, total, isOneEnough);
    for (const situation of isOneEnough ? situations.slice(0, 1) : situations) {
      const position = nextPosition(rules, at, ending, total, situation);
      if (getExcessTotal(rules.lasting, total)) position.lacksAnswer = true;
      const { memory, offer } = position.phase;
      const key = JSON.stringify([position.scores, position.over || [memory, offer]]);
      /** @type {TypedTurn} */
      const action =
        ending === BANK
          ? { type: "score", total, situation }
          : { type: ending === BUST ? "bust" : "wipe", situation };
      if (!outcomes.has(key)) outcomes.set(key, { action, position });
    }
  }
  return [...outcomes.values()];
}
