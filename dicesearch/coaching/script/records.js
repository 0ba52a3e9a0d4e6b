// What has happened: a game's turns and corrections, its review, and the games before it.

import { dice } from "./dice.js";
import { html, seatClass } from "./dom.js";
import { rollLabel } from "./game.js";
import { described, moment } from "./phrases.js";
import { replayed } from "./saving.js";
import {
  costText,
  entryText,
  measure,
  points,
  resultText,
  scoresText,
  stageText,
} from "./words.js";

/** @typedef {import("./game.js").Game} Recorded */

/** Entries of the log, the latest first, each with the score that it left.
 * @param {Recorded} game @param {Entry[]} entries */
export function logLines(game, entries) {
  const lines = entries.map((entry) => {
    const { seat, rolls, ended } = entry;
    const { scores } = entry.after;
    if (ended !== "set" && game.isSecret(seat))
      return html("li", {}, `${game.setup.names[seat]} played unseen.`);
    return html(
      "li",
      {},
      html(
        "span",
        { class: "what" },
        entryText(game, entry),
        ...rolls.map((roll) => dice(game.written, roll)),
      ),
      ended !== "set" &&
        html("strong", { class: `running ${seatClass(seat)}` }, points(game.rules, scores[seat])),
    );
  });
  return html("ol", { class: "turns" }, ...lines.reverse());
}

/** Draws the whole log. A line once drawn is kept, since a large table has hundreds. */
export class History {
  /** @type {WeakMap<Entry, Element>} */
  drawn = new WeakMap();

  /** @param {Recorded} game */
  of(game) {
    const { log } = game.state;
    const lines = log.map((entry) => {
      const known = game.rules.visible && this.drawn.get(entry);
      const line = known || logLines(game, [entry]).children[0];
      this.drawn.set(entry, line);
      return line;
    });
    if (!log.length) return [];
    const list = html("ol", { class: "turns" }, ...lines.reverse());
    return [html("h2", {}, "Turns and scores, latest first"), list];
  }
}

/** What each mistake cost, the dearest first. @param {Recorded} game */
export function review(game) {
  const { rules, setup, state, written } = game;
  const mistakes = game.mistakes();
  const unjudgedCount = state.decisions.filter((decision) =>
    Number.isNaN(game.judged(decision).cost),
  ).length;
  const caveat =
    unjudgedCount > 0 &&
    html(
      "p",
      {},
      `Not judged, for lack of exact figures: ${unjudgedCount} of ${state.decisions.length} choices.`,
    );
  if (!mistakes.length) {
    let verdict = "No mistakes: every choice was the best.";
    if (caveat) verdict = "No mistakes among the others.";
    if (game.isEstimated) verdict = "No mistakes that the estimates can see.";
    return [caveat, state.decisions.length > unjudgedCount && html("p", {}, verdict)];
  }
  const lines = mistakes.map(({ position, turn, round, took, best, cost }) => {
    const { total, where } = moment(turn);
    const stage = `${stageText(position.phase, round)}: ${scoresText(game, position.scores)}.`;
    return html(
      "li",
      { class: `player ${seatClass(position.seat)}` },
      html("strong", {}, `${setup.names[position.seat]} lost ${costText(game, cost)}`),
      html("span", { class: "faint" }, stage),
      html(
        "span",
        { class: "faint" },
        `${points(rules, total)} this turn`,
        ...(where.length ? ["; ", ...where] : []),
        ". ",
        turn.roll !== null && "Rolled ",
        turn.roll !== null && dice(written, rollLabel(turn, turn.roll)),
      ),
      html("span", {}, "Chosen: ", ...described(game, turn, took)),
      html("span", {}, "Better: ", ...described(game, turn, best)),
    );
  });
  const summary = `What each mistake cost, in ${measure(game)}:`;
  return [caveat, html("p", {}, summary), html("ol", { class: "mistakes" }, ...lines)];
}

/** Each earlier game, which opens on its review and its turns.
 * @param {Contents} contents @param {Saved[]} games */
export function pastGames(contents, games) {
  const listed = games.map((saved) => {
    const game = replayed(contents, saved);
    const { position } = game.state;
    const day = saved.setup.began ? `${new Date(saved.setup.began).toLocaleDateString()}: ` : "";
    const result = position.over ? resultText(game) : "Unfinished.";
    const summary = html("summary", {}, `${day}${result} ${scoresText(game, position.scores)}`);
    const toggle = () => {
      if (made.children.length > 1) return;
      const shown = position.over || game.rules.visible ? review(game) : [];
      made.append(html("section", {}, ...shown, logLines(game, game.state.log)));
    };
    const made = html("details", { toggle }, summary);
    return made;
  });
  return listed.length ? [html("h2", {}, "Past games"), ...listed.reverse()] : [];
}
