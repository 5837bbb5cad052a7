"""Saving blocks. A loop is kept with its condition, and never as the rows that it happened to find."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby

from attrs import frozen

from tandem_actions.words.text import mentions
from tandem_core.blocks import depths, outermost
from tandem_core.decision import Attempt
from tandem_core.plan import Step
from tandem_core.program import Program
from tandem_steps.render import render
from tandem_verbs.loops.where import Items
from tandem_workflow.variables import Variables
from tandem_workflow.wording import own_words


class NotReplayable(Exception):
    """No steps file would do again what the run has done. The message says why."""


@frozen
class Block:
    """One of a plan's outermost blocks, as it has run."""

    steps: Sequence[Step]
    attempts: Mapping[int, list[Attempt]]
    """By the step's place in the block."""

    @property
    def history(self) -> list[Attempt]:
        return sorted((past for attempts in self.attempts.values() for past in attempts), key=lambda past: past.number)

    @property
    def has_failed(self) -> bool:
        return not all(past.verdict and past.verdict.passed for past in self.history)

    @property
    def has_had_a_round(self) -> bool:
        return any(past.rounds for past in self.history)

    @property
    def writing(self) -> list[str]:
        return [step.source for step in self.steps if step.traits.may_write]


Part = Attempt | Block | str
"""A step that is in no block, a block, or something that the user should check."""


def parts_of(attempts: Sequence[Attempt], planned_at: Mapping[int, tuple[Program, int]]) -> list[Part]:
    """What a replay needs of a model's run. Raises NotReplayable."""
    parts: list[Part] = []
    stopped: Block | None = None
    for part in _grouped(attempts, planned_at):
        if isinstance(part, Attempt):
            parts += [] if stopped else [part]  # After a loop has stopped, it serves the item that was half done.
        elif part.has_failed and part.has_had_a_round:
            stopped = stopped or part
        elif part.has_failed:
            acted = [past for past in part.history if not past.first.step.block]
            lost = [f"the model gave up `{part.steps[0].source}`, so the next steps always run"] if acted else []
            parts += [] if stopped else [*lost, *acted]
        elif stopped and any(step.is_loop for step in part.steps):
            parts += ["the model corrected this loop as it went, and only its last form is here", part]
            stopped = None
        elif not stopped and not _repeats_a_loop(part, parts):
            parts.append(part)
    if stopped:
        raise NotReplayable(f"`{stopped.steps[0].source}` stopped midway, and the model did the rest without a loop")
    return parts


def _repeats_a_loop(block: Block, earlier: Sequence[Part]) -> bool:
    """In the run it has left out what the first one did. In a replay it would not."""
    loops = (part for part in earlier if isinstance(part, Block) and part.steps[0].source == block.steps[0].source)
    return block.steps[0].block == "each" and any(loop.writing == block.writing for loop in loops)


def _grouped(attempts: Sequence[Attempt], planned_at: Mapping[int, tuple[Program, int]]) -> Iterator[Attempt | Block]:
    starts = {program: _starts_of_blocks(program) for program in {program for program, _ in planned_at.values()}}

    def block_of(attempt: Attempt) -> tuple[Program, int] | None:
        program, place = planned_at.get(attempt.number, (None, 0))
        return (program, starts[program][place]) if program is not None and place in starts[program] else None

    for block, in_block in groupby(attempts, block_of):
        if block is None:
            yield from in_block
            continue
        program, start = block
        by_place = defaultdict(list)
        for attempt in in_block:
            by_place[planned_at[attempt.number][1] - start].append(attempt)
        yield Block(outermost(program.steps[start:])[0], dict(by_place))


def _starts_of_blocks(program: Program) -> dict[int, int]:
    """For the place of each step that is in a block, that of the outermost block's head."""
    starts: dict[int, int] = {}
    place = 0
    for group in outermost(program.steps):
        if group[0].block:
            starts |= dict.fromkeys(range(place, place + len(group)), place)
        place += len(group)
    return starts


def samples(part: Part) -> list[Attempt]:
    """The attempts that need words. Of a step in a loop, those are its first and its last that did something."""
    if not isinstance(part, Block):
        return [part] if isinstance(part, Attempt) else []
    ends = (_ends(attempts) for place, attempts in part.attempts.items() if not part.steps[place].block)
    return sorted((attempt for pair in ends for attempt in pair), key=lambda attempt: attempt.number)


def _ends(attempts: Sequence[Attempt]) -> list[Attempt]:
    done = [attempt for attempt in attempts if attempt.verdict and attempt.verdict.outcome != "skipped"]
    return done if len(done) <= 2 else [done[0], done[-1]]


def lines_of(
    block: Block,
    worded: Mapping[int, list[str]],
    variables: Variables,
    asks: Callable[[Step, Sequence[Attempt]], bool],
) -> Iterator[str]:
    """`worded` has the lines for the block's samples, by their numbers."""
    sharing = Counter(step.source for step in block.steps)  # One sentence may stand for several steps.
    for place, (step, depth) in enumerate(zip(block.steps, depths(block.steps), strict=True)):
        attempts = block.attempts.get(place, [])
        tried = [] if step.block else _ends(attempts)
        versions = {tuple(worded[attempt.number]) for attempt in tried}
        if len(versions) == 1 and sharing[step.source] == 1:
            lines = list(versions.pop())
        else:  # It has not run, or its target had another label in each round.
            lines = [own_words(step, variables) if sharing[step.source] == 1 or step.block else render(step)]
        # The policy has not seen a step that did not run.
        is_untried = not (tried or step.block or step.traits.pauses or (step.observes and step.traits.text != "path"))
        if lines and (is_untried or asks(step, attempts)):
            lines[-1] = asking(lines[-1])
        yield from ("  " * depth + line for line in lines)


def listed_by_the_model(block: Block, instruction: str) -> bool:
    """Whether a loop goes over values that the model has written out, and the task has not."""
    heads = (step.payload for step in block.steps if isinstance(step.payload, Items))
    return not all(mentions(instruction, value) for head in heads for value in head.values)


def asking(line: str) -> str:
    return line if line.lower().startswith("ask ") else f"ask {line}"


def why_repair_is_not_saved(step: Step, given: Sequence[Step], attempts: Sequence[Attempt], has_passed: bool) -> str:
    """`attempts` are the failures of the user's step, and the repairs."""
    if step.file:
        return "that file is only included"
    if any(other.block for other in given if other.line == step.line and not other.file):
        return "its line opens or closes a block"
    if any(attempt.first.step.block and not attempt.first.step.is_given for attempt in attempts):
        return "it has a condition"
    if attempts[0].rounds and has_passed:
        return "the step has also passed as it is"
    return ""
