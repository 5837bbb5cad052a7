// Shows the view that the address names: #/runs?..., #/models, #/failures, #/compare[/ID/ID], #/episode/ID[/STEP].
"use strict";

const VIEWS = new Map([
  ["runs", filteredView("runs", "Runs", (episodes, query, change) => [overview(episodes), episodeTable(episodes, query, change)])],
  ["models", filteredView("models", "Models", modelFigures)],
  ["failures", filteredView("failures", "Failures", failures)],
  ["compare", (ids) => (ids.length ? compareView(ids) : filteredView("compare", "Compare", repeatedTasks)())],
  ["episode", episodeView],
]);
const main = document.querySelector("main"), zoom = document.querySelector("#zoom");
let shown = { place: null, view: {} };

async function route() {
  const hash = location.hash, [path, search] = hash.split("?"), [, asked, ...parts] = path.split("/");
  const name = VIEWS.has(asked) ? asked : "runs", query = new URLSearchParams(search);
  const place = [name, ...(name === "episode" ? parts.slice(0, 1) : parts)].join("/");
  if (place !== shown.place) {
    let view;
    try {
      view = await VIEWS.get(name)(parts);
    } catch (error) {
      view = { title: "Not found", element: notice("bad", error.message) };
    }
    if (hash !== location.hash) return; // Another address was opened while this one loaded.
    shown.view.leave?.();
    shown = { place, view };
    document.title = `${view.title} · Tandem report`;
    replace(main, view.element);
    scrollTo(0, 0);
  }
  zoom.close();
  shown.view.update?.(parts, query);
  for (const link of document.querySelectorAll(".top nav a")) {
    link.ariaCurrent = link.dataset.view === name ? "page" : null;
    link.href = `#/${link.dataset.view}${search ? `?${search}` : ""}`;
  }
}

function setTheme(theme) {
  document.documentElement.style.colorScheme = theme;
  try {
    localStorage.setItem("tandem-theme", theme);
  } catch {} // Storage may be denied to a page on disk; the choice then lasts until a reload.
}

document.querySelector("#theme").onclick = () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const current = document.documentElement.style.colorScheme || system;
  setTheme(current !== system ? "" : system === "dark" ? "light" : "dark");
};
try {
  setTheme(localStorage.getItem("tandem-theme") ?? "");
} catch {}

zoom.onclick = () => zoom.close();
addEventListener("hashchange", route);
addEventListener("keydown", (event) => event.ctrlKey || event.metaKey || event.altKey || shown.view.key?.(event));
if (!location.hash && report.episodes.length === 1) location.replace(episodeLink(report.episodes[0]));
else route();
