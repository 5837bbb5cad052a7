// Switches and checkboxes that are only drawn: they have no input, and no ARIA state.

import { centreOf, heightOf, rectOf, widthOf } from "../../dom/geometry.js";
import { LISTENS, pointerListenersOf } from "../../dom/listeners.js";
import { styleOf } from "../../dom/natives.js";
import { normalizeSpace, wordSet } from "../../dom/strings.js";
import { classOf } from "../../dom/traversal.js";
import { STATE } from "../../python.js";
import { createItem, setAliases } from "../item.js";
import { wordsOfId } from "../names/icons.js";
import { labelOf } from "../names/labels.js";
import { isReachable } from "../scope.js";
import { CHECK_STATES, statesOf } from "../states.js";
import { endRun } from "../text.js";
import { CHECKED, stateByClass, statedState } from "./state-classes.js";

/** @import { Rect } from "../../dom/geometry.js" */
/** @import { Scope } from "../scope.js" */
/** @import { Block } from "../text.js" */
/** @import { Box } from "../walk.js" */

const TAGS = wordSet("div span button i a label");
const SWITCH_CLASS = /switch|toggle/i;
const CHECKBOX_CLASS = /check-?box(\s|$)/i;
const MIXED_CLASS = /indeterminate|mixed|partial/i;
const STATE_TEXT = /^(on|off|yes|no|开|关|[✓✔✕×]|\s)*$/i;
const REAL_TOGGLES = "input, [role=switch], [role=checkbox], [role=radio], [aria-checked], [aria-pressed]";
const MAX_PARTS = 4;
const MIN_HEIGHT = 10;
const MAX_HEIGHT = 44;

/**
 * Add the element as a switch or a checkbox, if it is drawn as one. Returns whether it is.
 * @param {Box} box
 * @param {Scope} scope
 * @param {Block} block
 */
export function addDrawnToggle(box, scope, block) {
  if (!mayBeToggle(box, scope)) return false;
  const { element, tag } = box;
  const rect = rectOf(element);
  const role = drawnRoleOf(element, rect);
  if (!role || !isReachable(rect, scope) || belongsToRealToggle(element) || !reactsToClicks(box)) return false;

  const item = createItem(element, role, rect, scope);
  item.operable = true;
  item.name = labelOf(element, tag);
  setAliases(item, [element.getAttribute("title"), item.name ? "" : wordsOfId(element)]);
  item.states |= statesOf(element, tag, "") | checkStateOf(element, role);
  if (/(^|[\s_-])disabled(\s|$)/.test(classOf(element)) && box.cursor === "not-allowed") item.states |= STATE.disabled;
  if (!(item.states & CHECK_STATES)) item.kind = "unknown-state";
  endRun(block);
  block.items.push(item);
  return true;
}

/**
 * The tests that are quick enough to make on every element.
 * @param {Box} box
 * @param {Scope} scope
 */
function mayBeToggle({ element, tag, role, cursor, listeners, isInline, hasAttributes }, scope) {
  if (isInline || !hasAttributes || scope.inLabel || (role && role !== "button") || !TAGS.has(tag)) return false;
  const invitesClicks = cursor === "pointer" || listeners & LISTENS.PRESS || role === "button";
  if (!invitesClicks && !isCalledToggle(element)) return false;
  return element.childElementCount <= MAX_PARTS && STATE_TEXT.test(element.textContent);
}

/** @param {Element} element */
const isCalledToggle = (element) => SWITCH_CLASS.test(classOf(element)) || CHECKBOX_CLASS.test(classOf(element));

/**
 * Something that only displays a state, as in a summary, is no control.
 * @param {Box} box
 */
function reactsToClicks({ element, role, cursor, listeners }) {
  if (cursor === "pointer" || cursor === "not-allowed" || listeners & LISTENS.PRESS || role === "button") return true;
  const wrappers = [element.parentElement, element.parentElement?.parentElement];
  return wrappers.some((wrapper) => wrapper && pointerListenersOf(wrapper) & LISTENS.PRESS);
}

/**
 * Whether it is only the picture of an input, or of a control that states its own state.
 * @param {Element} element
 */
function belongsToRealToggle(element) {
  if (element.closest(REAL_TOGGLES) || element.querySelector(REAL_TOGGLES)) return true;
  const siblings = [element.previousElementSibling, element.nextElementSibling];
  const inputs = "input:is([type=checkbox], [type=radio])";
  return siblings.some((sibling) => {
    const isBareWrapper = sibling && !normalizeSpace(sibling.textContent) && sibling.querySelector(inputs);
    return isBareWrapper || sibling?.matches(inputs);
  });
}

/**
 * "switch", "checkbox" or "".
 * @param {Element} element
 * @param {Rect} rect
 */
function drawnRoleOf(element, rect) {
  const height = heightOf(rect);
  if (height < MIN_HEIGHT || height > MAX_HEIGHT) return "";
  const ratio = widthOf(rect) / height;
  if (ratio > 0.8 && ratio < 1.25) return CHECKBOX_CLASS.test(classOf(element)) ? "checkbox" : "";
  if (ratio < 1.4 || ratio > 3.2) return "";
  const isPill = isPillOfHeight(element, height) || isPillOfHeight(element.firstElementChild, height);
  const isCalledSwitch = SWITCH_CLASS.test(classOf(element));
  if (!isPill && !isCalledSwitch) return "";
  // A round button with a word or an icon in it may be called a toggle too.
  const isBareTrack = isPill && isCalledSwitch && isBlank(element);
  return isBareTrack || stateByKnob(element, rect) !== undefined ? "switch" : "";
}

