"""Finds the box that a label stands beside or above, which may be a text field."""

import numpy as np

from tandem_core.protocol import Bounds
from tandem_ocr.reading import INK, Pixels

EDGE = 10
"""The least difference in colour that counts as a border. Flat themes draw faint ones."""
# In heights of the label:
REACH_RIGHT = 20
REACH_BELOW = 1.5
FIELD_WIDTH = 2.5


def field_of(label: Bounds, pixels: Pixels) -> Bounds | None:
    """The start of the first box to the right of the label or else below it, with no other text in between."""
    line = label.height
    width = int(FIELD_WIDTH * line)
    # The detector leaves a margin around the letters, in which the border of a close field may lie.
    margin = line // 3
    start = label.x + label.width - margin
    beside = pixels[label.y + line // 8 : label.y + line - line // 8, start : start + REACH_RIGHT * line]
    border = _first_border(beside, margin)
    if border is not None:
        return Bounds(start + border, label.y, width, line)
    start = label.y + line - margin
    below = pixels[start : start + margin + int(REACH_BELOW * line), label.x + line // 2 : label.x + width]
    border = _first_border(below.swapaxes(0, 1), margin)
    if border is not None:
        return Bounds(label.x, start + border, width, line)
    return None


def _first_border(band: Pixels, margin: int) -> int | None:
    """The first column that differs from the background from top to bottom, as no letter does."""
    if band.shape[1] <= margin or not band.size:
        return None
    background = np.median(band[:, :margin], axis=(0, 1))
    difference = np.abs(band - background).max(axis=2)
    borders = np.flatnonzero(difference.min(axis=0) > EDGE)
    if not borders.size:
        return None
    border = int(borders[0])
    between = difference[:, margin : max(margin, border - 2)]
    return None if (between > INK).any() else border
