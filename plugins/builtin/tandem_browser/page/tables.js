// Tables as people see them. To keep a header in place, widget libraries make it a table of its own above the body.

const SPLIT_TABLE_GAP = 20;

/** A grid may keep the pinned cells of a row in one box and the others in another. */
function unwrapCells(row) {
  const isWrapper = (kid) => kid.role === "generic" && !!kid.kids?.every((cell) => CELL_ROLES.has(cell.role));
  if (row.kids.some(isWrapper)) row.kids = row.kids.flatMap((kid) => (isWrapper(kid) ? kid.kids : kid));
}

function firstRowOf(table) {
  let row = table;
  while (row?.kids && row.role !== "row") row = row.kids[0];
  return row?.kids ? row : null;
}

const isHeaderRow = (row) => !!row?.kids?.some((cell) => cell.role === "columnheader");

function isHeaderOf(head, body) {
  if (head.kids.length > 4 || !head.kids.every(isHeaderRow) || isHeaderRow(firstRowOf(body))) return false;
  // The body may have been scrolled up behind its header.
  const scroller = walk.scrollers.find(({ el }) => holds(el, body.el) && !holds(el, head.el));
  const gap = (scroller ?? body).rect.top - head.rect.bottom;
  return Math.abs(gap) <= SPLIT_TABLE_GAP && Math.abs(body.rect.left - head.rect.left) <= SPLIT_TABLE_GAP;
}

/** Move each such header into its body. */
function joinSplitTables(roots) {
  for (const [index, body] of walk.tables.entries()) {
    const head = walk.tables[index - 1];
    if (!head || !isHeaderOf(head, body)) continue;
    const siblings = flatten(roots).find((item) => item.kids?.includes(head))?.kids ?? roots;
    siblings.splice(siblings.indexOf(head), 1);
    body.kids.unshift(...head.kids.splice(0));
    body.rect = union(head.rect, body.rect);
    body.name ||= head.name;
    body.headEl = head.el;
  }
  walk.tables = walk.tables.filter((table) => table.kids.length);
}
