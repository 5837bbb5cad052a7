"""One pass over the rows that are waiting: when each starts, when to sign in, and when to give up."""

from collections import deque

from tandem_core.errors import BackendError
from tandem_core.runner import Runner
from tandem_workflow.expiry import Expiry
from tandem_workflow.interrupts import GentleInterrupt
from tandem_workflow.progress import Progress
from tandem_workflow.row_runner import RowResult, RowTask
from tandem_workflow.rows import Row
from tandem_workflow.sign_in import Signer, SignIn, SignInFailed
from tandem_workflow.tracker import Tracker
from tandem_workflow.work import Work
from tandem_workflow.workers import Workers

MAX_STUCK_IN_A_ROW = 5


class Schedule:
    def __init__(self, runner: Runner, work: Work, tracker: Tracker, workers: Workers, progress: Progress) -> None:
        self._work = work
        self._tracker = tracker
        self._workers = workers
        self._progress = progress
        self._waiting = deque(tracker.waiting())
        self._signer = Signer(runner) if work.has_once else None
        self._sign_in: SignIn | None = None
        self._expiry = Expiry()
        self._stuck = 0
        self._is_healthy = False
        """A row has been done, and no backend has failed since."""
        self._exit_code: int | None = None
        self._has_given_up = False

    def run(self) -> int | None:
        """The exit code, if there was an error or the pass ended early."""
        # They start their browsers while `once` runs.
        self._workers.prepare(RowTask(self._work.task_before_once(self._waiting[0]), {}))
        with GentleInterrupt(lambda: self._workers.running > 0, self._progress.say) as interrupt:
            while True:
                may_go_on = bool(self._waiting) and not self._has_given_up and not interrupt.is_pending
                if not may_go_on and not self._workers.running:
                    return self._exit_code
                if not (may_go_on and self._go_on()):
                    self._wait()

    def _go_on(self) -> bool:
        """Sign in or start a row. False if that has to wait."""
        row = self._waiting[0]
        if self._signer and self._expiry.is_due:
            if self._workers.running:  # A new sign-in may end the old one, under the rows that still use it.
                return False
            self._renew_sign_in(self._signer, row)
            return True
        if not self._workers.has_room:
            return False
        self._waiting.popleft()
        if self._tracker.is_waiting(row):
            self._workers.start(row, self._task_for(row))
        else:
            self._progress.count(self._tracker.masked(row))
        return True

    def _task_for(self, row: Row) -> RowTask:
        task = self._work.task_for(row)
        task = self._sign_in.apply_to(task) if self._sign_in else task
        return RowTask(task, self._work.values(row), self._sign_in, self._work.rows_have_addresses)

    def _renew_sign_in(self, signer: Signer, next_row: Row) -> None:
        if self._sign_in:
            self._check_renewal(self._sign_in)
            self._progress.say(f"{self._expiry.reason}, so `once` runs again.")
        self._sign_in = signer.sign_in(self._work.once_before(next_row), self._work.rows_have_addresses)
        self._expiry.renewed()

    def _check_renewal(self, last: SignIn) -> None:
        if last.other_write:
            raise SignInFailed(
                f"The sign-in has expired. `once` also wrote something, with `{last.other_write}`, so it does not run "
                "again by itself. To run it again and go on, give the same command."
            )
        if self._expiry.never_holds:
            raise SignInFailed(
                "The app asks to sign in again each time, so the sign-in of `once` cannot be kept. "
                "Check that this user may open the rows' pages, or remove `once` and `end` so that each row signs in."
            )
        if self._workers.size > 1 and self._expiry.is_short_for(self._workers.size):
            self._workers.size = 1
            self._progress.say("The sign-in does not last among several workers, so the rows go on one at a time.")

    def _wait(self) -> None:
        ended = self._workers.wait()
        if ended is None:
            return
        row, result = ended
        if result:
            self._tracker.end(row, result)
            if row in self._retry_if_signed_out(row, result):
                return
            self._stop_if_hopeless(result)
        self._progress.count(self._tracker.masked(row))

    def _retry_if_signed_out(self, row: Row, result: RowResult) -> list[Row]:
        if not self._sign_in:
            return []
        again = self._expiry.note(row, result, self._workers.size, may_guess=not self._sign_in.other_write)
        for failed in reversed(again):
            self._tracker.run_again(failed)
            self._waiting.appendleft(failed)
            if failed != row:  # This one has not been shown as failed.
                self._progress.take_back()
        return again

    def _stop_if_hopeless(self, result: RowResult) -> None:
        if result.episode.status == "error":
            self._exit_code = result.episode.exit_code or 1
            # A tab that crashes once in thousands of rows must not end the job. The next row shows if it was more.
            if not (self._is_healthy and self._exit_code == BackendError.exit_code):
                self._has_given_up = True
            self._is_healthy = False
        self._is_healthy = self._is_healthy or result.state == "done"
        if not result.signed_out:  # An expiry can hold back a row of every worker at once.
            self._stuck = self._stuck + 1 if result.state == "held" or result.locked_out else 0
        if self._stuck == MAX_STUCK_IN_A_ROW:  # Something is wrong with the workflow or the site, not with a row.
            self._exit_code = self._exit_code or 1
            self._has_given_up = True
