// Finds a point at which the pointer reaches a target, scrolling to it if need be.

import { hasArea, heightOf, intersect, overlaps, sameRect, sharedRange, viewport, widthOf } from "../dom/geometry.js";
import { nextFrame, now } from "../dom/natives.js";
import { contains, elementAt } from "../dom/traversal.js";
import { animatedElementOf, runningAnimations } from "../effects/animations.js";
import { surfaceOf } from "../tree/item.js";
import { labelsOf } from "../tree/names/labels.js";
import { knownItems } from "../tree/registry.js";
import { CHECKABLE_ROLES } from "../tree/roles.js";
import { clientRectsOf, describeObstacle, hitsAnyPart, hitsField, hitsItem } from "./hit-test.js";
import { Refusal } from "./refusal.js";
import { currentItemOf, requireEnabled } from "./target.js";

/** @import { Point, Rect } from "../dom/geometry.js" */
/** @import { Item } from "../tree/item.js" */
/** @import { HitTest } from "./hit-test.js" */
/** @import { Target } from "./target.js" */

/**
 * @typedef {object} LocateOptions
 * @property {boolean} [enabled] Refuse a target that is disabled. The default is true.
 * @property {boolean} [scroll] Scroll if need be. The default is true.
 * @property {boolean} [centre] Scroll it to the middle even if it can be reached where it is.
 * @property {HitTest} [hitTest]
 */

const MAX_MOVING_MS = 1000;
const MAX_RECTS = 4;

/** The points of a rectangle to try, as shares of its width and height. */
const TRIAL_POINTS = [
  [0.5, 0.5],
  [0.25, 0.5],
  [0.75, 0.5],
  [0.05, 0.5],
  [0.95, 0.5],
  [0.5, 0.15],
  [0.1, 0.15],
  [0.9, 0.15],
  [0.5, 0.85],
  [0.1, 0.85],
  [0.9, 0.85],
];

/**
 * The middle of the screen is clear of sticky headers and footers, and the edges are clear of a floating box.
 * @type {ScrollLogicalPosition[]}
 */
const SCROLL_POSITIONS = ["center", "end", "start"];

/**
 * The target's item as it is now, and a point of it.
 * @param {Target} target
 * @param {LocateOptions} [options]
 */
export async function locate(target, { enabled = true, scroll = true, centre = false, hitTest = hitsItem } = {}) {
  let item = currentItemOf(target);
  const seen = knownItems.get(target.number);
  if (!seen || !sameRect(item.rect, seen.rect) || isAnimated(item)) {
    await waitUntilStill(item);
    item = currentItemOf(target);
  }
  if (enabled) requireEnabled(item);

  let { point, obstacle } = centre ? { point: null, obstacle: null } : findPoint(item, hitTest);
  for (const position of scroll ? SCROLL_POSITIONS : []) {
    if (point) break;
    scrollIntoView(item, position);
    await nextFrame();
    item = currentItemOf(target);
    const attempt = findPoint(item, hitTest);
    point = attempt.point;
    // What covers it in the middle of the screen is the best one to name.
    if (attempt.obstacle && (position === "center" || !obstacle)) obstacle = attempt.obstacle;
  }
  if (point) return { item, point };
  if (item.kind === "drawn") throw new Refusal("is drawn on a canvas, at a place that is not known");
  if (!obstacle) throw new Refusal("cannot be scrolled into view");
  if (contains(obstacle, item.element)) throw new Refusal("does not take clicks");
  throw new Refusal(`is covered by ${describeObstacle(obstacle)}`);
}

/**
 * The item of a field that is about to get the focus, once it is in view and not covered.
 * @param {Target} target
 */
export async function locateField(target) {
  const { item } = await locate(target, { hitTest: hitsField });
  return item;
}

/**
 * A point that reaches the item, or else what is in the way.
 * @param {Item} item
 * @param {HitTest} hitTest
 * @returns {{ point: Point | null, obstacle: Element | null }}
 */
function findPoint(item, hitTest) {
  const isNativeCheckable = item.element.localName === "input" && CHECKABLE_ROLES.has(item.role);
  const labelRects = isNativeCheckable ? labelsOf(item.element).flatMap((label) => [...label.getClientRects()]) : [];
  let obstacle = null;
  for (const rect of [...titleRectsOf(item, hitTest), ...clientRectsOf(item).slice(0, MAX_RECTS), ...labelRects]) {
    for (const point of trialPointsIn(intersect(rect, viewport()))) {
      const hit = elementAt(point.x, point.y);
      if (hit && hitTest(item, hit)) return { point, obstacle: null };
      obstacle ??= hit;
    }
  }
  return { point: null, obstacle };
}

/**
 * The place to try first. An entry may hold other things that take clicks, and a row may react to hover only on its
 * words.
 * @param {Item} item
 * @param {HitTest} hitTest
 */
function titleRectsOf(item, hitTest) {
  if (item.title) return clientRectsOf(item.title).slice(0, 1);
  const words = hitTest === hitsAnyPart ? item.textNodes?.[0] : null;
  if (!words) return [];
  sharedRange.selectNode(words);
  return [...sharedRange.getClientRects()].slice(0, 1);
}

/** @param {Rect} rect */
function trialPointsIn(rect) {
  if (!hasArea(rect)) return [];
  // Events carry whole pixels, but rounding could miss a very small target.
  const isTiny = Math.min(widthOf(rect), heightOf(rect)) <= 4;
  return TRIAL_POINTS.map(([across, down]) => {
    const x = rect.left + widthOf(rect) * across;
    const y = rect.top + heightOf(rect) * down;
    return isTiny ? { x, y } : { x: Math.round(x), y: Math.round(y) };
  });
}

/** @param {Item} item */
const isAnimated = (item) =>
  runningAnimations().some((animation) => contains(animatedElementOf(animation) ?? null, item.element));

/**
 * What never comes to rest may still be clicked, since the press is checked as it lands.
 * @param {Item} item
 */
async function waitUntilStill(item) {
  const deadline = now() + MAX_MOVING_MS;
  let [before] = clientRectsOf(item);
  while (now() < deadline) {
    await nextFrame();
    const [after] = clientRectsOf(item);
    if (!after || (before && sameRect(before, after) && !isAnimated(item))) return;
    before = after;
  }
}

/**
 * @param {Item} item
 * @param {ScrollLogicalPosition} block
 */
function scrollIntoView(item, block) {
  const element = item.firstText ? (item.firstText.parentElement ?? item.element) : surfaceOf(item);
  element.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
  // A run of text may lie anywhere in a tall element.
  const [rect] = clientRectsOf(item);
  if (rect && !overlaps(rect, viewport())) scrollBy({ top: rect.top - innerHeight / 2, behavior: "instant" });
}
