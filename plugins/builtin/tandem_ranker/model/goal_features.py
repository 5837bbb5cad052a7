"""What the goal network sees of each candidate, given only the whole task and the steps so far.

Weights files store the names of the features, so the names and their order are part of that format.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from tandem_core.stages import RankRequest
from tandem_ranker.matching.labels import labels_of
from tandem_ranker.matching.wording import Wording
from tandem_ranker.model import vectors
from tandem_ranker.model.vectors import Floats
from tandem_ranker.operations import kind_of
from tandem_ranker.text.roles import Family, family_of
from tandem_ranker.text.terms import Term, any_means, content, terms

Columns = dict[str, Any]
"""Features by name. Each has a value for every candidate."""

PURPOSES = {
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
INTENTS = {
    "to_configure": "edit, set, enable, disable, toggle, hide, not, settings",
    "to_find": "search",
    "to_order": "sort, newest, oldest, ascending, descending, popular, rate, price",
    "to_create": "add, rename",
    "to_switch_off": "disable, not, hide, close, stop",
}
"""Kinds of goal, by their words."""

_SIMILARITY = (
    *("in_goal", "in_rest", "rare_in_rest", "rest_covered", "like_goal", "like_rest", "likest_word"),
    *("cosine", "rest_cosine", "phrase"),
)
_CANDIDATE = (
    *("whole_in_rest", "earliest", "follows_last", "other_number", "same_number", "no_label", "length", "digits"),
    *("used", "used_last", "in_history", "like_last", "after_last", "just_after_last", "before_last"),
    *("first", "last", "place", "checked", "unchecked", "wants_switching", "twins", "first_twin"),
    *("turn", "waiting_above", "next_field", "new_value_field", "named_toggle", "finishing", "opens_for_rest"),
    *get_args(Family),
)
_PROGRESS = (
    *INTENTS,
    *("at_start", "steps", "typed_last", "ever_typed", "last_in_goal", "last_here", "last_toggled", "last_menu"),
    *("last_settings", "last_confirm", "last_search", "rest", "value_left", "best_match", "size", "has_confirm"),
)
NAMES = (
    *(f"sense_{axis}" for axis in range(vectors.DIMENSIONS)),
    *_SIMILARITY,
    *(f"{name}_gap" for name in _SIMILARITY),
    *_CANDIDATE,
    *PURPOSES,
    *_PROGRESS,
)
SITUATION_SIZE = 4 * vectors.DIMENSIONS
MAX_GOAL_TERMS = 60
MAX_LABEL_TERMS = 20
SHORT_SCREEN = 25
"""Among more candidates than this, their order says little."""


def features(request: RankRequest) -> tuple[Floats, Floats]:
    """A row for each candidate, in the order of `NAMES`, and the situation."""
    goal = _Goal(request)
    screen = _Screen(request, goal)
    similarity = _similarity(goal, screen)
    candidate = _label(goal, screen) | _history(goal, screen) | _position(screen) | _turn(goal, screen, similarity)
    progress = _progress(request, goal, screen, similarity)

    similarities = np.stack([similarity[name] for name in _SIMILARITY]).T
    blocks = [
        2.5 * screen.text_vectors,
        similarities,
        similarities - similarities.max(axis=0),
        np.array([candidate[name] for name in _CANDIDATE], np.float32).T,
        screen.purposes,
        np.tile(np.array([progress[name] for name in _PROGRESS], np.float32), (screen.size, 1)),
    ]
    return np.hstack(blocks).astype(np.float32), goal.situation()


class _Goal:
    """The task, and how far the history has come with it. The arrays have a value for each of the goal's terms."""

    def __init__(self, request: RankRequest) -> None:
        self.wording = Wording(request.goal, terms(request.goal)[:MAX_GOAL_TERMS] or terms("it"))
        self.terms = self.wording.terms
        self.weights = vectors.weights(self.terms)
        self.vectors = vectors.of_terms(self.terms)

        self.past_labels = [terms(label)[:MAX_LABEL_TERMS] for _, label in request.history]
        history = vectors.Labels(self.past_labels or [()])
        self.last_label_vector = history.text_vectors()[-1]
        done_by_step = history.max(self.fits(history))
        self.done_last = np.flatnonzero(done_by_step[-1] * self.weights > 0.5)
        """The indexes of the terms that the last step accounted for."""
        self.undone = 1 - done_by_step.max(axis=0)
        """How far no earlier step's label accounts for each term."""
        self.rest = self.weights * self.undone
        """The same, weighted: what the features call the rest of the goal."""
        self.rest_vector = vectors.unit(self.rest @ self.vectors)
        is_value = np.array([term.kind in ("name", "number") for term in self.terms])
        self.has_value_left = bool((is_value * self.undone > 0.5).any())

    def fits(self, labels: vectors.Labels) -> Floats:
        """A row for each term of the labels, and a column for each of the goal's."""
        table = np.zeros((len(labels.terms), len(self.terms)), np.float32)
        for row, term in enumerate(labels.terms):
            if self.wording.may_fit((term,)):
                table[row] = self.wording.fits(term)
        return table

    def situation(self) -> Floats:
        """The vectors of the goal, of its first words, of its rest, and of the last label."""
        parts = [vectors.of_text(self.terms), vectors.of_text(self.terms[:4]), self.rest_vector, self.last_label_vector]
        return (0.7 * np.hstack(parts)).astype(np.float32)


