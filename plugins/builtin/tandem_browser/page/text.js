// Runs of text: the inline text of a block is one item, unless something in it is a control of its own.

const ACTION_DATA = /^data-(action|act|id|cmd|command|tab|target|toggle|href|role|page|op)$/;
const LONG_TEXT = 100;
const range = document.createRange();

/** Gathers the items inside one element, and the inline text that has not become an item yet. */
const newBlock = (el, scope) => ({
  el,
  scope,
  kids: [],
  text: "",
  first: null,
  last: null,
  texts: null, // The run's text nodes, if it has several.
  mayBeDecorated: false, // Whether the run has more markup than prose has. Only then are its styles compared.
  lead: null,
  runs: 0,
});

function selectRun({ first, last }) {
  range.setStart(first, 0);
  range.setEnd(last, last.length);
  return range;
}

/** What the author calls an element that holds only a value, as in <p id="total">42</p>. */
function marksOf(el) {
  const mark = el.getAttribute("data-testid") ?? el.getAttribute("id");
  return mark ? wordsIn(mark) : "";
}

/** End the run of text. Measuring text is slow, so `box` may stand in for its rectangle. */
function flush(block, box = null) {
  const { first, text, texts, mayBeDecorated, scope, lead } = block;
  block.text = "";
  block.lead = null;
  block.mayBeDecorated = false;
  if (!first) return;
  const rect = box ?? rectOf(selectRun(block));
  const name = scope.pre ? text.trim() : squeeze(text);
  block.first = null;
  block.texts = null;
  if (!name || !hasArea(rect) || !overlaps(rect, scope.reach)) return;
  const item = newItem(block.el, "text", rect, scope);
  item.name = name;
  // In "<b>Status</b> Shipped" the first element names the rest.
  const opening = lead && squeeze(lead.text);
  if (opening === name) item.aliases = marksOf(lead.el);
  else if (opening && opening.length <= LONG_TEXT) item.aliases = [opening, ...(lead.others ?? [])].join(LIST);
  item.run = ++block.runs;
  item.first = first;
  item.last = block.last;
  item.texts = texts?.length <= MAX_DECORATED_TEXTS ? texts : null;
  item.isProse = !mayBeDecorated;
  block.kids.push(item);
}

function visitInline(el, tag, style, scope, block, shown) {
  if (tag === "span" && block.first && !scope.code && isSetApart(el, style, block)) block.text += " ";
  if (!scope.code && (!EMPHASIS.has(tag) || el.hasAttribute("class"))) block.mayBeDecorated = true;
  const opens = !block.first && !scope.code;
  const count = block.kids.length;
  const start = block.text.length;
  visitChildren(el, tag, scope, block, shown);
  if (!block.first || block.kids.length !== count) return;
  if (opens) block.lead = { el, text: block.text };
  else if (block.lead && tagOf(block.lead.el) === tag) noteFurtherLabel(el, block, start);
}

/** In "<b>Plan</b> Team <b>Seats</b> 12" a second element like the first names what follows it. */
function noteFurtherLabel(el, { lead, text }, start) {
  const label = squeeze(text.slice(start));
  const followsValue = /\S/.test(text.slice(lead.text.length, start)) && el.nextSibling;
  const isLabel = /[:：]$|^[^\p{Ll}\d]\D*$/u.test(label) && label.length <= LONG_TEXT;
  const isMarked = /^(b|strong|label)$/.test(el.localName) || el.className;
  if (followsValue && isLabel && isMarked && el.className === lead.el.className) (lead.others ??= []).push(label);
}

/** Inline text that may be a control although nothing says so, its clicks being handled further up. */
function standsAlone(el, tag, scope) {
  if (scope.code || (tag !== "span" && tag !== "a")) return false;
  if (el.getAttributeNames().some((name) => name === "tabindex" || ACTION_DATA.test(name))) return true;
  const className = el.getAttribute("class");
  const isTwin = (space, other) =>
    space?.data?.trim() === "" && other?.localName === tag && other.getAttribute("class") === className;
  return (
    !!className &&
    (isTwin(el.nextSibling, el.nextSibling?.nextSibling) ||
      isTwin(el.previousSibling, el.previousSibling?.previousSibling)) &&
    !isOneLabel(el.parentElement)
  );
}

/** Words in like elements may also be one label, as in "Force push". Choices side by side each start alike. */
const isOneLabel = (el) => el?.childElementCount < 5 && /^\p{Lu}\p{Ll}+( \p{Ll}+)+$/u.test(squeeze(el.textContent));

/** Text that only a margin sets apart still reads as a word of its own. */
const isSetApart = (el, style, { text }) =>
  text.at(-1) !== " " &&
  (style.marginLeft !== "0px" ||
    (!!el.previousElementSibling && styleOf(el.previousElementSibling).marginRight !== "0px"));
