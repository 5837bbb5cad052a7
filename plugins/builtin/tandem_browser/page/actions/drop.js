// Where to let go of what is dragged. People name a column by its title, but the column takes drops below that.

import { centreOf, hasArea, heightOf, intersect, rectOf, viewport } from "../dom/geometry.js";
import { LISTENS, pointerListenersOf } from "../dom/listeners.js";
import { closest, contains, elementAt, parentOf } from "../dom/traversal.js";
import { STATE } from "../python.js";
import { hasState } from "../tree/item.js";
import { allKnownItems } from "../tree/registry.js";
import { CONTROL_ROLES } from "../tree/roles.js";
import { currentItemOf } from "./target.js";

/** @import { Item } from "../tree/item.js" */
/** @import { Target } from "./target.js" */

const DROP_MARGIN = 16;
const MAX_TITLE_MARGIN = 48;
const SEARCH_STEP = 4;
const DROP_ZONE = "[data-rbd-droppable-id], [data-rfd-droppable-id], [data-react-beautiful-dnd-droppable]";

/**
 * A point of the column that `target` is the title of, or null if it is no title.
 * @param {{ source: Target, target: Target }} options
 */
export function dropPoint({ source, target }) {
  const dragged = currentItemOf(source);
  const title = currentItemOf(target);
  const column = columnTitledBy(title, dragged);
  return column && freePointIn(column, title, dragged);
}

/** @param {Element} element */
function namedLeavesIn(element) {
  return allKnownItems().filter((item) => !item.children && item.name && contains(element, item.element));
}

/**
 * Null if the title takes drops itself, or if what is dragged lies in its column or is the title of another.
 * @param {Item} title
 * @param {Item} dragged
 */
function columnTitledBy(title, dragged) {
  const isInteractive = hasState(title, STATE.draggable) || CONTROL_ROLES.has(title.role);
  if (title.children || isInteractive || pointerListenersOf(title.element) & LISTENS.ENTER) return null;
  const minHeight = heightOf(title.rect) + MAX_TITLE_MARGIN;
  const column = closest(title.element, (ancestor) => heightOf(rectOf(ancestor)) > minHeight);
  if (!column || contains(column, dragged.element)) return null;
  const isAtTop = title.rect.top - rectOf(column).top <= MAX_TITLE_MARGIN;
  if (!isAtTop || namedLeavesIn(column)[0]?.element !== title.element) return null;

  const sourceColumn = closest(dragged.element, (ancestor) => parentOf(ancestor) === parentOf(column));
  const sourceTitle = sourceColumn && namedLeavesIn(sourceColumn)[0];
  return sourceTitle && contains(dragged.element, sourceTitle.element) ? null : column;
}

/**
 * A point of the column that is clear of its cards, each of which may take drops of its own.
 * @param {Element} column
 * @param {Item} title
 * @param {Item} dragged
 */
function freePointIn(column, title, dragged) {
  const zones = column.querySelectorAll(DROP_ZONE);
  const zone = zones.length === 1 ? zones[0] : null;
  const area = intersect(rectOf(zone ?? column), viewport());
  if (!hasArea(area)) return null;
  const [x] = centreOf(area);
  const maxCardHeight = heightOf(rectOf(column)) - DROP_MARGIN;
  const cards = namedLeavesIn(column)
    .map((item) => rectOf(item.element))
    .filter((rect) => heightOf(rect) < maxCardHeight);
  const margin = Math.max(DROP_MARGIN, Math.min(heightOf(dragged.rect) / 2, DROP_MARGIN * 2));
  for (let y = Math.max(area.top, title.rect.bottom) + margin; y < area.bottom - SEARCH_STEP; y += SEARCH_STEP) {
    const isFree = cards.every((card) => y < card.top - margin || y > card.bottom + margin);
    if (isFree && contains(column, elementAt(x, y))) return { x, y };
  }
  // A list that marks its drop zone makes room between its cards.
  return zone && { x, y: area.bottom - DROP_MARGIN };
}
