// Scrolls a long list from place to place for the executor, which collects its rows. See sweep/scroller.py.

import { heightOf, intersect, rectOf, viewport } from "../dom/geometry.js";
import { nextFrame, now, styleOf } from "../dom/natives.js";
import { closest } from "../dom/traversal.js";
import { frameJobs } from "../effects/hooks/timers.js";
import { liveJobs } from "../effects/jobs.js";
import { lastMutationAt } from "../effects/mutations.js";
import { sleep } from "../effects/sleep.js";
import { knownItems } from "../tree/registry.js";
import { allowsScrolling } from "../tree/scope.js";
import { walk } from "../tree/walk-state.js";
import { Refusal } from "./refusal.js";

const MAX_LOAD_MS = 10_000;
const COUNTDOWN_MS = 250;
const POLL_MS = 20;
const MAX_DRAWING_FRAMES = 10;

/** A timer of up to this length is part of drawing. A longer one mostly waits for the scrolling to end. */
const DRAWING_TIMER_MS = 20;

const pageScroller = () => document.scrollingElement ?? document.documentElement;

/** @type {{ vertical: Element, horizontal: Element | null, startedAt: number }} */
let sweep;

/**
 * The nearest element around this one that scrolls along an axis, by its scroll bar or by script.
 * @param {Element} element
 * @param {boolean} isHorizontal
 */
function scrollerAround(element, isHorizontal) {
  return closest(element, (outer) => {
    const room = isHorizontal ? outer.scrollWidth - outer.clientWidth : outer.scrollHeight - outer.clientHeight;
    if (room <= 1) return false;
    const style = styleOf(outer);
    if (outer === document.body && styleOf(document.documentElement).overflow === "visible") return false;
    if (allowsScrolling(isHorizontal ? style.overflowX : style.overflowY)) return true;
    return walk.scrollers.some((scroller) => scroller.element === outer);
  });
}

/**
 * Find what scrolls the list in which this item is a row or a cell.
 * @param {number} id
 */
export function beginSweep(id) {
  const item = knownItems.get(id);
  if (!item?.element.isConnected) throw new Refusal("it left the page");
  if (item.kind === "drawn") throw new Refusal("it is drawn on a canvas. Scroll to the rows that you need");
  // A cell whose text is cut off may scroll too, but only its own content. A run of text has its parent's element.
  const start = item.firstText ? item.element : (item.element.parentElement ?? item.element);
  sweep = {
    vertical: scrollerAround(start, false) ?? pageScroller(),
    horizontal: scrollerAround(start, true) ?? null,
    startedAt: now(),
  };
  return position();
}

/**
 * Offsets count from the top left, also in a scroller whose own count down from zero.
 * @param {Element} element
 */
function originOf(element) {
  const style = styleOf(element);
  return {
    top: style.flexDirection === "column-reverse" ? element.clientHeight - element.scrollHeight : 0,
    left: style.direction === "rtl" ? element.clientWidth - element.scrollWidth : 0,
  };
}

/** @param {Element} element */
const viewOf = (element) => (element === pageScroller() ? viewport() : rectOf(element));

/** As `Position` in sweep/scroller.py. */
function position() {
  const { vertical, horizontal } = sweep;
  if (!vertical.isConnected) throw new Refusal("it was drawn anew while it was scrolled");
  const view = viewOf(vertical);
  const across = horizontal ? intersect(viewOf(horizontal), view) : view;
  return {
    top: vertical.scrollTop - originOf(vertical).top,
    left: horizontal ? horizontal.scrollLeft - originOf(horizontal).left : 0,
    max_top: vertical.scrollHeight - vertical.clientHeight,
    max_left: horizontal ? horizontal.scrollWidth - horizontal.clientWidth : 0,
    view_top: view.top,
    view_left: across.left,
    view_height: Math.min(heightOf(view), vertical.clientHeight),
    view_width: (horizontal ?? vertical).clientWidth,
  };
}

/**
 * Scroll, and wait until the rows are drawn. With `settle`, wait for all else that the sweep has set off too.
 * @param {{ top: number, left: number, settle: boolean }} request
 */
export async function sweepTo({ top, left, settle }) {
  const { vertical, horizontal } = sweep;
  vertical.scrollTo({ top: top + originOf(vertical).top, behavior: "instant" });
  horizontal?.scrollTo({ left: left + originOf(horizontal).left, behavior: "instant" });
  await framesAreDrawn();
  if (settle) await nextFrame(); // Intersection observers are called after the frame.

  const deadline = now() + MAX_LOAD_MS;
  while (hasWork(settle)) {
    if (now() > deadline) throw new Refusal(`its rows were still loading after ${MAX_LOAD_MS / 1000} s`);
    await sleep(POLL_MS);
    if (settle && !hasWork(settle)) await framesAreDrawn();
  }
  if (settle) await countdownIsOver();
  return position();
}

/** Some lists take no clicks until they have counted a few frames without a scroll. */
async function countdownIsOver() {
  const deadline = now() + COUNTDOWN_MS;
  while (frameJobs.size && now() < deadline) await nextFrame();
}

/** A grid may spread its drawing over several frames. */
async function framesAreDrawn() {
  for (let frames = 0; frames < MAX_DRAWING_FRAMES; frames++) {
    const before = now();
    await nextFrame();
    if (!frameJobs.size || lastMutationAt < before) return;
  }
}

/** @param {boolean} includesTimers */
function hasWork(includesTimers) {
  return liveJobs().some(
    (job) => job.startedAt >= sweep.startedAt && !job.loops && (includesTimers || job.delay <= DRAWING_TIMER_MS),
  );
}

/** How many rows the document's tables have, which is much quicker to count than to read. */
export const countRows = () => document.querySelectorAll("tr:has(> td), [role=row]").length;
