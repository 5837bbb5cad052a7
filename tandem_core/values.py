"""A run's values, and filling `{{placeholders}}` with them."""

import json
import shlex
from collections.abc import Collection, Iterable, Mapping
from enum import IntEnum
from typing import Any
from urllib.parse import quote

from attrs import evolve

from tandem_core.errors import UsageError
from tandem_core.plan import PLACEHOLDER, Step, substitute
from tandem_core.secrets import Secrets
from tandem_core.task import Task


class Origin(IntEnum):
    """Where a value came from. Precedence: the user's values, then screen reads, then the model's claims."""

    MODEL = 0
    SCREEN = 1
    USER = 2


class Outputs:
    """What a run has read or a model has claimed. `waiting` are the user's steps that have yet to run."""

    def __init__(self, variables: Iterable[str], waiting: Collection[Step]) -> None:
        self.values: dict[str, Any] = {}
        self._origins = dict.fromkeys(variables, Origin.USER)
        self._waiting = waiting

    def keep(self, outputs: Mapping[str, Any], origin: Origin = Origin.MODEL) -> None:
        """Store each value, unless one of that name has a higher precedence."""
        for name, value in outputs.items():
            # In a repair, the user's later steps would act on a model's value with the user's authority.
            if origin is Origin.MODEL and any(name in step.placeholders for step in self._waiting):
                continue
            if origin >= self._origins.get(name, origin):
                self.values[name] = value
                self._origins[name] = origin


def fill_start(task: Task, secrets: Secrets) -> Task:
    """The task with the values of its start address or command, escaped so that each stays one part of it."""
    url = task.start.url
    app = task.start.app
    values = {**task.variables, **{name: secrets.add(name) for name in task.secrets}}
    if missing := next((name for name in PLACEHOLDER.findall(url or app or "") if name not in values), None):
        how = f"Pass --var {missing}=VALUE or --secret {missing}, or give another --{'url' if url else 'app'}."
        raise UsageError("{{" + missing + "}}, in where the run starts, has no value. " + how)
    if url:
        head = found[0] if (found := PLACEHOLDER.match(url)) else ""  # It may stand for a whole site or address.
        url = substitute(head, values) + substitute(url[len(head) :], values, lambda value: quote(value, safe=""))
    return evolve(task, start=evolve(task.start, url=url, app=app and substitute(app, values, shlex.quote)))


def _masked_reading(step: Step, outputs: Mapping[str, Any], secrets: Secrets) -> str | None:
    """The name of a value that the step would pass on with a placeholder in it."""
    read = (name for name in PLACEHOLDER.findall(step.template or "") if name in outputs)
    return next((name for name in read if secrets.is_masked(str(outputs[name]))), None)


def fill(step: Step, task: Task, outputs: Mapping[str, Any], secrets: Secrets) -> tuple[Step, str]:
    """The step with its values, and what is wrong if one is missing. The step was parsed first, so they stay data."""
    known = {**task.variables, **outputs} | {name: "{{" + name + "}}" for name in task.secrets}
    names = step.placeholders
    if not step.closing and (missing := [name for name in names if name not in known]):
        return step, "{{" + missing[0] + "}} has no value"
    found = {name: known[name] for name in names if name in known}
    values = {name: v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for name, v in found.items()}
    sends_text = step.traits.text in ("typed", "address", "command")
    if sends_text and (masked := _masked_reading(step, outputs, secrets)):
        return step, "{{" + masked + "}} was read with a secret masked in it, so it is not what the screen showed"

    def words(text: str) -> str:
        return secrets.mask(substitute(text, values))  # The screen is masked, so what is sought on it must be too.

    filled = evolve(
        step,
        values=values,
        secrets=tuple(name for name in values if name in task.secrets),
        target=step.target and step.target.map(words),
        destination=step.destination and step.destination.map(words),
    )
    return filled.map_payload(lambda text: substitute(text, values)), ""
