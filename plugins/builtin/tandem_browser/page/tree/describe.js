// Decides whether an element's item is a leaf or a container, and names it.

import { isLabelable } from "../dom/forms.js";
import { LISTENS } from "../dom/listeners.js";
import { styleOf } from "../dom/natives.js";
import { hasLetterOrDigit, normalizeSpace, wordSet } from "../dom/strings.js";
import { SEPARATOR, STATE } from "../python.js";
import { flatten, hasState, imageNamesIn, isCentredIn, isContainer, setAliases, textsIn } from "./item.js";
import { COUNT, textNodesOfItems, withoutBadge, withoutShortcut } from "./names/decorations.js";
import { nameEntry } from "./names/entries.js";
import { iconNames, isRemoveIcon } from "./names/icons.js";
import { CAPTION_TAGS, labelOf, labelText } from "./names/labels.js";
import { CONTROL_ROLES, FIELD_ROLES, ROLES_KEPT_EMPTY } from "./roles.js";
import { statesOf } from "./states.js";
import { walk } from "./walk-state.js";
import { addDrawnStates, isDrawnTab } from "./widgets/drawn-states.js";
import { drawsHiddenInput } from "./widgets/hidden-inputs.js";
import { setPlaceholderAside } from "./widgets/placeholders.js";

/** @import { Item } from "./item.js" */
/** @import { Box } from "./walk.js" */

/** These give context, so their text stays a child and is not taken for their name. */
const CONTEXT_ROLES = wordSet(
  "dialog alertdialog form table grid row list listbox menu tablist radiogroup navigation main",
);

const DROP_DOWN_ARROW = /(?<=\S)\s*[▾▼▿▽⌄⏷]$/;

/**
 * What an element is called, apart from its content.
 * @typedef {{ label: string, title: string | null }} Labels
 */

/**
 * Fill in an item's states, name and children. Returns false if it is not worth keeping.
 * @param {Item} item
 * @param {Box} box
 * @param {Item[]} children
 */
export function describeItem(item, box, children) {
  const { element, role } = item;
  const { tag, hasAttributes } = box;
  const isControl = CONTROL_ROLES.has(role);
  const holdsControls = item.operable;
  const mayHaveLabel = hasAttributes || CAPTION_TAGS.has(tag) || isLabelable(tag);
  const label = mayHaveLabel ? labelOf(element, tag) : "";
  const title = hasAttributes ? element.getAttribute("title") : null;

  item.states |= statesOf(element, tag, role) | pointerStatesOf(box, isControl, holdsControls);
  if (tag === "a") item.url = urlOf(element);
  if (role === "heading") item.level = headingLevelOf(element, tag);
  if (hasState(item, STATE.modal)) walk.modals.push(item);
  if (holdsControls && isFrameOfControl(item, children)) {
    // The control takes the frame's clicks, and its name.
    item.states &= ~STATE.clickable;
    item.children = children;
    lendNames(element, children[0]);
    return true;
  }
  const isInteractive = isControl || hasState(item, STATE.clickable | STATE.draggable);
  if (hasAttributes || tag === "a") addDrawnStates(item, isInteractive);
  if (isInteractive && !isControl && !holdsControls && isDrawnTab(element)) item.role = "tab";
  item.operable = holdsControls || CONTROL_ROLES.has(item.role) || (isInteractive && children.length < 2);

  const isLeaf = CONTROL_ROLES.has(item.role)
    ? !children.some(containsControl) && !isCard(item, children)
    : readsAsLeaf(box, children, label, isInteractive, holdsControls);
  if (!isLeaf) {
    item.children = children;
    item.name = label;
    if (isInteractive && !label) nameEntry(item, children);
    if (title) setAliases(item, [title]);
    return true;
  }

  const mayBeIcon = isInteractive || !!label || !!title || !!(box.listeners & LISTENS.ENTER);
  if (!children.length) {
    if (!mayBeIcon && !ROLES_KEPT_EMPTY.has(role)) return false;
    if (role === "generic" && !label && !title && drawsHiddenInput(element)) return false;
  }
  const labels = { label, title };
  const text = isSingleText(children) ? children[0].name : textsIn(children).join(" ");
  if (role === "img" || role === "canvas" || role === "iframe") namePicture(item, text, labels);
  else if (showsValue(item, label)) nameValueHolder(item, labels, children);
  else if (isIconWithCount(text, label, children)) nameIcon(item, text, labels, children);
  else if (!mayBeIcon || hasLetterOrDigit(text)) nameByText(item, text, labels, children, isInteractive);
  else nameIcon(item, text, labels, children);
  return true;
}

