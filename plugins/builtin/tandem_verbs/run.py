"""`run "ls ~/Documents"`. Values reach the command through its environment, so that they stay data."""

import re

from tandem_core.decision import Verdict
from tandem_core.plan import PLACEHOLDER, Step
from tandem_core.protocol import CliAction
from tandem_core.stages import Compiled
from tandem_core.task import Check
from tandem_core.traits import Traits
from tandem_core.verbs import Match, StepRequest, Verb
from tandem_verbs.wording import part, require_text, write_name

OUTPUT_TAIL = 400

_TOKEN = re.compile(rf"""{PLACEHOLDER.pattern}|\\.|\$\(|['")]""", re.DOTALL)
_EVALUATES = re.compile(r"\$?\(\(|\[\[.*-(?:eq|ne|[lg][te])\b|\$\[")

# Each table is keyed by what the scan is inside. Between single quotes a backslash escapes nothing.
_OPENS = {"": ("'", '"', "$("), "$(": ("'", '"', "$("), '"': ("$(",), "'": ()}
_CLOSES = {"": (), "$(": (")",), '"': ('"',), "'": ("'", "\\'")}
_REFERENCE = {"": '"${NAME}"', "$(": '"${NAME}"', '"': "${NAME}", "'": """'"${NAME}"'"""}


class Run(Verb[None]):
    name = "run"
    english = ("(run|execute) {text:quoted} [<as> {name:name}]",)
    chinese = ("(运行|执行) {text:quoted} [<as> {name:name}]",)
    synonyms = {"as": "as|存为|为"}
    examples = ('run "ls ~/Documents"', 'run "date +%F" as today')
    prompt = "run `command` (bash)"
    traits = Traits(submits=False, presses=False, text="command")

    def build(self, step: Step, match: Match) -> Step:
        return require_text(step)

    def compile(self, request: StepRequest) -> Compiled:
        check = request.step.check
        timeout = check.timeout_seconds if check else request.step.timeout
        return command_action(request.step, timeout or request.context.session.cli_timeout_seconds)

    def verify(self, request: StepRequest) -> Verdict:
        step = request.step
        receipt = request.attempt.receipt
        assert receipt
        if problems := (step.check or Check(step.text)).problems(receipt):
            output = (receipt.stderr or receipt.stdout).strip()[-OUTPUT_TAIL:]
            return Verdict("failed", "; ".join(filter(None, [*problems, output])))
        if step.name and receipt.message:  # The receipt holds only the end of a long output.
            return Verdict("failed", receipt.message)
        return Verdict("achieved", "exit code 0", outputs={step.name: receipt.stdout.strip()} if step.name else {})

    def render(self, step: Step, target: str, destination: str) -> str:
        return f"run {_quote_command(step.template or '')}{part('as', write_name(step.name))}"


def command_action(step: Step, timeout: float) -> Compiled:
    """Each `{{name}}` becomes a reference to an environment variable, quoted as its place in the command needs."""
    command = step.template or ""
    env = {}
    if step.values and _EVALUATES.search(command) and not all(re.fullmatch(r"-?\d+", v) for v in step.values.values()):
        return Compiled(problem="bash would evaluate a value in this command's arithmetic, and one is not a number")
    opened: list[str] = []  # The quotes and `$(` that the scan is inside.

    def replace(token: re.Match[str]) -> str:
        inside = opened[-1] if opened else ""
        if token[1] in step.values:
            name = f"TANDEM_VALUE_{list(step.values).index(token[1])}"
            env[name] = step.values[token[1]]
            return _REFERENCE[inside].replace("NAME", name)
        if token[0] in _CLOSES[inside]:
            opened.pop()
        elif token[0] in _OPENS[inside]:
            opened.append(token[0])
        return token[0]

    return Compiled(CliAction(_TOKEN.sub(replace, command), timeout, env, step.secrets))


def _quote_command(text: str) -> str:
    """A command keeps its backslashes, so it is put between marks that it does not contain."""
    text = text.replace("\n", "\\u000a")  # A second line would be read as a step of its own.
    for opening, closing in ('""', "``", "“”", "「」"):
        if not set(text) & {opening, closing} and not (opening == '"' and "\\" in text):
            return opening + text + closing
    return '"' + text.replace('"', '\\"') + '"'
