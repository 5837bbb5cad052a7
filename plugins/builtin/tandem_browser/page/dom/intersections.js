// Which elements the page watches with an IntersectionObserver.

import { pageListensForScrolling } from "./listeners.js";
import { INJECTED_LATE, patch } from "./natives.js";

const MAX_OBSERVED = 500;

// Pictures and links are observed in order to load them early, and a page's sections to mark them in its menu.
const NEVER_SENTINELS = "img, picture, video, iframe, a, header, footer, nav, section, h1, h2, h3, h4";

/**
 * The observed elements that may mark the end of a list, each with its observers.
 * @type {Map<Element, Set<IntersectionObserver>>}
 */
export const sentinels = new Map();

let pageObservesIntersections = false;

/** Whether scrolling may set any of the page's scripts to work. */
export const pageReactsToScrolling = () => INJECTED_LATE || pageListensForScrolling || pageObservesIntersections;

/**
 * @param {Element} element
 * @param {IntersectionObserver} observer
 */
function addSentinel(element, observer) {
  if (sentinels.size >= MAX_OBSERVED) {
    const [oldest] = sentinels.keys();
    sentinels.delete(oldest);
  }
  const observers = sentinels.get(element) ?? new Set();
  sentinels.set(element, observers.add(observer));
}

/**
 * @param {Element} element
 * @param {IntersectionObserver} observer
 */
function removeSentinel(element, observer) {
  const observers = sentinels.get(element);
  observers?.delete(observer);
  if (!observers?.size) sentinels.delete(element);
}

export function hookIntersectionObservers() {
  patch(IntersectionObserver.prototype, "observe", (observe, observer, args) => {
    pageObservesIntersections = true;
    const result = observe.apply(observer, args);
    if (!args[0].matches(NEVER_SENTINELS)) addSentinel(args[0], observer);
    return result;
  });
  patch(IntersectionObserver.prototype, "unobserve", (unobserve, observer, args) => {
    removeSentinel(args[0], observer);
    return unobserve.apply(observer, args);
  });
  patch(IntersectionObserver.prototype, "disconnect", (disconnect, observer, args) => {
    for (const element of sentinels.keys()) removeSentinel(element, observer);
    return disconnect.apply(observer, args);
  });
}
