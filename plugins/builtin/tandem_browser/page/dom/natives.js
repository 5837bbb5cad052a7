// The browser's own functions, saved before the page or our hooks can replace them.

export const styleOf = window.getComputedStyle.bind(window);
export const nativeSetTimeout = window.setTimeout.bind(window);
const nativeRequestFrame = window.requestAnimationFrame.bind(window);
export const nativeObserveIntersection = IntersectionObserver.prototype.observe;
const nativeAddListener = EventTarget.prototype.addEventListener;
export const now = performance.now.bind(performance);
export const stringify = JSON.stringify;

/** @type {(callback: Function) => string} */
export const sourceOf = Function.prototype.call.bind(Function.prototype.toString);

/** False in a sandboxed frame without scripts, where no callback is ever called. */
export const SCRIPTS_ENABLED = !matchMedia("(scripting: none)")?.matches;

/** True if the page was running before this script came. What it did until then is not known. */
export const INJECTED_LATE = !!document.documentElement;

const FRAME_TIMEOUT_MS = 100;

/**
 * Add a listener that our hooks do not see. By default it listens in the capture phase.
 * @param {EventTarget} target
 * @param {string} type
 * @param {(event: any) => unknown} handler
 * @param {boolean | AddEventListenerOptions} [options]
 */
export function listen(target, type, handler, options = true) {
  nativeAddListener.call(target, type, handler, options);
}

/**
 * Replace the method `owner[name]`, if this browser has it. A proxy keeps the original's name and length.
 * @param {any} owner
 * @param {string} name
 * @param {(original: Function, self: any, args: any[]) => unknown} replacement
 */
export function patch(owner, name, replacement) {
  if (typeof owner?.[name] === "function") owner[name] = new Proxy(owner[name], { apply: replacement });
}

/**
 * Resolves once the next frame has been drawn, or after a timeout, because a hidden window draws none.
 * @returns {Promise<void>}
 */
export function nextFrame() {
  if (!SCRIPTS_ENABLED) return Promise.resolve();
  return new Promise((resolve) => {
    nativeRequestFrame(() => nativeSetTimeout(resolve));
    nativeSetTimeout(resolve, FRAME_TIMEOUT_MS);
  });
}

/** What the browser recorded of this document's own request. */
export function navigationEntry() {
  return /** @type {PerformanceNavigationTiming | undefined} */ (performance.getEntriesByType("navigation")[0]);
}
