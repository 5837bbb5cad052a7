// Runs after a MiniWoB++ page's own scripts. It starts one seeded episode and tells the server what the page asks for
// and what it awards. The page looks the same whether or not the episode has ended, and whatever the reward was.
(() => {
  const seed = Number(document.currentScript.dataset.seed);

  // Synchronous, so that the server knows before the action that caused it returns.
  // A beacon is no effect of the action's, so the agent cannot tell from it that the episode has ended.
  function tell(message) {
    const request = new XMLHttpRequest();
    request.open("GET", `/beacon?${encodeURIComponent(JSON.stringify(message))}`, false);
    request.send();
  }

  core.startEpisode = core.startEpisodeReal = () => {}; // The cover, the reward panel and the timer come from these.
  core.endEpisode = (reward, _, reason) => tell({ reward, reason: reason ?? null });

  addEventListener("load", () => {
    Math.seedrandom(seed);
    genProblem();
    core.clearUserSelection();
    scrollTo(0, 0);
    core.ept0 = Date.now();
    const utterance = core.getUtterance();
    tell({ instruction: utterance.utterance ?? utterance });
  });
})();
