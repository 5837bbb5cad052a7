// Where a frame's content lies in the document that holds it. CSS may scale, turn, skew or mirror a frame.

import { centreOf, EVERYWHERE, heightOf, intersect, rectOf, widthOf } from "../dom/geometry.js";
import { styleOf } from "../dom/natives.js";
import { parentOf } from "../dom/traversal.js";
import { STATE } from "../python.js";
import { hasState } from "./item.js";
import { REPLACED_TAGS } from "./roles.js";

/** @import { Rect } from "../dom/geometry.js" */
/** @import { Item } from "./item.js" */

/**
 * The six numbers of a 2D transform, which maps (x, y) to (ax + cy + e, bx + dy + f).
 * @typedef {number[]} Transform
 */

/**
 * What a document's snapshot needs to know about the frame that it is in.
 * @typedef {object} FramePlace
 * @property {Transform} transform From the document's coordinates to the screen's.
 * @property {Rect} visible The part of the document that shows.
 * @property {number} states The states that all its items inherit.
 */

const IDENTITY = [1, 0, 0, 1, 0, 0];

/** JSON has no infinity. */
const OUT_OF_SIGHT = { left: -1e9, top: -1e9, right: -1e9, bottom: -1e9 };

/** @type {FramePlace} */
export const TOP_PLACE = { transform: IDENTITY, visible: EVERYWHERE, states: 0 };

/** @param {DOMMatrix} matrix */
export const toTransform = ({ a, b, c, d, e, f }) => [a, b, c, d, e, f];

/**
 * @param {Transform} transform
 * @param {number} x
 * @param {number} y
 */
export function transformPoint([a, b, c, d, e, f], x, y) {
  return { x: a * x + c * y + e, y: b * x + d * y + f };
}

/**
 * The upright box around the transformed rectangle.
 * @param {Transform} transform
 * @param {Rect} rect
 */
export function transformRect(transform, rect) {
  if (transform === IDENTITY) return rect;
  const { left, top, right, bottom } = rect;
  const corners = [left, right].flatMap((x) => [top, bottom].map((y) => transformPoint(transform, x, y)));
  const xs = corners.map((corner) => corner.x);
  const ys = corners.map((corner) => corner.y);
  return { left: Math.min(...xs), top: Math.min(...ys), right: Math.max(...xs), bottom: Math.max(...ys) };
}

/**
 * What an element's own style does to its shape, as seen on the flat screen.
 * @param {Element} element
 */
function distortionOf(element) {
  const { rotate, scale, transform, display } = styleOf(element);
  if (display === "inline" && !REPLACED_TAGS.has(element.localName)) return new DOMMatrix();
  const functions = [];
  if (rotate !== "none") {
    const axis = rotate.split(" ");
    const angle = axis.pop();
    functions.push(axis.length === 3 ? `rotate3d(${axis}, ${angle})` : `rotate${axis[0] ?? ""}(${angle})`);
  }
  if (scale !== "none") functions.push(`scale(${scale.split(" ").slice(0, 2)})`);
  if (transform !== "none") functions.push(transform);
  const { a, b, c, d } = new DOMMatrix(functions.join(" "));
  return new DOMMatrix([a, b, c, d, 0, 0]);
}

/**
 * The matrix from a frame's coordinates to this document's.
 * `isExact` is false if no 2D transform describes the frame, as under perspective.
 * @param {Element} frame
 */
export function matrixOfFrame(frame) {
  let distortion = new DOMMatrix();
  /** @type {Element | null} */
  let element = frame;
  for (; element; element = parentOf(element)) distortion = distortionOf(element).multiply(distortion);
  const rect = rectOf(frame);
  const style = styleOf(frame);
  const { offsetWidth: width, offsetHeight: height } = /** @type {HTMLElement} */ (frame);
  // Whatever else enlarges it, such as `zoom`, shows in its size.
  const expected = transformRect(toTransform(distortion), { left: 0, top: 0, right: width, bottom: height });
  const zoom = widthOf(rect) / widthOf(expected) || 1;
  const isExact = Math.abs(heightOf(expected) * zoom - heightOf(rect)) <= 2 + height / width;
  const contentLeft = frame.clientLeft + parseFloat(style.paddingLeft);
  const contentTop = frame.clientTop + parseFloat(style.paddingTop);
  // Such a transform keeps the centre of a box at the centre of its outline.
  const matrix = new DOMMatrix()
    .translate(...centreOf(rect))
    .scale(zoom)
    .multiply(distortion)
    .translate(contentLeft - width / 2, contentTop - height / 2);
  return { matrix, isExact };
}

/**
 * The place of a frame in this document, given this document's own transform and visible area.
 * @param {Item} frame
 * @param {Transform} ownTransform
 * @param {Rect} visible
 * @returns {FramePlace}
 */
export function placeOfFrame(frame, ownTransform, visible) {
  const { matrix } = matrixOfFrame(frame.element);
  const inverse = toTransform(matrix.inverse());
  const shows = !hasState(frame, STATE.offscreen) && inverse.every(Number.isFinite);
  return {
    transform: toTransform(new DOMMatrix(ownTransform).multiply(matrix)),
    visible: shows ? transformRect(inverse, intersect(frame.rect, visible)) : OUT_OF_SIGHT,
    states: frame.states & STATE.blocked,
  };
}
