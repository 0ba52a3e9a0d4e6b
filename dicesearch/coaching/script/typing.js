// The form that enters a turn without its dice. It accepts only what `outcomes.js` finds possible.

import { button, fill, html } from "./dom.js";
import { findOutcomes, MAX_TYPED_STEPS } from "./outcomes.js";
import { leastBank } from "./referee.js";
import { BANK, BUST, WIPE } from "./sweep.js";
import { describeMemory, describeSituation, points, scoresText } from "./words.js";

/** Parse a typed number of points. Returns steps, or an error message.
 * @param {Rules} rules @param {string} text @param {number} minSteps */
export function parsePoints({ unit }, text, minSteps = 0) {
  const digits = text
    .trim()
    .replace(/^[−–]/, "-")
    .replace(/(?<before>\d)[, ](?=\d{3}\b)/g, "$<before>");
  if (!(minSteps ? /^-?\d+$/ : /^\d+$/).test(digits)) return "Type a whole number, in digits.";
  if (Number(digits) < minSteps * unit) return `No score falls below ${minSteps * unit}.`;
  if (Number(digits) % unit) return `Every score in this game is a multiple of ${unit}.`;
  return Number(digits) > MAX_TYPED_STEPS * unit ? "That is too high." : Number(digits) / unit;
}

/** The error message for a `total` that the current turn cannot bank.
 * @param {import("./game.js").Game} game @param {number} total */
function explainImpossibleTotal(game, total) {
  const { rules } = game;
  const { position, turn } = game.state;
  const minBank = leastBank(rules, position);
  const maxTotal = game.over(position, turn);
  if (total && total < turn.total)
    return `This turn has ${points(rules, turn.total)} already. Type its whole score.`;
  if (total && total === turn.total)
    return `A throw must come first: this turn cannot bank ${points(rules, total)} as it stands.`;
  if (total > maxTotal) return `A total above ${points(rules, maxTotal)} is a bust.`;
  if (total && total < minBank) return `The least to bank is ${points(rules, minBank)}.`;
  return `This turn cannot score ${points(rules, total)}.`;
}

/** Name each outcome by what it leaves on the table, as far as that differs among them.
 * @param {import("./game.js").Game} game @param {Outcome[]} outcomes */
function describeOutcomes(game, outcomes) {
  const descriptions = outcomes.map(({ position: { phase, scores } }) => [
    phase.offer ? describeSituation(game.written, phase.offer.situation) : "",
    describeMemory(game, phase.memory),
    scoresText(game, scores),
  ]);
  /** @param {string} part @param {number} index */
  const varies = (part, index) => descriptions.some((other) => other[index] !== part);
  return descriptions.map((parts) => parts.filter(varies).join("; "));
}

/** @param {import("./game.js").Game} game @param {(action: Action) => void} act */
export function createTurnForm(game, act) {
  const { rules } = game;
  const { position, turn } = game.state;
  const scoreField = html("input", {
    inputmode: "numeric",
    autocomplete: "off",
    "aria-describedby": "wrong-score",
  });
  const errorText = html("p", { class: "bad", id: "wrong-score", role: "alert" });
  const outcomeMenu = html("select");
  const outcomeLabel = html("label", { class: "tick" }, "It ended with", outcomeMenu);
  outcomeLabel.hidden = true;
  /** The actions that `outcomeMenu` lists, as JSON. */
  let listedActions = "";

  /** Record one of `outcomes`. If there are several, first ask which.
   * @param {Outcome[]} outcomes @param {string} buttonName */
  const record = (outcomes, buttonName) => {
    const actions = JSON.stringify(outcomes.map(({ action }) => action));
    if (outcomes.some((outcome) => outcome.position.lacksAnswer)) {
      errorText.textContent =
        "This page does not hold what the rules make of that turn. Enter its result under Scores.";
    } else if (outcomes.length === 1) act(outcomes[0].action);
    else if (actions === listedActions && outcomeMenu.selectedIndex > 0)
      act(outcomes[outcomeMenu.selectedIndex - 1].action);
    else {
      listedActions = actions;
      const texts = ["…", ...describeOutcomes(game, outcomes)];
      fill(
        outcomeMenu,
        texts.map((text) => html("option", {}, text)),
      );
      outcomeLabel.hidden = false;
      errorText.textContent = `Choose how the turn ended, then ${buttonName}.`;
    }
  };

  const [onBust, onWipe] = position.phase.losses;
  const hasSeparateWipe = onWipe.losesAll && !onBust.losesAll;
  const busts = findOutcomes(rules, position, turn, hasSeparateWipe ? [BUST] : [BUST, WIPE]);
  const wipes = hasSeparateWipe ? findOutcomes(rules, position, turn, [WIPE]) : [];

  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    const total = parsePoints(rules, scoreField.value);
    if (typeof total === "string") {
      errorText.textContent = total;
      return;
    }
    const banks = findOutcomes(rules, position, turn, [BANK], total);
    if (banks.length) record(banks, "Bank");
    else if (total === 0 && busts.length) record(busts, "Bust");
    else {
      outcomeLabel.hidden = true;
      errorText.textContent = explainImpossibleTotal(game, total);
    }
  };
  return html(
    "form",
    { submit },
    html(
      "div",
      { class: "row" },
      html("label", { class: "faint" }, "Or the turn's score", scoreField),
      html("button", {}, "Bank"),
      busts.length > 0 && button("Bust", () => record(busts, "Bust")),
      wipes.length > 0 && button("Lost all", () => record(wipes, "Lost all")),
    ),
    outcomeLabel,
    errorText,
  );
}
