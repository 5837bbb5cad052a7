// Documents such as PDFs, which the browser shows in a viewer that no script can look into.

import { rectOf } from "../../dom/geometry.js";
import { normalizeSpace } from "../../dom/strings.js";
import { STATE } from "../../python.js";
import { createItem } from "../item.js";
import { fileNameOf } from "../names/icons.js";
import { ariaLabelOf } from "../names/labels.js";
import { isReachable } from "../scope.js";
import { endRun } from "../text.js";

/** @import { Rect } from "../../dom/geometry.js" */
/** @import { Scope } from "../scope.js" */
/** @import { Block } from "../text.js" */

/**
 * @param {Element} element
 * @param {string} address
 * @param {Rect} rect
 * @param {Scope} scope
 */
export function createDocumentItem(element, address, rect, scope) {
  const item = createItem(element, "document", rect, scope);
  const fileName = /^(data|blob):/.test(address) ? "" : fileNameOf(address);
  item.name = ariaLabelOf(element) || normalizeSpace(element.getAttribute("title")) || fileName;
  item.states |= STATE.incomplete;
  return item;
}

/**
 * Add an <embed> or an <object>, unless it shows a picture or plays something. Returns whether it was added.
 * @param {Element} element
 * @param {Scope} scope
 * @param {Block} block
 */
export function addEmbeddedDocument(element, scope, block) {
  const address = element.getAttribute("src") ?? element.getAttribute("data") ?? "";
  const isMedia =
    /^(image|video|audio)\//.test(element.type ?? "") || /\.(svg|png|jpe?g|gif|webp|mp[34])([?#]|$)/i.test(address);
  const rect = rectOf(element);
  if (!address || isMedia || !isReachable(rect, scope)) return false;
  endRun(block);
  block.items.push(createDocumentItem(element, address, rect, scope));
  return true;
}
