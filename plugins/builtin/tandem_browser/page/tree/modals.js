// Which items lie behind a modal. Most pages make one from a plain element, so this also goes by what covers what.

import { centreOf, containsPoint, intersect, viewport } from "../dom/geometry.js";
import { contains, elementAt, rootOf, shadowOf } from "../dom/traversal.js";
import { STATE } from "../python.js";
import { flatten, hasState, surfaceOf } from "./item.js";
import { walk } from "./walk-state.js";

/** @import { Item } from "./item.js" */
/** @import { Layer } from "./scope.js" */

const MIN_OVERLAY_SHARE = 0.9;

/**
 * Called for each absolute or fixed element.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export function noteOverlay(element, style) {
  // An <svg> has no offset size.
  const { offsetWidth = element.clientWidth, offsetHeight = element.clientHeight } = /** @type {HTMLElement} */ (
    element
  );
  if (offsetWidth < innerWidth * MIN_OVERLAY_SHARE || offsetHeight < innerHeight * MIN_OVERLAY_SHARE) return;
  if (style.pointerEvents !== "none" && style.visibility === "visible") walk.overlays.push(element);
}

/**
 * Give the state `blocked` to what lies behind a modal. `items` is the whole tree, flattened.
 * @param {Item[]} items
 */
export function markBlocked(items) {
  const nativeModal = topmostNativeModal();
  if (nativeModal) {
    blockOutside(nativeModal, items);
  } else if (walk.overlays.length) {
    blockUnderOverlays(items);
  } else {
    const ariaModal = walk.modals.findLast(({ rect }) => containsPoint(rect, ...centreOf(viewport())));
    if (!ariaModal) return;
    // A drop-down that such a modal opens is often added to the end of the page.
    blockOutside(
      ariaModal,
      items.filter((item) => !isInLaterLayer(item, ariaModal)),
    );
  }
  // A container is not blocked if anything in it is free.
  for (const item of items.toReversed()) {
    if (item.children?.some((child) => !hasState(child, STATE.blocked))) item.states &= ~STATE.blocked;
  }
}

/** @param {Item} item */
const visibleCentreOf = (item) => centreOf(intersect(item.rect, viewport()));

/** Everything but the topmost modal <dialog> is inert, so that is the one that a hit test finds. */
function topmostNativeModal() {
  const dialogs = walk.modals.filter(({ element }) => element.localName === "dialog" && element.matches(":modal"));
  return (
    dialogs.findLast((dialog) => contains(dialog.element, elementAt(...visibleCentreOf(dialog)))) ?? dialogs.at(-1)
  );
}

/**
 * @param {Item} item
 * @param {Item} modal
 */
function isInLaterLayer({ layer }, modal) {
  return !!layer.element && !!(modal.element.compareDocumentPosition(layer.element) & Node.DOCUMENT_POSITION_FOLLOWING);
}

/**
 * @param {Item} modal
 * @param {Item[]} items
 */
function blockOutside(modal, items) {
  const inside = new Set(flatten([modal]));
  for (const item of items) {
    if (!inside.has(item)) item.states |= STATE.blocked;
  }
}

/** @param {Item[]} items */
function blockUnderOverlays(items) {
  // A layer is painted as one, so one hit test answers for all that it holds.
  for (const item of items) item.layer.blocked ??= liesUnderOverlay(item);
  for (const item of items) {
    if (isLayerBlocked(item.layer)) item.states |= STATE.blocked;
  }
}

/**
 * A layer that could not be tested is like the one around it, unless it is an overlay itself.
 * @param {Layer | null} layer
 * @returns {boolean}
 */
function isLayerBlocked(layer) {
  if (!layer) return false;
  if (layer.blocked !== undefined) return layer.blocked;
  const isOverlay = !!layer.element && walk.overlays.includes(layer.element);
  return !isOverlay && isLayerBlocked(layer.outer);
}

/**
 * Undefined if a hit test on this item cannot tell.
 * @param {Item} item
 */
function liesUnderOverlay(item) {
  if (item.children || hasState(item, STATE.offscreen)) return undefined;
  const element = surfaceOf(item);
  const topToBottom = rootOf(element).elementsFromPoint(...visibleCentreOf(item));
  const overlayIndex = topToBottom.findIndex((hit) => isOverlayOver(hit, element));
  if (overlayIndex < 0) return false;
  const aboveOverlay = topToBottom.slice(0, overlayIndex);
  return !aboveOverlay.some((hit) => hit === item.layer.element || contains(element, hit));
}

/**
 * Whether `hit` is an overlay that the element is no part of.
 * @param {Element} hit
 * @param {Element} element
 */
function isOverlayOver(hit, element) {
  return walk.overlays.some((overlay) => {
    // A hit test lists an overlay in another shadow tree as its host.
    const isHit = overlay === hit || (shadowOf(hit) && contains(hit, overlay) && !contains(hit, element));
    return isHit && !contains(overlay, element);
  });
}