/**
 * @param {Element | null} element
 * @param {number} height
 */
function isPillOfHeight(element, height) {
  if (!element || heightOf(rectOf(element)) < height * 0.7) return false;
  const rect = rectOf(element);
  return widthOf(rect) > heightOf(rect) * 1.4 && parseFloat(styleOf(element).borderTopLeftRadius) >= height / 3;
}

/**
 * Whether nothing is written or drawn in it.
 * @param {Element} element
 */
function isBlank(element) {
  if (normalizeSpace(element.textContent) || element.querySelector("svg, img, i")) return false;
  return ["::before", "::after"].every((pseudo) => styleOf(element, pseudo).content === "none");
}

/**
 * Bits of `STATE`, or 0 if the signs are missing or disagree.
 * @param {Element} element
 * @param {string} role
 */
function checkStateOf(element, role) {
  if (role === "checkbox" && MIXED_CLASS.test(classOf(element))) return STATE.mixed;
  const isOn = drawnStateOf(element) ?? stateWithoutKnob(element);
  if (isOn === undefined) return 0;
  return isOn ? STATE.checked : STATE.unchecked;
}

/**
 * What its knob and its classes show outright. Undefined if neither tells, or if they disagree.
 * @param {Element} element
 */
function drawnStateOf(element) {
  const byKnob = stateByKnob(element, rectOf(element));
  const stated = statedState(element, CHECKED);
  if (byKnob === undefined) return stated;
  return stated === undefined || stated === byKnob ? byKnob : undefined;
}

/** @param {Element} element */
function stateWithoutKnob(element) {
  return stateByKnob(element, rectOf(element)) === undefined ? stateByClass(element, CHECKED) : undefined;
}

/**
 * Whether an element with a toggle's role is drawn as checked. Without `aria-checked`, ARIA takes it for unchecked.
 * @param {Element} element
 */
export const looksChecked = (element) => drawnStateOf(element) === true;

/**
 * A knob at the far end of its track means on. Undefined if there is no knob, or it is at neither end.
 * @param {Element} track
 * @param {Rect} rect
 */
function stateByKnob(track, rect) {
  const parts = [...track.querySelectorAll("*")].slice(0, MAX_PARTS);
  const centres = [
    ...parts.map((part) => knobCentreOf(part, rect)),
    ...[track, ...parts].flatMap((part) => [
      pseudoKnobCentreOf(part, "::before", rect),
      pseudoKnobCentreOf(part, "::after", rect),
    ]),
  ];
  const [middle] = centreOf(rect);
  const travel = (widthOf(rect) - heightOf(rect)) / 2;
  const offsets = centres.flatMap((centre) => (centre === undefined ? [] : centre - middle));
  if (!offsets.length || travel <= 0) return undefined;
  const isRightToLeft = styleOf(track).direction === "rtl";
  if (offsets.every((offset) => offset > travel / 2)) return !isRightToLeft;
  return offsets.every((offset) => offset < -travel / 2) ? isRightToLeft : undefined;
}

/**
 * @param {CSSStyleDeclaration} style
 * @param {number} width
 * @param {number} height
 * @param {Rect} track
 */
function isKnob(style, width, height, track) {
  const isFilled = style.backgroundColor !== "rgba(0, 0, 0, 0)" && style.opacity !== "0";
  const fitsTrack = height >= heightOf(track) / 2 && height <= heightOf(track) * 1.6;
  return isFilled && fitsTrack && Math.abs(width - height) <= height / 4;
}

/**
 * How far across the screen the middle of this part lies, if it is a knob.
 * @param {Element} part
 * @param {Rect} track
 */
function knobCentreOf(part, track) {
  const rect = rectOf(part);
  return isKnob(styleOf(part), widthOf(rect), heightOf(rect), track) ? centreOf(rect)[0] : undefined;
}

/**
 * The same for a pseudo-element, which has no rectangle to ask for.
 * @param {Element} owner
 * @param {string} pseudo
 * @param {Rect} track
 */
function pseudoKnobCentreOf(owner, pseudo, track) {
  const style = styleOf(owner, pseudo);
  const width = parseFloat(style.width);
  if (style.content === "none" || !isKnob(style, width, parseFloat(style.height), track)) return undefined;
  // Its place can be worked out only if it is measured from the owner's left edge.
  const ownerStyle = styleOf(owner);
  const flowsFromLeft = /block/.test(ownerStyle.display) && style.display === "block" && style.float === "none";
  if (style.position === "absolute" ? ownerStyle.position === "static" : !flowsFromLeft) return undefined;
  const translation = style.translate.split(" ")[0];
  const translated = translation.endsWith("%") ? (parseFloat(translation) * width) / 100 : parseFloat(translation) || 0;
  const shift = new DOMMatrix(style.transform).e + translated;
  return rectOf(owner).left + (parseFloat(style.left) || 0) + parseFloat(style.marginLeft) + shift + width / 2;
}