class _Screen:
    """The candidates, set against the goal."""

    def __init__(self, request: RankRequest, goal: _Goal) -> None:
        self.nodes = [candidate.target for candidate in request.candidates]
        self.size = len(self.nodes)
        self.families = [family_of(node.role) for node in self.nodes]
        self.names = [next(iter(labels_of(node)), "") for node in self.nodes]
        self.terms = [terms(name)[:MAX_LABEL_TERMS] for name in self.names]
        self.labels = vectors.Labels(self.terms)
        self.text_vectors = self.labels.text_vectors()
        self.purposes = np.array([_purposes(label) for label in self.terms], np.float32)

        self.fits = goal.fits(self.labels)
        self.covered = self.labels.max(self.fits)
        """A row for each candidate: how well its label accounts for each of the goal's terms."""

        earlier = [label for _, label in request.history]
        self.used = np.array([name in earlier for name in self.names])
        self.used_last = np.array([name in earlier[-1:] for name in self.names])
        self.past_last: NDArray[Any] = np.zeros(self.size, np.float32)
        """How many places after the last step's target each candidate stands, if that target is still there."""
        if self.used_last.any():
            self.past_last = np.arange(self.size) - self.used_last.argmax()

    def has_purpose(self, name: str) -> Floats:
        return self.purposes[:, list(PURPOSES).index(name)]

    def is_in(self, *families: Family) -> NDArray[np.bool_]:
        return np.array([family in families for family in self.families])


def _purposes(label: Sequence[Term]) -> tuple[bool, ...]:
    """Which of `PURPOSES` the label begins with. A long one that merely mentions a search is no search button."""
    leading = content(label)[:2] if len(label) < 6 else []
    return _purposes_of_senses(frozenset().union(*(term.senses for term in leading)))


@cache
def _purposes_of_senses(senses: frozenset[int]) -> tuple[bool, ...]:
    return tuple(Term("", "", "word", senses).means(phrases) for phrases in PURPOSES.values())


def _similarity(goal: _Goal, screen: _Screen) -> Columns:
    """How like the goal, and like its rest, each label is. `in` goes by the lexicon, `like` also by word vectors."""
    labels = screen.labels
    rarity = 1 / np.maximum((screen.covered > 0).sum(axis=0), 1) ** 0.5
    likeness = np.maximum(screen.fits, ((labels.vectors @ goal.vectors.T - 0.3) / 0.7).clip(0))
    goal_text = goal.wording.text.casefold()
    return {
        "in_goal": labels.mean(screen.fits.max(axis=1)),
        "in_rest": labels.mean((screen.fits * goal.undone).max(axis=1)),
        "rare_in_rest": np.tanh(screen.covered @ (goal.rest * rarity) / 2),
        "rest_covered": screen.covered @ goal.rest / max(float(goal.rest.sum()), 1.0),
        "like_goal": labels.mean(likeness.max(axis=1)),
        "like_rest": labels.mean((likeness * goal.undone).max(axis=1)),
        "likest_word": (labels.max(likeness * labels.weights[:, None]) * goal.rest).max(axis=1),
        "cosine": screen.text_vectors @ vectors.unit(goal.weights @ goal.vectors),
        "rest_cosine": screen.text_vectors @ goal.rest_vector,
        "phrase": [
            min(len(label), 3) / 3 if name.casefold() in goal_text else 0.0
            for name, label in zip(screen.names, screen.terms, strict=True)
        ],
    }


def _label(goal: _Goal, screen: _Screen) -> Columns:
    """What each candidate is: its label's shape, its state and its family."""
    labels = screen.labels
    is_number = np.array([term.kind == "number" for term in labels.terms], np.float32)
    same_number = labels.max(is_number * (screen.fits * goal.undone).max(axis=1))
    goal_has_number = any(term.kind == "number" for term in goal.terms)
    checked = ["checked" in node.states for node in screen.nodes]
    unchecked = ["unchecked" in node.states for node in screen.nodes]
    return {
        "other_number": labels.max(is_number) * ((same_number == 0) & goal_has_number),
        "same_number": same_number,
        "no_label": [not name for name in screen.names],
        "length": np.log1p([len(label) for label in screen.terms]) / 3,
        "digits": labels.mean(is_number),
        "checked": checked,
        "unchecked": unchecked,
        "wants_switching": checked if any_means(goal.terms, INTENTS["to_switch_off"]) else unchecked,
        **{name: [family == name for family in screen.families] for name in get_args(Family)},
    }


