import json

import pytest

from tandem_agents.consultation import PARTS
from tandem_agents.host import handle
from tandem_agents.options import AgentsOptions
from tandem_agents.rescue import ANNOUNCEMENT, NOT_THE_USER, Watch, advise

OPTIONS, MINUTE = AgentsOptions(), 60


def busy(calls=15, request="Mend the build."):
    watch = Watch("s", 0.0, request)
    for number in range(calls):
        watch.note(f"step {number}.\nmore", "fine", failed=False)
    return watch


def test_it_takes_both_calls_and_minutes():
    assert not busy(14).fire(OPTIONS, 99 * MINUTE)
    assert not busy(99).fire(OPTIONS, 9 * MINUTE)
    assert not busy().fire(AgentsOptions(rescue=False), 10 * MINUTE)
    assert busy().fire(OPTIONS, 10 * MINUTE)


def test_cooldown_and_cap():
    watch, fired = busy(), []
    for minute in range(200):
        if watch.fire(OPTIONS, minute * MINUTE):
            fired.append(minute)
            watch.answer(watch.rescues, "advice")
    assert fired == [10, 30, 50]


@pytest.mark.parametrize(("minute", "expected"), [(40, "advice"), (41, "")])
def test_advice_is_given_once_and_expires(minute, expected):
    watch = busy()
    watch.fire(OPTIONS, 10 * MINUTE)
    watch.answer(1, "advice")
    assert [watch.take(OPTIONS, minute * MINUTE) for _ in range(2)] == [expected, ""]


def test_advice_for_an_earlier_request_is_dropped():
    watch = busy()
    watch.fire(OPTIONS, 10 * MINUTE)
    watch.hear("Something else.", 11 * MINUTE)
    watch.answer(1, "advice")
    assert watch.take(OPTIONS, 12 * MINUTE) == ""


def test_a_consultation_that_was_killed_says_so():
    watch = busy()
    watch.fire(OPTIONS, 10 * MINUTE)
    assert watch.take(OPTIONS, 11 * MINUTE) == ""
    assert "no conclusion" in watch.take(OPTIONS, 20 * MINUTE)


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (f"echo '{json.dumps(dict.fromkeys(PARTS, 'NO_STUCK'))}'", "sees progress"),
        (f"echo '{json.dumps(dict.fromkeys(PARTS, 'Read the log.'))}'", "conclusion: Read the log."),
        ("true", "no conclusion (empty_response"),
    ],
)
def test_advice_is_about_the_last_30_steps_and_not_from_the_user(office, script, expected):
    advice = advise(office.team, busy(40, f"DO: {script}"))
    assert advice.startswith(NOT_THE_USER)
    assert expected in advice
    assert [n for n in range(40) if f"step {n}. -> fine" in office.prompts[0]] == list(range(10, 40))


def test_through_a_hosts_hooks(office, cli, eventually):
    office.set(rescue_after_calls=2, rescue_after_minutes=0)
    call = {"hook_event_name": "PostToolUse", "session_id": "s", "tool_name": "Bash", "tool_input": {"command": "make"}}
    handle(office.team, {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "Mend the build."})
    assert handle(office.team, call | {"hook_event_name": "PostToolUseFailure", "error": "No rule"}) == {}
    announced = cli("agents", "hook", "--config", office.config, input=json.dumps(call))
    assert json.loads(announced.stdout)["hookSpecificOutput"]["additionalContext"] == ANNOUNCEMENT
    advice = eventually(lambda: handle(office.team, call))["hookSpecificOutput"]["additionalContext"]
    assert "conclusion: Sound." in advice
    (prompt,) = office.prompts
    assert "Mend the build." in prompt
    assert "Bash: make -> FAILED: No rule" in prompt
