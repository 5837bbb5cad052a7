"""What a pager's controls are called, and how it says where it is."""

import re
from enum import Enum, auto
from functools import lru_cache

from attrs import frozen

from tandem_actions.words.text import plain
from tandem_core.protocol import Node

MAX_LABEL = 60


class Way(Enum):
    FIRST = auto()
    PREVIOUS = auto()
    NEXT = auto()
    LAST = auto()
    MORE = auto()
    """It adds rows to those that show."""


_THINGS = r"(?: page| seite|(?: \d+)?(?: (?:results|items|rows|records|entries|posts|articles))?)"
"""`Next 5 pages` is a jump."""
_WORDS = {
    Way.FIRST: r"first(?: page)?|erste(?: seite)?|première page|primera página|首页|第一页",
    Way.PREVIOUS: rf"(?:prev|previous|newer|vorherige){_THINGS}|page (?:prev|previous|précédente)|précédente?"
    r"|(?:página )?anterior|上一?页|前一页|前へ",
    Way.NEXT: rf"(?:next|older|nächste){_THINGS}|page (?:next|suivante)|suivante?|(?:página )?siguiente"
    r"|下一?页|后一页|次へ",
    Way.LAST: r"last(?: page)?|letzte(?: seite)?|dernière page|última página|[末尾]页|最后一页",
    Way.MORE: r"(?:load|fetch) (?:\d+ )?(?:more|older|earlier|next)\b.*|more (?:results|items|posts)"
    r"|(?:show|view|see) (?:\d+ )?(?:more|older)(?! (?:detail|info|option|filter|setting))\b.*"
    r"|(?:点击)?(?:加载|查看|显示|展开)更多(?!选项|信息|设置).*",
}
_WAYS = {way: re.compile(rf"(?:(?:go|move|jump) to (?:the )?|goto )?(?:{words})") for way, words in _WORDS.items()}
_AROUND_WORDS = re.compile(r"^[\W_]+|[\W_]+$|(?:^| )(?:paginate|pagination|paginator|pager|button|link|icon)\b")
_SIGNS = {
    Way.FIRST: ("«", "⟪", "《", "<<", "|<", "⏮", "⇤"),
    Way.PREVIOUS: ("‹", "⟨", "<", "←", "◀", "◄", "❮", "〈"),
    Way.NEXT: ("›", "⟩", ">", "→", "▶", "►", "❯", "〉"),
    Way.LAST: ("»", "⟫", "》", ">>", ">|", "⏭", "⇥"),
}
_ICON = re.compile(
    r"(?P<double>double )?(?:(?:keyboard )?(?:chevron|arrow|angle|caret|navigate)(?P<plural>s| double)? )?"
    r"(?:(?P<onward>right|forward|next)|left|back|before)(?: arrow)?"
)
_PAGE_NUMBER = re.compile(r"(?:(?:go ?to )?page |第 ?)?(\d{1,6})(?: ?页|,? ?\(?current(?: page)?\)?)?")

_NUMBER = r"(?<![\d,./-])(\d{1,3}(?:[,.]\d{3})+|\d+)(?![,.]?\d)"
_LATER_NUMBER = r"(\d{1,3}(?:[,.]\d{3})+|\d+)(?![,.]?\d|\+)"
_OF = r" ?(?:out of|of|von|sur|de|/|,? ?总?共) ?"
_RANGE = re.compile(
    rf"{_NUMBER} ?(?:-|~|\.\.\.?|to|through|bis|à|至|到) ?第? ?{_LATER_NUMBER}"
    rf"(?: ?(?:rows|items|results|entries|[条项](?:记录|结果)?))?{_OF}{_LATER_NUMBER}"
)
_PAGE_OF = re.compile(rf"(?:\bpage|seite|página|第):? ?{_NUMBER} ?页?{_OF}{_LATER_NUMBER}(?! ?[条项])")
_PAGE = re.compile(rf"(?:(?<!per )(?<!/ )(?<!/)\bpage {_NUMBER}|第 ?{_NUMBER} ?页)")
_BARE_PAGE_OF = re.compile(rf"^{_NUMBER}{_OF}{_LATER_NUMBER}$", re.MULTILINE)
_SHOWN_OF = re.compile(rf"(?:showing|shown|loaded|viewed|显示|加载) ?{_NUMBER}{_OF}{_LATER_NUMBER}")
_TOTAL = re.compile(rf"\btotal:? {_NUMBER} (?:items|rows|records|results|entries)|共 ?{_NUMBER} ?[条项]")
_RANGE_IN_ANY_WORDS = re.compile(rf"{_NUMBER}[^\d\n|/.:]{{1,6}}{_LATER_NUMBER}[^\d\n|.:-]{{1,12}}{_LATER_NUMBER}")
_CLAIM = re.compile(
    rf"^(?:found )?{_NUMBER} (?:matching )?(?:results|rows|records|entries)"
    r"(?: (?:found|in total|where|for|sorted)\b.*)?$",
    re.MULTILINE,
)


