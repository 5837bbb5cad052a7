// The walk over the rendered document, which turns elements into items. It runs for every step, so it asks the browser
// as little as it can.

import { holdsDateParts, isRichTextEditor, NATIVE_FIELDS } from "../dom/forms.js";
import { hasArea, heightOf, overlaps, rectOf, union, widthOf } from "../dom/geometry.js";
import { isScrolledByScript, LISTENS, pointerListenersOf } from "../dom/listeners.js";
import { styleOf } from "../dom/natives.js";
import { wordSet } from "../dom/strings.js";
import { firstChildOf, nextSiblingOf, shadowOf, tagOf } from "../dom/traversal.js";
import { noteTransparentElement } from "../effects/animations.js";
import { STATE } from "../python.js";
import { describeItem, lendNames } from "./describe.js";
import { addField } from "./fields.js";
import { addEmbeddedDocument } from "./incomplete/embedded.js";
import { noteIncompleteCandidate } from "./incomplete/index.js";
import { noteScroller } from "./incomplete/scrollers.js";
import { createItem, hasState, isContainer, textsIn } from "./item.js";
import { EMPHASIS_TAGS } from "./names/decorations.js";
import { aliasToggleAfterEntry, nameToggleAfterSetting } from "./names/entries.js";
import { isAvatar, isLigatureIcon, wordsOfId } from "./names/icons.js";
import { CAPTION_TAGS } from "./names/labels.js";
import { CHECKABLE_ROLES, CONTROL_ROLES, REPLACED_TAGS, roleOf, ROLES_KEPT_EMPTY } from "./roles.js";
import { canScroll, clippedScope, clipsContent, isReachable, positionedScope, withInheritedStates } from "./scope.js";
import {
  appendText,
  createBlock,
  endRun,
  isSetApartByMargin,
  LONG_TEXT,
  mayBeInlineControl,
  noteLaterLabel,
} from "./text.js";
import { walk } from "./walk-state.js";
import { addTableOfCanvas } from "./widgets/canvas-tables.js";
import { nameWidgetAfterCaption } from "./widgets/captioned.js";
import { addCodeEditor, codeEditorAt, isEditorChrome } from "./widgets/code-editors.js";
import { addDrawnToggle } from "./widgets/drawn-toggles.js";
import {
  addInputBehindWidget,
  addInputOfLabel,
  addUnlabelledInput,
  isShownByLabel,
  isTransparentOverDrawnField,
  mergeChoiceIntoCombobox,
} from "./widgets/hidden-inputs.js";
import { withIconsNamed } from "./widgets/icon-cells.js";
import { noteRating } from "./widgets/ratings.js";
import { noteTablePart } from "./widgets/tables.js";

/** @import { Rect } from "../dom/geometry.js" */
/** @import { Item } from "./item.js" */
/** @import { Scope } from "./scope.js" */
/** @import { Block } from "./text.js" */

/**
 * What the walk has found out about an element that is laid out.
 * @typedef {object} Box
 * @property {Element} element
 * @property {string} tag
 * @property {CSSStyleDeclaration} style
 * @property {string} role "" if it has none.
 * @property {string} position
 * @property {string} cursor
 * @property {boolean} isInline
 * @property {boolean} isVisible Its `visibility`. Its children may differ.
 * @property {boolean} hasAttributes
 * @property {boolean} hasHandCursor Whether it sets a cursor that invites a click or a drag.
 * @property {number} listeners Bits of `LISTENS`.
 * @property {boolean} isPlain Whether it has no role, no label and nothing to do with the pointer.
 */

const SKIPPED_TAGS = wordSet("script style noscript template head option optgroup datalist");

/** These never become an item only to group their children. */
const TRANSPARENT_TAGS = wordSet("html body thead tbody tfoot");

const INHERITED_STATES = STATE.offscreen | STATE.blocked | STATE.disabled;
const MAX_WRAPPER_MARGIN = 8;
const MAX_ITEMS_IN_TREE_ROW = 4;

/**
 * Add an element's items to the block, or its text to the block's open run.
 * @param {Element} element
 * @param {Scope} outerScope
 * @param {Block} block
 */