def _history(goal: _Goal, screen: _Screen) -> Columns:
    """How each candidate stands to the earlier steps' targets."""
    earlier_stems = {term.stem for label in goal.past_labels for term in label}
    was_seen = np.array([term.stem in earlier_stems for term in screen.labels.terms], np.float32)
    return {
        "used": screen.used,
        "used_last": screen.used_last,
        "in_history": screen.labels.mean(was_seen),
        "like_last": screen.text_vectors @ goal.last_label_vector,
        "after_last": (screen.past_last > 0) / np.maximum(screen.past_last, 1) ** 0.5,
        "just_after_last": screen.past_last == 1,
        "before_last": screen.past_last < 0,
    }


def _position(screen: _Screen) -> Columns:
    """Where each candidate stands on the screen, and among those with the same label."""
    index = np.arange(screen.size)
    first_index: dict[str, int] = {}
    firsts = np.array([first_index.setdefault(name, place) for place, name in enumerate(screen.names)])
    is_short = screen.size <= SHORT_SCREEN
    return {
        "first": (index == 0) & is_short,
        "last": (index == screen.size - 1) & is_short,
        "place": index / screen.size - 0.5 if is_short else np.zeros(screen.size),
        "twins": np.bincount(firsts)[firsts] > 1,
        "first_twin": firsts == index,
    }


def _turn(goal: _Goal, screen: _Screen, similarity: Columns) -> Columns:
    """Whose turn it is. People do things in the order in which they say them, and fill a form from the top."""
    # Where the rest of the goal first mentions each label.
    mentions = screen.covered * goal.rest > 0.5
    is_mentioned = mentions.any(axis=1)
    mention = np.where(is_mentioned, mentions.argmax(axis=1), MAX_GOAL_TERMS)
    terms_ahead = mention - (goal.done_last[-1] if len(goal.done_last) else -1)

    is_field = screen.is_in("field", "list")
    is_toggle = screen.is_in("toggle", "option")
    is_named = (similarity["in_rest"] > 0.45) & ~screen.used
    is_waiting = is_named & (is_field | is_toggle)
    unused_field = is_field & ~screen.used
    later_field = unused_field & (screen.past_last > 0)

    searches = np.where(is_field, 0, screen.has_purpose("search"))
    submits = np.maximum.reduce([screen.has_purpose("confirm"), screen.has_purpose("save"), searches])
    time_to_submit = -1 if is_waiting.any() else int(screen.used_last.any())
    opens_more = np.maximum(screen.has_purpose("menu"), screen.has_purpose("settings"))
    return {
        "whole_in_rest": similarity["in_rest"] > 0.85,
        "earliest": is_mentioned & (mention == mention.min()),
        "follows_last": is_mentioned & (terms_ahead > 0) & (terms_ahead <= 3),
        "turn": is_named / (1 + np.searchsorted(np.unique(mention[is_named]), mention)),
        "waiting_above": np.minimum(np.cumsum(is_waiting) - is_waiting, 2) / 2,
        "next_field": later_field & (np.cumsum(later_field) == 1),
        "new_value_field": unused_field & goal.has_value_left,
        "named_toggle": is_named & is_toggle,
        "finishing": submits * time_to_submit,
        "opens_for_rest": opens_more * (1 - similarity["rest_covered"].max()),
    }


def _progress(request: RankRequest, goal: _Goal, screen: _Screen, similarity: Columns) -> dict[str, Any]:
    """What is the same for all candidates: the kind of goal, the steps so far, and the screen as a whole."""
    past = goal.past_labels
    typed = [kind_of(operation) == "type" for operation, _ in request.history]
    last_purposes = dict(zip(PURPOSES, _purposes(past[-1] if past else ()), strict=True))
    last_is_here = screen.used_last.any()
    return {
        **{name: any_means(goal.terms, phrases) for name, phrases in INTENTS.items()},
        "at_start": not past,
        "steps": min(len(past), 8) / 8,
        "typed_last": any(typed[-1:]),
        "ever_typed": any(typed),
        "last_in_goal": len(goal.done_last) > 0,
        "last_here": last_is_here,
        "last_toggled": last_is_here and screen.families[screen.used_last.argmax()] == "toggle",
        **{f"last_{name}": last_purposes[name] for name in ("menu", "settings", "confirm", "search")},
        "rest": goal.rest.sum() / goal.weights.sum(),
        "value_left": goal.has_value_left,
        "best_match": similarity["rest_covered"].max() / 2 + similarity["in_rest"].max() / 2,
        "size": np.log(screen.size) / 5 if screen.size <= SHORT_SCREEN else 0.8,
        "has_confirm": screen.has_purpose("confirm").any(),
    }
