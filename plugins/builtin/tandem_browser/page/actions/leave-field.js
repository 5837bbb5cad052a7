// Leaving a field. Pages save, correct or discard what was typed when the focus goes, so that has to be over before a
// form is sent.

import { fieldText, takesText } from "../dom/forms.js";
import { styleOf } from "../dom/natives.js";
import { closest, contains, hasFocusWithin } from "../dom/traversal.js";
import { action } from "../effects/action.js";
import { waitUntilIdle } from "../effects/idle.js";
import { liveJobs } from "../effects/jobs.js";
import { pendingLoads } from "../effects/pending-loads.js";
import { clearRunningJob } from "../effects/running-job.js";
import { nextTask } from "../effects/sleep.js";
import { lastTyping, rememberTypedText } from "../effects/typed-text.js";
import { CONTROL_ROLES } from "../tree/roles.js";
import { typedField } from "./typing.js";

/** @import { Item } from "../tree/item.js" */

/**
 * The field that was typed into last, until it is left.
 * @type {Element | null}
 */
let fieldToLeave = null;

/** Called as each action settles. If it typed, remember where and what. */
export function noteTyping() {
  if (action.id !== lastTyping.actionId || !typedField?.isConnected || !takesText(typedField)) return;
  fieldToLeave = typedField;
  if (typedField.type !== "password") rememberTypedText(fieldText(typedField));
}

/**
 * Move the focus to `next`, or to nothing, and let the page react. False if the field changed or the page is at work.
 * @param {Element | null} [next]
 */
export async function leaveField(next = null) {
  const field = fieldToLeave;
  fieldToLeave = null;
  if (!field || !hasFocusWithin(field)) return true;
  const textBefore = fieldText(field);
  // What follows is still the work of the action that typed.
  action.settleDeadline = 0;
  clearRunningJob();
  next?.focus({ preventScroll: true });
  if (hasFocusWithin(field)) field.blur();
  await nextTask();
  await waitUntilIdle();
  const isAtWork = liveJobs().some((job) => job.request) || pendingLoads().some((load) => !load.delayed);
  return !isAtWork && (!field.isConnected || fieldText(field) === textBefore);
}

/**
 * Whether a press on the item may send what was typed. Leaving the field first would close a list of suggestions.
 * @param {Item} item
 * @param {number} itemId
 */
export function maySendTypedText(item, itemId) {
  const field = fieldToLeave;
  if (!field || field.isContentEditable || !hasFocusWithin(field)) return false;
  const showedBeforeTyping = itemId <= lastTyping.lastItemId;
  if (item.role === "button") {
    const submitsField = !!field.form && item.element.form === field.form && item.element.type === "submit";
    return showedBeforeTyping || submitsField;
  }
  const mayActAsButton = item.role === "link" || !CONTROL_ROLES.has(item.role);
  /** @param {Element} element */
  const isPopUp = (element) => !contains(element, field) && /absolute|fixed/.test(styleOf(element).position);
  return showedBeforeTyping && mayActAsButton && !closest(item.element, isPopUp);
}
