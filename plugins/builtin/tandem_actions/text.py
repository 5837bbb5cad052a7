"""When two texts are the same, and when one shows in another."""

import re
import unicodedata
from functools import lru_cache

_SAME = str.maketrans("‘’“”‐‑–—−", "''\"\"-----", "\u200b\u200c\u200d\u200e\u200f\u00ad\ufeff\ufe0f")
# Marks that decorate a label's ends. Signs that mean something there (C++, C#, -5, $5, 50%) are not among them.
_MARKS = r"[\s:*.!?。•·|<>«»‹›\"'\u2190-\u21ff\u2300-\u2bff\ue000-\uf8ff\U0001f300-\U0001faff]"
_DECORATION = re.compile(
    rf"^(?:(?![.<>]\s?\d){_MARKS}|\+ (?=\D))+|(?:{_MARKS}|\((?:required|optional|必填|选填|&?[a-z])\)(?<!\(s\)))+$"
)
_JOINT = re.compile(r"(?<=[^\W\d])[-_](?=[^\W\d])|(?<!\d)\s+|\s+(?!\d)")
_DENIED = re.compile(r"(?:\b(?:not|never|cannot)|n't)(?: (?:yet|be|been|successfully))* $|(?:未能?|没有?|不|无法)\s?$")
MAX_LABEL = 400


@lru_cache(maxsize=1 << 16)
def plain(text: str) -> str:
    """Without differences of case, width, spacing and typography."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_SAME).casefold().split())


@lru_cache(maxsize=1 << 16)
def key(label: str) -> str:
    """Equal for labels that a person would call the same: `E-mail *` and `email`."""
    text = plain(label)
    if len(text) > MAX_LABEL:
        return text
    if not text.isascii():
        text = re.sub(r"(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFD", text))
    bare = _DECORATION.sub(lambda m: m[0] if re.search(r"\([a-z]\)", m[0]) and text.isascii() else "", text)
    return _JOINT.sub("", bare or text)


@lru_cache(maxsize=256)
def _pattern(wanted: str, inflected: bool) -> re.Pattern[str]:
    wanted = plain(wanted)
    body = r"\s*".join(map(re.escape, re.findall(r"\d+(?:[.,]\d+)*|[a-z]+|\S", wanted)))
    first, last = wanted[:1], wanted[-1:]
    before = r"(?<![a-z\d])(?<!\d[.,])(?<!(?<!\w)-)" if first.isdigit() else r"(?<![a-zà-ɏа-я\d])" * _letter(first)
    ending = "(?:e?s|e?d)?" * inflected + r"(?![a-zà-ɏа-я\d])"
    return re.compile(before + body + (r"(?:\.0+)?(?![.,]?\d)" if last.isdigit() else ending * _letter(last)))


def _letter(character: str) -> bool:
    return character.isalpha() and character < "\u2e80"  # Chinese has no spaces between words.


def mentions(text: str, wanted: str, inflected: bool = False) -> bool:
    """Whether `wanted` stands in `text` as whole words: 42 is not in 142 or 42.5, nor Saved in Unsaved."""
    return bool(plain(wanted)) and _pattern(wanted, inflected).search(_fold(text)) is not None


def affirms(text: str, wanted: str) -> bool:
    """`mentions`, leaving out places where the text denies it: `not saved`."""
    folded = _fold(text)
    found = _pattern(wanted, False).finditer(folded) if plain(wanted) else ()
    return any(not _DENIED.search(folded[max(m.start() - 30, 0) : m.start()]) for m in found)


def _fold(text: str) -> str:
    """A newline parts the texts of two elements, so a "not" that ends one does not deny the next."""
    return "\n".join(map(plain, text.split("\n"))) if "\n" in text else plain(text)


@lru_cache(maxsize=256)
def _labelled_value(label: str) -> re.Pattern[str]:
    words = r"\s*".join(map(re.escape, label.strip(" :：").split())) or "(?!)"
    begins = r"(?:^\W{0,2}|[|·•;，；]\s*|[.,]\s+)"
    joins = r"(?:\s*[:：=]\s*|\s+(?=[^\w\s]*\d|(?-i:[A-Z]{3}) ?\d)|(?=[$€£¥￥]))"
    ends = r"(?=\s*(?:[|·•;，；\n]|[.,]\s)\s*[^\W\d][^:：|,\n]{0,30}[:：]|\s+[|·•]\s|$)"
    sentence = rf"\b(?:your|the) {words} (?:is|was):? (\S.*?)(?=[.!,](?:\s|$)|$)"
    return re.compile(rf"{begins}{words}{joins}(\S.*?){ends}|{sentence}", re.IGNORECASE | re.DOTALL)


def after_label(text: str, label: str) -> str | None:
    """The label's value in a text such as `Total $42`, `Items: 3, Total: 42` or `Your total is 42.`"""
    found = _labelled_value(label).search(text)
    return found and (found[1] or found[2]).strip()


def _number(text: str) -> float | None:
    found = re.fullmatch(r"[$€£¥]?\s?(-?(?:\d{1,3}(?:,\d{3})+|[1-9]\d*|0)(?:\.\d+)?)\s?[$€£¥]?", text)
    return float(found[1].replace(",", "")) if found and len(found[1]) < 16 else None


def holds(value: str, typed: str) -> bool:
    """Whether a field shows what was typed, allowing for its own formatting but not for lost or changed content."""
    value, typed = plain(value), plain(typed)
    if value == typed:
        return True
    numbers = _number(value), _number(typed)
    if None not in numbers:
        return numbers[0] == numbers[1]
    grouping = r"(?<=\S)-|[\s()/]"
    return bool(re.search(r"\d", typed)) and re.sub(grouping, "", value) == re.sub(grouping, "", typed)
