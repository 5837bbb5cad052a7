"""Writing steps, so that the parser reads them back the same."""

import re

from tandem_core.plan import Phrase, Step

__all__ = ["quote", "render"]


def quote(text: str) -> str:
    """`text` in quotes. A `{{name}}` in it stays a placeholder."""
    body = text.replace("\\", "\\\\").replace('"', '\\"')
    body = re.sub(r"(?<!:)[\n\t]", lambda found: "\\n" if found[0] == "\n" else "\\t", body)
    return '"' + re.sub(r"[\x00-\x1f\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", body) + '"'


def words_of(phrase: Phrase | None) -> str:
    """The target as a step would say it."""
    if phrase is None:
        return ""
    if phrase.selector_kind or phrase.item:
        return phrase.words
    return quote(phrase.words) if len(phrase.readings) == 1 and re.search(r"[^\w]", phrase.words) else phrase.words


def render(step: Step, target: str | None = None, destination: str | None = None) -> str:
    """One line for `step`. `target` and `destination` are words, already quoted, that replace its own."""
    target = _with_place(target or words_of(step.target), step.at)
    destination = _with_place(destination or words_of(step.destination), step.to)
    line = step.definition.render(step, target, destination)
    if step.is_condition:
        line = f"{'if' if step.block == 'if' else 'repeat until'} {re.sub('^(expect|if) ', '', line)}"
    if step.timeout is not None:
        line += f" within {step.timeout:g} seconds"
    if step.max_rounds:
        line += f" at most {step.max_rounds} times"
    return f"try {line}" if step.optional else line


def _with_place(words: str, place: tuple[int, int] | None) -> str:
    return f"{words} at {place[0]}, {place[1]}" if words and place else words
