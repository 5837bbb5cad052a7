// What became of a request, going by its status, its data and what the page then shows.

let requestsAnswered = 0;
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
  const refuses = data.ok === false || data.success === false;
  // A stored record may have a status or an error of its own.
  const isRecord = data.ok === true || data.success === true || "id" in data;
  const hints = /^(error|fail|failed)$/i.test(data.status) || filled(data.error) || filled(data.errors);
  if (refuses || (hints && !isRecord) || (data.jsonrpc && data.error))
    answered(request, "rejected", { refusal: stringify(data).slice(0, MAX_BODY) });
}

function parsed(text) {
  try {
    return typeof text === "string" ? JSON.parse(text) : text;
  } catch {
    return null;
  }
}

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
