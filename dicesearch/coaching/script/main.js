// Starts the page, and redraws it after each change.

import { canUndo, isComputersTurn, playComputersTurn, throwIfChosen } from "./computer.js";
import { askForScores } from "./correcting.js";
import { phaseMeant } from "./corrections.js";
import { setupForm } from "./dialogs.js";
import { button, byId, fill, html } from "./dom.js";
import { Game } from "./game.js";
import { findOutcomes } from "./outcomes.js";
import { keepOffline, requestPersistentStorage, stayAwake } from "./phone.js";
import { History, pastGames } from "./records.js";
import { replayed, Store } from "./saving.js";
import { chancesSoFar, scoreboard } from "./scoreboard.js";
import { unpack } from "./unpack.js";
import { Views } from "./views.js";

/** After a tap has changed the screen, a second one within so many milliseconds does nothing. */
const DOUBLE_TAP = 400;
/** The computer waits so long before each of its turns, so that they can be followed. */
const COMPUTERS_PAUSE = 600;

class Page {
  /** @param {Contents} contents @param {string} key names these rules in the browser's storage */
  constructor(contents, key) {
    this.contents = contents;
    this.store = new Store(key, contents);
    /** The games before this one, which Undo goes back to. @type {Saved[]} */
    this.earlier = [];
    /** @type {Views | null} */
    this.views = null;
    this.choosingGame = false;
    /** What the chart and the list of turns show. They change only between turns. @type {Entry[]} */
    this.drawn = [];
    /** The state that the screen shows. @type {State | undefined} */
    this.shown = undefined;
    /** By element id, the timer that lets its taps through again. @type {Record<string, number>} */
    this.tapTimers = {};
    /** All games as they stood before each Undo that Redo can reverse. @type {Saved[][]} */
    this.redoStack = [];
    this.waiting = 0;
    this.history = new History();
    /** Whether the browser has kept the game as it stands. */
    this.isSaved = true;
    for (const type of ["storage", "focus", "visibilitychange", "click", "keydown", "submit"]) {
      addEventListener(type, (event) => this.catchUp(event), true);
    }
    document.addEventListener("keydown", (event) => this.pressed(event));
    document.addEventListener("visibilitychange", () => stayAwake(this.isPlaying));
  }

  /** Show the latest of these games. @param {Saved[]} games */
  open(games, notice = "") {
    const saved = games.at(-1);
    this.earlier = games.slice(0, -1);
    this.views = saved
      ? new Views(replayed(this.contents, saved), () => this.changed(), saved.tapped)
      : null;
    this.drawPastGames();
    this.draw(notice);
  }

  get isPlaying() {
    return Boolean(this.views && !this.views.game.state.position.over);
  }

  drawPastGames() {
    fill(byId("earlier"), pastGames(this.contents, this.earlier));
  }

  /** If the computer is to play, let it, unless something else happens first. */
  letComputerPlay() {
    const views = this.views;
    clearTimeout(this.waiting);
    if (!views || !isComputersTurn(views.game)) return;
    this.waiting = setTimeout(() => {
      const isAsked = this.choosingGame || document.querySelector("dialog[open]");
      if (this.views === views && !isAsked && !this.store.isStale) {
        playComputersTurn(views.game);
        this.saveAndDraw();
      }
    }, COMPUTERS_PAUSE);
  }

  /** If another tab has played on, show its game, and drop a tap that was meant for the old one.
   * @param {Event} event */
  catchUp(event) {
    if (!this.store.isStale) return;
    event.preventDefault();
    event.stopPropagation();
    /** @type {HTMLDialogElement} */ (byId("dialog")).close();
    this.redoStack = [];
    this.open(this.store.load(), "The game has gone on in another tab. This is how it stands.");
  }

  /** Handle a person's new action, after which nothing can be redone. */
  changed() {
    this.redoStack = [];
    this.saveAndDraw();
  }

  saveAndDraw() {
    if (!this.views) return this.askForGame();
    throwIfChosen(this.views.game);
    this.isSaved = this.store.save([...this.earlier, this.views.saved]);
    this.draw(this.isSaved ? "" : "This browser keeps nothing: a reload loses the game.");
    this.letComputerPlay();
    requestPersistentStorage();
  }

  /** Ignore taps on some elements for a moment, so that a double tap counts once. */
  suppressTaps(ids = ["table", "tools"]) {
    for (const id of ids) {
      clearTimeout(this.tapTimers[id]);
      byId(id).classList.add("settling");
      this.tapTimers[id] = setTimeout(() => byId(id).classList.remove("settling"), DOUBLE_TAP);
    }
  }

