// Calendars, which are known by their shape: the numbers from 1 to 28 or more, in seven columns.
// actions/calendars.py reads their months from the texts that this reports, and turns them with real clicks.

import { dispatchChange, optionText, setInputValue } from "../dom/forms.js";
import { centreOf, hasArea, heightOf, rectOf, union, widthOf } from "../dom/geometry.js";
import { styleOf } from "../dom/natives.js";
import { normalizeSpace } from "../dom/strings.js";
import { classOf, closest, contains, firstChildOf, nextSiblingOf, parentOf, shadowOf } from "../dom/traversal.js";
import { pointOn } from "./parts.js";
import { Refusal } from "./refusal.js";
import { typedField } from "./typing.js";

/** @import { Rect } from "../dom/geometry.js" */

/**
 * One month of a calendar.
 * @typedef {object} Month
 * @property {Element[]} days The element that holds each day's number.
 * @property {Element} grid The nearest element around them all.
 * @property {Rect} rect
 */

const DAYS_IN_EVERY_MONTH = 28;
/** A week's number or a price may stand between two days. */
const MAX_NUMBERS_BETWEEN_DAYS = 2;
/** A day whose number cannot be taken for a month's. */
const TELLING_DAY = 20;

// In pixels.
const MIN_HEADER_HEIGHT = 45;
const MAX_HEADER_HEIGHT = 160;
const MAX_ARROW_WIDTH = 130;
const MAX_GAP_TO_FIELD = 200;
const COLUMN_TOLERANCE = 12;

const BACKWARDS = /prev|back|last|left|earlier|上|^[‹«<←◀]+$/i;
const FORWARDS = /next|forward|right|later|下|^[›»>→▶]+$/i;
const BY_YEAR = /year|super|double|年|«|»|<<|>>/i;
const CONFIRMS = /^(ok|apply|done|confirm|确 ?定)$/i;

/**
 * The months that `readCalendar` last found.
 * @type {Month[]}
 */
let months = [];

/**
 * The elements and text nodes that are rendered in an element, in order.
 * @param {Element} element
 * @returns {Generator<Element | Text>}
 */
function* renderedIn(element) {
  for (let node = firstChildOf(shadowOf(element) ?? element); node; node = nextSiblingOf(node)) {
    if (node instanceof Text) yield node;
    if (!(node instanceof Element) || styleOf(node).display === "none") continue;
    yield node;
    if (node.localName !== "select") yield* renderedIn(node);
  }
}

/** @param {Element} root */
function findMonths(root) {
  const numbers = [];
  for (const node of renderedIn(root)) {
    if (!(node instanceof Text) || !/^\s*\d\d?\s*$/.test(node.data)) continue;
    const element = parentOf(node);
    const shows = element?.checkVisibility({ visibilityProperty: true, opacityProperty: true });
    if (element && shows) numbers.push({ element, number: Number(node.data) });
  }
  /** @type {Month[]} */
  const found = [];
  for (const [start, { number }] of numbers.entries()) {
    const days = number === 1 ? countUp(numbers, start) : [];
    if (!standInWeeks(days) || found.at(-1)?.days[1] === days[1]) continue;
    const grid = closest(days[0], (ancestor) => contains(ancestor, days[DAYS_IN_EVERY_MONTH - 1]));
    if (grid) found.push({ days, grid, rect: days.map(rectOf).reduce(union) });
  }
  return found;
}

/**
 * The elements of 1, 2, 3 and so on from `start`. Of two equal numbers in a row, the first is a week's.
 * @param {{ element: Element, number: number }[]} numbers
 * @param {number} start
 */
function countUp(numbers, start) {
  const days = [];
  let skipped = 0;
  for (let index = start; index < numbers.length && skipped <= MAX_NUMBERS_BETWEEN_DAYS; index += 1) {
    const { element, number } = numbers[index];
    if (number === days.length + 1 && numbers[index + 1]?.number !== number) {
      days.push(element);
      skipped = 0;
    } else {
      skipped += 1;
    }
  }
  return days;
}

/** @param {Element[]} days */
function standInWeeks(days) {
  if (days.length < DAYS_IN_EVERY_MONTH) return false;
  const centres = days.slice(0, DAYS_IN_EVERY_MONTH).map((day) => centreOf(rectOf(day)));
  const isUnderLastWeek = centres.slice(7).every(([x, y], index) => {
    const [xAbove, yAbove] = centres[index];
    return Math.abs(x - xAbove) <= COLUMN_TOLERANCE && y > yAbove;
  });
  return isUnderLastWeek && new Set(centres.slice(0, 7).map(([x]) => Math.round(x))).size === 7;
}

