// The chosen processor: its guards, all that they may read around it, and its macros and predicates.

import { data, lookAt } from "./data.js";
import { assign, byId, grouped, html } from "./dom.js";
import { GuardList, verdict } from "./guards.js";

/** @import { View } from "./data.js" */

/** @param {number} node */
function identity(node) {
  const { name, neighbours, degree } = data.nodes[node];
  const facts = [];
  if (node === data.root) facts.push("the root");
  if (data.starved.includes(node)) facts.push("starved in the loop");
  facts.push(`${grouped(degree)} ${degree === 1 ? "neighbour" : "neighbours"}`);
  if (degree > neighbours.length) facts.push(`of which ${neighbours.length} are listed`);
  return [html("h2", "", name), facts.join(", ")];
}

/**
 * A table with a row for the processor, and one for each neighbour in local order.
 * @param {number} chosen
 * @param {number} still
 */
function viewTable(chosen, still) {
  const { neighbours } = data.nodes[chosen];
  /** @type {(scope: string, text: string) => Element} */
  const heading = (scope, text) => assign(html("th", "", text), { scope });
  const titles = [
    "q",
    ...data.variables.map(({ name }) => name),
    ...data.givens.map(({ name, isOnLinks }) => (isOnLinks ? `${name}_p[q]` : name)),
  ];
  const rows = [chosen, ...neighbours].map((node) => {
    const state = lookAt(node, still).aspects.map(({ text }) => text);
    const given = data.givens.map(({ isOnLinks, values }) => {
      return isOnLinks ? (values[chosen][neighbours.indexOf(node)] ?? "") : values[node][0];
    });
    return html("tr", "", heading("row", data.nodes[node].name), ...[...state, ...given].map((text) => html("td", "", text)));
  });
  return [html("thead", "", html("tr", "", ...titles.map((title) => heading("col", title)))), html("tbody", "", ...rows)];
}

/**
 * @param {number} node
 * @param {number} still
 */
function readings(node, still) {
  const { look } = lookAt(node, still);
  /** @type {Record<"predicates" | "macros", HTMLElement[]>} */
  const groups = { predicates: [], macros: [] };
  data.probes.forEach(({ title, isPredicate }, probe) => {
    const text = data.texts[look.readings[probe]];
    if (isPredicate) groups.predicates.push(verdict(title, { true: "t", false: "f" }[text] ?? "u"));
    else groups.macros.push(html("span", "value", `${title} = ${text}`));
  });
  const filled = Object.entries(groups).filter(([, items]) => items.length > 0);
  return filled.flatMap(([title, items]) => [html("dt", "", title), html("dd", title, ...items)]);
}

export class Inspector {
  constructor() {
    this.guards = new GuardList();
  }

  /** @param {View} view */
  show({ still, chosen }) {
    byId("unchosen").hidden = chosen !== null;
    byId("chosen").hidden = chosen === null;
    if (chosen === null) return;
    byId("identity").replaceChildren(...identity(chosen));
    this.guards.show(chosen, still);
    byId("view").replaceChildren(...viewTable(chosen, still));
    byId("readings").replaceChildren(...readings(chosen, still));
  }
}
