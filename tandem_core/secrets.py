"""Secrets: masked on the way in and in every record, and revealed only on the way to an executor."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any, TypeVar
from urllib.parse import quote

from attrs import evolve

from tandem_core.errors import UsageError
from tandem_core.one_time_codes import PREFIX, CodeSource, secret_behind, source_of
from tandem_core.plan import PLACEHOLDER, substitute
from tandem_core.protocol import Bounds, CliAction, GuiAction, Node, View
from tandem_core.spellings import SHORTEST_PART, Secret, squash

A = TypeVar("A", GuiAction, CliAction)
NEVER_SECRET = frozenset({"kind", "status", "outcome", "stop_reason", "id", "sha256", "digest", "screenshot"})
HIDDEN = "•••"
"""Stands for a field's value that is some part of a secret."""
MAX_BOX_LENGTH = 8
WATCHED_SECRETS = 16
"""So many of the secrets that were typed last are also looked for in pieces."""
_ADDRESS = re.compile(r"(\w+://(?:[^/?#]*@)?)([^/?#]*)(.*)", re.DOTALL)


class Secrets:
    """The secrets that the user declared, and the passwords that the run has come upon."""

    def __init__(self) -> None:
        self.version = 0
        """Goes up with each new secret, which earlier records may hold."""
        self.variables: set[str] = set()
        """The names of the variables that hold a password."""
        self.seeds: set[str] = set()
        """The names of the secrets that one-time codes are made from."""
        self._declared: dict[str, Secret] = {}
        self._learned: dict[object, Secret] = {}
        self._values: dict[str, str] = {}
        self._entries: dict[tuple[str, str], str] = {}
        """Placeholders for the entries of a record that hold a password too common to be masked everywhere."""
        self._typed: list[Secret] = []
        self._filled: dict[str, tuple[Secret, int]] = {}
        """By node id: the secret that was typed there, and the length of all that was typed."""
        self._boxes: set[str] = set()
        self._options: dict[tuple[str, str], str] = {}
        """By node id and masked text: the real text of an option."""
        self._focused: str | None = None
        self._clean: dict[str, Node] = {}
        """The nodes of the last view that held no secret. Most of the next view is the same objects."""

    def add(self, name: str) -> str:
        """Take the environment variable `name` as a secret, and return its value."""
        value = os.environ.get(name)
        if not value:
            raise UsageError(f"The environment variable {name} is not set. Export it, then run again.")
        if name not in self._declared or self._declared[name].value != value:
            self._declared[name] = Secret(name, value)
            self._changed()
        self._values[name] = value
        return value

    def add_seed(self, name: str) -> CodeSource:
        """Take a secret as the seed of one-time codes. One that is none raises UsageError."""
        source = source_of(name, self.add(name))
        self.seeds.add(name)
        for spelling in source.spellings:
            self.learn(Secret(name, spelling))
        return source

    def api_key(self, name: str) -> str | None:
        """The key in the environment variable `name`, if it is set. From now on it is masked."""
        return self.add(name).strip() if os.environ.get(name) else None

    def learn(self, secret: Secret) -> None:
        """Mask a password that the user did not declare."""
        key = (secret.value, secret.between)
        if secret.name not in self._declared:
            self._values[secret.name] = secret.value
        if key not in self._learned:
            self._learned[key] = secret
            if secret.between:
                self._entries[secret.name, secret.value] = secret.placeholder
                self._entries["text", secret.value] = secret.placeholder
            self._changed()

    @property
    def learned(self) -> tuple[Secret, ...]:
        """For another process that works on the same task to `learn`."""
        return tuple(self._learned.values())

    def name_for(self, value: str, wanted: str, taken: Iterable[str] = ()) -> str:
        """`wanted`, with a number if that stands for something else."""
        others = {*taken, *(name for name, known in self._values.items() if known != value)}
        name = wanted
        number = 1
        while name in others:
            number += 1
            name = f"{wanted}_{number}"
        return name

    def passwords_in(self, text: str) -> list[str]:
        """The names of the undeclared passwords that stand in `text`. A plain word may be there by chance."""
        learned = (secret for secret in self._learned.values() if not (secret.word or secret.between))
        return [secret.name for secret in learned if secret.value in text]

    def _changed(self) -> None:
        self.version += 1
        self._clean = {}

    def clean_env(self) -> dict[str, str]:
        return {k: v for k, v in os.environ.items() if k not in self._declared and not k.endswith("_API_KEY")}

    def mask(self, text: str) -> str:
        """Put `{{name}}` wherever a secret stands."""
        return self._mask(text, self._suspects([text]))

    def is_masked(self, text: str) -> bool:
        """Whether a placeholder in `text` stands for a secret."""
        return any(name in self._values for name in PLACEHOLDER.findall(text))

    def _suspects(self, texts: Iterable[str]) -> list[Secret]:
        """The secrets that may stand in any of the texts."""
        if not self._values:
            return []
        squashed = squash("\n".join(texts))
        return [secret for secret in (*self._declared.values(), *self._learned.values()) if secret.may_be_in(squashed)]

    def _mask(self, text: str, secrets: Sequence[Secret]) -> str:
        spans = [(start, end, secret.placeholder) for secret in secrets for start, end in secret.spans(text)]
        if not spans:
            return text
        masked = [found.span() for found in PLACEHOLDER.finditer(text) if found[1] in self._values]
        pieces: list[str] = []
        reached = 0
        for start, end, placeholder in sorted(spans, key=lambda span: (span[0], -span[1])):
            if any(left <= start and end <= right for left, right in masked):
                continue
            if start >= reached:
                pieces += [text[reached:start], placeholder]
            reached = max(reached, end)
        return "".join([*pieces, text[reached:]])

    def mask_data(self, data: Any) -> Any:
        """Mask every string of a JSON value."""
        secrets = self._suspects(_strings(data))
        return self._mask_data(data, secrets) if secrets else data

    def _mask_data(self, data: Any, secrets: Sequence[Secret]) -> Any:
        if isinstance(data, Mapping):
            # A password such as "message" must not rename the record's own keys.
            in_keys = [secret for secret in secrets if not secret.word or secret.name in self._declared]
            return {self._mask(key, in_keys): self._mask_entry(key, value, secrets) for key, value in data.items()}
        if isinstance(data, list | tuple):
            return [self._mask_data(item, secrets) for item in data]
        return self._mask(data, secrets) if isinstance(data, str) else data

    def _mask_entry(self, key: str, value: Any, secrets: Sequence[Secret]) -> Any:
        if isinstance(value, str) and (key, value) in self._entries:
            return self._entries[key, value]
        return value if key in NEVER_SECRET else self._mask_data(value, secrets)

    def mask_view(self, view: View) -> tuple[View, list[Bounds]]:
        """The view without secrets, and the places where a screenshot would show one."""
        self._focused = view.focused
        if not self._values:
            return view, []
        boxes = self._find_boxes(view.nodes)
        self._notice_edits(view.nodes, boxes)
        known = self._clean
        fresh = [node for node in view.nodes if known.get(node.id) is not node or node.id in boxes]
        secrets = self._suspects(text for node in fresh for text in _texts(node))
        masked = {node.id: self._mask_node(node, secrets, boxes) for node in fresh}
        nodes = tuple(masked.get(node.id, node) for node in view.nodes)
        shown = [old.bounds for old, new in zip(view.nodes, nodes, strict=True) if old is not new]
        self._clean = {old.id: old for old, new in zip(view.nodes, nodes, strict=True) if old is new}
        nodes = nodes if shown else view.nodes
        tabs = tuple(evolve(tab, title=self.mask(tab.title), url=self._mask_address(tab.url)) for tab in view.tabs)
        return evolve(
            view, nodes=nodes, tabs=tabs, title=self.mask(view.title), url=self._mask_address(view.url)
        ), shown

    def _mask_address(self, url: str) -> str:
        """Guards go by the host, so it stays unless a whole secret that the user declared stands in the address."""
        masked = self.mask(url)
        parts = _ADDRESS.fullmatch(url) if masked != url else None
        if not parts or parts[2] in masked or any(secret.is_whole_in(url) for secret in self._declared.values()):
            return masked
        return self.mask(parts[1]) + parts[2] + self.mask(parts[3])

    def _find_boxes(self, nodes: Sequence[Node]) -> dict[str, str]:
        """What to show in neighbouring boxes that each hold a piece of a secret, such as a code's digits."""
        if not self._typed:
            return {}
        fields = [(node.id, node.value) for node in nodes if node.value and "password" not in node.states]
        # Some pages keep the code in one invisible field, and draw each digit as text.
        drawn = [(node.id, node.name) for node in nodes if node.role in ("text", "generic") and node.name]
        shown = {node_id: HIDDEN for node_id, text in (*fields, *drawn) if node_id in self._boxes and len(text) == 1}
        for secret in self._typed:
            for run, is_whole in (*_runs(fields, secret), *_runs(drawn, secret)):
                shown |= dict.fromkeys(run, HIDDEN)
                self._boxes.update(run)
                if is_whole:
                    shown[run[0]] = secret.placeholder
        return shown

    def _notice_edits(self, nodes: Sequence[Node], boxes: Mapping[str, str]) -> None:
        """Once a field holds a secret with a character more or less, the page may echo that."""
        for node in nodes if self._filled else ():
            if node.id not in self._filled or not node.value:
                continue
            secret, length = self._filled[node.id]
            variant = ""
            if "password" in node.states:
                intact = len(node.value) == length
            else:
                intact = secret.is_whole_in(node.value) or boxes.get(node.id) == secret.placeholder
                variant = node.value if not intact and _is_alike(node.value, secret.value) else ""
            if not intact and secret.note_edited(variant):
                self._clean = {}

    def _mask_node(self, node: Node, secrets: Sequence[Secret], boxes: Mapping[str, str]) -> Node:
        if node.id in boxes:
            return evolve(node, value=boxes[node.id]) if node.value else evolve(node, name=boxes[node.id])
        filled = bool(node.value) and node.id in self._filled and "password" not in node.states
        if not filled and not (secrets and self._holds("\n".join(_texts(node)), secrets)):
            return node
        value = node.value and self._mask(node.value, secrets)
        if filled and "multiline" not in node.states and not self._filled[node.id][0].is_whole_in(node.value or ""):
            value = HIDDEN  # It has been cut, edited or reformatted, and must not pass for the whole secret.
        aliases = tuple(self._mask(alias, secrets) for alias in node.aliases)
        options = tuple(self._mask(option, secrets) for option in node.options)
        self._options |= {(node.id, new): old for old, new in zip(node.options, options, strict=True) if old != new}
        name = self._mask(node.name, secrets)
        return evolve(node, name=name, value=value, url=self._mask_address(node.url), aliases=aliases, options=options)

    def _holds(self, text: str, secrets: Sequence[Secret]) -> bool:
        return self._mask(text, secrets) != text

    def reveal(self, action: A) -> A:
        """Fill in the secrets that the action's step named, and no others."""
        values: dict[str, str] = {name: self._value_now(name) for name in action.secrets}
        if isinstance(action, CliAction):
            return evolve(action, env={key: substitute(value, values) for key, value in action.env.items()})
        if action.text is None:
            return action
        if action.action_type == "select" and action.target and (action.target.id, action.text) in self._options:
            return evolve(action, text=self._options[action.target.id or "", action.text])
        in_address = action.action_type == "open" and not action.text.startswith("{{")
        text = substitute(action.text, values, (lambda value: quote(value, safe="")) if in_address else str)
        if action.action_type == "type":
            self._note_typing(action, text, [*values.values(), text.rstrip("\r\n")])
        return evolve(action, text=text) if values else action

    def _value_now(self, name: str) -> str:
        if name.startswith(PREFIX):
            code = self.add_seed(secret_behind(name)).next_code()
            self.learn(Secret(name, code, word=True))
        return self._values[name]

    def take_back(self, action: GuiAction | CliAction) -> None:
        """The executor has done nothing with the action, so its one-time codes are still unused."""
        for name in action.secrets:
            if name.startswith(PREFIX):
                self.add_seed(secret_behind(name)).take_back(self._values[name])

    def _note_typing(self, action: GuiAction, text: str, values: Sequence[str]) -> None:
        typed = [secret for secret in self._declared.values() if secret.value in values]
        typed += [self._learned[value, None] for value in values if (value, None) in self._learned]
        target = action.target.id if action.target else None
        if target:  # Its text is replaced.
            self._filled.pop(target, None)
            self._clean.pop(target, None)
        for secret in typed:
            secret.note_typed()
            self._typed = [*(other for other in self._typed if other is not secret), secret]
            self._clean = {}
            if field := target or self._focused:
                self._filled[field] = secret, len(text.rstrip("\r\n"))
        while len(self._typed) > WATCHED_SECRETS:
            self._typed.pop(0).forget_parts()