/**
 * The outermost box that floats over the page with the month in it, and without the field.
 * @param {Month} month
 * @param {Element | null} field
 */
function popUpOf({ grid }, field) {
  let popUp = null;
  /** @type {Element | null} */
  let element = grid;
  for (; element && !contains(element, field); element = parentOf(element)) {
    if (/absolute|fixed/.test(styleOf(element).position)) popUp = element;
  }
  return popUp;
}

/**
 * @param {Month} month
 * @param {Element} field
 */
function popsUpAt(month, field) {
  const popUp = popUpOf(month, field);
  if (!popUp) return false;
  const a = rectOf(popUp);
  const b = rectOf(field);
  const gap = Math.max(a.left - b.right, b.left - a.right, a.top - b.bottom, b.top - a.bottom);
  // A pop-up whose own box is empty may lie anywhere, but its content stands by the field.
  return gap <= MAX_GAP_TO_FIELD || !hasArea(a) || styleOf(popUp).position === "fixed";
}

/**
 * For each month that shows, texts that may say which it is, the surest first.
 * With `ofField`, only those of a calendar that has popped up at the field that is being typed into.
 * @param {boolean} ofField
 */
export function readCalendar(ofField) {
  const field = ofField ? typedField : null;
  const all = findMonths(document.documentElement);
  const floating = all.filter((month) => (field ? popsUpAt(month, field) : popUpOf(month, document.body)));
  months = ofField || floating.length ? floating : all;
  return months.map((month) => ({ dayLabels: labelsOfDay(month), headings: headingsOf(month) }));
}

/**
 * A day's element and those around it that hold no other day.
 * @param {Month} month
 * @param {number} day
 */
function boxesOfDay({ days, grid }, day) {
  const boxes = [];
  const width = Math.abs(centreOf(rectOf(days[1]))[0] - centreOf(rectOf(days[0]))[0]);
  /** @type {Element | null} */
  let box = days[day - 1];
  for (; box && box !== grid; box = parentOf(box)) {
    const holdsOthers = [days[day - 2], days[day]].some((other) => contains(box, other));
    if (holdsOthers || (boxes.length && widthOf(rectOf(box)) > 6 * width)) break;
    boxes.push(box);
  }
  return boxes;
}

/** @param {Month} month */
function labelsOfDay(month) {
  const attributes = ["aria-label", "title", "data-date", "data-day", "datetime"];
  return boxesOfDay(month, TELLING_DAY).flatMap((box) => attributes.flatMap((name) => box.getAttribute(name) ?? []));
}

/**
 * The month's grid, and the boxes around it that add no more than a header and a footer.
 * @param {Month} month
 */
function panelsOf(month) {
  const { grid, rect } = month;
  const popUp = popUpOf(month, typedField);
  // A calendar may float only its days, to slide them.
  const outermost = popUp && rectOf(popUp).top < rect.top - MIN_HEADER_HEIGHT ? popUp : null;
  const panels = [];
  /** @type {Element | null} */
  let panel = grid;
  for (; panel && panel !== document.body; panel = parentOf(panel)) {
    if (heightOf(rectOf(panel)) > heightOf(rect) + 2 * MAX_HEADER_HEIGHT) break;
    panels.push(panel);
    if (panel === outermost) break;
  }
  return panels;
}

/**
 * @param {Element} element
 * @param {Month} month
 */
function isInHeader(element, month) {
  const rect = rectOf(element);
  const [, y] = centreOf(rect);
  const isAbove = y < month.rect.top && y > month.rect.top - MAX_HEADER_HEIGHT;
  return isAbove && hasArea(rect) && element.checkVisibility({ visibilityProperty: true });
}

/**
 * The text above the month's columns, in ever larger boxes around them.
 * @param {Month} month
 */
function headingsOf(month) {
  /** @param {Element | Text} node */
  function textAbove(node) {
    const element = node instanceof Text ? parentOf(node) : node;
    const text = node instanceof Text ? node.data : valueShownBy(node);
    if (!element || !text.trim() || !isInHeader(element, month)) return "";
    const rect = rectOf(element);
    return rect.right > month.rect.left && rect.left < month.rect.right ? text : "";
  }
  return panelsOf(month).map((panel) => normalizeSpace([...renderedIn(panel)].map(textAbove).join(" ")));
}

/** @param {Element} element */
function valueShownBy(element) {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(optionText).join(" ");
  return element.localName === "input" && element !== typedField ? element.value : "";
}

