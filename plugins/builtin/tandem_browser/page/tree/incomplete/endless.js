// Endless lists, which load more when their end comes into view.
//
// Nothing on the page says so. What gives one away is a long list and a script that watches for its end.

import { heightOf, rectOf, union, VERTICAL } from "../../dom/geometry.js";
import { sentinels } from "../../dom/intersections.js";
import { scrollListenersOf } from "../../dom/listeners.js";
import { contains, rootOf } from "../../dom/traversal.js";
import { isBusy } from "../../effects/idle.js";
import { STATE } from "../../python.js";
import { hasState, textsIn } from "../item.js";
import { commonContainer, markListIncomplete, MIN_LONG_LIST, rowsAmong, wrapInBodyItem } from "./lists.js";
import { listensForEnd, listensForStart } from "./scroll-handlers.js";
import { contentSpanOf } from "./scrollers.js";

/** @import { Item } from "../item.js" */
/** @import { List } from "./lists.js" */
/** @import { Scroller } from "./scrollers.js" */

const MAX_SENTINELS_IN_LIST = 3;
const ENDLESS_MARKUP =
  "[role=feed], [class*=infinite-scroll i], [class*=infinite-list i], [infinitescroll], [infinite-scroll]";

/**
 * For each scroller and side, a summary of the list when that end was reached and nothing more came.
 * @type {WeakMap<Element, { above?: string, below?: string }>}
 */
const provenEnds = new WeakMap();

/**
 * @param {Scroller} scroller
 * @param {Item[]} roots
 */
export function markEndlessList(scroller, roots) {
  const { element, rect, items, isPage } = scroller;
  if (!sentinels.size && !scrollListenersOf(element).length) return;
  const { container, rows } = longestList(items, { container: null, rows: rowsAmong(items) });
  if (rows.length < MIN_LONG_LIST) return;

  const content = contentSpanOf(scroller, VERTICAL);
  const first = rows[0];
  const last = rows[rows.length - 1];
  const ends = [
    {
      side: /** @type {const} */ ("above"),
      row: first,
      isInView: content.start > rect.top - 2,
      roomBeyond: first.rect.top - content.start,
      loadsMore: loadsAbove,
    },
    {
      side: /** @type {const} */ ("below"),
      row: last,
      isInView: content.end < rect.bottom + 2,
      roomBeyond: content.end - last.rect.bottom,
      loadsMore: loadsBelow,
    },
  ];
  const proven = provenEnds.get(element) ?? {};
  provenEnds.set(element, proven);
  for (const { side, row, isInView, roomBeyond, loadsMore } of ends) {
    const summary = `${rows.length} ${textsIn([row]).join(" ")}`;
    // A footer may follow an endless list, but not another screenful of the page.
    if (proven[side] === summary || roomBeyond > heightOf(rect) || !loadsMore(scroller, rows)) continue;
    if (isInView && !isBusy()) {
      proven[side] = summary;
      continue;
    }
    const list = container ?? commonContainer(rows, roots) ?? (isPage ? wrapInBodyItem(rows, roots) : null);
    if (list) markListIncomplete(list, rows, side);
  }
}

/**
 * The list with the most rows in these items, or `longest` if none is longer.
 * @param {Item[]} items
 * @param {List} longest
 * @returns {List}
 */
function longestList(items, longest) {
  for (const item of items) {
    if (!item.children || hasState(item, STATE.scrollable) || item.role === "navigation") continue;
    if (item.children.length > longest.rows.length) {
      const rows = rowsAmong(item.children);
      if (rows.length > longest.rows.length) longest = { container: item, rows };
    }
    longest = longestList(item.children, longest);
  }
  return longest;
}

/**
 * @param {Scroller} scroller
 * @param {Item[]} rows
 */
function loadsBelow(scroller, rows) {
  const last = rows[rows.length - 1].element;
  if (last.closest(ENDLESS_MARKUP) || rootOf(last).querySelector("[hx-trigger*=revealed]")) return true;
  return hasSentinel(scroller, rows, "bottom") || listensForEnd(scroller.element);
}

/**
 * As a chat does with its history. On the page itself, whatever is watched at the top is for a sticky header.
 * @param {Scroller} scroller
 * @param {Item[]} rows
 */
function loadsAbove(scroller, rows) {
  return !scroller.isPage && (hasSentinel(scroller, rows, "top") || listensForStart(scroller.element));
}

/**
 * Whether a row at this edge, or a marker next to it, is observed. A page that observes many rows animates them.
 * @param {Scroller} scroller
 * @param {Item[]} rows
 * @param {"top" | "bottom"} edge
 */
function hasSentinel(scroller, rows, edge) {
  const list = union(rows[0].rect, rows[rows.length - 1].rect);
  const viewHeight = heightOf(scroller.rect);
  const observed = [...sentinels.keys()].filter(
    (element) => element.isConnected && contains(scroller.element, element),
  );
  const inColumn = observed
    .map(rectOf)
    .filter((rect) => rect.right >= list.left && rect.left <= list.right && rect.right > 0);
  const atEdge = inColumn.filter(
    (rect) => Math.abs(rect.top - list[edge]) < viewHeight / 2 && heightOf(rect) < viewHeight,
  );
  const inList = inColumn.filter((rect) => rect.top >= list.top && rect.bottom <= list.bottom);
  return atEdge.length > 0 && inList.length <= MAX_SENTINELS_IN_LIST;
}
