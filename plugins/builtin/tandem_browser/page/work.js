// The work that the page has still to do, and which action caused it. This is what replaces fixed sleeps.
//
// A job is one timer, frame callback, request or message. It inherits its cause from the job that started it, and
// keeps a trail of its ancestors, by which a loop is told from work that will end.

const SHORT_MS = 500; // An action waits for the timers that it set, up to this delay.
const SHORT_AT_LOAD_MS = 50; // A loading page sets many timers that change nothing.
const LONG_MS = 5000; // Up to this delay a timer makes the page busy.
const SETTLE_MS = 2000;
const PARSE_MS = 5000;
const LOOP_MS = 1000; // A loop that an action started is taken for an animation this long, if it changes the page.
const TICK_MS = 100;
const REQUEST_MS = 15000;
const LOAD = 1;

const jobs = new Set();
const owners = new WeakMap(); // An event target, such as a request, to the job that its events belong to.
const AMBIENT = { cause: 0, ambient: true, trail: [] };
let action = LOAD; // The number of the latest action. Work of unknown origin is put down to it.
let actedAt = now();
let drainUntil = 0;
let running = null;
let changedAt = 0;
let sleepers = [];

let serial = 0; // The executor's number for the action under way. It counts across documents.
const serials = new Map(); // From this document's numbers to those.
const causesThatAsked = new Set(); // The actions that have made a request, and those that have made a write.
const causesThatWrote = new Set();
let knownAtAction = new Map(); // The items that showed when the latest action began.

function beginAction() {
  action += 1;
  serials.set(action, serial);
  knownAtAction = known;
  drainUntil = 0;
  actedAt = now();
  running = guard = null;
}

function parentJob() {
  const source = window.event?.target;
  const streams = source instanceof WebSocket || source instanceof EventSource || source instanceof Worker;
  return running ?? owners.get(source) ?? (streams ? AMBIENT : undefined);
}

/** What an action's own animation leads to matters. What a clock or a poll leads to does not. */
const isAnimation = (job) =>
  job.cause === action && action !== LOAD && job.delay <= TICK_MS && now() - actedAt < LONG_MS;

const MAX_ROUTINES = 1000;
const routineKeys = new Set(); // The work that the page has been seen to do by itself.
const REACTIONS = words("change input submit hashchange popstate close toggle");

/** Whether work that has no parent starts in answer to the latest action. Otherwise its cause is only a guess. */
const reactsToAction = () =>
  window.event instanceof UIEvent || REACTIONS.has(window.event?.type) || now() - actedAt < SHORT_MS;

// A chain of timers that has added up to this much is a poll or an animation, even if no two of them are alike.
const MAX_CHAIN_MS = 10000;
const MAX_CHAIN_LENGTH = 8;

/** Whether an action is behind the job. */
const isCaused = (job) =>
  job.cause > LOAD &&
  !job.ambient &&
  !job.routine &&
  job.chain.length <= MAX_CHAIN_LENGTH &&
  job.chain.ms <= MAX_CHAIN_MS;

/** What a job takes over from the one that started it, for telling an action's loads from the page's own work. */
function lineage(key, parent) {
  const guessed = parent ? parent.guessed : !reactsToAction();
  const chain = parent?.chain ?? { length: 0, ms: 0 };
  const waited = parent?.delay >= TICK_MS / 4;
  return {
    guessed,
    routine: !!parent?.routine || (guessed && routineKeys.has(key)),
    chain: waited ? { length: chain.length + 1, ms: chain.ms + parent.delay } : chain,
    answering: parent?.answering, // The latest request among its ancestors.
    drawsUntil: parent?.request || parent?.delay > SHORT_MS ? now() + SETTLE_MS : (parent?.drawsUntil ?? 0),
    knownBefore: parent?.knownBefore ?? knownAtAction,
  };
}

const hasOwnFrames = () =>
  window.frames.length > 0 &&
  [...document.querySelectorAll("iframe")].some((frame) => frame.contentDocument && frame.offsetWidth);

