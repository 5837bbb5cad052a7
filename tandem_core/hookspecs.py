"""Every hook.

A plugin's module implements `tandem_components`, and perhaps `tandem_doctor`. The core binds the one selected
component to each stage hook; a component of the stage `wrapper` may wrap those with `@hookimpl(wrapper=True)`.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from tandem_core import decision, plan, protocol, screen, stages, task
    from tandem_core.component import Component, Finding

__all__ = ["HOOK_VERSION", "hookimpl"]

HOOK_VERSION = 1
"""A plugin's module may state the version that it was built for, as `TANDEM_HOOK_VERSION`."""

hookimpl = pluggy.HookimplMarker("tandem")
hookspec = pluggy.HookspecMarker("tandem")
stage = hookspec(firstresult=True)

# mypy: disable-error-code="empty-body"


@hookspec
def tandem_components() -> Iterable[Component]:
    """Name what this plugin offers. Leave heavy imports to the factories."""


@hookspec
def tandem_doctor() -> Iterable[Finding]:
    """Say whether this machine has what the plugin needs."""


@stage
def tandem_requirements(request: task.Task) -> tuple[task.Requirement, ...]:
    """List what must hold for the task to be done."""


@stage
def tandem_plan(request: stages.PlanRequest) -> plan.Plan:
    """Propose the next steps."""


@stage
def tandem_targets(request: protocol.View) -> screen.Screen:
    """Find what can be operated."""


@stage
def tandem_candidates(request: stages.CandidateRequest) -> Sequence[decision.Candidate]:
    """List every action that the step's verb allows on this screen."""


@stage
def tandem_focus(request: stages.FocusRequest) -> decision.Shortlist:
    """Narrow the candidates by the step's words and by the history."""


@stage
def tandem_rank(request: stages.RankRequest) -> decision.Ranking:
    """Order the shortlist, and pick one or abstain."""


@stage
def tandem_ground(request: stages.GroundRequest) -> Sequence[protocol.Node]:
    """Find targets that the tree lacks."""


@stage
def tandem_compile(request: stages.ActionRequest) -> stages.Compiled:
    """Turn a step and its chosen targets into an action."""


@stage
def tandem_execute(request: protocol.GuiAction | protocol.CliAction | protocol.WaitAction) -> protocol.Receipt:
    """Carry out an action that the guards have passed."""


@stage
def tandem_verify(request: stages.VerifyRequest) -> decision.Verdict:
    """Judge a step, or the whole task."""


@stage
def tandem_complete(request: stages.ModelRequest) -> stages.ModelReply:
    """Ask the slow model."""


@hookspec
def tandem_check_action(request: stages.ActionRequest) -> stages.Refusal | None:
    """Guards: any refusal or exception blocks the action. This hook cannot be wrapped."""


@hookspec
def tandem_event(event: stages.Event) -> None:
    """Observers: called after the event is written. A failure is logged and does not stop the run."""
