// What a mouse or fingers do to an element. A vertical swipe is always left to the browser, which scrolls.

import { clamp } from "./dom.js";

/** @import { Point } from "./data.js" */

/** The pixels that a pointer may move and still click. */
const SLACK = 6;

/**
 * Reports a click or a tap, and a drag from side to side: in fractions of the element's width, and in pixels down.
 * @param {HTMLElement} element
 * @param {(across: number, down: number, isPress: boolean) => void} report
 */
export function onScrub(element, report) {
  /** @type {{ x: number, y: number, isDragging: boolean } | null} */
  let press = null;
  /** @type {(event: PointerEvent, isPress: boolean) => void} */
  const tell = ({ clientX, clientY }, isPress) => {
    const { left, top, width } = element.getBoundingClientRect();
    report(clamp((clientX - left) / width, 0, 0.999999), clientY - top, isPress);
  };
  element.addEventListener("pointerdown", (event) => {
    // A second finger makes it a pinch.
    press = event.isPrimary && event.button === 0 ? { x: event.clientX, y: event.clientY, isDragging: false } : null;
    if (press) element.setPointerCapture(event.pointerId);
  });
  element.addEventListener("pointermove", (event) => {
    if (!press) return;
    const across = Math.abs(event.clientX - press.x);
    press.isDragging ||= across > SLACK && across > Math.abs(event.clientY - press.y);
    if (press.isDragging) tell(event, false);
  });
  element.addEventListener("pointerup", (event) => {
    if (press && !press.isDragging && Math.abs(event.clientY - press.y) <= SLACK) tell(event, true);
    press = null;
  });
  element.addEventListener("pointercancel", () => (press = null));
}

/**
 * Reports by how much two fingers have spread since the last report, and the point between them.
 * @param {HTMLElement} element
 * @param {(factor: number, centre: Point) => void} report
 */
export function onPinch(element, report) {
  let lastGap = 0;
  /** @param {TouchEvent} event */
  const follow = (event) => {
    if (event.touches.length !== 2) return;
    const [one, other] = event.touches;
    const gap = Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);
    if (event.cancelable) event.preventDefault();
    if (event.type === "touchmove" && lastGap > 0) {
      report(gap / lastGap, { x: (one.clientX + other.clientX) / 2, y: (one.clientY + other.clientY) / 2 });
    }
    lastGap = gap;
  };
  element.addEventListener("touchstart", follow, { passive: false });
  element.addEventListener("touchmove", follow, { passive: false });
}

/**
 * Lets the mouse drag the content of a scrolling element, as a finger does. A drag is no click.
 * @param {HTMLElement} element
 */
export function panByMouse(element) {
  let dragged = 0;
  element.addEventListener("pointerdown", () => (dragged = 0));
  element.addEventListener("pointermove", ({ pointerType, buttons, movementX, movementY }) => {
    if (pointerType !== "mouse" || !buttons) return;
    dragged += Math.hypot(movementX, movementY);
    element.scrollBy(-movementX, -movementY);
  });
  element.addEventListener("click", (event) => dragged > SLACK && event.stopPropagation(), { capture: true });
}
