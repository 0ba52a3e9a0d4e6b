// The form for a new game.

import { button, createMenu, html } from "./dom.js";
import { range } from "./unpack.js";

/** @param {string} text @param {HTMLInputElement} box */
function tick(text, box) {
  return html("label", { class: "tick" }, box, text);
}

/** A seat's row in the form of a new game. @param {number} seat @param {Setup | undefined} last */
function seatRow(seat, last) {
  const known = last?.names[seat] ?? "";
  const label = `Player ${seat + 1}`;
  const name = html("input", {
    value: /^(You|(Player|Computer)( \d+)?)$/.test(known) ? "" : known,
    placeholder: label,
    "aria-label": label,
    maxlength: 24,
    autocomplete: "off",
  });
  const computer = html("input", {
    type: "checkbox",
    checked: last?.computers.includes(seat),
    "aria-label": `Computer in seat ${seat + 1}`,
  });
  return { name, computer, row: html("li", { class: "row" }, name, tick("Computer", computer)) };
}

/** The form that starts a game.
 * @param {AllRules} rules @param {Setup | undefined} last @param {(setup: Setup) => void} start
 * @param {(() => void) | null} cancel */
export function setupForm({ players, tables }, last, start, cancel) {
  const counts = tables.map((table) => table.players);
  const count = createMenu(counts.map(String), counts.indexOf(last?.names.length ?? players));
  const rows = range(0, Math.max(...counts)).map((seat) => seatRow(seat, last));
  const list = html("ol", { class: "list", "aria-label": "Names, in order of play" });
  const pageDice = html("input", { type: "checkbox", checked: last?.pageDice });
  const hints = html("input", { type: "checkbox", checked: last?.hints ?? true });
  const wrong = html("p", { class: "bad", role: "alert" });
  const seated = () => rows.slice(0, Number(count.value));
  const showRows = () => list.replaceChildren(...seated().map(({ row }) => row));
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    const computers = seated().flatMap(({ computer }, seat) => (computer.checked ? [seat] : []));
    const people = seated().length - computers.length;
    const names = seated().map(({ name }, seat) => {
      const person = people === 1 && (computers.length || pageDice.checked) ? "You" : "";
      const computer = computers.length > 1 ? `Computer ${seat + 1}` : "Computer";
      return (
        name.value.trim() || (computers.includes(seat) ? computer : person || name.placeholder)
      );
    });
    const options = { pageDice: pageDice.checked, hints: hints.checked, began: Date.now() };
    if (people) start({ names, computers, ...options });
    else wrong.textContent = "Leave one seat for a person.";
  };
  count.addEventListener("change", showRows);
  showRows();
  return html(
    "form",
    { submit, class: "list" },
    html("h2", { tabindex: -1 }, "New game"),
    counts.length > 1 && html("label", { class: "tick" }, "Players", count),
    list,
    tick("The page throws our dice", pageDice),
    tick("Show hints", hints),
    wrong,
    html(
      "div",
      { class: "row" },
      cancel && button("Back to the game", cancel),
      html("button", { class: "main" }, "Start"),
    ),
  );
}
