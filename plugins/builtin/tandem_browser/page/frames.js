// Where a frame's content lies in the document that holds it. CSS may scale, turn, skew or mirror a frame.
//
// A placement is the six numbers of a 2D transform: it carries (x, y) to (ax + cy + e, bx + dy + f).

const { DOMMatrix } = window;
const IN_PLACE = [1, 0, 0, 1, 0, 0];
const numbersOfMatrix = ({ a, b, c, d, e, f }) => [a, b, c, d, e, f];
/** @type {(matrix: number[], x: number, y: number) => {x: number, y: number}} */
const carry = ([a, b, c, d, e, f], x, y) => ({ x: a * x + c * y + e, y: b * x + d * y + f });

/** The upright box around a rectangle that has been carried. */
function carryRect(placement, rect) {
  if (placement === IN_PLACE) return rect;
  const { left, top, right, bottom } = rect;
  const corners = [left, right].flatMap((x) => [top, bottom].map((y) => carry(placement, x, y)));
  const xs = corners.map((corner) => corner.x);
  const ys = corners.map((corner) => corner.y);
  return { left: Math.min(...xs), top: Math.min(...ys), right: Math.max(...xs), bottom: Math.max(...ys) };
}

/** What an element's own style does to its shape, as it is seen on the flat screen. */
function distortionOf(el) {
  const { rotate, scale, transform, display } = styleOf(el);
  if (display === "inline" && !OPAQUE.has(el.localName)) return new DOMMatrix();
  const steps = [];
  if (rotate !== "none") {
    const parts = rotate.split(" ");
    const angle = parts.pop();
    steps.push(parts.length === 3 ? `rotate3d(${parts}, ${angle})` : `rotate${parts[0] ?? ""}(${angle})`);
  }
  if (scale !== "none") steps.push(`scale(${scale.split(" ").slice(0, 2)})`);
  if (transform !== "none") steps.push(transform);
  const { a, b, c, d } = new DOMMatrix(steps.join(" "));
  return new DOMMatrix([a, b, c, d, 0, 0]);
}

/** `exact` is false if the frame is distorted in a way that no 2D transform describes, as by perspective. */
function placementOf(frame) {
  let shape = new DOMMatrix();
  for (let el = frame; el; el = parentOf(el)) shape = distortionOf(el).multiply(shape);
  const rect = rectOf(frame);
  const style = styleOf(frame);
  const { offsetWidth: width, offsetHeight: height } = frame;
  // Whatever else enlarges it, such as `zoom`, shows in its size.
  const expected = carryRect(numbersOfMatrix(shape), { left: 0, top: 0, right: width, bottom: height });
  const zoom = lengthOf(rect, ACROSS) / lengthOf(expected, ACROSS) || 1;
  const exact = Math.abs(lengthOf(expected, DOWN) * zoom - lengthOf(rect, DOWN)) <= 2 + height / width;
  // Such a transform keeps the centre of a box at the centre of its outline.
  const matrix = new DOMMatrix()
    .translate(...centreOf(rect))
    .scale(zoom)
    .multiply(shape)
    .translate(
      frame.clientLeft + parseFloat(style.paddingLeft) - width / 2,
      frame.clientTop + parseFloat(style.paddingTop) - height / 2,
    );
  return { matrix, exact };
}

const OUT_OF_SIGHT = { left: -1e9, top: -1e9, right: -1e9, bottom: -1e9 };

/** What the frame's own snapshot needs to know: where it lies on the screen, and how much of it shows. */
function placeOfFrame(item, place, seen) {
  const { matrix } = placementOf(item.el);
  const back = numbersOfMatrix(matrix.inverse());
  const shows = !(item.states & STATE.offscreen) && back.every(Number.isFinite);
  return {
    placement: numbersOfMatrix(new DOMMatrix(place.placement).multiply(matrix)),
    seen: shows ? carryRect(back, intersect(item.rect, seen)) : OUT_OF_SIGHT,
    states: item.states & STATE.blocked,
  };
}
