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


def test_a_form_that_the_browser_held_back_is_not_done_on_the_models_word(run, scripted, serve):
    url = serve("<form><label>Guest <input required></label><button>Reserve</button></form>")
    episode = run("click Zebra", scripted({"steps": ["click Reserve"], "done": True}, ACHIEVED), url=url, form="steps")
    assert not episode.done
    assert "the form was not sent" in episode.message


def test_the_verdict_sees_a_repair_however_many_steps_followed(run, scripted):
    model = scripted({"steps": ["hover Idle"], "done": True}, ACHIEVED)
    run('expect "Rooms"\n' * 150 + "click Zebra crossing\n" + 'expect "Rooms"\n' * 300, model)
    verdict = model.prompts[1]
    assert len(verdict) <= 7500
    for line in ("151. click Zebra crossing -> FAILED", "152. hover Idle", '452. expect "Rooms"'):
        assert line in verdict


COUNTING = """<label>Guest <input></label><button onclick="sent.textContent++">Reserve</button>
<p>Sent: <output id=sent aria-label=Count>0</output>"""


@pytest.mark.parametrize(
    "hasty",
    [['type "Ada" into Guest', 'click the "reserve" button', 'expect "Sent"'], ['click "Book" | "Reserve"']],
)
def test_a_repair_does_not_take_the_users_next_step_as_well(run, scripted, serve, hasty):
    model = scripted({"steps": hasty, "done": True}, {"steps": ['type "Ada" into Guest'], "done": True}, ACHIEVED)
    episode = run('type "Ada" into Zebra\nclick Reserve\nread Count as count', model, url=serve(COUNTING))
    assert (episode.done, episode.outputs) == (True, {"count": "1"})


@pytest.mark.parametrize(
    ("failing", "repair"),
    [("click Zebra", ["click Reserve"]), ('type "Ada" into Zebra', ["click Reserve", 'type "Ada" into Guest'])],
)
def test_a_repair_may_need_the_button_that_the_next_step_clicks(run, scripted, serve, failing, repair):
    model = scripted({"steps": repair, "done": True}, ACHIEVED)
    assert run(f"{failing}\nclick Reserve\nread Count as count", model, url=serve(COUNTING)).outputs == {"count": "2"}


def test_a_run_stops_if_its_repair_has_already_taken_the_next_step(run, scripted, serve, browser):
    hasty = {"steps": ['type "Ada" into Guest', "click Reserve"], "done": False}
    model = scripted(hasty, {"done": True}, {"infeasible": "It is sent already."})
    assert not run('type "Ada" into Zebra\nclick Reserve', model, url=serve(COUNTING), form="steps").done
    assert browser.evaluate("sent.textContent") == "1"
