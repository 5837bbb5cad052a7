// The actions that the executor has carried out in this document. All of the page's work is put down to one of them.
//
// An action has an id, which counts from `PAGE_LOAD` in each document, and a serial, which the executor gives it.

import { now } from "../dom/natives.js";
import { knownItems } from "../tree/registry.js";
import { SHORT_MS } from "./durations.js";
import { clearRunningJob } from "./running-job.js";

/** The id of the first action, which is the loading of the page. */
export const PAGE_LOAD = 1;

/** The latest action. Work of unknown origin is put down to it. */
export const action = {
  id: PAGE_LOAD,
  startedAt: now(),
  /** The items that showed when it began. */
  itemsBefore: knownItems,
  /** When the wait for its work ends at the latest. It is 0 until that wait begins. */
  settleDeadline: 0,
};

/**
 * The ids of the actions that have made any request.
 * @type {Set<number>}
 */
export const actionsThatRequested = new Set();

/**
 * The ids of the actions that have made a write.
 * @type {Set<number>}
 */
export const actionsThatWrote = new Set();

/** @type {Map<number, number>} */
const serialsById = new Map();
let nextSerial = 0;

/**
 * Set the serial for an action that begins from now on.
 * @param {number} serial
 */
export function setSerial(serial) {
  nextSerial = serial;
}

/** @param {number} actionId */
export const serialOf = (actionId) => serialsById.get(actionId);

/** Whether anything has been done in this document since it loaded. */
export const hasActed = () => action.id !== PAGE_LOAD;

export const timeSinceAction = () => now() - action.startedAt;

/** Call this just before anything is sent to the page. */
export function beginAction() {
  action.id += 1;
  action.startedAt = now();
  action.itemsBefore = knownItems;
  action.settleDeadline = 0;
  serialsById.set(action.id, nextSerial);
  clearRunningJob();
}

/** The serial of an action that has only just begun. The script in a frame asks its parent for this. */
export const serialUnderWay = () => (timeSinceAction() < SHORT_MS ? serialOf(action.id) : undefined);

/** An action on a page may set a frame of the same site to work, by a message or a call. Begin it in the frame too. */
export function joinActionOfParent() {
  if (window === top || document.readyState === "loading" || !window.frameElement) return;
  const serial = window.parent.__tandem?.actionUnderWay();
  if (!serial || serial === serialOf(action.id)) return;
  setSerial(serial);
  beginAction();
}
