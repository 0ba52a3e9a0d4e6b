// The part of the page where one plays, drawn afresh from the state of the game.

import { isComputersTurn, playComputersTurn, throwDice, undoTurn } from "./computer.js";
import { dice, die, Pad } from "./dice.js";
import { button, html } from "./dom.js";
import { ALIKE, rollLabel, rollsOf } from "./game.js";
import { described, moment } from "./phrases.js";
import { review } from "./records.js";
import { leastBank } from "./referee.js";
import { createTurnForm } from "./typing.js";
import { range } from "./unpack.js";
import { circumstances, figure, measure, outlookText, points, resultText } from "./words.js";

const MOST_FACES = 30;
const OUT_OF_REACH = "This page has no exact figures here: the turn can go beyond its tables.";

export class Views {
  /** @param {import("./game.js").Game} game @param {() => void} changed called after each change
   * @param {string[]} tapped the faces so far of the throw under way */
  constructor(game, changed, tapped = []) {
    this.game = game;
    this.changed = changed;
    /** @type {{state: State, pad: Pad} | undefined} */
    this.entering = undefined;
    /** The faces of the latest throw, in the order tapped. @type {string[] | undefined} */
    this.thrown = undefined;
    for (const face of tapped.slice(0, (this.pad?.size ?? 1) - 1)) this.pad?.tap(face);
  }

  /** @param {Action} action */
  act(action) {
    this.thrown = undefined;
    this.game.act(action);
    this.changed();
  }

  /** Whether figures are wanted: if hints are on, and after the game. */
  get wantsHints() {
    const { setup, state } = this.game;
    return setup.hints || Boolean(state.position.over);
  }

  /** Whether figures are shown for this moment. */
  get hints() {
    return this.wantsHints && this.game.knows(this.game.state);
  }

  /** The game as it is stored. @returns {Saved} */
  get saved() {
    return { setup: this.game.setup, actions: this.game.actions, tapped: this.pad?.tapped };
  }

  /** Whether the mover throws dice of their own. */
  get hasRealDice() {
    return !this.game.setup.pageDice && !isComputersTurn(this.game);
  }

  /** The pad for the throw under way, if its faces are to be tapped in. */
  get pad() {
    const { state } = this.game;
    const { throw: made, roll } = state.turn;
    if (!this.hasRealDice || state.position.over || made === null || roll !== null) return null;
    if (this.entering?.state !== state) {
      const labels = rollsOf(state.turn).map((each) => rollLabel(state.turn, each));
      this.entering = { state, pad: new Pad([...new Set(labels)]) };
    }
    return this.entering.pad;
  }

  /** @param {string} face */
  tap(face) {
    const roll = this.pad?.tap(face);
    if (roll) this.thrown = this.pad?.tapped;
    if (roll) this.game.act({ type: "roll", roll });
    this.changed();
  }

  /** Whether the latest thing that a person did was to tap a face. */
  get lastWasADie() {
    const { setup, actions, states } = this.game;
    const byHand =
      !setup.pageDice && !isComputersTurn({ setup, state: states.at(-2) ?? states[0] });
    return this.pad?.tapped.length || (byHand && actions.at(-1)?.type === "roll");
  }

  /** Take back one die, or else one action. A throw's last die leaves the others tapped. */
  undo() {
    if (this.pad?.tapped.pop() !== undefined) return;
    const actions = [...this.game.actions];
    const tapped = this.thrown;
    undoTurn(this.game);
    const action = actions[this.game.actions.length];
    this.entering = this.thrown = undefined;
    if (action?.type === "roll" && this.pad) {
      this.pad.tapped = (tapped ?? this.pad.facesOf(action.roll)).slice(0, -1);
    }
  }

