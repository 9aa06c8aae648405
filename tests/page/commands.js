// Runs Attractor in a folder of its own.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const repository = fileURLToPath(new URL("../..", import.meta.url));
const binary = process.env.ATTRACTOR ?? join(repository, "target/debug/attractor");
const folder = mkdtempSync(join(tmpdir(), "attractor-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

const abilene = resolve(repository, process.env.ATTRACTOR_DATA ?? "../shared", "graphs/abilene.gml");

/** A run on a wide map with long names, or `null` where the outside data is missing. */
export const ON_A_MAP = existsSync(abilene) ? `run tc -g '${abilene}' --root Denver --seed 1` : null;
/** A counterexample that only an unfair daemon allows. */
export const UNFAIR_LOOP = "check tc -g ring:4 --fairness none --claim convergence";
export const LONG_RUN = "run sync-unison -g grid:10x20 --seed 1 --steps 10000 --fault 5000:10";

/**
 * @param {string} name
 * @param {string} text
 */
export function writeFile(name, text) {
  writeFileSync(join(folder, name), text);
}

/**
 * What a command prints. Its words are parted by spaces, except within single quotes.
 * @param {string} command
 */
export function attractor(command, input = "") {
  const words = [...command.matchAll(/'([^']*)'|\S+/g)].map(([word, quoted]) => quoted ?? word);
  const { stdout, stderr, error } = spawnSync(binary, words, { cwd: folder, input, encoding: "utf8", maxBuffer: 1 << 28 });
  assert.ok(stdout, error ?? stderr);
  return { stdout, stderr };
}

/**
 * The lines of a run's JSON trace: its header, its steps and its summary.
 * @param {string} command
 * @returns {any[]}
 */
export function traceOf(command) {
  return attractor(`${command} --format json`).stdout.trim().split("\n").map((line) => JSON.parse(line));
}

/**
 * The configuration after some steps, from the writes of a JSON trace.
 * @param {any[]} trace
 * @param {number} steps
 * @returns {Record<string, unknown[]>}
 */
export function configuration(trace, steps) {
  const values = structuredClone(trace[0].initial);
  for (const { processor, writes } of trace.slice(1, steps + 1).flatMap((line) => line.moves)) {
    for (const variable in writes) values[variable][trace[0].processors.indexOf(processor)] = writes[variable];
  }
  return values;
}

/** @type {Map<string, string>} */
const addresses = new Map();

/**
 * The address of a command's page, which is written once.
 * @param {string} command
 */
export function addressOf(command) {
  let address = addresses.get(command);
  if (!address) {
    const name = `${addresses.size}.html`;
    writeFile(name, attractor(`${command} --format html`).stdout);
    address = pathToFileURL(join(folder, name)).href;
    addresses.set(command, address);
  }
  return address;
}
