// The data, and the pieces that every view uses. Recorded text only ever becomes a text node or a plain attribute.
"use strict";

const report = { built: 0, runs: new Map(), episodes: [], byId: new Map(), replays: new Map() };

// The data scripts call these.
const Tandem = {
  site: ({ built }) => (report.built = built),
  run: (run) => report.runs.set(run.name, run),
  replay: (replay) => report.replays.set(replay.id, replay),
  episode(line) {
    const { slow_model: slow = "unknown", fast_model: fast = "unknown", benchmark = "", task, seed } = line.labels;
    const title = task ?? (line.name === "task" && line.instruction ? line.instruction : line.name);
    const episode = { ...line, slow, fast, benchmark, seed, title, phases: [] };
    report.byId.set(episode.id, episode);
    report.byId.get(episode.first).phases.push(episode);
    if (episode.first === episode.id) report.episodes.push(episode);
  },
};

function loadReplay(id) {
  if (report.replays.has(id)) return Promise.resolve(report.replays.get(id));
  return new Promise((resolve, reject) => {
    const script = h("script", { src: `tandem-report/data/${id}.js` });
    script.onload = script.onerror = () => {
      script.remove();
      if (report.replays.has(id)) resolve(report.replays.get(id));
      else reject(new Error("This episode's data is missing. Keep index.html and the folder tandem-report together."));
    };
    document.head.append(script);
  });
}

function fill(element, attributes, children) {
  for (const [key, value] of Object.entries(attributes ?? {})) {
    if (key === "style") for (const [name, part] of Object.entries(value)) element.style.setProperty(name, part);
    else if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(key, value === true ? "" : value);
  }
  for (const child of children.flat(Infinity)) {
    if (child !== false && child != null && child !== "") element.append(child instanceof Node ? child : text(child));
  }
  return element;
}

// h("a.button.small", {href}, ...children)
function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  if (classes.length) element.className = classes.join(" ");
  return fill(element, attributes, children);
}

const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const replace = (element, ...children) => (element.replaceChildren(), fill(element, {}, children));

const text = (value) => (typeof value === "object" ? JSON.stringify(value) : String(value));
const list = (value) => (Array.isArray(value) ? value : []);
const isEmpty = (value) => value == null || value === "" || (typeof value === "object" && !Object.keys(value).length);
const words = (name) => String(name).replaceAll("_", " ");
const count = (number) => Math.round(number).toLocaleString("en");
const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (share) => `${+(share * 100).toFixed(1)}%`;
const decimal = (number) => (typeof number === "number" ? String(+number.toFixed(3)) : "–");
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const mean = (items, value) => (items.length ? sum(items, value) / items.length : null);
const natural = new Intl.Collator("en", { numeric: true }).compare;
const distinct = (items, value) => [...new Set(items.map(value))].sort(natural);
const when = (seconds) => (seconds ? new Date(seconds * 1000).toLocaleString("sv").slice(0, 16) : "–");

