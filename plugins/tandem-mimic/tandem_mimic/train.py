"""From rows to weights for the local ranker."""

from collections.abc import Iterator, Sequence
from typing import Any

from attrs import evolve

from tandem_core.convert import unstructure
from tandem_core.errors import UsageError
from tandem_mimic.gates import quality
from tandem_mimic.reference import reference_rows
from tandem_mimic.rows import Row
from tandem_ranker import training
from tandem_ranker.ranker import LocalRanker
from tandem_ranker.training import Example

WITHOUT_TARGET_EVERY = 4


def train(rows: Sequence[Row], ranker: LocalRanker, from_scratch: bool = False) -> dict[str, Any]:
    """The contents of a weights file. Unless `from_scratch`, the ranker's weights are adjusted, not replaced."""
    steps = step_examples(rows, ranker)
    goals = goal_examples(rows)
    nothing_to_learn = "These rows have nothing to learn from. Training needs rows with a goal and an answer"
    if from_scratch and not (steps and goals):
        raise UsageError(f"{nothing_to_learn}, and steps in other words than their labels.")
    if not steps and not goals:
        raise UsageError(f"{nothing_to_learn}.")
    if steps and not from_scratch:
        # Without these, a few dozen rows make the network forget much of what it knew.
        steps += step_examples(reference_rows("rehearsal"), ranker)
    weights = training.train(steps, goals, start=None if from_scratch else ranker.weights)
    return weights.to_json(trained_on=unstructure(quality(rows)))


def goal_examples(rows: Sequence[Row]) -> list[Example]:
    return [
        training.goal_example(row.request(), row.answer_index)
        for row in rows
        if row.answer_index is not None and row.goal.strip() and len(row.candidates) > 1
    ]


def step_examples(rows: Sequence[Row], ranker: LocalRanker) -> list[Example]:
    """The steps that rules leave to the network. A step counts once on each screen."""
    distinct: dict[object, Row] = {}
    for row in _with_absent_targets(rows):
        distinct.setdefault((row.subgoal, row.candidates), row)
    examples = (training.step_example(ranker, row.request(), row.answer_index) for row in distinct.values())
    return [example for example in examples if example]


def _with_absent_targets(rows: Sequence[Row]) -> Iterator[Row]:
    """The rows that have a step. To teach abstaining, some are asked twice more without their target."""
    for number, row in enumerate(rows):
        if not row.subgoal.strip() or not row.is_labelled:
            continue
        yield row
        label = "" if row.answer_index is None else row.candidates[row.answer_index].label
        if label and number % WITHOUT_TARGET_EVERY == 0:
            yield row.without_target()
            yield evolve(row.without_target(), subgoal=label)
