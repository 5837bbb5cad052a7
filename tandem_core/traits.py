"""What the session and the stages may assume about a verb, so that they need not know it by name."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal

from attrs import frozen

from tandem_core.protocol import Node
from tandem_core.screen import Screen

__all__ = ["EXPECTS", "OBSERVES", "REPEATABLE", "Targeting", "TextKind", "Traits"]

TextKind = Literal["typed", "option", "address", "command", "path", "message"]


@frozen(kw_only=True)
class Traits:
    """The defaults are the cautious ones, those of a click: it may send a form, and is never done twice."""

    observes: bool = False
    """It only looks, as `read` and `expect` do."""
    asserts: bool = False
    """It states what must be so. After a repair it is tested again."""
    may_write: bool = True
    """It may change the app's data. A hover or a scroll may not."""
    may_repeat: bool = False
    """A repair may do it a second time, since that does no harm."""
    submits: bool = True
    """It may send a form or give a command, so it is held back after a write that was rejected."""
    presses: bool = True
    """It sets off the control that it is aimed at, so that control's label says what it does."""
    keyboard: bool = False
    """It presses keys, which go to the focus if it has no target."""
    fills_form: bool = False
    """It goes on filling a form, so what was typed before it need not be read back yet."""
    sets_value: bool = False
    """It replaces the value of a field."""
    toggles: bool = False
    """It puts a checkbox or a switch into a given state."""
    leaves_page: bool = False
    """It puts an end to the page, so delayed writes must go out first."""
    replaces_file: bool = False
    """It writes the run's values to the file that its text names, in place of what an earlier task wrote there."""
    pauses: bool = False
    """It only waits, whatever is pending, for as many seconds as its text says."""
    searches_screen: bool = False
    """It looks for its text anywhere, so the grounder reads what is only drawn."""
    needs_target: bool = True
    """Its target must be found before it runs. Without this, the verb looks for the target itself."""
    text: TextKind | None = None
    """What the step's text is, if that is the user's data. It covers the texts in its payload too."""
    counts_as: str | None = None
    """The name of a verb that it repeats, when both are aimed at one target."""

    @property
    def types(self) -> bool:
        return self.text == "typed"

    @property
    def points_and_presses(self) -> bool:
        """Whether it presses its target with the pointer, as any kind of click does."""
        return self.presses and not self.keyboard

    @property
    def runs_command(self) -> bool:
        return self.text == "command"


REPEATABLE = Traits(may_repeat=True, submits=False, presses=False)
"""A starting point for verbs that act without pressing anything."""
OBSERVES = Traits(observes=True, may_write=False, may_repeat=True, submits=False, presses=False)
EXPECTS = Traits(observes=True, asserts=True, may_write=False, may_repeat=True, submits=False, presses=False)


@frozen(kw_only=True)
class Targeting:
    """Which nodes a verb is meant for, and in which ways a target's words may name them."""

    prefers: tuple[Callable[[Node], bool], ...] = ()
    """Kinds of node, likeliest first. A kind counts only if no earlier one fits. Empty means controls, then all."""
    clicks: bool = False
    """It is a click, which is seldom meant for a text field and waits before it hits the same node twice."""
    reads_value: bool = False
    """The words are the label of a value, as Total is in `Total: 42`."""
    picks_option: bool = False
    """Whatever it is offered is an option, and may bear a remark after its name."""
    by_column: bool = False
    """A column's header names the fields in that column."""
    by_section: bool = False
    """A section's title may come before the label, as in `Shipping city`."""
    by_value: bool = True
    """A drop-down or a cell may be named by what it shows."""
    fixed_label: bool = False
    """The label is the app's own, like a field's, so `--save` never takes it for a variable's value."""
    guesses_plain_text: bool = False
    """The ranker is offered plain text too, and not only controls."""
    fallback: Callable[[str, Sequence[Node], Screen], Iterable[list[Node]]] | None = None
    """The verb's own way to match a label that is no node's name. It gives groups of nodes, the best group first."""
