"""Writing and reading the lines of a steps file. No other module here knows the fields of a `Step`."""

from collections.abc import Iterator
from contextlib import suppress

from tandem_core.errors import UsageError
from tandem_core.plan import Step
from tandem_core.traits import Targeting
from tandem_steps.lexer import LINE_BREAK
from tandem_steps.parser import parse
from tandem_steps.render import render
from tandem_verbs.click import Modifiers
from tandem_verbs.open import Opening
from tandem_verbs.press import Chord
from tandem_verbs.upload import Files

Point = tuple[int, int]

# In these, `target` and `destination` are words that are already quoted, and `at` is a point inside the target.


def open_line(url: str, new_tab: bool = False) -> str:
    return render(Step("open", "", template=url, payload=Opening(new_tab=new_tab)))


def press_line(keys: tuple[str, ...]) -> str:
    return render(Step("press", "", payload=Chord(keys)))


def scroll_line(direction: str, target: str | None) -> str:
    return render(Step("scroll", "", template=direction), target)


def type_line(text: str, target: str, at: Point | None) -> str:
    return render(Step("type", "", template=text, at=at), target)


def upload_line(paths: tuple[str, ...], target: str, at: Point | None) -> str:
    return render(Step("upload", "", payload=Files(paths), at=at), target)


def pointer_line(verb: str, target: str, at: Point | None, held_keys: tuple[str, ...] = ()) -> str:
    """For `click`, `double_click`, `right_click`, `check` and `uncheck`."""
    return render(Step(verb, "", payload=Modifiers(held_keys) if held_keys else None, at=at), target)


def drag_to_line(target: str, at: Point | None, destination: str) -> str:
    return render(Step("drag", "", at=at), target, destination)


def drag_by_line(target: str, at: Point | None, offset: Point) -> str:
    return render(Step("drag", "", at=at, to=offset), target)


def targeting_of(verb: str) -> Targeting:
    """How a standard verb finds its target, which the words for a node must suit."""
    return Step(verb, "").definition.targeting


def typed_texts(steps: str) -> Iterator[tuple[str, str]]:
    """Each text that the steps enter, and the words for its field. A line that is no step is passed over."""
    for line in LINE_BREAK.split(steps):
        with suppress(UsageError):
            for step in parse(line):
                if step.traits.types and step.text:
                    yield step.text, step.target.words if step.target else ""
                elif step.traits.keyboard:
                    keys = "+".join(step.payload_texts)
                    if len(keys) == 1:  # One character, as in a box of a code.
                        yield keys, ""
