// Tables that show one page of their rows, and say which: "26–50 of 60".

/** @import { Item } from "../item.js" */

const MAX_GAP_TO_PAGER = 120;
const MAX_HEADER_ROWS = 4;

/** Three numbers with short words between them, in any language. A lookahead, since matches may overlap. */
const RANGE_OF_TOTAL = /(?<![\d,.])(?=(\d[\d,.]*)\D{1,6}(\d[\d,.]*)\D{1,10}(\d[\d,.]*))/g;

/**
 * The texts right above and below a table, and those in it that stand in no row.
 * @param {Item} table
 * @param {Item[]} items
 * @returns {string[]}
 */
function textsAround(table, items) {
  return items.flatMap((item) => {
    if (item.role === "row") return [];
    if (item.children) return textsAround(table, item.children);
    const { top, bottom } = item.rect;
    const isNear = bottom > table.rect.top - MAX_GAP_TO_PAGER && top < table.rect.bottom + MAX_GAP_TO_PAGER;
    return isNear && item.name ? item.name : [];
  });
}

/**
 * The page that the table shows, if a pager beside it names the same total as its `aria-rowcount`.
 * @param {Item} table
 * @param {number} rowCount
 * @param {Item[]} roots
 */
export function pageOf(table, rowCount, roots) {
  for (const match of textsAround(table, roots).join(" ").matchAll(RANGE_OF_TOTAL)) {
    const [first, last, total] = match.slice(1).map((number) => Number(number.replace(/\D/g, "")));
    const headerRows = rowCount - total;
    const isRange = first >= 1 && first <= last && last <= total;
    if (isRange && headerRows >= 0 && headerRows <= MAX_HEADER_ROWS) {
      return { skipped: first - 1, size: last - first + 1, headerRows };
    }
  }
  return null;
}
