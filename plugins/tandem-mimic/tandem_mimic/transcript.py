"""A person's gestures as the lines of a steps file. What no step can repeat becomes a comment that says so."""

from collections.abc import Iterator
from pathlib import PurePath

from attrs import evolve

from tandem_actions.focus.describe import counts, describe, row_keys
from tandem_actions.screen import roles
from tandem_actions.screen.layout import enclosing, texts_of
from tandem_core.plan import PLACEHOLDER, Step
from tandem_core.protocol import Node
from tandem_core.screen import Screen
from tandem_mimic.gestures import MAX_TIMES, Gesture
from tandem_mimic.mapping import distance
from tandem_steps.keys import chord, split_modifiers
from tandem_steps.render import quote, render
from tandem_steps.start import without_credentials
from tandem_verbs.click import Modifiers
from tandem_verbs.open import Opening
from tandem_verbs.press import Chord
from tandem_verbs.upload import Files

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
        self._acted, self._last = 0.0, ""

    def notice(self, gesture: Gesture) -> None:
        """Something that is no step by itself."""
        (self._hovers if gesture.report.kind == "hover" else self._scripted).append(gesture)

    def lines(self, gesture: Gesture, placeholders: set[str]) -> Iterator[str]:
        """Only `placeholders` may stand in them."""
        kind, tab = gesture.report.kind, gesture.tab
        scripted = any(s.tab == tab and abs(s.time - gesture.time) < SCRIPT_SECONDS for s in self._scripted)
        if kind == "popup" and (self._last in _OPENING or not self._tabs):
            self._tabs.append(tab)
            self._current = tab
        elif kind == "close_tab" and tab in self._tabs:
            # Always by name: if the page closed it after all, `close tab` alone would take another.
            self._closings += [] if scripted else [self._switch(gesture), "close tab"]
            self._tabs.remove(tab)
            self._current = self._tabs[0] if len(self._tabs) == 1 and not scripted else None
        elif kind == "close_tab" or (scripted and kind in ("back", "forward", "reload")):
            return
        elif tab in self._tabs or (kind in ("open", "popup") and _is_page(gesture.report.text)):
            yield from self._closings
            self._closings = []
            yield from self._turn(gesture, placeholders)
        elif kind != "open":
            yield "# Not replayed: something on a page of the browser's own, or in a tab that began on one."
        self._hovers = [hover for hover in self._hovers if hover.time > gesture.time]
        if kind not in ("popup", "close_tab"):
            self._acted, self._last = gesture.time, kind

    def _turn(self, gesture: Gesture, placeholders: set[str]) -> Iterator[str]:
        tab, last, self._current = gesture.tab, self._current, gesture.tab
        if tab not in self._tabs:
            self._tabs.append(tab)
            yield _open(gesture.report.text, ("Control",))
            return
        if tab != last:
            yield self._switch(gesture)
        if not placeholders.issuperset(PLACEHOLDER.findall(" ".join([gesture.report.text, *gesture.report.items]))):
            yield "# Not replayed: text with double braces, which steps would read as a variable."
            return
        yield from self._revealing(gesture, gesture)
        yield from _steps(gesture)

    def _switch(self, gesture: Gesture) -> str:
        title, titles = gesture.titles.get(gesture.tab, ""), [gesture.titles.get(tab) for tab in self._tabs]
        named = title and "{{" not in title and titles.count(title) == 1
        return f"switch to tab {quote(title) if named else self._tabs.index(gesture.tab) + 1}"

    def _revealing(self, gesture: Gesture, click: Gesture) -> Iterator[str]:
        """The hovering that brought up the gesture's element, as in a menu or among a row's buttons."""
        node, screen = gesture.node, click.before.screen
        earlier = (h for h in reversed(self._hovers) if self._acted + SETTLE_SECONDS < h.time < gesture.time)
        without = (h for h in earlier if h.tab == gesture.tab and node and not h.before.screen.get(node.id))
        hover = next((h for h in without if h.node and not h.before.screen.view.busy), None)
        still = screen.get(hover.node_id) if hover else None
        if not (node and hover and still) or "blocked" in still.states:
            return
        row = enclosing(still, screen, roles.ROWS)
        near = distance(node.bounds.centre, still.bounds) <= MENU_PX or (row and row in screen.ancestors(node))
        inside = hover.before.screen.descendants(row) if row and hover.before.screen.get(row.id) else ()
        words = _words(hover.before.screen, "hover", hover.target, hover.node, *(n for n in inside if n.name))
        if near and words:
            yield from self._revealing(hover, click)
            yield f"try hover {words}"


def _is_page(url: str) -> bool:
    return url.startswith(("http:", "https:", "file:"))


def _open(url: str, keys: tuple[str, ...] = ()) -> str:
    return render(Step("open", "", template=without_credentials(url), payload=Opening(new_tab=bool(keys))))


def _repeated(line: str, times: int) -> str:
    return f"{line} {min(times, MAX_TIMES)} times" if times > 1 else line


