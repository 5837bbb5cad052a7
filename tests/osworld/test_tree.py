"""Trees of real applications, as OSWorld's server dumps them."""

import gzip
import json
from pathlib import Path
from xml.dom import minidom

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tandem_core.errors import UsageError
from tandem_core.protocol import Bounds, Budget, Observation, wire
from tandem_osworld.markup import MAX_BYTES, MAX_DEPTH, MAX_ELEMENTS, BadTree
from tandem_osworld.saved import load_tree
from tandem_osworld.tree import read_tree

BASE = "https://accessibility.ubuntu.example.org/ns/"
ROOT = f'<desktop-frame xmlns:st="{BASE}state" xmlns:cp="{BASE}component">{{}}</desktop-frame>'


def element(role, name="", inside="", box=(0, 0, 100, 100), states=()):
    flags = "".join(f' st:{state}="true"' for state in ("enabled", *states))
    place = ' cp:screencoord="({}, {})" cp:size="({}, {})"'.format(*box) if box else ""
    return f'<{role} name="{name}"{flags}{place}>{inside}</{role}>'


def named(view, name):
    (node,) = [node for node in view.nodes if node.name == name]
    return node


def incomplete(view):
    return [node.role for node in view.nodes if "incomplete" in node.states]


def test_observe_lists_calc_where_it_really_is(cli):
    result = cli("observe", "--tree", Path(__file__).parent / "trees" / "calc.xml.gz", "--json")
    targets = json.loads(result.stdout)
    by_name = {target["name"]: target for target in targets}
    # LibreOffice reports its own widgets 25 pixels too high, and the GTK widgets among them where they are.
    assert by_name["B1"]["bounds"] == {"x": 118, "y": 182, "width": 77, "height": 20}
    assert (by_name["B1"]["role"], by_name["B1"]["value"]) == ("cell", "Region")
    assert by_name["Bold"]["bounds"]["y"] == by_name["Font Name"]["bounds"]["y"] == 85
    assert [target["bounds"]["y"] for target in targets if target["name"] == "File"] == [19]


def test_closed_menus_are_left_out_and_an_open_one_covers(tree):
    closed, opened = read_tree(tree("editor")), read_tree(tree("menu"))
    assert [n.name for n in closed.nodes if n.role == "menuitem"] == [
        "File",
        "Edit",
        "Search",
        "View",
        "Document",
        "Help",
    ]
    assert "答辩安排: Monday 10:00\nif a < b" in next(n.value for n in closed.nodes if n.id == closed.focused)
    assert named(opened, "Find Next").states == ()
    assert "blocked" in next(node for node in opened.nodes if node.role == "text").states
    assert named(closed, "Help").id == named(opened, "Help").id


def test_a_modal_dialog_blocks_its_window(tree):
    view = read_tree(tree("save"))
    assert (view.title, view.app) == ("Save As", "mousepad")
    assert "blocked" in named(view, "File").states and "blocked" not in named(view, "Cancel").states
    assert "disabled" in named(view, "Save").states
    assert view.nodes[view.nodes.index(named(view, "Name:")) + 1].id == view.focused


def test_only_the_front_app_and_the_shell_are_read():
    def app(name, *states):
        return f'<application name="{name}">{element("frame", name, element("push-button", f"in {name}"), states=states)}</application>'

    view = read_tree(ROOT.format(app("back") + app("front", "active") + app("gnome-shell")))
    assert [node.name for node in view.nodes if node.role == "button"] == ["in front", "in gnome-shell"]
    assert [(tab.title, tab.active) for tab in view.tabs] == [("back", False), ("front", True)]


def test_what_is_scrolled_away_is_off_screen_and_passwords_stay_hidden():
    inside = element("link", "far", box=(0, 300, 10, 10)) + element("link", "half", box=(0, 90, 10, 50))
    inside += element("password-text", "Password", "abc")
    view = read_tree(ROOT.format(element("frame", inside=element("scroll-pane", inside=inside), box=(0, 0, 500, 500))))
    assert "offscreen" in named(view, "far").states and named(view, "half").bounds == Bounds(0, 90, 10, 10)
    assert named(view, "Password").value == "•••"


