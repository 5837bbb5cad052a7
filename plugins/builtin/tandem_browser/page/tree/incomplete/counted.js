// Tables and lists that say in ARIA how many rows they have. A count of -1 means that it is not known.

import { HORIZONTAL, VERTICAL } from "../../dom/geometry.js";
import { wordSet } from "../../dom/strings.js";
import { contains } from "../../dom/traversal.js";
import { flatten, isContainer } from "../item.js";
import { walk } from "../walk-state.js";
import { isHeaderRow } from "../widgets/tables.js";
import { isBlankTablePart, markIncomplete } from "./lists.js";
import { pageOf } from "./pages.js";

/** @import { Axis, Side } from "../../dom/geometry.js" */
/** @import { Container, Item } from "../item.js" */

const COUNTED_ROLES = wordSet("option treeitem listitem article");

/** @param {Container} container */
export function isCountedList({ children }) {
  const last = children[children.length - 1];
  return COUNTED_ROLES.has(last.role) && last.element.hasAttribute("aria-setsize");
}

/**
 * The numbers that the elements have in this attribute.
 * @param {Element[]} elements
 * @param {string} attribute
 */
function indexesOf(elements, attribute) {
  return elements.map((element) => Number(element.getAttribute(attribute))).filter(Boolean);
}

/**
 * The sides on which something is missing, if these are all that is drawn of the indexes from 1 to `count`.
 * @param {number[]} indexes
 * @param {number} count
 * @param {Axis} axis
 * @returns {Side[]}
 */
function missingSides(indexes, count, axis) {
  if (!indexes.length) return axis.sides;
  const [before, after] = axis.sides;
  const sorted = [...new Set(indexes)].sort((a, b) => a - b);
  /** @type {Side[]} */
  const sides = [];
  if (sorted.some((index, position) => index > (sorted[position - 1] ?? 0) + 1)) sides.push(before);
  if (count < 0 || sorted[sorted.length - 1] < count) sides.push(after);
  return sides;
}

/**
 * @param {Container} table
 * @param {Item[]} roots
 */
export function markCountedTable(table, roots) {
  /** @param {string} attribute */
  const countIn = (attribute) =>
    Number(table.element.getAttribute(attribute) ?? table.headerTable?.getAttribute(attribute));
  const rowCount = countIn("aria-rowcount");
  const columnCount = countIn("aria-colcount");
  if (!rowCount && !columnCount) return;
  const rows = flatten(table.children)
    .filter(isContainer)
    .filter((item) => item.role === "row" && !isBlankTablePart(item));
  markIncomplete(table, missingRows(table, rows, rowCount, roots));
  markIncomplete(table, missingColumns(table, rows, columnCount));
}

/** @param {Item[]} rows */
function rowIndexesOf(rows) {
  const elements = rows.map((row) => row.element);
  return indexesOf(elements, "aria-rowindex");
}

/**
 * @param {Item} table
 * @param {Item[]} rows
 * @param {number} count
 * @param {Item[]} roots
 * @returns {Side[]}
 */
function missingRows(table, rows, count, roots) {
  const indexes = rowIndexesOf(rows);
  // A header often has no index, and may stand in a table of its own.
  const drawnByPosition = new Set(rows.map((row) => Math.round(row.rect.top))).size;
  const drawnByIndex = indexes[0] === 2 ? indexes.length + 1 : 0;
  const lacksRows = count < 0 || count > Math.max(drawnByPosition, drawnByIndex);
  if (!lacksRows) return [];

  // The count covers all pages. One page is whole by itself, as it is in a table that has no count.
  // A list that says "1–20 of 60" of what it has loaded so far is marked by the script that loads more.
  const page = pageOf(table, count, roots);
  if (page) {
    const drawnHeaders = rows.filter((row) => isHeaderRow(row) || row.kind === "filters").length;
    // A pinned total is counted after the records of all pages.
    const footers = rows.filter((row) => liesAfter(row, drawnHeaders + page.total) && isPinnedBelow(row, rows));
    for (const row of footers) row.kind = "footer";
    const headerRows = count < 0 ? drawnHeaders : page.otherRows - footers.length;
    if (rows.length - headerRows - footers.length >= page.size) return [];
    if (indexes.length) {
      const body = rows.filter((row) => liesAfter(row, headerRows) && !footers.includes(row));
      const countsAllPages = body.every((row) => liesAfter(row, headerRows + page.skipped));
      const offset = headerRows + (countsAllPages ? page.skipped : 0);
      return sidesOfMissingRows(table, body, page.size, (some) => rowIndexesOf(some).map((index) => index - offset));
    }
  }
  if (indexes.length) return sidesOfMissingRows(table, rows, count, (some) => [1, ...rowIndexesOf(some)]);
  if (/above|below/.test(table.kind)) return []; // The sides are known already.
  return isScrolledDown(table.element) ? VERTICAL.sides : ["below"];
}

/**
 * @param {Item} row
 * @param {number} index
 */
const liesAfter = (row, index) => rowIndexesOf([row])[0] > index;

/**
 * Whether the row has a box apart from that of the first record.
 * @param {Item} row
 * @param {Item[]} rows
 */
function isPinnedBelow(row, rows) {
  const first = rows.find((other) => !isHeaderRow(other) && other.kind !== "filters");
  return row.element.parentElement !== first?.element.parentElement;
}

/**
 * A grid keeps the row that has the focus drawn, however far below the others it lies. What is missing before that row
 * is still below.
 * @param {Item} table
 * @param {Item[]} rows
 * @param {number} count
 * @param {(rows: Item[]) => number[]} numbersOf
 * @returns {Side[]}
 */
function sidesOfMissingRows(table, rows, count, numbersOf) {
  const ofAll = missingSides(numbersOf(rows), count, VERTICAL);
  const upToView = rows.filter((row) => row.rect.top < table.rect.bottom);
  const lacksAbove = missingSides(numbersOf(upToView), count, VERTICAL).includes("above");
  return ofAll.includes("above") && !lacksAbove ? ["below"] : ofAll;
}

/** @param {Element} table */
function isScrolledDown(table) {
  return walk.scrollers.some(
    ({ element }) => element.scrollTop > 0 && (contains(element, table) || contains(table, element)),
  );
}

/**
 * @param {Item} table
 * @param {Container[]} rows
 * @param {number} count
 */
function missingColumns(table, rows, count) {
  const cells = rows.flatMap((row) => row.children);
  const drawn = new Set(cells.map((cell) => Math.round(cell.rect.left))).size;
  // The count includes columns that the user has hidden, so only one that is far off is believed.
  const lacksColumns = rows.length > 0 && (count < 0 || count > drawn * 2);
  if (!lacksColumns || /left|right/.test(table.kind)) return [];
  const indexes = indexesOf(
    cells.map((cell) => cell.element),
    "aria-colindex",
  );
  return missingSides(indexes, count, HORIZONTAL);
}

/** @param {Container} list */
export function markCountedList(list) {
  const first = list.children.find((child) => child.element.hasAttribute("aria-setsize"))?.element;
  if (!first) return;
  const count = Number(first.getAttribute("aria-setsize"));
  const wholeList = first.closest("[role=listbox], [role=tree]") ?? list.element;
  const drawn = [...wholeList.querySelectorAll("[aria-setsize]")];
  if (count < 0 || count > drawn.length) {
    markIncomplete(list, missingSides(indexesOf(drawn, "aria-posinset"), count, VERTICAL));
  }
}
