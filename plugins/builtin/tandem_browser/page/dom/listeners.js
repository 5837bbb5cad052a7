// Which events the page's scripts listen for. The DOM does not tell, so `addEventListener` is hooked.

import { patch } from "./natives.js";
import { parentNodeOf } from "./traversal.js";

/** The kinds of listener, as bits. `ENTER` is the pointer's arrival, for a hover or a drop. */
export const LISTENS = { PRESS: 1, ENTER: 2, UNLOAD: 4, WHEEL: 8, DROP: 16 };

const KIND_OF_EVENT = new Map([
  ["click", LISTENS.PRESS],
  ["dblclick", LISTENS.PRESS],
  ["contextmenu", LISTENS.PRESS],
  ["mousedown", LISTENS.PRESS],
  ["mouseup", LISTENS.PRESS],
  ["pointerdown", LISTENS.PRESS],
  ["pointerup", LISTENS.PRESS],
  ["drop", LISTENS.ENTER | LISTENS.DROP],
  ["dragover", LISTENS.ENTER],
  ["mouseover", LISTENS.ENTER],
  ["mouseenter", LISTENS.ENTER],
  ["beforeunload", LISTENS.UNLOAD],
  ["wheel", LISTENS.WHEEL],
]);

/** @type {WeakMap<EventTarget, number>} */
const addedKinds = new WeakMap();
/** @type {WeakMap<EventTarget, Set<any>>} */
const addedScrollListeners = new WeakMap();

/** Whether any script has listened for scrolling. */
export let pageListensForScrolling = false;

/** @param {EventTarget} target */
const addedKindsOf = (target) => addedKinds.get(target) ?? 0;

/** @param {EventTarget} target */
function scrollListenerSet(target) {
  const listeners = addedScrollListeners.get(target) ?? new Set();
  addedScrollListeners.set(target, listeners);
  return listeners;
}

export function hookEventListeners() {
  patch(EventTarget.prototype, "addEventListener", (add, self, args) => {
    const [type, listener] = args;
    const target = self ?? window;
    if (typeof type === "string" && type.startsWith("scroll")) pageListensForScrolling = true;
    if (type === "scroll" || type === "scrollend") scrollListenerSet(target).add(listener);
    const kind = KIND_OF_EVENT.get(type);
    if (kind) addedKinds.set(target, addedKindsOf(target) | kind);
    return add.apply(self, args);
  });
  patch(EventTarget.prototype, "removeEventListener", (remove, self, args) => {
    const [type, listener] = args;
    if (type === "scroll" || type === "scrollend") scrollListenerSet(self ?? window).delete(listener);
    return remove.apply(self, args);
  });
}

/**
 * React listens on the root, and keeps each element's handlers in a property of that element.
 * @param {Element} element
 * @returns {Record<string, unknown> | undefined}
 */
function reactPropsOf(element) {
  const key = Object.keys(element).find((name) => name.startsWith("__reactProps"));
  return key && Reflect.get(element, key);
}

/**
 * jQuery keeps its handlers behind one listener of its own.
 * @param {EventTarget | null} target
 * @param {string} type
 * @returns {{ handler: Function, selector?: string }[]}
 */
function jQueryHandlers(target, type) {
  return (target && window.jQuery?._data?.(target, "events")?.[type]) || [];
}

/**
 * The `PRESS` and `ENTER` bits for the handlers on this very element.
 * @param {Element} element
 * @param {boolean} [hasAttributes]
 */
export function pointerListenersOf(element, hasAttributes = true) {
  let kinds = addedKindsOf(element) & (LISTENS.PRESS | LISTENS.ENTER);
  if (element.onclick || element.onmousedown || element.ondblclick || element.oncontextmenu) kinds |= LISTENS.PRESS;
  if (element.ondrop || element.onmouseover) kinds |= LISTENS.ENTER;
  // Something empty that takes the focus, such as a slider's handle, is there to be pressed.
  if (hasAttributes && !element.firstChild && element.getAttribute("tabindex") === "0") kinds |= LISTENS.PRESS;
  const props = reactPropsOf(element);
  if (props?.onClick || props?.onMouseDown || props?.onPointerDown || props?.onDoubleClick) kinds |= LISTENS.PRESS;
  if (props?.onDrop || props?.onMouseEnter) kinds |= LISTENS.ENTER;
  return kinds;
}

/**
 * Whether it has a handler of its own for drops. The root of a React app listens for everything.
 * @param {Element} element
 */
export function takesDrops(element) {
  if (element.ondrop || reactPropsOf(element)?.onDrop) return true;
  const isReactRoot = Object.keys(element).some((name) => name.startsWith("_reactListening"));
  return !isReactRoot && !!(addedKindsOf(element) & LISTENS.DROP);
}

/** The elements whose clicks jQuery handles from the document, by selector. */
export function delegatedClickTargets() {
  const handlers = [...jQueryHandlers(document, "click"), ...jQueryHandlers(document.body, "click")];
  const targets = handlers.flatMap(({ selector }) => {
    try {
      return selector && selector !== "*" ? [...document.querySelectorAll(selector)] : [];
    } catch {
      return []; // jQuery has selectors that CSS lacks.
    }
  });
  return new Set(targets);
}

/**
 * The page's functions that are called when this element scrolls.
 * @param {Element} element
 */
export function scrollListenersOf(element) {
  const targets = element === document.scrollingElement ? [window, document] : [element];
  const listeners = targets.flatMap((target) => [
    target.onscroll,
    target.onscrollend,
    target === element && reactPropsOf(element)?.onScroll,
    ...jQueryHandlers(target, "scroll").map(({ handler }) => handler),
    ...[...(addedScrollListeners.get(target) ?? [])].map((listener) => listener?.handleEvent ?? listener),
  ]);
  return /** @type {Function[]} */ (listeners.filter((listener) => typeof listener === "function"));
}

/** @param {EventTarget | null} target */
export const listensForWheel = (target) => !!target && !!(addedKindsOf(target) & LISTENS.WHEEL);

/**
 * A scripted scroll bar hides the overflow, and listens for the wheel or for scrolling.
 * @param {Element} element
 */
export function isScrolledByScript(element) {
  return listensForWheel(element) || listensForWheel(parentNodeOf(element)) || addedScrollListeners.has(element);
}

export const asksBeforeLeaving = () => !!(window.onbeforeunload || addedKindsOf(window) & LISTENS.UNLOAD);
