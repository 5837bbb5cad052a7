"""What the actions in a window have set off, gathered from its pages' scripts and from the network."""

import contextlib
import json
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from attrs import evolve, fields_dict
from playwright.async_api import BrowserContext, Error, Frame, Page

from tandem_actions.words import acts
from tandem_actions.words.tone import reports_deletion
from tandem_browser.effects.network import NetworkWatch
from tandem_browser.effects.repeats import RepeatBlocker
from tandem_browser.effects.requests import Request
from tandem_browser.effects.resends import ResendWatch
from tandem_browser.effects.sign_in import signs_in
from tandem_browser.effects.tracked import TrackedEffect
from tandem_browser.script import SEPARATOR
from tandem_core.protocol import Effect, GuiAction, Receipt, View

REMEMBERED_WRITES = 1000
MAX_MESSAGE_CHARS = 1000
_NETWORK = "network"
"""In place of a document's token, for the requests that no page script follows."""


def _without_spaces(text: str) -> str:
    return "".join(text.split())


class EffectTracker:
    """`watches` says whether a page is the run's concern, and `notify` is called when something has changed."""

    def __init__(self, context: BrowserContext, watches: Callable[[Page], bool], notify: Callable[[], None]) -> None:
        self._context = context
        self._watches = watches
        self._notify = notify
        self._blocker = RepeatBlocker(context, self._note_stopped)
        self._network = NetworkWatch(watches, partial(self._add, _NETWORK, None), notify)
        self.resends = ResendWatch()
        self.serial = 0
        """The number of the latest action."""
        self._unsettled: dict[tuple[str, int], TrackedEffect] = {}
        """What may still change, by its document and its number there."""
        self._settled_writes: dict[tuple[str, int], TrackedEffect] = {}
        self._view_before = View()
        self._action: GuiAction | None = None
        self._earlier_error_texts: set[str] = set()
        self._new_errors: list[str] = []
        """What the documents have styled as error messages, since the last view."""
        self._stopped: list[Request] = []
        self._forbids_messages = False
        self.forget_app()

    async def listen(self) -> None:
        self._context.on("request", self._blocker.note)
        self._network.listen(self._context)
        with contextlib.suppress(Error):  # An earlier run has bound it, in a browser that stays open.
            await self._context.expose_binding("__tandemTell", self._on_write_reported)

    def forget_app(self) -> None:
        """The next episode may be on another app, which keeps its data in another place."""
        self._has_seen_write = False
        self._talks_to_server = False
        self._stores_locally = False

    def forget_requests(self) -> None:
        """The next episode must be judged as in a new window, however like the last one it is."""
        self._unsettled.clear()
        self._settled_writes.clear()
        self._earlier_error_texts.clear()
        self._new_errors.clear()
        self._network.forget()
        self.resends.forget()

    @property
    def is_pending(self) -> bool:
        return any(tracked.state == "pending" and not tracked.delayed for tracked in self._unsettled.values())

    @property
    def has_written(self) -> bool:
        """Whether the latest action has set off a write."""
        return any(tracked.kind == "write" and tracked.serial == self.serial for tracked in self._unsettled.values())

    @property
    def has_unreported(self) -> bool:
        return any(True for _ in self._unreported())

    async def begin(self, action: GuiAction, view: View, shows_frames: bool, is_frozen: bool) -> list[str] | None:
        """An action is about to be sent. Returns the socket messages that pages must now hold back, if that changes."""
        self._retire_settled()
        self.serial += 1
        self._view_before = view
        self._action = action
        self._network.begin(self.serial, shows_frames)
        same = self._requests(action.not_again)
        similar = self._requests(action.not_like)
        # The last action's timer may yet send what that action was forbidden to.
        timers_run = any(tracked.state == "pending" for tracked in self._unsettled.values())
        self._blocker.forbid(same, similar, keep_earlier=timers_run)
        await self._blocker.intercept_if_needed(is_frozen)
        messages = [request.body for request in (*same, *similar) if request.method == "SOCKET"]
        changes = bool(messages) or self._forbids_messages
        self._forbids_messages = bool(messages)
        return messages if changes else None

    def _retire_settled(self) -> None:
        for key, tracked in list(self._unsettled.items()):
            if tracked.state != "pending" and tracked.reported == tracked.as_effect():
                del self._unsettled[key]
                if tracked.kind == "write":
                    self._settled_writes[key] = tracked
                    self._earlier_error_texts.update(tracked.message.split("\n"))
        while len(self._settled_writes) > REMEMBERED_WRITES:
            del self._settled_writes[next(iter(self._settled_writes))]

    def _requests(self, ids: Collection[str]) -> list[Request]:
        if not ids:
            return []
        return [tracked.request for tracked in self._all() if tracked.id in ids and tracked.request]

    def _all(self) -> list[TrackedEffect]:
        return [*self._settled_writes.values(), *self._unsettled.values()]

    def _on_write_reported(self, source: dict[str, Any], token: str, row: str) -> None:
        if self._watches(source["page"]):
            self._note_request(token, source["frame"], json.loads(row))
            self._notify()

    def note_report(
        self,
        token: str,
        frame: Frame,
        requests: list[Any],
        loads: list[Any],
        errors: list[str],
        talks_to_server: bool,
        stores_locally: bool,
    ) -> None:
        """Take in what `reportEffects` in page/effects/report.js has returned for a document."""
        self._new_errors += errors
        self._talks_to_server |= talks_to_server
        self._stores_locally |= stores_locally
        for row in requests:
            self._note_request(token, frame, row)
        under_way = {load["number"]: load for load in loads}
        for (owner, number), tracked in self._unsettled.items():
            if owner == token and tracked.request is None:
                tracked.finished = number not in under_way
        for number, load in under_way.items():
            tracked = self._unsettled.setdefault((token, number), TrackedEffect(token, frame, load.get("serial", 0)))
            tracked.label = load["label"]
            tracked.delayed = load["delayed"]

    def _note_request(self, token: str, frame: Frame, row: dict[str, Any]) -> None:
        request = Request(**{name: row[name] for name in fields_dict(Request) if name in row})
        request.by_detour = request.method_and_url in self._network.redirected_twice
        key = token, request.number
        tracked = self._unsettled.get(key) or self._settled_writes.get(key)
        if tracked is None:
            self._add(token, frame, request)
        elif tracked.request and request.version > tracked.request.version:
            request.stopped |= tracked.request.stopped
            tracked.request = request
            self._unsettled[key] = self._settled_writes.pop(key, tracked)

    def _add(self, token: str, frame: Frame | None, request: Request) -> None:
        tracked = TrackedEffect(token, frame, request.serial, request)
        if request.stopped:
            self._stopped.append(request)
        request.stopped |= any(stopped.method_and_url == request.method_and_url for stopped in self._stopped)
        if request.kind == "write":
            self._has_seen_write = True
            action = self._action if request.serial == self.serial else None
            tracked.sign_in = signs_in(request, action, self._view_before)
        for other in self._all():
            earlier = other.request
            if earlier is None or other.token != token or other.state in ("accepted", "finished"):
                continue
            if other.state != "pending" and request.retries(earlier):
                tracked.retries = other.id
        self._unsettled[token, request.number] = tracked

    def _link_replacements(self) -> None:
        """A page may call a request off in favour of a newer one to the same address."""
        withdrawn: dict[tuple[str, str], TrackedEffect] = {}
        for _, tracked in sorted((self._settled_writes | self._unsettled).items()):
            if tracked.request and tracked.kind == "write":
                address = tracked.token, tracked.request.label
                earlier = withdrawn.pop(address, None)
                if earlier:
                    tracked.retries = earlier.id
                if tracked.request.state == "withdrawn":
                    withdrawn[address] = tracked

    def _note_stopped(self, method: str, url: str) -> None:
        self._stopped.append(Request(0, "write", method, url))
        for tracked in self._unsettled.values():
            request = tracked.request
            if request and request.state == "pending" and request.method_and_url == (method, url):
                request.stopped = True

    def note_documents(self, documents: dict[str, Frame], shared_workers: set[str]) -> None:
        """These, by token, are the documents in the tab in front. The others' loads are no longer followed."""
        self._network.forget_lost(shared_workers)
        for tracked in self._unsettled.values():
            if tracked.frame is None or tracked.token in documents or tracked.state != "pending":
                continue
            gone = tracked.frame in documents.values() or tracked.frame.is_detached() or tracked.frame.page.is_closed()
            if tracked.request is None:
                tracked.finished = True
            elif tracked.kind == "load":
                tracked.request.state = "withdrawn"
            elif gone:
                # The browser sees a `keepalive` request through, as it does a beacon.
                tracked.request.state = "accepted" if tracked.request.keepalive else "unknown"

    def note_view(self, view: View) -> None:
        """Correct the writes' states by what the screen shows after their answers."""
        shows_error = self._shows_new_error(view)
        for tracked in self._unsettled.values():
            request = tracked.request
            if request is None or tracked.kind != "write":
                continue
            if (request.method, request.url.partition("#")[0]) in self.resends.resent and not tracked.sign_in:
                tracked.was_resent = True
            came_back = tracked.token == _NETWORK and request.status == 200 and tracked.serial == self.serial
            if came_back and self._marks_errors(view):
                request.state = "rejected"  # The form has been sent back with its errors marked.
            if shows_error and tracked.serial == self.serial and tracked.state == "accepted":
                tracked.page_showed_error = True
            if tracked.state in ("rejected", "unknown"):
                tracked.message = self._texts_brought_up(request, view)

    def _shows_new_error(self, view: View) -> bool:
        """Whether the page that the action was sent on has come to show an error message."""
        errors = [text for text in self._new_errors if not (reports_deletion(text) and self._deletes())]
        self._new_errors = []
        if not errors or urlsplit(view.url).path != urlsplit(self._view_before.url).path:
            return False
        shown_before = _without_spaces("".join(node.name for node in self._view_before.nodes))
        return any(_without_spaces(text) not in shown_before for text in errors)

    def _deletes(self) -> bool:
        """Whether the action pressed a control that deletes, or answered a question about deleting."""
        anchor = self._action.target if self._action else None
        for node in self._view_before.nodes:
            is_pressed = anchor is not None and node.id == anchor.id
            if "delete" in (acts.of_control(node) if is_pressed else acts.asked_about(node.name, in_dialog=False)):
                return True
        return False

    def _marks_errors(self, view: View) -> bool:
        invalid = {node.name for node in view.nodes if "invalid" in node.states}
        # Only a field that was on the form counts, and not one on the page that follows it.
        return bool(invalid) and any(node.name in invalid for node in self._view_before.nodes if node.role != "text")

    def _texts_brought_up(self, request: Request, view: View) -> str:
        old = {node.name for node in self._view_before.nodes} | set(request.shown.split(SEPARATOR))
        # The same mistake brings up the same message again.
        old -= self._earlier_error_texts
        new = (node.name for node in view.nodes if node.name and node.name not in old)
        return "\n".join(dict.fromkeys(new))[:MAX_MESSAGE_CHARS]

    def _unreported(self) -> Iterator[tuple[TrackedEffect, Effect]]:
        # Writes are reported at once and loads with the next snapshot, so they do not arrive in order.
        for _, tracked in sorted(self._unsettled.items()):
            effect = tracked.as_effect()
            # A timer that came and went within one action is not worth a line.
            trivial = tracked.request is None and tracked.finished and tracked.reported is None
            if trivial:
                tracked.reported = effect
            elif effect != tracked.reported:
                yield tracked, effect

    def report(self, receipt: Receipt) -> Receipt:
        """The receipt, with what has changed since the last one."""
        if self._unsettled:
            self._link_replacements()
        effects = []
        for tracked, effect in list(self._unreported()):
            tracked.reported = effect
            effects.append(evolve(effect, age=max(self.serial - tracked.serial, 0)))
        if self._stopped and receipt.status == "delivered":
            message = f"This would have sent {self._stopped[0].label} a second time, so Tandem stopped the request."
            receipt = evolve(receipt, status="failed", message=message)
        self._stopped.clear()
        return evolve(receipt, effects=tuple(effects), sees_writes=self._sees_writes())

    def _sees_writes(self) -> bool | None:
        """Whether this app's writes show as effects. None if that is not known."""
        known = {tracked.request.method_and_url for tracked in self._unsettled.values() if tracked.request}
        if self._network.saw_more_than(known):
            return False
        if self._has_seen_write or (self._talks_to_server and not self._stores_locally):
            return True
        return None
