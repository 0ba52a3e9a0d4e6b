// Says figures, choices and turns in the players' words.

import { getAnswer } from "./lasting.js";
import { getPenalty, leaders, payoff, settled } from "./referee.js";
import { BANK, BUST, WIPE } from "./sweep.js";

/** @typedef {import("./game.js").Game} Play */

/** @param {Rules} rules @param {number} steps */
export function points({ unit }, steps) {
  return (steps * unit).toLocaleString("en");
}

/** A chance of winning, a margin, or the turns to come. A chance that is not sure never looks it.
 * An estimate has earned only whole percents. @param {Play} game @param {number} value */
export function figure({ rules: { margin, players }, isEstimated }, value, wanted = 1) {
  const places = isEstimated ? 0 : wanted;
  if (players === 1) return `${(1 - value).toFixed(places + 1)} turns`;
  if (margin) return `${value < 0 ? "" : "+"}${value.toFixed(places + 1)}`;
  const step = 10 ** -places;
  if (value > 0 && value * 100 < step / 2) return `<${step.toFixed(places)}%`;
  if (value < 1 - 1e-12 && value * 100 > 100 - step / 2) return `>${(100 - step).toFixed(places)}%`;
  return `${(Math.max(0, value) * 100).toFixed(places)}%`;
}

/** Estimated chances as whole percents that add up. The largest remainders are rounded up.
 * @param {number[]} chances */
export function wholePercents(chances) {
  const percents = chances.map((chance) => Math.floor(100 * chance));
  const left = (/** @type {number} */ seat) => 100 * chances[seat] - percents[seat];
  const seats = [...chances.keys()].sort((a, b) => left(b) - left(a));
  const missing = Math.round(seats.reduce((sum, seat) => sum + left(seat), 0));
  for (const seat of seats.slice(0, missing)) percents[seat]++;
  return percents.map((each, seat) => {
    if (!each && chances[seat] > 0) return "<1%";
    return each === 100 && chances[seat] < 1 ? ">99%" : `${each}%`;
  });
}

/** @param {Rules} rules @param {Outlook} outlook */
export function outlookText({ unit }, { mean, bust }) {
  const percent = Math.round(100 * bust);
  const risk = !percent && bust > 1e-9 ? "<1" : percent === 100 && mean > 0 ? ">99" : percent;
  const maximumFractionDigits = mean * unit < 100 ? 1 : 0;
  const average = (mean * unit).toLocaleString("en", { maximumFractionDigits });
  return `busts ${risk}% · averages ${average}`;
}

/** What the figures are. @param {Play} game */
export function measure({ rules: { margin, players }, isEstimated }) {
  if (isEstimated && players > 1) return "estimated chance of winning";
  if (players === 1) return "expected turns to the goal";
  return margin ? "expected margin" : "chance of winning";
}

/** @param {Play} game @param {number} cost */
export function costText({ rules: { margin, players }, isEstimated }, cost) {
  if (isEstimated && players > 1) return `about ${Number((100 * cost).toPrecision(1))}%`;
  const short = (/** @type {number} */ number) => Number(number.toPrecision(2)).toString();
  if (players === 1) return `${short(cost)} turns`;
  return margin ? `${short(cost)} points` : `${short(100 * cost)}%`;
}

/** @param {Written} written @param {number} situation */
export function situationText({ word, situations, descriptions }, situation) {
  if (descriptions.length) return descriptions[situation];
  const label = situations[situation];
  if (word === "dice to throw") return `${label} ${label === "1" ? "die" : "dice"}`;
  if (word === "situation")
    return label.replaceAll(",", ", ").replaceAll("=-", " none").replaceAll("=", " ");
  return word && `${word} ${label}`;
}

/** A memory in words. One that is also the situation in which a turn opens has that description.
 * @param {Play} game @param {number} memory */
export function describeMemory({ rules: { lasting }, written }, memory) {
  if (!lasting) return "";
  const label = lasting.memories[memory];
  if (lasting.begin?.names.join() !== "memory") return label;
  const situation = getAnswer(lasting.begin, { memory }, written.start);
  return (written.situations[situation] === label && written.descriptions[situation]) || label;
}

/** A situation in words, or else its label. @param {Written} written @param {number} situation */
export function describeSituation(written, situation) {
  return situationText(written, situation) || written.situations[situation];
}

/** @param {Play} game @param {Offer | null} offer */
function describeOffer({ rules, written }, offer) {
  if (!offer) return "nothing";
  const suffix = written.word ? ` with ${situationText(written, offer.situation)}` : "";
  return points(rules, offer.total) + suffix;
}

/** What a choice does, apart from the dice that it keeps.
 * @param {Play} game @param {Turn} turn @param {Move} choice */
