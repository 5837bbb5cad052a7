"""Passwords that the user did not declare as secrets: in a step, a variable or an address, or from a model."""

import re
from collections.abc import Generator, Iterable
from itertools import chain
from urllib.parse import unquote

from attrs import evolve

from tandem_core.context import Context
from tandem_core.hookspecs import hookimpl
from tandem_core.one_time_codes import seeds_named
from tandem_core.plan import PLACEHOLDER, Plan, Step, substitute
from tandem_core.protocol import GuiAction, Node
from tandem_core.screen import Screen
from tandem_core.secrets import Secrets
from tandem_core.session import TandemSession
from tandem_core.spellings import Secret
from tandem_core.stages import ActionRequest, Compiled
from tandem_core.task import Task
from tandem_core.vocabulary import Vocabulary

MIN_LENGTH = 4
MAX_WORD_LENGTH = 15
MIN_KEY_LENGTH = 16

# `New password` and `Password (again)`, but neither `Password hint` nor `Minimum password length`.
_PASSWORD = re.compile(
    r"(?:(?<![a-z])(?:pwd|pw)|pass(?:word|wd|phrase|code)|密码|口令)"
    r"(?:[\W_]*(?:again|confirm(?:ation)?|repeat|field|box|input|确认|框|\d))*[\W_]*$",
    re.IGNORECASE,
)
_LOGIN = re.compile(r"://[^\s/?#:@]*:([^\s/?#]+)@")
_PARAMETER = re.compile(r"[?&#;]([\w-]+)=([^\s&#;\"']+)")
_CREDENTIAL = re.compile(r"[\w-]*(?:token|secret|passw(?:or)?d|api.?key|signature)|pwd|pass|jwt", re.IGNORECASE)
_MAYBE_CREDENTIAL = re.compile(r"[\w-]*session(?:.?id)?|key|sig|auth", re.IGNORECASE)


def _is_word(value: str) -> bool:
    """Whether it may well stand on a page for other reasons, as `admin` and `1234` may."""
    return len(value) < MIN_LENGTH or (len(value) <= MAX_WORD_LENGTH and (value.isalpha() or value.isdecimal()))


def _credentials(text: str) -> Iterable[tuple[str, str, tuple[str, str]]]:
    """The name, value and surroundings of each password or token in the addresses that `text` holds."""
    for found in _LOGIN.finditer(text):
        yield "URL_PASSWORD", found[1], (":", "@")
    for found in _PARAMETER.finditer(text):
        key, value = found.groups()
        if _CREDENTIAL.fullmatch(key) or (_MAYBE_CREDENTIAL.fullmatch(key) and len(value) >= MIN_KEY_LENGTH):
            yield "URL_" + re.sub(r"\W", "_", key).upper(), value, (f"{key}=", "")


def learn_addresses(text: str, secrets: Secrets) -> None:
    for wanted, written, between in _credentials(text):
        value = unquote(written)
        if not PLACEHOLDER.search(value) and secrets.mask(written) == written:
            name = secrets.name_for(value, wanted)
            secrets.learn(Secret(name, written, between=between) if _is_word(value) else Secret(name, value))


def password_variables(steps: Iterable[Step], names: Iterable[str]) -> set[str]:
    """Those of the variables that hold a password, going by their names and by the fields that they are typed into."""
    typed = {found[1] for step in steps if _aims_at_a_password(step) and (found := _variable_of(step))}
    return {name for name in names if name in typed or _PASSWORD.search(name)}


def _aims_at_a_password(step: Step) -> bool:
    readings = step.target.readings if step.traits.types and step.target else ()
    return any(_PASSWORD.search(query.label) for query in readings)


def _variable_of(step: Step) -> re.Match[str] | None:
    return PLACEHOLDER.fullmatch((step.template or "").strip())


def _takes_a_password(field: Node) -> bool:
    return "password" in field.states or bool(_PASSWORD.search(field.name))


