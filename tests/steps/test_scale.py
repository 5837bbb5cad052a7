"""Matching on screens too large to draw in every test. Work that grows with the square would run into the timeout."""

import pytest

from tandem_actions.focus.matching import exact
from tandem_actions.screen.tables import table_rows
from tandem_actions.targets.stage import Targets
from tandem_actions.words.text import after_label
from tandem_core.protocol import Bounds, Node, View
from tandem_core.vocabulary import Vocabulary
from tandem_steps.targets import parse_target

ROWS = 5_000


def screen_of(nodes):
    return Targets(None, None).targets(View(tuple(nodes)))


@pytest.fixture(scope="module")
def people():
    nodes = [Node("t", "table", "", Bounds(0, 0, 400, ROWS * 20)), Node("h", "row", "", Bounds(0, 0, 400, 20), "t")]
    for x, name in enumerate(("Name", "City", "Action", "Note")):
        nodes.append(Node(name, "columnheader", name, Bounds(x * 100, 0, 100, 20), "h"))
    for y in range(1, ROWS + 1):
        nodes.append(Node(f"r{y}", "row", "", Bounds(0, y * 20, 400, 20), "t"))
        for x, (role, name) in enumerate((("cell", f"Person {y}"), ("cell", "Oslo"), ("button", "Delete"))):
            nodes.append(Node(f"{x}-{y}", role, name, Bounds(x * 100, y * 20, 100, 20), f"r{y}"))
    return screen_of(nodes)


@pytest.mark.parametrize(
    ("words", "verb", "count"),
    [
        ("Delete in the row of Person 4000", "click", 1),
        ("Delete in the row of Oslo", "click", ROWS),
        ("City in the row of Oslo", "read", ROWS),
    ],
)
def test_a_context_in_a_long_table(people, words, verb, count):
    assert len(exact(parse_target(words), Vocabulary()[verb].targeting, people.nodes, people)[0]) == count


def test_a_long_table_with_short_rows(people):
    rows = table_rows(people.get("t"), people)
    assert (len(rows), rows[-1]) == (ROWS, {"Name": f"Person {ROWS}", "City": "Oslo", "Action": "", "Note": ""})


def test_a_huge_text_holds_no_labelled_value():
    assert after_label("Price: x" + " " * 1_000_000 + "y", "Price") is None


@pytest.mark.parametrize(
    ("values", "rows"),
    [({"A1": "x", "B2": "y"}, [["x", ""], ["", "y"]]), ({"A1": "x", "A4": "more"}, None), ({"D1": "more"}, None)],
)
def test_a_sheet_is_read_only_if_its_data_ends_in_view(values, rows):
    cells = [
        Node(name, "cell", name, Bounds(x * 50, y * 20, 50, 20), "t", values.get(name, ""), ("editable",))
        for y in range(1, 5)
        for x, name in enumerate(f"{column}{y}" for column in "ABCD")
    ]
    screen = screen_of([Node("t", "table", "Sheet", Bounds(0, 0, 200, 100)), *cells])
    assert table_rows(screen.get("t"), screen) == rows
