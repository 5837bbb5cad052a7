// Tables as people see them, however a widget library has split them up.

import { union } from "../../dom/geometry.js";
import { contains } from "../../dom/traversal.js";
import { flatten, sortByPosition } from "../item.js";
import { CELL_ROLES, TABLE_ROLES } from "../roles.js";
import { walk } from "../walk-state.js";

/** @import { Container, Item } from "../item.js" */

const MAX_HEADER_GAP = 20;
const MAX_HEADER_ROWS = 4;

/**
 * Called for each container as the walk makes it.
 * @param {Container} item
 */
export function noteTablePart(item) {
  if (item.role === "row") unwrapCells(item);
  if (TABLE_ROLES.has(item.role)) walk.tables.push(item);
  // A scripted grid positions its rows by style, and leaves their elements where they are when it sorts them.
  const last = item.children[item.children.length - 1];
  if (last.role === "row" && last.layer.element === last.element) sortByPosition(item.children);
}

/**
 * @param {Item} item
 * @returns {item is Container}
 */
function wrapsCells(item) {
  return item.role === "generic" && !!item.children?.every((child) => CELL_ROLES.has(child.role));
}

/**
 * A grid may keep the pinned cells of a row in one box and the others in another.
 * @param {Container} row
 */
function unwrapCells(row) {
  if (!row.children.some(wrapsCells)) return;
  row.children = row.children.flatMap((child) => (wrapsCells(child) ? child.children : child));
}

/** @param {Item} table */
function firstRowOf(table) {
  /** @type {Item | undefined} */
  let item = table;
  while (item?.children && item.role !== "row") item = item.children[0];
  return item;
}

/** @param {Item | undefined} row */
const isHeaderRow = (row) => !!row?.children?.some((cell) => cell.role === "columnheader");

/**
 * @param {Container} header
 * @param {Container} body
 */
function isHeaderOf(header, body) {
  const rows = header.children;
  if (rows.length > MAX_HEADER_ROWS || !rows.every(isHeaderRow) || isHeaderRow(firstRowOf(body))) return false;
  // The body may have been scrolled up behind its header.
  const scroller = walk.scrollers.find(
    ({ element }) => contains(element, body.element) && !contains(element, header.element),
  );
  const gap = (scroller ?? body).rect.top - header.rect.bottom;
  return Math.abs(gap) <= MAX_HEADER_GAP && Math.abs(body.rect.left - header.rect.left) <= MAX_HEADER_GAP;
}

/**
 * To keep a header in place, libraries make it a table of its own above the body. Move each into its body.
 * @param {Item[]} roots
 */
export function joinSplitTables(roots) {
  for (const [index, body] of walk.tables.entries()) {
    const header = walk.tables[index - 1];
    if (!header || !isHeaderOf(header, body)) continue;
    const siblings = flatten(roots).find((item) => item.children?.includes(header))?.children ?? roots;
    siblings.splice(siblings.indexOf(header), 1);
    body.children.unshift(...header.children.splice(0));
    body.rect = union(header.rect, body.rect);
    body.name ||= header.name;
    body.headerTable = header.element;
  }
  walk.tables = walk.tables.filter((table) => table.children.length);
}
