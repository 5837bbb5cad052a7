"""How an app's coordinates map onto the screen's pixels. Nothing here needs a display.

On a HiDPI screen, toolkits report logical pixels and do not say how large those are. The X server knows the
window's true size, so comparing the two gives the scale.
"""

from collections.abc import Iterable, Sequence

from attrs import frozen

from tandem_core.protocol import Bounds

SCALE_STEP = 0.05
MIN_SCALE = 0.5
ROUNDING_PIXELS = 6
FRAME_PIXELS = 100
"""The most by which a title bar or a shadow makes two accounts of one window differ."""


@frozen
class Transform:
    """A reported coordinate, times `scale`, plus the offset, is a pixel of the screen."""

    scale: float = 1
    x: int = 0
    y: int = 0

    def to_screen(self, box: Bounds) -> Bounds:
        scale = self.scale
        if scale == 1:
            return Bounds(box.x + self.x, box.y + self.y, box.width, box.height)
        left = round(box.x * scale) + self.x
        top = round(box.y * scale) + self.y
        return Bounds(left, top, round(box.width * scale), round(box.height * scale))

    def to_app(self, point: tuple[int, int]) -> tuple[int, int]:
        return int((point[0] - self.x) // self.scale), int((point[1] - self.y) // self.scale)

    def aligning(self, reported: Bounds, actual: Bounds) -> "Transform":
        """The same scale, with the offset that puts the corner of `reported` on that of `actual`."""
        scaled = Transform(self.scale).to_screen(reported)
        return Transform(self.scale, actual.x - scaled.x, actual.y - scaled.y)

    def has_size(self, reported: Bounds, actual: Bounds) -> bool:
        """Whether `reported` is as large as `actual`, but for rounding."""
        scaled = self.to_screen(reported)
        rounding = 0 if self.scale == 1 else 2 * max(self.scale, 1)
        return max(abs(scaled.width - actual.width), abs(scaled.height - actual.height)) <= rounding


def fit(reported: Bounds, outlines: Iterable[Bounds]) -> Transform | None:
    """The transform that lays a window, as its app reports it, on one of its true outlines."""
    fits = []
    for outline in outlines:
        exact = outline.width / max(reported.width, 1)
        rounded = round(round(exact / SCALE_STEP) * SCALE_STEP, 2)
        for scale in (1, rounded, exact):
            if scale >= MIN_SCALE and Transform(scale).has_size(reported, outline):
                fits.append(Transform(scale).aligning(reported, outline))
                break
    # A small window may fit twice, with and without its frame. Whole scales are by far the likelier.
    return min(fits, key=lambda found: abs(found.scale - round(found.scale)), default=None)


def centred(reported: Bounds, outline: Bounds) -> Transform:
    """For GTK 4, which scales by whole numbers and reports a window's size without its border, and not its place."""
    scale = max(1, round(outline.width / max(reported.width, 1)))
    x, y = outline.centre
    return Transform(scale, x - reported.width * scale // 2, y - reported.height * scale // 2)


def agrees(window: Bounds, outlines: Sequence[Bounds]) -> bool:
    """Whether a window, as it was worked out from its app's report, lies on one of its true outlines."""
    same_size = [box for box in outlines if _apart(window, box, "width", "height") <= ROUNDING_PIXELS]
    if same_size:
        return any(_apart(window, box, "x", "y") <= ROUNDING_PIXELS for box in same_size)
    # No outline has its size, so the app includes some other frame. Accept it if its scale and place are close.
    box = outlines[0]
    has_scale = _apart(window, box, "width") * 5 <= box.width
    return has_scale and _apart(window, box, "x", "y", "width", "height") <= FRAME_PIXELS


def _apart(a: Bounds, b: Bounds, *measures: str) -> int:
    return max(int(abs(getattr(a, measure) - getattr(b, measure))) for measure in measures)
