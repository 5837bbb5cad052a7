from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tandem_actions.screen.outline import outline
from tandem_core.protocol import Bounds, Node, Tab, View
from tandem_core.screen import Screen

CONTROLS = {"button", "link", "textbox", "checkbox", "combobox"}


def el(role, name="", *children, **fields):
    return role, name, children, fields


def screen_of(*elements, **view):
    """Each node gets the next id and a line of its own, unless it is given a `y`."""
    nodes, ids = [], count(1)

    def add(element, parent):
        role, name, children, fields = element
        number, fields = next(ids), dict(fields)
        nodes.append(Node(f"n{number}", role, name, Bounds(0, fields.pop("y", number * 20), 90, 18), parent, **fields))
        for child in children:
            add(child, f"n{number}")

    for element in elements:
        add(element, None)
    view = View(tuple(nodes), **{"title": "Shop", "url": "https://shop.test/"} | view)
    return Screen(view, view.nodes, tuple(node for node in nodes if node.role in CONTROLS))


def body(*elements, **view):
    return outline(screen_of(*elements, **view), 5000).splitlines()[1:]


def people(rows):
    head = el("row", "", el("columnheader", "Name"), el("columnheader", "Action"))

    def row(n):
        states = ("offscreen",) * (n > 15)
        cells = (
            el("cell", f"Person {n}", states=states),
            el("cell", "", el("button", "Delete", states=states), states=states),
        )
        return el("row", "", *cells, states=states)

    return el("table", "People", head, *map(row, range(rows)))


def test_controls_show_their_role_name_value_and_states():
    assert body(
        el("text", "Arrival"),
        el("textbox", "Arrival", value="2031-03-04", kind="date", states=("editable", "required")),
        el("checkbox", "Terms", states=("unchecked",)),
        el("combobox", "Plan", value="Free", options=("Free", "Team")),
        el("button", "Save", states=("disabled",)),
        el("text", "Prices include tax"),
        focused="n2",
    ) == [
        'textbox "Arrival" = "2031-03-04" date required focused',
        'checkbox "Terms" unchecked',
        'combobox "Plan" = "Free" options ["Free", "Team"]',
        'button "Save" disabled',
        '"Prices include tax"',
    ]


def test_ids_stand_only_where_words_do_not_suffice():
    assert body(el("button", "Save"), el("link", "Edit"), el("link", "edit"), el("button", aliases=("trash",))) == [
        'button "Save"',
        'link "Edit" @n2',
        'link "edit" @n3',
        'button @n4 ("trash")',
    ]


def test_tables_are_rows_and_cards_are_lines():
    card = el("generic", "", el("heading", "Mug"), el("text", "£9"), el("button", "Buy"))
    assert body(people(2), card) == [
        'table "People":',
        ' | "Name" | "Action"',
        ' | "Person 0" | button "Delete" @n8',
        ' | "Person 1" | button "Delete" @n12',
        '- heading "Mug", "£9", button "Buy"',
    ]


@pytest.mark.parametrize("in_rows", [False, True])
def test_a_spreadsheet_is_a_grid_of_its_filled_cells(in_rows):
    values = {"A1": "Item", "B1": "Cost", "A2": "Tea", "B2": "4"}
    cells = [el("cell", f"{c}{r}", value=values.get(f"{c}{r}"), y=r * 20) for r in range(1, 40) for c in "ABC"]
    cells = [el("row", "", *cells[n : n + 3]) for n in range(0, len(cells), 3)] if in_rows else cells
    assert body(el("table", "Sheet1", *cells), focused="n11" if in_rows else "n8", url="") == [
        'table "Sheet1":',
        ' | A1="Item" | B1="Cost"',
        ' | A2="Tea" | B2="4"',
        ' | A3="" focused',
    ]


def test_a_dialog_comes_first_and_what_it_blocks_is_marked():
    dialog = el("dialog", "Sure?", el("button", "Delete"), states=("modal",))
    tabs = Tab("1", "Shop", active=True), Tab("2", "Help")
    lines = body(el("button", "Delete", states=("blocked",)), dialog, tabs=tabs)
    assert lines[0] == 'tabs (2): "Shop" active, "Help"'
    assert lines[-3:] == ['dialog "Sure?" modal:', ' button "Delete"', '# button "Delete"']


