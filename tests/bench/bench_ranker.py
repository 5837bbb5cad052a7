"""The local ranker on screens that it was not trained on: how often it is right, and how fast.

Usage: python tests/bench/bench_ranker.py [ROWS.jsonl ...]   (rows to cross-validate on, a group at a time)

The peer is word overlap. The sites are the recipe's held-out part. Two more sets come from installed software: the
labels of apps with their Chinese translations (Debian: thunar, mousepad, gnome-text-editor), and the links of Python's
documentation (python3.11-doc).
"""

import html
import random
import re
import runpy
import sys
from pathlib import Path

from attrs import evolve

from tandem_core.decision import Ranking
from tandem_local.learned import Learned
from tandem_local.plugin import LocalOptions
from tandem_local.ranker import LocalRanker
from tandem_local.spelling import is_han, split
from tandem_mimic.evaluate import evaluate, judge, summarise
from tandem_mimic.rows import Choice, Row, parse_row, read_rows
from tandem_mimic.train import fit_goal, goal_examples

RECIPE = runpy.run_path(str(Path(__file__).parents[2] / "plugins/tandem-mimic/recipe/rows.py"))
STEPS = {"ordinary": "real/ordinary", "far-fetched": "real/[ap]*", "invented screens": "held-out/*"}
APPS = ("thunar", "mousepad", "gnome-text-editor")
DOCS = Path("/usr/share/doc/python3.11/html/library")
chance = random.Random(0)


def overlap(request):
    wanted = set(split(request.subgoal or request.goal))
    labels = [set(split(candidate.target.name)) for candidate in request.candidates]
    scores = [len(wanted & label) / (len(label) + 1) for label in labels]
    return Ranking.from_scores(request.candidates, scores, "" if any(scores) else "no shared word")


def parsed(rows):
    return [parse_row(data, "recipe") for data in rows]


def screen(labels, target, words):
    return parse_row(RECIPE["among_look_alikes"]("app", labels, target, words), "app")


def slip(label):
    word = max(label.split(), key=len)
    at = chance.randrange(1, len(word) - 1)
    forms = (
        word[:at] + word[at + 1 :],
        word[:at] + word[at + 1] + word[at] + word[at + 2 :],
        word[:at] + word[at - 1 :],
    )
    return label.replace(word, chance.choice(forms), 1)


def real_rows():
    sets = {"typos": [], "English, removed": [], "Chinese, removed": [], "Chinese for English": []}
    for pairs in map(RECIPE["app_labels"], APPS):
        english, chinese = ([pair[side] for pair in pairs] for side in (0, 1))
        for one, other in chance.sample(pairs, min(len(pairs), 100)):
            sets["English, removed"].append(screen(english, one, one).without_target())
            sets["Chinese, removed"].append(screen(chinese, other, other).without_target())
            sets["Chinese for English"].append(screen(english, one, other))
            if max(map(len, one.split())) > 4:
                sets["typos"].append(screen(english, one, slip(one)))
    return sets


def page_rows():
    """100 links of a real page. Most labels are new to the ranker each time."""
    for page in sorted(DOCS.glob("*.html")):
        links = re.findall(r"<a [^>]*>(.*?)</a>", page.read_text(encoding="utf-8"))
        labels = list(dict.fromkeys(html.unescape(re.sub("<.*?>", "", link)) for link in links))[:100]
        if len(labels) == 100:
            yield Row("", tuple(Choice(str(i), "link", label) for i, label in enumerate(labels)), "click")


def leaving_each_group_out(rows):
    """Each group is scored by a goal network that was trained on the other groups and the recipe's tasks."""
    recipe = goal_examples(parsed(RECIPE["goal_rows"]("networks")))
    examples = {name: goal_examples([r for r in rows if r.group == name]) for name in sorted({r.group for r in rows})}
    for name in examples:
        network = fit_goal(recipe + [e for other in examples if other != name for e in examples[other] * 2], None)
        ranker = LocalRanker(LocalOptions(), learned=Learned(networks=(Learned().networks[0], network)))
        yield from (judge(ranker.rank, row) for row in rows if row.group == name)


