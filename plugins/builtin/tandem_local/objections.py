"""Why a label that looks like a step's words may mean something else. No score overrules an objection."""

import re
from collections.abc import Callable, Sequence

from tandem_local.compare import Comparison, content
from tandem_local.spelling import reverses
from tandem_local.terms import NEAR, VERBS, Term, terms

OPPOSITES = (("to", "from"), ("on", "off"), ("in", "out"), ("up", "down"), ("with", "by"))
VAGUE = "card number, name, number, date, time, code, id, type, address, total, password, email, phone, price"
"""Nouns that the word beside them changes: a company name is not the name."""
WEIGHTY = "account, order, subscription, reservation, plan, payment"
TAKES_YOU_THERE = "continue, back, search, start, contact, compose, learn more"
HELPING = "add, start, send, submit, apply for, move, post, continue, done, run, search"
"""Verbs that only introduce the real one: add a comment, start playing."""
MILD = "free, online, quick"


def _any(found: Sequence[Term], phrases: str) -> bool:
    return any(term.means(phrases) for term in found)


def _kind(found: Sequence[Term], *kinds: str) -> list[Term]:
    return [term for term in found if term.kind in kinds]


def _acts(c: Comparison) -> bool:
    """Whether pressing it does what its label says. A field's or a switch's label only names it."""
    return c.family not in ("field", "list", "toggle")


def _numbers(c: Comparison) -> bool:
    """Invoice 1041 and Invoice 1042; Address and Address 2; Delete and Delete 3."""
    asked, shown = _kind(c.missing, "number"), _kind(c.extra, "number")
    if asked:
        return bool(shown) or any(not term.senses or term.text.isdigit() for term in asked)
    bare = re.sub(r"\(.*?\)|[$€£¥]\s?[\d.,]+", "", c.label)
    counted = any(term in terms(bare) for term in shown)
    return counted and (c.family == "field" or bool(c.verb and c.verb.kind == "risky") or _lettered(c, shown))


def _lettered(c: Comparison, shown: Sequence[Term]) -> bool:
    """Plan and Plan B."""
    return len(content(c.shown)) == 2 and shown[0].text.isalpha()


def _negation(c: Comparison) -> bool:
    """Save and Don't save; Star and Unstar."""
    if _any(c.missing, "not") or _any(c.extra, "not"):
        return True
    return any(reverses(asked.stem, shown.stem) for asked in c.missing for shown in c.extra)


def _direction(c: Comparison) -> bool:
    """Copy to and Copy from; Move and Move up; English to French and French to English."""
    for one, other in OPPOSITES:
        if (_any(c.unshown, one) and _any(c.unasked, other)) or (_any(c.unshown, other) and _any(c.unasked, one)):
            return True
    if not c.extra and not c.missing and _any(c.unasked + c.unshown, "off, out, up, down"):
        return _acts(c) or _any(c.unasked, "off")
    if c.shown and c.shown[0] in c.unasked and c.shown[0].means("to, from"):
        return bool(c.missing or _kind(c.unshown, "look"))
    ordered = c.shared if _any(c.shown, "to, from, before, after") else _kind(c.shared, "number")
    places = [fits.index(max(fits)) for fits in map(c.wording.fits, ordered)]
    return places != sorted(places) and (len(places) == len(_kind(c.shared, "number")) or _same_frame(c))


def _same_frame(c: Comparison) -> bool:
    return _any(c.wording.terms, "to, from, before, after") and not c.missing


def _other_verb(c: Comparison) -> bool:
    """Sign in and Sign up; Account and Delete account; Save and Save and close."""
    asked, shown = _kind(c.missing, *VERBS), _kind(c.extra, *VERBS)
    if asked == c.wording.content[:1] and _any(asked, HELPING) and c.shared and not c.extra:
        return bool(_any(c.unshown, "and") or not (c.verb or c.wording.described or not _acts(c)))
    weak = [t for t, fit in zip(c.shown, c.shown_fits, strict=True) if t.kind == "risky" and 0 < fit < NEAR]
    if _kind(asked + shown, "risky") or (weak and not c.missing + c.extra and len(c.shared) == 1):
        return True
    if not _acts(c):
        changed = _any(asked + shown, "ok, verify") or any(term.text in ("new", "新") for term in asked + shown)
        return changed or bool(asked and shown and not c.shared)
    if asked and shown:
        return True
    if shown:
        return bool(c.verb) or not (c.missing or all(term.means(TAKES_YOU_THERE) for term in shown))
    return bool(asked) and not c.extra and (bool(c.verb) or not (c.wording.described and _any(asked, "edit")))


