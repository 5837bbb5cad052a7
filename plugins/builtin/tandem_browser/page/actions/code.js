// Typing into a code editor. It would indent and complete keys, so the text is pasted.

import { closest, focusedElement } from "../dom/traversal.js";
import { beginTyping } from "../effects/typed-text.js";
import { knownItems } from "../tree/registry.js";
import { codeEditorAt, fetchWholeCode } from "../tree/widgets/code-editors.js";
import { locateField } from "./locate.js";
import { Refusal } from "./refusal.js";
import { adoptFocusedField, requireFocus } from "./typing.js";

/** @import { Target } from "./target.js" */

/** @type {string | null} */
let codeBeforePaste = null;

function focusedCodeEditor() {
  const root = closest(focusedElement(), codeEditorAt);
  const editor = root && codeEditorAt(root);
  if (!editor) throw new Refusal("has lost the focus");
  return editor;
}

/** @param {Target} target */
export async function enterCode(target) {
  const { element } = await locateField(target);
  beginTyping();
  element.focus({ preventScroll: true });
  requireFocus(element);
  return adoptFocusedField();
}

/**
 * Have the next snapshots hold all of an editor's text.
 * @param {number} id Of its item.
 */
export function fetchCode(id) {
  const root = knownItems.get(id)?.proxy;
  const editor = root && codeEditorAt(root);
  if (editor) fetchWholeCode(editor);
}

/** @param {string} text */
export function pasteCode(text) {
  const editor = focusedCodeEditor();
  codeBeforePaste = fetchWholeCode(editor);
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  editor.input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
}

/** The editor's text before the paste and now. Each is null if it cannot be had. */
export function readPastedCode() {
  return { before: codeBeforePaste, after: fetchWholeCode(focusedCodeEditor()) };
}
