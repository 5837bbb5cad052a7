"""`--save`: a run that succeeded, as a steps file."""

import os
import re
import shlex
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from attrs import evolve

from tandem_actions.words.text import mentions
from tandem_core.blocks import is_loop_value
from tandem_core.cli.terminal import say
from tandem_core.context import Context
from tandem_core.decision import Attempt, Shortlist, Verdict
from tandem_core.errors import UsageError
from tandem_core.files import replace_file
from tandem_core.hookspecs import hookimpl
from tandem_core.one_time_codes import secret_behind
from tandem_core.plan import PLACEHOLDER, Phrase, Plan, Step
from tandem_core.program import Program
from tandem_core.protocol import GuiAction
from tandem_core.results import Episode
from tandem_core.runner import Runner
from tandem_core.screen import Screen
from tandem_core.stages import Event, FocusRequest, PlanRequest, Situation, VerifyRequest
from tandem_core.task import START_LINE, Start, Task
from tandem_steps.lexer import HEADER
from tandem_steps.parser import parse
from tandem_steps.render import quote
from tandem_steps.start import start_line
from tandem_verbs.click import Click
from tandem_workflow import blocks
from tandem_workflow.detours import detours
from tandem_workflow.ending import proves, success_texts, vanished
from tandem_workflow.splice import comment, splice
from tandem_workflow.variables import AS_VALUE, Variables
from tandem_workflow.wording import line_for

MAX_SHOWN_INSTRUCTION = 2000


