// Items for inputs, selects, text areas and rich-text editors.

import { BUTTON_TYPES, enabledOptions, fieldText, optionText } from "../dom/forms.js";
import { listen } from "../dom/natives.js";
import { normalizeSpace } from "../dom/strings.js";
import { tagOf } from "../dom/traversal.js";
import { updatesAriaChecked } from "../effects/mutations.js";
import { SEPARATOR, STATE } from "../python.js";
import { createItem, hasState, setAliases } from "./item.js";
import { textNodesOfLabel } from "./names/decorations.js";
import { wordsOfIdentifier } from "./names/icons.js";
import { labelOf, labelsOf, labelText } from "./names/labels.js";
import { CHECK_STATES, statesOf } from "./states.js";
import { endRun } from "./text.js";
import { rectAroundChips } from "./widgets/chips.js";
import { labelOfFieldBehind, labelOfReplacedField } from "./widgets/replaced-fields.js";

/** @import { Rect } from "../dom/geometry.js" */
/** @import { Item } from "./item.js" */
/** @import { Scope } from "./scope.js" */
/** @import { Block } from "./text.js" */

const SENSITIVE_AUTOCOMPLETE = /\b(cc-number|cc-csc|cc-exp|one-time-code|current-password|new-password)\b/i;

/**
 * The field on which the browser shows a validation message. It draws that outside the page.
 * @type {Element | null}
 */
let fieldWithMessage = null;

export function watchValidationMessages() {
  listen(window, "invalid", ({ target }) => {
    // Of a form's invalid fields, only the first gets a message.
    if (target.form?.querySelector(":is(input, select, textarea):invalid") === target) fieldWithMessage = target;
  });
  listen(window, "input", () => {
    fieldWithMessage = null;
  });
}

/**
 * Add a field's item to the block, and return it.
 * @param {Element} field
 * @param {string} role
 * @param {Rect} rect
 * @param {Scope} scope
 * @param {Block} block
 */
export function addField(field, role, rect, scope, block) {
  const item = createItem(field, role, rect, scope);
  item.operable = true;
  describeField(item, tagOf(field));
  if (field.type === "text" || field.type === "search") item.rect = rectAroundChips(field) ?? rect;
  endRun(block);
  // Chips that are marked up as a list box are the field's value, and no second field.
  const before = block.items.at(-1);
  if (item.rect !== rect && before?.role === "listbox") before.role = "list";
  block.items.push(item);
  if (field === fieldWithMessage && field.validationMessage && field.matches(":focus")) {
    block.items.push({ ...createItem(field, "alert", rect, scope), name: field.validationMessage, run: 1 });
  }
  return item;
}

/**
 * @param {Item} item
 * @param {string} tag
 */
function describeField(item, tag) {
  const field = item.element;
  const input = /** @type {HTMLInputElement} */ (field);
  const type = tag === "input" ? input.type : "";
  item.name = labelOf(field, tag);
  item.states |= statesOf(field, tag, item.role) | fieldStatesOf(input);
  const aliases = otherNamesOf(field);

  if (tag === "select") {
    describeSelect(item, /** @type {HTMLSelectElement} */ (field));
  } else if (type === "checkbox" || type === "radio") {
    describeCheckable(item, input);
  } else if (type === "file") {
    item.states |= STATE.file;
    item.value = [...(input.files ?? [])].map((file) => file.name).join(", ");
  } else if (BUTTON_TYPES.has(type)) {
    aliases.unshift(item.name);
    item.name = normalizeSpace(type === "image" ? input.alt : input.value) || item.name || defaultCaptionOf(type);
  } else {
    describeTextField(item, tag, type);
    // An editor's own label, such as "Rich Text Area", is the same for every field of the page.
    const replaced = field.isContentEditable && item.role === "textbox" ? labelOfReplacedField(field) : "";
    if (replaced) aliases.unshift(item.name);
    item.name = replaced || item.name || (type === "text" || type === "search" ? labelOfFieldBehind(field) : "");
  }

  if (item.name) item.textNodes = textNodesOfLabel(field);
  setAliases(item, item.name ? aliases : [...aliases, ...fallbackNamesOf(field)]);
}

/**
 * For a field without a name: what an icon that is its label is called, and the words of its identifiers.
 * @param {Element} field
 */
function fallbackNamesOf(field) {
  const iconLabels = labelsOf(field).map((label) => label.querySelector("[aria-label]")?.ariaLabel);
  return [...iconLabels, wordsOfIdentifier(field.getAttribute("name")), wordsOfIdentifier(field.getAttribute("id"))];
}

/** @param {HTMLInputElement} field */
function fieldStatesOf(field) {
  let states = 0;
  if (field.required) states |= STATE.required;
  if (field.multiple) states |= STATE.multiple;
  if (field.matches(":user-invalid")) states |= STATE.invalid;
  if (SENSITIVE_AUTOCOMPLETE.test(field.getAttribute("autocomplete") ?? "")) states |= STATE.sensitive;
  return states;
}

/**
 * The labels that an ARIA label has overruled, the placeholder and the tooltip.
 * @param {Element} field
 */
function otherNamesOf(field) {
  const hasAriaLabel = field.hasAttribute("aria-label") || field.hasAttribute("aria-labelledby");
  const overruled = hasAriaLabel ? labelsOf(field).map((label) => labelText(label, field)) : [];
  const placeholder =
    field.getAttribute("placeholder") ??
    field.getAttribute("aria-placeholder") ??
    field.getAttribute("data-placeholder");
  return [...overruled, placeholder, field.getAttribute("title")];
}

/** @param {string} buttonType */
function defaultCaptionOf(buttonType) {
  if (buttonType === "button") return "";
  return buttonType === "reset" ? "Reset" : "Submit";
}

/**
 * @param {Item} item
 * @param {HTMLSelectElement} select
 */
function describeSelect(item, select) {
  item.value = [...select.selectedOptions].map(optionText).join(", ");
  item.options = enabledOptions(select).map(optionText).join(SEPARATOR);
}

/**
 * @param {Item} item
 * @param {HTMLInputElement} input
 */
function describeCheckable(item, input) {
  // A scripted switch may cancel the click, and keep its state in `aria-checked` alone.
  const ariaIsCurrent = updatesAriaChecked(input) && input.hasAttribute("aria-checked");
  if (ariaIsCurrent && hasState(item, CHECK_STATES)) return;
  item.states &= ~CHECK_STATES;
  if (input.indeterminate) item.states |= STATE.mixed;
  else item.states |= input.checked ? STATE.checked : STATE.unchecked;
}

/**
 * @param {Item} item
 * @param {string} tag
 * @param {string} type
 */
function describeTextField(item, tag, type) {
  const field = item.element;
  const text = fieldText(field);
  item.value = type === "password" ? "•".repeat([...text].length) : text;
  if (type === "range") item.value = field.getAttribute("aria-valuetext") ?? text;
  item.states |= field.readOnly ? STATE.readonly : STATE.editable;
  if (type === "password") item.states |= STATE.password;
  else if (tag !== "input") item.states |= STATE.multiline;
  else if (type !== "text" && type !== "search") item.kind = type;
  if (field.list) {
    const suggestions = enabledOptions(field.list).map((option) => option.value);
    item.options = suggestions.join(SEPARATOR);
  }
  if (field.classList.contains("xterm-helper-textarea")) item.states |= STATE.terminal;
}
