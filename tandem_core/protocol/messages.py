"""What an environment and a session say to each other. The JSON Schemas beside this file are the source of truth."""

from collections.abc import Mapping
from typing import Any, Literal

from attrs import Factory, field, frozen

PROTOCOL_VERSION = "1.1"
MAX_HOLD_SECONDS = 10
_SPARSE = {"omit_if_default": True}
"""For fields that most messages have no use for, and that version 1.0 lacks."""

State = Literal[
    "blocked",  # behind a modal dialog, or inert
    "checked",
    "clickable",  # reacts to a click although its role does not say so
    "collapsed",
    "disabled",
    "draggable",
    "editable",  # takes typed text
    "expanded",
    "file",  # a file input
    "incomplete",  # holds more than the tree shows: a virtual or endless list, a canvas, a PDF, a long document
    "invalid",
    "mixed",
    "modal",
    "multiline",
    "multiple",  # allows several selected options
    "offscreen",  # rendered, but must be scrolled to
    "password",  # `value` holds one bullet a character
    "readonly",
    "required",
    "scrollable",
    "selected",
    "sensitive",  # a field that declares itself to be for a card's number or code, a one-time code or a password
    "terminal",  # what is typed here runs as a command
    "unchecked",
    "visual",  # found on the screenshot; the executor knows it only by its position
]

Surface = Literal["browser", "desktop", "none"]
"""What an executor operates. `none` has no screen, and only runs commands."""

ActionType = Literal[
    "click",  # target; `keys` may hold modifiers, and `hold_seconds` may keep the button down
    "double_click",
    "right_click",
    "hover",
    "drag",  # target, destination
    "type",  # text. With a target it replaces the target's text; without one it goes to the caret
    "select",  # target, text: one of the target's `options`, letter for letter
    "press",  # keys, and perhaps a target to focus first
    "scroll",  # text: up, down, left, right, top or bottom; perhaps a target to scroll in
    "upload",  # target, paths
    "download",  # target, and perhaps one path to save to
    "open",  # text: an address (browser; in a new tab if `keys` holds Control), or a file or program (desktop)
    "back",
    "forward",
    "reload",
    "switch_tab",  # text: the id of a tab or window
    "close_tab",
    "save",  # text: screenshot, pdf or login; one path
]


@frozen
class Bounds:
    """A rectangle in the pixels of the screenshot. Off screen it may lie outside it."""

    x: int
    y: int
    width: int
    height: int

    @property
    def centre(self) -> tuple[int, int]:
        return self.x + self.width // 2, self.y + self.height // 2


@frozen
class Node:
    """One element of the tree that every executor produces.

    `id` is short, stays the same while the element lives, and is never given to another element.
    `role` is an ARIA role, or `text` for a run of plain text, which is then the `name`.
    Text that shows inside a node without children is its `name` or its `value`. A node with children is named
    only by a label, and the text that shows inside it is that of its children, so no text stands twice.
    """

    id: str
    role: str
    name: str
    bounds: Bounds
    parent: str | None = None
    value: str | None = None
    states: tuple[State, ...] = ()
    aliases: tuple[str, ...] = ()
    """Other things that a person might call it, best first: a placeholder, a tooltip, an icon's name.

    The last may repeat the name with what only decorates it in brackets: `Reports ⟦New⟧`.
    """
    options: tuple[str, ...] = ()
    """The enabled choices of a drop-down that the executor can `select` from without opening it."""
    kind: str = ""
    """What a field holds, where it is not free text: `date`, `time`, `number`, `color`, `email` and so on.

    Also `submit` for a button that sends its form, and `code` for an editor whose `value` is its text.
    For a dialog: `message`, `file-chooser`, or `leave` if it holds up the last action to ask whether to leave the page.
    `entry` for a box that is pressed or dragged as one, and has the name of one of the texts in it.
    `filters` or `footer` for a table's row that is no record.
    `unknown-state` for a checkbox or a switch that may be on or off.
    On an `incomplete` node, the sides where the rest lies: `above below left right`.
    """
    url: str = ""
    """Where a link leads."""
    level: int = field(default=0, kw_only=True, metadata=_SPARSE)
    """A heading's, from 1. It is 0 where it is not known."""
    drawn: bool = field(default=True, kw_only=True, metadata=_SPARSE)
    """False for what a sweep has collected. It can be read, and must be revealed before it is acted on."""
    why_incomplete: str = field(default="", kw_only=True, metadata=_SPARSE)
    """On an `incomplete` node, why a sweep could not get the rest: `its rows changed while it was scrolled`."""


@frozen
class Tab:
    """A browser tab or a desktop window."""

    id: str
    title: str
    url: str = ""
    active: bool = False


@frozen
class Selection:
    """What one of a wait's `selectors` selects in this view."""

    selector: str
    nodes: tuple[str, ...] = ()
    count: int = 0
    """How many elements that show it matches, with or without a node."""
    problem: str = ""
    """Why that cannot be told, such as a mistake in the selector."""


