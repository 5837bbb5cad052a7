// Writes that an app sends from a loop of its own, such as an autosave or a queue, on behalf of an action.

const QUEUE_MS = 3000; // A queue may hold its next write back for this long after an answer.
const MAX_QUEUE_PAUSES = 4;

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
  const endsCountdown =
    job.cause > LOAD && (offersUndo(job) || endsItself(parentJob()) || (!job.ambient && !job.routine));
  // Pages poll by POST, but a PUT or a DELETE to a new address is a change that they pass on.
  if (!continuesQueue(job, request) && !(isNew && (autosaves || endsCountdown || request.method !== "POST")))
    return false;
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
