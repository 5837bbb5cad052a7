// Facts about form fields and editable elements.

import { styleOf } from "./natives.js";
import { normalizeSpace, wordSet } from "./strings.js";

export const NATIVE_FIELDS = wordSet("input select textarea");

/** The types of input whose value is picked and not typed. */
export const PICKER_TYPES = wordSet("date time datetime-local month week color range");

export const BUTTON_TYPES = wordSet("button file image reset submit");

/**
 * Whether a <label> can name an element with this tag.
 * @param {string} tag
 */
export function isLabelable(tag) {
  return NATIVE_FIELDS.has(tag) || tag === "button" || tag === "output" || tag === "progress" || tag === "meter";
}

/** @param {Element} element */
export const isCheckboxOrRadio = (element) => element.type === "checkbox" || element.type === "radio";

/**
 * Whether it is the outermost element of a rich-text editor.
 * @param {Element} element
 */
export function isRichTextEditor(element) {
  const isBody = element === document.body;
  if (isBody && document.designMode === "on") return true;
  if (!isBody && !element.hasAttribute("contenteditable")) return false;
  return !!element.isContentEditable && !element.parentElement?.isContentEditable;
}

/**
 * Whether it holds the parts of a date or a time. While they are empty, a widget may hide them under its label.
 * @param {Element} element
 */
export const holdsDateParts = (element) =>
  element.parentElement?.role === "group" && !!element.querySelector("[role=spinbutton][contenteditable]");

/** @param {Element} element */
export function takesText(element) {
  if (element.isContentEditable || element.localName === "textarea") return true;
  return element.localName === "input" && !BUTTON_TYPES.has(element.type ?? "") && !isCheckboxOrRadio(element);
}

/** @param {Node} node */
const isBlock = (node) => node instanceof Element && /^(block|list-item|flex|grid|table)$/.test(styleOf(node).display);

/**
 * A block's lines. `innerText` alone would not do: it parts paragraphs by more line breaks than show.
 * @param {Element} block
 * @returns {string[]}
 */
function linesOf(block) {
  const children = [...block.childNodes];
  // A last line break only keeps an empty line open.
  if (!children.some(isBlock)) return (block.innerText ?? "").replace(/\n$/, "").split("\n");
  const lines = [];
  let inline = "";
  for (const child of children) {
    if (child instanceof Element && isBlock(child)) {
      if (inline.trim()) lines.push(inline);
      inline = "";
      lines.push(...linesOf(child));
    } else if (child.nodeName === "BR") {
      lines.push(inline);
      inline = "";
    } else if (child instanceof Text) {
      inline += child.data.replace(/\s*\n\s*/g, " ");
    } else if (child instanceof Element && child.checkVisibility()) {
      inline += child.innerText ?? "";
    }
  }
  return inline.trim() ? [...lines, inline] : lines;
}

/** @param {Element} editor */
function richTextOf(editor) {
  return linesOf(editor)
    .join("\n")
    .replace(/\u00a0/g, " ")
    .replace(/[\u200b\ufeff]/g, "")
    .replace(/\n+$/, "");
}

/**
 * What a field or a rich-text editor holds.
 * @param {Element} field
 * @returns {string}
 */
export function fieldText(field) {
  return NATIVE_FIELDS.has(field.localName) ? field.value : richTextOf(field);
}

/** @param {HTMLOptionElement} option */
export const optionText = (option) => normalizeSpace(option.label || option.text);

/** @param {HTMLSelectElement | HTMLDataListElement} list */
export function enabledOptions(list) {
  return [...list.options].filter((option) => !option.matches(":disabled") && !option.hidden);
}

/**
 * Send the events that follow a user's change of a field.
 * @param {Element} field
 */
export function dispatchChange(field) {
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

/**
 * @param {Element} input
 * @param {string} text
 */
export function setInputValue(input, text) {
  // React notices a change only if it bypasses the setter that React has put on the element.
  Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value")?.set?.call(input, text);
  dispatchChange(input);
}
