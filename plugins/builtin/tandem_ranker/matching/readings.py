"""Which words of a request name the target, and which candidates each reading of them can apply to."""

import re

from tandem_core.decision import Candidate
from tandem_core.plan import Query
from tandem_core.stages import RankRequest
from tandem_ranker.operations import kind_of
from tandem_ranker.text.roles import family_of

MAX_SUBGOAL = 1000

# A run gives the target's words apart. Rows and `tandem serve` give a whole step in free words, which these take apart.
_VALUE = r"""(?:"[^"]*"|'[^']*'|“[^”]*”)"""
_TYPING = (
    re.compile(rf"(?is)(?:type|enter|input|write|fill in|fill) (?:{_VALUE}|.+?) (?:into|in|as) (.+)"),
    re.compile(rf"(?is)(?:fill in|fill out|fill) (.+?) with .+|(?:type|enter) (.+?) {_VALUE}"),
    re.compile(r"(?is)(?:type|enter|input|write|fill in|fill out)(?: in| into)? ((?:the|an?|my|your) .+)"),
    re.compile(r"(?s)[在往向](.+?)(?:输入(?!框)|填写|填入|键入).+"),
)
_CHOOSING = (
    re.compile(rf"(?is)(?:select|choose|pick) (?P<option>{_VALUE}) (?:in|from|as) (?P<list>.+)"),
    re.compile(r"(?s)在(?P<list>.+?)选择(?P<option>.+)"),
)
_GESTURE = re.compile(r"(?is)(?:(?:double|right)[- ])?(?:click|tap|press|hover|(?:un)?check|(?:un)?tick)(?: on)? (.+)")
_PURPOSE = re.compile(r"""(?is)(\b(?:button|icon|checkbox|option|menu)|\w["”']) (?:in order to|so that|to) .+""")


def readings(request: RankRequest) -> list[Query]:
    """The ways to read the target's words, the most literal first."""
    if request.phrase:
        queries = request.phrase.readings
        labels_only = [query for query in queries if query.label and query.ordinal is None and not query.scope]
        return labels_only or [Query(request.phrase.words)]
    step = request.subgoal.strip()[:MAX_SUBGOAL]
    can_type = any(kind_of(candidate.operation) == "type" for candidate in request.candidates)
    if can_type and (field := _field_of(step)):
        return [Query(field, "textbox")]
    return _as_a_choice(step) or _as_a_click(step, request)


def _field_of(step: str) -> str:
    """Email, in `type "ada@example.org" into Email`."""
    for pattern in _TYPING:
        if found := pattern.fullmatch(step):
            return next(filter(None, found.groups()))
    return ""


def _as_a_choice(step: str) -> list[Query]:
    """`select "Red" in Colour` is aimed at the option if the list is open, and else at the list."""
    for pattern in _CHOOSING:
        if found := pattern.fullmatch(step):
            with_roles = [Query(found["option"], "option"), Query(found["list"], "combobox")]
            return [*with_roles, Query(found["option"]), Query(found["list"])]
    return []


def _as_a_click(step: str, request: RankRequest) -> list[Query]:
    """The step without its purpose, and then without its verb: `tap the Save button to keep it`."""
    step = _PURPOSE.sub(r"\1", step)
    if found := _GESTURE.fullmatch(step):
        return [Query(step), Query(found[1])]
    # A plugin's verb is known only from the candidates: `long_press` is written long-press or long press.
    for operation in dict.fromkeys(candidate.operation for candidate in request.candidates):
        verb = "[-_ ]".join(map(re.escape, operation.split("_")))
        if kind_of(operation) == "click" and (found := re.fullmatch(rf"(?is){verb}(?: on)? (.+)", step)):
            return [Query(step), Query(found[1])]
    return [Query(step)]


def applies_to(query: Query, candidate: Candidate) -> bool:
    """`Copy link` may be read as the link Copy, but not as the button Copy."""
    role = candidate.target.role
    if query.role is None or query.role == role:
        return True
    if query.role == "textbox" and kind_of(candidate.operation) == "type":
        return True
    return family_of(role) != "other" and family_of(role) == family_of(query.role)
