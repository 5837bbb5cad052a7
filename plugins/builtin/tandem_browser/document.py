"""One frame's document: calls into its script, and its nodes, kept up to date from the rows that changed."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

from attrs import evolve
from playwright.async_api import CDPSession, ElementHandle, Error, Frame

from tandem_browser import script
from tandem_browser.effects.tracker import EffectTracker
from tandem_browser.errors import DocumentReplaced, Refused
from tandem_core.protocol import Bounds, Node, State

_REPLACED_MESSAGES = (
    "context was destroyed",
    "Cannot find context",
    "Cannot find default execution context",
    "navigated or closed",
    "was collected",
    "detached",
    "has been closed",
)
_FRAME_TIMEOUT_SECONDS = 3.0
_UNLOADED_FRAME_TIMEOUT_SECONDS = 0.1


@cache
def _states(bits: int) -> tuple[State, ...]:
    return tuple(state for state, bit in script.STATE_BITS.items() if bits & bit)


class Host(NamedTuple):
    """Where a frame's document is embedded."""

    document: Document
    frame_number: int
    """The number of the frame's node in that document."""


class Document:
    """A node's id is its document's prefix and the number that the page script gave it."""

    def __init__(
        self,
        frame: Frame,
        new_prefix: Callable[[], str],
        max_nodes: int,
        effects: EffectTracker,
        session: CDPSession | None = None,
        host: Host | None = None,
    ) -> None:
        self.frame = frame
        self.host = host
        """None for a tab's top document."""
        self.prefix = ""
        self.facts: dict[str, Any] = {}
        """What `documentFacts` in page/tree/snapshot.js last reported."""
        self.nodes_by_number: dict[int, Node] = {}
        """Its own nodes, in reading order."""
        self.children: dict[int, Document] = {}
        """The documents of its frames, by the number of each frame's node."""
        self.nodes: tuple[Node, ...] = ()
        """Its nodes and those of its frames. It stays the same object until one of them changes."""
        self.shared_workers: set[str] = set()
        """The addresses of the shared workers that it has started."""
        self.raised_node_limit = 0
        """Takes the place of `max_nodes` once a step has needed all of this document."""

        self._new_prefix = new_prefix
        self._max_nodes = max_nodes
        self._effects = effects
        self._session = session
        self._could_not_read = False
        self._own_nodes: tuple[Node, ...] = ()
        self._frame_places: list[tuple[int, dict[str, Any]]] = []
        self._merged_from: list[tuple[Node, ...]] = []
        self._refresh_task: asyncio.Task[None] | None = None

    @property
    def token(self) -> str | None:
        """Tells this document from the next one in its frame. None until it has been read."""
        return self.facts.get("token")

    @property
    def has_frames(self) -> bool:
        return bool(self._frame_places or self.children)

    @property
    def is_partial(self) -> bool:
        return self._could_not_read or bool(self.facts.get("truncated"))

    @property
    def focused_document(self) -> Document:
        """This one, or the one in its frames that has the focus."""
        child = self.children.get(self.facts.get("focused", 0))
        return child.focused_document if child else self

    @property
    def focused_node(self) -> Node | None:
        return self.nodes_by_number.get(self.facts.get("focused", 0))

    def with_descendants(self) -> Iterator[Document]:
        yield self
        for child in self.children.values():
            yield from child.with_descendants()

    async def call(self, name: str, argument: Any = None, report: bool = False, place: Any = None) -> Any:
        """Make one of the `CALLS` of page/api.js. With `report`, a snapshot comes back with the answer."""
        snapshot_request = None
        if report:
            snapshot_request = {
                "since": f"{self.token} {self.facts.get('version')}",
                "limit": max(self._max_nodes, self.raised_node_limit),
                "place": place,
                "afterWrite": self._effects.has_written,
            }
        arguments = json.dumps([name, argument, snapshot_request, self._effects.serial])
        expression = f"window.__tandem?.call(...{arguments})"
        text = await self._evaluate(expression)
        if text is None:  # The document was loaded before we attached, or is one of the browser's own.
            text = await self._evaluate(script.source() + expression)
        reply, snapshot, effects = json.loads(text)
        self.shared_workers.update(reply.get("workers", "").split())
        if snapshot:
            self._apply_snapshot(*snapshot)
            self._effects.note_report(self.facts["token"], self.frame, *effects)
        if "refusal" in reply:
            raise Refused(reply["refusal"])
        return reply["value"]

    async def element(self, name: str, argument: Any) -> ElementHandle | None:
        """Call a function of page/api.js that returns an element."""
        handle = await self.frame.evaluate_handle(f"argument => __tandem.{name}(argument)", argument)
        element = handle.as_element()
        if element is None:
            refusal = await handle.json_value()
            if refusal:
                raise Refused(refusal)
        return element

    async def _evaluate(self, expression: str) -> Any:
        try:
            if not self._session:
                return await self.frame.evaluate(expression)
            # For the top frame this is quicker than Playwright's evaluate, and does not rely on the page's `eval`.
            request = {"expression": expression, "awaitPromise": True, "returnByValue": True}
            reply = await self._session.send("Runtime.evaluate", request)
        except Error as error:
            if any(message in str(error) for message in _REPLACED_MESSAGES):
                raise DocumentReplaced from error
            raise
        problem = reply.get("exceptionDetails")
        if problem:
            raise Error(problem.get("exception", {}).get("description", problem["text"]))
        return reply["result"].get("value")

    def _apply_snapshot(
        self, facts: dict[str, Any], changed: list[Any], moved: list[Any], order: list[int] | None, frames: list[Any]
    ) -> None:
        """The arguments are the parts of what `takeSnapshot` in page/tree/snapshot.js returns."""
        if facts["token"] != self.token:
            self.prefix = self._new_prefix()
            self.nodes_by_number = {}
            self.children = {}
            self.raised_node_limit = 0
        self.facts = facts
        self._frame_places = frames
        self._add_nodes(changed)
        self._move_nodes(moved)
        if order is not None:
            self.nodes_by_number = {number: self.nodes_by_number[number] for number in order}
        if changed or moved or order is not None:
            self._own_nodes = tuple(self.nodes_by_number.values())

    def _add_nodes(self, rows: list[Any]) -> None:
        frame_id = f"{self.host.document.prefix}{self.host.frame_number}" if self.host else None
        for number, x, y, width, height, bits, parent, role, name, value, aliases, options, kind, url, level in rows:
            self.nodes_by_number[number] = Node(
                f"{self.prefix}{number}",
                role,
                name,
                Bounds(x, y, width, height),
                f"{self.prefix}{parent}" if parent else frame_id,
                value,
                _states(bits),
                tuple(aliases.split(script.SEPARATOR)) if aliases else (),
                tuple(options.split(script.SEPARATOR)) if options else (),
                kind,
                url,
                level=level,
            )

    def _move_nodes(self, rows: list[Any]) -> None:
        # A scroll moves every node, and `evolve` would take several times as long.
        for number, x, y, width, height, bits in rows:
            old = self.nodes_by_number[number]
            self.nodes_by_number[number] = Node(
                old.id,
                old.role,
                old.name,
                Bounds(x, y, width, height),
                old.parent,
                old.value,
                _states(bits),
                old.aliases,
                old.options,
                old.kind,
                old.url,
                level=old.level,
            )

    async def include_frames(self) -> None:
        """Once this document is up to date, read its frames too, and put their nodes in place in `nodes`."""
        self._could_not_read = False
        if self.has_frames:
            shown = [number for number, _ in self._frame_places]
            self.children = {number: self.children[number] for number in shown if number in self.children}
            await asyncio.gather(*(self._refresh_frame(number, place) for number, place in self._frame_places))
            self._update_frame_urls()
        self._merge_nodes()

    def _update_frame_urls(self) -> None:
        """The address comes from the browser, because the policy goes by it and a page can say anything."""
        for number, child in self.children.items():
            node = self.nodes_by_number[number]
            if node.url != child.frame.url:
                self.nodes_by_number[number] = evolve(node, url=child.frame.url)
                self._own_nodes = tuple(self.nodes_by_number.values())

    def _merge_nodes(self) -> None:
        parts = [self._own_nodes, *(child.nodes for child in self.children.values())]
        if list(map(id, parts)) == list(map(id, self._merged_from)):
            return
        self._merged_from = parts
        if not self.children:
            self.nodes = self._own_nodes
            return
        nodes: list[Node] = []
        for number, node in self.nodes_by_number.items():
            nodes.append(node)
            if number in self.children:
                nodes += self.children[number].nodes
        self.nodes = tuple(nodes)

    async def _refresh_frame(self, number: int, place: dict[str, Any]) -> None:
        try:
            if number not in self.children or self.children[number].frame.is_detached():
                element = await self.element("element", number)
                frame = element and await element.content_frame()
                if not frame:
                    return
                host = Host(self, number)
                self.children[number] = Document(frame, self._new_prefix, self._max_nodes, self._effects, host=host)
        except (Error, Refused):
            self._could_not_read = True
            return
        await self.children[number].refresh_or_give_up(place)

    async def refresh_or_give_up(self, place: dict[str, Any]) -> None:
        """A frame that does not answer, as an advertisement may not, is left out and not waited for again."""
        if not self._refresh_task or self._refresh_task.done():
            self._refresh_task = asyncio.create_task(self._refresh(place))
            # A frame that has no address yet is still to be loaded, perhaps only once it is scrolled to.
            timeout = _FRAME_TIMEOUT_SECONDS if self.frame.url else _UNLOADED_FRAME_TIMEOUT_SECONDS
            await asyncio.wait([self._refresh_task], timeout=timeout)
        if not self._refresh_task.done() or self._refresh_task.exception():
            self.nodes = ()
            self._merged_from = []
            self._could_not_read = bool(self.frame.url)

    async def _refresh(self, place: dict[str, Any]) -> None:
        try:
            await self.call("snapshot", report=True, place=place)
        except DocumentReplaced:
            await self.call("snapshot", report=True, place=place)
        await self.include_frames()
