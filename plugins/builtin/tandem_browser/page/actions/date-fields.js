// Fields for dates: a text field with a calendar, or one small field each for the day, the month and the year.

import { rectOf } from "../dom/geometry.js";
import { classOf, closest, focusedElement } from "../dom/traversal.js";
import { beginTyping } from "../effects/typed-text.js";
import { labelOf } from "../tree/names/labels.js";
import { locateField } from "./locate.js";
import { fieldsInLineWith, pointOn, wrappersOf } from "./parts.js";
import { Refusal } from "./refusal.js";
import { adoptField, focusAndSelect, typedField } from "./typing.js";

/** @import { Target } from "./target.js" */

const MAX_GAP_IN_RANGE = 80;

/**
 * The field that `describeDateField` was asked about, and those that follow it on its line.
 * @type {Element[]}
 */
let line = [];

/** @param {Target} target */
export async function describeDateField(target) {
  const { element } = await locateField(target);
  adoptField(element);
  const fields = fieldsInLineWith(element);
  line = [element, ...fields.slice(fields.indexOf(element) + 1)];
  return {
    names: line.map((field) => labelOf(field, field.localName) || (field.getAttribute("placeholder") ?? "")),
    startsRange: line.length > 1 && startsRange(line[0], line[1]),
  };
}

/**
 * The two fields of a range stand close together in one box, with no label between them.
 * @param {Element} first
 * @param {Element} second
 */
function startsRange(first, second) {
  const hasOwnLabel = !!(/** @type {HTMLInputElement} */ (second).labels?.length);
  return !hasOwnLabel && rectOf(second).left - rectOf(first).right <= MAX_GAP_IN_RANGE;
}

/**
 * Get ready to type into one of the fields on that line.
 * @param {number} index
 */
export function enterDatePart(index) {
  if (!line[index]?.isConnected) throw new Refusal("is no longer on the page");
  beginTyping();
  focusAndSelect(line[index]);
}

/** A point on the button beside the field that opens its calendar. Null if it has none. */
export function aimAtCalendarButton() {
  /** @param {Element} element */
  function speaksOfCalendar(element) {
    const label = `${element.getAttribute("aria-label")} ${element.getAttribute("title")}`;
    return (
      /calendar|(choose|pick|select|change) (a )?date/i.test(label) || /calendar|datepicker/i.test(classOf(element))
    );
  }
  for (const wrapper of wrappersOf(line[0])) {
    const buttons = [...wrapper.querySelectorAll("button, a, [role=button]")].filter((one) => one.checkVisibility());
    const openers = buttons.filter((button) => [button, ...button.querySelectorAll("*")].some(speaksOfCalendar));
    if (openers.length) return openers.length === 1 ? pointOn(openers[0]) : null;
  }
  return null;
}

/** Close the calendar as a click beside it would. Escape could close a dialog too, or undo the choice. */
export function closeCalendar() {
  focusedElement()?.blur();
  const outer = closest(typedField, (element) => element.matches("form, dialog, [role=dialog], body"));
  // A click on a dialog's own element is often taken for one on its backdrop.
  const isDialog = outer?.matches("dialog, [role=dialog]");
  const beside = isDialog ? closest(typedField, (element) => element.parentElement === outer) : outer;
  const options = { bubbles: true, composed: true };
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    (beside ?? document.body).dispatchEvent(new PointerEvent(type, options));
  }
}
