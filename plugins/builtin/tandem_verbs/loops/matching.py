"""Which of the rows on a screen is which of a loop's records.

A row is known by what it says. Where it has changed, it is known by its name or its number. Rows that say the same
are twins: any of them will do while none has had its turn, and after that they are told apart by their links or their
elements, or by counting them. Where none of this helps, the answer is a doubt, and never a guess.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from tandem_verbs.loops.records import Key, Missing, Record, Sighting, State, first_texts

if TYPE_CHECKING:
    from tandem_verbs.loops.roster import Roster


class Matching:
    """The rows of one screen beside the records."""

    def __init__(self, roster: "Roster", rows: Sequence[Sighting]) -> None:
        self._roster = roster
        self._all_rows = rows
        drawn = {column for row in rows for column in row.texts}
        self.columns = tuple(column for column in roster.columns if column in drawn)
        """A grid may draw only some of its columns."""
        self.rows: defaultdict[Key, list[Sighting]] = defaultdict(list)
        self.records: defaultdict[Key, list[Record]] = defaultdict(list)
        for row in rows:
            for key in row.keys(self.columns):
                self.rows[key].append(row)
        for record in roster.records:
            for key in {key for sighting in record.sightings for key in sighting.keys(self.columns)}:
                self.records[key].append(record)

    def waiting_row(self, record: Record, whole_list: Sequence[Sighting] | None) -> Sighting | Missing:
        keys = record.latest.keys(self.columns)
        alike = self.rows[keys[-1]]
        if not alike:
            return self._by_name(record) or Missing.GONE
        twins = self.records[keys[-1]]
        if any(not self._says_the_same(twin, record) for twin in twins):
            return Missing.IN_DOUBT  # They differ in a column that is not drawn.
        if len(twins) > 1 and len(alike) <= len(twins) and (own := self._by_element(record, alike)):
            return own
        for key in keys:
            if self.rows[key] and self._are_all_waiting(key, whole_list):
                return self.rows[key][0]
        return Missing.IN_DOUBT

    def _says_the_same(self, one: Record, other: Record) -> bool:
        wanted = other.latest.keys(self._roster.columns)[-1]
        return any(sighting.keys(self._roster.columns)[-1] == wanted for sighting in one.sightings)

    def _are_all_waiting(self, key: Key, whole_list: Sequence[Sighting] | None) -> bool:
        """Whether every row that has this key is one whose turn is still to come."""
        states = Counter(record.state for record in self.records[key])
        if states[State.UNWANTED] or len(self.rows[key]) > states[State.WAITING]:
            return False
        if not states[State.BEGUN]:
            return True
        # If just as many show as are waiting, those that have had their turn have changed or gone.
        showing = sum(key in row.keys(self.columns) for row in whole_list or ())
        return showing == states[State.WAITING]

    def current_row(self, record: Record, has_acted: bool) -> Sighting | Missing:
        with_links, _, key = record.latest.keys(self.columns)
        alike = self.rows[key]
        twins = [other for other in self.records[key] if other is not record]
        before = sum(row.keys(self.columns)[-1] == key for row in self._roster.noted)
        if len(alike) == 1 and not twins and before <= 1:
            return alike[0]
        if len(alike) == before and (own := self._by_element(record, alike)):
            return own
        has_own_links = all(twin.latest.links != record.latest.links for twin in twins)
        if has_own_links and len(self.rows[with_links]) == 1 and len(alike) >= before:
            return self.rows[with_links][0]
        is_untouched = all(twin.state is State.WAITING and self._says_the_same(twin, record) for twin in twins)
        if alike and is_untouched and not has_acted:
            return alike[0]
        if alike and len(alike) >= before:
            return Missing.IN_DOUBT
        return self._changed_row(record)

    def _changed_row(self, record: Record) -> Sighting | Missing:
        """No row says what the record's did, or one fewer than before."""
        if named := self._by_name(record):
            return named
        known = {row.keys(self.columns)[-1] for row in self._roster.noted}
        new = [row for row in self._strangers if row.keys(self.columns)[-1] not in known]
        new = [row for row in new if self._names.get(self._name_of(row), [record]) == [record]]
        partly_named = [row for row in new if self._shares_a_name(row, record)]
        if len(partly_named) == 1:
            return partly_named[0]
        is_the_only_change = len(new) == 1 and len(self._all_rows) >= len(self._roster.noted)
        if is_the_only_change and (own := self._by_element(record, new)):
            return own
        return Missing.IN_DOUBT if new else Missing.GONE

    def _shares_a_name(self, row: Sighting, record: Record) -> bool:
        """Whether it has the record's number under a new name, or the other way round."""
        for column, text in zip(self._roster.naming, self._name_of(row), strict=False):
            owners = [other for other in self._roster.records if first_texts([other.latest], column) == [text]]
            if text and owners == [record]:
                return True
        return False

    def _by_element(self, record: Record, among: Sequence[Sighting]) -> Sighting | None:
        own = next((row for row in among if row.id == record.element), None)
        return own if own and self.elements_hold else None

    @cached_property
    def elements_hold(self) -> bool:
        """Whether rows have kept their elements. Many pages pass each one on to the next row when a row goes."""
        before = {row.id: row for row in self._roster.noted}
        for row in self._all_rows:
            key = row.keys(self.columns)[-1]
            if row.id in before and before[row.id].keys(self.columns)[-1] != key:
                owners = self.records[key] or self._names.get(self._name_of(row), [])
                if owners and not any(self._has_shown_as(owner, before[row.id]) for owner in owners):
                    return False
        return bool(before)

    def _has_shown_as(self, record: Record, row: Sighting) -> bool:
        key = row.keys(self.columns)[-1]
        is_named_so = self._names.get(self._name_of(row)) == [record]
        return is_named_so or (self.records[key] == [record])

    def _by_name(self, record: Record) -> Sighting | None:
        named = self.strangers_named_like(record)
        return named[0] if len(named) == 1 and self._names[self._name_of(record.latest)] == [record] else None

    def strangers_named_like(self, record: Record) -> list[Sighting]:
        name = self._name_of(record.latest)
        return self._strangers_by_name.get(name, []) if name else []

    def _name_of(self, row: Sighting) -> tuple[str, ...]:
        """Empty if the row lacks a part of it."""
        name = tuple(first_texts([row], column)[0] for column in self._roster.naming)
        return name if all(name) else ()

    @cached_property
    def _strangers(self) -> list[Sighting]:
        """The rows that say what no record has said."""
        return [row for row in self._all_rows if not self.records[row.keys(self.columns)[-1]]]

    @cached_property
    def _strangers_by_name(self) -> dict[tuple[str, ...], list[Sighting]]:
        found = defaultdict(list)
        for row in self._strangers:
            found[self._name_of(row)].append(row)
        return found

    @cached_property
    def _names(self) -> dict[tuple[str, ...], list[Record]]:
        found = defaultdict(list)
        for record in self._roster.records:
            for name in {self._name_of(sighting) for sighting in record.sightings} - {()}:
                found[name].append(record)
        return found