def _surface_in_version_1_0(view: "View") -> Surface:
    """Version 1.0 had no `surface`. It defined a view with an address as a browser's, and any other as a desktop's."""
    if view.url:
        return "browser"
    return "desktop" if view.app or view.width or view.nodes else "none"


@frozen
class View:
    """What is on the screen. `nodes` are in reading order, each parent right before its descendants."""

    nodes: tuple[Node, ...] = ()
    title: str = ""
    url: str = ""
    app: str = ""
    width: int = 0
    height: int = 0
    focused: str | None = None
    tabs: tuple[Tab, ...] = ()
    busy: bool = False
    """Work that may still change the screen is under way: a load, a request, a timer."""
    truncated: bool = False
    """Part of the screen is missing from `nodes`, and no node with the state `incomplete` says which."""
    selections: tuple[Selection, ...] = field(default=(), kw_only=True, metadata=_SPARSE)
    surface: Surface = field(default=Factory(_surface_in_version_1_0, takes_self=True), kw_only=True, metadata=_SPARSE)

    @property
    def page(self) -> str:
        """The address without its fragment, which changes while the page stays."""
        return self.url.partition("#")[0]


@frozen
class FileRef:
    """Binary data travels as a path and a digest."""

    path: str
    sha256: str


@frozen
class Budget:
    steps_remaining: int
    wall_seconds_remaining: float


EffectState = Literal["pending", "accepted", "rejected", "unknown", "finished", "open", "answered"]


@frozen
class Effect:
    """Something that an action set off.

    A `write` is `pending`, then `accepted`, `rejected` or `unknown`.
    A `load`, which may be a timer, is `pending`, then `finished` or `rejected`.
    A `question` is `open`, then `answered`.
    """

    id: str
    """It stays the same as the state changes."""
    kind: Literal["write", "load", "question"]
    state: EffectState
    label: str
    """What a person would call it: `POST /orders`, a file's name, a question's words."""
    status: int | None = None
    """The HTTP status of the answer."""
    age: int = 0
    """How many `gui` actions the executor has been sent since the one that set this off."""
    delayed: bool = False
    """A load that holds up no further action on this screen, but may yet write, such as an undo timer."""
    sign_in: bool = False
    """A write that only signs the user in."""
    retries: str | None = None
    """The id of an earlier write that this one sends again."""
    message: str = ""
    """The text that a rejection brought up, a line for each element."""
    heeded: bool = False
    """The app looked at the rejection, so `message` is its answer to it."""
    notice: bool = False
    """A question that only reports something, and leaves nothing to choose."""

    @property
    def is_notable(self) -> bool:
        """Whether a person, or a model, would want to be told of it."""
        return self.kind == "write" or self.state in ("rejected", "open")

    def __str__(self) -> str:
        if self.kind == "question":
            return f'asks "{self.label}"'
        outcome = str(self.status or self.state)
        if self.state in ("rejected", "unknown") and self.status and self.status < 400:
            outcome = f"{self.status} with errors"
        return f"{self.label} {outcome}"


@frozen(kw_only=True)
class Message:
    protocol_version: str = PROTOCOL_VERSION
    extensions: Mapping[str, Any] = field(factory=dict, hash=False)
    """Plugins' own data, each under a namespaced key such as `acme.trace`."""


@frozen
class Receipt(Message):
    """What became of an action.

    `delivered`: it was carried out (a command may still have a non-zero `returncode`).
    `rejected`: nothing was done, so it is safe to try again: the target is covered, gone or has changed.
    `failed`: it went wrong, perhaps after having an effect. `lost`: nobody knows. Neither is repeated.
    """

    status: Literal["delivered", "rejected", "failed", "lost"]
    message: str = ""
    returncode: int | None = None
    stdout: str = ""
    stderr: str = ""
    files: tuple[FileRef, ...] = ()
    """Local files that the action produced or found. They are copied into the results."""
    kind: Literal["receipt"] = "receipt"
    effects: tuple[Effect, ...] = field(default=(), kw_only=True, metadata=_SPARSE)
    """The effects that are new, or have changed, since the last receipt. A wait's receipt has them too."""
    sees_writes: bool | None = field(default=None, kw_only=True, metadata=_SPARSE)
    """True if the app keeps its data where the executor watches, so that an action that lists no write made none.
    False if the executor may have missed a write of the last action's all the same. None if it cannot tell."""


@frozen
class Observation(Message):
    task_id: str
    step_idx: int
    budget: Budget
    view: View
    screenshot: FileRef | None = None
    last_receipt: Receipt | None = None
    kind: Literal["observation"] = "observation"


@frozen
class Anchor:
    """Where an action lands: a node that the executor must find unchanged or, without an `id`, a point."""

    x: int
    y: int
    id: str | None = None
    role: str = ""
    name: str = ""


