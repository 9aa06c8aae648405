// The configurations, moves and guards that the page shows are those of the JSON trace, and of `why`.

import assert from "node:assert/strict";

import { ON_A_MAP, attractor, configuration, traceOf, writeFile } from "./commands.js";

/** @import { Reader, Scenario } from "./reader.js" */

/**
 * Opens every guard of the chosen processor, and spells the trees out as `why` does.
 * @param {Reader} reader
 */
async function openGuards(reader) {
  const closed = "#guards details:not([open], [hidden]) summary";
  while ((await reader.texts(closed)).length > 0) await reader.touch(closed);
  return reader.page.$$eval("#guards details[open]:not([hidden])", (guards) => {
    /** @type {(item: Element, margin: string) => string} */
    const spelled = (item, margin) => {
      const parts = [...(item.children[1]?.children ?? [])].map((part) => {
        return part.nextElementSibling ? `${margin}├ ${spelled(part, `${margin}│ `)}` : `${margin}└ ${spelled(part, `${margin}  `)}`;
      });
      return `${item.children[0].textContent}\n${parts.join("")}`;
    };
    return guards.map((guard) => `${guard.children[0].textContent?.slice(2)}: ${spelled(/** @type {Element} */ (guard.querySelector("li")), "")}`).join("");
  });
}

/**
 * The cells of the inspector's table, by the titles of their columns.
 * @param {Reader} reader
 */
async function viewTable(reader) {
  const titles = await reader.texts("#view thead th");
  const cells = await reader.texts("#view tbody :is(th, td)");
  return Object.fromEntries(titles.map((title, column) => [title, cells.filter((_, cell) => cell % titles.length === column)]));
}

