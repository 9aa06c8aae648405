// What the page says of a counterexample, a worst case or an error is what the text says.

import assert from "node:assert/strict";

import { UNFAIR_LOOP, attractor, traceOf, writeFile } from "./commands.js";

/** @import { Reader, Scenario } from "./reader.js" */

/** @param {Reader} reader */
async function markedAsStarved(reader) {
  return (await reader.drawing()).nodes.filter((node) => node.isStarved).map((node) => node.name);
}

/** @type {Scenario[]} */
export const outcomes = [
  {
    name: "an unfair loop names the model in force, and marks those that it starves",
    async run(reader) {
      const { starved } = traceOf(UNFAIR_LOOP)[0].counterexamples.convergence;
      await reader.open(UNFAIR_LOOP);
      assert.equal(await reader.text("#setting"), "distributed daemon, no fairness");
      assert.equal(await reader.text("#claim .departure"), "With --fairness none, though the file assumes fairness weak.");
      assert.deepEqual(await reader.texts("#source :is(.replaced, .remark)"), ["fairness weak", "replaced by --fairness none"]);
      assert.match(await reader.text("#outcome .reason"), /Only unfair loops break it[^]*It holds with --fairness weak/);
      assert.equal(await reader.text("#outcome .report"), attractor(UNFAIR_LOOP).stdout);
      assert.match(await reader.text("#outcome .ending"), /^Steps \d+ to \d+ repeat for ever\.$/);
      assert.ok(starved.length > 0);
      assert.deepEqual(await markedAsStarved(reader), starved);
      assert.deepEqual(await reader.texts("#names .starved"), starved);
    },
  },
  {
    name: "the replay of a saved loop also tells that it is unfair",
    only: ["laptop"],
    async run(reader) {
      const { starved } = traceOf(`${UNFAIR_LOOP} --save saved`)[0].counterexamples.convergence;
      await reader.open("replay saved/convergence.jsonl");
      assert.match(await reader.text("#outcome"), /repeat for ever\.The loop breaks weak fairness: /);
      assert.deepEqual(await markedAsStarved(reader), starved);
    },
  },
  {
    name: "a broken bound has its value, and the page has all that the report says of its scope",
    async run(reader) {
      writeFile("hasty.gc", 'Protocol Hasty extends "turau-mis"\nClaims "moves" :: moves ≤ 1');
      const check = "check hasty.gc -g path:3 --claim moves";
      const { bounds } = traceOf(check)[0];
      await reader.open(check);
      assert.equal(await reader.text("#claim .measured"), `It is ${bounds.moves.value}, not ≤ 1.`);
      assert.equal(await reader.text("#outcome .report"), attractor(check).stdout);
      assert.match(await reader.text("#outcome .report"), /identifiers/i);
    },
  },
  {
    name: "a part of a counterexample keeps its loop and its explanation",
    async run(reader) {
      const told = () => reader.texts("#outcome :is(.reason, .report), #events .looping, #claim");
      await reader.open(UNFAIR_LOOP);
      const whole = await told();
      for (const steps of ["1..2", "0..1"]) {
        await reader.open(`${UNFAIR_LOOP} --at ${steps}`);
        assert.deepEqual(await told(), whole);
        assert.ok((await reader.box("#marks .loop")).width > 0);
      }
    },
  },
  {
    name: "after the last step of a loop comes its first",
    async run(reader) {
      const { loop } = traceOf(UNFAIR_LOOP)[0].counterexamples.convergence;
      await reader.open(UNFAIR_LOOP);
      await reader.command("End", "#last");
      await reader.command("ArrowRight", "#next");
      assert.equal(await reader.position(), `Step ${loop + 1}`);
    },
  },
  {
    name: "a counterexample opens on its claim, and watches what that counts",
    async run(reader) {
      await reader.open("check tc-errata -g ring:4 --claim 'Section 6'");
      assert.ok(await reader.isInSight("#source .refuted", "#source"));
      await reader.open(UNFAIR_LOOP);
      assert.match(await reader.text("#source .refuted"), /^Legitimate/);
      assert.ok(await reader.isInSight("#source .refuted", "#source"));

      await reader.open("check tc-errata -g ring:5 --claim 'Lemma 4.9'");
      assert.deepEqual(await reader.texts("#claim > *"), ["Counterexample to Lemma 4.9", "from A1 : always LIL' ≤ LIL"]);
      const [before] = await reader.texts("#watches b");
      await reader.command("l", "#events .failure");
      assert.ok(Number((await reader.texts("#watches b"))[0]) > Number(before));
    },
  },
  {
    name: "an error has its message at its place in the source",
    async run(reader) {
      const filler = "// Enough lines to scroll.\n".repeat(60);
      writeFile("share.gc", `Protocol Share\n${filler}Variables x_p ∈ 0..3\nActions Up :: 6 div (3 - x_p) > 0 --> x_p := x_p + 1\n${filler}`);
      const run = "run share.gc -g path:2 --init 'x = [0,0]' --seed 1";
      const [message] = attractor(run).stderr.match(/^error: [^]*/m) ?? [""];
      for (const command of [run, "check share.gc -g path:2"]) {
        await reader.open(command);
        assert.equal(await reader.text("#source mark"), "6 div (3 - x_p)");
        assert.ok(message.startsWith(`error: ${await reader.text("#source .remark")}\n`), message);
        assert.ok(await reader.isInSight("#source mark", "#source"));
      }
      await reader.open(run);
      assert.equal(await reader.text("#outcome pre"), message.trimEnd());
    },
  },
  {
    name: "the command to see why keeps the claim",
    only: ["laptop"],
    async run(reader) {
      const [, command] = attractor(`${UNFAIR_LOOP} --format html`).stderr.match(/To see why.*\n +attractor (.*)/) ?? [];
      await reader.open(UNFAIR_LOOP);
      assert.equal(await reader.text("#outcome .report"), attractor(command).stdout);
    },
  },
];
