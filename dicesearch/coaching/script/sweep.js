// The one backward sweep over (total, situation) that finds the best play of a turn.

/** What may follow a move, besides a situation. They count back from the end of an exit's columns. */
export const BANK = -1;
export const BUST = -2;
export const WIPE = -3;
const NEGLIGIBLE = 1e-13;
/** Of throws or moves whose values differ by less than this share, the first is taken, as in
 * `kernels/turn/model.py`. */
const TIE_TOLERANCE = 1e-14;

/** @param {number} value @param {number} other */
function isBetter(value, other) {
  return value > other + TIE_TOLERANCE * Math.abs(other);
}

/** The value of every moment of one turn. Inside, values are relative to that of a bust.
 *
 * Its table has a column for each situation, and then three for each exit. There is one exit for
 * each situation if it matters where the turn ends, and otherwise one for all. */
export class Sweep {
  /** @param {Moves} moves @param {Stakes} stakes */
  constructor(moves, stakes) {
    this.moves = moves;
    this.stakes = stakes;
    this.columns = moves.risk.length - WIPE * moves.exits.length;
    this.origin = stakes.exits[0].bust + stakes.offset;
    this.opening = moves.risk.length - 1;
    /** The number of totals from which the table can value a throw. */
    this.totals = 0;
    this.table = new Float64Array(0);
  }

  /** The value of ending the turn by BANK, BUST or WIPE, from the situation of a column.
   * @param {number} ending @param {number} total @param {number} column */
  ending(ending, total, column) {
    const { exits, least, over, offset } = this.stakes;
    const { worth, bust, wipe } = exits[this.moves.exitOf[column]];
    if (ending === WIPE) return wipe + offset;
    if (ending === BUST || total > over) return bust + offset;
    // By the definition of `Stakes`, the last value applies to all higher totals.
    return worth[total < least ? 0 : Math.min(total, worth.length - 1)] + offset;
  }

  /** The column for banking in the situation of another. @param {number} column */
  bankColumn(column) {
    return this.moves.risk.length - WIPE * (this.moves.exitOf[column] + 1) + BANK;
  }

  /** @param {number} column @param {number} total */
  mayStop(column, total) {
    return column < this.moves.stoppable && total >= this.stakes.least;
  }

  /** The value of each throw from here, with best play afterwards.
   * @param {number} column @param {number} total */
  throwValues(column, total) {
    if (total >= this.totals) this.fill(total + 1);
    const { firstThrow } = this.moves;
    const values = [];
    for (let made = firstThrow[column]; made < firstThrow[column + 1]; made++) {
      values.push(this.origin + this.mean(made, total));
    }
    return values;
  }

  /** The mean, over a throw's rolls, of the best move's value.
   * @param {number} made @param {number} total */
  mean(made, total) {
    const { firstRoll, firstMove, chance, place } = this.moves;
    const table = this.table;
    const row = total * this.columns;
    let sum = 0;
    for (let roll = firstRoll[made]; roll < firstRoll[made + 1]; roll++) {
      let best = table[row + place[firstMove[roll]]];
      for (let move = firstMove[roll] + 1; move < firstMove[roll + 1]; move++) {
        const value = table[row + place[move]];
        if (value > best) best = value;
      }
      sum += chance[roll] * best;
    }
    return sum;
  }

  /** What the turn comes to after a throw from here, the best one or the `made`-th, with best play
   * afterwards. @param {number} column @param {number} start the total @param {number} [made]
   * @returns {Outlook} */
  outlook(column, start, made) {
    const outlook = { mean: 0, bust: 1 };
    for (const { ending, total, probability } of this.listOutcomes(column, start, made)) {
      if (ending !== BANK) continue;
      outlook.bust -= probability;
      outlook.mean += total < this.stakes.least ? 0 : total * probability;
    }
    return outlook;
  }

  /** The distribution behind `outlook`: each way in which the turn ends, with its probability.
   * @param {number} column @param {number} start the total @param {number} [made] */
  listOutcomes(column, start, made) {
    if (start >= this.totals) this.fill(start + 1);
    const { order, firstInGroup, loops, firstThrow, overrun, exits } = this.moves;
    const { over } = this.stakes;
    const { table, columns } = this;
    const reached = new Float64Array(table.length);
    const first = made === undefined ? this.bestThrow(column, start) : firstThrow[column] + made;
    this.scatter(reached, first, start, 1);
    const outcomes = [];
    for (let total = start; total * columns < table.length; total++) {
      const row = total * columns;
      const mayThrow = total <= over && total < this.totals + overrun;
      for (let group = loops.length - 1; group >= 0; group--) {
        for (let again = true; again;) {
          again = false;
          for (let rank = firstInGroup[group]; rank < firstInGroup[group + 1]; rank++) {
            const here = order[rank];
            const chance = reached[row + here];
            if (chance < NEGLIGIBLE) continue;
            reached[row + here] = 0;
            again = loops[group] > 0;
            const bank = row + this.bankColumn(here);
            if (mayThrow && (!this.mayStop(here, total) || table[row + here] > table[bank]))
              this.scatter(reached, this.bestThrow(here, total), total, chance);
            else reached[bank] += chance;
          }
        }
      }
      for (let exit = 0; exit < exits.length; exit++) {
        for (const ending of [BANK, BUST, WIPE]) {
          const probability = reached[row + this.bankColumn(exit) - BANK + ending];
          const result = ending === BANK && total > over ? BUST : ending;
          if (probability) outcomes.push({ ending: result, total, exit, probability });
        }
      }
    }
    return outcomes;
  }

