"""The user's own steps, with a slow model at hand."""

import pytest

from tandem_core.context import Context
from tandem_core.errors import UsageError
from tandem_core.task import Check, Task
from tandem_llm.given import given_steps

STEPS = 'click Select in the row of Attic\ntype "Ada" into Guest\nclick {}\nexpect "Booked Attic for Ada"'
ACHIEVED = {"outcome": "achieved", "evidence": "It is booked."}


@pytest.mark.parametrize(
    ("instruction", "is_steps"),
    [
        ('click Save; expect "Saved"', True),
        ('expect "Saved"', True),
        ("read Total as total", True),
        ('1. Click Save.\n2. Wait for "Saved".', True),
        ("click the cheapest room", False),
        ("Open the newest invoice; click the largest item", False),
        ("Wait for the export to finish", False),
        ("Read the newest message", False),
        ('Book a room; expect "Booked"', False),
    ],
)
def test_only_what_plainly_is_steps_runs_as_steps(instruction, is_steps):
    assert bool(given_steps(Task(instruction), Context())) == is_steps


def test_the_form_overrules_the_look_of_the_text():
    assert given_steps(Task("click Save", form="steps"), Context())
    assert not given_steps(Task('expect "Saved"', form="text"), Context())
    with pytest.raises(UsageError):
        given_steps(Task("Book a room", form="steps"), Context())


@pytest.mark.parametrize("mode", ["stage", "step"])
def test_steps_that_pass_make_no_call(run, scripted, mode):
    steps = "click Idle\n" + STEPS.format("Reserve")
    episode = run(steps, scripted(), sets={"session.execution_mode": mode}, plugins=["requirements=llm"])
    assert (episode.done, episode.slow_calls) == (True, 0)


def test_a_failed_step_is_replaced_and_the_replacement_checked(run, scripted):
    model = scripted({"steps": ["click Reserve"], "done": True}, ACHIEVED)
    episode = run(STEPS.format("Zebra crossing"), model)
    assert (episode.done, episode.steps, model.purposes) == (True, 5, ["plan", "verify"])
    assert "The step to repair: click Zebra crossing" in model.prompts[0]


def test_a_repair_cannot_talk_an_expectation_away(run, scripted):
    model = scripted(*[{"done": True}] * 5)
    episode = run('click Idle\nexpect "Booked"', model)
    assert (episode.done, set(model.purposes)) == (False, {"plan"})


def test_a_repair_that_the_verdict_rejects_ends_the_run(run, scripted):
    model = scripted({"done": True}, {"outcome": "unfinished", "evidence": "It was skipped.", "steps": ["click Idle"]})
    episode = run("click Zebra crossing", model, form="steps")
    assert (episode.done, episode.steps) == (False, 1)
    assert "It was skipped." in episode.message


def test_giving_up_names_the_step_that_failed(run, scripted):
    episode = run("click Zebra crossing", scripted({"infeasible": "Nothing like it."}), form="steps")
    assert episode.stop_reason == "step_failed"
    assert "click Zebra crossing" in episode.message
    assert "Nothing like it." in episode.message


def test_a_check_that_fails_after_the_steps_is_not_the_models_to_fix(run, scripted):
    episode = run("click Idle", scripted(), form="steps", checks=(Check("false"),))
    assert (episode.stop_reason, episode.slow_calls) == ("check_failed", 0)
