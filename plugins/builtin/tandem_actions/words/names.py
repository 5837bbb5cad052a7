"""Whether a text bears a name. Only the whole name counts, so this says what else may stand beside it.

`Inbox (3)` is the Inbox and `Ann Lee (away)` is Ann Lee, but `prod-db (copy)` is not prod-db.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable
from enum import IntEnum

from tandem_actions.words.people import is_person, is_short_for
from tandem_actions.words.text import MAX_LABEL, key, mentions, plain

Peers = Callable[[], Iterable[str]]
"""The texts that stand in the same place of the other rows, cards or options. They are seldom needed."""


class Fit(IntEnum):
    """How well a text bears a name. Anything less than `WHOLE` is a guess."""

    NONE = 0
    SHORT = 1
    """Carol, for Carol Smith."""
    REMARKED = 2
    """Ann Lee, for `Ann Lee (away)`."""
    WHOLE = 3


_PRICE = r"\+?(?:[$€£¥￥] ?\d[\d.,]*|\d[\d.,]* ?[$€£元])(?: ?(?:/|per |a )(?:mo|month|yr|year|seat|user|月|年))?"
_MODIFIER = r"(?:ctrl|control|cmd|alt|option|shift|meta) ?\+ ?|(?:ctrl|cmd)[ -](?:(?:alt|shift)-)*"
_SHORTCUT = rf"(?:(?:{_MODIFIER})+|(?:[⌘⌃⌥⇧] ?)+)[^\s()]+"
_NOT_A_YEAR = r"(?!(?:19|20)\d\d\b)"
_COUNTED = r"(?: (?:items?|selected|new|unread)| ?[个条项])?"
_COUNT = re.compile(rf" ?[(（\[]{_NOT_A_YEAR}\d[\d,.]*[k+]?{_COUNTED}[)）\]]$| · {_NOT_A_YEAR}\d+$")
_ARROWS = " →›»➔➜▸▾▼"
_MAY_BE_DECORATED = re.compile(r"(?i)[\d)）+⌘⌃⌥⇧]|ctrl|cmd")
_DECORATION = re.compile(
    rf" ?[(（](?:{_SHORTCUT}|f\d\d?|esc|enter|{_PRICE})[)）]$| {_SHORTCUT}$|(?: [-–—·|])? {_PRICE}(?: \(.*\d.*\))?$",
    re.IGNORECASE,
)

_HINT = re.compile(
    r" ?[(（](?:[^()（）]*(?:\d\D|\D\d|[/%$€£¥]|[A-Z]{3}|e\.g\.)[^()（）]*|[kcm]?[gml]|lbs?|px|元|(?:\S+ ){3,}\S+)[)）]"
)
"""A unit, a format or a long remark in brackets."""

# What separates a name from a remark. Chinese words have no spaces of their own, so there a space does too.
_BREAK = r"[()\[\]【】]| [-/] |[·|•]|[,:;](?: |(?=\D))|(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])"
_BREAK_BEFORE = re.compile(rf"(?:{_BREAK}|[,:;]) ?$")
_BREAK_AFTER = re.compile(rf" ?({_BREAK})")
_EMAIL = r"<?[\w.+-]+@[\w.-]+>?"
_VARIANT = re.compile(
    r"\b(?:copy|clone|backup|bak|replica|mirror|standby|snapshot|duplicate|old|legacy|previous|test|staging|sandbox"
    r"|jr|sr|v\d+)\b|副本|备份|复制|旧|测试"
)
"""In a remark, these say that the thing is a namesake of the one meant."""
_RELATION = re.compile(
    r"\b(?:manager|supervisor|boss|lead|mentor|owner|assignee|approver|reviewer|referrer|sponsor|delegate|spouse"
    r"|parent|replaces|supersedes|related|linked|failover|emergency)\b"
    r"|\b(?:\w+ed (?:by|to|from|with)|reports? to|belongs to|depends on|(?:copy|clone|replica|backup|duplicate) of)\b"
    r"|上级|经理|主管|领导|导师|负责人|所有者|(?:审批|审核|创建|推荐|邀请|经办|处理|指派)人|汇报|父级?|所属|关联|紧急"
)
_KIND_OF_SECTION = re.compile(
    r"^(?:(?:step )?\d+[.:)] |your |my |the |我的)|(?: (?:address|details|information|info|settings|options|preferences"
    r"|section|form|list|table|plan)|信息|详情|设置|地址|选项|列表|套餐)$"
)

_ORNAMENT = re.compile(r"⟦([^⟧]*)⟧")
_WIDENING = re.compile(
    r"\b(?:all|every\w*|anyone|others|public(?:ly)?|permanent(?:ly)?|forever|force|hard)\b|全部|所有|永久|彻底|强制|公开"
)
"""However small they are printed, these make another command of the one beside them."""
_CONTINUING = re.compile(r"(?:and|&|then|for|from|to|with|without|as) |并|且")
MAX_BADGE_WORDS = 3
MAX_CHINESE_BADGE = 5

_TOKEN = re.compile(r"[\u4e00-\u9fff]|\d+(?:[.,]\d+)*|[^\W\d_\u4e00-\u9fff]+")
_IDLE_CHINESE = re.compile("请输入|请选择|请填写|输入框|文本框|按钮|链接|页面|我的|您的|你的|电子|地址|号码|号|码|的")
_IDLE_WORDS = frozenset(
    re.findall(
        r"\w+",
        "a an the my your our us this s please enter select choose here now page required optional "
        "address number no id full e",
    )
)
"""A label may have these and still be the same thing: `Your e-mail address` is the email."""
_POINTING = re.compile(
    r"^(?:(?:open|go to|visit|view|see|show|read|browse|click on|click) |打开|进入|查看|前往|点击|选择)"
    r"|(?: (?:button|link|tab|menu|field|box|input|dropdown|picker|selector|list|section|folder|icon|option)|菜单|栏)$"
)
"""A step may have these around a label: `open the Invoices folder`."""


def without_count(label: str) -> str:
    """`Inbox (3)` is the Inbox. `Report (2024)` is one report of several."""
    return _COUNT.sub("", label)


def undecorated(label: str) -> str:
    """A control's label without its count, its keyboard shortcut or its price."""
    if len(label) > MAX_LABEL or not _MAY_BE_DECORATED.search(label):
        return label
    return _DECORATION.sub("", without_count(label.rstrip(_ARROWS)))


