// Everything on the page can be reached and read: by keys, by the mouse and by fingers.

import assert from "node:assert/strict";

import { LONG_RUN, ON_A_MAP, UNFAIR_LOOP, traceOf } from "./commands.js";

/** @import { Reader, Scenario } from "./reader.js" */

const RUN = ON_A_MAP ?? "run tc -g grid:2x6 --seed 1";
const TOKEN_RUN = `${RUN} --highlight Token`;

/**
 * The size on the screen of the smallest name in the drawing, in pixels.
 * @param {Reader} reader
 */
function smallestName(reader) {
  return reader.page.$$eval("#network text.label", (labels) => {
    return Math.min(...labels.map((label) => parseFloat(getComputedStyle(label).fontSize) * (label.getScreenCTM()?.a ?? 0)));
  });
}

/**
 * Two fingers part on an element.
 * @param {Reader} reader
 * @param {string} selector
 */
async function spread(reader, selector) {
  const { x, y } = await reader.reach(selector);
  await reader.stroke([{ x: x - 20, y }, { x: x - 80, y }], [{ x: x + 20, y }, { x: x + 80, y }]);
}

/**
 * @param {Reader} reader
 * @param {string} selector
 */
async function assertSideBySide(reader, selector) {
  const boxes = await reader.boxes(selector);
  const frame = await reader.box("#player");
  boxes.forEach((box, place) => assert.ok(box.left >= (boxes[place - 1]?.right ?? frame.left) && box.right <= frame.right));
  assert.ok(await reader.page.$$eval(selector, (labels) => labels.every((label) => label.scrollWidth <= label.clientWidth)));
}

