// An item is one node of the tree that Tandem sees: a control, a run of text or a container.

import { centreOf, heightOf, overlaps, sharedRange, widthOf } from "../dom/geometry.js";
import { normalizeSpace } from "../dom/strings.js";
import { SEPARATOR, STATE } from "../python.js";
import { walk } from "./walk-state.js";

/** @import { Rect } from "../dom/geometry.js" */
/** @import { Layer, Scope } from "./scope.js" */

/**
 * @typedef {object} Item
 * @property {Element} element
 * @property {Element | null} proxy The visible element that stands for a hidden input, or for an editor's.
 * @property {string} role
 * @property {string} name
 * @property {string | null} value
 * @property {string} aliases Other names, joined by `SEPARATOR`.
 * @property {string} options A list's choices, joined by `SEPARATOR`.
 * @property {string} kind An input's type, "submit", "code", or the sides on which an incomplete region goes on.
 * @property {string} url
 * @property {number} level A heading's. It is 0 for anything else.
 * @property {number} states Bits of `STATE`.
 * @property {Rect} rect
 * @property {Layer} layer
 * @property {Item[] | null} children Null for a leaf.
 * @property {Item | null} title For an entry, the text in it whose name it has.
 * @property {boolean} operable Whether it is a control or has one inside.
 * @property {number} run Which of its element's runs of text it is, from 1. The element's own item has 0.
 * @property {Text | null} firstText The first text node of a run.
 * @property {Text | null} lastText
 * @property {Text[] | null} textNodes The text nodes of its name, some of which may only decorate it.
 * @property {boolean} isProse Whether its text has no markup but emphasis, and so no decorations.
 * @property {Element | null} headerTable For a table, a separate table that holds its header.
 * @property {number} id Set by the snapshot.
 * @property {number} parentId
 */

/**
 * An item that has children.
 * @typedef {Item & { children: Item[] }} Container
 */

const MAX_ALIASES = 6;
const MAX_OFF_CENTRE = 12;
const MAX_PADDING = 20;

/**
 * @param {Element} element
 * @param {string} role
 * @param {Rect} rect
 * @param {Scope} scope
 * @returns {Item}
 */
export function createItem(element, role, rect, scope) {
  walk.itemCount += 1;
  const offscreen = overlaps(rect, scope.visible) ? 0 : STATE.offscreen;
  const submits = role === "button" && element.form && (element.type === "submit" || element.type === "image");
  return {
    element,
    proxy: null,
    role,
    name: "",
    value: null,
    aliases: "",
    options: "",
    kind: submits ? "submit" : "",
    url: "",
    level: 0,
    states: scope.states | offscreen,
    rect,
    layer: scope.layer,
    children: null,
    title: null,
    operable: false,
    run: 0,
    firstText: null,
    lastText: null,
    textNodes: null,
    isProse: false,
    headerTable: null,
    id: 0,
    parentId: 0,
  };
}

/**
 * @param {Item} item
 * @returns {item is Container}
 */
export function isContainer(item) {
  return item.children !== null;
}

/**
 * Whether it has any of these bits of `STATE`.
 * @param {Item} item
 * @param {number} states
 */
export const hasState = (item, states) => (item.states & states) !== 0;

/**
 * The element that shows for it.
 * @param {Item} item
 */
export const surfaceOf = (item) => item.proxy ?? item.element;

/**
 * Whether a control lies in the middle of the box around it, so that the two are one thing to the eye.
 * @param {Rect} control
 * @param {Rect} wrapper
 */
export function isCentredIn(control, wrapper) {
  const [controlX, controlY] = centreOf(control);
  const [wrapperX, wrapperY] = centreOf(wrapper);
  const isNear = Math.abs(controlX - wrapperX) <= MAX_OFF_CENTRE && Math.abs(controlY - wrapperY) <= MAX_OFF_CENTRE;
  const padding = Math.max(widthOf(wrapper) - widthOf(control), heightOf(wrapper) - heightOf(control)) / 2;
  return isNear && padding <= MAX_PADDING;
}

/**
 * Keep those of the candidates that are not empty, and differ from the name and from each other.
 * @param {Item} item
 * @param {(string | null | undefined)[]} candidates
 */
export function setAliases(item, candidates) {
  const aliases = candidates.map(normalizeSpace).filter((alias) => alias && alias !== item.name);
  item.aliases = [...new Set(aliases)].slice(0, MAX_ALIASES).join(SEPARATOR);
}

/**
 * The items and all their descendants, in reading order.
 * @param {Item[]} items
 * @param {Item[]} [into]
 */
export function flatten(items, into = []) {
  for (const item of items) {
    into.push(item);
    if (item.children) flatten(item.children, into);
  }
  return into;
}

/**
 * @param {Item[]} items
 * @param {boolean} ofImages
 * @returns {string[]}
 */
function leafNames(items, ofImages) {
  return items.flatMap((item) => {
    if (item.children) return leafNames(item.children, ofImages);
    const isImage = item.role === "img";
    return item.name && isImage === ofImages ? item.name : [];
  });
}

/**
 * The names of the leaves in these items, except for images.
 * @param {Item[]} items
 */
export const textsIn = (items) => leafNames(items, false);

/** @param {Item[]} items */
export const imageNamesIn = (items) => leafNames(items, true);

/**
 * The range of a run of text. It is valid until the shared range is used again.
 * @param {Pick<Item, "firstText" | "lastText">} options
 */
export function rangeOfRun({ firstText, lastText }) {
  if (!firstText || !lastText) throw new Error("Not a run of text");
  sharedRange.setStart(firstText, 0);
  sharedRange.setEnd(lastText, lastText.length);
  return sharedRange;
}

/**
 * Sort from top to bottom. A list that reuses its elements has them in no useful order.
 * @param {Item[]} items
 */
export function sortByPosition(items) {
  const isOutOfOrder = items.some((item, index) => index > 0 && item.rect.bottom <= items[index - 1].rect.top);
  if (!isOutOfOrder) return;
  items.sort((a, b) => {
    if (a.rect.bottom <= b.rect.top + 1) return -1;
    return b.rect.bottom <= a.rect.top + 1 ? 1 : 0;
  });
}
