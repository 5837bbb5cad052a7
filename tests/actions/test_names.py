import pytest

from tandem_actions.words.text import stands_apart


@pytest.mark.parametrize(
    ("text", "name", "apart"),
    [
        ("Owner: Ann Lee (away)", "Ann Lee", True),
        ("Invited by Ann Lee today", "ann lee", True),
        ("姓名：张三", "张三", True),
        ("Mary Ann Lee", "Ann Lee", False),
        ("Ann Lee Jr", "Ann Lee", False),
        ("Plan 2", "Plan", False),
        ("张三丰", "张三", False),
        ("bob.ann@x.org", "ann@x.org", False),
        ("Invoice INV-10", "INV-10", True),
        ("Sean O’Neil (away)", "Sean O'Neil", True),
        ("INV-10-B", "INV-10", False),
    ],
)
def test_a_name_is_not_part_of_a_longer_one(text, name, apart):
    assert stands_apart(text, name) == apart
