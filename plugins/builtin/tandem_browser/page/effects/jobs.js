// The work that the page has still to do, and which action caused it. This is what replaces fixed sleeps.
//
// A job is one timer, frame callback, request or message. The modules in hooks/ begin and end them. A job inherits its
// cause from the job that started it, and knows its ancestors, by which a loop is told from work that will end.

import { listen, nextFrame, now } from "../dom/natives.js";
import { wordSet } from "../dom/strings.js";
import { action, hasActed, joinActionOfParent, PAGE_LOAD, timeSinceAction } from "./action.js";
import { ANIMATION_MS, LONG_MS, SETTLE_MS, SHORT_MS, TICK_MS } from "./durations.js";
import { enterJob, runningJob } from "./running-job.js";
import { wakeSleepers } from "./sleep.js";

/** @import { Item } from "../tree/item.js" */
/** @import { PageRequest } from "./requests/record.js" */

/**
 * What a job takes over from the one that started it.
 * @typedef {object} Lineage
 * @property {boolean} causeIsGuessed Whether its first ancestor began with no sign of an action.
 * @property {boolean} isRoutine Whether the page has been seen to do the same by itself.
 * @property {{ length: number, ms: number }} chain How many timers led to it, and their delays in all.
 * @property {PageRequest | undefined} followsRequest The latest request among its ancestors.
 * @property {number} drawsUntil Until then it may be drawing what a request or a long timer has brought.
 * @property {Map<number, Item>} itemsBefore The items that showed when its action began.
 */

/**
 * @typedef {object} JobFields
 * @property {string} key Equal for jobs that do the same.
 * @property {string[]} trail Its own key, and then those of its nearest ancestors.
 * @property {number} cause The id of the action that it is put down to.
 * @property {boolean} isBackground Whether it comes from a clock, a poll or a stream.
 * @property {boolean} loops Whether it repeats one of its ancestors, or is an interval.
 * @property {number} delay
 * @property {number} startedAt
 * @property {number} expiresAt After that it is taken for a long poll or a lost message.
 * @property {Timer | null} timer Set for `setTimeout` and `setInterval`.
 * @property {PageRequest | null} request The request that it waits for, if that is an action's effect.
 * @property {PageRequest | null} backgroundWrite The request that it waits for, if that is a write that the page made
 *   by itself.
 * @property {PageRequest | null} readsAnswerOf The action's request whose answer it reads.
 * @property {string} slowRequestKey The key of its request, once that has been slow to be answered.
 * @property {(() => void) | null} onEnd Called as it ends.
 * @property {number} effectNumber Its number in reports, or 0 until it is reported.
 */

/**
 * @typedef {object} Timer
 * @property {string} source The beginning of the callback's source code.
 * @property {boolean} isInterval
 * @property {boolean} hasRun
 * @property {number} lastRunAt When it last ran, or else was set.
 * @property {boolean} [sends] Whether its code evidently sends something, once that has been looked up.
 */

/** @typedef {Lineage & JobFields} Job */

/**
 * @typedef {object} JobOptions
 * @property {number} [delay]
 * @property {number} [lifetime] How long it is believed in.
 * @property {number} [allowedRepeats] How many ancestors with the same key it may have before it is a loop.
 */

const MAX_TRAIL = 16;
const MAX_ROUTINE_KEYS = 1000;

// A chain of timers that is longer than this is a poll or an animation, even if no two of them are alike.
const MAX_CHAIN_MS = 10_000;
const MAX_CHAIN_LENGTH = 8;

/** Events that follow from an action, but are no UIEvent. */
const REACTION_EVENTS = wordSet("change input submit hashchange popstate close toggle");

/**
 * The jobs that may be waited for.
 * @type {Set<Job>}
 */
export const activeJobs = new Set();

/**
 * For an event target, such as an XMLHttpRequest, the job that its events belong to.
 * @type {WeakMap<EventTarget, Job>}
 */
export const jobsByTarget = new WeakMap();

/**
 * The keys of the work that the page has been seen to do by itself.
 * @type {Set<string>}
 */
const routineKeys = new Set();

/** The parent of whatever a socket, a stream or a worker sets off unasked. */
export const BACKGROUND_JOB = createJob("", 0, {
  causeIsGuessed: false,
  isRoutine: false,
  chain: { length: 0, ms: 0 },
  followsRequest: undefined,
  drawsUntil: 0,
  itemsBefore: new Map(),
});
BACKGROUND_JOB.isBackground = true;

/**
 * @param {string} key
 * @param {number} cause
 * @param {Lineage} lineage
 * @returns {Job}
 */
function createJob(key, cause, lineage) {
  return {
    key,
    trail: [],
    cause,
    isBackground: false,
    loops: false,
    delay: 0,
    startedAt: now(),
    expiresAt: 0,
    timer: null,
    request: null,
    backgroundWrite: null,
    readsAnswerOf: null,
    slowRequestKey: "",
    onEnd: null,
    effectNumber: 0,
    ...lineage,
  };
}

/** The job on whose behalf the page's code is running now. */
export function parentJob() {
  if (runningJob) return runningJob;
  const source = window.event?.target;
  if (!source) return undefined;
  const isStream = source instanceof WebSocket || source instanceof EventSource || source instanceof Worker;
  return jobsByTarget.get(source) ?? (isStream ? BACKGROUND_JOB : undefined);
}

