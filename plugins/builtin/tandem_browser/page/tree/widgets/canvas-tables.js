// A grid that is drawn on a canvas says what it shows in a table inside the <canvas>, for screen readers. That table is
// not laid out, so its cells get equal shares of the canvas. They can be read and focused, and never pointed at.

import { heightOf, rectOf, widthOf } from "../../dom/geometry.js";
import { normalizeSpace } from "../../dom/strings.js";
import { STATE } from "../../python.js";
import { markIncomplete } from "../incomplete/lists.js";
import { createItem } from "../item.js";
import { labelOf } from "../names/labels.js";
import { isReachable } from "../scope.js";
import { endRun } from "../text.js";

/** @import { Rect } from "../../dom/geometry.js" */
/** @import { Scope } from "../scope.js" */
/** @import { Block } from "../text.js" */

/**
 * @param {Element} canvas
 * @param {Scope} scope
 * @param {Block} block
 */
export function addTableOfCanvas(canvas, scope, block) {
  const table = canvas.querySelector(":scope > table");
  if (!(table instanceof HTMLTableElement) || !table.rows[0]?.cells.length) return;
  const rect = rectOf(canvas);
  if (!isReachable(rect, scope)) return;
  const item = createItem(table, "grid", rect, scope);
  item.name = labelOf(table, "table") || labelOf(canvas, "canvas");
  const height = heightOf(rect) / table.rows.length;
  item.children = [...table.rows].map((row, index) => {
    const top = rect.top + index * height;
    return itemForRow(row, { ...rect, top, bottom: top + height }, scope);
  });
  if (lacks(table, "aria-rowcount", table.rows.length)) markIncomplete(item, ["above", "below"]);
  if (lacks(table, "aria-colcount", table.rows[0].cells.length)) markIncomplete(item, ["left", "right"]);
  endRun(block);
  block.items.push(item);
}

/**
 * Without a count, nothing says that the table is all there is.
 * @param {Element} table
 * @param {string} attribute
 * @param {number} listed
 */
const lacks = (table, attribute, listed) => Number(table.getAttribute(attribute)) !== listed;

/**
 * @param {HTMLTableRowElement} row
 * @param {Rect} rect
 * @param {Scope} scope
 */
function itemForRow(row, rect, scope) {
  const item = createItem(row, "row", rect, scope);
  const width = widthOf(rect) / row.cells.length;
  item.children = [...row.cells].map((element, index) => {
    const left = rect.left + index * width;
    const role = element.localName === "th" ? "columnheader" : "gridcell";
    const cell = createItem(element, role, { ...rect, left, right: left + width }, scope);
    cell.name = normalizeSpace(element.textContent);
    cell.kind = "drawn";
    if (element.ariaReadOnly === "true") cell.states |= STATE.readonly;
    return cell;
  });
  return item;
}
