// A scope says what an element's ancestors impose on it: `seen` is the area that shows now, `reach` the area that
// scrolling can bring into view, and `anchor` the scope that an absolutely positioned element escapes to.

/** The scope of a positioned element, or null if it is clipped to nothing. */
function positioned(el, style, position, scope) {
  const escapes = position === "absolute" && scope.anchor && !holds(scope.clipper, el.offsetParent);
  let { seen, reach } = escapes ? scope.anchor : scope;
  if (position === "absolute" || position === "fixed") {
    if (/^rect\((0|1)px, (0|1)px, (0|1)px/.test(style.clip) || /^inset\((50|100)%/.test(style.clipPath)) return null;
    // A transformed ancestor holds a fixed element as it does an absolute one.
    if (position === "fixed" && !el.offsetParent) [seen, reach] = [walk.screen.seen, viewport()];
    noteCover(el, style);
  }
  return { ...scope, seen, reach, anchor: null, layer: { el, outer: scope.layer, blocked: undefined } };
}

/** The scope inside an element that clips its content. */
function clipped(el, style, rect, scope, isAnchor) {
  const { overflowX, overflowY } = style;
  const box = { ...EVERYWHERE };
  const reach = { ...scope.reach };
  const scrolls = (overflow) => overflow === "auto" || overflow === "scroll";
  if (overflowX !== "visible") Object.assign(box, { left: rect.left, right: rect.right });
  if (overflowY !== "visible") Object.assign(box, { top: rect.top, bottom: rect.bottom });
  if (scrolls(overflowX))
    Object.assign(reach, { left: rect.left - el.scrollWidth, right: rect.right + el.scrollWidth });
  else Object.assign(reach, { left: Math.max(reach.left, box.left), right: Math.min(reach.right, box.right) });
  // Scripted scroll bars hide the overflow and still scroll it.
  const scripted =
    overflowY === "hidden" && (el.scrollTop > 0 || /scroll|virtual|\bps\b/i.test(el.getAttribute("class")));
  if (scrolls(overflowY) || scripted)
    Object.assign(reach, { top: rect.top - el.scrollHeight, bottom: rect.bottom + el.scrollHeight });
  else Object.assign(reach, { top: Math.max(reach.top, box.top), bottom: Math.min(reach.bottom, box.bottom) });
  const shut = box.right - box.left <= 1 || box.bottom - box.top <= 1 || !overlaps(rect, scope.reach);
  const nowhere = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  return {
    ...scope,
    seen: intersect(scope.seen, box),
    reach: shut ? nowhere : reach,
    clipper: el,
    anchor: isAnchor ? null : (scope.anchor ?? scope),
  };
}

const canScroll = (el, style) =>
  (/auto|scroll/.test(style.overflowY) && el.scrollHeight > el.clientHeight + 1) ||
  (/auto|scroll/.test(style.overflowX) && el.scrollWidth > el.clientWidth + 1);

function inherit(el, tag, scope) {
  let { states } = scope;
  if (el.hasAttribute("inert")) states |= STATE.blocked;
  if (el.getAttribute("aria-disabled") === "true") states |= STATE.disabled;
  if (tag === "dialog" && el.matches(":modal")) states = walk.screen.states;
  return states === scope.states ? scope : { ...scope, states };
}
