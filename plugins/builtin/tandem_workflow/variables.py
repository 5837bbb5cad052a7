"""Putting `{{name}}` back where a model wrote a variable's value."""

import re
from collections.abc import Iterable, Mapping

from tandem_actions.text import key
from tandem_core.plan import PLACEHOLDER

_SPACED = r"[^\W\u2e80-\uffff]"  # A letter or digit of a script that has spaces between its words.


class Variables:
    """`settled` names the variables that some step is known to use, so a short value elsewhere is a coincidence."""

    def __init__(self, values: Mapping[str, str], settled: Iterable[str] = ()) -> None:
        self._values = {name: value for name, value in values.items() if value.strip()}
        self._settled = frozenset(settled)
        self.doubts: list[str] = []

    def restore(self, text: str, *, near: str = "", any_case: bool = False, surely: Iterable[str] = ()) -> str:
        """`text` with placeholders for the values that stand in it as whole words.

        Equal values are told apart by `surely`, the variables that the step names, then by the label `near`.
        """
        fold, surely = str.lower if any_case else str, set(surely)
        names: dict[str, list[str]] = {}
        for name in sorted(self._values, key=lambda name: (name not in surely, key(name) not in key(near))):
            names.setdefault(fold(self._values[name]), []).append(name)
        values = "|".join(map(_whole, sorted(names, key=len, reverse=True))) or "(?!)"

        def placeholder(found: re.Match[str]) -> str:
            if found[1] or fold(found[0]) not in names:
                return found[0]
            name, *others = names[fold(found[0])]
            if name not in surely:
                if found[0] != text and _is_short(found[0]):
                    if name in self._settled:
                        return found[0]
                    self.doubts.append(f'the "{found[0]}" in "{text}" was taken to be {name}')
                if others and key(name) not in key(near):
                    self.doubts.append(f'"{found[0]}" was taken to be {name}, and {others[0]} had the same value')
            return "{{" + name + "}}"

        return re.sub(f"{PLACEHOLDER.pattern}|{values}", placeholder, text, flags=re.IGNORECASE * any_case)


def _whole(value: str) -> str:
    """The pattern for a value that is not part of a longer word or number: 42 is not in 142 or 42.5."""
    before = rf"(?<!{_SPACED})" * bool(re.match(_SPACED, value)) + r"(?<!\d[.,])" * value[0].isdigit()
    after = rf"(?!{_SPACED})" * bool(re.match(_SPACED, value[-1])) + r"(?![.,]\d)" * value[-1].isdigit()
    return before + re.escape(value) + after


def _is_short(value: str) -> bool:
    return value.isascii() and len(value) < 3 + value.isdigit()
