// A message that an action sends on a WebSocket is a write, and the socket's next message is its answer.

import { listen, nativeSetTimeout, patch } from "../../dom/natives.js";
import { endJob, isCausedByAction } from "../jobs.js";
import { finishRequest, noteResponseBody } from "../requests/answers.js";
import { bodyText, createRequest, trackRequest } from "../requests/record.js";
import { beginMessageJob } from "./messages.js";

/** @import { Job } from "../jobs.js" */
/** @import { PageRequest } from "../requests/record.js" */

const SOCKET_ANSWER_MS = 5000;

/** @type {Set<string>} */
let forbiddenMessages = new Set();

/** Sockets that have left a message unanswered, so that the next is not waited for. */
const silentSockets = new WeakSet();

/** @param {string} message */
const withoutCounters = (message) => message.replace(/"(\w*id|ref|seq|nonce|ts|time\w*)"\s*:\s*("[^"]*"|\d+)/gi, "");

/**
 * The executor stops HTTP writes that must not be sent again. It cannot see a socket's, so those are stopped here.
 * @param {string[]} messages
 */
export function forbidMessages(messages) {
  forbiddenMessages = new Set(messages.map(withoutCounters));
}

export function hookWebSockets() {
  patch(WebSocket.prototype, "send", (send, socket, args) => {
    const job = beginMessageJob("send", socket);
    const isWrite = isCausedByAction(job) && !job.loops && socket.readyState !== WebSocket.CONNECTING;
    if (!isWrite) return send.apply(socket, args);

    const request = createRequest("write", "SOCKET", socket.url, bodyText(args[0]));
    request.stopped = !!request.body && forbiddenMessages.has(withoutCounters(request.body));
    trackRequest(job, request);
    if (request.stopped || socket.readyState !== WebSocket.OPEN) return finishMessage(job, "rejected");
    awaitAnswer(job, socket);
    return send.apply(socket, args);
  });
}

/**
 * @param {Job} job
 * @param {WebSocket} socket
 */
function awaitAnswer(job, socket) {
  listen(socket, "message", ({ data }) => finishMessage(job, "accepted", data), { once: true, capture: true });
  listen(socket, "close", ({ wasClean }) => finishMessage(job, wasClean ? "accepted" : "unknown"), { once: true });
  const giveUp = () => {
    if (job.request?.state === "pending") silentSockets.add(socket);
    finishMessage(job, socket.bufferedAmount ? "unknown" : "accepted");
  };
  nativeSetTimeout(giveUp, silentSockets.has(socket) ? 0 : SOCKET_ANSWER_MS);
}

/**
 * @param {Job} job
 * @param {PageRequest["state"]} state
 * @param {unknown} [answer]
 */
function finishMessage(job, state, answer) {
  const { request } = job;
  if (request?.state !== "pending") return;
  finishRequest(request, state);
  noteResponseBody(request, answer);
  endJob(job);
}
