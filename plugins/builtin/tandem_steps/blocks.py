"""The words that open and close blocks, and what `this row` means inside one."""

import re
from collections.abc import Sequence

from attrs import evolve

from tandem_core.blocks import is_loop_value
from tandem_core.errors import UsageError
from tandem_core.plan import THIS, Block, Phrase, Query, Step
from tandem_steps.lexer import QUOTED

MAX_DEPTH = 20
MAX_ROUNDS = 10_000

IF = re.compile(r"(?:if |如果 ?|若 ?)(.+?)(?:,? then|,? ?(?:那么|则|就))? ?[:,]?", re.IGNORECASE)
UNTIL = re.compile(
    r"(?:repeat,? until |重复(?:执行)?,? ?直到 ?)(.+?)(?:,? at most (\d{1,9}) times|,? ?最多 ?(\d{1,9}) ?次)? ?:?",
    re.IGNORECASE,
)
ELSE = re.compile(r"(?:else|otherwise|否则)(?: ?[:,]|,? ?((?:if |如果).+))?", re.IGNORECASE)
END = re.compile(r"end(?: ?(if|for(?: each)?|repeat|once))?|结束", re.IGNORECASE)
ONCE = re.compile(r"(?:once|[仅只](?:执行|做)?一次) ?:?", re.IGNORECASE)
INCLUDE = re.compile(rf"(?:include |(?:引入|包含) ?)({QUOTED}|\S+\.\w+)", re.IGNORECASE)

ENDED_BLOCKS: dict[str, Block] = {"if": "if", "for": "each", "for each": "each", "repeat": "until", "once": "once"}
"""What each word after `end` closes."""

_ANY_ITEM = "row|card|item|行|卡片|项"


def is_structure(words: str) -> bool:
    """Whether the parser reads the sentence itself. The head of a `for each` is a verb's."""
    return any(pattern.fullmatch(words) for pattern in (IF, UNTIL, ELSE, END, ONCE, INCLUDE))


def round_limit(digits: str | None) -> int | None:
    if digits and not 0 < int(digits) <= MAX_ROUNDS:
        raise UsageError(f"a loop can have 1 to {MAX_ROUNDS:,} rounds")
    return int(digits) if digits else None


def _this(name: str) -> re.Pattern[str]:
    """`this row` or `这一行`, or the same with a loop's own name, as in `this invoice`."""
    return re.compile(rf"(?:\bthis |(?:这|此|本|该|当前)一?[个张条]? ?)({re.escape(name)}|{_ANY_ITEM})", re.IGNORECASE)


def with_items(step: Step, words: str, loops: Sequence[str]) -> Step:
    """The step with `this row` tied to its loop. `loops` are the names of those around it that go over the screen."""
    if not any(_this(name).search(words) for name in loops):
        return step  # Words in quotes are a label.
    return evolve(
        step,
        target=step.target and _phrase_with_items(step.target, loops),
        destination=step.destination and _phrase_with_items(step.destination, loops),
    )


def _phrase_with_items(phrase: Phrase, loops: Sequence[str]) -> Phrase:
    """No other reading stands in for one that speaks of the item."""
    tied = tuple(query for query in (_tied(query, loops) for query in phrase.readings) if query.item)
    return evolve(phrase, readings=tied) if tied else phrase


def _tied(query: Query, loops: Sequence[str]) -> Query:
    if query.scope:
        return evolve(query, scope=_tied(query.scope, loops))
    nouns = [found[1].casefold() for name in loops if (found := _this(name).fullmatch(query.label))]
    if not nouns or query.role or query.ordinal:
        return query
    named = (name for name in reversed(loops) if name.casefold() in nouns)
    return Query(ref=THIS + next(named, loops[-1]))


def check_body(head: Step, body: Sequence[Step]) -> None:
    """A `for each` whose body never speaks of its item would do the very same thing in each round."""
    if not body:
        raise UsageError(f"the loop on line {head.line} has no steps")
    name = head.name or ""
    uses = (name in step.items or any(is_loop_value(used, [name]) for used in step.placeholders) for step in body)
    if head.block == "each" and not any(uses):
        how = f"`in this {name}`, or a cell as {{{{{name}.COLUMN}}}}" if head.target else "{{" + name + "}}"
        raise UsageError(f"no step of the loop on line {head.line} uses its {name}. Write {how}")
