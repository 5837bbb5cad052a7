// A form's <label> is often tied to nothing, because what it names is drawn from plain elements. It then stands in one
// box with that widget.

import { heightOf, overlaps } from "../../dom/geometry.js";
import { hasLetterOrDigit, normalizeSpace } from "../../dom/strings.js";
import { classOf, closest, parentOf } from "../../dom/traversal.js";
import { STATE } from "../../python.js";
import { flatten, hasState } from "../item.js";
import { isLigatureIcon } from "../names/icons.js";
import { CHECKABLE_ROLES, FIELD_ROLES } from "../roles.js";
import { statesOf } from "../states.js";
import { setPlaceholderAside } from "./placeholders.js";

/** @import { Item } from "../item.js" */

const MAX_FIELD_HEIGHT = 120;
const DROP_DOWN_CLASS = /(^|[\s_-])((multi)?select|cascader)(\s|$)/;
const COUNT_OF_CHOICES = /^\d+ selected$/;
const OPENS_LIST = "[aria-haspopup=listbox]";

/**
 * If the items are such a label, its widget and perhaps a hint, give the widget its name, and a drop-down its role.
 * @param {Item[]} items
 * @param {Element} parent
 */
export function nameWidgetAfterCaption([caption, box, hint], parent) {
  if (caption.role !== "text" || (hint && hint.role !== "text" && !isPopUp(hint))) return;
  const label = caption.element.closest("label");
  if (!label || label.control || label.contains(box.element) || heightOf(box.rect) > MAX_FIELD_HEIGHT) return;
  const widget = unwrapped(box);
  if (CHECKABLE_ROLES.has(widget.role)) widget.name ||= caption.name;
  if (!isDropDown(widget, parent)) return;
  const [field, ...others] = flatten([widget]).filter(isInput);
  if (!field) describeDropDown(widget, caption.name);
  else if (field.role === "textbox" && !others.length) describeSearchedDropDown(field, widget);
}

/** @param {Item} item */
const isPopUp = (item) => item.role === "dialog" || item.role === "listbox" || item.role === "menu";

/** @param {Item} item */
const isInput = (item) => FIELD_ROLES.has(item.role) || CHECKABLE_ROLES.has(item.role);

/**
 * @param {Item} item
 * @returns {Item}
 */
function unwrapped(item) {
  if (item.role !== "generic" || !item.children || hasState(item, STATE.clickable)) return item;
  const [first, ...rest] = item.children;
  return first && rest.every(isPopUp) ? unwrapped(first) : item;
}

/**
 * @param {Item} widget
 * @param {Element} parent
 */
function isDropDown(widget, parent) {
  if (widget.role !== "button" && !(widget.role === "generic" && hasState(widget, STATE.clickable))) return false;
  /** @type {Element | null} */
  let layer = widget.element;
  for (; layer && layer !== parent; layer = parentOf(layer)) {
    if (layer.matches(OPENS_LIST) || (widget.role === "generic" && DROP_DOWN_CLASS.test(classOf(layer)))) return true;
  }
  return false;
}

/**
 * @param {Item} widget
 * @param {string} name
 */
function describeDropDown(widget, name) {
  Object.assign(widget, {
    role: "combobox",
    name,
    aliases: "",
    kind: "",
    operable: true,
    title: null,
    textNodes: null,
  });
  const opener = widget.element.closest(OPENS_LIST);
  if (opener) widget.states |= statesOf(opener, opener.localName, "combobox") & (STATE.expanded | STATE.collapsed);
  if (widget.children) return; // Its chips are its value.
  const texts = choicesIn(widget.element);
  const parts = texts.map((text, index) => (index ? separatorBetween(texts[index - 1], text) : "") + text.data);
  widget.value = normalizeSpace(parts.join(""));
  setPlaceholderAside(widget, texts[0]?.parentElement, widget.element);
}

/**
 * Its input stays empty, and the choice is drawn over that.
 * @param {Item} input
 * @param {Item} widget
 */
function describeSearchedDropDown(input, widget) {
  const choice = widget.children?.find((item) => item.role === "text" && overlaps(item.rect, input.rect));
  input.role = "combobox";
  if (input.value || !choice || !widget.children) return;
  widget.children = widget.children.filter((item) => item !== choice);
  input.value = choice.name;
  setPlaceholderAside(input, choice.firstText?.parentElement, widget.element);
}

/**
 * The text nodes that show, without icons and without a count beside the choices.
 * @param {Element} element
 */
function choicesIn(element) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(/** @type {Text} */ (walker.currentNode));
  const words = texts.filter(
    ({ data, parentElement }) =>
      hasLetterOrDigit(data) && parentElement?.checkVisibility() && !isLigatureIcon(parentElement),
  );
  return words.length > 1 ? words.filter(({ data }) => !COUNT_OF_CHOICES.test(data)) : words;
}

/**
 * Several choices stand in like elements. The words of one do not.
 * @param {Text} first
 * @param {Text} second
 */
function separatorBetween(first, second) {
  const own = closest(first.parentElement, (element) => !!element.parentElement?.contains(second));
  const next = own?.nextElementSibling;
  const areAlike = own && next?.contains(second) && classOf(own) && classOf(own) === classOf(next);
  return areAlike ? ", " : " ";
}
