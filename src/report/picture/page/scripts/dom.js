// Making elements. Text only ever goes into text nodes, so a name cannot become markup.

const measuringPen = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function field(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function html(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  assign(element, attributes).append(...children);
  return element;
}

/**
 * @param {Element} element
 * @param {Record<string, string | number>} attributes
 */
export function assign(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

/**
 * A message, with what it has in backticks as code.
 * @param {string} text
 */
export function prose(text) {
  return text.split("`").map((part, place) => (place % 2 ? html("code", "", part) : part));
}

/**
 * Lays an element over a part of its parent's width, given in fractions.
 * @param {HTMLElement} element
 * @param {number} left
 * @param {number} [width]
 */
export function lay(element, left, width) {
  element.style.left = `${100 * left}%`;
  if (width !== undefined) element.style.width = `${100 * width}%`;
  return element;
}

/**
 * The width of a text in the page's font.
 * @param {string} text
 * @param {string} style Its weight and size, as in `600 11px`.
 */
export function textWidth(text, style) {
  measuringPen.font = `${style} system-ui, Helvetica, Arial, sans-serif`;
  return Math.ceil(measuringPen.measureText(text).width);
}

/** Whether the parts stand in one column, as on a phone. The style sheet has the same bound. */
export function isNarrow() {
  return matchMedia("(max-width: 860px)").matches;
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export function clamp(value, low, high) {
  return Math.max(low, Math.min(high, value));
}

/**
 * The least of 1, 2, 5, 10, 20, … that is no less than a number.
 * @param {number} least
 */
export function stride(least) {
  const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/** @param {number} number */
export function grouped(number) {
  return number.toLocaleString("en");
}
