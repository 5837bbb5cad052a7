"""The verbs that a run knows: the standard ones, and those of the selected plugins."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from attrs import NOTHING, evolve, fields, has

from tandem_core import config, registry
from tandem_core.errors import BackendError, UsageError, hint
from tandem_core.plan import Step
from tandem_core.verbs import Macro, Verb

__all__ = ["Vocabulary"]


class Vocabulary:
    """`components` are those of the stage `verb`. Each is a Verb, a list of them, or a Macro."""

    def __init__(self, components: Iterable[Any] = ()) -> None:
        self._verbs: dict[str, Verb[Any]] = {}
        self.macros: list[Macro] = []
        for component in (_standard_verbs(), *components):
            self._add(component)

    def _add(self, component: Any) -> None:
        if isinstance(component, list | tuple):
            for verb in component:
                self._add(verb)
        elif not isinstance(component, Verb):
            self.macros.append(component)
        elif problem := _problem_of(component):
            raise BackendError(f"The verb {type(component).__name__} {problem}.")
        elif type(self._verbs.get(component.name, component)) is not type(component):
            raise UsageError(f"Two verbs are named {component.name!r}. Rename the plugin's, or do not select it.")
        else:
            self._verbs[component.name] = component

    def __iter__(self) -> Iterator[Verb[Any]]:
        return iter(self._verbs.values())

    def __getitem__(self, name: str) -> Verb[Any]:
        if name not in self._verbs:
            raise UsageError(f"There is no verb {name!r}.{hint(name, self._verbs)}")
        return self._verbs[name]

    def define(self, step: Step) -> Step:
        """The step with its verb's definition attached. An unknown verb raises UsageError."""
        return step if step.is_defined else evolve(step, definition=self[step.verb])

    def __contains__(self, name: str) -> bool:
        return name in self._verbs


def _problem_of(verb: Verb[Any]) -> str:
    if not verb.name:
        return "has no `name`"
    payload = verb.payload
    if payload and not (has(payload) and all(field.default is not NOTHING for field in fields(payload))):
        return "needs a `payload` that is an attrs class with a default for each field"
    return ""


@cache
def _standard_verbs() -> Any:
    component = registry.find("verb", config.defaults()["verbs"]["standard"])
    return component.build(component.options(), None)


@cache
def standard_vocabulary() -> Vocabulary:
    return Vocabulary()