def _qualifier(c: Comparison) -> bool:
    """Delete and Delete all; Billing address and Shipping address."""
    asked, shown = _kind(c.missing, "qualifier"), _kind(c.extra, "qualifier")
    if c.family == "toggle":  # A filter is called "Vegetarian" or "Vegetarian only".
        asked, shown = ([term for term in found if not term.means("only")] for found in (asked, shown))
    if asked:
        elsewhere = _kind(terms(c.candidate.context), "qualifier")
        aside = c.wording.described and len(c.wording.content) > 2 and not (shown or elsewhere)
        return not aside or _any(asked, "all, draft, permanently") or bool(_kind(c.shared, "risky"))
    if not shown:
        return False
    in_a_sentence = c.family == "toggle" and len(content(c.shown)) > 2
    as_a_value = c.family in ("button", "list") and not c.verb and shown == content(c.shown)[-1:]
    return _any(shown, "all, pro, plus, mini, lite, maximum") or not (in_a_sentence or as_a_value)


def _other_name(c: Comparison) -> bool:
    """Carol and Carl; Sign in and Sign in with Google."""
    for light, heavy, theirs in ((c.unasked, c.extra, c.missing), (c.unshown, c.missing, c.extra)):
        if c.verb and heavy and not theirs and _any(light, "with, as") and _acts(c):
            return not c.verb.means("export, download, share")
    if not _kind(c.missing, "name"):
        return False
    given = c.verb and c.verb.kind == "action" and not (c.extra or c.candidate.context or _any(c.unshown, "with"))
    return not given


def _wider_effect(c: Comparison) -> bool:
    """Cancel and Cancel order; Continue and Continue shopping; Copy and Copy link."""
    if not c.verb or not _acts(c):
        return False
    role = terms(c.candidate.target.role)
    things = [t for t in c.unshown if t.means("link, tab, row, page") and not any(t.fit(own) for own in role)]
    if things and (c.verb.kind == "risky" or c.verb.means("copy, add") or _kind(c.unasked, "part") or c.extra):
        return not c.wording.described or bool(c.extra)
    if c.verb.means("continue") and c.extra and len(c.wording.content) == 1:
        return not _any(c.unasked, "to")
    if c.verb.kind != "risky":
        return False
    context = terms(c.candidate.context)
    shown = [term for term in c.extra if term.kind != "number" and term not in context]
    if shown and not c.missing:
        return True
    return bool(c.missing) and not shown and (not c.wording.described or _any(c.missing, WEIGHTY))


def _narrower_thing(c: Comparison) -> bool:
    """Name and Company name; Password and Password hint; Settings and Privacy settings."""
    if not c.shared or bool(c.missing) == bool(c.extra):
        return False
    if _any(c.extra, "history, hint") or (
        c.verb and _any(c.extra + c.missing, "settings") and not c.verb.means("save")
    ):
        return True
    if c.verb:
        return False
    whole, more = (content(c.shown), c.extra) if c.extra else (c.wording.content, c.missing)
    more = [term for term in _kind(more, "noun", "word", "name") if not term.means(MILD)]
    if not more:
        return False
    if _kind(c.shared, *VERBS) and c.extra and c.family != "toggle":
        return True  # Guest checkout is not the checkout.
    if len(c.shared) == 1 and c.shared[0].means(VAGUE) and len(whole) <= 3:
        return True
    if c.extra and _any(more, "type, id, number, code, date") and len(whole) <= 3:
        return c.family == "field" or c.candidate.operation.startswith(("read", "expect"))
    return len(whole) == 2 and whole[0] in _kind(more, "noun", "name") and c.family != "toggle" and _compound(c)


def _compound(c: Comparison) -> bool:
    longer = c.shown if c.extra else c.wording.terms
    return not _kind(longer, "filler", "particle", "look") and not (c.missing and c.wording.described)


def _already_done(c: Comparison) -> bool:
    """Follow and Following: the second undoes the first."""
    if not c.verb or not _acts(c):
        return False
    done = c.verb.text.endswith("ed") and c.verb.stem != c.verb.text and not c.verb.parts
    return done and all(term.text != c.verb.text for term in c.wording.terms)


def _both_known(c: Comparison) -> bool:
    """City and Country: the lexicon knows both words, and keeps them apart."""
    one_for_one = len(c.missing) == len(c.extra) == 1 and (len(c.wording.content) <= 3 or not c.wording.described)
    return one_for_one and all(term.senses and term.kind != "look" for term in c.missing + c.extra)


RULES: tuple[tuple[Callable[[Comparison], bool], str], ...] = (
    (_numbers, "has another number"),
    (_negation, "says the opposite"),
    (_direction, "goes another way"),
    (_other_verb, "does something else"),
    (_qualifier, "is qualified differently"),
    (_other_name, "names someone or something else"),
    (_wider_effect, "may act on something else"),
    (_narrower_thing, "may be a different thing"),
    (_already_done, "is a state, not that action"),
    (_both_known, "is a different thing"),
)


def objection(comparison: Comparison) -> str:
    return next((reason for applies, reason in RULES if applies(comparison)), "")
