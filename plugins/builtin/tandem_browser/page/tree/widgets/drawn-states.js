// The states of tabs, menu entries, chips and drop-downs that show only in their classes.

import { styleOf } from "../../dom/natives.js";
import { classOf, hasMoreChildrenThan } from "../../dom/traversal.js";
import { wordSet } from "../../dom/strings.js";
import { STATE } from "../../python.js";
import { hasState } from "../item.js";
import { CHECKABLE_ROLES } from "../roles.js";
import { CHECK_STATES } from "../states.js";
import { looksChecked } from "./drawn-toggles.js";
import { CHECKED, OPEN, SELECTED, stateByClass, statedState } from "./state-classes.js";

/** @import { Item } from "../item.js" */

/** In an open list, `active` marks the option under the cursor, so an option is not among these. */
const SELECTABLE_ROLES = wordSet("generic listitem link button tab");
const TAB_CLASS = /(^|[\s_-])tabs?([-_]+(item|button|btn|link))(\s|$)|(^|[\s_-])tab(\s|$)/i;
const SELECTED_CLASS = /item-+selected(\s|$)/;
const CHECKABLE_CLASS = /(^|[\s_-])(checkable|checked)(\s|$)/;
const DROP_DOWN_CLASS = /(^|[\s_-])(drop-?down|select)(\s|$)/i;
const DISABLED_CLASS = /(^|\s)([\w-]+[_-])?(?<!not[_-])disabled(\s|$)/;
const MAX_PEERS = 50;

/**
 * Add the states that an item's markup shows without ARIA.
 * @param {Item} item
 * @param {boolean} isInteractive
 */
export function addDrawnStates(item, isInteractive) {
  const { element, role } = item;
  if (CHECKABLE_ROLES.has(role)) {
    if (!element.hasAttribute("aria-checked") && !element.querySelector("input") && looksChecked(element)) {
      item.states = (item.states & ~CHECK_STATES) | STATE.checked;
    }
    return;
  }
  if (isInteractive && looksDisabled(element)) item.states |= STATE.disabled;
  if (role === "menuitem" && SELECTED_CLASS.test(classOf(element))) item.states |= STATE.selected;
  if (!SELECTABLE_ROLES.has(role) || (!isInteractive && role !== "listitem")) return;
  if (isCurrent(element)) item.states |= STATE.selected;
  if (role !== "generic" && role !== "listitem") return;
  const className = classOf(element);
  if (CHECKABLE_CLASS.test(className) && isInteractive && !item.operable && !hasState(item, CHECK_STATES)) {
    item.states |= stateBits(stateByClass(element, CHECKED), STATE.checked, STATE.unchecked);
  }
  if (DROP_DOWN_CLASS.test(className) && !element.hasAttribute("aria-expanded")) {
    item.states |= stateBits(stateByClass(element, OPEN), STATE.expanded, STATE.collapsed);
  }
}

/**
 * A link has no attribute for this. A class alone may be mere style, so the pointer must be turned away too.
 * @param {Element} element
 */
function looksDisabled(element) {
  if (!DISABLED_CLASS.test(`${classOf(element)} ${classOf(entryOf(element))}`)) return false;
  const { pointerEvents, cursor } = styleOf(element);
  return pointerEvents === "none" || cursor === "not-allowed" || (element.localName === "a" && cursor === "default");
}

/**
 * @param {boolean | undefined} holds
 * @param {number} yes
 * @param {number} no
 */
function stateBits(holds, yes, no) {
  if (holds === undefined) return 0;
  return holds ? yes : no;
}

/**
 * Whether it is a tab in a row of tabs, one of which is marked as the selected one.
 * @param {Element} element
 */
export function isDrawnTab(element) {
  if (!TAB_CLASS.test(classOf(element)) && !element.hasAttribute("data-tab")) return false;
  return peersOf(element).some(isCurrent);
}

/**
 * Whether it is the one of its kind that is marked as current: a tab, a page's number or a menu's entry.
 * @param {Element} element
 */
function isCurrent(element) {
  if (element.hasAttribute("aria-selected") || element.hasAttribute("aria-pressed")) return false;
  const current = element.getAttribute("aria-current");
  if (current !== null) return current !== "false" && current !== "";
  const entry = entryOf(element);
  if (!isMarked(entry)) return false;
  // Where several have the class, it says something else, such as that an account is active.
  const peers = peersOf(entry);
  return peers.length > 1 && peers.filter(isMarked).length === 1;
}

/**
 * The element, or the <li> that holds nothing else.
 * @param {Element} element
 */
function entryOf(element) {
  const parent = element.parentElement;
  return parent?.localName === "li" && parent.childElementCount === 1 ? parent : element;
}

/** @param {Element} entry */
function isMarked(entry) {
  const inner = entry.localName === "li" && entry.childElementCount === 1 ? entry.firstElementChild : null;
  return hasMark(entry) || (!!inner && hasMark(inner));
}

/** @param {Element} element */
function hasMark(element) {
  const mayHaveMark = /active|selected|current/i.test(classOf(element)) || element.hasAttribute("data-state");
  return mayHaveMark && statedState(element, SELECTED) === true;
}

/**
 * The element and those of its siblings that have its tag.
 * @param {Element} element
 */
function peersOf(element) {
  const parent = element.parentElement;
  if (!parent || hasMoreChildrenThan(parent, MAX_PEERS)) return [];
  return [...parent.children].filter((sibling) => sibling.localName === element.localName);
}
