// Whether an item is a leaf, and what it is called.

// Resolving an address takes as long as the rest of a link's description.
const resolved = new Map();
let resolvedAgainst = "";
function forgetAddresses() {
  if (resolvedAgainst !== document.baseURI) resolved.clear();
  resolvedAgainst = document.baseURI;
}
function urlOf(link) {
  const href = link.getAttribute("href");
  if (!resolved.has(href)) resolved.set(href, typeof link.href === "string" ? link.href : "");
  return resolved.get(href);
}

const namesIn = (kids, role) =>
  kids.flatMap((kid) =>
    kid.kids ? namesIn(kid.kids, role) : (kid.role === "img") === (role === "img") ? kid.name || [] : [],
  );

/** Name an item and decide whether it keeps its children. False if it is not worth keeping. */
function describe(item, tag, kids, { hand, handled, cursor, marked }) {
  const { el, role } = item;
  const control = CONTROLS.has(role);
  const holdsControls = item.operable;
  const label = marked || CAPTIONS.has(tag) || isLabelable(tag) ? labelOf(el, tag) : "";
  const title = marked ? el.getAttribute("title") : null;
  item.states |= statesOf(el, tag, role);
  if (hand && cursor !== "pointer") item.states |= STATE.draggable;
  // A handler on something that holds controls is most often there on their behalf.
  if (!control && ((hand && cursor === "pointer") || (handled & PRESS && !holdsControls)))
    item.states |= STATE.clickable;
  if (tag === "a") item.url = urlOf(el);
  if (item.states & STATE.modal) walk.modals.push(item);
  const active = control || (item.states & (STATE.clickable | STATE.draggable)) > 0;
  item.operable = holdsControls || control || (active && kids.length < 2);

  const onlyText = kids.length === 1 && kids[0].role === "text";
  // A closed menu that opens at a click shows only its title.
  const holder = HOLDERS.has(role) && !(role === "menu" && active);
  const isLeaf = control
    ? !kids.some(isControl)
    : !kids.length ||
      (onlyText && !label && !holder && tag !== "svg") ||
      (active && !holdsControls && !holder && kids.every((kid) => !kid.kids) && namesIn(kids).length < 2);
  if (!isLeaf) {
    item.kids = kids;
    item.name = label;
    if (title) setAliases(item, [title]);
    return true;
  }
  if (!kids.length && !active && !label && !title && !(handled & ARRIVE) && !KEPT_EMPTY.has(role)) return false;
  if (!kids.length && role === "generic" && !label && !title && drawsField(el)) return false;

  const text = onlyText ? kids[0].name : namesIn(kids).join(" ");
  if (role === "img" || role === "canvas" || role === "iframe") {
    const alt = el.getAttribute("alt") ?? el.querySelector(":scope > title")?.textContent;
    item.name = text || label || squeeze(alt) || squeeze(title);
    setAliases(item, [label, title, ...(item.name ? [] : iconWords(el)), role === "iframe" && el.name]);
  } else if (FIELDS.has(role) || role === "progressbar" || role === "meter" || (label && showsChoice(el))) {
    item.name = label;
    item.value =
      el.getAttribute("aria-valuetext") ?? el.getAttribute("aria-valuenow") ?? (text || String(el.value ?? ""));
    if (title) setAliases(item, [title]);
  } else if (/[\p{L}\p{N}]/u.test(text) || (!active && !label && !title && !(handled & ARRIVE))) {
    item.name = text;
    item.texts = onlyText ? kids[0].texts : textsOf(kids);
    item.isProse = onlyText && kids[0].isProse;
    const command = (control && withoutBadge(el, text)) || (role.startsWith("menuitem") && text.replace(SHORTCUT, ""));
    if (label || title || command || !onlyText) setAliases(item, [command, label, title, ...namesIn(kids, "img")]);
    else if (!active) item.aliases = kids[0].aliases;
  } else {
    // An icon: only a symbol shows, or nothing that can be read.
    const pictures = namesIn(kids, "img");
    const unseen = control ? squeeze(el.textContent) : "";
    item.name = label || (unseen !== text && unseen) || text || pictures[0] || squeeze(title);
    setAliases(item, [text, title, ...pictures, ...(label ? [] : iconWords(el))]);
  }
  return true;
}

const SHORTCUT = /\s*(((Ctrl|Control|Cmd|Alt|Option|Shift|Meta) ?\+ ?|\b(ctrl|cmd|alt|shift)[+-](?=\w\b|\W|ctrl|alt|shift))+|([⌘⌃⌥⇧] ?)+)\S+$|\sF\d\d?$/;