/** @type {Scenario[]} */
export const steering = [
  {
    name: "keys, the timeline and playing move through the run",
    async run(reader) {
      const run = "run k-state -g ring:8 --seed 2 --steps 40";
      const trace = traceOf(run);
      const firstRound = trace.filter((line) => line.round === 1).length;
      await reader.open(run);
      for (const [key, step] of [["End", 40], ["ArrowLeft", 39], ["l", trace[41].stabilized.steps], ["Home", 0], ["PageDown", firstRound]]) {
        await reader.press(key);
        assert.equal(await reader.position(), `Step ${step}`, key);
      }
      await reader.touch("#timeline");
      assert.equal(await reader.position(), "Step 20");
      await reader.page.select("#speed", "60");
      await reader.command(" ", "#play");
      await reader.until("it has played", async () => (await reader.position()) === "Step 40");
      assert.equal((await reader.texts('#play[aria-pressed="false"]')).length, 1);
    },
  },
  {
    name: "stepping back pauses",
    async run(reader) {
      await reader.open(UNFAIR_LOOP);
      await reader.page.select("#speed", "60");
      await reader.command(" ", "#play");
      await reader.until("it plays", async () => (await reader.position()) !== "Step 0");
      await reader.command("ArrowLeft", "#back");
      const positions = await reader.page.evaluate(async () => {
        const seen = new Set();
        for (let frame = 0; frame < 8; frame++) {
          await new Promise(requestAnimationFrame);
          seen.add(document.getElementById("position")?.textContent);
        }
        return seen.size;
      });
      assert.equal(positions, 1);
      assert.equal((await reader.texts('#play[aria-pressed="false"]')).length, 1);
    },
  },
  {
    name: "a focused panel scrolls, and the step and the choice stay",
    async run(reader) {
      await reader.open(TOKEN_RUN, "#12");
      await reader.press("ArrowDown");
      await reader.page.$$eval("#guards summary", (summaries) => summaries.forEach((summary) => summary.click()));
      const before = await reader.texts("#position, #identity");
      if (reader.hasTouch) {
        await reader.scroll("#inspector", 150);
        await reader.until("it scrolls", async () => (await reader.scrolled("#inspector")) > 0);
      } else {
        await reader.page.focus("#diagram");
        await reader.press("Tab", "Tab");
        for (const key of /** @type {const} */ (["ArrowDown", "PageDown", "End"])) {
          await reader.press(key);
          await reader.until(`${key} scrolls`, async () => (await reader.scrolled("#inspector")) > 0);
          if (key === "End") await reader.until("the end is seen", () => reader.isInSight("#readings dd:last-child span:last-child", "#inspector"));
          await reader.press("Home");
          await reader.until("Home scrolls", async () => (await reader.scrolled("#inspector")) === 0);
        }
      }
      assert.deepEqual(await reader.texts("#position, #identity"), before);
    },
  },
  {
    name: "the whole network is legible, and it zooms",
    async run(reader) {
      await reader.open(TOKEN_RUN);
      const size = await smallestName(reader);
      assert.ok(size >= 10, `names of ${size} px`);
      const frame = await reader.box("#viewport");
      for (const box of await reader.boxes("#network .body")) {
        assert.ok(frame.left <= box.left && box.right <= frame.right && frame.top <= box.top && box.bottom <= frame.bottom);
      }
      assert.ok(await reader.page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));

      await (reader.hasTouch ? spread(reader, "#viewport") : reader.press("i", "i"));
      assert.ok((await smallestName(reader)) > 2 * size);
      await reader.press("ArrowDown", "ArrowUp");
      assert.ok(await reader.isInSight("#network .choice", "#viewport"));
      await reader.press("0");
      assert.equal(await smallestName(reader), size);
    },
  },
  {
    name: "without the diagram, the network has its room",
    only: ["laptop"],
    async run(reader) {
      await reader.open("run k-state -g ring:30 --seed 1 --steps 5");
      const [size, names] = [await smallestName(reader), await reader.texts("#names div")];
      await reader.press("d", "ArrowRight");
      assert.ok((await smallestName(reader)) > 1.4 * size);
      await reader.press("d");
      assert.deepEqual([await smallestName(reader), await reader.texts("#names div")], [size, names]);
    },
  },
  {
    name: "a network too large for a phone opens zoomed in on its root",
    only: ["phone"],
    async run(reader) {
      await reader.open("run k-state -g ring:50 --seed 1 --steps 1");
      assert.ok((await smallestName(reader)) >= 10);
      assert.ok(await reader.isInSight('.node[data-name="0"] .body', "#viewport"));
    },
  },
  {
    name: "a vertical swipe scrolls the page, a level one scrubs, and a pinch zooms the diagram",
    only: ["phone"],
    async run(reader) {
      for (const selector of ["#viewport", "#timeline", "#plot"]) {
        await reader.open(TOKEN_RUN);
        await reader.reach(selector);
        const before = await reader.scrolled("html");
        await reader.scroll(selector, 60);
        await reader.until(`a swipe on ${selector} scrolls`, async () => (await reader.scrolled("html")) > before);
        assert.equal(await reader.position(), "Step 0");
      }
      const step = await reader.box("#cursor");
      await spread(reader, "#plot");
      assert.ok((await reader.box("#cursor")).width > 2 * step.width);
      assert.equal(await reader.position(), "Step 0");
      const { x, y } = await reader.reach("#plot");
      await reader.stroke([{ x: x - 50, y }, { x: x + 50, y }]);
      assert.notEqual(await reader.position(), "Step 0");
    },
  },
  {
    name: "every row and every move of 200 processors can be reached",
    async run(reader) {
      await reader.open("run sync-unison -g grid:10x20 --seed 1 --steps 3", "#1");
      assert.equal((await reader.texts(".move")).length, 200);
      await reader.touch(".move:last-child");
      assert.equal(await reader.text("#identity h2"), "199");
      assert.ok(await reader.isInSight("#names .chosen", "#names"));

      const bottom = await reader.scrolled("#diagram");
      await reader.scroll("#plot", -100);
      await reader.until("the rows scroll", async () => !(await reader.texts("#names div")).includes("199"));
      await reader.page.$eval("#diagram", (diagram, top) => diagram.scrollTo(0, top), bottom / 2);
      await reader.until("the middle is seen", async () => (await reader.texts("#names div")).includes("100"));
      const [first, second] = await reader.boxes("#names div");
      assert.ok(second.top - first.top >= 11);
      const name = await reader.text("#names div:nth-child(5)");
      await reader.touch("#names div:nth-child(5)");
      assert.equal(await reader.text("#identity h2"), name);

      await reader.command("r", "#compact");
      const isEveryRowPainted = await reader.page.$eval("canvas", (canvas) => {
        const strip = canvas.getContext("2d")?.getImageData(5, 0, 1, 200 * devicePixelRatio).data ?? [0];
        return strip.every((value, place) => place % 4 !== 3 || value === 255);
      });
      assert.ok(isEveryRowPainted);
      assert.equal((await reader.box("#overhang")).height, 0);
    },
  },
  {
    name: "the address follows the step, a fault and the chosen processor",
    async run(reader) {
      const run = `${TOKEN_RUN} --fault 12:2`;
      await reader.open(run, "#11");
      await reader.touch(".node:last-child .face");
      for (const position of ["Step 12", "Fault after step 12"]) {
        const before = await reader.page.evaluate(() => location.hash);
        await reader.command("ArrowRight", "#next");
        const name = await reader.text("#identity h2");
        await reader.until("it follows", () => reader.page.evaluate((old) => location.hash !== old && /^#12.*processor/.test(location.hash), before));
        await reader.open(run, await reader.page.evaluate(() => location.hash));
        assert.deepEqual(await reader.texts("#position b, #identity h2"), [position, name]);
      }
    },
  },
  {
    name: "an event's label, and keys and buttons, land on it",
    async run(reader) {
      const { stabilized } = traceOf(RUN).at(-1);
      await reader.open(TOKEN_RUN);
      assert.equal(await reader.text("#events button"), `legitimate from step ${stabilized.steps}`);
      await reader.touch("#events button");
      assert.equal(await reader.position(), `Step ${stabilized.steps}`);

      const run = "run k-state -g ring:8 --seed 2 --steps 900 --fault 300:4 --fault 603:4";
      await reader.open(run);
      await reader.touch("#marks .fault");
      assert.equal(await reader.position(), "Fault after step 300");
      const last = traceOf(run).at(-1).stabilized.steps;
      await reader.command("End", "#last");
      await reader.command("p", "#previous-event");
      assert.equal(await reader.position(), `Step ${last}`);
      await reader.command("p", "#previous-event");
      assert.equal(await reader.position(), "Fault after step 603");
      await reader.command("n", "#next-event");
      assert.equal(await reader.position(), `Step ${last}`);
    },
  },
  {
    name: "the labels of the timeline stay apart",
    async run(reader) {
      await reader.open(LONG_RUN);
      assert.equal((await reader.texts("#events button")).length, 3);
      await assertSideBySide(reader, "#events button");
      await reader.touch("#events button.fault");
      assert.equal(await reader.position(), "Fault after step 5,000");

      const faults = Array.from({ length: 40 }, (_, fault) => `--fault ${100 + fault}:1`);
      await reader.open(`run k-state -g ring:4 --seed 1 --steps 200 ${faults.join(" ")}`);
      assert.equal((await reader.texts("#marks .fault")).length, 40);
      await assertSideBySide(reader, "#events button");
    },
  },
  {
    name: "the page lists its keys",
    async run(reader) {
      await reader.open(TOKEN_RUN);
      await reader.command("?", "#help");
      assert.ok(await reader.isInSight("#key-list dd", "#keys"));
      assert.match(await reader.text("#key-list > *"), /^N\nTo the next event$/m);
      await reader.command("Escape", "#keys button");
      await reader.press("ArrowRight");
      assert.equal(await reader.position(), "Step 1");
    },
  },
  {
    name: "the source stays where it was scrolled, and S hides nothing else",
    async run(reader) {
      await reader.open(UNFAIR_LOOP);
      await reader.page.$eval("#source", (source) => source.scrollTo(0, 40));
      await reader.touch(".node:last-child .face");
      await reader.touch("#next");
      await reader.page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
      assert.equal(await reader.scrolled("#source"), 40);

      await reader.command("s", "#listing");
      const areShown = (await reader.boxes("#outcome, #inspector, #source")).map((box) => box.height > 100);
      assert.deepEqual(areShown, [true, true, false]);
      await reader.command("s", "#listing");
      assert.equal(await reader.scrolled("#source"), 40);
    },
  },
  {
    name: "a menu does not keep the keys that step",
    async run(reader) {
      await reader.open(TOKEN_RUN);
      const chosen = () => reader.texts("select option:checked");
      const before = await chosen();
      await reader.touch("#highlight");
      await reader.press("Escape", "ArrowRight");
      await reader.until("it steps", async () => (await reader.position()) === "Step 1");
      await reader.page.focus("#speed");
      await reader.press("ArrowRight");
      assert.equal(await reader.position(), "Step 2");
      assert.deepEqual(await chosen(), before);
    },
  },
  {
    name: "the page follows the reader's colour scheme",
    only: ["laptop"],
    async run(reader) {
      await reader.open(UNFAIR_LOOP);
      await reader.page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
      await reader.page.waitForSelector('html[data-theme="dark"]');
      await reader.press("t");
      await reader.page.waitForSelector('html[data-theme="light"]');
    },
  },
];
