"""How a condition or a `where` relates a value to what the step says: `is`, `has`, `is more than` and the rest."""

from enum import Enum

from tandem_actions.words import quantities
from tandem_actions.words.text import affirms, holds, key, plain
from tandem_actions.words.truth import truth_of
from tandem_core.errors import UsageError
from tandem_core.plan import PLACEHOLDER
from tandem_core.verbs import Match
from tandem_steps.render import quote


class Relation(Enum):
    """Each value lists its words. The first is how it is written down."""

    IS = "is|equals|=|==|为|是|等于"
    IS_NOT = "is not|isn't|does not equal|!=|≠|不为|不是|不等于"
    HAS = "has|contains|includes|包含|含有"
    HAS_NOT = "does not have|does not contain|doesn't have|doesn't contain|不包含|不含"
    MORE = "is more than|is greater than|is over|is above|is after|is later than|>|大于|超过|高于|晚于"
    LESS = "is less than|is fewer than|is under|is below|is before|is earlier than|<|小于|少于|低于|早于"
    AT_LEAST = "is at least|is on or after|is not before|is not less than|>=|≥|至少|大于等于|不小于|不少于|不早于"
    AT_MOST = "is at most|is on or before|is not after|is not more than|<=|≤|至多|小于等于|不大于|不超过|不晚于"

    @property
    def words(self) -> list[str]:
        return self.value.split("|")


_ORDERS = {
    Relation.IS: {0},
    Relation.IS_NOT: {-1, 1},
    Relation.MORE: {1},
    Relation.LESS: {-1},
    Relation.AT_LEAST: {0, 1},
    Relation.AT_MOST: {-1, 0},
}
ORDERINGS = (Relation.MORE, Relation.LESS, Relation.AT_LEAST, Relation.AT_MOST)
_EMPTY = ("empty", "blank", "空")
_BLANKS = ("", "-", "--")


def notation(*relations: Relation) -> str:
    """The relations' words, and any sign, as the choices of a form."""
    words = (word for relation in relations for word in relation.words if word[0].isalpha())
    return "|".join([*words, "{_sign:sign}"])


def read_test(match: Match, relation_label: str, operand_label: str) -> tuple[Relation, str]:
    said = plain(match.text(relation_label)).replace(" ", "")
    relation = next(known for known in Relation if said in (word.replace(" ", "") for word in known.words))
    operand = match.text(operand_label)
    if operand.lower() in _EMPTY and not match.is_quoted(operand_label):
        operand = ""
    if relation in ORDERINGS and not (PLACEHOLDER.search(operand) or quantities.is_quantity(operand)):
        raise UsageError(f"{quote(operand)} is neither a number nor a date. Write a date like 2031-12-24, or today")
    if relation in (Relation.HAS, Relation.HAS_NOT) and not operand.strip():
        raise UsageError("the quoted text is empty")
    return relation, operand


def write_test(relation: Relation, operand: str) -> str:
    return f"{relation.words[0]} {quote(operand)}"


def is_so(value: str, relation: Relation, operand: str, shown: frozenset[str] = frozenset()) -> bool:
    """Raises Undecided where that cannot be told. `shown` are the notations of the value's column."""
    truths = {truth_of(value), truth_of(operand)}
    if None not in truths:
        is_same = len(truths) == 1
        return is_same == (relation in (Relation.IS, Relation.HAS))
    if relation in (Relation.HAS, Relation.HAS_NOT):
        return affirms(value, operand) == (relation is Relation.HAS)
    if relation not in ORDERINGS and not _are_two_spellings(value, operand):
        is_same = holds(value, operand) or key(value) == key(operand) or {plain(value), operand} <= set(_BLANKS)
        return is_same == (relation is Relation.IS)
    if plain(value) in _BLANKS:
        return False  # A row without a date is not due before any day.
    answers = {order in _ORDERS[relation] for order in quantities.orders(value, operand, shown)}
    if len(answers) > 1:
        raise quantities.Undecided(quantities.why_ambiguous(value, operand, shown))
    return answers.pop()


def _are_two_spellings(value: str, operand: str) -> bool:
    """Whether the texts differ, and may yet be the same day or amount. `007` is a code, and `3.10` may be a version."""
    if plain(value) == plain(operand):
        return False
    if quantities.is_date(value) or quantities.is_date(operand):
        return quantities.is_date(value) and quantities.is_date(operand)
    is_bare_number = operand.lstrip("-").replace(".", "", 1).isdecimal() and quantities.is_quantity(operand)
    return is_bare_number and quantities.is_quantity(value) and not (value.isdecimal() and operand.isdecimal())
