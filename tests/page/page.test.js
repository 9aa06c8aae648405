// Runs every scenario on each screen, with one browser at a time.
// `SCREEN` may name one screen, and `CHROMIUM` and `FIREFOX` may say where the browsers are.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, before, describe, test } from "node:test";

import puppeteer from "puppeteer-core";

import { accessibility } from "./accessibility.js";
import { fidelity } from "./fidelity.js";
import { outcomes } from "./outcomes.js";
import { Reader } from "./reader.js";
import { steering } from "./steering.js";

/** @import { Browser, LaunchOptions } from "puppeteer-core" */

/** @param {string[]} names */
function onPath(...names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** Chromium does not start as root with its sandbox. */
const SANDBOX = process.getuid?.() === 0 ? ["--no-sandbox"] : [];

/** @type {LaunchOptions} */
const CHROMIUM = {
  executablePath: process.env.CHROMIUM ?? onPath("chromium-headless-shell", "chromium"),
  args: ["--disable-gpu", "--disable-quic", "--disable-component-update", "--disable-smooth-scrolling", ...SANDBOX],
  ignoreDefaultArgs: ["--hide-scrollbars"],
  headless: "shell",
};

/** @type {LaunchOptions} */
const FIREFOX = {
  browser: "firefox",
  executablePath: process.env.FIREFOX ?? onPath("firefox-esr", "firefox"),
  extraPrefsFirefox: { "general.smoothScroll": false },
};

const LAPTOP = { width: 1366, height: 657, hasTouch: false };
const PHONE = { width: 390, height: 760, hasTouch: true, isMobile: true, deviceScaleFactor: 2 };

const SCREENS = [
  { name: "laptop", options: CHROMIUM, viewport: LAPTOP },
  { name: "phone", options: CHROMIUM, viewport: PHONE },
  { name: "firefox", options: FIREFOX, viewport: LAPTOP },
];

for (const screen of SCREENS.filter(({ name }) => name === (process.env.SCREEN ?? name))) {
  describe(screen.name, () => {
    /** @type {Browser} */
    let browser;
    before(async () => {
      browser = await puppeteer.launch({ ...screen.options, defaultViewport: screen.viewport });
    });
    after(() => browser.close());

    for (const { name, run, only } of [...fidelity, ...outcomes, ...steering, ...accessibility]) {
      if (only && !only.includes(screen.name)) continue;
      test(name, async (context) => {
        const page = await browser.newPage();
        context.after(() => page.close());
        const reader = new Reader(page, screen.viewport.hasTouch);
        await run(reader);
        assert.deepEqual(await page.evaluate(() => [innerWidth, innerHeight]), [screen.viewport.width, screen.viewport.height]);
        assert.deepEqual(reader.incidents, []);
      });
    }
  });
}
