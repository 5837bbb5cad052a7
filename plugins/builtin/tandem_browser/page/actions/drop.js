// Where to let go of what is dragged. People name a column by its title, but the column takes drops below that.

import { centreOf, heightOf, intersect, rectOf, viewport, widthOf } from "../dom/geometry.js";
import { LISTENS, pointerListenersOf, takesDrops } from "../dom/listeners.js";
import { closest, contains, elementAt, parentOf } from "../dom/traversal.js";
import { STATE } from "../python.js";
import { hasState } from "../tree/item.js";
import { allKnownItems, knownItemOf } from "../tree/registry.js";
import { CONTROL_ROLES } from "../tree/roles.js";
import { currentItemOf } from "./target.js";

/** @import { Item } from "../tree/item.js" */
/** @import { Target } from "./target.js" */

const DROP_MARGIN = 16;
const MAX_TITLE_MARGIN = 48;
const END_MARGIN = 10;
const SEARCH_STEP = 4;
const DROP_ZONE = "[data-rbd-droppable-id], [data-rfd-droppable-id], [data-react-beautiful-dnd-droppable]";

/**
 * A point of the column that `target` is the title of, or null if it is no title.
 * @param {{ source: Target, target: Target }} options
 */
export function dropPoint({ source, target }) {
  const dragged = currentItemOf(source);
  const destination = currentItemOf(target);
  const title = (!hasState(destination, STATE.draggable) && destination.title) || destination;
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
 * The part of a column that holds its cards: the one that takes drops, or else the tallest one below the title.
 * @param {Element} column
 * @param {Item} title
 */
function cardListOf(column, title) {
  const parts = [...column.querySelectorAll("*")].filter((part) => !contains(part, title.element));
  // The first in the document's order is the outermost, so it is no card.
  const marked = parts.find((part) => part.matches(DROP_ZONE) || (takesDrops(part) && !part.draggable));
  if (marked) return marked;
  const children = parts.filter((part) => parentOf(part) === column);
  const [tallest] = children.sort((a, b) => heightOf(rectOf(b)) - heightOf(rectOf(a)));
  const isCard = tallest && (knownItemOf(tallest)?.states ?? 0) & STATE.draggable;
  return !tallest || isCard || takesDrops(column) ? column : tallest;
}

/**
 * A point of the column that is clear of its cards, each of which may take drops of its own.
 * @param {Element} column
 * @param {Item} title
 * @param {Item} dragged
 */
function freePointIn(column, title, dragged) {
  const list = cardListOf(column, title);
  const area = intersect(rectOf(list), viewport());
  if (widthOf(area) <= 0 || heightOf(area) < 0) return null;
  const [x] = centreOf(area);
  const maxCardHeight = heightOf(rectOf(column)) - DROP_MARGIN;
  const cards = namedLeavesIn(list)
    .map((item) => rectOf(item.element))
    .filter((rect) => heightOf(rect) < maxCardHeight);
  const margin = Math.max(DROP_MARGIN, Math.min(heightOf(dragged.rect) / 2, DROP_MARGIN * 2));
  for (let y = Math.max(area.top, title.rect.bottom) + margin; y < area.bottom - SEARCH_STEP; y += SEARCH_STEP) {
    const isFree = cards.every((card) => y < card.top - margin || y > card.bottom + margin);
    if (isFree && contains(column, elementAt(x, y))) return { x, y };
  }
  // A list that is no larger than its cards makes room at its end.
  return { x, y: area.bottom - Math.min(END_MARGIN, heightOf(area) / 2) };
}
