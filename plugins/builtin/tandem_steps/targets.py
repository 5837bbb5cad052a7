"""The readings of a target's words. Only the screen can say which one is meant."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, islice

from attrs import evolve

from tandem_core.errors import UsageError
from tandem_core.plan import PLACEHOLDER, Phrase, Query
from tandem_steps.lexer import ATOM, QUOTED, sentences
from tandem_steps.render import quote

MAX_READINGS = 64
MAX_CONTEXT_READINGS = 12
MAX_CONTEXT_DEPTH = 2

_ROLE_WORDS = {
    "button": "button|btn|按钮|按键",
    "link": "link|hyperlink|链接",
    "textbox": "text field|text box|textbox|text area|textarea|input field|input box|field|input|box"
    "|输入框|输入栏|文本框|字段",
    "searchbox": "searchbox",
    "editor": "editor|code editor|text editor|编辑器",
    "picker": "picker|date picker|time picker",
    "checkbox": "checkbox|check box|tickbox|复选框",
    "radio": "radio button|radio|单选按钮|单选框",
    "switch": "switch|toggle|开关",
    "combobox": "dropdown|drop-down|drop down|dropdown list|drop-down list|dropdown menu|drop-down menu|combobox"
    "|combo box|select|select box|下拉框|下拉菜单|下拉列表",
    "option": "option|选项",
    "menuitem": "menu item|menuitem|菜单项",
    "menu": "menu|菜单",
    "tab": "tab|标签页|选项卡",
    "canvas": "canvas|画布",
    "slider": "slider|滑块",
    "spinbutton": "spinbutton|spinner",
    "img": "image|img|icon|picture|图标|图片",
    "heading": "heading|标题",
    "text": "text|label|文字",
    "cell": "cell|单元格",
    "columnheader": "column header|columnheader|column|列",
    "row": "row|行",
    "listitem": "list item|listitem|item|card|卡片",
    "treeitem": "tree item|treeitem",
    "list": "list|listbox|列表",
    "table": "table|grid|表格",
    "dialog": "dialog|dialogue|dialog box|confirmation dialog|confirm dialog|modal|modal dialog|popup|pop-up|window"
    "|对话框|确认框|弹窗",
    "region": "section|panel|group|area|fieldset|region|区域|部分",
    "form": "form|表单",
    "iframe": "iframe|frame",
    "navigation": "navigation|nav|sidebar|导航栏|导航",
    "banner": "header",
    "contentinfo": "footer",
    "toolbar": "toolbar|工具栏",
    "status": "status|alert",
}
ROLES = {word: role for role, words in _ROLE_WORDS.items() for word in words.split("|")}
_ROLE = "|".join(sorted(ROLES, key=len, reverse=True))
_COUNTING = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_ORDINALS = {
    **{word: number for number, word in enumerate(_COUNTING.split(), 1)},
    **{f"第{digit}": number for number, digit in enumerate("一二三四五六七八九十", 1)},
    "last": -1,
    "最后": -1,
    "最后一": -1,
    "second to last": -2,
    "second last": -2,
    "倒数第二": -2,
}
_ORDINAL = re.compile(
    rf"({'|'.join(sorted(_ORDINALS, key=len, reverse=True))}|\d+(?:st|nd|rd|th)|第 ?\d+)"
    r"(?:(?<=[a-z])(?: |$)|(?<![a-z]) ?[个条项]?的? ?)(.*)",
    re.IGNORECASE,
)
_GAP = r"(?: |(?<![A-Za-z])|(?![A-Za-z]))"
_ROLE_AFTER = re.compile(rf"(.*?){_GAP}({_ROLE})", re.IGNORECASE)
_NAMING = "named|called|labell?ed|of|for|with|containing|that contains|that has|that says"
_ROLE_BEFORE = re.compile(rf"({_ROLE})(?: (?:{_NAMING}))?{_GAP}(.+)", re.IGNORECASE)
_ROW_WHERE = re.compile(r"(?:the )?row (?:where|whose) (?:the )?(.+?) is (.+)", re.IGNORECASE)
_EXACTLY = re.compile(rf"(|.+ )exactly ({QUOTED}|{ATOM})", re.IGNORECASE)
_KIND_OF_CARD = re.compile(r"(?:the )?(.+) (?:plan|tier|tile|product|entry|post)", re.IGNORECASE)
_PREPOSITION = re.compile(r" (in|inside|within|on|under|below|of|for|from|next to|beside|near)(?= )", re.IGNORECASE)
_CHINESE_SCOPE = re.compile(r"(.+?) ?(?:[中里内下上]的|旁边的|的|[中里] ) ?(.+)")
_SELECTOR = re.compile(rf"(?:the )?(css|test[- ]?id) ?({QUOTED}|{ATOM})", re.IGNORECASE)

Restore = Callable[[str], str]


def phrase(words: str, restore: Restore) -> Phrase:
    """`restore` puts back the quoted texts and placeholders that the lexer set aside."""
    words = words.strip()
    if selector := _SELECTOR.fullmatch(words):
        return _selector("css" if selector[1].lower() == "css" else "test-id", restore(selector[2]))
    found = (islice(_readings(choice, MAX_CONTEXT_DEPTH), MAX_READINGS) for choice in _alternatives(words))
    readings = dict.fromkeys(chain.from_iterable(found))
    return Phrase(restore(words), tuple(query.map(restore) for query in readings))


def _selector(kind: str, value: str) -> Phrase:
    if kind == "css" and PLACEHOLDER.search(value):
        raise UsageError("a value in a css selector would not stay data. Use test-id, or name the target in words")
    return Phrase(f"{kind} {quote(value)}", (Query(value),), selector_kind=kind)


def parse_target(words: str) -> Phrase:
    """The phrase for a target's words, as they would stand in a step."""
    sentence = next(sentences(f"click {words}"))
    return phrase(sentence.words.removeprefix("click"), sentence.text)


