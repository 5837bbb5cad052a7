// Makes a job of each call to the browser's other asynchronous functions: files, streams, crypto and the like.

import { now, patch } from "../../dom/natives.js";
import { wordSet } from "../../dom/strings.js";
import { PAGE_LOAD } from "../action.js";
import { LONG_MS } from "../durations.js";
import { activeJobs, beginJob, endJobOnEvent, endJobWithPromise } from "../jobs.js";

export const STREAM_READ_KEY = "read";

/**
 * When each stream was first read.
 * @type {WeakMap<object, number>}
 */
const firstReadAt = new WeakMap();

export function hookAsyncApis() {
  hookPromises(Blob.prototype, "text arrayBuffer");
  hookPromises(window.SubtleCrypto?.prototype, "digest encrypt decrypt sign verify deriveKey deriveBits importKey");
  hookPromises(window.Clipboard?.prototype, "writeText");
  hookPromises(window.Scheduler?.prototype, "postTask yield");

  const streamIterator = Object.getPrototypeOf(new ReadableStream().values?.() ?? {});
  hookStreamRead(ReadableStreamDefaultReader.prototype, "read");
  hookStreamRead(ReadableStream.prototype, "pipeTo");
  hookStreamRead(streamIterator, "next");

  for (const name of wordSet("readAsText readAsDataURL readAsArrayBuffer")) {
    patch(FileReader.prototype, name, (read, reader, args) => {
      endJobOnEvent(beginJob(name, { allowedRepeats: Infinity }), reader, ["loadend"]);
      return read.apply(reader, args);
    });
  }
}

/**
 * `names` are methods that return a promise, separated by spaces.
 * @param {object | undefined} owner
 * @param {string} names
 */
function hookPromises(owner, names) {
  for (const name of wordSet(names)) {
    patch(owner, name, (original, self, args) => {
      const job = beginJob(name, { lifetime: LONG_MS, allowedRepeats: Infinity });
      return endJobWithPromise(job, original.apply(self, args));
    });
  }
}

/**
 * An answer that is read piece by piece arrives after its request has resolved. One that goes on is not waited for.
 * @param {object} owner
 * @param {string} name
 */
function hookStreamRead(owner, name) {
  patch(owner, name, (read, reader, args) => {
    const startedAt = firstReadAt.get(reader) ?? now();
    firstReadAt.set(reader, startedAt);
    const job = beginJob(STREAM_READ_KEY, { lifetime: startedAt + LONG_MS - now(), allowedRepeats: Infinity });
    if (job.cause <= PAGE_LOAD) activeJobs.delete(job);
    return endJobWithPromise(job, read.apply(reader, args));
  });
}