/** @type {Scenario[]} */
export const fidelity = [
  {
    name: "each step of the drawing is that of the JSON trace",
    async run(reader) {
      const watches = ["{q ∈ V : enabled(q)}", "{q ∈ V : Token(q)}", "LIL"];
      // A phone turns so wide a grid.
      const run = `run tc -g grid:2x6 --seed 3 --steps 20 ${watches.map((watch) => `--watch '${watch}'`).join(" ")}`;
      const trace = traceOf(run);
      await reader.open(`${run} --highlight Token`);
      const legend = await reader.page.$$eval("#swatches span", (keys) => {
        return Object.fromEntries(keys.map((key) => [key.textContent, key.firstElementChild?.getAttribute("style")?.slice(-7)]));
      });
      assert.equal(new Set(Object.values(legend)).size, 3);
      for (let step = 0; step <= 20; step++) {
        const { nodes, targets } = await reader.drawing();
        const { C, D } = configuration(trace, step);
        /** @type {{ moves?: { processor: string, action: string }[], watch: Record<string, unknown> }} */
        const { moves = [], watch } = trace[step];
        assert.equal(await reader.position(), `Step ${step}`);
        assert.deepEqual(nodes.map((node) => [node.face, node.fill]), C.map((value) => [String(value), legend[String(value)]]));
        assert.deepEqual(targets, D);
        assert.deepEqual(nodes.filter((node) => node.isEnabled).map((node) => node.name), watch[watches[0]]);
        assert.deepEqual(nodes.filter((node) => node.isLit).map((node) => node.name), watch[watches[1]]);
        assert.deepEqual(nodes.filter((node) => node.tag).map((node) => [node.name, node.tag]), moves.map((move) => [move.processor, move.action]));
        const fired = (await reader.texts("#source .fired")).map((action) => action.split(" ")[0]);
        assert.deepEqual(new Set(fired), new Set(moves.map((move) => move.action)));
        assert.equal((await reader.texts("#watches b"))[2], String(watch.LIL));
        await reader.command("ArrowRight", "#next");
      }
    },
  },
  {
    name: "the first step of a range lists only what it wrote",
    async run(reader) {
      const run = ON_A_MAP ?? "run tc -g petersen --seed 1";
      /** @type {{ processor: string, action: string, writes: object }[]} */
      const moves = traceOf(run)[12].moves;
      const expected = moves.map(({ processor, action, writes }) => {
        return `${processor} ${action} ${Object.entries(writes).map(([name, value]) => `${name} := ${value ?? "⊥"}`).join(", ")}`;
      });
      await reader.open(`${run} --at 12..`);
      assert.deepEqual(await reader.texts(".move"), expected);
      assert.match(await reader.text("#outcome"), /This page has only steps 12 to/);
    },
  },
  {
    name: "a chosen processor shows its state and which guards hold",
    async run(reader) {
      await reader.open("run k-state -g ring:4 --init 'S = [3,1,1,3]' --schedule 1");
      const shown = () => reader.texts("#inspector :is(h2, details:not([hidden]) summary, tbody tr:first-child td, dd span)");
      await reader.touch('.node[data-name="2"] .face');
      assert.deepEqual(await shown(), ["2", "✗ Other", "1", "L = 1"]);
      await reader.touch("#next");
      assert.deepEqual(await shown(), ["2", "✓ Other", "1", "L = 3"]);
      await reader.press("ArrowUp", "ArrowUp");
      assert.deepEqual(await shown(), ["0", "✓ Bottom", "3", "L = 3"]);
      assert.match(await reader.text("#source .holds"), /^Bottom ::/);
    },
  },
  {
    name: "a guard opens into the tree of `why`, beside the identifiers",
    async run(reader) {
      const setting = "turau-mis -g ring:4 --ids 7,3,9,5 --init 'S_p := Wait' --seed 1";
      await reader.open(`run ${setting} --schedule 1`);
      await reader.touch('.node[data-name="2"] .face');
      const before = await openGuards(reader);
      assert.match(before, /Preceded\(p, Wait\) {2}is true[^]*id_q {2}is 3[^]*id_p {2}is 9/);
      assert.ok(attractor(`step ${setting}`, "why 2\n").stdout.includes(before), before);
      assert.deepEqual(await viewTable(reader), { q: ["2", "1", "3"], S: ["Wait", "Wait", "Wait"], id: ["9", "3", "5"] });

      await reader.touch("#next");
      assert.equal((await reader.texts("#guards details[open]")).length, 4);
      const after = await openGuards(reader);
      assert.notEqual(after, before);
      assert.ok(attractor(`step ${setting}`, "1\nwhy 2\n").stdout.includes(after), after);
    },
  },
  {
    name: "inputs and predicates of two processors are shown",
    async run(reader) {
      writeFile("weights.dot", "graph { a -- b [weight=4]; b -- c [weight=9] }");
      await reader.open("run shortest-paths -g weights.dot --init 'd = [0,1,2]' --seed 1", "#0&processor=b");
      assert.deepEqual(await viewTable(reader), { q: ["b", "a", "c"], d: ["1", "0", "2"], "weight_p[q]": ["", "4", "9"] });
      assert.match(await openGuards(reader), /Best_p {2}is 4/);

      await reader.open("run async-unison -g path:4 --init 'c = [1,1,3,3]' --seed 1", "#0&processor=1");
      assert.ok((await reader.texts("#readings .value")).includes("{q ∈ N_p : InStep(p, q)} = {0}"));
      assert.match(await openGuards(reader), /for q = 2: ¬InStep\(p, q\) {2}is true/);
    },
  },
  {
    name: "200 processors and 10,000 steps are all there",
    only: ["laptop"],
    async run(reader) {
      const run = "run three-state -g ring:200 --seed 1 --steps 10000";
      const trace = traceOf(run);
      await reader.open(run);
      for (const step of [10000, 4321]) {
        await reader.page.evaluate((hash) => (location.hash = hash), `#${step}`);
        await reader.until("it is there", async () => (await reader.position()) === `Step ${step.toLocaleString("en")}`);
        assert.deepEqual((await reader.drawing()).nodes.map((node) => Number(node.face)), configuration(trace, step).S);
      }
      assert.equal(await reader.text("#omissions"), "");
    },
  },
  {
    name: "charts have a scale",
    async run(reader) {
      await reader.open("run k-state -g ring:4 --init 'S = [3,1,1,3]' --schedule 1 --watch 'S_1 * 500' --watch 'S_1 = 3' --watch V");
      assert.deepEqual(await reader.texts("#scales div"), ["1,500", "0", "true", "false", "size 4", "size 0", "step"]);
      for (const box of await reader.boxes("#scales div")) assert.ok(box.left >= (await reader.box("#diagram")).left);
    },
  },
  {
    name: "long names with one prefix look different",
    async run(reader) {
      const names = ["east", "west", "north"].map((wing) => `router_in_the_main_building_${wing}_wing_first_floor`);
      writeFile("long.dot", `graph { ${names.join(" -- ")} }`);
      await reader.open("run tc -g long.dot --seed 1");
      for (const selector of ["#network .name", "#names div"]) {
        assert.deepEqual((await reader.texts(selector)).map((text) => text.match(/east|west|north/)?.[0]), ["east", "west", "north"]);
      }
      for (const box of await reader.boxes("#names div")) assert.ok(box.left >= (await reader.box("#names")).left);
    },
  },
  {
    name: "the arrows of two processors that point at each other stay apart",
    async run(reader) {
      await reader.open("run tc -g path:2 --init 'C = [0,0]; D = [1,0]' --steps 0");
      assert.deepEqual((await reader.drawing()).targets, ["1", "0"]);
      const gap = await reader.page.$$eval("#network path.shafts", (shafts) => {
        const [one, other] = shafts.map((shaft) => Array.from({ length: 21 }, (_, place) => shaft.getPointAtLength((shaft.getTotalLength() * place) / 20)));
        return Math.min(...one.flatMap((a) => other.map((b) => Math.hypot(a.x - b.x, a.y - b.y))));
      });
      // Half the width of a head, and half that of a shaft.
      assert.ok(gap > 7, `${gap}`);
    },
  },
  {
    name: "names stay text",
    async run(reader) {
      const names = ["</script><b>", "<!--<script>", "/* filled in */", "a&fault=1#%"];
      writeFile("<i>.dot", `graph { ${names.map((name) => `"${name}"`).join(" -- ")} }`);
      writeFile("odd.gc", 'Protocol Odd extends "tc" // </script><img src=x>\nClaims "<img src=y>" :: always D_r = ⊥');
      await reader.open("run odd.gc -g <i>.dot --seed 1 --steps 9", `#9&processor=${encodeURIComponent(names[3])}`);
      assert.deepEqual(await reader.texts("#inspector h2"), [names[3]]);
      await reader.press("ArrowDown");
      await openGuards(reader);
      assert.deepEqual(await reader.texts("#network .label"), names);
      assert.deepEqual(await reader.texts("#inspector h2"), [names[0]]);
      assert.match(await reader.page.title(), /^Odd on <i>.dot, root <\/script><b>,/);
      assert.match(await reader.text("#source"), /<\/script><img src=x>/);
      assert.deepEqual(await reader.texts("img, #network b, h1 *, #view b"), []);

      await reader.open("check odd.gc -g <i>.dot --claim '<img src=y>'");
      assert.match(await reader.text("#outcome .report"), /"<img src=y>" fails[^]*<\/script><b>/);
      assert.deepEqual(await reader.texts("img, #outcome b"), []);
      assert.equal((await reader.texts("script")).length, 2);
    },
  },
];
