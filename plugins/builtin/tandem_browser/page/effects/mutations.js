// Watches the document and its shadow roots for changes, and knows whether the document has loaded.

import { listen, navigationEntry, now, patch } from "../dom/natives.js";
import { rememberShadowRoot } from "../dom/traversal.js";
import { beginFrameJob } from "./jobs.js";
import { wakeSleepers } from "./sleep.js";

export let lastMutationAt = 0;

const elementsThatUpdateAriaChecked = new WeakSet();

/**
 * Whether the page has been seen to keep this element's `aria-checked` up to date.
 * @param {Element} element
 */
export const updatesAriaChecked = (element) => elementsThatUpdateAriaChecked.has(element);

const observer = new MutationObserver((records) => {
  lastMutationAt = now();
  if (document.readyState !== "loading") {
    for (const { attributeName, target } of records) {
      if (attributeName === "open") beginFrameJob();
      if (attributeName === "aria-checked") elementsThatUpdateAriaChecked.add(target);
    }
  }
  wakeSleepers();
});

/** @param {Node} root */
function observeMutations(root) {
  observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
}

/** @param {ShadowRoot} root */
export function watchShadowRoot(root) {
  rememberShadowRoot(root);
  observeMutations(root);
}

export function hookShadowRoots() {
  patch(Element.prototype, "attachShadow", (attach, host, args) => {
    const root = attach.apply(host, args);
    watchShadowRoot(root);
    return root;
  });
}

/** @type {Document | null} */
let watchedDocument = null;
let hasLoaded = false;

/**
 * Call this before each use: a frame or a pop-up may keep its window when its first real document replaces the blank
 * one.
 */
export function watchDocument() {
  if (watchedDocument === document) return;
  watchedDocument = document;
  const wasFetched = /^(http|file)/.test(navigationEntry()?.name ?? "");
  hasLoaded = document.readyState === "complete" || !wasFetched;
  observeMutations(document);
  listen(document, "readystatechange", () => {
    hasLoaded ||= document.readyState === "complete";
    wakeSleepers();
  });
}

/** Like `document.readyState`, which a script that writes into a loaded document sets back, perhaps for ever. */
export const readyState = () => (hasLoaded ? "complete" : document.readyState);