def test_a_list_keeps_its_visual_rows():
    tiles = [el("listitem", str(n), y=n // 2 * 20) for n in range(4)]
    assert body(el("list", "", *tiles)) == ['"0", "1"', '"2", "3"']


def test_graphics_give_their_box():
    assert body(el("canvas"), el("slider", "Volume", value="3"), el("img", "Logo")) == [
        "canvas @n1 box(0,20 90x18)",
        'slider "Volume" = "3" box(0,40 90x18)',
        'img "Logo"',
    ]


def test_text_cannot_pose_as_a_control():
    assert body(el("text", 'x"\nbutton "Pay\u2028now')) == [r'"x\"\nbutton \"Pay now"']


def test_over_budget_it_keeps_what_shows_what_is_asked_about_and_says_what_is_missing():
    late = el("alert", "Could not save"), el("button", "Submit", states=("offscreen",))
    text = outline(screen_of(people(2500), *late), 1500, "Delete person 1777")
    assert len(text) <= 1500
    for kept in ('"Name" | "Action"', '"Person 0"', '"Person 15"', '"Person 1777"', "Could not save", "Submit"):
        assert kept in text
    assert '"Person 900"' not in text
    gaps = [int(line.split()[1]) for line in text.splitlines() if line.endswith("lines left out")]
    assert f"Left out: {sum(gaps)} of 2504 lines." in text


@pytest.mark.parametrize("field", ["name", "value"])
@pytest.mark.parametrize(
    ("filler", "fact"), [("lorem ipsum ", "the refund takes nine days"), ("天地玄黄", "退款需要九天")]
)
def test_the_part_of_a_long_text_that_matters_is_kept(field, filler, fact):
    long = filler * 5000 + fact + filler * 5000
    element = el("text", long) if field == "name" else el("textbox", "Notes", value=long)
    assert fact in outline(screen_of(element), 2000, "refund 退款")


def test_a_long_list_of_options_keeps_those_asked_about():
    options = (*(f"Country {n}" for n in range(200)), "Peru")
    line = outline(screen_of(el("combobox", "Country", options=options)), 2000, "ship to Peru")
    assert '"Peru", +195 more]' in line


def test_an_incomplete_view_says_so():
    assert body(busy=True, truncated=True) == [
        "It is still loading.",
        "It is too large to read whole: some of it is missing here.",
    ]


ROLES = st.sampled_from(["text", "button", "row", "cell", "columnheader", "table", "dialog", "generic", "textbox"])
STATES = st.sampled_from([(), ("blocked",), ("offscreen",)])
TREES = st.recursive(
    st.builds(el, ROLES, st.text(max_size=20) | st.just("word " * 100), states=STATES),
    lambda inner: st.builds(lambda role, kids: el(role, "", *kids), ROLES, st.lists(inner, max_size=6)),
)


@given(st.lists(TREES, max_size=8), st.integers(250, 1500))
def test_any_tree_fits_its_budget_in_whole_lines(elements, budget):
    screen = screen_of(*elements)
    text, whole = outline(screen, budget, "word"), outline(screen, 10**6).split("\n")
    assert len(text) <= budget
    assert all(line in whole or "left out" in line.lower() for line in text.split("\n"))


def test_an_incomplete_region_is_named_however_little_room_there_is():
    posts = (el("text", f"Post {number}") for number in range(200))
    feed = el("generic", "", *posts, states=("incomplete",), kind="above below")
    text = outline(screen_of(el("button", "Save"), feed, el("canvas", "Chart", states=("incomplete",))), 600)
    assert "list incomplete (more above and below):" in text
    assert 'canvas "Chart" incomplete' in text
    assert "do not count or rule out" in text


def test_a_code_editors_lines_stand_once():
    editor = el("textbox", "Code", el("text", "b = 2"), value="a = 1\nb = 2", kind="code")
    assert body(editor) == ['textbox "Code" = "a = 1\\nb = 2" code']
