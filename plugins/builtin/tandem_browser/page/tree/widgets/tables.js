// Tables as people see them, however a widget library has split them up.

import { union, widthOf } from "../../dom/geometry.js";
import { styleOf } from "../../dom/natives.js";
import { contains, hasMoreChildrenThan } from "../../dom/traversal.js";
import { STATE } from "../../python.js";
import { createItem, flatten, isContainer, sortByPosition, textsIn } from "../item.js";
import { CELL_ROLES, FIELD_ROLES, TABLE_ROLES } from "../roles.js";
import { walk } from "../walk-state.js";

/** @import { Container, Item } from "../item.js" */

const MAX_HEADER_GAP = 20;
const MAX_HEADER_ROWS = 4;

/**
 * Called for each container as the walk makes it.
 * @param {Container} item
 */
export function noteTablePart(item) {
  if (item.role === "row") {
    unwrapCells(item);
    for (const cell of item.children) if (isPinned(cell, item)) cell.kind = "pinned";
    if (isFilterRow(item)) item.kind = "filters";
    else if (item.element.parentElement?.localName === "tfoot") item.kind = "footer";
  }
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

/**
 * Whether the cell stays in place while its row scrolls sideways, and so may lie over another.
 * @param {Item} cell
 * @param {Item} row
 */
function isPinned(cell, row) {
  for (let layer = cell.layer; layer !== row.layer && layer.element && layer.outer; layer = layer.outer) {
    const style = styleOf(layer.element);
    if (style.position === "sticky" && (style.left !== "auto" || style.right !== "auto")) return true;
  }
  return false;
}

/**
 * A row of fields that stands with the header, and holds no record.
 * @param {Container} row
 */
function isFilterRow(row) {
  const group = row.element.parentElement;
  if (!group || hasMoreChildrenThan(group, MAX_HEADER_ROWS) || isHeaderRow(row)) return false;
  const others = [...group.children].filter((sibling) => sibling !== row.element && sibling.role === "row");
  const holdsOnlyHeaders = others.length > 0 && others.every((other) => other.querySelector("[role=columnheader]"));
  const standsWithHeader = group.localName === "thead" || (holdsOnlyHeaders && !TABLE_ROLES.has(group.role ?? ""));
  return standsWithHeader && flatten(row.children).some((item) => FIELD_ROLES.has(item.role));
}

/**
 * A grid with pinned columns may draw each row in pieces, each in the box of its own columns. Join them to the first.
 * @param {Container} table
 */
export function joinPiecesOfRows(table) {
  if (table.element.localName === "table") return;
  /** @type {Map<string, Container[]>} */
  const piecesByLine = new Map();
  /** @param {Container} box */
  function takePieces(box) {
    box.children = box.children.filter((child) => {
      if (!isContainer(child) || TABLE_ROLES.has(child.role)) return true;
      if (child.role !== "row") return takePieces(child);
      const line = `${Math.round(child.rect.top)} ${child.element.getAttribute("aria-rowindex")} ${isHeaderRow(child)}`;
      const pieces = piecesByLine.get(line);
      if (pieces?.every((piece) => isOtherPiece(piece, child))) {
        pieces.push(child);
        return false;
      }
      if (!pieces) piecesByLine.set(line, [child]);
      return true;
    });
    return box.children.length > 0;
  }
  takePieces(table);

  for (const pieces of piecesByLine.values()) {
    if (pieces.length < 2) continue;
    const scrolling = pieces.reduce((a, b) => (widthOf(a.rect) >= widthOf(b.rect) ? a : b));
    const pinned = pieces.filter((piece) => piece !== scrolling).flatMap((piece) => piece.children);
    for (const cell of pinned) cell.kind = "pinned";
    pieces[0].children = pieces.flatMap((piece) => piece.children);
  }
}

/**
 * @param {Item} piece
 * @param {Item} other
 */
function isOtherPiece(piece, other) {
  const liesElsewhere = piece.rect.left !== other.rect.left || piece.rect.right !== other.rect.right;
  return liesElsewhere && piece.element.parentElement !== other.element.parentElement;
}

/** @param {Item} table */
function firstRowOf(table) {
  /** @type {Item | undefined} */
  let item = table;
  while (item?.children && item.role !== "row") item = item.children[0];
  return item;
}

/** @param {Item | undefined} row */
export const isHeaderRow = (row) => !!row?.children?.some((cell) => cell.role === "columnheader");

/**
 * A body may keep a header of its own for the widths of its columns, pushed up behind the one that shows.
 * @param {Container} header
 * @param {Container} body
 */
function hidesCopyOf(header, body) {
  const copy = body.children.slice(0, header.children.length);
  const isHidden = copy.every((row) => isHeaderRow(row) && row.rect.top < header.rect.bottom - 1);
  return isHidden && String(textsIn(copy)) === String(textsIn(header.children));
}

/**
 * @param {Container} header
 * @param {Container} body
 */
function isHeaderOf(header, body) {
  const rows = header.children;
  if (rows.length > MAX_HEADER_ROWS || !rows.every(isHeaderRow)) return false;
  if (isHeaderRow(firstRowOf(body)) && !hidesCopyOf(header, body)) return false;
  // The body may have been scrolled up behind its header.
  const scroller = walk.scrollers.find(
    ({ element }) => contains(element, body.element) && !contains(element, header.element),
  );
  const gap = (scroller ?? body).rect.top - header.rect.bottom;
  return Math.abs(gap) <= MAX_HEADER_GAP && Math.abs(body.rect.left - header.rect.left) <= MAX_HEADER_GAP;
}

/**
 * Whether a table is only the header that a grid starts with.
 * @param {Container} inner
 * @param {Container} grid
 */
const isInnerHeader = (inner, grid) => inner.children[0] === firstRowOf(grid) && inner.children.every(isHeaderRow);

/**
 * Whether the box is drawn as a row under these headers: each of its parts under another one.
 * @param {Item} box
 * @param {Item[]} headers
 * @returns {box is Container}
 */
function linesUpWith(box, headers) {
  if (box.role !== "generic" || !box.children || box.children.length * 2 <= headers.length) return false;
  /** @type {(part: Item, header: Item) => boolean} */
  const liesUnder = ({ rect }, header) => rect.left >= header.rect.left - 1 && rect.right <= header.rect.right + 1;
  const free = new Set(headers);
  return box.children.every((part) => {
    const header = [...free].find((candidate) => liesUnder(part, candidate));
    return header && free.delete(header);
  });
}

/**
 * @param {Item} box
 * @param {Item[]} headers
 * @returns {Container[]}
 */
function rowsDrawnIn(box, headers) {
  if (box.role !== "generic" || !box.children) return [];
  const rows = box.children.filter((child) => linesUpWith(child, headers));
  if (textsIn(rows).length === textsIn(box.children).length) return rows;
  const [only, ...others] = box.children.filter((child) => textsIn([child]).length > 0);
  return only && !others.length ? rowsDrawnIn(only, headers) : [];
}

/**
 * The rows under a header may be plain boxes. Give them the roles that they are drawn in.
 * @param {Container} header
 * @param {Item[]} roots
 * @returns {Container[]} The body, or nothing.
 */
function markUpBodyOf(header, roots) {
  const headers = header.children.at(-1)?.children ?? [];
  if (headers.length < 2 || header.children.length > MAX_HEADER_ROWS || !header.children.every(isHeaderRow)) return [];
  const siblings = siblingsOf(header, roots);
  const body = siblings[siblings.indexOf(header) + 1];
  if (!body || !isContainer(body) || !isHeaderOf(header, body)) return [];
  const rows = rowsDrawnIn(body, headers);
  if (!rows.length) return [];
  body.role = "table";
  body.children = [...body.children]; // Its scroller's list of items must not gain the header.
  for (const row of rows) {
    row.role = "row";
    row.children = row.children.map(asCell);
    noteTablePart(row);
  }
  return [body];
}

/** @param {Item} part */
function asCell(part) {
  if (part.role === "generic" || part.role === "text") return Object.assign(part, { role: "cell" });
  const cell = createItem(part.element, "cell", part.rect, walk.rootScope);
  // The control is all that its cell holds, so the cell needs an id other than the element's own.
  return Object.assign(cell, { run: 1, layer: part.layer, states: part.states & STATE.offscreen, children: [part] });
}

/**
 * @param {Item} item
 * @param {Item[]} roots
 */
const siblingsOf = (item, roots) => flatten(roots).find((other) => other.children?.includes(item))?.children ?? roots;

/**
 * To keep a header in place, libraries make it a table of its own above the body. Move each into its body.
 * @param {Item[]} roots
 */
export function joinSplitTables(roots) {
  walk.tables = walk.tables.flatMap((table) => [table, ...markUpBodyOf(table, roots)]);
  for (const [index, body] of walk.tables.entries()) {
    const header = walk.tables[index - 1];
    if (header && isInnerHeader(header, body)) header.role = "generic";
    if (!header || !isHeaderOf(header, body)) continue;
    const siblings = siblingsOf(header, roots);
    siblings.splice(siblings.indexOf(header), 1);
    const copies = hidesCopyOf(header, body) ? header.children.length : 0;
    body.children.splice(0, copies, ...header.children.splice(0));
    body.rect = union(header.rect, body.rect);
    body.name ||= header.name;
    body.headerTable = header.element;
  }
  walk.tables = walk.tables.filter((table) => table.children.length && TABLE_ROLES.has(table.role));
}
