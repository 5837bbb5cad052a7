"""What the session relies on from each stage. A broken promise raises AssertionError."""

import math
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from attrs import evolve

from tandem_core import config, registry, stages
from tandem_core.component import close_component
from tandem_core.context import Context
from tandem_core.convert import structure
from tandem_core.decision import Ranking, Shortlist, Verdict
from tandem_core.errors import UsageError
from tandem_core.plan import PLACEHOLDER, Phrase, Plan, Step
from tandem_core.protocol import Anchor, GuiAction, Receipt, View, WaitAction, wire
from tandem_core.screen import Screen
from tandem_core.task import Requirement, Start, Task
from tandem_core.testing import samples
from tandem_core.verbs import Verb


def check_contract(
    stage: str,
    name: str,
    options: Mapping[str, Any] | None = None,
    context: Context | None = None,
    start: Start | None = None,
) -> None:
    """Build an installed component as a run would, and hold it to its stage's contract.

    `context` can supply a scripted `slow_model`; `start` is where an executor begins.
    """
    component = registry.find(stage, name)
    context = context or Context()
    context.slow_model = context.slow_model or _NoModel()
    part = component.build(structure(dict(options or {}), component.options, stage), context)
    try:
        if stage == "executor":
            _executor(part, start or Start(), "gui" in component.routes)
        else:
            CONTRACTS[stage](part)
    finally:
        close_component(part)


class _NoModel:
    takes_images = False

    def complete(self, request: stages.ModelRequest) -> stages.ModelReply:
        raise AssertionError(
            "this component asks the slow model, so its test must script the replies: "
            'check_contract(stage, name, context=Context(slow_model=ScriptedModel("a reply")))'
        )


def check_view(view: View) -> None:
    """The rules of the tree format."""
    wire.dump(samples.observation(view))
    assert len({node.id for node in view.nodes}) == len(view.nodes), "node ids must be unique"
    path: list[str] = []
    for node in view.nodes:
        assert node.parent is None or node.parent in path, f"{node} must follow its parent or a sibling's subtree"
        path = [*path[: path.index(node.parent) + 1 if node.parent else 0], node.id]


def _model(model: stages.Model) -> None:
    assert isinstance(model.takes_images, bool), "a model says whether it takes images"
    reply = model.complete(stages.ModelRequest("plan", (stages.ChatMessage("user", 'Say "你好".'),)))
    assert isinstance(reply, stages.ModelReply) and isinstance(reply.text, str) and reply.text, "a reply has text"


def _requirements(extractor: stages.RequirementsExtractor) -> None:
    found = extractor.extract(Task("Create an account"))
    assert isinstance(found, tuple) and all(isinstance(item, Requirement) for item in found)
    assert len({item.id for item in found}) == len(found), "requirement ids must be unique"


def _planner(planner: stages.Planner) -> None:
    plan = planner.plan(stages.PlanRequest(samples.situation()))
    assert isinstance(plan, Plan) and all(isinstance(step, Step) for step in plan.action_proposals)
    assert plan.action_proposals or plan.done or plan.task_status != "in_progress", "a plan acts, finishes or gives up"


def _targets(builder: stages.TargetBuilder) -> None:
    for view in (samples.SIGN_UP, View()):
        screen = builder.targets(view)
        assert isinstance(screen, Screen) and screen.view == view
        assert [n.id for n in screen.nodes] == [n.id for n in view.nodes], "nodes keep their ids and their order"
        assert set(screen.targets) <= set(screen.nodes), "targets are among the nodes"


def _candidates(builder: stages.CandidateBuilder) -> None:
    attempt = evolve(samples.click(), chosen=())
    found = builder.candidates(stages.CandidateRequest(samples.situation(), attempt, Phrase.literal("Create account")))
    assert len({candidate.id for candidate in found}) == len(found), "candidate ids must be unique"
    assert any(candidate.target.name == "Create account" for candidate in found), "a button can be clicked"


def _focus(focuser: stages.Focuser) -> None:
    twins = samples.view_of(("button", "Delete"), ("button", "Delete"))
    for view, label in ((samples.SIGN_UP, "Create account"), (samples.SIGN_UP, "Launch"), (twins, "Delete")):
        offered = samples.candidates(view)
        attempt = evolve(samples.click(label, view), chosen=())
        shortlist = focuser.focus(stages.FocusRequest(samples.situation(view), attempt, Phrase.literal(label), offered))
        assert isinstance(shortlist, Shortlist)
        kept = {candidate.id for candidate in (*shortlist.candidates, shortlist.exact) if candidate}
        assert kept <= {candidate.id for candidate in offered}, "focus only narrows"
        assert shortlist.exact is None or label == "Create account", "only a unique match is exact"


def _ranker(ranker: stages.Ranker) -> None:
    usual = samples.rank_request()
    for offered in (usual.candidates, usual.candidates[:1], samples.candidates(operations=("click", "hover"))):
        ranking = ranker.rank(evolve(usual, candidates=offered))
        ids = {candidate.id for candidate in offered}
        assert isinstance(ranking, Ranking)
        assert ranking.winner is None or ranking.winner in ids, "the winner is one of the candidates, or None"
        assert ranking.scores.keys() <= ids and all(map(math.isfinite, ranking.scores.values()))
        assert ranking.operation_margin >= 0 and ranking.target_margin >= 0


