"""A list that has been swept: its lines as nodes that stand in the view in place of those that are drawn."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence

from attrs import evolve

from tandem_browser.errors import Refused
from tandem_browser.sweep.lines import ALIGNED, Cell, Line, beside_rows, texts_in
from tandem_browser.sweep.scroller import ROWS_CHANGED, Scroller
from tandem_core.protocol import Bounds, Node, State

_TRIES_TO_REVEAL = 5


class SweptList:
    def __init__(self, scroller: Scroller, lines: list[Line], prefix: str, still_missing: Sequence[str] = ()) -> None:
        """The scroller is back where it was. `still_missing` are the sides that were not swept."""
        self._scroller = scroller
        self._lines = lines
        self._prefix = prefix
        self._still_missing = still_missing
        self._drawn_texts = texts_in(scroller.region)
        self.region_id = scroller.region[0].id
        self._nodes: list[Node] = []
        self._line_starts: list[int] = []
        for line in lines:
            self._line_starts.append(len(self._nodes))
            self._add_line(line)

    def _add_line(self, line: Line) -> None:
        position = self._scroller.position
        top = round(line.y - position.top)
        parent = self.region_id
        if line.row:
            first = line.cells[0]
            last = line.cells[-1]
            width = last.x + last.node.bounds.width - first.x
            parent = self._add_node(line.row, Bounds(round(first.x - position.left), top, width, line.height), parent)
        drawn_top = line.row.bounds.y if line.row else min(cell.node.bounds.y for cell in line.cells)
        for cell in line.cells:
            right = round(cell.x - position.left) - cell.node.bounds.x
            ids = {cell.node.parent: parent}
            for node in cell.nodes:
                box = node.bounds
                bounds = Bounds(box.x + right, box.y + top - drawn_top, box.width, box.height)
                ids[node.id] = self._add_node(node, bounds, ids[node.parent])

    def _add_node(self, node: Node, bounds: Bounds, parent: str) -> str:
        position = self._scroller.position
        states: tuple[State, ...] = tuple(state for state in node.states if state != "offscreen")
        if not -bounds.height < bounds.y - position.view_top < position.view_height:
            states += ("offscreen",)
        node_id = f"{self._prefix}{len(self._nodes) + 1}"
        self._nodes.append(evolve(node, id=node_id, parent=parent, bounds=bounds, states=states, drawn=False))
        return node_id

    def in_place_of(self, region: tuple[Node, ...]) -> list[Node] | None:
        """The region's node with all its lines. None if what it draws has changed since the sweep."""
        if texts_in(region) != self._drawn_texts:
            return None
        states = tuple(state for state in region[0].states if state != "incomplete" or self._still_missing)
        node = evolve(region[0], states=states, kind=" ".join(self._still_missing))
        return [node, *self._nodes, *beside_rows(region)]

    def holds(self, node_id: str) -> bool:
        return node_id.rstrip("0123456789") == self._prefix

    async def reveal(self, node_id: str) -> str:
        """Scroll to a node, and return the id that it has once it is drawn."""
        index = int(node_id.removeprefix(self._prefix)) - 1
        line_number = bisect_right(self._line_starts, index) - 1
        line = self._lines[line_number]
        places = [(cell, node) for cell in line.cells for node in cell.nodes]
        if line.row:
            places.insert(0, (line.cells[0], line.row))
        cell, node = places[index - self._line_starts[line_number]]

        scroller = self._scroller
        await scroller.begin()
        left = scroller.position.left
        drawn = await self._scroll_to(line)
        return self._same_node(node, cell, drawn, await scroller.show(cell, left))

    async def _scroll_to(self, line: Line) -> Line:
        """The line as it is drawn. A list that estimates its rows' heights may have it elsewhere than in the sweep."""
        scroller = self._scroller
        counts = Counter(other.texts for other in self._lines)
        unique = {other.texts: other for other in self._lines if counts[other.texts] == 1 and not other.is_header}
        top = scroller.position.top if line.is_header else scroller.top_to_centre(line.y)
        for _ in range(_TRIES_TO_REVEAL):
            drawn = await scroller.read(top, settle=True)
            position = scroller.position
            alike = [other for other in drawn if other.texts == line.texts]
            if len(alike) == 1 and counts[line.texts] == 1:
                return alike[0]
            # Lines that say the same are told apart by their distance from one that is unique.
            landmarks = [other for other in drawn[1:-1] if other.texts in unique]
            shift = -position.top
            if landmarks:
                landmark = landmarks[len(landmarks) // 2]
                shift = landmark.y - unique[landmark.texts].y
            if in_place := [other for other in alike if abs(other.y - line.y - shift) <= ALIGNED]:
                return in_place[0]
            top = scroller.top_to_centre(line.y + shift + position.top)
        raise Refused(ROWS_CHANGED)

    def _same_node(self, node: Node, cell: Cell, line: Line, drawn: list[Line]) -> str:
        left = self._scroller.position.left
        for other in drawn:
            if (other.y, other.is_header) != (line.y, line.is_header):
                continue
            if node.role == "row" and other.row:
                return other.row.id
            same_text = [now for now in other.cells if texts_in(now.nodes) == texts_in(cell.nodes)]
            in_place = [now for now in same_text if abs(now.x + left - cell.x) <= ALIGNED]
            pinned = [now for now in same_text if abs(now.x - cell.node.bounds.x) <= ALIGNED]
            for now in pinned if cell.is_pinned else in_place or pinned:
                before = _namesakes(node, cell)
                after = _namesakes(node, now)
                if len(before) == len(after):
                    return after[before.index(node)].id
        raise Refused(ROWS_CHANGED)


def _namesakes(node: Node, cell: Cell) -> list[Node]:
    return [other for other in cell.nodes if (other.role, other.name) == (node.role, node.name)]
