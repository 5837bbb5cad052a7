"""When two texts are the same, and when one shows in another."""

import re
import unicodedata
from functools import lru_cache
from itertools import islice, pairwise

MAX_LABEL = 400
"""A longer text is prose. It is not tidied as a label is, and not cached."""
MAX_LABELLED_TEXT = 2_000
"""A longer text is not searched for `label: value`."""
DENIAL_REACH = 30
"""How many characters before a text are searched for a "not"."""
EXACT_DIGITS = 15
"""A float tells numbers of up to this length apart."""
DATE_DIGITS = 8
FRACTION_DIGITS = 5

_TYPOGRAPHY = str.maketrans("‘’“”‐‑–—−", "''\"\"-----", "\u200b\u200c\u200d\u200e\u200f\u00ad\ufeff\ufe0f")
_ACCENTS = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")
# Punctuation, arrows, icons and emoji. Signs that belong to a word (C++, C#, -5, $5, 50%) are not among them.
_MARK = r"[\s:*.!?。•·|<>«»‹›\"'\u2190-\u21ff\u2300-\u2bff\ue000-\uf8ff\U0001f300-\U0001faff]"
_LEADING_MARKS = re.compile(rf"^(?:(?![.<>]\s?\d){_MARK}|\+ (?=\D))+")
_TRAILING_MARKS = re.compile(rf"(?:{_MARK}|\((?:required|optional|必填|选填)\))+$")
_ACCESS_KEY = re.compile(rf"\(&?[a-z]\){_MARK}*$")  # As in 文件(F)
# Spaces, hyphens and underscores between words. Those between digits matter: 1 2 is not 12.
_JOINER = re.compile(r"(?<=[^\W\d])[-_](?=[^\W\d])|(?<!\d)\s+|\s+(?!\d)|(?<!\w)#(?=\d)")
_DENIAL = re.compile(r"(?:\b(?:not|never|cannot)|n't)(?: (?:yet|be|been|successfully))* $|(?:未能?|没有?|不|无法)\s?$")
_OPPOSITE_SIGNS = (("+", "-"), ("↑▲⬆", "↓▼⬇"), ("←◀⬅<‹«", "→▶➡>›»"), ("👍", "👎"), ("✓✔✅", "✗✘❌"))
_SPACED_LETTER = "a-zà-ɏа-я"
"""The letters of scripts that put spaces between words, as Chinese does not."""
_CURRENCY = "[$€£¥]"
_GROUPING = r"(?<=\S)-|[\s()/]"  # As in phone numbers, card numbers and dates.


def plain(text: str) -> str:
    """Without differences of case, width, spacing and typography."""
    return _plain(text) if len(text) <= MAX_LABEL else _plain.__wrapped__(text)


@lru_cache(maxsize=1 << 16)
def _plain(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)
    return " ".join(text.casefold().split())


def key(label: str) -> str:
    """Equal for labels that a person would call the same: `E-mail *` and `email`."""
    return _key(label) if len(label) <= MAX_LABEL else plain(label)


@lru_cache(maxsize=1 << 16)
def _key(label: str) -> str:
    text = plain(label)
    if not text.isascii():
        text = _ACCESS_KEY.sub("", _ACCENTS.sub("", unicodedata.normalize("NFD", text))) or text
    bare = _TRAILING_MARKS.sub("", _LEADING_MARKS.sub("", text))
    return _JOINER.sub("", bare or text)


def opposed(label: str, name: str) -> bool:
    """Whether the two bear opposite signs, as `Price ↑` and `Price ↓` do."""
    ours = _signs(label)
    theirs = _signs(name)
    if not ours or ours & theirs:
        return False
    return any(
        (ours & set(one) and theirs & set(other)) or (ours & set(other) and theirs & set(one))
        for one, other in _OPPOSITE_SIGNS
    )


def _signs(label: str) -> set[str]:
    text = plain(label)
    return {sign for sign in text[:1] + text[-1:] if not sign.isalnum()}


@lru_cache(maxsize=256)
def _whole_words(wanted: str, endings: str) -> re.Pattern[str]:
    """`wanted` with any spacing, where it is not part of a longer word or number, nor of a negative one."""
    body = r"\s*".join(map(re.escape, re.findall(r"\d+(?:[.,]\d+)*|[a-z]+|\S", wanted)))
    not_negative = rf"(?<!(?<!\w)-)(?<!(?<!\w)-{_CURRENCY})"
    before = ""
    after = ""
    if wanted[0].isdigit():
        before = rf"(?<![a-z\d])(?<!\d[.,]){not_negative}"
    elif re.match(rf"{_CURRENCY} ?\d", wanted):
        before = not_negative
    elif _is_spaced_letter(wanted[0]):
        before = rf"(?<![{_SPACED_LETTER}\d])"
    if wanted[-1].isdigit():
        after = r"(?:\.0+)?(?![.,]?\d)"
    elif _is_spaced_letter(wanted[-1]):
        after = rf"(?:{endings})?(?![{_SPACED_LETTER}\d])"
    return re.compile(before + body + after)


def _is_spaced_letter(character: str) -> bool:
    return character.isalpha() and character < "\u2e80"  # The Chinese, Japanese and Korean blocks start here.


