// Moves through the stills: at the reader's word, or by the clock.

import { stills } from "./data.js";
import { byId, clamp, field } from "./dom.js";
import { loopReturn, roundStarts } from "./events.js";

/** @import { View } from "./data.js" */

/** After a longer wait for a frame, in milliseconds, it does not try to catch up. */
const LONGEST_FRAME = 250;

export class Player {
  /**
   * @param {View} view
   * @param {(changes: Partial<View>) => void} change
   */
  constructor(view, change) {
    this.view = view;
    this.change = change;
    /** The request for the next frame, while it plays. */
    this.request = 0;
  }

  /**
   * Pauses at a still, if there is one to go to.
   * @param {number | undefined} still
   */
  go(still) {
    this.pause();
    if (still !== undefined) this.change({ still: clamp(still, 0, stills - 1) });
  }

  /**
   * The still some steps on. After the last comes the loop again.
   * @param {number} count
   */
  ahead(count) {
    const beyond = this.view.still + count - stills;
    if (beyond < 0) return this.view.still + count;
    return loopReturn === null ? stills - 1 : loopReturn + 1 + (beyond % (stills - 1 - loopReturn));
  }

  toNextRound() {
    this.go((roundStarts.find((start) => start > this.view.still + 1) ?? stills) - 1);
  }

  toPreviousRound() {
    this.go((roundStarts.findLast((start) => start <= this.view.still) ?? 0) - 1);
  }

  toggle() {
    if (this.request) this.pause();
    else this.play();
  }

  pause() {
    cancelAnimationFrame(this.request);
    this.request = 0;
    byId("play").ariaPressed = "false";
  }

  play() {
    const hasEnded = () => this.view.still === stills - 1 && loopReturn === null;
    if (hasEnded()) this.go(0);
    byId("play").ariaPressed = "true";
    let then = performance.now();
    let stepsDue = 0.5;
    const tick = () => {
      const now = performance.now();
      stepsDue += (Math.min(now - then, LONGEST_FRAME) / 1000) * Number(field("speed").value);
      if (stepsDue >= 1) this.change({ still: this.ahead(Math.floor(stepsDue)) });
      then = now;
      stepsDue %= 1;
      if (hasEnded()) this.pause();
      else this.request = requestAnimationFrame(tick);
    };
    this.request = requestAnimationFrame(tick);
  }
}
