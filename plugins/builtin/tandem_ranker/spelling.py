"""Words as they are written: splitting, inflections and typing mistakes."""

import gzip
import re
import unicodedata
from collections.abc import Collection
from functools import cache, lru_cache
from pathlib import Path

from attrs import frozen
from rapidfuzz import process
from rapidfuzz.distance import OSA

DATA = Path(__file__).with_name("data")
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
_SPECIAL = re.compile(r"['’,(&#-]|(?i:no|nt\b|^type)|[A-Z]s\b")
"""Most labels need no rewriting, and this finds that out in one pass."""
_ENDINGS = (("ied", "y"), ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", ""))
_REVERSING = ("un", "de", "dis", "re", "non", "in", "im", "ex", "sub", "pre", "up", "解")


@frozen
class Dictionary:
    common: dict[str, str]
    """English and Chinese words, each with its synonyms and relatives that come later in the alphabet."""
    names: frozenset[str]


@cache
def dictionary() -> Dictionary:
    _, names, *lines = gzip.decompress((DATA / "words.txt.gz").read_bytes()).decode().splitlines()
    return Dictionary(dict(line.partition(" ")[::2] for line in lines), frozenset(names.split()))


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
    for pattern, replacement in _REWRITES if _SPECIAL.search(text) else ():
        text = pattern.sub(replacement, text)
    words = _TOKEN.findall(text.casefold()) or text.split()[:1]
    return ("×",) if words == ["x"] else tuple(words)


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
    """In American spelling."""
    if word not in dictionary().common and (american := _american(word)) in dictionary().common:
        word = american
    if len(word) < 4 or not word.endswith("s") or word.endswith(("ss", "us", "is")) or word == "news":
        return word
    known = dictionary()
    if word in known.names and word not in known.common:
        return word  # Williams is not William.
    forms = (word[:-1], word[:-3] + "y" * word.endswith("ies"), word[:-2] * word.endswith("es"))
    return next((form for form in forms if form in known.common), word[:-1])


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """The word without the ending of a plural or a participle."""
    word = singular(word)
    for ending, restored in _ENDINGS:
        if word.endswith(ending) and len(root := word.removesuffix(ending)) > 2:
            undoubled = root[:-1] if root[-1] == root[-2] and not restored else ""
            for form in (root + restored, undoubled):
                if form in dictionary().common:
                    return form
    return word


def is_known(word: str) -> bool:
    known = dictionary()
    return not word.isalpha() or word in known.names or word in known.common or _american(word) in known.common


def correct(word: str, among: Collection[str]) -> str:
    """The one ordinary word of `among` that `word` misspells, or else `word`.

    Only a non-word is corrected, and never into a name: Carl is not a slip for Carol, nor Katrin for Karin.
    """
    if len(word) < 4 or not word.isascii() or word in among or is_known(word):
        return word
    near = process.extract(word, among, scorer=OSA.distance, score_cutoff=1 if len(word) < 9 else 2, limit=None)
    # Among short words, one other letter makes another word or name too often.
    likely = (found for found in near if len(word) > 4 or len(found[0]) != 4 or sorted(found[0]) == sorted(word))
    fitting = [(other, distance) for other, distance, _ in likely if not reverses(word, other)]
    best = [other for other, distance in fitting if distance == fitting[0][1]]
    return best[0] if len({stem(other) for other in best}) == 1 else word


def reverses(one: str, other: str) -> bool:
    """Whether the two differ by a prefix, as unstar and star do."""
    roots = [{word} | {word.removeprefix(prefix) for prefix in _REVERSING} for word in (one, other)]
    return bool(roots[0] & roots[1])
