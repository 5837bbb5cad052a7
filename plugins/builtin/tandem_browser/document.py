"""One frame's document: calls into its script, and its nodes, kept up to date from the rows that changed."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from attrs import evolve
from playwright.async_api import CDPSession, ElementHandle, Error, Frame

from tandem_browser import script
from tandem_browser.effects import EffectTracker
from tandem_browser.errors import Refused, Replaced
from tandem_core.protocol import Bounds, Node, State

_GONE = (
    "context was destroyed",
    "Cannot find context",
    "Cannot find default execution context",
    "navigated or closed",
    "was collected",
    "detached",
    "has been closed",
)
_FRAME_SECONDS = 3.0


@cache
def _states(bits: int) -> tuple[State, ...]:
    return tuple(state for state, bit in script.STATE_BITS.items() if bits & bit)


class Document:
    """A node's id is its document's prefix and the number that the page gave it."""

    def __init__(
        self,
        frame: Frame,
        new_prefix: Callable[[], str],
        limit: int,
        effects: EffectTracker,
        session: CDPSession | None = None,
        host: tuple[Document, int] | None = None,
    ) -> None:
        self.frame, self._new_prefix, self._limit, self._session = frame, new_prefix, limit, session
        self._effects = effects
        self.host = host
        """The document that holds this one, and the number of its frame element there."""
        self.prefix = ""
        self.facts: dict[str, Any] = {}
        self.rows: dict[int, Node] = {}
        self.children: dict[int, Document] = {}
        self.nodes: tuple[Node, ...] = ()
        """With those of its frames. It stays the same object until one of them changes."""
        self.workers: set[str] = set()
        """The addresses of the shared workers that its frame has started."""
        self._incomplete = False
        self._own: tuple[Node, ...] = ()
        self._places: list[tuple[int, dict[str, Any]]] = []
        self._parts: list[tuple[Node, ...]] = []
        self._unanswered: asyncio.Task[None] | None = None

    @property
    def has_frames(self) -> bool:
        return bool(self._places or self.children)

    @property
    def is_partial(self) -> bool:
        return self._incomplete or bool(self.facts.get("truncated"))

    @property
    def focused(self) -> Document:
        """The document that has the focus: this one, or one of its frames'."""
        child = self.children.get(self.facts.get("focused", 0))
        return child.focused if child else self

    def family(self) -> Iterator[Document]:
        yield self
        for child in self.children.values():
            yield from child.family()

    async def _evaluate(self, expression: str) -> Any:
        try:
            if not self._session:
                return await self.frame.evaluate(expression)
            # For the top frame this is quicker than Playwright's evaluate, and does not rely on the page's `eval`.
            request = {"expression": expression, "awaitPromise": True, "returnByValue": True}
            reply = await self._session.send("Runtime.evaluate", request)
        except Error as error:
            if any(sign in str(error) for sign in _GONE):
                raise Replaced from error
            raise
        if problem := reply.get("exceptionDetails"):
            raise Error(problem.get("exception", {}).get("description", problem["text"]))
        return reply["result"].get("value")

    async def call(self, name: str, argument: Any = None, report: bool = False, place: Any = None) -> Any:
        """Call one of page/api.js. With `report`, a snapshot comes back with the answer."""
        since = f"{self.facts.get('token')} {self.facts.get('version')}"
        request = None
        if report:
            request = {"since": since, "limit": self._limit, "place": place, "afterWrite": self._effects.has_written}
        expression = f"window.__tandem?.call(...{json.dumps([name, argument, request, self._effects.serial])})"
        text = await self._evaluate(expression)
        if text is None:  # The document is older than our hold on the browser, or is the browser's own.
            text = await self._evaluate(script.source() + expression)
        answer, snapshot, effects = json.loads(text)
        self.workers.update(answer.get("workers", "").split())
        if snapshot:
            self._apply(*snapshot)
            self._effects.note_report(self.facts["token"], self.frame, *effects)
        if "refusal" in answer:
            raise Refused(answer["refusal"])
        return answer["value"]

    async def element(self, name: str, argument: Any) -> ElementHandle | None:
        """Call a function of page/api.js that returns an element."""
        handle = await self.frame.evaluate_handle(f"argument => __tandem.{name}(argument)", argument)
        if not handle.as_element() and (refusal := await handle.json_value()):
            raise Refused(refusal)
        return handle.as_element()

    def _apply(
        self, facts: dict[str, Any], rows: list[Any], moved: list[Any], order: list[int] | None, places: list[Any]
    ) -> None:
        if facts["token"] != self.facts.get("token"):
            self.prefix, self.rows, self.children = self._new_prefix(), {}, {}
        self.facts, self._places = facts, places
        known, prefix = self.rows, self.prefix
        top = f"{self.host[0].prefix}{self.host[1]}" if self.host else None
        for number, x, y, width, height, bits, parent, role, name, value, aliases, options, kind, url in rows:
            known[number] = Node(
                f"{prefix}{number}",
                role,
                name,
                Bounds(x, y, width, height),
                f"{prefix}{parent}" if parent else top,
                value,
                _states(bits),
                tuple(aliases.split(script.SEPARATOR)) if aliases else (),
                tuple(options.split(script.SEPARATOR)) if options else (),
                kind,
                url,
            )
        for number, x, y, width, height, bits in moved:
            n, bounds = known[number], Bounds(x, y, width, height)
            known[number] = Node(
                n.id, n.role, n.name, bounds, n.parent, n.value, _states(bits), n.aliases, n.options, n.kind, n.url
            )
        if order is not None:
            self.rows = known = {number: known[number] for number in order}
        if rows or moved or order is not None:
            self._own = tuple(known.values())

    async def assemble(self) -> None:
        """Bring the frames up to date, once this document is, and put their nodes in place."""
        self._incomplete = False
        if self.has_frames:
            self.children = {number: self.children[number] for number, _ in self._places if number in self.children}
            await asyncio.gather(*(self._refresh_frame(number, place) for number, place in self._places))
            # The address comes from the browser, because the policy goes by it and a page can say anything.
            for number, child in self.children.items():
                if self.rows[number].url != child.frame.url:
                    self.rows[number] = evolve(self.rows[number], url=child.frame.url)
                    self._own = tuple(self.rows.values())
        parts = [self._own, *(child.nodes for child in self.children.values())]
        if len(parts) == len(self._parts) and all(new is old for new, old in zip(parts, self._parts, strict=True)):
            return
        self._parts = parts
        if not self.children:
            self.nodes = self._own
            return
        nodes: list[Node] = []
        for number, node in self.rows.items():
            nodes.append(node)
            if number in self.children:
                nodes += self.children[number].nodes
        self.nodes = tuple(nodes)

    async def _refresh_frame(self, number: int, place: dict[str, Any]) -> None:
        """A frame that does not answer, as an advertisement may not, is left out and not waited for again."""
        try:
            if number not in self.children or self.children[number].frame.is_detached():
                element = await self.element("element", number)
                frame = element and await element.content_frame()
                if not frame:
                    return
                host = self, number
                self.children[number] = Document(frame, self._new_prefix, self._limit, self._effects, host=host)
        except (Error, Refused):
            self._incomplete = True
            return
        child = self.children[number]
        if not child._unanswered or child._unanswered.done():
            child._unanswered = asyncio.create_task(child._refresh(place))
            # A frame that has no address yet is still to be loaded, perhaps only once it is scrolled to.
            await asyncio.wait([child._unanswered], timeout=_FRAME_SECONDS if child.frame.url else 0.1)
        if not child._unanswered.done() or child._unanswered.exception():
            child.nodes, child._parts, child._incomplete = (), [], bool(child.frame.url)

    async def _refresh(self, place: dict[str, Any]) -> None:
        try:
            await self.call("snapshot", report=True, place=place)
        except Replaced:
            await self.call("snapshot", report=True, place=place)
        await self.assemble()
