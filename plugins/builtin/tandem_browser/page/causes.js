// The built-ins through which a page sets off work, patched so that each piece of it is a job.

const MAX_SOURCE = 2000;

function trackCallbacks(start, stop, { timed = true, repeats = false, byId = new Map() } = {}) {
  patch(window, start, (schedule, _, [callback, ...rest]) => {
    if (typeof callback !== "function") return schedule(callback, ...rest);
    const delay = (timed && Number(rest[0])) || 0;
    const source = Function.prototype.toString.call(callback);
    // Every promise's `resolve` and every bound function reads the same, so one repeat proves no loop.
    const allowed = source.endsWith("[native code] }") ? (delay > SHORT_MS ? 1 : 3) : 0;
    const job = begin(`${delay} ${source.length} ${source.slice(0, 80)}`, {
      delay,
      allowed,
      lasts: delay + (timed ? LONG_MS : LOOP_MS),
    });
    job.loops ||= repeats;
    if (timed) Object.assign(job, { source: source.slice(0, MAX_SOURCE), repeats, lastRun: now() });
    const id = schedule(
      function (...args) {
        if (!repeats) {
          byId.delete(id);
          end(job);
        }
        job.lastRun = now();
        job.hasRun = true;
        enter(job);
        return callback.apply(this, args);
      },
      ...rest,
    );
    byId.set(id, job);
    return id;
  });
  patch(window, stop, (cancel, _, [id]) => {
    end(byId.get(id));
    byId.delete(id);
    return cancel(id);
  });
}
const timers = new Map(); // Either function clears either kind.
trackCallbacks("setTimeout", "clearTimeout", { byId: timers });
trackCallbacks("setInterval", "clearInterval", { byId: timers, repeats: true });
const frameCallbacks = new Map();
trackCallbacks("requestAnimationFrame", "cancelAnimationFrame", { timed: false, byId: frameCallbacks });
trackCallbacks("requestIdleCallback", "cancelIdleCallback", { timed: false });

function trackPromise(job, promise) {
  return promise.finally(() => (end(job), void enter(job)));
}
for (const [owner, names] of [
  [Blob.prototype, "text arrayBuffer"],
  [window.SubtleCrypto?.prototype, "digest encrypt decrypt sign verify deriveKey deriveBits importKey"],
  [window.Clipboard?.prototype, "writeText"],
  [window.Scheduler?.prototype, "postTask yield"],
]) {
  for (const name of words(names)) {
    patch(owner, name, (call, self, args) =>
      trackPromise(begin(name, { lasts: LONG_MS, allowed: Infinity }), call.apply(self, args)),
    );
  }
}

// An answer that is read piece by piece arrives after its request has resolved. One that goes on is a stream.
const firstReads = new WeakMap();
for (const [owner, name] of [
  [ReadableStreamDefaultReader.prototype, "read"],
  [ReadableStream.prototype, "pipeTo"],
  [Object.getPrototypeOf(new ReadableStream().values?.() ?? {}), "next"],
]) {
  patch(owner, name, (read, reader, args) => {
    if (!firstReads.has(reader)) firstReads.set(reader, now());
    const job = begin("read", { lasts: firstReads.get(reader) + LONG_MS - now(), allowed: Infinity });
    if (job.cause <= LOAD) jobs.delete(job);
    return trackPromise(job, read.apply(reader, args));
  });
}

/** The job lasts until `target` fires one of the events. */
function trackUntil(job, target, ...types) {
  owners.set(target, job);
  for (const type of types) listen(target, type, () => end(job), { once: true });
}
for (const name of words("readAsText readAsDataURL readAsArrayBuffer")) {
  patch(FileReader.prototype, name, (read, reader, args) => {
    trackUntil(begin(name, { allowed: Infinity }), reader, "loadend");
    return read.apply(reader, args);
  });
}
patch(IDBDatabase.prototype, "transaction", (open, database, args) => {
  const transaction = open.apply(database, args);
  storesLocally ||= action !== LOAD && transaction.mode === "readwrite";
  trackUntil(begin("transaction", { allowed: Infinity }), transaction, "complete", "abort");
  return transaction;
});

// A message to a socket or a worker is likely to be answered. What they send unasked is a stream.
function beginMessage(key, peer) {
  const job = begin(key, { lasts: SHORT_MS, allowed: 3 });
  trackUntil(job, peer, "message");
  later(() => owners.get(peer) === job && owners.set(peer, AMBIENT), SHORT_MS);
  return job;
}
patch(Worker.prototype, "postMessage", (post, worker, args) => {
  beginMessage("postMessage", worker);
  return post.apply(worker, args);
});

// The browser tells a page that a shared worker's script is being fetched, and never that it has arrived.
let sharedWorkers = "";
if (window.SharedWorker)
  window.SharedWorker = new Proxy(SharedWorker, {
    construct(type, args, target) {
      const worker = Reflect.construct(type, args, target);
      sharedWorkers += ` ${new URL(args[0], document.baseURI).href.split("#")[0]}`;
      return worker;
    },
  });

// React schedules its rendering as a message to itself.
const twins = new WeakMap();
window.MessageChannel = new Proxy(MessageChannel, {
  construct(...args) {
    const channel = Reflect.construct(...args);
    twins.set(channel.port1, channel.port2).set(channel.port2, channel.port1);
    return channel;
  },
});
patch(MessagePort.prototype, "postMessage", (post, port, args) => {
  const twin = twins.get(port);
  if (twin?.onmessage) {
    const job = begin("message", { lasts: LONG_MS, allowed: Infinity });
    posted.add(job);
    listen(twin, "message", () => posted.delete(job), { once: true });
    trackUntil(job, twin, "message");
  }
  return post.apply(port, args);
});

// It sends no second message while one is on its way, so that one now carries the action's work too.
const posted = new Set();
function adoptPosted() {
  for (const job of posted)
    if (job.ambient || job.cause !== action)
      jobs.add(Object.assign(job, lineage("message"), { cause: action, ambient: false, guessed: false, trail: [] }));
}
for (const type of words("pointerdown click keydown input")) listen(window, type, adoptPosted);
