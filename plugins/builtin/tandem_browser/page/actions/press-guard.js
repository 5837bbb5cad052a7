// The page can change between the hit test and the press, not least because the pointer arrived. So the press is
// checked as it lands, and one that would reach something else is kept from the page.

import { containsPoint } from "../dom/geometry.js";
import { listen, now, SCRIPTS_ENABLED } from "../dom/natives.js";
import { wordSet } from "../dom/strings.js";
import { elementAt, focusedElement } from "../dom/traversal.js";
import { action } from "../effects/action.js";
import { LONG_MS } from "../effects/durations.js";
import { clientRectsOf, describeObstacle, hitsItem } from "./hit-test.js";

/** @import { Point } from "../dom/geometry.js" */
/** @import { Item } from "../tree/item.js" */

/**
 * @typedef {object} Guard
 * @property {number} actionId The action that it belongs to.
 * @property {Item | null} item Null if the press is meant for a frame, and must not land in this document.
 * @property {Point} point
 * @property {boolean} isDrag
 * @property {Element | null} focused What had the focus before the press.
 * @property {number} expiresAt
 * @property {"waiting" | "hit" | "missed" | "slipped"} verdict
 * @property {boolean} isReleased
 * @property {string | null} obstacle What a press that missed landed on.
 */

const PRESS_EVENTS = wordSet("pointerdown mousedown pointerup mouseup click auxclick dblclick contextmenu");

/** @type {Guard | null} */
let latestGuard = null;

const currentGuard = () => (latestGuard?.actionId === action.id ? latestGuard : null);

export function watchPresses() {
  for (const type of PRESS_EVENTS) listen(window, type, checkPress);
}

/**
 * Check the current action's press when it comes.
 * @param {Item | null} item
 * @param {Point} point
 * @param {boolean} [isDrag]
 */
export function armGuard(item, point, isDrag = false) {
  latestGuard = {
    actionId: action.id,
    item,
    point,
    isDrag,
    focused: focusedElement(),
    expiresAt: now() + LONG_MS,
    verdict: "waiting",
    isReleased: false,
    obstacle: null,
  };
  watchPresses(); // Again, because `document.open()` drops the window's listeners.
}

/** Stop checking. Returns why the press did not count, or "" if it did. */
export function disarmGuard() {
  const guard = currentGuard();
  latestGuard = null;
  if (guard?.verdict === "missed") return `is covered by ${guard.obstacle}`;
  if (guard?.verdict === "slipped") return "moved while it was pressed";
  // One of the browser's own pop-ups, such as an open list, took the press and closed.
  const neverCame = guard?.verdict === "waiting" && guard.item && SCRIPTS_ENABLED && now() < guard.expiresAt;
  return neverCame ? "did not get the click" : "";
}

/** @param {MouseEvent} event */
function checkPress(event) {
  const guard = currentGuard();
  if (!guard || !event.isTrusted || now() > guard.expiresAt) return;
  if (guard.verdict === "waiting") {
    const hit = elementUnderPress(event, guard.point);
    guard.verdict = guard.item && hitsItem(guard.item, hit) ? "hit" : "missed";
    if (guard.verdict === "missed") guard.obstacle = hit && describeObstacle(hit);
  } else if (guard.verdict === "hit" && event.type === "pointerup" && !guard.isDrag && !guard.isReleased) {
    guard.isReleased = true;
    if (hasSlipped(guard)) guard.verdict = "slipped";
  }
  if (guard.verdict === "hit") return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/**
 * An event rounds its position, so one that is near the aimed point is taken to be there.
 * @param {MouseEvent} event
 * @param {Point} point
 */
function elementUnderPress({ clientX, clientY }, { x, y }) {
  const hasStrayed = Math.hypot(clientX - x, clientY - y) > 2;
  return hasStrayed ? elementAt(clientX, clientY) : elementAt(x, y);
}

/**
 * The press has left a field, which can show a message that pushes the button from under the pointer.
 * @param {Guard} guard
 */
function hasSlipped({ item, point, focused }) {
  const hasLeftField = focused?.matches("input, textarea, select") && !focused.matches(":focus");
  if (!hasLeftField || !item?.element.isConnected || item.firstText) return false;
  const rects = clientRectsOf(item);
  if (!rects.length || rects.some((rect) => containsPoint(rect, point.x, point.y))) return false;
  return !hitsItem(item, elementAt(point.x, point.y));
}