/** The words before a count that is drawn as a badge, as in a tab "Issues 12". */
function withoutBadge(el, text) {
  if (!el.firstElementChild) return false;
  const found = /^(.*\D) (\d[\d,.]*[k+]?)$/.exec(text);
  const badge = found && [...el.querySelectorAll("*")].findLast((inner) => inner.textContent.trim() === found[2]);
  if (!badge) return false;
  const saysSo = /badge|count|pill|unread|\bnum/i.test(badge.getAttribute("class") ?? "") || badge.matches("sup, small");
  return (saysSo || styleOf(badge).backgroundColor !== "rgba(0, 0, 0, 0)") && found[1];
}

/** The drawn box of a hidden input that is already in the tree, at its label. */
function drawsField(el) {
  const input = el.querySelector(":scope > input");
  return isRestyled(input) && !!standIn(input);
}

/** An element that only wraps one control is that control, and lends it its words. */
function mergeWrapper(el, rect, { role, handled, cursor }, kids) {
  const [kid] = kids;
  if (role || kids.length !== 1 || !CONTROLS.has(kid.role) || kid.kids) return false;
  if (cursor === "grab" || cursor === "move" || el.draggable || (handled && !kid.el.matches("button, a"))) return false;
  const margins = ["left", "top", "right", "bottom"].map((side) => Math.abs(rect[side] - kid.rect[side]));
  if (Math.max(...margins) > WRAPPER_MARGIN || styleOf(kid.el).pointerEvents === "none") return false;
  const words = [el.getAttribute("aria-label"), el.getAttribute("title")];
  kid.name ||= squeeze(words.find(Boolean));
  setAliases(kid, [...words, ...kid.aliases.split(LIST)]);
  return true;
}
const WRAPPER_MARGIN = 8;

// These give context, so their text stays a child and is not taken for their name.
const HOLDERS = words("dialog alertdialog form table grid row list listbox menu tablist radiogroup navigation main");
const isControl = (item) =>
  CONTROLS.has(item.role) || item.role === "listbox" || item.role === "iframe" || !!item.kids?.some(isControl);
const showsChoice = (el) => el.getAttribute("aria-haspopup") === "listbox";

// What only decorates a name: an icon, a badge, a shortcut, an avatar's initials or a description in small print.
//
// An item keeps all of its text as its name. It gains an alias that has these parts in brackets: "Reports ⟦New⟧".

const MAX_DECORATED_TEXTS = 8;
const MAX_DECORATED_LENGTH = 250;
const MAX_BADGE_LENGTH = 24;
const ORNAMENT_CLASS = /badge|\bpill|unread|avatar|initials|shortcut|hotkey|kbd|(^|[\s_-])(tag|chip|count|counter)(\s|$)/i;
const UNSEEN_CLASS = /sr-only|visually-?hidden|screen-?reader/i;
const EMPHASIS = words("b strong em i u a mark code");
const COUNT = /^\d[\d,.]*[k+]?$/;
const SENTENCE = /\S+ \S+ \S|[\u4e00-\u9fff]{5}/;

/** The text nodes of a leaf, if there are few enough of them to be a name and its ornaments. */
function textsOf(items) {
  const texts = items.flatMap((item) => (item.role === "img" ? [] : (item.texts ?? item.first ?? [])));
  return texts.length > 1 && texts.length <= MAX_DECORATED_TEXTS ? texts : null;
}

function textsOfLabel(field) {
  const id = field.getAttribute("aria-labelledby");
  const label = id ? field.getRootNode().getElementById(id) : labelsOf(field)[0];
  if (!label?.firstElementChild) return null;
  const texts = [];
  const walker = document.createTreeWalker(label, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const text = walker.currentNode;
    if (/\S/.test(text.nodeValue) && !field.contains(text)) texts.push(text);
  }
  return texts.length > 1 && texts.length <= MAX_DECORATED_TEXTS ? texts : null;
}

function markOrnaments(items) {
  for (const item of items) {
    if (item.kids) markOrnaments(item.kids);
    else if (item.texts && !item.isProse && item.name.length <= MAX_DECORATED_LENGTH) addBracketedName(item);
  }
}

// Comparing styles is slow, so the answer is kept while a name's words and its size stay the same.
const bracketedNames = new WeakMap();

