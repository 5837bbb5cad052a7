"""Comparing numbers, dates and texts."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tandem_actions.words.quantities import Undecided, notations_of
from tandem_verbs.relations import Relation, is_so

IS, MORE, LESS = Relation.IS, Relation.MORE, Relation.LESS


@pytest.mark.parametrize(
    ("value", "relation", "operand", "expected"),
    [
        ("$1,200.50", MORE, "999", True),
        ("1,200", MORE, "999", True),
        ("1.200,50 €", MORE, "1200", True),
        ("1 200,5", LESS, "1201", True),
        ("(45.00)", LESS, "0", True),
        ("-$5", LESS, "0", True),
        ("USD 12", Relation.AT_LEAST, "12", True),
        ("12 items", MORE, "9", True),
        ("9", MORE, "10", False),
        ("", LESS, "5", False),
        ("—", MORE, "2031-01-01", False),
        ("Jan. 7, 2031, 2:30 p.m.", LESS, "2031-01-08", True),
        ("Jan. 7, 2031, noon", LESS, "2031-01-07 13:00", True),
        ("2031-01-07 23:00", MORE, "2031-01-07", False),
        ("2031年3月4日", IS, "4 March 2031", True),
        ("03/04/2031", LESS, "2032-01-01", True),
        ("25/04/2031", MORE, "2031-04-24", True),
        ("2001-01-01", LESS, "today", True),
        ("$5.00", IS, "5", True),
        ("007", IS, "7", False),
        ("● Overdue", IS, "overdue", True),
        ("Partly paid", IS, "Paid", False),
        ("Not paid", Relation.HAS, "paid", False),
        ("-", IS, "", True),
    ],
)
def test_what_can_be_decided(value, relation, operand, expected):
    assert is_so(value, relation, operand) is expected


@pytest.mark.parametrize(
    ("value", "operand", "reason"),
    [
        ("03/04/2031", "2031-03-20", "may mean 2031-03-04 or 2031-04-03"),
        ("2031-03-20", "03/04/2031", "may mean"),
        ("1.200 €", "5", "may mean"),
        ("3/4/31", "2031-01-01", "full year"),
        ("1.2k", "5", "neither"),
        ("3万", "5", "neither"),
        ("99+", "5", "neither"),
        ("INV-10", "5", "neither"),
        ("3 of 7", "5", "neither"),
        ("2 GB", "500 MB", "different units"),
        ("€5", "$4", "different units"),
        ("2031-01-01", "5", "one is a date"),
    ],
)
def test_what_cannot_be_decided(value, operand, reason):
    with pytest.raises(Undecided, match=reason):
        is_so(value, MORE, operand)


def test_the_rest_of_a_column_shows_how_it_is_written():
    assert is_so("03/04/2031", MORE, "2031-03-20", notations_of(["25/04/2031", "03/04/2031"]))
    assert not is_so("03/04/2031", MORE, "2031-03-20", notations_of(["04/25/2031"]))
    assert is_so("1.200", MORE, "5", notations_of(["17,50"]))
    with pytest.raises(Undecided):
        is_so("03/04/2031", MORE, "2031-03-20", notations_of(["25/04/2031", "04/25/2031"]))


@given(st.text("0123456789.,-/ ()$%kMar:'", max_size=12), st.sampled_from(Relation), st.sampled_from(["5", "today"]))
def test_any_text_is_compared_or_refused(value, relation, operand):
    try:
        assert is_so(value, relation, operand) in (True, False)
    except Undecided as reason:
        assert str(reason)


@given(st.integers(-(10**9), 10**9), st.integers(-(10**9), 10**9))
def test_amounts_are_ordered_as_their_numbers(cents, limit):
    assert is_so(f"{cents / 100:,.2f}", MORE, f"{limit / 100:.2f}") == (cents > limit)
