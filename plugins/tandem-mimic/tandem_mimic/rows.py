"""Decision rows: what a ranker is asked, and the label that it never sees."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from attrs import asdict, evolve, fields_dict, frozen

from tandem_core.convert import structure
from tandem_core.decision import Candidate
from tandem_core.errors import UsageError
from tandem_core.protocol import Bounds, Node, State
from tandem_core.stages import RankRequest
from tandem_mimic.jsonl import read_objects
from tandem_ranker.operations import usual_operation

ROW_VERSION = 1
_OPERATIONS = {
    "click": "click",
    "check": "click",
    "uncheck": "click",
    "type": "type",
    "type_text": "type",
    "input": "type",
    "select": "select",
    "press": "press",
    "press_key": "press",
    "scroll": "scroll",
}
"""From a row's action, as Tandem and other tools write it, to a step's verb."""


@frozen
class Choice:
    """A candidate, as a row stores it."""

    id: str
    role: str = ""
    label: str = ""
    checked: bool | None = None
    enabled: bool | None = None
    editable: bool | None = None

    def candidate(self) -> Candidate:
        """Its operation follows from its role, since the row's own `action` is part of the label."""
        operation = "type" if self.editable else usual_operation(self.role)
        flags: dict[State, bool] = {
            "checked": self.checked is True,
            "unchecked": self.checked is False,
            "disabled": self.enabled is False,
            "editable": operation == "type",
        }
        states = tuple(state for state, holds in flags.items() if holds)
        return Candidate(operation, Node(self.id, self.role, self.label, Bounds(0, 0, 0, 0), states=states))


@frozen
class Past:
    """An earlier action, and its target's label."""

    action: str
    label: str = ""

    @property
    def operation(self) -> str:
        return _OPERATIONS.get(self.action.lower(), self.action.lower())


@frozen
class Row:
    goal: str
    candidates: tuple[Choice, ...]
    action: str
    answer: str | None = None
    """A candidate's id. None where the action had no target, or could not be mapped to one."""
    group: str = ""
    history: tuple[Past, ...] = ()
    subgoal: str = ""
    screenshot: str | None = None
    mapping: str | None = None
    version: int = ROW_VERSION

    @property
    def refused(self) -> bool:
        """Whether a run found no target for the step, and nobody has said which one was meant, if any."""
        return self.answer is None and self.mapping == "refused"

    @property
    def is_labelled(self) -> bool:
        """Whether it is known which candidate is right, or that none is."""
        return self.answer is not None or self.mapping in (None, "no_target")

    @property
    def answer_index(self) -> int | None:
        return next((index for index, choice in enumerate(self.candidates) if choice.id == self.answer), None)

    @property
    def operation(self) -> str:
        """The action as a step's verb. An unknown one that has a target, such as a plugin's verb, counts as a click."""
        action = self.action.lower()
        return _OPERATIONS.get(action, action if self.answer is None else "click")

    def request(self) -> RankRequest:
        history = [(past.operation, past.label) for past in self.history]
        return RankRequest(self.goal, [choice.candidate() for choice in self.candidates], self.subgoal, history=history)

    def without_target(self) -> "Row":
        """The same question on a screen where nothing is right."""
        others = tuple(choice for choice in self.candidates if choice.id != self.answer)
        return evolve(self, answer=None, mapping=None, candidates=others)

    def stored(self) -> dict[str, Any]:
        return asdict(self, filter=lambda key, value: key.name == "answer" or value is not None)


def _known_fields(data: Any, kind: type) -> Any:
    """Without nulls and the fields of other tools. An id may be a number."""
    if not isinstance(data, dict):
        return data
    kept = {key: value for key, value in data.items() if key in fields_dict(kind) and value is not None}
    return {key: str(value) if key in ("id", "answer") and type(value) is int else value for key, value in kept.items()}


def parse_row(data: dict[str, Any], where: str) -> Row:
    if "schema" in data and "candidates" not in data:
        raise UsageError(f"{where} is a trace record. Make rows from it with `tandem mimic dataset`.")
    if "answer" not in data and "mapping" not in data:
        raise UsageError(f"{where} has no answer. Give a candidate's id, or null if none is right.")
    known = _known_fields(data, Row)
    for key, kind in (("candidates", Choice), ("history", Past)):
        if isinstance(known.get(key), list):
            known[key] = [_known_fields(item, kind) for item in known[key]]
    if isinstance(known.get("mapping"), dict):
        known["mapping"] = known["mapping"].get("status")
    if isinstance(known.get("version"), int) and known["version"] > ROW_VERSION:
        raise UsageError(f"{where} has row format {known['version']}. Upgrade Tandem to read it.")
    row = structure(known, Row, f"{where}: row")
    ids = {choice.id for choice in row.candidates}
    if len(ids) < len(row.candidates):
        raise UsageError(f"{where}: two candidates have the same id.")
    if row.answer is not None and row.answer not in ids:
        raise UsageError(f"{where}: the answer {row.answer!r} is not a candidate's id. Use null if none is right.")
    return row


def read_rows(paths: Iterable[Path]) -> list[Row]:
    paths = list(paths)
    rows = [parse_row(data, where) for path in paths for where, data in read_objects(path)]
    if not rows:
        raise UsageError(f"There are no rows in {', '.join(map(str, paths))}.")
    return rows
