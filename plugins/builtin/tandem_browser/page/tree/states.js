// The states that an element's attributes give it.

import { isLabelable } from "../dom/forms.js";
import { STATE } from "../python.js";
import { CHECKABLE_ROLES } from "./roles.js";

export const CHECK_STATES = STATE.checked | STATE.unchecked | STATE.mixed;

/**
 * For each attribute, the state that each of its values stands for.
 * @type {Map<string, Record<string, number | undefined>>}
 */
const ATTRIBUTE_STATES = new Map(
  Object.entries({
    "aria-checked": { true: STATE.checked, false: STATE.unchecked, mixed: STATE.mixed },
    "aria-pressed": { true: STATE.checked, false: STATE.unchecked, mixed: STATE.mixed },
    "aria-expanded": { true: STATE.expanded, false: STATE.collapsed },
    "aria-selected": { true: STATE.selected },
    "aria-disabled": { true: STATE.disabled },
    "aria-invalid": { true: STATE.invalid },
    "aria-modal": { true: STATE.modal },
    "aria-multiselectable": { true: STATE.multiple },
    "aria-readonly": { true: STATE.readonly },
    "aria-required": { true: STATE.required },
    draggable: { true: STATE.draggable },
  }),
);

/**
 * @param {Element} element
 * @param {string} tag
 * @param {string} role
 */
export function statesOf(element, tag, role) {
  let states = 0;
  for (const name of element.hasAttributes() ? element.getAttributeNames() : []) {
    states |= ATTRIBUTE_STATES.get(name)?.[element.getAttribute(name) ?? ""] ?? 0;
  }
  if (CHECKABLE_ROLES.has(role) && !(states & CHECK_STATES)) states |= STATE.unchecked;
  if (isLabelable(tag) && element.matches(":disabled")) states |= STATE.disabled;
  if (tag === "summary") states |= element.parentElement?.open ? STATE.expanded : STATE.collapsed;
  if (tag === "dialog" && element.matches(":modal")) states |= STATE.modal;
  return states;
}
