"""The rows behind the shipped ranker, from the files in `data`, whose README gives their formats.

Usage: python rows.py PART [GETTEXT CATALOGUE ...] > rows.jsonl   (PART is networks or test)
"""

import gettext
import gzip
import json
import random
import re
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from attrs import frozen
from rapidfuzz import fuzz, process

from tandem_ranker.text.spelling import letters

DATA = Path(__file__).with_name("data")
ACTIONS = {"input": "type_text", "textbox": "type_text", "searchbox": "type_text", "select": "select"}
NOUNS = {
    "button": "button icon option",
    "link": "link page button",
    "menuitem": "option menu",
    "tab": "tab",
    "textbox": "field box input",
    "combobox": "dropdown list",
    "checkbox": "checkbox option toggle",
    "switch": "switch toggle setting",
}
Part = Literal["encoder", "networks", "test"]
Element = tuple[str, str]


@frozen
class Screen:
    name: str
    elements: list[Element]
    steps: list[tuple[str, int | None]]
    """Words, and the element that they mean, if it is there."""

    @property
    def texts(self) -> list[str]:
        return [label for _, label in self.elements] + [words for words, _ in self.steps]


def part_of(path: Path, name: str) -> Part:
    """The step network learns how far to trust the encoder, so it needs screens that the encoder has not seen."""
    lot = zlib.crc32((name if name.startswith("words/") else name.partition("/")[0]).encode())
    if path.parent.name == "held-out":
        return "test"
    if path.parent.name == "real":
        return "test" if lot % 10 < 3 else "networks" if lot % 10 < 7 else "encoder"
    return "networks" if lot % 20 < 3 else "encoder"


def _lines(path: Path) -> list[str]:
    return list(filter(None, gzip.decompress(path.read_bytes()).decode().splitlines()))


def sections(pattern: str) -> Iterator[tuple[Path, str, list[str]]]:
    for path in sorted(DATA.glob(pattern)):
        for section in re.split(r"(?m)^## ", "\n".join(_lines(path)))[1:]:
            name, *lines = section.splitlines()
            yield path, name, lines


def _screen(name: str, lines: list[str]) -> Screen:
    elements = []
    steps = []
    for line in lines:
        line, _, others = line.partition(" ! ")
        element, _, meant = line.partition(" < ")
        answer = None if element == "none" else len(elements)
        if answer is not None:
            role, _, label = element.partition(": ")
            elements.append((role, label))
        steps += [(words, answer) for words in meant.split("; ") if words]
        steps += [(words, None) for words in others.split("; ") if words]
    return Screen(name, elements, steps)


def screens(part: Part, pattern: str = "*/*") -> list[Screen]:
    found = sections(f"{pattern}.steps.gz")
    return [s for path, name, lines in found if part_of(path, name) == part and (s := _screen(name, lines)).steps]


def row(group: str, elements: list[Element], answer: int | None, **more: object) -> dict:
    return {
        "group": group.partition("/")[0],
        "goal": "",
        "candidates": [{"id": str(i), "role": role, "label": label} for i, (role, label) in enumerate(elements)],
        "action": "no_target" if answer is None else ACTIONS.get(elements[answer][0], "click"),
        "answer": None if answer is None else str(answer),
        "labelled_by": "model",
        **more,
    }


def reworded(screen: Screen, chance: random.Random) -> Iterator[tuple[str, int | None, str]]:
    """The steps, some short ones with the kind of control added, and each with the role of the element it is about."""
    role = "link"
    for words, answer in screen.steps:
        role = role if answer is None else screen.elements[answer][0]
        named = words.isascii() and len(words.split()) < 3 and role in NOUNS and chance.random() < 0.1
        yield f"the {words} {chance.choice(NOUNS[role].split())}" if named else words, answer, role


def step_rows(screen: Screen, varied: bool = False) -> Iterator[dict]:
    """Half of the short names for a field are put as typing steps, and so are the look-alikes that follow them."""
    chance = random.Random(screen.name)
    for (as_written, _), (words, answer, role) in zip(screen.steps, reworded(screen, chance), strict=True):
        words = words if varied else as_written
        typed = ACTIONS.get(role) == "type_text" and len(words.split()) < 4 and chance.random() < 0.5
        yield row(screen.name, screen.elements, answer, subgoal=f'type "x" into {words}' if typed else words)


def with_clutter(elements: list[Element], chance: random.Random) -> list[Element]:
    """Real pages also offer containers, named by all the text in them, and things without a name."""
    elements = list(elements)
    for place in sorted(chance.sample(range(len(elements)), chance.randrange(10)), reverse=True):
        inside = [label for _, label in elements[place : place + chance.choice((0, 3, 5, 8))]]
        elements.insert(place, (chance.choice(("div", "li", "link")), " ".join(inside)[:150]))
    return elements