  play() {
    const { game } = this;
    const { rules, setup, state, written } = game;
    const { position, turn } = state;
    if (position.over)
      return [this.heading(resultText(game)), html("section", { class: "list" }, ...review(game))];
    const name = setup.names[position.seat];
    const whose = name === "You" ? "Your turn" : `${name}'s turn`;
    if (isComputersTurn(game))
      return [this.heading(whose), button("Go on", this.playComputer, { class: "main" })];
    const choices = game.choices(position, turn);
    const { total, where } = moment(turn);
    const notes = circumstances(game, position, leastBank(rules, position));
    return [
      this.heading(total ? `${whose}: ${points(rules, total)} so far` : whose),
      (notes || where.length > 0) &&
        html("p", { class: "faint" }, notes, ...(where.length ? [" Now: ", ...where, "."] : [])),
      this.wantsHints && !this.hints && html("p", { class: "bad" }, OUT_OF_REACH),
      turn.roll !== null && dice(written, rollLabel(turn, turn.roll), true),
      ...(choices.length ? this.options(choices) : this.throwing()),
      this.hasRealDice && turn.roll === null && createTurnForm(game, (action) => this.act(action)),
    ];
  }

  playComputer = () => {
    if (isComputersTurn(this.game)) playComputersTurn(this.game);
    this.changed();
  };

  /** @param {string} text */
  heading(text) {
    return html("h2", { tabindex: -1 }, text);
  }

  /** Without hints, the order must not give the best away. @param {Choice[]} choices */
  options(choices) {
    const { game } = this;
    const { position, turn } = game.state;
    const best = choices[0].value;
    const close = choices.length > 1 && figure(game, best) === figure(game, choices[1].value);
    const order = new Intl.Collator("en", { numeric: true }).compare;
    const listed = this.hints
      ? choices
      : [...choices].sort(
          (a, b) =>
            (b.gain ?? 0) - (a.gain ?? 0) ||
            order(JSON.stringify(a.action), JSON.stringify(b.action)),
        );
    const rows = listed.map((choice) => {
      const isBest = this.hints && choice.value >= best - ALIKE * Math.min(1, Math.abs(best));
      const made = html(
        "button",
        {
          type: "button",
          class: isBest ? "option best" : "option",
          click: () => this.act(choice.action),
        },
        isBest && html("span", { class: "unseen" }, "Best: "),
        html(
          "span",
          { class: "what" },
          ...described(game, turn, choice),
          this.hints &&
            html("small", {}, outlookText(game.rules, game.outlook(position, turn, choice))),
        ),
        this.hints && html("span", { class: "figure" }, figure(game, choice.value, close ? 3 : 1)),
      );
      return html("li", {}, made);
    });
    const legend = this.hints
      ? `Tap what you do. Best first, by ${measure(game)}.`
      : "Tap what you do.";
    const kind = turn.roll === null && rows.length > 4 ? "list throws" : "list";
    return [html("p", { class: "faint" }, legend), html("ol", { class: kind }, ...rows)];
  }

  throwing() {
    const pad = this.pad;
    if (!pad) {
      const roll = () => {
        throwDice(this.game);
        this.changed();
      };
      return [button("Roll", roll, { class: "main" })];
    }
    const allowed = pad.allowed();
    const keys = pad.faces.map((face) =>
      button(die(this.game.written, face), () => this.tap(face), {
        "aria-label": face,
        "data-key": face,
        disabled: !allowed.has(face),
      }),
    );
    const blanks = range(pad.tapped.length, pad.size).map(() =>
      html("span", { class: "die blank" }),
    );
    const label = `${pad.tapped.length} of ${pad.size} dice: ${pad.tapped.join(", ")}`;
    const tapped = pad.tapped.map((face) => die(this.game.written, face));
    /** @param {Event} event */
    const sift = ({ target }) => {
      const wanted = /** @type {HTMLInputElement} */ (target).value.trim().toLowerCase();
      for (const [place, key] of keys.entries()) {
        key.style.display = pad.faces[place].toLowerCase().includes(wanted) ? "" : "none";
      }
    };
    return [
      html(
        "p",
        { class: "faint prompt" },
        pad.size > 1 ? `Tap the ${pad.size} dice that were thrown.` : "Tap what was thrown.",
      ),
      pad.size > 1 &&
        html(
          "span",
          { class: "dice large", role: "img", "aria-label": label },
          ...tapped,
          ...blanks,
        ),
      keys.length > MOST_FACES &&
        html("label", {}, "Find", html("input", { type: "search", input: sift })),
      html(
        "div",
        { class: keys.length > 9 ? "pad many" : "pad", role: "group", "aria-label": "Faces" },
        ...keys,
      ),
    ];
  }
}