/** An action on a page may set a frame of the same site to work, by a message or a call. */
function joinOuterAction() {
  if (window === top || document.readyState === "loading" || !window.frameElement) return;
  const outer = window.parent.__tandem?.actionUnderWay();
  if (!outer || outer === serials.get(action)) return;
  serial = outer;
  beginAction();
}

/** `lasts` is how long the job is believed in; after that it is taken for a long poll or a lost message. */
function begin(key, { delay = 0, lasts = delay + LOOP_MS, allowed = 0 } = {}) {
  const parent = parentJob();
  if (!parent) joinOuterAction();
  const trail = parent?.trail ?? [];
  const loops = trail.filter((earlier) => earlier === key).length > allowed;
  const job = {
    cause: parent?.cause ?? action,
    ambient: !!parent && (parent.ambient || (parent.loops && !isAnimation(parent))),
    ...lineage(key, parent),
    trail: [key, ...trail.slice(0, 15)],
    key,
    begun: now(),
    expires: now() + lasts,
    loops,
    delay,
    request: null, // The request that it waits for, if that is an action's effect.
    own: null, // The same, for a write that the page makes by itself.
    reading: null, // The same, for a job that reads the answer.
    slow: "", // The key of a request that was slow to be answered.
    lastRun: 0,
    hasRun: false,
  };
  const unasked = job.ambient || job.cause <= LOAD || (job.guessed && delay > 0);
  // Frames, messages and the like all have one key, which says nothing of whose they are.
  const telling = delay >= TICK_MS || key.startsWith("request ");
  if (unasked && telling && routineKeys.size < MAX_ROUTINES) routineKeys.add(key);
  if (!job.ambient && delay <= LONG_MS) jobs.add(job);
  return job;
}

const { port1: alarm, port2: bell } = new MessageChannel();
const ring = bell.postMessage.bind(bell, null);
alarm.onmessage = () => sleepers.splice(0).forEach((resolve) => resolve());
/** Sleepers wake in a task of their own, after whatever follows from this one has been scheduled. */
const wake = () => sleepers.length && ring();
const sleep = (ms) => new Promise((resolve) => (sleepers.push(resolve), later(resolve, ms)));
const nextTask = () => SCRIPTED && new Promise((resolve) => (sleepers.push(resolve), ring()));

function end(job) {
  if (job?.own) endPagesOwnWrite(job);
  if (!jobs.delete(job)) return;
  if (job.cause === action && action !== LOAD && !job.loops) adoptPosted();
  wake();
}

/** Make `job` the parent of what starts now, and in the promise callbacks that follow. */
async function enter(job) {
  running = job;
  // oxlint-disable-next-line no-unnecessary-await -- Each `await` lets one more promise callback run.
  for (let hop = 0; hop < 24; hop++) await null;
  if (running === job) running = null;
}

/** Some events come with the next frame: a dialog's `close`, `hashchange`, `scroll`. */
function awaitFrame() {
  const job = begin("frame", { allowed: Infinity });
  nextFrame().then(() => end(job));
}

const keptCurrent = new WeakSet(); // Elements whose `aria-checked` the page has been seen to update.
const observer = new MutationObserver((records) => {
  changedAt = now();
  for (const record of document.readyState === "loading" ? [] : records) {
    if (record.attributeName === "open") awaitFrame();
    if (record.attributeName === "aria-checked") keptCurrent.add(record.target);
  }
  wake();
});
function watch(root) {
  observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
}

// A frame or a pop-up may keep its window, and so this script, when its first real document replaces the blank one.
let watched = null;
let loaded = false; // A script that writes into a loaded document makes it "loading" again, perhaps for ever.
function watchDocument() {
  if (watched === document) return;
  watched = document;
  loaded =
    document.readyState === "complete" || !/^(http|file)/.test(performance.getEntriesByType("navigation")[0]?.name);
  watch(document);
  listen(document, "readystatechange", () => ((loaded ||= document.readyState === "complete"), wake()));
}
watchDocument();
const readiness = () => (loaded ? "complete" : document.readyState);

