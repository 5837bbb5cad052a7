// Moving through the DOM as it is rendered: through slots, and into and out of shadow roots.

/**
 * By host. It includes closed roots, which `element.shadowRoot` hides.
 * @type {WeakMap<Node, ShadowRoot>}
 */
const shadowRoots = new WeakMap();

/** @param {ShadowRoot} root */
export function rememberShadowRoot(root) {
  shadowRoots.set(root.host, root);
}

/** @param {Element} element */
export const shadowOf = (element) => element.shadowRoot ?? shadowRoots.get(element);

/**
 * A form's fields hide its properties: with <input name="parentNode">, `form.parentNode` is that field.
 * @param {{ prototype: object }} type
 * @param {string} name
 */
function nativeGetter(type, name) {
  const { get } = /** @type {{ get: Function }} */ (Object.getOwnPropertyDescriptor(type.prototype, name));
  return Function.prototype.call.bind(get);
}

/** @type {(node: Node) => Node | null} */
export const parentNodeOf = nativeGetter(Node, "parentNode");
/** @type {(node: Node) => Node | null} */
export const firstChildOf = nativeGetter(Node, "firstChild");
/** @type {(node: Node) => Node | null} */
export const nextSiblingOf = nativeGetter(Node, "nextSibling");
/** @type {(element: Element) => HTMLCollection} */
const childrenOf = nativeGetter(Element, "children");
/** @type {(element: Element) => string} */
export const tagOf = nativeGetter(Element, "localName");

/**
 * The document or shadow root that an element is in.
 * @param {Element} element
 */
export const rootOf = (element) => /** @type {Document | ShadowRoot} */ (element.getRootNode());

/** @param {Element} element */
export const classOf = (element) => element.getAttribute("class") ?? "";

/**
 * `childElementCount` counts them all, and so makes a walk over a long list quadratic.
 * @param {Element} element
 * @param {number} limit
 */
export const hasMoreChildrenThan = (element, limit) => childrenOf(element).item(limit) !== null;

/**
 * The parent as rendered.
 * @param {Element | Text} node
 * @returns {Element | null}
 */
export function parentOf(node) {
  const parent = parentNodeOf(node);
  if (!parent) return null;
  if (parent.nodeType === Node.DOCUMENT_FRAGMENT_NODE) return /** @type {ShadowRoot} */ (parent).host ?? null;
  if (parent.nodeType !== Node.ELEMENT_NODE) return null;
  if (node.assignedSlot) return node.assignedSlot;
  // `assignedSlot` is null for the slots of a closed root.
  const slots = shadowRoots.get(parent)?.querySelectorAll("slot") ?? [];
  return [...slots].find((slot) => slot.assignedNodes().includes(node)) ?? /** @type {Element} */ (parent);
}

/**
 * The element itself or its nearest ancestor that passes the test.
 * @param {Element | null} element
 * @param {(element: Element) => unknown} test
 */
export function closest(element, test) {
  while (element && !test(element)) element = parentOf(element);
  return element;
}

/**
 * Whether `inner` is `outer` or is rendered inside it.
 * @param {Element | null} outer
 * @param {Element | Text | null | undefined} inner
 */
export function contains(outer, inner) {
  while (inner && inner !== outer) inner = parentOf(inner);
  return !!inner;
}

/**
 * Apply `pick` to the document, then to the shadow root of what it picked, and so on.
 * @param {(root: Document | ShadowRoot) => Element | null} pick
 */
function pickThroughShadowRoots(pick) {
  let element = pick(document);
  while (element) {
    const root = shadowOf(element);
    const inner = root && pick(root);
    if (!inner || inner === element) break;
    element = inner;
  }
  return element;
}

/**
 * @param {number} x
 * @param {number} y
 */
export const elementAt = (x, y) => pickThroughShadowRoots((root) => root.elementFromPoint(x, y));

export const focusedElement = () => pickThroughShadowRoots((root) => root.activeElement);

/** @param {Element} element */
export const hasFocusWithin = (element) => contains(element, focusedElement());
