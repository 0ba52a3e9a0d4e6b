// Brings games that earlier versions saved up to the present version, to go as they went then.

import { allPlayed } from "./corrections.js";
import { Game } from "./game.js";
import { nextPosition, phaseWith, positionAt, setting } from "./referee.js";
import { BANK } from "./sweep.js";

/** @typedef {{type: "correct", scores: number[], seat: number, round: number}} Correction */

/** @typedef {{names: string[], person: number | null, hints: boolean}} OldSetup */

/** Up to version 2, either all threw real dice, or one `person` played the computer.
 * @param {OldSetup} old @returns {Setup} */
function upgradedSetup({ names, person, hints }) {
  const pageDice = person !== null;
  const computers = [...names.keys()].filter((seat) => pageDice && seat !== person);
  return { names, computers, pageDice, hints: hints || !pageDice };
}

/** @param {Omit<Saved, "setup"> & {setup: OldSetup}} saved @returns {Saved} */
export function fromVersion2(saved) {
  return { ...saved, setup: upgradedSetup(saved.setup) };
}

/** @param {Contents} contents @param {{setup: OldSetup, actions: (Action | Correction)[]}} saved
 * @returns {Saved} */
export function fromVersion1(contents, { setup: old, actions }) {
  const setup = upgradedSetup(old);
  const game = new Game(contents, setup);
  try {
    for (const action of actions) game.replay(upgraded(game, action));
  } catch {
    // The rest of it is damaged.
  }
  return { setup, actions: game.actions };
}

/** @param {Game} game @param {Action | Correction} action @returns {Action} */
function upgraded(game, action) {
  const { position, turn } = game.state;
  if (action.type === "correct") {
    return setting(guessed(game.rules, position, action));
  }
  // Version 1 let a player bank less than the entry in a last turn.
  if (action.type === "take" && action.next === "stop" && !game.offered(action)) {
    const move = game.written.firstMove[turn.roll ?? -1] + action.move;
    return { type: "score", total: turn.total + game.written.gain[move] };
  }
  return action;
}

/** Version 1 saved what was typed as a correction, and made this position of it.
 * @param {Rules} rules @param {Position} old @param {Correction} typed @returns {Position} */
function guessed(rules, old, { scores, seat, round }) {
  const same = seat === old.seat && (round === old.round || Boolean(rules.goal));
  const best = Math.max(...scores);
  /** @param {number} mover */
  const toPlay = (mover) => {
    const phase = phaseWith(rules, { seat: mover, round: rules.goal ? 0 : round, part: "main" });
    return positionAt(phase ?? old.phase, scores);
  };
  if (!rules.goal) return old.over && same ? { ...old, scores } : toPlay(seat);
  if (best < rules.goal) return toPlay(old.over && same ? (seat + 1) % rules.players : seat);
  const [first = old.seat] = old.phase.played;
  const stillLeads = old.phase.part !== "main" && scores[first] >= rules.goal;
  if (stillLeads && same) return old.over ? allPlayed(rules, first, scores) : { ...old, scores };
  const leader = stillLeads ? first : scores.indexOf(best);
  let at = nextPosition(rules, toPlay(leader), BANK);
  while (at.phase.waiting.includes(seat)) at = nextPosition(rules, at, BANK);
  return at.over ? allPlayed(rules, leader, scores) : at;
}
