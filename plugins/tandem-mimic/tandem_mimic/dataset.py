"""From trace records to bounded decision rows."""

import hashlib
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from tandem_core.errors import UsageError
from tandem_core.results import read_episode
from tandem_mimic.from_results import succeeded
from tandem_mimic.privacy import without_private_values
from tandem_mimic.rows import Choice, Past, Row
from tandem_mimic.trace import HISTORY, Record, read_traces

MAX_LABEL = 200
MAX_GOAL = 2000


def _label(candidate: dict[str, Any]) -> str:
    return str(candidate.get("label") or candidate.get("text") or "")[:MAX_LABEL]


def _group(record: Record) -> str:
    """The record's own group, or else its site, or else its app."""
    seen = record["observation"]
    return str(record.get("group") or _site(seen) or seen.get("app") or "unknown")


def _site(observation: dict[str, Any]) -> str | None:
    """A page's host. Local pages all have the same one, so they go by their title."""
    if not observation.get("url"):
        return None
    address = urlsplit(observation["url"].replace("[", "").replace("]", ""))  # Stray brackets would raise.
    if address.hostname in (None, "localhost", "127.0.0.1"):
        return str(observation.get("title") or address.path)
    return str(address.hostname)


def _choice(candidate: dict[str, Any]) -> Choice:
    metadata = candidate.get("metadata", {})
    flags = {key: metadata[key] for key in ("checked", "editable") if isinstance(metadata.get(key), bool)}
    enabled = False if candidate.get("enabled") is False else None
    return Choice(candidate["id"], candidate.get("role", ""), _label(candidate), enabled=enabled, **flags)


def _answer(record: Record, where: str) -> str | None:
    ids = [candidate["id"] for candidate in record["observation"]["candidates"]]
    if len(set(ids)) < len(ids):
        raise UsageError(f"{where}: two candidates have the same id.")
    if record["mapping"]["status"] != "matched_candidate":
        return None
    named = {
        record.get("chosenCandidateId"),
        record["mapping"].get("candidateId"),
        record["chosenAction"].get("candidateId"),
    } - {None}
    if len(named) != 1 or not named.issubset(ids):
        raise UsageError(f"{where} says matched_candidate, but does not name exactly one of its candidates.")
    return str(named.pop())


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="replace")).digest()


def _sample(choices: list[Choice], answer: str | None, limit: int, seed: str) -> tuple[Choice, ...]:
    """The answer and a sample of the others, in their order, so that its place gives nothing away.

    The sample goes by labels, not by ids or places, so a step that is recorded twice keeps the same candidates.
    """
    times_seen: Counter[str] = Counter()

    def draw(choice: Choice) -> bytes:
        times_seen[choice.label] += 1
        return _digest(f"{seed}\0{choice.label}\0{times_seen[choice.label]}")

    others = sorted((choice for choice in choices if choice.id != answer), key=draw)
    room = limit if answer is None else limit - 1
    kept = {answer, *(choice.id for choice in others[:room])}
    return tuple(choice for choice in choices if choice.id in kept)


def _was_refused(record: Record) -> bool:
    """Also if a repair has since shown its target."""
    return str(record["stepId"]).startswith("refused-")


def _of_a_failed_run(record: Record, path: Path) -> bool:
    """Traces of the first release do not say how their run ended, but their screenshots lie in its results."""
    picture = record["observation"].get("screenshotPath")
    if record["source"]["collector"] != "results" or not picture:
        return False
    try:
        return not succeeded(read_episode((path.parent / picture).parent.parent))
    except UsageError:
        return False


def _records(paths: Sequence[Path]) -> Iterator[tuple[Path, str, Record, bool]]:
    """Each step once, with its file, its place there, and whether it is known to have gone wrong.

    Private values are hidden again, since other tools and earlier releases let some through.
    """
    traces: defaultdict[str, dict[str, tuple[Path, str, Record]]] = defaultdict(dict)
    for path in paths:
        for where, record in read_traces(path):
            traces[record["traceId"]].setdefault(record["stepId"], (path, where, record))
    for steps in traces.values():
        run_failed = any(_of_a_failed_run(record, path) for path, _, record in steps.values())
        cleaned = without_private_values([record for _, _, record in steps.values()])
        for (path, where, _), record in zip(steps.values(), cleaned, strict=True):
            failed = run_failed or record.get("verification", {}).get("status") == "failed"
            yield path, where, record, failed and not _was_refused(record)


def _history(record: Record, labels: dict[str, str], earlier: Sequence[tuple[str | None, str]]) -> tuple[Past, ...]:
    """`labels` are this screen's, by id. `earlier` has the id and label of each earlier step's answer.

    An earlier action may name its target by id alone, and an id means something only on its own screen.
    """
    history = []
    for steps_back, action in enumerate(reversed(record["previousActions"][-HISTORY:]), 1):
        target = action.get("candidateId")
        label = labels.get(target, "")
        if steps_back <= len(earlier):
            earlier_id, earlier_label = earlier[-steps_back]
            if earlier_id == target:
                label = earlier_label
        history.append(Past(action["type"], action.get("label", label)[:MAX_LABEL]))
    return tuple(reversed(history))


def to_rows(paths: Sequence[Path], folder: Path, limit: int) -> Iterator[Row | None]:
    """A row for each step, or None for one that failed or whose run did. Screenshots are named from `folder`."""
    answers_by_trace: defaultdict[str, list[tuple[str | None, str]]] = defaultdict(list)
    for path, where, record, failed in _records(paths):
        choices = [_choice(candidate) for candidate in record["observation"]["candidates"]]
        answer = _answer(record, where)
        labels = {choice.id: choice.label for choice in choices}
        earlier = answers_by_trace[record["traceId"]]
        history = _history(record, labels, earlier)
        earlier.append((answer, labels.get(answer or "", "")))
        picture = record["observation"].get("screenshotPath")
        row = Row(
            goal=record["taskGoal"][:MAX_GOAL],
            candidates=_sample(choices, answer, limit, seed=f"{record['taskGoal']} {len(history)}"),
            action=record["chosenAction"]["type"],
            answer=answer,
            group=_group(record),
            history=history,
            subgoal=record["currentSubgoal"][:MAX_GOAL],
            screenshot=Path(os.path.relpath(path.parent / picture, folder)).as_posix() if picture else None,
            mapping="refused" if _was_refused(record) else record["mapping"]["status"],
        )
        yield None if failed else row
