"""Variables and splicing, which need no screen."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tandem_core.plan import substitute
from tandem_steps.parser import parse
from tandem_workflow.splice import comment, splice
from tandem_workflow.variables import AS_VALUE, Variables


@pytest.mark.parametrize(
    ("values", "text", "restored"),
    [
        ({"name": "Ada"}, "Ada, not Adam", "{{name}}, not Adam"),
        ({"first": "Ada", "full": "Ada King"}, "Ada King", "{{full}}"),
        ({"name": "李雷"}, "欢迎李雷加入", "欢迎{{name}}加入"),
        ({"id": "1042"}, "1042, 11042 and 1042.5", "{{id}}, 11042 and 1042.5"),
        ({"name": "name"}, "{{name}}", "{{name}}"),
        ({"note": ""}, "text", "text"),
        ({"mail": "a+b@x.org"}, "to a+b@x.org.", "to {{mail}}."),
    ],
)
def test_whole_values_become_placeholders(values, text, restored):
    assert Variables(values).restore(text) == restored


def test_a_short_value_inside_other_text_is_a_coincidence_once_it_has_a_use():
    assert Variables({"count": "2"}, known={"count": [AS_VALUE]}).restore("Flat 2") == "Flat 2"
    unsure = Variables({"count": "2"})
    assert unsure.restore("Flat 2") == "Flat {{count}}"
    assert unsure.doubts


def test_equal_values_are_told_apart_by_the_label():
    variables = Variables({"adults": "2", "children": "2"})
    assert variables.restore("2", near="Number of children") == "{{children}}"
    assert not variables.doubts
    variables.restore("2", near="Pets")
    assert variables.doubts


@given(st.dictionaries(st.sampled_from("xyz"), st.text("ab1 .\\中", max_size=4)), st.text("ab1 .\\中", max_size=12))
def test_the_same_values_give_the_same_text_back(values, text):
    assert substitute(Variables(values).restore(text), values) == text


@given(st.text())
def test_a_comment_is_never_a_step(text):
    assert parse(comment(text)) == ()


@pytest.mark.parametrize(
    ("text", "place", "new", "result"),
    [
        ("click A\nclick A\n", 1, ["click B"], "click A\nclick B\n"),
        ("  click A  # why", 0, ["click B", "click C"], "  click B\n  click C  # why"),
        ("点击 保存；点击 确定", 0, ["click B"], "click B；点击 确定"),
        ("click A", 0, [], "# Not needed: click A"),
        ("click A; click B", 0, [], "# Before a repair: click A; click B\nclick B"),
        ("press Tab twice", 1, ["click B"], "# Before a repair: press Tab twice\npress Tab\nclick B"),
        ("click  A; click B", 0, ["click C"], "# Before a repair: click A; click B\nclick C\nclick B"),
    ],
)
def test_only_the_failed_step_is_replaced(text, place, new, result):
    assert splice(text, parse(text), {place: (new, False, [])}, ()) == result


@pytest.mark.parametrize(
    ("instruction", "value", "text", "place", "restored"),
    [
        ("Invite {{x}}", "Carol", "Delete Carol", "label", "Delete {{x}}"),
        ("Move it to {{x}}", "Legal", "Legal notice", "label", "Legal notice"),
        ("Move it to {{x}}", "Legal", "Legal", "fixture", "Legal"),
        ("Take the {{x}} plan", "Team", "Add to team", "label", "Add to team"),
        ("Take the {{x}} plan", "Team", "Team", "record", "{{x}}"),
        ("Answer {{x}}", "Yes", "Yes", "label", "Yes"),
        ('Go to {{x}} and note "Paris is far"', "Paris", "Paris is far", "typed", "Paris is far"),
        ("Greet Ada", "Ada", "Hello Ada", "typed", "Hello {{x}}"),
        ("Find {{x}}", "Ada King", "https://a.org/find?q=Ada+King", "address", "https://a.org/find?q={{x}}"),
        ("Find {{x}}", "acme", "https://acme.org/acme", "address", "https://acme.org/{{x}}"),
        ("Make her {{x}}", "Admin", "She is now an Admin", "message", "She is now an {{x}}"),
        ("Take the {{x}} plan", "Team", "Team member added", "message", "Team member added"),
    ],
)
def test_a_value_that_the_run_typed_may_stand_elsewhere_by_chance(instruction, value, text, place, restored):
    assert Variables({"x": value}, instruction, {"x": [AS_VALUE]}).restore(text, place) == restored
