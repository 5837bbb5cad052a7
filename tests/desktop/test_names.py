import pytest
from hypothesis import given
from hypothesis import strategies as st

from tandem_desktop import keys, roles
from tandem_desktop.cells import all_in_view, cell_name, cell_position, same_entry


@given(st.tuples(st.integers(0, 1_048_575), st.integers(0, 16_383)))
def test_a_cell_name_leads_back_to_its_cell(position):
    assert cell_position(cell_name(position)) == cell_position(f"cell {cell_name(position).lower()}") == position


@pytest.mark.parametrize(("words", "position"), [("AA1", (0, 26)), ("$C$5", (4, 2)), ("Sheet1", None), ("A0", None)])
def test_cell_names(words, position):
    assert cell_position(words) == position


@given(st.text(st.characters(exclude_categories=["Cc", "Cs"])))
def test_every_printable_character_has_its_own_keysym(text):
    assert "".join(chr(symbol & 0xFFFFFF) for symbol in keys.text_keysyms(text)) == text


def test_line_breaks_and_chords():
    assert keys.text_keysyms("\r\n\r\n") == [keys.keysym("Enter")] * 2
    assert keys.chord_keysyms(("Control", "S")) == [0xFFE3, ord("s")]
    assert keys.chord_keysyms(("S",)) == [ord("S")]


def test_roles_and_states():
    assert set(roles.ARIA_ROLES) - set(roles.ROLE_NAMES) == {"button"}  # The newer name of push-button
    assert [roles.role_name(number) for number in (43, 54, 9999)] == ["push-button", "status-bar", "unknown"]
    assert roles.node_states("check-box", roles.state_names(1 << 8)) == ("unchecked",)
    assert roles.node_states("password-text", {"editable"}) == ("disabled", "editable", "password")


@pytest.mark.parametrize(
    ("typed", "kept", "same"),
    [
        ("=sum(a2; b2)", "=SUM(A2,B2)", True),
        ("2026-03-01", "03/01/2026", True),
        ("3/1/2026", "03/01/2026", True),
        ("9:30", "09:30:00 AM", True),
        ("=SUM(A2", "=SUM(A2:B2)", False),
        ("1/3/2026", "03/01/2026", False),
        ("1/2", "01/02/2027", False),
        ("007", "7", False),
    ],
)
def test_calc_may_respell_an_entry_but_not_change_it(typed, kept, same):
    assert same_entry(typed, kept) is same


@pytest.mark.parametrize(
    ("rows", "filled", "frozen", "whole"),
    [
        ((0, 1, 2), (1, 1), False, True),
        ((0, 1, 2), (2, 0), False, False),
        ((0, 1, 2), (0, 2), False, False),
        ((1, 2, 3), (1, 1), False, False),
        ((0, 8, 9), (0, 0), False, True),
        ((0, 8, 9), (0, 0), True, False),
    ],
)
def test_a_sheet_is_whole_only_if_its_data_stops_short_of_the_views_edges(rows, filled, frozen, whole):
    texts = {(row, column): "" for row in rows for column in range(3)}
    assert all_in_view(texts | {filled: "x"}, frozen) is whole
