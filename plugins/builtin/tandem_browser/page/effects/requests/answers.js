// What became of a request, going by its status and its data.

import { stringify } from "../../dom/natives.js";
import { SEPARATOR } from "../../python.js";
import { buildTree } from "../../tree/build.js";
import { flatten } from "../../tree/item.js";
import { MAX_BODY_LENGTH, publishRequest, stampAnswer } from "./record.js";
import { isBlockedTracker, noteAnsweringOrigin } from "./telemetry.js";

/** @import { PageRequest } from "./record.js" */

/**
 * Record how a request ended. This runs before the page's own code has seen the answer.
 * @param {PageRequest} request
 * @param {PageRequest["state"]} state
 * @param {Partial<PageRequest>} [details]
 */
export function finishRequest(request, state, details = {}) {
  if (state === "unknown" && isBlockedTracker(request)) request.kind = "load";
  Object.assign(request, details, { state });
  stampAnswer(request);
  if (request.kind === "write" && state !== "accepted") {
    // What shows already was not brought up by this answer.
    const items = flatten(buildTree(document.documentElement));
    request.shown = items.map((item) => item.name.toWellFormed()).join(SEPARATOR);
  }
  publishRequest(request);
}

/**
 * Record that no answer came. The page always learns of that.
 * @param {PageRequest} request
 * @param {boolean} wasAborted
 */
export function failRequest(request, wasAborted) {
  finishRequest(request, wasAborted ? "withdrawn" : "unknown", { heeded: true });
}

/**
 * Record an HTTP answer. `redirectedTo` is "" if there was no redirect.
 * @param {PageRequest} request
 * @param {Response | XMLHttpRequest} response
 * @param {string} redirectedTo
 */
export function noteResponse(request, response, redirectedTo) {
  const { status } = response;
  const isError = status >= 400;
  if (status) noteAnsweringOrigin(request);
  finishRequest(request, isError ? "rejected" : "accepted", { status, landed: redirectedTo });
  if (isError) watchForStatusRead(request, response);
}

/**
 * A page that shows "Saved" without looking at the status has said nothing about the rejection.
 * @param {PageRequest} request
 * @param {Response | XMLHttpRequest} response
 */
function watchForStatusRead(request, response) {
  for (const name of ["ok", "status"]) {
    if (!(name in response)) continue;
    Object.defineProperty(response, name, {
      configurable: true,
      get() {
        if (!request.heeded) {
          request.heeded = true;
          publishRequest(request);
        }
        return Reflect.get(Object.getPrototypeOf(this), name, this);
      },
    });
  }
}

/**
 * Many an API answers 200, and says in the body that it has refused. `body` is text, or what the page has parsed.
 * @param {PageRequest} request
 * @param {unknown} body
 */
export function noteResponseBody(request, body) {
  if (request.kind !== "write" || request.state === "rejected") return;
  const data = typeof body === "string" ? parseJson(body) : body;
  if (data && typeof data === "object" && reportsFailure(data)) {
    finishRequest(request, "rejected", { refusal: stringify(data).slice(0, MAX_BODY_LENGTH) });
  }
}

/** @param {string} text */
function parseJson(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

/** @param {Record<string, any>} data */
function reportsFailure(data) {
  if (data.ok === false || data.success === false || (data.jsonrpc && data.error)) return true;
  // A stored record may have a status or an error of its own.
  const isRecord = data.ok === true || data.success === true || "id" in data;
  return !isRecord && (/^(error|fail|failed)$/i.test(data.status) || hasContent(data.error) || hasContent(data.errors));
}

/** @param {unknown} value */
const hasContent = (value) => !!value && (typeof value !== "object" || Object.keys(value).length > 0);
