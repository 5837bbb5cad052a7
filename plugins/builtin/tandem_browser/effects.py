"""What the actions in a window have set off, gathered from its pages' scripts and from the network."""

import contextlib
import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from attrs import evolve, fields_dict
from playwright.async_api import BrowserContext, Error, Frame, Page

from tandem_browser.entries import Entry
from tandem_browser.network import NetworkWatch
from tandem_browser.repeats import RepeatBlocker
from tandem_browser.requests import Request
from tandem_browser.script import SEPARATOR
from tandem_browser.signing_in import signs_in
from tandem_core.protocol import Effect, GuiAction, Receipt, View

REMEMBERED_WRITES = 1000
MAX_MESSAGE_CHARS = 1000
_REPORTS_SUCCESS = re.compile(r"(?<!not )(?<!be )\b(deleted|removed|success\w*)\b|成功|已删除", re.IGNORECASE)
"""Some apps say in red that they have deleted something."""
_NETWORK = "network"
"""In place of a document's token, for the requests that no page script follows."""


class EffectTracker:
    def __init__(self, context: BrowserContext, watches: Callable[[Page], bool], notify: Callable[[], None]) -> None:
        self._context = context
        self._watches = watches
        self._notify = notify
        self._blocker = RepeatBlocker(context, self._note_stopped)
        self._network = NetworkWatch(watches, partial(self._add, _NETWORK, None), notify)
        self.serial = 0
        """The number of the latest action."""
        self._open: dict[tuple[str, int], Entry] = {}
        """What may still change, by its document and its number there."""
        self._closed: dict[tuple[str, int], Entry] = {}
        self._before = View()
        self._action: GuiAction | None = None
        self._error_texts: set[str] = set()
        self._errors: list[str] = []
        """What the documents have dressed as error messages, since the last view."""
        self._stopped: list[Request] = []
        self._forbids_messages = False
        self.forget_app()

    async def listen(self) -> None:
        self._context.on("request", self._blocker.note)
        self._network.listen(self._context)
        with contextlib.suppress(Error):  # An earlier run has bound it, in a browser that stays open.
            await self._context.expose_binding("__tandemTell", self._told)

    def forget_app(self) -> None:
        """The next episode may be on another app, which keeps its data in another place."""
        self._wrote = False
        self._talks = False
        self._stores_locally = False

    @property
    def is_pending(self) -> bool:
        return any(entry.state == "pending" and not entry.delayed for entry in self._open.values())

    @property
    def has_written(self) -> bool:
        """Whether the latest action has set off a write."""
        return any(entry.kind == "write" and entry.serial == self.serial for entry in self._open.values())

    @property
    def has_news(self) -> bool:
        return any(True for _ in self._news())

    async def begin(self, action: GuiAction, view: View, shows_frames: bool) -> list[str] | None:
        """An action is about to be sent. Returns the socket messages that pages must now hold back, if that changes."""
        self._close_settled()
        self.serial += 1
        self._before = view
        self._action = action
        self._network.begin(self.serial, shows_frames)
        same = list(self._requests(action.not_again))
        similar = list(self._requests(action.not_like))
        # The last action's timer may yet send what that action was forbidden to.
        timers_run = any(entry.state == "pending" for entry in self._open.values())
        await self._blocker.forbid(same, similar, keep_earlier=timers_run)
        messages = [request.body for request in (*same, *similar) if request.method == "SOCKET"]
        changes = bool(messages) or self._forbids_messages
        self._forbids_messages = bool(messages)
        return messages if changes else None

    def _close_settled(self) -> None:
        for key, entry in list(self._open.items()):
            if entry.state != "pending" and entry.reported == entry.as_effect():
                del self._open[key]
                if entry.kind == "write":
                    self._closed[key] = entry
                    self._error_texts.update(entry.message.split("\n"))
        while len(self._closed) > REMEMBERED_WRITES:
            del self._closed[next(iter(self._closed))]

    def _requests(self, ids: Iterable[str]) -> Iterator[Request]:
        wanted = set(ids)
        for entry in (*self._closed.values(), *self._open.values()) if wanted else ():
            if entry.id in wanted and entry.request:
                yield entry.request

    def _told(self, source: dict[str, Any], token: str, row: str) -> None:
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
        talks: bool,
        stores_locally: bool,
    ) -> None:
        self._errors += errors
        self._talks |= talks
        self._stores_locally |= stores_locally
        for row in requests:
            self._note_request(token, frame, row)
        under_way = {load["number"]: load for load in loads}
        for (owner, number), entry in self._open.items():
            if owner == token and entry.request is None:
                entry.finished = number not in under_way
        for number, load in under_way.items():
            entry = self._open.setdefault((token, number), Entry(token, frame, load.get("serial", 0)))
            entry.label = load["label"]
            entry.delayed = load["delayed"]

    def _note_request(self, token: str, frame: Frame, row: dict[str, Any]) -> None:
        request = Request(**{name: row[name] for name in fields_dict(Request) if name in row})
        key = token, request.number
        entry = self._open.get(key) or self._closed.get(key)
        if entry is None:
            self._add(token, frame, request)
        elif entry.request and request.version > entry.request.version:
            request.stopped |= entry.request.stopped
            entry.request = request
            self._open[key] = self._closed.pop(key, entry)

    def _add(self, token: str, frame: Frame | None, request: Request) -> None:
        entry = Entry(token, frame, request.serial, request)
        if request.stopped:
            self._stopped.append(request)
        request.stopped |= any((r.method, r.url) == (request.method, request.url) for r in self._stopped)
        if request.kind == "write":
            self._wrote = True
            action = self._action if request.serial == self.serial else None
            entry.sign_in = signs_in(request, action, self._before)
        for other in (*self._closed.values(), *self._open.values()):
            earlier = other.request
            if earlier is None or other.token != token or other.state in ("accepted", "finished"):
                continue
            if other.state != "pending" and request.retries(earlier):
                entry.retries = other.id
        self._open[token, request.number] = entry

    def _link_replacements(self) -> None:
        """A page may call a request off in favour of a newer one to the same address."""
        withdrawn: dict[tuple[str, str], Entry] = {}
        for _, entry in sorted((self._closed | self._open).items()):
            if entry.request and entry.kind == "write":
                address = entry.token, entry.request.label
                earlier = withdrawn.pop(address, None)
                entry.retries = earlier.id if earlier else entry.retries
                if entry.request.state == "withdrawn":
                    withdrawn[address] = entry

    def _note_stopped(self, method: str, url: str) -> None:
        self._stopped.append(Request(0, "write", method, url))
        for entry in self._open.values():
            request = entry.request
            if request and request.state == "pending" and (request.method, request.url) == (method, url):
                request.stopped = True

    def note_documents(self, documents: dict[str, Frame], shared_workers: set[str]) -> None:
        """These, by token, are the documents in the tab in front. The others' loads are no longer followed."""
        self._network.forget_lost(shared_workers)
        for entry in self._open.values():
            if entry.frame is None or entry.token in documents or entry.state != "pending":
                continue
            gone = entry.frame in documents.values() or entry.frame.is_detached() or entry.frame.page.is_closed()
            if entry.request is None:
                entry.finished = True
            elif entry.kind == "load":
                entry.request.state = "withdrawn"
            elif gone:
                # The browser sees a `keepalive` request through, as it does a beacon.
                entry.request.state = "accepted" if entry.request.keepalive else "unknown"

    def note_view(self, view: View) -> None:
        """Read off the screen how the app has taken the answers."""
        complaint = self._new_complaint(view)
        for entry in self._open.values():
            request = entry.request
            if request is None or entry.kind != "write":
                continue
            came_back = entry.token == _NETWORK and request.status == 200 and entry.serial == self.serial
            if came_back and self._marks_errors(view):
                request.state = "rejected"  # The form has been sent back with its errors marked.
            entry.doubted |= complaint and entry.serial == self.serial and entry.state == "accepted"
            if entry.state in ("rejected", "unknown"):
                entry.message = self._brought_up(request, view)

    def _new_complaint(self, view: View) -> bool:
        """Whether the page that the action was sent on has come to show an error message."""
        errors, self._errors = self._errors, []
        errors = [text for text in errors if not _REPORTS_SUCCESS.search(text)]
        if not errors or urlsplit(view.url).path != urlsplit(self._before.url).path:
            return False
        shown_before = "".join("".join(node.name for node in self._before.nodes).split())
        return any("".join(text.split()) not in shown_before for text in errors)

    def _marks_errors(self, view: View) -> bool:
        invalid = {node.name for node in view.nodes if "invalid" in node.states}
        return bool(invalid) and any(node.name in invalid for node in self._before.nodes if node.role != "text")

    def _brought_up(self, request: Request, view: View) -> str:
        old = {node.name for node in self._before.nodes} | set(request.shown.split(SEPARATOR))
        # The same mistake brings up the same message again.
        old -= self._error_texts
        new = (node.name for node in view.nodes if node.name and node.name not in old)
        return "\n".join(dict.fromkeys(new))[:MAX_MESSAGE_CHARS]

    def _news(self) -> Iterator[tuple[Entry, Effect]]:
        # Writes are told of at once and loads with the next snapshot, so they do not arrive in order.
        for _, entry in sorted(self._open.items()):
            effect = entry.as_effect()
            # A timer that came and went within one action is not worth a line.
            trivial = entry.request is None and entry.finished and entry.reported is None
            if trivial:
                entry.reported = effect
            elif effect != entry.reported:
                yield entry, effect

    def report(self, receipt: Receipt) -> Receipt:
        """The receipt, with what has changed since the last one."""
        if self._open:
            self._link_replacements()
        effects = []
        for entry, effect in list(self._news()):
            entry.reported = effect
            effects.append(evolve(effect, age=max(self.serial - entry.serial, 0)))
        if self._stopped and receipt.status == "delivered":
            message = f"This would have sent {self._stopped[0].label} a second time, so Tandem stopped the request."
            receipt = evolve(receipt, status="failed", message=message)
        self._stopped.clear()
        known = {(entry.request.method, entry.request.url) for entry in self._open.values() if entry.request}
        sees_writes = None
        if self._network.saw_more_than(known):
            sees_writes = False
        elif self._wrote or (self._talks and not self._stores_locally):
            sees_writes = True
        return evolve(receipt, effects=tuple(effects), sees_writes=sees_writes)
