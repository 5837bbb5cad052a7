// Facts about form fields and editable elements.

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

/** @param {Element} element */
export function takesText(element) {
  if (element.isContentEditable || element.localName === "textarea") return true;
  return element.localName === "input" && !BUTTON_TYPES.has(element.type ?? "") && !isCheckboxOrRadio(element);
}

/** @param {Element} editor */
function richTextOf(editor) {
  const text = (editor.innerText ?? "")
    .replace(/\u00a0/g, " ")
    .replace(/[\u200b\ufeff]/g, "")
    .replace(/\n+$/, "");
  if (!editor.querySelector("p")) return text;
  // `innerText` puts two line breaks between paragraphs, and three more for each empty one.
  return text.replace(/\n+/g, (breaks) => "\n".repeat(Math.ceil(breaks.length / 3)));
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
