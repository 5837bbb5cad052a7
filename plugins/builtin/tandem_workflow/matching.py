"""Finding the row of a table that a ledger's entry stands for."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from typing import Literal

from attrs import frozen

from tandem_workflow.job import fingerprint
from tandem_workflow.ledger import Entry
from tandem_workflow.respelling import meanings, respellings, shortenings
from tandem_workflow.rows import Row, Table

GIST_LENGTH = 10
"""A long cell has hundreds of gists, so their fingerprints are short."""

Columns = tuple[int, ...]


def gists(cell: str, may_be_secret: bool) -> str:
    """What an entry keeps to know a cell again after a spreadsheet has changed it."""
    forms = respellings(cell) if may_be_secret else respellings(cell) | shortenings(cell)
    return " ".join(sorted(map(_gist, forms)))


def _gist(form: str) -> str:
    return fingerprint(form)[:GIST_LENGTH]


@frozen
class Match:
    entry: Entry
    by: Literal["cells", "key", "likeness"]
    """All of the row's cells are the entry's, or its key is, or a spreadsheet may have made the one of the other."""
    changed: tuple[str, ...] = ()
    """The headings of the cells that differ."""
    is_own: bool = True
    """Whether the entry is from this table's own ledger."""


class Matcher:
    """Gives entries their rows. `found` has the match of each row that has one, by row number."""

    def __init__(self, table: Table, columns: Mapping[str, int], key: Collection[int]) -> None:
        self.found: dict[int, Match] = {}
        self._table = table
        self._columns = columns
        self._key = tuple(key)
        self._column = cache(table.column)
        self._rows_by = cache(self._index_cells)
        self._rows_meaning = cache(self._index_meanings)

    def add(self, entries: Iterable[Entry], is_own: bool) -> list[int]:
        """Match entries with rows that have none yet, and return those rows' numbers. Earlier entries choose first."""
        before = len(self.found)
        gone = []
        counts: Counter[object] = Counter()
        for entry in entries:
            if entry.state == "failed":
                continue
            cells = self._placed(entry.cells)
            equal = self._equal(cells)
            # Equal rows each take an entry of their own. Many tables may have had the same row, though.
            source = (is_own or entry.table, entry.job, *cells.items())
            counts[source] += 1
            if not self._claim_one(equal, entry, "cells", is_own) and counts[source] > len(equal):
                gone.append(entry)
        for entry in gone:
            if len(self.found) < len(self._table.rows):
                self._claim_changed(entry, is_own)
        return list(self.found)[before:]

    def _claim_changed(self, entry: Entry, is_own: bool) -> None:
        cells = self._placed(entry.cells)
        key = self._key_of(entry, cells)
        same_key = self._equal({place: cells[place] for place in key}) if key else []
        for row in same_key:
            self._claim_one([row], entry, "key", is_own)
        if same_key:
            return
        # Either of 1.4 and 1.5 may have been 1.46, so each different row that fits is claimed.
        groups = defaultdict(list)
        for row in self._alike(entry, key or tuple(cells)):
            groups[tuple(row.cells[place] for place in cells)].append(row)
        for equal in groups.values():
            self._claim_one(equal, entry, "likeness", is_own)

    def _claim_one(self, rows: list[Row], entry: Entry, by: Literal["cells", "key", "likeness"], is_own: bool) -> bool:
        row = next((row for row in rows if row.number not in self.found), None)
        if row is None:
            return False
        cells = self._placed(entry.cells)
        changed = [self._table.header[at] for at, mark in cells.items() if fingerprint(row.cells[at]) != mark]
        self.found[row.number] = Match(entry, by, tuple(changed), is_own)
        return True

    def _placed(self, marks: Mapping[str, str]) -> dict[int, str]:
        """By column. Rows are compared on the columns used then, so a workflow may come to use more or fewer."""
        placed = {place: mark for name, mark in marks.items() if (place := self._column(name)) is not None}
        return placed or dict(zip(self._columns.values(), marks.values(), strict=False))  # All have been renamed.

    def _key_of(self, entry: Entry, cells: Mapping[int, str]) -> Columns:
        """This run's key if the entry has its cells, or else the key that the entry was written with."""
        if self._key and all(place in cells for place in self._key):
            return self._key
        places = tuple(place for place in map(self._column, entry.key) if place is not None)
        return places if len(places) == len(entry.key) else ()

    def _equal(self, cells: Mapping[int, str]) -> list[Row]:
        return self._rows_by(tuple(cells)).get(tuple(cells.values()), [])

    def _alike(self, entry: Entry, places: Columns) -> list[Row]:
        """The rows in which each of these columns holds what a spreadsheet may make of the entry's cell."""
        known = self._placed(entry.gists)
        if not all(place in known for place in places):
            return []
        columns = []
        for place in places:
            rows_meaning = self._rows_meaning(place, entry.version)
            marks = (mark[:GIST_LENGTH] for mark in known[place].split())
            columns.append([rows_meaning[mark] for mark in marks if mark in rows_meaning])
        fewest = min(columns, key=lambda sets: sum(map(len, sets)))
        numbers: set[int] = set().union(*fewest)
        for sets in columns:
            numbers = set().union(*(numbers & rows for rows in sets))
        return [self._table.rows[number - 1] for number in sorted(numbers)]

    def _index_cells(self, places: Columns) -> dict[tuple[str, ...], list[Row]]:
        rows = defaultdict(list)
        for row in self._table.rows:
            rows[tuple(fingerprint(row.cells[place]) for place in places)].append(row)
        return rows

    def _index_meanings(self, place: int, version: int) -> dict[str, set[int]]:
        @cache
        def marks(cell: str) -> list[str]:
            forms = meanings(cell)
            if version == 1:  # It kept numbers without their signs.
                forms |= {form.removeprefix("-") for form in forms}
            return list(map(_gist, forms))

        numbers = defaultdict(set)
        for row in self._table.rows:
            if row.number not in self.found:
                for mark in marks(row.cells[place]):
                    numbers[mark].add(row.number)
        return numbers
