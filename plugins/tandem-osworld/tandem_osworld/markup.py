"""Parses OSWorld's XML, within stated limits."""

import re
from collections.abc import Iterator
from functools import lru_cache
from xml.parsers import expat

from attrs import define, field

from tandem_core.protocol import Bounds

MAX_BYTES = 50_000_000
MAX_ELEMENTS = 200_000
MAX_DEPTH = 200
_ROOTS = ("desktop-frame", "desktop", "application", "frame", "window", "dialog")
_PAIR = re.compile(r"\s*[(\[]?\s*(-?\d{1,10})(?:\.\d*)?\s*,\s*(-?\d{1,10})(?:\.\d*)?\s*[)\]]?\s*")
_SPACE = re.compile(r"https://accessibility\.\w+\.example\.org/ns/(\w+)|uri:deskat:(\w+)\..*")
_SPELLINGS = {"statusbar": "status-bar", "edit": "entry", "checkbox": "check-box", "radiobutton": "radio-button"}


class BadTree(ValueError):
    """Its message completes a sentence that begins with the tree's name."""


@define(eq=False)
class Tag:
    role: str
    name: str = ""
    text: str = ""
    value: str | None = None
    states: frozenset[str] = frozenset()
    attributes: dict[str, str] = field(factory=dict)
    bounds: Bounds | None = None
    """None for what does not show."""
    children: "list[Tag]" = field(factory=list)

    def walk(self) -> "Iterator[Tag]":
        stack = [self]
        while stack:
            element = stack.pop()
            yield element
            stack += reversed(element.children)


@lru_cache(maxsize=4096)
def _attribute(name: str) -> tuple[str, str]:
    """Its namespace's last word and its own name. Prefixes vary between dumps, so only the URI counts."""
    uri, _, local = name.rpartition(" ")
    known = _SPACE.fullmatch(uri)
    space = known[1] or known[2] if known else uri
    return space, local.replace("_", "-") if space == "state" else local


def _tag(tag: str, given: dict[str, str]) -> Tag:
    role = tag.rpartition(" ")[2]
    states = []
    place = {}
    element = Tag(_SPELLINGS.get(role, role), given.get("name", ""))
    for key, value in given.items():
        space, name = _attribute(key)
        if space == "state" and value.lower() == "true":
            states.append(name)
        elif space == "component":
            place[name] = _PAIR.fullmatch(value)
        elif space == "attributes":
            element.attributes[name] = value
        elif (space, name) == ("value", "value"):
            element.value = value.removesuffix(".0")
    element.states = frozenset(states)
    corner = place.get("screencoord")
    size = place.get("size")
    if corner and size:
        box = Bounds(int(corner[1]), int(corner[2]), int(size[1]), int(size[2]))
        element.bounds = box if box.width > 0 and box.height > 0 and min(box.x, box.y) > -1_000_000 else None
    return element


def parse(xml: str | bytes) -> Tag:
    if len(xml) > MAX_BYTES:
        raise BadTree(f"is larger than the limit of {MAX_BYTES:,} bytes")
    stack = [Tag("")]
    count = 0
    texts: list[list[str]] = [[]]

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal count
        count = count + 1
        if count > MAX_ELEMENTS:
            raise BadTree(f"has more than the limit of {MAX_ELEMENTS:,} elements")
        if len(stack) > MAX_DEPTH:
            raise BadTree(f"is nested deeper than the limit of {MAX_DEPTH}")
        element = _tag(tag, attributes)
        if count == 1 and element.role not in _ROOTS:
            raise BadTree(f"is not an OSWorld tree: it begins with <{element.role:.40}>, not <desktop-frame>")
        stack[-1].children.append(element)
        stack.append(element)
        texts.append([])

    def end(_: str) -> None:
        element = stack.pop()
        text = "".join(texts.pop())
        element.text = text.strip() if element.children else text  # The rest is the indentation of a tidied file.

    def refuse(*_: object) -> None:
        raise BadTree("has a DOCTYPE, which no OSWorld tree has")

    parser = expat.ParserCreate(namespace_separator=" ")
    parser.buffer_text = True
    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.StartDoctypeDeclHandler = refuse
    parser.CharacterDataHandler = lambda text: texts[-1].append(text)
    try:
        parser.Parse(xml.lstrip(), True)
    except BadTree:
        raise
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise BadTree(f"is not well-formed XML: {error}") from error
    return stack[0].children[0]
