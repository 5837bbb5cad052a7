// Decides what an HTTP request is: a write or a load, and an action's effect or the page's own business.

import { nativeSetTimeout, now } from "../../dom/natives.js";
import { wordSet } from "../../dom/strings.js";
import { WRITING_ADDRESS } from "../../python.js";
import { PAGE_LOAD } from "../action.js";
import { LONG_MS } from "../durations.js";
import { activeJobs, beginJob, isCausedByAction, parentJob } from "../jobs.js";
import { claimWriteFromLoop, trackBackgroundWrite } from "./queues.js";
import { bodyText, createRequest, trackRequest } from "./record.js";
import { isTelemetry } from "./telemetry.js";

/** @import { Job } from "../jobs.js" */

/**
 * What the page has passed to `fetch` or to an XMLHttpRequest.
 * @typedef {object} RequestOptions
 * @property {any} address
 * @property {unknown} [method]
 * @property {unknown} [body]
 * @property {string} [mode]
 * @property {boolean} [keepalive]
 * @property {string} [priority]
 */

const REQUEST_LIFETIME_MS = 15_000;
const SLOW_ANSWER_MS = 1000;

const READ_METHODS = wordSet("GET HEAD OPTIONS");
const SOCKET_OVER_HTTP = /\b(comet|socket\.io|sockjs|signalr|long-?poll)/i;
const LONG_POLL =
  /\/(poll(ing)?|stream|sse|listen|subscribe)\/?(\?|$)|\/(get)?_?(updates|events|changes)\?.*\b(since|timeout)=/i;

/** Stands for every request that is not followed. */
const UNTRACKED_LOAD = createRequest("load", "GET", "", "");

/** Whether the page has been seen to talk to a server. */
export let pageHasRequestedData = false;

/**
 * Begin the job for a request. Its `request` is set if that is an action's effect.
 * @param {RequestOptions} options
 */
export function beginRequestJob(options) {
  const key = `request ${String(options.address).replace(/\d+/g, "")}`;
  const job = beginJob(key, { lifetime: REQUEST_LIFETIME_MS, allowedRepeats: 3 });
  // One that nobody asked for, or that asks again after a slow answer, is likely a long poll.
  if (job.cause <= PAGE_LOAD) job.expiresAt = now() + LONG_MS / 2;
  if (parentJob()?.slowRequestKey === key) job.loops = true;
  nativeSetTimeout(() => {
    job.slowRequestKey = key;
  }, SLOW_ANSWER_MS);
  classifyRequest(job, options);
  job.followsRequest = job.request ?? job.backgroundWrite ?? UNTRACKED_LOAD;
  return job;
}

/**
 * @param {Job} job
 * @param {RequestOptions} options
 */
function classifyRequest(job, { address, method = "GET", body, mode, keepalive = false, priority }) {
  if (!URL.canParse(address, document.baseURI)) return;
  const url = new URL(address, document.baseURI);
  if (!url.protocol.startsWith("http")) return;
  const request = createRequest("load", String(method).toUpperCase(), url.href, bodyText(body));
  request.foreign = siteOf(url.hostname) !== siteOf(location.hostname);
  request.keepalive = keepalive;
  if (isTelemetry(request, url, mode)) {
    activeJobs.delete(job);
    return;
  }
  pageHasRequestedData = true;

  const operation = graphQlOperationOf(request.body);
  const writes = READ_METHODS.has(request.method) ? WRITING_ADDRESS.test(url.href) : (operation?.isMutation ?? true);
  if (writes) request.kind = "write";
  request.operation = operation?.name ?? "";
  request.chainLength = job.chain.length;

  const isPrefetchOrPoll = !writes && (priority === "low" || LONG_POLL.test(url.href));
  if (isPrefetchOrPoll || SOCKET_OVER_HTTP.test(url.pathname)) return;
  if ((isCausedByAction(job) && !job.loops) || claimWriteFromLoop(job, request)) trackRequest(job, request);
  else if (writes && request.method !== "POST") trackBackgroundWrite(job, request);
}

/**
 * A host's registered name, near enough: example.org for api.example.org, and example.co.uk likewise.
 * @param {string} host
 */
const siteOf = (host) => /[^.]+\.((com?|org|net|gov|edu|ac)\.[a-z]{2}|[a-z]+)$/.exec(host)?.[0] ?? host;

/**
 * GraphQL sends everything by POST to one address, so its operation says what a request is.
 * @param {string} body
 */
function graphQlOperationOf(body) {
  const match = /"query"\s*:\s*"(?:\s|\\n)*(mutation\b|query\b|\{)\s*(\w*)/.exec(body);
  return match && { isMutation: match[1] === "mutation", name: match[2] };
}