def is_english(row):
    return not any(map(is_han, row.goal))


def percent(share):
    return "-" if share is None else f"{share:.1%}"


def site_rows():
    """One step a real screen, filled up to 100 candidates from the next screens."""
    screens = iter(RECIPE["screens"]("test", "real/ordinary"))
    for first in screens:
        elements = list(first.elements)
        while len(elements) < 100 and (other := next(screens, None)):
            elements += other.elements
        choices = tuple(Choice(str(i), *element) for i, element in enumerate(elements[:100]))
        yield Row("", choices, "click", subgoal=chance.choice(first.steps)[0])


def time_it(local):
    print(f"{'Milliseconds, 100 candidates':<34}{'rows':>5}{'median':>8}{'p95':>8}")
    pages, tasks = list(page_rows()), parsed(RECIPE["goal_rows"]("test"))
    about = ((row, " ".join(chance.choice(row.candidates).label.split()[-3:])) for row in pages[::2])
    asked = {
        "step, sites": list(site_rows()),
        "step, Python's docs": [evolve(row, subgoal=f"open the part about {words}") for row, words in about],
        "goal": [evolve(row, goal=(task := chance.choice(tasks)).goal, history=task.history) for row in pages[1::2]],
    }
    judge(local, Row("", (Choice("1", "textbox", "Expected salary"),), "click", subgoal="salary expectation"))
    for name, rows in asked.items():
        for state in ("new", "seen before"):
            latency = evaluate(local, rows)["latency_ms"]
            print(f"{name + ', ' + state:<34}{len(rows):>5}{latency['median']:>8.1f}{latency['p95']:>8.1f}")


def main():
    local = LocalRanker(LocalOptions()).rank
    time_it(local)  # First, while the labels are new.
    sets = {}
    for name, files in STEPS.items():
        steps = parsed(row for each in RECIPE["screens"]("test", files) for row in RECIPE["step_rows"](each))
        present = sets[name] = [row for row in steps if row.answer]
        sets[f"{name}, target removed"] = list(map(Row.without_target, present))
        sets[f"{name}, no such target"] = [row for row in steps if not row.answer]
    sets |= {f"desktop: {name}": rows for name, rows in real_rows().items()}
    print(f"\n{'One step':<34}{'rows':>5}{'acts':>8}{'right':>8}{'top-1':>8}   | overlap:{'acts':>7}{'right':>8}")
    for name, rows in sets.items():
        ours, peer = evaluate(local, rows), evaluate(overlap, rows)
        acts = "coverage" if rows[0].answer else "acted_without_target_rate"
        right = [percent(report["precision"] if rows[0].answer else None) for report in (ours, peer)]
        figures = f"{percent(ours[acts]):>8}{right[0]:>8}{percent(ours['top1']):>8}"
        print(f"{name:<34}{len(rows):>5}{figures}   |{percent(peer[acts]):>16}{right[1]:>8}")

    print(f"\n{'Goal and history':<34}{'rows':>5}{'top-1':>8}{'top-3':>8}   | overlap:{'top-1':>7}")
    tasks = parsed(RECIPE["goal_rows"]("test"))
    languages = {"real sites, English": True, "real sites, Chinese": False}
    by_language = {name: [row for row in tasks if is_english(row) == wanted] for name, wanted in languages.items()}
    scored = [(name, rows, evaluate(local, rows)) for name, rows in by_language.items()]
    for path in map(Path, sys.argv[1:]):
        rows = read_rows([path])
        scored.append((f"{path.name}, by group", rows, summarise(list(leaving_each_group_out(rows)))))
    for name, rows, ours in scored:
        figures = f"{percent(ours['top1']):>8}{percent(ours['top3']):>8}"
        print(f"{name:<34}{len(rows):>5}{figures}   |{percent(evaluate(overlap, rows)['top1']):>16}")


if __name__ == "__main__":
    main()
