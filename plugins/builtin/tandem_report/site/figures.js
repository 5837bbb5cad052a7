// Slow and fast models compared: the matrix, and success against time and against tokens.
"use strict";

// The two kinds of success never mix in one figure.
const MEASURES = {
  score: { name: "Mean score", counts: isScored, value: (episode) => episode.score, left: "unscored",
    about: "Success is the evaluator's score. Unscored episodes are left out of every mean." },
  done: { name: "Reported done", counts: hasEnded, value: (episode) => +(episode.status === "done"), left: "unfinished",
    about: "Success here is Tandem's own verdict, not an evaluator's score. Unfinished episodes are left out of every mean." },
};
const SERIES = ["#6366f1", "#0d9488", "#ea580c", "#db2777", "#0284c7", "#65a30d", "#a855f7", "#ca8a04"];

// Wilson's 95% interval. It is wider than needed where scores are fractions.
function interval(share, n) {
  const z2 = 1.96 ** 2 / n, spread = Math.sqrt(z2 * share * (1 - share) + z2 ** 2 / 4);
  return [(share + z2 / 2 - spread) / (1 + z2), (share + z2 / 2 + spread) / (1 + z2)];
}

function pairsOf(episodes, measure) {
  const groups = groupBy(episodes, ({ slow, fast }) => JSON.stringify([slow, fast]));
  return [...groups.keys()].sort(natural).map((key, index) => {
    const all = groups.get(key), counted = all.filter(measure.counts), success = mean(counted, measure.value);
    const average = (name) => mean(counted, (episode) => episode[name]);
    return { slow: all[0].slow, fast: all[0].fast, number: index + 1, colour: SERIES[index % SERIES.length],
      n: counted.length, left: all.length - counted.length, success,
      range: success !== null && success >= 0 && success <= 1 ? interval(success, counted.length) : null,
      seconds: average("seconds"), tokens: average("tokens"), slowCalls: average("slow_calls"), fastCalls: average("fast_calls"),
      falseDone: all.filter(isFalseDone).length, tasks: distinct(counted, (episode) => episode.same).join() };
  });
}

const keyOf = (pair) => h("span.key", { style: { background: pair.colour } }, pair.number);

function matrix(pairs, measure, query) {
  const cell = (pair) => !pair ? h("span.unscored", {}, "not run") : h("a.cell",
    { href: `#/runs?${withQuery(query, { slow: pair.slow, fast: pair.fast })}`, style: { "--share": pair.success ?? 0 } },
    h(".lead", {}, pair.n ? h("b", {}, percent(pair.success)) : h("b.unscored", {}, measure.left),
      pair.range && h("span", { title: "95% interval" }, `${Math.round(pair.range[0] * 100)}–${Math.round(pair.range[1] * 100)}%`), keyOf(pair)),
    h("span", {}, plural(pair.n || pair.left, "episode"), pair.n > 0 && pair.left > 0 && `, and ${count(pair.left)} ${measure.left}`,
      pair.falseDone > 0 && h("em", {}, ` · ${count(pair.falseDone)} false done`)),
    pair.n > 0 && h("span", {}, `${duration(pair.seconds * 1000)} · ${unreported(pair.tokens, pair.slowCalls) ? "unreported" : count(pair.tokens)} tokens · `,
      `${+pair.slowCalls.toFixed(1)} slow, ${+pair.fastCalls.toFixed(1)} fast calls`));
  const columns = distinct(pairs, (pair) => pair.fast).map((fast) =>
    [h("span.model.fast", {}, fast), (slow) => cell(pairs.find((pair) => pair.slow === slow && pair.fast === fast))]);
  return h(".matrix", {}, table([["Slow ↓  Fast →", (slow) => modelsOf({ slow })[0], "side"], ...columns], distinct(pairs, (pair) => pair.slow)));
}

