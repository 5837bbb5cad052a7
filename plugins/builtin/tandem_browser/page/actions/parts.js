// Widgets that take their value in several gestures, on parts that need not be items: a calendar's arrow, a code's box.

import { takesText } from "../dom/forms.js";
import { centreOf, hasArea, heightOf, rectOf } from "../dom/geometry.js";
import { contains, elementAt, parentOf } from "../dom/traversal.js";
import { action } from "../effects/action.js";
import { describeObstacle } from "./hit-test.js";
import { Refusal } from "./refusal.js";

const MAX_WRAPPERS = 5;

/**
 * The middle of a part, once that is in view. A press there must reach the part, or `outer` around it.
 * @param {Element} part
 * @param {Element} [outer]
 */
export function pointOn(part, outer = part) {
  const hitAtCentre = () => elementAt(...centreOf(rectOf(part)));
  if (!contains(outer, hitAtCentre())) part.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  const hit = hitAtCentre();
  if (!hit) throw new Refusal("has a part that cannot be scrolled into view");
  if (!contains(outer, hit)) throw new Refusal(`has a part that is covered by ${describeObstacle(hit)}`);
  // Each gesture gets the full time to settle.
  action.settleDeadline = 0;
  const [x, y] = centreOf(rectOf(part));
  return { x, y };
}

/**
 * The boxes around a field, from the inside outwards, that are not much higher than it is.
 * @param {Element} field
 */
export function wrappersOf(field) {
  const maxHeight = 3 * heightOf(rectOf(field)) + 30;
  const wrappers = [];
  for (let box = parentOf(field); box && wrappers.length < MAX_WRAPPERS; box = parentOf(box)) {
    if (wrappers.length && heightOf(rectOf(box)) > maxHeight) break;
    wrappers.push(box);
  }
  return wrappers;
}

/**
 * The text fields on the field's own line, from left to right and with it, as far out as its wrappers go.
 * @param {Element} field
 */
export function fieldsInLineWith(field) {
  const own = rectOf(field);
  const [, middle] = centreOf(own);
  const inside = wrappersOf(field).at(-1)?.querySelectorAll("input, [contenteditable]") ?? [field];
  // The parts of an empty date are all transparent until one has the focus.
  const opacityProperty = field.checkVisibility({ opacityProperty: true });
  return [...inside].filter((other) => {
    const rect = rectOf(other);
    const isInLine = rect.top < middle && rect.bottom > middle && heightOf(rect) > 2;
    return isInLine && hasArea(rect) && takesText(other) && other.checkVisibility({ opacityProperty });
  });
}
