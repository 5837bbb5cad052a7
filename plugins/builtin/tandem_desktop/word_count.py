"""Finds text of a Writer document that is out of view although its body is all there, such as a footer."""

import re
from collections.abc import Sequence

from tandem_desktop.bus import Ref
from tandem_desktop.element import Element

_COUNTS = re.compile(r"\D*\d[\d,.]*\D*[,，、]\D+(\d[\d,.]*)\D*")
"""The status bar's `37 words, 204 characters`."""


class WordCount:
    def __init__(self) -> None:
        self._covered: set[tuple[Ref, int]] = set()
        """Counts that the text in view has once made up. Writer counts late, so these linger after a deletion."""

    def mark(self, tops: Sequence[Element]) -> None:
        for top in tops:
            parts = [part for part in top.walk() if part.role in ("document-text", "status-bar")]
            documents = [part for part in parts if part.role == "document-text"]
            labels = (label.text or label.name for bar in parts if bar.role == "status-bar" for label in bar.children)
            counts = next(filter(None, map(_COUNTS.fullmatch, labels)), None)
            if counts and len(documents) == 1:
                self._compare(documents[0], int(re.sub(r"\D", "", counts[1])))

    def _compare(self, document: Element, characters: int) -> None:
        if characters <= sum(len(part.text or "") for part in document.walk()):
            self._covered.add((document.ref, characters))
        elif (document.ref, characters) not in self._covered:
            document.incomplete = True
