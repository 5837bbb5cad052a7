// A page need not expose its editor's object. All the text is then had as a person would get it: select all, and copy.
// The copy goes to an event of our own, and never to the clipboard.

import { Refusal } from "../../actions/refusal.js";
import { now } from "../../dom/natives.js";
import { focusedElement } from "../../dom/traversal.js";
import { action } from "../../effects/action.js";

/** Lines that are not drawn can change unseen. */
const KEPT_MS = 2000;

/**
 * By the editor's input.
 * @type {WeakMap<Element, { text: string, actionId: number, copiedAt: number }>}
 */
const copies = new WeakMap();

/**
 * The text that was copied a moment ago, if the lines that are drawn now are among its own.
 * @param {Element} input
 * @param {string} drawn
 */
export function copiedCodeOf(input, drawn) {
  const copy = copies.get(input);
  if (!copy || copy.actionId !== action.id || now() - copy.copiedAt > KEPT_MS) return null;
  const squeezed = copy.text.replace(/\s/g, "");
  return drawn.split("\n").every((line) => squeezed.includes(line.replace(/\s/g, ""))) ? copy.text : null;
}

/**
 * Copy all of Monaco's text, and put the selection and the focus back.
 * @param {Element} input
 */
export function copyAllCode(input) {
  const hadFocus = focusedElement();
  input.focus({ preventScroll: true });
  const text = copyAll(input);
  if (hadFocus !== input) input.blur();
  hadFocus?.focus?.({ preventScroll: true });
  if (text !== null) copies.set(input, { text, actionId: action.id, copiedAt: now() });
}

/** @param {Element} input */
function copyAll(input) {
  const selectedBefore = copySelection(input);
  // Without an answer we could not tell whether the selection came back, so it is left alone.
  if (selectedBefore === null) return null;
  const hasSelectedAll = pressWithControl(input, "A");
  const text = copySelection(input);
  if (text !== selectedBefore) pressWithControl(input, "U"); // Undoes the last move of the caret.
  if (copySelection(input) !== selectedBefore) throw new Refusal("lost its selection while its text was read");
  return hasSelectedAll ? text : null;
}

/**
 * Null if the editor does not answer.
 * @param {Element} input
 */
function copySelection(input) {
  const clipboardData = new DataTransfer();
  input.dispatchEvent(new ClipboardEvent("copy", { clipboardData, bubbles: true, cancelable: true }));
  if (!clipboardData.types.includes("text/plain")) return null;
  // With nothing selected, it copies the caret's line.
  const isOnlyTheLine = /"isFromEmptySelection":true/.test(clipboardData.getData("vscode-editor-data"));
  return isOnlyTheLine ? "" : clipboardData.getData("text/plain").replaceAll("\r\n", "\n");
}

/**
 * Returns whether the editor took the key.
 * @param {Element} input
 * @param {string} letter
 */
function pressWithControl(input, letter) {
  const modifier = navigator.userAgent.includes("Macintosh") ? "metaKey" : "ctrlKey";
  const key = { key: letter.toLowerCase(), code: `Key${letter}`, keyCode: letter.charCodeAt(0), [modifier]: true };
  return !input.dispatchEvent(new KeyboardEvent("keydown", { ...key, bubbles: true, cancelable: true }));
}
