"""Lining up the parts of all cards, so that a card that lacks one does not shift the others."""

from collections import Counter

from attrs import Factory, define

from tandem_actions.cards.parts import Part
from tandem_actions.screen.layout import ALIGNED


@define
class Column:
    """The parts that stand for the same thing, by the index of their card."""

    model: Part
    kind: str
    parts: dict[int, Part] = Factory(dict)
    texts: set[str] = Factory(set)

    @property
    def name(self) -> str:
        kind = Counter(part.kind for part in self.parts.values()).most_common(1)[0][0]
        return "tags" if self.model.role == "list" and kind == "text" else kind

    def fit(self, part: Part, kind: str) -> float:
        """Above zero if the part may belong here. It is a sum of clues."""
        ours = self.model.place
        theirs = part.place
        lengths = sorted((len(part.text), len(self.model.text)))
        left = ours.x - theirs.x
        is_aligned = min(abs(left), abs(left + ours.width - theirs.width)) <= ALIGNED
        clues = (
            (1 if kind == "text" else 3) if kind == self.kind else -2,
            2 * (part.text in self.texts),
            2 * is_aligned,
            _likeness_of_type(ours.height, theirs.height),
            1.5 * (abs(ours.y - theirs.y) <= ALIGNED),
            1 * (part.role == self.model.role),
            2 * lengths[0] / lengths[1],
        )
        return sum(clues) - 2.5


def _likeness_of_type(height: int, other: int) -> int:
    """Texts in one font are equally high, unless one has more lines."""
    low, high = sorted((height, other))
    if high - low <= 1:
        return 2
    return 0 if high >= 1.9 * low else -4


def line_up(cards: list[list[Part]]) -> list[Column]:
    """The fullest cards go first, so that the others find their columns there."""
    columns: list[Column] = []
    for index in sorted(range(len(cards)), key=lambda index: -len(cards[index])):
        columns = _with_card(columns, cards[index], index)
    return columns


def _with_card(columns: list[Column], parts: list[Part], index: int) -> list[Column]:
    """The best alignment that keeps the order of both. A part that fits nowhere gets a column of its own."""
    kinds = [part.kind for part in parts]
    best = [[0.0] * (len(parts) + 1) for _ in range(len(columns) + 1)]
    for c in reversed(range(len(columns))):
        for p in reversed(range(len(parts))):
            matched = columns[c].fit(parts[p], kinds[p]) + best[c + 1][p + 1]
            best[c][p] = max(matched, best[c + 1][p], best[c][p + 1])
    merged = []
    c = p = 0
    while p < len(parts):
        if c < len(columns) and best[c][p] == best[c + 1][p] and best[c][p] > best[c][p + 1]:
            merged.append(columns[c])
            c += 1
            continue
        fits = c < len(columns) and best[c][p] == columns[c].fit(parts[p], kinds[p]) + best[c + 1][p + 1]
        column = columns[c] if fits else Column(parts[p], kinds[p])
        column.parts[index] = parts[p]
        column.texts.add(parts[p].text)
        merged.append(column)
        c += fits
        p += 1
    return merged + columns[c:]
