// One walk over the rendered document, which gives a tree of items.
//
// A scope says what an element's ancestors impose on it: `seen` is the area that shows now, `reach` the area that
// scrolling can bring into view, and `anchor` the scope that an absolutely positioned element escapes to.

const LIST = "\x1f";
const SKIPPED = words("script style noscript template head option optgroup datalist");
const OPAQUE = words("img canvas video audio iframe frame progress meter object embed");
const ICON_FONT = /material (icons|symbols)/i;
const ACTION_DATA = /^data-(action|act|id|cmd|command|tab|target|toggle|href|role|page|op)$/;
const LONG_TEXT = 100;
const FIELD_HEIGHT = 100;
const range = document.createRange();
let walk = null; // The walk under way: its screen scope, its count of items, and what may cover the page.

function newItem(el, role, rect, scope) {
  walk.count += 1;
  const offscreen = overlaps(rect, scope.seen) ? 0 : STATE.offscreen;
  return {
    el, role, rect, layer: scope.layer, states: scope.states | offscreen,
    name: "", value: null, aliases: "", options: "", kind: "", url: "",
    kids: null, operable: false, run: 0, first: null, last: null, proxy: null, id: 0, parent: 0,
  };
}

/** Gathers the items inside one element, and the inline text that has not become an item yet. */
const newBlock = (el, scope) => ({ el, scope, kids: [], text: "", first: null, last: null, lead: null, runs: 0 });

function selectRun({ first, last }) {
  range.setStart(first, 0);
  range.setEnd(last, last.length);
  return range;
}

/** What the author calls an element that holds only a value, as in <p id="total">42</p>. */
function marksOf(el) {
  const mark = el.getAttribute("data-testid") ?? el.getAttribute("id");
  return mark ? wordsIn(mark) : "";
}

/** End the run of text. Measuring text is slow, so `box` may stand in for its rectangle. */
function flush(block, box = null) {
  const { first, text, scope, lead } = block;
  block.text = "";
  block.lead = null;
  if (!first) return;
  const rect = box ?? rectOf(selectRun(block));
  const name = scope.pre ? text.trim() : squeeze(text);
  block.first = null;
  if (!name || !hasArea(rect) || !overlaps(rect, scope.reach)) return;
  const item = newItem(block.el, "text", rect, scope);
  item.name = name;
  // In "<b>Status</b> Shipped" the first element names the rest.
  const opening = lead && squeeze(lead.text);
  if (opening === name) item.aliases = marksOf(lead.el);
  else if (opening && opening.length <= LONG_TEXT) item.aliases = opening;
  item.run = ++block.runs;
  item.first = first;
  item.last = block.last;
  block.kids.push(item);
}

function visitNode(node, scope, block, shown) {
  const type = node.nodeType;
  if (type === 1) visit(node, scope, block);
  else if (type === 3 && shown) {
    const { data } = node;
    block.text += data;
    if (/\S/.test(data)) {
      // A range cannot leave its shadow tree.
      if (!block.first || block.first.getRootNode() === node.getRootNode()) block.last = node;
      block.first ??= node;
    }
  }
}

function visitChildren(el, tag, scope, block, shown) {
  const assigned = tag === "slot" ? el.assignedNodes() : null;
  if (assigned?.length) for (const node of assigned) visitNode(node, scope, block, shown);
  else if (tag === "details" && !el.open) visitNode(el.querySelector(":scope > summary") ?? {}, scope, block, shown);
  else for (let node = firstChildOf(shadowOf(el) ?? el); node; node = nextSiblingOf(node)) visitNode(node, scope, block, shown);
}

