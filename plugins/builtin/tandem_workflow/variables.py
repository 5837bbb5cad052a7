"""Putting `{{name}}` back where a model wrote a variable's value, and not where the same words stand by chance."""

import re
from collections.abc import Iterable, Mapping
from typing import Literal
from urllib.parse import quote, quote_plus

from tandem_actions.words.spelled import is_respelling
from tandem_actions.words.text import key, mentions, plain
from tandem_core.plan import PLACEHOLDER

Place = Literal["typed", "address", "message", "record", "label", "fixture"]
"""Where a text stands. A record is a row or an option; a fixture is the app's own, such as a menu or a tab."""

_SPACED = r"[^\W\u2e80-\uffff]"  # A letter or digit of a script that has spaces between its words.
_APP_WORDS = re.compile(
    "accept|account|active|add|admin|all|apply|approve|archive|back|billing|cancel|close|confirm|continue|copy|create"
    "|default|delete|done|draft|edit|export|false|file|finish|help|home|import|invite|item|member|menu|more|name|new"
    "|next|none|note|off|open|order|other|page|print|profile|publish|reject|remove|report|reset|review|save|search"
    "|select|send|setting|share|start|stop|submit|support|team|test|true|update|user|view|yes"
    "|是|否|保存|取消|确定|确认|删除|编辑|新建|添加|打开|关闭|提交|完成|设置|管理|团队|用户|全部"
)
IN_PART, AS_LABEL, AS_VALUE, BY_NAME = range(4)
"""How plainly a text is a use of a variable. A doubtful use counts only if the run has no plainer one."""


