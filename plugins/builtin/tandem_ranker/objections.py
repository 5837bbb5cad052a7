"""Why a label that looks like a step's words may mean something else."""

import re
from collections.abc import Callable, Sequence

from rapidfuzz.distance import OSA

from tandem_ranker.compare import Comparison, content
from tandem_ranker.spelling import dictionary, reverses
from tandem_ranker.terms import NEAR, SYNONYM, VERBS, Term, terms

OPPOSITES = (("to", "from"), ("on", "off"), ("in", "out"), ("up", "down"), ("with", "by"))
VAGUE = "card number, name, number, date, time, code, id, type, address, total, password, email, phone, title"
"""Nouns that the word beside them changes: a company name is not the name."""
WEIGHTY = "account, order, subscription, reservation, plan, payment"
OWN_OBJECT = "leave, quit, restart, publish, post, pay, reject, archive, unsubscribe, sign out, checkout, deposit"
"""Risky verbs whose object can hardly be a surprise: Leave meeting, Reboot router."""
HELPING = "add, edit, search, start, send, enable, sort, filter, continue, play, write, post, move, run"
"""Verbs that may only say what the named thing is for: change the language, start the slideshow."""
MILD = "free, online, quick, additional, short, special"
"""Words before a thing that leave it the same thing."""
DECISIVE = (
    "all, draft, template, permanently, selected, other, later, always, again, next, previous, first, last, "
    "minimum, maximum, left, right, very, somewhat, pro, plus, mini, lite, unread, subtotal, north, south, less"
)
"""Qualifiers that change the target even when the other side has none."""


def _any(found: Sequence[Term], phrases: str) -> bool:
    return any(term.means(phrases) for term in found)


def _kind(found: Sequence[Term], *kinds: str) -> list[Term]:
    return [term for term in found if term.kind in kinds]


def _acts(c: Comparison) -> bool:
    """Whether pressing it does what its label says. A field's or a switch's label only names it."""
    return c.family not in ("field", "list", "toggle")


def _sides(c: Comparison) -> tuple[tuple[Sequence[Term], list[Term]], ...]:
    """The step's terms and the label's, each with those that the other lacks."""
    return (c.wording.terms, c.unshown), (c.shown, c.unasked)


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
    return any(
        reverses(asked.text, shown.text) or reverses(asked.stem, shown.stem) for asked in c.missing for shown in c.extra
    )


def _direction(c: Comparison) -> bool:
    """Copy to and Copy from; Move and Move up; From account and Target account."""
    for one, other in OPPOSITES:
        if (_any(c.unshown, one) and _any(c.unasked, other)) or (_any(c.unshown, other) and _any(c.unasked, one)):
            return True
    for side, left in _sides(c):
        if any(
            term.means(word) and term in left for word, end in (("about", side[:1]), ("as", side[-1:])) for term in end
        ):
            return True  # About Templates; Connect as
    if not c.extra and not c.missing and _any(c.unasked + c.unshown, "off, out, up, down"):
        return _acts(c) or _any(c.unasked, "off")
    leads = _any([term for term in c.shown[:1] if term in c.unasked], "to, from")
    return leads and bool(c.missing or _kind(c.unshown, "look"))


def _order(c: Comparison) -> bool:
    """English to French and French to English; White on black and Black on white; 2 of 3 and 3 of 2."""
    directed = not c.missing and all(_any(side, "to, from, before, after") for side in (c.shown, c.wording.terms))
    ordered = (c.shared * directed, _kind(c.shared, "number"), _kind(c.shared, "qualifier"))
    return not all(map(c.wording.has_in_order, ordered))


def _other_verb(c: Comparison) -> bool:
    """Sign in and Sign up; Account and Delete account; Save and Save and close."""
    asked, shown = _kind(c.missing, *VERBS), _kind(c.extra, *VERBS)
    if _acts(c) and any(_any(side, "and") and _kind(side, *VERBS, "look") for side in (c.unshown, c.unasked)):
        return True
    if _kind(c.shared, *VERBS) and not c.verb and not c.missing and c.family == "button":
        return not all(term.means(f"{MILD}, start") for term in c.extra)  # Guest checkout, 微信登录
    if (_any(c.unshown, "view") and _any(shown, "hide")) or (_any(c.unasked, "view") and _any(asked, "hide")):
        return True
    if not _acts(c):
        return _more_than_a_value(c, asked, shown)
    guessed = (
        c.verb
        and c.verb.kind == "risky"
        and c.weakest < SYNONYM
        and (_any(c.unshown, "from") or (c.weakest < NEAR and len(c.shared) == 1))
    )
    listed = _any(asked, "add") and c.label.lower().endswith("s")
    if asked and c.shared and not (c.verb or c.extra) and (listed or not _any(asked, HELPING)):
        return True  # Report spam is not the folder Spam.
    looks = _kind(c.unasked, "look")
    return bool(_kind(asked + shown, "risky") or guessed or (asked and (shown or looks)))


