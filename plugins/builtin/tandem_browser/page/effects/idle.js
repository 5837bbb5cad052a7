// Whether the page is still at work, and waiting until it is not.

import { now, SCRIPTS_ENABLED } from "../dom/natives.js";
import { action, hasActed, timeSinceAction } from "./action.js";
import { animatesText, beginAnimationJobs, runningAnimations } from "./animations.js";
import { ANIMATION_MS, SETTLE_MS, SHORT_MS, TICK_MS } from "./durations.js";
import { isRequestKey, liveJobs, mayBeAnimation } from "./jobs.js";
import { lastMutationAt, readyState } from "./mutations.js";
import { navigationState } from "./navigation.js";
import { sleep } from "./sleep.js";

/** @import { Job } from "./jobs.js" */

/** Takes the place of `SHORT_MS` while a page loads, when it sets many timers that change nothing. */
const SHORT_AT_LOAD_MS = 50;
const MAX_PARSE_MS = 5000;
const MAX_LOAD_MS = 10_000;
const POLL_MS = 20;

/** Whether the latest action has work left that it should wait for. */
function actionHasWork() {
  if (hasActed()) beginAnimationJobs();
  else if (readyState() !== "complete") return true;
  const quietFor = now() - Math.max(lastMutationAt, action.startedAt);
  const isAnimating = timeSinceAction() < ANIMATION_MS && quietFor < TICK_MS;
  const maxDelay = hasActed() ? SHORT_MS : SHORT_AT_LOAD_MS;
  return liveJobs().some((job) => {
    if (job.cause !== action.id) return false;
    return job.loops ? isAnimating && job.delay <= TICK_MS : job.delay <= maxDelay;
  });
}

/** Resolves once the latest action's work is over, and at once if there is none. */
export async function waitUntilIdle() {
  if (!SCRIPTS_ENABLED) return;
  while (readyState() === "loading" && timeSinceAction() < MAX_PARSE_MS) await sleep(POLL_MS);
  action.settleDeadline ||= now() + SETTLE_MS;
  while (!navigationState.isLeaving && actionHasWork() && now() < action.settleDeadline) await sleep(POLL_MS);
}

/**
 * Requests to one address in quick succession look like a poll, but may be a save in several parts.
 * @param {Job} job
 */
const mayBeBatch = (job) => mayBeAnimation(job) && job.trail.some(isRequestKey);

/** Whether the page may yet change by itself. This looks further ahead than an action waits. */
export function isBusy() {
  if (readyState() === "loading" || (readyState() !== "complete" && now() < MAX_LOAD_MS)) return true;
  if (liveJobs().some((job) => !job.loops || mayBeBatch(job))) return true;
  // A message that is about to fade or slide in is not in the tree yet.
  return runningAnimations().some(animatesText);
}
