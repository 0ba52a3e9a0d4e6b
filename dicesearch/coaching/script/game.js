// A game as a list of actions. Each leads from one state to the next, so undoing one is easy.

import { Estimates } from "./estimates.js";
import { factsAt, getAnswer, getExcessTotal } from "./lasting.js";
import {
  getPenalty,
  leastBank,
  mostToBank,
  nextPosition,
  phaseOf,
  phaseWith,
  positionAt,
  rulesFor,
} from "./referee.js";
import { boundUnknownValues, getMeanScoreValues, hasUnknownValues, stakesAt } from "./stakes.js";
import { BANK, BUST, Sweep, WIPE } from "./sweep.js";
import { range } from "./unpack.js";

/** Values that differ by less than this are equal, but for rounding. */
export const ALIKE = 3e-7;
/** Estimates cannot be trusted to tell choices apart that are closer than this. */
const ALIKE_BY_ESTIMATE = 1e-3;
/** A figure is shown only if the values missing from the tables cannot move it by more. */
const MAX_BOUND_WIDTH = 1e-6;

/** A turn about to throw. If there is only one throw to make, it is chosen.
 * @param {Pick<Turn, "written" | "moves" | "rolls" | "isTakenOver">} turn @param {number} situation
 * @param {number} total @returns {Turn} */
function goingOn({ written, moves, rolls, isTakenOver }, situation, total) {
  const first = written.firstThrow[situation];
  const made = written.firstThrow[situation + 1] > first + 1 ? null : first;
  const history = { rolls, isTakenOver };
  return { written, moves, situation, total, ...history, throw: made, roll: null, offer: null };
}

/** The numbers of the rolls that the throw under way can give. @param {Turn} turn */
export function rollsOf({ written, throw: made }) {
  return made === null ? [] : range(written.firstRoll[made], written.firstRoll[made + 1]);
}

/** @param {Turn} turn @param {number} roll */
export function rollLabel({ written }, roll) {
  return written.labels[written.rollLabel[roll]];
}

export class Game {
  /** @param {Contents} contents @param {Setup} setup */
  constructor(contents, setup) {
    const { books, byRound } = contents.values;
    this.contents = contents;
    this.rules = rulesFor(contents.rules, setup.names.length);
    this.setup = setup;
    this.people = range(0, this.rules.players).filter((seat) => !setup.computers.includes(seat));
    /** Best play for this number of players, if the page has it. */
    this.book = books.find(({ players }) => players === this.rules.players);
    this.estimates = this.book || byRound ? null : new Estimates(contents, this.rules);
    /** Whether its figures are estimates: for a large table, or from thinned values. */
    this.isEstimated = Boolean(
      this.estimates || this.book?.tables.some(({ carried }) => carried?.isThinned),
    );
    /** @type {SweepCache | undefined} */
    this.latest = undefined;
    /** The results of `knows`. @type {WeakMap<Turn, {position: Position, isKnown: boolean}>} */
    this.knownTurns = new WeakMap();
    /** @type {WeakMap<Position, (number | null)[]>} */
    this.opened = new WeakMap();
    /** @type {Action[]} */
    this.actions = [];
    const position = positionAt(phaseOf(this.rules, this.rules.outlines[0]), this.rules.start);
    /** @type {State[]} */
    this.states = [{ position, turn: this.opening(position), log: [], decisions: [] }];
  }

  get state() {
    return this.states[this.states.length - 1];
  }

  /** The mover's turn as players see it. */
  get written() {
    return this.state.turn.written;
  }

  /** Whether what one player gains the other loses, and both know it. */
  get isDuel() {
    const { players, visible, constantSum } = this.rules;
    return players === 2 && visible && constantSum;
  }

  /** Whether this seat's play must stay unseen for now. Among people, the page is the mover's.
   * @param {number} seat */
  isSecret(seat) {
    const { seat: mover, over } = this.state.position;
    const viewer = this.people.length === 1 ? this.people[0] : mover;
    return !this.rules.visible && !over && (seat !== viewer || !this.people.includes(seat));
  }

  /** Make an action now. A choice is judged at once, while its turn's sweep is at hand.
   * @param {Action} action */
  act(action) {
    const before = this.state.decisions.length;
    this.replay(action);
    for (const decision of this.state.decisions.slice(before)) this.judged(decision);
  }

  /** Make an action that was saved. That takes no sweep. @param {Action} action */
  replay(action) {
    this.states.push(this.after(this.state, action));
    this.actions.push(action);
  }

  undo() {
    if (this.actions.pop()) this.states.pop();
  }

