"""Stand-ins that follow a script, to pass as `Runner(settings, given={"model": ...})`."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from tandem_core.errors import BackendError
from tandem_core.plan import Plan
from tandem_core.protocol import Bounds, CliAction, GuiAction, Receipt, View, WaitAction
from tandem_core.stages import Event, ModelReply, ModelRequest, PlanRequest
from tandem_core.task import Start


class ScriptedModel:
    """Gives its replies in order. A reply is text, JSON data, or a function of the request that returns either."""

    takes_images = False

    def __init__(self, *replies: Any) -> None:
        self._replies = list(replies)
        self.requests: list[ModelRequest] = []

    def complete(self, request: ModelRequest) -> ModelReply:
        self.requests.append(request)
        if not self._replies:
            raise BackendError(f"The scripted model has no reply left for call {len(self.requests)}.")
        reply = self._replies.pop(0)
        reply = reply(request) if callable(reply) else reply
        return ModelReply(reply if isinstance(reply, str) else json.dumps(reply))


class ScriptedPlanner:
    """Gives its plans in order, and the last one from then on."""

    def __init__(self, *plans: Plan) -> None:
        self._plans = plans
        self.requests: list[PlanRequest] = []

    def plan(self, request: PlanRequest) -> Plan:
        self.requests.append(request)
        return self._plans[min(len(self.requests), len(self._plans)) - 1]


class ScriptedExecutor:
    """Shows `view`. `react` may answer an action with the next view, or with a receipt other than `delivered`."""

    def __init__(
        self, view: View, react: Callable[[GuiAction | CliAction], View | Receipt | None] | None = None
    ) -> None:
        self.view = view
        self._react = react
        self.actions: list[GuiAction | CliAction] = []

    def start(self, start: Start) -> None:
        pass

    def observe(self) -> View:
        return self.view

    def screenshot(self, stem: Path, hide: Sequence[Bounds]) -> Path | None:
        return None

    def execute(self, request: GuiAction | CliAction | WaitAction) -> Receipt:
        if isinstance(request, WaitAction):
            return Receipt("delivered")
        self.actions.append(request)
        result = self._react(request) if self._react else None
        self.view = result if isinstance(result, View) else self.view
        return result if isinstance(result, Receipt) else Receipt("delivered", returncode=0)

    def close(self) -> None:
        pass


class Events(list[Event]):
    """An observer that keeps what it is told."""

    def notify(self, event: Event) -> None:
        self.append(event)

    def of(self, kind: str) -> list[Any]:
        return [event.data for event in self if event.kind == kind]
