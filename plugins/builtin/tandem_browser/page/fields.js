// Filling fields and scrolling: the actions that need no pointer.

const reachesField = (item, hit) => reaches(item, hit) || adorns(item, hit);
const takesText = (el) =>
  !!el &&
  (el.isContentEditable ||
    el.localName === "textarea" ||
    (el.localName === "input" && INPUT_ROLES.get(el.type) !== "button" && !/^(checkbox|radio)$/.test(el.type)));
const textOf = (el) => (NATIVE_FIELDS.has(el.localName) ? el.value : editorText(el));
let typedInto = null;

let heldAtKey = null; // What that field held when the last key went down.
listen(window, "keydown", () => (heldAtKey = typedInto?.localName === "input" ? typedInto.value : null));

function announce(el) {
  el.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  el.dispatchEvent(new Event("change", { bubbles: true }));
}

function setValue(input, text) {
  // React notices a change only if it goes past the setter that React put on the element.
  Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(input, text);
  announce(input);
}

function selectAll(el) {
  if (NATIVE_FIELDS.has(el.localName)) el.select();
  else getSelection().selectAllChildren(el);
}

function describeCaret() {
  const el = (typedInto = focusedElement());
  const editable = takesText(el);
  return {
    editable,
    type: el?.localName === "input" ? el.type : "",
    filled: editable && textOf(el) !== "",
    rich: !!el?.isContentEditable,
    boxed: el?.maxLength === 1,
  };
}

/** Text for the caret must reach the document that was observed to have it. */
function enterCaret(expected) {
  if (expected !== token || /^i?frame$/.test(focusedElement()?.localName))
    throw new Refusal("has changed since it was observed");
  beginTyping();
  return describeCaret();
}

/** Focus a field and select what it holds, so that typing replaces it. */
async function enterField(target) {
  const { item } = await locate(target, { accepts: reachesField });
  const inner = takesText(item.el) ? [item] : flatten(item.kids ?? []).filter((kid) => kid.states & STATE.editable);
  if (inner.length !== 1) throw new Refusal("does not take text");
  const { el } = inner[0];
  beginTyping();
  el.focus({ preventScroll: true });
  // Some fields are read-only until they have the focus, to keep the browser from filling them.
  if (el.readOnly) throw new Refusal("is read-only");
  if (!holds(el, focusedElement())) throw new Refusal("did not take the focus");
  if (!PICKERS.has(el.type)) selectAll(el);
  return describeCaret();
}

/** Many a slider takes its value only when the gesture ends. */
function endSliding(el) {
  const options = { bubbles: true, composed: true };
  const wrote = () => causesThatWrote.has(action);
  el.dispatchEvent(new PointerEvent("pointerup", options));
  if (!wrote()) el.dispatchEvent(new MouseEvent("mouseup", options));
  if (!wrote()) el.dispatchEvent(new KeyboardEvent("keyup", { ...options, key: "ArrowRight" }));
}

/** Give a date, a colour or a slider its value. */
async function setPicker(text) {
  const el = typedInto;
  const trial = el.cloneNode();
  trial.value = text;
  const plain = (value) =>
    value
      .toLowerCase()
      .replace(" ", "t")
      .replace(/(\d\d:\d\d):00$/, "$1");
  const fits =
    el.type === "range"
      ? text.trim() !== "" && Number(trial.value) === Number(text)
      : plain(trial.value) === plain(text);
  if (!fits) return { fits, min: el.min || "0", max: el.max || "100", step: el.step || "1" };
  setValue(el, text);
  if (el.type === "range") endSliding(el);
  await drain();
  return { fits, kept: !el.isConnected || el.value === trial.value };
}

async function choose({ target, text }) {
  const { el } = (await locate(target, { accepts: reachesField })).item;
  if (el.list && choicesOf(el.list).some((choice) => choice.value === text)) {
    beginAction();
    el.focus({ preventScroll: true });
    return setValue(el, text);
  }
  if (el.localName !== "select") throw new Refusal("is not a list that can be chosen from without opening it");
  const option = choicesOf(el).find((choice) => optionText(choice) === text);
  if (!option) throw new Refusal(`has no option "${text}"`);
  beginAction();
  if (el.matches(":focus")) el.blur(); // That closes its list, if a click has opened it.
  el.focus({ preventScroll: true });
  if (option.selected) return;
  option.selected = true;
  announce(el);
}