def _grounder(grounder: stages.Grounder) -> None:
    situation = samples.situation()
    for node in grounder.ground(stages.GroundRequest(situation, "Launch")):
        assert "visual" in node.states, "a grounded node has the state `visual`"
        assert situation.screen.get(node.id) is None, "its id differs from the tree's"


def _compiler(compiler: stages.Compiler) -> None:
    attempt = samples.click()
    action = compiler.compile(stages.ActionRequest(samples.situation(), attempt)).action
    assert isinstance(action, GuiAction) and wire.dump(action)
    assert action.target and attempt.target and action.target.id == attempt.target.id, "it acts on the chosen target"


def _verifier(verifier: stages.Verifier) -> None:
    missing = evolve(samples.click(), step=Step("expect_text", 'expect "Welcome"', template="Welcome"), chosen=())
    verdict = verifier.verify(stages.VerifyRequest(samples.situation(), missing))
    assert isinstance(verdict, Verdict) and not verdict.passed, "an expectation that does not hold must not pass"


def _guard(guard: stages.Guard) -> None:
    attempt = evolve(samples.click(), action=GuiAction("click", Anchor(120, 172, "4", "button", "Create account")))
    answer = guard.check(stages.ActionRequest(samples.situation(), attempt))
    assert answer is None or (isinstance(answer, stages.Refusal) and answer.reason), "a refusal gives its reason"


def _observer(observer: stages.Observer) -> None:
    observer.notify(stages.Event("acme.unknown", 1, {"kind": "acme.unknown"}))  # Plugins add kinds of their own.


def _verb(component: Any) -> None:
    # The core has no parser of its own. The keyless planner reads steps as a run would.
    planner = registry.find("planner", config.defaults()["use"]["planner"]).build(None, Context(verbs=[component]))

    def parse(line: str) -> list[Step]:
        task = Task(line, form="steps", variables=dict.fromkeys(PLACEHOLDER.findall(line), "a value"))
        try:
            return [evolve(step, source="") for step in planner.given_steps(task)]
        except UsageError as error:
            raise AssertionError(f"a verb's examples, and what it renders, must parse. {error}") from None

    assert [step.verb for step in parse("click Save")] == ["click"], "a verb leaves other steps alone"
    for verb in component if isinstance(component, list | tuple) else [component]:
        if isinstance(verb, Verb):
            _verb_definition(verb, parse)


def _verb_definition(verb: Verb[Any], parse: Callable[[str], list[Step]]) -> None:
    assert verb.examples or not (verb.english or verb.chinese), "a verb that can be written has examples"
    has_own_steps = not verb.examples
    for example in verb.examples:
        step = parse(example)[0]
        if step.verb != verb.name:
            assert type(verb).build is not Verb.build, f"`{example}` is read as {step.verb!r}, not as {verb.name!r}"
            continue  # It stands for other verbs' steps.
        has_own_steps = True
        line = verb.render(step, _words(step.target, step.at), _words(step.destination, step.to))
        body = example[example.index(";") :] if step.block else ""  # A block's head parses only with its body.
        wanted = parse(example) if body else [step]
        assert parse(line + body) == wanted, f"`{example}` is rendered as `{line}`, which is another step"
    if not has_own_steps:
        return
    checks = type(verb).verify is not Verb.verify or type(verb).cursor is not Verb.cursor
    acts = type(verb).compile is not Verb.compile
    assert checks or not verb.traits.observes, "a verb that only looks has a `verify`"
    assert acts or verb.traits.observes or verb.traits.pauses, "a verb that acts has a `compile`"


def _words(target: Phrase | None, place: tuple[int, int] | None) -> str:
    if target is None:
        return ""
    words = f'"{target.words}"' if len(target.readings) == 1 else target.words
    return f"{words} at {place[0]}, {place[1]}" if place else words


def _wrapper(wrapper: object) -> None:
    manager = registry.new_manager()
    manager.register(wrapper)
    manager.check_pending()
    assert manager.get_hookcallers(wrapper), "a wrapper implements at least one hook"


def _executor(executor: stages.Executor, start: Start, has_screen: bool) -> None:
    executor.start(start)
    view = executor.observe()
    check_view(view)
    assert [n.id for n in executor.observe().nodes] == [n.id for n in view.nodes], "ids last while the screen does"
    assert isinstance(executor.execute(WaitAction(0.01)), Receipt)
    if has_screen:
        receipt = executor.execute(GuiAction("click", Anchor(5, 5, "no-such-id", "button", "Gone")))
        assert wire.dump(receipt) and receipt.status in ("rejected", "failed"), "a vanished target is not clicked"
    with tempfile.TemporaryDirectory() as folder:
        path = executor.screenshot(Path(folder, "frame"), ())
        assert path is None or path.stat().st_size, "a screenshot is a file"
    executor.close()  # It is closed again afterwards, which must be safe.


CONTRACTS: dict[str, Callable[[Any], None]] = {
    "model": _model,
    "requirements": _requirements,
    "planner": _planner,
    "targets": _targets,
    "candidates": _candidates,
    "focus": _focus,
    "ranker": _ranker,
    "grounder": _grounder,
    "compiler": _compiler,
    "verifier": _verifier,
    "guard": _guard,
    "observer": _observer,
    "verb": _verb,
    "wrapper": _wrapper,
}
