// axe-core finds nothing against WCAG 2.2 AA, or against its own best practices, in either theme.

import assert from "node:assert/strict";

import axe from "axe-core";

import { UNFAIR_LOOP, writeFile } from "./commands.js";

/** @import { Reader, Scenario } from "./reader.js" */

const RULES = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"];

/**
 * Audits what is open, in one theme and then in the other.
 * @param {Reader} reader
 */
async function audit(reader) {
  await reader.page.evaluate(axe.source);
  for (const theme of ["light", "dark"]) {
    const violations = await reader.page.evaluate(async (name, rules) => {
      document.documentElement.dataset.theme = name;
      const { violations } = await axe.run({ runOnly: rules, resultTypes: ["violations"] });
      return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id} at ${node.target}: ${node.failureSummary}`));
    }, theme, RULES);
    assert.deepEqual(violations, [], theme);
  }
}

/** @type {Scenario[]} */
export const accessibility = [
  {
    name: "a counterexample with open guards, and the list of keys, are accessible",
    only: ["laptop", "phone"],
    async run(reader) {
      await reader.open(UNFAIR_LOOP, "#1&processor=0");
      await reader.touch("#guards summary");
      await audit(reader);
      await reader.touch("#help");
      await audit(reader);
    },
  },
  {
    name: "a run with charts, a fault, an error and rows that scroll is accessible",
    only: ["laptop", "phone"],
    async run(reader) {
      writeFile("climb.gc", `Protocol Climb // It divides by 0 in the end.
        Variables x_p ∈ 0..3
        Actions Up :: 6 div (3 - x_p) > 0 --> x_p := x_p + 1
        Specification Legitimate ≡ x_r > 0`);
      await reader.open("run climb.gc -g ring:20 --init 'x_p := 0' --daemon synchronous --seed 1 --steps 9 --fault 1:1 --watch x_r", "#1&processor=0");
      await audit(reader);
    },
  },
];