class Variables:
    """`uses` gathers each variable's uses in a run. Given those of the whole run as `known`, it weighs them."""

    def __init__(
        self, values: Mapping[str, str], instruction: str = "", known: Mapping[str, list[int]] | None = None
    ) -> None:
        self.values = {name: value for name, value in values.items() if value.strip()}
        self._instruction = instruction
        self._known = known or {}
        self.uses: dict[str, list[int]] = {}
        self.doubts: list[str] = []

    def restore(
        self, text: str, place: Place = "typed", *, near: str = "", surely: Iterable[str] = (), unsure: str = ""
    ) -> str:
        """`text` with placeholders for the values that stand in it as whole words.

        Equal values are told apart by `surely`, the variables that the step names, then by the label `near`.
        `unsure`, if given, stands for a value that may as well be a coincidence.
        """
        any_case = place not in ("typed", "address")
        surely = set(surely)
        fold = str.lower if any_case else str
        names: dict[str, list[str]] = {}
        for name in sorted(self.values, key=lambda name: (name not in surely, not _is_called(near, name))):
            value = self.values[name]
            for form in (
                {value, quote(value), quote(value, safe=""), quote_plus(value)} if place == "address" else [value]
            ):
                names.setdefault(fold(form), []).append(name)
        values = "|".join(map(_whole, sorted(names, key=len, reverse=True))) or "(?!)"

        def placeholder(found: re.Match[str]) -> str:
            if found[1] or fold(found[0]) not in names:
                self.uses.setdefault(found[1], []).append(BY_NAME if found[0] == text else IN_PART)
                return found[0]
            name, *others = names[fold(found[0])]
            named = name in surely or _is_called(near, name)
            if name not in surely and not self._is_use(name, found, place, named, guess=not unsure):
                return unsure or found[0]
            if others and not named:
                self.doubts.append(f'"{found[0]}" was taken to be {name}, and {others[0]} had the same value')
            return "{{" + name + "}}"

        restored = re.sub(f"{PLACEHOLDER.pattern}|{values}", placeholder, text, flags=re.IGNORECASE if any_case else 0)
        for name in surely:
            self.uses.setdefault(name, []).append(BY_NAME if restored == "{{" + name + "}}" else IN_PART)
        return restored

    def restore_reworded(self, text: str) -> str:
        """The placeholder, if the text is all of one variable's value in another spelling: a date, an amount."""
        names = [name for name, value in self.values.items() if text != value and is_respelling(text, value)]
        names = [name for name in names if not _is_short(self.values[name])]  # A small number may fit by chance.
        if len(names) != 1 or PLACEHOLDER.search(text):
            return text
        self.doubts.append(f'the model wrote {names[0]} as "{text}", and a replay types it as it is given')
        return "{{" + names[0] + "}}"

    def is_named(self, text: str) -> bool:
        """Whether the task speaks of this text, by a variable or in its own words."""
        return self.standing_in(text) is not None or (len(key(text)) > 1 and mentions(self._instruction, text))

    def weight(self, text: str) -> tuple[bool, bool]:
        """How surely a named text is what the task picks a record by: `Member` is not, in `Delete member {{name}}`."""
        holds = (mentions(text, value) and not self._is_common(name) for name, value in self.values.items())
        return any(holds), text in self._instruction or self.standing_in(text) is not None

    def standing_in(self, text: str) -> str | None:
        """The value that `text` is or, unless it is an everyday word, that it holds."""
        equal = (value for value in self.values.values() if key(value) == key(text))
        held = (value for name, value in self.values.items() if mentions(text, value) and not self._is_common(name))
        return next(equal, None) or next(held, None)

    def _is_use(self, name: str, found: re.Match[str], place: Place, named: bool, guess: bool) -> bool:
        text = found.string
        word = found[0]
        whole = key(word) == key(text) or (place == "address" and _is_part_of_address(found))
        if not whole and "{{" + name + "}}" in self._instruction and mentions(self._own_words(name), text):
            return False  # The user wrote this very text, and wrote the variable elsewhere.
        if place == "address" and not re.search(r"(?<![:/])/(?!/)|\?", text[: found.start()]) and word != text:
            return False  # It stands in the host's name.
        if place in ("label", "fixture") and mentions(self._own_words(name), word) and self._is_everyday(name):
            return False  # As the button is in `Open the {{status}} tickets`.
        rank = IN_PART if not whole else AS_VALUE + named if place in ("typed", "record") else AS_LABEL
        self.uses.setdefault(name, []).append(rank)
        if (whole and named and place == "typed") or self._is_likely(name, found, place, whole):
            return True
        known = self._known.get(name, [])
        taken = guess and rank >= max(known, default=rank)
        what = f'"{word}"' if word == text else f'the "{word}" in "{text}"'
        if taken and (not whole or known.count(rank) > 1):
            self.doubts.append(f"{what} was taken to be {name}")
        elif guess and not taken and (whole or not self._is_common(name)):
            self.doubts.append(f"{what} is left as it is, although {name} had that value")
        return taken

    def _is_likely(self, name: str, found: re.Match[str], place: Place, whole: bool) -> bool:
        value = self.values[name]
        common = self._is_common(name)
        # `Delete Carol` names someone. `Team settings` has its capital because it begins there.
        peculiar = not (value.isalpha() and value.isascii())
        as_a_name = found[0] == value and (found.start() > 0 or peculiar)
        alike = peculiar or found[0] == value
        twice = mentions(self._own_words(name), value)
        match place:
            case "typed" | "address":
                return not common
            case "message":
                return (alike and not common) or (as_a_name and not twice and not _is_short(value))
            case "record":
                return not twice if whole else alike and not common
            case _:
                return place == "label" and not common and (whole or as_a_name)

    def _is_common(self, name: str) -> bool:
        """Whether the value may well turn up for other reasons."""
        return self._is_everyday(name) or mentions(self._own_words(name), self.values[name])

    def _is_everyday(self, name: str) -> bool:
        word = plain(self.values[name])
        return _is_short(word) or any(_APP_WORDS.fullmatch(form) for form in (word, word.removesuffix("s")))

    def _own_words(self, name: str) -> str:
        """The instruction without the place where it gives this variable."""
        if name in PLACEHOLDER.findall(self._instruction):
            return PLACEHOLDER.sub("\0", self._instruction)
        # A name may be said twice. An everyday word that is, or a number, is likely meant in two ways.
        return re.sub(_whole(self.values[name]), "\0", self._instruction, count=self._is_everyday(name), flags=re.I)


def _is_called(label: str, name: str) -> bool:
    return key(name) in key(label)


def _is_part_of_address(found: re.Match[str]) -> bool:
    before = found.string[: found.start()][-1:]
    after = found.string[found.end() :][:1]
    return before in "/=" and after in "/?&#"


def _whole(value: str) -> str:
    """The pattern for a value that is not part of a longer word or number: 42 is not in 142 or 42.5."""
    before = ""
    after = ""
    if re.match(_SPACED, value[0]):
        before += rf"(?<!{_SPACED})"
    if value[0].isdigit():
        before += r"(?<!\d[.,])"
    if re.match(_SPACED, value[-1]):
        after += rf"(?!{_SPACED})"
    if value[-1].isdigit():
        after += r"(?![.,]\d)"
    return before + re.escape(value) + after


def _is_short(value: str) -> bool:
    return value.isascii() and len(value) < (4 if value.isdigit() else 3)
