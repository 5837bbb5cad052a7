// Leaving a field. Pages save, correct or throw away what was typed when the focus goes, so that has to be over
// before a form is sent.

const MAX_TYPED_TEXTS = 20;
const typedTexts = new Set(); // What the latest typing left in its fields, by which an autosave is known.
const typingActions = new Set();
let lastTyping = 0;
let typedAt = -Infinity;
let numberedAtTyping = 0; // Items with higher numbers have come up since.
let unleft = null; // The field that was typed into last, until it is left.

function beginTyping() {
  beginAction();
  typingActions.add(action);
  lastTyping = action;
  typedAt = now();
  numberedAtTyping = lastNumber;
}

function noteTyped() {
  if (action !== lastTyping || !typedInto?.isConnected || !takesText(typedInto)) return;
  unleft = typedInto;
  const [longest = ""] = textOf(typedInto)
    .split(/[^\p{L}\p{N}]+/u, 50)
    .sort((a, b) => b.length - a.length);
  if (longest.length > 2 && typedInto.type !== "password") typedTexts.add(longest);
  if (typedTexts.size > MAX_TYPED_TEXTS) typedTexts.delete(typedTexts.values().next().value);
}

/** Move the focus to `el`, or to nothing, and let the page react. False if the field changed or the page is at work. */
async function leaveField(el = null) {
  const field = unleft;
  unleft = null;
  if (!field || !holds(field, focusedElement())) return true;
  const before = textOf(field);
  drainUntil = 0;
  running = null;
  el?.focus({ preventScroll: true });
  if (holds(field, focusedElement())) field.blur();
  await nextTask();
  await drain();
  const working = liveJobs().some((job) => job.request) || pendingLoads().some((load) => !load.delayed);
  return !working && (!field.isConnected || textOf(field) === before);
}

/** Whether a press on the item may send what was typed. A suggestion that the typing brought up must not be lost. */
function maySend(item, number) {
  if (!unleft || unleft.isContentEditable || !holds(unleft, focusedElement())) return false;
  const isOld = number <= numberedAtTyping;
  if (item.role === "button")
    return isOld || (!!unleft.form && item.el.form === unleft.form && item.el.type === "submit");
  const floats = (el) => !holds(el, unleft) && /absolute|fixed/.test(styleOf(el).position);
  return isOld && (item.role === "link" || !CONTROLS.has(item.role)) && !closest(item.el, floats);
}
