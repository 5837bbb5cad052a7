"""Changing single steps of a user's text and nothing around them."""

from collections.abc import Iterable, Mapping, Sequence

from attrs import evolve

from tandem_core.errors import UsageError
from tandem_core.plan import Step
from tandem_steps.lexer import LINE_BREAK
from tandem_steps.parser import parse
from tandem_steps.render import render

Change = tuple[list[str], bool, list[str]]
"""The lines that go before a step, whether the step stays, and the lines that go after it."""


def comment(text: str) -> str:
    """One comment line, whatever `text` holds."""
    return f"# {' '.join(''.join(c if c.isprintable() else ' ' for c in text).split())}".rstrip()


def splice(text: str, steps: Sequence[Step], changes: Mapping[int, Change], verbs: Iterable[object]) -> str:
    """`text`, whose steps are `steps`, with the changes made to the steps at those places."""
    parts = LINE_BREAK.split(text)
    newline = "\r\n" if "\r\n" in text else "\n"
    for number in {steps[place].line for place in changes}:
        line = parts[2 * number - 2]
        here = [(step, changes.get(place)) for place, step in enumerate(steps) if step.line == number and not step.file]
        indent = newline + line[: len(line) - len(line.lstrip())]
        edited = line
        wanted = []
        for step, change in here:
            # One sentence may stand for several steps, as `press Tab 3 times` does.
            alone = sum(other.source == step.source for other, _ in here) == 1
            prefix = "ask " if step.author == "model" else ""
            own = step.source if alone else prefix + render(step)
            before, stays, after = change or ([], True, [])
            lines = [*before, own, *after] if stays else [*before, *after]
            wanted += lines
            if change:
                edited = edited.replace(step.source, indent.join(lines) or comment(f"Not needed: {step.source}"), 1)
        if _meaning(edited, verbs) != _meaning("\n".join(wanted), verbs):
            edited = indent.removeprefix(newline) + indent.join([comment(f"Before a repair: {line}"), *wanted])
        parts[2 * number - 2] = edited
    return "".join(parts)


def _meaning(text: str, verbs: Iterable[object]) -> list[Step] | None:
    try:
        return [evolve(step, source="", line=0) for step in parse(text, verbs=verbs)]
    except UsageError:
        return None
