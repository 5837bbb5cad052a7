// A grid's cell, which shows an editor only while it is being edited.

import { PICKER_TYPES, takesText } from "../dom/forms.js";
import { centreOf, containsPoint, rectOf, sameRect } from "../dom/geometry.js";
import { contains, elementAt, focusedElement } from "../dom/traversal.js";
import { action, beginAction } from "../effects/action.js";
import { beginTyping } from "../effects/typed-text.js";
import { knownItems } from "../tree/registry.js";
import { Refusal } from "./refusal.js";
import { currentItemOf } from "./target.js";
import { adoptFocusedField, focusAndSelect, typedField } from "./typing.js";

/** @import { Rect } from "../dom/geometry.js" */
/** @import { Target } from "./target.js" */

/**
 * The cell that is being edited, and where it stood at the first click.
 * @type {{ element: Element, rect: Rect } | null}
 */
let cell = null;

/** @param {number} id Of the cell's item. */
export function noteCell(id) {
  const element = knownItems.get(id)?.element;
  cell = element ? { element, rect: rectOf(element) } : null;
}

/**
 * Focus the canvas that a cell is drawn on. The grid then selects some cell of its own choice.
 * @param {Target} target
 */
export function enterCanvasOfCell(target) {
  const { element } = currentItemOf(target);
  const canvas = element.closest("canvas");
  if (!canvas) throw new Refusal("is no longer on the page");
  beginAction();
  canvas.scrollIntoView({ block: "nearest", behavior: "instant" });
  cell = { element, rect: rectOf(canvas) };
  canvas.focus({ preventScroll: true });
}

/** Select the cell, by giving the focus to the element that stands for it. */
export function focusDrawnCell() {
  action.settleDeadline = 0;
  cell?.element.focus({ preventScroll: true });
}

export const isCellSelected = () => !!cell?.element.isConnected && cell.element.ariaSelected === "true";

/** Whether a second click would reach the cell too. The first may have opened a dialog, or moved the rows. */
export function isCellInPlace() {
  if (!cell?.element.isConnected || !sameRect(rectOf(cell.element), cell.rect)) return false;
  return contains(cell.element, elementAt(...centreOf(cell.rect)));
}

/** Begin typing into the editor that has opened in or over the cell. Null if none has. */
export function enterCellEditor() {
  const field = focusedElement();
  if (!cell || !field || !takesText(field) || field.readOnly) return null;
  const rect = rectOf(field);
  const liesOverCell = containsPoint(rect, ...centreOf(cell.rect)) || containsPoint(cell.rect, ...centreOf(rect));
  // A grid may keep the focus in a field that cannot be seen, for the clipboard's sake.
  const shows = elementAt(...centreOf(rect)) === field && field.checkVisibility({ opacityProperty: true });
  // A dialog's field may lie over the cell by chance.
  const isInOtherDialog = !contains(field.closest("dialog, [aria-modal=true]") ?? document.body, cell.element);
  const isOwn =
    contains(cell.element, field) || (liesOverCell && shows && !(cell.element.isConnected && isInOtherDialog));
  if (!isOwn) return null;
  beginTyping();
  if (!PICKER_TYPES.has(field.type ?? "")) focusAndSelect(field);
  return adoptFocusedField();
}

/** Leave the editor if Enter would send a form, and return whether it was left. */
export function leaveCellEditor() {
  const field = typedField;
  if (!field?.form || !field.isConnected) return false;
  field.blur();
  return true;
}
