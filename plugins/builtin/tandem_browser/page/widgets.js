// Fields, and the ways in which pages hide them behind something better-looking.

const FIELD_HEIGHT = 100;

/** Pages restyle these inputs by hiding them and showing a label. */
function isRestyled(input) {
  if (input?.localName !== "input" || !/^(checkbox|radio|file)$/.test(input.type)) return false;
  const rect = rectOf(input);
  if (
    rect.right - rect.left <= 2 ||
    rect.bottom - rect.top <= 2 ||
    rect.right + scrollX < 0 ||
    rect.bottom + scrollY < 0
  )
    return true;
  return !input.checkVisibility({ opacityProperty: true, visibilityProperty: true }) || styleOf(input).clip !== "auto";
}
const standIn = (input) => labelsOf(input).find((label) => label.checkVisibility() && hasArea(rectOf(label)));

// The browser draws its complaint about a field outside the page, and focuses the first such field.
let complainedOf = null;
listen(window, "invalid", ({ target }) => {
  if (target.form?.querySelector(":is(input, select, textarea):invalid") === target) complainedOf = target;
});
listen(window, "input", () => (complainedOf = null));

function addField(el, tag, role, rect, scope, block) {
  const item = newItem(el, role, rect, scope);
  item.states |= statesOf(el, tag, role);
  item.operable = true;
  describeField(item, el, tag);
  if (item.name) item.texts = textsOfLabel(el);
  flush(block);
  block.kids.push(item);
  if (el === complainedOf && el.validationMessage && el.matches(":focus")) {
    block.kids.push({ ...newItem(el, "alert", rect, scope), name: el.validationMessage, run: 1 });
  }
  return item;
}

/** Many a drop-down and slider is worked through an input that cannot be seen. The element around it shows for it. */
function addDriver(el, scope, block) {
  const input = el.childElementCount === 1 ? el.firstElementChild : el;
  if (
    input.localName !== "input" ||
    (input.role !== "combobox" && input.type !== "range") ||
    !input.checkVisibility({ visibilityProperty: true })
  )
    return;
  const proxy = closest(parentOf(el), (node) => hasArea(rectOf(node)));
  const rect = proxy && rectOf(proxy);
  if (!rect || rect.bottom - rect.top > FIELD_HEIGHT || !overlaps(rect, scope.reach)) return;
  const item = addField(input, "input", roleOf(input, "input"), rect, scope, block);
  item.proxy = proxy;
  if (input.readOnly || input.ariaReadOnly === "true") item.states &= ~(STATE.readonly | STATE.editable);
}

/** A hidden input without a label element: a named file field, or a checkbox that a click on its parent toggles. */
function addUnlabelled(input, scope, block) {
  const proxy = parentOf(input);
  if (!isRestyled(input) || standIn(input) || styleOf(proxy).visibility !== "visible") return;
  const toggles = () => handledBy(proxy) & PRESS && proxy.querySelectorAll("input, button, a").length === 1;
  if (input.type === "file" ? !labelOf(input, "input") : !toggles()) return;
  const rect = rectOf(proxy);
  if (!hasArea(rect) || !overlaps(rect, scope.reach)) return;
  const item = addField(input, "input", roleOf(input, "input"), rect, scope, block);
  if (input.type !== "file") item.name ||= squeeze(proxy.innerText);
  item.proxy = proxy;
}

/** Such a drop-down shows its choice, or its placeholder, as text that lies over the empty input. */
function absorbChoice(kids, el) {
  const [box, text] = kids[0].role === "combobox" ? kids : kids.toReversed();
  if (box.role !== "combobox" || box.el.localName !== "input" || box.value || text.role !== "text") return kids;
  if (text.el.localName === "label" || text.name === box.name || !overlaps(box.rect, text.rect)) return kids;
  box.value = text.name;
  box.proxy = closest(el, (node) => hasArea(rectOf(node)));
  box.rect = rectOf(box.proxy);
  return [box];
}

/** A transparent field that lies over a drawn one. A transparent text box is a trap for robots, unless it is in use. */
const isSeeThrough = (el, tag) =>
  tag === "select" || /^(checkbox|radio|file|range)$/.test(el.type) || (el.role !== "combobox" && el.matches(":focus"));
