// What was decided and done in one step, a card for each part.
"use strict";

const fold = (summary, open, ...children) => h("details", { open }, h("summary", {}, summary), children);
const without = (record, ...keys) => Object.entries(record ?? {}).filter(([key]) => !keys.includes(key));
const block = (value) => !isEmpty(value) && h("pre", {}, typeof value === "string" ? value : JSON.stringify(value, null, 2));

function planCard(replay, step) {
  const made = replay.steps.findLast((other) => other.number <= step.number && other.plans);
  if (!made || (made !== step && step.result?.author === "user")) return null;
  const origin = made === step ? "made at this step" : h("a", { href: episodeLink(replay, made.number) }, `from step ${made.number}`);
  const place = step.result ? step.number - made.number : -1;
  return (made === step ? made.plans : made.plans.slice(-1)).map((plan) => card(plan.repairing ? "Repair plan" : "Plan",
    h("span.aside", {}, origin),
    fields([["Repairs", plan.repairing], ["Goal", plan.current_goal], ["Expects", plan.expected_observation],
      ["Reason", plan.reason], ["Route", plan.route], ["Status", plan.done ? "expects to be done after this" : words(plan.task_status)]]),
    h("ol.proposals", {}, list(plan.action_proposals).map((source, index) =>
      h("li", { class: index === place && plan === made.plans.at(-1) && "current" }, source)))));
}

function rankingCard(ranking) {
  const candidates = list(ranking.candidates), scores = candidates.map((candidate) => candidate.score ?? 0);
  const low = Math.min(0, ...scores), high = Math.max(1, ...scores);
  const light = (candidate, on) => () => {
    for (const box of document.querySelectorAll(".box")) box.classList.toggle("lit", on && box.dataset.node === candidate.node);
  };
  const columns = [
    ["#", (candidate) => candidates.indexOf(candidate) + 1, "rank"],
    ["Candidate", (candidate) => h("span", { title: describeTarget(candidate) }, describeTarget(candidate)), "wide"],
    ["Score", ({ score }) => h(".score", {}, h("span.meter", {},
      h("i", { style: { width: percent(((score ?? low) - low) / (high - low)) } })), decimal(score)), "number"],
  ];
  const row = (candidate) => ({ class: candidate.id === ranking.winner && "winner",
    onpointerenter: light(candidate, true), onpointerleave: light(candidate, false) });
  return card("Ranking", h("span.aside", {}, `uncalibrated · ${ranking.offered} offered · ${duration(ranking.latency_ms)}`),
    fields([["Words", ranking.words], ["Abstained", ranking.winner == null ? ranking.reason || "yes" : null],
      ["Margins", `target ${decimal(ranking.target_margin)} · operation ${decimal(ranking.operation_margin)}`]]),
    paged(candidates, 5, (shown) => table(columns, shown, row)),
    note("Scores are uncalibrated: they order the candidates and are not probabilities of being right."));
}

function actionCard(sent) {
  const { action = {}, receipt } = sent, chosen = list(sent.chosen);
  const point = action.target && ` at ${action.target.x}, ${action.target.y}`;
  const rest = without(action, "kind", "protocol_version", "action_type", "target", "destination", "keys", "command");
  return card("Action", h("span.aside", {}, "receipt ", badge(receipt?.status ?? "unknown")),
    fields([["Type", action.action_type ? `${words(action.action_type)}${point || ""}` : action.probe ? "look for a file" : "command"],
      ...chosen.map((target, index) => [index ? "Destination" : "Target", describeTarget(target)]),
      ["Chosen by", chosen.length ? (sent.ranked ? "a guess" : "an exact match, with no model") : null],
      ["Keys", list(action.keys).join("+")], ...rest.map(([key, value]) => [words(key), value]),
      ["Receipt", receipt ? receipt.message : "None was recorded, so it is not known whether this happened."],
      ["Exit code", receipt?.returncode], ["Files", list(receipt?.files).map((file) => file.path).join("\n")]]),
    block(action.command),
    ["stdout", "stderr"].map((stream) => !isEmpty(receipt?.[stream]) && fold(stream, true, block(receipt[stream]))));
}

