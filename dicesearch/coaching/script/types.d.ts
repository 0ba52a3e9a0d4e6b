// What `contents.py` packs, and what the script makes of it. Scores and totals are in steps.

type Numbers = Int8Array | Int16Array | Int32Array | Float32Array | Float64Array;
type Table = { shape: number[]; data: Numbers };

/** What `coaching/rules.py` writes. */
interface AllRules {
  unit: number;
  /** How many play, unless another number is chosen. */
  players: number;
  rounds: number;
  /** It is 0 in a game of rounds. */
  goal: number;
  visible: boolean;
  margin: boolean;
  entry: number;
  least: number;
  floor: number;
  canFall: boolean;
  /** Whether the goal must be met exactly. */
  isExact: boolean;
  lowWins: boolean;
  bustPays: number;
  takeOver: boolean;
  lasting: Lasting | null;
  /** Before anybody has the goal: what a bust and a wipe do, by the mover's busts in a row. */
  losses: Loss[][];
  /** The mover's new count of those, by [the old one][bank, bust or wipe]. */
  streaks: number[][];
  /** What one of some joint leaders gets, by [their count - 1][how many got there earlier]. */
  shares: number[][];
  tables: TableRules[];
}

/** `rules.lasting.Answers`. */
interface Answers {
  names: string[];
  lows: number[];
  sizes: number[];
  keys: Numbers;
  answers: Numbers;
}

/** What lasts between the turns of a Python game. */
interface Lasting {
  memories: string[];
  mostTotal: number;
  begin?: Answers;
  remember?: Answers;
  settle?: Answers;
}

/** What the last player has banked, and the next may take over. */
type Offer = { situation: number; total: number };

/** What depends on the number of players. */
interface TableRules {
  players: number;
  start: number[];
  busts: number[];
  constantSum: boolean;
  seatsAlike: boolean;
  /** The game begins in the first. */
  outlines: Outline[];
}

type Rules = AllRules & TableRules;
type Loss = { losesAll: boolean; costs: number };

/** `rules.between_turns.Phase`. */
interface PhaseName {
  seat: number;
  round: number;
  part: "main" | "last turns" | "tie-break" | "over";
  busts: number[];
  played: number[];
  waiting: number[];
  memory?: number;
  offer?: Offer | null;
}

/** A phase as it is listed: with no busts, and once somebody has the goal, with numbered players. */
interface Outline extends PhaseName {
  losses: Loss[] | null;
  contenders: number[];
  /** By [bank, bust or wipe][how many contenders lead, with the goal]: the next phase, and its
   * players by their numbers in this one. A null cast is those leaders. */
  next: { phase: number; cast: number[] | null }[][];
}

interface Phase extends PhaseName {
  memory: number;
  offer: Offer | null;
  outline: Outline;
  /** The seat of one of the outline's players. */
  seated: (player: number) => number;
  /** What a bust, and a wipe, do to the score. */
  losses: Loss[];
}

/** A table of `positions.spaces`. In rounds, it serves spreads of the scores up to its `reach`. */
interface Space extends Table {
  layout: "scores" | "gaps" | "leaders" | "leads" | "lowest";
  lows: number[];
  reach: number | null;
  carried: CarriedTable | null;
}

/** `data[...nodes, kind]`, as `carried.py` describes it. The last axis of nodes is the total. */
interface CarriedTable {
  nodes: Numbers[];
  data: Numbers;
  kinds: number;
  isThinned: boolean;
  /** Whether offers above the last node have its value. Unknown entries of `data` are NaN. */
  isConstantAbove: boolean;
}

/** Each level lists the next by offsets: a situation's throws, their rolls, and their moves. */
interface Levels {
  firstThrow: Numbers;
  firstRoll: Numbers;
  chance: Numbers;
  moveCount: Numbers;
  firstMove: Numbers;
}

/** The turn as players see it: `rules.written.WrittenTurn`. */
interface Written extends Levels {
  situations: string[];
  /** A Python game's own words for each situation, and its symbols for words on faces. */
  descriptions: string[];
  pictures: [string, string][];
  /** Whether every number on its dice is at most 6. */
  hasPips: boolean;
  /** What a situation is called. It is empty if there is only one. */
  word: string;
  labels: string[];
  start: number;
  column: Numbers;
  throwLabel: Numbers;
  rollLabel: Numbers;
  gain: Numbers;
  follows: Numbers;
  keepLabel: Numbers;
}

/** The turn as the sweep reads it: `kernels.turn.model.ReducedTurnModel`. */
interface Moves extends Levels {
  place: Numbers;
  risk: Numbers;
  order: Numbers;
  firstInGroup: Numbers;
  loops: Numbers;
  /** The situation of each exit, and the exit of each column. */
  exits: Numbers;
  exitOf: Numbers;
  stoppable: number;
  safest: number;
  longest: number;
  overrun: number;
  over: number;
}

