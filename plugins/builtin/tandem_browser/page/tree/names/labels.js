// The name that an author has given an element, apart from its content: ARIA labels, <label> and captions.

import { isLabelable, NATIVE_FIELDS } from "../../dom/forms.js";
import { styleOf } from "../../dom/natives.js";
import { normalizeSpace } from "../../dom/strings.js";
import { rootOf, shadowOf } from "../../dom/traversal.js";
import { walk } from "../walk-state.js";
import { isLigatureIcon } from "./icons.js";

/** For each tag, the child that names it. */
export const CAPTION_TAGS = new Map(
  Object.entries({ fieldset: "legend", table: "caption", figure: "figcaption", details: "summary" }),
);

/**
 * The text of a label, without the field that it wraps and without what is hidden in it.
 * @param {Node} node
 * @param {Element | null} field
 * @param {boolean} [isOutermost]
 * @returns {string}
 */
export function labelText(node, field, isOutermost = true) {
  if (node.nodeType === Node.TEXT_NODE) return /** @type {Text} */ (node).data;
  if (node.nodeType !== Node.ELEMENT_NODE) return "";
  const element = /** @type {Element} */ (node);
  const tag = element.localName;
  if (element === field || NATIVE_FIELDS.has(tag)) return "";
  const { display, visibility } = styleOf(element);
  if (!isOutermost && (display === "none" || visibility !== "visible")) return "";
  if (!isOutermost && isLigatureIcon(element) && standsBesideWords(element)) return " ";
  const parts = renderedChildren(element).map((child) => labelText(child, field, false));
  const text = tag === "img" ? (element.getAttribute("alt") ?? "") : parts.join("");
  return display === "inline" && tag !== "br" ? text : ` ${text} `;
}

/**
 * An icon that is all of a label is still its best name.
 * @param {Element} icon
 */
function standsBesideWords(icon) {
  const label = icon.closest("label, summary, legend, button, a") ?? icon.parentElement;
  return normalizeSpace(label?.textContent) !== normalizeSpace(icon.textContent);
}

/** @param {Element} element */
function renderedChildren(element) {
  if (element.localName === "slot") return /** @type {HTMLSlotElement} */ (element).assignedNodes({ flatten: true });
  return [...(shadowOf(element) ?? element).childNodes];
}

/**
 * A field's <label> elements. `field.labels` searches the whole document each time, so a walk indexes them once.
 * @param {Element} field
 */
export function labelsOf(field) {
  const root = rootOf(field);
  if (!walk.labels.has(root)) {
    walk.labels.set(
      root,
      Map.groupBy(root.querySelectorAll("label"), (label) => label.control),
    );
  }
  return walk.labels.get(root)?.get(field) ?? [];
}

/**
 * @param {(Element | null)[]} labels
 * @param {Element} field
 */
function joinLabels(labels, field) {
  return normalizeSpace(labels.map((label) => (label ? labelText(label, field) : "")).join(" "));
}

/** @param {Element} element */
export function ariaLabelOf(element) {
  const ids = element.getAttribute("aria-labelledby")?.split(/\s+/);
  const labels = ids?.map((id) => rootOf(element).getElementById(id));
  // A slider's handle may be labelled by the group around it, whose text is only the values.
  const group = labels?.find((label) => label !== element && label?.contains(element) && label.ariaLabel);
  if (group)
    return normalizeSpace((labels?.some((label) => label === element) && element.ariaLabel) || group.ariaLabel);
  return (labels && joinLabels(labels, element)) || normalizeSpace(element.getAttribute("aria-label"));
}

/**
 * @param {Element} element
 * @param {string} tag
 */
export function labelOf(element, tag) {
  const ariaLabel = ariaLabelOf(element);
  if (ariaLabel) return ariaLabel;
  const captionTag = CAPTION_TAGS.get(tag);
  if (captionTag) return joinLabels([element.querySelector(`:scope > ${captionTag}`)], element);
  return isLabelable(tag) ? joinLabels(labelsOf(element), element) : "";
}
