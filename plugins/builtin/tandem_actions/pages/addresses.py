"""What an address says of the page of a listing that it leads to."""

import re
from urllib.parse import parse_qsl, urlsplit

_PAGED = re.compile(
    r"[?&](?:[\w.%-]*(?:page|offset|cursor)[\w%]*|p|pg|start|skip|after|before|_?next)=|/page[/-]?\d|/p\d+\b",
    re.IGNORECASE,
)
_PAGE_IN_PATH = re.compile(r"/page[/-](\d{1,9})/?$")
_CURSOR = re.compile(r"_?next|.*(?:offset|cursor|page_?token)|skip|(?:starting_)?after", re.IGNORECASE)
_DATE = re.compile(r"\d{4}-\d\d")
_OF_FIRST_PAGE = ("", "0", "1")


def speaks_of_pages(url: str) -> bool:
    return _PAGED.search(url) is not None


def _place(url: str) -> tuple[str, dict[str, str]]:
    """The address up to its query, and its parameters. A page's number in the path counts as one of those."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return url, {}
    parameters = dict(parse_qsl(parts.query))
    if in_path := _PAGE_IN_PATH.search(parts.path):
        parameters["page"] = in_path[1]
    return parts.netloc + _PAGE_IN_PATH.sub("", parts.path).rstrip("/"), parameters


def _page_number(parameters: dict[str, str]) -> int:
    number = parameters.get("page", "")
    return int(number) if number.isdecimal() and len(number) < 10 else 1


def leads_to_later_page(link: str, here: str) -> bool:
    if "page" not in link:
        return False
    path, parameters = _place(link)
    our_path, ours = _place(here)
    return path == our_path and _page_number(parameters) > _page_number(ours)


def is_of_later_page(here: str, next_link: str, has_pager: bool) -> bool:
    """`next_link` is where Next leads, if that is known. A parameter that it changes says which page is open."""
    ours = _place(here)[1]
    theirs = _place(next_link)[1]
    if has_pager and _page_number(ours) > 1:
        return True
    for name, value in ours.items():
        is_a_cursor = _CURSOR.fullmatch(name) and not _DATE.match(value) and "/" not in value
        is_changed = theirs.get(name, value) != value
        if value not in _OF_FIRST_PAGE and (is_a_cursor or (is_changed and speaks_of_pages(f"?{name}="))):
            return True
    return False
