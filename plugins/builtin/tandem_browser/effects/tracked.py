"""One thing that an action set off in a page, and how it stands as an effect."""

from itertools import count
from typing import Literal

from attrs import define, field
from playwright.async_api import Frame

from tandem_browser.effects.requests import Request
from tandem_core.protocol import Effect, EffectState

_numbers = count(1)


@define(eq=False)
class TrackedEffect:
    token: str
    """The token of its document."""
    frame: Frame | None
    serial: int
    """The number of the action that set it off."""
    request: Request | None = None
    """None for a timer and the like."""
    label: str = ""
    delayed: bool = False
    finished: bool = False
    sign_in: bool = False
    page_showed_error: bool = False
    """The server accepted it, and the page showed an error all the same."""
    was_resent: bool = False
    """The browser sent it again after its connection broke. The answer says nothing of the first time."""
    retries: str | None = None
    """The id of the effect that it is a second try of."""
    message: str = ""
    """The texts that its failure brought up."""
    id: str = field(factory=lambda: f"e{next(_numbers)}")
    reported: Effect | None = None
    """How it stood in the last receipt."""

    @property
    def kind(self) -> Literal["write", "load"]:
        return "write" if self.request and self.request.kind == "write" else "load"

    @property
    def state(self) -> EffectState:
        request = self.request
        if request is None:
            return "finished" if self.finished else "pending"
        if request.state == "pending":
            return "pending"
        if self.kind == "load":
            return "rejected" if _load_failed(request) else "finished"
        if self.was_resent:
            return "unknown"
        if request.was_sent_to_sign_in and request.by_detour:
            return "unknown"  # The session may have ended only after the server had stored it.
        if request.stopped or request.state == "rejected" or request.was_sent_to_sign_in:
            return "rejected"
        return "accepted" if request.state == "accepted" and not self.page_showed_error else "unknown"

    def as_effect(self) -> Effect:
        request = self.request
        if request is None:
            return Effect(self.id, "load", self.state, self.label, delayed=self.delayed)
        if self.was_resent:
            label = f"{request.label} (sent twice, as its connection broke)"
            return Effect(self.id, "write", self.state, label, retries=self.retries)
        return Effect(
            self.id,
            self.kind,
            self.state,
            f"{request.label} (stopped)" if request.stopped else request.label,
            request.status or None,
            sign_in=self.sign_in,
            retries=self.retries,
            message=self.message,
            heeded=_is_heeded(request, self.message),
        )


def _load_failed(request: Request) -> bool:
    if request.foreign or request.state in ("accepted", "withdrawn"):
        return False
    # A field that asks whether a name is taken gets 404 for "no".
    return not (request.typing and request.status and request.status < 500)


def _is_heeded(request: Request, message: str) -> bool:
    if request.refusal:
        return any(line in request.refusal for line in message.splitlines())
    return request.heeded and not request.was_sent_to_sign_in
