// Scrolling.

import { heightOf, intersect, viewport, widthOf } from "../dom/geometry.js";
import { pageReactsToScrolling } from "../dom/intersections.js";
import { nativeObserveIntersection, nativeSetTimeout, nextFrame, SCRIPTS_ENABLED, styleOf } from "../dom/natives.js";
import { closest, elementAt } from "../dom/traversal.js";
import { beginAction } from "../effects/action.js";
import { frameJobs } from "../effects/hooks/timers.js";
import { STATE } from "../python.js";
import { flatten, hasState } from "../tree/item.js";
import { allKnownItems } from "../tree/registry.js";
import { allowsScrolling } from "../tree/scope.js";
import { currentItemOf } from "./target.js";

/** @import { Item } from "../tree/item.js" */
/** @import { Target } from "./target.js" */

/**
 * @typedef {object} ScrollRequest
 * @property {"up" | "down" | "left" | "right" | "top" | "bottom"} direction
 * @property {Target | null} [target] Scroll this, what it holds or what it lies in.
 * @property {[number, number]} [point] Scroll what lies at this point.
 */

/** The share of the view that one scroll moves by. */
const PAGE_SHARE = 0.8;
const SCROLL_EVENT_TIMEOUT_MS = 200;

const pageScroller = () => document.scrollingElement ?? document.documentElement;

/**
 * Without a target or a point, this scrolls what fills most of the screen. Returns whether anything moved.
 * @param {ScrollRequest} request
 */
export async function scrollInDirection(request) {
  const { direction } = request;
  const isHorizontal = direction === "left" || direction === "right";
  const element = findScroller(request, isHorizontal) ?? pageScroller();
  beginAction();

  const viewLength = isHorizontal
    ? Math.min(element.clientWidth, innerWidth)
    : Math.min(element.clientHeight, innerHeight);
  const distance = direction === "top" || direction === "bottom" ? element.scrollHeight : PAGE_SHARE * viewLength;
  const offset = direction === "up" || direction === "left" || direction === "top" ? -distance : distance;
  const before = element.scrollLeft + element.scrollTop;
  element.scrollBy({ [isHorizontal ? "left" : "top"]: offset, behavior: "instant" });
  await waitForScrollEvents(element);
  return element.scrollLeft + element.scrollTop !== before;
}

/**
 * @param {Element} element
 * @param {boolean} isHorizontal
 */
function overflows(element, isHorizontal) {
  return isHorizontal ? element.scrollWidth > element.clientWidth + 1 : element.scrollHeight > element.clientHeight + 1;
}

/**
 * The element to scroll, unless that is the page.
 * @param {ScrollRequest} request
 * @param {boolean} isHorizontal
 */
function findScroller({ target, point }, isHorizontal) {
  /** @param {Element} element */
  const scrolls = (element) => {
    if (element === pageScroller() || !overflows(element, isHorizontal)) return false;
    return allowsScrolling(isHorizontal ? styleOf(element).overflowX : styleOf(element).overflowY);
  };
  if (target) {
    const item = currentItemOf(target);
    if (scrolls(item.element)) return item.element;
    return largestScroller(flatten([item]), scrolls) ?? closest(item.element, scrolls);
  }
  if (point) return closest(elementAt(...point), scrolls);
  const items = allKnownItems();
  const showsModal = items.some((item) => hasState(item, STATE.blocked));
  if (overflows(pageScroller(), isHorizontal) && !showsModal) return null;
  const onScreen = items.filter((item) => !hasState(item, STATE.offscreen));
  return largestScroller(onScreen, scrolls);
}

/** @param {Item} item */
function visibleAreaOf(item) {
  const rect = intersect(item.rect, viewport());
  return widthOf(rect) * heightOf(rect);
}

/**
 * @param {Item[]} items
 * @param {(element: Element) => boolean} scrolls
 */
function largestScroller(items, scrolls) {
  const candidates = items.filter(
    (item) => hasState(item, STATE.scrollable) && !hasState(item, STATE.blocked) && scrolls(item.element),
  );
  candidates.sort((a, b) => visibleAreaOf(b) - visibleAreaOf(a));
  return candidates.at(0)?.element;
}

/**
 * Scroll events come with the next frame, and intersection observers after it. Most pages have use for neither.
 * @param {Element} element
 */
async function waitForScrollEvents(element) {
  // Frames hear of it later still, and until then the browser may send a press to where one used to be.
  if (window !== top || allKnownItems().some((item) => item.role === "iframe")) {
    await nextFrame();
    await nextFrame();
    return;
  }
  const hasHandler = [element, document, window].some((target) => target.onscroll || target.onscrollend);
  const mayReact = pageReactsToScrolling() || hasHandler || frameJobs.size > 0 || document.getAnimations().length > 0;
  if (SCRIPTS_ENABLED && mayReact) await intersectionObserversHaveRun();
}

/**
 * A new observer is called in the same task as the page's own.
 * @returns {Promise<void>}
 */
function intersectionObserversHaveRun() {
  return new Promise((resolve) => {
    const observer = new IntersectionObserver(() => nativeSetTimeout(finish));
    function finish() {
      observer.disconnect();
      resolve();
    }
    nativeObserveIntersection.call(observer, document.documentElement);
    nativeSetTimeout(finish, SCROLL_EVENT_TIMEOUT_MS);
  });
}
