// One episode: its heading, the timeline, and the step that is selected.
"use strict";

const PLAY_MS = 1100;
let showRivals = false;

function totals(episode, replay) {
  const { input = 0, output = 0, cached = 0 } = replay.tokens;
  return h(".stats", {},
    stat(scoreOf(episode), "score", "Set by a benchmark's evaluator, never by the agent"),
    stat(count(episode.steps), replay.unconfirmed_steps ? `steps, ${replay.unconfirmed_steps} unconfirmed` : "steps"),
    stat(duration(episode.seconds * 1000), "time"), stat(count(episode.slow_calls), "slow calls"),
    stat(count(episode.fast_calls), "fast calls"),
    stat(tokensOf(episode), "tokens", `${count(input)} in, of which ${count(cached)} cached; ${count(output)} out`));
}

const episodeTime = (episode, replay) =>
  timeBar(Object.fromEntries(Object.entries(replay.timings).map(([stage, seconds]) => [stage, seconds * 1000])),
    isEmpty(replay.timings) ? 0 : episode.seconds * 1000);

const warnings = (episode, replay) => [
  replay.marks.map((mark) => notice("warn", mark)),
  isFalseDone(episode) && notice("bad", `Tandem reported this task as done, and the evaluator scored it ${decimal(episode.score)}.`),
  replay.evaluation.detail?.unscored && notice("warn", h("b", {}, "unscored"), " ", replay.evaluation.detail.unscored),
  episode.status !== "done" && episode.stop_reason && notice(toneOf(episode.status), h("b", {}, episode.stop_reason), " ", replay.message),
];

function instructionOf(episode, { task }) {
  const lines = task.instruction.split("\n").filter((line) => line.trim());
  if (lines.length < 2 || task.form === "text") return h("h1", {}, task.instruction.trim() || episode.name);
  return h("h1.steps", {}, lines.map((line) => [h("span", {}, line), "\n"]));
}

function episodeHead(episode, replay) {
  const twin = report.episodes.find((other) => other.same === episode.same && other.id !== episode.first);
  const { phases } = report.byId.get(episode.first);
  return h("section.head", {},
    h(".about", {},
      h(".crumbs", {}, statusOf(episode), modelsOf(episode),
        h("a", { href: `#/runs?${new URLSearchParams({ run: episode.run })}` }, episode.run), "/", h("span", {}, episode.name),
        twin && h("a.button", { href: `#/compare/${episode.id}/${twin.id}` }, "Compare")),
      instructionOf(episode, replay)),
    totals(episode, replay),
    h(".across", {}, warnings(episode, replay),
      phases.length > 1 && notice("info", "This task has several phases, and the totals under the first cover them all: ",
        phases.map((phase, index) => [index ? " · " : "", h(phase === episode ? "b" : "a", { href: episodeLink(phase) }, `Phase ${index + 1}`)]))));
}

function stepPanel(replay, step) {
  const rivals = !step.start && framesOf(replay, step)[0]?.[1] ? guarded(() => rivalsIn(replay, step)) : [];
  const screen = replay.screens[step.screen], { author, line, closing } = step.result ?? {};
  const origin = closing ? "a closing check" : author === "model" ? "written by a model" : line ? `line ${line}` : null;
  const toggle = (event) => panel.classList.toggle("rivals", (showRivals = event.target.checked));
  const pictures = guarded(() => frames(replay, step));
  const panel = h(`article.step${showRivals ? ".rivals" : ""}`, {},
    h("header", {},
      h("a.number", { href: episodeLink(replay, step.number), title: "Link to this step" }, `Step ${step.number}`),
      h("h2", {}, titleOf(step)), !step.start && badge(outcomeOf(step)), step.result?.ranked && badge("a guess"), h("span.aside", {}, origin),
      rivals.length > 0 && h("label.switch", {}, h("input", { type: "checkbox", checked: showRivals, onchange: toggle }),
        `${step.rankings ? "Other candidates" : "Other targets"} (${rivals.length})`)),
    pictures,
    h(".under", {}, h("span.address", {}, step.start?.url ?? screen?.url),
      h("span", {}, pictures ? "Screenshots are separate frames, not a video." : "No screenshot was recorded for this step.")),
    guarded(() => timeBar(timingsOf(step), msOf(step))), stepCards(replay, step));
  return panel;
}

