// Virtual lists and grids, which draw only the items near the screen.
//
// Some say so in ARIA. Nearly all keep room for the missing items, so that the scroll bar is as long as the whole
// list. That room is a blank stretch, out of view, which an element has been sized to hold open.

const DOWN = { start: "top", end: "bottom", sides: ["above", "below"], sizes: /height|padding|margin/ };
const ACROSS = { start: "left", end: "right", sides: ["left", "right"], sizes: /width|padding|margin/ };
const lengthOf = (rect, axis) => rect[axis.end] - rect[axis.start];
const TABLE_ROLES = words("table grid treegrid");
const CELL_ROLES = words("cell gridcell columnheader rowheader");
const MIN_SCROLLER = 40;
const MIN_DRAWN = 2;

/** Where a scroller's content begins and ends along an axis. */
function extentOf({ el, rect }, axis) {
  if (axis === DOWN) {
    const top = rect.top + el.clientTop - el.scrollTop;
    // A list that grows upwards counts its offset down from zero.
    const shift = styleOf(el).flexDirection === "column-reverse" ? el.scrollHeight - el.clientHeight : 0;
    return [top - shift, top - shift + el.scrollHeight];
  }
  const shift = styleOf(el).direction === "rtl" ? el.scrollWidth - el.clientWidth : 0;
  const left = rect.left + el.clientLeft - el.scrollLeft - shift;
  return [left, left + el.scrollWidth];
}

function isVoid(item) {
  if (item.kids) return item.role === "row" && item.kids.every(isVoid);
  return CELL_ROLES.has(item.role) && !item.name && !item.el.firstElementChild;
}

/** The items that fill a scroller. One that is longer than the view may be mostly blank, so its children stand for it. */
function piecesOf(items, axis, view, into = []) {
  for (const item of items) {
    const long = lengthOf(item.rect, axis) >= view;
    if (item.kids && long && !(item.states & STATE.scrollable)) piecesOf(item.kids, axis, view, into);
    else if (!isVoid(item) && !(long && item.role === "generic" && !item.kids && !item.name)) into.push(item);
  }
  return into;
}

/** The stretches that no piece covers, and that are long enough to hold one more. */
function blanksAmong(pieces, axis, extent) {
  const [first, last] = extent;
  const rects = pieces.map((piece) => piece.rect).sort((a, b) => a[axis.start] - b[axis.start]);
  const gaps = [];
  const steps = [];
  let reached = first;
  let lastStart = null;
  for (const rect of rects) {
    const start = rect[axis.start];
    if (start >= reached - 1) {
      if (lastStart !== null) steps.push(start - lastStart);
      lastStart = start;
    }
    if (start > reached) gaps.push([reached, start]);
    reached = Math.max(reached, rect[axis.end]);
  }
  gaps.push([reached, last]);
  steps.sort((a, b) => a - b);
  const pitch = steps[(steps.length - 1) >> 1] ?? MIN_SCROLLER;
  return gaps.filter(([start, end]) => end - start >= Math.max(pitch * 0.9, 12));
}

const isEmpty = (el) => !/\S/.test(el.textContent) && !el.querySelector("img, svg, canvas, iframe, input, button");
const isOutOfFlow = (el) => styleOf(el).position === "absolute" || styleOf(el).transform !== "none";
const filledParts = (el) => [...el.children].filter((part) => !isEmpty(part));
const isSizedInline = (el, axis) => axis.sizes.test(el.getAttribute("style") ?? "");

/** The element in `outer` that holds a blank open: an oversized box around the items, or an empty one beside them. */
function findSizer(outer, blank, axis, view) {
  const quarter = (blank[1] - blank[0]) / 4;
  const crosses = (rect) => rect[axis.end] > blank[0] + quarter && rect[axis.start] < blank[1] - quarter;
  const children = [...(shadowOf(outer) ?? outer).children];
  for (const el of children) {
    const length = lengthOf(rectOf(el), axis);
    const covers = crosses(rectOf(el)) && length >= quarter * 2;
    if (covers && isEmpty(el) && (isSizedInline(el, axis) || length > view)) return el;
    // A wrapper may be no larger than the view, and let the list overflow it.
    const isWrapper = children.length <= 3 && styleOf(el).overflow === "visible";
    const inner = (covers || isWrapper) && findSizer(el, blank, axis, view);
    if (inner) return inner;
    const parts = covers && length > view ? filledParts(el) : [];
    if (parts.length && !parts.some((part) => crosses(rectOf(part)))) return el;
  }
  return null;
}

/** Whether a script keeps the room, and not a layout that stretches a column or leaves space for the look. */
function isKeptForItems(sizer, { el, isPage }, axis) {
  if (!isPage && (scrollListeners(el).length || wheeled.has(el))) return true;
  const box = isEmpty(sizer) ? parentOf(sizer) : sizer;
  const parts = filledParts(box);
  if (box === document.body || !parts.length) return false;
  return parts.every(isOutOfFlow) || (isSizedInline(sizer, axis) && parts.every(isLike(parts[0])));
}
const isLike = (first) => (other) => other.localName === first.localName;

