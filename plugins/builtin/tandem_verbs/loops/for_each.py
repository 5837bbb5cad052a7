"""`for each row in Invoices where Status is "Overdue"` and `for each name in {{names}}`"""

import re
from collections.abc import Sequence

from attrs import evolve

from tandem_core.errors import UsageError
from tandem_core.loops import Cursor, Loop
from tandem_core.plan import Step
from tandem_core.traits import OBSERVES
from tandem_core.verbs import Match, Verb
from tandem_steps.render import quote, words_of
from tandem_verbs import across
from tandem_verbs.loops.listings import ANY_LIST
from tandem_verbs.loops.rows import RowCursor
from tandem_verbs.loops.values import ValueCursor
from tandem_verbs.loops.where import Items
from tandem_verbs.relations import Relation, notation, read_test, write_test

MAX_TESTS = 3
_JOINS = re.compile(r"where|whose|and|or|with|that|is|其中|或者?", re.IGNORECASE)
_WHERE = re.compile(r"^(?:where|whose)$|其中", re.IGNORECASE)


def _test(number: int) -> str:
    return f"{{column{number}}} (relation{number}: <relation>) {{operand{number}:word}}"


class ForEach(Verb[Items]):
    name = "for_each"
    english = (
        "for (each|every) {name:word} (in|of) {text:placeholder} [<where>] [:]",
        "for (each|every) {name:word} (in|of) (values: {_:quoted} [,|and] {_:list}) [<where>] [:]",
        "for (each|every) {name:word} (in|of|under) {target} <pages> [<where>] [:]",
        "for (each|every) {name:word} <pages> [<where>] [:]",
    )
    chinese = (
        "(对于|对|针对) {text:placeholder} <的每个> {name:name} [<where>] [:]",
        "(对于|对|针对) (values: {_:quoted} [,|、|和] {_:list}) <的每个> {name:name} [<where>] [:]",
        "(对于|对|针对) {target} <pages> <的每个> {name:name} [<where>] [:]",
        "(对于|对|针对) <pages> <的每个> {name:name} [<where>] [:]",
    )
    synonyms = {
        "where": f"[,] (where|whose|其中) {_test(0)} [<and> {_test(1)} [<and> {_test(2)}]]",
        **across.SYNONYMS,
        "pages": "((this_page: on this page|本页|当前页) | <across> | <翻页>)",
        "and": "[,] (and|且|并且)",
        "relation": notation(*Relation),
        "的每个": "[中|里] [的] 每[一][个|张|条]",
    }
    examples = (
        'for each row in Invoices where Status is "Overdue"; click Remind in this row; end',
        'for each size in "S", "M"; check {{size}}; end',
    )
    payload = Items
    traits = evolve(OBSERVES, needs_target=False)

    def build(self, step: Step, match: Match) -> Step:
        if not re.fullmatch(r"[\w-]+", step.name or ""):
            raise UsageError("the name of a loop's item is one word, such as row")
        if any(map(_WHERE.search, [*match.unquoted_words("target"), *match.unquoted_words("next")])):
            raise UsageError('a test is written like: where Status is "Past due"')
        numbers = [number for number in range(MAX_TESTS) if f"column{number}" in match]
        for number in numbers:
            if any(map(_JOINS.fullmatch, match.unquoted_words(f"column{number}"))):
                raise UsageError(f"`where` takes up to {MAX_TESTS} tests, joined by `and`, with their texts in quotes")
        tests = [read_test(match, f"relation{number}", f"operand{number}") for number in numbers]
        items = Items(
            values=match.texts("values"),
            columns=tuple(match.text(f"column{number}") for number in numbers),
            relations=tuple(relation for relation, _ in tests),
            operands=tuple(operand for _, operand in tests),
            this_page_only="this_page" in match,
            next=across.Across.said_in(match).next,
        )
        goes_over_values = items.values or step.template
        target = None if goes_over_values else step.target or ANY_LIST
        return evolve(step, block="each", target=target, destination=items.next, payload=items)

    def cursor(self, loop: Loop, earlier: Sequence[Loop]) -> Cursor:
        return RowCursor(loop, earlier) if loop.head.target else ValueCursor(loop, earlier)

    def render(self, step: Step, target: str, destination: str) -> str:
        items = self.payload_of(step)
        line = f"for each {step.name}"
        if step.target != ANY_LIST:
            line += f" in {target or step.template or ', '.join(map(quote, items.values))}"
        if items.this_page_only:
            line += " on this page"
        if items.next:
            line += f" across {words_of(items.next)}"
        tests = [f"{quote(column)} {write_test(relation, operand)}" for column, relation, operand in items.tests]
        return f"{line} where {' and '.join(tests)}" if tests else line
