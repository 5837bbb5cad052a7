"""One action, with the facts about it that the rules share."""

import re
from functools import cached_property

from attrs import frozen

from tandem_actions.screen.terminals import TERMINALS
from tandem_core.context import Context, Workspace
from tandem_core.plan import Step
from tandem_core.protocol import CliAction, GuiAction, Node
from tandem_core.screen import Screen
from tandem_core.stages import ActionRequest
from tandem_core.task import Task

PASTE = re.compile(r"\bpaste\b|粘贴", re.I)
COPY = re.compile(r"(copy|cut)\b|复制|剪切", re.I)
CLICKS = ("click", "double_click", "right_click", "download", "upload")


def locate(text: str, context: Context) -> str:
    """The address that the executor makes of `text`. What it cannot open is left as it is."""
    return context.capabilities.resolve_address(text, context.workspace) or text


def user_words(task: Task) -> str:
    """All that the user wrote. An instruction from a model names nothing."""
    return "\n".join([task.instruction, *task.variables.values()]) if task.author == "user" else ""


@frozen
class Move:
    request: ActionRequest
    action: GuiAction | CliAction
    context: Context

    @property
    def workspace(self) -> Workspace:
        return self.context.workspace

    @property
    def screen(self) -> Screen:
        return self.request.situation.screen

    @property
    def on_desktop(self) -> bool:
        return self.screen.view.surface == "desktop"

    @property
    def step(self) -> Step:
        return self.request.attempt.step

    @property
    def by_model(self) -> bool:
        return "model" in (self.request.attempt.step.author, self.request.situation.task.author)

    @property
    def kind(self) -> str:
        """The action's type, or `run`, `probe` or `write`."""
        if isinstance(self.action, GuiAction):
            return self.action.action_type
        if self.action.export:
            return "write"
        return "run" if self.action.probe is None else "probe"

    @property
    def text(self) -> str:
        """What is typed, opened, run or looked for."""
        if isinstance(self.action, GuiAction):
            return self.action.text or "+".join(self.action.keys)
        if self.action.probe is not None:
            return self.action.probe
        values = ", ".join(f"{name}={value}" for name, value in self.action.env.items())
        return f"{self.action.command} (with {values})" if values else self.action.command

    @property
    def keys(self) -> set[str]:
        """The chord that is pressed."""
        return set(self.action.keys) if isinstance(self.action, GuiAction) and self.kind == "press" else set()

    @property
    def paths(self) -> tuple[str, ...]:
        if isinstance(self.action, GuiAction):
            return self.action.paths
        return (self.action.export.path,) if self.action.export else ()

    @property
    def user_words(self) -> str:
        return user_words(self.request.situation.task)

    @property
    def node(self) -> Node | None:
        """Where the action lands: its target, or for keys the focus."""
        keyed = self.kind in ("type", "press")
        return self.request.attempt.target or (self.screen.get(self.screen.view.focused) if keyed else None)

    @property
    def receiver(self) -> Node | None:
        """The node that is certain to get the action. A bare point may hit anything, and a tab moves the focus."""
        anchor = self.action.target if isinstance(self.action, GuiAction) else None
        return None if (anchor and anchor.id is None) or "\t" in self.text else self.node

    @cached_property
    def address(self) -> str | None:
        """Where an `open` or a link leads. None for a plain file or a program on a desktop."""
        if self.kind == "open":
            if not self.on_desktop:
                return locate(self.text, self.context)
            return self.text.strip() if re.fullmatch(r"[A-Za-z][\w+.-]*://\S*", self.text.strip()) else None
        enters = "Enter" in self.keys or (self.kind == "type" and re.search(r"[\r\n]", self.text))
        activates = self.kind in CLICKS or enters
        if not (activates and self.node):
            return None
        return next((n.url for n in (self.node, *self.screen.ancestors(self.node)) if n.role == "link" and n.url), None)

    @cached_property
    def into_terminal(self) -> bool:
        """Whether text may reach a shell: by keys, by a drop or by a menu's Paste."""
        chosen = self.request.attempt.chosen
        screen = self.screen
        if self.kind in ("type", "press"):
            node = self.receiver
        elif self.kind == "drag":
            node = chosen[1].target if len(chosen) > 1 else None
        elif self.kind in CLICKS and self.node and PASTE.search(self.node.name):
            node = None
        else:
            return False
        nodes = (node, *screen.ancestors(node)) if node else screen.nodes
        return any("terminal" in n.states for n in nodes) or (
            self.on_desktop and bool(TERMINALS.search(screen.view.app))
        )

    @property
    def copies(self) -> bool:
        """Whether it may fill the clipboard: by a shortcut, or by an app's Copy or Cut."""
        if self.kind in CLICKS:
            return bool(self.on_desktop and self.node and COPY.match(self.node.name))
        keys = {key.lower() for key in self.keys}
        return bool(keys & {"control", "meta"} and keys & {"c", "x", "insert"}) or keys >= {"shift", "delete"}

    def __str__(self) -> str:
        """In one line, so that no part of a command can scroll out of a question."""
        targets = " to ".join(candidate.describe() for candidate in self.request.attempt.chosen)
        words = [self.kind.replace("_", " "), self.text and f"`{self.text}`", *self.paths]
        words.append(targets and ("in " if self.text or self.paths else "") + targets)
        return " ".join(filter(None, words)).replace("\n", "\\n")
