"""What a session knows about its current task. Each task starts with a new one."""

from collections import deque

from attrs import define, field

from tandem_core.agenda import Agenda
from tandem_core.decision import Attempt
from tandem_core.effects import EffectLog
from tandem_core.failures import Failures
from tandem_core.loops import Cursor
from tandem_core.protocol import FailAction
from tandem_core.screen import Screen
from tandem_core.timeouts import StepTimer
from tandem_core.values import Outputs

REMEMBERED_SCREENS = 30


@define(kw_only=True)
class Progress:
    agenda: Agenda
    """The steps that are still to come."""
    outputs: Outputs
    effects: EffectLog
    timer: StepTimer
    earlier: list[Attempt] = field(factory=list)
    """The last steps of the live tasks that went before this one on the same screen."""
    history: list[Attempt] = field(factory=list)
    """The steps that are over, each with its verdict."""
    screens: deque[tuple[int, Screen]] = field(factory=lambda: deque(maxlen=REMEMBERED_SCREENS))
    """The screens that the latest actions were sent on, each with its step's number."""
    cursors: list[Cursor] = field(factory=list)
    """Those of all loops so far."""
    last_failure: FailAction | None = None
    """How the task will end, unless a planner finds a way round."""
    plans_without_action: int = 0
    failures: Failures = field(init=False)

    def __attrs_post_init__(self) -> None:
        self.failures = Failures(self.effects, self.history)

    @property
    def failure_message(self) -> str:
        return self.last_failure.message if self.last_failure else ""
