// The end of every action: waiting for what it set off, and saying how it went.

import { navigationEntry, nextFrame } from "../dom/natives.js";
import { focusedElement } from "../dom/traversal.js";
import { hasActed } from "../effects/action.js";
import { waitUntilIdle } from "../effects/idle.js";
import { navigationState } from "../effects/navigation.js";
import { noteTyping } from "./leave-field.js";
import { disarmGuard } from "./press-guard.js";
import { readTypedField } from "./typing.js";

function hasVisibleSameSiteFrame() {
  if (!window.frames.length) return false;
  return [...document.querySelectorAll("iframe")].some((frame) => frame.contentDocument && frame.offsetWidth);
}

/** A new page gives its `autofocus` field the focus only with its first frame. */
const awaitsAutofocus = () =>
  !hasActed() && focusedElement() === document.body && !!document.querySelector("[autofocus]");

/**
 * With `readsTypedField`, the outcome includes what the field that was typed into holds.
 * @param {boolean} readsTypedField
 */
export async function settle(readsTypedField) {
  const missed = disarmGuard();
  // A message to the parent, or to a frame, is delivered after the next frame has been drawn.
  if (window !== top || hasVisibleSameSiteFrame()) await nextFrame();
  noteTyping();
  await waitUntilIdle();
  if (awaitsAutofocus()) await nextFrame();

  const { downloads, isLeaving } = navigationState;
  navigationState.downloads = 0;
  return {
    missed,
    downloads,
    departing: isLeaving,
    typed: readsTypedField ? readTypedField() : null,
    status: navigationEntry()?.responseStatus ?? 0,
  };
}
