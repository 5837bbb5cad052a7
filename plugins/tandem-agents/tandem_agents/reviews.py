"""Review ids. Each is bound to the content that the second agent was asked about."""

from collections.abc import Mapping
from pathlib import Path

from attrs import field, frozen

from tandem_agents.paths import fingerprint, overlap
from tandem_agents.store import Records
from tandem_agents.team import Result, Team
from tandem_agents.tickets import Ticket
from tandem_core.errors import UsageError

KEPT_REVIEWS = 200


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


def standing(team: Team, review_id: str | None, directory: Path | None = None) -> Result:
    """Whether the review still speaks for what is on disk."""
    if not review_id:
        return {"reviewed": False}
    with team.store.transaction() as records:
        review = find_review(records, review_id)
        then = (records.get(Seal, review.id) or Seal(review.id, {})).files
    paths = [Path(path) for path in review.paths]
    try:
        now = fingerprint(paths, team.store.directory)
        changed = sorted(path for path in {*then, *now} if then.get(path) != now.get(path))
    except UsageError:  # It could be read and was within the limits at the time of the review.
        changed = list(review.paths)
    about: Result = {"id": review.id, "at": review.at, "conclusion": review.conclusion, "paths": list(review.paths)}
    elsewhere = directory is not None and not any(overlap(directory, path) for path in paths)
    if changed:
        about |= {"note": "The content changed after the review. Consult again.", "changed": changed[:20]}
    elif elsewhere:
        about |= {"note": f"The review covers no file in {directory}."}
    # A review without paths judged a plan. One of other files says nothing of these.
    return {"reviewed": not changed and not (paths and elsewhere), "stale": bool(changed), "review": about}
