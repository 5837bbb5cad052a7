"""`press ctrl+s`"""

import re
from collections.abc import Sequence

from attrs import evolve, frozen

from tandem_actions.compiler.gestures import gui_action
from tandem_actions.focus.writes import (
    is_search_field,
    pressing_writes,
)
from tandem_actions.screen import roles
from tandem_core.errors import UsageError
from tandem_core.plan import Step
from tandem_core.protocol import Node
from tandem_core.screen import Screen
from tandem_core.stages import Compiled
from tandem_core.traits import Traits
from tandem_core.verbs import Match, StepRequest, Verb
from tandem_steps.keys import chord, split_modifiers, write_chord
from tandem_steps.render import quote
from tandem_verbs.cells import is_grid_cell
from tandem_verbs.click import Click, Modifiers
from tandem_verbs.drop_downs import CloseList
from tandem_verbs.wording import part

__all__ = ["Chord"]

_TAB = Traits(keyboard=True, fills_form=True)


@frozen
class Chord:
    keys: tuple[str, ...] = ()
    """Any modifiers, and then one key."""


class Press(Verb[Chord]):
    name = "press"
    english = ("(press|hit) {keys} [(in|on) {target}]",)
    chinese = ("(按下|按) {keys} [(in|on) {target}]",)
    examples = ("press ctrl+s", "press Enter in Search")
    prompt = "press ctrl+s"
    payload = Chord
    traits = Traits(keyboard=True)

    def build(self, step: Step, match: Match) -> Step | Sequence[Step]:
        written = match.text("keys")
        if keys := chord(written):
            return evolve(step, payload=Chord(keys))
        series = [chord(word) or () for word in re.split(r",? ", written)]
        if all(series):
            return [evolve(step, payload=Chord(keys)) for keys in series]
        modifiers, _ = split_modifiers(written)
        if modifiers or "{{" in written or step.target:
            raise UsageError(f"{written!r} is not a key. Keys are written like Enter, Escape, Tab, F2 or ctrl+s")
        return Step(Click.name, "", match.phrase("keys"), payload=Modifiers())  # As in: press the Delete button

    def writes_through(self, step: Step, node: Node, screen: Screen) -> bool:
        if roles.takes_text(node) and "Enter" in self.payload_of(step).keys and not is_search_field(node):
            return True
        return pressing_writes(node, screen)

    def traits_of(self, step: Step) -> Traits:
        moves_to_next_field = self.payload_of(step).keys[-1:] == ("Tab",)
        return _TAB if moves_to_next_field else self.traits

    def compile(self, request: StepRequest) -> Compiled:
        keys = self.payload_of(request.step).keys
        return Compiled() if _was_pressed_by_last_step(keys, request) else gui_action(request, "press", keys=keys)

    def render(self, step: Step, target: str, destination: str) -> str:
        keys = write_chord(self.payload_of(step).keys)
        is_plain = re.fullmatch(r"[A-Za-z0-9+]*", keys)
        return f"press {keys if is_plain else quote(keys)}{part('in', target)}"


def _was_pressed_by_last_step(keys: tuple[str, ...], request: StepRequest) -> bool:
    """People write the Enter that commits a cell, and the Escape that closes a list, which those steps see to.

    A second one would open the cell again, or close the dialog around the list.
    """
    history = request.situation.history
    step = request.step
    if not history or step.target or step.author != history[-1].first.step.author or not history[-1].delivered:
        return False
    last = history[-1]
    if keys == ("Escape",):
        return last.step.verb == CloseList.name
    edited_cell = last.step.traits.types and last.target is not None and is_grid_cell(last.target, request.screen)
    return keys == ("Enter",) and edited_cell and last.verdict is not None and last.verdict.passed
