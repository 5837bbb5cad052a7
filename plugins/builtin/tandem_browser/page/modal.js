// Which items lie behind a modal. Most pages make one from a plain element, so this goes by what covers what.

function noteCover(el, style) {
  if (el.offsetWidth < innerWidth * 0.9 || el.offsetHeight < innerHeight * 0.9) return;
  if (style.pointerEvents !== "none" && style.visibility === "visible") walk.covers.push(el);
}

/** Whether one of the covers lies over the item. Undefined if that cannot be seen from here. */
function liesUnder(item, covers) {
  if (item.kids || item.states & STATE.offscreen) return undefined;
  const el = item.proxy ?? item.el;
  const stack = el.getRootNode().elementsFromPoint(...centreOf(intersect(item.rect, viewport())));
  // A cover in another shadow tree is listed as its host.
  const isCover = (hit) =>
    covers.some(
      (cover) => (cover === hit || (shadowOf(hit) && holds(hit, cover) && !holds(hit, el))) && !holds(cover, el),
    );
  const depth = stack.findIndex(isCover);
  return depth >= 0 && !stack.slice(0, depth).some((hit) => hit === item.layer.el || holds(el, hit));
}

function markBlocked(items) {
  const [x, y] = centreOf(viewport());
  const native = walk.modals.filter(({ el }) => el.localName === "dialog" && el.matches(":modal"));
  // Everything but the uppermost native modal is inert, so that is the one that a hit test finds.
  const uppermost =
    native.findLast(({ el, rect }) => holds(el, elementAt(...centreOf(intersect(rect, viewport()))))) ?? native.at(-1);
  const stated = walk.covers.length
    ? null
    : walk.modals.findLast(({ rect }) => overlaps(rect, { left: x, right: x, top: y, bottom: y }));
  const modal = uppermost ?? stated;
  if (modal) {
    const inside = new Set(flatten([modal]));
    // A drop-down that a scripted modal opens is often added to the end of the page.
    const after = (item) =>
      !uppermost && item.layer.el && modal.el.compareDocumentPosition(item.layer.el) & Node.DOCUMENT_POSITION_FOLLOWING;
    for (const item of items) if (!inside.has(item) && !after(item)) item.states |= STATE.blocked;
  } else if (walk.covers.length) {
    // What one positioned element holds is painted together, so one hit test answers for all of it.
    for (const item of items) item.layer.blocked ??= liesUnder(item, walk.covers);
    const isBlocked = (layer) =>
      !!layer && (layer.blocked ?? (!walk.covers.includes(layer.el) && isBlocked(layer.outer)));
    for (const item of items) if (isBlocked(item.layer)) item.states |= STATE.blocked;
  } else return;
  // A container is as free as anything in it.
  for (const item of items.toReversed()) {
    if (item.kids?.some((kid) => !(kid.states & STATE.blocked))) item.states &= ~STATE.blocked;
  }
}
