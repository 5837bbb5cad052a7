"""A screen as a few lines of text, for a model or a person to read."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from attrs import define

from tandem_actions.focus import incomplete
from tandem_actions.screen.layout import is_code_editor
from tandem_actions.screen.roles import CELLS, TABLES
from tandem_core.protocol import Node, View
from tandem_core.screen import Screen

__all__ = ["outline", "quoted"]

DIALOGS = frozenset({"dialog", "alertdialog"})
URGENT = DIALOGS | {"alert", "status", "menu", "tooltip"}
GROUPS = URGENT | TABLES | {"listbox", "tree", "tablist", "radiogroup", "menubar", "window", "iframe"}
PROSE = CELLS | {"text", "generic", "paragraph", "listitem", "row"}
SILENT = frozenset({"scrollbar", "separator"})
UNSAID = frozenset({"blocked", "clickable", "editable", "multiline", "offscreen", "visual"})

CHUNK = 300  # Longer text goes on in further lines, so that the part that matters can be kept.
CARD_NODES = 12
ICON_PIXELS = 48
FEW_OPTIONS = 12
MAX_TABS = 8
MAX_DEPTH = 4
GAP = "  … {} lines left out"
GAP_CHARS = len(GAP) + 4
FILLERS = "a an and are as at be by for from in is it its me my of on or that the then this to was with"
"""Common in a task and rare on a screen, so they would pass for telling words."""
INCOMPLETE = "What is marked incomplete holds more than is listed here, so do not count or rule out its content."
NOTE = "Left out: {} of {} lines."

_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
_CHUNKS = re.compile(rf".{{1,{CHUNK}}}(?:\s|$)|.{{{CHUNK}}}", re.DOTALL)
_BREAKS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def quoted(text: str, limit: int = CHUNK + 1) -> str:
    """Text in quotes and on one line, so that it cannot pass for a control or a line of its own."""
    text = text if len(text) <= limit else text[: limit - 1] + "…"
    text = text.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + (text if text.isprintable() else _BREAKS.sub(" ", text.replace("\n", "\\n"))) + '"'


def _words(text: str) -> set[str]:
    return {word[:6].removesuffix("s") or word for word in _WORD.findall(text.casefold())}


def _is_group(node: Node) -> bool:
    return node.role in GROUPS or "incomplete" in node.states or is_code_editor(node)


def _is_graphic(node: Node) -> bool:
    """Whether it is operated by place, so that its box is worth telling."""
    if node.role in ("canvas", "slider") or node.role.startswith("graphics") or "draggable" in node.states:
        return True
    drawn = node.role == "img" and min(node.bounds.width, node.bounds.height) > ICON_PIXELS
    return not node.name and (drawn or ("clickable" in node.states and node.role not in CELLS))


@define
class _Line:
    text: str
    nodes: Sequence[Node]
    parent: int | None = None
    """The line that this one makes no sense without: its group, its table's header or its field."""
    depth: int = 0
    urgent: bool = False