def without_shortcut(label: str) -> str:
    return re.sub(rf" {_SHORTCUT}$", "", label, flags=re.IGNORECASE)


def is_bracketed(alias: str) -> bool:
    """An executor may give a name once more, with what only decorates it in brackets: `Reports ⟦New⟧`."""
    return "⟦" in alias


def without_ornaments(bracketed: str, is_command: bool = False) -> str:
    """The bare name. A badge such as `backup`, or small print such as `for everyone`, stays a part of it."""

    def kept(found: re.Match[str]) -> str:
        text = plain(found[1])
        is_short = len(text.split()) <= MAX_BADGE_WORDS if text.isascii() else len(text) <= MAX_CHINESE_BADGE
        sets_apart = is_short and "@" not in text and _VARIANT.search(text)
        widens = is_command and ((is_short and _WIDENING.search(text)) or _CONTINUING.match(found[1]))
        return found[1] if sets_apart or widens else " "

    return " ".join(_ORNAMENT.sub(kept, bracketed).split()).strip(" -–—·|")


def without_hint(label: str) -> str:
    """A field's label without its unit or its format: `Weight (kg)`, `Date (DD/MM/YYYY)`."""
    return _HINT.sub("", label[:MAX_LABEL])


def is_identifier(name: str) -> bool:
    """An email address, or what ends in a code such as INV-10 or #17. `iPhone 15` and `Budget 2031` are plain names."""
    last = name.rpartition(" ")[2]
    is_code = any(map(str.isdigit, last)) and (len(last) > 3 or last.startswith("#"))
    return "@" in last[1:] or (is_code and not re.fullmatch(r"(?:19|20)\d\d", last))


def names_a_relation(label: str) -> bool:
    """Whether what stands under this label is another record, such as this one's manager or parent."""
    return _RELATION.search(plain(label)) is not None


def is_titled(title: str, name: str) -> bool:
    """A section's title may add what kind of section it is, or a count: Billing, for `Billing address`."""
    return key(_KIND_OF_SECTION.sub("", plain(without_count(title)).rstrip(":"))) == key(name)


def fit(text: str, name: str, peers: Peers = tuple) -> Fit:
    """How well the text of a row, a card or an option bears the name."""
    if key(text) == key(name):
        return Fit.WHOLE
    if len(text) > MAX_LABEL or not mentions(text, name):
        return Fit.NONE
    words = r"\s*".join(map(re.escape, plain(name).split()))
    around = re.fullmatch(rf"(.*?)(?<![a-z\d]){words}(?![a-z\d])(.*)", plain(text))
    if around:
        before, after = around.groups()
        if _may_lead(before, name):
            if not after and re.fullmatch(r"[^\W\d]+ ?#?", before) and re.search(r"\d", name):
                return Fit.WHOLE  # Invoice INV-10
            if _may_follow(after, name, peers):
                return Fit.REMARKED
    return Fit.SHORT if any(is_short_for(name, person) for person in _without_remarks(text)) else Fit.NONE


