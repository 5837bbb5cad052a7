// A scope is what an element inherits from its ancestors during the walk: clipping, states and context.

import { EVERYWHERE, hasArea, heightOf, intersect, NOWHERE, overlaps, viewport, widthOf } from "../dom/geometry.js";
import { styleOf } from "../dom/natives.js";
import { classOf, contains, parentOf } from "../dom/traversal.js";
import { STATE } from "../python.js";
import { noteOverlay } from "./modals.js";
import { walk } from "./walk-state.js";

/** @import { Rect } from "../dom/geometry.js" */
/** @import { Box } from "./walk.js" */
/** @import { CodeEditor } from "./widgets/code-editors.js" */

/**
 * @typedef {object} Scope
 * @property {Rect} visible The area that shows now.
 * @property {Rect} reachable The area that scrolling can bring into view.
 * @property {Element | null} clipper The nearest ancestor that clips its content.
 * @property {Scope | null} unclipped The scope that an absolutely positioned element escapes to.
 * @property {Layer} layer
 * @property {number} states Inherited bits of `STATE`.
 * @property {string} cursor
 * @property {boolean} inLabel Inside the <label> of a field.
 * @property {boolean} inCode
 * @property {boolean} inPre
 * @property {CodeEditor | null} codeEditor
 */

/**
 * A positioned element and its content, which are painted together.
 * @typedef {object} Layer
 * @property {Element | null} element
 * @property {Layer | null} outer
 * @property {boolean | undefined} blocked Whether it lies under an overlay, once that is known.
 */

/**
 * The scope in which a walk starts: at the document's root, or at one element of it.
 * @param {Element} root
 * @param {Rect} visible
 * @param {number} states
 * @returns {Scope}
 */
export function createRootScope(root, visible, states) {
  const parent = parentOf(root);
  return {
    visible,
    reachable: parent ? EVERYWHERE : scrollableAreaOfPage(),
    clipper: null,
    unclipped: null,
    layer: { element: null, outer: null, blocked: undefined },
    states,
    cursor: parent ? styleOf(parent).cursor : "auto",
    inLabel: false,
    inCode: false,
    inPre: false,
    codeEditor: null,
  };
}

function scrollableAreaOfPage() {
  const rootStyle = styleOf(document.documentElement);
  const bodyOverflow = document.body ? styleOf(document.body).overflowX : "";
  const scrollsSideways = !/hidden|clip/.test(rootStyle.overflowX + bodyOverflow);
  return {
    left: rootStyle.direction === "rtl" ? -Infinity : -scrollX,
    top: -scrollY,
    right: scrollsSideways ? Infinity : innerWidth,
    bottom: Infinity,
  };
}

/**
 * This is how pages keep text for screen readers only.
 * @param {CSSStyleDeclaration} style
 */
function isClippedAway(style) {
  return /^rect\((0|1)px, (0|1)px, (0|1)px/.test(style.clip) || /^inset\((50|100)%/.test(style.clipPath);
}

/**
 * The scope of a positioned element, or null if it is clipped to nothing.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {string} position
 * @param {Scope} scope
 * @returns {Scope | null}
 */
export function positionedScope(element, style, position, scope) {
  let { visible, reachable } = scope;
  if (position === "absolute" && scope.unclipped && !contains(scope.clipper, element.offsetParent)) {
    ({ visible, reachable } = scope.unclipped);
  }
  if (position === "absolute" || position === "fixed") {
    if (isClippedAway(style)) return null;
    // A fixed element has an offset parent only under a transformed ancestor, which then still clips it.
    if (position === "fixed" && !element.offsetParent) {
      visible = walk.rootScope.visible;
      reachable = viewport();
    }
    noteOverlay(element, style);
  }
  const layer = { element, outer: scope.layer, blocked: undefined };
  return { ...scope, visible, reachable, unclipped: null, layer };
}

/** @param {string} overflow */
export const allowsScrolling = (overflow) => overflow === "auto" || overflow === "scroll";

/**
 * Whether the element itself clips its content. The overflow of <html>, or else of <body>, applies to the viewport.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export function clipsContent(element, style) {
  // The shorthand `overflow` takes longer to read than both of its parts.
  if (style.overflowY === "visible" && style.overflowX === "visible") return false;
  if (element === document.body) return styleOf(document.documentElement).overflow !== "visible";
  return element !== document.documentElement;
}

/**
 * The scope inside an element that clips its content.
 * @param {Box} box
 * @param {Rect} rect
 * @param {Scope} scope
 * @returns {Scope}
 */
export function clippedScope(box, rect, scope) {
  const { element } = box;
  const { overflowX, overflowY } = box.style;
  const clip = {
    left: overflowX === "visible" ? -Infinity : rect.left,
    top: overflowY === "visible" ? -Infinity : rect.top,
    right: overflowX === "visible" ? Infinity : rect.right,
    bottom: overflowY === "visible" ? Infinity : rect.bottom,
  };
  const reachable = intersect(scope.reachable, clip);
  if (allowsScrolling(overflowX) || (overflowX === "hidden" && followsColumns(element))) {
    reachable.left = rect.left - element.scrollWidth;
    reachable.right = rect.right + element.scrollWidth;
  }
  if (allowsScrolling(overflowY) || (overflowY === "hidden" && hasScriptedScrollBar(element))) {
    reachable.top = rect.top - element.scrollHeight;
    reachable.bottom = rect.bottom + element.scrollHeight;
  }
  const isCollapsed = widthOf(clip) <= 1 || heightOf(clip) <= 1 || !overlaps(rect, scope.reachable);
  return {
    ...scope,
    visible: intersect(scope.visible, clip),
    reachable: isCollapsed ? NOWHERE : reachable,
    clipper: element,
    unclipped: box.position === "static" ? (scope.unclipped ?? scope) : null,
  };
}

/**
 * A table's header hides its overflow, and a script scrolls it along with the rows. A virtual table's body may too.
 * @param {Element} element
 */
function followsColumns(element) {
  if (element.scrollWidth <= element.clientWidth + 1) return false;
  const isVirtual = [element, element.firstElementChild].some((box) => box && /virtual/i.test(classOf(box)));
  return isVirtual || !!element.querySelector("th, [role=columnheader]");
}

/**
 * Such an element hides its overflow and still scrolls.
 * @param {Element} element
 */
const hasScriptedScrollBar = (element) => element.scrollTop > 0 || /scroll|virtual|\bps\b/i.test(classOf(element));

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export function canScroll(element, style) {
  if (allowsScrolling(style.overflowY) && element.scrollHeight > element.clientHeight + 1) return true;
  return allowsScrolling(style.overflowX) && element.scrollWidth > element.clientWidth + 1;
}

/**
 * The scope with the states that an element passes on to its content.
 * @param {Element} element
 * @param {string} tag
 * @param {Scope} scope
 * @returns {Scope}
 */
export function withInheritedStates(element, tag, scope) {
  let { states } = scope;
  if (element.hasAttribute("inert")) states |= STATE.blocked;
  if (element.getAttribute("aria-disabled") === "true") states |= STATE.disabled;
  if (tag === "dialog" && element.matches(":modal")) states = walk.rootScope.states;
  return states === scope.states ? scope : { ...scope, states };
}

/**
 * Whether something of this size shows, or can be scrolled into view.
 * @param {Rect} rect
 * @param {Scope} scope
 */
export const isReachable = (rect, scope) => hasArea(rect) && overlaps(rect, scope.reachable);