def _alternatives(words: str) -> list[str]:
    """`Save | Update` offers labels for a page that is not known yet. A role or a context holds for each of them."""
    quoted = re.fullmatch(rf"([^|]*?)({QUOTED}(?: \| {QUOTED})+)([^|]*)", words)
    found = quoted or re.fullmatch(r"()(.+ \| .+?)( in .+|)", words)
    if not found:
        return [words]
    before, labels, after = found.groups()
    return [words, *(before + label + after for label in labels.split(" | "))]


def _readings(words: str, depth: int) -> Iterator[Query]:
    if reference := re.fullmatch(r"@([\w.:/-]{1,40})", words):
        yield Query(words)
        yield Query(ref=reference[1])
        return
    yield from _plain(words)
    if not depth:
        return
    for inner, outer, preposition in _splits(words):
        scopes = list(_contexts(outer, depth - 1))
        if preposition in ("next to", "beside"):
            scopes = [evolve(scope, role=scope.role or "row") for scope in scopes]
        # Words that say "row" are read that way first.
        for scope in sorted(scopes, key=lambda scope: scope.role != "row")[:MAX_CONTEXT_READINGS]:
            yield from (evolve(query, scope=scope) for query in _plain(inner))


def _splits(words: str) -> Iterator[tuple[str, str, str]]:
    """Each way to part the words into a target, its context and the preposition between them."""
    for found in _PREPOSITION.finditer(words):
        yield words[: found.start()], words[found.end() + 1 :], found[1].lower()
    if owner := re.fullmatch(r"(.+?)['’]s (?!row$)(.+)", words):
        yield owner[2], owner[1], "of"
    if chinese := _CHINESE_SCOPE.fullmatch(words):
        yield chinese[2], re.sub(r" ?(?:所在的?|那一?|这一?)行$", "行", chinese[1]), "in"
        if re.fullmatch("这一?行", chinese[1]):  # In a loop, it is the row whose turn it is.
            yield chinese[2], chinese[1], "in"


def _contexts(words: str, depth: int) -> Iterator[Query]:
    if strict := _EXACTLY.fullmatch(words):
        yield from map(_whole, _contexts(strict[1] + strict[2], depth))
        return
    if where := _ROW_WHERE.fullmatch(words):
        yield Query(where[2], "row", scope=Query(where[1], "columnheader"))
        return
    yield from _readings(re.sub(r"['’]s row$", " row", words), depth)
    if card := _KIND_OF_CARD.fullmatch(words):
        yield Query(card[1], "listitem")


def _whole(query: Query) -> Query:
    return evolve(query, whole=True, scope=query.scope and _whole(query.scope))


def _plain(words: str) -> Iterator[Query]:
    """A label with, perhaps, an article, an ordinal and a role."""
    yield Query(words)
    if re.fullmatch(QUOTED, words):
        return
    if bare := re.fullmatch(r"(?:the|an?) (.+)", words, re.IGNORECASE):
        words = bare[1]
        yield Query(words)
    elif ROLES.get(words.lower()) == "editor":
        return  # Without an article, it is somebody's role.
    yield from _with_role(words, None)
    counted = _ORDINAL.fullmatch(words)
    # A form's only Name field is neither its First name nor its Last name.
    if counted and not re.match(r"(?:first|last) name\b", words, re.IGNORECASE):
        ordinal = _number(counted[1])
        rest = counted[2]
        yield Query(rest, ordinal=ordinal)
        yield from _with_role(rest, ordinal)


def _with_role(words: str, ordinal: int | None) -> Iterator[Query]:
    if after := _ROLE_AFTER.fullmatch(words):
        yield Query(after[1].strip(), ROLES.get(after[2].lower()), ordinal)
        label, _, last = words.rpartition(" ")
        if after[1] and " " in after[2] and last.lower() in ROLES:  # In `Search text field` the label may end in text.
            yield Query(label, ROLES[last.lower()], ordinal)
    if before := _ROLE_BEFORE.fullmatch(words):
        role = ROLES.get(before[1].lower())
        label = before[2].strip()
        # "row 3" counts rows, while "the row of 3" looks for one that says 3.
        if ordinal is None and role == "row" and re.fullmatch(r"row [1-9]\d*", words, re.IGNORECASE):
            yield Query("", role, int(label))
        elif not after or after[1]:
            yield Query(label, role, ordinal)


def _number(word: str) -> int:
    digits = re.search(r"\d+", word)
    return int(digits[0]) if digits else _ORDINALS.get(word.lower(), 0)
