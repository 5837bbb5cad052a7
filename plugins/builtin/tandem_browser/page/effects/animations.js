// The CSS and Web animations that are worth waiting for.

import { nextFrame, now } from "../dom/natives.js";
import { rootOf } from "../dom/traversal.js";
import { action } from "./action.js";
import { ANIMATION_MS, LONG_MS, SETTLE_MS, TICK_MS } from "./durations.js";
import { beginJob, endJob } from "./jobs.js";

/** The keys of a keyframe that move nothing and hide nothing. */
const PAINT_ONLY =
  /color$|shadow$|^(background|outline|border|text-?decoration|fill|stroke|filter|offset$|computedOffset|easing|composite)/i;

/**
 * A document does not list the animations in its shadow roots. These are the roots in which something may fade in.
 * @type {Set<Document | ShadowRoot>}
 */
const fadingRoots = new Set();

/** @param {Element} element */
export function noteTransparentElement(element) {
  const root = rootOf(element);
  if (root !== document) fadingRoots.add(root);
}

export function forgetTransparentElements() {
  fadingRoots.clear();
}

/** @param {Animation} animation */
const effectOf = (animation) => /** @type {KeyframeEffect | null} */ (animation.effect);

/** @param {Animation} animation */
export const animatedElementOf = (animation) => effectOf(animation)?.target;

/** @param {Animation} animation */
const endTimeOf = (animation) => Number(animation.effect?.getComputedTiming().endTime);

/** The finite animations that are moving, showing or hiding something. */
export function runningAnimations() {
  const all = [document, ...fadingRoots].flatMap((root) => root.getAnimations());
  return all.filter((animation) => {
    const effect = effectOf(animation);
    if (animation.playState !== "running" || !effect?.target || effect.pseudoElement) return false;
    /** @param {object} keyframe */
    const changesLayout = (keyframe) => Object.keys(keyframe).some((name) => !PAINT_ONLY.test(name));
    return endTimeOf(animation) <= LONG_MS && effect.getKeyframes().some(changesLayout);
  });
}

/**
 * A button's ripple, or a label that floats up, changes nothing that could be read.
 * @param {Animation} animation
 */
export function animatesText(animation) {
  const element = animatedElementOf(animation);
  return !!element && /\S/.test(element.textContent) && !element.matches("label, legend");
}

const animationsWithJobs = new WeakSet();

/** Begin a job for each brief animation of text that the latest action has started. */
export function beginAnimationJobs() {
  for (const animation of runningAnimations()) {
    const isNew = Number(animation.startTime ?? now()) > action.startedAt - TICK_MS;
    const isBrief = endTimeOf(animation) <= ANIMATION_MS;
    if (!isNew || !isBrief || animationsWithJobs.has(animation) || !animatesText(animation)) continue;
    animationsWithJobs.add(animation);
    const job = beginJob("animation", { lifetime: SETTLE_MS, allowedRepeats: Infinity });
    // The animation's end event comes with the frame after it has stopped.
    const end = () => nextFrame().then(() => endJob(job));
    animation.finished.then(end, end);
  }
}
