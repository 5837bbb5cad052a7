"""Finds the labels in a picture and reads them."""

import hashlib
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import NDArray
from PIL import Image, ImageChops

from tandem_core.protocol import Bounds

Pixels = NDArray[np.uint8]
INK = 48
"""How far from the background a pixel must be to belong to a letter."""
LABEL_GAP = 0.6
"""A gap wider than this share of a line's height parts two labels. A space is narrower, even in a monospaced font."""
MARGIN = 16
MAX_REMEMBERED = 20_000


@frozen
class Patch:
    """One label's place, and the runs of columns in it that hold ink."""

    bounds: Bounds
    runs: tuple[tuple[int, int], ...]


@frozen
class Label:
    text: str
    patch: Patch

    def box_of(self, first: int, last: int) -> Bounds:
        """The place of the words from `first` to `last`. The widest gaps in the ink are the spaces."""
        runs = self.patch.runs
        box = self.patch.bounds
        gaps = sorted(pairwise(runs), key=lambda pair: pair[0][1] - pair[1][0])[: len(self.text.split()) - 1]
        starts = sorted([runs[0][0], *(after[0] for _, after in gaps)])
        ends = sorted([runs[-1][1], *(before[1] for before, _ in gaps)])
        return Bounds(starts[first], box.y, ends[last] - starts[first], box.height) if last < len(ends) else box


def _patches(pixels: Pixels, box: Bounds) -> Iterator[Patch]:
    """The detector joins labels that stand side by side, so its lines are cut at wide gaps."""
    crop = pixels[box.y : box.y + box.height, box.x : box.x + box.width].astype(np.int16)
    # Against each column's own top, so that a selected neighbour or a gradient is no ink.
    ink = np.abs(crop - crop[:1]).max(axis=2) > INK
    inked = ink[ink.mean(axis=1) < 0.95].any(axis=0)  # An underline or a border would bridge every gap.
    edges = np.flatnonzero(np.diff(np.concatenate(([0], inked.astype(np.int8), [0])))) + box.x
    groups: list[list[tuple[int, int]]] = []
    for start, end in zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True):
        if not groups or start - groups[-1][-1][1] > LABEL_GAP * box.height:
            groups.append([])
        groups[-1].append((start, end))
    if len(groups) < 2:
        yield Patch(box, tuple(groups[0]) if groups else ((box.x, box.x + box.width),))
        return
    for runs in groups:
        left = max(box.x, runs[0][0] - box.height // 4)
        right = min(box.x + box.width, runs[-1][1] + box.height // 4)
        yield Patch(Bounds(left, box.y, right - left, box.height), tuple(runs))


@frozen(eq=False)
class Page:
    """A picture whose labels have been found."""

    pixels: Pixels
    patches: list[Patch]

    def crop(self, patch: Patch) -> Pixels:
        box = patch.bounds
        return np.ascontiguousarray(self.pixels[box.y : box.y + box.height, box.x : box.x + box.width])


class Ocr:
    def __init__(self, min_score: float) -> None:
        self._min_score = min_score
        self._read: dict[bytes, str] = {}

    @cached_property
    def _engine(self) -> Any:
        from rapidocr import RapidOCR

        return RapidOCR(params={"Global.log_level": "critical", "Det.limit_side_len": 320, "Global.max_side_len": 4096})

    def find(self, picture: Image.Image) -> Page:
        picture = picture.convert("RGB")
        pixels = np.asarray(picture)[:, :, ::-1]  # The models take BGR.
        # Detection costs by area, and a small window leaves most of a desktop empty.
        used = ImageChops.difference(picture, Image.new("RGB", picture.size, picture.getpixel((0, 0)))).getbbox()
        if used is None:
            return Page(pixels, [])
        left = max(0, used[0] - MARGIN)
        top = max(0, used[1] - MARGIN)
        area = np.ascontiguousarray(pixels[top : used[3] + MARGIN, left : used[2] + MARGIN])
        found = self._engine(area, use_det=True, use_cls=False, use_rec=False).boxes
        patches: list[Patch] = []
        for corners in () if found is None else found:
            x, y = corners.min(axis=0).round().tolist()
            right, bottom = corners.max(axis=0).round().tolist()
            if right - x > 2 and bottom - y > 2:
                patches += _patches(pixels, Bounds(int(x) + left, int(y) + top, int(right - x), int(bottom - y)))
        return Page(pixels, patches)

    def read(self, page: Page, wanted: Callable[[Bounds], bool]) -> list[Label]:
        """The labels whose place is `wanted`. One that looks as it did on an earlier screen is not read again."""
        crops = {patch: page.crop(patch) for patch in page.patches if wanted(patch.bounds)}
        keys = {patch: hashlib.blake2b(crop.tobytes()).digest() for patch, crop in crops.items()}
        if len(self._read) > MAX_REMEMBERED:
            self._read.clear()
        if new := {keys[patch]: crop for patch, crop in crops.items() if keys[patch] not in self._read}:
            result = self._engine.recognize_txt(list(new.values()))
            for key, text, score in zip(new, result.txts, result.scores, strict=True):
                self._read[key] = " ".join(text.split()) if score >= self._min_score else ""
        return [Label(self._read[key], patch) for patch, key in keys.items() if self._read[key]]
