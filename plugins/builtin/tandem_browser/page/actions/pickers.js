// Setting the inputs that take no keys: dates, times, colours and sliders.

import { setInputValue } from "../dom/forms.js";
import { action, actionsThatWrote } from "../effects/action.js";
import { waitUntilIdle } from "../effects/idle.js";
import { typedField } from "./typing.js";

/**
 * Set the input that `enterField` has focused.
 * If the text does not fit, nothing is changed and the input's limits are returned.
 * @param {string} text
 */
export async function setPicker(text) {
  const input = /** @type {HTMLInputElement} */ (typedField);
  // The browser corrects a value that does not fit, so it is tried on a copy.
  const copy = /** @type {HTMLInputElement} */ (input.cloneNode());
  copy.value = text;
  if (!isSameValue(input.type, copy.value, text)) {
    return { fits: false, min: input.min || "0", max: input.max || "100", step: input.step || "1" };
  }
  setInputValue(input, text);
  if (input.type === "range") releaseSlider(input);
  await waitUntilIdle();
  return { fits: true, kept: !input.isConnected || input.value === copy.value };
}

/**
 * @param {string} type
 * @param {string} value
 * @param {string} text
 */
function isSameValue(type, value, text) {
  if (type === "range") return text.trim() !== "" && Number(value) === Number(text);
  return normalizeValue(value) === normalizeValue(text);
}

/**
 * Ignore case, a space in place of the T before a time, and zero seconds.
 * @param {string} value
 */
const normalizeValue = (value) =>
  value
    .toLowerCase()
    .replace(" ", "t")
    .replace(/(\d\d:\d\d):00$/, "$1");

/**
 * Many a slider saves its value only when the gesture ends. Try each ending until one has made a write.
 * @param {Element} slider
 */
function releaseSlider(slider) {
  const options = { bubbles: true, composed: true };
  const hasWritten = () => actionsThatWrote.has(action.id);
  slider.dispatchEvent(new PointerEvent("pointerup", options));
  if (!hasWritten()) slider.dispatchEvent(new MouseEvent("mouseup", options));
  if (!hasWritten()) slider.dispatchEvent(new KeyboardEvent("keyup", { ...options, key: "ArrowRight" }));
}
