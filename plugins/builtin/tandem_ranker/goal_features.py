"""What the goal network sees of each candidate, given only the whole task and the steps so far."""

from collections.abc import Sequence
from functools import cache
from typing import get_args

import numpy as np

from tandem_core.stages import RankRequest
from tandem_ranker import vectors
from tandem_ranker.compare import Family, Wording, content, family_of, labels_of
from tandem_ranker.terms import Term, terms
from tandem_ranker.vectors import Floats

KINDS = {
    "menu": "more, menu",
    "settings": "settings",
    "confirm": "ok, yes, done, apply, submit, continue",
    "save": "save, send",
    "retreat": "back, cancel, close, not, discard, clear, reset",
    "search": "search",
    "sort": "sort, filter",
    "add": "add",
    "edit": "edit, set",
    "destroy": "delete, sign out",
    "buy": "buy, book, cart, checkout, select",
    "boilerplate": "sign in, sign up, privacy, terms, about us, about, help, contact, feedback, home, account",
    "place": "location, city, zip, departure, arrival, from, to, where",
    "when": "date, time, check in, month",
}
"""Controls that many interfaces have, and that a task needs without naming them."""
WISHES = {
    "to_configure": "edit, set, enable, disable, toggle, hide, not, settings",
    "to_find": "search",
    "to_order": "sort, newest, oldest, ascending, descending, popular, rate, price",
    "to_create": "add, rename",
    "to_switch_off": "disable, not, hide, close, stop",
}
MATCHES = (
    "in_goal",
    "in_rest",
    "rare_in_rest",
    "rest_covered",
    "like_goal",
    "like_rest",
    "likest_word",
    "cosine",
    "rest_cosine",
    "phrase",
)
NAMES = (
    *(f"sense_{axis}" for axis in range(vectors.DIMENSIONS)),
    *MATCHES,
    *(f"{name}_gap" for name in MATCHES),
    *("whole_in_rest", "earliest", "follows_last", "other_number", "same_number", "no_label", "length", "digits"),
    *("used", "used_last", "in_history", "like_last", "after_last", "just_after_last", "before_last"),
    *("first", "last", "place", "checked", "unchecked", "wants_switching", "twins", "first_twin"),
    *("turn", "waiting_above", "next_field", "new_value_field", "named_toggle", "finishing", "opens_for_rest"),
    *get_args(Family),
    *KINDS,
    *WISHES,
    *("at_start", "steps", "typed_last", "ever_typed", "last_in_goal", "last_here", "last_toggled", "last_menu"),
    *("last_settings", "last_confirm", "last_search", "rest", "value_left", "best_match", "size", "has_confirm"),
)
SITUATION = 4 * vectors.DIMENSIONS
"""The vectors of the goal, of its first words, of its rest, and of the last label."""
MAX_TERMS = 60


def _means(found: Sequence[Term], phrases: str) -> bool:
    return any(term.means(phrases) for term in found)


@cache
def _kinds(senses: frozenset[int]) -> tuple[bool, ...]:
    return tuple(Term("", "", "word", senses).means(phrases) for phrases in KINDS.values())


def _kind(label: Sequence[Term]) -> tuple[bool, ...]:
    """A long label that merely mentions a search is no search button."""
    return _kinds(frozenset().union(*(term.senses for term in content(label)[:2])) if len(label) < 6 else frozenset())


def _fits(goal: Wording, labels: vectors.Labels) -> Floats:
    """A row for each term of the labels, and a column for each of the goal's."""
    table = np.zeros((len(labels.terms), len(goal.terms)), np.float32)
    for row, term in enumerate(labels.terms):
        if goal.touches((term,)):
            table[row] = goal.fits(term)
    return table


