// Moments and choices as they are shown: in words, with their dice drawn.

import { dice } from "./dice.js";
import { html } from "./dom.js";
import { choiceText, situationText } from "./words.js";

/** @typedef {import("./game.js").Game} Shown */

/** A game's own text, in which a list of faces in square brackets is drawn as dice.
 * @param {Written} written @param {string} text */
function withDice(written, text) {
  if (!written.descriptions.length) return [text];
  return text
    .split(/\[([^[\]]+)\]/)
    .map((part, place) => (place % 2 ? dice(written, part.replaceAll(/\s*,\s*/g, ",")) : part));
}

/** The total and the situation that a choice is about. A roll that offers just one move has moved
 * them on already. @param {Turn} turn */
export function moment({ written, roll, rolls, total, situation }) {
  const move = roll !== null && written.moveCount[roll] === 1 ? written.firstMove[roll] : -1;
  const isAtStart = rolls.length === Number(roll !== null) && situation === written.start && !total;
  const here = move >= 0 ? written.follows[move] : isAtStart ? -1 : situation;
  const text = here >= 0 ? situationText(written, here) : "";
  const isPlain = roll !== null && written.word === "dice to throw";
  return {
    total: total + (written.gain[move] ?? 0),
    where: text && !isPlain ? withDice(written, text) : [],
  };
}

/** @param {Shown} game @param {Turn} turn @param {Move} choice */
export function described(game, turn, choice) {
  const kept = choice.keep ? ["Keep ", dice(game.written, choice.keep), " "] : [];
  return [...kept, html("span", {}, ...withDice(game.written, choiceText(game, turn, choice)))];
}
