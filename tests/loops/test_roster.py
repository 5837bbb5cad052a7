"""Telling rows apart, against a model of a list that does all that pages do to their rows."""

from itertools import count

import pytest
from attrs import define, evolve
from hypothesis import given, settings
from hypothesis import strategies as st

from tandem_verbs.loops.records import Record, Sighting
from tandem_verbs.loops.roster import Roster


@define
class Row:
    secret_id: int
    name: str
    status: str = "Open"


class List:
    """`elements` says whether a row keeps its node, gets that of its place, or gets a new one at each change."""

    def __init__(self, names, elements, numbered=False, ticking=False):
        self.rows = [Row(number, name) for number, name in enumerate(names)]
        self._elements = elements
        self._numbered = numbered
        self._ticking = ticking
        self._version = 0
        self._new_ids = count(100)

    def seen(self):
        return [self._sighting(place, row) for place, row in enumerate(self.rows)]

    def _sighting(self, place, row):
        ids = {"kept": row.secret_id, "by place": place, "new": f"{self._version}-{place}"}
        texts = {"#": (str(place + 1),)} if self._numbered else {}
        texts |= {"Name": (row.name,), "Status": (row.status,)}
        texts |= {"Balance": (f"${self._version * 7 + row.secret_id * 3}.50",)} if self._ticking else {}
        return Sighting(str(ids[self._elements]), texts, content=row.secret_id)

    def act(self, secret_id, change):
        self._version += 1
        row = next(row for row in self.rows if row.secret_id == secret_id)
        if change in ("status", "status and move"):
            row.status = "Done"
        if change == "rename":
            row.name += " (old)"
        if change == "copy":
            self.rows.insert(self.rows.index(row) + 1, evolve(row, secret_id=next(self._new_ids), name=row.name + " 2"))
        if change in ("vanish", "status and move", "move"):
            self.rows.remove(row)
        if change in ("status and move", "move"):
            self.rows.append(row)
        if change == "reverse":
            self.rows.reverse()


def loop_over(rows: List, change):
    """The rows that had a turn, and whether the loop got to its end. The row that is followed must be the right one."""
    first = rows.seen()
    roster = Roster(first, [None] * len(first), [True] * len(first))
    visited = []
    while roster.waiting:
        seen = rows.seen()
        found = roster.next_among(seen, seen)
        if found is None or isinstance(found, Record):
            return visited, False
        record, row = found
        roster.begin(record, row, seen)
        assert roster.follow(record, rows.seen(), has_acted=False).content == row.content
        visited.append(row.content)
        rows.act(row.content, change)
        after = roster.follow(record, rows.seen(), has_acted=True)
        assert not isinstance(after, Sighting) or after.content == row.content
    return visited, True


CHANGES = ["nothing", "vanish", "status", "status and move", "rename", "copy", "move", "reverse"]
ELEMENTS = ["kept", "by place", "new"]


@pytest.mark.parametrize("elements", ELEMENTS)
@pytest.mark.parametrize("change", CHANGES)
def test_rows_with_names_of_their_own_each_have_one_turn(change, elements):
    for ticking in (False, True):
        rows = List(["Ann", "Bob", "Cy", "Di"], elements, numbered=True, ticking=ticking)
        assert loop_over(rows, change) == ([0, 1, 2, 3], True)


@pytest.mark.parametrize("elements", ELEMENTS)
@pytest.mark.parametrize("change", ["vanish", "status", "status and move", "rename"])
def test_twins_that_change_or_go_each_have_one_turn(change, elements):
    visited, has_ended = loop_over(List(["Ann", "Ann", "Bob", "Ann"], elements), change)
    assert has_ended and sorted(visited) == [0, 1, 2, 3]


def test_twins_that_stay_as_they_were_need_their_elements():
    assert loop_over(List(["Ann", "Ann", "Bob"], "kept"), "move") == ([0, 1, 2], True)
    assert loop_over(List(["Ann", "Ann", "Bob"], "new"), "nothing") == ([0, 2], False)


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(["Ann", "Bob", "Cy", "Di", "Ed"]), min_size=1, max_size=6),
    st.sampled_from(CHANGES),
    st.sampled_from(ELEMENTS),
    st.booleans(),
    st.booleans(),
)
def test_no_row_ever_has_two_turns(names, change, elements, numbered, ticking):
    if elements == "by place" and change in ("move", "reverse") and len(set(names)) < len(names):
        return  # Twins may then change places without any sign of it, in the tree or on the screen.
    visited, has_ended = loop_over(List(names, elements, numbered, ticking), change)
    assert len(set(visited)) == len(visited) and set(visited) <= set(range(len(names)))
    assert not has_ended or len(visited) == len(names)
