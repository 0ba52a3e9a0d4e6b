// Chances at a table that is too large to solve, by the formula of `positions/large_table.py`.

import { payoff } from "./referee.js";
import { range } from "./unpack.js";
import { tabledWorth, tableFor } from "./worth.js";

const NO_CHANCE = 1e-30;

/** @param {number[]} numbers */
function sumOf(numbers) {
  return numbers.reduce((sum, each) => sum + each, 0);
}

export class Estimates {
  /** @param {Contents} contents @param {Rules} rules */
  constructor(contents, rules) {
    this.contents = contents;
    this.rules = rules;
    this.seats = range(0, rules.players);
    /** Each pair's duel in each phase. @type {Map<string, ReturnType<Estimates["duelOf"]>[]>} */
    this.known = new Map();
  }

  /** What a position is about worth to a seat. @param {Position} at @param {number} seat */
  worth(at, seat) {
    const { phase } = at;
    const hasEnd = phase.part !== "main" || phase.played.length;
    const toPlay = hasEnd ? [phase.seat, ...phase.waiting] : this.seats;
    if (phase.played.includes(seat)) {
      const share = payoff(this.rules, at, seat);
      return share && this.beats(at, seat, toPlay).reduce((all, each) => all * each, share);
    }
    if (!toPlay.includes(seat)) return 0;
    if (phase.played.length) {
      // A race's tables hold no negative lead. The minimum is that against the leader in any case.
      const isRelevant = (/** @type {number} */ rival) =>
        !this.rules.goal || at.scores[rival] >= at.scores[seat];
      const chances = this.beats(at, seat, phase.played);
      return Math.min(...chances.filter((_, index) => isRelevant(phase.played[index])));
    }
    const power = this.power(phase, seat);
    const chances = this.beats(at, seat, toPlay);
    const odds = chances.map((chance) => Math.max(chance, NO_CHANCE) ** -power - 1);
    return (1 + sumOf(odds)) ** (-1 / power);
  }

  /** @param {Phase} phase @param {number} seat */
  power({ round, seat: mover }, seat) {
    const { goal, rounds, players } = this.rules;
    const own = rounds - round - Number(seat < mover);
    const rivals = (players * (rounds - round) - mover - own) / (players - 1);
    return goal ? 1 : (own / rivals) ** 2;
  }

  /** A seat's chance of winning the duel with each of some others.
   * @param {Position} at @param {number} seat @param {number[]} rivals */
  beats({ phase, scores }, seat, rivals) {
    const key = `${seat} ${phase.part} ${phase.round} ${phase.seat} ${phase.busts} ${phase.played} ${phase.waiting}`;
    const duels =
      this.known.get(key) ??
      rivals.filter((rival) => rival !== seat).map((rival) => this.duelOf(phase, seat, rival));
    this.known.set(key, duels);
    return duels.map(({ pair, between, table, duel, areNeighbours }) => {
      Object.assign(between, { memory: phase.memory, offer: areNeighbours ? phase.offer : null });
      const waits = 1 - between.seat;
      const both = [scores[pair[0]], scores[pair[1]]];
      // In rounds no turn leads to the initial state, so its value is stored outside the tables.
      const isInitialState =
        !this.rules.goal && !between.round && !between.seat && both.every((score) => score === 0);
      const chance = isInitialState
        ? 1 - duel.firstValue
        : tabledWorth(this.contents, table, between, both, waits);
      return pair[waits] === seat ? chance : 1 - chance;
    });
  }

  /** The phase that two players would be in by themselves, their seats in it, and its table.
   * An offer to take over counts only between neighbours: the mover, and the player before.
   * @param {Phase} phase @param {number} seat @param {number} rival */
  duelOf(phase, seat, rival) {
    const isMain = phase.part === "main";
    const order = isMain ? this.seats : [...phase.played, phase.seat, ...phase.waiting];
    const pair = order.filter((each) => each === seat || each === rival);
    const moved = pair.filter((each) => order.indexOf(each) < order.indexOf(phase.seat)).length;
    const between = {
      part: phase.part,
      seat: moved % 2,
      round: phase.round + Number(moved === 2 && !this.rules.goal),
      busts: phase.busts.length ? pair.map((each) => phase.busts[each]) : [],
      played: moved === 1 ? [0] : [],
      waiting: moved === 1 ? [] : [1],
    };
    const { books, duelOf } = this.contents.values;
    const duel = books[duelOf[pair[0]][pair[1]]];
    const lastTwo = [phase.seat, this.seats.at(phase.seat - 1) ?? 0];
    const areNeighbours = lastTwo.every((each) => pair.includes(each));
    return { pair, between, table: tableFor(duel, between), duel, areNeighbours };
  }

  /** Every seat's chance. If the mover's `value` is known, the others share the rest.
   * @param {Position} at @param {number} [value] */
  chances(at, value) {
    const weights = this.seats.map((seat) => this.worth(at, seat));
    /** @param {number[]} seats @param {number} whole */
    const share = (seats, whole) => {
      const sum = Math.max(NO_CHANCE, sumOf(seats.map((seat) => weights[seat])));
      for (const seat of seats) weights[seat] *= whole / sum;
    };
    const { played, waiting } = at.phase;
    const taken = sumOf(played.map((seat) => weights[seat]));
    share(played.length ? [at.seat, ...waiting] : this.seats, 1 - taken);
    if (value === undefined) return weights;
    weights[at.seat] = value;
    share(
      this.seats.filter((seat) => seat !== at.seat),
      1 - value,
    );
    return weights;
  }
}