def mentions(text: str, wanted: str, inflected: bool = False) -> bool:
    """Whether `wanted` stands in `text` as whole words: 42 is not in 142 or 42.5, nor Saved in Unsaved.

    `inflected` also finds Error in `2 errors` and in `TypeError`.
    """
    if not plain(wanted):
        return False
    if not inflected:
        return _whole_words(plain(wanted), "").search(_plain_lines(text)) is not None
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)
    pattern = _whole_words(plain(wanted), "e?s|e?d|ful|fully")
    return any(pattern.search(_plain_lines(version)) for version in {text, parted})


def stands_apart(text: str, name: str) -> bool:
    """Whether `name` is all of a name in `text`: Ann Lee is in `Owner: Ann Lee (away)`, and not in `Mary Ann Lee`."""
    words = r"\s+".join(map(re.escape, plain(name).split()))
    parts = re.split(words, unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY), flags=re.IGNORECASE)
    is_code = re.fullmatch(r"\S*[\d@]\S*", name)  # The word before it says what it is: Invoice INV-10.
    for before, after in pairwise(parts):
        joined_before = re.search(r"\w[-.'_@/+]?$", before)
        follows_a_name = not is_code and re.search(r"[A-Z]\w*\.? $", before)
        runs_on = re.match(r"[-.'_@/+]?\w| [A-Z\d]", after)
        if not (joined_before or follows_a_name or runs_on):
            return True
    return False


def affirms(text: str, wanted: str) -> bool:
    """`mentions`, leaving out places where the text denies it: `not saved`. Success is also in `successfully`."""
    if not plain(wanted):
        return False
    text = _plain_lines(text)
    starts = (found.start() for found in _whole_words(plain(wanted), "(?<=success)ful(?:ly)?").finditer(text))
    return any(not _denied(text, start) for start in starts)


def _denied(text: str, start: int) -> bool:
    before = text[max(start - DENIAL_REACH, 0) : start]
    # `No results` denies, and `Order no 12` does not.
    return bool(_DENIAL.search(before) or (text[start].isalpha() and re.search(r"\bno $", before)))


def _plain_lines(text: str) -> str:
    """A newline parts the texts of two elements, so a "not" that ends one does not deny the next."""
    return "\n".join(map(plain, text.split("\n")))


@lru_cache(maxsize=256)
def _labelled_value(label: str) -> re.Pattern[str]:
    words = r"\s*".join(map(re.escape, label.split()))
    start = r"(?:^\W{0,2}|[|·•;，；]\s*|[.,]\s+)"
    colon = r"\s*[:：=]\s*"
    before_amount = r"\s+(?=[^\w\s]*\d|(?-i:[A-Z]{3}) ?\d)|(?=[$€£¥￥])"
    next_label = r"\s*(?:[|·•;，；\n]|[.,]\s)\s*[^\W\d][^:：|,\n]{0,30}[:：]"
    listed = rf"{start}{words}(?:{colon}|{before_amount})(\S.*?)(?={next_label}|\s+[|·•]\s|$)"
    subject = words if re.search(r" (is|was)$", label) else rf"(?:your|the) {words} (?:is|was)"
    sentence = rf"\b{subject}:? (\S.*?)(?=[.!,](?:\s|$)|$)"
    return re.compile(f"{listed}|{sentence}", re.IGNORECASE | re.DOTALL)


def after_label(text: str, label: str) -> str | None:
    """The label's value in a text such as `Total $42`, `Items: 3, Total: 42` or `Your total is 42.`"""
    label = label.strip(" :：")
    if not label.strip() or not len(label) < len(text) <= MAX_LABELLED_TEXT:
        return None
    found = _labelled_value(label).search(text)
    return (found[1] or found[2]).strip() if found else None


def _number(text: str) -> float | None:
    digits = r"-?(?:\d{1,3}(?:,\d{3})+|[1-9]\d*|0)(?:\.\d+)?"
    found = re.fullmatch(rf"{_CURRENCY}?\s?({digits})\s?{_CURRENCY}?", text)
    return float(found[1].replace(",", "")) if found and len(found[1]) <= EXACT_DIGITS else None


def holds(value: str, typed: str) -> bool:
    """Whether a field shows what was typed, allowing for its own formatting but not for lost or changed content."""
    value = plain(value)
    typed = plain(typed)
    if value == typed:
        return True
    if _number(value) is not None and _number(typed) is not None:
        return _number(value) == _number(typed)
    bare = re.sub(_GROUPING, "", value)
    if not re.search(r"\d", typed) or bare != re.sub(_GROUPING, "", typed):
        return False
    if len(bare) > DATE_DIGITS:
        return True  # A phone's digits may be grouped anew.
    # A field may add separators, but 1/2 is not 12, nor 1/11/2031 the same day as 11/1/2031.
    typed_at = _separator_places(typed)
    shown_at = _separator_places(value)
    return typed_at <= shown_at or (shown_at <= typed_at and len(bare) > FRACTION_DIGITS)


def _separator_places(text: str) -> set[int]:
    """After how many characters each dash or slash stands."""
    return {len(re.sub(_GROUPING, "", text[: found.start()])) for found in islice(re.finditer("[-/]", text), 9)}
