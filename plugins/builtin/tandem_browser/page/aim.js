// Finding a point at which the pointer reaches an item and nothing else, and making sure that it did.

class Refusal extends Error {}
const STILL_MS = 1000;
const SPOTS = [
  [0.5, 0.5],
  [0.25, 0.5],
  [0.75, 0.5],
  [0.05, 0.5],
  [0.95, 0.5],
  ...[0.15, 0.85].flatMap((y) => [0.5, 0.1, 0.9].map((x) => [x, y])),
];

const ROW_ITEMS = 60;
const TICKING = /\d+(:\d+)+|[\d.]+ ?(%|m?s\b|sec|min)/g;

/** The row or card that tells an item from others of its name. A list may reuse its elements for other rows. */
function rowOf(item) {
  if (![...known.values()].some((other) => other.name === item.name && other.role === item.role && other !== item))
    return;
  for (let row = known.get(item.parent); row; row = known.get(row.parent)) {
    const inside = flatten(row.kids);
    if (inside.length > ROW_ITEMS) return;
    if (inside.some((other) => other.name && other !== item && other.role !== "button")) return row;
  }
}
const textOfRow = (row) => row?.kids && namesIn(row.kids).join(" ").replace(TICKING, "");

/** The item as it is now, if it is still what the executor saw. */
function recheck({ token: expected, number, role, name }) {
  const old = expected === token && known.get(number);
  if (!old || !old.el.isConnected) throw new Refusal("is no longer on the page");
  const row = rowOf(old);
  function lookIn(root) {
    const items = flatten(collect(root));
    const [item, newRow] = [old, row].map((was) => items.find(({ el, run }) => el === was?.el && run === was.run));
    if (!item) return { problem: "is no longer shown" };
    if (item.role !== role || item.name.toWellFormed() !== name) {
      return { problem: `has become ${item.role} "${item.name.slice(0, 60)}"` };
    }
    return textOfRow(newRow) === textOfRow(row) ? { item } : { problem: "lies in a row that has changed" };
  }
  const el = row?.el ?? old.proxy ?? old.el;
  const visible = styleOf(el).display === "contents" || el.checkVisibility({ visibilityProperty: true });
  // Its own subtree is enough to tell, unless its ancestors have a say in what it shows.
  const near = visible ? lookIn(el) : {};
  const { item, problem } = near.item ? near : lookIn(document.documentElement);
  if (problem) throw new Refusal(problem);
  item.still = sameRect(item.rect, old.rect);
  return item;
}

function requireEnabled(item) {
  const off = (el) =>
    el.getAttribute("aria-disabled") === "true" || (isLabelable(el.localName) && el.matches(":disabled"));
  if (closest(item.el, off) || (item.el.localName === "label" && item.el.control?.matches(":disabled")))
    throw new Refusal("is disabled");
}

const surfaceOf = (item) => item.proxy ?? item.el;
function boxesOf(item) {
  const own = [...(item.first ? selectRun(item) : surfaceOf(item)).getClientRects()].filter(hasArea);
  if (own.length) return own;
  range.selectNodeContents(surfaceOf(item));
  return [...range.getClientRects()].filter(hasArea);
}

/** Whether a press on `hit` is a press on the item, and not on some other control within it. */
function reaches(item, hit) {
  if (isOwnShape(item, hit)) return true;
  // The element that holds a run of text may hold anything else too, a modal included.
  if (item.first && hit && hit !== item.el.control && !holds(hit, item.first) && !selectRun(item).intersectsNode(hit))
    return false;
  const isOwn = (el) => el === item.el || el === item.proxy || (el.localName === "label" && el.control === item.el);
  const isOther = (el) => {
    const other = known.get(numbers.get(el)?.[0]);
    return !!other && (CONTROLS.has(other.role) || other.role === "iframe" || (other.operable && !other.kids));
  };
  const found = closest(hit, (el) => isOwn(el) || isOther(el));
  if (found && isOwn(found)) return true;
  // Text that lets the pointer through belongs to whatever holds it.
  if (!CONTROLS.has(item.role) && styleOf(item.el).pointerEvents === "none" && hit && holds(hit, item.el)) return true;
  // A transparent input may lie over its label's text.
  return !!item.first && !!hit && hit === item.el.control;
}

