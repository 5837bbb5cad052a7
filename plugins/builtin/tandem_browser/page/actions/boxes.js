// One-time codes that are typed into a row of boxes, one character each.

import { heightOf, rectOf, widthOf } from "../dom/geometry.js";
import { nextFrame } from "../dom/natives.js";
import { focusedElement } from "../dom/traversal.js";
import { fieldsInLineWith } from "./parts.js";

const MIN_BOXES = 4;
const MAX_WIDTH_TO_HEIGHT = 2;

/**
 * Whether the field takes one character, or looks as if it did: narrow, and in a row of its like.
 * @param {Element} field
 */
export function isBox(field) {
  if (field.maxLength === 1) return true;
  const rect = rectOf(field);
  if (field.localName !== "input" || widthOf(rect) > MAX_WIDTH_TO_HEIGHT * heightOf(rect)) return false;
  const alike = fieldsInLineWith(field).filter((other) => Math.abs(widthOf(rectOf(other)) - widthOf(rect)) <= 2);
  return alike.length >= MIN_BOXES;
}

/**
 * Get ready for the next character. Most pages pass the focus on, some only with the next frame, and some not at all.
 * @param {Element | null} last The box that took the last character.
 */
export async function nextBox(last) {
  if (last === focusedElement()) await nextFrame();
  if (last?.maxLength === 1 && last === focusedElement()) {
    const boxes = fieldsInLineWith(last).filter((box) => box.maxLength === 1);
    const next = boxes[boxes.indexOf(last) + 1];
    next?.focus({ preventScroll: true });
  }
  const box = focusedElement();
  if (box !== last && box instanceof HTMLInputElement) box.select();
}