@pytest.mark.parametrize(
    "save",
    [
        lambda xml: xml.encode("utf-8-sig"),
        lambda xml: xml.encode("utf-16"),
        lambda xml: ("\r\n" + xml.replace("\n", "\r\n")).encode(),
        lambda xml: json.dumps({"AT": xml}).encode(),
        lambda xml: minidom.parseString(xml).toprettyxml().encode(),
        lambda xml: xml.replace("xmlns:cp", "xmlns:ns4").replace(" cp:", " ns4:").encode(),
        lambda xml: xml.replace(f"{BASE}state", "uri:deskat:state.at-spi.gnome.org").encode(),
    ],
)
def test_a_tree_saved_another_way_is_the_same(save, tree, tmp_path):
    (tmp_path / "tree.xml").write_bytes(save(tree("editor")))
    assert load_tree(tmp_path / "tree.xml") == read_tree(tree("editor"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", lambda: b"", "not well-formed"),
        ("a.xml", lambda: b"<desktop-frame><frame>", "not well-formed"),
        ("a.xml", lambda: b"<html/>", "begins with <html>"),
        ("a.xml", lambda: b'{"AT": null}', "neither XML"),
        ("a.xml", lambda: b'<!DOCTYPE d [<!ENTITY a "b">]><desktop-frame/>', "DOCTYPE"),
        ("a.xml", lambda: ROOT.format("<a>" * MAX_DEPTH).encode(), "deeper than"),
        ("a.xml", lambda: ROOT.format("<a/>" * MAX_ELEMENTS).encode(), "200,000 elements"),
        ("a.xml.gz", lambda: gzip.compress(b" " * (MAX_BYTES + 1), 1), "larger than"),
        ("a.xml.gz", lambda: gzip.compress(ROOT.encode())[:-12], "Cannot read"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content())
    with pytest.raises(UsageError, match=message):
        load_tree(tmp_path / name)


@pytest.mark.parametrize("role", ["panel", "list"])
def test_the_deepest_tree_allowed_is_read(role):
    xml = element("push-button", "Deep")
    for _ in range(MAX_DEPTH - 2):
        xml = element(role, inside=xml)
    assert named(read_tree(ROOT.format(xml)), "Deep")


ROLES = st.sampled_from(
    [
        "application",
        "frame",
        "dialog",
        "window",
        "panel",
        "root-pane",
        "scroll-pane",
        "menu",
        "menu-item",
        "menu-bar",
        "table",
        "table-cell",
        "text",
        "label",
        "combo-box",
        "page-tab",
        "push-button",
        "document-text",
        "document-spreadsheet",
        "paragraph",
        "list",
        "list-item",
        "odd",
    ]
)
BOXES = st.none() | st.tuples(*[st.sampled_from([-2147483648, -1, 0, 5, 50, 500])] * 4)
STATES = st.sets(st.sampled_from(["active", "modal", "focused", "editable"])).map(sorted)
TREES = st.recursive(
    st.sampled_from(["", "text"]),
    lambda inner: st.lists(st.builds(element, ROLES, st.sampled_from(["", "a"]), inner, BOXES, STATES), max_size=3).map(
        "".join
    ),
    max_leaves=20,
)


@given(TREES)
def test_any_tree_gives_a_sound_view(inside):
    view = read_tree(ROOT.format(inside))
    wire.dump(Observation("t", 1, Budget(1, 1.0), view))
    assert len({node.id for node in view.nodes}) == len(view.nodes)
    open_nodes = [None]
    for node in view.nodes:
        assert node.parent in open_nodes
        open_nodes = [*open_nodes[: open_nodes.index(node.parent) + 1], node.id]


@given(st.integers(0, 300), st.binary(max_size=6))
def test_damaged_bytes_are_a_view_or_a_bad_tree(place, damage):
    xml = ROOT.format(element("frame", "a", element("text", "b", "c"))).encode()
    try:
        assert len(read_tree(xml[:place] + damage + xml[place + 2 :]).nodes) <= 2
    except BadTree as error:
        assert str(error).startswith(("is ", "has "))


def test_a_sheet_whose_data_runs_past_the_view_proves_no_absence(tree):
    assert incomplete(read_tree(tree("editor"))) == []
    assert incomplete(read_tree(tree("calc"))) == ["table"]


def test_drawn_areas_and_lists_that_run_on_are_incomplete():
    rows = element("list-item", "near") + element("list-item", "far", box=None)
    inside = element("drawing-area") + element("panel", states=["focusable"]) + element("panel")
    inside += element("list", inside=rows) + element("list", inside=element("list-item", "only"))
    assert incomplete(read_tree(ROOT.format(element("frame", inside=inside)))) == ["canvas", "canvas", "list"]


def test_a_slides_text_box_is_one_field():
    bullets = "".join(element("paragraph", inside=text, states=["editable"]) for text in ("Alpha", "Beta"))
    view = read_tree(ROOT.format(element("frame", inside=element("panel", "Content", bullets))))
    assert [(node.name, node.value) for node in view.nodes if node.role == "textbox"] == [("Content", "Alpha\nBeta")]


def test_file_choosers_and_message_boxes_are_told_apart(tree):
    assert [(n.kind, "modal" in n.states) for n in read_tree(tree("save")).nodes if n.role == "dialog"] == [
        ("file-chooser", True)
    ]
    box = element("dialog", "Sure", element("label", "Really?") + element("push-button", "Yes"), states=["modal"])
    assert named(read_tree(ROOT.format(box)), "Sure").role == "alertdialog"


def test_calcs_bars_have_the_names_that_they_have_on_a_local_desktop(tree):
    view = read_tree(tree("calc"))
    fields = {node.name: node.value for node in view.nodes if node.role == "textbox"}
    assert fields == {"Font Name": "Calibri", "Font Size": "11 pt", "Name Box": "A1", "Formula Bar": "Date"}
    assert view.focused == named(view, "A1").id


def test_the_frozen_panes_of_a_sheet_are_one_table():
    def pane(cell, y):
        box = (0, y, 100, 20)
        table = element("table", "Sheet", element("table-cell", cell, "x", box), box)
        return element("document-spreadsheet", inside=table, box=box)

    view = read_tree(ROOT.format(element("frame", inside=pane("A9", 20) + pane("A1", 0))))
    assert [node.name or node.role for node in view.nodes] == ["window", "Sheet", "row", "A1", "row", "A9"]
    assert not any("offscreen" in node.states for node in view.nodes)


def test_a_web_page_keeps_its_rows_and_texts_and_ends_at_the_toolbar():
    rows = "".join(element("table-row", inside=element("table-cell", name)) for name in ("one", "two"))
    page = element("table", inside=rows) + element("section", inside="Hello")
    page += element("link", "Scrolled up", box=(0, -50, 10, 10))
    view = read_tree(ROOT.format(element("frame", inside=element("document-web", inside=page), box=(0, -80, 99, 200))))
    assert [node.role for node in view.nodes if node.role in ("table", "row", "cell")] == [
        "table",
        *["row", "cell"] * 2,
    ]
    assert named(view, "Hello").role == "text"
    assert "offscreen" in named(view, "Scrolled up").states


def test_what_lies_under_a_modeless_dialog_is_blocked():
    buttons = element("push-button", "Under", box=(0, 0, 10, 10)) + element("push-button", "Free", box=(90, 0, 10, 10))
    windows = element("frame", inside=buttons) + element("dialog", "Find", box=(0, 0, 50, 50), states=["active"])
    view = read_tree(ROOT.format(f"<application>{windows}</application>"))
    assert [node.name for node in view.nodes if node.role == "button" and "blocked" in node.states] == ["Under"]