const MAX_TEXTS_OF_SHAPE = 3;

/** In a drawing, a text and the shape that it is written on are one thing if a group holds them and no other text. */
function isOwnShape(item, hit) {
  if (!(hit instanceof SVGGeometryElement) || CONTROLS.has(item.role) || CONTROLS.has(hit.role)) return false;
  const group = closest(item.el, (el) => holds(el, hit));
  if (group?.localName !== "g" || group === item.el) return false;
  const texts = [...group.querySelectorAll("text, foreignObject")];
  if (texts.length > MAX_TEXTS_OF_SHAPE || !texts.some((text) => holds(text, item.el))) return false;
  const shape = rectOf(hit);
  const liesOnShape = (text) => {
    const [x, y] = centreOf(rectOf(text));
    return overlaps(shape, { left: x, right: x, top: y, bottom: y });
  };
  return texts.every(liesOnShape);
}

/** A placeholder or an ornament that is laid over a field by the field's own wrapper. */
function adorns(item, hit) {
  const rect = surfaceOf(item).getBoundingClientRect();
  const wrapper = closest(item.el, (el) => holds(el, hit));
  return (
    !!wrapper &&
    wrapper !== document.body &&
    wrapper.getBoundingClientRect().height <= rect.height * 2 + 30 &&
    hit.getBoundingClientRect().height <= rect.height * 2 + 30
  );
}

/** A point that reaches the item, or else what is in the way. */
function probe(item, accepts) {
  let obstacle = null;
  const labels = item.el.localName === "input" && CHECKABLE.has(item.role) ? labelsOf(item.el) : [];
  for (const whole of [...boxesOf(item).slice(0, 4), ...labels.flatMap((label) => [...label.getClientRects()])]) {
    const box = intersect(whole, viewport());
    for (const [across, down] of hasArea(box) ? SPOTS : []) {
      const point = [box.left + (box.right - box.left) * across, box.top + (box.bottom - box.top) * down];
      // Events carry whole pixels.
      const [x, y] = point.map((value) =>
        Math.min(box.right - box.left, box.bottom - box.top) > 4 ? Math.round(value) : value,
      );
      const hit = elementAt(x, y);
      if (hit && accepts(item, hit)) return { x, y };
      obstacle ??= hit;
    }
  }
  return { obstacle };
}

function callIt(el) {
  const cover = closest(el, (node) => /fixed|sticky/.test(styleOf(node).position) || node.localName === "dialog") ?? el;
  const text = squeeze(cover.getAttribute("aria-label") ?? (cover === document.body ? "" : cover.innerText)).slice(
    0,
    60,
  );
  const mark = cover.getAttribute("id")
    ? `#${cover.getAttribute("id")}`
    : cover.classList[0]
      ? `.${cover.classList[0]}`
      : "";
  return `<${cover.localName}${mark}>${text && ` "${text}"`}`;
}

async function holdStill(item) {
  const moves = () => animations().some(({ effect }) => holds(effect.target, item.el));
  if (item.still && !moves()) return true;
  const until = now() + STILL_MS;
  for (let before = boxesOf(item)[0]; now() < until;) {
    await nextFrame();
    const after = boxesOf(item)[0];
    if (!after || (before && sameRect(before, after) && !moves())) return false;
    before = after;
  }
  // What never rests may still be clicked: the press is checked as it lands.
  return false;
}

function reveal(item, block) {
  const el = item.first ? (item.first.parentElement ?? item.el) : surfaceOf(item);
  el.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
  const box = boxesOf(item)[0];
  // A run of text may lie anywhere in a tall element.
  if (box && !overlaps(box, viewport())) scrollBy({ top: box.top - innerHeight / 2, behavior: "instant" });
}

