// The space-time diagram, with a row for each processor, and a chart of each watched expression under it.
// Where the rows do not fit they scroll: the sheet stays in place, and is painted again with those in sight.

import { data, stills } from "./data.js";
import { assign, byId, clamp, field, grouped, html, isNarrow, lay, textWidth } from "./dom.js";
import { onPinch, onScrub } from "./gestures.js";
import { CHART, CHART_TITLE, NAMED_ROW, Plot, RULER, chartRanges, nodesInSight } from "./plot.js";

/** @import { View } from "./data.js" */
/** @import { Rows } from "./plot.js" */

export const FEWEST_STILLS = Math.min(12, stills);
const TALLEST_ROW = 18;
/** The shares of the window's height that named rows, and thin ones, may take. */
const NAMED_SHARE = 0.22;
const THIN_SHARE = 0.32;

/**
 * @param {number} top Of its middle.
 * @param {(string | Node)[]} children
 */
function lineAt(top, ...children) {
  const element = html("div", "", ...children);
  element.style.top = `${top}px`;
  return element;
}

/** @param {number} node */
function rowName(node) {
  return isNarrow() ? data.nodes[node].brief : data.nodes[node].short;
}

/**
 * What stands beside the top and the bottom of a chart.
 * @param {number} watch
 */
function scaleLabels(watch) {
  const { scale } = data.series[watch];
  const { low, high } = chartRanges[watch];
  if (scale === null) return [];
  if (scale === "truth") return ["true", "false"];
  return [high, low].map((height) => (scale === "size" ? `size ${grouped(height)}` : grouped(height)));
}

export class Diagram {
  /**
   * @param {View} view
   * @param {(still: number) => void} go
   * @param {(node: number) => void} choose
   * @param {(factor: number) => void} widen
   */
  constructor(view, go, choose, widen) {
    this.scroller = byId("diagram");
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("plot"));
    /** @type {Rows} */
    this.rows = { each: 1, seen: 0, scrolled: 0 };
    /** What the canvas was last painted for. */
    this.key = "";
    /** @type {number | null} */
    this.chosen = null;
    this.values = data.series.map(() => html("b", ""));

    /** @param {number} down */
    const chooseAt = (down) => {
      const { each, seen, scrolled } = this.rows;
      if (down >= 0 && down < seen) choose(Math.min(Math.floor((down + scrolled) / each), data.nodes.length - 1));
    };
    onScrub(this.canvas, (across, down, isPress) => {
      go(view.from + Math.floor(across * view.span));
      if (isPress) chooseAt(down);
    });
    onPinch(this.canvas, (factor) => widen(1 / factor));
    byId("names").addEventListener("click", ({ clientY }) => chooseAt(clientY - this.canvas.getBoundingClientRect().top));
    this.scroller.addEventListener("scroll", () => this.show(view));
  }

  toggle() {
    this.scroller.hidden = !this.scroller.hidden;
    byId("history").ariaPressed = String(!this.scroller.hidden);
  }

  /** @param {View} view */
  resize({ isCompact }) {
    const count = data.nodes.length;
    const namedRoom = Math.max(innerHeight * NAMED_SHARE, 5 * NAMED_ROW);
    const isCrowded = count * NAMED_ROW > namedRoom;
    const isThin = isCompact && isCrowded;
    const room = Math.floor(isThin ? innerHeight * THIN_SHARE : namedRoom);
    const each = clamp(Math.floor(room / count), isThin ? 1 : NAMED_ROW, TALLEST_ROW);
    // A row that is cut in half shows that more follow.
    const seen = each * count <= room ? each * count : room - (room % each) - (each >> 1);
    this.rows = { each, seen, scrolled: 0 };
    this.key = "";

    const height = `${seen + CHART * data.series.length + RULER}px`;
    this.scroller.style.height = height;
    this.canvas.style.height = height;
    byId("overhang").style.height = `${each * count - seen}px`;
    byId("names").style.height = `${seen}px`;
    byId("compact").hidden = !isCrowded;
    byId("compact").ariaPressed = String(isCompact);
    this.labelCharts();
  }

  /** Also makes the gutter as wide as what stands in it. */
  labelCharts() {
    const tops = data.series.map((_, watch) => this.rows.seen + CHART * watch);
    const scales = tops.flatMap((top, watch) => {
      return scaleLabels(watch).map((text, place) => lineAt(top + [CHART_TITLE, CHART - 4][place], text));
    });
    byId("scales").replaceChildren(...scales, lineAt(this.rows.seen + CHART * tops.length + RULER / 2 + 1, "step"));
    byId("watches").replaceChildren(...data.series.map(({ title }, watch) => {
      return lineAt(tops[watch] + CHART_TITLE / 2, assign(html("span", "", title), { title }), " = ", this.values[watch]);
    }));
    const texts = ["round", ...data.nodes.map((_, node) => rowName(node)), ...tops.flatMap((_, watch) => scaleLabels(watch))];
    byId("player").style.setProperty("--gutter", `${Math.max(...texts.map((text) => textWidth(text, "bold 11px"))) + 2}px`);
  }

  /** @param {View} view */
  show(view) {
    const { still, chosen, from, span } = view;
    if (this.scroller.hidden) return;
    if (chosen !== null && chosen !== this.chosen) this.reveal(chosen);
    this.chosen = chosen;
    this.rows.scrolled = Math.round(this.scroller.scrollTop);
    const key = [from, span, this.rows.scrolled].join();
    if (key !== this.key) new Plot(this.canvas, view, this.rows).paint();
    this.key = key;

    this.nameRows();
    lay(byId("cursor"), (still - from) / span, 1 / span);
    this.values.forEach((value, watch) => (value.textContent = data.series[watch].texts[still]));
    field("wider").disabled = span === stills;
    field("closer").disabled = span === FEWEST_STILLS;
  }

  /** @param {number} node */
  reveal(node) {
    const { each, seen } = this.rows;
    this.scroller.scrollTop = clamp(this.scroller.scrollTop, (node + 1) * each - seen, node * each);
  }

  /** Of thin rows, only some have a name. */
  nameRows() {
    const { each, scrolled } = this.rows;
    const every = each >= NAMED_ROW ? 1 : 10 * Math.ceil(2 / each);
    const names = nodesInSight(this.rows).filter((node) => node % every === 0).map((node) => {
      const name = lineAt(node * each + Math.max(each, NAMED_ROW) / 2 - scrolled, rowName(node));
      name.title = data.nodes[node].name;
      name.classList.toggle("chosen", node === this.chosen);
      name.classList.toggle("starved", data.starved.includes(node));
      return name;
    });
    byId("names").replaceChildren(...names);
  }
}
