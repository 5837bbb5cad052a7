// An editor or a field for tags often takes the place of a plain field, which stays in the page, hidden, and keeps the label.

import { parentOf, rootOf } from "../../dom/traversal.js";
import { normalizeSpace } from "../../dom/strings.js";
import { labelOf, labelsOf, labelText } from "../names/labels.js";

const MAX_WRAPPERS = 7;
const MAX_INPUT_WRAPPERS = 3;
const FIELDS = "input, select, textarea";

/**
 * The label of the field that an editor stands for, or "". An editor that is a frame's whole body stands at its frame.
 * @param {Element} editor
 */
export function labelOfReplacedField(editor) {
  /** @type {Element | null} */
  let box = editor === document.body ? window.frameElement : editor;
  for (let depth = 0; box && depth < MAX_WRAPPERS; depth += 1) {
    const label = labelPointingAt(box) || labelOfHiddenNeighbour(box);
    if (label) return label;
    box = parentOf(box);
    if (box && box.querySelectorAll("iframe, [contenteditable=true]").length > 1) break;
  }
  return "";
}

/**
 * The same for an input that has no label. It must be the widget's only one, and the label must show.
 * @param {Element} input
 */
export function labelOfFieldBehind(input) {
  let box = parentOf(input);
  for (let depth = 0; box && depth < MAX_INPUT_WRAPPERS; depth += 1) {
    const hidden = box.previousElementSibling?.matches(FIELDS) ? box.previousElementSibling : box.nextElementSibling;
    if (hidden?.matches(FIELDS) && !hidden.checkVisibility() && box.querySelectorAll(FIELDS).length === 1) {
      const label = labelsOf(hidden).find((candidate) => candidate.checkVisibility());
      return label ? normalizeSpace(labelText(label, hidden)) : "";
    }
    box = parentOf(box);
  }
  return "";
}

/** @param {Element} box */
function labelOfHiddenNeighbour(box) {
  const before = box.previousElementSibling;
  const after = box.nextElementSibling;
  // A field between two editors is the later one's.
  const afterIsTaken = !!after?.nextElementSibling?.querySelector("iframe, [contenteditable], textarea");
  for (const field of afterIsTaken ? [before] : [before, after]) {
    if (!field?.matches("textarea, input") || field.checkVisibility({ visibilityProperty: true })) continue;
    const label = labelOf(field, field.localName) || labelPointingAt(field);
    if (label) return label;
  }
  return "";
}

/**
 * The browser ignores a label whose `for` names a plain element or an input of the type `hidden`.
 * @param {Element} element
 */
function labelPointingAt(element) {
  const id = element.getAttribute("id");
  const label = id && rootOf(element).querySelector(`label[for="${CSS.escape(id)}"]`);
  return label ? normalizeSpace(labelText(label, element)) : "";
}
