// What has been typed, by which a debounce and an autosave are recognised.

import { now } from "../dom/natives.js";
import { lastItemId } from "../tree/registry.js";
import { action, beginAction } from "./action.js";

const MAX_TYPED_WORDS = 20;

/**
 * The ids of the actions that typed.
 * @type {Set<number>}
 */
export const typingActions = new Set();

/** The latest action that typed. */
export const lastTyping = {
  actionId: 0,
  startedAt: -Infinity,
  /** Items with higher ids have come up since. */
  lastItemId: 0,
};

/**
 * The longest word of each field that was typed into lately.
 * @type {Set<string>}
 */
const typedWords = new Set();

/** Like `beginAction`, for an action that types. */
export function beginTyping() {
  beginAction();
  typingActions.add(action.id);
  lastTyping.actionId = action.id;
  lastTyping.startedAt = now();
  lastTyping.lastItemId = lastItemId;
}

/** @param {string} text */
export function rememberTypedText(text) {
  const words = text.split(/[^\p{L}\p{N}]+/u, 50);
  const [longest = ""] = words.sort((a, b) => b.length - a.length);
  if (longest.length > 2) typedWords.add(longest);
  if (typedWords.size > MAX_TYPED_WORDS) {
    const [oldest] = typedWords;
    typedWords.delete(oldest);
  }
}

/** @param {string} body */
export const containsTypedText = (body) => [...typedWords].some((word) => body.includes(word));
