// Makes a job of each message to a worker, and of each that the page sends to itself.

import { listen, nativeSetTimeout, patch } from "../../dom/natives.js";
import { LONG_MS, SHORT_MS } from "../durations.js";
import {
  adoptPendingMessages,
  BACKGROUND_JOB,
  beginJob,
  endJobOnEvent,
  jobsByTarget,
  pendingMessages,
} from "../jobs.js";

/**
 * For each port of a MessageChannel, the port at its other end.
 * @type {WeakMap<MessagePort, MessagePort>}
 */
const otherPorts = new WeakMap();

/** @type {string[]} */
const newSharedWorkers = [];

/**
 * A message to a socket or a worker is likely to be answered soon. What they send after that is a stream.
 * @param {string} key
 * @param {EventTarget} peer
 */
export function beginMessageJob(key, peer) {
  const job = beginJob(key, { lifetime: SHORT_MS, allowedRepeats: 3 });
  endJobOnEvent(job, peer, ["message"]);
  nativeSetTimeout(() => {
    if (jobsByTarget.get(peer) === job) jobsByTarget.set(peer, BACKGROUND_JOB);
  }, SHORT_MS);
  return job;
}

/**
 * The addresses of the shared workers that have been started since the last call, separated by spaces.
 * The browser tells the executor that such a script is being fetched, and never that it has arrived.
 */
export const takeNewSharedWorkers = () => newSharedWorkers.splice(0).join(" ");

export function hookWorkers() {
  patch(Worker.prototype, "postMessage", (post, worker, args) => {
    beginMessageJob("postMessage", worker);
    return post.apply(worker, args);
  });
  if (!window.SharedWorker) return;
  window.SharedWorker = new Proxy(SharedWorker, {
    construct(type, args, newTarget) {
      const worker = Reflect.construct(type, args, newTarget);
      newSharedWorkers.push(new URL(args[0], document.baseURI).href.split("#")[0]);
      return worker;
    },
  });
}

/** React schedules its rendering as a message to itself. */
export function hookMessageChannels() {
  window.MessageChannel = new Proxy(MessageChannel, {
    construct(type, args, newTarget) {
      const channel = Reflect.construct(type, args, newTarget);
      otherPorts.set(channel.port1, channel.port2);
      otherPorts.set(channel.port2, channel.port1);
      return channel;
    },
  });
  patch(MessagePort.prototype, "postMessage", (post, port, args) => {
    const receiver = otherPorts.get(port);
    if (receiver?.onmessage) {
      const job = beginJob("message", { lifetime: LONG_MS, allowedRepeats: Infinity });
      pendingMessages.add(job);
      listen(receiver, "message", () => pendingMessages.delete(job), { once: true });
      endJobOnEvent(job, receiver, ["message"]);
    }
    return post.apply(port, args);
  });
  for (const type of ["pointerdown", "click", "keydown", "input"]) listen(window, type, adoptPendingMessages);
}
