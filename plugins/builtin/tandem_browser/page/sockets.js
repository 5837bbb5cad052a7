// A message that an action sends on a WebSocket is a write, and the socket's next message is its answer.

const SOCKET_ANSWER_MS = 5000;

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