function markVirtual(scroller, axis, roots) {
  const { el, rect, kids, isPage } = scroller;
  const view = lengthOf(rect, axis);
  const pieces = piecesOf(kids, axis, view);
  for (const blank of pieces.length ? blanksAmong(pieces, axis, extentOf(scroller, axis)) : []) {
    const length = blank[1] - blank[0];
    // A virtual list fills its view, except for a moment after a jump.
    const inView = Math.min(blank[1], rect[axis.end]) - Math.max(blank[0], rect[axis.start]);
    if (inView > Math.min(MIN_SCROLLER * 2, length / 2) && (isPage || length < view * 3)) continue;
    const sizer = findSizer(isPage ? document.body : el, blank, axis, view);
    if (!sizer || !isKeptForItems(sizer, scroller, axis)) continue;
    const drawn = drawnBeside(sizer, pieces);
    const isList = drawn.length >= MIN_DRAWN || drawn[0]?.states & STATE.multiline;
    const filled = drawn.filter((piece) => piece.rect[axis.start] < blank[0] === drawn[0].rect[axis.start] < blank[0]);
    const span = isList ? filled.reduce((all, piece) => union(all, piece.rect), drawn[0].rect) : null;
    // A few lines in a tall box are only that.
    if (!span || (inView > 0 && lengthOf(span, axis) < view / 2)) continue;
    const holder = holderOf(drawn, roots);
    if (!holder) continue;
    const isBefore = blank[0] + length / 2 < centreOf(rect)[axis === DOWN ? 1 : 0];
    markPartial(tableAround(holder, drawn) ?? holder, axis.sides[isBefore ? 0 : 1]);
    if (holder.kids) sortByPlace(holder.kids);
  }
}

/** The pieces in the sizer or, if it is empty, in the nearest box around it that has any. */
function drawnBeside(sizer, pieces) {
  const inside = (box) => pieces.filter((piece) => holds(box, piece.el));
  return inside(closest(sizer, (box) => inside(box).length > 0));
}

/** The innermost item that holds all of these, which are in reading order. */
function holderOf(drawn, roots) {
  const last = drawn.at(-1);
  if (drawn.length === 1) return last;
  const items = flatten(roots);
  const before = items.slice(0, items.indexOf(drawn[0]));
  const around = before.filter((item) => item.kids && holds(item.el, last.el));
  return around.findLast((item) => flatten(item.kids).includes(last));
}

/** The table whose rows or cells these are. */
function tableAround(holder, drawn) {
  if (!drawn.some((item) => item.role === "row" || CELL_ROLES.has(item.role))) return undefined;
  return walk.tables.find((table) => holds(table.el, holder.el));
}

/** Such lists reuse their elements, whose order in the document then says nothing. */
function sortByPlace(kids) {
  if (kids.some((kid, index) => index && kid.rect.bottom <= kids[index - 1].rect.top))
    kids.sort((a, b) => (a.rect.bottom <= b.rect.top + 1 ? -1 : b.rect.bottom <= a.rect.top + 1 ? 1 : 0));
}

/** Which ends are missing from items that are numbered from 1 to `count`. A count of -1 is not known. */
function missingEnds(numbers, count, ends) {
  const [before, after] = ends;
  const sorted = [...new Set(numbers)].sort((a, b) => a - b);
  const sides = [];
  if (sorted.some((number, index) => number > (sorted[index - 1] ?? 0) + 1)) sides.push(before);
  if (count < 0 || sorted.at(-1) < count) sides.push(after);
  return sides;
}

const numbersOf = (elements, name) => elements.map((el) => Number(el.getAttribute(name))).filter(Boolean);

const isScrolled = (table) =>
  walk.scrollers.some(({ el }) => el.scrollTop > 0 && (holds(el, table) || holds(table, el)));

function markCountedTable(table) {
  const stated = (name) => Number(table.el.getAttribute(name) ?? table.headEl?.getAttribute(name));
  const rowCount = stated("aria-rowcount");
  const columnCount = stated("aria-colcount");
  if (!rowCount && !columnCount) return;
  const rows = flatten(table.kids).filter((item) => item.role === "row" && item.kids && !isVoid(item));
  const numbers = numbersOf(
    rows.map((row) => row.el),
    "aria-rowindex",
  );
  // A header often has no number, and may stand in a table of its own.
  const drawn = new Set(rows.map((row) => Math.round(row.rect.top))).size;
  if (rowCount < 0 || rowCount > Math.max(drawn, numbers.at(0) === 2 ? numbers.length + 1 : 0)) {
    if (numbers.length) markPartial(table, ...missingEnds([1, ...numbers], rowCount, DOWN.sides));
    else if (!/above|below/.test(table.kind)) markPartial(table, ...(isScrolled(table.el) ? DOWN.sides : ["below"]));
  }
  // The count includes columns that the user has hidden, so only one that is far off is believed.
  const cells = rows.flatMap((row) => row.kids);
  const columns = new Set(cells.map((cell) => Math.round(cell.rect.left))).size;
  if (rows.length && (columnCount < 0 || columnCount > columns * 2) && !/left|right/.test(table.kind)) {
    const places = numbersOf(
      cells.map((cell) => cell.el),
      "aria-colindex",
    );
    markPartial(table, ...(places.length ? missingEnds(places, columnCount, ACROSS.sides) : ACROSS.sides));
  }
}

/** A list whose items say how many they are. */
function markCountedList(list) {
  const first = list.kids.find((kid) => kid.el.hasAttribute("aria-setsize"));
  const count = Number(first?.el.getAttribute("aria-setsize"));
  const whole = first?.el.closest("[role=listbox], [role=tree]") ?? list.el;
  const drawn = [...whole.querySelectorAll("[aria-setsize]")];
  if (!(count < 0 || count > drawn.length)) return;
  const numbers = numbersOf(drawn, "aria-posinset");
  markPartial(list, ...(numbers.length ? missingEnds(numbers, count, DOWN.sides) : DOWN.sides));
}
