"""The policy: what is refused outright, and what needs the user's approval."""

import os
import re
from collections.abc import Iterator

from tandem_core.context import Context
from tandem_core.errors import UsageError
from tandem_core.stages import ActionRequest, Refusal
from tandem_core.task import Start, Task
from tandem_desktop import opening
from tandem_policy import files
from tandem_policy.move import Move, locate
from tandem_policy.options import PolicyOptions
from tandem_policy.sites import BLANK, SHELL, HostPattern, addresses, grant, origin, split

LEAVING = ("open", "back", "switch_tab", "close_tab", "run", "probe")
"""The actions that do nothing to the page that is showing."""


class Policy:
    def __init__(self, options: PolicyOptions, context: Context) -> None:
        self._context = context
        self._hosts = [HostPattern.parse(text) for text in options.allowed_hosts]
        self._confirm = [re.compile(text, re.IGNORECASE) for text in options.confirm_before]
        self._grants = {grant(text) for text in options.secret_origins}
        self._start = Start()
        self._home: str | None = None
        """Where the user started things. It outlasts an episode, since the next may begin where a model left off."""
        self._task: Task | None = None
        self._approved: tuple[int, str] | None = None

    def starting(self, start: Start) -> None:
        if start.url and (reason := self._off_limits(locate(start.url, self._context.workspace.directory))):
            raise UsageError(f"The run cannot start: {reason}.")
        self._reset(start)

    def check(self, request: ActionRequest) -> Refusal | None:
        assert request.attempt.action
        move = Move(request, request.attempt.action, self._context.workspace)
        self._note_beginning(move)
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
            return None
        answer = "which you declined" if self._context.approver else "and nobody can be asked: use a terminal or --yes"
        return Refusal(f"{' and '.join(concerns)}, so it needs approval, {answer}")

    @staticmethod
    def _question(move: Move, concerns: list[str]) -> str:
        return f"{'A model' if move.by_model else 'The next step'} wants to {move} ({'; '.join(concerns)}). Allow it?"

    def _reset(self, start: Start) -> None:
        self._approved = None
        if start != Start():
            self._start, self._home = start, None

    def _note_beginning(self, move: Move) -> None:
        """Every action comes here first, so the first screen seen after a start is one that no model has touched."""
        task, view = move.request.situation.task, move.screen.view
        if task is not self._task:
            self._task = task
            self._reset(task.start)
        if self._home is None:
            self._home = f"app:{view.app.casefold()}" if move.on_desktop else origin(self._start_url or view.url) or ""
        if not self._home and (first := re.search(r"https?://[\w.:@\[\]-]*[\w\]]", move.user_words, re.ASCII)):
            self._home = origin(first[0]) or ""

    @property
    def _start_url(self) -> str:
        return locate(self._start.url, self._context.workspace.directory) if self._start.url else ""

    def _refusals(self, move: Move) -> Iterator[str]:
        """What no approval allows."""
        if self._hosts:
            showing = addresses(move.screen, move.node) if move.node else [move.screen.view.url]
            leads_to = [move.address] if move.address and (move.kind == "open" or "//" in move.address[:8]) else []
            yield from filter(None, map(self._off_limits, [*([] if move.kind in LEAVING else showing), *leads_to]))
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
        for name in move.action.secrets:
            yield from self._misplaced(name, move)
        if move.copies:
            marks = ["•••", *("{{" + name + "}}" for name in move.request.situation.task.secrets)]
            shown = (f"{n.name}\n{n.value}" for n in move.screen.nodes if "password" not in n.states)
            if marks[1:] and any(mark in text for text in shown for mark in marks):
                yield "a secret is on the screen, so a model may not copy from it"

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
        elif move.screen.view.url:
            places = [origin(url) or "" for url in addresses(move.screen, move.receiver)]
        else:
            places = [f"app:{move.screen.view.app.casefold()}"]
        # A site that sends its visitors from http to https is still where the run started.
        home = {self._home, re.sub("^http:", "https:", self._home or "")}
        for place in places:
            if place in ("", "app:"):
                yield f"a model may not type {secret} here, because it is not known who would get it"
            elif place not in home and (name, place) not in self._grants:
                yield (
                    f"a model may use {secret} only where the run started, not on {place}. "
                    f"To allow it, add --set policy.secret_origins={name}={place}"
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

    def _starts_program(self, move: Move) -> bool:
        """Whether it is a desktop's `open` of something that the user did not ask for."""
        text = move.text.strip()
        if move.kind != "open" or not move.on_desktop or text == self._start.app:
            return False
        if re.fullmatch(r"[\w-]+", text, re.ASCII):
            asked = rf"(\b(open|launch|start)\s+(the\s+)?|(打开|启动)\s*){re.escape(text)}(?![\w/-]|\.\w)"
            return not re.search(asked, move.user_words, re.IGNORECASE | re.ASCII)
        if not (path := opening.document(move.text, move.workspace)):
            return True
        runs = not path.is_dir() and (os.access(path, os.X_OK) or ".desktop" in (path.suffix, path.resolve().suffix))
        return runs or not files.named(move, str(path) if move.text.startswith("file://") else move.text)

    def _confirmations(self, move: Move) -> Iterator[str]:
        if not self._confirm or move.kind in ("probe", "scroll", "hover"):
            return
        attempt, screen = move.request.attempt, move.screen
        nodes = [candidate.target for candidate in attempt.chosen] or ([move.node] if move.node else [])
        # A button's label may be split among its children, or be that of the control around the text that was aimed at.
        labels = [" ".join(n.name for n in screen.descendants(node)[:8]) for node in nodes if screen.get(node.id)]
        nodes += [a for node in nodes for a in screen.ancestors(node) if a.role in ("button", "link", "menuitem")]
        labels += [text for node in nodes for text in (node.name, *node.aliases)]
        labels += [phrase.words for phrase in attempt.step.phrases] + [move.address or "", *move.paths]
        labels += [move.text] * (move.kind != "type" or move.into_terminal)
        labels = [" ".join(label.split()) for label in labels if label.strip()]
        subjects = labels + [f"{attempt.first.step.verb} {label}" for label in labels]
        for pattern in self._confirm:
            if any(map(pattern.search, subjects)):
                yield f"it matches {pattern.pattern!r} in policy.confirm_before"
