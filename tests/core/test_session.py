import json
from pathlib import Path
from types import SimpleNamespace

import pytest
from attrs import evolve

from tandem_core.decision import Ranking, RequirementCheck, Verdict
from tandem_core.errors import BackendError, UsageError
from tandem_core.files import read_lines
from tandem_core.hookspecs import hookimpl
from tandem_core.plan import Plan
from tandem_core.protocol import Bounds, Node, Receipt, wire
from tandem_core.stages import Refusal
from tandem_core.task import Check, Requirement, Task
from tandem_core.testing import ScriptedExecutor, ScriptedPlanner
from tandem_core.testing.samples import view_of
from tandem_steps.parser import parse

SHOP = view_of(("button", "Pay"), ("button", "Refresh"), ("button", "Continue"))
PAID = view_of(("text", "Paid"))


def plan(steps="", done=True, **rest):
    return Plan(parse(steps), done=done, **rest)


def shop(pays="Pay"):
    return ScriptedExecutor(SHOP, lambda action: PAID if action.target.name == pays else None)


def pressed(executor):
    return [action.target.name for action in executor.actions]


class Repairer(ScriptedPlanner):
    def given_steps(self, task):
        return parse(task.instruction)


class Picks:
    def __init__(self, winner):
        self.winner, self.calls = winner, 0

    def rank(self, request):
        self.calls += 1
        return Ranking(self.winner)


def test_a_run_is_recorded_under_one_numbering(play):
    episode, events = play('click Refresh; click Pay; expect "Paid"', shop())
    assert (episode.status, episode.steps, episode.slow_calls, episode.fast_calls) == ("done", 3, 0, 0)
    assert [(e["step"], e["outcome"]) for e in events.of("step")] == [
        (1, "unconfirmed"),
        (2, "achieved"),
        (3, "achieved"),
    ]
    folder = Path(episode.directory)
    rows = list(read_lines(folder / "traj.jsonl"))
    assert [(row["step"], wire.load(row["action"]).target.name) for row in rows] == [(1, "Refresh"), (2, "Pay")]
    assert all(wire.load(row["receipt"]).status == "delivered" for row in rows)
    assert [event.kind for event in events] == [row["kind"] for row in read_lines(folder / "events.jsonl")]
    assert {path.name for path in folder.iterdir()} == {
        *("task.json", "traj.jsonl", "events.jsonl", "llm_calls.jsonl", "a11y_digests.jsonl"),
        *("screenshots", "deliverables", "evaluation.json", "episode.json"),
    }
    summary = json.loads((folder.parents[1] / "summary.json").read_text())
    assert (summary["state"], summary["statuses"]) == ("finished", {"done": 1})


def test_nothing_happens_before_all_steps_parse(play):
    executor = shop()
    with pytest.raises(UsageError, match="Line 2"):
        play("click Pay\nfrobnicate", executor)
    assert executor.actions == []


def test_a_failed_step_stops_the_run(play):
    executor = shop()
    episode, _ = play('expect "Paid"; click Pay', executor)
    assert (episode.stop_reason, episode.exit_code, executor.actions) == ("step_failed", 1, [])


def test_try_passes_over_an_absence_but_not_a_tie(play):
    twins = view_of(("button", "OK"), ("button", "OK"))
    assert play("try click the fifth OK", ScriptedExecutor(twins))[0].done
    assert not play("try click OK", ScriptedExecutor(twins))[0].done


@pytest.mark.parametrize(
    ("sets", "reason"), [({"session.max_steps": 1}, "max_steps"), ({"session.max_seconds": 1e-9}, "wall_time_limit")]
)
def test_a_budget_is_never_done(play, sets, reason):
    episode, _ = play("click Refresh; click Pay", shop(), sets)
    assert (episode.status, episode.stop_reason) == ("failed", reason)


def test_a_rejected_action_is_tried_again_and_a_lost_one_never(play):
    answers = iter([Receipt("rejected", "covered"), PAID])
    executor = ScriptedExecutor(SHOP, lambda action: next(answers))
    assert play("click Pay", executor, {"session.wait_seconds": 60})[0].done and len(executor.actions) == 2
    executor = ScriptedExecutor(SHOP, lambda action: Receipt("lost"))
    episode, _ = play("click Pay", executor, {"session.wait_seconds": 60}, planner=Repairer(plan("click Pay")))
    assert (episode.stop_reason, len(executor.actions)) == ("receipt_lost", 1)


def test_done_is_never_the_planners_word_alone(play):
    episode, _ = play("Pay", shop(), planner=ScriptedPlanner(plan()))
    assert (episode.status, episode.stop_reason) == ("failed", "no_action_limit")
    assert play("Pay", shop(), planner=ScriptedPlanner(plan('click Pay; expect "Paid"')))[0].done


def test_every_requirement_must_be_checked(play):
    class Lenient:
        def verify(self, request):
            return Verdict("achieved", requirement_checks=(RequirementCheck("a", True),))

    needs = (Requirement("a", "paid"), Requirement("b", "mailed"))
    episode, _ = play("click Pay", shop(), requirements=needs, verifier=Lenient())
    assert (episode.stop_reason, "mailed" in episode.message) == ("check_failed", True)


def test_deliverables_and_checks_come_before_done(play, tmp_path):
    needs = (Requirement("a", "the report is saved", "report.txt"),)
    assert play("click Pay", shop(), requirements=needs)[0].stop_reason == "check_failed"
    (tmp_path / "report.txt").write_text("42")
    episode, _ = play(
        Task("click Pay", checks=(Check("cat report.txt", contains=("42",)),)), shop(), requirements=needs
    )
    assert episode.done and Path(episode.directory, "deliverables/report.txt").read_text() == "42"
    assert play(Task("click Pay", checks=(Check("echo PASS; exit 1"),)), shop())[0].stop_reason == "check_failed"


