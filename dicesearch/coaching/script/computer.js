// The page's own dice, and the turns of the computer.

import { rollLabel, rollsOf } from "./game.js";
import { getEntry } from "./unpack.js";

/** @typedef {import("./game.js").Game} Game */

/** Throw the dice for whoever is to play. @param {Game} game */
export function throwDice(game) {
  const { turn } = game.state;
  const rolls = rollsOf(turn);
  let left = Math.random();
  const roll = rolls.find((each) => {
    left -= game.written.chance[each];
    return left < 0;
  });
  game.act({ type: "roll", roll: rollLabel(turn, roll ?? rolls[0]) });
}

/** @param {{setup: Setup, state: State}} game */
export function isComputersTurn({ setup, state: { position } }) {
  return !position.over && setup.computers.includes(position.seat);
}

/** Play one whole turn. @param {Game} game */
export function playComputersTurn(game) {
  const { position } = game.state;
  while (game.state.position === position) {
    const objective = game.knows(game.state) ? "lower" : "mean";
    const choices = game.choices(position, game.state.turn, objective);
    if (choices.length) game.act(computersChoice(game, choices).action);
    else throwDice(game);
  }
}

/** With the page's dice, a person who has chosen to throw need not tap again. @param {Game} game */
export function throwIfChosen(game) {
  const { turn } = game.state;
  const hasChosen =
    turn.rolls.length > 0 || ["throw", "open"].includes(game.actions.at(-1)?.type ?? "");
  if (game.setup.pageDice && hasChosen && turn.throw !== null && turn.roll === null)
    throwDice(game);
}

/** Take back all since a person last had to act. @param {Game} game */
export function undoTurn(game) {
  let action;
  do {
    action = game.actions.at(-1);
    game.undo();
  } while (action && !wasChosen(game, action));
}

/** Whether a person has chosen anything that can be taken back. @param {Game} game */
export function canUndo({ actions, states, setup }) {
  return actions.some((action, place) => wasChosen({ setup, state: states[place] }, action));
}

/** @param {{setup: Setup, state: State}} game @param {Action} action */
function wasChosen(game, { type }) {
  return type === "set" || !(isComputersTurn(game) || (game.setup.pageDice && type === "roll"));
}

/** The best choice; or one drawn as the equilibrium draws it. @param {Game} game @param {Choice[]} choices */
function computersChoice(game, choices) {
  const { policy } = game.contents.values;
  const { gain = 0, follows = 0 } = choices[0];
  if (!policy || follows < 0) return choices[0];
  const total = game.state.turn.total + gain;
  const column = game.written.column[follows];
  // A policy lists every total at which it may roll, so it stops above its last row.
  const chance = total < policy.shape[0] ? getEntry(policy, [total, column]) : 0;
  if (Number.isNaN(chance)) return choices[0]; // It has no column where a player cannot stop.
  const next = Math.random() < chance ? "roll" : "stop";
  return choices.find(({ action }) => action.type === "take" && action.next === next) ?? choices[0];
}
