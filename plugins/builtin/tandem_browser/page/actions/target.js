// Checks that a target is still what the executor saw when it chose it.

import { isLabelable } from "../dom/forms.js";
import { styleOf } from "../dom/natives.js";
import { closest } from "../dom/traversal.js";
import { buildTree } from "../tree/build.js";
import { flatten, surfaceOf, textsIn } from "../tree/item.js";
import { allKnownItems, DOCUMENT_TOKEN, knownItems } from "../tree/registry.js";
import { Refusal } from "./refusal.js";

/** @import { Item } from "../tree/item.js" */

/**
 * An item as the executor names it.
 * @typedef {object} Target
 * @property {string} token The token of the document that it was seen in.
 * @property {number} number The item's id.
 * @property {string} role
 * @property {string} name
 */

const MAX_ITEMS_IN_ROW = 60;

/** Clocks and progress figures, which change while a row stays the same. */
const TICKING_TEXT = /\d+(:\d+)+|[\d.]+ ?(%|m?s\b|sec|min)/g;

/**
 * The item as it is now. It is refused if it has gone, or if its role, its name or its row has changed.
 * @param {Target} target
 */
export function currentItemOf(target) {
  const old = target.token === DOCUMENT_TOKEN ? knownItems.get(target.number) : undefined;
  if (!old?.element.isConnected) throw new Refusal("is no longer on the page");
  const oldRow = identifyingRowOf(old);

  // Its own subtree is quicker to walk, and enough unless its ancestors have a say in what it shows.
  const root = oldRow?.element ?? surfaceOf(old);
  if (styleOf(root).display === "contents" || root.checkVisibility({ visibilityProperty: true })) {
    const found = findAgain(root, target, old, oldRow);
    if (!(found instanceof Refusal)) return found;
  }
  const found = findAgain(document.documentElement, target, old, oldRow);
  if (found instanceof Refusal) throw found;
  return found;
}

/**
 * @param {Element} root
 * @param {Target} target
 * @param {Item} old
 * @param {Item | undefined} oldRow
 */
function findAgain(root, target, old, oldRow) {
  const items = flatten(buildTree(root));
  /** @param {Item | undefined} earlier */
  const successorOf = (earlier) =>
    items.find(({ element, run }) => element === earlier?.element && run === earlier.run);
  const item = successorOf(old);
  if (!item) return new Refusal("is no longer shown");
  if (item.role !== target.role || item.name.toWellFormed() !== target.name) {
    return new Refusal(`has become ${item.role} "${item.name.slice(0, 60)}"`);
  }
  if (textOfRow(successorOf(oldRow)) !== textOfRow(oldRow)) return new Refusal("lies in a row that has changed");
  return item;
}

/**
 * The row or card that tells an item from others of its name. A list may reuse its elements for other rows.
 * @param {Item} item
 */
function identifyingRowOf(item) {
  const hasNamesake = allKnownItems().some(
    (other) => other !== item && other.name === item.name && other.role === item.role,
  );
  if (!hasNamesake) return undefined;
  for (let row = knownItems.get(item.parentId); row; row = knownItems.get(row.parentId)) {
    const inside = flatten(row.children ?? []);
    if (inside.length > MAX_ITEMS_IN_ROW) break;
    if (inside.some((other) => other !== item && other.name && other.role !== "button")) return row;
  }
  return undefined;
}

/** @param {Item | undefined} row */
const textOfRow = (row) => row?.children && textsIn(row.children).join(" ").replace(TICKING_TEXT, "");

/** @param {Element} element */
function isDisabled(element) {
  if (element.getAttribute("aria-disabled") === "true") return true;
  return isLabelable(element.localName) && element.matches(":disabled");
}

/** @param {Item} item */
export function requireEnabled({ element }) {
  const labelsDisabledField = element.localName === "label" && element.control?.matches(":disabled");
  if (labelsDisabledField || closest(element, isDisabled)) throw new Refusal("is disabled");
}
