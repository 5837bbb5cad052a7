// The views over many episodes, and the filters that they share. Filters and order live in the address.
"use strict";

const FILTERS = [["run", "runs"], ["benchmark", "benchmarks"], ["slow", "slow models"], ["fast", "fast models"], ["status", "statuses"]];

function withQuery(query, changes) {
  const next = new URLSearchParams(query);
  for (const [key, value] of Object.entries(changes)) value ? next.set(key, value) : next.delete(key);
  return next;
}

function filtered(query) {
  const terms = (query.get("q") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const wanted = FILTERS.map(([key]) => [key, query.get(key)]).filter(([, value]) => value);
  return report.episodes.filter((episode) => {
    episode.search ??= [episode.name, episode.instruction, episode.run, episode.status, episode.stop_reason, episode.message,
      isScored(episode) ? "" : "unscored", isFalseDone(episode) ? "false done" : "", ...Object.values(episode.labels)].join("\n").toLowerCase();
    return wanted.every(([key, value]) => episode[key] === value) && terms.every((term) => episode.search.includes(term));
  });
}

// A view made of the filters and whatever `draw(episodes, query, change)` makes of the episodes that pass them.
const filteredView = (name, title, draw) => () => {
  let query;
  const change = (changes) => location.replace(`#/${name}?${(query = withQuery(query, changes))}`);
  const control = (key) => ({ name: key, oninput: (event) => change({ [key]: event.target.value }) });
  const controls = [h("input", { ...control("q"), type: "search", placeholder: "Filter by task, text or message", "aria-label": "Filter" })];
  for (const [key, label] of FILTERS) {
    const values = distinct(report.episodes, (episode) => episode[key]);
    if (values.length > 1) controls.push(h("select", { ...control(key), "aria-label": `Filter ${label}` },
      h("option", { value: "" }, `All ${label}`), values.filter(Boolean).map((value) => h("option", { value }, value))));
  }
  const body = h(".stack");
  return {
    title,
    element: h(".stack", {}, h(".filters", {}, controls), body, note(`Built ${when(report.built)}.`)),
    update(_, given) {
      query = given;
      for (const item of controls) if (item.value !== (query.get(item.name) ?? "")) item.value = query.get(item.name) ?? "";
      const episodes = filtered(query);
      replace(body, episodes.length ? draw(episodes, query, change)
        : h(".blank", {}, report.episodes.length ? "No episode matches these filters." : "These runs have no episodes yet."));
    },
  };
};

const taskCell = (episode, href = episodeLink(episode)) => [
  h("a.task", { href, title: episode.title }, episode.title, episode.seed != null && h("span.aside", {}, ` seed ${episode.seed}`)),
  episode.title !== episode.instruction && h("span.sub", {}, episode.instruction),
];

function overview(episodes) {
  const scored = episodes.filter(isScored), runs = distinct(episodes, (episode) => episode.run);
  const total = (name) => sum(episodes, (episode) => episode[name]);
  const going = groupBy(runs.filter((name) => report.runs.get(name).state !== "finished"), (name) => report.runs.get(name).state);
  return [
    h(".stats.tiles", {},
      stat(count(episodes.length), `episode${episodes.length === 1 ? "" : "s"} in ${plural(runs.length, "run")}`),
      stat(scored.length ? percent(mean(scored, (episode) => episode.score)) : h("span.unscored", {}, "unscored"),
        `mean score of ${count(scored.length)}; ${count(episodes.length - scored.length)} unscored left out`),
      stat(count(episodes.filter((episode) => episode.status === "done").length),
        `reported done${scored.length ? `, ${count(episodes.filter(isFalseDone).length)} of them falsely` : ""}`),
      stat(duration(total("seconds") * 1000), "in all"),
      stat(tokensOf({ tokens: total("tokens"), slow_calls: total("slow_calls") }), `tokens in ${plural(total("slow_calls"), "slow call")}`)),
    [...going].map(([state, names]) => notice("warn", `${state === "running" ? "Still running when this report was built" : `Not finished (${state})`}: `,
      names.slice(0, 5).join(", "), names.length > 5 && ` and ${count(names.length - 5)} more`)),
  ];
}

const COLUMNS = [
  ["title", "Task", taskCell, "wide"], ["status", "Status", statusOf], ["score", "Score", scoreOf, "number"],
  ["steps", "Steps", (episode) => episode.steps, "number minor"], ["seconds", "Time", (episode) => duration(episode.seconds * 1000), "number minor"],
  ["slow_calls", "Slow calls", (episode) => episode.slow_calls, "number minor"], ["fast_calls", "Fast calls", (episode) => episode.fast_calls, "number minor"],
  ["tokens", "Tokens", tokensOf, "number minor"],
  ["slow", "Slow model", (episode) => modelsOf(episode)[0], "minor"], ["fast", "Fast model", (episode) => modelsOf(episode)[1], "minor"],
  ["started", "Started", (episode) => [when(episode.started), h("span.sub", {}, episode.run)], "minor"],
];

function episodeTable(episodes, query, change) {
  const order = query.get("sort") ?? "-started", key = order.replace(/^-/, ""), sign = order === key ? 1 : -1;
  // Unscored episodes come last in either direction: they are not zeros.
  const sorted = episodes.toSorted(({ [key]: a }, { [key]: b }) =>
    (a == null) - (b == null) || sign * (typeof a === "string" ? natural(a, b) : a - b));
  const heading = (name, label) => h("button.sort", { type: "button", onclick: () => change({ sort: order === name ? `-${name}` : name }) },
    label, name === key && (sign > 0 ? " ↑" : " ↓"));
  const columns = COLUMNS.map(([name, label, ...rest]) => [heading(name, label), ...rest]);
  return h(".card.flush", {}, paged(sorted, 100, (shown) => table(columns, shown)));
}

function failureOf(episode) {
  if (episode.status !== "done") return episode.status === "running" ? null : episode.stop_reason ?? episode.status;
  return isFalseDone(episode) ? "false done" : null;
}

const REASONS = new Map(Object.entries({
  step_failed: "A step found no target, or did not have its effect.", check_failed: "The steps ran, and a check or a requirement was not met.",
  refused: "The policy or the user refused an action.", infeasible: "The planner judged that the task cannot be done.",
  receipt_lost: "It is not known whether an action happened.", max_steps: "The limit on steps was reached.",
  wall_time_limit: "The time limit was reached.", no_action_limit: "Three decisions in a row led to no action.",
  exception: "A model, a plugin or the environment failed.", interrupted: "The run was stopped.", killed: "The process ended without closing its record.",
  unknown: "The outcome cannot be read from the record.", "false done": "Tandem reported done, and the evaluator scored it below 1.",
}));

function failures(episodes) {
  const failed = episodes.filter(failureOf), groups = [...groupBy(failed, failureOf)].sort((a, b) => b[1].length - a[1].length);
  const columns = [["Task", taskCell, "wide"], ["Message", (episode) => episode.message, "message"], ["Score", scoreOf, "number minor"],
    ["Models", modelsOf, "minor"]];
  if (!failed.length) return h(".blank", {}, `None of these ${plural(episodes.length, "episode")} has failed.`);
  return [
    h("h1", {}, `${count(failed.length)} of ${plural(episodes.length, "episode")} failed, by stop reason`),
    groups.map(([reason, group], index) => h("details.card.reason", { open: index < 3 },
      h("summary", {}, h("b", {}, reason), h("span.aside", {}, REASONS.get(reason)),
        h("span.meter", {}, h("i", { style: { width: percent(group.length / failed.length) } })), h("b.size", {}, count(group.length))),
      paged(group, 5, (shown) => table(columns, shown)))),
  ];
}
