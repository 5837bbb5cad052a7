// A drawn drop-down shows a prompt, such as "Choose a country", in the place of its choice. That prompt is no value.

import { classOf, parentOf } from "../../dom/traversal.js";
import { SEPARATOR } from "../../python.js";
import { setAliases } from "../item.js";

/** @import { Item } from "../item.js" */

const PLACEHOLDER_CLASS = /(^|\s)(?!(has|with|no)-)([\w-]*[-_])?placeholder(\s|$)/i;
/** Some libraries draw the choice in the placeholder's own box, and only fade it while there is none. */
const CHOICE_CLASS = /selected/;
const FADED_CLASS = /transparent/;

/**
 * If the field's value is its placeholder, make that another name of the field, and its value empty.
 * @param {Item} field
 * @param {Element | null | undefined} holder The element that has the value's text.
 * @param {Element} widget The element that holds both.
 */
export function setPlaceholderAside(field, holder, widget) {
  const text = field.value ?? "";
  let layer = holder;
  while (layer && !isMarkedAsPlaceholder(layer, text)) layer = layer === widget ? null : parentOf(layer);
  if (!layer) return;
  field.value = "";
  setAliases(field, [text, ...field.aliases.split(SEPARATOR)]);
}

/**
 * @param {Element} element
 * @param {string} text
 */
function isMarkedAsPlaceholder(element, text) {
  const mark = element.getAttribute("data-placeholder");
  if (mark === "" || mark === "true") return true;
  if ([mark, element.getAttribute("placeholder"), element.ariaPlaceholder].includes(text)) return true;
  const classes = classOf(element);
  return PLACEHOLDER_CLASS.test(classes) && (!CHOICE_CLASS.test(classes) || FADED_CLASS.test(classes));
}
