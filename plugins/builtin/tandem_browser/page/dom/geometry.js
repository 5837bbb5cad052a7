// Rectangles, in CSS pixels from the top left corner of the viewport.

/** @typedef {{ left: number, top: number, right: number, bottom: number }} Rect */
/** @typedef {{ x: number, y: number }} Point */
/** @typedef {"above" | "below" | "left" | "right"} Side */

/**
 * @typedef {object} Axis
 * @property {"top" | "left"} start
 * @property {"bottom" | "right"} end
 * @property {[Side, Side]} sides What its two ends are called.
 */

/** @type {Axis} */
export const VERTICAL = { start: "top", end: "bottom", sides: ["above", "below"] };
/** @type {Axis} */
export const HORIZONTAL = { start: "left", end: "right", sides: ["left", "right"] };

export const EVERYWHERE = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
export const NOWHERE = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };

/**
 * A plain copy of the bounding box, because each read of a DOMRect's side is a call into the browser.
 * @param {Element | Range} target
 * @returns {Rect}
 */
export function rectOf(target) {
  const { left, top, right, bottom } = target.getBoundingClientRect();
  return { left, top, right, bottom };
}

export const viewport = () => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });

/** @param {Rect} rect */
export const widthOf = (rect) => rect.right - rect.left;

/** @param {Rect} rect */
export const heightOf = (rect) => rect.bottom - rect.top;

/**
 * @param {Rect} rect
 * @param {Axis} axis
 */
export const lengthOf = (rect, axis) => rect[axis.end] - rect[axis.start];

/** @param {Rect} rect */
export const hasArea = (rect) => rect.right - rect.left > 0 && rect.bottom - rect.top > 0;

/**
 * @param {Rect} rect
 * @returns {[x: number, y: number]}
 */
export function centreOf(rect) {
  return [(rect.left + rect.right) / 2, (rect.top + rect.bottom) / 2];
}

/**
 * @param {Rect} a
 * @param {Rect} b
 */
export const overlaps = (a, b) => a.right > b.left && a.left < b.right && a.bottom > b.top && a.top < b.bottom;

/**
 * @param {Rect} rect
 * @param {number} x
 * @param {number} y
 */
export const containsPoint = (rect, x, y) => rect.right > x && rect.left < x && rect.bottom > y && rect.top < y;

/**
 * @param {Rect} a
 * @param {Rect} b
 */
export const sameRect = (a, b) => a.left === b.left && a.top === b.top && a.right === b.right && a.bottom === b.bottom;

/**
 * @param {Rect} a
 * @param {Rect} b
 */
export function intersect(a, b) {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  };
}

/**
 * @param {Rect} a
 * @param {Rect} b
 */
export function union(a, b) {
  return {
    left: Math.min(a.left, b.left),
    top: Math.min(a.top, b.top),
    right: Math.max(a.right, b.right),
    bottom: Math.max(a.bottom, b.bottom),
  };
}

/** One range serves every measurement of text, because each live range slows the page's changes to the DOM. */
export const sharedRange = document.createRange();