export function visitElement(element, outerScope, block) {
  const tag = tagOf(element);
  if (SKIPPED_TAGS.has(tag)) return;
  const style = styleOf(element);
  const { display } = style;
  if (display === "none") {
    if (tag === "input") addUnlabelledInput(element, outerScope, block);
    return;
  }
  if (outerScope.codeEditor && isEditorChrome(element, outerScope.codeEditor)) return;
  if (tag === "br") return endRun(block);
  const isInline = display === "inline" || display === "contents";
  if (!isInline && isPastLimit(element, outerScope)) {
    walk.truncated = true;
    return;
  }

  const isField = NATIVE_FIELDS.has(tag);
  if (isField && isShownByLabel(element)) return;
  if (style.opacity === "0" && !(isField ? isTransparentOverDrawnField(element, tag) : holdsDateParts(element))) {
    if (!isField) noteTransparentElement(element);
    return addInputBehindWidget(element, outerScope, block);
  }
  const position = isInline ? "static" : style.position;
  let scope = position === "static" ? outerScope : positionedScope(element, style, position, outerScope);
  if (!scope) {
    walk.lastClippedAway = element;
    if (tag === "input" && element.type === "checkbox") return addUnlabelledInput(element, outerScope, block);
    return addInputBehindWidget(element, outerScope, block);
  }

  if (tag === "label" && element.control) scope = { ...scope, inLabel: true };
  const box = createBox(element, tag, style, position, isInline, scope);
  if (box.hasAttributes) scope = withInheritedStates(element, tag, scope);
  if (box.isVisible && addWidget(box, scope, block)) return;
  if (tag === "pre" || tag === "code") scope = { ...scope, inCode: true, inPre: scope.inPre || tag === "pre" };
  if (box.cursor !== scope.cursor) scope = { ...scope, cursor: box.cursor };

  if (isPartOfRun(box, scope)) return visitInline(box, scope, block);
  endRun(block);
  const mayBeEditor = box.role && (box.hasAttributes || tag === "body");
  if (isField || (mayBeEditor && isRichTextEditor(element))) {
    const rect = rectOf(element);
    if (box.role && isReachable(rect, scope)) addField(element, box.role, rect, scope, block);
    else if (element.type === "checkbox") addUnlabelledInput(element, outerScope, block);
    return;
  }
  visitBox(box, scope, block);
}

/**
 * Past the limit only what is on the screen is kept, and past twice the limit nothing.
 * @param {Element} element
 * @param {Scope} scope
 */
function isPastLimit(element, scope) {
  if (walk.itemCount <= walk.limit) return false;
  return walk.itemCount > 2 * walk.limit || !overlaps(rectOf(element), scope.visible);
}

/**
 * @param {Element} element
 * @param {string} tag
 * @param {CSSStyleDeclaration} style
 * @param {string} position
 * @param {boolean} isInline
 * @param {Scope} scope
 * @returns {Box}
 */
function createBox(element, tag, style, position, isInline, scope) {
  const { cursor } = style;
  const isVisible = style.visibility === "visible";
  const hasAttributes = element.hasAttributes();
  const mayHaveItem = isVisible && element !== scope.codeEditor?.input; // An editor's input has one already.
  const role = mayHaveItem ? roleOf(element, tag, hasAttributes) : "";

  // A click anywhere in a label is a click on its field.
  const takesOwnClicks = mayHaveItem && !scope.inLabel && tag !== "label" && tag !== "body" && tag !== "html";
  let listeners = 0;
  let hasHandCursor = false;
  if (takesOwnClicks) {
    listeners = pointerListenersOf(element, hasAttributes);
    if (walk.delegatedClicks.has(element)) listeners |= LISTENS.PRESS;
    hasHandCursor = cursor !== scope.cursor && /^(pointer|grab|move)$/.test(cursor);
  }
  const isPlain =
    !role && !hasHandCursor && !listeners && !(mayHaveItem && hasAttributes && isLabelledOrDraggable(element));
  return {
    element,
    tag,
    style,
    role,
    position,
    cursor,
    isInline,
    isVisible,
    hasAttributes,
    hasHandCursor,
    listeners,
    isPlain,
  };
}

/** @param {Element} element */
function isLabelledOrDraggable(element) {
  if (element.getAttribute("draggable") === "true" || element.hasAttribute("aria-label")) return true;
  return element.hasAttribute("title") && !element.firstChild;
}

/**
 * Add a widget that is not read element by element. Returns whether the element is one. New kinds belong here.
 * @param {Box} box
 * @param {Scope} scope
 * @param {Block} block
 */
function addWidget(box, scope, block) {
  const { element, tag, position, hasAttributes } = box;
  if (addDrawnToggle(box, scope, block)) return true;
  if (tag === "canvas") addTableOfCanvas(element, scope, block);
  if (tag === "embed" || tag === "object") return addEmbeddedDocument(element, scope, block);
  const mayBeCodeEditor = position !== "static" && hasAttributes && !scope.codeEditor;
  const editor = mayBeCodeEditor && codeEditorAt(element);
  if (!editor) return false;
  addCodeEditor(editor, scope, block, visitEditorContent);
  return true;
}

