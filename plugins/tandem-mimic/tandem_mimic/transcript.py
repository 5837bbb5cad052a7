"""A person's gestures as the lines of a steps file. What no step can repeat becomes a comment that says so."""

from collections.abc import Iterator
from pathlib import PurePath

from tandem_actions.focus.describe import counts, describe, row_keys
from tandem_actions.screen import roles
from tandem_actions.screen.layout import enclosing, texts_of
from tandem_core.plan import PLACEHOLDER
from tandem_core.protocol import Node
from tandem_core.screen import Screen
from tandem_mimic import step_text
from tandem_mimic.gestures import MAX_TIMES, Gesture
from tandem_mimic.mapping import distance
from tandem_mimic.step_text import Point
from tandem_steps.keys import chord, split_modifiers
from tandem_steps.render import quote
from tandem_steps.start import without_credentials

SCRIPT_SECONDS = 1.5
"""A tab that goes back or closes this soon after its page asked for that was not moved by the person."""
SETTLE_SECONDS = 0.15
"""What comes up this soon after an action was brought up by it, wherever the pointer went meanwhile."""
MENU_PX = 400
_OPENING = ("click", "double_click", "press_key", "select", "answer")
"""A tab that comes up after these does so in a replay too, unlike one from the browser's own menus."""
_NO_STEP = {
    "formatting": "formatting text with keys",
    "drop": "dropping a file on the page. Write an `upload` step for it",
    "history": "a move through the tab's history",
    "paste": "pasting outside a field",
}


class Transcript:
    """Keeps track of the tab that a replay will be in."""

    def __init__(self) -> None:
        self._tabs: list[str] = []
        self._current: str | None = None
        self._closings: list[str] = []
        """Held back, since closing the window at the end closes tabs too."""
        self._scripted: list[Gesture] = []
        self._hovers: list[Gesture] = []
        self._last_time = 0.0
        self._last_kind = ""

    def notice(self, gesture: Gesture) -> None:
        """Something that is no step by itself."""
        if gesture.report.kind == "hover":
            self._hovers.append(gesture)
        else:
            self._scripted.append(gesture)

    def lines(self, gesture: Gesture, placeholders: set[str]) -> Iterator[str]:
        """The lines for one gesture. `placeholders` are the names that may stand in double braces."""
        kind = gesture.report.kind
        tab = gesture.tab
        scripted = any(s.tab == tab and abs(s.time - gesture.time) < SCRIPT_SECONDS for s in self._scripted)
        if kind == "popup" and (self._last_kind in _OPENING or not self._tabs):
            self._tabs.append(tab)
            self._current = tab
        elif kind == "close_tab" and tab in self._tabs:
            # Always by name: if the page closed it after all, `close tab` alone would take another.
            if not scripted:
                self._closings += [self._switch(gesture), "close tab"]
            self._tabs.remove(tab)
            self._current = self._tabs[0] if len(self._tabs) == 1 and not scripted else None
        elif kind == "close_tab" or (scripted and kind in ("back", "forward", "reload")):
            return
        elif tab in self._tabs or (kind in ("open", "popup") and _is_page(gesture.report.text)):
            yield from self._closings
            self._closings = []
            yield from self._in_its_tab(gesture, placeholders)
        elif kind != "open":
            yield "# Not replayed: something on a page of the browser's own, or in a tab that began on one."
        self._hovers = [hover for hover in self._hovers if hover.time > gesture.time]
        if kind not in ("popup", "close_tab"):
            self._last_time = gesture.time
            self._last_kind = kind

    def _in_its_tab(self, gesture: Gesture, placeholders: set[str]) -> Iterator[str]:
        """The gesture's steps, after opening its tab or switching to it."""
        tab = gesture.tab
        previous_tab = self._current
        self._current = tab
        if tab not in self._tabs:
            self._tabs.append(tab)
            yield step_text.open_line(without_credentials(gesture.report.text), new_tab=True)
            return
        if tab != previous_tab:
            yield self._switch(gesture)
        if not placeholders.issuperset(PLACEHOLDER.findall(" ".join([gesture.report.text, *gesture.report.items]))):
            yield "# Not replayed: text with double braces, which steps would read as a variable."
            return
        yield from self._revealing(gesture, gesture)
        yield from _steps(gesture)

    def _switch(self, gesture: Gesture) -> str:
        title = gesture.titles.get(gesture.tab, "")
        titles = [gesture.titles.get(tab) for tab in self._tabs]
        named = title and "{{" not in title and titles.count(title) == 1
        return f"switch to tab {quote(title) if named else self._tabs.index(gesture.tab) + 1}"

    def _revealing(self, gesture: Gesture, click: Gesture) -> Iterator[str]:
        """The hovering that brought up the gesture's element, as in a menu or among a row's buttons."""
        node = gesture.node
        screen = click.before.screen
        hover = self._last_hover_without(node, gesture) if node else None
        hovered = screen.get(hover.node_id) if hover else None
        if not (node and hover and hovered) or "blocked" in hovered.states:
            return
        row = enclosing(hovered, screen, roles.ROWS)
        is_near = distance(node.bounds.centre, hovered.bounds) <= MENU_PX or (row and row in screen.ancestors(node))
        screen_then = hover.before.screen
        in_row = screen_then.descendants(row) if row and screen_then.get(row.id) else ()
        words = _words(screen_then, "hover", hover.target, hover.node, *(inner for inner in in_row if inner.name))
        if is_near and words:
            yield from self._revealing(hover, click)
            yield f"try hover {words}"

    def _last_hover_without(self, node: Node, gesture: Gesture) -> Gesture | None:
        """The last hover before the gesture, and since the last action, at which the node was not yet there."""
        for hover in reversed(self._hovers):
            screen = hover.before.screen
            in_between = self._last_time + SETTLE_SECONDS < hover.time < gesture.time and hover.tab == gesture.tab
            if in_between and hover.node and not screen.get(node.id) and not screen.view.busy:
                return hover
        return None


