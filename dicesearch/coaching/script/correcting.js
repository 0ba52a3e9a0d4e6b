// The form that corrects the scores, and all else that lasts between turns.

import {
  correctedPosition,
  createCorrection,
  findOfferSituations,
  getBustCounts,
  inferMemory,
  inferOfferTotal,
} from "./corrections.js";
import { button, byId, createMenu, fill, html } from "./dom.js";
import { parsePoints } from "./typing.js";
import { range } from "./unpack.js";
import { describeMemory, describeSituation, points } from "./words.js";

const NOBODY = "Nobody: all have played";

/** A field that is empty, so that typing replaces the number in `placeholder` and cannot join it.
 * @param {string} placeholder */
function createNumberField(placeholder, allowsNegative = false) {
  // An iPhone's numeric keypad has no minus sign.
  const inputmode = allowsNegative ? "text" : "numeric";
  return html("input", { inputmode, placeholder, autocomplete: "off" });
}

class CorrectionForm {
  /** @param {import("./game.js").Game} game */
  constructor(game) {
    const { rules, setup } = game;
    const at = game.state.position;
    this.game = game;
    this.scoreFields = at.scores.map((score, seat) =>
      createNumberField(game.isSecret(seat) ? "?" : points(rules, score), rules.floor < 0),
    );
    this.bustMenus = getBustCounts(game).map((count, seat) =>
      createMenu([...rules.streaks.keys()].map(String), count, {
        "aria-label": `Busts in a row: ${setup.names[seat]}`,
      }),
    );
    this.seatMenu = createMenu([...setup.names, NOBODY], at.over ? rules.players : at.seat);
    this.roundField = createNumberField(String(at.round + 1));
    const memories = range(0, rules.lasting?.memories.length ?? 1);
    this.isMemoryChosen = false;
    this.memoryMenu = createMenu(
      memories.map((memory) => describeMemory(game, memory)),
      at.phase.memory,
      { input: () => (this.isMemoryChosen = true) },
    );
    this.offerField = createNumberField("0");
    /** The offer's situation, as it stood or as last chosen. */
    this.offerSituation = at.phase.offer?.situation;
    this.offerMenu = createMenu([], 0, {
      input: () => (this.offerSituation = Number.parseInt(this.offerMenu.value, 10)),
    });
    this.updateInferredFields();
  }

  /** The position by the scores, busts, seat and round; or an error message.
   * @returns {Position | string} */
  readPlainPosition() {
    const { rules, setup } = this.game;
    const at = this.game.state.position;
    const scores = this.scoreFields.map(({ value }, seat) =>
      value.trim() ? parsePoints(rules, value, rules.floor) : at.scores[seat],
    );
    const error = scores.find((score) => typeof score === "string");
    if (error) return error;
    const roundText = this.roundField.value.trim();
    const round = roundText ? Number(roundText) - 1 : at.round;
    if (roundText && !range(0, rules.rounds).includes(round))
      return `The round is from 1 to ${rules.rounds}.`;
    const seat = this.seatMenu.selectedIndex < rules.players ? this.seatMenu.selectedIndex : null;
    const busts = this.bustMenus.map((menu) => menu.selectedIndex);
    const position = correctedPosition(rules, at, scores.map(Number), seat, round, busts);
    if (typeof position !== "string") return position;
    const name = setup.names[seat ?? 0];
    return {
      "not over": "Nobody has reached the goal. Choose who is to play.",
      "not played": `In round 1, ${name} and those who follow have no score yet. Check the round, and who is to play.`,
      "no turn left": `With these scores, ${name} has no turn left. Choose who is to play.`,
      "past the goal": `No score can pass ${points(rules, rules.goal)}.`,
    }[position];
  }

  /** The total on offer, which is 0 for none; or an error message. @param {Position} position */
  readOfferTotal(position) {
    const { rules, state } = this.game;
    if (!rules.takeOver || position.over) return 0;
    const text = this.offerField.value.trim();
    return text ? parsePoints(rules, text) : inferOfferTotal(state.position, position);
  }

  /** Show the memory and the offer that follow from the other fields, where they were not set. */
  updateInferredFields() {
    const { game } = this;
    const position = this.readPlainPosition();
    if (typeof position === "string") return;
    if (this.memoryMenu.length > 1 && !this.isMemoryChosen)
      this.memoryMenu.selectedIndex = inferMemory(game, position);
    const total = this.readOfferTotal(position);
    if (typeof total === "string") return;
    this.offerField.placeholder = points(game.rules, total);
    const situations = total ? findOfferSituations(game, position, total) : [];
    const options = situations.map((situation) =>
      html(
        "option",
        { value: situation, selected: situation === this.offerSituation },
        describeSituation(game.written, situation),
      ),
    );
    fill(this.offerMenu, [options.length !== 1 && html("option", { value: "" }, "…"), ...options]);
    this.offerMenu.disabled = !options.length;
  }

  /** The whole corrected position, or an error message. @returns {Position | string} */
  readPosition() {
    const position = this.readPlainPosition();
    if (typeof position === "string") return position;
    const total = this.readOfferTotal(position);
    if (typeof total === "string") return total;
    const totalText = points(this.game.rules, total);
    if (total && this.offerMenu.disabled)
      return `The last player cannot have banked ${totalText}. Type what is on offer, or 0.`;
    if (total && !this.offerMenu.value) return `Choose what the ${totalText} is offered with.`;
    const offer = total ? { situation: Number(this.offerMenu.value), total } : null;
    const memory = this.memoryMenu.selectedIndex;
    return { ...position, phase: { ...position.phase, memory, offer } };
  }

  createFields() {
    const { rules, setup, written } = this.game;
    /** @param {HTMLElement[]} controls */
    const labelBySeat = (controls) =>
      html(
        "div",
        { class: "fields" },
        ...controls.map((control, seat) => html("label", {}, setup.names[seat], control)),
      );
    return [
      labelBySeat(this.scoreFields),
      this.bustMenus.length > 0 &&
        html("fieldset", {}, html("legend", {}, "Busts in a row"), labelBySeat(this.bustMenus)),
      html("label", {}, "To play", this.seatMenu),
      rules.rounds > 1 && html("label", {}, "Round", this.roundField),
      this.memoryMenu.length > 1 && html("label", {}, "Memory", this.memoryMenu),
      rules.takeOver &&
        html(
          "div",
          { class: "fields" },
          html("label", {}, "On offer", this.offerField),
          Boolean(written.word) && html("label", {}, "Offered with", this.offerMenu),
        ),
    ];
  }
}

/** Ask for the right scores, and for who is to play. That also lets one join a game midway.
 * @param {import("./views.js").Views} views @param {() => void} onClose */
export function askForScores(views, onClose) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("dialog"));
  const form = new CorrectionForm(views.game);
  const errorText = html("p", { class: "bad", role: "alert" });
  const close = () => {
    dialog.close();
    onClose();
  };
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    const position = form.readPosition();
    if (typeof position === "string") errorText.textContent = position;
    else {
      close();
      views.act(createCorrection(views.game, position));
    }
  };
  const formElement = html(
    "form",
    { submit, input: () => form.updateInferredFields() },
    html("h2", { id: "dialog-title" }, "Correct the scores"),
    html("p", { class: "faint" }, "Type only what is to change."),
    ...form.createFields(),
    errorText,
    html(
      "div",
      { class: "row" },
      button("Cancel", close),
      html("button", { class: "main" }, "Save"),
    ),
  );
  fill(dialog, [formElement]);
  dialog.showModal();
}