/** The scope of a positioned element, or null if it is clipped to nothing. */
function positioned(el, style, position, scope) {
  const escapes = position === "absolute" && scope.anchor && !holds(scope.clipper, el.offsetParent);
  let { seen, reach } = escapes ? scope.anchor : scope;
  if (position === "absolute" || position === "fixed") {
    if (/^rect\((0|1)px, (0|1)px, (0|1)px/.test(style.clip) || /^inset\((50|100)%/.test(style.clipPath)) return null;
    // A transformed ancestor holds a fixed element as it does an absolute one.
    if (position === "fixed" && !el.offsetParent) [seen, reach] = [walk.screen.seen, viewport()];
    noteCover(el, style);
  }
  return { ...scope, seen, reach, anchor: null, layer: { el, outer: scope.layer, blocked: undefined } };
}

/** The scope inside an element that clips its content, or null if nothing of it can show. */
function clipped(el, style, rect, scope, isAnchor) {
  const { overflowX, overflowY } = style;
  const box = { ...EVERYWHERE };
  const reach = { ...scope.reach };
  const scrolls = (overflow) => overflow === "auto" || overflow === "scroll";
  if (overflowX !== "visible") Object.assign(box, { left: rect.left, right: rect.right });
  if (overflowY !== "visible") Object.assign(box, { top: rect.top, bottom: rect.bottom });
  if (scrolls(overflowX)) Object.assign(reach, { left: rect.left - el.scrollWidth, right: rect.right + el.scrollWidth });
  else Object.assign(reach, { left: Math.max(reach.left, box.left), right: Math.min(reach.right, box.right) });
  // Scripted scroll bars hide the overflow and still scroll it.
  const scripted = overflowY === "hidden" && (el.scrollTop > 0 || /scroll|virtual|\bps\b/i.test(el.getAttribute("class")));
  if (scrolls(overflowY) || scripted) Object.assign(reach, { top: rect.top - el.scrollHeight, bottom: rect.bottom + el.scrollHeight });
  else Object.assign(reach, { top: Math.max(reach.top, box.top), bottom: Math.min(reach.bottom, box.bottom) });
  const shut = box.right - box.left <= 1 || box.bottom - box.top <= 1 || !overlaps(rect, scope.reach);
  const nowhere = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  return { ...scope, seen: intersect(scope.seen, box), reach: shut ? nowhere : reach, clipper: el, anchor: isAnchor ? null : (scope.anchor ?? scope) };
}

const canScroll = (el, style) =>
  (/auto|scroll/.test(style.overflowY) && el.scrollHeight > el.clientHeight + 1) ||
  (/auto|scroll/.test(style.overflowX) && el.scrollWidth > el.clientWidth + 1);

/** Pages restyle these inputs by hiding them and showing a label. */
function isRestyled(input) {
  if (input?.localName !== "input" || !/^(checkbox|radio|file)$/.test(input.type)) return false;
  const rect = rectOf(input);
  if (rect.right - rect.left <= 2 || rect.bottom - rect.top <= 2 || rect.right + scrollX < 0 || rect.bottom + scrollY < 0) return true;
  return !input.checkVisibility({ opacityProperty: true, visibilityProperty: true }) || styleOf(input).clip !== "auto";
}
const standIn = (input) => labelsOf(input).find((label) => label.checkVisibility() && hasArea(rectOf(label)));

function addField(el, tag, role, rect, scope, block) {
  const item = newItem(el, role, rect, scope);
  item.states |= statesOf(el, tag, role);
  item.operable = true;
  describeField(item, el, tag);
  flush(block);
  block.kids.push(item);
  return item;
}

/** Many a drop-down and slider is worked through an input that cannot be seen. The element around it shows for it. */
function addDriver(el, scope, block) {
  const input = el.childElementCount === 1 ? el.firstElementChild : el;
  if (input.localName !== "input" || (input.role !== "combobox" && input.type !== "range") || !input.checkVisibility({ visibilityProperty: true })) return;
  const proxy = closest(parentOf(el), (node) => hasArea(rectOf(node)));
  const rect = proxy && rectOf(proxy);
  if (!rect || rect.bottom - rect.top > FIELD_HEIGHT || !overlaps(rect, scope.reach)) return;
  const item = addField(input, "input", roleOf(input, "input"), rect, scope, block);
  item.proxy = proxy;
  if (input.readOnly || input.ariaReadOnly === "true") item.states &= ~(STATE.readonly | STATE.editable);
}

/** Such a drop-down shows its choice, or its placeholder, as text that lies over the empty input. */
function absorbChoice(kids, el) {
  const [box, text] = kids[0].role === "combobox" ? kids : kids.toReversed();
  if (box.role !== "combobox" || box.el.localName !== "input" || box.value || text.role !== "text") return kids;
  if (text.el.localName === "label" || text.name === box.name || !overlaps(box.rect, text.rect)) return kids;
  box.value = text.name;
  box.proxy = closest(el, (node) => hasArea(rectOf(node)));
  box.rect = rectOf(box.proxy);
  return [box];
}

function visit(el, scope, block) {
  const tag = tagOf(el);
  if (SKIPPED.has(tag)) return;
  const style = styleOf(el);
  const { display } = style;
  if (display === "none") return;
  if (tag === "br") return flush(block);
  const inline = display === "inline" || display === "contents";
  if (walk.count > walk.limit && !inline) {
    // Past the limit only what is on the screen is kept.
    if (walk.count > 2 * walk.limit || !overlaps(rectOf(el), scope.seen)) return void (walk.truncated = true);
  }
  const native = NATIVE_FIELDS.has(tag);
  if (native && isRestyled(el) && standIn(el)) return;
  if (style.opacity === "0" && !(native && isSeeThrough(el, tag))) return addDriver(el, scope, block);
  const position = inline ? "static" : style.position;
  const outer = scope;
  if (position !== "static" && !(scope = positioned(el, style, position, scope))) return addDriver(el, outer, block);

  const shown = style.visibility === "visible";
  const marked = el.hasAttributes();
  if (marked) scope = inherit(el, tag, scope);
  if (tag === "pre" || tag === "code") scope = { ...scope, code: true, pre: scope.pre || tag === "pre" };
  const role = shown ? roleOf(el, tag) : "";
  const cursor = style.cursor;
  // A click anywhere in a label is one on its field.
  if (tag === "label" && el.control) scope = { ...scope, labelling: true };
  const free = shown && !scope.labelling && tag !== "label" && tag !== "body" && tag !== "html";
  const handled = free ? handledBy(el) | (walk.delegated.has(el) && PRESS) : 0;
  const hand = free && cursor !== scope.cursor && /^(pointer|grab|move)$/.test(cursor);
  if (cursor !== scope.cursor) scope = { ...scope, cursor };
  const active = shown && (hand || handled > 0 || (marked && el.getAttribute("draggable") === "true"));
  const described = shown && marked && (el.hasAttribute("aria-label") || (el.hasAttribute("title") && !el.firstChild));

  if (inline && !role && !active && !described && tag !== "label" && !OPAQUE.has(tag) && !(marked && (isLigature(el, style) || standsAlone(el, tag, scope)))) {
    if (tag === "span" && block.first && !scope.code && isSetApart(el, style, block)) block.text += " ";
    const opens = !block.first && !scope.code && block.kids.length + 1;
    visitChildren(el, tag, scope, block, shown);
    if (opens === block.kids.length + 1 && block.first) block.lead = { el, text: block.text };
    return;
  }
  flush(block);
  if (native || (role && isEditor(el))) {
    const rect = rectOf(el);
    if (role && hasArea(rect) && overlaps(rect, scope.reach)) addField(el, tag, role, rect, scope, block);
    return;
  }

  let rect = null;
  let inner = scope;
  let scrollable = false;
  if (!inline && style.overflow !== "visible" && el !== document.documentElement && !scrollsViewport(el)) {
    rect = rectOf(el);
    inner = clipped(el, style, rect, scope, position !== "static");
    scrollable = shown && canScroll(el, style);
  }
  const content = newBlock(el, inner);
  if (tag === "label" && shown && isRestyled(el.control) && standIn(el.control) === el && overlaps(rectOf(el), scope.reach)) {
    addField(el.control, "input", roleOf(el.control, "input"), rectOf(el), scope, content).proxy = el;
  }
  if (!OPAQUE.has(tag) && (inline || style.contentVisibility !== "hidden")) visitChildren(el, tag, inner, content, shown);
  const filled = content.first && !content.kids.length && inner === scope && (role || content.text.length > LONG_TEXT);
  flush(content, filled && hasArea((rect = rectOf(el))) ? rect : null);
  let { kids } = content;
  if (marked && kids.length === 1 && kids[0].first && kids[0].el === el) kids[0].aliases ||= marksOf(el);
  if (kids.length === 2) kids = absorbChoice(kids, el);
  if (kids.length === 1 && kids[0].role === "text" && marked && isLigature(el, style)) kids[0].role = "img";

  if (!kids.length && (CAPTIONS.has(tag) || (tag === "svg" && scope.labelling))) return;
  const plain = !role && !active && !described && !scrollable;
  if (plain && (kids.length < 2 || inline || FILLERS.has(tag))) {
    for (const kid of kids) block.kids.push(kid);
    return;
  }
  rect ??= rectOf(el);
  if (!hasArea(rect) && kids.length) rect = kids.reduce((all, kid) => union(all, kid.rect), kids[0].rect);
  if (!kids.length && !((hasArea(rect) || KEPT_EMPTY.has(role) && tag[0] === "t") && overlaps(rect, scope.reach))) return;
  if (role === "iframe" && (rect.right - rect.left <= 2 || rect.bottom - rect.top <= 2)) return;
  // A wrapper that is all that its parent holds adds no context.
  if (kids.length === 1 && kids[0].role === "generic" && kids[0].kids && !kids[0].name && !(kids[0].states & ~INHERITED)) {
    kids = kids[0].kids;
  }
  const item = newItem(el, role || "generic", rect, scope);
  item.operable = kids.some((kid) => kid.operable);
  if (scrollable) item.states |= STATE.scrollable;
  if (plain) item.kids = kids;
  else if (!describe(item, tag, kids, { hand, handled, cursor })) return;
  block.kids.push(item);
}

/** Inline text that may be a control although nothing says so, its clicks being handled further up. */
function standsAlone(el, tag, scope) {
  if (scope.code || (tag !== "span" && tag !== "a")) return false;
  if (el.getAttributeNames().some((name) => name === "tabindex" || ACTION_DATA.test(name))) return true;
  const className = el.getAttribute("class");
  const isTwin = (space, other) => space?.data?.trim() === "" && other?.localName === tag && other.getAttribute("class") === className;
  return !!className && (isTwin(el.nextSibling, el.nextSibling?.nextSibling) || isTwin(el.previousSibling, el.previousSibling?.previousSibling));
}

/** Text that only a margin sets apart still reads as a word of its own. */
const isSetApart = (el, style, { text }) =>
  text.at(-1) !== " " && (style.marginLeft !== "0px" || (!!el.previousElementSibling && styleOf(el.previousElementSibling).marginRight !== "0px"));

// Resolving an address takes as long as the rest of a link's description.
const resolved = new Map();
function urlOf(link) {
  const href = link.getAttribute("href");
  if (!resolved.has(href)) resolved.set(href, typeof link.href === "string" ? link.href : "");
  return resolved.get(href);
}

const INHERITED = STATE.offscreen | STATE.blocked | STATE.disabled;
const FILLERS = words("html body thead tbody tfoot");
const isLigature = (el, style) => /material|icon/.test(el.getAttribute("class") ?? "") && ICON_FONT.test(style.fontFamily);
const scrollsViewport = (el) => el === document.body && styleOf(document.documentElement).overflow === "visible";
const union = (a, b) => ({
  left: Math.min(a.left, b.left), top: Math.min(a.top, b.top), right: Math.max(a.right, b.right), bottom: Math.max(a.bottom, b.bottom),
});

/** A transparent field that lies over a drawn one. A transparent text box is a trap for robots, unless it is in use. */
const isSeeThrough = (el, tag) =>
  tag === "select" || /^(checkbox|radio|file|range)$/.test(el.type) || (el.role !== "combobox" && el.matches(":focus"));

function inherit(el, tag, scope) {
  let { states } = scope;
  if (el.hasAttribute("inert")) states |= STATE.blocked;
  if (el.getAttribute("aria-disabled") === "true") states |= STATE.disabled;
  if (tag === "dialog" && el.matches(":modal")) states = walk.screen.states;
  return states === scope.states ? scope : { ...scope, states };
}

const namesIn = (kids, role) =>
  kids.flatMap((kid) => (kid.kids ? namesIn(kid.kids, role) : (kid.role === "img") === (role === "img") ? kid.name || [] : []));

/** Name an item and decide whether it keeps its children. False if it is not worth keeping. */
function describe(item, tag, kids, { hand, handled, cursor }) {
  const { el, role } = item;
  const control = CONTROLS.has(role);
  const holdsControls = item.operable;
  const label = labelOf(el, tag);
  const title = el.getAttribute("title");
  item.states |= statesOf(el, tag, role);
  if (hand && cursor !== "pointer") item.states |= STATE.draggable;
  // A handler on something that holds controls is most often there on their behalf.
  if (!control && ((hand && cursor === "pointer") || (handled & PRESS && !holdsControls))) item.states |= STATE.clickable;
  if (tag === "a") item.url = urlOf(el);
  if (item.states & STATE.modal) walk.modals.push(item);
  const active = control || (item.states & (STATE.clickable | STATE.draggable)) > 0;
  item.operable = holdsControls ? true : control || (active && kids.length < 2);

  const onlyText = kids.length === 1 && kids[0].role === "text";
  const isLeaf = control
    ? !kids.some(isControl)
    : !kids.length || (onlyText && !label && !HOLDERS.has(role) && tag !== "svg") ||
      (active && !holdsControls && !HOLDERS.has(role) && kids.every((kid) => !kid.kids) && namesIn(kids).length < 2);
  if (!isLeaf) {
    item.kids = kids;
    item.name = label;
    if (title) setAliases(item, [title]);
    return true;
  }
  if (!kids.length && !active && !label && !title && !(handled & ARRIVE) && !KEPT_EMPTY.has(role)) return false;

  const text = onlyText ? kids[0].name : namesIn(kids).join(" ");
  if (role === "img" || role === "canvas" || role === "iframe") {
    const alt = el.getAttribute("alt") ?? el.querySelector(":scope > title")?.textContent;
    item.name = text || label || squeeze(alt) || squeeze(title);
    setAliases(item, [label, title, ...(item.name ? [] : iconWords(el)), role === "iframe" && el.name]);
  } else if (FIELDS.has(role) || role === "progressbar" || role === "meter" || (label && showsChoice(el))) {
    item.name = label;
    item.value = el.getAttribute("aria-valuetext") ?? el.getAttribute("aria-valuenow") ?? (text || String(el.value ?? ""));
    if (title) setAliases(item, [title]);
  } else if (/[\p{L}\p{N}]/u.test(text) || (!active && !label && !title && !(handled & ARRIVE))) {
    item.name = text;
    if (label || title || !onlyText) setAliases(item, [label, title, ...namesIn(kids, "img")]);
    else if (!active) item.aliases = kids[0].aliases;
  } else {
    // An icon: only a symbol shows, or nothing that can be read.
    const pictures = namesIn(kids, "img");
    const unseen = control ? squeeze(el.textContent) : "";
    item.name = label || (unseen !== text && unseen) || text || pictures[0] || squeeze(title);
    setAliases(item, [text, title, ...pictures, ...(label ? [] : iconWords(el))]);
  }
  return true;
}

// These give context, so their text stays a child and is not taken for their name.
const HOLDERS = words("dialog alertdialog form table grid row list listbox menu tablist radiogroup navigation main");
const isControl = (item) => CONTROLS.has(item.role) || item.role === "listbox" || item.role === "iframe" || !!item.kids?.some(isControl);
const showsChoice = (el) => el.getAttribute("aria-haspopup") === "listbox";

/** The items inside `root`, which is the whole document or, to look again at one item, its element. */
function collect(root, { seen = viewport(), states = 0, limit = Infinity } = {}) {
  const sideways = styleOf(document.documentElement).direction === "rtl" ? -Infinity : -scrollX;
  const locked = /hidden|clip/.test(styleOf(document.documentElement).overflowX + (document.body ? styleOf(document.body).overflowX : ""));
  const whole = root === document.documentElement;
  const reach = whole ? { left: sideways, top: -scrollY, right: locked ? innerWidth : Infinity, bottom: Infinity } : EVERYWHERE;
  const cursor = whole ? "auto" : styleOf(parentOf(root)).cursor;
  const screen = { seen, reach, states, cursor, clipper: null, anchor: null, labelling: false, code: false, pre: false, layer: { el: null, outer: null, blocked: undefined } };
  walk = { screen, limit, count: 0, truncated: false, delegated: delegated(), covers: [], modals: [] };
  labelIndex = new Map();
  if (resolved.base !== document.baseURI) resolved.clear(), (resolved.base = document.baseURI);
  const block = newBlock(root, screen);
  visit(root, screen, block);
  flush(block);
  return block.kids;
}
