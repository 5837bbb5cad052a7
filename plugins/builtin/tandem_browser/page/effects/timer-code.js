// What a timer will do, as far as its callback's source code tells.

import { sourceOf } from "../dom/natives.js";
import { wordSet } from "../dom/strings.js";

/** @import { Timer } from "./jobs.js" */

export const MAX_SOURCE_LENGTH = 2000;
const MAX_CALL_DEPTH = 2;

const TIMES_OUT = /\btimed? ?out\b|\.abort\(/i;
const SENDS = /\b(post|put|send|save|submit|commit|ajax)(?!Beacon|Message)\w*\s*\(|["'`](POST|PUT|PATCH|DELETE)["'`]/i;

/** What may stand before a bracket in code that only tidies the page. */
const HARMLESS_CALLS = wordSet(
  "function if for remove removeChild add toggle setAttribute removeAttribute querySelector querySelectorAll " +
    "getElementById hide fadeOut sendBeacon stringify clearTimeout clearInterval abort log $",
);

/**
 * Whether it can send nothing, because all that it calls only tidies the page.
 * @param {Timer} timer
 */
export function onlyTidies({ source }) {
  if (/\[native code\]|\blocation\b/.test(source)) return false;
  // A bracket with no name before it is harmless, unless the code calls the result of an expression.
  const callsExpression = /[\])]\s*\(|\?\.\(/.test(source);
  const names = [...source.matchAll(/([\w$]*)\s*\(/g)].map((match) => match[1]);
  return names.every((name) => (name ? HARMLESS_CALLS.has(name) : !callsExpression));
}

/**
 * Whether it evidently sends something, itself or through a global function that it calls.
 * @param {Timer} timer
 */
export function willSend(timer) {
  timer.sends ??= codeSends(timer.source, MAX_CALL_DEPTH);
  return timer.sends;
}

/**
 * @param {string} source
 * @param {number} depth
 * @returns {boolean}
 */
function codeSends(source, depth) {
  if (SENDS.test(source)) return true;
  if (depth === 0) return false;
  return [...source.matchAll(/(?<![\w$.])([\w$]+)\s*\(/g)].some(([, name]) => {
    // Reading a descriptor runs none of the page's code, as a getter would.
    const called = Object.getOwnPropertyDescriptor(window, name)?.value;
    return typeof called === "function" && codeSends(sourceOf(called).slice(0, MAX_SOURCE_LENGTH), depth - 1);
  });
}

/**
 * Whether it only gives up on a request that takes too long.
 * @param {Timer} timer
 */
export const isRequestTimeout = (timer) => TIMES_OUT.test(timer.source) && !willSend(timer);

/** @param {Timer} timer */
export const callsOrAssigns = (timer) => /\w\s*[=(](?!>)/.test(timer.source);

/**
 * As a countdown is.
 * @param {Timer | null | undefined} timer
 */
export const isSelfClearingInterval = (timer) => !!timer?.isInterval && timer.source.includes("clearInterval");