  /** Show the game as it now is; or, if there is none, the form for a new one.
   * @param {string} notice */
  draw(notice) {
    const views = this.views;
    if (!views) return this.askForGame();
    if (this.choosingGame || (this.shown && this.shown !== views.game.state)) this.suppressTaps();
    this.shown = views.game.state;
    const before = /** @type {HTMLElement | null} */ (document.activeElement);
    const wasPlaying = byId("play").contains(before);
    this.choosingGame = false;
    const warning = notice && html("p", { class: "bad" }, notice);
    fill(byId("scores"), [warning, ...scoreboard(views.game, views.hints)]);
    fill(byId("play"), views.play());
    if (this.drawn !== views.game.state.log) {
      this.drawn = views.game.state.log;
      fill(byId("chances"), views.wantsHints ? chancesSoFar(views.game) : []);
      fill(byId("history"), this.history.of(views.game));
    }
    stayAwake(this.isPlaying);
    this.drawTools();
    this.announce(views);
    const keys = [...document.querySelectorAll("button")].filter((each) => !each.disabled);
    const same =
      before?.dataset.key && keys.find((each) => each.dataset.key === before.dataset.key);
    const next =
      same || (wasPlaying || before?.dataset.key ? byId("play").querySelector("h2") : null);
    next?.focus({ preventScroll: true });
    if (!views.pad?.tapped.length) window.scrollTo(0, 0);
  }

  /** Tell a screen reader what has just happened, and the best thing to do. @param {Views} views */
  announce({ game, pad }) {
    const fresh = !game.state.turn.rolls.length || game.state.position.over;
    const parts = [
      ...(fresh ? document.querySelectorAll("#scores .player, #scores .turns li:first-child") : []),
      ...document.querySelectorAll("#play > h2, #play > .dice, #play li:first-child .best"),
    ];
    /** @param {Node} node @returns {string} */
    const spoken = (node) =>
      /** @type {Element} */ (node).getAttribute?.("aria-label") ??
      node.nodeValue ??
      [...node.childNodes].map(spoken).join(" ");
    byId("spoken").textContent = pad?.tapped.length
      ? pad.tapped.join(", ")
      : parts.map(spoken).join(". ");
  }

  drawTools() {
    const views = this.choosingGame ? null : this.views;
    const undoable = views && (this.isUnderWay || this.earlier.length);
    const correct = () => views && askForScores(views, () => this.suppressTaps());
    const rules = () => byId("rules-title").focus();
    fill(byId("tools"), [
      button("Undo", () => this.undo(), { "data-key": "#undo", disabled: !undoable }),
      button("Redo", () => this.redo(), {
        "data-key": "#redo",
        disabled: !views || !this.redoStack.length,
      }),
      button("Scores", correct, {
        "data-key": "#scores",
        disabled: !views || views.game.setup.pageDice,
      }),
      button("Rules", () => {
        rules();
        byId("rules").scrollIntoView();
      }),
      button("New", () => this.askForGame(), { "aria-label": "New game", disabled: !views }),
    ]);
  }

  /** Whether a person has done anything in this game. */
  get isUnderWay() {
    return Boolean(this.views && (canUndo(this.views.game) || this.views.pad?.tapped.length));
  }

  /** Take back the latest thing, which may be the start of this game. */
  undo() {
    if (!this.views) return;
    this.redoStack.push([...this.earlier, structuredClone(this.views.saved)]);
    if (this.isUnderWay) this.views.undo();
    else if (this.earlier.length) this.open(this.earlier);
    this.suppressTaps(["tools"]);
    this.saveAndDraw();
  }

  /** Restore all that the latest Undo took back, with the same dice for the computer. */
  redo() {
    const games = this.redoStack.pop();
    if (!games) return;
    this.open(games);
    this.suppressTaps(["tools"]);
    this.saveAndDraw();
  }

  /** The old game stays on show until a new one is started, and Undo brings it back. */
  askForGame() {
    /** @param {Setup} setup */
    const start = (setup) => {
      if (this.views && this.isUnderWay) this.earlier.push(this.views.saved);
      this.drawPastGames();
      this.views = new Views(new Game(this.contents, setup), () => this.changed());
      this.changed();
    };
    const back = this.views && (() => this.saveAndDraw());
    this.choosingGame = true;
    fill(byId("play"), [setupForm(this.contents.rules, this.views?.game.setup, start, back)]);
    this.drawTools();
    byId("play").querySelector("h2")?.focus();
  }

  /** Digits tap faces, and Backspace takes the last one back. @param {KeyboardEvent} event */
  pressed({ key, target, ctrlKey, metaKey, altKey }) {
    const typing = /** @type {Element} */ (target).closest?.("input, select, dialog");
    const pad = this.views?.pad;
    if (typing || this.choosingGame || ctrlKey || metaKey || altKey) return;
    if (key === "Backspace" && this.views?.lastWasADie) this.undo();
    else if (pad?.faces.includes(key) && pad.faces.every((face) => face.length === 1))
      this.views?.tap(key);
  }
}

try {
  const data = byId("data");
  const page = new Page(await unpack(data.textContent ?? ""), data.dataset.key ?? "");
  page.open(page.store.load());
  page.letComputerPlay();
  if (page.views) requestPersistentStorage();
  keepOffline(() => page.isSaved);
  Object.assign(window, { coach: Object.assign(page, { findOutcomes, phaseMeant }) }); // for tests, and for the curious
} catch (error) {
  fill(byId("play"), [
    html("p", { class: "bad" }, `This browser cannot run the coach (${error}). Try a newer one.`),
  ]);
}