/** @param {Block} content */
function visitEditorContent(content) {
  visitChildren(content.element, "div", true, content.scope, content);
}

/**
 * @param {Element} element
 * @param {string} tag
 * @param {boolean} isVisible
 * @param {Scope} scope
 * @param {Block} block
 */
function visitChildren(element, tag, isVisible, scope, block) {
  const assigned = tag === "slot" ? /** @type {HTMLSlotElement} */ (element).assignedNodes() : null;
  if (assigned?.length) {
    for (const node of assigned) visitNode(node, isVisible, scope, block);
  } else if (tag === "details" && !element.open) {
    const summary = element.querySelector(":scope > summary");
    if (summary) visitElement(summary, scope, block);
  } else {
    for (let node = firstChildOf(shadowOf(element) ?? element); node; node = nextSiblingOf(node)) {
      visitNode(node, isVisible, scope, block);
    }
  }
}

/**
 * @param {Node} node
 * @param {boolean} parentIsVisible
 * @param {Scope} scope
 * @param {Block} block
 */
function visitNode(node, parentIsVisible, scope, block) {
  const type = node.nodeType;
  if (type === Node.ELEMENT_NODE) visitElement(/** @type {Element} */ (node), scope, block);
  else if (type === Node.TEXT_NODE && parentIsVisible) appendText(block, /** @type {Text} */ (node));
}

/**
 * Whether its text simply continues the text around it.
 * @param {Box} box
 * @param {Scope} scope
 */
function isPartOfRun({ element, tag, isInline, isPlain, hasAttributes }, scope) {
  if (!isInline || !isPlain || tag === "label" || REPLACED_TAGS.has(tag)) return false;
  return !hasAttributes || !(isLigatureIcon(element) || mayBeInlineControl(element, tag, scope));
}

/**
 * @param {Box} box
 * @param {Scope} scope
 * @param {Block} block
 */
function visitInline({ element, tag, style, isVisible }, scope, block) {
  if (!scope.inCode) {
    const followsWord = tag === "span" && block.firstText && block.text.at(-1) !== " ";
    if (followsWord && isSetApartByMargin(element, style)) block.text += " ";
    if (!EMPHASIS_TAGS.has(tag) || element.hasAttribute("class")) block.mayBeDecorated = true;
  }
  const opensRun = !block.firstText && !scope.inCode;
  const itemsBefore = block.items.length;
  const start = block.text.length;
  visitChildren(element, tag, isVisible, scope, block);
  const addedOnlyText = block.firstText && block.items.length === itemsBefore;
  if (!addedOnlyText) return;
  if (opensRun) block.lead = { element, text: block.text, laterLabels: [] };
  else if (block.lead && tagOf(block.lead.element) === tag) noteLaterLabel(element, block.lead, block.text, start);
}

/**
 * Gather what an element holds, and hand that on as it is or in an item of the element's own.
 * @param {Box} box
 * @param {Scope} scope
 * @param {Block} block
 */
function visitBox(box, scope, block) {
  const { element, tag, style, isInline, isVisible } = box;
  const clipRect = !isInline && clipsContent(element, style) ? rectOf(element) : null;
  const isScrollable = !!clipRect && isVisible && canScroll(element, style);
  const content = createBlock(element, clipRect ? clippedScope(box, clipRect, scope) : scope);
  if (tag === "label" && isVisible) addInputOfLabel(element, scope, content);
  const showsContent = !REPLACED_TAGS.has(tag) && (isInline || style.contentVisibility !== "hidden");
  if (showsContent) visitChildren(element, tag, isVisible, content.scope, content);

  // Text that is all of an element's content is given the element's rectangle, which is quicker to measure.
  const holdsOnlyText = content.firstText && !content.items.length;
  const textRect = holdsOnlyText && !clipRect && (box.role || content.text.length > LONG_TEXT) ? rectOf(element) : null;
  endRun(content, textRect && hasArea(textRect) ? textRect : null);
  if (clipRect && (isScrollable || isScrolledByScript(element))) noteScroller(element, clipRect, content.items);

  const mayHoldOnlyIcons = (box.role === "cell" || box.role === "gridcell") && !holdsOnlyText;
  const items = mayHoldOnlyIcons ? withIconsNamed(element, content.items, content.scope) : content.items;
  const children = refineChildren(box, items);
  if (!children.length && (CAPTION_TAGS.has(tag) || (tag === "svg" && scope.inLabel))) return;
  const groupsNothing = children.length < 2 || isInline || TRANSPARENT_TAGS.has(tag);
  if (box.isPlain && !isScrollable && groupsNothing) {
    for (const child of children) block.items.push(child);
    return;
  }
  const item = itemForBox(box, clipRect ?? textRect ?? rectOf(element), children, isScrollable, scope);
  if (item) block.items.push(item);
}

