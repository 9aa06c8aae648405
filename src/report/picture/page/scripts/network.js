// The drawing of one configuration.

import { data, holds, lookAt } from "./data.js";
import { assign, byId, svg } from "./dom.js";
import { arrows } from "./legend.js";

/** @import { Camera } from "./camera.js" */
/** @import { Arrangement, Aspect, Deed, Point, View } from "./data.js" */

const MOST_DETAILS = 3;
const LONGEST_DETAIL = 22;

/**
 * The root is a square, and the others are discs.
 * @param {number} node
 * @param {Point} at
 * @param {number} radius
 */
function outline(node, { x, y }, radius) {
  const rx = node === data.root ? radius - 10 : radius;
  return { x: x - radius, y: y - radius, width: 2 * radius, height: 2 * radius, rx };
}

/**
 * The lines under a name: the variables that neither an arrow nor the node itself shows.
 * @param {Aspect[]} aspects
 * @param {number | null} coloured
 */
function details(aspects, coloured) {
  const lines = data.variables.flatMap(({ name, pointer }, variable) => {
    const isSeen = pointer !== null || (variable === coloured && aspects[variable].face);
    return isSeen ? [] : [`${name} = ${aspects[variable].text}`];
  });
  return lines.slice(0, MOST_DETAILS).map((line) => (line.length > LONGEST_DETAIL ? `${line.slice(0, LONGEST_DETAIL - 1)}…` : line));
}

/** The elements of one processor. */
class Figure {
  /**
   * @param {number} node
   * @param {Arrangement} arrangement
   */
  constructor(node, { places, labels, tags, letters }) {
    const { name, short } = data.nodes[node];
    const at = places[node];
    this.node = node;
    this.key = "";
    this.glow = svg("circle", { class: "glow", cx: at.x, cy: at.y, r: data.sizes.halo });
    this.arrows = data.variables.map(({ pointer, name: variable }) => {
      return pointer === null ? null : assign(arrows(pointer), { "data-from": name, "data-variable": variable });
    });
    this.body = svg("rect", { class: "body", ...outline(node, at, data.sizes.radius) });
    this.face = svg("text", at);
    const ring = svg("rect", { class: "ring", ...outline(node, at, data.sizes.ring) });
    this.group = svg("g", { class: "node", "data-name": name }, svg("title", {}, name), ring, this.body, this.face);
    if (data.starved.includes(node)) {
      this.group.prepend(svg("rect", { class: "starvation", ...outline(node, at, data.sizes.ring + 6) }));
    }

    /** @param {Point} origin */
    const placed = (origin) => `translate(${origin.x} ${origin.y}) scale(${letters})`;
    this.name = svg("tspan", { class: "name" }, short);
    this.label = null;
    this.tag = null;
    if (labels.length === 0) return;
    this.label = svg("text", { class: "label", transform: placed(labels[node].at), "text-anchor": labels[node].anchor });
    this.tag = svg("g", { class: "tag", transform: placed(tags[node]) });
    this.group.append(this.label, this.tag);
  }

  /** @param {View} view */
  show({ still, coloured, highlighted }) {
    const { look, deed, aspects } = lookAt(this.node, still);
    const isEnabled = look.guards.includes("t");
    const isLit = holds(look, highlighted);
    const key = [look.state, deed?.title, isEnabled, isLit, coloured].join();
    if (key === this.key) return;
    this.key = key;

    const { face, fill, ink } = coloured === null ? { face: "", fill: "var(--ground)", ink: "" } : aspects[coloured];
    this.group.classList.toggle("enabled", isEnabled);
    this.group.classList.toggle("moved", deed !== null);
    assign(this.glow, { display: isLit ? "inline" : "none" });
    assign(this.body, { fill });
    assign(this.face, { class: face.length > 2 ? "face long" : "face", fill: ink }).textContent = face;
    this.arrows.forEach((group, variable) => {
      group?.children[0].setAttribute("d", aspects[variable].shafts ?? "");
      group?.children[1].setAttribute("d", aspects[variable].heads ?? "");
    });
    this.label?.replaceChildren(this.name, ...details(aspects, coloured).map((line) => svg("tspan", { x: 0, dy: data.sizes.line }, line)));
    this.showTag(deed);
  }

  /** @param {Deed | null} deed */
  showTag(deed) {
    this.tag?.replaceChildren();
    if (!deed) return;
    const box = { x: -deed.width / 2, y: -9, width: deed.width, height: 18, rx: 5 };
    this.tag?.append(svg("rect", box), svg("text", {}, deed.tag));
  }
}

export class Network {
  /**
   * @param {Camera} camera
   * @param {(node: number | null) => void} choose
   */
  constructor(camera, choose) {
    this.camera = camera;
    this.choice = svg("rect", { class: "choice" });
    /** @type {Figure[]} */
    this.figures = [];
    /** @type {Arrangement | null} */
    this.arrangement = null;
    /** @type {number | null} */
    this.chosen = null;
    byId("network").addEventListener("click", ({ target }) => {
      const figure = this.figures.find(({ group }) => target instanceof Node && group.contains(target));
      choose(figure?.node ?? null);
    });
  }

  /** Draws it anew if the camera now prefers another arrangement. */
  resize() {
    this.camera.resize();
    const { arrangement } = this.camera;
    if (arrangement === this.arrangement) return;
    this.arrangement = arrangement;
    this.figures = data.nodes.map((_, node) => new Figure(node, arrangement));
    const pointers = this.figures.flatMap((figure) => figure.arrows.filter((group) => group !== null));
    const links = svg("path", { class: "links", d: data.links });
    byId("network").classList.toggle("crowded", arrangement.labels.length === 0);
    byId("network").replaceChildren(
      ...this.figures.map((figure) => figure.glow),
      svg("g", { transform: `rotate(${arrangement.isTurned ? 90 : 0})` }, links, ...pointers),
      this.choice,
      ...this.figures.map((figure) => figure.group),
    );
  }

  /** @param {View} view */
  show(view) {
    const { chosen } = view;
    for (const figure of this.figures) figure.show(view);
    const { places } = this.camera.arrangement;
    const radius = data.sizes.halo + (chosen !== null && data.starved.includes(chosen) ? 3 : -2);
    assign(this.choice, chosen === null ? { width: 0 } : outline(chosen, places[chosen], radius));
    if (chosen !== null && chosen !== this.chosen) this.camera.reveal(chosen);
    this.chosen = chosen;
  }
}
