// What the page shows about the state of its work: an Undo button, a spinner, a toast or an error message.

import { normalizeSpace } from "../dom/strings.js";
import { classOf } from "../dom/traversal.js";
import { textsIn } from "../tree/item.js";
import { allKnownItems, knownItems } from "../tree/registry.js";

/** @import { Item } from "../tree/item.js" */
/** @import { Job } from "./jobs.js" */

const MAX_SIGN_LENGTH = 40;
const MAX_ERROR_CANDIDATES = 50;

const UNDO = /^(undo|cancel send(ing)?|撤销|撤回)($|[^a-z])/i;
const IN_PROGRESS = /(…|\.\.\.)$|^(loading|please wait)\b|加载中|^正在/i;
const UNSAVED = /\bunsaved\b|not saved|未保存/i;
const STILL_TO_COME = /\b(queued|scheduled|will|in \d+|\w+ing)\b|即将|秒/i;
const ERROR_CLASS = /(^|[\s_-])(errors?|errorlist|errornote|invalid|negative|danger)($|[\s_-])/i;
const MESSAGE_CLASS = /message|msg|alert|flash|toast|noti[fc]|feedback|errorlist|errornote|(^|\s)errors?($|\s)/i;

/**
 * Whether an item that passes the test has come up, or been renamed, since the action that caused the job.
 * @param {Job} job
 * @param {(item: Item) => boolean} test
 */
function hasAppeared(job, test) {
  for (const item of knownItems.values()) {
    if (job.itemsBefore.get(item.id)?.name !== item.name && test(item)) return true;
  }
  return false;
}

/** @param {Job} job */
export const offersUndo = (job) => hasAppeared(job, (item) => item.operable && UNDO.test(item.name));

/** @param {Item} item */
function isProgressSign({ role, operable, name }) {
  return role === "progressbar" || (!operable && name.length < MAX_SIGN_LENGTH && IN_PROGRESS.test(name));
}

/** @param {Job} job */
export const showsProgress = (job) => hasAppeared(job, isProgressSign) || !!document.querySelector("[aria-busy=true]");

/** @param {Job} job */
export const screenIsUnchanged = (job) => knownItems.size === job.itemsBefore.size && !hasAppeared(job, () => true);

/**
 * Whether the action has brought up a message that tells of nothing still to come. Its timer will only hide it.
 * @param {Job} job
 */
export function showsFinalToast(job) {
  return hasAppeared(job, (item) => {
    const isToast = item.role === "status" || item.role === "alert";
    return isToast && !STILL_TO_COME.test(textsIn([item]).join(" "));
  });
}

export const showsUnsavedChanges = () =>
  allKnownItems().some(({ name }) => name.length < MAX_SIGN_LENGTH && UNSAVED.test(name));

/** The messages that the page has styled as errors. Many an app turns input down only so, with a status of 200. */
export function errorMessages() {
  const candidates = document.querySelectorAll(
    "[class*=error i], [class*=invalid i], [class*=negative], [class*=danger]",
  );
  const messages = [...candidates].slice(0, MAX_ERROR_CANDIDATES).filter(isErrorMessage);
  return messages.map((message) => normalizeSpace(message.textContent).toWellFormed()).filter(Boolean);
}

/** @param {Element} element */
function isErrorMessage(element) {
  const className = classOf(element);
  if (!ERROR_CLASS.test(className) || !(MESSAGE_CLASS.test(className) || element.role === "alert")) return false;
  const isOtherContent =
    element.querySelector("input, select, textarea, td") || element.closest("td, button, a, pre, dialog");
  return !isOtherContent && element.checkVisibility();
}
