// One walk over the rendered document, which gives a tree of items.

const LIST = "\x1f";
const SKIPPED = words("script style noscript template head option optgroup datalist");
const OPAQUE = words("img canvas video audio iframe frame progress meter object embed");
const ICON_FONT = /(material|google) (icons|symbols)/i;
const ICON_CLASS = /(material|google)-(icons|symbols)/;
const ICON_TAGS = words("mat-icon md-icon");
let walk = null; // The walk under way: its screen scope, its count of items, and what may cover the page.

function newItem(el, role, rect, scope) {
  walk.count += 1;
  const offscreen = overlaps(rect, scope.seen) ? 0 : STATE.offscreen;
  return {
    el,
    role,
    rect,
    layer: scope.layer,
    states: scope.states | offscreen,
    name: "",
    value: null,
    aliases: "",
    options: "",
    kind: role === "button" && el.form && (el.type === "submit" || el.type === "image") ? "submit" : "",
    url: "",
    kids: null,
    operable: false,
    run: 0,
    first: null,
    last: null,
    texts: null,
    isProse: false,
    proxy: null,
    id: 0,
    parent: 0,
  };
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
      if (block.first) (block.texts ??= [block.first]).push(node);
      else block.first = node;
    }
  }
}

function visitChildren(el, tag, scope, block, shown) {
  const assigned = tag === "slot" ? el.assignedNodes() : null;
  if (assigned?.length) for (const node of assigned) visitNode(node, scope, block, shown);
  else if (tag === "details" && !el.open) visitNode(el.querySelector(":scope > summary") ?? {}, scope, block, shown);
  else
    for (let node = firstChildOf(shadowOf(el) ?? el); node; node = nextSiblingOf(node))
      visitNode(node, scope, block, shown);
}

function visit(el, scope, block) {
  const tag = tagOf(el);
  if (SKIPPED.has(tag)) return;
  const style = styleOf(el);
  const { display } = style;
  if (display === "none") return tag === "input" ? addUnlabelled(el, scope, block) : undefined;
  if (scope.editor && isEditorChrome(el, scope.editor)) return;
  if (tag === "br") return flush(block);
  const inline = display === "inline" || display === "contents";
  if (walk.count > walk.limit && !inline) {
    // Past the limit only what is on the screen is kept.
    if (walk.count > 2 * walk.limit || !overlaps(rectOf(el), scope.seen)) return void (walk.truncated = true);
  }
  const native = NATIVE_FIELDS.has(tag);
  if (native && isRestyled(el) && standIn(el)) return;
  if (style.opacity === "0" && !(native && isSeeThrough(el, tag))) {
    if (!native && el.getRootNode() !== document) fadingRoots.add(el.getRootNode());
    return addDriver(el, scope, block);
  }
  const position = inline ? "static" : style.position;
  const outer = scope;
  if (position !== "static" && !(scope = positioned(el, style, position, scope))) return addDriver(el, outer, block);

  const shown = style.visibility === "visible";
  const marked = el.hasAttributes();
  if (marked) scope = inherit(el, tag, scope);
  const editor = position !== "static" && shown && marked && !scope.editor && codeEditorAt(el);
  if (editor) return addCodeEditor(editor, scope, block);
  if ((tag === "embed" || tag === "object") && shown && addEmbedded(el, scope, block)) return;
  if (tag === "pre" || tag === "code") scope = { ...scope, code: true, pre: scope.pre || tag === "pre" };
  const role = shown && el !== scope.editor?.input ? roleOf(el, tag, marked) : "";
  const cursor = style.cursor;
  // A click anywhere in a label is one on its field.
  if (tag === "label" && el.control) scope = { ...scope, labelling: true };
  const free = shown && !scope.labelling && tag !== "label" && tag !== "body" && tag !== "html";
  const handled = free ? handledBy(el, marked) | (walk.delegated.has(el) && PRESS) : 0;
  const hand = free && cursor !== scope.cursor && /^(pointer|grab|move)$/.test(cursor);
  if (cursor !== scope.cursor) scope = { ...scope, cursor };
  const active = shown && (hand || handled > 0 || (marked && el.getAttribute("draggable") === "true"));
  const described = shown && marked && (el.hasAttribute("aria-label") || (el.hasAttribute("title") && !el.firstChild));

  const plain = !role && !active && !described;
  if (inline && plain && tag !== "label" && !OPAQUE.has(tag)) {
    if (!marked || !(isLigature(el, style) || standsAlone(el, tag, scope)))
      return visitInline(el, tag, style, scope, block, shown);
  }
  flush(block);
  if (native || (role && mayEdit(tag, marked) && isEditor(el))) {
    const rect = rectOf(el);
    if (role && hasArea(rect) && overlaps(rect, scope.reach)) addField(el, tag, role, rect, scope, block);
    return;
  }
  visitBox({ el, tag, style, role, inline, position, shown, marked, plain, hand, handled, cursor }, scope, block);
}

