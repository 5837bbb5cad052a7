"""One episode's files, folded into what the site shows: a line for the index and a list of steps."""

import hashlib
import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from attrs import evolve

from tandem_core.convert import structure
from tandem_core.errors import UsageError
from tandem_core.plan import substitute
from tandem_core.results import Episode
from tandem_report.records import Folder, Row

Publish = Callable[[Path], str | None]
"""Puts an image in the site and returns its address there."""

LISTS = {"plan": "plans", "ranking": "rankings", "action": "actions", "verdict": "verdicts", "approval": "approvals"}
UNFINISHED = {
    "running": "This episode was still running when the report was built. It is shown as far as it had got.",
    "killed": "This run was killed before the episode ended. It is shown as far as it got.",
}
EXCERPT = 240


def short_hash(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def read_replay(path: Path, run_state: str, publish: Publish) -> tuple[Row, Row]:
    """The episode's line in the index, and the rest of its page."""
    folder = Folder(path)
    record = folder.document("episode.json")
    task = folder.document("task.json")
    try:
        episode = structure(record, Episode, "episode.json") if record else None
    except UsageError as error:
        episode = None
        folder.damage.append(str(error))
    steps, screens = _steps(folder, publish)
    status: str = episode.status if episode else "unknown"
    if status == "running" and run_state != "running":
        status = "killed"
    if episode is None or episode.status == "running":
        episode = _so_far(episode or Episode(path.name, started=0.0), steps)
    evaluation = folder.document("evaluation.json") if folder.file("evaluation.json") else {}
    instruction = str(task.get("instruction", ""))
    labels = episode.labels
    values = {name: str(value) for given in _objects([task.get("variables")]) for name, value in given.items()}
    named = [labels.get(key) for key in ("benchmark", "task", "seed")]
    line = {
        "name": path.name,
        "instruction": substitute(instruction[:EXCERPT], values)[:EXCERPT],
        "same": short_hash(named) if labels.get("task") else short_hash(instruction, sorted(values.items())),
        "labels": labels,
        "status": status,
        "stop_reason": episode.stop_reason,
        "message": episode.message[:EXCERPT],
        "score": episode.score if episode.score is not None and math.isfinite(episode.score) else None,
        "tokens": episode.tokens.get("input", 0) + episode.tokens.get("output", 0),
        "damaged": bool(folder.damage),
    } | {key: getattr(episode, key) for key in ("steps", "slow_calls", "fast_calls", "started", "seconds")}
    page = {
        "task": task | {"instruction": instruction},
        "marks": ([UNFINISHED[status]] if status in UNFINISHED else []) + folder.damage,
        "evaluation": evaluation,
        "steps": steps,
        "screens": screens,
        "opens_at": _opens_at(steps, status, episode.score),
    } | {key: getattr(episode, key) for key in ("message", "tokens", "timings", "outputs", "unconfirmed_steps")}
    return line, page


def _steps(folder: Folder, publish: Publish) -> tuple[list[Row], dict[str, Row]]:
    by_number: defaultdict[int, Row] = defaultdict(lambda: defaultdict(list))
    addresses: dict[str, str | None] = {}

    def picture(ref: Any) -> str | None:
        if not isinstance(ref, dict):
            return None
        name = str(ref.get("path"))
        if name not in addresses:
            path = folder.file(name)
            addresses[name] = publish(path) if path else None
        return addresses[name]

    for event in folder.rows("events.jsonl"):
        kind = str(event.get("kind"))
        step = by_number[event["step"]]
        step["time"] = _number(event.get("time"))
        if "screenshot" in event:
            event["screenshot"] = picture(event["screenshot"])
        if kind in ("start", "step", "end"):
            step["result" if kind == "step" else kind] = event
        elif kind == "effect":
            _note_effect(event, by_number)
        else:
            step[LISTS.get(kind, "events")].append(event)
    for call in folder.rows("llm_calls.jsonl"):
        for message in _objects(call.get("messages")):
            message["images"] = [picture(image) for image in _objects(message.get("images"))]
        by_number[call["step"]]["calls"].append(call)
    for sent in folder.rows("traj.jsonl"):
        actions = by_number[sent["step"]]["actions"]
        waiting = next((action for action in actions if "receipt" not in action), None)
        if waiting is None:
            actions.append(waiting := {"action": sent.get("action")})
        waiting |= {"receipt": sent.get("receipt"), "observation": sent.get("observation")}
    if None in addresses.values():
        folder.damage.append("Some screenshots are missing, or are not images in the episode's folder.")
    steps = [by_number[number] | {"number": number} for number in sorted(by_number)]
    if ending := next((step.pop("end") for step in steps if "end" in step), None):
        steps[-1]["end"] = ending  # The planner may have been asked once more after the last step.
    return steps, _join_screens(steps, folder.rows("a11y_digests.jsonl"))


def _note_effect(event: Row, steps: defaultdict[int, Row]) -> None:
    """An effect is shown in its last state, with the step that set it off."""
    cause = event.get("of_step")
    step = steps[cause if isinstance(cause, int) and cause in steps else event["step"]]
    for effect in _objects([event.get("effect")]):
        earlier = [other for other in step["effects"] if other.get("id") != effect.get("id")]
        step["effects"] = [*earlier, effect]


def _join_screens(steps: list[Row], digests: Iterable[Row]) -> dict[str, Row]:
    """Give each step the screen that it was decided on, and return those screens by digest."""
    screens = {}
    last_in = {}
    for row in digests:
        screens[str(row.get("digest"))] = row
        last_in[row["step"]] = str(row.get("digest"))
    current = ""
    for step in steps:
        current = last_in.get(step["number"], current)
        seen = _objects([action.get("observation") for action in step.get("actions", ())])
        step["screen"] = str(seen[0].get("digest")) if seen else current
    return {digest: screens[digest] for step in steps if (digest := step["screen"]) in screens}


def _so_far(episode: Episode, steps: list[Row]) -> Episode:
    """The totals that `episode.json` would have been given at the end."""
    calls = [call for step in steps for call in step.get("calls", ())]
    replies = _objects([call.get("reply") for call in calls])
    return evolve(
        episode,
        steps=sum("result" in step for step in steps),
        slow_calls=len(calls),
        fast_calls=sum(len(step.get("rankings", ())) for step in steps),
        tokens={name: int(sum(_number(r.get(f"{name}_tokens")) for r in replies)) for name in episode.tokens},
        seconds=max((step.get("time", 0.0) for step in steps), default=0.0),
    )


def _opens_at(steps: list[Row], status: str, score: float | None) -> int:
    """The first step of a success, and otherwise the place where it went wrong."""
    if not steps:
        return 0
    closed = [step for step in steps if "result" in step]
    if status == "done" and (score is None or score >= 1):
        return int((closed or steps)[0]["number"])
    # After a failed step there may be one more entry, in which the planner gave up.
    gave_up = status == "failed" and closed and closed[-1]["result"].get("outcome") == "failed"
    return int((closed if gave_up else steps)[-1]["number"])


def _objects(value: object) -> list[Row]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _number(value: object) -> float:
    return value if isinstance(value, int | float) and abs(value) < 1e18 else 0.0
