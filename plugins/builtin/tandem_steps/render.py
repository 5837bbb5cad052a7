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
    target, destination = target or _words(step.target), destination or _words(step.destination)
    target += " at {}, {}".format(*step.at) if step.at else ""
    place = "{}, {}".format(*step.to) if step.to else ""
    ending = f"to {destination}{place and ' at ' + place}" if destination else f"by {place}"
    text, verb, no = quote(step.template or ""), step.verb, step.negated
    paths = ", ".join(map(quote, step.arguments))
    keys = "+".join(_KEY_WORDS.get(key, key) for key in step.arguments)
    subject = target or f"page {step.arguments[0] if step.arguments else ''}"
    comparison = ("is not" if no else "is") if "whole" in step.arguments else ("does not have" if no else "has")
    lines = {
        "open": f"open {text}",
        "click": f"{keys and keys + '+'}click {target}",
        "type": f"type {text}" + (target and f" into {target}"),
        "select": f"select {target}" if step.template is None else f"select {text} in {target}",
        "press": f"press {quote(keys) if re.search(r'[^A-Za-z0-9+]', keys) else keys}" + (target and f" in {target}"),
        "scroll": f"scroll {'to ' * (step.template in ('top', 'bottom'))}{step.template}"
        + (target and f" in {target}"),
        "drag": f"drag {target} {ending}",
        "upload": f"upload {paths} to {target}",
        "download": f"download {target}" + (paths and f" to {paths}"),
        "switch_tab": f"switch to tab {target}",
        "close_tab": "close tab",
        "run": f"run {_command(step.template or '')}" + (f" as {step.name}" if step.name else ""),
        "wait": f"wait {step.template} seconds",
        "read": f"read {target} as {quote(step.name or '')}",
        "read_table": f"read table {target} as {quote(step.name or '')}",
        "expect_text": f"expect {'no ' * no}{text}",
        "expect_file": f"expect file {text}",
        "expect_value": f"expect {subject} {comparison} {text}",
        "expect_state": f"expect {target} is {'not ' * no}{step.template}",
        "expect_absent": f"expect {target} is visible" if no else f"expect no {target}",
    }
    line = lines.get(verb, f"{verb.replace('_', '-')} {target}".strip())
    return "try " * step.optional + re.sub(r' as "([\w-]+)"$', r" as \1", line)
