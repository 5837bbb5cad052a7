// The page's part in uploads and downloads.

import { beginAction } from "../effects/action.js";
import { STATE } from "../python.js";
import { hasState } from "../tree/item.js";
import { knownItems } from "../tree/registry.js";
import { Refusal } from "./refusal.js";
import { currentItemOf, requireEnabled } from "./target.js";

/** @import { Target } from "./target.js" */

/**
 * Begin an upload. Returns the file input that the target is, labels or holds, or null if a click must open a
 * chooser.
 * @param {Target} target
 */
export function findFileInput(target) {
  const item = currentItemOf(target);
  requireEnabled(item);
  const seen = knownItems.get(target.number);
  if (seen && hasState(seen, STATE.blocked)) throw new Refusal("is behind a dialog");
  const { element } = item;
  const inside = element.querySelectorAll("input[type=file]");
  const candidates = [element, element.closest("label")?.control, inside.length === 1 ? inside[0] : null];
  beginAction();
  return candidates.find((candidate) => candidate?.type === "file") ?? null;
}

/** Download the text, picture or PDF that the browser is showing. False if this document is an ordinary page. */
export function downloadShownFile() {
  if (/html/.test(document.contentType)) return false;
  const link = /** @type {HTMLAnchorElement} */ (document.createElementNS("http://www.w3.org/1999/xhtml", "a"));
  link.href = location.href;
  link.download = "";
  link.click();
  return true;
}