def is_distinctive(name: str) -> bool:
    """Whether it names one thing by itself, so that a remark beside it can only describe that thing."""
    return is_identifier(name) or is_person(name.title() if name.islower() else name)


def _may_lead(before: str, name: str) -> bool:
    """Whether the name is still whole after these words."""
    if not any(map(str.isalnum, before)):
        return not before.endswith(("-", "_", ".", "/"))  # .env is not env.
    if _VARIANT.search(before) or _RELATION.search(before):
        return False
    if before.rstrip().endswith((":", "·", "|", "•")):
        return True  # Customer: Acme
    if " " not in name and (is_identifier(name) or name.isdecimal()):
        return re.search(r"[ #(<\[\u4e00-\u9fff]$", before) is not None  # Order #17
    if before.strip() == "".join(word[0] for word in plain(name).split()):
        return True  # An avatar's initials.
    if re.fullmatch(r"(?:#?\d+[.)]?|(?:dr|mr|mrs|ms|prof)\.?) ", before):
        return True  # A list's number, or a title.
    if before.endswith(", "):
        return False  # Smith, Carol
    return is_distinctive(name) and _BREAK_BEFORE.search(before) is not None


def _may_follow(after: str, name: str, peers: Peers) -> bool:
    """Whether these words are a remark on the name, and not the rest of a longer one."""
    if not any(map(str.isalnum, after)):
        return not after.startswith(("+", "#", "-", "_"))  # C++ is not C.
    if _VARIANT.search(after):
        return False
    if re.match(rf" (?:{_EMAIL}|{_PRICE})(?:$|{_BREAK}| )", after):
        return True
    # The character before is needed to tell a space between Chinese words.
    separated = _BREAK_AFTER.match(plain(name)[-1] + after, 1)
    if separated is None:
        # The tree may run a row's cells together, as in `INV-10 Acme`. Then the other rows look the same.
        may_be_run_together = is_identifier(name) and after.startswith(" ")
        return may_be_run_together and _most(peers(), lambda peer: any(map(is_identifier, peer.split()[:-1])))
    separator = separated[1]
    remark = after[separated.end() - 1 :]
    if is_distinctive(name) or separator in "·|•" or re.match(rf" ?(?:{_PRICE}|\+\d)", remark):
        return True
    # If the other rows have such a remark too, it is just a column. Otherwise it marks this row as a variant.
    return _most(peers(), lambda peer: separator in plain(peer))


def _most(texts: Iterable[str], holds: Callable[[str], bool]) -> bool:
    answers = [holds(text) for text in texts]
    return any(answers) and sum(answers) * 2 >= len(answers)


def _without_remarks(text: str) -> list[str]:
    """The text, and what stands first in it: Carol Smith, in `Carol Smith (admin)`."""
    if _VARIANT.search(plain(text)):
        return []
    normal = unicodedata.normalize("NFKC", text).strip()
    return [normal, re.split(rf"{_BREAK}| [–—] | {_EMAIL}", normal)[0].strip()]


def _meaningful(label: str) -> set[str]:
    """The label's words, in the singular and without the idle ones."""
    text = _IDLE_CHINESE.sub("", plain(undecorated(label)))
    words = {word for word in _TOKEN.findall(text.replace("e-mail", "email")) if word not in _IDLE_WORDS}
    return {word.removesuffix("s") for word in words} or {key(label)}


def _chinese(label: str) -> str:
    """Chinese is compared as a run of characters: 邮编 is short for 邮政编码, not a part of it."""
    return "".join(re.findall("[\u4e00-\u9fff]", _IDLE_CHINESE.sub("", label)))


def further_words(label: str, name: str) -> set[str]:
    """The meaningful words that `label` adds to all of `name`: tip, for `Tip amount` and Amount."""
    label = label[:MAX_LABEL]
    if _meaningful(name) <= _meaningful(label) and _chinese(name) in _chinese(label):
        return _meaningful(label) - _meaningful(name)
    # A name may consist of a word that is idle elsewhere: Address, in `Email address`.
    only_idle = _meaningful(name) == {key(name)} and mentions(label, name)
    return _meaningful(label) if only_idle else set()


def further_words_asked(words: str, label: str) -> set[str]:
    """The same the other way round: what a step asks for beyond all of `label`."""
    return further_words(_POINTING.sub("", plain(words)), label)