/** Scroll to the item if need be, and find a point of it. */
async function locate(target, { enabled = true, accepts = reaches, scroll = true, centre = false } = {}) {
  let item = recheck(target);
  if (!(await holdStill(item))) item = recheck(target);
  if (enabled) requireEnabled(item);
  /** @type {{x?: number, y?: number, obstacle?: Element}} */
  let found = centre ? {} : probe(item, accepts);
  let { obstacle } = found;
  // The middle of the screen is clear of sticky headers and footers; the edges are clear of a floating box.
  for (const block of scroll ? ["center", "end", "start"] : []) {
    if ("x" in found) break;
    reveal(item, block);
    await nextFrame();
    item = recheck(target);
    found = probe(item, accepts);
    obstacle = block === "center" ? (found.obstacle ?? obstacle) : (obstacle ?? found.obstacle);
  }
  if ("x" in found) return { item, x: found.x, y: found.y };
  if (!obstacle) throw new Refusal("cannot be scrolled into view");
  throw new Refusal(holds(obstacle, item.el) ? "does not take clicks" : `is covered by ${callIt(obstacle)}`);
}

// The page can change between the hit test and the press, not least because the pointer arrived. So the press is
// checked as it lands, and one that would reach something else is kept from the page.
let guard = null;
const PRESS_EVENTS = words("pointerdown mousedown pointerup mouseup click auxclick dblclick contextmenu");

function checkPress(event) {
  if (!guard || !event.isTrusted || now() > guard.until) return;
  if (guard.verdict === "unseen") {
    // The press may not have landed where it was aimed. Events round their place, so a near one has.
    const strayed = Math.hypot(event.clientX - guard.x, event.clientY - guard.y) > 2;
    const hit = strayed ? elementAt(event.clientX, event.clientY) : elementAt(guard.x, guard.y);
    guard.verdict = guard.item && reaches(guard.item, hit) ? "hit" : "missed";
    guard.obstacle = hit && callIt(hit);
  } else if (guard.verdict === "hit" && event.type === "pointerup" && !guard.drags && !guard.released) {
    // Leaving a field can show a message that pushes the button from under the pointer.
    guard.released = true;
    const { item, x, y } = guard;
    const boxes = item.el.isConnected && !item.first ? boxesOf(item) : [];
    const under =
      boxes.some((box) => overlaps(box, { left: x, right: x, top: y, bottom: y })) || reaches(item, elementAt(x, y));
    if (boxes.length && !under && guard.focus?.matches("input, textarea, select") && !guard.focus.matches(":focus"))
      guard.verdict = "slipped";
  }
  if (guard.verdict === "hit") return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

function arm(item, x, y, drags = false) {
  guard = { item, x, y, drags, verdict: "unseen", focus: focusedElement(), until: now() + LONG_MS };
  listenForPresses(); // Again, because document.open() drops the window's listeners.
}
const listenForPresses = () => PRESS_EVENTS.forEach((type) => listen(window, type, checkPress));
listenForPresses();

/** Why the press did not count, if it did not. */
function disarm() {
  const { verdict, obstacle, item, until } = guard ?? {};
  guard = null;
  // One of the browser's own pop-ups, such as an open list, took the press and closed.
  if (verdict === "unseen" && item && SCRIPTED && now() < until) return "did not get the click";
  return verdict === "missed" ? `is covered by ${obstacle}` : verdict === "slipped" ? "moved while it was pressed" : "";
}

/** Carry a point of a frame into this document, which must not cover it there. */
function throughFrame({ number, x, y, press }) {
  const frame = known.get(number)?.el;
  if (!frame?.isConnected) throw new Refusal("is no longer on the page");
  const { matrix, exact } = placementOf(frame);
  if (!exact) throw new Refusal("lies in a frame that is drawn in perspective, where no point of it is certain");
  const point = carry(numbersOfMatrix(matrix), x, y);
  const hit = elementAt(point.x, point.y);
  if (hit !== frame) throw new Refusal(hit ? `is covered by ${callIt(hit)}` : "cannot be scrolled into view");
  beginAction();
  if (press) arm(null, point.x, point.y);
  return point;
}
