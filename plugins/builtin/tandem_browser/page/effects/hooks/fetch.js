// Follows the requests that the page makes with `fetch`, and its reading of their answers.

import { patch } from "../../dom/natives.js";
import { wordSet } from "../../dom/strings.js";
import { LONG_MS } from "../durations.js";
import { beginJob, endJobWithPromise } from "../jobs.js";
import { failRequest, noteResponse, noteResponseBody } from "../requests/answers.js";
import { beginRequestJob } from "../requests/classify.js";
import { runningJob } from "../running-job.js";

/** @import { RequestOptions } from "../requests/classify.js" */
/** @import { PageRequest } from "../requests/record.js" */

/** @type {WeakMap<Response, PageRequest>} */
const requestsByResponse = new WeakMap();

export function hookFetch() {
  patch(window, "fetch", (fetch, _self, args) => {
    const job = beginRequestJob(optionsOfFetch(args[0], args[1]));
    const response = fetch(...args);
    return endJobWithPromise(job, job.request ? recordOutcome(job.request, response) : response);
  });
  for (const name of wordSet("json text blob arrayBuffer formData")) hookBodyReader(name);
}

/**
 * @param {any} input
 * @param {any} init
 * @returns {RequestOptions}
 */
function optionsOfFetch(input, init) {
  /** @param {string} name */
  const option = (name) => init?.[name] ?? (input instanceof Request ? Reflect.get(input, name) : undefined);
  return {
    address: input?.url ?? input,
    method: option("method"),
    body: option("body"),
    mode: option("mode"),
    keepalive: option("keepalive"),
    priority: option("priority"),
  };
}

/**
 * @param {PageRequest} request
 * @param {Promise<Response>} pending
 */
function recordOutcome(request, pending) {
  return pending.then(
    (response) => {
      noteResponse(request, response, response.redirected ? response.url : "");
      request.isStream = /event-stream|ndjson|jsonl/.test(response.headers.get("content-type") ?? "");
      requestsByResponse.set(response, request);
      return response;
    },
    (error) => {
      failRequest(request, error?.name === "AbortError");
      throw error;
    },
  );
}

/** @param {string} name */
function hookBodyReader(name) {
  patch(Response.prototype, name, (read, response, args) => {
    const request = requestsByResponse.get(response) ?? null;
    const job = beginJob(name, { lifetime: request ? Infinity : LONG_MS, allowedRepeats: Infinity });
    job.slowRequestKey = runningJob?.slowRequestKey ?? "";
    job.readsAnswerOf = request;
    /** @param {unknown} body */
    const inspect = (body) => {
      if (request) noteResponseBody(request, body);
      return body;
    };
    return endJobWithPromise(job, read.apply(response, args).then(inspect));
  });
}
