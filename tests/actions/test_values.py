import pytest

from tandem_actions.words.text import holds


@pytest.mark.parametrize(
    ("shown", "typed", "same"),
    [
        ("(555) 123-4567", "5551234567", True),
        ("020 7946 0958", "0207-946-0958", True),
        ("12 / 25", "1225", True),
        ("M11AE", "m1 1ae", True),
        ("5551234", "555-1234", True),
        ("12", "1/2", False),
        ("15", "1-5", False),
        ("11/1/2031", "1/11/2031", False),
        ("2031-1-11", "2031-11-1", False),
    ],
)
def test_a_field_may_group_digits_but_not_change_what_they_mean(shown, typed, same):
    assert holds(shown, typed) == same