/**
 * Apply what only their parent can tell about a few items.
 * @param {Box} box
 * @param {Item[]} items
 */
function refineChildren({ element, hasAttributes }, items) {
  if (items.length > 1 && items.length <= MAX_ITEMS_IN_TREE_ROW) aliasToggleAfterEntry(items);
  if ((items.length === 2 || items.length === 3) && items[1].operable) nameWidgetAfterCaption(items, element);
  if (items.length === 2) nameToggleAfterSetting(items, element);
  if (items.length === 2) return mergeChoiceIntoCombobox(items, element);
  if (items.length === 1 && hasAttributes) {
    const [only] = items;
    if (only.firstText && only.element === element) only.aliases ||= wordsOfId(element);
    if (only.role === "text" && isLigatureIcon(element)) only.role = "img";
    if (only.role === "text" && isAvatar(element, only.name)) only.kind = "avatar";
  }
  return items;
}

/**
 * The item that stands for an element, or null if it needs none.
 * @param {Box} box
 * @param {Rect} ownRect
 * @param {Item[]} children
 * @param {boolean} isScrollable
 * @param {Scope} scope
 */
function itemForBox(box, ownRect, children, isScrollable, scope) {
  const rect = hasArea(ownRect) || !children.length ? ownRect : children.map((child) => child.rect).reduce(union);
  if (showsNothing(box, rect, children, scope)) return null;
  if (!isScrollable && onlyWrapsControl(box, rect, children)) return lendNames(box.element, children[0]);

  const item = createItem(box.element, box.role || "generic", rect, scope);
  const content = withoutRedundantGroup(children);
  item.operable = content.some((child) => child.operable);
  if (isScrollable) item.states |= STATE.scrollable;
  if (box.isPlain && !isScrollable) item.children = content;
  else if (!describeItem(item, box, content)) return null;
  if (isContainer(item)) noteTablePart(item);
  if (isContainer(item) && item.operable && box.hasAttributes) noteRating(item);
  noteIncompleteCandidate(item, box.tag);
  return item;
}

/**
 * @param {Box} box
 * @param {Rect} rect
 * @param {Item[]} children
 * @param {Scope} scope
 */
function showsNothing({ role, tag }, rect, children, scope) {
  if (!children.length) {
    // An empty cell keeps its place in its row, even without an area.
    const isCell = (tag === "td" || tag === "th") && ROLES_KEPT_EMPTY.has(role);
    if (!(hasArea(rect) || isCell) || !overlaps(rect, scope.reachable)) return true;
  }
  // A table may measure its columns with a row that has no height.
  if (role === "row") return heightOf(rect) <= 0 && !textsIn(children).length;
  return role === "iframe" && (widthOf(rect) <= 2 || heightOf(rect) <= 2);
}

/**
 * A nameless group that is all that its parent holds adds no context.
 * @param {Item[]} items
 */
function withoutRedundantGroup(items) {
  if (items.length !== 1) return items;
  const [only] = items;
  const isBare = only.role === "generic" && !only.name && !hasState(only, ~INHERITED_STATES);
  return isBare && only.children ? only.children : items;
}

/**
 * Whether the element is no more than a tight frame around one control.
 * @param {Box} box
 * @param {Rect} rect
 * @param {Item[]} children
 */
function onlyWrapsControl({ element, role, listeners, cursor }, rect, children) {
  if (children.length !== 1) return false;
  const [control] = children;
  // A library may give the role both to a native checkbox and to the box that draws it.
  if (role) return role === control.role && control.element.localName === "input" && CHECKABLE_ROLES.has(role);
  if (!CONTROL_ROLES.has(control.role) || control.children) return false;
  if (cursor === "grab" || cursor === "move" || element.draggable) return false;
  if (listeners && !control.element.matches("button, a")) return false;
  const inner = control.rect;
  const margins = [rect.left - inner.left, rect.top - inner.top, rect.right - inner.right, rect.bottom - inner.bottom];
  const isTight = margins.every((margin) => Math.abs(margin) <= MAX_WRAPPER_MARGIN);
  return isTight && styleOf(control.element).pointerEvents !== "none";
}