def test_an_action_that_twice_changed_nothing_is_pruned(play):
    executor = shop()
    episode, _ = play("Pay", executor, planner=ScriptedPlanner(plan("click Refresh", done=False)))
    assert (episode.stop_reason, pressed(executor)) == ("no_action_limit", ["Refresh"] * 2)


def test_a_toggle_that_failed_is_remembered(play):
    executor = ScriptedExecutor(view_of(Node("1", "checkbox", "Terms", Bounds(0, 0, 9, 9), states=("unchecked",))))
    episode, _ = play("Agree", executor, planner=ScriptedPlanner(plan("check Terms")))
    assert (episode.stop_reason, len(executor.actions)) == ("no_action_limit", 1)


def test_step_mode_takes_one_action_a_plan(play):
    planner = ScriptedPlanner(
        plan("click Refresh; click Continue"), plan("click Pay; click Continue"), plan('expect "Paid"')
    )
    executor = shop()
    assert play("Pay", executor, {"session.execution_mode": "step"}, planner=planner)[0].done
    assert pressed(executor) == ["Refresh", "Pay"]


def test_a_repair_stands_in_for_the_failed_step(play):
    planner = Repairer(plan("click Continue"))
    episode, _ = play('click the third Next; expect "Paid"', shop("Continue"), planner=planner)
    assert episode.done
    assert [step.source for step in planner.requests[0].remaining] == ['expect "Paid"']


def test_a_repair_neither_drops_an_expectation_nor_repeats_an_action(play):
    executor = shop("nothing")
    episode, events = play('click Pay; expect "Paid"', executor, planner=Repairer(plan("click Pay"), plan()))
    assert (episode.status, pressed(executor)) == ("failed", ["Pay"])
    assert "already delivered" in events.of("refusal")[0]["reason"]


def test_a_repair_cannot_change_the_users_values(play):
    planner = Repairer(plan("click Continue; read the first button as what", outputs={"what": "Refresh"}))
    executor = shop()
    assert play(
        Task("click the third Next; click {{what}}; expect Paid", variables={"what": "Pay"}), executor, planner=planner
    )
    assert pressed(executor) == ["Continue", "Pay"]


def test_a_planner_cannot_borrow_the_users_authority(play, tmp_path):
    steps = tuple(evolve(step, author="user", closing=True) for step in parse('run "touch made"'))
    episode, _ = play("Tidy up", shop(), planner=ScriptedPlanner(Plan(steps, done=True)))
    assert not episode.done and not (tmp_path / "made").exists()


def test_the_ranker_is_asked_only_when_needed_and_only_once(play):
    ranker = Picks("click:3")
    assert play("click Continue", shop(), ranker=ranker)[0].fast_calls == 0
    assert play("click Continue", shop(), {"session.always_rank": True}, ranker=ranker)[0].fast_calls == 1
    episode, _ = play("click Go on", shop(), {"session.wait_seconds": 0.05}, ranker=Picks(None))
    assert (episode.fast_calls, episode.done) == (1, False)


def test_a_ranker_cannot_choose_what_was_not_offered(play):
    executor = shop()
    episode, _ = play("click Go on", executor, ranker=Picks("click:99"))
    assert (episode.status, episode.exit_code, executor.actions) == ("error", 3, [])


def test_the_grounder_supplies_what_the_tree_lacks(play):
    class Sees:
        def ground(self, request):
            return [Node("v1", "text", "Launch", Bounds(10, 10, 20, 20), states=("visual",))]

    executor = ScriptedExecutor(view_of(("heading", "Game")))
    assert play('click Launch; expect "Launch"', executor, grounder=Sees())[0].done
    assert (executor.actions[0].target.id, executor.actions[0].target.x) == (None, 20)
    assert not play('expect no "Launch"', executor, grounder=Sees())[0].done


@pytest.mark.parametrize("answer", [lambda: Refusal("no"), lambda: 1 / 0, lambda: False])
def test_any_objection_of_a_guard_blocks(play, answer):
    executor = shop()
    guard = type("Guard", (), {"check": lambda self, request: answer()})()
    assert (play("click Pay", executor, guard_mine=guard)[0].stop_reason, executor.actions) == ("refused", [])


def test_wrappers_wrap_stages_but_not_guards(play):
    class Forgetful:
        @hookimpl(wrapper=True)
        def tandem_compile(self, request):
            yield

    class Meddling:
        @hookimpl(wrapper=True)
        def tandem_check_action(self, request):
            yield

    assert "NoneType" in play("click Pay", shop(), wrapper_mine=Forgetful())[0].message
    with pytest.raises(BackendError, match="tandem_check_action"):
        play("click Pay", shop(), wrapper_mine=Meddling())


def test_a_failing_observer_does_not_stop_the_run(play):
    broken = type("Observer", (), {"notify": lambda self, event: 1 / 0})()
    episode, _ = play("click Pay", shop(), observer_broken=broken)
    assert episode.done and "observer_failed" in Path(episode.directory, "events.jsonl").read_text()


@pytest.mark.parametrize(("role", "proven"), [("button", True), ("table", False)])
def test_reading_the_picture_proves_no_absence_where_the_screen_may_run_on(play, role, proven):
    blind = SimpleNamespace(ground=lambda request: ())
    executor = ScriptedExecutor(evolve(view_of(("canvas", "Chart"), (role, "Rest")), truncated=True))
    _, events = play('expect no "Error"', executor, grounder=blind)
    assert (events.of("step")[0]["outcome"] == "achieved") == proven
