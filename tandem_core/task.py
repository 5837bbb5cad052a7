"""What is asked of a run."""

import re
from collections.abc import Mapping
from typing import Any, Literal

from attrs import field, frozen

from tandem_core.protocol import Receipt

__all__ = ["Check", "Requirement", "Start", "Task"]

Author = Literal["user", "model"]
Resume = Literal["no", "yes", "mark done", "redo held", "redo all"]
START_LINE = re.compile(r"^[ \t\ufeff]*start (url|app): *(\S.*?)(?=[ \t\r]*$)", re.IGNORECASE | re.MULTILINE)
"""The line with which a steps file says where it begins."""


@frozen
class Start:
    """Where a task begins: an address, an app's command line, a saved tree, or wherever the executor is."""

    url: str | None = None
    app: str | None = None
    tree: str | None = None

    @classmethod
    def written_in(cls, steps: str) -> "Start":
        found = START_LINE.search(steps)
        return cls(**{found[1].lower(): found[2]}) if found else cls()


@frozen
class Check:
    """An acceptance command. Its exit code and all of its texts must be as stated."""

    command: str
    exit_code: int = 0
    contains: tuple[str, ...] = ()
    not_contains: tuple[str, ...] = ()
    timeout_seconds: float | None = None

    def problems(self, receipt: Receipt) -> list[str]:
        """Why `receipt` does not pass; empty if it does."""
        if receipt.status != "delivered":
            return [receipt.message]
        output = f"{receipt.stdout}\n{receipt.stderr}"
        found = []
        if receipt.returncode != self.exit_code:
            found.append(f"exit code {receipt.returncode}, not {self.exit_code}")
        found += [f"the output lacks {text!r}" for text in self.contains if text not in output]
        found += [f"the output contains {text!r}" for text in self.not_contains if text in output]
        # A receipt with a message holds only the end of a long output, which cannot prove an absence.
        if self.not_contains and receipt.message:
            found.append(receipt.message)
        return found


@frozen
class Requirement:
    """One thing that must hold for the task to be done."""

    id: str
    text: str
    output_path: str | None = None


@frozen
class Task:
    instruction: str
    id: str = "task"
    start: Start = Start()
    form: Literal["auto", "steps", "text"] = "auto"
    """`steps` must parse as steps, `text` is for the slow model, and `auto` leaves it to the planner."""
    author: Author = "user"
    """Who wrote the instruction. Guards hold a model's steps to the policy."""
    variables: Mapping[str, str] = field(factory=dict, hash=False)
    secrets: tuple[str, ...] = ()
    """Names of environment variables."""
    checks: tuple[Check, ...] = ()
    labels: Mapping[str, str] = field(factory=dict, hash=False)
    """Copied into the results, to group episodes by: `benchmark`, `task`, `seed`."""
    live: bool = field(default=False, metadata={"omit_if_default": True})
    """More tasks will follow on this screen, so this one may end in a field, on a question or in an undo window."""
    file: str = field(default="", kw_only=True, metadata={"omit_if_default": True})
    """The steps file that the instruction was read from. What it includes is looked for beside it."""
    included: Mapping[str, str] = field(factory=dict, hash=False, kw_only=True, metadata={"omit_if_default": True})
    """The texts of included files, by their paths. A file that is not here is read when the steps are parsed."""
    part: Literal["all", "once", "rest"] = field(default="all", kw_only=True, metadata={"omit_if_default": True})
    """Which steps run: all, those in `once` blocks, or the others."""
    schema: Mapping[str, Any] | None = field(default=None, hash=False, kw_only=True, metadata={"omit_if_default": True})
    """A JSON Schema for the outputs. They are given its types, and the run is not done unless they fit it."""
    resume: Resume = field(default="no", kw_only=True, metadata={"omit_if_default": True})
    """Whether loops go on where a run that did not finish has left off, and what becomes of items that are in doubt."""

    @property
    def text(self) -> str:
        """The instruction with the texts that it includes."""
        return "\n".join([self.instruction, *self.included.values()])
