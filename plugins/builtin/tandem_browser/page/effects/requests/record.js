// The record of a request that an action made, and how the executor comes to hear of it.

import { now, stringify } from "../../dom/natives.js";
import { DOCUMENT_TOKEN } from "../../tree/registry.js";
import { actionsThatRequested, actionsThatWrote, serialOf } from "../action.js";
import { activeJobs } from "../jobs.js";
import { typingActions } from "../typed-text.js";

/** @import { Job } from "../jobs.js" */

/**
 * The executor gets this as JSON. `Request` in effects/requests.py has the fields that it reads, under the same names.
 * @typedef {object} PageRequest
 * @property {"write" | "load"} kind
 * @property {string} method
 * @property {string} url
 * @property {string} body
 * @property {"pending" | "accepted" | "rejected" | "unknown" | "withdrawn"} state "withdrawn" if the page called it
 *   off.
 * @property {number} number Its number in reports, or 0 if it is no action's effect.
 * @property {number} version Counts its changes.
 * @property {number} [serial] The serial of the action that caused it.
 * @property {string} [operation] The name of a GraphQL operation.
 * @property {boolean} [foreign] Whether it goes to another site.
 * @property {boolean} [keepalive]
 * @property {boolean} [typing] Whether typing caused it.
 * @property {boolean} [sentByControl] Whether a listener on an element sent it, and not one on the whole page.
 * @property {boolean} [stopped] Whether Tandem kept it from being sent.
 * @property {number} [after] How many answers the document had had when it was sent.
 * @property {number} [order] Its place among the document's answers.
 * @property {number} [answeredAt]
 * @property {number} [status]
 * @property {string} [landed] Where it was redirected to.
 * @property {boolean} [isStream] Whether its answer calls itself a stream.
 * @property {boolean} [heeded] Whether the page has looked at its failure.
 * @property {boolean} [aborting] Whether the page has called `abort` on it.
 * @property {string} [shown] The texts that showed just before it failed, joined by `SEPARATOR`.
 * @property {string} [refusal] The data with which an answer of 200 turned it down.
 * @property {number} [chainLength] How many timers led to it.
 * @property {number} [pauses] How often the queue that it is part of has paused.
 * @property {boolean} [delayedAction] For a background write, whether an action had to wait for it.
 */

export const MAX_BODY_LENGTH = 20_000;

let lastEffectNumber = 0;
let answerCount = 0;

/**
 * The write that was answered last.
 * @type {PageRequest | null}
 */
export let lastAnsweredWrite = null;

/** @type {Set<PageRequest>} */
const changedRequests = new Set();

/**
 * The serials of the actions that have made a write to the page's own site.
 * @type {Set<number | undefined>}
 */
export const serialsThatWroteToOwnSite = new Set();

/** Requests and timers are numbered in one sequence. */
export function nextEffectNumber() {
  lastEffectNumber += 1;
  return lastEffectNumber;
}

/**
 * @param {PageRequest["kind"]} kind
 * @param {string} method
 * @param {string} url
 * @param {string} body
 * @returns {PageRequest}
 */
export function createRequest(kind, method, url, body) {
  return { kind, method, url, body, state: "pending", number: 0, version: 0 };
}

/**
 * A request's body as text, or "" if it is binary.
 * @param {unknown} body
 */
export function bodyText(body) {
  if (typeof body === "string") return body.slice(0, MAX_BODY_LENGTH);
  if (!(body instanceof FormData || body instanceof URLSearchParams)) return "";
  const pairs = [...body].map(([name, value]) => `${name}=${typeof value === "string" ? value : value.name}`);
  return pairs.join("&").slice(0, MAX_BODY_LENGTH);
}

/**
 * Make the request an effect of the action that caused the job. The job then lasts until it is answered.
 * @param {Job} job
 * @param {PageRequest} request
 */
export function trackRequest(job, request) {
  const listening = window.event?.currentTarget;
  request.number = nextEffectNumber();
  request.serial = serialOf(job.cause);
  request.typing = typingActions.has(job.cause);
  request.sentByControl = listening instanceof Element && listening !== document.body;
  request.after = answerCount;
  actionsThatRequested.add(job.cause);
  if (request.kind === "write") {
    actionsThatWrote.add(job.cause);
    if (!request.foreign) serialsThatWroteToOwnSite.add(request.serial);
  }
  job.request = request;
  job.expiresAt = Infinity;
  activeJobs.add(job);
  publishRequest(request);
}

/**
 * Note that it has just been answered, and after which others.
 * @param {PageRequest} request
 */
export function stampAnswer(request) {
  answerCount += 1;
  request.order = answerCount;
  request.answeredAt = now();
  if (request.kind === "write") lastAnsweredWrite = request;
}

/**
 * Call this after each change to a tracked request.
 * @param {PageRequest} request
 */
export function publishRequest(request) {
  request.version += 1;
  changedRequests.add(request);
  // A write is sent at once, because the page may be left before the next snapshot.
  if (request.kind === "write") sendToExecutor(request);
}

/** @param {PageRequest} request */
async function sendToExecutor(request) {
  try {
    await window.__tandemTell?.(DOCUMENT_TOKEN, stringify(request));
  } catch {
    // Playwright's binding uses built-ins that a page may have replaced. The next snapshot reports the write too.
  }
}

/** The requests that have changed since the last call. */
export function takeChangedRequests() {
  const requests = [...changedRequests];
  changedRequests.clear();
  return requests;
}
