// How large the drawing is in its viewport. The browser scrolls it where it is larger.

import { data } from "./data.js";
import { assign, byId, clamp, field, isNarrow } from "./dom.js";
import { onPinch, panByMouse } from "./gestures.js";

/** @import { Arrangement, Point } from "./data.js" */

/** The size of letters, in pixels, that is easy to read. */
const LEGIBLE = 11;
const LARGEST_FIT = 1.8;
const LARGEST_SCALE = 4;
/** The share of a phone's height that the drawing may take. */
const TALLEST_SHARE = 0.62;
const MARGIN = 8;

/**
 * An arrangement with the scale at which it fits, and the size that its letters then have.
 * @param {Arrangement} arrangement
 * @param {Point} room
 */
function fitted(arrangement, room) {
  const { size } = arrangement.bounds;
  const scale = Math.min((room.x - MARGIN) / size.x, (room.y - MARGIN) / size.y, LARGEST_FIT);
  return { arrangement, scale, letters: scale * arrangement.letters * data.sizes.letters };
}

/**
 * The first arrangement that is legible, or else the most legible. A turn must gain much, since it puts north aside.
 * @param {Point} room
 */
function bestFit(room) {
  const fits = data.arrangements.map((arrangement) => fitted(arrangement, room));
  /** @param {typeof fits[0]} fit */
  const merit = ({ arrangement, letters }) => (arrangement.isTurned ? 0.85 * letters : letters);
  return fits.find((fit) => merit(fit) >= LEGIBLE) ?? fits.reduce((best, fit) => (merit(fit) > merit(best) ? fit : best));
}

export class Camera {
  constructor() {
    this.viewport = byId("viewport");
    this.drawing = byId("network");
    this.arrangement = data.arrangements[0];
    this.room = { x: 0, y: 0 };
    /** The scale at which the whole drawing is seen, and the present one. */
    this.least = 1;
    this.scale = 1;
    this.isZoomedByReader = false;

    panByMouse(this.viewport);
    onPinch(this.viewport, (factor, centre) => this.zoom(factor, centre));
    this.viewport.addEventListener("wheel", (event) => {
      const before = this.scale;
      this.zoom(Math.exp(-event.deltaY / 400), { x: event.clientX, y: event.clientY });
      if (this.scale !== before) event.preventDefault();
    }, { passive: false });
  }

  /** Fits the drawing to its room, and keeps what the reader has zoomed in on. */
  resize() {
    const { offsetWidth, offsetHeight } = this.viewport;
    // A phone's height changes whenever its address bar slides away.
    if (offsetWidth === this.room.x && (isNarrow() || offsetHeight === this.room.y)) return;
    this.room = { x: offsetWidth, y: isNarrow() ? TALLEST_SHARE * innerHeight : offsetHeight };
    const { arrangement, scale, letters } = bestFit(this.room);
    this.arrangement = arrangement;
    this.least = scale;

    // On a phone, legible names matter more than the whole.
    const isTooSmall = isNarrow() && arrangement.labels.length > 0 && letters < 0.9 * LEGIBLE;
    const opening = isTooSmall ? (scale * LEGIBLE) / letters : scale;
    const { centre, size } = arrangement.bounds;
    assign(this.drawing, { viewBox: `${centre.x - size.x / 2} ${centre.y - size.y / 2} ${size.x} ${size.y}` });
    this.viewport.style.setProperty("--fitted", `${Math.min(size.y * opening + MARGIN, this.room.y)}px`);
    this.setScale(this.isZoomedByReader ? this.scale : opening);
    if (isTooSmall && !this.isZoomedByReader) this.reveal(data.root);
  }

  /** @param {number} scale */
  setScale(scale) {
    const { size } = this.arrangement.bounds;
    this.scale = clamp(scale, this.least, LARGEST_SCALE);
    this.drawing.style.width = `${size.x * this.scale}px`;
    this.drawing.style.height = `${size.y * this.scale}px`;
    field("zoom-out").disabled = this.scale === this.least;
    field("zoom-in").disabled = this.scale === LARGEST_SCALE;
  }

  /**
   * @param {number} factor
   * @param {Point} [fixed] The point of the screen that stays, if not the middle of the viewport.
   */
  zoom(factor, fixed) {
    const frame = this.viewport.getBoundingClientRect();
    const { x, y } = fixed ?? { x: frame.x + frame.width / 2, y: frame.y + frame.height / 2 };
    const before = this.drawing.getBoundingClientRect();
    this.setScale(this.scale * factor);
    this.isZoomedByReader = this.scale > this.least;
    const after = this.drawing.getBoundingClientRect();
    const growth = after.width / before.width;
    this.viewport.scrollBy(after.x + (x - before.x) * growth - x, after.y + (y - before.y) * growth - y);
  }

  /**
   * Brings a node to the middle if it is out of sight.
   * @param {number} node
   */
  reveal(node) {
    const { places, bounds } = this.arrangement;
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.viewport;
    const across = (places[node].x - bounds.centre.x + bounds.size.x / 2) * this.scale - scrollLeft - clientWidth / 2;
    const down = (places[node].y - bounds.centre.y + bounds.size.y / 2) * this.scale - scrollTop - clientHeight / 2;
    const radius = data.sizes.radius * this.scale;
    const isHidden = Math.abs(across) + radius > clientWidth / 2 || Math.abs(down) + radius > clientHeight / 2;
    if (isHidden) this.viewport.scrollBy(across, down);
  }
}
