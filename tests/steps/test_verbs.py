"""Verbs as components: the grammar has no order, the lists come from the verbs, and an unknown one is refused."""

import random
import re
from pathlib import Path

import pytest
from attrs import evolve, frozen

from tandem_actions.compiler.gestures import gui_action
from tandem_core import config
from tandem_core.context import Context
from tandem_core.errors import BackendError, UsageError
from tandem_core.plan import Phrase, Plan, Step
from tandem_core.protocol import GuiAction
from tandem_core.runner import Runner
from tandem_core.stages import Compiled
from tandem_core.task import Task
from tandem_core.testing import ScriptedExecutor, ScriptedPlanner, samples
from tandem_core.traits import OBSERVES
from tandem_core.verbs import Verb
from tandem_core.vocabulary import Vocabulary
from tandem_llm import prompts
from tandem_steps.lexer import sentences
from tandem_steps.match import best_match
from tandem_steps.parser import parse

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/steps.md").read_text(encoding="utf-8")
WRITTEN = [verb for verb in Vocabulary() if verb.english]
# Each fits several forms.
CONTESTED = {
    'expect "Price" in the row of Ann has "5"': ("expect_value", "Price in the row of Ann"),
    'expect "Terms" in Billing is checked': ("expect_state", "Terms in Billing"),
    'expect "Terms" in Billing disappears': ("expect_absent", "Terms in Billing"),
    'expect "5" in Total': ("expect_value", "Total"),
    "expect No results appears": ("expect_text", None),
    "check that Saved": ("expect_text", None),
    "toggle on Dark mode": ("check", "Dark mode"),
    "toggle Dark mode": ("click", "Dark mode"),
    "open x.org in a new tab": ("open", None),
    "scroll to top": ("scroll", None),
    "scroll to Back to top": ("hover", "Back to top"),
    "read Orders table as rows": ("read_table", "Orders table"),
    'type hello into row "3"': ("type", "row 3"),
    "select Sign-in method": ("select", "Sign-in method"),
    "wait for 2 seconds": ("wait", None),
    "在 文件 中 点击 选择文件": ("click", "文件的选择文件"),
    "期望 显示名称 不可用": ("expect_state", "显示名称"),
}


@pytest.mark.parametrize("text", CONTESTED)
def test_the_form_that_explains_most_wins(text):
    (step,) = parse(text)
    assert (step.verb, step.target and step.target.words) == CONTESTED[text]


def test_the_order_of_verbs_and_forms_does_not_matter():
    chance = random.Random(1)
    verbs = [type(verb)() for verb in Vocabulary()]
    for verb in verbs:
        verb.english = chance.sample(verb.english, len(verb.english))
        verb.chinese = chance.sample(verb.chinese, len(verb.chinese))
    chance.shuffle(verbs)
    examples = (example.removesuffix("; end") for verb in verbs for example in verb.examples)
    for sentence in sentences("\n".join([*CONTESTED, *examples])):
        verb, match = best_match(sentence, sentence.words, verbs)
        usual, usual_match = best_match(sentence, sentence.words, Vocabulary())
        assert (verb.name, match) == (usual.name, usual_match)


@pytest.mark.parametrize("verb", WRITTEN, ids=lambda verb: verb.name)
def test_the_manual_shows_every_verb(verb):
    shown = re.findall(r"`([^`]+)`", MANUAL[MANUAL.index("## Acting") : MANUAL.index("## Targets")])
    first = verb.examples[0]
    assert first in shown or first.split(" ")[0] in shown


def test_the_prompt_lists_what_the_verbs_say():
    prompt = prompts.for_plan(Context(), repairing=False)
    for verb in (verb for verb in Vocabulary() if verb.prompt):
        assert verb.prompt in prompt
        as_written = re.sub(r" \(.*?\)| \[.*?\]", "", verb.prompt)
        assert {step.verb for step in parse(as_written)} == {verb.name}
    no_commands = Context(session=evolve(Context().session, allow_cli=False))
    assert "bash" not in prompts.for_plan(no_commands, repairing=False)


def test_the_core_compares_no_verb_by_name():
    for path in (ROOT / "tandem_core").glob("*.py"):
        assert not re.search(r'\.verb( (==|!=) "| (not )?in |\.startswith)', path.read_text(encoding="utf-8")), path


def test_a_planners_unknown_verb_is_refused(tmp_path):
    page = ScriptedExecutor(samples.SIGN_UP)
    planner = ScriptedPlanner(Plan((Step("readjust", "readjust the price"),), done=True))
    with Runner(config.load(), tmp_path, given={"executor": page, "planner": planner}) as runner:
        episode = runner.run(Task("Readjust the price"))
    assert not episode.done and "There is no verb 'readjust'" in episode.message
    assert page.actions == []


def verb_with(**attributes):
    return type("Mine", (Verb,), {"name": "mine"} | attributes)()


