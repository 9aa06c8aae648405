// Puts the page together. Each command changes the view, and every part is then brought up to date.

import { Address, readAddress } from "./address.js";
import { Camera } from "./camera.js";
import { bindCommands } from "./controls.js";
import { data, stills } from "./data.js";
import { Diagram, FEWEST_STILLS } from "./diagram.js";
import { byId, clamp } from "./dom.js";
import { mainEvent, nextEvent, previousEvent } from "./events.js";
import { Inspector } from "./inspector.js";
import { Legend } from "./legend.js";
import { Moves } from "./moves.js";
import { Network } from "./network.js";
import { showOutcome } from "./outcome.js";
import { Player } from "./player.js";
import { Source } from "./source.js";
import { Timeline } from "./timeline.js";

/** @import { Part, View } from "./data.js" */

const ZOOM_STEP = 1.5;
const SPAN_STEP = 3;

/** @type {View} */
const view = {
  still: 0,
  chosen: null,
  coloured: data.coloured,
  highlighted: data.highlighted,
  from: 0,
  span: stills,
  isCompact: false,
  ...readAddress(),
};

const player = new Player(view, change);
const camera = new Camera();
const source = new Source();
/** @param {number} still */
const go = (still) => player.go(still);
/** @param {number | null} chosen */
const choose = (chosen) => change({ chosen });
const diagram = new Diagram(view, go, choose, widen);

/**
 * The network comes after those whose size decides its room.
 * @type {Part[]}
 */
const parts = [
  new Legend(restyle),
  diagram,
  new Timeline(go),
  new Network(camera, choose),
  new Moves(choose),
  new Inspector(),
  source,
  new Address(view),
];

/** @param {Partial<View>} changes */
function change(changes) {
  Object.assign(view, changes);
  const { still, from, span } = view;
  if (changes.span || still < from || still >= from + span) view.from = clamp(still - (span >> 1), 0, stills - span);
  for (const part of parts) part.show?.(view);
}

/**
 * A change after which the parts must be measured and painted again.
 * @param {Partial<View>} changes
 */
function restyle(changes = {}) {
  Object.assign(view, changes);
  for (const part of parts) part.resize?.(view);
  change({});
}

/**
 * Multiplies the number of steps in the diagram.
 * @param {number} factor
 */
function widen(factor) {
  change({ span: clamp(Math.round(view.span * factor), FEWEST_STILLS, stills) });
}

/**
 * Zooms the diagram. While the drawing has the focus, the same keys zoom that.
 * @param {1 | -1} direction
 */
function zoomInTime(direction) {
  if (camera.viewport.matches(":focus-visible")) camera.zoom(ZOOM_STEP ** direction);
  else widen(SPAN_STEP ** -direction);
}

/** @param {1 | -1} direction */
function chooseNext(direction) {
  choose(view.chosen === null ? data.root : (view.chosen + direction + data.nodes.length) % data.nodes.length);
}

/** @param {boolean} isDark */
function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  restyle();
}

function toggleTheme() {
  setTheme(document.documentElement.dataset.theme !== "dark");
}

/** @param {Source | Diagram} part */
function toggle(part) {
  part.toggle();
  restyle();
}

function listKeys() {
  /** @type {HTMLDialogElement} */ (byId("keys")).showModal();
}

bindCommands([
  { title: "Play or pause", keys: ["Space"], button: "play", run: () => player.toggle() },
  { title: "To the failure, the loop or stabilization", keys: ["L"], run: () => player.go(mainEvent) },
  { title: "One step back", keys: ["←"], button: "back", run: () => go(view.still - 1) },
  { title: "One step on", keys: ["→"], button: "next", run: () => go(player.ahead(1)) },
  { title: "One round back", keys: ["Shift ←", "PageUp"], run: () => player.toPreviousRound() },
  { title: "One round on", keys: ["Shift →", "PageDown"], run: () => player.toNextRound() },
  { title: "To the start", keys: ["Home"], button: "first", run: () => go(0) },
  { title: "To the end", keys: ["End"], button: "last", run: () => go(stills - 1) },
  { title: "To the previous event", keys: ["P"], button: "previous-event", run: () => player.go(previousEvent(view.still)) },
  { title: "To the next event", keys: ["N"], button: "next-event", run: () => player.go(nextEvent(view.still)) },
  { title: "Choose the previous processor", keys: ["↑"], run: () => chooseNext(-1) },
  { title: "Choose the next processor", keys: ["↓"], run: () => chooseNext(1) },
  { title: "Zoom out of the network", keys: ["O"], button: "zoom-out", run: () => camera.zoom(1 / ZOOM_STEP) },
  { title: "Zoom in on the network", keys: ["I"], button: "zoom-in", run: () => camera.zoom(ZOOM_STEP) },
  { title: "More steps in the diagram", keys: ["−"], button: "wider", run: () => zoomInTime(-1) },
  { title: "Fewer steps in the diagram", keys: ["+"], button: "closer", run: () => zoomInTime(1) },
  { title: "Choose none", keys: ["Esc"], run: () => choose(null) },
  { title: "Show the whole network", keys: ["0"], run: () => camera.zoom(0) },
  { title: "Thin or named rows in the diagram", keys: ["R"], button: "compact", run: () => restyle({ isCompact: !view.isCompact }) },
  { title: "Show or hide the diagram", keys: ["D"], button: "history", run: () => toggle(diagram) },
  { title: "Show or hide the source", keys: ["S"], button: "listing", run: () => toggle(source) },
  { title: "Light or dark", keys: ["T"], button: "theme", run: toggleTheme },
  { title: "List the keys", keys: ["?"], button: "help", run: listKeys },
]);
addEventListener("resize", () => restyle());
addEventListener("hashchange", () => change(readAddress()));

showOutcome();
const darkness = matchMedia("(prefers-color-scheme: dark)");
darkness.addEventListener("change", () => setTheme(darkness.matches));
setTheme(darkness.matches);