def _is_page(url: str) -> bool:
    return url.startswith(("http:", "https:", "file:"))


def _repeated(line: str, times: int) -> str:
    return f"{line} {min(times, MAX_TIMES)} times" if times > 1 else line


def _steps(gesture: Gesture) -> Iterator[str]:
    report = gesture.report
    screen = gesture.before.screen
    match report.kind:
        case "open" if _is_page(report.text):
            yield step_text.open_line(without_credentials(report.text))
        case "open":
            yield "# Not replayed: a page of the browser's own."
        case "back" | "forward" | "reload":
            yield _repeated(report.kind, report.times)
        case "prompt":
            yield f"type {quote(report.text)} into the field in the dialog"
        case "answer":
            yield f"{report.text} the dialog"
        case "leave":
            yield f"try {report.text} the dialog"
        case "press_key" if keys := chord(report.text):
            yield _repeated(step_text.press_line(keys), report.times)
        case "press_key":
            yield "# Not replayed: a key that steps have no name for."
        case "scroll" if report.text in ("up", "down", "left", "right"):
            height = gesture.target.bounds.height if gesture.target else screen.view.height
            line = step_text.scroll_line(report.text, _words(screen, "scroll", gesture.target))
            yield _repeated(line, round(abs(report.dy) / max(height, 1)))
        case "drag" if report.text == "selection" and not gesture.target:
            yield "# Not replayed: selecting text with the pointer."
        case "other" | "scroll":
            yield f"# Not replayed: {_NO_STEP.get(report.text, 'something that no step does')}."
        case _:
            yield from _aimed(gesture)