class Saver:
    """Watches the run as a wrapper, and afterwards writes what it saw."""

    def __init__(self, path: Path, context: Context) -> None:
        self._path = path
        self._context = context
        self._searches: dict[tuple[int, Phrase], FocusRequest] = {}
        self._approved: set[int] = set()
        self._given_at: dict[int, int] = {}
        """For the number of each attempt at one of the user's steps, which of them it was."""
        self._planned_at: dict[int, tuple[Program, int]] = {}
        """For the number of each attempt at a plan's step, the plan's steps and which of them it was."""
        self._first: Screen | None = None
        self._end: tuple[Situation, Verdict] | None = None
        self._detours: set[int] = set()
        self._warnings: list[str] = []

    def watch(self, runner: Runner, task: Task) -> None:
        folder = self._path.resolve().parent
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise UsageError(f"Cannot save to {self._path}: {folder} is not a folder that can be written.")
        self._session = runner.session
        self._start = task.start
        # Of the file that is being run, only repairs change.
        existing = self._path.read_bytes().removeprefix(BOM_UTF8) if self._path.is_file() else None
        self._in_place = existing == task.instruction.encode(errors="replace")
        self._session.begin(task)
        self._given = tuple(self._session.agenda.given)
        runner.pipeline.attach("wrapper.save", self)

    @hookimpl(wrapper=True)
    def tandem_plan(self, request: PlanRequest) -> Generator[None, Plan, Plan]:
        self._first = self._first or request.situation.screen
        return (yield)

    @hookimpl(wrapper=True)
    def tandem_focus(self, request: FocusRequest) -> Generator[None, Shortlist, Shortlist]:
        if request.attempt.step.author == "model" and not request.attempt.earlier:
            self._searches[request.attempt.number, request.phrase] = request
        return (yield)

    @hookimpl(wrapper=True)
    def tandem_verify(self, request: VerifyRequest) -> Generator[None, Verdict, Verdict]:
        verdict = yield
        if request.attempt is None:
            self._end = request.situation, verdict
        return verdict

    @hookimpl
    def tandem_event(self, event: Event) -> None:
        agenda = self._session.agenda
        if event.kind == "approval":
            self._approved.add(event.step)
        elif event.kind == "step" and agenda.from_user:
            self._given_at[event.step] = agenda.given.place
        elif event.kind == "step" and not event.data["closing"]:
            self._planned_at[event.step] = agenda.planned, agenda.planned.place

    def save(self, runner: Runner, episode: Episode) -> None:
        if not episode.done:
            kept = f"{self._path} is left as it was" if self._path.exists() else f"{self._path} was not written"
            return say(f"Only a run that is done is saved: {kept}.", "yellow")
        task = self._session.task
        self._detours = detours(self._session.history, self._session.effects)
        try:
            text = self._context.secrets.mask(self._repaired(task) if self._given else self._learned(task))
        except blocks.NotReplayable as reason:
            return say(self._context.secrets.mask(f"The run is done, but was not saved, since {reason}."), "yellow")
        text = text if self._in_place else self._headed(text, task)
        try:
            replace_file(self._path, text.encode(errors="replace"))
        except OSError as error:
            raise UsageError(f"The run is done, but {self._path} cannot be written: {error.strerror}.") from error
        say(f"Saved the steps in {self._path}. Replay them with: {self._replay(text, task)}")
        for warning in self._warnings:
            say(self._context.secrets.mask(f"Check {self._path}: {warning}."), "yellow")
        return None

    def _headed(self, text: str, task: Task) -> str:
        """The text below its version and the place where this run began."""
        mask = self._context.secrets.mask
        start = self._start
        line = start_line(Start(start.url and mask(start.url), start.app and mask(start.app)))
        for name in sorted(set(PLACEHOLDER.findall(line)) - {*task.variables, *task.secrets}):
            self._warnings.append(f"a password or token is left out of its address, so give --url or --secret {name}")
        for name, value in task.variables.items():
            if mentions(re.sub(r"^[^/]*//[^/]*", "", PLACEHOLDER.sub("", line)), value):
                self._warnings.append(f'it always starts at "{value}". If that is {name}, write {{{{{name}}}}} there')
        lines = [old for old in text.splitlines(keepends=True) if old.strip() != HEADER]
        kept = (old for old in lines if not (line and START_LINE.match(old)))
        newline = "\r\n" if "\r\n" in text else "\n"
        return "".join([*(head + newline for head in (HEADER, line) if head), *kept])

    def _replay(self, text: str, task: Task) -> str:
        """The command, with all that the file cannot hold."""
        start = self._start
        used = set(map(secret_behind, PLACEHOLDER.findall(text)))
        words = ["tandem", "run", "--file", str(self._path)]
        words += [word for plugin in self._verb_plugins() for word in ("--plugin", plugin)]
        if start not in (Start(), Start.written_in(text)):
            words += ["--url", start.url] if start.url else ["--app", start.app or ""]
        for name, value in task.variables.items():
            words += ["--secret", name] if name in self._context.secrets.variables else ["--var", f"{name}={value}"]
        words += [word for name in task.secrets if name in used for word in ("--secret", name)]
        words += [word for check in task.checks for word in ("--check", check.command)]
        return self._context.secrets.mask(shlex.join(words))

    def _verb_plugins(self) -> list[str]:
        return [table.replace(".", "=", 1) for table in self._context.settings.tables if table.startswith("verb.")]

    def _repaired(self, task: Task) -> str:
        """The user's text, with each repair in place of its step or, if that step then passed, before it."""
        repairs: defaultdict[int, list[Attempt]] = defaultdict(list)
        passed = set()
        place = 0
        for attempt in self._session.history:
            place = self._given_at.get(attempt.number, place)
            stays = attempt.verdict and attempt.verdict.passed and attempt.number not in self._detours
            if attempt.first.step.implied:
                continue
            if attempt.number in self._given_at and stays:
                passed.add(place)
            elif not attempt.step.closing:
                repairs[place].append(attempt)
        # Whatever a planner adds after a step of the user's has passed follows that step.
        last = {place: number for number, place in self._given_at.items() if place in passed}
        changes = {}
        for place, attempts in repairs.items():
            step = self._given[place]
            before = [attempt for attempt in attempts if attempt.number < last.get(place, attempt.number + 1)]
            if why := blocks.why_repair_is_not_saved(step, self._given, attempts, place in passed):
                self._warnings.append(f"the repair of `{step.source}` ({step.where}) was not saved, since {why}")
            elif not attempts[0].rounds:
                lines = list(self._lines(before, task, step))
                changes[place] = lines, place in passed, list(self._lines(attempts[len(before) :], task))
            elif lines := self._repair_of_every_round(attempts, task, step):
                changes[place] = lines, False, []
        text = splice(task.instruction, self._given, changes, self._context.verbs)
        return text if text.endswith("\n") else text + "\n"

    def _repair_of_every_round(self, attempts: Sequence[Attempt], task: Task, step: Step) -> list[str]:
        """The lines that stood in for a step of a loop, if they were the same in each round."""
        rounds = (list(of_round) for _, of_round in groupby(attempts, key=lambda attempt: attempt.rounds))
        repairs = {tuple(self._lines(of_round, task, step)) for of_round in rounds}
        in_a_row = (choice for a in attempts for choice in a.first.chosen if not a.first.step.items and a.delivered)
        if len(repairs) == 1 and not any(choice.context.startswith("the row of") for choice in in_a_row):
            return list(repairs.pop())
        self._warnings.append(
            f"the repair of `{step.source}` ({step.where}) was not saved, since it depends on the row"
        )
        return []

    def _learned(self, task: Task) -> str:
        """A model's run, under a heading that says what was asked and how it began."""
        history = self._session.history
        asked = task.instruction[:MAX_SHOWN_INSTRUCTION]
        asked = asked if PLACEHOLDER.search(asked) else Variables(task.variables).restore(asked, surely=task.variables)
        for attempt in history:
            if name := self._password_of(attempt.first.step):
                written = re.escape(attempt.first.step.text.rstrip("\r\n"))
                asked = re.sub(rf"(?<![A-Za-z0-9]){written}(?![A-Za-z0-9])", "{{" + name + "}}", asked)
        head = [comment(line) for line in asked.strip().splitlines()]
        flags = [f"--var {name}=..." for name in task.variables] + [f"--secret {name}" for name in task.secrets]
        flags += [f"--plugin {plugin}" for plugin in self._verb_plugins()]
        flags += [f"--check {quote(check.command)}" for check in task.checks]
        lines = self._planned_lines([attempt for attempt in history if not attempt.step.check], task)
        lines += self._ending(task)
        for name in task.variables:
            if name not in PLACEHOLDER.findall("\n".join([self._start.url or self._start.app or "", *lines])):
                lines.append(self._doubt(f"no step uses {name}, so another value for it will change nothing"))
        for name in set(self._session.outputs) - {attempt.step.name for attempt in history}:
            lines.append(self._doubt(f"the model gave the output {name} itself; add a `read` step to get it on replay"))
        if flags:
            head.append(comment(f"Run it with {' '.join(flags)}"))
        return "\n".join([*head, "", *lines, ""])

    def _planned_lines(self, attempts: Sequence[Attempt], task: Task) -> list[str]:
        """The lines of a model's steps. A block is written once, as it was planned, however it has run."""
        parts = blocks.parts_of(attempts, self._planned_at)
        samples = [attempt for part in parts for attempt in blocks.samples(part)]
        worded: defaultdict[int, list[str]] = defaultdict(list)
        for attempt, line in self._numbered_lines(samples, task):
            worded[attempt.number].append(line)
        lines = []
        for part in parts:
            if isinstance(part, Attempt):
                lines += worded[part.number]
            elif isinstance(part, str):
                lines.append(self._doubt(part))
            else:
                if blocks.listed_by_the_model(part, task.text):
                    lines.append(
                        self._doubt("the model listed a loop's items itself, and a replay takes the same ones")
                    )
                variables = Variables(task.variables, task.instruction)
                lines += blocks.lines_of(part, worded, variables, lambda step, at: self._asks(step, at, step.source))
        return lines

    def _lines(self, attempts: Sequence[Attempt], task: Task, repaired: Step | None = None) -> Iterator[str]:
        return (line for _, line in self._numbered_lines(attempts, task, repaired))

    def _numbered_lines(
        self, attempts: Sequence[Attempt], task: Task, repaired: Step | None = None
    ) -> Iterator[tuple[Attempt, str]]:
        attempts = [attempt for attempt in attempts if attempt.number not in self._detours]
        replayed = [(attempt, step) for attempt in attempts if (step := _replayed(attempt, attempts))]
        uses: dict[str, list[int]] = {}
        # Twice, because whether a word is a variable depends on what else the run did with that variable.
        for attempt, step in replayed:
            for name, ranks in self._worded(attempt, step, repaired, {})[1].uses.items():
                uses.setdefault(name, []).extend(ranks)
        for name in (*self._session.outputs, *(name for step in self._given for name in step.placeholders)):
            uses.setdefault(name, []).append(AS_VALUE)
        covered: list[str] = []
        for attempt, step in replayed:
            if covered[-1:] == [step.source]:
                covered.pop()
                continue
            if attempt.number in self._given_at and step.verb == attempt.first.step.verb:
                yield attempt, step.source
                continue
            if password := self._password_of(step):
                ending = step.text[len(step.text.rstrip("\r\n")) :]
                step = evolve(step, template="{{" + password + "}}" + ending)
            line, variables = self._worded(attempt, step, repaired, uses)
            # Where the model's own words are kept, they may stand for the next steps too, as `3 times` does.
            covered = [line] * (len(parse(line, verbs=self._context.verbs)) - 1) if line == step.source else []
            for doubt in dict.fromkeys(variables.doubts):
                yield attempt, self._doubt(f"in the next step, {doubt}", line)
            yield attempt, blocks.asking(line) if self._asks(step, [attempt], line) else line

    def _asks(self, step: Step, attempts: Sequence[Attempt], line: str) -> bool:
        """With `ask` the policy treats the line as a model's, so saving it approves nothing."""
        uses_a_secret = any(secret_behind(name) in self._session.task.secrets for name in PLACEHOLDER.findall(line))
        return step.traits.runs_command or uses_a_secret or any(past.number in self._approved for past in attempts)

    def _password_of(self, step: Step) -> str | None:
        """The name of the password that is all that the step types, where the step spells it out."""
        if not step.traits.types or step.placeholders:
            return None
        masked = self._context.secrets.mask(step.source)
        written = step.text.rstrip("\r\n")
        names = [name for name in PLACEHOLDER.findall(masked) if name in self._session.task.secrets]
        is_whole = bool(names) and (
            self._context.secrets.mask(written) == "{{" + names[0] + "}}"
            or step.source.replace(written, "{{" + names[0] + "}}", 1) == masked
        )
        return names[0] if is_whole else None

    def _worded(
        self, attempt: Attempt, step: Step, repaired: Step | None, uses: dict[str, list[int]]
    ) -> tuple[str, Variables]:
        task = self._session.task
        earlier = self._session.history[: attempt.number - 1]
        if any(is_loop_value(name, [round.name for round in attempt.rounds]) for name in step.values):
            return step.source, Variables({})  # Other words would be those of this round's item.
        read = {k: v for a in earlier if a.verdict for k, v in a.verdict.outputs.items() if isinstance(v, str)}
        variables = Variables({**task.variables, **read}, repaired.source if repaired else task.instruction, uses)
        searches = [self._searches.get((attempt.number, phrase)) for phrase in step.phrases]
        chosen = [(c.target, s) for c, s in zip(attempt.first.chosen, searches, strict=False) if s]
        meant = repaired.placeholders if repaired and repaired.verb == step.verb else []
        return line_for(step, chosen, variables, meant, self._context.verbs), variables

    def _ending(self, task: Task) -> list[str]:
        assert self._end
        end, verdict = self._end
        # A --check is not saved, so it neither proves a replay nor is its last action.
        history = [a for a in self._session.history if a.verdict and a.verdict.passed and not a.step.check]
        acted = [a for a in history if a.first.delivered and a.step.traits.may_write]
        last = acted[-1].number if acted else 0
        after = [a for a in history if a.number > last and a.step.observes and not a.step.block]
        before = next((screen for number, screen in end.seen if number == last), None)
        if any(proves(attempt, before) for attempt in after):
            return []
        if acted and acted[-1].rounds:  # What the last round brought up is about its item, and a replay may have none.
            is_checked = self._session.effects.writes_of(last) or _checks_itself(acted[-1].first.step)
            return (
                [] if is_checked else [self._doubt("nothing shows that a round has worked, so add an `expect` to it")]
            )
        cited = "\n".join([verdict.evidence, *(check.evidence for check in verdict.requirement_checks)])
        earlier = [screen for screen in (self._first, before) if screen]
        variables = Variables(task.variables, task.instruction)
        if texts := success_texts(end, earlier, cited, variables):
            return [f"expect {quote(text)}" for text in texts]
        if gone := vanished(end, variables):
            return [f"expect no {quote(gone)}"]
        if any(attempt.step.name for attempt in after) or (acted and _checks_itself(acted[-1].first.step)):
            return []
        return [self._doubt("nothing on the last screen showed success, so add an `expect` step that does")]

    def _doubt(self, text: str, line: str = "") -> str:
        self._warnings.append(text.replace("the next step", f"`{line}`"))
        return comment(f"Check: {text}.")


def _checks_itself(step: Step) -> bool:
    """Whether the step is read back, or fails by itself."""
    return step.traits.sets_value or step.traits.toggles or step.traits.runs_command


def _replayed(attempt: Attempt, others: Sequence[Attempt]) -> Step | None:
    """What a replay must do for this attempt. One that failed may still have left the screen that the next needed."""
    assert attempt.verdict
    first = attempt.first
    if first.step.block or first.step.implied:
        return None
    if attempt.verdict.passed:
        return None if attempt.verdict.outcome == "skipped" else first.step
    if not first.delivered or first.step.observes or not isinstance(first.action, GuiAction):
        return None

    later = [other.first for other in others if other.number > attempt.number and other.first.delivered]
    if first.action.action_type == "click" and not first.step.traits.presses:  # As when a list was opened.
        moved_on = later and later[0].before != first.before
        return evolve(first.step, verb=Click.name, template=None, payload=None) if moved_on else None
    aims = [(other.step.verb, other.target and other.target.id) for other in (first, *later)]
    return None if aims[0] in aims[1:] else first.step
