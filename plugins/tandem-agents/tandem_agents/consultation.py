"""`consult`: a second opinion that can read and cannot write."""

import os
from collections.abc import Mapping
from pathlib import Path

from attrs import evolve, frozen

from tandem_agents import review_guard
from tandem_agents.git import DELETED, deleted_files
from tandem_agents.paths import fingerprint, real
from tandem_agents.requests import ConsultRequest
from tandem_agents.reviews import Review, issue
from tandem_agents.team import Outcome, Result, Team, new_id, timestamp
from tandem_core.errors import UsageError
from tandem_llm.fencing import fence_verbatim, tail
from tandem_llm.replies import BadReply, read_reply

PARTS = ("conclusion", "evidence", "counter_example", "how_to_verify")
SCHEMA = {
    "type": "object",
    "properties": {part: {"type": "string"} for part in PARTS},
    "required": list(PARTS),
    "additionalProperties": False,
}
QUESTION = """\
Another agent asks for your independent judgement. You may read files. Change nothing, and do not start other agents.

# Question
{question}

{material}

# Answer
Reply with one JSON object and nothing else. It has four keys, each a string that is not empty:
"conclusion": your judgement, plainly.
"evidence": what you saw that supports it.
"counter_example": the strongest case in which you would be wrong.
"how_to_verify": a test or command that would settle it.
"""
NOT_APPROVAL = "There was no review, and this is not approval. Try once more, or tell the user and wait for them."
INLINE_BYTES = 200_000
KEPT_CONSULTATIONS = 200


@frozen
class Consultation:
    """One line of the history. It is stored as `interrupted` first, which stands if the process is killed."""

    id: str
    at: str
    purpose: str
    question: str
    ok: bool = False
    reason: str | None = "interrupted"
    attempts: int = 0
    review_id: str | None = None


def consult(team: Team, request: ConsultRequest) -> Result:
    """Ask a second agent, read-only, to judge a design, plan or change of your own.

    Success gives its conclusion, evidence, counter-example and how to verify, and a review_id bound to the content
    of `paths`. The id shows that it looked, not that it agreed. `ok: false` is never approval.
    """
    paths = tuple(dict.fromkeys(map(real, request.paths)))
    # Taken first, so that a file edited while the worker reads does not count as reviewed.
    files = fingerprint(paths, team.store.directory)
    for path in paths:
        with team.store.transaction() as records:
            deleted = review_guard.deleted_at(records, path)
        files |= {str(file): DELETED for file in (*deleted, *deleted_files(path))}
        if not any(Path(file).is_relative_to(path) for file in files):
            raise UsageError(f"There is no file to review at {path}. Correct the path.")
    material = [fence_verbatim("the other agent's context", request.context)] if request.context else []
    directory = None
    if paths:
        material += _describe(paths, files)
        common = Path(os.path.commonpath(paths))
        directory = next(folder for folder in (common, *common.parents) if folder.is_dir())
    entry, outcome, answer = ask(team, request, "\n\n".join(material), "review", directory)
    if not outcome.reason:
        review = Review(new_id("rv"), entry.at, entry.question, answer["conclusion"], tuple(map(str, paths)))
        with team.store.transaction() as records:
            issue(records, review, files)
            review_guard.clear(records, files)
            records.put(evolve(entry, review_id=review.id))
        return outcome.report() | answer | {"review_id": review.id, "reviewed_files": len(files)}
    return outcome.report() | {"note": NOT_APPROVAL}


def ask(
    team: Team, request: ConsultRequest, material: str, purpose: str, directory: Path | None = None
) -> tuple[Consultation, Outcome, dict[str, str]]:
    """Put the question, keep it in the history, and hold the answer to its four parts."""
    seconds = request.timeout_seconds or team.options.consult_seconds
    worker = team.choose(request.worker, seconds)
    entry = Consultation(new_id("ask"), timestamp(), purpose, team.mask(request.question)[:200])
    with team.store.transaction() as records:
        records.put(entry)
        records.delete(*records.newest(Consultation, skip=KEPT_CONSULTATIONS))
    prompt = QUESTION.format(question=request.question, material=material)
    outcome = team.send(worker, prompt, seconds, directory=directory, answer_schema=SCHEMA)
    answer = {} if outcome.reason else parse_answer(outcome.text)
    if not outcome.reason and not answer:
        outcome = evolve(outcome, reason="invalid_answer", text=tail(outcome.text))
    entry = evolve(entry, ok=not outcome.reason, reason=outcome.reason, attempts=outcome.attempts)
    with team.store.transaction() as records:
        records.put(entry)
    return entry, outcome, answer


def parse_answer(text: str) -> dict[str, str]:
    """The four parts, or nothing. Prose or a code fence may stand around the object."""
    try:
        data = read_reply(text, PARTS)
    except BadReply:
        return {}
    complete = all(isinstance(data.get(part), str) and data[part].strip() for part in PARTS)
    return {part: data[part].strip() for part in PARTS} if complete else {}


def _describe(paths: tuple[Path, ...], files: Mapping[str, str]) -> list[str]:
    """Quote the files that were named, for a worker that cannot read. A folder's may hold secrets, and are listed."""
    blocks = []
    room = INLINE_BYTES
    listed = dict(files)
    for path in paths:
        if not path.is_file() or path.stat().st_size > room:
            continue
        data = path.read_bytes()
        if b"\0" not in data:
            room -= len(data)
            blocks.append(
                fence_verbatim("a file to review, after its path", f"{path}\n{data.decode('utf-8-sig', 'replace')}")
            )
            listed.pop(str(path), None)
    present = sorted(path for path, digest in listed.items() if digest != DELETED)
    deleted = sorted(path for path, digest in listed.items() if digest == DELETED)
    if present:
        blocks.append(fence_verbatim("the paths of files to read and review", "\n".join(present)))
    if deleted:
        blocks.append(
            fence_verbatim("the paths of files that were deleted, which is a part of the change", "\n".join(deleted))
        )
    return blocks
