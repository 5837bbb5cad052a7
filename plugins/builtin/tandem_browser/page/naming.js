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
function describe(item, tag, kids, { hand, handled, cursor }) {
  const { el, role } = item;
  const control = CONTROLS.has(role);
  const holdsControls = item.operable;
  const label = labelOf(el, tag);
  const title = el.getAttribute("title");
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
