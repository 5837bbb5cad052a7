// Choosing from a native list without opening it.

import { dispatchChange, enabledOptions, optionText, setInputValue } from "../dom/forms.js";
import { beginAction } from "../effects/action.js";
import { locateField } from "./locate.js";
import { Refusal } from "./refusal.js";

/** @import { Target } from "./target.js" */

/**
 * Choose an option of a <select>, or a suggestion of an input's <datalist>.
 * @param {{ target: Target, text: string }} options
 */
export async function chooseOption({ target, text }) {
  const { element } = await locateField(target);
  if (element.list && enabledOptions(element.list).some((suggestion) => suggestion.value === text)) {
    beginAction();
    element.focus({ preventScroll: true });
    setInputValue(element, text);
    return;
  }
  if (element.localName !== "select") throw new Refusal("is not a list that can be chosen from without opening it");
  const select = /** @type {HTMLSelectElement} */ (element);
  const option = enabledOptions(select).find((candidate) => optionText(candidate) === text);
  if (!option) throw new Refusal(`has no option "${text}"`);
  beginAction();
  if (select.matches(":focus")) select.blur(); // That closes its list, if a click has opened it.
  select.focus({ preventScroll: true });
  if (option.selected) return;
  option.selected = true;
  dispatchChange(select);
}
