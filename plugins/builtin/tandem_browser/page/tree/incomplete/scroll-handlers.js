// Tells from a scroll listener's source code whether it waits for the end of a list.
//
// Such a listener compares the scroll position with the length of the content. One for a sticky header never reads
// that length, and one for a progress bar compares it with nothing.

import { scrollListenersOf } from "../../dom/listeners.js";
import { sourceOf } from "../../dom/natives.js";

const READS_CONTENT_HEIGHT = /scrollHeight|\(document\)\.height\(/;
const MEASURES_ELEMENT = /offsetHeight|body\.clientHeight|getBoundingClientRect/;
const READS_VIEW_HEIGHT = /innerHeight|clientHeight/;
const READS_POSITION = /scroll(Y|Top|Left)|pageYOffset|getBoundingClientRect/;
const HAS_LOOP = /forEach|\bfor ?\(/;
const COMPARES_WITH_NONZERO = /(?<![=<>])[<>]=?(?!\s*0(?![.\d]))\s*[\w$(.]|[^=!]===?(?!=)(?!\s*["'0])/;
const TESTS_FOR_TOP = /scrollTop\s*(===?\s*0|<=?\s*\d+)|![\w$.]+\.scrollTop/;
const PAGED_ADDRESS = /[?&_](page|offset|cursor|after|skip|start|limit|per_page|page_?(size|num|no|token))=/i;

/** A longer script is a library, which has code for everything. */
const MAX_SCRIPT_LENGTH = 50_000;

/** @param {Element} scroller */
export const listensForStart = (scroller) =>
  scrollListenersOf(scroller).some((listener) => TESTS_FOR_TOP.test(sourceOf(listener)));

/** @param {Element} scroller */
export function listensForEnd(scroller) {
  const sources = scrollListenersOf(scroller).map((listener) => sourceOf(listener));
  if (sources.some(testsForEnd)) return true;
  if (sources.every((source) => READS_POSITION.test(source))) return false;
  // A listener only calls another function, as a throttled one does. Look for other signs of what that does.
  return [...document.scripts].some(scriptTestsForEnd) || hasRequestedPages();
}

/** @param {string} source */
function testsForEnd(source) {
  // A listener that measures many elements animates them.
  const measuresOneElement = MEASURES_ELEMENT.test(source) && READS_VIEW_HEIGHT.test(source) && !HAS_LOOP.test(source);
  return (READS_CONTENT_HEIGHT.test(source) || measuresOneElement) && COMPARES_WITH_NONZERO.test(source);
}

/** @type {WeakMap<HTMLScriptElement, boolean>} */
const scriptVerdicts = new WeakMap();

/** @param {HTMLScriptElement} script */
function scriptTestsForEnd(script) {
  if (!scriptVerdicts.has(script)) {
    const { text } = script;
    const mentions = text.length < MAX_SCRIPT_LENGTH ? [...text.matchAll(/(scroll|offset)Height/g)] : [];
    const passages = mentions.map(({ index }) => text.slice(Math.max(index - 80, 0), index + 130));
    const verdict = passages.some((passage) => READS_POSITION.test(passage) && testsForEnd(passage));
    scriptVerdicts.set(script, verdict);
  }
  return scriptVerdicts.get(script);
}

function hasRequestedPages() {
  const entries = /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByType("resource"));
  return entries.some((entry) => /fetch|xmlhttp/.test(entry.initiatorType) && PAGED_ADDRESS.test(entry.name));
}