def test_a_verb_that_looks_and_has_no_check_does_not_pass(tmp_path):
    given = {"executor": ScriptedExecutor(samples.SIGN_UP), "verb.mine": verb_with(english=["peek"], traits=OBSERVES)}
    with Runner(config.load(), tmp_path, given=given) as runner:
        assert "has no `verify`" in runner.run(Task("peek")).message


@pytest.mark.parametrize(
    ("attributes", "error", "message"),
    [
        ({"name": "click"}, UsageError, "Two verbs are named 'click'"),
        ({"english": ["click {target}"]}, UsageError, "fits the verbs 'click' and 'mine' equally"),
        ({"english": "poke {target}"}, BackendError, "Put it in a list"),
        ({"english": ["poke (a|b"]}, BackendError, "never closed"),
        ({"english": ["poke a]"]}, BackendError, "closes nothing"),
        ({"english": ["poke <nothing>"]}, BackendError, "no synonyms named <nothing>"),
        ({"english": ["poke {x:colour}"]}, BackendError, "no kind of slot"),
        ({"english": ["poke {target"]}, BackendError, "never closed"),
    ],
)
def test_a_verb_that_does_not_fit_says_why(attributes, error, message):
    with pytest.raises(error, match=message):
        parse("click Save", verbs=[verb_with(**attributes)])


def test_a_macro_may_bring_a_verb_for_its_own_compiler(tmp_path):
    class Poke:
        def parse(self, source):
            return [Step("readout", source, Phrase.literal("Cancel"))] if source == "poke" else None

        def compile(self, request):
            return Compiled(GuiAction("press", keys=("Escape",)))

    page = ScriptedExecutor(samples.SIGN_UP)
    settings = config.load(sets={"session.wait_seconds": 0})
    with Runner(settings, tmp_path, given={"executor": page, "verb.poke": Poke()}) as runner:
        assert "has no `compile`" in runner.run(Task("poke")).message  # Its name does not make it a read.
    with Runner(settings, tmp_path, given={"executor": page, "verb.poke": Poke(), "compiler": Poke()}) as runner:
        assert runner.run(Task("poke")).done
    assert [action.keys for action in page.actions] == [("Escape",)]


@frozen
class NoDefault:
    seconds: float


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ({"name": ""}, "has no `name`"),
        ({"payload": NoDefault}, "a default for each field"),
        ({"english": ["poke {traget}"]}, "no `build` to use its label 'traget'"),
        ({"build": lambda self, step, match: None}, "'mine' failed in .* returned None"),
        ({"build": lambda self, step, match: "typo" in match}, "none of its forms has the label 'typo'"),
        ({"compile": lambda self, request: "click"}, "'mine' failed in .* must return Compiled"),
        ({"compile": lambda self, request: gui_action(request, "poke")}, "'poke' is no action type"),
        ({"verify": lambda self, request: False}, "returned False, and must return Verdict"),
    ],
)
def test_an_authors_mistake_is_named_and_never_passes(tmp_path, attributes, message):
    usual = {"english": ["poke {target}"], "compile": lambda self, request: gui_action(request, "click")}
    given = {"executor": ScriptedExecutor(samples.SIGN_UP), "verb.mine": verb_with(**usual | attributes)}
    with Runner(config.load(), tmp_path, given=given) as runner:
        try:
            said = runner.run(Task("poke Cancel")).message
        except BackendError as error:
            said = str(error)
    assert re.search(message, said)


def append(self, request):
    return gui_action(request, "type", text=(request.target.value or "") + request.step.text)


@pytest.mark.parametrize(
    ("held", "added", "typed"), [("a ", "{{TOKEN}}", ["a s3cret-token"]), ("s3cret-token", "b", [])]
)
def test_a_verb_never_types_a_secrets_placeholder(tmp_path, monkeypatch, held, added, typed):
    monkeypatch.setenv("TOKEN", "s3cret-token")
    page = ScriptedExecutor(samples.view_of(evolve(samples.SIGN_UP.nodes[1], value=held)))
    given = {"executor": page, "verb.mine": verb_with(english=["append {text:quoted} to {target}"], compile=append)}
    with Runner(config.load(sets={"session.wait_seconds": 0}), tmp_path, given=given) as runner:
        episode = runner.run(Task(f'append "{added}" to Full name', secrets=("TOKEN",)))
    assert (episode.done, [action.text for action in page.actions]) == (bool(typed), typed)


@pytest.mark.parametrize(
    ("first", "second", "clicked", "done"),
    [("Cancel", "Create account", 2, True), ("Nowhere", "Cancel", 0, True), ("Cancel", "Nowhere", 1, False)],
)
def test_after_try_all_of_a_verbs_steps_run_or_none(tmp_path, first, second, clicked, done):
    both = verb_with(english=["both"], build=lambda self, step, match: parse(f"click {first}; click {second}"))
    page = ScriptedExecutor(samples.SIGN_UP)
    settings = config.load(sets={"session.wait_seconds": 0}, plugins=["ranker=none"])
    with Runner(settings, tmp_path, given={"executor": page, "verb.mine": both}) as runner:
        assert runner.run(Task("try both")).done == done
    assert len(page.actions) == clicked
