"""Rules about names and labels that few pages call for, each with the case that it exists for."""

import pytest

from tandem_actions.words import acts, names, tone
from tandem_actions.words.names import Fit


@pytest.mark.parametrize(
    ("text", "name", "fit"),
    [
        # If such a row were missed, another Carol's row would seem to be the only one.
        ("Dr. Carol Smith", "Carol", Fit.SHORT),
        ("Carol van Dijk", "Carol", Fit.SHORT),
        ("Dr. Carol Smith", "Carol Smith", Fit.REMARKED),
        ("CS Carol Smith", "Carol Smith", Fit.REMARKED),
        ("3. Groceries", "Groceries", Fit.REMARKED),
        ("Customer: Acme", "Acme", Fit.REMARKED),
        ("Acme · Paid", "Acme", Fit.REMARKED),
        ("Pro ($9/mo)", "Pro", Fit.REMARKED),
        ("INV-10 (paid)", "INV-10", Fit.REMARKED),
        ("#17 (open)", "#17", Fit.REMARKED),
        ("Order 17", "17", Fit.WHOLE),
        ("Backup: prod-db", "prod-db", Fit.NONE),
        ("Carol Smith (old)", "Carol", Fit.NONE),
    ],
)
def test_what_may_stand_beside_a_name(text, name, fit):
    assert names.fit(text, name) == fit


def test_a_count_may_say_what_it_counts():
    assert names.undecorated("Inbox (3 unread)") == "Inbox"


def test_a_fields_further_words_are_not_taken_for_a_hint():
    assert "contact" in names.further_words(names.without_hint("Company Name of your contact"), "Company")


@pytest.mark.parametrize(
    ("label", "expected"), [("Delete history", {"delete"}), ("Send history", set()), ("结算", {"pay"})]
)
def test_costly_acts(label, expected):
    assert acts.named_by(label) == expected


@pytest.mark.parametrize(("text", "succeeded"), [("Saved with no errors", True), ("名称已存在", False)])
def test_a_success_may_have_the_words_of_a_complaint(text, succeeded):
    assert tone.has_a_complaint(text)
    assert tone.reports_success(text) == succeeded
