// Pages hide real inputs behind something better-looking. The item is then the input, and what shows is its proxy.

import { isCheckboxOrRadio } from "../../dom/forms.js";
import { hasArea, heightOf, overlaps, rectOf, widthOf } from "../../dom/geometry.js";
import { LISTENS, pointerListenersOf } from "../../dom/listeners.js";
import { styleOf } from "../../dom/natives.js";
import { normalizeSpace } from "../../dom/strings.js";
import { closest, hasMoreChildrenThan, parentOf } from "../../dom/traversal.js";
import { STATE } from "../../python.js";
import { addField } from "../fields.js";
import { surfaceOf } from "../item.js";
import { labelOf, labelsOf } from "../names/labels.js";
import { roleOf } from "../roles.js";
import { isReachable } from "../scope.js";
import { setPlaceholderAside } from "./placeholders.js";

/** @import { Rect } from "../../dom/geometry.js" */
/** @import { Item } from "../item.js" */
/** @import { Scope } from "../scope.js" */
/** @import { Block } from "../text.js" */

const MAX_FIELD_HEIGHT = 100;

/**
 * Whether it is a checkbox, radio button or file field that cannot be seen.
 * @param {Element | null | undefined} element
 * @returns {element is HTMLInputElement}
 */
function isHiddenInput(element) {
  if (element?.localName !== "input" || !(isCheckboxOrRadio(element) || element.type === "file")) return false;
  const rect = rectOf(element);
  const isTiny = widthOf(rect) <= 2 || heightOf(rect) <= 2;
  const isOffPage = rect.right + scrollX < 0 || rect.bottom + scrollY < 0;
  if (isTiny || isOffPage) return true;
  const isVisible = element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  return !isVisible || isClipped(element) || isInClippedWrapper(element);
}

/** @param {Element} element */
function isClipped(element) {
  const style = styleOf(element);
  return style.clip !== "auto" || /^inset\((50|100)%/.test(style.clipPath);
}

/** @param {Element} input */
function isInClippedWrapper(input) {
  const wrapper = input.parentElement;
  if (!wrapper || hasMoreChildrenThan(wrapper, 1)) return false;
  const isCollapsed = styleOf(wrapper).overflowX === "hidden" && widthOf(rectOf(wrapper)) <= 2;
  return isCollapsed || isClipped(wrapper);
}

/** @param {Element} input */
const visibleLabelOf = (input) => labelsOf(input).find((label) => label.checkVisibility() && hasArea(rectOf(label)));

/**
 * Whether it is a hidden input whose item is added where its label is.
 * @param {Element | null} element
 */
export const isShownByLabel = (element) => isHiddenInput(element) && !!visibleLabelOf(element);

/**
 * Whether it is only the drawn box of such an input.
 * @param {Element} element
 */
export const drawsHiddenInput = (element) => isShownByLabel(element.querySelector(":scope > input"));

/**
 * @param {Element} input
 * @param {Element} proxy
 * @param {Rect} rect
 * @param {Scope} scope
 * @param {Block} block
 */
function addProxiedInput(input, proxy, rect, scope, block) {
  const item = addField(input, roleOf(input, "input"), rect, scope, block);
  item.proxy = proxy;
  return item;
}

/**
 * If the label stands for a hidden input, add that input.
 * @param {Element} label
 * @param {Scope} scope
 * @param {Block} block
 */
export function addInputOfLabel(label, scope, block) {
  const input = label.control;
  if (!isHiddenInput(input) || visibleLabelOf(input) !== label) return;
  const rect = rectOf(label);
  if (overlaps(rect, scope.reachable)) addProxiedInput(input, label, rect, scope, block);
}

/**
 * Add a hidden input without a <label>, if it is a named file field or a checkbox that a click on its parent toggles.
 * @param {Element} input
 * @param {Scope} scope
 * @param {Block} block
 */
export function addUnlabelledInput(input, scope, block) {
  const parent = parentOf(input);
  if (!parent || !isHiddenInput(input) || visibleLabelOf(input) || styleOf(parent).visibility !== "visible") return;
  const isFile = input.type === "file";
  const isUsable = isFile ? labelOf(input, "input") : togglesItsInput(parent);
  const rect = rectOf(parent);
  if (!isUsable || !isReachable(rect, scope)) return;
  const item = addProxiedInput(input, parent, rect, scope, block);
  if (!isFile) item.name ||= normalizeSpace(parent.innerText);
}

/** @param {Element} parent */
function togglesItsInput(parent) {
  return !!(pointerListenersOf(parent) & LISTENS.PRESS) && parent.querySelectorAll("input, button, a").length === 1;
}

/** @param {Element | null} element */
const nearestWithArea = (element) => closest(element, (ancestor) => hasArea(rectOf(ancestor)));

/**
 * Many a drop-down and slider takes its keys in an invisible input. If `invisible` is one or wraps one, add it.
 * @param {Element} invisible
 * @param {Scope} scope
 * @param {Block} block
 */
export function addInputBehindWidget(invisible, scope, block) {
  const input = invisible.childElementCount === 1 ? invisible.children[0] : invisible;
  if (input.localName !== "input" || (input.role !== "combobox" && input.type !== "range")) return;
  if (!input.checkVisibility({ visibilityProperty: true })) return;
  const widget = nearestWithArea(parentOf(invisible));
  if (!widget) return;
  const rect = rectOf(widget);
  if (heightOf(rect) > MAX_FIELD_HEIGHT || !overlaps(rect, scope.reachable)) return;
  const item = addProxiedInput(input, widget, rect, scope, block);
  if (input.readOnly || input.ariaReadOnly === "true") item.states &= ~(STATE.readonly | STATE.editable);
}

/**
 * Such a drop-down shows its choice as text over the empty input. Make that text its value.
 * @param {Item[]} pair
 * @param {Element} parent
 */
export function mergeChoiceIntoCombobox(pair, parent) {
  const [combobox, text] = pair[0].role === "combobox" ? pair : pair.toReversed();
  const isEmptyCombobox = combobox.role === "combobox" && combobox.element.localName === "input" && !combobox.value;
  if (!isEmptyCombobox || text.role !== "text") return pair;
  const isLabel = text.element.localName === "label" || text.name === combobox.name;
  if (isLabel || !overlaps(combobox.rect, text.rect)) return pair;
  combobox.value = text.name;
  setPlaceholderAside(combobox, text.firstText?.parentElement, parent);
  combobox.proxy = nearestWithArea(parent);
  combobox.rect = rectOf(surfaceOf(combobox));
  return [combobox];
}

/**
 * Whether a transparent field lies over a drawn one. A transparent text box is a trap for robots, unless it is in
 * use.
 * @param {Element} field
 * @param {string} tag
 */
export function isTransparentOverDrawnField(field, tag) {
  if (tag === "select" || isCheckboxOrRadio(field) || field.type === "file" || field.type === "range") return true;
  return field.role !== "combobox" && field.matches(":focus");
}
