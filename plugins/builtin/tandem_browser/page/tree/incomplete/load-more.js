// Lists that leave it to the user to ask for the rest, with a button below them.

import { rectOf, union } from "../../dom/geometry.js";
import { wordSet } from "../../dom/strings.js";
import { contains } from "../../dom/traversal.js";
import { STATE } from "../../python.js";
import { flatten, hasState } from "../item.js";
import { CONTROL_ROLES } from "../roles.js";
import { markListIncomplete, MIN_LONG_LIST, rowsAmong, wrapInBodyItem } from "./lists.js";

/** @import { Item } from "../item.js" */
/** @import { List } from "./lists.js" */

const LOAD_MORE =
  /^[^\p{L}\d]*((load|fetch) (\d+ )?(more|older|earlier|next|all)\b|more results|(点击)?加载(更多|全部))/iu;

/** These words are less sure: they also unfold an article or a menu, or lead to another page. */
const SHOW_MORE =
  /^[^\p{L}\d]*((show|view|see) (\d+ )?(more|older|all \(?\d+)(?! (detail|info|option|filter|setting))\b|(查看|显示|展开)更多(?!选项|信息|设置))/iu;

const PART_OF_TOTAL = /\b\d+ (out )?of \d+|\d+ ?\/ ?\d+ ?[条个项]|共 ?\d+ ?[条个项]/;
const RECORD_ROLES = wordSet("row listitem article");
const MAX_GAP_TO_BUTTON = 120;

/** @param {Item} item */
export function isLoadMoreButton(item) {
  const { operable, name } = item;
  if (!operable || name.length >= 40 || hasState(item, STATE.disabled)) return false;
  return LOAD_MORE.test(name) || SHOW_MORE.test(name);
}

/**
 * Whether it is a text such as "3 of 40".
 * @param {Item} item
 */
const isCounter = (item) => item.role === "text" && item.name.length < 60 && PART_OF_TOTAL.test(item.name);

/**
 * @param {Item} button
 * @param {Item[]} roots
 */
export function markListAboveButton(button, roots) {
  const items = flatten(roots);
  const containers = [null, ...items.filter((item) => item.children && item.role !== "row")];
  const lists = containers.map((container) => {
    const siblings = container?.children ?? roots;
    return { container, rows: rowsAmong(siblings.filter((item) => item !== button && !isCounter(item))) };
  });
  const position = items.indexOf(button);
  const neighbours = items.slice(Math.max(position - 2, 0), position + 3);
  const isSure = neighbours.some(isCounter) || LOAD_MORE.test(button.name);

  const list = likeliestList(
    lists.filter(({ rows }) => endsAtButton(rows, button)),
    button,
    isSure,
  );
  if (list) markListIncomplete(list.container ?? wrapInBodyItem(list.rows, roots), list.rows, "below");
}

/**
 * `isSure` says that the button certainly loads more of some list.
 * @param {List[]} lists
 * @param {Item} button
 * @param {boolean} isSure
 */
function likeliestList(lists, button, isSure) {
  const leadsAway = button.role === "link" && !/[?#]|^javascript:/.test(button.url);
  // Paragraphs and links above "Show more" are an article or a menu, and no list of records.
  /** @type {((role: string, count: number) => boolean)[]} */
  const likeliestFirst = [
    (role, count) => count >= MIN_LONG_LIST && role !== "text" && !CONTROL_ROLES.has(role),
    (role, count) => RECORD_ROLES.has(role) && (isSure || (count > 1 && !leadsAway)),
    (role, count) => role === "generic" && count > 1 && (isSure || (count > 2 && !leadsAway)),
    (_role, count) => isSure && count > 1,
    () => isSure,
  ];
  for (const fits of likeliestFirst) {
    const found = lists.findLast(({ rows }) => fits(rows[0].role, rows.length));
    if (found) return found;
  }
  return null;
}

/**
 * @param {Item[]} rows
 * @param {Item} button
 */
function endsAtButton(rows, button) {
  /** @param {Item} row */
  const holdsButton = (row) => row.children && contains(row.element, button.element);
  const last = rows.findLast((row) => row.rect.top < button.rect.top && !holdsButton(row));
  if (!last) return false;
  const gap = button.rect.top - last.rect.bottom;
  if (gap <= -2 || gap >= MAX_GAP_TO_BUTTON) return false;
  // A short text, or the last card of a grid, is narrower than the list.
  const list = rows.map((row) => (row.firstText ? rectOf(row.element) : row.rect)).reduce(union, last.rect);
  return button.rect.right > list.left && button.rect.left < list.right;
}
