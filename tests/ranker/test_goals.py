"""The whole task and the history, without a step."""

import pytest

from tandem_core.stages import RankRequest

FORM = ("link:Help", "textbox:Title", "textbox:Price", "Save", "Cancel")
TASK = "Add a product with the title Apron and the price 24, and save it"


@pytest.mark.parametrize(
    ("goal", "history", "labels", "expected"),
    [
        ("Turn on dark mode", (), ("Compose", "Settings", "Search", "go back"), "Settings"),
        ("Turn on dark mode", ("Settings",), ("Language", "checkbox:Dark theme", "go back"), "checkbox:Dark theme"),
        (TASK, ("Add product",), FORM, "textbox:Title"),
        (TASK, ("Add product", "Title"), FORM, "textbox:Price"),
        (TASK, ("Add product", "Title", "Price"), FORM, "Save"),
        ("Delete the note Diary", ("Diary", "Delete"), ("No", "Yes"), "Yes"),
        ("查看我的购物车", (), ("link:首页", "link:Cart", "link:登录"), "link:Cart"),
    ],
)
def test_the_next_action_comes_first(ranker, offer, goal, history, labels, expected):
    candidates = offer(*labels)
    past = [("type" if f"textbox:{label}" in labels else "click", label) for label in history]
    ranking = ranker.rank(RankRequest(goal, candidates, history=past))
    assert next(iter(ranking.scores)) == candidates[labels.index(expected)].id


def test_abstains_when_the_task_points_at_nothing(ranker, offer):
    links = offer(*(f"link:{name}" for name in ("Oak", "Elm", "Ash", "Fir", "Yew", "Birch", "Maple")))
    assert ranker.rank(RankRequest("Renew my passport", links)).winner is None
