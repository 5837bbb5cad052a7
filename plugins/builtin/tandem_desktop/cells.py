"""A spreadsheet's addresses and entries. Nothing here needs a display."""

import re
from collections.abc import Mapping

from tandem_actions.words.dates import possible_days, read_moment

__all__ = ["Position", "all_in_view", "cell_name", "cell_position", "same_entry"]

Position = tuple[int, int]
"""A row and a column, counted from 0."""
_CELL_NAME = re.compile(r"\b([A-Z]{1,3})\$?([1-9]\d{0,7})\b", re.ASCII | re.IGNORECASE)


def cell_name(position: Position) -> str:
    """Such as `B3`."""
    row, column = position
    letters = ""
    while column >= 0:
        letters = chr(ord("A") + column % 26) + letters
        column = column // 26 - 1
    return f"{letters}{row + 1}"


def cell_position(words: str) -> Position | None:
    """The row and column of the first cell that `words` name."""
    found = _CELL_NAME.search(words)
    if not found:
        return None
    column = 0
    for letter in found[1].upper():
        column = column * 26 + ord(letter) - 64
    return int(found[2]) - 1, column - 1


def same_entry(typed: str, kept: str) -> bool:
    """Whether the formula bar's text is only Calc's way to write a typed formula, date, time or quoted text."""
    if typed == "'" + kept:
        return True
    if typed.startswith("="):
        return len({re.sub(r"\s", "", text).replace(";", ",").casefold() for text in (typed, kept)}) == 1
    if not all(re.fullmatch(r"\d+(?:[-/:]\d+){1,2}(?: [AP]M)?", text) for text in (typed, kept)):
        return False
    ours = read_moment(typed.lower())
    theirs = read_moment(kept.lower())
    if ours.leftover or theirs.leftover:
        return typed == kept
    if re.fullmatch(r"\d{4}-\d\d-\d\d", typed):  # Only this form cannot be misread, so only its order may change.
        return bool(possible_days(ours.parts) & possible_days(theirs.parts))
    return (ours.parts, ours.minute, ours.second) == (theirs.parts, theirs.minute, theirs.second)


def all_in_view(texts: Mapping[Position, str | None], frozen: bool) -> bool:
    """Whether these cells seem to hold all of a sheet's data: they start at A1, and end in an empty row and column."""
    if (0, 0) not in texts:
        return False
    rows, columns = (set(axis) for axis in zip(*texts, strict=True))
    bottom = max(rows)
    right = max(columns)
    # A gap is of hidden rows or columns, unless some are frozen and the rest are scrolled.
    scrolled = frozen and (len(rows), len(columns)) != (bottom + 1, right + 1)
    return not scrolled and not any(text for (row, column), text in texts.items() if row == bottom or column == right)