/** Gather what an element holds, and hand that on as it is or as an item of the element's own. */
function visitBox(box, scope, block) {
  const { el, tag, style, role, inline, position, shown, marked } = box;
  let rect = null;
  let inner = scope;
  let scrollable = false;
  if (!inline && clipsContent(style) && el !== document.documentElement && !scrollsViewport(el)) {
    rect = rectOf(el);
    inner = clipped(el, style, rect, scope, position !== "static");
    scrollable = shown && canScroll(el, style);
  }
  const content = newBlock(el, inner);
  if (
    tag === "label" &&
    shown &&
    isRestyled(el.control) &&
    standIn(el.control) === el &&
    overlaps(rectOf(el), scope.reach)
  ) {
    addField(el.control, "input", roleOf(el.control, "input"), rectOf(el), scope, content).proxy = el;
  }
  if (!OPAQUE.has(tag) && (inline || style.contentVisibility !== "hidden"))
    visitChildren(el, tag, inner, content, shown);
  const filled = content.first && !content.kids.length && inner === scope && (role || content.text.length > LONG_TEXT);
  flush(content, filled && hasArea((rect = rectOf(el))) ? rect : null);
  let { kids } = content;
  if (scrollable || (inner !== scope && isScrolledByScript(el))) noteScroller(el, rect, kids);
  if (marked && kids.length === 1 && kids[0].first && kids[0].el === el) kids[0].aliases ||= marksOf(el);
  if (kids.length === 2) kids = absorbChoice(kids, el);
  if (kids.length === 1 && kids[0].role === "text" && marked && isLigature(el, style)) kids[0].role = "img";

  if (!kids.length && (CAPTIONS.has(tag) || (tag === "svg" && scope.labelling))) return;
  const plain = box.plain && !scrollable;
  if (plain && (kids.length < 2 || inline || FILLERS.has(tag))) {
    for (const kid of kids) block.kids.push(kid);
    return;
  }
  rect ??= rectOf(el);
  if (!hasArea(rect) && kids.length) rect = kids.reduce((all, kid) => union(all, kid.rect), kids[0].rect);
  if (!kids.length && !((hasArea(rect) || (KEPT_EMPTY.has(role) && tag[0] === "t")) && overlaps(rect, scope.reach)))
    return;
  // A table may measure its columns with a row that has no height.
  if (role === "row" && rect.bottom <= rect.top && !namesIn(kids).length) return;
  if (!scrollable && mergeWrapper(el, rect, box, kids)) return void block.kids.push(kids[0]);
  if (role === "iframe" && (rect.right - rect.left <= 2 || rect.bottom - rect.top <= 2)) return;
  // A wrapper that is all that its parent holds adds no context.
  if (
    kids.length === 1 &&
    kids[0].role === "generic" &&
    kids[0].kids &&
    !kids[0].name &&
    !(kids[0].states & ~INHERITED)
  ) {
    kids = kids[0].kids;
  }
  const item = newItem(el, role || "generic", rect, scope);
  item.operable = kids.some((kid) => kid.operable);
  if (scrollable) item.states |= STATE.scrollable;
  if (plain) item.kids = kids;
  else if (!describe(item, tag, kids, box)) return;
  noteRegion(item, tag);
  block.kids.push(item);
}

// The shorthand takes longer to read than both of its parts.
const clipsContent = (style) => style.overflowY !== "visible" || style.overflowX !== "visible";
const INHERITED = STATE.offscreen | STATE.blocked | STATE.disabled;
const FILLERS = words("html body thead tbody tfoot");
/** An icon that is written as its name. If its font has not loaded, the name shows, and is still no word of a label. */
function isLigature(el, style) {
  const className = el.getAttribute("class") ?? "";
  return /material|icon|symbols/.test(className) && (ICON_CLASS.test(className) || ICON_FONT.test(style.fontFamily));
}
const scrollsViewport = (el) => el === document.body && styleOf(document.documentElement).overflow === "visible";
const union = (a, b) => ({
  left: Math.min(a.left, b.left),
  top: Math.min(a.top, b.top),
  right: Math.max(a.right, b.right),
  bottom: Math.max(a.bottom, b.bottom),
});

/** The items inside `root`, which is the whole document or, to look again at one item, its element. */
function collect(root, { seen = viewport(), states = 0, limit = Infinity } = {}) {
  const sideways = styleOf(document.documentElement).direction === "rtl" ? -Infinity : -scrollX;
  const locked = /hidden|clip/.test(
    styleOf(document.documentElement).overflowX + (document.body ? styleOf(document.body).overflowX : ""),
  );
  const whole = root === document.documentElement;
  const reach = whole
    ? { left: sideways, top: -scrollY, right: locked ? innerWidth : Infinity, bottom: Infinity }
    : EVERYWHERE;
  const cursor = whole ? "auto" : styleOf(parentOf(root)).cursor;
  const screen = {
    seen,
    reach,
    states,
    cursor,
    clipper: null,
    anchor: null,
    labelling: false,
    code: false,
    pre: false,
    editor: null,
    layer: { el: null, outer: null, blocked: undefined },
  };
  walk = { screen, limit, count: 0, truncated: false, delegated: delegated(), covers: [], modals: [] };
  Object.assign(walk, { scrollers: [], tables: [], counted: [], loadButtons: [] });
  labelIndex = new Map();
  forgetAddresses();
  if (whole) fadingRoots.clear();
  const block = newBlock(root, screen);
  if (isPdf()) return [documentItem(root, location.href, viewport(), screen)];
  visit(root, screen, block);
  flush(block);
  if (whole) {
    joinSplitTables(block.kids);
    markLists(block.kids);
    markOrnaments(block.kids);
  }
  return block.kids;
}