def _more_than_a_value(c: Comparison, asked: list[Term], shown: list[Term]) -> bool:
    """Whether the verbs that only one side has make it another field or switch, or none at all."""
    return (
        _any(asked + shown, "ok, verify, again")  # Confirm password
        or any(term.text in ("new", "新") for term in asked + shown)
        or (_any(asked, "edit") and _any(c.shared, "password"))
        or (c.family == "field" and _any(c.unshown, "view, hide"))
        or any(not term.means("disable, stop, close") for term in _kind(asked, "risky"))
        # "Click Accept" is meant for a button, and not for the box "I accept the terms".
        or (c.candidate.operation == "click" and c.family == "toggle" and bool(c.extra) and _only_verbs(c))
    )


def _only_verbs(c: Comparison) -> bool:
    return all(term.kind in VERBS for term in c.wording.content)


def _qualifier(c: Comparison) -> bool:
    """Delete and Delete all; Billing address and Shipping address."""
    asked, shown = _kind(c.missing, "qualifier"), _kind(c.extra, "qualifier")
    if c.family == "toggle":  # A filter is called "Vegetarian" or "Vegetarian only".
        asked, shown = ([term for term in found if not term.means("only")] for found in (asked, shown))
    if asked and (shown or not c.wording.described or _kind(terms(c.candidate.context), "qualifier")):
        return True
    if _any(asked + shown, DECISIVE):
        titled = c.family == "link" and not c.verb and all(term.kind == "name" for term in c.shared)
        return len(content(c.shown)) <= 3 or not (titled or (c.family == "toggle" and not _any(asked + shown, "all")))
    if asked:
        return bool(_kind(c.shared, "risky")) or _is_vague(c)
    return bool(shown) and not c.missing and c.verb is not None


def _is_vague(c: Comparison) -> bool:
    return len(c.shared) == 1 and c.shared[0].means(VAGUE)


def _other_name(c: Comparison) -> bool:
    """Carol and Carl; Ann Lee and Mary Ann Lee; Sign in and Sign in with Google."""
    if len(c.shared) > 1 and c.extra and all(term.kind == "name" for term in c.shared + c.extra):
        return True
    for light, heavy, theirs in ((c.unasked, c.extra, c.missing), (c.unshown, c.missing, c.extra)):
        if c.verb and heavy and not theirs and _any(light, "with, as") and _acts(c):
            return not c.verb.means("export, download, share")
    names = _kind(c.missing, "name")
    # A word that no dictionary has, written in lower case, may be jargon or a slip.
    if all(term.text in c.wording.text and term.text not in dictionary().names for term in names):
        return bool(names and _kind(c.extra, "name"))
    given = c.verb and c.verb.kind == "action" and not (c.extra or c.candidate.context or _any(c.unshown, "with"))
    return not given


def _wider_effect(c: Comparison) -> bool:
    """Cancel and Cancel order; Continue and Continue shopping; Copy and Copy link; Close tab and Close window."""
    if not c.verb or not _acts(c):
        return False
    role = terms(c.candidate.target.role)
    things = [t for t in c.unshown if t.means("link, tab, row, page, window") and not any(map(t.fit, role))]
    if things and (c.extra or _kind(c.unasked, "part")):
        return True
    if not c.wording.described and (things or _any(c.unasked, "link")) and c.verb.means("delete, copy, add"):
        return True
    if not c.wording.described and _any(things, "tab, window") and c.verb.means("close"):
        return True
    if c.verb.means("continue") and c.extra and len(c.wording.content) == 1:
        return not _any(c.unasked, "to")
    if c.verb.kind != "risky" or (c.verb.means(OWN_OBJECT) and not (c.missing and c.extra)):
        return False
    context = terms(c.candidate.context)
    if any(term.kind != "number" and term not in context for term in c.extra):
        return True
    # "Delete this photo" points at what the button is for. "Delete the shortcut" may name something else.
    pointed = re.search(r"(?i)\b(?:this|these)\b|[这该此]", c.wording.text) or not c.verb.means("delete")
    return bool(c.missing) and (not (c.wording.described and pointed) or _any(c.missing, WEIGHTY))


