// Analytics, which neither hold a run up nor count against it.

import { containsTypedText } from "../typed-text.js";
import { serialsThatWroteToOwnSite } from "./record.js";

/** @import { PageRequest } from "./record.js" */

const OWN_TELEMETRY_PATH =
  /^(\/_?(api|v\d+))*\/_?(analytics|telemetry|beacon|metrics|rum|track|collect|heartbeat|ping)(\/|$)/i;

/** For a GET. One for /metrics is more likely a dashboard's data. */
const OWN_PIXEL_PATH = /\/(beacon|track|collect|heartbeat|ping)$/i;

const FOREIGN_TELEMETRY_ADDRESS =
  /analytic|telemetry|beacon|metric|track|collect|ingest|envelope|pixel|\b(rum|stats?|logs?|events?|batch|ads?)\b|\/v1\/[a-z]$/i;
const TELEMETRY_BODY = /"(anonymousId|distinct_id)"|"type"\s*:\s*"(track|page|identify)"/;

/**
 * The origins that have answered a request.
 * @type {Set<string>}
 */
const answeringOrigins = new Set();

/**
 * `mode` is the option of `fetch`.
 * @param {PageRequest} request
 * @param {URL} url
 * @param {string | undefined} mode
 */
export function isTelemetry({ method, body, foreign, keepalive }, url, mode) {
  if (foreign && (keepalive || mode === "no-cors")) return true;
  if (TELEMETRY_BODY.test(body) && /"event"|"properties"/.test(body)) return true;
  // Whatever its address, what edits or deletes something, or carries what was typed, is the app's own.
  if ((method !== "GET" && method !== "POST") || containsTypedText(body)) return false;
  if (foreign) return FOREIGN_TELEMETRY_ADDRESS.test(url.hostname + url.pathname);
  return (method === "GET" ? OWN_PIXEL_PATH : OWN_TELEMETRY_PATH).test(url.pathname);
}

/** @param {PageRequest} request */
export function noteAnsweringOrigin(request) {
  answeringOrigins.add(new URL(request.url).origin);
}

/**
 * Whether a request that got no answer is a POST to another site, with nothing to show that it was the app's own.
 * @param {PageRequest} request
 */
export function isBlockedTracker(request) {
  if (!request.foreign || request.method !== "POST") return false;
  if (answeringOrigins.has(new URL(request.url).origin) || containsTypedText(request.body)) return false;
  // Trackers listen on the whole page, or send later. A control's own listener sends one only beside its real write.
  return !request.sentByControl || serialsThatWroteToOwnSite.has(request.serial);
}
