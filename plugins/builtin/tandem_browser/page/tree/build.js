// Builds the tree: one walk, and then the passes that need all of it.

import { viewport } from "../dom/geometry.js";
import { forgetTransparentElements } from "../effects/animations.js";
import { forgetStaleUrls } from "./describe.js";
import { createDocumentItem } from "./incomplete/embedded.js";
import { markIncompleteLists } from "./incomplete/index.js";
import { markDecorations } from "./names/decorations.js";
import { createRootScope } from "./scope.js";
import { createBlock, endRun } from "./text.js";
import { startWalk } from "./walk-state.js";
import { visitElement } from "./walk.js";
import { joinSplitTables } from "./widgets/tables.js";

/** @import { Rect } from "../dom/geometry.js" */

/**
 * The items inside `root`, which is the document's root or, to look again at one item, its element.
 * `visible` is the part of this document that shows on the screen, and `states` are those of the frame that it is in.
 * @param {Element} root
 * @param {{ visible?: Rect, states?: number, limit?: number }} [options]
 */
export function buildTree(root, { visible = viewport(), states = 0, limit = Infinity } = {}) {
  const isWholeDocument = root === document.documentElement;
  const scope = createRootScope(root, visible, states);
  startWalk(scope, limit);
  forgetStaleUrls();
  if (isWholeDocument) forgetTransparentElements();
  if (document.contentType === "application/pdf") return [createDocumentItem(root, location.href, viewport(), scope)];

  const block = createBlock(root, scope);
  visitElement(root, scope, block);
  endRun(block);
  if (isWholeDocument) {
    joinSplitTables(block.items);
    markIncompleteLists(block.items);
    markDecorations(block.items);
  }
  return block.items;
}
