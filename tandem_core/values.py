"""A run's values, and filling `{{placeholders}}` with them."""

import json
import re
import shlex
from collections.abc import Collection, Iterable, Mapping
from enum import IntEnum
from typing import Any
from urllib.parse import quote

from attrs import evolve

from tandem_core.decision import Round
from tandem_core.errors import UsageError, hint
from tandem_core.one_time_codes import secret_behind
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

    def forget(self, names: Iterable[str]) -> None:
        for name in names:
            self.values.pop(name, None)


def column_named(name: str, row: Mapping[str, Any]) -> str | None:
    """Letter case, spaces, `_` and `-` do not matter, unless that leaves two columns."""

    def folded(text: str) -> str:
        return re.sub(r"[\s_-]", "", text.casefold())

    alike = [name] if name in row else [column for column in row if folded(column) == folded(name)]
    return alike[0] if len(alike) == 1 else None


def no_such_column(name: str, row: object) -> str:
    if not isinstance(row, Mapping):
        return f'the item has no column "{name}", since it is not a row with headers'
    return f'there is no column "{name}", only {", ".join(row)[:300]}.{hint(name, row)}'.rstrip(".")


def loop_values(step: Step, rounds: Iterable[Round]) -> tuple[dict[str, Any], str]:
    """The items and their cells that the step names, as in `{{row.Amount}}`, and what is wrong if one is missing."""
    items = {round.name: round.value for round in rounds if round.name}
    values = dict(items)
    for placeholder in step.placeholders if items else ():
        name, _, wanted = placeholder.partition(".")
        if name in items and wanted:
            column = column_named(wanted, items[name]) if isinstance(items[name], Mapping) else None
            if column is None:
                return values, no_such_column(wanted, items[name])
            values[placeholder] = items[name][column]
    return values, ""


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
    names = step.placeholders
    hidden = [name for name in names if secret_behind(name) in task.secrets]
    known = {**task.variables, **outputs} | {name: "{{" + name + "}}" for name in hidden}
    if not step.closing and (missing := [name for name in names if name not in known]):
        is_a_code = secret_behind(missing[0]) != missing[0]
        advice = f". Give its seed with --secret {secret_behind(missing[0])}" if is_a_code else ""
        return step, "{{" + missing[0] + "}} has no value" + advice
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
        data=found,
        secrets=tuple(name for name in values if name in hidden),
        target=step.target and step.target.map(words),
        destination=step.destination and step.destination.map(words),
    )
    return filled.map_payload(lambda text: substitute(text, values)), ""
