"""Whether a text is a person's name.

It matters because Carol is short for Carol Smith, while Apple is not short for Apple Bank.
A name that is not recognised only has to be written in full.
"""

import re
from functools import cache
from pathlib import Path

from tandem_actions.words.text import key

MAX_NAME = 60
MAX_UNQUOTED_CHARACTERS = 4

_TITLES = ("dr", "mr", "mrs", "ms", "miss", "prof")
_PARTICLES = ("van", "von", "der", "den", "de", "del", "da", "di", "la", "le", "bin", "al")
_NOT_A_SURNAME = re.compile(
    r"(?i)\b(?:inc|ltd|llc|plc|gmbh|co|corp|company|group|holdings|bank|foundation|trust|partners|sons|labs?|systems"
    r"|services|consulting|industries|university|college|school|hospital|hotel|street|road|station|park|team|project"
    r"|test|copy|backup|old|new)\b|['’]s\b"
)
_CHINESE_NAME = re.compile(
    "[王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘蒋蔡余杜叶程苏魏吕丁沈姚卢姜崔钟谭陆汪范"
    "廖贾夏韦邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵钱严戴莫孔汤][\u4e00-\u9fff]{1,2}"
)


@cache
def _given_names() -> frozenset[str]:
    _, *lines = Path(__file__).with_name("given_names.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(name for line in lines for name in line.split())


def is_given_name(word: str) -> bool:
    return key(word.partition("-")[0]) in _given_names()


def _words(text: str) -> list[str]:
    """The given name first, also for `Smith, Carol`, and without a title."""
    surname, comma, rest = text.partition(", ")
    words = [*rest.split(), surname] if comma else text.split()
    return words[1:] if words and key(words[0]) in _TITLES else words


def is_person(text: str) -> bool:
    """`Carol`, `Carol Smith`, `Smith, Carol` or 张伟."""
    if len(text) > MAX_NAME or _NOT_A_SURNAME.search(text):
        return False
    if _CHINESE_NAME.fullmatch(text):
        return True
    words = _words(text)
    if not 0 < len(words) <= MAX_UNQUOTED_CHARACTERS or not is_given_name(words[0]):
        return False
    spelled_as_names = all(re.fullmatch(r"[^\W\d_]+(?:['’-][^\W\d_]+)*\.?", word) for word in words)
    return spelled_as_names and all(word[0].isupper() or word in _PARTICLES for word in words[1:])


def is_short_for(name: str, text: str) -> bool:
    """Whether `name` is the given name or the surname of the person called `text`."""
    words = _words(text)
    if len(words) < 2 or not is_person(text):
        return False
    if key(name) == key(words[0]):
        return True
    return key(name) == key(words[-1]) and not is_given_name(name)  # Ann is not Mary Ann.
