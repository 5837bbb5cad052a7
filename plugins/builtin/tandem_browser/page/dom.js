// What the other files need of the DOM. They are joined into one function that runs before the page's own scripts,
// so the built-ins taken here are the browser's, whatever the page replaces later.

const { Map, Set, WeakMap, Promise, MutationObserver, IntersectionObserver, MessageChannel, Event, Node } = window;
const styleOf = window.getComputedStyle.bind(window);
const later = window.setTimeout.bind(window);
const onFrame = window.requestAnimationFrame.bind(window);
const now = performance.now.bind(performance);
const stringify = JSON.stringify;
const observeIntersection = IntersectionObserver.prototype.observe;
const addListener = EventTarget.prototype.addEventListener;
/** @type {(target: EventTarget, type: string, handler: (event: any) => any, options?: any) => void} */
const listen = (target, type, handler, options = true) => addListener.call(target, type, handler, options);

/** Replace `owner[name]` by `replacement(original, self, args)`. A proxy keeps the original's name and length. */
function patch(owner, name, replacement) {
  if (typeof owner?.[name] === "function") owner[name] = new Proxy(owner[name], { apply: replacement });
}

const shadowRoots = new WeakMap();
patch(Element.prototype, "attachShadow", (attach, host, args) => {
  const root = attach.apply(host, args);
  noteShadow(root);
  return root;
});
function noteShadow(root) {
  shadowRoots.set(root.host, root);
  watch(root);
}
const shadowOf = (el) => el.shadowRoot ?? shadowRoots.get(el);

const PRESS = 1,
  ARRIVE = 2,
  UNLOAD = 4;
const HANDLED = new Map([["beforeunload", UNLOAD]]);
for (const type of ["click", "dblclick", "contextmenu", "mousedown", "mouseup", "pointerdown", "pointerup"])
  HANDLED.set(type, PRESS);
for (const type of ["drop", "dragover", "mouseover", "mouseenter"]) HANDLED.set(type, ARRIVE);
const handlers = new WeakMap();
// What a page did before this script came is not known.
let heedsScrolling = !!document.documentElement;
patch(IntersectionObserver.prototype, "observe", (observe, self, args) => {
  heedsScrolling = true;
  return observe.apply(self, args);
});
patch(EventTarget.prototype, "addEventListener", (add, target, args) => {
  heedsScrolling ||= typeof args[0] === "string" && args[0].startsWith("scroll");
  if (args[0] === "scroll" || args[0] === "scrollend") listenersOf(target ?? window).add(args[1]);
  if (args[0] === "wheel") wheeled.add(target ?? window);
  const kind = HANDLED.get(args[0]);
  if (kind) handlers.set(target ?? window, handlers.get(target ?? window) | kind);
  return add.apply(target, args);
});
patch(EventTarget.prototype, "removeEventListener", (remove, target, args) => {
  if (args[0] === "scroll" || args[0] === "scrollend") listenersOf(target ?? window).delete(args[1]);
  return remove.apply(target, args);
});

const wheeled = new WeakSet(); // What listens for the wheel, as a scripted scroll bar does.
const scrollHandlers = new WeakMap();
function listenersOf(target) {
  if (!scrollHandlers.has(target)) scrollHandlers.set(target, new Set());
  return scrollHandlers.get(target);
}

/** The page's functions that hear this element scroll. React and jQuery keep theirs behind one of their own. */
function scrollListeners(el) {
  const targets = el === document.scrollingElement ? [window, document] : [el];
  const found = targets.flatMap((target) => {
    const props = target === el && el[Object.keys(el).find((key) => key.startsWith("__reactProps"))];
    const jQuerys = window.jQuery?._data?.(target, "events")?.scroll?.map(({ handler }) => handler) ?? [];
    const added = [...(scrollHandlers.get(target) ?? [])].map((listener) => listener?.handleEvent ?? listener);
    return [target.onscroll, target.onscrollend, props?.onScroll, ...jQuerys, ...added];
  });
  return found.filter((listener) => typeof listener === "function");
}