@lru_cache(maxsize=4096)
def way_named(label: str) -> Way | None:
    """The way that these words lead, as in `Next page ›`."""
    if len(label) > MAX_LABEL:
        return None
    words = _AROUND_WORDS.sub("", plain(label).replace("_", " ")).strip()
    return next((way for way, pattern in _WAYS.items() if pattern.fullmatch(words)), None)


def way_by_words(node: Node) -> Way | None:
    """A control that shows other words is not Next, whatever its tooltip or its icon says."""
    labels = [node.name] if _has_words(node) else [node.name, *node.aliases]
    return next(filter(None, map(way_named, labels)), None)


def way_by_sign(node: Node) -> Way | None:
    """The way that an arrow points. Two arrows lead to the end."""
    if _has_words(node):
        return None
    for label in (node.name, *node.aliases):
        text = plain(label).replace("_", " ").replace("-", " ")
        if way := next((way for way, signs in _SIGNS.items() if text in signs), None):
            return way
        if icon := _ICON.fullmatch(text):
            if icon["double"] or icon["plural"]:
                return Way.LAST if icon["onward"] else Way.FIRST
            return Way.NEXT if icon["onward"] else Way.PREVIOUS
    return None


def _has_words(node: Node) -> bool:
    """An icon's own name, such as `chevron_right`, is no label."""
    name = plain(node.name[:MAX_LABEL]).replace("_", " ").replace("-", " ")
    return any(map(str.isalnum, name)) and not _ICON.fullmatch(name)


def speaks_of_pages(node: Node) -> bool:
    return any(re.search(r"\bpag(e|in|er)|seite|página|页", plain(label)) for label in (node.name, *node.aliases))


def page_number(label: str) -> int | None:
    found = _PAGE_NUMBER.fullmatch(plain(label)) if len(label) <= MAX_LABEL else None
    return int(found[1]) if found else None


@frozen
class Position:
    """What a pager says. Whatever it does not say is None."""

    number: int | None = None
    pages: int | None = None
    first_row: int | None = None
    last_row: int | None = None
    rows: int | None = None

    @property
    def is_first(self) -> bool | None:
        start = self.first_row or self.number
        return None if start is None else start == 1

    @property
    def is_last(self) -> bool | None:
        if self.last_row is not None and self.rows is not None:
            return self.last_row >= self.rows
        return None if self.number is None or self.pages is None else self.number >= self.pages

    @property
    def place(self) -> int | None:
        """A number that grows from page to page."""
        return self.last_row or self.number

    def __str__(self) -> str:
        if self.last_row is not None:
            return f"{self.first_row}–{self.last_row} of {self.rows}"
        if self.number is None:
            return ""
        return f"page {self.number}" + (f" of {self.pages}" if self.pages else "")


def read_position(around: str, in_pager: str, grows: bool) -> Position:
    """`around` is the text near a listing, and `in_pager` the part of it among the controls. Both have plain lines.

    A bare `2 of 5` may be a rating or a step, so it counts only in the pager. If the list `grows`, it counts rows.
    """
    number = pages = first_row = last_row = rows = None
    for start, end, total in map(_numbers, _RANGE.finditer(f"{in_pager}\n{around}")):
        if 1 <= start <= end and start <= total:
            first_row, last_row, rows = start, min(end, total), total
            break
    bare = _BARE_PAGE_OF.search(in_pager)
    shown = _SHOWN_OF.search(around)
    if rows is None and grows and (part := shown or bare):
        first_row = 1
        last_row, rows = _numbers(part)
    elif rows is None and (counted := shown or _TOTAL.search(in_pager)):
        rows = _numbers(counted)[-1]
    if page_of := _PAGE_OF.search(f"{in_pager}\n{around}") or (not grows and bare):
        number, pages = _numbers(page_of)
    elif page := _PAGE.search(in_pager):
        (number,) = _numbers(page)
    return Position(number, pages, first_row, last_row, rows)


def range_in_any_language(around: str, shown: int) -> tuple[int, int, int] | None:
    """The first row, the last row and the total, from three numbers of which two span just the rows that show."""
    ranges = map(_numbers, _RANGE_IN_ANY_WORDS.finditer(around))
    fitting = ((first, last, total) for first, last, total in ranges if 1 <= first < last <= total)
    return next((found for found in fitting if found[1] - found[0] + 1 == shown), None)


def claimed_rows(around: str) -> int:
    """0 if no line counts the rows. Several counts are a choice of page sizes, or belong to other things."""
    counts = {_numbers(found)[0] for found in _CLAIM.finditer(around)}
    return counts.pop() if len(counts) == 1 else 0


def _numbers(found: re.Match[str]) -> list[int]:
    return [int(re.sub(r"\D", "", group)) for group in found.groups() if group]
