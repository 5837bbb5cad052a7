// Which job's code is running now. Whatever starts meanwhile is that job's child.

/** @import { Job } from "./jobs.js" */

const MAX_PROMISE_HOPS = 24;

/** @type {Job | null} */
export let runningJob = null;

/**
 * Make `job` the parent of what starts now, and of what starts in the promise callbacks that follow.
 * @param {Job} job
 */
export async function enterJob(job) {
  runningJob = job;
  // oxlint-disable-next-line no-unnecessary-await -- Each `await` lets one more promise callback run.
  for (let hop = 0; hop < MAX_PROMISE_HOPS; hop++) await null;
  if (runningJob === job) runningJob = null;
}

export function clearRunningJob() {
  runningJob = null;
}
