// The requests that actions make. A request is a write unless it only asks for data.

const { URL, Request, FormData, URLSearchParams } = window; // A page may replace these later.

const MAX_BODY = 20000;

const READ_METHODS = words("GET HEAD OPTIONS");
const SOCKET_BY_HTTP = /\b(comet|socket\.io|sockjs|signalr|long-?poll)/i;
const LONG_POLL =
  /\/(poll(ing)?|stream|sse|listen|subscribe)\/?(\?|$)|\/(get)?_?(updates|events|changes)\?.*\b(since|timeout)=/i;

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

/** Follow a request as an effect of the action that caused it, if one did. */
function noteRequest(job, { method = "GET", address, body, mode, keepalive = false, priority }) {
  if (!URL.canParse(address, document.baseURI)) return;
  const url = new URL(address, document.baseURI);
  if (!url.protocol.startsWith("http")) return;
  const foreign = siteOf(url.hostname) !== siteOf(location.hostname);
  const request = { method: String(method).toUpperCase(), url: url.href, body: textOfBody(body), foreign, keepalive };
  if (isTelemetry(url, request, mode)) return void jobs.delete(job);
  asksForData = true;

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
    request.isStream = /event-stream|ndjson|jsonl/.test(response.headers.get("content-type") ?? "");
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

patch(Storage.prototype, "setItem", (set, storage, args) => {
  storesLocally ||= action !== LOAD && !parentJob()?.ambient;
  return set.apply(storage, args);
});

/** For the executor: the requests that have changed, and the other loads that are under way. */
function reportEffects(afterWrite) {
  const requests = [...unreported].map((request) => stringify(request));
  unreported.clear();
  const talks = asksForData || !!document.querySelector("form[method=post i]");
  const loads = pendingLoads().map((load) => stringify(load));
  const errors = afterWrite || causesThatWrote.has(action) ? errorMessages().map((text) => stringify(text)) : [];
  return list([list(requests), list(loads), list(errors), talks, storesLocally]);
}
