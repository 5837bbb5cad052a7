// A field for several choices or tags is a drawn box that holds a chip for each, and then a bare input.

import { containsPoint, centreOf, rectOf } from "../../dom/geometry.js";
import { styleOf } from "../../dom/natives.js";
import { parentOf } from "../../dom/traversal.js";

const MAX_WRAPPERS = 3;
const MAX_CHIP_DEPTH = 3;
const TRANSPARENT = "rgba(0, 0, 0, 0)";

/**
 * The rectangle of the box in which chips stand before the input. Null if there are none.
 * @param {Element} input
 */
export function rectAroundChips(input) {
  /** @type {Element | null} */
  let wrapper = input;
  for (let depth = 0; wrapper && depth < MAX_WRAPPERS; depth += 1) {
    const before = wrapper.previousElementSibling;
    const box = parentOf(wrapper);
    if (before?.textContent?.trim() && box) {
      const chip = styleOf(input).borderBottomWidth === "0px" ? chipIn(before) : null;
      if (!chip || box.querySelectorAll("input:not([type=hidden]), textarea").length > 1) return null;
      const rect = rectOf(box);
      return containsPoint(rect, ...centreOf(rectOf(chip))) ? rect : null;
    }
    wrapper = box;
  }
  return null;
}

/**
 * The chip that the element is, or starts with. A chip has a colour or a border of its own, and round corners or a button that removes it. A label has neither.
 * @param {Element} element
 */
function chipIn(element) {
  /** @type {Element | null} */
  let layer = element;
  for (let depth = 0; layer && depth < MAX_CHIP_DEPTH; depth += 1) {
    const style = styleOf(layer);
    if (layer.localName === "label" || style.position === "absolute") return null;
    const isDrawn = style.backgroundColor !== TRANSPARENT || style.borderTopWidth !== "0px";
    if (isDrawn)
      return layer.matches("[data-value], :has(svg, button, a, [role=button])") || isRound(style) ? layer : null;
    layer = [...layer.children].find((child) => child.textContent?.trim()) ?? null;
  }
  return null;
}

/** @param {CSSStyleDeclaration} style */
const isRound = (style) => style.borderTopLeftRadius !== "0px" && style.borderTopRightRadius !== "0px";
