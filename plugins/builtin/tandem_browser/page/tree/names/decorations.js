// What only decorates a name: an icon, a badge, a shortcut, an avatar's initials or a description in small print.
//
// An item keeps all of its text as its name. It gains an alias that has these parts in brackets: "Reports ⟦New⟧".

import { heightOf, rectOf, sharedRange, widthOf } from "../../dom/geometry.js";
import { styleOf } from "../../dom/natives.js";
import { hasLetterOrDigit, normalizeSpace, wordSet } from "../../dom/strings.js";
import { classOf, rootOf } from "../../dom/traversal.js";
import { SEPARATOR } from "../../python.js";
import { CHECKABLE_ROLES, FIELD_ROLES } from "../roles.js";
import { ICON_CLASS, ICON_TAGS } from "./icons.js";
import { labelsOf } from "./labels.js";

/** @import { Item } from "../item.js" */

/**
 * The piece of a name that comes from one text node.
 * @typedef {object} NamePart
 * @property {Text} node
 * @property {Element} parent
 * @property {string} text
 * @property {string} space The space before it, if there is one.
 * @property {Element[]} wrappers The elements around it that do not hold the whole name.
 * @property {boolean} isDecoration
 */

const MAX_TEXT_NODES = 8;
const MAX_NAME_LENGTH = 250;
const MAX_BADGE_LENGTH = 24;
const TRANSPARENT = "rgba(0, 0, 0, 0)";

export const EMPHASIS_TAGS = wordSet("b strong em i u a mark code");
const DECORATION_CLASS =
  /badge|\bpill|unread|avatar|initials|shortcut|hotkey|kbd|(^|[\s_-])(tag|chip|count|counter)(\s|$)/i;
export const COUNT = /^\d[\d,.]*[k+]?$/;
const SENTENCE = /\S+ \S+ \S|[\u4e00-\u9fff]{5}/;
const SHORTCUT =
  /\s*(((Ctrl|Control|Cmd|Alt|Option|Shift|Meta) ?\+ ?|\b(ctrl|cmd|alt|shift)[+-](?=\w\b|\W|ctrl|alt|shift))+|([⌘⌃⌥⇧] ?)+)\S+$|\sF\d\d?$/;

/**
 * "Save" for the menu item "Save Ctrl+S".
 * @param {string} text
 */
export const withoutShortcut = (text) => text.replace(SHORTCUT, "");

/**
 * "Issues" for the tab "Issues 12", if the count is drawn as a badge. Otherwise "".
 * @param {Element} element
 * @param {string} text
 */
export function withoutBadge(element, text) {
  const match = element.firstElementChild && /^(.*\D) (\d[\d,.]*[k+]?)$/.exec(text);
  if (!match) return "";
  const [, words, count] = match;
  const badge = [...element.querySelectorAll("*")].findLast((inner) => inner.textContent.trim() === count);
  if (!badge) return "";
  const isMarkedAsBadge = /badge|count|pill|unread|\bnum/i.test(classOf(badge)) || badge.matches("sup, small");
  return isMarkedAsBadge || styleOf(badge).backgroundColor !== TRANSPARENT ? words : "";
}

/**
 * The text nodes, if there are as many as a name with decorations has. Otherwise null.
 * @param {Text[] | null} nodes
 */
export function ifDecoratable(nodes) {
  return nodes && nodes.length > 1 && nodes.length <= MAX_TEXT_NODES ? nodes : null;
}

/**
 * The `textNodes` for a leaf that is made of these items.
 * @param {Item[]} items
 */
export function textNodesOfItems(items) {
  // Most leaves are one run of text, and `flatMap` is slow.
  const nodes = items.length === 1 ? textNodesIn(items[0]) : items.flatMap(textNodesIn);
  return nodes.length <= MAX_TEXT_NODES ? nodes : null;
}

/**
 * @param {Item} item
 * @returns {Text[]}
 */
function textNodesIn(item) {
  if (item.children) return item.children.flatMap(textNodesIn);
  if (item.role === "img") return [];
  return item.textNodes ?? (item.firstText ? [item.firstText] : []);
}

