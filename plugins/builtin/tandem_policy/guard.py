"""The policy: what is refused outright, and what needs the user's approval."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.request import url2pathname

from attrs import evolve

from tandem_actions.screen import sensitive
from tandem_actions.words.acts import Act
from tandem_actions.words.text import key
from tandem_core.context import Context
from tandem_core.errors import UsageError
from tandem_core.files import read_toml
from tandem_core.one_time_codes import secret_behind
from tandem_core.plan import PLACEHOLDER, Step
from tandem_core.protocol import Bounds, GuiAction, View
from tandem_core.stages import ActionRequest, Refusal
from tandem_core.task import Start, Task
from tandem_policy import asked, controls, files, network
from tandem_policy.move import Move, locate, user_words
from tandem_policy.options import PolicyOptions
from tandem_policy.sites import BLANK, SHELL, HostPattern, addresses, grant, origin, split
from tandem_steps.includes import Includes
from tandem_steps.parser import parse

LEAVING = ("open", "back", "switch_tab", "close_tab", "run", "probe", "write")
"""The actions that do nothing to the page that is showing."""


class Policy:
    def __init__(self, options: PolicyOptions, context: Context) -> None:
        self._context = context
        self._hosts = [HostPattern.parse(text) for text in options.allowed_hosts]
        self._confirm = [re.compile(text, re.IGNORECASE) for text in options.confirm_before]
        self._grants = {grant(text) for text in options.secret_origins}
        private = [HostPattern.parse(text) for text in (*options.private_hosts, *_own_allowed_hosts(options))]
        private += [HostPattern.parse(place) for _, place in self._grants if place.startswith("http")]
        self._network = network.Network(private, network.resolve)
        self._named = False
        """Whether the network knows the addresses that the user wrote in this task."""
        self._began_blank = False
        self._has_seen_a_page = False
        self._start = Start()
        self._home: str | None = None
        """Where the user started things. It outlasts an episode, since the next may begin where a model left off."""
        self._task: Task | None = None
        self._steps: tuple[Step, ...] | None = None
        """The instruction's steps, once they have been needed. None of a model's plans is among them."""
        self._approved: tuple[int, str] | None = None
        self._approved_includes: set[Path] = set()

    def starting(self, start: Start) -> None:
        if start.url and (reason := self._off_limits(locate(start.url, self._context))):
            raise UsageError(f"The run cannot start: {reason}.")
        self._reset(start)

    def including(self, path: Path, task: Task) -> None:
        """A file's lines reach the model, if only in the error that one of them is not a step."""
        if path in self._approved_includes or files.named(files.Reading(self._context.workspace, task), str(path)):
            return
        concern = f"you did not name the file {path}"
        if not self._context.approve(f"A model wants to include steps ({concern}). Allow it?"):
            raise UsageError(f"refused: {self._unapproved([concern])}")
        self._approved_includes.add(path)

    def withhold(self, view: View, task: Task) -> tuple[View, list[Bounds]]:
        """Keep from a model what a redirect, a script or a frame has fetched from the user's own network."""
        self._note_beginning(task, view)
        return self._network.withhold(view)

    def check(self, request: ActionRequest) -> Refusal | None:
        assert request.attempt.action
        move = Move(request, request.attempt.action, self._context)
        self._note_beginning(request.situation.task, move.screen.view)
        self._note_clients_address(move)
        if reason := next(self._refusals(move), None):
            return Refusal(reason)
        concerns = list(self._concerns(move)) if move.by_model else []
        if concerns and self._context.workspace.disposable:
            self._context.emit("approval", question=self._question(move, concerns), granted=True, asked=False)
            concerns = []
        if not (concerns := concerns + list(self._confirmations(move))):
            return None
        # An action that the executor turns back is tried again, and one answer covers those tries.
        asking = request.attempt.number, self._question(move, concerns)
        if asking == self._approved or self._context.approve(asking[1]):
            self._approved = asking
            for url in self._reached(move) if move.by_model else ():
                self._network.allow(url)
            return None
        return Refusal(self._unapproved(concerns))

    def _unapproved(self, concerns: list[str]) -> str:
        answer = "which you declined" if self._context.approver else "and nobody can be asked: use a terminal or --yes"
        return f"{' and '.join(concerns)}, so it needs approval, {answer}"

    @staticmethod
    def _question(move: Move, concerns: list[str]) -> str:
        return f"{'A model' if move.by_model else 'The next step'} wants to {move} ({'; '.join(concerns)}). Allow it?"

    def _reset(self, start: Start) -> None:
        self._approved = None
        if start != Start():
            self._start = start
            self._home = None
            self._network.forget()

    def _note_beginning(self, task: Task, view: View) -> None:
        """Every action comes here first, so the first screen seen after a start is one that no model has touched."""
        # Within an episode a task gains secrets, and stays the same task.
        if self._task is None or evolve(task, secrets=()) != evolve(self._task, secrets=()):
            self._steps = None
            if task.start not in (Start(), self._start):
                self._reset(task.start)
            self._approved = None
            self._named = False
        self._task = task
        if self._home is None:
            first = self._start_url or view.url
            self._home = f"app:{view.app.casefold()}" if view.surface == "desktop" else origin(first) or ""
            self._network.allow(first)
            self._began_blank = not self._home
            self._named = False
        self._has_seen_a_page |= origin(view.url) is not None
        words = user_words(task)
        if not self._named:
            self._named = True
            self._network.allow_written(words)
        if not self._home and (written := re.search(r"https?://[\w.:@\[\]-]*[\w\]]", words, re.ASCII)):
            self._home = origin(written[0]) or ""

    def _note_clients_address(self, move: Move) -> None:
        """An MCP client that was given no address chooses where to start: first anywhere, later on this machine."""
        address = move.address if self._began_blank and move.kind == "open" else None
        if not address or not network.is_written(address, move.request.situation.task.instruction):
            return
        if network.is_loopback(address) or not self._has_seen_a_page:
            self._network.allow(address)

    @property
    def _start_url(self) -> str:
        return locate(self._start.url, self._context) if self._start.url else ""

    def _refusals(self, move: Move) -> Iterator[str]:
        """What no approval allows."""
        if self._hosts:
            yield from filter(None, map(self._off_limits, self._reached(move)))
        if not move.by_model:
            return
        session = self._context.session
        if not session.allow_cli and (move.kind == "run" or move.into_terminal or self._starts_program(move)):
            yield "session.allow_cli is false, so a model may not run commands"
        if move.kind == "run" and session.route_policy == "gui":
            yield "session.route_policy is gui, so a model may not run commands"
        opens = move.address if move.kind == "open" and not move.on_desktop else None
        if opens and opens.lower() not in BLANK and split(opens).scheme not in ("http", "https", "file"):
            yield f"a model may open only a whole http, https or file address, not {opens[:100]!r}"
        secrets = self._context.secrets
        variables = secrets.variables & move.request.situation.task.variables.keys()
        names = [*move.action.secrets, *variables.intersection(PLACEHOLDER.findall(move.step.template or ""))]
        for name in names:
            if name in secrets.seeds:
                yield "a model may not use the seed {{" + name + "}} itself. Its code is {{totp:" + name + "}}"
            yield from self._misplaced(name, move)
        if move.kind == "type" and not move.into_terminal:
            for name in (*names, *secrets.passwords_in(move.text)):
                if not _fits_its_field(name, move):
                    yield (
                        "a model may type {{" + name + "}} only into a field that is meant for it. "
                        "To allow another, write in the instruction: type {{" + name + "}} into FIELD"
                    )
        if move.copies:
            marks = ["•••", *("{{" + name + "}}" for name in move.request.situation.task.secrets)]
            shown = (f"{n.name}\n{n.value}" for n in move.screen.nodes if "password" not in n.states)
            if marks[1:] and any(mark in text for text in shown for mark in marks):
                yield "a secret is on the screen, so a model may not copy from it"

    @staticmethod
    def _reached(move: Move) -> Iterator[str]:
        """The addresses of the page and the frames that the action works in, and of the page that it leads to."""
        if move.kind not in LEAVING:
            yield from addresses(move.screen, move.node) if move.node else [move.screen.view.url]
            point = move.action.target if isinstance(move.action, GuiAction) else None
            if move.node and point and point.id is None:
                hit = controls.under(point, move.node, move.screen)
                yield from (node.url for node in hit if node.role == "iframe" or node.url.startswith("http"))
        if move.address and (move.kind == "open" or "//" in move.address[:8]):
            yield move.address

    def _off_limits(self, url: str) -> str:
        if not self._hosts or not url or url in BLANK or split(url).scheme == "file":
            return ""
        if any(pattern.matches(url) for pattern in self._hosts):
            return ""
        return f"{origin(url) or url[:100]} is not in policy.allowed_hosts"

    def _misplaced(self, name: str, move: Move) -> Iterator[str]:
        secret = "{{" + name + "}}"
        if move.kind == "open":
            yield f"a model may not put {secret} into an address, from where a redirect can take it anywhere"
            return
        if move.kind in ("run", "probe") or move.into_terminal:
            places = [SHELL]
        elif move.screen.view.surface == "browser":
            places = [origin(url) or "" for url in addresses(move.screen, move.receiver)]
        else:
            places = [f"app:{move.screen.view.app.casefold()}"]
        # A site that sends its visitors from http to https is still where the run started.
        home = {self._home, re.sub("^http:", "https:", self._home or "")}
        for place in places:
            if place in ("", "app:"):
                yield f"a model may not type {secret} here, because it is not known who would get it"
            elif place not in home and (secret_behind(name), place) not in self._grants:
                yield (
                    f"a model may use {secret} only where the run started, not on {place}. "
                    f"To allow it, add --set policy.secret_origins={secret_behind(name)}={place}"
                )

    def _concerns(self, move: Move) -> Iterator[str]:
        """Why a model's action needs approval."""
        if move.kind == "run":
            yield "it is a shell command"
        if move.into_terminal:
            yield "the window is a terminal"
        if self._starts_program(move):
            yield "it is a program or a file that you did not name"
        yield from files.concerns(move, self._start_url)
        yield from dict.fromkeys(filter(None, map(self._network.objection, self._reached(move))))
        yield from self._unasked_acts(move)

    def _starts_program(self, move: Move) -> bool:
        """Whether it is a desktop's `open` of something that the user did not ask for."""
        text = move.text.strip()
        if move.kind != "open" or not move.on_desktop or text == self._start.app:
            return False
        if re.fullmatch(r"[\w-]+", text, re.ASCII):
            asked = rf"(\b(open|launch|start)\s+(the\s+)?|(打开|启动)\s*){re.escape(text)}(?![\w/-]|\.\w)"
            return not re.search(asked, move.user_words, re.IGNORECASE | re.ASCII)
        address = self._context.capabilities.resolve_address(move.text, move.workspace)
        if address is None or split(address).scheme != "file":
            return True
        path = Path(url2pathname(split(address).path))
        runs = not path.is_dir() and (os.access(path, os.X_OK) or ".desktop" in (path.suffix, path.resolve().suffix))
        return runs or not files.named(move, str(path) if move.text.startswith("file://") else move.text)

    def _unasked_acts(self, move: Move) -> Iterator[str]:
        task = move.request.situation.task
        found = controls.carried_out(move, task.instruction)
        if not found:
            return
        steps = self._instruction_steps(task)
        step = move.request.attempt.first.step
        if task.author == "model" and any(step.source == own.source for own in steps):
            return  # An MCP client asks by sending the step.
        allowed: set[Act] = asked.by_steps((own for own in steps if own.author == "user"), task.variables)
        # Prose such as "click the cheapest room and book it" parses as steps too.
        if not steps or (task.form != "steps" and all(own.author == "user" for own in steps)):
            allowed |= asked.by_words(task.instruction)
        for act, words in found.items():
            if act not in allowed:
                yield f'"{words[:80]}" would {act} something, which the instruction does not ask for'

    def _instruction_steps(self, task: Task) -> tuple[Step, ...]:
        if self._steps is None:
            try:
                includes = Includes(task, self._context)
                verbs = self._context.verbs
                self._steps = () if task.form == "text" else parse(task.instruction, verbs=verbs, includes=includes)
            except UsageError:
                self._steps = ()
        return self._steps

    def _confirmations(self, move: Move) -> Iterator[str]:
        if not self._confirm or move.kind in ("probe", "scroll", "hover"):
            return
        attempt = move.request.attempt
        screen = move.screen
        nodes = [candidate.target for candidate in attempt.chosen] or ([move.node] if move.node else [])
        # A button's label may be split among its children, or be that of the control around the text that was aimed at.
        labels = [" ".join(n.name for n in screen.descendants(node)[:8]) for node in nodes if screen.get(node.id)]
        nodes += [a for node in nodes for a in screen.ancestors(node) if a.role in ("button", "link", "menuitem")]
        labels += [text for node in nodes for text in (node.name, *node.aliases)]
        labels += [phrase.words for phrase in attempt.step.phrases] + [move.address or "", *move.paths]
        if move.kind != "type" or move.into_terminal:
            labels.append(move.text)
        subjects = _with_verb(attempt.first.step.verb, labels)
        # However a button is pressed, it is as if it were clicked.
        pressed = controls.triggered(move)
        subjects += _with_verb("click", [text for node in pressed for text in (node.name, *node.aliases)])
        for pattern in self._confirm:
            if any(map(pattern.search, subjects)):
                yield f"it matches {pattern.pattern!r} in policy.confirm_before"


