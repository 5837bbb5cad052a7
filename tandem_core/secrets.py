"""Secrets: masked on the way in and in every record, and revealed only on the way to an executor."""

import base64
import html
import json
import os
import re
from collections.abc import Mapping
from typing import Any, TypeVar
from urllib.parse import quote, quote_plus

from attrs import evolve

from tandem_core.errors import UsageError
from tandem_core.plan import substitute
from tandem_core.protocol import Bounds, CliAction, GuiAction, Node, View

A = TypeVar("A", GuiAction, CliAction)
SHORT = 6  # A shorter secret is masked only as a whole word, or it would eat into ordinary text.
NEVER_SECRET = frozenset({"kind", "status", "outcome", "stop_reason", "id", "sha256", "digest", "screenshot"})


def _spellings(value: str) -> set[str]:
    """Patterns for the forms in which a page, an address or an error repeats a value."""
    forms = {value, " ".join(value.split()), quote(value), quote(value, safe=""), quote_plus(value), html.escape(value)}
    forms |= {json.dumps(value)[1:-1], repr(value)[1:-1], base64.b64encode(value.encode()).decode().rstrip("=")}
    patterns = {re.escape(form) for form in forms if form}
    # Browsers differ in which characters they percent-encode, file names have _ for others,
    # and pages group a card's digits.
    either = (c if c.isascii() and c.isalnum() else f"(?:{re.escape(c)}|{quote(c, safe='')}|[+_])" for c in value)
    patterns.add("[ -]?".join(value) if value.isdecimal() and len(value) >= SHORT else "".join(either))
    return {rf"(?<![a-z0-9]){p}(?![a-z0-9])" for p in patterns} if len(value) < SHORT else patterns


class Secrets:
    def __init__(self) -> None:
        self._values: dict[str, str] = {}
        self._names: list[str] = []
        self._pattern: re.Pattern[str] | None = None
        self._filled: set[str] = set()
        self._clean: dict[str, Node] = {}
        """The nodes of the last view that held no secret. Most of the next view is the same objects."""

    def add(self, name: str) -> str:
        """Take the environment variable `name` as a secret, and return its value."""
        if not os.environ.get(name):
            raise UsageError(f"The environment variable {name} is not set. Export it, then run again.")
        if self._values.get(name) != os.environ[name]:
            self._values[name], self._clean = os.environ[name], {}
            self._names = sorted(self._values, key=lambda key: -len(self._values[key]))
            groups = ("|".join(sorted(_spellings(self._values[key]), key=len, reverse=True)) for key in self._names)
            masked = "|".join(re.escape("{{" + key + "}}") for key in self._names)
            self._pattern = re.compile(masked + "".join(f"|({group})" for group in groups), re.IGNORECASE)
        return self._values[name]

    def api_key(self, name: str) -> str | None:
        """The key in the environment variable `name`, if it is set. From now on it is masked."""
        return self.add(name).strip() if os.environ.get(name) else None

    def clean_env(self) -> dict[str, str]:
        return {k: v for k, v in os.environ.items() if k not in self._values and not k.endswith("_API_KEY")}

    def mask(self, text: str) -> str:
        """Put `{{name}}` wherever a secret stands."""
        if self._pattern is None:
            return text
        return self._pattern.sub(lambda m: "{{" + self._names[m.lastindex - 1] + "}}" if m.lastindex else m[0], text)

    def mask_data(self, data: Any) -> Any:
        """Mask every string of a JSON value."""
        if self._pattern is None:
            return data
        if isinstance(data, Mapping):
            return {self.mask(k): v if k in NEVER_SECRET else self.mask_data(v) for k, v in data.items()}
        if isinstance(data, list | tuple):
            return [self.mask_data(item) for item in data]
        return self.mask(data) if isinstance(data, str) else data

    def mask_view(self, view: View) -> tuple[View, list[Bounds]]:
        """The view without secrets, and the places where a screenshot would show one."""
        if self._pattern is None:
            return view, []
        clean = self._clean
        nodes = tuple(node if clean.get(node.id) is node else self._mask_node(node) for node in view.nodes)
        shown = [old.bounds for old, new in zip(view.nodes, nodes, strict=True) if old is not new]
        self._clean = {old.id: old for old, new in zip(view.nodes, nodes, strict=True) if old is new}
        nodes = nodes if shown else view.nodes
        tabs = tuple(evolve(tab, title=self.mask(tab.title), url=self.mask(tab.url)) for tab in view.tabs)
        return evolve(view, nodes=nodes, tabs=tabs, title=self.mask(view.title), url=self.mask(view.url)), shown

    def _mask_node(self, node: Node) -> Node:
        assert self._pattern
        filled = bool(node.value) and node.id in self._filled and "password" not in node.states
        texts = (node.name, node.value or "", node.url, *node.aliases, *node.options)
        if not filled and not self._pattern.search("\n".join(texts)):
            return node
        value = node.value and self.mask(node.value)
        if filled and value == node.value and "multiline" not in node.states:
            value = "•••"  # The field has cut or reformatted the secret, so no pattern finds it.
        aliases, options = tuple(map(self.mask, node.aliases)), tuple(map(self.mask, node.options))
        name, url = self.mask(node.name), self.mask(node.url)
        return evolve(node, name=name, value=value, url=url, aliases=aliases, options=options)

    def reveal(self, action: A) -> A:
        """Fill in the secrets that the action's step named, and no others."""
        values = {name: self._values[name] for name in action.secrets}
        if isinstance(action, CliAction):
            return evolve(action, env={key: substitute(value, values) for key, value in action.env.items()})
        if action.action_type == "type" and action.target and action.target.id:
            (self._filled.add if values else self._filled.discard)(action.target.id)
            self._clean.pop(action.target.id, None)
        if not values or action.text is None:
            return action
        in_address = action.action_type == "open" and not action.text.startswith("{{")
        return evolve(
            action, text=substitute(action.text, values, (lambda v: quote(v, safe="")) if in_address else str)
        )