  /** @param {number} column @param {number} total */
  bestThrow(column, total) {
    const { firstThrow } = this.moves;
    let best = firstThrow[column];
    for (let made = best + 1; made < firstThrow[column + 1]; made++) {
      if (isBetter(this.mean(made, total), this.mean(best, total))) best = made;
    }
    return best;
  }

  /** Add to `reached` where the best moves take this chance of making a throw.
   * @param {Float64Array} reached @param {number} made @param {number} total @param {number} going */
  scatter(reached, made, total, going) {
    const { firstRoll, firstMove, chance, place } = this.moves;
    const row = total * this.columns;
    for (let roll = firstRoll[made]; roll < firstRoll[made + 1]; roll++) {
      let best = row + place[firstMove[roll]];
      for (let move = firstMove[roll] + 1; move < firstMove[roll + 1]; move++) {
        if (isBetter(this.table[row + place[move]], this.table[best])) best = row + place[move];
      }
      reached[best] += going * chance[roll];
    }
  }

  /** Fill the table, so that a throw can be valued from at least so many totals.
   * @param {number} totals */
  fill(totals) {
    const { safest, overrun, longest, risk } = this.moves;
    const { exits, least, over, offset, horizon } = this.stakes;
    const zero = this.origin - offset;
    const losses = exits.flatMap(({ bust, wipe }) => [bust - zero, wipe - zero]);
    const lost = losses.reduce((a, b) => Math.max(a, b));
    let most = lost;
    let floor = losses.reduce((a, b) => Math.min(a, b));
    for (const { worth } of exits) {
      for (const each of worth)
        [most, floor] = [Math.max(most, each - zero), Math.min(floor, each - zero)];
    }
    // From `top` on, not even the best that could follow repays the risk of one more throw.
    let top = Math.max(least, 1);
    const maxThrowValue = (1 - safest) * most + safest * lost;
    for (const { worth } of exits) {
      let level = worth.length - 1;
      // Even where more points add nothing, a throw can pay by ending the turn in another way. No
      // policy reaches `horizon`, so stopping there costs nothing that shows.
      if (worth[level] - zero < maxThrowValue) top = Math.max(top, horizon);
      while (level && worth[level - 1] - zero >= maxThrowValue) level--;
      top = Math.max(top, level);
    }
    this.totals = Math.max(top, totals + longest);
    // A throw from a total below `totals + overrun` reads at most `longest` rows further. Forced
    // throws carry a turn past `overrun` with probability under 1e-18.
    const rows = this.totals + overrun + longest + 1;
    this.table = new Float64Array(rows * this.columns);
    for (let total = rows - 1; total >= 0; total--) {
      const row = total * this.columns;
      const throws = total <= over && total < this.totals + overrun;
      for (let exit = 0; exit < exits.length; exit++) {
        for (const ending of [BANK, BUST, WIPE]) {
          const place = row + this.bankColumn(exit) - BANK + ending;
          this.table[place] = this.ending(ending, total, exit) - this.origin;
        }
      }
      for (let column = 0; column < risk.length; column++) {
        this.table[row + column] = throws ? floor : this.table[row + this.bankColumn(column)];
      }
      /** @param {number} stop */
      const tooRisky = (stop) => (total >= top ? 0 : (most - stop) / (most - lost || 1e-300));
      if (throws) this.fillRow(total, tooRisky, 1e-14 * (most - floor));
    }
  }

  /** Fill one total's situations, each after those that it leads to without a gain. Where such
   * moves go round in a loop, the values rise from below until they settle.
   * @param {number} total
   * @param {(stop: number) => number} tooRisky the chance of losing the turn at which stopping, for
   *   this worth, is sure to be best
   * @param {number} settled */
  fillRow(total, tooRisky, settled) {
    const { order, firstInGroup, loops, firstThrow, risk } = this.moves;
    const row = total * this.columns;
    for (let group = 0; group < loops.length; group++) {
      let rising = true;
      while (rising) {
        rising = false;
        for (let rank = firstInGroup[group]; rank < firstInGroup[group + 1]; rank++) {
          const column = order[rank];
          const free = this.mayStop(column, total);
          const stop = this.table[row + this.bankColumn(column)];
          let best = free ? stop : -Infinity;
          if (!free || risk[column] < tooRisky(stop)) {
            for (let made = firstThrow[column]; made < firstThrow[column + 1]; made++) {
              best = Math.max(best, this.mean(made, total));
            }
          }
          rising ||= loops[group] > 0 && best > this.table[row + column] + settled;
          this.table[row + column] = best;
        }
      }
    }
  }
}