function addBracketedName(item) {
  const { name, rect, texts } = item;
  const size = Math.round(lengthOf(rect, ACROSS) * lengthOf(rect, DOWN));
  let kept = bracketedNames.get(texts[0]);
  if (kept?.name !== name || kept.size !== size) {
    kept = { name, size, bracketed: bracketedName(item) };
    bracketedNames.set(texts[0], kept);
  }
  if (kept.bracketed) item.aliases = item.aliases ? item.aliases + LIST + kept.bracketed : kept.bracketed;
}

function bracketedName(item) {
  const parts = partsOf(item);
  const wordy = parts.filter((part) => /[\p{L}\p{N}]/u.test(part.text));
  if (wordy.length < 2) return "";
  for (const part of wordy) part.boxes = boxesAround(part, wordy);
  for (const part of wordy) part.ornament = part.boxes.some((el) => isOrnament(el, part, wordy));
  const [main, ...further] = wordy.filter((part) => !part.ornament);
  if (!main) return "";
  // A description runs to the end, whatever is emphasised in it.
  const description = further.findIndex((part) => isSmallPrint(part, main, item));
  if (description >= 0) for (const part of further.slice(description)) part.ornament = true;
  if (!wordy.some((part) => part.ornament)) return "";
  return parts.map(({ space, text, ornament }) => space + (ornament ? `⟦${text}⟧` : text)).join("");
}

/** The name, cut up by the text nodes that it came from. Nothing, if they do not add up to it. */
function partsOf({ name, texts }) {
  const parts = [];
  let rest = name;
  for (const node of texts) {
    const text = squeeze(node.data);
    const space = rest.startsWith(" ") ? " " : "";
    if (!node.parentElement || !rest.startsWith(text, space.length)) continue;
    parts.push({ node, text, space, boxes: [], ornament: false });
    rest = rest.slice(space.length + text.length);
  }
  return rest ? [] : parts;
}

/** The elements around a part that do not hold the whole name. */
function boxesAround(part, parts) {
  const boxes = [];
  const holdsAll = (el) => el.contains(parts[0].node) && el.contains(parts.at(-1).node);
  for (let el = part.node.parentElement; el && !holdsAll(el); el = el.parentElement) boxes.push(el);
  return boxes;
}

const fontSizeOf = (part) => parseFloat(styleOf(part.node.parentElement).fontSize);
const isSmaller = (part, other) => fontSizeOf(part) < fontSizeOf(other) * 0.95;

function isOrnament(el, part, parts) {
  const tag = el.localName;
  const className = el.getAttribute("class") ?? "";
  if (tag === "kbd" || ICON_TAGS.has(tag) || ICON_CLASS.test(className)) return true;
  if (UNSEEN_CLASS.test(className)) return /^\(.*\)$/.test(part.text);
  if (part.text.length > MAX_BADGE_LENGTH) return false;
  if (ORNAMENT_CLASS.test(className) || (tag === "sup" && part.text.length > 1)) return true;
  if (EMPHASIS.has(tag)) return false;
  // A badge or an avatar is drawn as a small shape. What a search has highlighted is as large as the words around it.
  const style = styleOf(el);
  if (style.borderTopLeftRadius === "0px") return false;
  if (style.backgroundColor === "rgba(0, 0, 0, 0)" && style.borderTopWidth === "0px") return false;
  const isInitials = part === parts[0] && /^\p{Lu}{1,2}$/u.test(part.text) && style.display !== "inline";
  return isInitials || COUNT.test(part.text) || parts.some((other) => isSmaller(part, other));
}

/** Fainter words on a line of their own or, except in a command, a whole sentence of them beside the name. */
function isSmallPrint(part, main, { role, operable }) {
  const isSentence = SENTENCE.test(part.text);
  const isSetOff = part.boxes.some((el) => !EMPHASIS.has(el.localName));
  if (!isSetOff && !(isSentence && main.boxes.length)) return false;
  const style = styleOf(part.node.parentElement);
  const mainStyle = styleOf(main.node.parentElement);
  const smaller = isSmaller(part, main);
  const faded = isSetOff && (style.color !== mainStyle.color || style.opacity !== mainStyle.opacity);
  const isLabel = FIELDS.has(role) || CHECKABLE.has(role);
  if (isSentence && smaller && (isLabel || role === "option" || !operable)) return true;
  if (isSentence && faded && isLabel && !main.boxes.length) return true;
  const lighter = isSentence && Number(style.fontWeight) < Number(mainStyle.fontWeight);
  return (smaller || faded || lighter) && rectOfText(part).top >= rectOfText(main).bottom - 4;
}

function rectOfText({ node }) {
  range.selectNode(node);
  return rectOf(range);
}