def _aimed(gesture: Gesture) -> Iterator[str]:
    """The lines for a gesture that has a target."""
    report = gesture.report
    verb = _verb(gesture)
    nodes = _nodes_to_name(gesture, verb)
    words = _words(gesture.before.screen, verb, *nodes)
    if not words:
        article = "an" if verb.startswith("u") else "a"
        yield f"# Not replayed: {article} `{verb}` on something that steps cannot name."
        return
    if counts(words):
        yield "# Check: the next target could only be counted, so it depends on the page's order."
    at = _point_on_canvas(nodes[0], gesture.point)
    match verb:
        case "select" if not report.items:
            yield "# Not replayed: clearing a list's choice."
        case "select":
            yield f"select {', '.join(map(quote, report.items))} in {words}"
        case "upload" if not report.items:
            yield "# Not replayed: no file."
        case "upload":
            if not all(PurePath(path).is_absolute() for path in report.items):
                yield "# Check: the next file's folder is not known. Write its whole path."
            yield step_text.upload_line(report.items, words, at)
        case "drag":
            yield from _drag(gesture, nodes[0], words, at)
        case "type":
            yield step_text.type_line(report.text, words, at)
        case "click":
            held_keys = split_modifiers("+".join([*report.items, "click"]))[0]
            yield step_text.pointer_line(verb, words, at, held_keys)
        case _:
            yield step_text.pointer_line(verb, words, at)


def _verb(gesture: Gesture) -> str:
    """A plain click on a checkbox is written as `check` or `uncheck`."""
    report = gesture.report
    target = gesture.target
    if report.kind != "click" or report.items or not (target and roles.checkable(target)):
        return report.kind.removesuffix("_text")
    unchecks = report.text == "uncheck" if report.text else "checked" in target.states and target.role != "radio"
    return "uncheck" if unchecks else "check"


def _nodes_to_name(gesture: Gesture, verb: str) -> list[Node]:
    """The nodes that the step could be aimed at, best first."""
    target = gesture.target
    controls = [target] if target else []
    # A page may take clicks on plain text further up, where nothing shows that it does.
    touched = gesture.node
    if verb in ("type", "select") or not touched or not (touched.name or touched.role == "canvas"):
        return controls
    if target and not target.name and target.role not in roles.CONTROLS:
        return [touched]  # A list that listens for all its items is not what was meant.
    return [*controls, touched]


def _point_on_canvas(node: Node, point: Point | None) -> Point | None:
    if node.role != "canvas" or point is None:
        return None
    x, y = point
    return max(x - node.bounds.x, 0), max(y - node.bounds.y, 0)


def _drag(gesture: Gesture, dragged: Node, words: str, at: Point | None) -> Iterator[str]:
    """The place of the drop is looked up on the screen from before the drag, which a replay will see too."""
    report = gesture.report
    x, y = gesture.point or dragged.bounds.centre
    destination = _drop_target(gesture.before.screen, dragged, (x + report.dx, y + report.dy))
    if destination:
        yield step_text.drag_to_line(words, at, destination)
    else:
        yield "# Check: the next drag goes in a straight line and by pixels, so it depends on the page's layout."
        yield step_text.drag_by_line(words, at, (report.dx, report.dy))


def _drop_target(screen: Screen, dragged: Node, point: Point) -> str | None:
    """Words for the smallest node at the point, unless the drag stayed within what was dragged or its container."""
    if dragged.role in ("canvas", "slider"):
        return None
    under = [node for node in screen.nodes if "blocked" not in node.states and distance(point, node.bounds) == 0]
    place = min(reversed(under), key=lambda node: node.bounds.width * node.bounds.height, default=None)
    if place is None or place in (dragged, *screen.ancestors(dragged), *screen.descendants(dragged)):
        return None
    title = next((node for node in screen.descendants(place) if node.name), None)
    return _words(screen, "drag", place if place.name else None, title)


def _words(screen: Screen, verb: str, *nodes: Node | None) -> str | None:
    """Words for the first of the nodes that can be named."""
    for node in filter(None, nodes):
        if words := describe(node, screen, step_text.targeting_of(verb), None, _row_of(node, screen)):
            return words
    return None


def _row_of(node: Node, screen: Screen) -> list[tuple[str, bool]]:
    """Texts that name a button's row. The button may be the only one of its kind just now, but not in a replay."""
    row = enclosing(node, screen, roles.ROWS) if node.role == "button" else None
    if row is None:
        return []
    texts = row_keys(node, screen) or texts_of(row, screen)[:1]
    return [(text, row.role == "row") for text in texts]