/**
 * Whether it is a clickable box or list item with nothing in it but one control.
 * @param {Item} item
 * @param {Item[]} children
 */
function isFrameOfControl(item, children) {
  const isPlainBox = item.role === "generic" || item.role === "listitem";
  if (!isPlainBox || !hasState(item, STATE.clickable) || hasState(item, STATE.draggable)) return false;
  const [control] = children;
  if (children.length > 1 || control.children || !CONTROL_ROLES.has(control.role)) return false;
  return isCentredIn(control.rect, item.rect) && styleOf(control.element).pointerEvents !== "none";
}

/**
 * Give a control the label and tooltip of its wrapper, and return the control.
 * @param {Element} wrapper
 * @param {Item} control
 */
export function lendNames(wrapper, control) {
  const names = [wrapper.getAttribute("aria-label"), wrapper.getAttribute("title")];
  control.name ||= normalizeSpace(names.find(Boolean));
  setAliases(control, [...names, ...control.aliases.split(SEPARATOR)]);
  return control;
}

/**
 * Libraries make a card a button, so that it can be dragged with the keyboard. Its texts are still a record's.
 * @param {Item} item
 * @param {Item[]} children
 */
function isCard(item, children) {
  if (item.role !== "button" || isSingleText(children) || textsIn(children).length < 2) return false;
  return hasState(item, STATE.draggable) || /^(sortable|draggable)/i.test(item.element.ariaRoleDescription ?? "");
}

/**
 * A bell with a 4 on it is called what its label says.
 * @param {string} text
 * @param {string} label
 * @param {Item[]} children
 */
function isIconWithCount(text, label, children) {
  if (!label || !COUNT.test(text)) return false;
  return flatten(children).some((child) => child.role === "img");
}

/**
 * `clickable` and `draggable`, going by the element's cursor and listeners.
 * @param {Box} box
 * @param {boolean} isControl
 * @param {boolean} holdsControls
 */
function pointerStatesOf({ hasHandCursor, cursor, listeners }, isControl, holdsControls) {
  const hasPointerCursor = hasHandCursor && cursor === "pointer";
  // A listener on something that holds controls is most often there on their behalf.
  const listensForPress = listeners & LISTENS.PRESS && !holdsControls;
  let states = 0;
  if (hasHandCursor && !hasPointerCursor) states |= STATE.draggable;
  if (!isControl && (hasPointerCursor || listensForPress)) states |= STATE.clickable;
  return states;
}

/**
 * @param {Element} heading
 * @param {string} tag
 */
function headingLevelOf(heading, tag) {
  const level = heading.getAttribute("aria-level") ?? tag.replace("h", "");
  return /^[1-9]$/.test(level) ? Number(level) : 0;
}

/** @param {Item[]} items */
const isSingleText = (items) => items.length === 1 && items[0].role === "text";

/**
 * @param {Item} item
 * @returns {boolean}
 */
function containsControl(item) {
  if (hasState(item, STATE.clickable) && isRemoveIcon(item.element)) return true;
  if (CONTROL_ROLES.has(item.role) || item.role === "listbox" || item.role === "iframe") return true;
  return !!item.children?.some(containsControl);
}

/**
 * Whether an element that is not a control is one thing, named by its content.
 * @param {Box} box
 * @param {Item[]} children
 * @param {string} label
 * @param {boolean} isInteractive
 * @param {boolean} holdsControls
 */
function readsAsLeaf({ role, tag }, children, label, isInteractive, holdsControls) {
  if (!children.length) return true;
  const isLabelledPicture = role === "img" && tag !== "svg" && !!label;
  if (isLabelledPicture && !holdsControls && !textsIn(children).length) return true;
  // A closed menu that opens at a click shows only its title.
  const isClosedMenu = role === "menu" && isInteractive;
  if (CONTEXT_ROLES.has(role) && !isClosedMenu) return false;
  if (isSingleText(children) && !label && tag !== "svg") return true;
  return isInteractive && !holdsControls && !children.some(isContainer) && textsIn(children).length < 2;
}

/**
 * Whether its content is its value, and not its name.
 * @param {Item} item
 * @param {string} label
 */
function showsValue({ element, role }, label) {
  if (FIELD_ROLES.has(role) || role === "progressbar" || role === "meter") return true;
  return !!label && element.getAttribute("aria-haspopup") === "listbox";
}

