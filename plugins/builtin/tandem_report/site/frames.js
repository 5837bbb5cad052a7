// A step's name and outcome, and its screenshots with the targets outlined.
"use strict";

const imageAddress = (name) => `tandem-report/data/${encodeURIComponent(name)}`;
const describeTarget = (target) => `${target.role} “${target.name}”${target.context ? ` in ${target.context}` : ""}`;

function titleOf(step) {
  const source = step.result?.source ?? step.actions?.[0]?.source;
  if (step.result?.block && step.result.outcome !== "failed") return `${text(source)}: ${text(step.result.evidence)}`;
  if (source != null) return text(source);
  if (step.start || step.number === 0) return "Start";
  return step.verdicts ? "Final check" : step.plans || step.calls ? "Planning" : "Unfinished step";
}

function outcomeOf(step) {
  if (step.result) return text(step.result.outcome ?? "unknown");
  if (step.start) return "start";
  if (step.verdicts && !step.actions) return step.verdicts.at(-1).done ? "done" : "not done";
  return step.end && step.end.status !== "interrupted" ? text(step.end.status) : "unfinished";
}

const MARKS = { good: "✓", bad: "✕", warn: "~", plain: "·" };
const markOf = (step) => h(`span.mark.${toneOf(outcomeOf(step))}`, { title: outcomeOf(step) }, MARKS[toneOf(outcomeOf(step))]);
const modelMs = (step) => sum(list(step.calls), (call) => +call.ms || 0);
const msOf = (step) => step.result?.ms ?? (step.calls ? modelMs(step) : null);
const timingsOf = (step) => step.result?.timings_ms ?? { model: modelMs(step) };
const chosenIn = (step) => list(step.actions?.[0]?.chosen ?? step.result?.chosen);
const afterOf = (step) => step.result?.screenshot ?? step.start?.screenshot ?? step.end?.screenshot;

// The frames that belong to a step, as [caption, image]. The first is the one that it was decided on.
function framesOf(replay, step) {
  const before = step.actions?.[0]?.screenshot, after = afterOf(step);
  if (step.actions && (before || after)) return [["Before", before], ["After", after]];
  if (after) return [[step.start ? "First frame" : "The screen (this step sent no action)", after]];
  const earlier = !step.result && replay.steps.findLast((other) => other.number < step.number && afterOf(other));
  return earlier ? [[`The last frame, from step ${earlier.number}`, afterOf(earlier)]] : [];
}

// The ranked candidates or, where no ranking was needed, every target that was recorded on the screen.
function rivalsIn(replay, step) {
  const ranked = list(step.rankings?.at(-1)?.candidates).map((candidate, index) => ({ ...candidate, rank: index + 1 }));
  const seen = list(replay.screens[step.screen]?.targets).map(([node, role, name, x, y, width, height]) =>
    ({ node, role, name, bounds: { x, y, width, height } }));
  const chosen = new Set(chosenIn(step).map((target) => target.node));
  return (ranked.length ? ranked : seen).filter((target) => !chosen.has(target.node));
}

function outline(target, kind, image) {
  const { x, y, width, height } = target.bounds ?? {};
  const across = (pixels) => `${(100 * pixels) / image.naturalWidth}%`, down = (pixels) => `${(100 * pixels) / image.naturalHeight}%`;
  const inside = x + width > 0 && y + height > 0 && x < image.naturalWidth && y < image.naturalHeight;
  const style = { left: across(x), top: down(y), width: across(width), height: down(height) };
  return inside && h(`.box.${kind}`, { style, title: describeTarget(target), "data-node": target.node },
    target.rank && h("span", {}, target.rank));
}

function picture(name, caption, chosen = [], rivals = []) {
  const image = h("img", { src: imageAddress(name), alt: caption, loading: "lazy" });
  const holder = h(".picture", {}, image);
  image.onerror = () => replace(holder, h(".blank", {}, "This screenshot cannot be shown."));
  image.onload = () => {
    const boxes = chosen.map((target) => outline(target, "chosen", image));
    fill(holder, {}, [rivals.map((target) => outline(target, "rival", image)), boxes,
      boxes.includes(false) && h("span.away", {}, "The target lay outside this frame")]);
  };
  return holder;
}

function frame(name, caption, chosen, rivals) {
  const enlarge = () => replace(document.querySelector("#zoom"), picture(name, caption, chosen, rivals)).showModal();
  return h("figure", {}, h("figcaption", {}, caption), name
    ? h("button.zoom", { type: "button", title: "Enlarge", onclick: enlarge }, picture(name, caption, chosen, rivals))
    : h(".blank", {}, "No screenshot was recorded."));
}

function frames(replay, step, withRivals = true) {
  const shown = framesOf(replay, step);
  return shown.length > 0 && h(".frames", {}, shown.map(([caption, name], index) => index || step.start
    ? frame(name, caption)
    : frame(name, caption, chosenIn(step), withRivals ? rivalsIn(replay, step) : [])));
}
