// Getting ready for text and keys. The executor then sends real key events.

import { fieldText, NATIVE_FIELDS, PICKER_TYPES, takesText } from "../dom/forms.js";
import { centreOf, containsPoint, rectOf } from "../dom/geometry.js";
import { LISTENS, pointerListenersOf } from "../dom/listeners.js";
import { listen, nextFrame } from "../dom/natives.js";
import { closest, focusedElement, hasFocusWithin } from "../dom/traversal.js";
import { beginAction } from "../effects/action.js";
import { beginTyping } from "../effects/typed-text.js";
import { STATE } from "../python.js";
import { flatten, hasState } from "../tree/item.js";
import { DOCUMENT_TOKEN } from "../tree/registry.js";
import { rectAroundChips } from "../tree/widgets/chips.js";
import { isBox, nextBox } from "./boxes.js";
import { locateField } from "./locate.js";
import { Refusal } from "./refusal.js";

/** @import { Rect } from "../dom/geometry.js" */
/** @import { Target } from "./target.js" */

/**
 * The element that had the focus when typing last began.
 * @type {Element | null}
 */
export let typedField = null;

/**
 * What that field held when the last key went down, if it is an <input>.
 * @type {string | null}
 */
let valueBeforeLastKey = null;

/**
 * Where that field stood when typing began.
 * @type {Rect | null}
 */
let typedFieldRect = null;

export function watchKeys() {
  listen(window, "keydown", () => {
    valueBeforeLastKey = typedField?.localName === "input" ? typedField.value : null;
  });
}

/** @param {Element} element */
export function requireFocus(element) {
  if (!hasFocusWithin(element)) throw new Refusal("did not take the focus");
}

/** @param {Element} field */
function selectAll(field) {
  if (NATIVE_FIELDS.has(field.localName)) /** @type {HTMLInputElement} */ (field).select();
  else getSelection()?.selectAllChildren(field);
}

/** @param {Element} field */
export function focusAndSelect(field) {
  field.focus({ preventScroll: true });
  requireFocus(field);
  selectAll(field);
  adoptField(field);
}

/**
 * Take an element for the one that is typed into.
 * @param {Element | null} field
 */
export function adoptField(field) {
  typedField = field;
  typedFieldRect = field && rectOf(field);
}

/** Take the focused element for the one that is typed into, and say what the executor needs to know about it. */
export function adoptFocusedField() {
  const field = focusedElement();
  adoptField(field);
  const editable = !!field && takesText(field);
  return {
    editable,
    type: field?.localName === "input" ? field.type : "",
    filled: editable && fieldText(field) !== "",
    rich: !!field?.isContentEditable,
    /** It takes one character, as each box of a one-time code does. */
    boxed: editable && isBox(field),
  };
}

/**
 * Begin typing at the caret, which must still be in the document with this token.
 * @param {string} token
 */
export function enterCaret(token) {
  const focusIsInFrame = /^i?frame$/.test(focusedElement()?.localName ?? "");
  if (token !== DOCUMENT_TOKEN || focusIsInFrame) throw new Refusal("has changed since it was observed");
  beginTyping();
  return adoptFocusedField();
}

/**
 * Begin typing into a field: focus it and select what it holds, so that the text replaces that.
 * Returns null for a field that is read-only and may cease to be so at a click.
 * @param {Target} target
 */
export async function enterField(target) {
  const item = await locateField(target);
  const fields = takesText(item.element)
    ? [item]
    : flatten(item.children ?? []).filter((inner) => hasState(inner, STATE.editable));
  if (fields.length !== 1) throw new Refusal("does not take text");
  const field = fields[0].element;
  beginTyping();
  field.focus({ preventScroll: true });
  // Some fields are read-only until they have the focus, to keep the browser from filling them.
  if (field.readOnly) await nextFrame();
  if (field.readOnly && pointerListenersOf(field) & LISTENS.PRESS) return null;
  if (field.readOnly) throw new Refusal("is read-only");
  requireFocus(field);
  if (!PICKER_TYPES.has(field.type ?? "")) selectAll(field);
  return adoptFocusedField();
}

/** Whether chips stand before the typed field, once the page has drawn the last key. */
export async function hasChips() {
  await nextFrame();
  return !!typedField?.isConnected && !!rectAroundChips(typedField);
}

export async function enterNextBox() {
  await nextBox(typedField);
  adoptField(focusedElement());
}

/** The field that the page has drawn in place of the typed one, as some do at each key. */
function redrawnField() {
  const old = typedField;
  const rect = typedFieldRect;
  if (!old || !rect) return undefined;
  const attributes = ["id", "name", "type", "placeholder", "aria-label"];
  return [...document.querySelectorAll(old.localName)].find((field) => {
    const isAlike = attributes.every((name) => field.getAttribute(name) === old.getAttribute(name));
    return isAlike && takesText(field) && containsPoint(rectOf(field), ...centreOf(rect));
  });
}

/** Select the typed field's text again, to type it a second time. False if the field does not take the focus. */
export function reselectTypedField() {
  typedField?.focus({ preventScroll: true });
  if (!typedField || typedField !== focusedElement()) return false;
  selectAll(typedField);
  return true;
}

/** What the typed field holds, and held before the last key. Null if it has gone. */
export function readTypedField() {
  const redrawn = typedField?.isConnected ? undefined : redrawnField();
  if (redrawn) adoptField(redrawn);
  if (!typedField?.isConnected) return null;
  return { held: fieldText(typedField), before: valueBeforeLastKey, isRedrawn: !!redrawn };
}

/**
 * Begin a key press, on the target if there is one. Returns whether it goes to a one-line field, where it scrolls
 * nothing.
 * @param {Target | null} target
 */
export async function focusForKey(target) {
  const item = target && (await locateField(target));
  beginAction();
  if (item) {
    // A run of text leaves it to the nearest element around it that can take the focus.
    const tookFocus = item.firstText ? closest(item.element, tryToFocus) : tryToFocus(item.element);
    if (!tookFocus) throw new Refusal("did not take the focus");
  }
  const focused = focusedElement();
  return focused?.localName === "input" && /** @type {HTMLInputElement} */ (focused).selectionStart !== null;
}

/** @param {Element} element */
function tryToFocus(element) {
  element.focus?.({ preventScroll: true });
  return hasFocusWithin(element) && element !== document.body;
}
