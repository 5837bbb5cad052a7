// The requests that actions make, and what became of each. A request is a write unless it only asks for data.

const { URL, Request, FormData, URLSearchParams } = window; // A page may replace these later.

const MAX_BODY = 20000;
const SOCKET_ANSWER_MS = 5000;
const QUEUE_MS = 3000; // A queue may hold its next write back for this long after an answer.
const MAX_QUEUE_PAUSES = 4;

const READ_METHODS = words("GET HEAD OPTIONS");
const OWN_TELEMETRY = /^(\/_?(api|v\d+))*\/_?(analytics|telemetry|beacon|metrics|rum|track|collect|heartbeat|ping)\b/i;
const OTHERS_TELEMETRY =
  /analytic|telemetry|beacon|metric|track|collect|ingest|envelope|pixel|\b(rum|stats?|logs?|events?|batch|ads?)\b|\/v1\/[a-z]$/i;
const OWN_TELEMETRY_DATA = /"(anonymousId|distinct_id)"|"type"\s*:\s*"(track|page|identify)"/;
const OTHERS_TELEMETRY_DATA = /"(events?|event_?(type|name)|client_id|metrics)"\s*:/i;
const SOCKET_BY_HTTP = /\b(comet|socket\.io|sockjs|signalr|long-?poll)/i;
const LONG_POLL = /\/(poll(ing)?|stream|sse|listen|subscribe)\/?(\?|$)|\/(get)?_?(updates|events|changes)\?.*\b(since|timeout)=/i;

let lastEffect = 0;
const unreported = new Set();
let asksForData = false; // The page has been seen to talk to its server.
let storesLocally = false; // An action has made it write to the browser's own storage.

/** A host's registered name, near enough: example.org for api.example.org, and example.co.uk likewise. */
const siteOf = (host) => /[^.]+\.((com?|org|net|gov|edu|ac)\.[a-z]{2}|[a-z]+)$/.exec(host)?.[0] ?? host;

function textOfBody(body) {
  if (typeof body === "string") return body.slice(0, MAX_BODY);
  if (!(body instanceof FormData || body instanceof URLSearchParams)) return "";
  const pairs = [...body].map(([name, value]) => `${name}=${typeof value === "string" ? value : value.name}`);
  return pairs.join("&").slice(0, MAX_BODY);
}

/** GraphQL sends everything by POST to one address, so its operation says what a request is. */
function graphOperation(body) {
  const found = /"query"\s*:\s*"(?:\s|\\n)*(mutation\b|query\b|\{)\s*(\w*)/.exec(body);
  return found && { writes: found[1] === "mutation", name: found[2] };
}

function isTelemetry(url, body, foreign, fireAndForget) {
  if (!foreign) return OWN_TELEMETRY.test(url.pathname) || (OWN_TELEMETRY_DATA.test(body) && /"event"|"properties"/.test(body));
  return fireAndForget || OTHERS_TELEMETRY.test(url.hostname + url.pathname) || OTHERS_TELEMETRY_DATA.test(body);
}

const carriesTyping = (body) => [...typedTexts].some((text) => body.includes(text));
const seenInLoops = new Set();

let lastWrite = null;

/** The write that a job follows: one among its ancestors or, for the latest action's work, the page's last. */
const writeBefore = (job) => job.answering ?? (job.cause === action ? lastWrite : null);

/** Whether it is another write, sent when the one before had been answered, as from a queue. */
function continuesQueue(job, request) {
  const previous = writeBefore(job);
  if (!isFreshWrite(previous) || (previous.url === request.url && previous.body === request.body)) return false;
  // Straight after one another they are a save in several parts. With pauses they may be a poll, which never ends.
  request.pauses = (previous.pauses ?? 0) + (job.chain.length === previous.chainLength ? 0 : 1);
  return request.pauses <= MAX_QUEUE_PAUSES;
}

/** Clocks and polls make requests too. Of theirs, only the saves are an action's doing. */
function isActionsOwn(job, request) {
  if (isCaused(job) && !job.loops) return true;
  if (request.kind !== "write") return false;
  const autosaves = carriesTyping(request.body);
  const key = `${request.method} ${request.url} ${autosaves ? request.body : ""}`;
  const isNew = !seenInLoops.has(key);
  if (seenInLoops.size < MAX_ROUTINES) seenInLoops.add(key);
  if (action === LOAD) return false;
  const endsCountdown = job.cause > LOAD && (offersUndo(job) || endsItself(parentJob()) || (!job.ambient && !job.routine));
  // Pages poll by POST, but a PUT or a DELETE to a new address is a change that they pass on.
  if (!continuesQueue(job, request) && !(isNew && (autosaves || endsCountdown || request.method !== "POST"))) return false;
  if (autosaves) job.cause = lastTyping;
  else if (job.cause <= LOAD) job.cause = action;
  return true;
}