export function choiceText({ rules }, turn, { action, gain = 0, follows = 0, keep }) {
  const { written } = turn;
  if (action.type === "open") {
    const where = written.word ? ` with ${situationText(written, follows)}` : "";
    return action.takesOver ? `Take over ${points(rules, gain)}${where}` : "Start afresh";
  }
  if (action.type === "throw") {
    const label =
      written.labels[written.throwLabel[written.firstThrow[turn.situation] + action.throw]];
    if (/^throw \d+$/.test(label)) return `Make ${label}`;
    const dice = label.replace(/^(1?)d6$/, "1 die").replace(/^(\d+)d6$/, "$1 dice");
    return /^d?\d/.test(dice) ? `Throw ${dice}` : dice;
  }
  const total = points(rules, turn.total + gain);
  if (follows === BUST || follows === WIPE) return follows === BUST ? "Bust" : "Lose everything";
  if (follows === BANK) return `Score ${total}`;
  const several = written.moveCount[turn.roll ?? 0] > 1;
  const where = several && !keep && written.word ? ` (${situationText(written, follows)})` : "";
  if (action.type === "take" && action.next === "stop") return `Bank ${total}${where}`;
  const dice = written.word === "dice to throw" ? situationText(written, follows) : "again";
  return `Roll ${dice}${several ? `, risking ${total}` : ""}${where}`;
}

/** Each player by name, with their score. @param {Play} game @param {number[]} scores */
export function scoresText(game, scores) {
  const shown = scores.map((score, seat) =>
    game.isSecret(seat) ? "?" : points(game.rules, score),
  );
  return shown.map((score, seat) => `${game.setup.names[seat]} ${score}`).join(", ");
}

/** @param {Phase} phase @param {number} round */
export function stageText({ part }, round) {
  if (part === "main") return `Round ${round + 1}`;
  return part === "tie-break" ? "Tie-break" : "Last turn";
}

/** @param {Play} game @param {number[]} oldScores @param {number[]} newScores */
function describeScoreChanges(game, oldScores, newScores) {
  return newScores.flatMap((score, seat) => {
    const [from, to] = [oldScores[seat], score].map((steps) => points(game.rules, steps));
    const change = game.isSecret(seat) ? "" : ` from ${from} to ${to}`;
    return from === to ? [] : [game.setup.names[seat] + change];
  });
}

/** All that a correction has changed. @param {Play} game @param {Entry} entry */
function describeCorrection(game, { before, after, discardsTurn }) {
  const changes = describeScoreChanges(game, before.scores, after.scores);
  for (const [seat, count] of after.phase.busts.entries()) {
    if (count !== (before.phase.busts[seat] ?? 0))
      changes.push(`busts in a row of ${game.setup.names[seat]} to ${count}`);
  }
  const offer = describeOffer(game, after.phase.offer);
  if (!after.over && offer !== describeOffer(game, before.phase.offer))
    changes.push(`the offer to ${offer}`);
  if (!after.over && after.phase.memory !== before.phase.memory)
    changes.push(`the memory to ${describeMemory(game, after.phase.memory)}`);
  const note = discardsTurn ? " The turn under way was dropped." : "";
  return `Corrected: ${changes.join(", ") || "whose turn it is"}.${note}`;
}

/** @param {Play} game @param {Entry} entry */
export function entryText(game, entry) {
  const { rules, setup } = game;
  const { seat, ended, total, penalty, before, after } = entry;
  if (ended === "set") return describeCorrection(game, entry);
  const what = {
    bank: `banked ${points(rules, total)}`,
    bust: "went bust",
    wipe: "lost everything",
  };
  const cost = `, which ${penalty > 0 ? "cost" : "scored"} ${points(rules, Math.abs(penalty))}`;
  const sentences = [`${setup.names[seat]} ${what[ended]}${penalty ? cost : ""}.`];
  const score = settled(rules, before, { bank: BANK, bust: BUST, wipe: WIPE }[ended], total);
  const changes = describeScoreChanges(game, before.scores.with(seat, score), after.scores);
  if (changes.length) sentences.push(`The rules took ${changes.join(", ")}.`);
  if (after.lacksAnswer)
    sentences.push("This page does not hold what the rules make of that turn: check the scores.");
  return sentences.join(" ");
}

/** What is special about this turn. @param {Play} game @param {Position} at @param {number} least */
export function circumstances(game, at, least) {
  const { rules } = game;
  const { phase, round, seat, scores } = at;
  const notes = rules.rounds > 1 ? [`Round ${round + 1} of ${rules.rounds}.`] : [];
  const gap = Math.max(...scores) - scores[seat];
  const penalty = getPenalty(rules, at, BUST);
  if (phase.part !== "main") notes.push(`${stageText(phase, round)}.`);
  if (phase.part !== "main" && phase.played.length)
    notes.push(`It takes ${points(rules, gap + 1)} to lead.`);
  if (penalty > 0) notes.push(`A bust now costs ${points(rules, penalty)}.`);
  if (rules.isExact) notes.push(`More than ${points(rules, rules.goal - scores[seat])} is a bust.`);
  if (rules.lasting?.remember)
    notes.push(`As the turn began: ${describeMemory(game, phase.memory)}.`);
  if (least > 1) notes.push(`The least to bank is ${points(rules, least)}.`);
  return notes.join(" ");
}

/** @param {Play} game */
export function resultText({ rules, setup, state }) {
  const turns = state.log.filter(({ ended }) => ended !== "set").length;
  if (rules.players === 1) return `The goal is reached, in ${turns} turns.`;
  const first = leaders(rules, state.position);
  const winners = first.filter((seat) => payoff(rules, state.position, seat));
  const names = (winners.length ? winners : first).map((seat) => setup.names[seat]);
  if (names.length > 1)
    return `${names.join(" and ")} tie${winners.length ? "" : ", so nobody wins"}.`;
  return names[0] === "You" ? "You win!" : `${names[0]} wins!`;
}
