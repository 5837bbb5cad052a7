"""A row as it shows on a screen, and what a loop remembers of it."""

from collections.abc import Hashable, Iterable, Mapping
from enum import Enum, auto
from typing import Any

from attrs import define, field, frozen

Key = tuple[Hashable, ...]
Keys = tuple[Key, Key, Key]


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
    _keys: dict[tuple[str, ...], Keys] = field(factory=dict, init=False, eq=False, repr=False)

    def keys(self, columns: tuple[str, ...]) -> Keys:
        """What it may be recognised by, from the most telling to the least."""
        if columns not in self._keys:
            texts = tuple(self.texts.get(column, ()) for column in columns)
            self._keys[columns] = (texts, self.controls, self.links), (texts, self.controls), (texts,)
        return self._keys[columns]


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


def first_texts(rows: Iterable[Sighting], column: str) -> list[str]:
    return [next(iter(row.texts.get(column, ())), "") for row in rows]
