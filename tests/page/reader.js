// A person at the page, with a mouse and keys or with fingers.

import assert from "node:assert/strict";

import { addressOf } from "./commands.js";

/** @import { KeyInput, Page } from "puppeteer-core" */

/**
 * @typedef {{ x: number, y: number }} Point
 *
 * @typedef {object} Scenario
 * @property {string} name
 * @property {(reader: Reader) => Promise<void>} run
 * @property {string[]} [only] The names of the screens that it is for, if not all.
 */

export class Reader {
  /**
   * @param {Page} page
   * @param {boolean} hasTouch
   */
  constructor(page, hasTouch) {
    this.page = page;
    this.hasTouch = hasTouch;
    /**
     * Whatever the page has logged, thrown or fetched.
     * @type {string[]}
     */
    this.incidents = [];
    page.on("console", (message) => this.incidents.push(message.text()));
    page.on("pageerror", (error) => this.incidents.push(String(error)));
    page.on("request", (request) => /^(file:.*\.html|about:|data:)/.test(request.url()) || this.incidents.push(request.url()));
  }

  /** @param {string} command */
  async open(command, fragment = "") {
    const address = addressOf(command);
    // Otherwise only the fragment would change.
    if (this.page.url().startsWith(address)) await this.page.goto("about:blank");
    await this.page.goto(address + fragment);
    assert.deepEqual(this.incidents, []);
  }

  /** @param {string} selector */
  texts(selector) {
    return this.page.evaluate((all) => [...document.querySelectorAll(all)].map((element) => element.textContent ?? ""), selector);
  }

  /** @param {string} selector */
  async text(selector) {
    return (await this.texts(selector)).join("\n");
  }

  position() {
    return this.text("#position b");
  }

  /**
   * Where each element is on the screen.
   * @param {string} selector
   * @returns {Promise<DOMRect[]>}
   */
  boxes(selector) {
    return this.page.evaluate((all) => [...document.querySelectorAll(all)].map((element) => element.getBoundingClientRect().toJSON()), selector);
  }

  /** @param {string} selector */
  async box(selector) {
    const [box] = await this.boxes(selector);
    assert.ok(box, `there is no ${selector}`);
    return box;
  }

  /**
   * Whether an element is shown, with its middle in the part of a panel that is scrolled to.
   * @param {string} selector
   * @param {string} panel
   */
  async isInSight(selector, panel) {
    const [inner, outer] = [await this.box(selector), await this.box(panel)];
    const [x, y] = [inner.x + inner.width / 2, inner.y + inner.height / 2];
    return inner.height > 0 && outer.left <= x && x <= outer.right && outer.top <= y && y <= outer.bottom;
  }

  /** @param {string} selector */
  scrolled(selector) {
    return this.page.$eval(selector, (element) => element.scrollTop);
  }

  /**
   * The middle of an element, once it has been brought onto the screen.
   * @param {string} selector
   */
  async reach(selector) {
    await this.page.$eval(selector, (element) => element.scrollIntoView({ block: "nearest", inline: "nearest" }));
    const { x, y, width, height } = await this.box(selector);
    return { x: Math.round(x + width / 2), y: Math.round(y + height / 2) };
  }

  /**
   * Clicks or taps.
   * @param {string} selector
   */
  async touch(selector) {
    const { x, y } = await this.reach(selector);
    await (this.hasTouch ? this.page.touchscreen.tap(x, y) : this.page.mouse.click(x, y));
  }

  /**
   * Presses a key or, with no keyboard, the button that does the same.
   * @param {KeyInput} key
   * @param {string} button
   */
  command(key, button) {
    return this.hasTouch ? this.touch(button) : this.press(key);
  }

  /** @param {KeyInput[]} keys */
  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /**
   * Moves fingers at once, each from one point to another.
   * @param {[from: Point, to: Point][]} strokes
   */
  async stroke(...strokes) {
    const session = await this.page.createCDPSession();
    /** @param {number} share */
    const fingers = (share) => strokes.map(([from, to], id) => ({ id, x: from.x + share * (to.x - from.x), y: from.y + share * (to.y - from.y) }));
    await session.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: fingers(0) });
    for (const share of [0.25, 0.5, 0.75, 1]) {
      await session.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: fingers(share) });
    }
    // Fingers that rest before they lift leave nothing gliding.
    await new Promise((done) => setTimeout(done, 120));
    await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    await session.detach();
  }

  /**
   * Scrolls by the wheel or by a swipe that starts on an element.
   * @param {string} selector
   * @param {number} down
   */
  async scroll(selector, down) {
    const { x, y } = await this.reach(selector);
    if (this.hasTouch) return this.stroke([{ x, y }, { x, y: y - down }]);
    await this.page.mouse.move(x, y);
    await this.page.mouse.wheel({ deltaY: down });
  }

  /**
   * Waits for what the browser does in its own time, such as scrolling.
   * @param {string} what
   * @param {() => Promise<boolean>} condition
   */
  async until(what, condition) {
    const deadline = Date.now() + 20_000;
    while (!(await condition())) {
      assert.ok(Date.now() < deadline, `waited in vain until ${what}`);
      await new Promise((done) => setTimeout(done, 20));
    }
  }

  /** Reads the drawing as a person would: an arrow points at the processor that its tip touches. */
  drawing() {
    return this.page.evaluate(() => {
      const glows = document.querySelectorAll(".glow");
      const nodes = [...document.querySelectorAll("#network .node")].map((group, place) => ({
        name: group.getAttribute("data-name") ?? "",
        face: group.querySelector(".face")?.textContent,
        fill: group.querySelector(".body")?.getAttribute("fill"),
        tag: group.querySelector(".tag")?.textContent,
        isEnabled: getComputedStyle(/** @type {Element} */ (group.querySelector(".ring"))).display !== "none",
        isLit: getComputedStyle(glows[place]).display !== "none",
        isStarved: group.querySelector(".starvation") !== null,
      }));
      const bodies = [...document.querySelectorAll("#network .body")].map((body) => body.getBoundingClientRect());
      const targets = [...document.querySelectorAll("#network .heads")].map((head) => {
        if (!(head instanceof SVGPathElement) || !head.getAttribute("d")) return null;
        const tip = head.getPointAtLength(0).matrixTransform(/** @type {DOMMatrix} */ (head.getScreenCTM()));
        const touched = bodies.findIndex(({ x, y, width }) => Math.hypot(x + width / 2 - tip.x, y + width / 2 - tip.y) < 0.8 * width);
        return nodes[touched]?.name ?? "nothing";
      });
      return { nodes, targets };
    });
  }
}
