// Analytics, which neither hold a run up nor count against it.

const OWN_TELEMETRY =
  /^(\/_?(api|v\d+))*\/_?(analytics|telemetry|beacon|metrics|rum|track|collect|heartbeat|ping)(\/|$)/i;
const OWN_PIXEL = /\/(beacon|track|collect|heartbeat|ping)$/i; // A GET for /metrics is more likely a dashboard's data.
const OTHERS_TELEMETRY =
  /analytic|telemetry|beacon|metric|track|collect|ingest|envelope|pixel|\b(rum|stats?|logs?|events?|batch|ads?)\b|\/v1\/[a-z]$/i;
const OWN_TELEMETRY_DATA = /"(anonymousId|distinct_id)"|"type"\s*:\s*"(track|page|identify)"/;
const OTHERS_TELEMETRY_DATA = /"(events?|event_?(type|name)|client_id|metrics)"\s*:/i;

function isTelemetry(url, { method, body, foreign, keepalive }, mode) {
  if (foreign && (keepalive || mode === "no-cors")) return true;
  if (OWN_TELEMETRY_DATA.test(body) && /"event"|"properties"/.test(body)) return true;
  // Whatever its address, what edits or deletes something, or carries what was typed, is the app's own.
  if ((method !== "GET" && method !== "POST") || carriesTyping(body)) return false;
  if (foreign) return OTHERS_TELEMETRY.test(url.hostname + url.pathname) || OTHERS_TELEMETRY_DATA.test(body);
  return (method === "GET" ? OWN_PIXEL : OWN_TELEMETRY).test(url.pathname);
}

const answeringSites = new Set();
const serialsThatWroteHome = new Set(); // The actions that have made a write to the page's own site.

/** A POST that another site did not answer, with nothing to show that it was the app's own. */
function isBlockedTracker(request) {
  if (!request.foreign || request.method !== "POST") return false;
  if (answeringSites.has(new URL(request.url).origin) || carriesTyping(request.body)) return false;
  // Trackers listen on the whole page, or send later. A control's own handler sends one only beside its real write.
  return !request.byControl || serialsThatWroteHome.has(request.serial);
}
