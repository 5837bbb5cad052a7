// Sleeping until the page does something.

import { nativeSetTimeout, SCRIPTS_ENABLED } from "../dom/natives.js";

/** @type {(() => void)[]} */
const sleepers = [];

// Sleepers are woken by a message, so that they run in a task of their own, after what the page has scheduled.
const channel = new MessageChannel();
const postWakeUp = channel.port2.postMessage.bind(channel.port2, null);
channel.port1.onmessage = () => {
  for (const resolve of sleepers.splice(0)) resolve();
};

export function wakeSleepers() {
  if (sleepers.length) postWakeUp();
}

/**
 * Resolves when the page changes or a job ends, and at the latest after `ms`.
 * @param {number} ms
 * @returns {Promise<void>}
 */
export function sleep(ms) {
  return new Promise((resolve) => {
    if (!SCRIPTS_ENABLED) return resolve();
    sleepers.push(resolve);
    nativeSetTimeout(resolve, ms);
  });
}

/**
 * Resolves once the tasks that are waiting now have run.
 * @returns {Promise<void>}
 */
export function nextTask() {
  return new Promise((resolve) => {
    if (!SCRIPTS_ENABLED) return resolve();
    sleepers.push(resolve);
    postWakeUp();
  });
}
