// What one walk over the document gathers on its way, for the passes that follow it.

import { delegatedClickTargets } from "../dom/listeners.js";

/** @import { Scroller } from "./incomplete/scrollers.js" */
/** @import { Container, Item } from "./item.js" */
/** @import { Scope } from "./scope.js" */

/**
 * @typedef {object} Walk
 * @property {Scope} rootScope The scope that the walk started in.
 * @property {number} limit Past this many items, only what is on the screen is kept.
 * @property {number} itemCount
 * @property {boolean} truncated Whether something was left out because of the limit.
 * @property {Set<Element>} delegatedClicks The elements whose clicks are handled further up.
 * @property {Map<Node, Map<Element | null, HTMLLabelElement[]>>} labels The <label> elements of each document or
 *   shadow root, by their field.
 * @property {Element | null} lastClippedAway The latest element that was left out as being for screen readers only.
 * @property {Element[]} overlays Positioned elements that fill the screen, as a modal's backdrop does.
 * @property {Item[]} modals
 * @property {Scroller[]} scrollers
 * @property {Container[]} tables
 * @property {Container[]} countedLists Lists whose items have `aria-setsize`.
 * @property {Item[]} loadMoreButtons
 */

/**
 * The walk under way, or else the last one. It is undefined before the first.
 * @type {Walk}
 */
export let walk;

/**
 * @param {Scope} rootScope
 * @param {number} limit
 */
export function startWalk(rootScope, limit) {
  walk = {
    rootScope,
    limit,
    itemCount: 0,
    truncated: false,
    delegatedClicks: delegatedClickTargets(),
    labels: new Map(),
    lastClippedAway: null,
    overlays: [],
    modals: [],
    scrollers: [],
    tables: [],
    countedLists: [],
    loadMoreButtons: [],
  };
}