/** Get ready for a key, and say whether it will go to a one-line field, where it scrolls nothing. */
async function focusOn(target) {
  const item = target && (await locate(target, { accepts: reachesField })).item;
  beginAction();
  const focuses = (el) => (el.focus?.({ preventScroll: true }), holds(el, focusedElement()) && el !== document.body);
  if (item && !focuses(item.el) && !(item.first && closest(item.el, focuses)))
    throw new Refusal("did not take the focus");
  return focusedElement()?.localName === "input" && focusedElement().selectionStart !== null;
}

/** The file input that a target is, labels or holds. Without one, a click has to open the chooser. */
function fileInput(target) {
  const item = recheck(target);
  requireEnabled(item);
  if (known.get(target.number).states & STATE.blocked) throw new Refusal("is behind a dialog");
  const within = item.el.querySelectorAll("input[type=file]");
  const input = [item.el, item.el.closest("label")?.control, within.length === 1 && within[0]].find(
    (el) => el?.type === "file",
  );
  beginAction();
  return input ?? null;
}

/** Scroll the target, what it lies in or, without one, what fills most of the screen. */
async function scroll({ target, point, direction }) {
  const sideways = direction === "left" || direction === "right";
  const page = document.scrollingElement ?? document.documentElement;
  const room = (el) => (sideways ? el.scrollWidth - el.clientWidth : el.scrollHeight - el.clientHeight) > 1;
  const scrolls = (el) =>
    el !== page && room(el) && /auto|scroll/.test(styleOf(el)[sideways ? "overflowX" : "overflowY"]);
  const area = (item) =>
    (({ left, top, right, bottom }) => (right - left) * (bottom - top))(intersect(item.rect, viewport()));
  const largest = (items) =>
    items
      .filter((item) => item.states & STATE.scrollable && !(item.states & STATE.blocked) && scrolls(item.el))
      .sort((a, b) => area(b) - area(a))[0]?.el;
  let el;
  if (target) {
    const item = recheck(target);
    el = scrolls(item.el) ? item.el : (largest(flatten([item])) ?? closest(item.el, scrolls));
  } else if (point) {
    el = closest(elementAt(...point), scrolls);
  } else {
    const items = [...known.values()];
    if (!room(page) || items.some((item) => item.states & STATE.blocked))
      el = largest(items.filter((item) => !(item.states & STATE.offscreen)));
  }
  el ??= page;
  beginAction();
  const sign = /up|left|top/.test(direction) ? -1 : 1;
  const distance = /top|bottom/.test(direction)
    ? el.scrollHeight
    : 0.8 * (sideways ? Math.min(el.clientWidth, innerWidth) : Math.min(el.clientHeight, innerHeight));
  const before = el.scrollLeft + el.scrollTop;
  el.scrollBy({ [sideways ? "left" : "top"]: sign * distance, behavior: "instant" });
  await scrollHeard(el);
  return el.scrollLeft + el.scrollTop !== before;
}

/** Scroll events come with the next frame, and intersection observers after it. Most pages have use for neither. */
async function scrollHeard(el) {
  // Frames hear of it later still, and until then the browser may send a press to where one used to be.
  if (window !== top || [...known.values()].some((item) => item.role === "iframe")) return nextFrame().then(nextFrame);
  const handled = [el, document, window].some((target) => target.onscroll || target.onscrollend);
  if (!SCRIPTED || !(heedsScrolling || handled || frameCallbacks.size || document.getAnimations().length)) return;
  /** @type {IntersectionObserver} */
  let observer;
  await new Promise((resolve) => {
    // A new observer is told in the same task as the page's own.
    observer = new IntersectionObserver(() => later(resolve));
    observeIntersection.call(observer, document.documentElement);
    later(resolve, 200);
  });
  observer.disconnect();
}