/**
 * The elements in the header of any month, the nearest first.
 * @returns {Element[]}
 */
function headerElements() {
  const inPanels = months.flatMap((month) => panelsOf(month).flatMap((panel) => [...renderedIn(panel)]));
  const elements = [...new Set(inPanels)].filter((node) => node instanceof Element);
  return elements.filter((element) => isInHeader(element, months[0]));
}

/**
 * Which way an element turns the calendar, and whether by a year. Its label is asked first, since a class such as
 * `arrow-left` says less.
 * @param {Element} element
 */
function turnOf(element) {
  const label = element.getAttribute("aria-label") ?? element.getAttribute("title") ?? "";
  const descriptions = [label.replace(/\(.*\)/, ""), normalizeSpace(element.textContent), classOf(element)];
  const telling = descriptions.find((text) => BACKWARDS.test(text) !== FORWARDS.test(text));
  if (!telling) return null;
  return { forwards: FORWARDS.test(telling), byYear: BY_YEAR.test(telling) };
}

/**
 * A point on the arrow that turns the calendar towards the month that lies so many months ahead. Null if it has none.
 * @param {number} distance
 */
export function aimAtArrow(distance) {
  const small = headerElements().filter((element) => widthOf(rectOf(element)) <= MAX_ARROW_WIDTH);
  const arrows = small.filter((element) => turnOf(element)?.forwards === distance > 0);
  // A box around two arrows is not one. An icon in a button is a part of it.
  const outermost = arrows.filter((arrow) => arrow.querySelectorAll("button, a, [role=button]").length < 2);
  const whole = outermost.filter((arrow) => !outermost.some((other) => other !== arrow && contains(other, arrow)));
  const usable = whole.filter((arrow) => !isDisabled(arrow));
  const byYear = Math.abs(distance) > 6 ? usable.find((arrow) => turnOf(arrow)?.byYear) : undefined;
  const arrow = byYear ?? usable.find((other) => !turnOf(other)?.byYear) ?? unnamedArrow(small, distance > 0);
  return arrow ? pointOn(arrow) : null;
}

/**
 * Where no arrow says which it is, two buttons without words go back and forth. Of four, the inner two do.
 * @param {Element[]} elements
 * @param {boolean} forwards
 */
function unnamedArrow(elements, forwards) {
  if (elements.some(turnOf)) return undefined;
  const icons = elements.filter((element) => element.matches("button, [role=button]") && !element.textContent.trim());
  if (icons.length !== 2 && icons.length !== 4) return undefined;
  icons.sort((a, b) => rectOf(a).left - rectOf(b).left);
  const arrow = icons[icons.length / 2 - (forwards ? 0 : 1)];
  return isDisabled(arrow) ? undefined : arrow;
}

/**
 * Put the year into the header's drop-down or number field, if it has one. Returns whether it has.
 * @param {number} year
 */
export function setCalendarYear(year) {
  const field = headerElements().find((element) => /^\d{4}$/.test(valueShownBy(element)));
  if (field instanceof HTMLSelectElement) {
    const option = [...field.options].find((candidate) => optionText(candidate) === String(year));
    if (!option) return false;
    option.selected = true;
    dispatchChange(field);
  } else if (field) {
    setInputValue(field, String(year));
    field.dispatchEvent(new KeyboardEvent("keyup", { bubbles: true }));
  }
  return !!field;
}

/** @param {Element} element */
function isDisabled(element) {
  return element.matches(":disabled, [aria-disabled=true]") || /disabled|unselectable/i.test(classOf(element));
}

/**
 * A point on a day of one of the months that were last read. Null if that day cannot be chosen.
 * @param {{ month: number, day: number }} options
 */
export function aimAtDay({ month, day }) {
  if (!months[month]?.days[day - 1]?.isConnected) throw new Refusal("has a calendar that changed as it was read");
  const boxes = boxesOfDay(months[month], day);
  return boxes.some(isDisabled) ? null : pointOn(boxes[0], boxes.at(-1));
}

/** A point on the OK or Apply button of the calendar that has popped up at the field. Null if it has none. */
export function aimAtConfirmation() {
  const popUp = months.length ? popUpOf(months[0], typedField) : null;
  const buttons = [...(popUp?.querySelectorAll("button, [role=button]") ?? [])];
  const button = buttons.find((one) => CONFIRMS.test(normalizeSpace(one.textContent)) && one.checkVisibility());
  return button && !isDisabled(button) ? pointOn(button) : null;
}
