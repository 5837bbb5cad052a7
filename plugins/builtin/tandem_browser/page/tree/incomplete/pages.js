// Tables that show one page of their rows, and say which: "26–50 of 60".

/** @import { Item } from "../item.js" */

const MAX_GAP_TO_PAGER = 120;
const MAX_OTHER_ROWS = 4;

/** Three numbers with short words between them, in any language. A lookahead, since matches may overlap. */
const RANGE_OF_TOTAL = /(?<![\d,.])(?=(\d[\d,.]*)\D{1,6}(\d[\d,.]*)\D{1,10}(\d[\d,.]*))/g;

/** A grid that loads its rows in blocks does not know their number yet: "1 to 50 of more". */
const OPEN_RANGE = /(?<![\d,.])(\d[\d,.]*) ?(?:to|[-–]) ?(\d[\d,.]*) of (?:more|many|over)\b/;

/** @param {string} figure */
const numberOf = (figure) => Number(figure.replace(/\D/g, ""));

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
 * `otherRows` is how many of the counted rows are headers and footers. It is 0 if the total is not known.
 * @param {Item} table
 * @param {number} rowCount
 * @param {Item[]} roots
 */
export function pageOf(table, rowCount, roots) {
  const text = textsAround(table, roots).join(" ");
  const openRange = rowCount < 0 && OPEN_RANGE.exec(text);
  if (openRange) {
    const [first, last] = openRange.slice(1).map(numberOf);
    return { skipped: first - 1, size: last - first + 1, total: Infinity, otherRows: 0 };
  }
  for (const match of text.matchAll(RANGE_OF_TOTAL)) {
    const [first, last, total] = match.slice(1).map(numberOf);
    const otherRows = rowCount - total;
    const isRange = first >= 1 && first <= last && last <= total;
    if (isRange && otherRows >= 0 && otherRows <= MAX_OTHER_ROWS) {
      return { skipped: first - 1, size: last - first + 1, total, otherRows };
    }
  }
  return null;
}
