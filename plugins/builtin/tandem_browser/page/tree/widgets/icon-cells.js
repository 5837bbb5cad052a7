// A table often shows a value as nothing but an icon: a tick, a cross, a padlock or a coloured dot. Such a cell is not
// empty.

import { hasArea, heightOf, rectOf, widthOf } from "../../dom/geometry.js";
import { styleOf } from "../../dom/natives.js";
import { classOf } from "../../dom/traversal.js";
import { createItem } from "../item.js";
import { iconNames, markOf, wordsOfIdentifier } from "../names/icons.js";

/** @import { Item } from "../item.js" */
/** @import { Scope } from "../scope.js" */

const MAX_ICON_SIZE = 40;
const TRANSPARENT = "rgba(0, 0, 0, 0)";
const UNKNOWN_ICON = "icon";

/**
 * If a cell's items say nothing, and it shows icons, return named pictures in their place.
 * @param {Element} cell
 * @param {Item[]} items
 * @param {Scope} scope
 */
export function withIconsNamed(cell, items, scope) {
  if (items.some((item) => item.name || item.operable || item.children || item.role !== "img")) return items;
  const pictures = iconsIn(cell).map((icon) => {
    const picture = createItem(icon, "img", rectOf(icon), scope);
    picture.name = markOf(icon) || iconNames(icon)[0] || wordsOfIdentifier(classOf(icon.parentElement ?? icon));
    picture.name ||= UNKNOWN_ICON;
    picture.kind = "icon";
    return picture;
  });
  return pictures.length ? pictures : items;
}

/**
 * @param {Element} element
 * @returns {Element[]}
 */
function iconsIn(element) {
  const shown = [...element.children].filter((child) =>
    child.checkVisibility({ opacityProperty: true, visibilityProperty: true }),
  );
  return shown.flatMap((child) => (isIcon(child) ? [child] : iconsIn(child)));
}

/** @param {Element} element */
function isIcon(element) {
  const isPicture = element.localName === "svg" || element.localName === "img";
  if (!isPicture && element.firstElementChild) return false;
  const rect = rectOf(element);
  if (!hasArea(rect) || Math.max(widthOf(rect), heightOf(rect)) > MAX_ICON_SIZE) return false;
  const { backgroundColor, backgroundImage } = styleOf(element);
  const isPainted = backgroundColor !== TRANSPARENT || backgroundImage !== "none";
  return isPicture || isPainted || styleOf(element, "::before").content !== "none";
}
