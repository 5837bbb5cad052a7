"""Rules that say why a label which looks like a step's words may mean something else.

An objection keeps spelling and synonyms from deciding, and is a feature for the step network. Some objections also
veto the network's choice. Each rule's docstring gives pairs that it keeps apart. A list of words stands for their
senses in the lexicon, so it covers their synonyms and their Chinese too.
"""

import re
from collections.abc import Callable

from attrs import frozen
from rapidfuzz.distance import OSA

from tandem_ranker.matching.comparison import Comparison
from tandem_ranker.text.spelling import dictionary, differ_by_prefix
from tandem_ranker.text.terms import NEAR, VERBS, any_means, content, of_kind, terms

OPPOSITES = (("to", "from"), ("on", "off"), ("in", "out"), ("up", "down"), ("with", "by"))
GENERIC_NOUNS = "card number, name, number, date, time, code, id, type, address, total, password, email, phone, title"
"""The word beside one of these changes it: a company name is not the name."""
COSTLY_OBJECTS = "account, order, subscription, reservation, plan, payment"
VERBS_WITH_ONE_OBJECT = (
    "leave, quit, restart, publish, post, pay, reject, archive, unsubscribe, sign out, checkout, deposit"
)
"""Risky verbs whose object can hardly be a surprise: Leave meeting, Reboot router."""
HELPING_VERBS = "add, edit, search, start, send, enable, sort, filter, continue, play, write, post, move, run"
"""They may only say what the named thing is for: change the language, start the slideshow."""
MILD_MODIFIERS = "free, online, quick, additional, short, special"
"""Words before a thing that leave it the same thing."""
DECISIVE_QUALIFIERS = (
    "all, draft, template, permanently, selected, other, later, always, again, next, previous, first, last, "
    "minimum, maximum, left, right, very, somewhat, pro, plus, mini, lite, unread, subtotal, north, south, less"
)
"""They change the target even when the other side has no qualifier."""


def _is_command(pair: Comparison) -> bool:
    """Whether pressing the control does what its label says. A field's or a switch's label only names it."""
    return pair.family not in ("field", "list", "toggle")


def _shares_only_a_generic_noun(pair: Comparison) -> bool:
    return len(pair.shared) == 1 and pair.shared[0].means(GENERIC_NOUNS)


def _numbers(pair: Comparison) -> bool:
    """Invoice 1041 and Invoice 1042; Address and Address 2; Delete and Delete 3; Plan and Plan B."""
    missing = of_kind(pair.missing, "number")
    extra = of_kind(pair.extra, "number")
    if missing:
        # A number word alone may be no number at all: `the new one`.
        return bool(extra) or any(not term.senses or term.text.isdigit() for term in missing)
    without_counts_and_prices = re.sub(r"\(.*?\)|[$€£¥]\s?[\d.,]+", "", pair.label)
    if not any(term in terms(without_counts_and_prices) for term in extra):
        return False
    is_risky = pair.verb is not None and pair.verb.kind == "risky"
    is_lettered = len(content(pair.label_terms)) == 2 and extra[0].text.isalpha()
    return pair.family == "field" or is_risky or is_lettered


def _negation(pair: Comparison) -> bool:
    """Save and Don't save; Star and Unstar."""
    if any_means(pair.missing + pair.extra, "not"):
        return True
    return any(
        differ_by_prefix(missing.text, extra.text) or differ_by_prefix(missing.stem, extra.stem)
        for missing in pair.missing
        for extra in pair.extra
    )


def _direction(pair: Comparison) -> bool:
    """Copy to and Copy from; Templates and About templates; Connect and Connect as; Move and Move up."""
    for one, other in OPPOSITES:
        if any_means(pair.step_only, one) and any_means(pair.label_only, other):
            return True
        if any_means(pair.step_only, other) and any_means(pair.label_only, one):
            return True
    for side, unmatched in ((pair.wording.terms, pair.step_only), (pair.label_terms, pair.label_only)):
        if side and side[0].means("about") and side[0] in unmatched:
            return True
        if side and side[-1].means("as") and side[-1] in unmatched:
            return True
    if pair.extra or pair.missing or not any_means(pair.label_only + pair.step_only, "off, out, up, down"):
        return False
    return _is_command(pair) or any_means(pair.label_only, "off")