const effectsCard = (effects) => card("Effects", null,
  effects.map((effect) => h(".check", {}, badge(effect.state),
    h("div", {}, [`${effect.kind}:`, effect.label, effect.status].filter(Boolean).join(" "), note(effect.message)))));

function verdictCard(title, word, verdict, replay) {
  const required = new Map(replay.steps.flatMap((step) => list(step.plans)).flatMap((plan) => list(plan.requirements))
    .reverse().map((requirement) => [requirement.id, requirement.text]));
  const changed = verdict.kind === "step" && !verdict.evidence ? (verdict.state_changed ? "changed" : "no change seen") : null;
  return card(title, badge(word),
    fields([["Evidence", verdict.evidence], ["Screen", changed], ...Object.entries(verdict.outputs ?? {})]),
    list(verdict.requirement_checks).map((check) => h(".check", {}, badge(check.met ? "met" : "not met"),
      h("div", {}, required.get(check.id) ?? check.id, note(check.evidence)))));
}

const approvalCard = (approval) => card("Approval", badge(approval.granted ? "approved" : "refused"), block(approval.question),
  approval.asked === false && note(approval.granted ? "Not asked: the environment is disposable." : "There was nobody to ask."));

const eventCard = (event) => card(words(event.kind), event.kind === "refusal" && badge("refused"),
  fields(without(event, "kind", "step", "time", "action").map(([key, value]) => [words(key), value])),
  event.action && fold("The action", false, block(event.action)));

function callCard(call) {
  const { reply } = call;
  const tokens = reply && ` · ${count(reply.input_tokens)} tokens in (${count(reply.cached_tokens)} cached), ${count(reply.output_tokens)} out`;
  const message = ({ role, text: body, images }) => fold(`Request: ${role} · ${plural(text(body).length, "character")}`, false,
    block(body), list(images).map((name) => frame(name, "Image sent")));
  return card(`Slow model: ${call.purpose}`, h("span.aside", {}, duration(call.ms), tokens),
    list(call.messages).map(message),
    reply ? fold(`Reply${reply.finish_reason === "stop" ? "" : ` (ended by ${reply.finish_reason})`}`, true, block(reply.text))
      : notice("bad", call.error));
}

function startCards(replay) {
  const { task, setup, evaluation } = replay;
  const { slow, fast } = report.byId.get(replay.id);
  const selection = list(setup.pairs).find((pair) => pair.slow_model === slow && pair.fast_model === fast) ?? setup;
  const plugins = Object.entries(selection.plugins ?? {}).map(([stage, plugin]) => [stage, plugin?.use ?? plugin]);
  return [
    card("Task", null, fields([...Object.entries(task.start ?? {}), ["variables", task.variables], ["secrets", task.secrets],
      ["checks", list(task.checks).map((check) => check.command).join("\n")], ...Object.entries(task.labels ?? {}),
      ["scored by", evaluation.source === "none" ? "nobody" : evaluation.source], ["evaluation", evaluation.detail]])),
    card("Setup", h("span.aside", {}, setup.tandem && `Tandem ${setup.tandem}`), fields(plugins), fold("All options", false, block(setup))),
  ];
}

function stepCards(replay, step) {
  const each = (items, draw) => list(items).map((item) => guarded(() => draw(item)));
  return [h(".cards", {},
    step.number === 0 && guarded(() => startCards(replay)),
    each(step.rankings, rankingCard), each(step.approvals, approvalCard), each(step.events, eventCard), each(step.actions, actionCard),
    step.effects && guarded(() => effectsCard(list(step.effects))),
    step.result && guarded(() => verdictCard("Verdict", outcomeOf(step), step.result, replay)),
    each(step.verdicts, (verdict) => verdictCard("Verdict on the whole task", verdict.done ? "done" : "not done", verdict, replay)),
    guarded(() => planCard(replay, step))), each(step.calls, callCard)];
}