function plot(pairs, measure, name, label) {
  const [width, height, left, right, top, bottom] = [520, 290, 46, 22, 16, 44];
  const most = Math.max(...pairs.map((pair) => pair[name])) || 1, power = 10 ** Math.floor(Math.log10(most / 4));
  const tick = [1, 2, 5, 10].map((factor) => factor * power).find((size) => most / size <= 5), ticks = Math.floor(most / tick) + 1;
  const low = Math.min(0, ...pairs.map((pair) => pair.success)), high = Math.max(1, ...pairs.map((pair) => pair.success));
  const x = (value) => left + (value / (ticks * tick)) * (width - left - right);
  const y = (share) => height - bottom - ((share - low) / (high - low)) * (height - top - bottom);
  // A marker that would cover another steps aside, on a line from its true place.
  const taken = [];
  const marker = (pair) => {
    const [trueX, atY] = [x(pair[name]), y(pair.success)], away = trueX > width / 2 ? -19 : 19;
    let atX = trueX;
    while (taken.some(([otherX, otherY]) => Math.hypot(otherX - atX, otherY - atY) < 12)) atX += away;
    taken.push([atX, atY]);
    return svg("g", { class: "point", transform: `translate(${atX} ${atY})` },
      svg("title", {}, `${pair.slow} × ${pair.fast}: ${percent(pair.success)} of ${pair.n}, ${decimal(pair[name])} ${label}`),
      svg("line", { x2: trueX - atX, stroke: pair.colour }),
      svg("circle", { r: 9, fill: pair.colour }), svg("text", { y: 4, "text-anchor": "middle" }, pair.number));
  };
  return svg("svg", { class: "plot", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${measure.name} against ${label}` },
    [0, 1, 2, 3, 4].map((quarter) => low + ((high - low) * quarter) / 4).map((share) => [
      svg("line", { class: "grid", x1: left, x2: width - right, y1: y(share), y2: y(share) }),
      svg("text", { x: left - 8, y: y(share) + 4, "text-anchor": "end" }, percent(share))]),
    Array.from({ length: ticks + 1 }, (_, index) =>
      svg("text", { x: x(index * tick), y: height - bottom + 20, "text-anchor": "middle" }, (index * tick).toLocaleString("en"))),
    svg("text", { x: (left + width - right) / 2, y: height - 4, "text-anchor": "middle" }, label),
    pairs.map((pair) => pair.range && svg("line", { class: "range", stroke: pair.colour,
      x1: x(pair[name]), x2: x(pair[name]), y1: y(pair.range[0]), y2: y(pair.range[1]) })),
    pairs.map(marker).reverse());
}

function modelFigures(episodes, query) {
  const chosen = query.get("measure") ?? (episodes.some(isScored) ? "score" : "done");
  const measure = chosen === "done" ? MEASURES.done : MEASURES.score;
  const pairs = pairsOf(episodes, measure), plotted = pairs.filter((pair) => pair.n);
  const choice = h(".segments", {}, Object.entries(MEASURES).map(([key, other]) =>
    h("a", { href: `#/models?${withQuery(query, { measure: key })}`, "aria-current": other === measure && "true" }, other.name)));
  const metered = plotted.filter((pair) => !unreported(pair.tokens, pair.slowCalls));
  const legend = (shown) => h(".legend", {}, shown.map((pair) => h("span", {}, keyOf(pair), `${pair.slow} × ${pair.fast}`)));
  return [
    distinct(plotted, (pair) => pair.tasks).length > 1 &&
      notice("warn", "These pairs were not all measured on the same tasks, so their figures are not directly comparable."),
    card("Slow × fast", choice, matrix(pairs, measure, query),
      note(measure.about, " Ranges are 95% intervals. Cost is given in calls and tokens, as means for an episode.")),
    plotted.length > 0 && h(".pair", {},
      card(`${measure.name} against time`, null, plot(plotted, measure, "seconds", "seconds an episode"), legend(plotted)),
      card(`${measure.name} against tokens`, null, metered.length > 0 && plot(metered, measure, "tokens", "tokens an episode"), legend(metered),
        metered.length < plotted.length && note("Models that report no tokens are left out."))),
  ];
}