  /** The terminal values of this turn, up to further above `total` than any policy gets.
   * @param {Position} at @param {number} total @returns {SweepCache} */
  getSweepCache(at, total) {
    const { hopeless } = this.contents.values;
    const horizon = hopeless * (2 + Math.floor(total / hopeless));
    if (this.latest?.at !== at || this.latest.horizon !== horizon) {
      const { moves } = this.contents.turns[this.contents.turnOf[at.seat]];
      const stakes = stakesAt(this, at, horizon, moves);
      const isComplete = !hasUnknownValues(stakes);
      this.latest = { at, horizon, moves, stakes, isComplete, sweeps: {} };
    }
    return this.latest;
  }

  /** The sweep of this turn. @param {Position} at @param {number} total @param {Objective} objective */
  sweep(at, total, objective = "lower") {
    const { moves, stakes, isComplete, sweeps } = this.getSweepCache(at, total);
    const key = isComplete && objective === "upper" ? "lower" : objective;
    sweeps[key] ??= new Sweep(
      moves,
      key === "mean"
        ? getMeanScoreValues(this.rules, at, stakes)
        : boundUnknownValues(this, at, stakes, key),
    );
    return sweeps[key];
  }

  /** Whether the tables determine every figure of this state: its lower and upper bounds meet.
   * @param {{position: Position, turn: Turn}} state */
  knows({ position, turn }) {
    if (position.over) return true;
    const cached = this.knownTurns.get(turn);
    if (cached?.position === position) return cached.isKnown;
    /** @param {Objective} objective */
    const getValues = (objective) => {
      const values = this.getMoveValues(position, turn, objective);
      return values.length ? values : [this.value({ position, turn }, objective)];
    };
    const lowerBounds = getValues("lower");
    const isKnown =
      getValues("upper").every((upper, index) => upper - lowerBounds[index] <= MAX_BOUND_WIDTH) &&
      !this.estimates?.chances(position).some(Number.isNaN);
    this.knownTurns.set(turn, { position, isKnown });
    return isKnown;
  }

  /** The choice that an action would make now, if it is one. @param {Action} action */
  offered(action, { position, turn } = this.state) {
    const wanted = JSON.stringify(action);
    return this.moves(position, turn).find((each) => JSON.stringify(each.action) === wanted);
  }

  /** The sweep's column for the throw that the mover is about to make. @param {Turn} turn */
  column({ written, moves, situation, total, rolls, roll }) {
    const opens = situation === written.start && !total && rolls.length === Number(roll !== null);
    return opens ? moves.risk.length - 1 : written.column[situation];
  }

  /** The value of each throw that the mover could make now.
   * @param {Position} at @param {Turn} turn @param {Objective} objective */
  throwValues(at, turn, objective = "lower") {
    return this.sweep(at, turn.total, objective).throwValues(this.column(turn), turn.total);
  }

  /** All that the mover may do. With nothing, the dice are to be thrown.
   * @param {Position} at @param {Turn} turn @returns {Move[]} */
  moves(at, turn) {
    const { written, roll, situation, offer } = turn;
    const { firstMove, firstThrow } = written;
    if (offer) {
      return [
        { action: { type: "open", takesOver: false }, follows: situation },
        { action: { type: "open", takesOver: true }, follows: offer.situation, gain: offer.total },
      ];
    }
    if (roll !== null) {
      const moves = range(firstMove[roll], firstMove[roll + 1]);
      return moves.flatMap((move, place) => this.waysOn(at, turn, move, place));
    }
    const count = turn.throw === null ? firstThrow[situation + 1] - firstThrow[situation] : 0;
    return range(0, count).map((each) => ({ action: { type: "throw", throw: each } }));
  }

  /** The highest total that does not bust. @param {Position} at @param {Turn} turn */
  over(at, turn) {
    return Math.min(turn.moves.over, mostToBank(this.rules, at));
  }

  /** The ways to go on after one move: stopping first, since it wins a tie.
   * @param {Position} at @param {Turn} turn @param {number} move @param {number} place
   * @returns {Move[]} */
  waysOn(at, turn, move, place) {
    const { gain, keepLabel, labels, column } = turn.written;
    const total = turn.total + gain[move];
    let follows = turn.written.follows[move];
    const endsIn = follows < 0 ? turn.situation : follows;
    if (total > this.over(at, turn) && follows !== WIPE) follows = BUST;
    /** @param {"roll" | "stop"} next @returns {Move} */
    const way = (next) => ({
      action: { type: "take", move: place, next },
      keep: labels[keepLabel[move]],
      gain: gain[move],
      follows,
      endsIn,
    });
    if (follows < 0) return [way("stop")];
    const mayStop = column[follows] < turn.moves.stoppable && total >= leastBank(this.rules, at);
    return mayStop ? [way("stop"), way("roll")] : [way("roll")];
  }

