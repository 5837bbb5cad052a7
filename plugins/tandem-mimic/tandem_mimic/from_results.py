"""Trace records from the results of runs."""

import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tandem_actions.candidates import OPTION
from tandem_core.errors import UsageError
from tandem_core.files import read_lines
from tandem_core.plan import PLACEHOLDER, substitute
from tandem_core.protocol import Bounds, FileRef, Node
from tandem_core.results import Episode, read_episode
from tandem_mimic.mapping import locate
from tandem_mimic.trace import Record, Scene, Trace
from tandem_steps.render import quote

ACTIONS = {"type": "type_text", "press": "press_key", "select": "select", "scroll": "scroll"} | dict.fromkeys(
    ("click", "double_click", "right_click", "download", "upload"), "click"
)
DIRECTIONS = {"top": "up", "bottom": "down"}
SENSITIVE = re.compile(
    r"(?i)pass(?:word|code|phrase)|secret|token|api.?key|\bpin\b|cv[cv]|card n|密码|口令|卡号|安全码"
)
TYPED = re.compile(r"""["“']([^"”'\n]+)["”']\s+(?:into|in)\s+([^;\n]+)""")
"""A typed text and its field, for the steps of a run that ended before it reached them."""


def episodes(path: Path) -> list[Path]:
    """The episodes under a results folder, a run's folder or an episode's own."""
    found = sorted(file.parent for file in path.rglob("episode.json") if "deliverables" not in file.parts[-2:])
    if not found:
        raise UsageError(f"There are no results in {path}. Give a folder that `tandem run` or `tandem eval` wrote.")
    return found


def ranked_by_jev(episode: Episode) -> bool:
    """Jev's terms forbid training on its output, and what it chose steers the rest of its episode."""
    return episode.fast_calls > 0 and "jev" in episode.labels.get("fast_model", "").lower()


def records(folder: Path, trace_folder: Path, collector: str = "results") -> list[Record]:
    try:
        return list(_records(folder, trace_folder, collector))
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise UsageError(f"The record in {folder} is damaged ({type(error).__name__}: {error}).") from error


def _records(folder: Path, trace_folder: Path, collector: str) -> Iterator[Record]:
    episode, task = read_episode(folder), json.loads((folder / "task.json").read_bytes())
    events = list(read_lines(folder / "events.jsonl"))
    screens = {row["digest"]: row for row in read_lines(folder / "a11y_digests.jsonl")}
    verdicts = {event["step"]: event for event in events if event["kind"] == "step"}
    size = next(((event["width"], event["height"]) for event in events if event["kind"] == "start"), (0, 0))
    sent = zip((e for e in events if e["kind"] == "action"), read_lines(folder / "traj.jsonl"), strict=False)
    done = [
        (event, row["action"], _scene(screens[row["observation"]["digest"]], event, folder))
        for event, row in sent
        if row["receipt"]["status"] == "delivered" and row["action"].get("action_type") in ACTIONS
    ]
    private = [action["text"] for _, action, scene in done if _is_private(action, scene)]
    private += [found[1] for found in TYPED.finditer(task["instruction"]) if SENSITIVE.search(found[2])]
    trace = Trace(
        hashlib.sha256(f"{episode.task_id} {episode.started}".encode()).hexdigest()[:16],
        substitute(task["instruction"], task["variables"]),
        collector,
        trace_folder,
        group="/".join(filter(None, map(episode.labels.get, ("benchmark", "task")))),
        app=Path((task["start"]["app"] or "").partition(" ")[0]).name,
        private=[form for text in private if not PLACEHOLDER.fullmatch(text) for form in (text, quote(text)[1:-1])],
    )
    for event, action, scene in done:
        target = action.get("target") or {}
        point = (target["x"], target["y"]) if target else None
        plans = (e for e in reversed(events) if e["kind"] == "plan" and e["step"] <= event["step"])
        yield trace.record(
            scene,
            _action(action),
            locate(scene.candidates, target.get("id"), point, size),
            episode.started + event["time"],
            substitute(event["source"], task["variables"]),
            expectedEffect=trace.hide(next((plan["expected_observation"] for plan in plans), "")),
            verification=_verification(verdicts.get(event["step"], {}).get("outcome"), episode),
        )


def _scene(screen: dict[str, Any], event: dict[str, Any], folder: Path) -> Scene:
    nodes = [
        Node(id, role, name, Bounds(x, y, width, height), states=tuple(states))
        for id, role, name, x, y, width, height, states in (*screen["targets"], *screen.get("offscreen", ()))
        if "blocked" not in states
    ]
    # A record lists only so many controls, and a step may also be aimed at plain text.
    ids = {node.id for node in nodes}
    nodes.sort(key=lambda node: node.bounds.y if "offscreen" in node.states else 0)
    for chosen in (chosen for chosen in event["chosen"] if chosen["node"] not in ids and OPTION not in chosen["node"]):
        node = Node(chosen["node"], chosen["role"], chosen["name"], Bounds(**chosen["bounds"]))
        nodes.insert(sum(other.bounds.y <= node.bounds.y for other in nodes), node)
    picture = event["screenshot"]
    path = (folder / picture["path"]).resolve() if picture else None
    inside = picture and path and path.is_relative_to(folder.resolve())
    return Scene(
        nodes, screen["url"], screen["title"], FileRef(str(path), picture["sha256"]) if picture and inside else None
    )


def _is_private(action: dict[str, Any], scene: Scene) -> bool:
    """A password that was written into a step, not given with --secret, stays out of traces all the same."""
    if action["action_type"] != "type" or not action.get("text"):
        return False
    target = action.get("target") or {}
    typed_into = (node for node in scene.candidates if node.id == target.get("id"))
    return any("password" in node.states for node in typed_into) or bool(SENSITIVE.search(target.get("name", "")))


def _action(action: dict[str, Any]) -> dict[str, Any]:
    kind, target, text = ACTIONS[action["action_type"]], action.get("target"), action.get("text")
    return {
        "type": kind,
        "point": target and {"x": target["x"], "y": target["y"]},
        "text": text if kind in ("type_text", "select") else None,
        "direction": DIRECTIONS.get(text or "", text) if kind == "scroll" else None,
        "key": "+".join(action.get("keys", ())),
    }


def _verification(outcome: str | None, episode: Episode) -> dict[str, str]:
    """A verdict's evidence quotes the screen, so only its outcome is kept."""
    if episode.score == 0:
        return {"status": "failed", "summary": "the episode scored 0"}
    return {
        "status": {"achieved": "passed", "failed": "failed"}.get(outcome or "", "unknown"),
        "summary": outcome or "",
    }
