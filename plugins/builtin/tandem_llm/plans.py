"""From a reply to a plan. What code can see to be wrong is turned down before any step runs."""

import re
from collections.abc import Iterable, Iterator
from itertools import dropwhile, islice
from textwrap import shorten
from typing import Any

from attrs import evolve

from tandem_core.context import Context
from tandem_core.errors import UsageError
from tandem_core.plan import Plan, Step
from tandem_core.stages import Situation
from tandem_core.task import Requirement
from tandem_llm.prompts import route_of
from tandem_llm.replies import BadReply, Reply, field
from tandem_steps.includes import Includes
from tandem_steps.parser import parse

MAX_STEPS = 500
BREAK = "\U0010fffd"  # From a private-use plane.
_TOO_LONG = f"It has more than the limit of {MAX_STEPS} steps. Give the first of them."
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"|`[^`]*`', re.DOTALL)


def read_requirements(reply: Reply) -> tuple[Requirement, ...]:
    found: list[Requirement] = []
    for item in field(reply, "requirements", list[Any]()):
        entry = item if isinstance(item, dict) else {"text": item}
        if not (text := field(entry, "text", "").strip()):
            raise BadReply("A requirement has no text.")
        found.append(Requirement(f"r{len(found) + 1}", text, field(entry, "file", "").strip() or None))
    return tuple(found)


def _one_line(text: str) -> str:
    """In JSON, `\\n` inside a quoted text is a real line break, which the parser would take for the step's end."""
    return _QUOTED.sub(lambda found: re.sub(r"\r?\n", BREAK, found[0]), text)


def _restored(step: Step) -> Step:
    """The step with its line breaks back."""

    def back(text: str) -> str:
        return text.replace(BREAK, "\n")

    return evolve(
        step.map_payload(back),
        source=step.source.replace(BREAK, "\\n"),
        template=step.template and back(step.template),
        target=step.target and step.target.map(back),
        destination=step.destination and step.destination.map(back),
    )


def _steps(reply: Reply, situation: Situation, context: Context) -> Iterator[Step]:
    written = [reply["steps"]] if isinstance(reply.get("steps"), str) else field(reply, "steps", list[Any]())
    if not all(isinstance(text, str) for text in written):
        raise BadReply('Each of "steps" must be a string, such as "click Save". So is each line of a block.')
    if len(written) > MAX_STEPS:
        raise BadReply(_TOO_LONG)
    task = situation.task
    try:
        steps = parse(
            "\n".join(map(_one_line, written)),
            verbs=context.verbs,
            known={*task.variables, *task.secrets, *situation.outputs},
            author="model",
            includes=Includes(evolve(task, file=""), context),
            inside=[round.head for round in situation.rounds],
        )
    except UsageError as error:
        raise BadReply(f"One of the lines is not a step that can run. {error}") from error
    return (evolve(_restored(step), line=0) for step in steps)


def _tied(steps: Iterable[Step]) -> Iterator[Step]:
    """A key that follows `try type` is meant for that field. If the field is absent, it must not hit something else."""
    field_tried = None
    for step in steps:
        if field_tried and step.traits.keyboard and not step.target:
            yield evolve(step, target=field_tried, optional=True)
        else:
            yield step
        field_tried = step.target if step.traits.types and step.optional else None


def _check(step: Step, situation: Situation, route: str) -> None:
    if step.traits.runs_command and route == "gui":
        raise BadReply("Commands are not allowed in this run. Use the screen.")
    if not (step.traits.runs_command or step.traits.pauses or step.observes) and route == "cli":
        raise BadReply("Only run `command` is allowed in this run.")
    for query in (query for phrase in step.phrases for query in phrase.readings):
        if query.ref and not query.item and not situation.screen.get(query.ref) and not step.optional:
            raise BadReply(f"There is no @{query.ref} on the screen now. Name that target in words.")


def _check_ids(steps: Iterable[Step]) -> None:
    """An id is one element of the screen as it is now. In a loop, it would be the same row in each round."""
    for step in dropwhile(lambda step: not step.block, steps):
        queries = (query for phrase in (step.target, step.destination) if phrase for query in phrase.readings)
        if any(part.ref and not part.item for query in queries for part in (query, query.scope) if part):
            raise BadReply(f"`{step.source[:200]}`: in or after a block, name each target in words and not by an @id.")


def read_plan(reply: Reply, situation: Situation, context: Context) -> Plan:
    steps = tuple(islice(_tied(_steps(reply, situation, context)), MAX_STEPS + 1))
    if len(steps) > MAX_STEPS:
        raise BadReply(_TOO_LONG)
    for step in steps:
        _check(step, situation, route_of(context.session))
    _check_ids(steps)
    done = field(reply, "done", False)
    if not steps and not done:
        raise BadReply('It has no steps. Give some, or say "done": true or "infeasible".')
    expected = [step.source for step in steps if step.traits.asserts and not step.block]
    return Plan(
        steps,
        current_goal=field(reply, "goal", "") or shorten("; ".join(s.source for s in steps) or "No more steps", 100),
        expected_observation="; ".join(expected),
        route="cli" if steps and all(step.traits.runs_command for step in steps) else "gui",
        done=done,
        reason=str(reply.get("notes") or (situation.plan.reason if situation.plan else "")),
    )