def _texts(node: Node) -> tuple[str, ...]:
    return node.name, node.value or "", node.url, *node.aliases, *node.options


def _strings(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, Mapping):
        yield from _strings([*data.keys(), *data.values()])
    elif isinstance(data, list | tuple):
        for item in data:
            yield from _strings(item)


def _is_alike(text: str, secret: str) -> bool:
    return len(text) < 2 * len(secret) and SequenceMatcher(None, text, secret).ratio() > 0.5


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, text)).lower()


def _runs(texts: Sequence[tuple[str, str]], secret: Secret) -> Iterator[tuple[list[str], bool]]:
    """The ids of neighbours that together spell the secret or, once it is edited, its start. And whether all of it."""
    wanted = _bare(secret.value)
    for start, (_, first) in enumerate(texts):
        if len(first) > MAX_BOX_LENGTH or not _bare(first) or not wanted.startswith(_bare(first)):
            continue
        ids = []
        spelled = ""
        for node_id, text in texts[start : start + 2 * len(wanted)]:
            if len(text) > MAX_BOX_LENGTH or not wanted.startswith(spelled + _bare(text)):
                break
            if _bare(text):  # Not a dash between two groups.
                ids.append(node_id)
                spelled += _bare(text)
        if len(ids) > 1 and (spelled == wanted or (secret.edited and len(spelled) >= SHORTEST_PART)):
            yield ids, spelled == wanted
