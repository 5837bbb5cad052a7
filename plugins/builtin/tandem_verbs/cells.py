"""A web grid's cell as a field: `type "42" into Quantity in the row of Part 1004`."""

from collections.abc import Iterator

from attrs import evolve

from tandem_actions.screen import roles
from tandem_actions.screen.layout import content
from tandem_actions.verifier.verdicts import GONE, QUOTED_CHARACTERS, achieved_if
from tandem_actions.words.spelled import is_respelling
from tandem_actions.words.text import holds
from tandem_core.decision import Verdict
from tandem_core.plan import Phrase
from tandem_core.protocol import Node
from tandem_core.screen import Screen


def is_grid_cell(node: Node, screen: Screen) -> bool:
    """Whether it is a cell that takes text only in an editor. A spreadsheet's cell on a desktop takes it itself."""
    return node.role in ("cell", "gridcell") and screen.view.surface == "browser" and "editable" not in node.states


def editable_cells(screen: Screen, phrase: Phrase) -> Iterator[Node]:
    """The cells that may open an editor, if the words name a row.

    They have no name, so that only their column finds them: a cell that says `Notes` is not the field Notes.
    """
    if not any(query.scope or query.ref for query in phrase.readings):
        return
    for node in screen.nodes:
        if is_grid_cell(node, screen) and _may_open_an_editor(node, screen):
            yield evolve(node, name="", aliases=())


def _may_open_an_editor(cell: Node, screen: Screen) -> bool:
    inside = screen.descendants(cell)
    if any(node.role in roles.CONTROLS for node in inside):
        return False  # A click could press it.
    return cell.role == "gridcell" or any("clickable" in node.states for node in (cell, *inside))


def current_cell(cell: Node, screen: Screen) -> Node | None:
    """The cell now, also if the grid has drawn it anew in the same place."""
    in_place = (node for node in screen.nodes if node.role == cell.role and node.bounds == cell.bounds)
    return screen.get(cell.id) or next(in_place, None)


def read_back(target: Node, text: str, screen: Screen) -> Verdict:
    cell = current_cell(target, screen)
    if cell is None:
        return GONE
    value = content(cell, screen)
    shown = value[:QUOTED_CHARACTERS]
    if any(map(roles.takes_text, screen.descendants(cell))):
        return Verdict("pending", f'the cell is still being edited, so the grid has not taken "{shown}"')
    return achieved_if(holds(value, text) or is_respelling(value, text), f'the cell shows "{shown}"')