  /** The value of each of the `moves`, in their order.
   * @param {Position} at @param {Turn} turn @param {Objective} objective */
  getMoveValues(at, turn, objective) {
    const { column } = turn.written;
    return this.moves(at, turn).map(({ action, gain = 0, follows = 0, endsIn = 0 }) => {
      if (action.type === "throw") return this.throwValues(at, turn, objective)[action.throw];
      if (action.type === "open")
        return Math.max(...this.throwValues(at, goingOn(turn, follows, gain), objective));
      const sweep = this.sweep(at, turn.total, objective);
      const total = turn.total + gain;
      if (action.next === "roll") return Math.max(...sweep.throwValues(column[follows], total));
      return sweep.ending(Math.min(follows, BANK), total, column[endsIn]);
    });
  }

  /** The `moves` with their values, best first.
   * @param {Position} at @param {Turn} turn @param {Objective} objective @returns {Choice[]} */
  choices(at, turn, objective = "lower") {
    const values = this.getMoveValues(at, turn, objective);
    const more = turn.offer ? 0 : 1; // Of two ways to open that are as good, afresh is first.
    return this.moves(at, turn)
      .map((move, index) => ({ ...move, value: values[index] }))
      .sort((a, b) => b.value - a.value || more * ((b.gain ?? 0) - (a.gain ?? 0)));
  }

  /** What the turn comes to after a choice, with best play.
   * @param {Position} at @param {Turn} turn @param {Move} choice @returns {Outlook} */
  outlook(at, turn, choice) {
    const { mean, bust } = this.banked(at, turn, choice);
    return { mean: mean + bust * this.rules.bustPays, bust };
  }

  /** The same, apart from what a bust pays.
   * @param {Position} at @param {Turn} turn @param {Move} choice @returns {Outlook} */
  banked(at, turn, { action, gain = 0, follows = 0 }) {
    const total = turn.total + gain;
    const sweep = this.sweep(at, turn.offer ? total : turn.total);
    if (action.type === "throw") return sweep.outlook(this.column(turn), total, action.throw);
    if (action.type === "open")
      return sweep.outlook(this.column(goingOn(turn, follows, gain)), total);
    if (action.next === "roll") return sweep.outlook(turn.written.column[follows], total);
    if (follows < BANK) return { mean: 0, bust: 1 };
    return { mean: total < leastBank(this.rules, at) ? 0 : total, bust: 0 };
  }

  /** The mover's value at this moment.
   * @param {{position: Position, turn: Turn}} state @param {Objective} objective */
  value({ position, turn }, objective = "lower") {
    if (turn.roll !== null || turn.offer) return this.choices(position, turn, objective)[0].value;
    const values = this.throwValues(position, turn, objective);
    if (turn.throw === null) return Math.max(...values);
    return values[turn.throw - turn.written.firstThrow[turn.situation]];
  }

  /** Each seat's value, as far as it follows from the mover's.
   * @param {Position} at @param {number} value @returns {(number | null)[]} */
  seatValues(at, value) {
    if (this.estimates) return this.estimates.chances(at, value);
    const other = this.isDuel ? (this.rules.margin ? 0 : 1) - value : null;
    return at.scores.map((_, seat) => (seat === at.seat ? value : other));
  }

  /** The same as a turn begins. @param {Position} position */
  openingValues(position) {
    const state = { position, turn: this.opening(position) };
    const values =
      this.opened.get(position) ??
      this.estimates?.chances(position) ??
      (this.knows(state) ? this.seatValues(position, this.value(state)) : []);
    this.opened.set(position, values);
    return values;
  }

  /** A person's decision beside the best one. @param {Decision} decision */
  judged(decision) {
    const { position, turn, action } = decision;
    if (!decision.verdict) {
      const choices = this.choices(position, turn);
      const [best] = choices;
      const took = choices.find((each) => JSON.stringify(each.action) === action) ?? best;
      const cost = this.knows(decision) ? best.value - took.value : NaN;
      decision.verdict = { took, best, cost };
    }
    return { ...decision, ...decision.verdict };
  }

  /** The people's mistakes, the dearest first. */
  mistakes() {
    const alike = this.isEstimated ? ALIKE_BY_ESTIMATE : ALIKE;
    const judged = this.state.decisions.map((decision) => this.judged(decision));
    return judged.filter(({ cost }) => cost > alike).sort((a, b) => b.cost - a.cost);
  }

  /** The turn as it begins at a position. @param {Position} at @returns {Turn} */
  opening({ phase, scores }) {
    const own = this.contents.turns[this.contents.turnOf[phase.seat]];
    // `begin` was evaluated for every memory, seat and pair of scores from the floor up to the goal.
    // Rules that read the scores end at the goal, so only a finished game lacks an answer.
    const begin = phase.part === "over" ? undefined : this.rules.lasting?.begin;
    const situation = getAnswer(begin, factsAt(phase, scores), own.written.start);
    const turn = goingOn({ ...own, rolls: [], isTakenOver: false }, situation, 0);
    return phase.offer ? { ...turn, offer: phase.offer, throw: null } : turn;
  }

