"""The compiler stage: a step and its chosen targets as one declarative action."""

import re
from typing import cast, get_args
from urllib.parse import quote

from rapidfuzz import fuzz, process

from tandem_actions import roles
from tandem_actions.candidates import OPTION, WINDOW
from tandem_actions.commands import command_action
from tandem_actions.text import key, plain
from tandem_core.context import Context
from tandem_core.decision import Attempt
from tandem_core.plan import PLACEHOLDER, Step
from tandem_core.protocol import ActionType, Anchor, CliAction, GuiAction, Node
from tandem_core.screen import Screen
from tandem_core.stages import ActionRequest, Compiled


def anchor(node: Node) -> Anchor:
    x, y = node.bounds.centre
    return Anchor(x, y, None if "visual" in node.states else node.id, node.role, node.name)


def selects(attempt: Attempt) -> bool:
    """Typing into a drop-down that takes no text means choosing from it."""
    node = attempt.target
    closed = node and node.role in ("combobox", "listbox") and "editable" not in node.states
    return attempt.step.verb == "select" or (attempt.step.verb == "type" and bool(closed))


def option_for(text: str, options: tuple[str, ...]) -> list[str]:
    """The options that the text names: letter for letter, as a label, or before a remark such as `Team ($20)`."""
    bare = {option: key(re.split(r" [-–—|·] |: | ?[(（\[]", option)[0]) for option in options}
    wanted = key(text)
    return (
        [option for option in options if option == text]
        or [option for option in options if key(option) == wanted]
        or [option for option in options if bare[option] == wanted and wanted]
    )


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
        if problem := next(filter(None, (_unusable(c.target, step, screen) for c in attempt.chosen)), ""):
            return Compiled(problem=problem)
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
        verb = verb or {"filter": "type", "switch_tab": "click"}.get(step.verb, step.verb)
        if verb not in get_args(ActionType):
            return Compiled(problem=f"no compiler knows the verb {verb!r}")
        anchors = [*(_anchor(node, screen) for node in nodes), None, None]
        for index, place in enumerate((step.at, step.to)):
            if place and (problem := _misplaced(nodes, index, place)):
                return Compiled(problem=problem)
            if place:
                start = anchors[0] if index == len(nodes) else nodes[index].bounds
                assert start
                anchors[index] = Anchor(start.x + place[0], start.y + place[1])
        with_text = verb in ("type", "open", "scroll")
        files = verb in ("upload", "download")
        return Compiled(
            GuiAction(
                cast("ActionType", verb),
                anchors[0],
                anchors[1],
                text=(_address(step) if verb == "open" else step.text) if with_text else None,
                keys=() if files else step.arguments,
                paths=step.arguments if files else (),
                secrets=step.secrets if with_text else (),
            )
        )

    def _toggle(self, step: Step, node: Node, screen: Screen) -> Compiled:
        if step.verb == "uncheck" and node.role == "radio" and "checked" in node.states:
            return Compiled(problem="a radio button cannot be unchecked; check another one")
        settled = "checked" in node.states if step.verb != "uncheck" else not {"checked", "mixed"} & set(node.states)
        return Compiled() if settled else self._gui(step, screen, node, verb="click")

    def _select(self, step: Step, node: Node, screen: Screen) -> Compiled:
        if OPTION in node.id and (owner := screen.get(node.parent)):
            return Compiled(GuiAction("select", _anchor(owner, screen), text=node.name))
        if step.template is None:
            return self._toggle(step, node, screen)
        text = self._context.secrets.mask(step.text)
        if node.options:
            found = option_for(text, node.options)
            if len(found) == 1:
                return Compiled(GuiAction("select", _anchor(node, screen), text=found[0], secrets=step.secrets))
            near = found or [
                o for o, _, _ in process.extract(text, node.options, scorer=fuzz.WRatio, processor=plain, limit=5)
            ]
            count = "several options" if found else "no option"
            return Compiled(problem=f'"{node.name}" has {count} "{text}". Nearest: {"; ".join(near)}')
        showing = any(inner.role in roles.CHOICES for inner in screen.descendants(node))
        if showing or "expanded" in node.states or not roles.operable(node):
            return Compiled()
        return self._gui(step, screen, node, verb="click")


def _misplaced(nodes: tuple[Node, ...], index: int, place: tuple[int, int]) -> str:
    """A plain point is not scrolled to, so its element must be showing and must contain it."""
    if hidden := next((node for node in nodes if "offscreen" in node.states), None):
        return f'the {hidden.role} "{hidden.name}" is off screen; scroll to it first'
    box = nodes[index].bounds if index < len(nodes) else None
    outside = box and (place[0] > box.width or place[1] > box.height)
    return f"{place} lies outside the target, which is {box.width} by {box.height}" if box and outside else ""


def _anchor(node: Node, screen: Screen) -> Anchor:
    """The executor checks the name that it reported, not one that the targets stage lent the node."""
    index = screen.position.get(node.id, len(screen.view.nodes))
    return anchor(screen.view.nodes[index] if index < len(screen.view.nodes) else node)


def _unusable(node: Node, step: Step, screen: Screen) -> str:
    name = f'the {node.role} "{node.name}"'
    if "blocked" in node.states:
        dialog = next((n.name for n in screen.nodes if "modal" in n.states and n.name), "")
        return f"{name} is behind a dialog" + (dialog and f' ("{dialog}")')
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
