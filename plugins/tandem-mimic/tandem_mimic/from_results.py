"""Trace records from the results of runs."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from attrs import evolve, frozen

from tandem_actions.screen.options import OPTION
from tandem_actions.screen.sensitive import is_for_a_secret
from tandem_core.errors import UsageError
from tandem_core.files import read_lines
from tandem_core.plan import substitute
from tandem_core.protocol import Bounds, FileRef, Node
from tandem_core.results import Episode, read_episode
from tandem_mimic.mapping import Mapping, locate
from tandem_mimic.trace import Record, Scene, Trace, TraceFile
from tandem_ranker.operations import kind_of

ACTIONS = {
    "click": "click",
    "double_click": "click",
    "right_click": "click",
    "check": "click",
    "uncheck": "click",
    "download": "click",
    "upload": "click",
    "type": "type_text",
    "select": "select",
    "press": "press_key",
    "scroll": "scroll",
}
"""From a step's verb, or an executor's action, to the type of a trace's action."""
DIRECTIONS = {"top": "up", "bottom": "down"}
NO_TARGET = re.compile(r"nothing fits|several fit|did you mean", re.IGNORECASE)
Event = dict[str, Any]


@frozen
class Results:
    """What one episode's folder holds."""

    folder: Path
    episode: Episode
    task: dict[str, Any]
    events: list[Event]
    screens: list[dict[str, Any]]

    def of_kind(self, kind: str) -> list[Event]:
        return [event for event in self.events if event["kind"] == kind]

    def screen_at(self, event: Event) -> dict[str, Any] | None:
        return next((screen for screen in reversed(self.screens) if screen["time"] <= event["time"]), None)


@frozen
class Decision:
    """A step that was delivered, or one for which no target was found."""

    event: Event
    action: dict[str, Any]
    scene: Scene
    mapping: Mapping
    refused: bool = False


def episodes(path: Path) -> list[Path]:
    """The episodes under a results folder, a run's folder or an episode's own."""
    found = sorted(file.parent for file in path.rglob("episode.json") if "deliverables" not in file.parts[-2:])
    if not found:
        raise UsageError(f"There are no results in {path}. Give a folder that `tandem run` or `tandem eval` wrote.")
    return found


def ranked_by_jev(episode: Episode) -> bool:
    """Jev's terms forbid training on its output, and what it chose steers the rest of its episode."""
    return episode.fast_calls > 0 and "jev" in episode.labels.get("fast_model", "").lower()


def succeeded(episode: Episode) -> bool:
    return episode.done and (episode.score is None or episode.score > 0)


def collect(folder: Path, out: TraceFile) -> None:
    """Add an episode's steps. Those that an earlier release collected get today's privacy and verdicts."""
    trace = read_trace(folder, out.path.parent)
    found = trace.records()
    verdicts = {record["stepId"]: record["verification"] for record in found}

    def judged(record: Record) -> Record:
        verdict = verdicts.get(record["stepId"], {})
        return record | {"verification": verdict} if verdict.get("status") == "failed" else record

    out.revise(trace.id, lambda held: trace.cleaned([judged(record) for record in held]))
    out.append(found)


def read_trace(folder: Path, trace_folder: Path, collector: str = "results") -> Trace:
    try:
        task = json.loads((folder / "task.json").read_bytes())
        events = list(read_lines(folder / "events.jsonl"))
        screens = list(read_lines(folder / "a11y_digests.jsonl"))
        return _trace(Results(folder, read_episode(folder), task, events, screens), trace_folder, collector)
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise UsageError(f"The record in {folder} is damaged ({type(error).__name__}: {error}).") from error


