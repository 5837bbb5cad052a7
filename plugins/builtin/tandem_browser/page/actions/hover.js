// Where to hover so that a hidden control shows, when a step names only the control.

import { centreOf, hasArea, heightOf, rectOf } from "../dom/geometry.js";
import { normalizeSpace } from "../dom/strings.js";
import { closest, contains, elementAt } from "../dom/traversal.js";
import { beginAction } from "../effects/action.js";

/** @import { Point } from "../dom/geometry.js" */

/** A menu's title, a row or a card is no taller than this. */
const MAX_OPENER_HEIGHT = 400;

/** @param {string | null} text */
const fold = (text) => normalizeSpace(text).toLowerCase();

/** @param {Element} element */
function isShown(element) {
  return element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) && hasArea(rectOf(element));
}

/**
 * The innermost elements whose text, label or tooltip this is.
 * @param {string} label
 */
function elementsCalled(label) {
  const wanted = fold(label);
  const found = [...document.querySelectorAll("[aria-label], [title]")].filter(
    (element) => fold(element.getAttribute("aria-label")) === wanted || fold(element.getAttribute("title")) === wanted,
  );
  const walker = document.createTreeWalker(document, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const { data, parentElement } = /** @type {Text} */ (walker.currentNode);
    if (parentElement && data.length >= wanted.length && fold(data) === wanted) found.push(parentElement);
  }
  const distinct = [...new Set(found)];
  return distinct.filter((outer) => !distinct.some((inner) => inner !== outer && outer.contains(inner)));
}

/**
 * A point of the nearest thing that shows around the hidden element with this label.
 * Null unless the page has exactly one such element: of several, the one that showed would seem to be the only one.
 * @param {string} label
 * @returns {Point | null}
 */
export function hoverPoint(label) {
  const [hidden, ...others] = label ? elementsCalled(label) : [];
  if (!hidden || others.length || isShown(hidden) || hidden.closest("select, dialog:not([open])")) return null;
  const opener = closest(hidden, isShown);
  if (!opener || opener === document.body || heightOf(rectOf(opener)) > MAX_OPENER_HEIGHT) return null;
  opener.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  const [x, y] = centreOf(rectOf(opener));
  if (!contains(opener, elementAt(x, y))) return null;
  beginAction();
  return { x, y };
}