// An app that saves through a queue sends nothing of an action's until its own earlier write has been answered.
const pagesOwnWrites = new Set();
const isInTheWay = (job) => jobs.has(job) && job.begun < actedAt && action !== LOAD;

/** Whether it is a write that has only just been answered, and that an action sent or had to wait for. */
const isFreshWrite = (request) =>
  request?.kind === "write" && now() - request.answeredAt < QUEUE_MS && (!!request.number || request.wasInTheWay);

function notePagesOwnWrite(job, request) {
  job.own = request;
  job.expires = now() + DELAYED_WRITE_MS;
  jobs.add(job);
  pagesOwnWrites.add(job);
}

function endPagesOwnWrite(job) {
  if (!pagesOwnWrites.delete(job)) return;
  Object.assign(job.own, { state: "accepted", answeredAt: now(), wasInTheWay: isInTheWay(job) });
}

/** Follow a request as an effect of the action that caused it, if one did. */
function noteRequest(job, { method = "GET", address, body, mode, keepalive = false, priority }) {
  if (!URL.canParse(address, document.baseURI)) return;
  const url = new URL(address, document.baseURI);
  if (!url.protocol.startsWith("http")) return;
  const foreign = siteOf(url.hostname) !== siteOf(location.hostname);
  if (isTelemetry(url, textOfBody(body), foreign, keepalive || mode === "no-cors")) return void jobs.delete(job);
  asksForData = true;

  const request = { method: String(method).toUpperCase(), url: url.href, body: textOfBody(body), foreign, keepalive };
  const operation = graphOperation(request.body);
  const writes = READ_METHODS.has(request.method) ? WRITING_ADDRESS.test(url.href) : (operation?.writes ?? true);
  request.kind = writes ? "write" : "load";
  request.operation = operation?.name ?? "";
  request.chainLength = job.chain.length;
  const isBackground = priority === "low" || LONG_POLL.test(url.href);
  if (SOCKET_BY_HTTP.test(url.pathname) || (isBackground && !writes)) return;
  if (isActionsOwn(job, request)) track(job, request);
  else if (writes && request.method !== "POST") notePagesOwnWrite(job, request);
}

function track(job, request) {
  job.request = Object.assign(request, {
    number: ++lastEffect,
    serial: serials.get(job.cause),
    typing: typingActions.has(job.cause),
    byControl: window.event?.currentTarget instanceof Element && window.event.currentTarget !== document.body,
    state: "pending",
    version: 0,
    after: requestsAnswered, // What it may be a second try of.
  });
  if (request.kind === "write" && !request.foreign) serialsThatWroteHome.add(request.serial);
  causesThatAsked.add(job.cause);
  if (request.kind === "write") causesThatWrote.add(job.cause);
  job.expires = Infinity;
  jobs.add(job);
  publish(request);
}

function publish(request) {
  request.version += 1;
  unreported.add(request);
  // The page may be left before the next snapshot.
  if (request.kind === "write") window.__tandemTell?.(token, stringify(request))?.catch(() => {});
}

let requestsAnswered = 0;
const answeringSites = new Set();
const serialsThatWroteHome = new Set(); // The actions that have made a write to the page's own site.

/** A POST that another site did not answer, with nothing to show that it was the app's own. */
function isBlockedTracker(request) {
  if (!request.foreign || request.method !== "POST") return false;
  if (answeringSites.has(new URL(request.url).origin) || carriesTyping(request.body)) return false;
  // Trackers listen on the whole page, or send later. A control's own handler sends one only beside its real write.
  return !request.byControl || serialsThatWroteHome.has(request.serial);
}

/** `state` is accepted, rejected, unknown or withdrawn. It runs before the page's own code has seen the answer. */
function answered(request, state, details = {}) {
  if (state === "unknown" && isBlockedTracker(request)) request.kind = "load";
  if (details.status) answeringSites.add(new URL(request.url).origin);
  if (request.kind === "write") lastWrite = request;
  Object.assign(request, details, { state, order: ++requestsAnswered, answeredAt: now() });
  if (request.kind === "write" && state !== "accepted") {
    // What shows already was not brought up by this answer.
    request.shown = flatten(collect(document.documentElement))
      .map((item) => item.name.toWellFormed())
      .join(LIST);
  }
  publish(request);
}

