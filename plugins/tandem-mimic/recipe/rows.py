"""Turn the model-labelled screens and tasks, and the labels of installed apps, into decision rows.

Usage: python rows.py steps.txt tasks.txt gtk30 ... > rows.jsonl   (a name without .txt is a gettext catalogue)
"""

import gettext
import json
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from rapidfuzz import fuzz, process

from tandem_local.spelling import letters

ACTIONS = {"input": "type_text", "textbox": "type_text", "searchbox": "type_text", "select": "select"}


def sections(path: Path) -> Iterator[tuple[str, list[str]]]:
    for section in re.split(r"(?m)^## ", path.read_text(encoding="utf-8"))[1:]:
        name, *lines = section.strip().splitlines()
        yield name, lines


def row(group: str, elements: list[tuple[str, str]], answer: int | None, **more: object) -> dict:
    return {
        "group": group,
        "goal": "",
        "candidates": [{"id": str(i), "role": role, "label": label} for i, (role, label) in enumerate(elements)],
        "action": "no_target" if answer is None else ACTIONS.get(elements[answer][0], "click"),
        "answer": None if answer is None else str(answer),
        "labelled_by": "model",
        **more,
    }


def step_rows(group: str, lines: list[str]) -> Iterator[dict]:
    entries = [line.rpartition(" < ")[::2] for line in lines]
    elements = [tuple(element.split(": ", 1)) for element, _ in entries if element != "none"]
    for index, (element, steps) in enumerate(entries):
        for words in steps.split("; "):
            typed = ACTIONS.get(element.partition(":")[0]) == "type_text"
            subgoal = f'type "x" into {words}' if typed else words
            yield row(group, elements, None if element == "none" else index, subgoal=subgoal)


def with_clutter(elements: list[tuple[str, str]], chance: random.Random) -> list[tuple[str, str]]:
    """Real pages also offer containers, named by all the text in them, and things without a name."""
    elements = list(elements)
    for place in sorted(chance.sample(range(len(elements)), chance.randrange(10)), reverse=True):
        inside = [label for _, label in elements[place : place + chance.choice((0, 3, 5, 8))]]
        elements.insert(place, (chance.choice(("div", "li", "link")), " ".join(inside)[:150]))
    return elements


def task_rows(group: str, lines: list[str]) -> Iterator[dict]:
    pages, chance = {}, random.Random(group)
    for line in (line for line in lines if line.startswith("@")):
        name, _, listed = line[1:].partition(" ")
        parts = (part.split(": ", 1) for part in listed.split(" ;; "))
        pages[name] = [(role, label) for role, labels in parts for label in labels.split(" | ")]
    tasks = [line for line in lines if not line.startswith("@")]
    for goal, path in zip(tasks[::2], tasks[1::2], strict=True):
        history, showing, shuffled = [], [], chance.random() < 0.3
        for step in path.split(" > "):
            if moved := re.fullmatch(r"([a-z0-9+]+)/(.+)", step):
                showing, step = moved[1].split("+"), moved[2]
            elements = pages["all"] + [element for page in showing for element in pages[page]]
            # Real pages build many controls from plain tags, and some collections list candidates in any order.
            elements = [("div" if r not in ACTIONS and chance.random() < 0.2 else r, label) for r, label in elements]
            target = next(element for element in reversed(elements) if element[1] == step)
            if len(elements) > 25:
                elements = with_clutter(elements, chance)
            if shuffled:
                chance.shuffle(elements)
            answer = max(index for index, element in enumerate(elements) if element == target)
            yield (made := row(group, elements, answer, goal=goal.removeprefix("? "), history=list(history)))
            history.append({"action": made["action"], "label": step})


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
    shown = sorted([target] * present + [label for label, _, _ in near])
    return row(group, [("button", label) for label in shown], shown.index(target) if present else None, subgoal=words)


def app_rows(app: str) -> Iterator[dict]:
    """Each label is asked for among the others: two labels of one app seldom mean the same."""
    for labels in map(list, zip(*app_labels(app), strict=True)):
        yield from (among_look_alikes(app, labels, label, label, present=False) for label in labels)


def rows(path: Path) -> Iterator[dict]:
    for group, lines in sections(path):
        yield from (task_rows if lines[0].startswith("@") else step_rows)(group, lines)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        made = rows(Path(name)) if name.endswith(".txt") else app_rows(name)
        sys.stdout.writelines(json.dumps(each) + "\n" for each in made)
