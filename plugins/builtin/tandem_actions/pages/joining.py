"""Joining the rows of several pages, so that none is lost or there twice."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import TypeVar

from tandem_actions.focus.records import is_identifier_header
from tandem_actions.pages.page import Page
from tandem_actions.words.names import is_identifier

Row = TypeVar("Row")
Record = Mapping[str, str] | Sequence[str]

CHANGED = "the list changed while it was read"


def gap_between(before: Page, page: Page, count: int) -> str:
    """Why `page`, which has `count` rows, is not the one that follows `before`, going by what its pager says."""
    was = before.position
    now = page.position
    if None not in (was.rows, now.rows) and was.rows != now.rows:
        return f"{CHANGED}: it had {was.rows:,} rows, and now has {now.rows:,}"
    skips_rows = was.last_row and now.first_row and now.first_row != was.last_row + 1 and not has_grown(before, page)
    skips_pages = was.number and now.number and now.number != was.number + 1 and not before.grows
    if skips_rows or skips_pages:
        return f'"{was}" was followed by "{now}"'
    return shortfall(page, count)


def shortfall(page: Page, count: int) -> str:
    position = page.position
    if position.first_row and position.last_row and count <= position.last_row - position.first_row:
        return f'it says "{position}", but only {count} rows show'
    return ""


def has_grown(before: Page, page: Page) -> bool:
    """Whether the page has kept the earlier rows, as after Load more."""
    if len(page.marks) <= len(before.marks):
        return before.grows and page.position.first_row == 1
    missing = Counter(before.marks) - Counter(page.marks)
    # A few of the rows may have been updated meanwhile.
    return not missing or (before.grows and missing.total() * 2 < len(before.marks))


def without_pinned(pages: Sequence[Sequence[Row]], marks: Sequence[Sequence[Hashable]]) -> list[Row]:
    """All rows, with those that head or close every page only once: a pinned post, a grand total."""
    counts = Counter(mark for page in marks for mark in page)

    def pinned_from(indexes: range) -> int:
        same = ({page[index] for page in marks} for index in indexes)
        is_pinned = (len(found) == 1 and counts[found.pop()] == len(marks) for found in same)
        return next((number for number, pinned in enumerate(is_pinned) if not pinned), 0)

    shortest = min(map(len, marks)) if len(marks) > 1 else 0
    head = pinned_from(range(shortest))
    tail = pinned_from(range(-1, -shortest - 1, -1))
    others = len(counts) - head - tail
    if counts.total() - len(marks) * (head + tail) > others:
        head = tail = 0  # Other rows repeat too, so these may be alike by chance.
    middle = [row for page in pages for row in page[head : len(page) - tail]]
    return [*pages[0][:head], *middle, *pages[-1][len(pages[-1]) - tail :]]


def repeated_record(records: Sequence[Record], page_numbers: Sequence[int]) -> str:
    """Why the rows cannot be trusted, if one that has an id of its own is on two pages. Another is then mostly lost."""
    rows = [record if isinstance(record, Mapping) else _by_position(record) for record in records]
    first_seen: dict[object, int] = {}
    repeats = []
    for row, number in zip(rows, page_numbers, strict=True):
        earlier = first_seen.setdefault(tuple(row.values()), number)
        if earlier != number:
            repeats.append((row, earlier, number))
    if not repeats:
        return ""
    row, earlier, number = repeats[0]
    for column, value in row.items():
        values = {other.get(column) for other in rows}
        looks_like_an_id = is_identifier_header(column) or column == "url" or _is_a_code(value)
        if value and looks_like_an_id and len(values) == len(first_seen):
            advice = "Sort it by a column in which no two rows are alike, and read it again"
            return f'"{value[:60]}" is on page {earlier} and on page {number}, so {CHANGED}. {advice}'
    return ""


def _by_position(cells: Sequence[str]) -> Mapping[str, str]:
    return {str(index): text for index, text in enumerate(cells)}


def _is_a_code(text: str) -> bool:
    """An amount or a date has digits too, but no letter joined to them."""
    return is_identifier(text) and any(character.isalpha() or character == "#" for character in text.split()[-1])
