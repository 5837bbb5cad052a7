// Writes that an app sends from a loop of its own, such as an autosave or a queue, on behalf of an action.

import { now } from "../../dom/natives.js";
import { action, hasActed, PAGE_LOAD } from "../action.js";
import { DELAYED_WRITE_MS } from "../durations.js";
import { activeJobs, parentJob } from "../jobs.js";
import { offersUndo } from "../screen-signs.js";
import { isSelfClearingInterval } from "../timer-code.js";
import { containsTypedText, lastTyping } from "../typed-text.js";
import { lastAnsweredWrite } from "./record.js";

/** @import { Job } from "../jobs.js" */
/** @import { PageRequest } from "./record.js" */

/** A queue may hold its next write back for this long after an answer. */
const QUEUE_MS = 3000;
const MAX_QUEUE_PAUSES = 4;
const MAX_REMEMBERED_WRITES = 1000;

/** @type {Set<string>} */
const writesSeenInLoops = new Set();

/**
 * The write that a job follows, if it has only just been answered and an action sent it or had to wait for it.
 * That is a write among the job's ancestors or, for the latest action's work, the page's last.
 * @param {Job} job
 */
export function recentWriteBefore(job) {
  const request = job.followsRequest ?? (job.cause === action.id ? lastAnsweredWrite : null);
  if (request?.kind !== "write" || request.answeredAt === undefined) return null;
  const concernsAction = request.number > 0 || request.delayedAction;
  return concernsAction && now() - request.answeredAt < QUEUE_MS ? request : null;
}

/**
 * Whether it is another write, sent when the one before had been answered.
 * @param {Job} job
 * @param {PageRequest} request
 */
function continuesQueue(job, request) {
  const previous = recentWriteBefore(job);
  if (!previous || (previous.url === request.url && previous.body === request.body)) return false;
  // Straight after one another they are a save in several parts. With pauses they may be a poll, which never ends.
  request.pauses = previous.pauses ?? 0;
  if (job.chain.length !== previous.chainLength) request.pauses += 1;
  return request.pauses <= MAX_QUEUE_PAUSES;
}

/**
 * Of the requests that clocks and polls make, the saves are an action's. Give such a job its cause, and return true.
 * @param {Job} job
 * @param {PageRequest} request
 */
export function claimWriteFromLoop(job, request) {
  if (request.kind !== "write") return false;
  const isAutosave = containsTypedText(request.body);
  const key = `${request.method} ${request.url} ${isAutosave ? request.body : ""}`;
  const isNew = !writesSeenInLoops.has(key);
  if (writesSeenInLoops.size < MAX_REMEMBERED_WRITES) writesSeenInLoops.add(key);
  if (!hasActed()) return false;

  // Pages poll by POST, but a PUT or a DELETE to a new address is a change that they pass on.
  const isNewChange = isNew && (isAutosave || request.method !== "POST" || mayEndCountdown(job));
  if (!continuesQueue(job, request) && !isNewChange) return false;
  if (isAutosave) job.cause = lastTyping.actionId;
  else if (job.cause <= PAGE_LOAD) job.cause = action.id;
  return true;
}

/** @param {Job} job */
function mayEndCountdown(job) {
  if (job.cause <= PAGE_LOAD) return false;
  return offersUndo(job) || isSelfClearingInterval(parentJob()?.timer) || (!job.isBackground && !job.isRoutine);
}

/**
 * An app that saves through a queue sends nothing of an action's until its own earlier write has been answered.
 * @param {Job} job
 */
export const delaysAction = (job) => activeJobs.has(job) && job.startedAt < action.startedAt && hasActed();

/**
 * Follow a write that the page has made by itself, in case an action has to wait for it.
 * @param {Job} job
 * @param {PageRequest} request
 */
export function trackBackgroundWrite(job, request) {
  job.backgroundWrite = request;
  job.expiresAt = now() + DELAYED_WRITE_MS;
  job.onEnd = () => finishBackgroundWrite(job);
  activeJobs.add(job);
}

/** @param {Job} job */
export function finishBackgroundWrite(job) {
  const request = job.backgroundWrite;
  if (request?.state !== "pending") return;
  request.state = "accepted";
  request.answeredAt = now();
  request.delayedAction = delaysAction(job);
}
