// Reports the tree to the executor, as the rows that differ from the last report. document.py reads them.

import { heightOf, intersect, sameRect, viewport, widthOf } from "../dom/geometry.js";
import { asksBeforeLeaving } from "../dom/listeners.js";
import { stringify } from "../dom/natives.js";
import { jsonArray } from "../dom/strings.js";
import { focusedElement } from "../dom/traversal.js";
import { isBusy } from "../effects/idle.js";
import { buildTree } from "./build.js";
import { placeOfFrame, TOP_PLACE, transformRect } from "./frames.js";
import { flatten } from "./item.js";
import { markBlocked } from "./modals.js";
import { DOCUMENT_TOKEN, idOf, knownItems, nearestItem, setKnownItems } from "./registry.js";
import { walk } from "./walk-state.js";

/** @import { FramePlace, Transform } from "./frames.js" */
/** @import { Item } from "./item.js" */

/**
 * @typedef {object} SnapshotRequest
 * @property {string} since The token and version of the snapshot that the executor holds.
 * @property {number} limit The `max_nodes` option.
 * @property {FramePlace | null} place Null for the top document.
 */

let version = 0;
/** @type {number[]} */
let lastOrder = [];
let lastTransform = "";

/**
 * JSON text of `[facts, changed rows, moved rows, order, frames]`.
 * A moved row has only an id, a box and states. The order is null if it has not changed.
 * @param {SnapshotRequest} request
 */
export function takeSnapshot({ since, limit, place }) {
  const { transform, states, visible: visibleInFrame } = place ?? TOP_PLACE;
  const visible = intersect(visibleInFrame, viewport());
  const root = document.documentElement;
  const items = root ? flatten(buildTree(root, { visible, states, limit })) : [];
  if (root) markBlocked(items);
  const sendsAll = since !== `${DOCUMENT_TOKEN} ${version}` || lastTransform !== String(transform);

  /** @type {Map<number, Item>} */
  const itemsById = new Map();
  const changedRows = [];
  const movedRows = [];
  const frames = [];
  for (const item of items) {
    item.id = idOf(item.element, item.run);
    itemsById.set(item.id, item);
    if (item.children) for (const child of item.children) child.parentId = item.id;
    if (item.role === "iframe") frames.push(jsonArray([item.id, stringify(placeOfFrame(item, transform, visible))]));
    const old = sendsAll ? undefined : knownItems.get(item.id);
    if (!old || !sameContent(old, item))
      changedRows.push(`[${positionFields(item, transform)},${contentFields(item)}]`);
    else if (old.states !== item.states || !sameRect(old.rect, item.rect))
      movedRows.push(`[${positionFields(item, transform)}]`);
  }
  const order = items.map((item) => item.id);
  const isReordered =
    sendsAll || order.length !== lastOrder.length || order.some((id, index) => id !== lastOrder[index]);

  setKnownItems(itemsById);
  lastOrder = order;
  lastTransform = String(transform);
  version += 1;
  return jsonArray([
    stringify(documentFacts()),
    jsonArray(changedRows),
    jsonArray(movedRows),
    isReordered ? jsonArray(order) : "null",
    jsonArray(frames),
  ]);
}

/**
 * @param {Item} a
 * @param {Item} b
 */
function sameContent(a, b) {
  return (
    a.role === b.role &&
    a.name === b.name &&
    a.value === b.value &&
    a.parentId === b.parentId &&
    a.aliases === b.aliases &&
    a.options === b.options &&
    a.kind === b.kind &&
    a.level === b.level &&
    a.url === b.url
  );
}

/**
 * @param {Item} item
 * @param {Transform} transform
 */
function positionFields(item, transform) {
  const rect = transformRect(transform, item.rect);
  const box = [rect.left, rect.top, widthOf(rect), heightOf(rect)];
  return `${item.id},${box.map(Math.round).join(",")},${item.states}`;
}

/** @param {Item} item */
function contentFields(item) {
  const texts = [item.role, item.name, item.value, item.aliases, item.options, item.kind, item.url];
  return `${item.parentId},${texts.map((text) => stringify(text && text.toWellFormed())).join(",")},${item.level}`;
}

function documentFacts() {
  return {
    token: DOCUMENT_TOKEN,
    version,
    title: document.title.toWellFormed(),
    width: innerWidth,
    height: innerHeight,
    focused: nearestItem(focusedElement())?.id ?? 0,
    busy: isBusy(),
    truncated: !!walk?.truncated,
    density: devicePixelRatio,
    asksBeforeLeaving: asksBeforeLeaving(),
  };
}
