// Small helpers for text.

/**
 * Collapse white space, and drop soft hyphens and zero-width characters.
 * @param {string | null | undefined} text
 */
export function normalizeSpace(text) {
  if (!text) return "";
  const isClean = !/[^\S ]|  |[\u00ad\u200b]/.test(text);
  if (isClean) return text.trim();
  return text
    .replace(/[\u00ad\u200b\ufeff]/g, "")
    .replace(/\s+/g, " ")
    .trim();
}

/**
 * A set of the words in a text, which are separated by spaces.
 * @param {string} text
 */
export const wordSet = (text) => new Set(text.split(" "));

/** @param {string} text */
export const hasLetterOrDigit = (text) => /[\p{L}\p{N}]/u.test(text);

/**
 * A JSON array of values that are JSON already. `JSON.stringify` would call an old library's
 * `Array.prototype.toJSON`.
 * @param {(string | number | boolean)[]} values
 */
export const jsonArray = (values) => `[${values.join(",")}]`;
