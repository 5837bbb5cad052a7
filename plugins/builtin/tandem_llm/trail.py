"""What a run has left behind: its steps, and what its earlier screens showed that is now gone."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from attrs import evolve

from tandem_actions.screen.outline import outline
from tandem_core.decision import Attempt
from tandem_core.effects import EffectLog
from tandem_core.protocol import Node
from tandem_core.screen import Screen
from tandem_core.stages import Situation
from tandem_llm.fencing import clip

FURNITURE = frozenset({"link", "button", "menuitem", "menuitemcheckbox", "menuitemradio", "tab", "img"})
OUTCOMES = {"achieved": "ok", "unconfirmed": "delivered, no visible effect", "failed": "FAILED"}
OBVIOUS = ("", "the screen changed", "it set off a write", "exit code 0", "delivered, but nothing visibly changed")
DETAILS = (2000, 1000, 500, 300, 200, 100, 60)
MIN_PAGE_CHARS = 250
MAX_SHOWN_ROUNDS = 4


def describe_step(attempt: Attempt, detail: int, effects: EffectLog) -> str:
    """One step and what became of it. `detail` bounds each part of it."""
    first = attempt.first
    verdict = attempt.verdict
    receipt = attempt.receipt
    line = f"{attempt.number}. {clip(first.step.source, 2 * detail)}"
    # Where the words were a guess or an id, what they led to is evidence.
    if first.chosen and (first.ranked or any(mark in first.step.source for mark in "@|")):
        line += f" [{clip(' to '.join(candidate.describe() for candidate in first.chosen), detail)}]"
    if verdict:
        is_decided = first.step.is_condition and verdict.passed
        line += f" -> {'decided' if is_decided else OUTCOMES.get(verdict.outcome, verdict.outcome)}"
        if verdict.evidence not in OBVIOUS and (verdict.outcome != "achieved" or detail > 100 or first.step.block):
            line += f": {clip(verdict.evidence, detail if verdict.passed else 3 * detail)}"
    notable = [effect for effect in effects.of_step(attempt.number) if effect.is_notable]
    if notable:
        notable.sort(key=lambda effect: effect.state == "accepted")  # What went wrong must not be cut.
        line += f" ({', '.join(map(str, notable))[: 2 * detail]})"
    line = " ".join(line.split())
    if receipt and receipt.returncode is not None:
        # Indented, so that no line of the output can pass for a step.
        output = "\n ".join((receipt.stdout + receipt.stderr).strip().splitlines())
        line += f"\n  exit code {receipt.returncode}: {clip(output, 6 * detail)}"
    return line


def history(attempts: Sequence[Attempt], effects: EffectLog, room: int) -> str:
    """The steps so far. A repair is shown however long ago it was, since the final verdict is about it."""
    entries = _folded(attempts, effects)
    text = _latest(entries, effects, room)
    given = any(attempt.first.step.is_given for attempt in attempts)
    repairs = [a for a in attempts if not a.first.step.is_given or not (a.verdict and a.verdict.passed)]
    if not (given and repairs and text.startswith("…")):
        return text
    head = f"Failed steps and their replacements:\n{_latest(repairs, effects, room // 2)}\nAll steps:\n"
    return head + _latest(entries, effects, room - len(head))


def _folded(attempts: Sequence[Attempt], effects: EffectLog) -> list[Attempt | str]:
    """The steps, with one line in place of the middle rounds of a long loop, where all of their steps have passed."""
    entries: list[Attempt | str] = []
    rounds: list[list[Attempt]] = []
    for attempt, after in pairwise([*attempts, None]):
        assert attempt
        begins_a_round = after is not None and bool(after.rounds) and after.rounds[0].number == attempt.number
        if begins_a_round:
            rounds.append([attempt])
        elif rounds and (attempt.rounds or attempt.first.step.implied):
            rounds[-1].append(attempt)
        else:
            entries += [*_in_short(rounds, effects), attempt]
            rounds = []
    return entries + _in_short(rounds, effects)


def _in_short(rounds: list[list[Attempt]], effects: EffectLog) -> list[Attempt | str]:
    middle = [attempt for attempts in rounds[1:-1] for attempt in attempts]
    notable = [effect for attempt in middle for effect in effects.of_step(attempt.number) if effect.is_notable]
    went_well = all(attempt.verdict and attempt.verdict.passed for attempt in middle)
    if len(rounds) <= MAX_SHOWN_ROUNDS or not went_well or any(effect.state != "accepted" for effect in notable):
        return [attempt for attempts in rounds for attempt in attempts]
    unseen = sum(attempt.verdict.outcome == "unconfirmed" for attempt in middle if attempt.verdict)
    summary = (
        f"[{len(rounds) - 2} more rounds: no step failed, {unseen} showed no effect, {len(notable)} writes accepted]"
    )
    return [*rounds[0], summary, *rounds[-1]]


def _describe(entry: Attempt | str, detail: int, effects: EffectLog) -> str:
    return entry if isinstance(entry, str) else describe_step(entry, detail, effects)


def _latest(attempts: Sequence[Attempt | str], effects: EffectLog, room: int) -> str:
    """The steps in as much detail as fits. The oldest lose theirs first, and then their place."""
    recent = attempts[-max(room // 20, 1) :]
    used = 0
    lines: list[str] = []
    for detail in DETAILS:
        lines = [_describe(attempt, detail, effects) for attempt in recent]
        if (used := len("\n".join(lines))) <= room:
            break
    if lines:
        spare = max(room - used + len(lines[-1]), room // 2)
        fuller = (_describe(recent[-1], detail, effects) for detail in DETAILS)
        lines[-1] = next((line for line in fuller if len(line) <= spare), lines[-1])
    if len(lines) == len(attempts) and len("\n".join(lines)) <= room:
        return "\n".join(lines)
    while len(lines) > 1 and len("\n".join(lines)) > room - 40:
        del lines[0]
    return "\n".join([f"… {len(attempts) - len(lines)} steps left out", *lines])


def _gone(screen: Screen, after: Screen, now: Screen) -> tuple[Node, ...]:
    """The part of `screen` that is worth showing, given what followed it."""
    stayed = {(node.name, node.value) for node in after.nodes}
    fields = {node.id for node in after.nodes if node.value is not None}
    lost = [
        node
        for node in screen.nodes
        if (node.name, node.value) not in stayed and node.role not in FURNITURE and node.id not in fields
    ]
    if screen.view.url != after.view.url or 2 * len(lost) > len(screen.nodes):
        same = {(node.role, node.name) for node in now.nodes if node.role in FURNITURE}
        counts = Counter(node.name for node in screen.nodes)
        parents = {node.parent for node in screen.nodes}

        def tells(node: Node) -> bool:
            """A link that is on every page says nothing, unless it is what its row is about."""
            if (node.role, node.name) not in same or node.id in parents:
                return True
            return counts[node.name] == 1 and any(outer.role == "row" for outer in screen.ancestors(node))

        return tuple(filter(tells, screen.nodes))
    kept: set[str] = set()
    for node in lost:
        if node.id not in kept:
            above = list(screen.ancestors(node))
            row = next((parent for parent in above if parent.role == "row"), node)
            kept.update(part.id for part in (node, *above, *screen.descendants(row)))
    return tuple(node for node in screen.nodes if node.id in kept)


def _left_behind(situation: Situation) -> Iterator[tuple[int, Screen]]:
    """Newest first, and each only once."""
    after = situation.screen
    shown = {situation.screen.digest}
    for number, screen in reversed(situation.seen):
        if screen.digest not in shown and (nodes := _gone(screen, after, situation.screen)):
            shown.add(screen.digest)
            yield number, Screen(evolve(screen.view, tabs=(), busy=False, focused=None), nodes, ())
        after = screen


def earlier_screens(situation: Situation, room: int, about: str) -> str:
    screens = list(_left_behind(situation))
    kept = screens[: max(room - 40, 0) // MIN_PAGE_CHARS]
    note = [f"… {len(screens) - len(kept)} older screens left out"] if len(kept) < len(screens) else []
    pages: dict[int, str] = {}
    room -= 40 * len(note)
    # The small ones go first, and leave what they do not need to the large ones.
    for count, (number, screen) in enumerate(sorted(kept, key=lambda pair: len(pair[1].nodes))):
        head = f"Before step {number}, on "
        pages[number] = head + outline(screen, room // (len(kept) - count) - len(head) - 1, about)
        room -= len(pages[number]) + 1
    return "\n".join(note + [pages[number] for number in sorted(pages)])