def _order(pair: Comparison) -> bool:
    """English to French and French to English; White on black and Black on white; 2 of 3 and 3 of 2."""
    in_order = pair.wording.has_in_order
    both_directed = all(any_means(side, "to, from, before, after") for side in (pair.label_terms, pair.wording.terms))
    if both_directed and not pair.missing and not in_order(pair.shared):
        return True
    return not in_order(of_kind(pair.shared, "number")) or not in_order(of_kind(pair.shared, "qualifier"))


def _other_verb(pair: Comparison) -> bool:
    """A verb that only one side has. Show grid and Hide grid."""
    if any_means(pair.step_only, "view") and any_means(of_kind(pair.extra, *VERBS), "hide"):
        return True
    if any_means(pair.label_only, "view") and any_means(of_kind(pair.missing, *VERBS), "hide"):
        return True
    return _other_command(pair) if _is_command(pair) else _other_field(pair)


def _other_command(pair: Comparison) -> bool:
    """Sign in and Sign up; Account and Delete account; Save and Save and close; Report spam and Spam."""
    missing = of_kind(pair.missing, *VERBS)
    extra = of_kind(pair.extra, *VERBS)
    for unmatched in (pair.step_only, pair.label_only):
        if any_means(unmatched, "and") and of_kind(unmatched, *VERBS, "look"):
            return True
    if of_kind(missing + extra, "risky"):
        return True
    if pair.verb and pair.verb.kind == "risky" and len(pair.shared) == 1 and pair.weakest_fit < NEAR:
        return True  # All that they share is a risky verb, and that only loosely.
    if not missing:
        return False
    label_is_only_the_object = pair.shared and not pair.verb and not pair.extra
    if label_is_only_the_object and not any_means(missing, HELPING_VERBS):
        return True
    return bool(extra or of_kind(pair.label_only, "look"))


def _other_field(pair: Comparison) -> bool:
    """Password and Confirm password; Password and New password; a field and `show` or `delete` it."""
    missing = of_kind(pair.missing, *VERBS)
    verbs = missing + of_kind(pair.extra, *VERBS)
    if any_means(verbs, "ok, verify, again") or any(term.text in ("new", "新") for term in verbs):
        return True
    if pair.family == "field" and any_means(pair.step_only, "view, hide"):
        return True
    if any(not term.means("disable, stop, close") for term in of_kind(missing, "risky")):
        return True
    # "Click Accept" is meant for a button, and not for the box "I accept the terms".
    step_is_only_verbs = all(term.kind in VERBS for term in pair.wording.content)
    return pair.operation == "click" and pair.family == "toggle" and bool(pair.extra) and step_is_only_verbs


def _qualifier(pair: Comparison) -> bool:
    """Delete and Delete all; Billing address and Shipping address."""
    missing = of_kind(pair.missing, "qualifier")
    extra = of_kind(pair.extra, "qualifier")
    if pair.family == "toggle":  # A filter may be called "Vegetarian" or "Vegetarian only".
        missing = [term for term in missing if not term.means("only")]
        extra = [term for term in extra if not term.means("only")]
    # A sentence may have a qualifier to spare, unless the label or its context has another.
    if missing and (extra or not pair.wording.is_sentence or of_kind(terms(pair.candidate.context), "qualifier")):
        return True
    if any_means(missing + extra, DECISIVE_QUALIFIERS):
        is_long_caption = pair.family == "toggle" and len(content(pair.label_terms)) > 3
        return not is_long_caption or any_means(missing + extra, "all")
    return bool(extra) and not pair.missing and pair.verb is not None


