// Looks up what a Python game's `begin`, `remember` and `settle` answered: `rules/lasting.py`.

const UNCHANGED = -(2 ** 31);

/** What those functions may read before a turn.
 * @param {Phase} phase @param {number[]} scores @returns {Record<string, number>} */
export function factsAt({ seat, memory }, scores) {
  const others = scores.filter((_, each) => each !== seat);
  return {
    memory,
    seat,
    my_score: scores[seat],
    their_score: others.length ? Math.max(...others) : 0,
  };
}

/** One part of a function's answer, or NaN if the function was not evaluated for `facts`.
 * @param {Answers | undefined} tabulated undefined if the game lacks the function
 * @param {Record<string, number>} facts
 * @param {number} unchangedValue applies where the game's rules set nothing */
export function getAnswer(tabulated, facts, unchangedValue, part = 0) {
  if (!tabulated) return unchangedValue;
  const { names, lows, sizes, keys, answers } = tabulated;
  let key = 0;
  for (const [axis, name] of names.entries()) {
    const index = facts[name] - lows[axis];
    if (index < 0 || index >= sizes[axis]) return NaN;
    key = key * sizes[axis] + index;
  }
  let [low, high] = [0, keys.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (keys[middle] < key) low = middle + 1;
    else high = middle;
  }
  if (keys[low] !== key) return NaN;
  const answer = answers[(low * answers.length) / keys.length + part];
  return answer === UNCHANGED ? unchangedValue : answer;
}

/** Whether a function's answer depends on the turn's total. @param {Answers | undefined} tabulated */
export function readsTotal(tabulated) {
  return Boolean(tabulated?.names.some((name) => name === "total" || name === "my_score"));
}

/** By how much `total` exceeds those for which `remember` and `settle` were evaluated.
 * @param {Lasting | null} lasting @param {number} total */
export function getExcessTotal(lasting, total) {
  if (!lasting || !(readsTotal(lasting.remember) || readsTotal(lasting.settle))) return 0;
  return Math.max(0, total - lasting.mostTotal);
}
