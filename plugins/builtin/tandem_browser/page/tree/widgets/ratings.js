// A row of stars is a group of radio buttons that are called 1, 2, 3 and so on, however it is drawn.

import { widthOf } from "../../dom/geometry.js";
import { classOf } from "../../dom/traversal.js";
import { STATE } from "../../python.js";
import { flatten, hasState, setAliases } from "../item.js";
import { CHECK_STATES } from "../states.js";

/** @import { Container, Item } from "../item.js" */

const RATING_CLASS = /(^|[\s_-])(rate|rating)(-root)?(\s|$)/i;
const FILLED_CLASS = /(^|[\s_-])(active|filled|full|selected|checked|on)(\s|$)/i;
const NUMBER = /\d+(\.\d+)?/;
const MIN_STARS = 3;
const MAX_STARS = 20;
const MAX_STAR_WIDTH = 64;

/**
 * If the container is a rating, make it a group of numbered stars.
 * @param {Container} item
 */
export function noteRating(item) {
  if (item.role === "slider" || !RATING_CLASS.test(classOf(item.element))) return;
  const stars = starsIn(item);
  if (stars.length < MIN_STARS || stars.length > MAX_STARS) return;
  // Some libraries call every filled star checked. Only the last is the choice.
  const last = stars.findLast(isFilled);
  const isHalfFilled = !!item.element.querySelector("[class*='-half']");
  for (const [index, star] of stars.entries()) {
    const ownName = star.name;
    star.role = "radio";
    star.name = NUMBER.exec(ownName)?.[0] ?? String(index + 1);
    star.states &= ~(CHECK_STATES | STATE.selected);
    star.states |= star === last && !isHalfFilled ? STATE.checked : STATE.unchecked;
    setAliases(star, [`${star.name} stars`, `${star.name} star`, "star", ownName]);
  }
  item.role = "radiogroup";
  item.states &= ~STATE.clickable;
  item.children = stars;
  if (last) item.value = String(Number(last.name) - (isHalfFilled ? 0.5 : 0));
}

/**
 * Empty if the container holds words, or anything wider than a star.
 * @param {Container} item
 */
function starsIn(item) {
  const leaves = flatten(item.children).filter((inner) => !inner.children);
  if (leaves.some((leaf) => leaf.role === "text" || widthOf(leaf.rect) > MAX_STAR_WIDTH)) return [];
  const radios = leaves.filter((leaf) => leaf.role === "radio");
  // A radio button that takes the rating back is not drawn.
  if (radios.length) return radios.filter((radio) => !/^0($|\s)|^empty$/i.test(radio.name));
  const isDrawnStar = (/** @type {Item} */ leaf) => hasState(leaf, STATE.clickable) && !/[\p{L}\d]/u.test(leaf.name);
  return leaves.every(isDrawnStar) ? leaves : [];
}

/** @param {Item} star */
const isFilled = (star) =>
  star.role === "radio" ? hasState(star, STATE.checked) : FILLED_CLASS.test(classOf(star.element));