/**
 * The `textNodes` for a field, which are those of its label.
 * @param {Element} field
 */
export function textNodesOfLabel(field) {
  const id = field.getAttribute("aria-labelledby");
  const label = id ? rootOf(field).getElementById(id) : labelsOf(field)[0];
  if (!label?.firstElementChild) return null;
  const nodes = [];
  const walker = document.createTreeWalker(label, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = /** @type {Text} */ (walker.currentNode);
    if (/\S/.test(node.data) && !field.contains(node)) nodes.push(node);
  }
  return ifDecoratable(nodes);
}

/**
 * Give each leaf that has decorations the alias that shows them in brackets.
 * @param {Item[]} items
 */
export function markDecorations(items) {
  for (const item of items) {
    if (item.children) {
      markDecorations(item.children);
    } else if (item.textNodes && item.textNodes.length > 1 && !item.isProse && item.name.length <= MAX_NAME_LENGTH) {
      const alias = cachedBracketedName(item, item.textNodes);
      if (alias) item.aliases = item.aliases ? item.aliases + SEPARATOR + alias : alias;
    }
  }
}

/**
 * By a name's first text node. Comparing styles is slow, so a result is kept while the name and its size stay.
 * @type {WeakMap<Text, { name: string, area: number, bracketed: string }>}
 */
const bracketedNames = new WeakMap();

/**
 * @param {Item} item
 * @param {Text[]} nodes
 */
function cachedBracketedName(item, nodes) {
  const { name, rect } = item;
  const area = Math.round(widthOf(rect) * heightOf(rect));
  const cached = bracketedNames.get(nodes[0]);
  if (cached?.name === name && cached.area === area) return cached.bracketed;
  const bracketed = bracketedName(item, nodes);
  bracketedNames.set(nodes[0], { name, area, bracketed });
  return bracketed;
}

/**
 * The name with its decorations in brackets, or "" if it has none.
 * @param {Item} item
 * @param {Text[]} nodes
 */
function bracketedName(item, nodes) {
  const parts = splitName(item.name, nodes);
  const wordParts = parts.filter((part) => hasLetterOrDigit(part.text));
  if (wordParts.length < 2) return "";
  for (const part of wordParts) {
    part.wrappers = wrappersOf(part, wordParts);
    part.isDecoration = part.wrappers.some((wrapper) => isDecoration(wrapper, part, wordParts));
  }
  const [main, ...rest] = wordParts.filter((part) => !part.isDecoration);
  if (!main) return "";
  // A description runs to the end, whatever is emphasised in it.
  const descriptionStart = rest.findIndex((part) => isSmallPrint(part, main, item));
  if (descriptionStart >= 0) {
    for (const part of rest.slice(descriptionStart)) part.isDecoration = true;
  }
  if (!wordParts.some((part) => part.isDecoration)) return "";
  return parts.map((part) => part.space + (part.isDecoration ? `⟦${part.text}⟧` : part.text)).join("");
}

/**
 * Cut a name up by the text nodes that it came from. There are no parts if the nodes do not add up to it.
 * @param {string} name
 * @param {Text[]} nodes
 */
function splitName(name, nodes) {
  /** @type {NamePart[]} */
  const parts = [];
  let rest = name;
  for (const node of nodes) {
    const text = normalizeSpace(node.data);
    const space = rest.startsWith(" ") ? " " : "";
    const parent = node.parentElement;
    if (!parent || !rest.startsWith(text, space.length)) continue;
    parts.push({ node, parent, text, space, wrappers: [], isDecoration: false });
    rest = rest.slice(space.length + text.length);
  }
  return rest ? [] : parts;
}

/**
 * @param {NamePart} part
 * @param {NamePart[]} parts
 */
function wrappersOf(part, parts) {
  const first = parts[0].node;
  const last = parts[parts.length - 1].node;
  const wrappers = [];
  /** @type {Element | null} */
  let element = part.parent;
  while (element && !(element.contains(first) && element.contains(last))) {
    wrappers.push(element);
    element = element.parentElement;
  }
  return wrappers;
}

