"""The local ranker on screens that it was not trained on: how often it is right, and how fast.

Usage: python tests/bench/bench_ranker.py [ROWS.jsonl ...]   (rows to cross-validate on, a group at a time)
       python tests/bench/bench_ranker.py --development      (the screens to choose thresholds on)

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

from tandem_actions.screen import roles
from tandem_core import config
from tandem_core.binding import Binder
from tandem_core.decision import Attempt, Ranking
from tandem_core.pipeline import Pipeline
from tandem_core.plan import Step
from tandem_core.protocol import Bounds, View
from tandem_core.screen import Screen
from tandem_core.stages import Situation
from tandem_core.task import Task
from tandem_mimic.evaluate import evaluate, judge, summarise
from tandem_mimic.rows import Choice, Row, parse_row, read_rows
from tandem_mimic.train import goal_examples
from tandem_ranker.plugin import LocalOptions
from tandem_ranker.ranker import LocalRanker
from tandem_ranker.text.spelling import is_han, split
from tandem_ranker.training import train
from tandem_steps.targets import parse_target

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
    shipped = LocalRanker(LocalOptions())
    for name in examples:
        others = [example for other in examples if other != name for example in examples[other] * 2]
        trained = train([], recipe + others, start=None)
        ranker = shipped.with_weights(evolve(shipped.weights, goal=trained.goal))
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
    pages = list(page_rows())
    tasks = parsed(RECIPE["goal_rows"]("test"))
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


def step_for(row):
    """The step that a person would write for the row, with the verb that suits its target."""
    role = next((choice.role for choice in row.candidates if choice.id == row.answer), "")
    words = row.subgoal.removeprefix('type "x" into ')
    if words != row.subgoal or role in ("textbox", "searchbox", "spinbutton"):
        return Step("type", f'type "x" into {words}', parse_target(words), template="x")
    verb = "check" if role in roles.TOGGLES else "click"
    return Step(verb, f"{verb} {words}", parse_target(words))


def bind(pipeline, step, row):
    """What a session makes of the step on the row's screen: the attempt, or None for a refusal, and the screen."""
    targets = [choice.candidate().target for choice in row.candidates]
    nodes = tuple(evolve(node, bounds=Bounds(0, 30 * line, 200, 20)) for line, node in enumerate(targets))
    # A collection lists only what can be operated.
    nodes = tuple(node if roles.operable(node) else evolve(node, states=("clickable",)) for node in nodes)
    screen = Screen(View(nodes), nodes, nodes)
    bound = Binder(pipeline).bind(Situation(Task(step.source), None, screen), Attempt(1, step))
    return (bound if isinstance(bound, Attempt) else None), screen


def in_a_session(sets):
    """The ranker behind the session's own rules, which decide what a guess may be used for."""
    pipeline = Pipeline(config.load(), only=("candidates", "focus", "ranker"))
    print(f"\n{'In a session':<34}{'rows':>5}{'acts':>8}{'right':>8}{'guesses':>9}{'that write':>12}")

    def report(name, steps, rows):
        results = [(*bind(pipeline, step, row), row) for step, row in zip(steps, rows, strict=True)]
        acted = [(attempt, screen, row) for attempt, screen, row in results if attempt]
        right = sum(attempt.target.id == row.answer for attempt, _, row in acted)
        guesses = [(attempt, screen) for attempt, screen, _ in acted if attempt.ranked]
        writing = sum(
            attempt.step.definition.writes_through(attempt.step, attempt.target, screen) for attempt, screen in guesses
        )
        precision = percent(right / len(acted) if acted and rows[0].answer else None)
        figures = f"{percent(len(acted) / len(rows)):>8}{precision:>8}{len(guesses) / len(rows):>9.2%}{writing:>12}"
        print(f"{name:<34}{len(rows):>5}{figures}")

    for name, rows in sets.items():
        # With its target removed, a step is still the one that was written for that target.
        written_for = sets[name.removesuffix(", target removed")]
        report(name, list(map(step_for, written_for)), rows)


def step_sets(part):
    sets = {}
    for name, files in STEPS.items():
        steps = parsed(row for each in RECIPE["screens"](part, files) for row in RECIPE["step_rows"](each))
        present = sets[name] = [row for row in steps if row.answer]
        sets[f"{name}, target removed"] = list(map(Row.without_target, present))
        sets[f"{name}, no such target"] = [row for row in steps if not row.answer]
    return {name: rows for name, rows in sets.items() if rows}


def main():
    if sys.argv[1:] == ["--development"]:
        in_a_session(step_sets("networks"))
        return
    local = LocalRanker(LocalOptions()).rank
    time_it(local)  # First, while the labels are new.
    sets = step_sets("test") | {f"desktop: {name}": rows for name, rows in real_rows().items()}
    in_a_session(sets)
    print(
        f"\n{'The ranker alone':<34}{'rows':>5}{'acts':>8}{'right':>8}{'top-1':>8}   | overlap:{'acts':>7}{'right':>8}"
    )
    for name, rows in sets.items():
        ours = evaluate(local, rows)
        peer = evaluate(overlap, rows)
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
