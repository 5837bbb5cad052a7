// Whether the pointer, at a given element, would reach an item and nothing else.

import { isCheckboxOrRadio } from "../dom/forms.js";
import { centreOf, containsPoint, hasArea, heightOf, rectOf, sharedRange } from "../dom/geometry.js";
import { styleOf } from "../dom/natives.js";
import { normalizeSpace } from "../dom/strings.js";
import { closest, contains, parentOf } from "../dom/traversal.js";
import { isCentredIn, rangeOfRun, surfaceOf } from "../tree/item.js";
import { knownItemOf } from "../tree/registry.js";
import { CONTROL_ROLES } from "../tree/roles.js";

/** @import { Item } from "../tree/item.js" */

/**
 * `hit` is the topmost element under the pointer.
 * @typedef {(item: Item, hit: Element) => boolean} HitTest
 */

const MAX_TEXTS_ON_SHAPE = 3;
const MAX_WIDGET_HEIGHT = 300;

/**
 * The rectangles that an item covers: one for each line, if it is inline.
 * @param {Item} item
 */
export function clientRectsOf(item) {
  const drawn = item.firstText ? rangeOfRun(item) : surfaceOf(item);
  const rects = [...drawn.getClientRects()].filter(hasArea);
  if (rects.length) return rects;
  sharedRange.selectNodeContents(surfaceOf(item));
  return [...sharedRange.getClientRects()].filter(hasArea);
}

/**
 * Whether a press on `hit` is a press on the item, and not on some other control within it.
 * @param {Item} item
 * @param {Element | null} hit
 */
export function hitsItem(item, hit) {
  if (!hit) return false;
  if (hitsOwnShape(item, hit)) return true;
  if (item.firstText) {
    // A transparent input may lie over its label's text.
    if (hit === item.element.control) return true;
    // The element that holds a run of text may hold anything else too, a modal included.
    if (!contains(hit, item.firstText) && !rangeOfRun(item).intersectsNode(hit)) return false;
  }
  const receiver = closest(hit, (element) => standsFor(element, item) || takesPresses(element));
  if (receiver && (standsFor(receiver, item) || isPartOf(receiver, item))) return true;
  if (hitsDrawnPart(item, hit, receiver) || handsPressesTo(receiver, item)) return true;
  // Text that lets the pointer through belongs to whatever holds it.
  const letsPointerThrough = !CONTROL_ROLES.has(item.role) && styleOf(item.element).pointerEvents === "none";
  return letsPointerThrough && contains(hit, item.element);
}

/**
 * Like `hitsItem`, but a control in the item is not in the way. To hover over that is to hover over the item.
 * @param {Item} item
 * @param {Element} hit
 */
export const hitsAnyPart = (item, hit) => hitsItem(item, hit) || (!item.firstText && contains(surfaceOf(item), hit));

/**
 * Like `hitsItem`, but a placeholder or an icon that the field's own wrapper lays over it is not in the way.
 * @param {Item} item
 * @param {Element} hit
 */
export function hitsField(item, hit) {
  if (hitsItem(item, hit)) return true;
  const wrapper = closest(item.element, (ancestor) => contains(ancestor, hit));
  if (!wrapper || wrapper === document.body) return false;
  const maxHeight = heightOf(rectOf(surfaceOf(item))) * 2 + 30;
  return heightOf(rectOf(wrapper)) <= maxHeight && heightOf(rectOf(hit)) <= maxHeight;
}

/**
 * @param {Element} element
 * @param {Item} item
 */
function standsFor(element, item) {
  if (element === item.element || element === item.proxy) return true;
  return element.localName === "label" && element.control === item.element;
}

/**
 * Whether another control only takes the item's presses for it: one that fills it, or an unseen input laid over it.
 * @param {Element} control
 * @param {Item} item
 */
function isPartOf(control, item) {
  const rect = rectOf(control);
  const surface = surfaceOf(item);
  if (contains(surface, control)) return !item.firstText && isCentredIn(rect, rectOf(surface));
  const isUnseenInput = control.matches("input[type=file], select") && styleOf(control).opacity === "0";
  return (
    isUnseenInput &&
    contains(parentOf(control), surface) &&
    heightOf(rectOf(parentOf(control) ?? control)) <= MAX_WIDGET_HEIGHT
  );
}

/**
 * A transparent checkbox may lie under the parts that draw it. Then their wrapper hands the click on.
 * @param {Item} item
 * @param {Element} hit
 * @param {Element | null} receiver The control that `hit` is a part of.
 */
function hitsDrawnPart({ element }, hit, receiver) {
  const wrapper = parentOf(element);
  if (!wrapper || !isCheckboxOrRadio(element) || styleOf(element).opacity !== "0") return false;
  if (!contains(wrapper, hit) || (receiver && receiver !== wrapper && contains(wrapper, receiver))) return false;
  return wrapper.querySelectorAll("input").length === 1 && heightOf(rectOf(wrapper)) <= MAX_WIDGET_HEIGHT;
}

/**
 * A drop-down's input, or the checkbox in a tree's entry, may let the pointer through to the control around it.
 * @param {Element | null} outer
 * @param {Item} item
 */
function handsPressesTo(outer, item) {
  if (!outer || !contains(outer, item.element) || styleOf(surfaceOf(item)).pointerEvents !== "none") return false;
  const role = closest(outer, (element) => !!knownItemOf(element)?.role.match(/^(combobox|treeitem|option)$/))?.role;
  return role === "combobox" ? item.role === "combobox" : !!role && item.role === "checkbox";
}

/** @param {Element} element */
function takesPresses(element) {
  const item = knownItemOf(element);
  return !!item && (CONTROL_ROLES.has(item.role) || item.role === "iframe" || (item.operable && !item.children));
}

/**
 * In a drawing, a text and the shape that it is written on are one thing if a group holds them and no other text.
 * @param {Item} item
 * @param {Element} hit
 */
function hitsOwnShape(item, hit) {
  if (!(hit instanceof SVGGeometryElement)) return false;
  if (CONTROL_ROLES.has(item.role) || CONTROL_ROLES.has(hit.role ?? "")) return false;
  const group = closest(item.element, (ancestor) => contains(ancestor, hit));
  if (group?.localName !== "g" || group === item.element) return false;
  const texts = [...group.querySelectorAll("text, foreignObject")];
  if (texts.length > MAX_TEXTS_ON_SHAPE || !texts.some((text) => contains(text, item.element))) return false;
  const shape = rectOf(hit);
  return texts.every((text) => containsPoint(shape, ...centreOf(rectOf(text))));
}

/**
 * Name what is in the way, for a message: `<div#cookies> "We use cookies"`.
 * @param {Element} hit
 */
export function describeObstacle(hit) {
  /** @param {Element} element */
  const floats = (element) => /fixed|sticky/.test(styleOf(element).position) || element.localName === "dialog";
  const obstacle = closest(hit, floats) ?? hit;
  let selector = obstacle.localName;
  if (obstacle.getAttribute("id")) selector += `#${obstacle.getAttribute("id")}`;
  else if (obstacle.classList.length) selector += `.${obstacle.classList[0]}`;
  const content = obstacle === document.body ? "" : obstacle.innerText;
  const text = normalizeSpace(obstacle.getAttribute("aria-label") ?? content).slice(0, 60);
  return text ? `<${selector}> "${text}"` : `<${selector}>`;
}
