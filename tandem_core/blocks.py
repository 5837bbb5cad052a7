"""The structure of steps that have blocks. They stay one flat list, in which each line of a block is a step."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from attrs import evolve

from tandem_core.errors import UsageError
from tandem_core.plan import Block, Step
from tandem_core.traits import OBSERVES
from tandem_core.verbs import Verb


class Marker(Verb[None]):
    """`else`, `end` and `once`, which only say where a part of the steps begins or ends. They never run."""

    name = "marker"
    traits = evolve(OBSERVES, needs_target=False)

    def render(self, step: Step, target: str, destination: str) -> str:
        return step.block


_MARKER = Marker()


def marker(block: Block) -> Step:
    return Step(Marker.name, block, block=block, definition=_MARKER)


def partners(steps: Sequence[Step]) -> dict[int, int]:
    """By their places: for a block's head its `else` or `end`, for an `else` its `end`, and for an `end` its head."""
    found: dict[int, int] = {}
    heads: list[int] = []
    for place, step in enumerate(steps):
        if step.opens_block:
            heads.append(place)
        elif step.block and not heads:
            raise UsageError(f"`{step.source}` belongs to no block.")
        elif step.block:
            head = heads[-1]
            found[found.get(head, head)] = place
            if step.block == "end":
                found[place] = heads.pop()
    if heads:
        raise UsageError(f"`{steps[heads[-1]].source}` has no `end`.")
    return found


def with_heads(steps: Iterable[Step]) -> Iterator[tuple[Step, tuple[Step, ...]]]:
    """Each step with the heads of the blocks around it, the outermost first. A block's own lines are not inside it."""
    heads: tuple[Step, ...] = ()
    for step in steps:
        yield step, heads[:-1] if step.block in ("else", "end") else heads
        if step.opens_block:
            heads = (*heads, step)
        elif step.block == "end":
            heads = heads[:-1]


def depths(steps: Iterable[Step]) -> list[int]:
    """How far each step is indented."""
    return [len(heads) for _, heads in with_heads(steps)]


def outermost(steps: Iterable[Step]) -> list[list[Step]]:
    """The steps in groups: a whole block, or one step that is in none."""
    groups: list[list[Step]] = []
    for step, heads in with_heads(steps):
        if heads or step.block in ("else", "end"):
            groups[-1].append(step)
        else:
            groups.append([step])
    return groups


def part_of(steps: Iterable[Step], part: Literal["all", "once", "rest"]) -> tuple[Step, ...]:
    """All steps, those of the `once` blocks, or the others."""
    wanted = (group for group in outermost(steps) if part == "all" or (group[0].block == "once") == (part == "once"))
    return tuple(step for group in wanted for step in group)


def is_loop_value(name: str, loops: Iterable[str | None]) -> bool:
    """Whether the placeholder is one of these loops' items, as `row` is, or a part of one, as `row.Amount` is."""
    return name.partition(".")[0] in loops


def needed_names(steps: Iterable[Step]) -> list[str]:
    """The placeholders that need a value from outside, since no earlier step and no loop gives them one."""
    needed = []
    read = set()
    for step, heads in with_heads(steps):
        loops = [head.name for head in heads if head.block == "each"]
        needed += [name for name in step.placeholders if name not in read and not is_loop_value(name, loops)]
        if step.block != "each":
            read.add(step.name)
    return list(dict.fromkeys(needed))
