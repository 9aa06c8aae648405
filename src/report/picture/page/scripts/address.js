// The end of the page's address: `#12` is step 12, and `#12&fault=1&processor=Denver` adds a fault and a choice.

import { data, stills } from "./data.js";

/** @import { View } from "./data.js" */

/** The milliseconds between two changes. Browsers refuse an address that changes all the time. */
const ADDRESS_PAUSE = 120;

/** @param {View} view */
function fragment({ still, chosen }) {
  const step = data.steps[still];
  const faults = still - data.steps.indexOf(step);
  const parts = [`#${step}`];
  if (faults > 0) parts.push(`fault=${faults}`);
  if (chosen !== null) parts.push(`processor=${encodeURIComponent(data.nodes[chosen].name)}`);
  return parts.join("&");
}

/**
 * What the address asks for. A step that the page lacks gives the nearest one.
 * @returns {Partial<View>}
 */
export function readAddress() {
  const [, step, rest] = location.hash.match(/^#(\d+)(?:&(.*))?$/) ?? [];
  if (step === undefined) return {};
  const parameters = new URLSearchParams(rest);
  const found = data.steps.findIndex((own) => own >= Number(step));
  const first = found < 0 ? stills - 1 : found;
  const struck = first + Number(parameters.get("fault"));
  const chosen = data.nodes.findIndex(({ name }) => name === parameters.get("processor"));
  return { still: data.steps[struck] === data.steps[first] ? struck : first, chosen: chosen < 0 ? null : chosen };
}

export class Address {
  /** @param {View} view As the page opens, which needs no address. */
  constructor(view) {
    this.written = fragment(view);
    this.wanted = this.written;
    this.isResting = false;
  }

  /** @param {View} view */
  show(view) {
    this.wanted = fragment(view);
    if (!this.isResting) this.write();
  }

  write() {
    this.isResting = this.wanted !== this.written;
    if (!this.isResting) return;
    this.written = this.wanted;
    history.replaceState(null, "", this.wanted);
    setTimeout(() => this.write(), ADDRESS_PAUSE);
  }
}
