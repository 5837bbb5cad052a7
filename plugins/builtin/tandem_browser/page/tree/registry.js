// Gives items ids that last as long as their elements, and keeps the items of the last snapshot.

import { closest, parentOf } from "../dom/traversal.js";
import { rangeOfRun } from "./item.js";

/** @import { Item } from "./item.js" */

/** Tells this document from every other, including the next one in the same frame. */
export const DOCUMENT_TOKEN = crypto.getRandomValues(new Uint32Array(2)).join("-");

/**
 * For each element, the id of its own item and then those of its runs of text.
 * @type {WeakMap<Element, number[]>}
 */
const idsByElement = new WeakMap();

export let lastItemId = 0;

/**
 * The items of the last snapshot, by id. This is the page as the executor knows it.
 * @type {Map<number, Item>}
 */
export let knownItems = new Map();

/** @param {Map<number, Item>} items */
export function setKnownItems(items) {
  knownItems = items;
}

export const allKnownItems = () => [...knownItems.values()];

/**
 * @param {Element} element
 * @param {number} run
 */
export function idOf(element, run) {
  let ids = idsByElement.get(element);
  if (!ids) {
    ids = [];
    idsByElement.set(element, ids);
  }
  ids[run] ??= ++lastItemId;
  return ids[run];
}

/**
 * An element's own item in the last snapshot.
 * @param {Element} element
 */
export const knownItemOf = (element) => knownItems.get(idsByElement.get(element)?.[0] ?? 0);

/**
 * The item of the element, or else of its nearest ancestor that has one.
 * @param {Element | null} element
 */
export function nearestItem(element) {
  const owner = closest(element, (ancestor) => ancestor !== document.documentElement && knownItemOf(ancestor));
  return owner ? knownItemOf(owner) : undefined;
}

/**
 * Like `nearestItem`, but the run of text that an element is part of, or shows, will do.
 * @param {Element} element
 */
export function nearestItemOrText(element) {
  /** @type {Element | null} */
  let owner = element;
  for (; owner && owner !== document.documentElement; owner = parentOf(owner)) {
    const runIds = idsByElement.get(owner)?.slice(1) ?? [];
    const runs = runIds.flatMap((id) => knownItems.get(id) ?? []);
    const runAround = owner === element ? undefined : runs.find((run) => rangeOfRun(run).intersectsNode(element));
    const found = runAround ?? knownItemOf(owner) ?? runs[0];
    if (found) return found;
  }
  return undefined;
}
