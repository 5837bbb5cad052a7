// Finding the item that is a list, and marking it as incomplete.

import { union } from "../../dom/geometry.js";
import { contains } from "../../dom/traversal.js";
import { STATE } from "../../python.js";
import { createItem, flatten, isContainer } from "../item.js";
import { CELL_ROLES } from "../roles.js";
import { walk } from "../walk-state.js";

/** @import { Side } from "../../dom/geometry.js" */
/** @import { Item } from "../item.js" */

/**
 * The children of one role in a container. The container is null for those at the top of the tree.
 * @typedef {{ container: Item | null, rows: Item[] }} List
 */

/** @type {Side[]} */
const SIDES = ["above", "below", "left", "right"];

/** With fewer rows than this, nothing is taken for a list by its length alone. */
export const MIN_LONG_LIST = 5;

/**
 * Give an item the state `incomplete`, and list in its `kind` the sides on which the rest lies.
 * @param {Item} item
 * @param {Side[]} sides
 */
export function markIncomplete(item, sides) {
  if (!sides.length) return;
  item.states |= STATE.incomplete;
  item.kind = SIDES.filter((side) => sides.includes(side) || item.kind.includes(side)).join(" ");
}

/**
 * Mark the container of these rows or, if they are rows or cells of a table, that table.
 * @param {Item} container
 * @param {Item[]} rows
 * @param {Side} side
 */
export function markListIncomplete(container, rows, side) {
  const areTableParts = rows.some((row) => row.role === "row" || CELL_ROLES.has(row.role));
  const table = areTableParts ? walk.tables.find(({ element }) => contains(element, container.element)) : undefined;
  markIncomplete(table ?? container, [side]);
}

/**
 * The siblings that have the same role as the middle one.
 * @param {Item[]} siblings
 */
export function rowsAmong(siblings) {
  const middle = siblings[Math.floor(siblings.length / 2)];
  return siblings.filter((sibling) => sibling.role === middle.role);
}

/**
 * The innermost item that holds all of these, which are in reading order.
 * @param {Item[]} items
 * @param {Item[]} roots
 */
export function commonContainer(items, roots) {
  const last = items[items.length - 1];
  if (items.length === 1) return last;
  const all = flatten(roots);
  const earlierContainers = all.slice(0, all.indexOf(items[0])).filter(isContainer);
  const around = earlierContainers.filter((container) => contains(container.element, last.element));
  return around.findLast((container) => flatten(container.children).includes(last));
}

/**
 * Rows that stand right in the page's body have no item around them. Give them one, and return it.
 * @param {Item[]} rows
 * @param {Item[]} roots
 */
export function wrapInBodyItem(rows, roots) {
  const existing = roots.find((item) => item.element === document.body && item.children);
  if (existing) return existing; // An element has only one item.
  const first = rows[0];
  const last = rows[rows.length - 1];
  const wrapper = createItem(document.body, "generic", union(first.rect, last.rect), walk.rootScope);
  const start = roots.indexOf(first);
  wrapper.children = roots.splice(start, roots.indexOf(last) - start + 1, wrapper);
  return wrapper;
}

/**
 * Whether it is an empty cell, or a row of them.
 * @param {Item} item
 * @returns {boolean}
 */
export function isBlankTablePart(item) {
  if (item.children) return item.role === "row" && item.children.every(isBlankTablePart);
  return CELL_ROLES.has(item.role) && !item.name && !item.element.firstElementChild;
}
