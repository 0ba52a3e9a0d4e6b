// Everybody's score and chance, the latest turns, and how the chances have moved.

import { chart } from "./chart.js";
import { html, seatClass } from "./dom.js";
import { logLines } from "./records.js";
import { range } from "./unpack.js";
import { figure, measure, points, wholePercents } from "./words.js";

/** @param {import("./game.js").Game} game @param {boolean} hints */
export function scoreboard(game, hints) {
  const { rules, setup, state } = game;
  const { seat: mover, scores, over } = state.position;
  const values = over || !hints ? [] : game.seatValues(state.position, game.value(state));
  const figures = game.estimates
    ? wholePercents(values.map(Number))
    : values.map((value) => value !== null && figure(game, value));
  const isCrowded = rules.players > 3;
  const aim = rules.players > 1 && !rules.margin && !isCrowded ? " to win" : "";
  const players = scores.map((score, seat) =>
    html(
      "li",
      { class: `player ${seatClass(seat)}`, "aria-current": !over && seat === mover },
      html("span", { class: "name" }, setup.names[seat]),
      html("strong", { class: "score" }, game.isSecret(seat) ? "?" : points(rules, score)),
      figures[seat] && html("span", { class: "faint chance" }, figures[seat] + aim),
    ),
  );
  // A person sees all that the computer has done since their own turn.
  const since = state.log.findLastIndex(({ seat }) => !setup.computers.includes(seat));
  const latest = state.log.slice(Math.max(since, state.log.length - rules.players, 0));
  return [
    html("ul", { class: isCrowded ? "players crowded" : "players" }, ...players),
    latest.length > 0 && logLines(game, latest),
  ];
}

/** @param {import("./game.js").Game} game */
export function chancesSoFar(game) {
  const { rules, setup, state } = game;
  if (!state.log.length) return [];
  const seats = range(0, rules.players).filter((seat) => !game.isSecret(seat));
  const shown = game.isDuel ? [game.people[0] ?? 0] : seats;
  const names = shown.map((seat) =>
    html("span", { class: `name ${seatClass(seat)}` }, `${setup.names[seat]} `),
  );
  const caption = html("p", { class: "faint" }, ...names, `· ${measure(game)}, turn by turn`);
  return [html("h2", {}, "How the chances have moved"), chart(game, shown), caption];
}
