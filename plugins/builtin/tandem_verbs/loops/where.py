"""`where Status is "Overdue"`: which of a loop's items it is for."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from attrs import frozen

from tandem_actions.words.quantities import Undecided, notations_of
from tandem_actions.words.truth import truth_of
from tandem_core.plan import Phrase
from tandem_core.values import column_named, no_such_column
from tandem_verbs.relations import Relation, is_so

WHOLE_ITEM = "it"


@frozen
class Items:
    """What the head of a `for each` says beside its target or its `{{list}}`."""

    values: tuple[str, ...] = ()
    """Those that are written out."""
    columns: tuple[str, ...] = ()
    relations: tuple[Relation, ...] = ()
    operands: tuple[str, ...] = ()
    """These three hold one part each of the tests after `where`."""
    this_page_only: bool = False
    next: Phrase | None = None
    """The words for the control that turns the page, if the user has given any."""

    @property
    def tests(self) -> list[tuple[str, Relation, str]]:
        return list(zip(self.columns, self.relations, self.operands, strict=True))


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def summary(value: Any) -> str:
    """All that an item says, in one line."""
    cells = value.values() if isinstance(value, Mapping) else value if isinstance(value, list) else [value]
    return ", ".join(filter(None, map(as_text, cells)))


def _cell(value: Any, column: str) -> str:
    name = column_named(column, value) if isinstance(value, Mapping) else None
    if name is None and column.lower() != WHOLE_ITEM:
        raise Undecided(no_such_column(column, value))
    return summary(value) if name is None else as_text(value[name])


def wanted(values: Sequence[Any], items: Items) -> list[bool]:
    """For each item, whether it passes every test. Raises Undecided if that cannot be told for one of them."""
    passes = [True] * len(values)
    for column, relation, operand in items.tests:
        cells = [_cell(value, column) for value in values]
        if relation in (Relation.IS, Relation.IS_NOT) and truth_of(operand) is not None:
            _check_truths(column, cells)
        shown = notations_of(cells)
        passes = [so_far and is_so(cell, relation, operand, shown) for so_far, cell in zip(passes, cells, strict=True)]
    return passes


def _check_truths(column: str, cells: Sequence[str]) -> None:
    """A tick may be read by a name that is not known to mean yes. It must not pass for "not yes"."""
    if any(cells) and all(truth_of(cell) is None for cell in cells):
        raise Undecided(f"{_what_it_holds(column, cells)}, which is neither yes nor no. Compare it with one of those")


def _what_it_holds(column: str, cells: Sequence[str]) -> str:
    texts = list(dict.fromkeys(f'"{cell[:40]}"' for cell in cells))
    return f"{column} is {', '.join(texts[:5])}{', ...' if texts[5:] else ''}"


def why_none(values: Sequence[Any], items: Items) -> str:
    """What the first test's column does hold, since a loop without a round is often a slip."""
    if not (values and items.tests):
        return "there are none"
    column = items.columns[0]
    cells = [_cell(value, column) for value in values]
    return f"none of the {len(values)} fits. {_what_it_holds(column, cells)}"
