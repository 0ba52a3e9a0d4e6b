// Draws dice, and works out which roll some tapped faces make.

import { html, svg } from "./dom.js";

/** Where the pips of each face lie, on a grid of three by three. */
const PIPS = ["4", "26", "246", "0268", "02468", "023568"];
const COLOURS = /^(red|orange|yellow|green|blue|purple|pink|brown|black|grey|gray)\b/;

/** A face as pips, as the game's own picture for it, or as its name. A colour that the name begins
 * with tints it. @param {Written} written @param {string} face */
export function die({ hasPips, pictures }, face) {
  const spots = hasPips && /^[1-6]$/.test(face) ? [...PIPS[Number(face) - 1]].map(Number) : [];
  if (spots.length) {
    const drawn = spots.map((at) =>
      svg("circle", { cx: 7 + 6 * (at % 3), cy: 7 + 6 * Math.floor(at / 3), r: 2.3 }),
    );
    return html("span", { class: "die" }, svg("svg", { viewBox: "0 0 26 26" }, ...drawn));
  }
  const colour = COLOURS.exec(face)?.[0] ?? "";
  const [, picture] = pictures.find(([word]) => ` ${face} `.includes(` ${word} `)) ?? [];
  const made = picture
    ? html("span", { class: "die picture", "data-colour": colour.charAt(0) }, picture)
    : html("span", { class: face.length > 2 ? "die word" : "die" }, face);
  made.style.setProperty("--tint", colour);
  return made;
}

/** A label's faces, in a list for each kind of dice. @param {string} label */
function groupsOf(label) {
  return label.split("+").map((group) => group.split(","));
}

/** A roll as dice, which a screen reader reads as its faces.
 * @param {Written} written @param {string} label */
export function dice(written, label, large = false) {
  const faces = groupsOf(label).flat();
  const traits = {
    class: large ? "dice large" : "dice",
    role: "img",
    "aria-label": faces.join(", "),
  };
  return html("span", traits, ...faces.map((face) => die(written, face)));
}

/** Collects the faces of a throw, in any order within each kind of dice. Where rolls are not told
 * apart by their faces alone, each whole roll counts as one face. */
export class Pad {
  /** @param {string[]} labels the rolls that the throw can give */
  constructor(labels) {
    const split = labels.map(groupsOf);
    const shapes = new Set(split.map((groups) => groups.map((group) => group.length).join()));
    const sets = new Set(split.map((groups) => JSON.stringify(groups.map((g) => [...g].sort()))));
    const apart = shapes.size === 1 && sets.size === labels.length && !split.flat(2).includes("");
    /** Each roll's faces that are not tapped yet. */
    this.rolls = labels.map((label, place) => ({ label, left: apart ? split[place] : [[label]] }));
    this.size = this.rolls[0].left.flat().length;
    this.faces = [...new Set(this.rolls.flatMap(({ left }) => left.flat()))];
    this.faces.sort(new Intl.Collator("en", { numeric: true }).compare);
    /** @type {string[]} */
    this.tapped = [];
  }

  /** The rolls that the faces so far leave possible. */
  possible() {
    let rolls = this.rolls;
    for (const face of this.tapped) {
      rolls = rolls.flatMap(({ label, left: [group, ...later] }) => {
        const place = group.indexOf(face);
        const rest = group.filter((_, other) => other !== place);
        return place < 0 ? [] : [{ label, left: rest.length ? [rest, ...later] : later }];
      });
    }
    return rolls;
  }

  /** @param {string} label one of the rolls */
  facesOf(label) {
    return this.rolls.find((roll) => roll.label === label)?.left.flat() ?? [];
  }

  /** The faces that can come next. */
  allowed() {
    return new Set(this.possible().flatMap(({ left }) => left[0]));
  }

  /** Add a face. Returns the roll if that completes it. @param {string} face */
  tap(face) {
    if (this.allowed().has(face)) this.tapped.push(face);
    return this.tapped.length === this.size ? this.possible()[0].label : null;
  }
}
