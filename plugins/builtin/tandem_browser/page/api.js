// What the executor can call, through `window.__tandem`. `Document.call` in document.py is the other end.

import { dropPoint } from "./actions/drop.js";
import { FIELD_CALLS } from "./actions/field-calls.js";
import { downloadShownFile, dropFiles, findFileInput, offerFiles } from "./actions/files.js";
import { hoverPoint } from "./actions/hover.js";
import { aim, aimThroughFrame } from "./actions/pointer.js";
import { disarmGuard } from "./actions/press-guard.js";
import { Refusal } from "./actions/refusal.js";
import { scrollInDirection } from "./actions/scroll.js";
import { settle } from "./actions/settle.js";
import { beginSweep, countRows, sweepTo } from "./actions/sweep.js";
import { nextFrame, stringify } from "./dom/natives.js";
import { jsonArray } from "./dom/strings.js";
import { beginAction, serialUnderWay, setSerial } from "./effects/action.js";
import { takeNewSharedWorkers } from "./effects/hooks/messages.js";
import { forbidMessages } from "./effects/hooks/sockets.js";
import { waitUntilIdle } from "./effects/idle.js";
import { watchDocument, watchShadowRoot } from "./effects/mutations.js";
import { navigationState } from "./effects/navigation.js";
import { reportEffects } from "./effects/report.js";
import { nextTask, sleep } from "./effects/sleep.js";
import { DOCUMENT_TOKEN, idOf, knownItems, nearestItemOrText } from "./tree/registry.js";
import { itemsOfSelected } from "./tree/selected.js";
import { takeSnapshot } from "./tree/snapshot.js";

/** @import { Target } from "./actions/target.js" */
/** @import { SnapshotRequest } from "./tree/snapshot.js" */

/**
 * Each takes one JSON value and returns one, or throws a `Refusal`. A new kind of action adds its calls here.
 * @type {Record<string, (argument: any) => unknown>}
 */
const CALLS = {
  // Waiting
  begin: beginAction,
  settle: performAndSettle,
  drain: waitUntilIdle,
  changed: sleep,
  frame: nextFrame,
  snapshot: () => null,
  // The pointer
  aim,
  throughFrame: aimThroughFrame,
  disarm: disarmGuard,
  dropPoint,
  hoverPoint,
  scroll: scrollInDirection,
  // Long lists
  beginSweep,
  sweepTo,
  countRows,
  // Typing and choosing
  ...FIELD_CALLS,
  // Files and writes
  offerFiles,
  saveShown: downloadShownFile,
  forbidMessages,
};

/**
 * `first` is a call to make before settling, which saves a round trip. Its result is returned as `value`.
 * @param {{ reading: boolean, first: { name: string, argument: unknown } | null }} options
 */
async function performAndSettle({ reading, first }) {
  let value;
  if (first) {
    value = await CALLS[first.name](first.argument);
    await nextTask(); // What the page does in answer has then begun.
  }
  return { value, ...(await settle(reading)) };
}

/**
 * JSON text of `{value, workers}` or `{refusal}`.
 * @param {string} name
 * @param {unknown} argument
 */
async function replyTo(name, argument) {
  watchDocument();
  try {
    const value = (await CALLS[name](argument)) ?? null;
    return stringify({ value, workers: takeNewSharedWorkers() });
  } catch (error) {
    if (error instanceof Refusal) return stringify({ refusal: error.message.toWellFormed() });
    throw error;
  }
}

/**
 * JSON text of `[reply, snapshot, effects]`. The last two are null unless `report` asks for them.
 * `serial` is the executor's number for the action under way.
 * @param {string} name
 * @param {unknown} argument
 * @param {(SnapshotRequest & { afterWrite: boolean }) | null} report
 * @param {number} serial
 */
async function call(name, argument, report, serial) {
  setSerial(serial);
  const reply = await replyTo(name, argument);
  // A page that is about to be replaced is not worth a snapshot.
  const isLeaving = name === "settle" && navigationState.isLeaving;
  if (isLeaving) navigationState.isLeaving = false;
  if (!report || isLeaving) return jsonArray([reply, "null", "null"]);
  return jsonArray([reply, takeSnapshot(report), reportEffects(report.afterWrite)]);
}

/**
 * For `Document.element`, which gets an element, null, or a refusal's message.
 * @param {Target} target
 */
function fileInput(target) {
  try {
    return findFileInput(target);
  } catch (error) {
    return /** @type {Error} */ (error).message;
  }
}

/**
 * For `Document.element`.
 * @param {number} id
 */
const elementOfItem = (id) => knownItems.get(id)?.element;

/**
 * For recorders: a reference to the node that shows an element, which `BrowserExecutor.node_id` resolves.
 * @param {Element} element
 */
const referenceTo = (element) => `${DOCUMENT_TOKEN} ${nearestItemOrText(element)?.id ?? idOf(element, 0)}`;

export function exposeApi() {
  const api = {
    call,
    fileInput,
    dropFiles,
    element: elementOfItem,
    ref: referenceTo,
    selected: itemsOfSelected,
    noteShadow: watchShadowRoot,
    actionUnderWay: serialUnderWay,
  };
  Object.defineProperty(window, "__tandem", { value: Object.freeze(api) });
}
