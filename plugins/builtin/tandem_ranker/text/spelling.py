"""Words as they are written: splitting, inflections and the dictionary."""

import gzip
import re
import unicodedata
from functools import cache, lru_cache

from attrs import frozen

from tandem_ranker.paths import DATA

HAN = "\u3400-\u9fff"
_TOKEN = re.compile(
    rf"[{HAN}]"
    r"|(?:(?<![\w)])-)?\d+(?:[.:/-]\d+)*(?:(?:st|nd|rd|th)\b)?"  # -5, 1.5, 7:30 and 2024-01-05 are each one word
    r"|(?<![a-z])[a-z]{1,2}\d+[a-z]?(?![a-z])"  # and so are C5 and mp3
    rf"|[^\W\d_{HAN}]+(?:\+\+|#|\+(?!\w)|(?<=\b[abo])-(?!\w))?"  # C++, C# and B- are not C and B
    r"|[%$€£¥↑↓]|[<>≤≥](?=\s?[$€£¥]?\d)"
)
_CAMEL = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z]{2})")
_REWRITES = (
    (re.compile(r"(?i)\b(?:can['’]?t|cannot|won['’]t|(?:do|does|did|is|are|have|has|should)n['’]?t)\b"), " not "),
    (re.compile(r"(?i)(?<=\w)['’](?:s|m|re|ve|d|ll)\b"), ""),
    (re.compile(r"(?<=\d),(?=\d{3}\b)"), ""),
    (re.compile(r"(?i)(?<=\w )no\b\.?(?=\s*\d)|(?<=\w )no\.$"), "number"),
    (re.compile(r"(?i)(?<=\w)\(e?s\)|\(_?&?[a-z]\)(?=[.…]*$)(?<=[^\x00-\x7f]...)"), ""),  # Item(s), 保存(S)
    (re.compile(r"(?i)\b([etx])-(?=[a-z]{3})"), r"\1"),  # e-book, T-shirt
    (re.compile(r"(?<=\w) #\s*$"), " number"),
    (re.compile(r"(?<=[A-Z]{2})s\b"), ""),  # GIFs
    (re.compile(r"(?i)^type(?= (?:an?|the|your|here|to)\b)"), "enter"),
    (re.compile("&"), " and "),
)
_MAY_NEED_REWRITING = re.compile(r"['’,(&#-]|(?i:no|nt\b|^type)|[A-Z]s\b")
"""Most labels need no rewriting, and this finds that out in one pass."""
_ENDINGS = (("ied", "y"), ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", ""))
"""A participle's ending, and what the stem has in its place."""
_PREFIXES = ("un", "de", "dis", "re", "non", "in", "im", "ex", "sub", "pre", "up", "解")


@frozen
class Dictionary:
    common: dict[str, str]
    """English and Chinese words, each with its synonyms and relatives that come later in the alphabet."""
    names: frozenset[str]


@cache
def dictionary() -> Dictionary:
    _header, names, *lines = gzip.decompress((DATA / "words.txt.gz").read_bytes()).decode().splitlines()
    entries = (line.partition(" ") for line in lines)
    return Dictionary({word: relatives for word, _, relatives in entries}, frozenset(names.split()))


def plain(text: str) -> str:
    """Without accents and full-width forms."""
    if text.isascii():
        return text
    bare = re.sub("[\u0300-\u036f\u00ad\u200b-\u200f\ufe0f]", "", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare)


@lru_cache(maxsize=20_000)
def split(text: str) -> tuple[str, ...]:
    """Lower-case words; Chinese comes a character at a time. A text of symbols alone is one word."""
    text = _CAMEL.sub(" ", plain(text))
    if _MAY_NEED_REWRITING.search(text):
        for pattern, replacement in _REWRITES:
            text = pattern.sub(replacement, text)
    words = _TOKEN.findall(text.casefold()) or text.split()[:1]
    return ("×",) if words == ["x"] else tuple(words)  # A lone x is a close button.


@lru_cache(maxsize=20_000)
def letters(text: str) -> str:
    """Equal for texts that differ only in case, spacing, accents and punctuation."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(split(text)))


def _american(word: str) -> str:
    for british, american in (("our", "or"), ("ise", "ize"), ("isa", "iza"), ("isi", "izi"), ("tre", "ter")):
        word = word[:2] + word[2:].replace(british, american)
    return word


def is_han(word: str) -> bool:
    return "\u3400" <= word[:1] <= "\u9fff"


@lru_cache(maxsize=50_000)
def singular(word: str) -> str:
    """The singular, in American spelling."""
    known = dictionary()
    if word not in known.common and _american(word) in known.common:
        word = _american(word)
    if len(word) < 4 or not word.endswith("s") or word.endswith(("ss", "us", "is")) or word == "news":
        return word
    if word in known.names and word not in known.common:
        return word  # Williams is not William.
    for ending, restored in (("s", ""), ("ies", "y"), ("es", "")):
        form = word.removesuffix(ending) + restored
        if word.endswith(ending) and form in known.common:
            return form
    return word[:-1]


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """The word without the ending of a plural or a participle."""
    word = singular(word)
    for ending, restored in _ENDINGS:
        root = word.removesuffix(ending)
        if root == word or len(root) <= 2:
            continue
        if root + restored in dictionary().common:
            return root + restored
        is_doubled = not restored and root[-1] == root[-2]  # stopped
        if is_doubled and root[:-1] in dictionary().common:
            return root[:-1]
    return word


def is_known(word: str) -> bool:
    known = dictionary()
    return not word.isalpha() or word in known.names or word in known.common or _american(word) in known.common


def differ_by_prefix(one: str, other: str) -> bool:
    """Whether the two are one word but for a prefix that changes its meaning: unstar and star, import and export."""
    return not _without_prefixes(one).isdisjoint(_without_prefixes(other))


def _without_prefixes(word: str) -> set[str]:
    return {word, *(word.removeprefix(prefix) for prefix in _PREFIXES)}
