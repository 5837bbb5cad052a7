"""Auto-rescue as a wrapper around the planner."""

import os
import time
from collections.abc import Generator

from tandem_agents.rescue import Watch, advise
from tandem_agents.team import IN_WORKER, Team
from tandem_core.context import Context
from tandem_core.hookspecs import hookimpl
from tandem_core.options import NoOptions
from tandem_core.plan import Plan
from tandem_core.stages import Event, PlanRequest


class Rescue:
    """Each episode is a session, and its instruction the user's last message."""

    def __init__(self, options: NoOptions, context: Context) -> None:
        self._context = context
        self._team = Team(context.settings, context)
        self._watch = Watch("episode", time.time())
        # Without a slow model nobody reads advice, and a worker asks no further worker.
        self._active = context.slow_model is not None and IN_WORKER not in os.environ

    @hookimpl
    def tandem_event(self, event: Event) -> None:
        if event.kind == "start":
            self._watch = Watch("episode", time.time())
        elif event.kind == "step":
            outcome = event.data["outcome"]
            self._watch.note(event.data["source"], f"{outcome} {event.data['evidence']}", outcome == "failed")

    @hookimpl(wrapper=True)
    def tandem_plan(self, request: PlanRequest) -> Generator[None, Plan, Plan]:
        options = self._team.options
        watch = self._watch
        if self._active and watch.fire(options, time.time()):
            # The plan waits for the answer: the next one may be far off, and by then the advice is old.
            watch.request = request.situation.task.instruction
            left = request.situation.observation.budget.wall_seconds_remaining
            watch.answer(watch.rescues, advise(self._team, watch, min(options.consult_seconds, left / 2)))
            if advice := watch.take(options, time.time()):
                self._context.emit("rescue", advice=advice)
                request.advice.append(advice)
        return (yield)