def _fits_its_field(name: str, move: Move) -> bool:
    """Whether the field is meant for the secret, or the user has said that it goes there."""
    # A field that only the screenshot shows is reached by a point.
    drawn = move.node is not None and "visual" in move.node.states and "\t" not in move.text and not move.step.at
    field = move.node if drawn else move.receiver
    if field is None:
        return False
    told = re.findall(
        r"\{\{" + re.escape(name) + r"\}\}\W*(?:into|in|as|填入|输入到|填到)([^;.,\n；。，]+)", move.user_words
    )
    labels = [key(label) for label in (field.name, *field.aliases) if key(label)]
    return sensitive.may_take(field, name, move.screen) or any(
        label in key(place) for place in told for label in labels
    )


def _with_verb(verb: str, labels: list[str]) -> list[str]:
    labels = [" ".join(label.split()) for label in labels if label.strip()]
    return labels + [f"{verb} {label}" for label in labels]


def _own_allowed_hosts(options: PolicyOptions) -> set[str]:
    """A file that merely lies in the working directory may narrow the policy, and so cannot name a private host."""
    nearby = Path("tandem.toml")
    if not options.allowed_hosts or not nearby.is_file():
        return set(options.allowed_hosts)
    written = str(read_toml(nearby).get("policy", ""))
    return {host for host in options.allowed_hosts if host not in written}
