"""What is done to each row and where, and whether two runs do the same."""

import hashlib
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, Self

from attrs import frozen

from tandem_core.blocks import outermost
from tandem_core.plan import Step
from tandem_core.task import Task
from tandem_steps.render import render

_WEB_ADDRESS = re.compile(r"(?:https?://)?(?:www\.)?([^/?#]*)(.*)", re.IGNORECASE | re.DOTALL)
_REMOTE = re.compile(r"https?://(?!(?:localhost|127\.[\d.]+|\[::1\])(?:[:/?#]|$))", re.IGNORECASE)


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


@frozen
class Job:
    """What is done to each row. Expectations are no part of it, so correcting one starts nothing anew."""

    name: str | None
    """The steps file's name, or None for an instruction on the command line."""
    actions: tuple[str, ...]
    """A fingerprint of each step that acts."""
    setting: str
    """A fingerprint of the start address and the fixed variables."""
    last_write: str = ""
    """The fingerprint of the last step that may write. Version 1 of the ledger did not have it."""

    @classmethod
    def of(cls, task: Task, steps: tuple[Step, ...]) -> Self:
        """`steps` is empty for an instruction in plain words."""
        # Putting the sign-in into a `once` block makes no new job.
        groups = (group[1:-1] if group[0].block == "once" else group for group in outermost(steps))
        steps = tuple(step for group in groups for step in group)
        acting = [_action(step) for step in steps if step.block or not step.observes]
        actions = acting if steps else [fingerprint(task.instruction)]
        setting = fingerprint(task.start.url, task.start.app, sorted(task.variables.items()))
        writing = [_action(step) for step in steps if step.traits.may_write]
        return cls(task.id if task.form == "steps" else None, tuple(actions), setting, writing[-1] if writing else "")

    def relation(self, other: "Job") -> Literal["same", "unclear", "other"]:
        """Whether a row of this table that was done for `other` is done for this job too."""
        if self._is_edit_of(other):
            # With Refund in place of Pay as their last action, the steps have not been carried out for any row.
            ends_alike = self.last_write in ("", *other.actions) and other.last_write in ("", self.last_write)
            return "same" if ends_alike and self.setting == other.setting else "unclear"
        mostly_shared = 3 * self._shared(other) > 2 * max(len(set(self.actions)), len(set(other.actions)))
        may_be_renamed = self.name == other.name or None in (self.name, other.name)
        return "unclear" if mostly_shared or may_be_renamed or self._ends_like(other) else "other"

    def resembles(self, other: "Job") -> bool:
        """Whether `other`, which ran on another table, may be this workflow before or after a repair."""
        return self._is_edit_of(other) or self._ends_like(other)

    def _shared(self, other: "Job") -> int:
        return len(set(self.actions) & set(other.actions))

    def _is_edit_of(self, other: "Job") -> bool:
        same_file = self.name is not None and self.name == other.name
        return self.actions == other.actions or (same_file and 2 * self._shared(other) >= len(set(other.actions)))

    def _ends_like(self, other: "Job") -> bool:
        """A repair may have been saved under another name. Flows that merely sign in alike end differently."""
        half_shared = 2 * self._shared(other) >= max(len(set(self.actions)), len(set(other.actions)))
        return half_shared and self.actions[-1:] == other.actions[-1:]


@frozen
class Site:
    """Where a job's rows go, whichever folder it is started from."""

    id: str
    is_local: bool
    """An app, a file or a port of this machine."""

    @classmethod
    def of(cls, task: Task, steps: Iterable[Step]) -> Self:
        url = task.start.url and _plain_address(task.start.url)
        app = task.start.app and [_absolute(word.strip("'\"")) for word in task.start.app.split()]
        texts = [task.start.url or "", *task.variables.values(), *(step.source for step in steps)]
        is_local = not any(_REMOTE.search(text) for text in texts)
        if task.start.url and "://" not in task.start.url and not _is_file(task.start.url):
            is_local = is_local and not _REMOTE.match(f"http://{task.start.url}")
        return cls(fingerprint(url, app, sorted(task.variables.items())), is_local)


def _action(step: Step) -> str:
    if step.block:  # A condition decides which steps act, so all that it says counts.
        return fingerprint(step.block, render(step).casefold())
    targets = [phrase.words.casefold() for phrase in step.phrases]
    return fingerprint(step.verb, *step.definition.fingerprint(step), targets)


def _plain_address(url: str) -> str:
    """One spelling for `https://www.Example.org/` and `example.org`."""
    if _is_file(url):
        return _absolute(url)
    parts = _WEB_ADDRESS.fullmatch(url)
    assert parts
    return parts[1].lower() + parts[2].rstrip("/")


def _absolute(word: str) -> str:
    return str(Path(word).resolve()) if _is_file(word) else word


def _is_file(word: str) -> bool:
    try:
        return Path(word).is_file()
    except OSError:  # Such as a name that is too long.
        return False
