"""The review guard: a list of changed files, reminders about them, and a gate that closes once."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from attrs import evolve, frozen

from tandem_agents.git import DELETED
from tandem_agents.paths import Generated, content_digest, real
from tandem_agents.reviews import Seal
from tandem_agents.store import Records
from tandem_agents.team import Team, new_id, timestamp
from tandem_core.errors import UsageError

REVIEW_REQUIRED = "REVIEW_REQUIRED"
MAX_LISTED = 20
ADVICE = "Ask for a review with tandem_consult or `tandem agents consult`, naming these paths."


@frozen
class Change:
    id: str
    """The file's real path."""
    session: str = ""
    settled: str = ""
    """The digest of the content that was last reviewed, or delivered with a notice."""
    counted: bool = False
    refused: bool = False
    deleted: bool = False
    """A worker deleted the file, which needs a review like any other change."""


@frozen
class Delivery:
    id: str
    at: str
    session: str
    action: str
    files: tuple[str, ...]


@frozen
class Gate:
    allowed: bool = True
    message: str = ""


@frozen
class ReviewGuard:
    """The changes that a session made, and all those below `project`, whoever made them."""

    team: Team
    project: Path
    session: str = ""

    def record(self, paths: Iterable[str]) -> str:
        """Note changed files. Returns a reminder if their number has reached the next threshold."""
        with self.team.store.transaction() as records:
            self._enter(records, self._sources(paths))
            pending = self._pending(records)
            records.put(*(evolve(change, counted=True) for change in pending if not change.counted))
        if self._level(len(pending)) <= self._level(sum(change.counted for change in pending)):
            return ""
        return f"Tandem's review guard, not the user: {_list(pending)}\n{ADVICE}"

    def note(self, changed: Iterable[str], deleted: Iterable[str]) -> None:
        """Enter a worker's changes. They count toward the host's next reminder."""
        with self.team.store.transaction() as records:
            self._enter(records, changed)
            records.put(*(evolve(change, deleted=True) for change in self._enter(records, deleted)))

    def pending(self) -> list[str]:
        with self.team.store.transaction() as records:
            return [change.id for change in self._pending(records)]

    def deliver(self, only: Mapping[str, str | None] | None = None, retry: bool = False) -> Gate:
        """Refuse unreviewed changes once, then let them pass with a notice. Both are recorded.

        `only` names the files of this delivery, each with a digest if what is delivered is not what is on disk.
        """
        with self.team.store.transaction() as records:
            if only is None:
                pending = self._pending(records)
            else:
                pending = _unreviewed(records, {change: only.get(change.id) for change in self._enter(records, only)})
            if not pending:
                return Gate()
            refuse = self.team.options.review_gate and not retry and not all(change.refused for change in pending)
            for change, digest in pending.items():
                records.put(evolve(change, refused=True) if refuse else Change(change.id, change.session, digest))
            files = tuple(change.id for change in pending)
            records.put(Delivery(new_id("dl"), timestamp(), self.session, "refused" if refuse else "unreviewed", files))
        if refuse:
            again = "If you deliver again without one, it goes through and is recorded as unreviewed."
            return Gate(False, f"{REVIEW_REQUIRED}: {_list(pending)}\n{ADVICE} {again}")
        return Gate(True, f"Delivered without a review, and recorded: {_list(pending)}")

    def _sources(self, paths: Iterable[str]) -> list[str]:
        generated = Generated(self.project)
        found = {real(path, self.project) for path in paths}
        state = self.team.store.directory
        return [str(path) for path in found if not generated.holds(path) and not path.is_relative_to(state)]

    def _enter(self, records: Records, paths: Iterable[str]) -> list[Change]:
        known = (records.get(Change, path) or Change(path) for path in paths)
        changes = [evolve(change, session=self.session or change.session) for change in known]
        records.put(*changes)
        return changes

    def _pending(self, records: Records) -> dict[Change, str]:
        mine = (change for change in records.newest(Change) if self._owns(change))
        return _unreviewed(records, dict.fromkeys(mine))

    def _owns(self, change: Change) -> bool:
        return bool(self.session and change.session == self.session) or Path(change.id).is_relative_to(self.project)

    def _level(self, count: int) -> int:
        options = self.team.options
        return max(0, (count - options.review_first) // options.review_every + 1)


def deleted_at(records: Records, path: Path) -> list[Path]:
    """The files at or below `path` whose deletion waits for a review."""
    files = (Path(change.id) for change in records.newest(Change) if change.deleted)
    return [file for file in files if file.is_relative_to(path) and not file.exists()]


def clear(records: Records, files: Mapping[str, str]) -> None:
    """Mark these files as reviewed. A later change to one brings a new reminder and a new refusal."""
    known = (change for change in records.newest(Change) if change.id in files)
    records.put(*(Change(change.id, change.session, files[change.id]) for change in known))


def _unreviewed(records: Records, changes: Mapping[Change, str | None]) -> dict[Change, str]:
    """The changes whose content has had no review. Comparing digests also catches edits that no hook saw."""
    pending = {}
    for change in sorted(changes, key=lambda change: change.id):
        try:
            digest = changes[change] or content_digest(Path(change.id))
        except UsageError:
            digest = "unreadable"
        if digest is None and change.deleted:
            digest = DELETED
        if digest is None:
            # A host may announce a file before it writes it, so only one that has existed leaves the list.
            if (change.counted or change.settled) and change.settled != DELETED:
                records.delete(change)
        elif digest != change.settled:
            pending[change] = digest
        elif change.counted or change.refused:
            records.put(Change(change.id, change.session, digest))
    # A git hook first hears of a file after its review.
    if fresh := [change for change in pending if not change.counted]:
        seals = records.newest(Seal)
        for change in fresh:
            if any(seal.files.get(change.id) == pending[change] for seal in seals):
                records.put(Change(change.id, change.session, pending.pop(change)))
    return pending


def _list(changes: Mapping[Change, str]) -> str:
    lines = [f"  {change.id} (deleted)" if now == DELETED else f"  {change.id}" for change, now in changes.items()]
    if len(lines) > MAX_LISTED:
        lines[MAX_LISTED:] = [f"  and {len(lines) - MAX_LISTED} more"]
    return f"{len(changes)} changed file{'s have' if len(changes) > 1 else ' has'} had no review:\n" + "\n".join(lines)