class _Writer:
    """Turns the tree into lines. A row, a card and what stands side by side each make one."""

    def __init__(self, screen: Screen, about: set[str], few: int) -> None:
        self.screen = screen
        self.nodes = screen.nodes
        self.about = about
        self.few = few
        self.lines: list[_Line] = []
        self.targets = {node.id for node in screen.targets}
        self.names = Counter(node.name.casefold() for node in screen.targets if "blocked" not in node.states)
        self.ends = list(range(1, len(self.nodes) + 1))
        self.plain = [not _is_group(node) and node.role not in ("row", "list") for node in self.nodes]
        for index in reversed(range(len(self.nodes))):
            if (parent := screen.position.get(self.nodes[index].parent or "")) is not None and parent < index:
                self.ends[parent] = max(self.ends[parent], self.ends[index])
                self.plain[parent] &= self.plain[index]

    def write(self) -> list[_Line]:
        dialogs = [i for i, node in enumerate(self.nodes) if node.role in DIALOGS and "blocked" not in node.states]
        written: dict[int, int] = {}
        for index in dialogs:
            if not any(start < index < end for start, end in written.items()):
                self._walk(index, self.ends[index], {})
                written[index] = self.ends[index]
        self._walk(0, len(self.nodes), written)
        return self.lines

    def _walk(self, index: int, stop: int, skip: dict[int, int]) -> None:
        groups: list[tuple[int, int, int]] = []  # The end of each open group, its line and the depth inside it.
        joinable: _Line | None = None
        while index < stop:
            while groups and groups[-1][0] <= index:
                groups.pop()
                joinable = None
            node = self.nodes[index]
            end = self.ends[index]
            _, parent, depth = groups[-1] if groups else (0, None, 0)
            inside = self.nodes[index:end] if end - index <= CARD_NODES or node.role == "row" else ()
            before = joinable
            joinable = None
            if index in skip:
                index = skip[index]
            elif node.role == "row" and not any(n.role == "row" for n in inside[1:]):
                self._add(self._row(index), inside, parent, depth)
                if groups and any(n.role == "columnheader" for n in inside):
                    groups[-1] = (groups[-1][0], len(self.lines) - 1, depth)
                index = end
            elif end == index + 1 and node.role in CELLS:
                index = self._grid(index, parent, depth)
            elif end == index + 1 or is_code_editor(node):
                joinable = self._leaf(node, before, parent, depth)
                index = end
            elif _is_group(node) or node.name or node.value or self._is_control(node):
                self._add(self._item(node) + ":", (node,), parent, depth)
                groups.append((end, len(self.lines) - 1, min(depth + 1, MAX_DEPTH)))
                index += 1
            elif inside and self.plain[index] and len(card := self._items(inside[1:])) <= CHUNK:
                self._add(card and f"- {card}", inside, parent, depth)
                index = end
            else:
                index += 1

    def _add(self, text: str, nodes: Sequence[Node], parent: int | None, depth: int) -> None:
        if text:
            urgent = nodes[0].role in URGENT or (parent is not None and self.lines[parent].urgent)
            self.lines.append(_Line(text, nodes, parent, depth, urgent and "blocked" not in nodes[0].states))

    def _leaf(self, node: Node, before: _Line | None, parent: int | None, depth: int) -> _Line | None:
        """Add a node, and return its line if the next node may join it."""
        if len(long := node.value or node.name) > CHUNK:
            first, *rest = _CHUNKS.findall(long)
            self._add(self._item(node, first), (node,), parent, depth)
            owner = len(self.lines) - 1 if node.value else parent
            for chunk in rest:
                self._add(f"…{quoted(chunk)}", (node,), owner, depth)
            return None
        if not (text := self._item(node)):
            return before
        if before and len(before.text) + len(text) < CHUNK // 2:
            last = before.nodes[-1]
            beside = last.bounds.y <= node.bounds.centre[1] < last.bounds.y + last.bounds.height
            if beside and last.parent == node.parent and node.role not in URGENT and not before.urgent:
                repeated = last.role == "text" and last.name == node.name and len(before.nodes) == 1
                before.text = text if repeated else f"{before.text}, {text}"
                before.nodes = (*before.nodes, node)
                return before
        if before and len(before.nodes) == 1 and (before.nodes[0].role, before.nodes[0].name) == ("text", node.name):
            self.lines.pop()  # A field's label says nothing that the field does not.
        self._add(text, (node,), parent, depth)
        return self.lines[-1]

    def _row(self, index: int) -> str:
        row = self.nodes[index]
        cells = []
        child = index + 1
        while child < self.ends[index]:
            if not self._is_address(node := self.nodes[child]):
                cells.append(self._items(self.nodes[child : self.ends[child]]))
            elif filled := self._cell(node):
                cells.append(filled)
            child = self.ends[child]
        head = self._item(row) if row.name or "selected" in row.states else ""
        return f"{head} | {' | '.join(cells)}".lstrip() if any(cells) else head

    def _grid(self, index: int, parent: int | None, depth: int) -> int:
        """Cells that lie loose in a table, as a spreadsheet's do, in rows by their position."""
        end = index
        owner = self.nodes[index].parent
        while end < len(self.nodes) and self.nodes[end].role in CELLS and self.nodes[end].parent == owner:
            if self.ends[end] > end + 1:
                break
            end += 1
        for _, group in groupby(self.nodes[index:end], lambda node: node.bounds.y):
            cells = [node for node in group if self._cell(node)]
            for start in range(0, len(cells), CARD_NODES):
                part = cells[start : start + CARD_NODES]
                self._add("| " + " | ".join(map(self._cell, part)), part, parent, depth)
        return end

    def _is_address(self, node: Node) -> bool:
        """Whether it is a spreadsheet's cell. On a web page, `A1` may be what a cell says."""
        on_desktop = self.screen.view.surface == "desktop"
        return node.role in CELLS and on_desktop and bool(re.fullmatch(r"[A-Z]{1,3}\d+", node.name))

    def _cell(self, node: Node) -> str:
        if not self._is_address(node):
            return self._item(node) if node.name or node.value or "checked" in node.states else ""
        selected = " selected" if "selected" in node.states else ""
        current = " focused" if node.id == self.screen.view.focused else selected
        return f"{node.name}={quoted(node.value or '')}{current}" if node.value or current == " focused" else ""

    def _is_control(self, node: Node) -> bool:
        pointed = "clickable" in node.states or _is_graphic(node)
        return pointed or (node.id in self.targets and node.role not in PROSE)

    def _items(self, nodes: Sequence[Node]) -> str:
        labelled = {node.name for node in nodes if node.role != "text"}
        return ", ".join(filter(None, (self._item(n) for n in nodes if n.role != "text" or n.name not in labelled)))

    def _item(self, node: Node, shortened: str | None = None) -> str:
        control = self._is_control(node)
        if node.role in SILENT or not (control or node.name or node.value or _is_group(node)):
            return ""
        name, value = (node.name, shortened or node.value) if node.value else (shortened or node.name, node.value)
        role = "clickable" if control and node.role in PROSE and "clickable" in node.states else node.role
        parts = [role] if (control and not (name and node.role in CELLS)) or node.role not in PROSE else []
        if not parts and "incomplete" in node.states:
            parts = ["list" if node.role == "generic" else node.role]
        if name:
            parts.append(quoted(name))
        if control and (not name or self.names[node.name.casefold()] > 1):
            parts.append(f"@{node.id}")
        if node.aliases and (not any(c.isalnum() for c in name) or ("editable" in node.states and not value)):
            parts.append(f"({quoted(node.aliases[0], 60)})")
        elif not name and node.url:
            parts.append(f"({quoted(node.url, 80)})")
        if value and value != name:
            parts.append(f"= {quoted(value)}")
        parts += (
            [node.kind]
            if node.kind not in ("", "submit", "message", "leave", "entry") and "incomplete" not in node.states
            else []
        )
        parts += [state for state in node.states if state not in UNSAID]
        if sides := incomplete.where_the_rest_is(node):
            parts.append(f"(more {sides})")
        if control and _is_graphic(node):
            parts.append(f"box({node.bounds.x},{node.bounds.y} {node.bounds.width}x{node.bounds.height})")
        if node.id == self.screen.view.focused and control:
            parts.append("focused")
        return " ".join([*parts, self._options(node.options)] if node.options else parts)

    def _options(self, options: Sequence[str]) -> str:
        shown = list(options)
        if len(options) > self.few:
            best = set(sorted(options, key=lambda option: -len(_words(option) & self.about))[: self.few // 2])
            shown = [option for option in dict.fromkeys(options) if option in best]
        more = [f"+{len(options) - len(shown)} more"] if len(shown) < len(options) else []
        return f"options [{', '.join([*(quoted(option, 80) for option in shown), *more])}]"


def _header(view: View) -> list[str]:
    where = [quoted(view.title, 120), quoted(view.url or view.app, 200)]
    in_browser = view.surface == "browser"
    lines = [" ".join(["page" if in_browser else "window", *(part for part in where if part != '""')])]
    if len(view.tabs) > 1:
        tabs = [quoted(tab.title or tab.url, 40) + (" active" if tab.active else "") for tab in view.tabs[-MAX_TABS:]]
        lines.append(f"{'tabs' if in_browser else 'windows'} ({len(view.tabs)}): {', '.join(tabs)}")
    if view.busy:
        lines.append("It is still loading.")
    if view.truncated:
        lines.append("It is too large to read whole: some of it is missing here.")
    return lines


def _matches(lines: Sequence[_Line], about: set[str]) -> list[int]:
    """The lines that share rare words with `about`, best first."""
    shared = [_words(re.sub(r'(?:^|")[^"]*(?:"|$)', " ", line.text.replace('\\"', " "))) & about for line in lines]
    counts = Counter(word for words in shared for word in words)
    weights = {word: math.log(len(lines) / count) for word, count in counts.items()}
    scores = {index: math.fsum(weights[word] for word in words) for index, words in enumerate(shared) if words}
    return sorted((index for index, score in scores.items() if score > 1), key=lambda index: -scores[index])


def _preference(lines: Sequence[_Line], screen: Screen, about: set[str]) -> Iterator[tuple[Iterable[int], float]]:
    """Which lines to keep, most needed first, each lot with the share of what is left that it may take."""
    every = range(len(lines))
    usable = [i for i in every if "blocked" not in lines[i].nodes[0].states]
    showing = [i for i in usable if any("offscreen" not in node.states for node in lines[i].nodes)]
    matches = _matches(lines, about)
    names = Counter(node.name for node in screen.targets)

    def needed(node: Node) -> bool:
        return node.id == screen.view.focused or "invalid" in node.states or "incomplete" in node.states

    def landmark(node: Node) -> bool:
        return node.role not in PROSE and node.role not in ("link", "img") and names[node.name] <= 2

    yield (i for i in usable if lines[i].urgent and "offscreen" not in lines[i].nodes[0].states), 0.7
    yield (i for i in usable if any(map(needed, lines[i].nodes))), 0.3
    yield matches, 0.35
    yield (i for i in showing if any(map(landmark, lines[i].nodes))), 0.5
    yield (i for i in showing if any(node.role != "link" for node in lines[i].nodes)), 0.6
    yield (i for i in usable if lines[i].urgent or any(map(landmark, lines[i].nodes))), 0.5
    yield showing, 1
    yield (near for i in matches[:5] for near in range(max(i - 2, 0), min(i + 4, len(lines)))), 0.5
    yield matches, 0.7
    yield usable, 1
    yield every, 1


def _choose(lines: Sequence[_Line], lots: Iterable[tuple[Iterable[int], float]], room: int) -> list[int]:
    kept = {-1}
    room -= GAP_CHARS
    for lot, share in lots:
        floor = room * (1 - share)
        for index in lot:
            new: list[int] = []
            link: int | None = index
            while link is not None and link not in kept:
                new.append(link)
                link = lines[link].parent
            # A line that stands alone splits a gap in two.
            alone = sum(i - 1 not in kept and i - 1 not in new and i + 1 not in kept for i in new)
            cost = sum(len(lines[i].text) + lines[i].depth + 1 for i in new) + alone * GAP_CHARS
            if room - cost >= floor:
                kept.update(new)
                room -= cost
            elif cost < 2 * CHUNK:
                break
    return sorted(kept - {-1})


def outline(screen: Screen, max_chars: int, about: str = "") -> str:
    """The screen in at most `max_chars` characters, dialogs first and then in reading order.

    An element has its `@id` where words cannot tell it from another. If not everything fits, what is on the
    screen and what shares words with `about` stay, and each gap is marked.
    """
    words = _words(about) - _words(FILLERS)
    header = _header(screen.view)
    lines = _Writer(screen, words, max(FEW_OPTIONS, max_chars // 200)).write()
    if incomplete.regions(screen):
        header.append(INCOMPLETE)
    if any("blocked" in line.nodes[0].states for line in lines):
        header.append("Lines that start with # are behind a dialog and cannot be used until it closes.")
        for line in lines:
            line.text = f"# {line.text}" if "blocked" in line.nodes[0].states else line.text
    room = max_chars - sum(len(line) + 1 for line in header)
    kept: Sequence[int] = range(len(lines))
    if sum(len(line.text) + line.depth + 1 for line in lines) > room + 1:
        kept = _choose(lines, _preference(lines, screen, words), room - len(NOTE) - 12)
        header.append(NOTE.format(len(lines) - len(kept), len(lines)))
    body = []
    last = -1
    for index in (*kept, len(lines)):
        if index - last > 1:
            body.append(GAP.format(index - last - 1))
        body += [" " * line.depth + line.text for line in lines[index : index + 1]]
        last = index
    return "\n".join(header + body)[:max_chars]
