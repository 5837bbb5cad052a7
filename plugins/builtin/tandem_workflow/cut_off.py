"""What the record of a row that was cut off tells of how far it got."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from attrs import evolve

from tandem_core.files import read_lines
from tandem_core.plan import Step
from tandem_workflow.ledger import Entry

CUT_OFF = "It was cut off."
NO_ACTION_FILE = "stopped-before-any-action"
"""A worker leaves it in the record as it stops. A record that merely lists no action may have lost its end."""


def last_action(record: str, steps: Iterable[Step]) -> str:
    """A sentence to add to a message, or nothing. It quotes only the user's steps, since a model's may hold cells."""
    with suppress(OSError, ValueError, LookupError):
        sources = [event["source"] for event in read_lines(Path(record, "events.jsonl")) if event["kind"] == "action"]
        if any(step.source == sources[-1] for step in steps):
            return f"The last action in its record is `{sources[-1]}`."
    return ""


def closed(entry: Entry, steps: Iterable[Step]) -> Entry:
    """The last word on an entry that an earlier run left as `started`."""
    with suppress(OSError):
        if Path(entry.record, NO_ACTION_FILE).exists():
            return evolve(entry, state="failed", wrote=False)
    return evolve(entry, state="held", message=f"{CUT_OFF} {last_action(entry.record, steps)}".strip())
