"""Carrying out a wait's `sweep` and `reveal`, and showing in the next views what they have found."""

import contextlib
from collections import Counter
from collections.abc import Callable
from time import monotonic

from attrs import evolve

from tandem_browser.document import Document
from tandem_browser.errors import DialogOpened, DocumentReplaced, Refused
from tandem_browser.sweep.collector import Collector, Found
from tandem_browser.sweep.lines import Line, end_of
from tandem_browser.sweep.scroller import Scroller
from tandem_browser.sweep.swept import SweptList
from tandem_browser.window import Window
from tandem_core.protocol import Bounds, Node, Receipt, Sweep, View

_MIN_KEPT_SECONDS = 1.0
_FAILURE_KEPT_SECONDS = 10.0
_NODES_IN_A_ROW = 25
_INTERRUPTED = "the page changed while it was scrolled"


class Sweeper:
    """Rows that are not drawn can change unseen. So a sweep is kept only as long as it took, or until an action."""

    def __init__(self, new_prefix: Callable[[], str]) -> None:
        self._new_prefix = new_prefix
        self._lists: dict[str, SweptList] = {}
        self._failures: dict[str, str] = {}
        """Both by the id of the region."""
        self._kept_until = 0.0
        self._drawn_nodes: tuple[Node, ...] | None = None
        self._whole_nodes: tuple[Node, ...] = ()
        self._too_large: set[str | None] = set()
        """The tokens of the documents that cannot be read whole."""

    def forget(self) -> None:
        self._lists = {}
        self._failures = {}
        self._drawn_nodes = None
        self._whole_nodes = ()

    def completed(self, view: View) -> View:
        """The view with the lists that were swept, and with the reasons for those that could not be."""
        if not (self._lists or self._failures):
            return view
        if monotonic() > self._kept_until:
            self.forget()
            return view
        if view.nodes is not self._drawn_nodes:
            self._drawn_nodes = view.nodes
            self._whole_nodes = self._with_lists(view.nodes)
        return evolve(view, nodes=self._whole_nodes)

    def _with_lists(self, drawn: tuple[Node, ...]) -> tuple[Node, ...]:
        nodes: list[Node] = []
        index = 0
        while index < len(drawn):
            node = drawn[index]
            if node.id in self._lists:
                end = end_of(drawn, index)
                if whole := self._lists[node.id].in_place_of(drawn[index:end]):
                    nodes += [self._with_failure(whole[0]), *whole[1:]]
                    index = end
                    continue
            nodes.append(self._with_failure(node))
            index += 1
        return tuple(nodes)

    def _with_failure(self, node: Node) -> Node:
        has_failed = node.id in self._failures and "incomplete" in node.states
        return evolve(node, why_incomplete=self._failures[node.id]) if has_failed else node

    def bounds_of_lists(self, view: View) -> list[Bounds]:
        """Where the view's nodes are not those that the screen shows."""
        return [node.bounds for node in view.nodes if node.id in self._lists] if self._lists else []

    async def sweep(self, window: Window, request: Sweep) -> None:
        began = monotonic()
        if not request.regions:
            await self._read_past_node_limit(window)
        for region_id in request.regions:
            self._lists.pop(region_id, None)
            for document, number in _places_of(region_id, window):
                if document.nodes_by_number[number].kind == "code":
                    await self._fetch_code(window, document, number)
                else:
                    await self._sweep_region(Scroller(window, document, region_id), window, request)
        self._drawn_nodes = None
        at_least = _MIN_KEPT_SECONDS if self._lists else _FAILURE_KEPT_SECONDS
        self._kept_until = monotonic() + max(monotonic() - began, at_least)

    async def _fetch_code(self, window: Window, document: Document, number: int) -> None:
        with contextlib.suppress(DialogOpened, DocumentReplaced):
            await window.await_page(document.call("fetchCode", number))
            await window.observe()

    async def _sweep_region(self, scroller: Scroller, window: Window, request: Sweep) -> None:
        try:
            await scroller.begin()
            if request.columns_only:
                await self._get_columns(scroller)
            else:
                options = evolve(window.options, max_loads=0) if request.optional else window.options
                await self._get_all(scroller, Collector(scroller, options, request.until))
        except Refused as refusal:
            if not request.optional:
                self._failures[scroller.region[0].id] = str(refusal)
        except (DialogOpened, DocumentReplaced):
            self._failures[scroller.region[0].id] = _INTERRUPTED

    async def _get_columns(self, scroller: Scroller) -> None:
        start = scroller.position
        try:
            await scroller.find_columns()
            lines = await scroller.read(start.top, settle=True)
        finally:
            await scroller.move(start.top, start.left, settle=True)
        scroller.require_all_columns()
        body = [line.moved(start.top) for line in lines if not line.is_header]
        # The header goes above the rows that are scrolled up behind it.
        headers = [line for line in lines if line.is_header]
        shift = min(body[0].y - headers[-1].bottom, start.top) if body and headers else start.top
        still_missing = [side for side in scroller.missing_sides if side in ("above", "below")]
        self._keep(
            SweptList(scroller, [*(line.moved(shift) for line in headers), *body], self._new_prefix(), still_missing)
        )

    async def _get_all(self, scroller: Scroller, collector: Collector) -> None:
        start = scroller.position
        try:
            lines = await collector.collect()
        except Found as found:
            await scroller.move(scroller.top_to_centre(found.line.y), start.left, settle=False)
            await scroller.show(found.cell, start.left)
            return
        except Refused:
            with contextlib.suppress(Refused):
                await scroller.move(start.top + collector.loaded_above, start.left, settle=True)
            raise
        await scroller.move(start.top + collector.loaded_above, start.left, settle=True)
        scroller.require_all_columns()
        # An endless list that keeps all its rows is now whole by itself.
        if scroller.missing_sides or len(scroller.lines) < len(lines):
            self._keep(SweptList(scroller, _as_drawn_now(lines, scroller), self._new_prefix()))

    def _keep(self, swept: SweptList) -> None:
        self._lists[swept.region_id] = swept
        self._failures.pop(swept.region_id, None)

    async def _read_past_node_limit(self, window: Window) -> None:
        for document in list(window.tab.top.with_descendants()):
            if document.facts.get("truncated") and document.token not in self._too_large:
                with contextlib.suppress(DialogOpened, DocumentReplaced):
                    await self._read_whole(window, document)

    async def _read_whole(self, window: Window, document: Document) -> None:
        max_rows = window.options.max_rows
        if await window.await_page(document.call("countRows")) <= max_rows:
            document.raised_node_limit = max_rows * _NODES_IN_A_ROW
            await window.observe()
        if document.facts.get("truncated"):
            document.raised_node_limit = 0
            self._too_large.add(document.token)

    async def drawn_id(self, node_id: str) -> str:
        """The id of a node as the page knows it. One that is not drawn is scrolled to."""
        if not any(swept.holds(node_id) for swept in self._lists.values()):
            return node_id
        receipt = await self.reveal(node_id)
        return receipt.message if receipt.status == "delivered" else node_id

    async def reveal(self, node_id: str) -> Receipt:
        swept = next((swept for swept in self._lists.values() if swept.holds(node_id)), None)
        self.forget()
        if swept is None:
            return Receipt("rejected", "the list has changed since it was read")
        try:
            return Receipt("delivered", await swept.reveal(node_id))
        except Refused as refusal:
            return Receipt("rejected", str(refusal))
        except (DialogOpened, DocumentReplaced):
            return Receipt("rejected", _INTERRUPTED)


def _places_of(node_id: str, window: Window) -> list[tuple[Document, int]]:
    """The document that holds the node, and its number there. Empty if it has gone."""
    documents = window.tab.top.with_descendants()
    return [(d, number) for d in documents for number, node in d.nodes_by_number.items() if node.id == node_id]


def _as_drawn_now(lines: list[Line], scroller: Scroller) -> list[Line]:
    """The row under the pointer may show buttons that it lacked as it scrolled by."""
    if scroller.position.max_left:
        return lines
    counts = Counter(line.texts for line in lines)
    drawn = {line.texts: line for line in scroller.lines if counts[line.texts] == 1}
    return [evolve(drawn[line.texts], y=line.y) if line.texts in drawn else line for line in lines]
