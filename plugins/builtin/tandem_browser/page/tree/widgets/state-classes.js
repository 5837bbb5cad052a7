// A control that is made of plain elements keeps its state in a class, such as `active` or `tree-checkbox-checked`.

import { classOf } from "../../dom/traversal.js";

/**
 * The classes that say that a state holds, and those that say that it does not.
 * @typedef {{ yes: RegExp, no: RegExp, attributes: string[] }} StateWords
 */

/**
 * Matches a class that is one of the words, or ends in one: `on`, `is-on`, `switch--on`, `switchOn`.
 * @param {string} words
 */
function classEndingIn(words) {
  const capitalised = words.replace(/\b[a-z]/g, (letter) => letter.toUpperCase());
  // In `hover:active` and `not-active` the word says nothing of the present state.
  return new RegExp(`^(?!.*:)(?!(.*[-_])?(not|no|un|in)[-_]\\w+$)((.*[-_])?(${words})|.*[a-z](${capitalised}))$`);
}

/** @type {StateWords} */
export const CHECKED = {
  yes: classEndingIn("on|checked|active|enabled|selected|toggled"),
  no: classEndingIn("off|unchecked|inactive"),
  attributes: ["data-state", "data-checked", "data-on", "data-active", "data-enabled"],
};

/** @type {StateWords} */
export const SELECTED = {
  yes: classEndingIn("active|selected|current"),
  no: classEndingIn("inactive"),
  attributes: ["data-state", "data-selected", "data-active"],
};

/** @type {StateWords} */
export const OPEN = {
  yes: classEndingIn("open|opened|expanded"),
  no: classEndingIn("closed|collapsed"),
  attributes: ["data-state", "data-open"],
};

/**
 * What the element's classes and data attributes say outright. Undefined if they say nothing, or both.
 * @param {Element} element
 * @param {StateWords} words
 */
export function statedState(element, { yes, no, attributes }) {
  const marks = classOf(element).split(/\s+/);
  for (const name of attributes) {
    const value = element.getAttribute(name);
    if (value !== null) marks.push(value === "" && name !== "data-state" ? "true" : value);
  }
  const holds = marks.some((mark) => mark === "true" || yes.test(mark));
  const fails = marks.some((mark) => mark === "false" || no.test(mark));
  return holds === fails ? undefined : holds;
}

/**
 * Like `statedState`, but a missing class also counts, if a style sheet shows that the element would have one.
 * @param {Element} element
 * @param {StateWords} words
 */
export function stateByClass(element, words) {
  const stated = statedState(element, words);
  if (stated !== undefined) return stated;
  const hasClassForYes = couldHaveClass(element, words.yes);
  // With a class for each state and neither of them set, the element is in some third state.
  return hasClassForYes && !couldHaveClass(element, words.no) ? false : undefined;
}

/**
 * Whether a rule is written for this element with one more class, which matches `pattern`.
 * @param {Element} element
 * @param {RegExp} pattern
 */
function couldHaveClass(element, pattern) {
  const own = [...element.classList];
  const sheets = [...document.styleSheets, ...document.adoptedStyleSheets];
  return sheets.some((sheet) =>
    stateSelectorsOf(sheet).some(({ classes, isWholeSelector }) => {
      const missing = classes.filter((name) => !own.includes(name));
      if (missing.length !== 1 || !pattern.test(missing[0])) return false;
      const modifiesOwnClass = own.some((name) => missing[0].startsWith(name));
      const isBareWord = /^(is[-_])?[a-z]+$/.test(missing[0]);
      return modifiesOwnClass || (isBareWord && (classes.length > 1 || isWholeSelector));
    }),
  );
}

/**
 * The classes that one element of a selector must have: `toggle` and `on`, for `.toggle.on > .knob`.
 * @typedef {{ classes: string[], isWholeSelector: boolean }} Compound
 */

const ANY_STATE_CLASS = [CHECKED, SELECTED, OPEN].flatMap(({ yes, no }) => [yes, no]);

/** @type {WeakMap<CSSStyleSheet, { ruleCount: number, compounds: Compound[] }>} */
const compoundsBySheet = new WeakMap();

/**
 * Those of a sheet's compounds that have a class for a state. A sheet is read again only if it has gained rules.
 * @param {CSSStyleSheet} sheet
 */
function stateSelectorsOf(sheet) {
  let rules;
  try {
    rules = sheet.cssRules;
  } catch {
    return []; // A sheet from another site cannot be read.
  }
  let known = compoundsBySheet.get(sheet);
  if (known?.ruleCount !== rules.length) {
    const selectors = new Set(selectorsIn(rules));
    const compounds = [...selectors].flatMap(compoundsOf).filter(hasStateClass);
    known = { ruleCount: rules.length, compounds };
    compoundsBySheet.set(sheet, known);
  }
  return known.compounds;
}

/** @param {Compound} compound */
const hasStateClass = ({ classes }) => classes.some((name) => ANY_STATE_CLASS.some((pattern) => pattern.test(name)));

/**
 * @param {CSSRuleList} rules
 * @returns {string[]}
 */
function selectorsIn(rules) {
  return [...rules].flatMap((rule) => {
    if (rule instanceof CSSStyleRule) return rule.selectorText.split(", ");
    return rule instanceof CSSGroupingRule ? selectorsIn(rule.cssRules) : [];
  });
}

/** @param {string} selector */
function compoundsOf(selector) {
  const compounds = selector.match(/(\.[\w-]+)+/g) ?? [];
  return compounds.map((text) => ({ classes: text.slice(1).split("."), isWholeSelector: text === selector }));
}
