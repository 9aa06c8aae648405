// The moves of the step at hand, each with what it wrote.

import { data, lookAt } from "./data.js";
import { assign, byId, grouped, html } from "./dom.js";

/** @import { View } from "./data.js" */

/** From so many moves on, their number is given. */
const MANY_MOVES = 5;

/**
 * @param {number} node
 * @param {number} still
 */
function writes(node, still) {
  const { aspects } = lookAt(node, still);
  const before = still > 0 ? lookAt(node, still - 1).aspects : null;
  return data.variables.flatMap(({ name }, variable) => {
    const { text } = aspects[variable];
    const isWritten = before ? text !== before[variable].text : data.firstWrites[node].includes(variable);
    return isWritten ? [`${name} := ${text}`] : [];
  });
}

/**
 * @param {number} node
 * @param {number} still
 */
function move(node, still) {
  const { deed } = lookAt(node, still);
  if (!deed) return [];
  const name = html("b", "", data.nodes[node].name);
  const written = html("code", "", writes(node, still).join(", ") || "no change");
  return [assign(html("span", "move", name, " ", html("span", "action", deed.title), " ", written), { "data-node": node })];
}

export class Moves {
  /** @param {(node: number) => void} choose */
  constructor(choose) {
    this.still = -1;
    byId("moves").addEventListener("click", ({ target }) => {
      const clicked = target instanceof Element ? target.closest(".move") : null;
      if (clicked) choose(Number(clicked.getAttribute("data-node")));
    });
  }

  /** @param {View} view */
  show({ still }) {
    if (still === this.still) return;
    this.still = still;
    const moves = data.nodes.flatMap((_, node) => move(node, still));
    if (moves.length >= MANY_MOVES) moves.unshift(html("span", "", `${grouped(moves.length)} processors:`));
    if (data.steps[still] === 0 && moves.length === 0) {
      moves.push(html("span", "keyboard", "Space plays, ← and → step, and ? lists the keys."));
    }
    byId("moves").replaceChildren(...moves);
  }
}
