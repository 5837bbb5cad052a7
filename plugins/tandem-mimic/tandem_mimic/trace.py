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
    """A step that it already holds is not added again."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.added = 0
        self._held: defaultdict[str, list[Record]] = defaultdict(list)
        """By trace id."""
        for _, record in read_traces(path) if path.exists() else ():
            self._held[record["traceId"]].append(record)

    def append(self, records: Iterable[Record]) -> None:
        new = [r for r in records if all(r["stepId"] != held["stepId"] for held in self._held[r["traceId"]])]
        write_objects(self.path, new, append=True)
        for record in new:
            self._held[record["traceId"]].append(record)
        self.added += len(new)

    def revise(self, trace_id: str, change: Callable[[list[Record]], list[Record]]) -> None:
        """Replace the records of one task, one for one, as when a value in them turns out to be private."""
        old = self._held[trace_id]
        new = change(old)
        if new != old:
            self._held[trace_id] = new
            revised = {record["stepId"]: record for record in new}
            records = (record for _, record in read_objects(self.path))
            write_objects(self.path, (revised.get(r["stepId"], r) if r["traceId"] == trace_id else r for r in records))


@frozen
class Scene:
    """The screen that an action was chosen on."""

    candidates: Sequence[Node]
    url: str = ""
    title: str = ""
    screenshot: FileRef | None = None


def _present(**fields: Any) -> dict[str, Any]:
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
        checked = True if "checked" in node.states else False if "unchecked" in node.states else None
        return _present(
            id=node.id,
            source="vision" if "visual" in node.states else "ax" if self.app else "chrome_dom",
            role=node.role,
            label=(node.name or next(iter(node.aliases), ""))[:200],
            bounds=unstructure(node.bounds),
            enabled="disabled" not in node.states,
            visible="offscreen" not in node.states,
            metadata=_present(checked=checked, editable="editable" in node.states or None) or None,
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
        action = _present(**action, candidateId=chosen.get("id"), label=chosen.get("label"))
        picture = scene.screenshot
        observation = _present(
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
            "mapping": _present(
                status=mapping.status, candidateId=chosen.get("id"), distancePx=mapping.distance, reason=mapping.reason
            ),
            "source": _present(
                collector=self.collector,
                platform=platform.system().lower().replace("darwin", "macos"),
                browser=None if self.app else "chrome",
            ),
        }
        if not refused_as:
            self._previous.append(action)
        self._records.append(record | _present(group=self.group, chosenCandidateId=chosen.get("id"), **more))
