// Numbers the items and reports the ones that differ from the last report.

const token = crypto.getRandomValues(new Uint32Array(2)).join("-");
const numbers = new WeakMap(); // An element to its own number and those of its runs of text.
let lastNumber = 0;
let version = 0;
let known = new Map();
let order = [];
let placed = "";

function numberOf(el, run) {
  let mine = numbers.get(el);
  if (!mine) numbers.set(el, (mine = []));
  return (mine[run] ??= ++lastNumber);
}

function flatten(items, into = []) {
  for (const item of items) {
    into.push(item);
    if (item.kids) flatten(item.kids, into);
  }
  return into;
}

const sameRect = (a, b) => a.left === b.left && a.top === b.top && a.right === b.right && a.bottom === b.bottom;
const sameWords = (a, b) =>
  a.role === b.role &&
  a.name === b.name &&
  a.value === b.value &&
  a.parent === b.parent &&
  a.aliases === b.aliases &&
  a.options === b.options &&
  a.kind === b.kind &&
  a.url === b.url;

// JSON.stringify would heed an old library's Array.prototype.toJSON.
const list = (values) => `[${values.join(",")}]`;

/** `since` is the report that the executor holds, and `place` says where this document lies on the screen. */
function snapshot({ since, limit, place }) {
  place ??= { placement: IN_PLACE, seen: EVERYWHERE, states: 0 };
  const seen = intersect(place.seen, viewport());
  const root = document.documentElement;
  const items = root ? flatten(collect(root, { seen, states: place.states, limit })) : [];
  if (root) markBlocked(items);
  const fresh = since !== `${token} ${version}` || placed !== `${place.placement}`;
  placed = `${place.placement}`;

  const current = new Map();
  const rows = [],
    moved = [],
    frames = [];
  let reordered = fresh || items.length !== order.length;
  items.forEach((item, index) => {
    const id = (item.id = numberOf(item.el, item.run));
    current.set(id, item);
    if (item.kids) for (const kid of item.kids) kid.parent = id;
    if (order[index] !== id) reordered = true;
    if (item.role === "iframe") frames.push(list([id, stringify(placeOfFrame(item, place, seen))]));
    const old = fresh ? null : known.get(id);
    const reworded = !old || !sameWords(old, item);
    if (!reworded && old.states === item.states && sameRect(old.rect, item.rect)) return;
    const { left, top, right, bottom } = carryRect(place.placement, item.rect);
    const box = [left, top, right - left, bottom - top];
    const head = `${id},${box.map(Math.round).join(",")},${item.states}`;
    if (!reworded) return void moved.push(`[${head}]`);
    const texts = [item.role, item.name, item.value, item.aliases, item.options, item.kind, item.url];
    rows.push(`[${head},${item.parent},${texts.map((text) => stringify(text && text.toWellFormed())).join(",")}]`);
  });
  known = current;
  order = items.map((item) => item.id);
  version += 1;
  const facts = {
    token,
    version,
    title: document.title.toWellFormed(),
    width: innerWidth,
    height: innerHeight,
    focused: itemAround(focusedElement(), false)?.id ?? 0,
    busy: isBusy(),
    truncated: !!walk?.truncated,
    density: devicePixelRatio,
    clings: !!(window.onbeforeunload || handlers.get(window) & UNLOAD),
  };
  return list([stringify(facts), list(rows), list(moved), reordered ? list(order) : "null", list(frames)]);
}

/** The nearest item at or above an element. With `orText`, the text that an element without an item shows will do. */
function itemAround(el, orText = true) {
  for (let node = el; node && node !== document.documentElement; node = parentOf(node)) {
    const mine = (numbers.get(node) ?? []).map((id) => known.get(id));
    const texts = orText ? mine.slice(1).filter(Boolean) : [];
    const found = texts.find((text) => el !== node && selectRun(text).intersectsNode(el)) ?? mine[0] ?? texts[0];
    if (found) return found;
  }
  return null;
}
