// Where to let go of what is dragged. People name a column by its title, but the column takes drops below that.

const DROP_MARGIN = 16;
const DROPPABLE = "[data-rbd-droppable-id], [data-rfd-droppable-id], [data-react-beautiful-dnd-droppable]";

const leavesIn = (box) => [...known.values()].filter((item) => !item.kids && item.name && holds(box, item.el));

/** The box that an item is the title of, unless the source lies in it or is the title of its like. */
function boxTitledBy(title, source) {
  const isControl = title.states & STATE.draggable || CONTROLS.has(title.role) || handledBy(title.el) & ARRIVE;
  if (title.kids || isControl) return null;
  const height = lengthOf(title.rect, DOWN);
  const box = closest(title.el, (el) => lengthOf(rectOf(el), DOWN) > height + DROP_MARGIN * 3);
  if (!box || holds(box, source.el) || leavesIn(box)[0]?.el !== title.el) return null;
  if (title.rect.top - rectOf(box).top > DROP_MARGIN * 3) return null;
  const sibling = closest(source.el, (el) => parentOf(el) === parentOf(box));
  const first = sibling && leavesIn(sibling)[0];
  return first && holds(source.el, first.el) ? null : box;
}

/** A free point of the box, clear of its cards, each of which may take drops of its own. */
function freePointIn(box, title, source) {
  const marked = box.querySelectorAll(DROPPABLE);
  const area = intersect(rectOf(marked.length === 1 ? marked[0] : box), viewport());
  if (!hasArea(area)) return null;
  const [x] = centreOf(area);
  const taken = leavesIn(box).map((item) => rectOf(item.el));
  const cards = taken.filter((rect) => lengthOf(rect, DOWN) < lengthOf(rectOf(box), DOWN) - DROP_MARGIN);
  const margin = Math.max(DROP_MARGIN, Math.min(lengthOf(source.rect, DOWN) / 2, DROP_MARGIN * 2));
  for (let y = Math.max(area.top, title.rect.bottom) + margin; y < area.bottom - 4; y += 4) {
    const isFree = cards.every((rect) => y < rect.top - margin || y > rect.bottom + margin);
    if (isFree && holds(box, elementAt(x, y))) return { x, y };
  }
  // A list that says where it takes drops makes room between its cards.
  return marked.length === 1 ? { x, y: area.bottom - DROP_MARGIN } : null;
}

Object.assign(calls, {
  /** A point of the column that `target` is the title of, or null if it is none. */
  dropPoint({ source, target }) {
    const [from, title] = [source, target].map(recheck);
    const box = boxTitledBy(title, from);
    return box && freePointIn(box, title, from);
  },
});