def _roughened(elements: list[Element], target: int, style: float, chance: random.Random) -> tuple[list[Element], int]:
    """Real pages build many controls from plain tags, and some collections list a sample of them, in any order."""
    elements = [("div" if r not in ACTIONS and chance.random() < 0.2 else r, label) for r, label in elements]
    wanted = elements[target]
    if len(elements) > 25:
        elements = with_clutter(elements, chance)
        elements = [each for each in elements if each is wanted or not 0.15 < style < 0.45 or chance.random() < 0.6]
    if style < 0.3:
        chance.shuffle(elements)
    return elements, next(index for index, each in enumerate(elements) if each is wanted)


def task_rows(name: str, lines: list[str], roughen: bool) -> Iterator[dict]:
    pages = {}
    chance = random.Random(name)
    for line in (line for line in lines if line.startswith("@")):
        page, _, listed = line[1:].partition(" ")
        parts = (part.split(": ", 1) for part in listed.split(" ;; ") if part)
        pages[page] = [(role, label) for role, labels in parts for label in labels.split(" | ")]
    tasks = [line for line in lines if not line.startswith("@")]
    for goal, path in zip(tasks[::2], tasks[1::2], strict=True):
        history = []
        showing = []
        style = chance.random()
        for step in path.split(" > "):
            if moved := re.fullmatch(r"([a-z0-9+]+)/(.+)", step):
                showing = moved[1].split("+")
                step = moved[2]
            elements = pages["all"] + [element for page in showing for element in pages[page]]
            answer = max(index for index, (_, label) in enumerate(elements) if label == step)
            shown = _roughened(elements, answer, style, chance) if roughen else (elements, answer)
            made = row(name, *shown, goal=goal.removeprefix("? "), history=list(history))
            yield made
            history.append({"action": made["action"], "label": step})


def goal_rows(part: Part, pattern: str = "*/*") -> Iterator[dict]:
    """The encoder learns from no task, so the networks have all that are not held out."""

    def wanted(path: Path, name: str) -> bool:
        return (part_of(path, name) == "test") == (part == "test")

    for path, name, lines in sections(f"{pattern}.tasks.gz"):
        if wanted(path, name):
            yield from task_rows(name, lines, roughen=part != "test")
    for path in sorted(DATA.glob(f"{pattern}.jsonl.gz")):
        yield from (each for each in map(json.loads, _lines(path)) if wanted(path, each["group"]))


def app_labels(app: str) -> list[tuple[str, str]]:
    """An installed app's short labels in English, with their Chinese. Neither side has a label twice."""
    with Path(f"/usr/share/locale/zh_CN/LC_MESSAGES/{app}.mo").open("rb") as file:
        catalogue = gettext.GNUTranslations(file)._catalog
    pairs = {
        letters(english): (english.replace("_", "").strip(".…"), re.sub(r"\(_.\)|[.…_]", "", chinese))
        for english, chinese in catalogue.items()
        if isinstance(english, str) and re.fullmatch(r"_?[A-Z][A-Za-z_]*( [A-Za-z_]+){0,3}[.…]*", english)
    }
    unique = {letters(english): (english, chinese) for english, chinese in pairs.values()}
    return list({chinese: (english, chinese) for english, chinese in unique.values()}.values())


def among_look_alikes(group: str, labels: list[str], target: str, words: str, present: bool = True) -> dict:
    """A screen of the 30 labels that are spelled most like the target."""
    near = process.extract(target, [label for label in labels if label != target], scorer=fuzz.ratio, limit=30)
    others = [label for label, _, _ in near]
    shown = sorted([target, *others] if present else others)
    return row(group, [("button", label) for label in shown], shown.index(target) if present else None, subgoal=words)


def app_rows(app: str) -> Iterator[dict]:
    """Each label is asked for among the others: two labels of one app seldom mean the same."""
    for labels in map(list, zip(*app_labels(app), strict=True)):
        yield from (among_look_alikes(app, labels, label, label, present=False) for label in labels)


def rows(part: Part) -> Iterator[dict]:
    yield from (each for screen in screens(part) for each in step_rows(screen, varied=part != "test"))
    yield from goal_rows(part)


if __name__ == "__main__":
    for made in (rows(sys.argv[1]), *map(app_rows, sys.argv[2:])):
        sys.stdout.writelines(json.dumps(each) + "\n" for each in made)
