// Virtual lists and grids, which draw only the items near the screen.
//
// Nearly all keep room for the missing items, so that the scroll bar is as long as the whole list. That room is a gap,
// out of view, which a "spacer" element has been sized to hold open.

import { lengthOf, rectOf, union, VERTICAL } from "../../dom/geometry.js";
import { listensForWheel, scrollListenersOf } from "../../dom/listeners.js";
import { styleOf } from "../../dom/natives.js";
import { closest, contains, parentOf, shadowOf } from "../../dom/traversal.js";
import { STATE } from "../../python.js";
import { hasState, sortByPosition } from "../item.js";
import { commonContainer, isBlankTablePart, markListIncomplete } from "./lists.js";
import { contentSpanOf } from "./scrollers.js";

/** @import { Axis, Rect, Side } from "../../dom/geometry.js" */
/** @import { Item } from "../item.js" */
/** @import { Scroller, Span } from "./scrollers.js" */

const DEFAULT_ROW_PITCH = 40;
const NARROW_COLUMN = 40;
const MIN_GAP = 12;
const MAX_GAP_IN_VIEW = 80;

/**
 * @param {Scroller} scroller
 * @param {Axis} axis
 * @param {Item[]} roots
 */
export function markVirtualList(scroller, axis, roots) {
  const pieces = piecesOf(scroller.items, axis, lengthOf(scroller.rect, axis));
  if (!pieces.length) return;
  const content = contentSpanOf(scroller, axis);
  const span = axis === VERTICAL ? content : withoutPinnedColumns(content, pieces, scroller.rect);
  for (const gap of gapsBetween(pieces, axis, span)) {
    const drawn = drawnRowsBeside(gap, pieces, scroller, axis);
    const container = drawn && commonContainer(drawn, roots);
    if (!container) continue;
    const viewMiddle = (scroller.rect[axis.start] + scroller.rect[axis.end]) / 2;
    const liesBeforeView = (gap.start + gap.end) / 2 < viewMiddle;
    markListIncomplete(container, drawn, axis.sides[liesBeforeView ? 0 : 1]);
    if (axis === VERTICAL && !scroller.isPage) {
      for (const side of sidesOutOfView(scroller)) markListIncomplete(container, drawn, side);
    }
    if (container.children) sortByPosition(container.children);
  }
}

/**
 * A pinned column stays in view, and leaves its own place at the edge of the content empty.
 * @param {Span} content
 * @param {Item[]} pieces
 * @param {Rect} view
 * @returns {Span}
 */
function withoutPinnedColumns(content, pieces, view) {
  const pinned = pieces.filter((piece) => piece.kind === "pinned").map((piece) => piece.rect);
  const middle = (view.left + view.right) / 2;
  const atLeft = pinned.filter((rect) => rect.left < middle).map((rect) => rect.right - view.left);
  const atRight = pinned.filter((rect) => rect.left >= middle).map((rect) => view.right - rect.left);
  /** @param {number[]} widths */
  const widest = (widths) => widths.reduce((a, b) => Math.max(a, b), 0);
  return { start: content.start + widest(atLeft), end: content.end - widest(atRight) };
}

/**
 * A list that estimates its rows' heights may keep no room for the last few. Its end is certain only in view.
 * @param {Scroller} scroller
 */
function sidesOutOfView(scroller) {
  const content = contentSpanOf(scroller, VERTICAL);
  /** @type {Side[]} */
  const sides = [];
  if (content.start < scroller.rect.top - MIN_GAP) sides.push("above");
  if (content.end > scroller.rect.bottom + MIN_GAP) sides.push("below");
  return sides;
}

/**
 * The items that fill a scroller. One that is longer than the view may be mostly blank, so its children stand for it.
 * @param {Item[]} items
 * @param {Axis} axis
 * @param {number} viewLength
 * @param {Item[]} [into]
 */
function piecesOf(items, axis, viewLength, into = []) {
  for (const item of items) {
    const isLong = lengthOf(item.rect, axis) >= viewLength;
    const isEmptyBox = item.role === "generic" && !item.children && !item.name;
    if (item.children && isLong && !hasState(item, STATE.scrollable)) piecesOf(item.children, axis, viewLength, into);
    else if (!isBlankTablePart(item) && !(isLong && isEmptyBox)) into.push(item);
  }
  return into;
}

/**
 * The stretches that no piece covers, and that are long enough to hold one more.
 * @param {Item[]} pieces
 * @param {Axis} axis
 * @param {Span} content
 */
function gapsBetween(pieces, axis, content) {
  const rects = pieces.map((piece) => piece.rect).sort((a, b) => a[axis.start] - b[axis.start]);
  /** @type {Span[]} */
  const gaps = [];
  const pitches = [];
  let coveredTo = content.start;
  let previousRowStart = null;
  for (const rect of rects) {
    const start = rect[axis.start];
    const beginsRow = start >= coveredTo - 1;
    if (beginsRow) {
      if (previousRowStart !== null) pitches.push(start - previousRowStart);
      previousRowStart = start;
    }
    if (start > coveredTo) gaps.push({ start: coveredTo, end: start });
    coveredTo = Math.max(coveredTo, rect[axis.end]);
  }
  gaps.push({ start: coveredTo, end: content.end });
  pitches.sort((a, b) => a - b);
  const medianPitch = pitches[Math.floor((pitches.length - 1) / 2)] ?? DEFAULT_ROW_PITCH;
  // Rows are mostly of one height, but one column may be much narrower than the others.
  const pitch = axis === VERTICAL ? medianPitch : Math.min(medianPitch, NARROW_COLUMN);
  return gaps.filter(({ start, end }) => end - start >= Math.max(pitch * 0.9, MIN_GAP));
}

