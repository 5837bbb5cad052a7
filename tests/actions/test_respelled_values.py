import pytest

from tandem_actions.words.spelled import is_respelling


@pytest.mark.parametrize(
    ("shown", "typed"),
    [
        ("Jan 7, 2031", "2031-01-07"),
        ("07/01/31", "2031-01-07"),
        ("Dienstag, 7. Januar 2031", "2031-01-07"),
        ("2031年1月7日", "1/7/2031"),
        ("Jan 7, 2031 2:30 PM", "2031-01-07 14:30"),
        ("2:30 p.m.", "14:30:00"),
        ("14:00", "2pm"),
        ("1.234,50 €", "1,234.50"),
        ("1.234.567", "1,234,567"),
    ],
)
def test_a_field_may_write_a_value_in_its_own_way(shown, typed):
    assert is_respelling(shown, typed)


@pytest.mark.parametrize(
    ("shown", "typed"),
    [
        ("Jul 1, 2031", "2031-01-07"),
        ("2031-07-01", "2031-01-07"),
        ("Jan 7, 1931", "2031-01-07"),
        ("Jan 7, 2031 2:30 AM", "2031-01-07 14:30"),
        ("14:30", "14:30:15"),
        ("$1,134.50", "1,234.50"),
        ("555-223-4567", "555-123-4567"),
        ("Room 2 floor 1 desk 3", "Room 1 floor 2 desk 3"),
    ],
)
def test_another_value_with_like_figures_is_not_the_one_typed(shown, typed):
    assert not is_respelling(shown, typed)
