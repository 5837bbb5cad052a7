"""Splitting text into steps, with quoted texts and placeholders set aside so that no grammar looks inside them."""

import re
import unicodedata
from collections.abc import Iterator

from attrs import frozen

from tandem_core.errors import UsageError
from tandem_core.plan import PLACEHOLDER
from tandem_core.task import START_LINE

__all__ = ["HEADER", "LINE_BREAK"]

STEPS_VERSION = 1
HEADER = f"# tandem-steps {STEPS_VERSION}"
"""The first line of a saved file. Steps without it are read as this version."""
MAX_LINE = 20_000
MAX_UNQUOTED_CHARACTERS = 1_000
"""Characters of one step outside its quotes."""

LINE_BREAK = re.compile(r"(\r\n|[\n\r\u2028\u2029\x0b\x0c])")
# A token is an atom's number between control characters, which no step may contain.
ATOM = r"\x00\d+\x01"
"""A placeholder's token."""
QUOTED = r"\x00\d+\x02"
"""A quoted text's token."""
_ANY = re.compile(r"\x00(\d+)[\x01\x02]")
_EDGE = r"(?<![A-Za-z0-9])"
_TOKEN = re.compile(
    rf"""
      (?P<quoted> "(?:[^"\\]|\\.)*" | "[^"]*" | “(?:[^“”]|“[^“”]*”)*” | [“”„＂"][^“”＂"]*[“”＂"]
        | 「[^」]*」 | 『[^』]*』 | `[^`]*` | {_EDGE}['‘](?:[^'’]|(?<=\w)['’](?=[A-Za-z]))*['’](?![A-Za-z0-9]) )
    | (?P<placeholder> {PLACEHOLDER.pattern} )
    | (?P<unclosed> ["“”„「『＂] | \{{\{{ )
    | (?P<end> [;；] )
    | (?P<hash> [#＃] )
    """,
    re.VERBOSE,
)
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\u00ad"))
_NUMBERING = re.compile(
    r"(?:(?:[-*+•·●○◦▪■‣–—>]|\[[ x]?\]|\(?\d+(?:\.\d+)*[.):、]|\d+ |\(?[a-z][.)] |step ?\d+ ?[.):-]?"
    r"|第.{1,3}步[:、,]?|步骤 ?\d+[:、.]?|[一二三四五六七八九十]+、) ?)+",
    re.IGNORECASE,
)
_FILLERS = re.compile(
    r"^(?:(?:and|then|please|first|next|finally|now),? |(?:然后|接着|最后|请|再),? ?)+", re.IGNORECASE
)
_FULL_STOP = re.compile(r"(?<=[^ .])[.,]$|(?<=\x02) ?[.!]$|(?<=\S{2}) ?。$")
_NEXT_STEP = re.compile(
    r"""
      (?:,?[ ]and|,)?[ ]then[ ](?=\S+[ ]\S) | ,然后
    | (?:,?[ ]and|,)[ ](?=(?:press|hit)[ ](?:enter|return|tab)$) | (?:,|,?并)[ ]?(?=按下?[ ]?回车键?$)
    | (?<=\x02)(?:,|,?并)[ ]?(?=点击)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_NUMBER_AFTER_HASH = re.compile(r"\s*\d+\W*|\s*\d+ (in|of|for) .*")
_AFTER_DRIVE = re.compile(r"(?<![A-Za-z0-9_])(?P<drive>[A-Za-z]):\\(?P<rest>[nt]\S*)")
"""Where `\\n` or `\\t` follows a letter and a colon: `C:\\temp`, and also `Option B:\\nship now`."""
_DRIVES = "CDEFGHIJKLMNOPRSTUVWXYZcde"
"""A, B and Q are far more often an option, an answer or a question, and other small letters a variable."""
_ESCAPE = re.compile(r'\\(u[0-9a-fA-F]{4}|["\\nt])')


@frozen
class Sentence:
    """One step. In `words` each quoted text and each placeholder is one token that refers to `atoms`."""

    line: int
    source: str
    words: str
    atoms: tuple[str, ...]

    def text(self, words: str, raw: bool = False) -> str:
        """`words` with the atoms put back, unquoted. `raw` leaves backslashes to whoever reads the text next."""
        return _ANY.sub(lambda found: _unquote(self.atoms[int(found[1])], raw), words)

    def written(self, words: str) -> str:
        return _ANY.sub(lambda found: self.atoms[int(found[1])], words)


def _unquote(atom: str, raw: bool) -> str:
    if atom.startswith("{{"):
        return atom
    body = atom[1:-1].replace("\\u000a", "\n") if raw else atom[1:-1]
    if atom[0] != '"':
        return body
    # A Windows path or a pattern such as \d means its backslashes.
    if raw or "\\" in _ESCAPE.sub("", body) or _has_windows_path(body):
        return body.replace('\\"', '"')
    return _ESCAPE.sub(lambda found: _unescape(found[1]), body)


def _has_windows_path(body: str) -> bool:
    """For a text whose backslashes could all be escapes. Raises UsageError if it can be read both ways."""
    doubtful = None
    for found in _AFTER_DRIVE.finditer(body):
        drive = found["drive"]
        rest = found["rest"]
        # A new line starts with a capital, a space or a sign, and a folder's name goes on in small letters.
        if not re.match(r"[nt][a-z0-9_]", rest) or drive not in _DRIVES:
            continue
        if found.start() == 0:
            return True
        if re.search(r"\w\.[A-Za-z]\w{1,3}\W*$", rest) and drive.isupper():
            return True  # It ends in a file's extension.
        doubtful = doubtful or found
    if doubtful:
        drive = doubtful["drive"]
        letter = doubtful["rest"][0]
        code, meaning = ("000a", "a line break") if letter == "n" else ("0009", "a tab")
        advice = f"Write {drive}:\\u{code} for {meaning}, or double each backslash for a path"
        raise UsageError(f"{doubtful[0][:40]} may be a Windows path or hold {meaning}. {advice}")
    return False


def _unescape(code: str) -> str:
    if code.startswith("u"):
        return chr(int(code[1:], 16))
    return {"n": "\n", "t": "\t"}.get(code, code)


def sentences(text: str) -> Iterator[Sentence]:
    header = re.match(r"\ufeff?\s*# ?tandem-steps (\d{1,9})\b", text, re.IGNORECASE)
    if header and int(header[1]) > STEPS_VERSION:
        raise UsageError(f"Line 1: these steps are of version {header[1]} and need a later Tandem. Upgrade it.")
    begun = False
    for number, line in enumerate(LINE_BREAK.split(text)[::2], 1):
        if len(line) > MAX_LINE:
            raise UsageError(f"Line {number} is longer than the limit of {MAX_LINE:,} characters.")
        if control := re.search(r"[\x00-\x08\x0e-\x19\x1b]", line):
            raise UsageError(f"Line {number} contains the control character {control[0]!r}.")
        if START_LINE.match(line):
            if begun:
                raise UsageError(f"Line {number}: a start line stands once, before the first step. Use `open` here.")
            begun = True
            continue
        atoms: list[str] = []
        for part in _split(line.rstrip("\x1a"), number, atoms):
            if len(part) > MAX_UNQUOTED_CHARACTERS:
                raise UsageError(
                    f"Line {number}: a step has over {MAX_UNQUOTED_CHARACTERS:,} characters outside quotes."
                )
            for words in _NEXT_STEP.split(_tidy(part)):
                if words := words.strip():
                    begun = True
                    sentence = Sentence(number, "", words, tuple(atoms))
                    yield Sentence(number, sentence.written(words), words, sentence.atoms)


def _split(line: str, number: int, atoms: list[str]) -> Iterator[str]:
    words = ""
    position = 0
    for token in _TOKEN.finditer(line):
        words += line[position : token.start()]
        position = token.end()
        if token["hash"]:
            if _is_comment(words.translate(_INVISIBLE), line[position:]):
                position = len(line)
                break
            words += token[0]
        elif token["unclosed"]:
            raise UsageError(f"Line {number}: {token[0]} is never closed: {line.strip()[:200]}")
        elif token["end"]:
            yield words
            words = ""
        else:
            words += f"\x00{len(atoms)}" + ("\x02" if token["quoted"] else "\x01")
            atoms.append(token[0])
    yield words + line[position:]


def _is_comment(before: str, after: str) -> bool:
    """`Order #1042` and `click #general` are not comments."""
    if not before.strip() or before.rstrip().endswith("\x02"):
        return True
    if not before[-1].isspace():
        return False
    set_apart = before[-2:].isspace()
    if after[:1].strip():  # The hash touches a word, as a channel's name does.
        return set_apart and not after[0].isdigit() and len(before.split()) > 1
    return set_apart or not _NUMBER_AFTER_HASH.fullmatch(after)


def _tidy(words: str) -> str:
    """A step without its numbering, its fillers, its full stop and odd spacing."""
    words = re.sub(r"^\s*[①-⑳\uf0b7\uf0a7]", "", words.translate(_INVISIBLE))
    # Full-width forms become plain ones. The rest of NFKC would change text, such as m² into m2.
    words = re.sub(r"[\uff01-\uff5e]", lambda found: unicodedata.normalize("NFKC", found[0]), words)
    words = " ".join(words.split())
    if numbering := _NUMBERING.match(words):
        words = words[numbering.end() :]
    words = _FILLERS.sub("", words)
    return _FULL_STOP.sub("", words) if re.search(r"\w|\x00", words) else ""
