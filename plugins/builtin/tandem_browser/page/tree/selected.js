// Finds the items for the elements that a selector has matched.

import { flatten } from "./item.js";
import { allKnownItems, knownItemOf, nearestItem } from "./registry.js";

/** @import { Item } from "./item.js" */

/**
 * The ids of the items for the first `most` elements, and how many elements count at all.
 * One that does not show counts only if it has an item, as a file input behind a button has.
 * @param {Element[]} elements
 * @param {number} most
 */
export function itemsOfSelected(elements, most) {
  const counted = elements.filter((element) => knownItemOf(element) || shows(element));
  const items = counted.slice(0, most).flatMap((element) => itemFor(element) ?? []);
  return { numbers: items.map((item) => item.id), count: counted.length };
}

/** @param {Element} element */
function shows(element) {
  const { width, height } = element.getBoundingClientRect();
  return width > 0 && height > 0 && element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
}

/**
 * Its own item, the only one that it wraps, or the button or link that it is a part of.
 * @param {Element} element
 * @returns {Item | undefined}
 */
function itemFor(element) {
  const own = knownItemOf(element);
  if (own) return own;
  const inside = allKnownItems().filter((item) => element.contains(item.element));
  if (inside.length) return flatten([inside[0]]).length === inside.length ? inside[0] : undefined;
  const around = nearestItem(element);
  return around && ["button", "link", "tab", "menuitem", "option"].includes(around.role) ? around : undefined;
}
