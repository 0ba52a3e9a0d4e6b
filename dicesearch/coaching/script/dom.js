// Builds elements. Strings only ever become text nodes or attribute values, never markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => void)>} Traits */

/** @template {Element} E @param {E} made @param {Traits} traits @param {Child[]} children */
function filled(made, traits, children) {
  for (const [name, value] of Object.entries(traits)) {
    if (typeof value === "function") made.addEventListener(name, value);
    else if (value !== false && value !== undefined) made.setAttribute(name, String(value));
  }
  fill(made, children);
  return made;
}

/** An element. A function among its traits listens to the event of that name.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Traits} traits @param {Child[]} children */
export function html(tag, traits = {}, ...children) {
  return filled(document.createElement(tag), traits, children);
}

/** @param {string} tag @param {Traits} traits @param {Child[]} children */
export function svg(tag, traits = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), traits, children);
}

/** @param {Child} label @param {() => void} click @param {Traits} traits */
export function button(label, click, traits = {}) {
  return html("button", { type: "button", click, ...traits }, label);
}

/** @param {string[]} texts @param {number} selectedIndex @param {Traits} traits */
export function createMenu(texts, selectedIndex, traits = {}) {
  const options = texts.map((text, index) =>
    html("option", { selected: index === selectedIndex }, text),
  );
  return html("select", traits, ...options);
}

/** Replace an element's children. @param {Element} parent @param {Child[]} children */
export function fill(parent, children) {
  parent.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {number} seat */
export function seatClass(seat) {
  return `seat-${seat % 12}`;
}
