"""The compiler stage: a step and its chosen targets as one declarative action."""

import re
from functools import partial
from typing import cast, get_args
from urllib.parse import quote

from attrs import evolve
from rapidfuzz import fuzz, process

from tandem_actions.candidates import OPTION, WINDOW
from tandem_actions.compiler import doubling
from tandem_actions.compiler.commands import command_action
from tandem_actions.screen import roles
from tandem_actions.screen.layout import following, gap_right, same_line
from tandem_actions.verifier import filled
from tandem_actions.words import names
from tandem_actions.words.names import Fit
from tandem_actions.words.text import key, plain
from tandem_core.context import Context
from tandem_core.decision import Attempt
from tandem_core.plan import PLACEHOLDER, Step
from tandem_core.protocol import ActionType, Anchor, Bounds, CliAction, GuiAction, Node
from tandem_core.screen import Screen
from tandem_core.stages import ActionRequest, Compiled

NAMED_OPTIONS = 5
_REGION = re.compile(r"(?<=..)[市省]$")
_ACTION_OF_VERB = {"filter": "type", "switch_tab": "click"}


def anchor(node: Node) -> Anchor:
    x, y = node.bounds.centre
    return Anchor(x, y, None if "visual" in node.states else node.id, node.role, node.name)


def selects(attempt: Attempt) -> bool:
    """Typing into a drop-down that takes no text, or clicking a native list's option, means choosing from it."""
    node = attempt.target
    if node is None or attempt.step.verb == "select":
        return attempt.step.verb == "select"
    closed = node.role in ("combobox", "listbox") and "editable" not in node.states
    return OPTION in node.id or (attempt.step.verb == "type" and closed)


def option_for(text: str, options: tuple[str, ...]) -> list[str]:
    """The options that the text names: letter for letter, as a label, or beside a count or a price."""
    wanted = key(text)
    return (
        [option for option in options if option == text]
        or [option for option in options if key(option) == wanted]
        or [option for option in options if wanted and key(_REGION.sub("", names.undecorated(option))) == wanted]
    )


def guessed_options(text: str, options: tuple[str, ...]) -> list[str]:
    """Where the text names no option, those that bear it with a remark, such as `Ann Lee (away)`."""
    if not key(text) or option_for(text, options):
        return []

    def others(option: str) -> list[str]:
        return [other for other in options if other and other != option]

    return [option for option in options if names.fit(option, text, partial(others, option)) >= Fit.REMARKED]


class Compiler:
    def __init__(self, options: object, context: Context) -> None:
        self._context = context

    def compile(self, request: ActionRequest) -> Compiled:
        attempt, screen = request.attempt, request.situation.screen
        step, node = attempt.step, attempt.target
        if step.verb == "run":
            timeout = (step.check and step.check.timeout_seconds) or self._context.session.cli_timeout_seconds
            return command_action(step, timeout)
        if step.verb == "expect_file":
            return Compiled(CliAction("", probe=step.text))
        if step.observes or step.verb == "wait":
            return Compiled()
        for candidate in attempt.chosen:
            if problem := _unusable(candidate.target, step, screen):
                return Compiled(problem=problem)
        if filled.may_send(attempt) and (lost := filled.lost_value(request.situation, self._context.secrets.mask)):
            return Compiled(problem=lost)
        if problem := doubling.second_time(attempt, request.situation):
            return Compiled(problem=problem)
        if step.verb == "scroll" and screen.view.busy and request.situation.patient:
            return Compiled(problem="the screen is still changing")
        if node is None:
            return self._gui(step, screen)
        if selects(attempt):
            return self._select(step, node, screen)
        if step.verb in ("check", "uncheck", "pick"):
            return self._toggle(step, node, screen)
        if step.verb == "switch_tab" and node.id.startswith(WINDOW):
            return Compiled(GuiAction("switch_tab", text=node.id.removeprefix(WINDOW)))
        return self._gui(step, screen, *(candidate.target for candidate in attempt.chosen))

    def _gui(self, step: Step, screen: Screen, *nodes: Node, verb: str | None = None) -> Compiled:
        verb = verb or _ACTION_OF_VERB.get(step.verb, step.verb)
        if verb not in get_args(ActionType):
            return Compiled(problem=f"no compiler knows the verb {verb!r}")
        if problem := _misplaced(step, nodes):
            return Compiled(problem=problem)
        action = GuiAction(cast("ActionType", verb), *_ends(step, nodes, screen))
        if verb in ("upload", "download"):
            return Compiled(evolve(action, paths=step.arguments))
        if verb in ("type", "open", "scroll"):
            action = evolve(action, text=_address(step) if verb == "open" else step.text, secrets=step.secrets)
        return Compiled(evolve(action, keys=step.arguments))

    def _toggle(self, step: Step, node: Node, screen: Screen) -> Compiled:
        if step.verb == "uncheck" and node.role == "radio" and "checked" in node.states:
            return Compiled(problem="a radio button cannot be unchecked; check another one")
        settled = roles.unchecked(node) if step.verb == "uncheck" else "checked" in node.states
        return Compiled() if settled else self._gui(step, screen, node, verb="click")

    def _select(self, step: Step, node: Node, screen: Screen) -> Compiled:
        if OPTION in node.id and (owner := screen.get(node.parent)):
            return Compiled(GuiAction("select", _anchor(owner, screen), text=node.name))
        if step.template is None:
            return self._toggle(step, node, screen)
        text = self._context.secrets.mask(step.text)
        if node.options:
            found = option_for(text, node.options) or guessed_options(text, node.options)
            if len(found) == 1:
                return Compiled(GuiAction("select", _anchor(node, screen), text=found[0], secrets=step.secrets))
            nearest = process.extract(text, node.options, scorer=fuzz.WRatio, processor=plain, limit=NAMED_OPTIONS)
            near = found or [option for option, _, _ in nearest]
            count = "several options" if found else "no option"
            advice = f'Nearest: {"; ".join(near)}. Did you mean "{near[0]}"?'
            return Compiled(problem=f'"{node.name}" has {count} "{text}". {advice}')
        node = _arrow_of(node, screen) or node
        if _is_open(node, text, screen) or not roles.operable(node):
            return Compiled()
        return self._gui(step, screen, node, verb="click")


