// The page's part in uploads and downloads.

import { heightOf, rectOf } from "../dom/geometry.js";
import { takesDrops } from "../dom/listeners.js";
import { listen, patch } from "../dom/natives.js";
import { closest, contains } from "../dom/traversal.js";
import { beginAction } from "../effects/action.js";
import { STATE } from "../python.js";
import { hasState } from "../tree/item.js";
import { allKnownItems, knownItems } from "../tree/registry.js";
import { Refusal } from "./refusal.js";
import { currentItemOf, requireEnabled } from "./target.js";

/** @import { Item } from "../tree/item.js" */
/** @import { Target } from "./target.js" */

/** A field with its caption, or a zone that takes dropped files, is no taller than this. */
const MAX_FIELD_HEIGHT = 500;

/**
 * Begin an upload. Returns the file input that the target is, labels or holds, or null if a click must open a
 * chooser.
 * @param {Target} target
 */
export function findFileInput(target) {
  const item = currentItemOf(target);
  requireEnabled(item);
  const seen = knownItems.get(target.number);
  if (seen && hasState(seen, STATE.blocked)) throw new Refusal("is covered or inactive");
  const { element } = item;
  const candidates = [element, element.closest("label")?.control, onlyFileInputIn(element), inputCaptionedBy(item)];
  beginAction();
  return candidates.find((candidate) => candidate?.type === "file") ?? null;
}

/** @param {Element} element */
function onlyFileInputIn(element) {
  const inputs = element.querySelectorAll("input[type=file]");
  return inputs.length === 1 ? inputs[0] : null;
}

/**
 * The file input of a box that begins with this plain text, and has no other field or label.
 * @param {Item} caption
 */
function inputCaptionedBy(caption) {
  if (caption.operable) return null;
  const box = closest(caption.element, (ancestor) => ancestor.querySelector("input[type=file]"));
  if (!box || box === document.body || heightOf(rectOf(box)) > MAX_FIELD_HEIGHT) return null;
  const input = onlyFileInputIn(box);
  const first = allKnownItems().find((item) => !item.children && item.name && contains(box, item.element));
  if (!input || input.matches(":disabled") || first?.element !== caption.element) return null;
  const parts = [...box.querySelectorAll("input:not([type=hidden]), select, textarea, label")];
  return parts.every((part) => part.contains(input) || part.contains(caption.element)) ? input : null;
}

/**
 * Drop the files of `input` on the zone that the item with this id lies in. False if there is none that takes them.
 * @param {{ number: number, input: HTMLInputElement }} options
 */
export function dropFiles({ number, input }) {
  const element = knownItems.get(number)?.element ?? null;
  const zone = closest(element, takesDrops);
  if (!element || !zone || heightOf(rectOf(zone)) > MAX_FIELD_HEIGHT) return false;
  const dataTransfer = new DataTransfer();
  for (const file of input.files ?? []) dataTransfer.items.add(file);
  /** @param {string} type */
  const isAccepted = (type) =>
    !element.dispatchEvent(new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true, composed: true }));
  beginAction();
  isAccepted("dragenter");
  if (isAccepted("dragover")) return isAccepted("drop");
  isAccepted("dragleave");
  return false;
}

let isOfferingFiles = false;

/**
 * Say whether an upload is under way. At any other time a person gets the browser's own picker.
 * @param {boolean} isOffering
 */
export function offerFiles(isOffering) {
  isOfferingFiles = isOffering;
}

/** The executor cannot answer the picker of `showOpenFilePicker`, so during an upload a file input stands in for it. */
export function hookFilePicker() {
  patch(window, "showOpenFilePicker", (show, self, args) => {
    if (!isOfferingFiles) return show.apply(self, args);
    const input = document.createElement("input");
    input.type = "file";
    input.multiple = !!args[0]?.multiple;
    return new Promise((resolve) => {
      listen(input, "change", () => resolve([...(input.files ?? [])].map(readOnlyHandleOf)));
      input.click();
    });
  });
}

/**
 * What stands in for a `FileSystemFileHandle`.
 * @param {File} file
 */
function readOnlyHandleOf(file) {
  /** @param {{ mode?: string }} [options] */
  const permission = async (options) => (options?.mode === "readwrite" ? "denied" : "granted");
  const handle = {
    kind: "file",
    name: file.name,
    getFile: async () => file,
    /** @param {unknown} other */
    isSameEntry: async (other) => other === handle,
    queryPermission: permission,
    requestPermission: permission,
    createWritable: () => Promise.reject(new DOMException("An uploaded file is read-only.", "NotAllowedError")),
  };
  return handle;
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
