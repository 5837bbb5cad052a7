"""Keeping passwords, card numbers and codes out of traces and rows.

A ranker chooses among labels and has no use for such a value, so in doubt it is hidden. Records of earlier releases
and of desktops do not say which fields are for a secret, so a value is also judged by its shape.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any
from urllib.parse import urlsplit

from tandem_actions.screen.sensitive import is_for_a_secret
from tandem_core.plan import PLACEHOLDER
from tandem_core.protocol import Bounds, Node
from tandem_mimic.step_text import typed_texts
from tandem_steps.render import quote

Record = dict[str, Any]
HIDDEN = "•••"
MAX_PIECE = 2
"""A value this short, such as one box of a code, is hidden only where it is typed. Elsewhere it is just a number."""
MIN_PIECES = 3
MIN_ANYWHERE = 6
"""A shorter value is hidden only as a whole word, or it would eat into ordinary text."""

_SECRET_LABEL = re.compile(r"secret|token|api.?key|cv[cv]|card ?n|expir|有效期", re.IGNORECASE)
_ORDINARY_LABEL = re.compile(
    r"amount|price|total|quantity|qty|\bzip|postal|postcode|phone|mobile|date|year|time\b|search|order|invoice|reference"
    r"|width|height|address|name|金额|价格|数量|邮编|电话|手机号|日期|年份|搜索|订单|地址|姓名",
    re.IGNORECASE,
)
_CODE = re.compile(r"(?:\d[ -]?){3,}|(?=[A-Za-z-]*\d)[A-Za-z\d-]{4,}|[A-Z]{4,}(?:-[A-Z]+)*")
_LONG_NUMBER = re.compile(r"(?<![\d.])(?:\d{13,19}|\d{4}(?:[ -]\d{4,6}){2,3}(?:[ -]\d{1,3}(?![\d/]))?)(?!\d)")
_NAMED_IN_PROSE = re.compile(
    r"(?:\b(?:cv[cv]2?|csc|pin|otp|2fa|passcode|password|(?<!zip )(?<!postal )code)\b"
    r"|验证码|校验码|安全码|动态码|密码|口令)"
    r"(?:\s|[:：=是为]|\bis\b)*[\"'“‘「]?(\d{3} \d{3}\b|(?=[A-Za-z_!@#$%*-]*\d)[A-Za-z\d_!@#$%*-]{3,})",
    re.IGNORECASE,
)
_BEFORE_A_VALUE = r"""["'“‘「`]|\b(?:type|enter|input|write|fill|put|press|with|to|as) |[入写为成按下] ?"""
_ADDRESS = re.compile(r"""\b(?:https?|file)://[^\s"'”」;；]+""")


def is_secret_label(label: str) -> bool:
    field = Node("", "textbox", label, Bounds(0, 0, 0, 0))
    return is_for_a_secret(field) or bool(_SECRET_LABEL.search(label))


def bare_address(url: str) -> str:
    """Logins, queries and fragments are where addresses carry tokens."""
    parts = urlsplit(url.replace("[", "%5B").replace("]", "%5D"))
    if parts.scheme not in ("http", "https", "file"):
        return ""
    host = parts.netloc.rpartition("@")[2].replace("%5B", "[").replace("%5D", "]")
    return f"{parts.scheme}://{host}{parts.path.partition(';')[0]}"


def _is_private(text: str, label: str) -> bool:
    return is_secret_label(label) or bool(_CODE.fullmatch(text.strip()) and not _ORDINARY_LABEL.search(label))


def _card_numbers(text: str) -> Iterator[str]:
    for found in _LONG_NUMBER.findall(text):
        groups = re.findall(r"\d+", found)
        # What looks like the last group may be the security code.
        yield from (number for number in ("".join(groups), "".join(groups[:-1])) if _passes_luhn(number))


def _passes_luhn(number: str) -> bool:
    doubled = (sum(divmod(int(digit) * 2, 10)) for digit in number[-2::-2])
    return len(number) >= 13 and (sum(map(int, number[::-2])) + sum(doubled)) % 10 == 0


def _entered(action: dict[str, Any]) -> str:
    """The text that the action typed, or the one character that it pressed."""
    if action["type"] == "press_key":
        return str(action["key"]) if len(action.get("key", "")) == 1 else ""
    return str(action.get("text", "")) if action["type"] == "type_text" else ""


def _any_of(values: Iterable[str]) -> str:
    """A regular expression for the values, longest first. Without values it matches nothing."""
    return "|".join(map(_pattern, sorted(values, key=len, reverse=True))) or "(?!)"


def _pattern(value: str) -> str:
    characters = [character for character in value if character not in " -"]
    if _CODE.fullmatch(value):  # Pages regroup a card's digits and a code's.
        body = "[ -]?".join(map(re.escape, characters))
    else:
        body = "|".join(map(re.escape, {value, quote(value)[1:-1]}))
    return f"(?:{body})" if len(value) >= MIN_ANYWHERE else rf"(?<![A-Za-z\d])(?:{body})(?![A-Za-z\d])"


class PrivateValues:
    """What one task must not show."""

    def __init__(self, goal: str, records: Sequence[Record] = (), known: Iterable[str] = ()) -> None:
        """`known` are the values that went into a field which is known to be for a secret."""
        self._everywhere: set[str] = set()
        self._where_typed: set[str] = set()
        """Values that are too ordinary to hide anywhere but where a step types them."""
        actions = [record["chosenAction"] for record in records]
        entered = [(_entered(action), action.get("label", "")) for action in actions if _entered(action)]
        prose = dict.fromkeys([goal, *(record["currentSubgoal"] for record in records)])
        written = [pair for text in prose for pair in typed_texts(text)]
        for value in known:
            self._add(value)
        self._add_pieces([text for text, _ in entered])
        self._add_pieces([text for text, _ in typed_texts(goal)])
        for text, label in entered:
            if _is_private(text, label):
                self._add(text)
        # Nothing is known of the field of a step that the run did not reach.
        reached = {text for text, _ in entered}
        for text, words in written:
            if is_secret_label(words) or (text not in reached and _is_private(text, words)):
                self._add(text)
            elif text not in reached and not PLACEHOLDER.fullmatch(text):
                self._where_typed.add(text)
        for text in (*prose, *reached):
            for value in (*_card_numbers(text), *_NAMED_IN_PROSE.findall(text)):
                self._add(value)
        self._anywhere = re.compile(_any_of(self._everywhere), re.IGNORECASE)
        self._typed = re.compile(f"({_BEFORE_A_VALUE})(?:{_any_of(self._where_typed)})", re.IGNORECASE)

    def _add(self, value: str) -> None:
        value = value.strip()
        if not value or value == HIDDEN or PLACEHOLDER.fullmatch(value):
            return
        if len(value) <= MAX_PIECE:
            self._where_typed.add(value)
            return
        self._everywhere.add(value)
        digits = re.sub(r"[ -]", "", value)
        if digits.isdecimal() and len(digits) >= 13:
            self._everywhere.add(digits[-4:])  # "Card ending in 4242"

    def _add_pieces(self, texts: Sequence[str]) -> None:
        """A code that goes in a character or two at a time."""
        for is_piece, run in groupby(texts, lambda text: len(text) <= MAX_PIECE and text.isalnum() and text.isascii()):
            pieces = list(run)
            if is_piece and len(pieces) >= MIN_PIECES and len(set(map(len, pieces))) == 1:
                for value in (*pieces, "".join(pieces)):
                    self._add(value)

    def hide(self, text: str) -> str:
        """For text from the screen."""
        text = self._anywhere.sub(HIDDEN, text)
        return _LONG_NUMBER.sub(lambda found: HIDDEN if any(_card_numbers(found[0])) else found[0], text)

    def hide_in_steps(self, text: str) -> str:
        text = _ADDRESS.sub(lambda found: bare_address(found[0]), text)
        return self._typed.sub(rf"\1{HIDDEN}", self.hide(text))

    def hide_in_action(self, action: dict[str, Any]) -> dict[str, Any]:
        hidden = _with_changed(action, self.hide, "text", "label")
        if _entered(action).strip() in self._where_typed:
            hidden["key" if action["type"] == "press_key" else "text"] = HIDDEN
        return hidden


def _with_changed(data: dict[str, Any], change: Any, *keys: str) -> dict[str, Any]:
    return data | {key: change(data[key]) for key in keys if key in data}


def without_private_values(records: Sequence[Record], known: Iterable[str] = ()) -> list[Record]:
    """One task's records, in order. A screenshot that could show a private value is no longer named."""
    if not records:
        return []
    private = PrivateValues(records[0]["taskGoal"], records, known)
    cleaned = []
    secret_on_screen = False
    for record in records:
        seen = _with_changed(record["observation"], private.hide, "url", "title", "windowTitle", "screenshotPath")
        seen["candidates"] = [_with_changed(one, private.hide, "label", "text") for one in seen["candidates"]]
        if secret_on_screen or seen != record["observation"]:
            seen = {key: value for key, value in seen.items() if not key.startswith("screenshot")}
        action = private.hide_in_action(record["chosenAction"])
        entered = _entered(action)
        # A demonstration blacks its secrets out as it takes the picture.
        is_secret = PLACEHOLDER.search(entered) and record["source"]["collector"] != "manual"
        secret_on_screen = secret_on_screen or HIDDEN in entered or bool(is_secret)
        earlier = [private.hide_in_action(one) for one in record["previousActions"]]
        record = _with_changed(record, private.hide_in_steps, "taskGoal", "currentSubgoal", "expectedEffect")
        cleaned.append(record | {"observation": seen, "chosenAction": action, "previousActions": earlier})
    return cleaned
