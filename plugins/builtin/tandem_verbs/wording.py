"""Small parts that several verbs build and render their steps with."""

import re

from tandem_core.errors import UsageError
from tandem_core.plan import Step
from tandem_steps.render import quote


def require_text(step: Step) -> Step:
    if not (step.template or "").strip():
        raise UsageError("the quoted text is empty")
    return step


def part(preposition: str, words: str) -> str:
    """` in Results`, or nothing if there are no words."""
    return f" {preposition} {words}" if words else ""


def write_name(name: str | None) -> str:
    """The name of an output, quoted if it needs to be."""
    if name and not re.fullmatch(r"[\w-]+", name):
        return quote(name)
    return name or ""
