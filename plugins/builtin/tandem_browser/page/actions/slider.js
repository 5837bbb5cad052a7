// Sliders that say their value in ARIA attributes. actions/sliders.py moves them with the pointer and the arrow keys.

import { heightOf, rectOf, widthOf } from "../dom/geometry.js";
import { nextFrame } from "../dom/natives.js";
import { closest } from "../dom/traversal.js";
import { action, beginAction } from "../effects/action.js";
import { surfaceOf } from "../tree/item.js";
import { locateField } from "./locate.js";
import { Refusal } from "./refusal.js";

/** @import { Target } from "./target.js" */

/** A track is at least this many times as long as its thumb. */
const MIN_TRACK_TO_THUMB = 3;

/** @type {Element | null} */
let slider = null;

/** @param {Target} target */
export async function enterSlider(target) {
  const item = await locateField(target);
  slider = item.element;
  if (slider.getAttribute("aria-readonly") === "true") throw new Refusal("is read-only");
  beginAction();
  const isVertical = slider.getAttribute("aria-orientation") === "vertical";
  const lengthOf = isVertical ? heightOf : widthOf;
  const thumb = rectOf(surfaceOf(item));
  const track = closest(slider, (box) => lengthOf(rectOf(box)) >= MIN_TRACK_TO_THUMB * lengthOf(thumb));
  const isThumb =
    Math.max(widthOf(thumb), heightOf(thumb)) < MIN_TRACK_TO_THUMB * Math.min(widthOf(thumb), heightOf(thumb));
  return {
    isVertical,
    /** 0 if the element is the whole slider, so that it is not known where to take hold of it. */
    trackLength: isThumb && track ? lengthOf(rectOf(track)) : 0,
    min: slider.getAttribute("aria-valuemin") ?? slider.getAttribute("min"),
    max: slider.getAttribute("aria-valuemax") ?? slider.getAttribute("max"),
    ...valuesOf(slider),
  };
}

/** @param {Element} element */
function valuesOf(element) {
  const number = element.getAttribute("aria-valuenow") ?? element.value ?? "";
  return { number: String(number), shown: element.getAttribute("aria-valuetext") ?? String(number) };
}

/** Its values, once the page has drawn the last gesture. */
export async function readSlider() {
  await nextFrame();
  action.settleDeadline = 0;
  if (!slider?.isConnected) throw new Refusal("is no longer on the page");
  return valuesOf(slider);
}

export function focusSlider() {
  slider?.focus({ preventScroll: true });
  return !!slider?.matches(":focus");
}