async function episodeView([id]) {
  const episode = report.byId.get(id);
  if (!episode) throw new Error("This report has no such episode.");
  const replay = await loadReplay(id), { steps } = replay;
  const head = episodeHead(episode, replay);
  if (!steps.length) return { title: episode.title, element: h("div", {}, head, note("No step was recorded."), h(".cards", {}, guarded(() => startCards(replay)))) };

  let at = 0, timer = null;
  const go = (index) => location.replace(episodeLink(episode, steps[Math.max(0, Math.min(steps.length - 1, index))].number));
  const stop = () => {
    timer = clearInterval(timer);
    replace(play, "▶ Play");
  };
  const move = (index) => (stop(), go((at = index)));
  const togglePlay = () => {
    if (timer) return stop();
    if (at === steps.length - 1) go(0);
    timer = setInterval(() => (at < steps.length - 1 ? go(at + 1) : stop()), PLAY_MS);
    replace(play, "❚❚ Pause");
  };
  const play = h("button.play", { type: "button", title: "Play or pause (space)", onclick: togglePlay }, "▶ Play");
  const arrow = (label, sign, by) => h("button.icon", { type: "button", "aria-label": label, title: label, onclick: () => move(at + by) }, sign);
  const link = (step) => ({ href: episodeLink(episode, step.number), onclick: stop });
  const ticks = steps.map((step) => h(`a.${toneOf(outcomeOf(step))}`, { ...link(step), tabindex: -1,
    title: `${step.number} ${titleOf(step)}`, style: { "flex-grow": Math.max(+msOf(step) || 0, 1) } }));
  const rows = steps.map((step) => h("a", link(step), markOf(step), h("span.n", {}, step.number),
    h("span.source", { style: { "margin-left": `${list(step.result?.rounds).length}em` } }, titleOf(step)),
    step.calls && h("i.dot.t-slow", { title: "The slow model was called" }),
    step.rankings && h("i.dot.t-fast", { title: "The fast model was called" }),
    h("span.ms", {}, msOf(step) !== null && duration(msOf(step)))));
  const stepList = h("nav.steps", { "aria-label": "Steps" }, rows), stage = h(".stage"), place = h("span.place");

  return {
    title: episode.title,
    element: h("div", {}, head,
      h(".timeline", {}, play, arrow("Previous step (←)", "←", -1), arrow("Next step (→)", "→", 1),
        h(".track", { style: { "--steps": steps.length } }, ticks), place),
      h(".replay", {}, h("aside", {}, stepList,
        !isEmpty(replay.outputs) && card("Outputs", null, fields(Object.entries(replay.outputs))),
        !isEmpty(replay.timings) && card("The whole episode", null, episodeTime(episode, replay))), stage)),
    update([, number]) {
      const indexOf = (wanted) => steps.findIndex((step) => String(step.number) === String(wanted));
      at = indexOf(number) < 0 ? indexOf(replay.opens_at) : indexOf(number);
      for (const links of [ticks, rows]) links.forEach((item, index) => (item.ariaCurrent = index === at ? "step" : null));
      replace(stage, stepPanel(replay, steps[at]));
      replace(place, `${steps[at].number} / ${steps.at(-1).number}`);
      stepList.scrollTop = rows[at].offsetTop - stepList.clientHeight / 2;
      // Loaded ahead, the next frames appear without a flash.
      for (const [, name] of steps[at + 1] ? framesOf(replay, steps[at + 1]) : []) if (name) new Image().src = imageAddress(name);
    },
    key(event) {
      const index = { ArrowLeft: Math.max(at - 1, 0), ArrowRight: Math.min(at + 1, steps.length - 1), Home: 0, End: steps.length - 1 }[event.key];
      if (index !== undefined) move(index);
      else if (event.key === " " && !event.target.closest("button, summary, input")) togglePlay();
      else if (event.key === "c") stage.querySelector(".switch input")?.click();
      else return;
      event.preventDefault();
    },
    leave: stop,
  };
}
