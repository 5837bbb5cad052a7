// Getting ready for a click, a hover or a drag. The executor then moves the real pointer.

import { nextFrame } from "../dom/natives.js";
import { elementAt } from "../dom/traversal.js";
import { beginAction } from "../effects/action.js";
import { matrixOfFrame, toTransform, transformPoint } from "../tree/frames.js";
import { knownItems } from "../tree/registry.js";
import { describeObstacle, hitsAnyPart, hitsField, hitsItem } from "./hit-test.js";
import { leaveField, maySendTypedText } from "./leave-field.js";
import { locate } from "./locate.js";
import { armGuard } from "./press-guard.js";
import { Refusal } from "./refusal.js";

/** @import { Point } from "../dom/geometry.js" */
/** @import { LocateOptions } from "./locate.js" */
/** @import { Target } from "./target.js" */

/**
 * @typedef {object} AimRequest
 * @property {Target} target
 * @property {boolean} press Whether a press will follow.
 * @property {boolean} [drags] Whether that press begins a drag.
 * @property {boolean} [field] Whether the target is a field that is about to get the focus.
 * @property {boolean} [hovers] Whether the pointer is only to rest on it.
 * @property {boolean} [framed] Whether this document is in a frame.
 */

/**
 * Begin an action, and return the point for it.
 * @param {AimRequest & LocateOptions} options
 */
export async function aim({ target, press, drags, field, hovers, framed, ...locateOptions }) {
  const hitsControl = hovers ? hitsAnyPart : hitsItem;
  const options = { hitTest: field ? hitsField : hitsControl, ...locateOptions };
  let located = await locate(target, options);
  if (press && !drags && maySendTypedText(located.item, target.number)) {
    const isQuiet = await leaveField(located.item.element);
    if (!isQuiet) throw new Refusal("was not pressed, because the page reacted when the field was left");
    located = await locate(target, options);
  }
  if (framed) await nextFrame();
  beginAction();
  if (press) armGuard(located.item, located.point, drags);
  return located.point;
}

/**
 * Map a point of the frame whose item has the id `number` into this document, which must not cover it there.
 * @param {Point & { number: number, press: boolean }} options
 */
export function aimThroughFrame({ number, x, y, press }) {
  const frame = knownItems.get(number)?.element;
  if (!frame?.isConnected) throw new Refusal("is no longer on the page");
  const { matrix, isExact } = matrixOfFrame(frame);
  if (!isExact) throw new Refusal("lies in a frame that is drawn in perspective, where no point of it is certain");
  const point = transformPoint(toTransform(matrix), x, y);
  const hit = elementAt(point.x, point.y);
  if (!hit) throw new Refusal("cannot be scrolled into view");
  if (hit !== frame) throw new Refusal(`is covered by ${describeObstacle(hit)}`);
  beginAction();
  if (press) armGuard(null, point);
  return point;
}
