// Follows the requests that the page makes with XMLHttpRequest.

import { listen, patch } from "../../dom/natives.js";
import { endJob, endJobOnEvent, jobsByTarget } from "../jobs.js";
import { failRequest, finishRequest, noteResponse, noteResponseBody } from "../requests/answers.js";
import { beginRequestJob } from "../requests/classify.js";
import { finishBackgroundWrite } from "../requests/queues.js";

/** @import { RequestOptions } from "../requests/classify.js" */

/** @type {WeakMap<XMLHttpRequest, RequestOptions>} */
const openedWith = new WeakMap();

export function hookXmlHttpRequest() {
  patch(XMLHttpRequest.prototype, "open", (open, xhr, args) => {
    openedWith.set(xhr, { method: args[0], address: args[1] });
    listen(xhr, "readystatechange", recordOutcome);
    return open.apply(xhr, args);
  });
  patch(XMLHttpRequest.prototype, "abort", (abort, xhr, args) => {
    const request = jobsByTarget.get(xhr)?.request;
    if (request) request.aborting = true;
    return abort.apply(xhr, args);
  });
  patch(XMLHttpRequest.prototype, "send", (send, xhr, args) => {
    const job = beginRequestJob({ address: undefined, ...openedWith.get(xhr), body: args[0] });
    endJobOnEvent(job, xhr, ["loadend"]);
    try {
      return send.apply(xhr, args);
    } catch (error) {
      // A synchronous request that fails sends no event.
      if (job.request?.state === "pending") finishRequest(job.request, "unknown");
      endJob(job);
      throw error;
    }
  });
}

/** @param {{ target: XMLHttpRequest }} options */
function recordOutcome({ target: xhr }) {
  const job = jobsByTarget.get(xhr);
  if (!job || xhr.readyState !== XMLHttpRequest.DONE) return;
  finishBackgroundWrite(job);
  const { request } = job;
  if (request?.state !== "pending") return;
  if (xhr.status) {
    noteResponse(request, xhr, xhr.responseURL === request.url ? "" : xhr.responseURL);
    if (request.kind === "write") noteResponseBody(request, xhr.response);
  } else {
    failRequest(request, !!request.aborting);
  }
}