/** `answer` is a Response or an XMLHttpRequest. */
function noteAnswer(request, answer, landed) {
  const { status } = answer;
  answered(request, status >= 400 ? "rejected" : "accepted", { status, landed });
  if (status < 400) return;
  // A page that shows "Saved" without looking at the status has said nothing about the rejection.
  for (const name of ["ok", "status"].filter((name) => name in answer)) {
    Object.defineProperty(answer, name, {
      configurable: true,
      get() {
        if (!request.heeded) publish(Object.assign(request, { heeded: true }));
        return Reflect.get(Object.getPrototypeOf(this), name, this);
      },
    });
  }
}

/** Many an API answers 200, and says in the data that it has refused. */
function noteData(request, data) {
  if (request?.kind !== "write" || request.state === "rejected" || !data || typeof data !== "object") return;
  const filled = (value) => !!value && (typeof value !== "object" || Object.keys(value).length > 0);
  const refuses =
    data.ok === false || data.success === false || /^(error|fail|failed)$/i.test(data.status) || filled(data.errors);
  const vouches = data.ok === true || data.success === true;
  if (refuses || (filled(data.error) && !vouches))
    answered(request, "rejected", { refusal: stringify(data).slice(0, MAX_BODY) });
}

function parsed(text) {
  try {
    return typeof text === "string" ? JSON.parse(text) : text;
  } catch {
    return null;
  }
}

function beginRequest(request) {
  const key = `request ${String(request.address).replace(/\d+/g, "")}`;
  const job = begin(key, { lasts: REQUEST_MS, allowed: 3 });
  // One that nobody asked for, or that asks again after a slow answer, is likely a long poll.
  if (job.cause <= LOAD) job.expires = now() + LONG_MS / 2;
  if (parentJob()?.slow === key) job.loops = true;
  later(() => (job.slow = key), LOOP_MS);
  noteRequest(job, request);
  job.answering = job.request ?? job.own ?? { kind: "load" };
  return job;
}

const requestOfResponse = new WeakMap();
patch(window, "fetch", (fetch, _, args) => {
  const [input, options] = args;
  const setting = (name) => options?.[name] ?? (input instanceof Request ? input[name] : undefined);
  const job = beginRequest({
    address: input?.url ?? input,
    method: setting("method"),
    body: setting("body"),
    mode: setting("mode"),
    keepalive: setting("keepalive"),
    priority: setting("priority"),
  });
  const { request } = job;
  if (!request) return trackPromise(job, fetch(...args));
  const succeed = (response) => {
    noteAnswer(request, response, response.redirected ? response.url : "");
    requestOfResponse.set(response, request);
    return response;
  };
  const fail = (error) => {
    answered(request, error?.name === "AbortError" ? "withdrawn" : "unknown", { heeded: true });
    throw error;
  };
  return trackPromise(job, fetch(...args).then(succeed, fail));
});

for (const name of words("json text blob arrayBuffer formData")) {
  patch(Response.prototype, name, (read, response, args) => {
    const request = requestOfResponse.get(response);
    const job = begin(name, { lasts: request ? Infinity : LONG_MS, allowed: Infinity });
    job.slow = running?.slow;
    job.reading = request;
    const inspect = (data) => {
      if (request?.kind === "write") noteData(request, parsed(data));
      return data;
    };
    return trackPromise(job, read.apply(response, args).then(inspect));
  });
}