/** @param {NamePart} part */
const fontSizeOf = (part) => parseFloat(styleOf(part.parent).fontSize);

/**
 * @param {NamePart} part
 * @param {NamePart} other
 */
const isSmaller = (part, other) => fontSizeOf(part) < fontSizeOf(other) * 0.95;

/**
 * Whether this wrapper makes the part an icon, a shortcut, a badge or an avatar.
 * @param {Element} wrapper
 * @param {NamePart} part
 * @param {NamePart[]} parts
 */
function isDecoration(wrapper, part, parts) {
  const tag = wrapper.localName;
  const className = classOf(wrapper);
  if (tag === "kbd" || ICON_TAGS.has(tag) || ICON_CLASS.test(className)) return true;
  if (part.text.length > MAX_BADGE_LENGTH) return false;
  if (DECORATION_CLASS.test(className) || (tag === "sup" && part.text.length > 1)) return true;
  if (EMPHASIS_TAGS.has(tag)) return false;
  // A badge or an avatar is drawn as a small shape. What a search has highlighted is as large as the words around it.
  const style = styleOf(wrapper);
  if (isCountSetApart(part, parts)) return true;
  if (style.borderTopLeftRadius === "0px") return false;
  if (style.backgroundColor === TRANSPARENT && style.borderTopWidth === "0px") return false;
  const isInitials = part === parts[0] && /^(\p{Lu}{1,2}|\d)$/u.test(part.text) && style.display !== "inline";
  return isInitials || parts.some((other) => isSmaller(part, other));
}

/**
 * Whether it is a count that ends the name, in smaller print or in another colour. A year is part of a name.
 * @param {NamePart} part
 * @param {NamePart[]} parts
 */
function isCountSetApart(part, parts) {
  if (part !== parts.at(-1) || !COUNT.test(part.text) || /^(19|20)\d\d$/.test(part.text)) return false;
  const label = parts[parts.length - 2];
  if (!/\p{L}$/u.test(label.text)) return false;
  return isSmaller(part, label) || styleOf(part.parent).color !== styleOf(label.parent).color;
}

/**
 * Whether a text of its own is an avatar's initials or a badge.
 * @param {Element} element
 * @param {string} text
 */
export function isOrnament(element, text) {
  if (text.length > MAX_BADGE_LENGTH) return false;
  if (DECORATION_CLASS.test(classOf(element)) || element.localName === "kbd") return true;
  const style = styleOf(element);
  const isShape = style.borderTopLeftRadius !== "0px" && style.backgroundColor !== TRANSPARENT;
  return isShape && /^\p{Lu}{1,2}$/u.test(text);
}

/**
 * Whether the part is fainter and on a line of its own. Except in a command, a sentence beside the name counts too.
 * @param {NamePart} part
 * @param {NamePart} main
 * @param {Item} item
 */
function isSmallPrint(part, main, { role, operable }) {
  const isSentence = SENTENCE.test(part.text);
  const hasOwnWrapper = part.wrappers.some((wrapper) => !EMPHASIS_TAGS.has(wrapper.localName));
  const mainIsWrapped = main.wrappers.length > 0;
  if (!hasOwnWrapper && !(isSentence && mainIsWrapped)) return false;

  const style = styleOf(part.parent);
  const mainStyle = styleOf(main.parent);
  const smaller = isSmaller(part, main);
  const faded = hasOwnWrapper && (style.color !== mainStyle.color || style.opacity !== mainStyle.opacity);
  const isFieldLabel = FIELD_ROLES.has(role) || CHECKABLE_ROLES.has(role);
  if (isSentence && smaller && (isFieldLabel || role === "option" || !operable)) return true;
  if (isSentence && faded && isFieldLabel && !mainIsWrapped) return true;
  const lighter = isSentence && Number(style.fontWeight) < Number(mainStyle.fontWeight);
  return (smaller || faded || lighter) && rectOfPart(part).top >= rectOfPart(main).bottom - 4;
}

/** @param {NamePart} part */
function rectOfPart(part) {
  sharedRange.selectNode(part.node);
  return rectOf(sharedRange);
}
