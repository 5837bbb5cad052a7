// The same task from two runs, side by side.
"use strict";

const resultOf = (episode) => `${episode.status}${isScored(episode) ? `, score ${decimal(episode.score)}` : ""}`;
const inOrder = (episodes) => episodes.toSorted((a, b) => a.started - b.started);

function repeatedTasks(episodes) {
  const tasks = [...groupBy(inOrder(episodes), (episode) => episode.same).values()].filter((group) => group.length > 1)
    .map((group) => ({ group, first: group[0], other: group.find((episode) => resultOf(episode) !== resultOf(group[0])) }))
    .sort((a, b) => !a.other - !b.other || natural(a.first.title, b.first.title));
  if (!tasks.length) return h(".blank", {}, "No task was run twice here. Build one report from both runs to compare them.");
  const columns = [
    ["Task", ({ group, first, other }) => taskCell(first, `#/compare/${first.id}/${(other ?? group[1]).id}`), "wide"],
    ["Episodes", ({ group }) => group.length, "number"],
    ["Outcomes", ({ group }) => [...groupBy(group, (episode) => (isFalseDone(episode) ? "false done" : episode.status))]
      .map(([word, some]) => h(`span.badge.${toneOf(word)}`, {}, `${some.length} ${word}`))],
  ];
  return [h("h1", {}, `${plural(tasks.length, "task")} ran more than once; outcomes differ on ${count(tasks.filter((task) => task.other).length)}`),
    h(".card.flush", {}, paged(tasks, 100, (shown) => table(columns, shown)))];
}

async function compareView(ids) {
  const episodes = ids.slice(0, 2).map((id) => report.byId.get(id));
  if (episodes.length < 2 || episodes.includes(undefined)) throw new Error("This report has no such pair of episodes.");
  const replays = await Promise.all(episodes.map((episode) => loadReplay(episode.id)));
  const twins = inOrder(report.episodes.filter((other) => episodes.some((episode) => episode.same === other.same)));

  const heads = episodes.map((episode, side) => {
    const choose = (event) => (location.hash = `#/compare/${ids.with(side, event.target.value).join("/")}`);
    return h("section.card.side", {},
      h("select", { "aria-label": side ? "Right episode" : "Left episode", onchange: choose }, twins.map((other) =>
        h("option", { value: other.id, selected: other === episode }, `${other.run} · ${other.slow} × ${other.fast} · ${resultOf(other)}`))),
      h(".crumbs", {}, statusOf(episode), modelsOf(episode), h("a.button", { href: episodeLink(episode) }, "Replay")),
      totals(episode, replays[side]), episodeTime(episode, replays[side]), warnings(episode, replays[side]));
  });

  const numbers = distinct(replays.flatMap((replay) => replay.steps), (step) => step.number).filter(Boolean);
  const rows = numbers.map((number) => replays.map((replay) => replay.steps.find((step) => step.number === number)));
  const gist = (step) => step && JSON.stringify([titleOf(step), outcomeOf(step), chosenIn(step).map((target) => target?.name)]);
  const parting = rows.find(([left, right]) => gist(left) !== gist(right));
  const half = (step, side) => !step ? h(".blank", {}, "This episode had ended.") : guarded(() => h("section.card", {},
    h("header", {}, markOf(step), h("a.task", { href: episodeLink(episodes[side], step.number) }, `${step.number}  ${titleOf(step)}`),
      h("span.aside", {}, msOf(step) !== null && duration(msOf(step)))),
    frames(replays[side], step, false), note(step.result?.evidence ?? step.verdicts?.at(-1).evidence), timeBar(timingsOf(step), msOf(step), false)));
  return {
    title: `Compare: ${episodes[0].title}`,
    element: h(".stack", {}, instructionOf(episodes[0], replays[0]), h(".pair", {}, heads),
      note(parting ? "" : "Both took the same steps, with the same outcomes. ", "Screenshots are separate frames, not a video."),
      paged(rows, 40, (shown) => h(".stack", {}, shown.map((row) =>
        [row === parting && h("p.parting", {}, "The episodes first differ here"), h(".pair", {}, row.map(half))])))),
  };
}
