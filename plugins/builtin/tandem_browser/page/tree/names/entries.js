// An entry is a box that is pressed or dragged as one and holds several things: a menu's line with an icon and a
// count, or a card. It keeps its children, and is named after the one that is its title.

import { heightOf, rectOf } from "../../dom/geometry.js";
import { styleOf } from "../../dom/natives.js";
import { wordSet } from "../../dom/strings.js";
import { classOf } from "../../dom/traversal.js";
import { STATE } from "../../python.js";
import { flatten, hasState, setAliases, textsIn } from "../item.js";
import { CHECKABLE_ROLES, CONTROL_ROLES, FIELD_ROLES } from "../roles.js";
import { isOrnament } from "./decorations.js";

/** @import { Item } from "../item.js" */

const ENTRY_ROLES = wordSet("generic listitem article button link tab treeitem");
const MAX_ENTRY_HEIGHT = 400;
const MAX_ENTRY_ITEMS = 24;
const MAX_TITLE_LENGTH = 120;
const MAX_SETTING_HEIGHT = 120;

/**
 * Name an interactive container after its title, if it has one.
 * @param {Item} item
 * @param {Item[]} children
 */
export function nameEntry(item, children) {
  if (!ENTRY_ROLES.has(item.role) || heightOf(item.rect) > MAX_ENTRY_HEIGHT) return;
  const inside = flatten(children);
  if (inside.length > MAX_ENTRY_ITEMS || inside.some((inner) => FIELD_ROLES.has(inner.role))) return;
  const title = titleAmong(inside);
  if (!title || title.operable) return;
  item.name = title.name;
  item.title = title;
  item.kind ||= "entry";
}

/**
 * The heading or else the first words, without icons, counts and initials. Undefined for a list of equals.
 * @param {Item[]} items Flattened.
 */
function titleAmong(items) {
  const leaves = items.filter((item) => !item.children && item.role !== "img" && !CHECKABLE_ROLES.has(item.role));
  const worded = leaves.filter((leaf) => /\p{L}/u.test(leaf.name));
  const labels = worded.filter((leaf) => !isOrnament(leaf.element, leaf.name));
  const [first, second, third] = labels.length ? labels : worded;
  const heading = labels.find((leaf) => leaf.role === "heading");
  if (!heading && second && areEquals(first, second) && (third || !isLineBelow(second, first))) return undefined;
  const title = heading ?? first;
  return title?.name.length <= MAX_TITLE_LENGTH ? title : undefined;
}

/**
 * @param {Item} lower
 * @param {Item} upper
 */
const isLineBelow = (lower, upper) => lower.rect.top >= upper.rect.bottom - 4;

/**
 * Whether two texts are made and drawn alike, as the choices in a box that handles the clicks of them all are.
 * @param {Item} a
 * @param {Item} b
 */
function areEquals(a, b) {
  const one = a.firstText?.parentElement ?? a.element;
  const other = b.firstText?.parentElement ?? b.element;
  if (one.localName !== other.localName || classOf(one) !== classOf(other)) return false;
  const oneStyle = styleOf(one);
  const otherStyle = styleOf(other);
  return oneStyle.font === otherStyle.font && oneStyle.color === otherStyle.color;
}

/**
 * Name a toggle after the one thing beside it, where its nearest text would mislead: a title with a description
 * under it, or a <label> that is tied to no field.
 * @param {Item[]} pair
 * @param {Element} parent
 */
export function nameToggleAfterSetting(pair, parent) {
  const toggleIndex = pair.findIndex((item) => toggleIn(item));
  const toggle = toggleIndex < 0 ? undefined : toggleIn(pair[toggleIndex]);
  const text = pair[1 - toggleIndex];
  if (!toggle || toggle.name || text.operable || heightOf(rectOf(parent)) > MAX_SETTING_HEIGHT) return;
  const isBeside = toggle.rect.top < text.rect.bottom && toggle.rect.bottom > text.rect.top;
  if (!isBeside || (!text.children && text.element.localName !== "label")) return;
  const inside = flatten([text]);
  if (inside.some((item) => CONTROL_ROLES.has(item.role) || hasState(item, STATE.clickable))) return;
  toggle.name = titleAmong(inside)?.name ?? "";
}

/**
 * In a tree's row the words after a checkbox take clicks of their own. So they are only its alias.
 * @param {Item[]} items
 */
export function aliasToggleAfterEntry(items) {
  const index = items.findIndex((item) => item.role === "checkbox" && !item.name);
  const words = index < 0 ? undefined : items[index + 1];
  if (words?.role !== "generic" || words.children || !words.name) return;
  const toggle = items[index];
  const isBeside = toggle.rect.top < words.rect.bottom && toggle.rect.bottom > words.rect.top;
  if (isBeside && textsIn(items.slice(0, index)).length === 0) setAliases(toggle, [words.name]);
}

/**
 * The item if it is a toggle, or the toggle that is all it holds.
 * @param {Item} item
 * @returns {Item | undefined}
 */
function toggleIn(item) {
  if (item.children)
    return item.role === "generic" && item.children.length === 1 ? toggleIn(item.children[0]) : undefined;
  return CHECKABLE_ROLES.has(item.role) ? item : undefined;
}