function duration(ms) {
  if (typeof ms !== "number") return "–";
  if (ms < 999.5) return `${ms < 10 ? +ms.toFixed(1) : Math.round(ms)} ms`;
  const seconds = Math.round(ms / 1000);
  return seconds < 120 ? `${+(ms / 1000).toFixed(ms < 1e4 ? 2 : 1)} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) (groups.get(key(item)) ?? groups.set(key(item), []).get(key(item))).push(item);
  return groups;
}

const TONES = new Map([
  ...["done", "achieved", "delivered", "approved", "met", "accepted"].map((word) => [word, "good"]),
  ...["failed", "error", "lost", "refused", "not met", "not done", "false done"].map((word) => [word, "bad"]),
  ...["unconfirmed", "rejected", "killed", "interrupted", "damaged", "unknown", "unfinished"].map((word) => [word, "warn"]),
  ...["pending", "open", "a guess"].map((word) => [word, "warn"]),
  ["running", "info"],
]);
const toneOf = (word) => TONES.get(word) ?? "plain";
const badge = (word, title) => h(`span.badge.${toneOf(word)}`, { title }, word);

const isScored = (episode) => episode.score !== null;
const hasEnded = (episode) => ["done", "failed", "error"].includes(episode.status);
const isFalseDone = (episode) => episode.status === "done" && isScored(episode) && episode.score < 1;
const scoreOf = (episode) => (isScored(episode) ? decimal(episode.score) : h("span.unscored", {}, "unscored"));
// Some models report no usage. Their calls were not free.
const unreported = (tokens, slowCalls) => slowCalls > 0 && !tokens;
const tokensOf = ({ tokens, slow_calls }) => (unreported(tokens, slow_calls) ? h("span.unscored", {}, "unreported") : count(tokens));
const statusOf = (episode) => [
  isFalseDone(episode) ? badge("false done", "Tandem reported done, and the evaluator did not give it full marks") : badge(episode.status),
  episode.damaged && badge("damaged", "Part of the record could not be read"),
];
const modelsOf = ({ slow, fast }) => [
  h("span.model.slow", { title: "Slow model" }, slow === "none" ? "no slow model" : slow),
  h("span.model.fast", { title: "Fast model" }, fast),
];
const episodeLink = (episode, step) => `#/episode/${episode.id}${step === undefined ? "" : `/${step}`}`;

const note = (...children) => h("p.note", {}, children);
const notice = (tone, ...children) => h(`p.notice.${tone}`, {}, children);
const card = (title, aside, ...children) => h("section.card", {}, h("header", {}, h("h3", {}, title), aside), children);
const stat = (value, label, title) => h(".stat", { title }, h("b", {}, value), h("span", {}, label));

function fields(pairs) {
  const shown = pairs.filter(([, value]) => value instanceof Node || !isEmpty(value));
  const row = ([name, value]) => [h("dt", {}, name), h("dd", {}, value instanceof Node ? value : text(value))];
  return shown.length > 0 && h("dl", {}, shown.map(row));
}

// `columns` are [heading, cell(row), class].
function table(columns, rows, rowAttributes = () => ({})) {
  const cells = (row) => columns.map(([, cell, kind]) => h("td", { class: kind }, cell(row)));
  return h(".scroll", {}, h("table", {},
    h("thead", {}, h("tr", {}, columns.map(([heading, , kind]) => h("th", { class: kind, scope: "col" }, heading)))),
    h("tbody", {}, rows.map((row) => h("tr", rowAttributes(row), cells(row))))));
}

// Long lists are drawn a page at a time, which keeps every view quick.
function paged(items, size, draw) {
  const holder = h(".paged");
  const show = (limit) => replace(holder, draw(items.slice(0, limit)), items.length > limit &&
    h("button.more", { type: "button", onclick: () => show(limit * 3) }, `Show more (${count(limit)} of ${count(items.length)})`));
  return show(size);
}

// A record may hold anything. One part that cannot be drawn must not hide the others.
function guarded(draw) {
  try {
    return draw();
  } catch (error) {
    return notice("warn", `Part of this record is not in the expected form (${error.message}).`);
  }
}

const STAGES = new Map([
  ["model", ["slow model", "slow"]], ["ranker", ["fast model", "fast"]], ["executor", ["act", "act"]],
  ["observe", ["observe", "observe"]], ["wait", ["wait", "wait"]], ["start", ["start", "start"]],
  ["screenshot", ["screenshot", "record"]], ["record", ["record", "record"]], ["grounder", ["grounder", "ground"]],
]);

// Where the time went. `timings` are milliseconds by stage.
function timeBar(timings, total, legend = true) {
  const all = Object.entries(timings ?? {}).filter(([, ms]) => ms > 0).sort((a, b) => b[1] - a[1]);
  const whole = Math.max(total ?? 0, sum(all, ([, ms]) => ms));
  const parts = all.filter(([stage, ms]) => ms >= whole / 100 || stage === "model" || stage === "ranker");
  const rest = whole - sum(parts, ([, ms]) => ms);
  if (rest > whole / 100) parts.push(["other", rest]);
  const named = parts.map(([stage, ms]) => [...(STAGES.get(stage) ?? [stage, "code"]), ms]);
  const label = ([name, , ms]) => `${name} ${duration(ms)}`;
  return named.length > 0 && h(".time", {},
    h(".bar", { role: "img", "aria-label": named.map(label).join(", ") },
      named.map((part) => h(`i.t-${part[1]}`, { title: label(part), style: { "flex-grow": (100 * part[2]) / whole } }))),
    legend && h(".legend", {}, named.map(([name, kind, ms]) => h("span", {}, h(`i.t-${kind}`), `${name} `, h("b", {}, duration(ms))))));
}
