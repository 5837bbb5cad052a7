"""What a run that did not finish has done, and which of today's items that was."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Literal

from attrs import frozen

Cells = Mapping[str, object]
"""What an item says, by column."""
Outcome = Literal["done", "held", "untouched"]
"""`held` may have written, and is not known to be done."""


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


@frozen
class Columns:
    """Those by which a run has known its items."""

    telling: tuple[str, ...]
    naming: tuple[str, ...] = ()

    def look(self, cells: Cells) -> str:
        return fingerprint(*(cells.get(column) for column in self.telling))

    def name(self, cells: Cells) -> str:
        return fingerprint(*(cells.get(column) for column in self.naming)) if self.naming else ""


@frozen
class Mark:
    """One round. A later mark with the same `number` replaces an earlier one."""

    number: int
    outcome: Outcome
    label: str
    looks: tuple[str, ...]
    """Fingerprints of the item before the round and after it."""
    name: str = ""
    is_gone: bool = False
    by: str = ""
    """For a round of another job, that job's choice of items."""


@frozen
class Listed:
    """All items that a run has found, as fingerprints."""

    columns: Columns
    looks: tuple[str, ...]
    names: tuple[str, ...]

    @classmethod
    def of(cls, items: Sequence[Cells], columns: Columns) -> "Listed":
        return cls(columns, tuple(map(columns.look, items)), tuple(map(columns.name, items)))


@frozen
class Recognised:
    outcomes: dict[int, Outcome]
    """By the items' places."""
    strangers: list[int]
    """The places of the items that the earlier run had not listed."""
    missing: list[Mark]
    """Its rounds whose item is not among today's."""


def recognise(items: Sequence[Cells], then: Listed, marks: Sequence[Mark]) -> Recognised:
    """An item is known by all that it says or, if that has changed, by its name."""
    now = Listed.of(items, then.columns)
    looks_then = Counter(then.looks)
    names_then = Counter(filter(None, then.names))
    looks_now = Counter(now.looks)
    by_look = defaultdict(list)
    by_name = defaultdict(list)
    for mark in marks:
        by_name[mark.name].append(mark)
        for look in set(mark.looks):
            by_look[look].append(mark)

    outcomes: dict[int, Outcome] = {}
    strangers = []
    met: set[Mark] = set()
    for place, (look, name) in enumerate(zip(now.looks, now.names, strict=True)):
        own = by_look[look]
        if own:
            untouched_twins = looks_then[look] - sum(mark.looks[0] == look for mark in own)
            if looks_now[look] > untouched_twins:  # Otherwise those that had their round have changed or gone.
                met.update(own)
                is_sure = not untouched_twins and looks_now[look] <= len(own)
                outcomes[place] = _outcome_of(own, is_sure)
        elif look in looks_then:
            continue
        elif name and by_name[name]:
            met.update(by_name[name])
            outcomes[place] = _outcome_of(by_name[name], is_sure=names_then[name] == 1)
        elif name not in names_then:
            strangers.append(place)
    return Recognised(outcomes, strangers, [mark for mark in marks if mark not in met])


def _outcome_of(marks: Sequence[Mark], is_sure: bool) -> Outcome:
    return "done" if is_sure and all(mark.outcome == "done" for mark in marks) else "held"
