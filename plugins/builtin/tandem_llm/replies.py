"""Reading a model's reply: the one JSON object in it, and that object's fields."""

import json
import re
from collections.abc import Collection
from typing import Any, NoReturn, TypeVar

__all__ = ["BadReply", "read_reply"]

T = TypeVar("T")
Reply = dict[str, Any]

MAX_REPLY_CHARS = 500_000
MAX_OPENINGS = 200
KINDS = {bool: "true or false", str: "a string", list: "a list", dict: "an object"}
_OPENING = re.compile(r"""\{\s*["']""")
_THINKING = re.compile(r"<(/?)(?:think|thinking|reasoning)>", re.IGNORECASE)


class BadReply(Exception):
    """A reply that cannot be used. The message is for the model, which is asked again."""


def _not_a_number(word: str) -> NoReturn:
    raise ValueError(f"{word} is not a JSON value")


def _unambiguous(pairs: list[tuple[str, Any]]) -> Reply:
    found = dict(pairs)
    for key, value in pairs:
        if value is not found[key] and value != found[key]:
            raise ValueError(f"{json.dumps(key[:40])} stands twice, with different values")
    return found


_DECODER = json.JSONDecoder(strict=False, parse_constant=_not_a_number, object_pairs_hook=_unambiguous)


def read_reply(text: str, keys: Collection[str]) -> Reply:
    """The object with any of `keys`, whether it stands alone, in a fence, in prose or after the model's thinking.

    Broken JSON is never mended, and of two objects neither is preferred: a guess could be a wrong click.
    """
    if len(text) > MAX_REPLY_CHARS:
        raise BadReply(f"It is longer than the limit of {MAX_REPLY_CHARS:,} characters.")
    found: list[Reply] = []
    problem = ""
    position = 0
    thinking = False
    for _ in range(MAX_OPENINGS):
        opening = _OPENING.search(text, position)
        # Tags are looked for between objects only, since a step may well type one.
        for tag in _THINKING.finditer(text, position, opening.start() if opening else len(text)):
            thinking = not tag[1]
            if tag[1]:
                found = []
                problem = ""
        if not opening:
            break
        try:
            value, position = _DECODER.raw_decode(text, opening.start())
            json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
        except (ValueError, RecursionError) as error:
            position = opening.end()
            if not thinking and not problem and any(key in text[opening.start() :] for key in keys):
                problem = f"It is not valid JSON: {getattr(error, 'msg', error)}. Escape quotes inside strings."
        else:
            if not thinking and not value.keys().isdisjoint(keys) and value not in found:
                found.append(value)
    else:
        raise BadReply("It holds too many JSON objects. Give one.")
    if problem or not found:
        raise BadReply(problem or f"It holds no JSON object with {' or '.join(map(json.dumps, keys))}.")
    if len(found) > 1:
        raise BadReply("It holds several different JSON objects. Give one.")
    return found[0]


def field(reply: Reply, key: str, default: T) -> T:
    """A field of the same type as `default`, which also stands in for null."""
    value = reply.get(key)
    if value is None:
        return default
    if not isinstance(value, type(default)):
        raise BadReply(f'"{key}" must be {KINDS[type(default)]}.')
    return value