@frozen
class GuiAction(Message):
    action_type: ActionType
    target: Anchor | None = None
    destination: Anchor | None = None
    text: str | None = None
    keys: tuple[str, ...] = ()
    """One chord: any of Control, Alt, Shift and Meta, then a character or a W3C key value (`Enter`, `ArrowUp`)."""
    paths: tuple[str, ...] = ()
    secrets: tuple[str, ...] = ()
    """The secrets whose `{{name}}` stands in `text`. They are filled in on the way to the executor."""
    kind: Literal["gui"] = "gui"
    hold_seconds: float = field(default=0.0, kw_only=True, metadata=_SPARSE)
    """How long a `click` keeps the button down, 10 at most."""
    clicks: int = field(default=1, kw_only=True, metadata=_SPARSE)
    """3 makes a `click` a triple click."""
    via: tuple[tuple[int, int], ...] = field(default=(), kw_only=True, metadata=_SPARSE)
    """The points of the screen that a `drag` passes through."""
    not_again: tuple[str, ...] = field(default=(), kw_only=True, metadata=_SPARSE)
    """The ids of writes that were delivered. The executor stops the app from sending the same again."""
    not_like: tuple[str, ...] = field(default=(), kw_only=True, metadata=_SPARSE)
    """The same, whatever data the app would send with them."""
    screenshot: bool = field(default=True, kw_only=True, metadata=_SPARSE)
    """False for one of a step's many like actions, such as turning a page. The record keeps no picture of it."""

    @property
    def features(self) -> set[str]:
        """What it needs that not every executor has. See `Capabilities.features`."""
        needs = {"hold": self.hold_seconds > 0, "triple click": self.clicks > 1, "drag path": bool(self.via)}
        if self.action_type == "save":
            needs[self.text or ""] = True
        return {feature for feature, is_needed in needs.items() if is_needed}


@frozen
class Export:
    """Rows for a file, whose suffix says the format: .csv, .json or .xlsx."""

    path: str
    rows: list[Any] = field(hash=False)
    """Each is an object, or a list of cells."""
    adds: bool = False
    """They go after the rows of this executor's earlier exports to that path. Otherwise they replace the file."""


@frozen
class CliAction(Message):
    command: str
    timeout_s: float = 90.0
    env: Mapping[str, str] = field(factory=dict, hash=False)
    """Values reach the command as environment variables, so that they stay data."""
    secrets: tuple[str, ...] = ()
    probe: str | None = None
    """Run nothing and look for this file: `delivered` with the file if it exists, otherwise `rejected`."""
    kind: Literal["cli"] = "cli"
    export: Export | None = field(default=None, kw_only=True, metadata=_SPARSE)
    """Run nothing and write this file, whole or not at all. The receipt lists it."""


@frozen
class Sweep:
    """Scroll through `incomplete` nodes, and put all that they hold into the views that follow, for a short while."""

    regions: tuple[str, ...] = ()
    """Their ids. Without any, it asks for the rest of a `truncated` view."""
    columns_only: bool = False
    """Get only the missing columns of the rows that are drawn."""
    until: str = ""
    """A list that is too long to have whole is scrolled until it shows this text, and is left there."""
    optional: bool = False
    """The step can do without it. So give up on a list that loads more as it is scrolled, and note no reason."""


@frozen
class Hover:
    """Move the pointer to where it may bring up a control that is hidden until then."""

    label: str
    """The control's."""
    over: str | None = None
    """The id of the row or the menu that the control was said to be in."""


@frozen
class WaitAction(Message):
    """Return as soon as the view may have changed or stops being busy, and after `seconds` at the latest."""

    seconds: float
    looking_for: str | None = None
    """The label that was not found. An executor that can add it to the tree, such as a far cell, does so."""
    kind: Literal["wait"] = "wait"
    selectors: tuple[str, ...] = field(default=(), kw_only=True, metadata=_SPARSE)
    """Such as `css=#save` or `test-id=save`. Until the next `gui` action, each view says what they select."""
    leave_field: bool = field(default=False, kw_only=True, metadata=_SPARSE)
    """First take the focus from the field that was typed into, since some apps save or correct a value only then."""
    sweep: Sweep | None = field(default=None, kw_only=True, metadata=_SPARSE)
    """Do this in place of waiting, however long it takes. Only an executor that declares `can_sweep` is asked to."""
    hover: Hover | None = field(default=None, kw_only=True, metadata=_SPARSE)
    """Do this first. Only an executor with the feature `hover` is asked to."""
    reveal: str | None = field(default=None, kw_only=True, metadata=_SPARSE)
    """Scroll to this node, which is not `drawn`. The receipt's `message` is the id that it then has."""


@frozen
class FinishAction(Message):
    outputs: Mapping[str, Any] = field(factory=dict, hash=False)
    kind: Literal["finish"] = "finish"


StopReason = Literal[
    "step_failed",
    "check_failed",
    "refused",
    "infeasible",
    "receipt_lost",
    "max_steps",
    "wall_time_limit",
    "no_action_limit",
]


@frozen
class FailAction(Message):
    reason: StopReason
    message: str = ""
    kind: Literal["fail"] = "fail"


Action = GuiAction | CliAction | WaitAction | FinishAction | FailAction