/**
 * The rows that are drawn, if the gap is room for those that are not. Otherwise null.
 * @param {Span} gap
 * @param {Item[]} pieces
 * @param {Scroller} scroller
 * @param {Axis} axis
 */
function drawnRowsBeside(gap, pieces, scroller, axis) {
  const { element, rect, isPage } = scroller;
  const viewLength = lengthOf(rect, axis);
  const gapLength = gap.end - gap.start;
  // A virtual list fills its view, except for a moment after a long jump.
  const lengthInView = Math.min(gap.end, rect[axis.end]) - Math.max(gap.start, rect[axis.start]);
  const mayFollowJump = !isPage && gapLength >= viewLength * 3;
  if (lengthInView > Math.min(MAX_GAP_IN_VIEW, gapLength / 2) && !mayFollowJump) return null;

  const spacer = findSpacer(isPage ? document.body : element, gap, axis, viewLength);
  if (!spacer || !isSizedByScript(spacer, scroller, axis)) return null;
  const drawn = piecesAround(spacer, pieces);
  const isList = drawn.length > 1 || (drawn.length === 1 && hasState(drawn[0], STATE.multiline));
  if (!isList) return null;

  // A few lines in a tall box are not a virtual list.
  /** @param {Item} piece */
  const liesBeforeGap = (piece) => piece.rect[axis.start] < gap.start;
  const firstGroup = drawn.filter((piece) => liesBeforeGap(piece) === liesBeforeGap(drawn[0]));
  const filled = firstGroup.map((piece) => piece.rect).reduce(union);
  return lengthInView > 0 && lengthOf(filled, axis) < viewLength / 2 ? null : drawn;
}

/** @param {Element} element */
const isEmpty = (element) =>
  !/\S/.test(element.textContent) && !element.querySelector("img, svg, canvas, iframe, input, button");

/** @param {Element} element */
const filledChildrenOf = (element) => [...element.children].filter((child) => !isEmpty(child));

/** @param {Element} element */
function isOutOfFlow(element) {
  const style = styleOf(element);
  return style.position === "absolute" || style.transform !== "none";
}

/**
 * @param {Element} element
 * @param {Axis} axis
 */
function hasInlineSize(element, axis) {
  const properties = axis === VERTICAL ? /height|padding|margin/ : /width|padding|margin/;
  return properties.test(element.getAttribute("style") ?? "");
}

/**
 * The element in `outer` that holds a gap open: an oversized box around the items, or an empty one beside them.
 * @param {Element} outer
 * @param {Span} gap
 * @param {Axis} axis
 * @param {number} viewLength
 * @returns {Element | null}
 */
function findSpacer(outer, gap, axis, viewLength) {
  const quarter = (gap.end - gap.start) / 4;
  /** @param {Rect} rect */
  const reachesMiddleOfGap = (rect) => rect[axis.end] > gap.start + quarter && rect[axis.start] < gap.end - quarter;
  const children = [...(shadowOf(outer) ?? outer).children];
  for (const child of children) {
    const rect = rectOf(child);
    const length = lengthOf(rect, axis);
    const coversGap = reachesMiddleOfGap(rect) && length >= quarter * 2;
    if (coversGap && isEmpty(child) && (hasInlineSize(child, axis) || length > viewLength)) return child;
    // A wrapper may be no larger than the view, and let the list overflow it.
    const mayBeWrapper = children.length <= 3 && styleOf(child).overflow === "visible";
    const inner = (coversGap || mayBeWrapper) && findSpacer(child, gap, axis, viewLength);
    if (inner) return inner;
    if (coversGap && length > viewLength) {
      const content = filledChildrenOf(child);
      if (content.length && !content.some((part) => reachesMiddleOfGap(rectOf(part)))) return child;
    }
  }
  return null;
}

/**
 * Whether a script keeps the room, and not a layout that stretches a column or leaves space for the look.
 * @param {Element} spacer
 * @param {Scroller} scroller
 * @param {Axis} axis
 */
function isSizedByScript(spacer, { element, isPage }, axis) {
  if (!isPage && (scrollListenersOf(element).length || listensForWheel(element))) return true;
  const list = isEmpty(spacer) ? parentOf(spacer) : spacer;
  if (!list || list === document.body) return false;
  const rows = filledChildrenOf(list);
  if (!rows.length) return false;
  if (rows.every(isOutOfFlow)) return true;
  return hasInlineSize(spacer, axis) && rows.every((row) => row.localName === rows[0].localName);
}

/**
 * The pieces in the spacer or, if it is empty, in the nearest element around it that has any.
 * @param {Element} spacer
 * @param {Item[]} pieces
 */
function piecesAround(spacer, pieces) {
  const list = closest(spacer, (element) => pieces.some((piece) => contains(element, piece.element)));
  return pieces.filter((piece) => contains(list, piece.element));
}
