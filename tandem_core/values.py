"""Filling a step's `{{placeholders}}` when its turn comes."""

import json
from collections.abc import Mapping
from enum import IntEnum
from typing import Any

from attrs import evolve

from tandem_core.plan import Step, substitute
from tandem_core.secrets import Secrets
from tandem_core.task import Task


class Standing(IntEnum):
    """Where a value came from. It can be replaced only by one that stands as high."""

    CLAIMED = 0
    READ = 1
    USERS = 2


def fill(step: Step, task: Task, outputs: Mapping[str, Any], secrets: Secrets) -> tuple[Step, str]:
    """The step with its values, and what is wrong if one is missing. The step was parsed first, so they stay data."""
    known = {**task.variables, **outputs} | {name: "{{" + name + "}}" for name in task.secrets}
    names = step.placeholders
    if not step.closing and (missing := [name for name in names if name not in known]):
        return step, "{{" + missing[0] + "}} has no value"
    found = {name: known[name] for name in names if name in known}
    values = {name: v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for name, v in found.items()}

    def words(text: str) -> str:
        return secrets.mask(substitute(text, values))  # The screen is masked, so what is sought on it must be too.

    return evolve(
        step,
        values=values,
        secrets=tuple(name for name in values if name in task.secrets),
        target=step.target and step.target.map(words),
        destination=step.destination and step.destination.map(words),
        arguments=tuple(substitute(argument, values) for argument in step.arguments),
    ), ""