def features(request: RankRequest) -> tuple[Floats, Floats]:
    """A row for each candidate, and the situation."""
    nodes = [candidate.target for candidate in request.candidates]
    names = [next(iter(labels_of(node)), "") for node in nodes]
    shown = [terms(name)[:20] for name in names]
    goal = Wording(request.goal, terms(request.goal)[:MAX_TERMS] or terms("it"))
    past = [terms(label)[:20] for _, label in request.history]
    labels, history = vectors.Labels(shown), vectors.Labels(past or [()])
    count, none = len(nodes), np.zeros(len(nodes), np.float32)

    # The rest of the goal is what no earlier step's label has accounted for.
    weight, goal_vectors = vectors.weights(goal.terms), vectors.of_terms(goal.terms)
    done = history.best(_fits(goal, history))
    left = 1 - done.max(axis=0)
    rest = weight * left
    fits = _fits(goal, labels)
    covered = labels.best(fits)
    rarity = 1 / np.maximum((covered > 0).sum(axis=0), 1) ** 0.5
    alike = np.maximum(fits, ((labels.vectors @ goal_vectors.T - 0.3) / 0.7).clip(0))
    texts = labels.texts()
    in_rest = labels.mean((fits * left).max(axis=1))
    spelled = request.goal.casefold()
    match = np.stack(
        [
            labels.mean(fits.max(axis=1)),
            in_rest,
            np.tanh(covered @ (rest * rarity) / 2),
            covered @ rest / max(float(rest.sum()), 1.0),
            labels.mean(alike.max(axis=1)),
            labels.mean((alike * left).max(axis=1)),
            (labels.best(alike * labels.weights[:, None]) * rest).max(axis=1),
            texts @ vectors.unit(weight @ goal_vectors),
            texts @ vectors.unit(rest @ goal_vectors),
            [min(len(s), 3) / 3 * (name.casefold() in spelled) for name, s in zip(names, shown, strict=True)],
        ]
    ).T

    # People do things in the order in which they say them.
    hits = covered * rest > 0.5
    start = np.where(hits.any(axis=1), hits.argmax(axis=1), MAX_TERMS)
    last_hits = np.flatnonzero(done[-1] * weight > 0.5)
    ahead = start - (last_hits[-1] if len(last_hits) else -1)
    numeric = np.array([term.kind == "number" for term in labels.terms], np.float32)
    same_number = labels.best(numeric * (fits * left).max(axis=1))
    goal_numbers = any(term.kind == "number" for term in goal.terms)

    earlier = [label for _, label in request.history]
    used_last = np.array([bool(earlier) and name == earlier[-1] for name in names])
    place = np.arange(count)
    since = place - used_last.argmax() if used_last.any() else none
    seen = {term.stem for label in past for term in label}
    families = [family_of(node.role) for node in nodes]
    kinds = np.array([_kind(label) for label in shown], np.float32)
    checked = np.array(["checked" in node.states for node in nodes])
    unchecked = np.array(["unchecked" in node.states for node in nodes])
    first_place = {name: index for index, name in reversed(list(enumerate(names)))}
    firsts = np.array([first_place[name] for name in names])
    # On a long page the order of the candidates says little.
    short = count <= 25
    used = np.array([name in earlier for name in names])
    fields = np.array([family in ("field", "list") for family in families])
    toggles = np.array([family in ("toggle", "option") for family in families])
    named = (in_rest > 0.45) & ~used
    waiting = named & (fields | toggles)
    values = np.array([term.kind in ("name", "number") for term in goal.terms])
    value_left = bool((values * left > 0.5).any())
    kind = dict(zip(KINDS, kinds.T, strict=True))
    closing = np.maximum.reduce([kind["confirm"], kind["save"], kind["search"] * ~fields])
    own = [
        in_rest > 0.85,
        (start == start.min()) & (start < MAX_TERMS),
        (ahead > 0) & (ahead <= 3) & (start < MAX_TERMS),
        labels.best(numeric) * (same_number == 0) * goal_numbers,
        same_number,
        [not name for name in names],
        np.log1p([len(label) for label in shown]) / 3,
        labels.mean(numeric),
        used,
        used_last,
        labels.mean(np.array([term.stem in seen for term in labels.terms], np.float32)),
        texts @ history.texts()[-1],
        (since > 0) / np.maximum(since, 1) ** 0.5,
        since == 1,
        since < 0,
        (place == 0) * short,
        (place == count - 1) * short,
        (place / count - 0.5) * short,
        checked,
        unchecked,
        checked if _means(goal.terms, WISHES["to_switch_off"]) else unchecked,
        np.bincount(firsts)[firsts] > 1,
        firsts == place,
        named / (1 + np.searchsorted(np.unique(start[named]), start)),
        np.minimum(np.cumsum(waiting) - waiting, 2) / 2,
        fields & ~used & (np.cumsum(fields & ~used & (since > 0)) == 1) & (since > 0),
        fields & ~used & value_left,
        named & toggles,
        closing * (-1 if waiting.any() else used_last.any()),
        np.maximum(kind["menu"], kind["settings"]) * (1 - match[:, MATCHES.index("rest_covered")].max()),
        *([family == name for family in families] for name in get_args(Family)),
    ]

    typed = [operation.startswith("type") for operation, _ in request.history]
    last = dict(zip(KINDS, _kind(past[-1] if past else ()), strict=True))
    progress = [
        *(_means(goal.terms, phrases) for phrases in WISHES.values()),
        not past,
        min(len(past), 8) / 8,
        any(typed[-1:]),
        any(typed),
        len(last_hits) > 0,
        used_last.any(),
        used_last.any() and families[used_last.argmax()] == "toggle",
        *(last[name] for name in ("menu", "settings", "confirm", "search")),
        rest.sum() / weight.sum(),
        value_left,
        match[:, MATCHES.index("rest_covered")].max() / 2 + in_rest.max() / 2,
        np.log(count) / 5 if short else 0.8,
        kinds[:, list(KINDS).index("confirm")].any(),
    ]
    columns = [2.5 * texts, match, match - match.max(axis=0), np.array(own, np.float32).T, kinds]
    rows = np.hstack([*columns, np.tile(np.array(progress, np.float32), (count, 1))]).astype(np.float32)
    wanted = [vectors.of_text(goal.terms), vectors.of_text(goal.terms[:4]), vectors.unit(rest @ goal_vectors)]
    return rows, (0.7 * np.hstack([*wanted, history.texts()[-1]])).astype(np.float32)
