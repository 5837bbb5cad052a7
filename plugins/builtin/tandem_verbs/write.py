"""`write {{rows}} to "invoices.csv"`"""

import re
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from attrs import evolve, frozen

from tandem_actions.typed import typed_output
from tandem_core.decision import Verdict
from tandem_core.errors import UsageError
from tandem_core.plan import PLACEHOLDER, Step
from tandem_core.protocol import CliAction, Export
from tandem_core.schema import Mismatch
from tandem_core.stages import Compiled
from tandem_core.traits import REPEATABLE
from tandem_core.verbs import Match, StepRequest, Verb
from tandem_shell.exports import SUFFIXES
from tandem_steps.render import quote
from tandem_verbs.type_text import Type

_OTHER_FILES = (".txt", ".tsv", ".xls", ".ods", ".xml", ".jsonl", ".md", ".html", ".yaml", ".pdf")


@frozen
class Name:
    """Unlike a text in a payload, it is not replaced by its value."""

    name: str


@frozen
class Values:
    placeholders: tuple[str, ...] = ()
    names: tuple[Name, ...] = ()


class Write(Verb[Values]):
    name = "write"
    english = ("(write: write) {values:list} to {text:file}", "(save|export) {values:list} (to|as) {text:file}")
    chinese = (
        "(把|将) {values:list} (写入|写到|导出到|保存到) {text:file}",
        "(写入|导出) {values:list} (到|至) {text:file}",
    )
    examples = ('write {{rows}} to "invoices.csv"', 'write {{name}}, {{total}} to "totals.xlsx"')
    prompt = 'write {{name}} to "path.csv" (or .json, .xlsx; in a loop it adds rows)'
    payload = Values
    traits = evolve(REPEATABLE, may_write=False, text="path", replaces_file=True)

    def build(self, step: Step, match: Match) -> Step:
        values = match.texts("values")
        suffix = PurePath(step.template or "").suffix.lower()
        are_variables = all(map(PLACEHOLDER.fullmatch, values))
        if are_variables and suffix in SUFFIXES:
            return evolve(step, payload=Values(values, tuple(map(Name, PLACEHOLDER.findall("".join(values))))))
        names_a_field = "write" in match and len(values) == 1 and suffix not in (*SUFFIXES, *_OTHER_FILES)
        if names_a_field:  # `write "Ada" to "Name"` types.
            return evolve(step, verb=Type.name, target=match.phrase("text"), template=values[0], payload=None)
        if not are_variables:
            raise UsageError("name what to write by its variable, as in {{rows}}")
        raise UsageError(f"the file's name must end in {' or '.join(SUFFIXES)}")

    def compile(self, request: StepRequest) -> Compiled:
        try:
            _check_path(request)
            rows = _rows([entry.name for entry in self.payload_of(request.step).names], request)
        except Mismatch as problem:
            return Compiled(problem=str(problem))
        export = Export(request.step.text, request.context.secrets.mask_data(rows), _adds_to_the_file(request))
        return Compiled(CliAction("", export=export))

    def verify(self, request: StepRequest) -> Verdict:
        receipt = request.attempt.receipt
        assert receipt
        if not receipt.files:
            return Verdict("failed", "the executor for commands does not write files")
        return Verdict("achieved", receipt.message)

    def render(self, step: Step, target: str, destination: str) -> str:
        values = ", ".join("{{" + entry.name + "}}" for entry in self.payload_of(step).names)
        return f"write {values} to {quote(step.template or '')}"


def _check_path(request: StepRequest) -> None:
    """What a page says may be a part of the file's name, but may not choose its folder."""
    step = request.step
    for name in PLACEHOLDER.findall(step.template or ""):
        is_given = request.situation.task.variables.get(name) == step.values[name]
        if name in step.secrets:
            raise Mismatch("a file's name cannot hold a secret")
        if not is_given and re.search(r"[/\\\x00-\x1f]|^[.~]", step.values[name]):
            raise Mismatch(
                "{{" + name + '}} is "' + step.values[name][:60] + "\", which cannot be part of a file's name"
            )


def _rows(names: list[str], request: StepRequest) -> list[Any]:
    """A list is its rows. Any other values are the cells of one row, each under its own name."""
    step = request.step
    if secret := next((name for name in names if name in step.secrets), None):
        raise Mismatch("{{" + secret + "}} is a secret, and is not written to a file")
    schema = request.situation.task.schema
    values = {name: typed_output(name, step.data[name], schema) if schema else step.data[name] for name in names}
    row: dict[str, Any] = {}
    for name, value in values.items():
        if isinstance(value, list):
            if len(values) > 1:
                raise Mismatch("{{" + name + "}} has rows of its own, so write it alone")
            return [item if isinstance(item, Mapping | list) else {name: item} for item in value]
        column = name if name in request.situation.outputs else name.partition(".")[2] or name
        for key, cell in value.items() if isinstance(value, Mapping) else [(column, value)]:
            if key in row:
                raise Mismatch(f'two of the values are called "{key}"')
            row[key] = cell
    return [row]


def _adds_to_the_file(request: StepRequest) -> bool:
    """A task's first write replaces a file. So does a new plan's, since it may be correcting the last one."""
    situation = request.situation
    is_planned = not (request.step.is_given or situation.rounds)
    workspace = request.context.workspace
    path = workspace.path(request.step.text)
    for past in reversed(situation.history):
        export = past.action.export if isinstance(past.action, CliAction) else None
        if export and past.verdict and past.verdict.passed and workspace.path(export.path) == path:
            return not is_planned or past.step.is_given or past.number > situation.planned_at
    return False
