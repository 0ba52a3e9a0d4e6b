// How the chances have moved, turn by turn.

import { seatClass, svg } from "./dom.js";
import { payoff } from "./referee.js";
import { figure, measure } from "./words.js";

/** A screen reader hears only so many of each line's latest values. */
const SPOKEN = 12;

/** A line for each of these seats, through the turns on which its value is known.
 * @param {import("./game.js").Game} game @param {number[]} seats */
export function chart(game, seats) {
  const { rules, state, setup } = game;
  const chances = rules.players > 1 && !rules.margin;
  const played = state.log.filter(({ ended }) => ended !== "set").map(({ before }) => before);
  const values = played.map((position) => game.openingValues(position));
  const { position } = state;
  if (!position.over) values.push(game.openingValues(position));
  else if (chances) values.push(position.scores.map((_, seat) => payoff(rules, position, seat)));
  const lines = seats.map((seat) =>
    values.flatMap((each, turn) =>
      Number.isFinite(each[seat]) ? [[turn, Number(each[seat])]] : [],
    ),
  );
  const all = lines.flat().map(([, value]) => value);
  if (!all.length) return null;
  const [low, high] = chances ? [0, 1] : [Math.min(...all) - 0.5, Math.max(...all) + 0.5];
  const y = (/** @type {number} */ value) => 112 - (100 * (value - low)) / (high - low);
  const x = (/** @type {number} */ turn) => 66 + (260 * turn) / Math.max(6, values.length - 1);
  const levels = [low, (low + high) / 2, high].flatMap((value) => [
    svg("line", { x1: 62, x2: 332, y1: y(value), y2: y(value) }),
    svg(
      "text",
      { x: 58, y: y(value) + 4, "text-anchor": "end" },
      chances ? `${100 * value}%` : figure(game, value, 0),
    ),
  ]);
  const drawn = lines.map((line, place) =>
    svg(
      "g",
      { class: seatClass(seats[place]) },
      svg("polyline", { points: line.map(([turn, value]) => `${x(turn)},${y(value)}`).join(" ") }),
      ...(seats.length > 3 ? [] : line).map(([turn, value]) =>
        svg("circle", { cx: x(turn), cy: y(value), r: 2.5 }),
      ),
    ),
  );
  const spoken = lines.map(
    (line, place) =>
      `${setup.names[seats[place]]}: ${line
        .slice(-SPOKEN)
        .map(([, value]) => figure(game, value, 0))
        .join(", ")}`,
  );
  const label = `The ${measure(game)}, turn by turn. ${spoken.join(". ")}`;
  return svg(
    "svg",
    { class: "chart", viewBox: "0 0 340 124", role: "img", "aria-label": label },
    ...levels,
    ...drawn,
  );
}
