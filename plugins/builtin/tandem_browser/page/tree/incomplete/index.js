// Marks the regions of which the tree holds only a part. Each kind of region has a module in this folder.

import { HORIZONTAL, VERTICAL } from "../../dom/geometry.js";
import { STATE } from "../../python.js";
import { isContainer } from "../item.js";
import { walk } from "../walk-state.js";
import { joinPiecesOfRows } from "../widgets/tables.js";
import { mayShowText } from "./canvas.js";
import { isCountedList, markCountedList, markCountedTable } from "./counted.js";
import { markEndlessList } from "./endless.js";
import { isLoadMoreButton, markListAboveButton } from "./load-more.js";
import { allScrollers } from "./scrollers.js";
import { markVirtualList } from "./virtual.js";

/** @import { Item } from "../item.js" */

/**
 * Called for each item as the walk makes it, so that no second walk has to look for these.
 * @param {Item} item
 * @param {string} tag
 */
export function noteIncompleteCandidate(item, tag) {
  if (tag === "canvas" && mayShowText(item)) item.states |= STATE.incomplete;
  if (isContainer(item)) {
    if (isCountedList(item)) walk.countedLists.push(item);
  } else if (isLoadMoreButton(item)) {
    walk.loadMoreButtons.push(item);
  }
}

/**
 * Called after the walk, with the items at the top of the tree.
 * @param {Item[]} roots
 */
export function markIncompleteLists(roots) {
  for (const scroller of allScrollers(roots)) {
    if (scroller.scrollsVertically) markVirtualList(scroller, VERTICAL, roots);
    if (scroller.scrollsHorizontally) markVirtualList(scroller, HORIZONTAL, roots);
    if (scroller.scrollsVertically) markEndlessList(scroller, roots);
  }
  for (const button of walk.loadMoreButtons) markListAboveButton(button, roots);
  // Until here, each piece of a row had to stay in the box that scrolls it.
  walk.tables.forEach(joinPiecesOfRows);
  for (const table of walk.tables) markCountedTable(table, roots);
  walk.countedLists.forEach(markCountedList);
}