def _trace(results: Results, trace_folder: Path, collector: str) -> Trace:
    episode = results.episode
    task = results.task
    sent = list(_sent(results))
    delivered = [decision for decision, status in sent if status == "delivered"]
    trace = Trace(
        hashlib.sha256(f"{episode.task_id} {episode.started}".encode()).hexdigest()[:16],
        substitute(task["instruction"], task["variables"]),
        collector,
        trace_folder,
        group="/".join(filter(None, map(episode.labels.get, ("benchmark", "task")))),
        app=Path((task["start"]["app"] or "").partition(" ")[0]).name,
        private=[decision.action["text"] for decision, _ in sent if _enters_a_secret(decision)],
    )
    verdicts = _verdicts(results)
    refusals = [_with_repair(refusal, delivered, results, verdicts) for refusal in _refusals(results)]
    for decision in sorted([*delivered, *refusals], key=lambda decision: decision.event["time"]):
        event = decision.event
        plans = (plan for plan in reversed(results.of_kind("plan")) if plan["step"] <= event["step"])
        verdict = verdicts.get(event["step"], {"status": "unknown", "summary": ""})
        trace.record(
            decision.scene,
            decision.action,
            decision.mapping,
            episode.started + event["time"],
            substitute(event["source"], task["variables"]),
            refused_as=f"refused-{event['step']}" if decision.refused else "",
            expectedEffect=next((plan["expected_observation"] for plan in plans), ""),
            verification={"status": "unknown", "summary": "refused"} if decision.refused else verdict,
        )
    return trace


def _sent(results: Results) -> Iterator[tuple[Decision, str]]:
    """Each action on the screen, with its receipt's status."""
    screens = {screen["digest"]: screen for screen in results.screens}
    size = next(((event["width"], event["height"]) for event in results.of_kind("start")), (0, 0))
    rows = defaultdict(list)
    for row in read_lines(results.folder / "traj.jsonl"):
        rows[row["step"]].append(row)
    for event in results.of_kind("action"):
        if not rows[event["step"]]:
            continue  # The run ended before the receipt came.
        row = rows[event["step"]].pop(0)
        action = row["action"]
        kind = ACTIONS.get(action.get("action_type"))
        if kind is None and action.get("target") and event["chosen"]:
            # A plugin's verb may be carried out by any action, such as a drag that stays in place.
            kind = _unlisted_action(event["chosen"][0]["operation"])
        if kind:
            scene = _scene(screens[row["observation"]["digest"]], event, results.folder)
            target = action.get("target") or {}
            point = (target["x"], target["y"]) if target else None
            mapping = locate(scene.candidates, target.get("id"), point, size)
            yield Decision(event, _action(kind, action), scene, mapping), row["receipt"]["status"]


def _unlisted_action(verb: str) -> str | None:
    """A verb that the ranker takes for a click, such as a plugin's, is traced as one. The others are not traced."""
    return "click" if kind_of(verb) == "click" else None


def _refusals(results: Results) -> Iterator[Decision]:
    """The steps that failed because no target was chosen, and not because of the policy or the page."""
    went_further = {event["step"] for kind in ("action", "refusal") for event in results.of_kind(kind)}
    ranked = {event["step"] for event in results.of_kind("ranking")}
    for event in results.of_kind("step"):
        if event["outcome"] != "failed" or event["step"] in went_further:
            continue
        kind = ACTIONS.get(event["verb"]) or _unlisted_action(event["verb"])
        if kind not in ("click", "type_text", "select"):
            continue
        screen = results.screen_at(event)
        if screen and (event["step"] in ranked or NO_TARGET.search(event["evidence"])):
            scene = _scene(screen, event, results.folder)
            yield Decision(event, {"type": kind}, scene, Mapping("refused"), refused=True)


