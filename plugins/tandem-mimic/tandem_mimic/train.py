"""From rows to weights for the local ranker."""

from collections.abc import Iterator, Sequence
from typing import Any

from attrs import evolve

from tandem_core.convert import unstructure
from tandem_core.errors import UsageError
from tandem_mimic.fit import Example, averaged, blank, fit
from tandem_mimic.gates import quality
from tandem_mimic.reference import reference_rows
from tandem_mimic.rows import Row
from tandem_ranker import goal_features, step, step_features, weights
from tandem_ranker.learned import Learned
from tandem_ranker.ranker import by_rules
from tandem_ranker.vectors import DIMENSIONS
from tandem_ranker.weights import Network

WITHOUT_TARGET_EVERY = 4
MEMBERS = 4
"""Networks from different random starts are averaged, which steadies them on few rows."""


def _place(row: Row) -> int | None:
    return next((index for index, choice in enumerate(row.candidates) if choice.id == row.answer), None)


def goal_examples(rows: Sequence[Row]) -> list[Example]:
    usable = (row for row in rows if row.answer is not None and row.goal.strip() and len(row.candidates) > 1)
    seen = ((goal_features.features(row.request()), _place(row)) for row in usable)
    return [Example(features, right, situation) for (features, situation), right in seen]


def step_examples(rows: Sequence[Row], learned: Learned) -> Iterator[Example]:
    """The steps that rules leave to the network. Some are asked again without their target, to teach abstaining."""
    asked = set()
    for number, row in enumerate(rows):
        if not row.subgoal.strip() or (row.answer is None and row.mapping not in (None, "no_target")):
            continue
        label = next((choice.label for choice in row.candidates if choice.id == row.answer), "")
        absent = [row.without_target(), evolve(row.without_target(), subgoal=label)]
        absent *= bool(label) and number % WITHOUT_TARGET_EVERY == 0
        for variant in (each for each in (row, *absent) if (each.subgoal, each.candidates) not in asked):
            asked.add((variant.subgoal, variant.candidates))
            request = variant.request()
            queries = step.readings(request)
            if not request.candidates or any(step.equal(queries, request.candidates)):
                continue
            found = step.matches(queries, request.candidates)
            near = step_features.nearness(found)
            if not by_rules(request.candidates, found) and (chosen := step_features.contenders(found, near)):
                right = chosen.index(place) if (place := _place(variant)) in chosen else None
                yield Example(step_features.features(found, near, chosen, learned.encoder.embed), right)


def fit_step(examples: Sequence[Example], start: Network | None) -> Network:
    if start:
        return fit(start, examples, may_abstain=True, pull=10 / (len(examples) + 1), anchored=True)
    starts = (blank(step_features.NAMES, 16, seed) for seed in range(MEMBERS))
    return averaged([fit(each, examples, may_abstain=True, pull=0.0003, anchored=False, steps=2000) for each in starts])


def fit_goal(examples: Sequence[Example], start: Network | None) -> Network:
    if start:
        return fit(start, examples, may_abstain=False, pull=10 / (len(examples) + 1), anchored=True)
    starts = (blank(goal_features.NAMES, 16, seed, (DIMENSIONS, goal_features.SITUATION)) for seed in range(MEMBERS))
    return averaged([fit(each, examples, may_abstain=False, pull=0.001, anchored=False, steps=1000) for each in starts])


def train(rows: Sequence[Row], learned: Learned, from_scratch: bool = False) -> dict[str, Any]:
    """The contents of a weights file. Unless `from_scratch`, the shipped weights are adjusted, not replaced."""
    for_steps = list(step_examples(rows, learned))
    for_goals = goal_examples(rows)
    if not (for_steps and for_goals) if from_scratch else not (for_steps or for_goals):
        needed = "a goal and an answer" + ", and steps in other words than their labels" * from_scratch
        raise UsageError(f"These rows have nothing to learn from. Training needs rows with {needed}.")
    if for_steps and not from_scratch:
        # Without these, a few dozen rows make the network forget much of what it knew.
        for_steps += step_examples(reference_rows("rehearsal"), learned)
    starts = (None, None) if from_scratch else learned.networks
    return {
        "format": weights.FORMAT,
        "version": weights.VERSION,
        "trained_on": unstructure(quality(rows)),
        "networks": {"step": fit_step(for_steps, starts[0]).stored(), "goal": fit_goal(for_goals, starts[1]).stored()},
    }