let downloadsAsked = 0;
let departing = false;
if (window.navigation) {
  listen(navigation, "navigate", (event) => {
    wake();
    if (event.downloadRequest !== null) downloadsAsked += 1;
    else if (event.destination.sameDocument) awaitFrame();
    // The executor hears of the top frame's navigations from the browser. A frame's job ends with its document.
    else if (window === top) departing = true;
    else if (/^(http|file)/.test(event.destination.url)) begin("leave", { lasts: LONG_MS });
  });
}
if (window.navigation)
  for (const type of ["currententrychange", "navigateerror"]) listen(navigation, type, () => (departing = false));
listen(window, "submit", awaitFrame);

const PAINT_ONLY =
  /color$|shadow$|^(background|outline|border|text-?decoration|fill|stroke|filter|offset$|computedOffset|easing|composite)/i;

// A document does not list the animations in its shadow roots. These are the roots in which something is transparent.
const fadingRoots = new Set();

/** The finite animations that move, show or hide something. */
function animations() {
  return [document, ...fadingRoots]
    .flatMap((root) => root.getAnimations())
    .filter((animation) => {
      const { effect } = animation;
      if (animation.playState !== "running" || !effect?.target || effect.pseudoElement) return false;
      if (!(effect.getComputedTiming().endTime <= LONG_MS)) return false;
      return effect.getKeyframes().some((frame) => Object.keys(frame).some((name) => !PAINT_ONLY.test(name)));
    });
}

function liveJobs() {
  const time = now();
  for (const job of jobs) if (job.expires < time) jobs.delete(job);
  return [...jobs];
}

function isWorking() {
  const time = now();
  if (readiness() !== "complete" && action === LOAD) return true;
  const animating = time - actedAt < LOOP_MS && time - Math.max(changedAt, actedAt) < TICK_MS;
  const short = action === LOAD ? SHORT_AT_LOAD_MS : SHORT_MS;
  const waits = (job) => (job.loops ? animating && job.delay <= TICK_MS : job.delay <= short);
  const brief = ({ effect, startTime }) =>
    (startTime ?? time) > actedAt - TICK_MS && effect.getComputedTiming().endTime <= LOOP_MS;
  if (action !== LOAD) animations().filter(movesText).filter(brief).forEach(trackAnimation);
  return liveJobs().some((job) => job.cause === action && waits(job));
}

/** A button's ripple or a label that floats up changes nothing that could be read. */
const movesText = ({ effect: { target } }) => /\S/.test(target.textContent) && !target.matches("label, legend");

/** An animation's end event comes with the frame after it has stopped, so its job lasts until then. */
const tracked = new WeakSet();
function trackAnimation(animation) {
  if (tracked.has(animation)) return;
  tracked.add(animation);
  const job = begin("animation", { lasts: SETTLE_MS, allowed: Infinity });
  const done = () => nextFrame().then(() => end(job));
  animation.finished.then(done, done);
}

/** Requests to one address in quick succession look like a poll, but may be a save in several parts. */
const isBatch = (job) => isAnimation(job) && job.trail.some((key) => key.startsWith("request "));

function isBusy() {
  const loading = readiness() === "loading" || (readiness() !== "complete" && now() < 2 * LONG_MS);
  // A message that is about to fade or slide in is not in the tree yet.
  return loading || liveJobs().some((job) => !job.loops || isBatch(job)) || animations().some(movesText);
}

/** Resolves once the work that the latest action caused has drained; at once if there is none. */
async function drain() {
  if (!SCRIPTED) return;
  while (readiness() === "loading" && now() < actedAt + PARSE_MS) await sleep(20);
  drainUntil ||= now() + SETTLE_MS;
  while (!departing && isWorking() && now() < drainUntil) await sleep(20);
}
