// What the colours and the marks of the drawing mean, with the menus that change them.

import { data } from "./data.js";
import { assign, byId, field, html, svg } from "./dom.js";

/** @import { View } from "./data.js" */

/**
 * The two paths of a variable's arrows, in the style of its place among the pointers.
 * @param {number} pointer
 */
export function arrows(pointer, shafts = "", heads = "") {
  const paths = [svg("path", { class: "shafts", d: shafts }), svg("path", { class: "heads", d: heads })];
  return svg("g", { class: `pointer-${pointer % 3}` }, ...paths);
}

/**
 * @param {string} id
 * @param {[title: string, value: number | null][]} options
 * @param {number | null} initial
 * @param {(value: number | null) => void} report
 */
function fillMenu(id, options, initial, report) {
  byId(id).append(...options.map(([title, value]) => new Option(title, title, false, value === initial)));
  byId(id).addEventListener("change", () => report(options.find(([title]) => title === field(id).value)?.[1] ?? null));
}

export class Legend {
  /** @param {(changes: Partial<View>) => void} change */
  constructor(change) {
    /** @type {[string, number][]} */
    const predicates = data.probes.flatMap(({ title, isPredicate }, probe) => (isPredicate ? [[title, probe]] : []));
    /** @type {[string, number][]} */
    const variables = data.variables.map(({ title }, variable) => [title, variable]);
    fillMenu("colour", variables, data.coloured, (coloured) => change({ coloured }));
    fillMenu("highlight", [["highlight…", null], ...predicates], data.highlighted, (highlighted) => change({ highlighted }));
    byId("colours").hidden = variables.length === 0;
    byId("highlights").hidden = predicates.length === 0;
    byId("starved").hidden = data.starved.length === 0;

    for (const { name, pointer } of data.variables) {
      if (pointer === null) continue;
      const sample = svg("svg", { viewBox: "0 -6 30 12" }, arrows(pointer, "M0,0H20", "M30,0 18,5 18,-5Z"));
      byId("pointers").append(html("span", "", sample, name));
    }
  }

  /** @param {View} view */
  resize({ coloured }) {
    const legend = coloured === null ? [] : data.variables[coloured].legend;
    const swatches = legend.map(([text, colour]) => {
      return html("span", "", assign(html("i", "swatch"), { style: `background: ${colour}` }), text);
    });
    byId("swatches").replaceChildren(...swatches);
  }
}