def _other_name(pair: Comparison) -> bool:
    """Carol and Carl; Sign in and Sign in with Google."""
    label_adds_a_means = pair.extra and not pair.missing and any_means(pair.label_only, "with, as")
    step_adds_a_means = pair.missing and not pair.extra and any_means(pair.step_only, "with, as")
    if pair.verb and _is_command(pair) and (label_adds_a_means or step_adds_a_means):
        return not pair.verb.means("export, download, share")
    names = of_kind(pair.missing, "name")
    # A word that no dictionary has, written in lower case, may be jargon or a slip.
    if all(term.text in pair.wording.text and term.text not in dictionary().names for term in names):
        return bool(names and of_kind(pair.extra, "name"))
    # `Invite Carol` may be the plain button Invite, unless that stands in someone else's row.
    is_plain_command = pair.verb and pair.verb.kind == "action" and not pair.extra and not pair.candidate.context
    return not is_plain_command


def _wider_effect(pair: Comparison) -> bool:
    """The same verb with another object. Copy and Copy link; Close tab and Close; Continue and Continue shopping."""
    verb = pair.verb
    if not verb or not _is_command(pair):
        return False
    # These words usually name the kind of control. Where the control is of another kind, they are the verb's object.
    role = terms(pair.candidate.target.role)
    objects = [
        term for term in pair.step_only if term.means("link, tab, row, page, window") and not any(map(term.fit, role))
    ]
    if objects and pair.extra:
        return True
    if not pair.wording.is_sentence:
        if verb.means("delete, copy, add") and (objects or any_means(pair.label_only, "link")):
            return True
        if verb.means("close") and any_means(objects, "tab, window"):
            return True
    if verb.means("continue") and pair.extra and len(pair.wording.content) == 1:
        return not any_means(pair.label_only, "to")
    if verb.kind != "risky" or (verb.means(VERBS_WITH_ONE_OBJECT) and not (pair.missing and pair.extra)):
        return False
    return _other_object_of_risky_verb(pair, deletes=verb.means("delete"))


def _other_object_of_risky_verb(pair: Comparison, deletes: bool) -> bool:
    """Cancel and Cancel order; `delete my account` and Delete."""
    context = terms(pair.candidate.context)
    if any(term.kind != "number" and term not in context for term in pair.extra):
        return True
    if not pair.missing:
        return False
    if not pair.wording.is_sentence or any_means(pair.missing, COSTLY_OBJECTS):
        return True
    # "Delete this photo" points at what the button is for. "Delete the shortcut" may name something else.
    return deletes and not re.search(r"(?i)\b(?:this|these)\b|[这该此]", pair.wording.text)


def _narrower_thing(pair: Comparison) -> bool:
    """One side adds a noun. Name and Company name; Call and Call history; Company size and Company."""
    if not pair.shared or bool(pair.missing) == bool(pair.extra):
        return False
    if any_means(pair.extra, "history, preview"):
        return True
    longer = content(pair.label_terms) if pair.extra else pair.wording.content
    added = pair.extra or pair.missing
    if _shares_only_a_generic_noun(pair) and len(longer) <= 3 and of_kind(added, "noun", "name"):
        return not (pair.missing and pair.wording.is_sentence)
    holds_a_value = pair.family == "field" or pair.operation == "read"
    if not holds_a_value:
        return False
    if pair.missing and not pair.wording.is_sentence and not pair.verb:
        return longer[-1] in of_kind(added, "noun") and not longer[-1].means("name, number, code")
    return len(longer) == 2 and any_means(pair.extra, "type, id, number, code, date")


def _modified(pair: Comparison) -> bool:
    """The label has a word before the step's. Email and Backup email; Red and Light red. Salary may be any salary."""
    if not pair.shared or pair.missing or (pair.family == "toggle" and len(pair.label_terms) > 3):
        return False
    head = pair.shared[-1]
    before_head = pair.label_terms[: pair.label_terms.index(head)]
    modifiers = [term for term in before_head if term in pair.extra and not term.means(MILD_MODIFIERS)]
    if _shares_only_a_generic_noun(pair) or head.kind == "qualifier":
        return any(not term.means("add, search") for term in modifiers)
    return pair.family in ("button", "other") and bool(of_kind(modifiers[-1:], "noun", "name", "qualifier"))


