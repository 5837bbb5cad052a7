"""Review ids. Each is bound to the content that the second agent was asked about."""

from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path

from attrs import field, frozen

from tandem_agents.git import DELETED
from tandem_agents.paths import files_below, fingerprint
from tandem_agents.store import Records
from tandem_agents.team import Result, Team
from tandem_agents.tickets import Ticket
from tandem_core.errors import UsageError

KEPT_REVIEWS = 200
MAX_LISTED = 20


@frozen
class Review:
    id: str
    at: str
    question: str
    conclusion: str
    paths: tuple[str, ...]


@frozen
class Seal:
    """The content of the files of one review, apart from it so that reviews stay quick to list."""

    id: str
    files: Mapping[str, str] = field(hash=False)


def issue(records: Records, review: Review, files: Mapping[str, str]) -> None:
    records.put(review, Seal(review.id, files))
    if old := records.newest(Review, skip=KEPT_REVIEWS):
        cited = {ticket.review_id for ticket in records.newest(Ticket)}
        records.delete(*(record for one in old if one.id not in cited for record in (one, Seal(one.id, {}))))


def find_review(records: Records, review_id: str) -> Review:
    if review := records.get(Review, review_id):
        return review
    raise UsageError(f"No consultation issued the review id {review_id!r}. Use one that consult returned.")


def standing(team: Team, review_id: str | None, directories: Sequence[Path], work: Sequence[Path] | None) -> Result:
    """Whether the review saw the work as it is on disk now.

    `work` are the files that were changed. If they are not known, every file in `directories` must have been seen.
    """
    if not review_id:
        return {"reviewed": False}
    with team.store.transaction() as records:
        review = find_review(records, review_id)
        then = (records.get(Seal, review.id) or Seal(review.id, {})).files
    paths = [Path(path) for path in review.paths]
    try:
        now = fingerprint(paths, team.store.directory)
        changed = sorted(path for path in {*then, *now} if then.get(path, DELETED) != now.get(path, DELETED))
    except UsageError:  # It could be read and was within the limits at the time of the review.
        changed = list(review.paths)
    everything = (file for directory in directories for file in files_below(directory, team.store.directory))
    files = everything if work is None else work
    not_covered = sorted(islice((str(file) for file in files if str(file) not in then), MAX_LISTED))
    elsewhere = [one for one in directories if not any(Path(file).is_relative_to(one) for file in then)]
    about: Result = {"id": review.id, "at": review.at, "conclusion": review.conclusion, "paths": list(review.paths)}
    if changed:
        about |= {"note": "The content changed after the review. Consult again.", "changed": changed[:MAX_LISTED]}
    elif not paths:
        about["note"] = "The consultation named no files, so it saw a plan and none of the work."
    elif elsewhere:
        about["note"] = f"The review covers no file in {elsewhere[0]}."
    elif not_covered:
        about |= {"note": "The review did not cover all of the work. Consult about these.", "not_covered": not_covered}
    return {"reviewed": "note" not in about, "stale": bool(changed), "review": about}
