"""Trace records. `trace.schema.json` is their definition."""

import json
import os
import platform
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from attrs import define, field, frozen
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from tandem_core.convert import unstructure
from tandem_core.errors import UsageError
from tandem_core.protocol import FileRef, Node
from tandem_mimic.jsonl import read_objects, write_objects
from tandem_mimic.mapping import Mapping

SCHEMA = "tandem.mimic-trace.v1"
HISTORY = 10
HIDDEN = "•••"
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
    """Only ever appended to. A step that it already holds is not added again."""

    def __init__(self, path: Path) -> None:
        self.path, self.added = path, 0
        self._held = {(r["traceId"], r["stepId"]) for _, r in read_traces(path)} if path.exists() else set()

    def append(self, records: Iterable[Record]) -> None:
        new = [record for record in records if (record["traceId"], record["stepId"]) not in self._held]
        write_objects(self.path, new, append=True)
        self._held |= {(record["traceId"], record["stepId"]) for record in new}
        self.added += len(new)


@frozen
class Scene:
    """The screen that an action was chosen on."""

    candidates: Sequence[Node]
    url: str = ""
    title: str = ""
    screenshot: FileRef | None = None


def _present(**fields: Any) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None and value != ""}


def _bare(url: str) -> str:
    """Logins, queries and fragments are where addresses carry tokens."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https", "file"):
        return ""
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.partition(';')[0]}"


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
    """Passwords and the like, to be hidden wherever they show."""
    _previous: list[dict[str, Any]] = field(factory=list)
    _count: int = 0

    def hide(self, text: str, mark: Callable[[str], str] = lambda value: HIDDEN) -> str:
        for value in filter(None, self.private):
            # A short one is hidden only as a whole word, or it would eat into ordinary text.
            pattern = re.escape(value) if len(value) > 5 else rf"(?<!\w){re.escape(value)}(?!\w)"
            text = re.sub(pattern, mark(value), text)
        return text

    def _candidate(self, node: Node) -> dict[str, Any]:
        """What a field holds is left out."""
        checked = True if "checked" in node.states else False if "unchecked" in node.states else None
        return _present(
            id=node.id,
            source="vision" if "visual" in node.states else "ax" if self.app else "chrome_dom",
            role=node.role,
            label=self.hide(node.name or next(iter(node.aliases), ""))[:200],
            bounds=unstructure(node.bounds),
            enabled="disabled" not in node.states,
            visible="offscreen" not in node.states,
            metadata=_present(checked=checked, editable="editable" in node.states or None) or None,
        )

    def record(
        self, scene: Scene, action: dict[str, Any], mapping: Mapping, time: float, subgoal: str = "", **more: Any
    ) -> Record:
        chosen = self._candidate(mapping.node) if mapping.node else {}
        text = action.get("text") and self.hide(action["text"])
        action = _present(**action | {"text": text}, candidateId=chosen.get("id"), label=chosen.get("label"))
        picture = scene.screenshot
        observation = _present(
            screenshotPath=picture and Path(os.path.relpath(picture.path, self.folder)).as_posix(),
            screenshotSha256=picture and picture.sha256,
            url=self.hide(_bare(scene.url)),
            app=self.app,
            **{"windowTitle" if self.app else "title": self.hide(scene.title)},
            candidates=[self._candidate(node) for node in scene.candidates],
        )
        self._count += 1
        record = {
            "schema": SCHEMA,
            "traceId": self.id,
            "stepId": str(self._count),
            "createdAt": datetime.fromtimestamp(time, UTC).isoformat(timespec="milliseconds"),
            "taskGoal": self.hide(self.goal),
            "currentSubgoal": self.hide(subgoal),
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
        self._previous.append(action)
        return record | _present(group=self.group, chosenCandidateId=chosen.get("id"), **more)
