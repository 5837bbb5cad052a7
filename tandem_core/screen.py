"""A view with its targets, indexed for the stages that search it."""

import hashlib
from collections.abc import Iterator, Mapping
from functools import cached_property

from attrs import field, frozen

from tandem_core.protocol import Effect, Node, View

__all__ = ["Screen"]


@frozen
class Screen:
    view: View
    nodes: tuple[Node, ...]
    """The view's nodes, in its order, after the targets stage has named the unnamed ones."""
    targets: tuple[Node, ...]
    """The nodes that can be operated. Plain text can be pointed at too, and is among `nodes`."""
    questions: tuple[Effect, ...] = ()
    """What the screen is asking, as effects that are `open`."""
    items: Mapping[str, str] = field(factory=dict, kw_only=True, hash=False)
    """The ids that `this row` and the like stand for in the running step. `get` takes those names too."""

    @cached_property
    def position(self) -> dict[str, int]:
        return {node.id: index for index, node in enumerate(self.nodes)}

    @cached_property
    def digest(self) -> str:
        """Equal for screens that say the same, wherever the focus and the pixels are."""
        parts = [f"{n.role}\0{n.name}\0{n.value}\0{n.states or ''}" for n in self.nodes]
        text = "\1".join([self.view.url, self.view.title, str(len(self.view.tabs)), *parts])
        return hashlib.sha256(text.encode(errors="replace")).hexdigest()

    def get(self, node_id: str | None) -> Node | None:
        index = self.position.get(self.items.get(node_id or "", node_id or ""))
        return None if index is None else self.nodes[index]

    def ancestors(self, node: Node) -> Iterator[Node]:
        """From the parent outwards."""
        parent = self.get(node.parent)
        while parent:
            yield parent
            parent = self.get(parent.parent)

    def descendants(self, node: Node) -> tuple[Node, ...]:
        start = end = self.position[node.id] + 1
        inside: set[str | None] = {node.id}
        while end < len(self.nodes) and self.nodes[end].parent in inside:
            inside.add(self.nodes[end].id)
            end += 1
        return self.nodes[start:end]
