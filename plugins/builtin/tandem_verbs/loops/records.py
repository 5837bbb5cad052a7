"""A row as it shows on a screen, and what a loop remembers of it."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from enum import Enum, auto
from typing import Any

from attrs import define, frozen


@frozen
class Sighting:
    """One row as it shows on one screen."""

    id: str
    """Its node's."""
    texts: Mapping[str, tuple[str, ...]]
    """By column, without what changes by itself or under the pointer: ages, buttons and ticks."""
    controls: tuple[str, ...] = ()
    """The labels and states of its buttons and ticks."""
    links: tuple[str, ...] = ()
    content: Any = None
    """What its value is made from."""


class State(Enum):
    WAITING = auto()
    BEGUN = auto()
    """It has had its turn, or is having it."""
    UNWANTED = auto()


@define(eq=False)
class Record:
    value: Any
    state: State
    sightings: list[Sighting]
    """Each way in which it has shown, the latest last. It may go back to any of them."""
    element: str | None = None
    """The id of its node when a round last began or went on."""

    @property
    def latest(self) -> Sighting:
        return self.sightings[-1]


class Missing(Enum):
    GONE = auto()
    IN_DOUBT = auto()


Key = tuple[Hashable, ...]


def keys_of(row: Sighting, columns: Sequence[str]) -> tuple[Key, Key, Key]:
    """What the row may be recognised by, from the most telling to the least."""
    texts = tuple(row.texts.get(column, ()) for column in columns)
    return (texts, row.controls, row.links), (texts, row.controls), (texts,)


def first_texts(rows: Iterable[Sighting], column: str) -> list[str]:
    return [next(iter(row.texts.get(column, ())), "") for row in rows]