def _arrow_of(field: Node, screen: Screen) -> Node | None:
    """On a desktop, a drop-down that takes text is a field and then an arrow. Only the arrow opens the list."""
    if field.role != "textbox" or screen.view.surface != "desktop" or field.id not in screen.position:
        return None
    arrow = next(following(field, screen), None)
    if arrow is None or arrow.role != "combobox" or not same_line(field.bounds, arrow.bounds):
        return None
    return arrow if gap_right(field.bounds, arrow.bounds) == 0 and arrow.value == field.value else None


def _is_open(drop_down: Node, choice: str, screen: Screen) -> bool:
    """Whether its list shows already, so that a click would close it."""
    inside, box = screen.descendants(drop_down), drop_down.bounds
    hanging_below = (node for node in inside if node.bounds.centre[1] > box.y + box.height)
    return (
        "expanded" in drop_down.states
        or any(node.role in roles.CHOICES for node in inside)
        or any(key(node.name) == key(choice) for node in hanging_below)
    )


def _ends(step: Step, nodes: tuple[Node, ...], screen: Screen) -> tuple[Anchor | None, Anchor | None]:
    """Where the action happens and, for a drag, where it ends."""
    if not nodes:
        return None, None
    start = _offset(nodes[0].bounds, step.at) if step.at else _anchor(nodes[0], screen)
    if len(nodes) == 1:
        return start, _offset(start, step.to) if step.to else None
    return start, _offset(nodes[1].bounds, step.to) if step.to else _anchor(nodes[1], screen)


def _offset(origin: Bounds | Anchor, by: tuple[int, int]) -> Anchor:
    return Anchor(origin.x + by[0], origin.y + by[1])


def _misplaced(step: Step, nodes: tuple[Node, ...]) -> str:
    """A plain point is not scrolled to, so its element must be showing and must contain it."""
    if not (step.at or step.to):
        return ""
    for node, place in zip(nodes, (step.at, step.to), strict=False):
        box = node.bounds
        if "offscreen" in node.states:
            return f'the {node.role} "{node.name}" is off screen; scroll to it first'
        if place and (place[0] > box.width or place[1] > box.height):
            return f"{place} lies outside the target, which is {box.width} by {box.height}"
    return ""


def _anchor(node: Node, screen: Screen) -> Anchor:
    """The executor checks the name that it reported, not one that the targets stage lent the node."""
    index = screen.position.get(node.id, len(screen.view.nodes))
    return anchor(screen.view.nodes[index] if index < len(screen.view.nodes) else node)


def _unusable(node: Node, step: Step, screen: Screen) -> str:
    name = f'the {node.role} "{node.name}"'
    if "blocked" in node.states:
        dialog = next((n.name for n in screen.nodes if "modal" in n.states and n.name), "")
        return f'{name} is behind a dialog ("{dialog}")' if dialog else f"{name} is behind a dialog"
    if "disabled" in node.states and step.verb not in ("hover", "scroll"):
        return f"{name} is disabled"
    return f"{name} is read-only" if "readonly" in node.states and step.verb == "type" and not node.options else ""


def _address(step: Step) -> str:
    """A value in the middle of an address is escaped, so that it cannot add a parameter or change the path."""

    def value(found: re.Match[str]) -> str:
        text = step.values.get(found[1], found[0])
        in_address = found.start() and re.match(r"\{\{|https?:|[\w.-]+(\.\w+|:\d+)/", step.template or "")
        return quote(text, safe="") if in_address and found[1] not in step.secrets else text

    return PLACEHOLDER.sub(value, step.template or "")