/** Whether work that has no parent starts in answer to the latest action. */
function reactsToAction() {
  const { event } = window;
  return event instanceof UIEvent || REACTION_EVENTS.has(event?.type ?? "") || timeSinceAction() < SHORT_MS;
}

/**
 * @param {string} key
 * @param {Job | undefined} parent
 * @returns {Lineage}
 */
function lineageOf(key, parent) {
  const causeIsGuessed = parent ? parent.causeIsGuessed : !reactsToAction();
  const parentDelay = parent?.delay ?? 0;
  const chain = parent?.chain ?? { length: 0, ms: 0 };
  const followsWait = !!parent?.request || parentDelay > SHORT_MS;
  return {
    causeIsGuessed,
    isRoutine: !!parent?.isRoutine || (causeIsGuessed && routineKeys.has(key)),
    chain: parentDelay >= TICK_MS / 4 ? { length: chain.length + 1, ms: chain.ms + parentDelay } : chain,
    followsRequest: parent?.followsRequest,
    drawsUntil: followsWait ? now() + SETTLE_MS : (parent?.drawsUntil ?? 0),
    itemsBefore: parent && parent !== BACKGROUND_JOB ? parent.itemsBefore : action.itemsBefore,
  };
}

/**
 * Whether a loop may be the latest action's own animation. What that leads to matters, unlike what a poll leads to.
 * @param {Job} job
 */
export function mayBeAnimation(job) {
  return job.cause === action.id && hasActed() && job.delay <= TICK_MS && timeSinceAction() < LONG_MS;
}

/**
 * Whether an action is behind the job, and not the page itself.
 * @param {Job} job
 */
export function isCausedByAction(job) {
  if (job.cause <= PAGE_LOAD || job.isBackground || job.isRoutine) return false;
  return job.chain.length <= MAX_CHAIN_LENGTH && job.chain.ms <= MAX_CHAIN_MS;
}

/** @param {string} key */
export const isRequestKey = (key) => key.startsWith("request ");

/**
 * @param {string} key
 * @param {JobOptions} [options]
 */
export function beginJob(key, { delay = 0, lifetime = delay + ANIMATION_MS, allowedRepeats = 0 } = {}) {
  const parent = parentJob();
  if (!parent) joinActionOfParent();
  const ancestors = parent?.trail ?? [];
  const job = createJob(key, parent?.cause ?? action.id, lineageOf(key, parent));
  job.trail = [key, ...ancestors.slice(0, MAX_TRAIL - 1)];
  job.isBackground = !!parent && (parent.isBackground || (parent.loops && !mayBeAnimation(parent)));
  job.loops = ancestors.filter((ancestor) => ancestor === key).length > allowedRepeats;
  job.delay = delay;
  job.expiresAt = job.startedAt + lifetime;
  rememberIfRoutine(job);
  if (!job.isBackground && delay <= LONG_MS) activeJobs.add(job);
  return job;
}

/** @param {Job} job */
function rememberIfRoutine(job) {
  const isUnasked = job.isBackground || job.cause <= PAGE_LOAD || (job.causeIsGuessed && job.delay > 0);
  // Frames, messages and the like all share one key, which says nothing about whose they are.
  const keyIsSpecific = job.delay >= TICK_MS || isRequestKey(job.key);
  if (isUnasked && keyIsSpecific && routineKeys.size < MAX_ROUTINE_KEYS) routineKeys.add(job.key);
}

/** @param {Job | undefined} job */
export function endJob(job) {
  job?.onEnd?.();
  if (!job || !activeJobs.delete(job)) return;
  if (job.cause === action.id && hasActed() && !job.loops) adoptPendingMessages();
  wakeSleepers();
}

/**
 * End the job when the promise settles, and make it the parent of what follows.
 * @param {Job} job
 * @param {Promise<unknown>} promise
 */
export function endJobWithPromise(job, promise) {
  return promise.finally(() => {
    endJob(job);
    enterJob(job);
  });
}

/**
 * End the job when `target` fires one of the events, and make it the parent of what its listeners start.
 * @param {Job} job
 * @param {EventTarget} target
 * @param {string[]} types
 */
export function endJobOnEvent(job, target, types) {
  jobsByTarget.set(target, job);
  for (const type of types) listen(target, type, () => endJob(job), { once: true });
}

/** Hold the wait open until the next frame, which brings events such as `close`, `hashchange` and `scroll`. */
export function beginFrameJob() {
  const job = beginJob("frame", { allowedRepeats: Infinity });
  nextFrame().then(() => endJob(job));
}

/** The active jobs that have not expired. */
export function liveJobs() {
  const time = now();
  for (const job of activeJobs) {
    if (job.expiresAt < time) activeJobs.delete(job);
  }
  return [...activeJobs];
}

/**
 * The messages that the page has sent to itself and not yet received. React schedules its rendering so.
 * @type {Set<Job>}
 */
export const pendingMessages = new Set();

/** React sends no second message while one is pending, so that one now carries the latest action's work too. */
export function adoptPendingMessages() {
  for (const job of pendingMessages) {
    if (!job.isBackground && job.cause === action.id) continue;
    Object.assign(job, lineageOf("message", undefined));
    job.cause = action.id;
    job.causeIsGuessed = false;
    job.isBackground = false;
    job.trail = [];
    activeJobs.add(job);
  }
}