/** Best play for one number of players. */
interface Book {
  players: number;
  tables: Space[];
  /** The number of each phase's table; see `worth.js`. */
  tableOf: Record<string, number | null>;
  /** The first player's chance as the game begins. */
  firstValue: number;
}

/** What each position is worth to the player who has just moved. */
interface Values {
  books: Book[];
  /** Other numbers of players get estimates. These are the books for each two of their seats. */
  duelOf: number[][];
  /** In place of those, if the others' scores do not count: the worth of each after each round. */
  byRound?: Table[];
  /** No play makes up this gap, or gains so much in a turn. */
  hopeless: number;
  /** The chance that the equilibrium rolls at each [total, column], where it mixes. */
  policy?: Table;
}

interface Contents {
  rules: AllRules;
  turns: { written: Written; moves: Moves }[];
  /** The number of each seat's turn. */
  turnOf: number[];
  values: Values;
}

/** Where a game stands between two turns. */
interface Position {
  phase: Phase;
  scores: number[];
  /** These repeat what the phase says. */
  round: number;
  seat: number;
  over: boolean;
  /** Whether the turn that led here needed an answer of a Python game that the page lacks. */
  lacksAnswer?: boolean;
}

/** What each way of ending a turn is worth. Totals past the end of `worth` count as its last. */
interface Stakes {
  exits: { worth: number[]; bust: number; wipe: number }[];
  /** A total that is a hopeless distance above the mover's. */
  horizon: number;
  least: number;
  /** The highest total that does not bust. */
  over: number;
  /** It is added to every value that is shown. */
  offset: number;
}

/** What a sweep maximizes: the lower or upper bound of the value, or the mean score. */
type Objective = "lower" | "upper" | "mean";

/** One turn's terminal values, which may hold NaN, and the sweeps made from them so far. */
interface SweepCache {
  at: Position;
  horizon: number;
  moves: Moves;
  stakes: Stakes;
  /** Whether no terminal value is NaN, so that both bounds are the same sweep. */
  isComplete: boolean;
  sweeps: Partial<Record<Objective, import("./sweep.js").Sweep>>;
}

/** One thing to do: open the turn; make a throw; or take a roll's move, and then go on or not. */
interface Move {
  action: Extract<Action, { type: "open" | "throw" | "take" }>;
  keep?: string;
  gain?: number;
  follows?: number;
  /** The situation in which the turn ends, if it does. */
  endsIn?: number;
}

interface Choice extends Move {
  value: number;
}

/** What a turn banks on average, and the chance that it is lost. */
type Outlook = { mean: number; bust: number };

/** All that can happen in a game. These are what is saved: see `upgrade.js` before a change. */
type Action =
  | { type: "open"; takesOver: boolean }
  | { type: "throw"; throw: number }
  | { type: "roll"; roll: string }
  | { type: "take"; move: number; next: "roll" | "stop" }
  | TypedTurn
  | { type: "set"; phase: PhaseName; scores: number[]; restartsTurn?: boolean };

/** A turn entered without its dice. For a loss, `situation` is the one before the losing throw. */
type TypedTurn =
  | { type: "score"; total: number; situation?: number }
  | { type: "bust" | "wipe"; situation?: number };

/** A typed turn that the rules can produce, and the position that it leads to. */
type Outcome = { action: TypedTurn; position: Position };

interface Setup {
  names: string[];
  /** The seats that the computer takes. */
  computers: number[];
  /** Whether the page throws for the people too. */
  pageDice: boolean;
  hints: boolean;
  /** When, in milliseconds since 1970. */
  began?: number;
}

/** A game as it is stored, with the faces of a throw that is half tapped in. */
interface Saved {
  setup: Setup;
  actions: Action[];
  tapped?: string[];
}

interface Turn {
  written: Written;
  moves: Moves;
  /** While the mover has yet to say whether they take it over. */
  offer: Offer | null;
  situation: number;
  total: number;
  rolls: string[];
  isTakenOver: boolean;
  /** The throw and the roll under way, as the rules number them. */
  throw: number | null;
  roll: number | null;
}

/** A turn, or a correction of the scores. */
interface Entry {
  seat: number;
  before: Position;
  after: Position;
  rolls: string[];
  ended: "bank" | "bust" | "wipe" | "set";
  total: number;
  /** What a loss really cost; see `getPenalty`. */
  penalty: number;
  /** Whether a correction has dropped a turn that was under way. */
  discardsTurn?: boolean;
}

/** A choice that a person made: its `action` as JSON, and how that compares once it is judged. */
interface Decision {
  position: Position;
  turn: Turn;
  round: number;
  action: string;
  /** Its `cost` is NaN where the page has no exact figures. */
  verdict?: { took: Choice; best: Choice; cost: number };
}

interface State {
  position: Position;
  turn: Turn;
  log: Entry[];
  decisions: Decision[];
}