/** The elements whose clicks jQuery handles from the document, by selector. */
function delegated() {
  const selectors = [document, document.body].flatMap(
    (root) => (root && window.jQuery?._data?.(root, "events")?.click) || [],
  );
  return new Set(
    selectors.flatMap(({ selector }) => {
      try {
        return selector && selector !== "*" ? [...document.querySelectorAll(selector)] : [];
      } catch {
        return []; // jQuery has selectors of its own.
      }
    }),
  );
}

/** Whether a script handles a press on this very element, and the pointer's arrival for a hover or a drop. */
function handledBy(el, marked = true) {
  let kinds = handlers.get(el) | 0;
  if (el.onclick || el.onmousedown || el.ondblclick || el.oncontextmenu) kinds |= PRESS;
  // Something empty that takes the focus, such as a slider's handle.
  if (marked && !el.firstChild && el.getAttribute("tabindex") === "0") kinds |= PRESS;
  if (el.ondrop || el.onmouseover) kinds |= ARRIVE;
  for (const key of Object.keys(el)) {
    const props = key.startsWith("__reactProps") && el[key];
    if (!props) continue;
    if (props.onClick || props.onMouseDown || props.onPointerDown || props.onDoubleClick) kinds |= PRESS;
    if (props.onDrop || props.onMouseEnter) kinds |= ARRIVE;
  }
  return kinds;
}

// A form's fields shadow its properties: with <input name="parentNode">, form.parentNode is that field.
const getter = (type, name) => Function.prototype.call.bind(Object.getOwnPropertyDescriptor(type.prototype, name).get);
const parentNodeOf = getter(Node, "parentNode");
const firstChildOf = getter(Node, "firstChild");
const nextSiblingOf = getter(Node, "nextSibling");
const tagOf = getter(Element, "localName");

/** The parent as rendered: through slots and out of shadow roots. */
function parentOf(node) {
  const parent = parentNodeOf(node);
  if (!parent) return null;
  if (parent.nodeType === Node.DOCUMENT_FRAGMENT_NODE) return parent.host ?? null;
  if (parent.nodeType !== Node.ELEMENT_NODE) return null;
  // `assignedSlot` keeps the slots of a closed root to itself.
  const slots = node.assignedSlot ? [] : (shadowRoots.get(parent)?.querySelectorAll("slot") ?? []);
  return node.assignedSlot ?? [...slots].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

function closest(node, test) {
  while (node && !test(node)) node = parentOf(node);
  return node;
}
const holds = (outer, inner) => !!closest(inner, (node) => node === outer);

/** Follow `pick(root)` down through shadow roots. */
function deepest(pick) {
  let el = pick(document);
  for (let inner; el && (inner = shadowOf(el) && pick(shadowOf(el))) && inner !== el;) el = inner;
  return el;
}
const elementAt = (x, y) => deepest((root) => root.elementFromPoint(x, y));
const focusedElement = () => deepest((root) => root.activeElement);

function squeeze(text) {
  if (!text) return "";
  return (
    /[^\S ]|  |[\u00ad\u200b]/.test(text) ? text.replace(/[\u00ad\u200b\ufeff]/g, "").replace(/\s+/g, " ") : text
  ).trim();
}
const words = (text) => new Set(text.split(" "));

// In a sandbox without scripts no callback is ever called, and in a hidden window a frame may never come.
const SCRIPTED = !matchMedia("(scripting: none)")?.matches;
const nextFrame = () =>
  new Promise((resolve) => (SCRIPTED ? (onFrame(() => later(resolve)), later(resolve, 100)) : resolve()));

const EVERYWHERE = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
/** A plain copy, because each read of a DOMRect's side is a call into the browser. */
function rectOf(thing) {
  const { left, top, right, bottom } = thing.getBoundingClientRect();
  return { left, top, right, bottom };
}
const overlaps = (a, b) => a.right > b.left && a.left < b.right && a.bottom > b.top && a.top < b.bottom;
const viewport = () => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });
const intersect = (a, b) => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
});
const hasArea = (rect) => rect.right - rect.left > 0 && rect.bottom - rect.top > 0;
const centreOf = (rect) => [(rect.left + rect.right) / 2, (rect.top + rect.bottom) / 2];
