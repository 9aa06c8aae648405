// Binds commands to their keys and buttons, and lists them.

import { byId, html } from "./dom.js";

/**
 * @typedef {object} Command
 * @property {string} title
 * @property {string[]} keys As they are listed.
 * @property {string} [button]
 * @property {() => void} run
 */

/** The listed names of keys, where a browser has others. */
const KEY_NAMES = new Map([
  [" ", "Space"], ["ArrowLeft", "←"], ["ArrowRight", "→"], ["ArrowUp", "↑"], ["ArrowDown", "↓"],
  ["Escape", "Esc"], ["-", "−"], ["=", "+"],
]);
const SCROLLING_KEYS = ["↑", "↓", "PageUp", "PageDown", "Home", "End"];

/** @param {KeyboardEvent} event */
function keyName({ key, shiftKey }) {
  const name = KEY_NAMES.get(key) ?? (key.length === 1 ? key.toUpperCase() : key);
  return shiftKey && key.startsWith("Arrow") ? `Shift ${name}` : name;
}

/**
 * Whether the focused element has a use of its own for a key.
 * @param {Element} focused
 * @param {string} key
 */
function isTaken(focused, key) {
  if (focused.closest("dialog[open]")) return true;
  if (focused.matches("select")) return !/[←→]|Esc/.test(key);
  if (focused.matches("button, summary") && key === "Space") return true;
  const panel = focused.closest(".panel");
  if (!panel) return false;
  if (key === "←" || key === "→") return focused === panel && panel.scrollWidth > panel.clientWidth;
  return SCROLLING_KEYS.includes(key) && panel.scrollHeight > panel.clientHeight;
}

/**
 * @param {Command[]} commands
 * @param {KeyboardEvent} event
 */
function press(commands, event) {
  const key = keyName(event);
  const focused = document.activeElement ?? document.body;
  const command = commands.find(({ keys }) => keys.includes(key));
  if (!command || isTaken(focused, key) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  // Esc in a menu only leaves the menu.
  if (focused instanceof HTMLSelectElement) focused.blur();
  if (!(focused instanceof HTMLSelectElement && key === "Esc")) command.run();
}

/** @param {Command} command */
function bindButton({ title, keys, button, run }) {
  if (!button) return;
  const element = byId(button);
  element.title = `${title} (${keys[0]})`;
  if (!/\w/.test(element.textContent ?? "")) element.ariaLabel = title;
  element.addEventListener("click", run);
}

/** @param {Command[]} commands */
export function bindCommands(commands) {
  commands.forEach(bindButton);
  for (const { title, keys } of commands) {
    byId("key-list").append(html("dt", "", ...keys.map((key) => html("kbd", "", key))), html("dd", "", title));
  }
  addEventListener("keydown", (event) => press(commands, event));

  // A control that the mouse has used gives the keys back to the page.
  addEventListener("click", ({ detail }) => {
    const focused = document.activeElement;
    if (detail > 0 && focused instanceof HTMLElement && focused.matches("button, summary")) focused.blur();
  });
  addEventListener("change", ({ target }) => target instanceof HTMLSelectElement && target.matches(":hover") && target.blur());
}