const openedWith = new WeakMap();
const requestOfXhr = new WeakMap();
function noteXhrAnswer({ target: xhr }) {
  const request = requestOfXhr.get(xhr);
  if (xhr.readyState === XMLHttpRequest.DONE) endPagesOwnWrite(owners.get(xhr));
  if (xhr.readyState !== XMLHttpRequest.DONE || request?.state !== "pending") return;
  if (!xhr.status) return answered(request, request.aborting ? "withdrawn" : "unknown", { heeded: true });
  noteAnswer(request, xhr, xhr.responseURL === request.url ? "" : xhr.responseURL);
  if (request.kind === "write") noteData(request, parsed(xhr.response));
}
patch(XMLHttpRequest.prototype, "open", (open, xhr, args) => {
  openedWith.set(xhr, { method: args[0], address: args[1] });
  listen(xhr, "readystatechange", noteXhrAnswer);
  return open.apply(xhr, args);
});
patch(XMLHttpRequest.prototype, "abort", (abort, xhr, args) => {
  if (requestOfXhr.get(xhr)) requestOfXhr.get(xhr).aborting = true;
  return abort.apply(xhr, args);
});
patch(XMLHttpRequest.prototype, "send", (send, xhr, args) => {
  const job = beginRequest({ ...openedWith.get(xhr), body: args[0] });
  requestOfXhr.set(xhr, job.request);
  trackUntil(job, xhr, "loadend");
  try {
    return send.apply(xhr, args);
  } catch (error) {
    // A synchronous request that fails sends no event.
    if (job.request?.state === "pending") answered(job.request, "unknown");
    end(job);
    throw error;
  }
});

// The executor stops HTTP writes that must not be sent again. It cannot see a socket's, so those are stopped here.
let forbiddenMessages = new Set();
const withoutCounters = (message) => message.replace(/"(\w*id|ref|seq|nonce|ts|time\w*)"\s*:\s*("[^"]*"|\d+)/gi, "");
const forbidMessages = (messages) => void (forbiddenMessages = new Set(messages.map(withoutCounters)));

const silentSockets = new WeakSet(); // They have left a message unanswered, so the next is not waited for.
patch(WebSocket.prototype, "send", (send, socket, args) => {
  const job = beginMessage("send", socket);
  if (!isCaused(job) || job.loops || socket.readyState === WebSocket.CONNECTING) return send.apply(socket, args);
  const request = { kind: "write", method: "SOCKET", url: socket.url, body: textOfBody(args[0]), operation: "" };
  request.stopped = !!request.body && forbiddenMessages.has(withoutCounters(request.body));
  track(job, request);
  const finish = (state, data) => {
    if (request.state !== "pending") return;
    answered(request, state);
    noteData(request, parsed(data));
    end(job);
  };
  if (request.stopped || socket.readyState !== WebSocket.OPEN) return finish("rejected");
  listen(socket, "message", ({ data }) => finish("accepted", data), { once: true, capture: true });
  listen(socket, "close", ({ wasClean }) => finish(wasClean ? "accepted" : "unknown"), { once: true });
  const giveUp = () => {
    if (request.state === "pending") silentSockets.add(socket);
    finish(socket.bufferedAmount ? "unknown" : "accepted");
  };
  later(giveUp, silentSockets.has(socket) ? 0 : SOCKET_ANSWER_MS);
  return send.apply(socket, args);
});

patch(Storage.prototype, "setItem", (set, storage, args) => {
  storesLocally ||= action !== LOAD && !parentJob()?.ambient;
  return set.apply(storage, args);
});

const ERROR_CLASS = /(^|[\s_-])(errors?|errorlist|errornote|invalid|negative|danger)($|[\s_-])/i;
const MESSAGE_CLASS = /message|msg|alert|flash|toast|noti[fc]|feedback|errorlist|errornote|(^|\s)errors?($|\s)/i;

/** The messages that the page has dressed as errors. Many an app turns input down only so, with a status of 200. */
function errorMessages() {
  const dressed = document.querySelectorAll("[class*=error i], [class*=invalid i], [class*=negative], [class*=danger]");
  const isMessage = (el) => {
    const names = el.getAttribute("class");
    const holdsFields = el.querySelector("input, select, textarea, td") || el.closest("td, button, a, pre, dialog");
    return ERROR_CLASS.test(names) && (MESSAGE_CLASS.test(names) || el.role === "alert") && !holdsFields;
  };
  const shown = [...dressed].slice(0, 50).filter((el) => isMessage(el) && el.checkVisibility());
  return shown.map((el) => squeeze(el.textContent).toWellFormed()).filter(Boolean);
}

/** For the executor: the requests that have changed, and the other loads that are under way. */
function reportEffects(afterWrite) {
  const requests = [...unreported].map((request) => stringify(request));
  unreported.clear();
  const talks = asksForData || !!document.querySelector("form[method=post i]");
  const loads = pendingLoads().map((load) => stringify(load));
  const errors = afterWrite || causesThatWrote.has(action) ? errorMessages().map((text) => stringify(text)) : [];
  return list([list(requests), list(loads), list(errors), talks, storesLocally]);
}
