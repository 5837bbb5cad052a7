// Runs of text. The inline text of a block is one item, unless something in it is a control of its own.

import { rectOf } from "../dom/geometry.js";
import { styleOf } from "../dom/natives.js";
import { normalizeSpace } from "../dom/strings.js";
import { classOf, hasMoreChildrenThan } from "../dom/traversal.js";
import { SEPARATOR } from "../python.js";
import { createItem, rangeOfRun } from "./item.js";
import { ifDecoratable } from "./names/decorations.js";
import { wordsOfId } from "./names/icons.js";
import { isReachable } from "./scope.js";

/** @import { Rect } from "../dom/geometry.js" */
/** @import { Item } from "./item.js" */
/** @import { Scope } from "./scope.js" */

/**
 * Gathers the items inside one element, and the run of text that has not become an item yet.
 * @typedef {object} Block
 * @property {Element} element
 * @property {Scope} scope
 * @property {Item[]} items
 * @property {number} runCount How many runs have become items.
 * @property {string} text The open run's text so far.
 * @property {Text | null} firstText Null while no run is open.
 * @property {Text | null} lastText
 * @property {Text[] | null} textNodes The run's text nodes, if it has several.
 * @property {boolean} mayBeDecorated Whether the run has more markup than prose has. Only then are its styles
 *   compared.
 * @property {Lead | null} lead
 */

/**
 * The inline element that opens a run. In "<b>Status</b> Shipped" it is a label for the rest.
 * @typedef {object} Lead
 * @property {Element} element
 * @property {string} text
 * @property {string[]} laterLabels The texts of later elements like it.
 */

export const LONG_TEXT = 100;
const ACTION_ATTRIBUTE = /^(tabindex|data-(action|act|id|cmd|command|tab|target|toggle|href|role|page|op))$/;

/**
 * @param {Element} element
 * @param {Scope} scope
 * @returns {Block}
 */
export function createBlock(element, scope) {
  return {
    element,
    scope,
    items: [],
    runCount: 0,
    text: "",
    firstText: null,
    lastText: null,
    textNodes: null,
    mayBeDecorated: false,
    lead: null,
  };
}

/**
 * @param {Block} block
 * @param {Text} node
 */
export function appendText(block, node) {
  const { data } = node;
  block.text += data;
  if (!/\S/.test(data)) return;
  if (!block.firstText) {
    block.firstText = node;
    block.lastText = node;
    return;
  }
  // A range cannot leave its shadow tree.
  if (block.firstText.getRootNode() === node.getRootNode()) block.lastText = node;
  block.textNodes ??= [block.firstText];
  block.textNodes.push(node);
}

/**
 * Turn the open run into an item. Measuring text is slow, so `knownRect` may stand in for its rectangle.
 * @param {Block} block
 * @param {Rect | null} [knownRect]
 */
export function endRun(block, knownRect = null) {
  if (block.firstText) addRunItem(block, knownRect ?? rectOf(rangeOfRun(block)));
  block.text = "";
  block.firstText = null;
  block.textNodes = null;
  block.mayBeDecorated = false;
  block.lead = null;
}

/**
 * @param {Block} block
 * @param {Rect} rect
 */
function addRunItem(block, rect) {
  const { scope, lead } = block;
  const name = scope.inPre ? block.text.trim() : normalizeSpace(block.text);
  if (!name || !isReachable(rect, scope)) return;
  block.runCount += 1;
  const item = createItem(block.element, "text", rect, scope);
  item.name = name;
  if (lead) item.aliases = aliasesFromLead(lead, name);
  item.run = block.runCount;
  item.firstText = block.firstText;
  item.lastText = block.lastText;
  item.textNodes = ifDecoratable(block.textNodes);
  item.isProse = !block.mayBeDecorated;
  block.items.push(item);
}

/**
 * @param {Lead} lead
 * @param {string} name
 */
function aliasesFromLead(lead, name) {
  const label = normalizeSpace(lead.text);
  if (label === name) return wordsOfId(lead.element);
  return label && label.length <= LONG_TEXT ? [label, ...lead.laterLabels].join(SEPARATOR) : "";
}

/**
 * In "<b>Plan</b> Team <b>Seats</b> 12" a second element like the first is a label for what follows it.
 * `start` is where the element's text begins in `runText`.
 * @param {Element} element
 * @param {Lead} lead
 * @param {string} runText
 * @param {number} start
 */
export function noteLaterLabel(element, lead, runText, start) {
  const label = normalizeSpace(runText.slice(start));
  const liesBetweenValues = /\S/.test(runText.slice(lead.text.length, start)) && element.nextSibling;
  const readsAsLabel = /[:：]$|^[^\p{Ll}\d]\D*$/u.test(label) && label.length <= LONG_TEXT;
  const standsOut = /^(b|strong|label)$/.test(element.localName) || element.className;
  const looksLikeLead = element.className === lead.element.className;
  if (liesBetweenValues && readsAsLabel && standsOut && looksLikeLead) lead.laterLabels.push(label);
}

/**
 * Whether inline text may be a control although nothing says so, because its clicks are handled further up.
 * @param {Element} element
 * @param {string} tag
 * @param {Scope} scope
 */
export function mayBeInlineControl(element, tag, scope) {
  if (scope.inCode || (tag !== "span" && tag !== "a")) return false;
  if (element.getAttributeNames().some((name) => ACTION_ATTRIBUTE.test(name))) return true;
  const hasTwin = hasTwinAt(element, "nextSibling") || hasTwinAt(element, "previousSibling");
  return hasTwin && !readsAsOneLabel(element.parentElement);
}

/**
 * Whether only white space separates it from an element with the same tag and class.
 * @param {Element} element
 * @param {"nextSibling" | "previousSibling"} direction
 */
function hasTwinAt(element, direction) {
  const className = classOf(element);
  const gap = element[direction];
  if (!className || gap?.nodeValue?.trim() !== "") return false;
  const neighbour = /** @type {Element | null} */ (gap[direction]);
  return neighbour?.localName === element.localName && classOf(neighbour) === className;
}

/**
 * Twins may also be the words of one label, as in "Force push". Choices side by side would each start alike.
 * @param {Element | null} element
 */
function readsAsOneLabel(element) {
  if (!element || hasMoreChildrenThan(element, 4)) return false;
  return /^\p{Lu}\p{Ll}+( \p{Ll}+)+$/u.test(normalizeSpace(element.textContent));
}

/**
 * Text that only a margin sets apart still reads as a word of its own.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export function isSetApartByMargin(element, style) {
  if (style.marginLeft !== "0px") return true;
  const previous = element.previousElementSibling;
  return !!previous && styleOf(previous).marginRight !== "0px";
}
