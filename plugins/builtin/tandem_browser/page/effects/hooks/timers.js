// Makes a job of each timer, animation frame and idle callback.

import { now, patch, sourceOf } from "../../dom/natives.js";
import { ANIMATION_MS, LONG_MS, SHORT_MS } from "../durations.js";
import { beginJob, endJob } from "../jobs.js";
import { enterJob } from "../running-job.js";
import { MAX_SOURCE_LENGTH } from "../timer-code.js";

/** @import { Job } from "../jobs.js" */

/**
 * By the timer's id. Timeouts and intervals share their ids, and either function clears either kind.
 * @type {Map<number, Job>}
 */
export const timerJobs = new Map();

/**
 * By the id of the animation frame.
 * @type {Map<number, Job>}
 */
export const frameJobs = new Map();

export function hookTimers() {
  hookScheduler("setTimeout", "clearTimeout", timerJobs);
  hookScheduler("setInterval", "clearInterval", timerJobs);
  hookScheduler("requestAnimationFrame", "cancelAnimationFrame", frameJobs);
  hookScheduler("requestIdleCallback", "cancelIdleCallback", new Map());
}

/**
 * @param {string} scheduleName
 * @param {string} cancelName
 * @param {Map<number, Job>} jobsById
 */
function hookScheduler(scheduleName, cancelName, jobsById) {
  const isInterval = scheduleName === "setInterval";
  const isTimer = isInterval || scheduleName === "setTimeout";

  patch(window, scheduleName, (schedule, _self, [callback, ...rest]) => {
    if (typeof callback !== "function") return schedule(callback, ...rest);
    const source = sourceOf(callback);
    const delay = isTimer ? Number(rest[0]) || 0 : 0;
    const job = beginJob(`${delay} ${source.length} ${source.slice(0, 80)}`, {
      delay,
      lifetime: delay + (isTimer ? LONG_MS : ANIMATION_MS),
      allowedRepeats: allowedRepeatsOf(source, delay),
    });
    job.loops ||= isInterval;
    if (isTimer)
      job.timer = { source: source.slice(0, MAX_SOURCE_LENGTH), isInterval, hasRun: false, lastRunAt: now() };

    /**
     * @this {unknown}
     * @param {unknown[]} args
     */
    function run(...args) {
      if (!isInterval) {
        jobsById.delete(id);
        endJob(job);
      }
      if (job.timer) {
        job.timer.hasRun = true;
        job.timer.lastRunAt = now();
      }
      enterJob(job);
      return callback.apply(this, args);
    }
    const id = schedule(run, ...rest);
    jobsById.set(id, job);
    return id;
  });

  patch(window, cancelName, (cancel, _self, [id]) => {
    endJob(jobsById.get(id));
    jobsById.delete(id);
    return cancel(id);
  });
}

/**
 * Every promise's `resolve` and every bound function has the same source, so one repeat of that proves no loop.
 * @param {string} source
 * @param {number} delay
 */
function allowedRepeatsOf(source, delay) {
  if (!source.endsWith("[native code] }")) return 0;
  return delay > SHORT_MS ? 1 : 3;
}