  /** @param {State} state @param {Action} action @returns {State} */
  after(state, action) {
    const { position, turn } = state;
    switch (action.type) {
      case "throw": {
        const made = turn.written.firstThrow[turn.situation] + action.throw;
        return { ...this.decided(state, action).state, turn: { ...turn, throw: made } };
      }
      case "roll":
        return this.rolled(state, action.roll);
      case "open":
      case "take": {
        const decided = this.decided(state, action);
        return this.moved(decided.state, decided.took);
      }
      case "score": {
        // `outcomes.js` lets no such excess be typed, but games saved by earlier releases hold some.
        const legacyExcess = getExcessTotal(this.rules.lasting, action.total);
        const situation = action.situation ?? turn.situation;
        return this.ended(state, BANK, action.total, situation, legacyExcess);
      }
      case "bust":
      case "wipe":
        return this.ended(
          state,
          action.type === "bust" ? BUST : WIPE,
          0,
          action.situation ?? turn.situation,
        );
      case "set": {
        const phase = phaseWith(this.rules, action.phase);
        if (!phase) throw new Error("These rules have no such phase.");
        const at = positionAt(phase, action.scores);
        const opened = this.opening(at);
        const hasBegun =
          turn.rolls.length > 0 ||
          turn.total > 0 ||
          (!turn.offer && opened.situation === turn.situation);
        const goesOn = at.seat === position.seat && !at.over && hasBegun && !action.restartsTurn;
        const discardsTurn = !goesOn && (turn.rolls.length > 0 || turn.isTakenOver);
        /** @type {Entry} */
        const entry = { ...this.entry(state, at), ended: "set", rolls: [], discardsTurn };
        const log = [...state.log, entry];
        return { ...state, position: at, turn: goesOn ? turn : opened, log };
      }
    }
  }

  /** Find the choice that an action makes, and note it for the review if a person made it.
   * @param {State} state @param {Action} action */
  decided(state, action) {
    const { position, turn, decisions, log } = state;
    const took = this.offered(action, state);
    if (!took) throw new Error("That choice is not on offer.");
    if (!this.people.includes(position.seat)) return { took, state };
    const turns = log.filter(({ seat, ended }) => seat === position.seat && ended !== "set");
    const round = this.rules.goal ? turns.length : position.round;
    const decision = { position, turn, round, action: JSON.stringify(action) };
    return { took, state: { ...state, decisions: [...decisions, decision] } };
  }

  /** After a roll. A turn that it ends, with nothing to choose, is over at once.
   * @param {State} before @param {string} label */
  rolled(before, label) {
    const roll = rollsOf(before.turn).find((each) => rollLabel(before.turn, each) === label);
    if (roll === undefined) throw new Error("That roll cannot occur.");
    const turn = { ...before.turn, roll, rolls: [...before.turn.rolls, label] };
    const state = { ...before, turn };
    const [first, second] = this.moves(state.position, turn);
    if (!first) return this.ended(state, BUST, 0, turn.situation);
    return !second && (first.follows ?? 0) < 0 ? this.moved(state, first) : state;
  }

  /** @param {State} state @param {Move} choice @returns {State} */
  moved(state, { action, gain = 0, follows = BUST, endsIn = 0 }) {
    const total = state.turn.total + gain;
    if (action.type !== "take" || action.next === "roll") {
      const isTakenOver = action.type === "open" ? action.takesOver : state.turn.isTakenOver;
      return { ...state, turn: goingOn({ ...state.turn, isTakenOver }, follows, total) };
    }
    const counts = follows >= BANK && total >= leastBank(this.rules, state.position);
    return this.ended(state, Math.min(follows, BANK), counts ? total : 0, endsIn);
  }

  /** @param {State} state @param {number} ending @param {number} total @param {number} situation
   * @returns {State} */
  ended(state, ending, total, situation, legacyExcess = 0) {
    const position = nextPosition(
      this.rules,
      state.position,
      ending,
      total,
      situation,
      legacyExcess,
    );
    const loss = state.position.phase.losses[-2 - ending];
    /** @type {Entry} */
    const entry = {
      ...this.entry(state, position),
      ended: ending === BANK ? "bank" : loss.losesAll ? "wipe" : "bust",
      total,
      penalty: ending === BANK ? 0 : getPenalty(this.rules, state.position, ending),
    };
    return { ...state, position, turn: this.opening(position), log: [...state.log, entry] };
  }

  /** What every entry of the log says. @param {State} state @param {Position} after */
  entry({ position, turn }, after) {
    return {
      seat: position.seat,
      before: position,
      after,
      rolls: turn.rolls,
      total: 0,
      penalty: 0,
    };
  }
}