def _prose(pair: Comparison) -> bool:
    """Plain text that mentions the step's words among others is seldom the thing to click."""
    return pair.family == "other" and pair.operation == "click" and len(pair.extra) > 2


def _no_list(pair: Comparison) -> bool:
    """`select "Birch" in Room` is not for the link Study rooms. A button that unfolds may be a list."""
    may_be_a_list = pair.family not in ("button", "link") or "collapsed" in pair.candidate.target.states
    return pair.operation == "select" and not may_be_a_list and bool(pair.missing or pair.extra)


def _already_done(pair: Comparison) -> bool:
    """Subscribe and Subscribed: pressing the second undoes the first."""
    if not pair.verb or not _is_command(pair):
        return False
    in_the_past = [term.text.endswith("ed") and term.stem != term.text for term in (pair.verb, pair.wording.content[0])]
    return any(in_the_past) and not all(in_the_past)


def _other_thing(pair: Comparison) -> bool:
    """Shipping date and Shipping cost, which the lexicon keeps apart; Ping and Pong, which are both words."""
    if pair.missing == pair.wording.content and any_means(pair.shared, "settings, menu"):
        return True  # The privacy settings are not Settings.
    if len(pair.missing) != 1 or len(pair.extra) != 1:
        return False
    missing = pair.missing[0]
    extra = pair.extra[0]
    spelled_alike = OSA.distance(missing.stem, extra.stem) <= len(missing.stem) // 3
    if spelled_alike and missing.text.isascii() and missing.kind != "name":
        return True
    return not pair.wording.is_sentence and all(term.senses and term.kind == "noun" for term in (missing, extra))


@frozen
class Rule:
    name: str
    """Its feature's name in a weights file."""
    applies: Callable[[Comparison], bool]
    reason: str
    """The end of a sentence about the label."""
    always_vetoes: bool = False
    """The other rules also object to many true paraphrases, so the network may overrule them in some cases."""


RULES = (
    Rule("numbers", _numbers, "has another number", always_vetoes=True),
    Rule("negation", _negation, "says the opposite", always_vetoes=True),
    Rule("direction", _direction, "goes another way", always_vetoes=True),
    Rule("order", _order, "has another order", always_vetoes=True),
    Rule("other_verb", _other_verb, "does something else"),
    Rule("qualifier", _qualifier, "is qualified differently"),
    Rule("other_name", _other_name, "names someone or something else", always_vetoes=True),
    Rule("wider_effect", _wider_effect, "may act on something else"),
    Rule("narrower_thing", _narrower_thing, "may be a different thing"),
    Rule("modified", _modified, "may be a different thing"),
    Rule("prose", _prose, "only mentions it", always_vetoes=True),
    Rule("no_list", _no_list, "is not a list", always_vetoes=True),
    Rule("already_done", _already_done, "is a state, not that action", always_vetoes=True),
    Rule("other_thing", _other_thing, "is a different thing"),
)


def objection(pair: Comparison) -> str:
    """The reason of the first rule that applies. Empty if none does."""
    return next((rule.reason for rule in RULES if rule.applies(pair)), "")


def veto(pair: Comparison) -> str:
    """An objection that no score overrules. Empty if there is none."""
    is_costly = _is_command(pair) and of_kind(pair.label_terms, "risky")
    differs_decisively = any_means(pair.missing + pair.extra, DECISIVE_QUALIFIERS)
    is_look_alike = pair.overlaps and not pair.wording.is_sentence
    if is_costly or differs_decisively or is_look_alike:
        return objection(pair)
    return next((rule.reason for rule in RULES if rule.always_vetoes and rule.applies(pair)), "")
