// The elements that scroll, in which a list may go on beyond what is drawn.

import { heightOf, VERTICAL, viewport } from "../../dom/geometry.js";
import { pageReactsToScrolling } from "../../dom/intersections.js";
import { scrollListenersOf } from "../../dom/listeners.js";
import { styleOf } from "../../dom/natives.js";
import { walk } from "../walk-state.js";

/** @import { Axis, Rect } from "../../dom/geometry.js" */
/** @import { Item } from "../item.js" */

/**
 * @typedef {object} Scroller
 * @property {Element} element
 * @property {Rect} rect
 * @property {Item[]} items The items directly inside it.
 * @property {boolean} scrollsVertically
 * @property {boolean} scrollsHorizontally
 * @property {boolean} isPage Whether it is the page itself.
 */

const MIN_SCROLLER_HEIGHT = 40;

/**
 * Called for each element that can be scrolled.
 * @param {Element} element
 * @param {Rect} rect
 * @param {Item[]} items
 */
export function noteScroller(element, rect, items) {
  if (!items.length || heightOf(rect) < MIN_SCROLLER_HEIGHT) return;
  const scrollsVertically = element.scrollHeight > element.clientHeight + 1;
  const scrollsHorizontally = element.scrollWidth > element.clientWidth + 1;
  if (!scrollsVertically && !scrollsHorizontally) return;
  walk.scrollers.push({ element, rect, items, scrollsVertically, scrollsHorizontally, isPage: false });
}

/**
 * Those that the walk found, and the page if a script follows its scrolling.
 * @param {Item[]} roots
 * @returns {Scroller[]}
 */
export function allScrollers(roots) {
  const page = document.scrollingElement;
  if (!page || !document.body) return walk.scrollers;
  const isFollowed = pageReactsToScrolling() || scrollListenersOf(page).length > 0;
  if (!isFollowed || page.scrollHeight <= innerHeight + 1) return walk.scrollers;
  return [
    ...walk.scrollers,
    {
      element: page,
      rect: viewport(),
      items: roots,
      scrollsVertically: true,
      scrollsHorizontally: false,
      isPage: true,
    },
  ];
}

/**
 * A stretch along one axis.
 * @typedef {{ start: number, end: number }} Span
 */

/**
 * Where a scroller's content begins and ends.
 * @param {Scroller} scroller
 * @param {Axis} axis
 * @returns {Span}
 */
export function contentSpanOf({ element, rect }, axis) {
  const style = styleOf(element);
  // Content that grows upwards or leftwards counts its scroll offset down from zero.
  if (axis === VERTICAL) {
    const shift = style.flexDirection === "column-reverse" ? element.scrollHeight - element.clientHeight : 0;
    const start = rect.top + element.clientTop - element.scrollTop - shift;
    return { start, end: start + element.scrollHeight };
  }
  const shift = style.direction === "rtl" ? element.scrollWidth - element.clientWidth : 0;
  const start = rect.left + element.clientLeft - element.scrollLeft - shift;
  return { start, end: start + element.scrollWidth };
}
