// Canvases that may show text, which the tree cannot hold. One with only lines and shapes has no text to miss.

import { heightOf, widthOf } from "../../dom/geometry.js";
import { INJECTED_LATE, patch, styleOf } from "../../dom/natives.js";

/** @import { Item } from "../item.js" */

/** Fewer letters are an avatar's initials or a count. */
const MIN_LETTERS = 3;
const MIN_TEXT_WIDTH = 40;
const MIN_PICTURE = { width: 150, height: 60 };

/** @type {WeakMap<object, number>} */
const lettersDrawn = new WeakMap();

/** Canvases that were given pixels, in which there may be text. */
const canvasesWithPixels = new WeakSet();

/** @param {object} canvas */
const lettersOn = (canvas) => lettersDrawn.get(canvas) ?? 0;

/**
 * @param {object} canvas
 * @param {number} count
 */
function addLetters(canvas, count) {
  lettersDrawn.set(canvas, lettersOn(canvas) + count);
}

export function hookCanvases() {
  for (const contextType of [window.CanvasRenderingContext2D, window.OffscreenCanvasRenderingContext2D]) {
    for (const name of ["fillText", "strokeText"]) {
      patch(contextType?.prototype, name, (draw, context, args) => {
        // A Chinese or Japanese character counts double, since two make a word.
        addLetters(context.canvas, String(args[0]).replace(/[\u3040-\u9fff]/g, "..").length);
        return draw.apply(context, args);
      });
    }
    for (const name of ["drawImage", "putImageData"]) {
      patch(contextType?.prototype, name, (draw, context, args) => {
        canvasesWithPixels.add(context.canvas);
        addLetters(context.canvas, lettersOn(args[0]));
        return draw.apply(context, args);
      });
    }
  }
  // What WebGL or a worker draws cannot be followed.
  for (const name of ["getContext", "transferControlToOffscreen"]) {
    patch(HTMLCanvasElement.prototype, name, (original, canvas, args) => {
      if (args[0] !== "2d") canvasesWithPixels.add(canvas);
      return original.apply(canvas, args);
    });
  }
}

/** @param {Item} item */
export function mayShowText({ element, rect }) {
  if (lettersOn(element) >= MIN_LETTERS && widthOf(rect) > MIN_TEXT_WIDTH) return true;
  if (!canvasesWithPixels.has(element) && !INJECTED_LATE) return false;
  const style = styleOf(element);
  const isBackdrop = style.pointerEvents === "none" || Number(style.zIndex) < 0 || element.ariaHidden === "true";
  return !isBackdrop && widthOf(rect) >= MIN_PICTURE.width && heightOf(rect) >= MIN_PICTURE.height;
}