/**
 * @param {Item} item
 * @param {string} text
 * @param {Labels} labels
 */
function namePicture(item, text, { label, title }) {
  const { element } = item;
  const alt = element.getAttribute("alt") ?? element.querySelector(":scope > title")?.textContent;
  item.name = text || label || normalizeSpace(alt) || normalizeSpace(title);
  const guesses = item.name && !isRemoveIcon(element) ? [] : iconNames(element);
  const frameName = item.role === "iframe" ? element.getAttribute("name") : null;
  setAliases(item, [label, title, ...guesses, frameName]);
}

/**
 * @param {Item} item
 * @param {Labels} labels
 * @param {Item[]} children
 */
function nameValueHolder(item, { label, title }, children) {
  const { element } = item;
  // The name of an icon in it, such as the cross that clears it, is no part of the value.
  const isIcon = (/** @type {Item} */ child) => child.role === "img" || (child.operable && !child.textNodes);
  const shown = flatten(children).filter((child) => child.name && !child.children && !isIcon(child));
  const text = shown.map((child) => child.name).join(" ");
  const ariaValue = element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow");
  item.name = label;
  item.value = ariaValue ?? (text || String(element.value ?? ""));
  if (title) setAliases(item, [title]);
  if (shown.length === 1) setPlaceholderAside(item, shown[0].firstText?.parentElement ?? shown[0].element, element);
}

/**
 * @param {Item} item
 * @param {string} text
 * @param {Labels} labels
 * @param {Item[]} children
 * @param {boolean} isInteractive
 */
function nameByText(item, text, { label, title }, children, isInteractive) {
  const run = isSingleText(children) ? children[0] : null;
  item.name = isInteractive ? text.replace(DROP_DOWN_ARROW, "") : text;
  item.textNodes = textNodesOfItems(children);
  item.isProse = !!run?.isProse;
  let shortName = CONTROL_ROLES.has(item.role) ? withoutBadge(item.element, text) : "";
  if (!shortName && item.role.startsWith("menuitem")) shortName = withoutShortcut(text);
  const fullName = label || screenReaderNameOf(item);
  if (fullName || title || shortName || !run) setAliases(item, [shortName, fullName, title, ...imageNamesIn(children)]);
  else if (!isInteractive) item.aliases = run.aliases;
}

/**
 * "Change address" for a control that shows "Change" and keeps the rest for screen readers. Otherwise "".
 * @param {Item} item
 */
function screenReaderNameOf({ element, role }) {
  if (!walk.lastClippedAway || !CONTROL_ROLES.has(role) || !element.contains(walk.lastClippedAway)) return "";
  return normalizeSpace(labelText(element, null));
}

/**
 * Name what shows only a symbol, or nothing that can be read.
 * @param {Item} item
 * @param {string} symbol
 * @param {Labels} labels
 * @param {Item[]} children
 */
function nameIcon(item, symbol, { label, title }, children) {
  const imageNames = imageNamesIn(children);
  const hiddenText = CONTROL_ROLES.has(item.role) ? hiddenTextOf(item.element) : "";
  item.name = label || hiddenText || symbol || imageNames[0] || normalizeSpace(title);
  const guesses = label && !isRemoveIcon(item.element) ? [] : iconNames(item.element);
  const arrow = /^(left|right|up|down)$/.test(item.name) ? `${item.name} arrow` : "";
  const sign = guesses.includes("plus") ? "+" : "";
  setAliases(item, [symbol, title, arrow, sign, ...imageNames, ...guesses]);
}

/**
 * What a screen reader would say for an icon. Only if that is nothing does text that is not displayed count.
 * @param {Element} icon
 */
function hiddenTextOf(icon) {
  const allText = normalizeSpace(icon.textContent);
  return allText && (normalizeSpace(labelText(icon, null)) || allText);
}

/**
 * By `href`. Resolving an address takes as long as the rest of a link's description.
 * @type {Map<string | null, string>}
 */
const resolvedUrls = new Map();
let resolvedAgainst = "";

export function forgetStaleUrls() {
  if (resolvedAgainst !== document.baseURI) resolvedUrls.clear();
  resolvedAgainst = document.baseURI;
}

/** @param {Element} link */
function urlOf(link) {
  const href = link.getAttribute("href");
  let url = resolvedUrls.get(href);
  if (url === undefined) {
    const resolved = /** @type {HTMLAnchorElement | SVGAElement} */ (link).href;
    url = typeof resolved === "string" ? resolved : "";
    resolvedUrls.set(href, url);
  }
  return url;
}