def _with_repair(
    refusal: Decision, delivered: Iterable[Decision], results: Results, verdicts: dict[int, dict[str, str]]
) -> Decision:
    """If one action on the same screen repaired the step, and the run succeeded, its target is the answer."""
    number = refusal.event["step"]
    steps = {event["step"]: event for event in results.of_kind("step")}
    repair = next((decision for decision in delivered if decision.event["step"] == number + 1), None)
    if repair is None or repair.mapping.node not in refusal.scene.candidates:
        return refusal
    same_kind = repair.action["type"] == refusal.action["type"]
    passed = verdicts.get(number + 1, {}).get("status") == "passed"
    was_a_repair = any(plan["step"] == number + 1 and plan["repairing"] for plan in results.of_kind("plan"))
    following = steps.get(number + 2)
    took_one_action = following is None or following["author"] == "user" or _is_expectation(following)
    if same_kind and passed and was_a_repair and took_one_action:
        return evolve(refusal, mapping=repair.mapping)
    return refusal


def _is_expectation(step: Event) -> bool:
    return bool(step["verb"].startswith("expect_"))


def _verdicts(results: Results) -> dict[int, dict[str, str]]:
    """By step. A verdict's evidence quotes the screen, so only its outcome is kept."""
    steps = results.of_kind("step")
    if not succeeded(results.episode):
        summary = "the episode scored 0" if results.episode.done else "the run failed"
        return {event["step"]: {"status": "failed", "summary": summary} for event in results.events}
    verdicts = {}
    failure_follows = False
    for event in reversed(steps):
        outcome = event["outcome"]
        if event["ranked"] and failure_follows:
            verdicts[event["step"]] = {"status": "failed", "summary": "a guess, after which a step failed"}
        else:
            status = {"achieved": "passed", "failed": "failed"}.get(outcome, "unknown")
            verdicts[event["step"]] = {"status": status, "summary": outcome}
        if outcome == "failed":
            failure_follows = True
        elif _is_expectation(event):
            failure_follows = False  # An expectation that held vouches for the steps before it.
    return verdicts


def _scene(screen: dict[str, Any], event: Event, folder: Path) -> Scene:
    nodes = [
        Node(id, role, name, Bounds(x, y, width, height), states=tuple(states))
        for id, role, name, x, y, width, height, states in (*screen["targets"], *screen.get("offscreen", ()))
        if "blocked" not in states
    ]
    nodes.sort(key=lambda node: node.bounds.y if "offscreen" in node.states else 0)
    # A record lists only so many controls, and a step may also be aimed at plain text.
    listed = {node.id for node in nodes}
    for chosen in event["chosen"]:
        if chosen["node"] not in listed and OPTION not in chosen["node"]:
            node = Node(chosen["node"], chosen["role"], chosen["name"], Bounds(**chosen["bounds"]))
            nodes_above = sum(other.bounds.y <= node.bounds.y for other in nodes)
            nodes.insert(nodes_above, node)
    return Scene(nodes, screen["url"], screen["title"], _screenshot(event, folder))


def _screenshot(event: Event, folder: Path) -> FileRef | None:
    """The event's screenshot, unless its path leads out of the episode's folder."""
    picture = event["screenshot"]
    if not picture:
        return None
    path = (folder / picture["path"]).resolve()
    return FileRef(str(path), picture["sha256"]) if path.is_relative_to(folder.resolve()) else None


def _enters_a_secret(decision: Decision) -> bool:
    """A value that was written into a step, not given with --secret, stays out of traces all the same."""
    if decision.action["type"] != "type_text" or not decision.action["text"]:
        return False
    if decision.mapping.node:
        return is_for_a_secret(decision.mapping.node)
    # Text that is typed at the caret could have gone into any field.
    return any(is_for_a_secret(node) for node in decision.scene.candidates if "editable" in node.states)


def _action(kind: str, action: dict[str, Any]) -> dict[str, Any]:
    target = action.get("target")
    text = action.get("text")
    return {
        "type": kind,
        "point": target and {"x": target["x"], "y": target["y"]},
        "text": text if kind in ("type_text", "select") else None,
        "direction": DIRECTIONS.get(text or "", text) if kind == "scroll" else None,
        "key": "+".join(action.get("keys", ())),
    }