def _narrower_thing(c: Comparison) -> bool:
    """Name and Company name; Password and Password hint; Call and Call history."""
    if not c.shared or bool(c.missing) == bool(c.extra):
        return False
    if (
        _any(c.extra + c.missing, "hint")
        or _any(c.extra, "history, preview")
        or (c.verb and _any(c.extra, "settings") and not c.verb.means("save"))
    ):
        return True
    whole, more = (content(c.shown), c.extra) if c.extra else (c.wording.content, c.missing)
    if _is_vague(c) and len(whole) <= 3 and _kind(more, "noun", "name"):
        return not (c.missing and c.wording.described)
    reads = c.family == "field" or c.candidate.operation.startswith(("read", "expect"))
    if c.missing and not (c.wording.described or c.verb):  # Company size is not the company.
        return reads and whole[-1] in _kind(more, "noun") and not whole[-1].means("name, number, code")
    return reads and len(whole) == 2 and _any(c.extra, "type, id, number, code, date")


def _modified(c: Comparison) -> bool:
    """Email and Backup email; Red and Light red. Salary may be Expected salary, and a link only leads somewhere."""
    if not c.shared or c.missing or c.family == "link" or (c.family == "toggle" and len(c.shown) > 3):
        return False
    before = [term for term in c.shown[: c.shown.index(c.shared[-1])] if term in c.extra and not term.means(MILD)]
    if _is_vague(c) or c.shared[-1].kind == "qualifier":
        return any(not term.means("add, search") for term in before)
    return bool(_kind(before[-1:], "noun", "name", "qualifier")) and c.family in ("button", "other")


def _prose(c: Comparison) -> bool:
    """A sentence that mentions the step's words is seldom the thing to click."""
    prose = c.family == "other" or c.label.endswith((".", "。"))
    return prose and c.candidate.operation == "click" and len(c.extra) > 2


def _no_list(c: Comparison) -> bool:
    """What is selected in is a list, unless its label says just what the step says."""
    listing = c.family not in ("button", "link") or "collapsed" in c.candidate.target.states
    return c.candidate.operation == "select" and not listing and bool(c.missing or c.extra)


def _already_done(c: Comparison) -> bool:
    """Subscribe and Subscribed: the second undoes the first."""
    if _any(c.missing + c.extra, "already") and len(c.missing + c.extra) == 1 and c.family != "toggle":
        return True
    if not c.verb or not _acts(c):
        return False
    done = [term.text.endswith("ed") and term.stem != term.text for term in (c.verb, c.wording.content[0])]
    return done[0] != done[1] and not (c.verb.parts or c.wording.content[0].parts)


def _other_thing(c: Comparison) -> bool:
    """Shipping date and Shipping cost, which the lexicon keeps apart; Ping and Pong, which are both words."""
    if c.shared and c.missing == c.wording.content and _any(c.shared, "settings, menu"):
        return True  # The privacy settings are not Settings.
    if len(c.missing) != 1 or len(c.extra) != 1:
        return False
    asked, shown = c.missing[0], c.extra[0]
    if asked.text.isascii() and asked.kind != "name" and OSA.distance(asked.stem, shown.stem) <= len(asked.stem) // 3:
        return True
    return not c.wording.described and all(term.senses and term.kind == "noun" for term in (asked, shown))


RULES: tuple[tuple[Callable[[Comparison], bool], str], ...] = (
    (_numbers, "has another number"),
    (_negation, "says the opposite"),
    (_direction, "goes another way"),
    (_order, "has another order"),
    (_other_verb, "does something else"),
    (_qualifier, "is qualified differently"),
    (_other_name, "names someone or something else"),
    (_wider_effect, "may act on something else"),
    (_narrower_thing, "may be a different thing"),
    (_modified, "may be a different thing"),
    (_prose, "only mentions it"),
    (_no_list, "is not a list"),
    (_already_done, "is a state, not that action"),
    (_other_thing, "is a different thing"),
)


def objection(comparison: Comparison) -> str:
    return next((reason for applies, reason in RULES if applies(comparison)), "")


FINAL = (_numbers, _negation, _direction, _order, _other_name, _prose, _no_list, _already_done)
"""The other rules also object to many true paraphrases."""


def veto(c: Comparison) -> str:
    """An objection that no score overrules. All count where a mistake is costly, or two labels share a word."""
    costly = (_acts(c) and _kind(c.shown, "risky")) or _any(c.missing + c.extra, DECISIVE)
    strict = costly or (c.overlaps and not c.wording.described)
    return next((reason for applies, reason in RULES if (strict or applies in FINAL) and applies(c)), "")