def _steps(gesture: Gesture) -> Iterator[str]:
    report, screen = gesture.report, gesture.before.screen
    match report.kind:
        case "open":
            yield _open(report.text) if _is_page(report.text) else "# Not replayed: a page of the browser's own."
        case "back" | "forward" | "reload":
            yield _repeated(report.kind, report.times)
        case "prompt":
            yield f"type {quote(report.text)} into the field in the dialog"
        case "answer" | "leave":
            yield "try " * (report.kind == "leave") + f"{report.text} the dialog"
        case "press_key" if keys := chord(report.text):
            yield _repeated(render(Step("press", "", payload=Chord(keys))), report.times)
        case "press_key":
            yield "# Not replayed: a key that steps have no name for."
        case "scroll" if report.text in ("up", "down", "left", "right"):
            height = gesture.target.bounds.height if gesture.target else screen.view.height
            line = render(Step("scroll", "", template=report.text), _words(screen, "scroll", gesture.target))
            yield _repeated(line, round(abs(report.dy) / max(height, 1)))
        case "drag" if report.text == "selection" and not gesture.target:
            yield "# Not replayed: selecting text with the pointer."
        case "other" | "scroll":
            yield f"# Not replayed: {_NO_STEP.get(report.text, 'something that no step does')}."
        case _:
            yield from _aimed(gesture)


def _aimed(gesture: Gesture) -> Iterator[str]:
    report, screen, target = gesture.report, gesture.before.screen, gesture.target
    verb = report.kind.removesuffix("_text")
    if verb == "click" and target and roles.checkable(target) and not report.items:
        unchecks = report.text == "uncheck" if report.text else "checked" in target.states and target.role != "radio"
        verb = "uncheck" if unchecks else "check"
    # A page may take clicks on plain text further up, where nothing shows that it does.
    plain = gesture.node if gesture.node and (gesture.node.name or gesture.node.role == "canvas") else None
    if verb in ("type", "select"):
        plain = None
    elif plain and target and not (target.name or target.role in roles.CONTROLS):
        target = plain  # A list that listens for all its items is not what was meant.
    words = _words(screen, verb, target, plain)
    if not words:
        yield f"# Not replayed: {'an' if verb[0] == 'u' else 'a'} `{verb}` on something that steps cannot name."
        return
    if counts(words):
        yield "# Check: the next target could only be counted, so it depends on the page's order."
    step, subject = Step(verb, ""), target or plain
    if subject and subject.role == "canvas" and gesture.point:
        step = evolve(
            step, at=(max(gesture.point[0] - subject.bounds.x, 0), max(gesture.point[1] - subject.bounds.y, 0))
        )
    match verb:
        case "select" if not report.items:
            yield "# Not replayed: clearing a list's choice."
        case "select":
            yield f"select {', '.join(map(quote, report.items))} in {words}"
        case "upload":
            if not all(PurePath(path).is_absolute() for path in report.items):
                yield "# Check: the next file's folder is not known. Write its whole path."
            yield (
                render(evolve(step, payload=Files(report.items)), words) if report.items else "# Not replayed: no file."
            )
        case "drag" if subject:
            yield from _drag(gesture, step, subject, words)
        case _:
            held = split_modifiers("+".join([*report.items, "click"]))[0] if verb == "click" else ()
            yield render(evolve(step, template=report.text, payload=Modifiers(held) if held else None), words)


def _drag(gesture: Gesture, step: Step, subject: Node, words: str) -> Iterator[str]:
    """The place of the drop is looked up on the screen from before the drag, which a replay will see too."""
    report, screen = gesture.report, gesture.before.screen
    x, y = gesture.point or subject.bounds.centre
    under = [
        n for n in screen.nodes if "blocked" not in n.states and not distance((x + report.dx, y + report.dy), n.bounds)
    ]
    place = min(reversed(under), key=lambda node: node.bounds.width * node.bounds.height, default=None)
    free = subject.role in ("canvas", "slider")
    if place and not free and place not in (subject, *screen.ancestors(subject), *screen.descendants(subject)):
        title = next((node for node in screen.descendants(place) if node.name), None)
        if there := _words(screen, "drag", place if place.name else None, title):
            yield render(step, words, there)
            return
    yield "# Check: the next drag goes in a straight line and by pixels, so it depends on the page's layout."
    yield render(evolve(step, to=(report.dx, report.dy)), words)


def _words(screen: Screen, verb: str, *nodes: Node | None) -> str | None:
    """For the first of the nodes that can be named."""
    targeting = Step(verb, "").definition.targeting
    return next(filter(None, (describe(n, screen, targeting, None, _row_of(n, screen)) for n in nodes if n)), None)


def _row_of(node: Node, screen: Screen) -> list[tuple[str, bool]]:
    """A row's button may be the only one of its kind just now, after a search or under the pointer."""
    row = enclosing(node, screen, roles.ROWS) if node.role == "button" else None
    return [(text, row.role == "row") for text in row_keys(node, screen) or texts_of(row, screen)[:1]] if row else []