def _shows(screen: Screen, word: str) -> bool:
    texts = [screen.view.url, screen.view.title, *(f"{node.name}\n{node.value or ''}" for node in screen.nodes)]
    return Secret("", word, word=True).is_whole_in("\n".join(texts))


class Passwords:
    """Makes each a secret as early as it can be known: from the task, from a plan, and at last from its field."""

    def __init__(self, session: TandemSession, context: Context) -> None:
        self._session = session
        self._secrets = context.secrets
        self._verbs = context.verbs

    def foresee(self, task: Task, steps: Iterable[Step]) -> None:
        """Before anything is recorded. A run may fail before it reaches the field."""
        steps = tuple(steps)
        for text in (task.start.url or "", task.start.app or "", task.instruction, *task.variables.values()):
            learn_addresses(text, self._secrets)
        named = [*PLACEHOLDER.findall(task.instruction), *(name for step in steps for name in step.placeholders)]
        for name in seeds_named(named, task.secrets):
            self._secrets.add_seed(name)
        for name in password_variables(steps, task.variables):
            self._learn_variable(name, task.variables[name], sure=False)
        for step in steps:
            if _aims_at_a_password(step) and not PLACEHOLDER.search(step.template or ""):
                self._learn_literal(step.text, step, sure=False)

    @hookimpl(wrapper=True)
    def tandem_plan(self) -> Generator[None, Plan, Plan]:
        plan = yield
        if isinstance(plan, Plan):
            self.foresee(self._session.task, map(Vocabulary(self._verbs).define, plan.action_proposals))
        return plan

    @hookimpl(wrapper=True)
    def tandem_compile(self, request: ActionRequest) -> Generator[None, Compiled, Compiled]:
        compiled = yield
        action = compiled.action if isinstance(compiled, Compiled) else None
        if isinstance(action, GuiAction) and action.text:
            if action.action_type == "open":
                learn_addresses(action.text, self._secrets)
            elif action.action_type == "type" and not action.secrets:
                self._note_typing(request, action.text)
        return compiled

    def _note_typing(self, request: ActionRequest, text: str) -> None:
        screen = request.situation.screen
        step = request.attempt.step
        field = request.attempt.target or screen.get(screen.view.focused)
        if field is None:
            return
        # On a desktop a tab moves on to the next field.
        following = (node for node in screen.nodes[screen.position.get(field.id, 0) + 1 :] if "editable" in node.states)
        pieces = text.rstrip("\r\n").split("\t")
        for value, receiver in zip(pieces, chain([field], following), strict=False):
            if _takes_a_password(receiver):
                # Masking `admin` on a page that says it openly would garble the page, and give the password away.
                sure = len(value) >= MIN_LENGTH and not (_is_word(value) and _shows(screen, value))
                name = next((name for name, known in step.values.items() if known.strip() == value.strip()), None)
                if name:
                    self._learn_variable(name, value, sure)
                else:
                    self._learn_literal(value, step, sure)

    def _learn_variable(self, name: str, value: str, sure: bool) -> None:
        self._secrets.variables.add(name)
        self._learn(name, value, ("{{" + name + '}} = "', '"'), sure)

    def _learn_literal(self, value: str, step: Step, sure: bool) -> None:
        task = self._session.task
        value = value.rstrip("\r\n")
        if not value.strip():
            return
        name = self._secrets.name_for(value, "PASSWORD", [*task.variables, *self._session.outputs])
        before, found, after = substitute(step.source, step.values).partition(value)
        self._learn(name, value, (before, after) if found and before else ('"', '" into'), sure)
        # A model now sees only the name, and may have to type it once more.
        if name not in task.secrets:
            self._session.task = evolve(task, secrets=(*task.secrets, name))

    def _learn(self, name: str, value: str, between: tuple[str, str], sure: bool) -> None:
        """A plain word is masked only where it stands as the password, unless it is `sure` to mean nothing else."""
        if value.strip():
            word = _is_word(value)
            self._secrets.learn(Secret(name, value, word, between if word and not sure else None))
