"""When to run the `once` block again, and which rows then get another try."""

from collections import Counter

from tandem_workflow.row_runner import RowResult
from tandem_workflow.rows import Row

FAILURES_THAT_RAISE_DOUBT = 3
"""Not every app shows that a sign-in has ended. After so many failures in a row, it is taken to have."""
MAX_USELESS_SIGN_INS = 3
MAX_SHORT_SIGN_INS = 2
EXPIRED = "The sign-in has expired"
MAY_HAVE_EXPIRED = "The cause may be an expired sign-in"


class Expiry:
    """Follows the rows' results. `is_due` is set when the sign-in has ended, and `renewed` clears it."""

    def __init__(self) -> None:
        self.is_due = True
        self.reason = ""
        """Why it is due again, as the start of a sentence."""
        self._served: list[int] = []
        """For each of the latest sign-ins, how many rows ran to their end under it."""
        self._has_worked = False
        """A row is done under the present sign-in."""
        self._suspects: list[Row] = []
        """The rows that have failed, and written nothing, since the last one that was done."""
        self._retries: Counter[int] = Counter()

    def renewed(self) -> None:
        self.is_due = False
        self._served = [*self._served[-MAX_USELESS_SIGN_INS:], 0]
        self._has_worked = False

    @property
    def never_holds(self) -> bool:
        return self._served[-MAX_USELESS_SIGN_INS:] == [0] * MAX_USELESS_SIGN_INS

    def is_short_for(self, workers: int) -> bool:
        """Whether the sign-ins end before each worker has had a row, as when one worker's use ends the others'."""
        latest = self._served[-MAX_SHORT_SIGN_INS:]
        return len(latest) == MAX_SHORT_SIGN_INS and max(latest) < workers

    def note(self, row: Row, result: RowResult, workers: int, may_guess: bool) -> list[Row]:
        """Returns the rows to run again. With `may_guess`, weaker signs count than a sign-in form or a 401."""
        # A page that only says "401" or "403" is an error to a run that is to start there.
        could_not_start = result.episode.status == "error" and not result.acted and not self._retries[row.number]
        has_ended = result.signed_out or (may_guess and could_not_start)
        if not has_ended:
            self._served[-1] += 1
        if result.state == "done":
            self._has_worked = True
        if result.state == "done" and not self.is_due:
            self._suspects.clear()
        # Side by side, a row may be the victim of each short sign-in before the workers are cut down to one.
        max_retries = 1 if workers == 1 else MAX_SHORT_SIGN_INS + 1
        has_tries_left = self._retries[row.number] < (max_retries if has_ended else 1)
        # A sign-in that served other rows has run out by age, which is no fault of this row's.
        was_unlucky = result.signed_out and self._served[-1] > 0
        if result.state == "failed" and (has_tries_left or was_unlucky):
            self._suspects.append(row)
        is_in_doubt = may_guess and self._has_worked and len(self._suspects) >= FAILURES_THAT_RAISE_DOUBT
        if has_ended or is_in_doubt:
            self.is_due = True
            self.reason = EXPIRED if result.signed_out else MAY_HAVE_EXPIRED
        if not self.is_due:
            return []
        again = self._suspects
        self._suspects = []
        self._retries.update(row.number for row in again)
        return again
