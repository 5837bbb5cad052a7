// Which of the page's timers an action has to be waited for: a debounce or an undo window, but not a toast's.

const DEBOUNCE_MS = 3000; // After typing, a timer up to this long may still change the screen.
const DEFERRAL_MS = 2000; // After another action, a shorter one may.
const DELAYED_WRITE_MS = 10000;
const UNDO_MS = 30000;

const UNDO = /^(undo|cancel send(ing)?|撤销|撤回)($|[^a-z])/i;
const UNDER_WAY = /(…|\.\.\.)$|^(loading|please wait)\b|加载中|^正在/i;
const UNSAVED = /\bunsaved\b|not saved|未保存/i;
const STILL_TO_COME = /\b(queued|scheduled|will|in \d+|\w+ing)\b|即将|秒/i;
const TIMES_OUT = /\btimed? ?out\b|\.abort\(/i;
const SENDS = /\b(post|put|send|save|submit|commit|ajax)(?!Beacon|Message)\w*\s*\(|["'`](POST|PUT|PATCH|DELETE)["'`]/i;
const HARMLESS_CALLS = words(
  "function if for remove removeChild add toggle setAttribute removeAttribute querySelector querySelectorAll " +
    "getElementById hide fadeOut sendBeacon stringify clearTimeout clearInterval abort log $",
);

/** Whether an item that passes the test has come up since the action that caused the job. */
function hasBroughtUp(job, test) {
  for (const item of known.values()) if (job.knownBefore.get(item.id)?.name !== item.name && test(item)) return true;
  return false;
}
const offersUndo = (job) => hasBroughtUp(job, (item) => item.operable && UNDO.test(item.name));
const isProgressSign = (item) =>
  item.role === "progressbar" || (!item.operable && item.name.length < 40 && UNDER_WAY.test(item.name));

/** Whether the page is still working on the latest action: it says so, or has not yet shown anything for it. */
function isAtWork(job) {
  if (hasBroughtUp(job, isProgressSign) || document.querySelector("[aria-busy=true]")) return true;
  const showsNothing = known.size === job.knownBefore.size && !hasBroughtUp(job, () => true);
  return showsNothing && job.delay <= LONG_MS && !causesThatWrote.has(job.cause) && /\w\s*[=(](?!>)/.test(job.source);
}

/** Whether a callback can send nothing, because all that it calls only tidies the page. */
function onlyTidies(source) {
  const calls = [...source.matchAll(/([\w$]*)\s*\(/g)].map((found) => found[1]);
  const harmless = calls.every((name) => HARMLESS_CALLS.has(name) || (!name && !/[\])]\s*\(|\?\.\(/.test(source)));
  return harmless && !/\[native code\]|\blocation\b/.test(source);
}

/** Whether a callback evidently sends something, itself or through a global function that it calls. */
function sends(source, depth = 2) {
  if (SENDS.test(source)) return true;
  const names = depth ? [...source.matchAll(/(?<![\w$.])([\w$]+)\s*\(/g)].map((found) => found[1]) : [];
  // Reading a descriptor runs none of the page's code, as a getter would.
  const called = names.map((name) => Object.getOwnPropertyDescriptor(window, name)?.value);
  return called.some((f) => typeof f === "function" && sends(sourceOf(f).slice(0, MAX_SOURCE), depth - 1));
}
const willSend = (job) => (job.sends ??= sends(job.source));

/** Whether the action has brought up a message that tells of nothing still to come. Its timer will only hide it. */
const showsToast = (job) =>
  hasBroughtUp(job, (item) => {
    const isToast = item.role === "status" || item.role === "alert";
    return isToast && !STILL_TO_COME.test(namesIn([item]).join(" "));
  });

const endsItself = (job) => !!job?.repeats && job.source.includes("clearInterval");

/** An interval that counts down to a write. It may say so only after its first round. */
const countsDown = (job) =>
  job.delay >= SHORT_MS && (offersUndo(job) || (endsItself(job) && (willSend(job) || !job.hasRun)));

/** "now" if the next action must wait for the timer, "later" if only the end of the run must, or else nothing. */
function urgencyOf(job) {
  const { delay, source, cause, answering, loops } = job;
  if (delay > UNDO_MS) return "";
  if (loops) return countsDown(job) ? "later" : "";
  const saved = answering?.kind === "write" && answering.state === "accepted";
  const retries = answering?.kind === "write" && !saved;
  const tidies = onlyTidies(source);
  if (tidies && answering?.kind === "write") return "";
  if (delay >= DEFERRAL_MS && TIMES_OUT.test(source) && !willSend(job)) return "";
  if (typingActions.has(cause) && !saved ? delay <= DEBOUNCE_MS : delay < DEFERRAL_MS) return "now";
  if (delay <= DELAYED_WRITE_MS && !saved && cause === action && !/Beacon/.test(source) && isAtWork(job)) return "now";
  if (tidies) return "";
  if (willSend(job) || offersUndo(job)) return "later";
  // What follows an answer, or goes with a request or a message, is a poll, a timeout or a toast's.
  const incidental = !retries && (answering || causesThatAsked.has(cause) || showsToast(job));
  return delay <= DELAYED_WRITE_MS && !incidental ? "later" : "";
}

/** A page that saves by the clock has yet to save what was typed since it last did. */
function owesAutosave(job) {
  if (!job.repeats || job.delay > UNDO_MS || job.lastRun >= typedAt || causesThatWrote.has(lastTyping)) return false;
  const saysSo = () => [...known.values()].some((item) => item.name.length < 40 && UNSAVED.test(item.name));
  return willSend(job) || (job.delay >= SHORT_MS && job.delay <= DELAYED_WRITE_MS && saysSo());
}

/** A timer that goes round after a write has been answered may be waiting for the moment to send the next. */
function isQueueWaiting(job) {
  const goesRound = (job.loops || !isCaused(job)) && job.delay >= TICK_MS && job.delay < DEFERRAL_MS;
  return goesRound && isFreshWrite(writeBefore(job)) && !onlyTidies(job.source);
}

/** Some frameworks draw the next screen from an answer as it arrives. One that calls itself a stream has no end. */
const readsInPieces = (job) => job.key === "read" && !!job.answering?.number && !job.answering.isStream;

/** The timers, and the answers still being read, that actions have set off. */
function pendingLoads() {
  const loads = [];
  const add = (job, cause, label, delayed) =>
    loads.push({ number: (job.number ??= ++lastEffect), serial: serials.get(cause), label, delayed });
  const seconds = (job) => `${job.delay / 1000} s`;
  for (const job of timers.values()) {
    if (owesAutosave(job)) add(job, lastTyping, `an autosave every ${seconds(job)}`, true);
    else if (isQueueWaiting(job)) add(job, Math.max(job.cause, action), "a queue of writes", true);
    else if (isCaused(job) && now() < job.begun + (job.loops ? UNDO_MS - LONG_MS : Infinity)) {
      const urgency = urgencyOf(job);
      if (urgency) add(job, job.cause, `a timer of ${seconds(job)}`, urgency === "later");
    }
  }
  // What a load's answer or timer has led to is a part of it, until the screen has been drawn.
  for (const job of liveJobs()) {
    if (job.own && isInTheWay(job)) add(job, action, `the page's own ${job.own.method}`, true);
    else if (job.reading || readsInPieces(job)) add(job, job.cause, "the rest of an answer", false);
    else if (now() < job.drawsUntil && isCaused(job) && !job.loops && !job.request && !job.source && job.key !== "read")
      add(job, job.cause, "drawing", false);
  }
  return loads;
}
