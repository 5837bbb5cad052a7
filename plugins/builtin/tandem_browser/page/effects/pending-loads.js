// Which of the page's timers have to be waited for: a debounce or an undo window, but not a toast's.

import { now } from "../dom/natives.js";
import { action, actionsThatRequested, actionsThatWrote, serialOf } from "./action.js";
import { DELAYED_WRITE_MS, LONG_MS, SHORT_MS, TICK_MS } from "./durations.js";
import { STREAM_READ_KEY } from "./hooks/async-apis.js";
import { timerJobs } from "./hooks/timers.js";
import { isCausedByAction, liveJobs } from "./jobs.js";
import { delaysAction, recentWriteBefore } from "./requests/queues.js";
import { nextEffectNumber } from "./requests/record.js";
import { offersUndo, screenIsUnchanged, showsFinalToast, showsProgress, showsUnsavedChanges } from "./screen-signs.js";
import { callsOrAssigns, isRequestTimeout, isSelfClearingInterval, onlyTidies, willSend } from "./timer-code.js";
import { lastTyping, typingActions } from "./typed-text.js";

/** @import { Job, Timer } from "./jobs.js" */

/**
 * @typedef {object} PendingLoad
 * @property {number} number
 * @property {number | undefined} serial The serial of the action that caused it.
 * @property {string} label
 * @property {boolean} delayed True if only the end of the run must wait for it, and not the next action.
 */

/** After typing, a timer up to this long may still change the screen. */
const DEBOUNCE_MS = 3000;

/** After another action, one that is shorter than this may. */
const DEFERRAL_MS = 2000;
const MAX_UNDO_MS = 30_000;
const MAX_COUNTDOWN_MS = 25_000;

/** The timers, and the answers still being read or drawn, that actions have set off. */
export function pendingLoads() {
  const timers = [...timerJobs.values()].map((job) => job.timer && loadOfTimer(job, job.timer));
  const others = liveJobs().map(loadOfOtherJob);
  return [...timers, ...others].filter((load) => load !== null);
}

/**
 * @param {Job} job
 * @param {string} label
 * @param {{ cause?: number, delayed?: boolean }} [options]
 * @returns {PendingLoad}
 */
function createLoad(job, label, { cause = job.cause, delayed = false } = {}) {
  job.effectNumber ||= nextEffectNumber();
  return { number: job.effectNumber, serial: serialOf(cause), label, delayed };
}

/**
 * @param {Job} job
 * @param {Timer} timer
 */
function loadOfTimer(job, timer) {
  const seconds = `${job.delay / 1000} s`;
  if (owesAutosave(job, timer))
    return createLoad(job, `an autosave every ${seconds}`, { cause: lastTyping.actionId, delayed: true });
  if (mayBeWaitingQueue(job, timer)) return createLoad(job, "a queue of writes", { cause: action.id, delayed: true });
  const holdsUp = isCausedByAction(job) ? whatTimerHoldsUp(job, timer) : "nothing";
  if (holdsUp === "nothing") return null;
  return createLoad(job, `a timer of ${seconds}`, { delayed: holdsUp === "end of run" });
}

/** @param {Job} job */
function loadOfOtherJob(job) {
  if (job.backgroundWrite && delaysAction(job)) {
    return createLoad(job, `the page's own ${job.backgroundWrite.method}`, { cause: action.id, delayed: true });
  }
  if (job.readsAnswerOf || readsAnswerInPieces(job)) return createLoad(job, "the rest of an answer");
  // What a load's answer or timer has led to is a part of it, until the screen has been drawn.
  const isRendering = !job.loops && !job.request && !job.timer && job.key !== STREAM_READ_KEY;
  return isRendering && now() < job.drawsUntil && isCausedByAction(job) ? createLoad(job, "drawing") : null;
}

/**
 * Some frameworks draw the next screen from an answer as it arrives. One that calls itself a stream has no end.
 * @param {Job} job
 */
function readsAnswerInPieces({ key, followsRequest }) {
  return key === STREAM_READ_KEY && !!followsRequest?.number && !followsRequest.isStream;
}

/**
 * For a timer that an action has caused. The table in docs/effects.md gives these rules.
 * @param {Job} job
 * @param {Timer} timer
 * @returns {"next action" | "end of run" | "nothing"}
 */
function whatTimerHoldsUp(job, timer) {
  const { delay, cause, followsRequest } = job;
  if (delay > MAX_UNDO_MS) return "nothing";
  if (job.loops) return isCountdown(job, timer) ? "end of run" : "nothing";

  const followsWrite = followsRequest?.kind === "write";
  const followsSave = followsWrite && followsRequest.state === "accepted";
  const tidies = onlyTidies(timer);
  if (tidies && followsWrite) return "nothing";
  if (delay >= DEFERRAL_MS && isRequestTimeout(timer)) return "nothing";

  const mayBeDebounce = typingActions.has(cause) && !followsSave;
  if (mayBeDebounce ? delay <= DEBOUNCE_MS : delay < DEFERRAL_MS) return "next action";
  const mayBringResult = delay <= DELAYED_WRITE_MS && !followsSave && cause === action.id;
  if (mayBringResult && isStillWorking(job, timer)) return "next action";

  if (tidies) return "nothing";
  if (willSend(timer) || offersUndo(job)) return "end of run";
  if (delay > DELAYED_WRITE_MS) return "nothing";
  const mayRetry = followsWrite && !followsSave;
  if (mayRetry) return "end of run";
  // What follows an answer, or goes with a request or a message, is a poll, a timeout or a toast's.
  const isIncidental = followsRequest || actionsThatRequested.has(cause) || showsFinalToast(job);
  return isIncidental ? "nothing" : "end of run";
}

/**
 * Whether the page is still working on the latest action: it says so, or has not yet shown anything for it.
 * @param {Job} job
 * @param {Timer} timer
 */
function isStillWorking(job, timer) {
  if (showsProgress(job)) return true;
  return job.delay <= LONG_MS && !actionsThatWrote.has(job.cause) && callsOrAssigns(timer) && screenIsUnchanged(job);
}

/**
 * Whether a loop counts down to a write. It may show that only after its first round.
 * @param {Job} job
 * @param {Timer} timer
 */
function isCountdown(job, timer) {
  if (job.delay < SHORT_MS || now() >= job.startedAt + MAX_COUNTDOWN_MS) return false;
  return offersUndo(job) || (isSelfClearingInterval(timer) && (willSend(timer) || !timer.hasRun));
}

/**
 * Whether it is an autosave that has yet to save what was typed since it last ran.
 * @param {Job} job
 * @param {Timer} timer
 */
function owesAutosave({ delay }, timer) {
  if (!timer.isInterval || delay > MAX_UNDO_MS) return false;
  if (timer.lastRunAt >= lastTyping.startedAt || actionsThatWrote.has(lastTyping.actionId)) return false;
  return willSend(timer) || (delay >= SHORT_MS && delay <= DELAYED_WRITE_MS && showsUnsavedChanges());
}

/**
 * A timer that goes round after a write has been answered may be waiting for the moment to send the next.
 * @param {Job} job
 * @param {Timer} timer
 */
function mayBeWaitingQueue(job, timer) {
  const goesRound = (job.loops || !isCausedByAction(job)) && job.delay >= TICK_MS && job.delay < DEFERRAL_MS;
  return goesRound && !!recentWriteBefore(job) && !onlyTidies(timer);
}
