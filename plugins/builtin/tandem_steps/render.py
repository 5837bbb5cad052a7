"""Writing steps, so that the parser reads them back the same."""

import re

from tandem_core.plan import Phrase, Step

_KEY_WORDS = {"Control": "ctrl", "Alt": "alt", "Shift": "shift", "Meta": "meta", " ": "Space", "+": "plus"}


def quote(text: str) -> str:
    """`text` in quotes. A `{{name}}` in it stays a placeholder."""
    body = text.replace("\\", "\\\\").replace('"', '\\"')
    body = re.sub(r"(?<!:)[\n\t]", lambda found: "\\n" if found[0] == "\n" else "\\t", body)
    return '"' + re.sub(r"[\x00-\x1f\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", body) + '"'


def _command(text: str) -> str:
    """A command keeps its backslashes, so it is put between marks that it does not contain."""
    text = text.replace("\n", "\\u000a")  # A second line would be read as a step of its own.
    for opening, closing in ('""', "``", "“”", "「」"):
        if not set(text) & {opening, closing} and not (opening == '"' and "\\" in text):
            return opening + text + closing
    return '"' + text.replace('"', '\\"') + '"'


def _words(phrase: Phrase | None) -> str:
    if phrase is None:
        return ""
    return quote(phrase.words) if len(phrase.readings) == 1 and re.search(r"[^\w]", phrase.words) else phrase.words


def render(step: Step, target: str | None = None, destination: str | None = None) -> str:
    """One line for `step`. `target` and `destination` are words, already quoted, that replace its own."""
    target = _placed(target or _words(step.target), step.at)
    destination = destination or _words(step.destination)
    line = _looking(step, target) if step.observes else _acting(step, target, destination)
    return f"try {line}" if step.optional else line


def _placed(words: str, place: tuple[int, int] | None) -> str:
    return f"{words} at {place[0]}, {place[1]}" if place else words


def _part(preposition: str, words: str) -> str:
    return f" {preposition} {words}" if words else ""


def _name(name: str | None) -> str:
    return quote(name) if name and not re.fullmatch(r"[\w-]+", name) else name or ""


def _acting(step: Step, target: str, destination: str) -> str:
    text = quote(step.template or "")
    paths = ", ".join(map(quote, step.arguments))
    keys = "+".join(_KEY_WORDS.get(key, key) for key in step.arguments)
    match step.verb:
        case "open":
            return f"open {text}" + " in a new tab" * bool(keys)
        case "click" if keys:
            return f"{keys}+click {target}"
        case "type":
            return f"type {text}{_part('into', target)}"
        case "select" if step.template is not None:
            return f"select {text} in {target}"
        case "press":
            return f"press {keys if re.fullmatch(r'[A-Za-z0-9+]*', keys) else quote(keys)}{_part('in', target)}"
        case "scroll":
            way = f"to {step.template}" if step.template in ("top", "bottom") else step.template
            return f"scroll {way}{_part('in', target)}"
        case "drag" if step.to and not destination:
            return f"drag {target} by {step.to[0]}, {step.to[1]}"
        case "drag":
            return f"drag {target} to {_placed(destination, step.to)}"
        case "upload":
            return f"upload {paths} to {target}"
        case "download":
            return f"download {target}{_part('to', paths)}"
        case "switch_tab":
            return f"switch to tab {target}"
        case "close_tab":
            return "close tab"
        case "run":
            return f"run {_command(step.template or '')}{_part('as', _name(step.name))}"
        case "wait":
            return f"wait {step.template} seconds"
        case verb:
            return f"{verb.replace('_', '-')} {target}".strip()


def _looking(step: Step, target: str) -> str:
    text, is_ = quote(step.template or ""), "is not" if step.negated else "is"
    match step.verb:
        case "read":
            return f"read {target} as {_name(step.name)}"
        case "read_table":
            return f"read table {'' if target == 'the table' else f'{target} '}as {_name(step.name)}"
        case "expect_text":
            return f"expect no {text}" if step.negated else f"expect {text}"
        case "expect_file":
            return f"expect file {text}"
        case "expect_value":
            has = "does not have" if step.negated else "has"
            subject = target or f"page {step.arguments[0]}"
            return f"expect {subject} {is_ if 'whole' in step.arguments else has} {text}"
        case "expect_state":
            return f"expect {target} {is_} {step.template}"
        case _:
            return f"expect {target} is visible" if step.negated else f"expect no {target}"
