"""The rows that a loop found when it began, and which of them have had their turn."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from tandem_actions.focus.records import is_identifier_header
from tandem_actions.words.quantities import is_quantity
from tandem_actions.words.text import plain
from tandem_verbs.loops.matching import Matching
from tandem_verbs.loops.records import Missing, Record, Sighting, State, first_texts

MIN_DISTINCT = 0.8
"""A column names its rows if this share of its texts differ."""

_COUNTER_HEADER = re.compile(r"#|no\.?|nr\.?|序号")
"""These head a column of ids, but just as often one that only numbers the rows."""
_TIME = re.compile(r"(?:\d+(?:[:.]\d+)* ?(?:[dhms]|[ap]m|ms|sec|min|hr|hour|day)?s? ?)+")


def _only_counts(column: str, rows: Sequence[Sighting]) -> bool:
    """Such a number passes to the next row when one goes."""
    texts = [text.rstrip(".") for text in first_texts(rows, column)]
    if len(texts) < 2 or not all(text.isdecimal() and len(text) < 9 for text in texts):
        return False
    steps = {int(after) - int(before) for before, after in pairwise(texts)}
    holds_ids = is_identifier_header(column) and not _COUNTER_HEADER.fullmatch(plain(column))
    return steps in ({1}, {-1}) and not holds_ids


def _naming_columns(columns: Sequence[str], rows: Sequence[Sighting]) -> list[str]:
    """The columns of ids, and the first one of names."""
    texts = {column: first_texts(rows, column) for column in columns}
    distinct = [column for column in columns if len(set(texts[column]) - {""}) >= len(rows) * MIN_DISTINCT]
    ids = [column for column in distinct if is_identifier_header(column)]
    names = (column for column in distinct if not any(map(_may_change_by_itself, texts[column])))
    return list(dict.fromkeys([*ids, *filter(None, [next(names, None)])]))


def _may_change_by_itself(text: str) -> bool:
    return is_quantity(text) or _TIME.fullmatch(plain(text)) is not None


class Roster:
    def __init__(self, rows: Sequence[Sighting], values: Sequence[Any], wanted: Sequence[bool]) -> None:
        self.records = [
            Record(value, State.WAITING if is_wanted else State.UNWANTED, [row])
            for row, value, is_wanted in zip(rows, values, wanted, strict=True)
        ]
        titles = dict.fromkeys(column for row in rows for column in row.texts)
        self.columns = tuple(column for column in titles if not _only_counts(column, rows)) or tuple(titles)
        self.naming = _naming_columns(self.columns, rows)
        self.has_twins = len({row.keys(self.columns)[-1] for row in rows}) < len(rows)
        self.noted: Sequence[Sighting] = ()
        """The rows that showed when the records' elements were noted."""

    @property
    def waiting(self) -> list[Record]:
        return [record for record in self.records if record.state is State.WAITING]

    def next_among(
        self, rows: Sequence[Sighting], whole_list: Sequence[Sighting] | None
    ) -> tuple[Record, Sighting] | Record | None:
        """The first waiting record that surely is one of the rows. Failing that, one that may be, but has a twin.

        `whole_list` are all the list's rows as they are now, if those are known.
        """
        matching = Matching(self, rows)
        in_doubt = None
        for record in self.waiting:
            found = matching.waiting_row(record, whole_list)
            if isinstance(found, Sighting):
                return record, found
            if found is Missing.IN_DOUBT:
                in_doubt = in_doubt or record
        return in_doubt

    def begin(self, record: Record, row: Sighting, rows: Sequence[Sighting]) -> None:
        """Give a record its turn. If its twins are all untouched, their elements are noted too."""
        matching = Matching(self, rows)
        self._note(record, row, rows, matching)
        key = row.keys(matching.columns)[-1]
        twins = [other for other in matching.records[key] if other is not record]
        if all(twin.state is State.WAITING for twin in twins):
            others = [other for other in matching.rows[key] if other is not row]
            for twin in twins:
                # Twins may yet differ in their links or their buttons, and must not be mixed up if they do.
                own = next((other for other in others if other.keys(())[0] == twin.latest.keys(())[0]), None)
                twin.element = own.id if own else None
                others = [other for other in others if other is not own]
        record.state = State.BEGUN

    def follow(self, record: Record, rows: Sequence[Sighting], has_acted: bool) -> Sighting | Missing:
        """The row of the record that is having its turn. `has_acted` says that it may have been changed or removed."""
        matching = Matching(self, rows)
        found = matching.current_row(record, has_acted)
        if isinstance(found, Sighting):
            self._note(record, found, rows, matching)
        return found

    def _note(self, record: Record, row: Sighting, rows: Sequence[Sighting], matching: Matching) -> None:
        if not matching.elements_hold:
            self.forget_elements()
        looks = row.keys(self.columns)[0]
        record.sightings = [*(old for old in record.sightings if old.keys(self.columns)[0] != looks), row]
        record.element = row.id
        self.noted = rows

    def forget_elements(self) -> None:
        """After a page has been turned, the same elements may hold other rows."""
        self.noted = ()
        for record in self.records:
            record.element = None

    def may_be(self, begun: Iterable[Record], rows: Sequence[Sighting]) -> list[Sighting] | Record:
        """Those of a list's rows that are these records', or the record of which that cannot be told."""
        matching = Matching(self, rows)
        begun = list(begun)
        found = []
        for record in begun:
            key = record.latest.keys(matching.columns)[-1]
            twins = [other for other in matching.records[key] if other not in begun]
            alike = matching.rows[key] or matching.strangers_named_like(record)
            if twins and len(alike) > len(twins):
                return record
            found += [] if twins else alike
        return found
