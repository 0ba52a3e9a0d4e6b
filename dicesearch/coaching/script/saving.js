// Keeps games in the browser, so that they survive a reload, a new game and a second tab.

import { Game } from "./game.js";
import { fromVersion1, fromVersion2 } from "./upgrade.js";

const VERSION = 3;
const MOST_GAMES = 30;

export class Store {
  /** @param {string} key names these rules @param {Contents} contents */
  constructor(key, contents) {
    this.contents = contents;
    this.firstName = `dicesearch-coach-${key}`;
    /** A name of its own keeps a page of another version from writing over these games. */
    this.name = `${this.firstName}-${VERSION}`;
    /** The text that this tab last read or wrote. @type {string | null} */
    this.seen = null;
  }

  /** @param {string} name */
  text(name = this.name) {
    try {
      return localStorage.getItem(name);
    } catch {
      return null;
    }
  }

  /** Whether another tab has saved since this one last looked. */
  get isStale() {
    return ![null, this.seen].includes(this.text());
  }

  /** The saved games, the latest last. @returns {Saved[]} */
  load() {
    this.seen = this.text();
    try {
      const earlier = this.text(`${this.firstName}-2`) ?? this.text(this.firstName);
      const stored = JSON.parse(this.seen ?? earlier ?? "");
      /** @type {Saved[]} */
      let games = stored.version === 1 ? [fromVersion1(this.contents, stored)] : stored.games;
      if (stored.version === 2) games = stored.games.map(fromVersion2);
      const counts = this.contents.rules.tables.map(({ players }) => players);
      return games.filter(({ setup }) => counts.includes(setup.names.length));
    } catch {
      return [];
    }
  }

  /** Returns whether the browser allowed it. @param {Saved[]} games */
  save(games) {
    const text = JSON.stringify({ version: VERSION, games: games.slice(-MOST_GAMES) });
    try {
      localStorage.setItem(this.name, text);
    } catch {
      return false;
    }
    this.seen = text;
    return true;
  }
}

/** A saved game, as far as it can be replayed. @param {Contents} contents @param {Saved} saved */
export function replayed(contents, { setup, actions }) {
  const game = new Game(contents, { ...setup, names: setup.names.map(String) });
  try {
    for (const action of actions) game.replay(action);
  } catch {
    // The rest of it is damaged.
  }
  return game;
}
