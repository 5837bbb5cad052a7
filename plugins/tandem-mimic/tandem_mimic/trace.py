"""Trace records. `trace.schema.json` is their definition."""

import json
import os
import platform
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from attrs import define, field, frozen
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from tandem_core.convert import unstructure
from tandem_core.errors import UsageError
from tandem_core.protocol import FileRef, Node
from tandem_mimic.jsonl import read_objects, write_objects
from tandem_mimic.mapping import Mapping
from tandem_mimic.privacy import bare_address, without_private_values

SCHEMA = "tandem.mimic-trace.v1"
HISTORY = 10
Record = dict[str, Any]


@cache
def validator() -> Draft202012Validator:
    return Draft202012Validator(json.loads(files("tandem_mimic").joinpath("trace.schema.json").read_bytes()))


def read_traces(path: Path) -> Iterator[tuple[str, Record]]:
    for where, record in read_objects(path):
        if error := best_match(validator().iter_errors(record)):
            raise UsageError(f"{where} is not a trace record: at {error.json_path}, {error.message[:200]}.")
        yield where, record


class TraceFile:
    """A file of records. A step that it already holds is not added again."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.added = 0
        self._by_trace: defaultdict[str, list[Record]] = defaultdict(list)
        if path.exists():
            for _, record in read_traces(path):
                self._by_trace[record["traceId"]].append(record)

    def _holds(self, record: Record) -> bool:
        return any(record["stepId"] == held["stepId"] for held in self._by_trace[record["traceId"]])

    def append(self, records: Iterable[Record]) -> None:
        new = [record for record in records if not self._holds(record)]
        write_objects(self.path, new, append=True)
        for record in new:
            self._by_trace[record["traceId"]].append(record)
        self.added += len(new)

    def revise(self, trace_id: str, change: Callable[[list[Record]], list[Record]]) -> None:
        """Replace the records of one task, one for one, as when a value in them turns out to be private."""
        old = self._by_trace[trace_id]
        new = change(old)
        if new == old:
            return
        self._by_trace[trace_id] = new
        revised = {(trace_id, record["stepId"]): record for record in new}
        in_file = [record for _, record in read_objects(self.path)]
        write_objects(self.path, [revised.get((record["traceId"], record["stepId"]), record) for record in in_file])


@frozen
class Scene:
    """The screen that an action was chosen on."""

    candidates: Sequence[Node]
    url: str = ""
    title: str = ""
    screenshot: FileRef | None = None


def _without_empty(**fields: Any) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None and value != ""}


@define
class Trace:
    """Makes the records of one task, in order."""

    id: str
    goal: str
    collector: str
    folder: Path
    """The trace file's, which screenshots are named from."""
    group: str = ""
    app: str = ""
    private: list[str] = field(factory=list)
    """What went into fields that are for a secret."""
    _records: list[Record] = field(factory=list)
    _previous: list[dict[str, Any]] = field(factory=list)

    def records(self) -> list[Record]:
        """All so far. A later step can show that an earlier one holds a private value."""
        return self.cleaned(self._records)

    def cleaned(self, records: Sequence[Record]) -> list[Record]:
        return without_private_values(records, self.private)

    def _candidate(self, node: Node) -> dict[str, Any]:
        """What a field holds is left out."""
        checked = "checked" in node.states if {"checked", "unchecked"} & set(node.states) else None
        tree = "ax" if self.app else "chrome_dom"
        return _without_empty(
            id=node.id,
            source="vision" if "visual" in node.states else tree,
            role=node.role,
            label=(node.name or next(iter(node.aliases), ""))[:200],
            bounds=unstructure(node.bounds),
            enabled="disabled" not in node.states,
            visible="offscreen" not in node.states,
            metadata=_without_empty(checked=checked, editable="editable" in node.states or None) or None,
        )

    def record(
        self,
        scene: Scene,
        action: dict[str, Any],
        mapping: Mapping,
        time: float,
        subgoal: str = "",
        refused_as: str = "",
        **more: Any,
    ) -> None:
        """Add a step. One that was refused has the id `refused_as`, and is in no later step's history."""
        chosen = self._candidate(mapping.node) if mapping.node else {}
        action = _without_empty(**action, candidateId=chosen.get("id"), label=chosen.get("label"))
        picture = scene.screenshot
        observation = _without_empty(
            screenshotPath=picture and Path(os.path.relpath(picture.path, self.folder)).as_posix(),
            screenshotSha256=picture and picture.sha256,
            url=bare_address(scene.url),
            app=self.app,
            **{"windowTitle" if self.app else "title": scene.title},
            candidates=[self._candidate(node) for node in scene.candidates],
        )
        record = {
            "schema": SCHEMA,
            "traceId": self.id,
            "stepId": refused_as or str(len(self._previous) + 1),
            "createdAt": datetime.fromtimestamp(time, UTC).isoformat(timespec="milliseconds"),
            "taskGoal": self.goal,
            "currentSubgoal": subgoal,
            "observation": observation,
            "previousActions": self._previous[-HISTORY:],
            "chosenAction": action,
            "mapping": _without_empty(
                status=mapping.status, candidateId=chosen.get("id"), distancePx=mapping.distance, reason=mapping.reason
            ),
            "source": _without_empty(
                collector=self.collector,
                platform=platform.system().lower().replace("darwin", "macos"),
                browser=None if self.app else "chrome",
            ),
        }
        if not refused_as:
            self._previous.append(action)
        self._records.append(record | _without_empty(group=self.group, chosenCandidateId=chosen.get("id"), **more))
