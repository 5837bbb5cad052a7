"""The readings of a target's words. Only the screen can say which one is meant."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from attrs import evolve

from tandem_core.plan import Phrase, Query
from tandem_steps.lexer import QUOTED, sentences

MAX_READINGS = 40

_ROLE_WORDS = {
    "button": "button|btn|按钮|按键",
    "link": "link|hyperlink|链接",
    "textbox": "text field|text box|textbox|text area|textarea|input field|input box|field|input|box"
    "|输入框|文本框|字段",
    "searchbox": "searchbox",
    "checkbox": "checkbox|check box|tickbox|复选框",
    "radio": "radio button|radio|单选按钮|单选框",
    "switch": "switch|toggle|开关",
    "combobox": "dropdown|drop-down|drop down|combobox|combo box|select|下拉框|下拉菜单",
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
    "dialog": "dialog|dialogue|modal|popup|pop-up|window|对话框|弹窗",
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
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth".split()  # noqa: SIM905
_ORDINAL = re.compile(
    rf"(?:({'|'.join(_ORDINALS)}|last|\d+(?:st|nd|rd|th))(?: |$)|"
    r"(第 ?(?:\d+|[一二三四五六七八九十])|最后一?) ?[个条项]?的? ?)(.*)",
    re.IGNORECASE,
)
_GAP = r"(?: |(?<![A-Za-z])|(?![A-Za-z]))"
_ROLE_AFTER = re.compile(rf"(.*?){_GAP}({_ROLE})", re.IGNORECASE)
_ROLE_BEFORE = re.compile(rf"({_ROLE})(?: (?:named|called|labell?ed|of|for|with|containing))?{_GAP}(.+)", re.IGNORECASE)
_PREPOSITION = re.compile(r" (in|inside|within|on|under|below|of|for|from|next to|beside|near)(?= )", re.IGNORECASE)
_CHINESE_SCOPE = re.compile(r"(.+?) ?(?:[中里内下上]的|旁边的|的|[中里] ) ?(.+)")

Restore = Callable[[str], str]


def phrase(words: str, restore: Restore) -> Phrase:
    # `Save | Update` offers labels for a page that is not known yet. The first that is there counts.
    words = words.strip()
    labels = rf"{QUOTED}(?: \| {QUOTED})+"
    shared = re.fullmatch(rf"([^|]*?)({labels})([^|]*)", words) or re.fullmatch(r"()(.+ \| .+?)( in .+|)", words)
    # A role or a context beside the labels holds for each of them.
    choices = [words, *(shared[1] + label + shared[3] for label in shared[2].split(" | "))] if shared else [words]
    readings = dict.fromkeys(q for choice in choices for q in islice(_readings(choice, depth=2), MAX_READINGS))
    return Phrase(restore(words), tuple(query.map(restore) for query in readings))


def parse_target(words: str) -> Phrase:
    """The phrase for a target's words, as they would stand in a step."""
    sentence = next(sentences(f"click {words}"))
    return phrase(sentence.words.removeprefix("click"), sentence.text)


def _readings(words: str, depth: int) -> Iterator[Query]:
    if reference := re.fullmatch(r"@([\w.:/-]{1,40})", words):
        yield Query(words)
        yield Query(ref=reference[1])
        return
    yield from _plain(words)
    if not depth:
        return
    splits = [(words[: m.start()], words[m.end() + 1 :], m[1].lower()) for m in _PREPOSITION.finditer(words)]
    if owner := re.fullmatch(r"(.+?)['’]s (?!row$)(.+)", words):
        splits.append((owner[2], owner[1], "of"))
    if chinese := _CHINESE_SCOPE.fullmatch(words):
        splits.append((chinese[2], re.sub(r" ?(?:所在的?|那一?|这一?)行$", "行", chinese[1]), "in"))
    for inner, outer, preposition in splits:
        named = re.sub(r"row (?:where|whose) .+ is ", "row of ", re.sub(r"['’]s row$", " row", outer))
        scopes = list(_readings(named, depth - 1))
        if preposition in ("next to", "beside"):
            scopes = [evolve(scope, role=scope.role or "row") for scope in scopes]
        # Words that say "row" or give a number are read that way first.
        for scope in sorted(scopes, key=lambda scope: scope.role != "row")[:8]:
            yield from (evolve(query, scope=scope) for query in _plain(inner))


def _plain(words: str) -> Iterator[Query]:
    """A label with, perhaps, an article, an ordinal and a role."""
    yield Query(words)
    if re.fullmatch(QUOTED, words):
        return
    if bare := re.fullmatch(r"(?:the|an?) (.+)", words, re.IGNORECASE):
        words = bare[1]
        yield Query(words)
    yield from _with_role(words, None)
    if counted := _ORDINAL.fullmatch(words):
        ordinal, rest = _number(counted[1] or counted[2]), counted[3]
        yield Query(rest, ordinal=ordinal)
        yield from _with_role(rest, ordinal)


def _with_role(words: str, ordinal: int | None) -> Iterator[Query]:
    if after := _ROLE_AFTER.fullmatch(words):
        yield Query(after[1].strip(), ROLES.get(after[2].lower()), ordinal)
    if before := _ROLE_BEFORE.fullmatch(words):
        role, label = ROLES.get(before[1].lower()), before[2].strip()
        # "row 3" counts rows, while "the row of 3" looks for one that says 3.
        if ordinal is None and role == "row" and re.fullmatch(r"row [1-9]\d*", words, re.IGNORECASE):
            yield Query("", role, int(label))
        elif not after or after[1]:
            yield Query(label, role, ordinal)


def _number(word: str) -> int:
    word = word.lower()
    if digits := re.search(r"\d+", word):
        return int(digits[0])
    return (
        _ORDINALS.index(word) + 1
        if word in _ORDINALS
        else "一二三四五六七八九十".find(word[-1]) + 1
        if word[0] == "第"
        else -1
    )
