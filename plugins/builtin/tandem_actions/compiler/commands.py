"""A `run` step as an action whose values stay data."""

import re

from tandem_core.plan import PLACEHOLDER, Step
from tandem_core.protocol import CliAction
from tandem_core.stages import Compiled

_TOKEN = re.compile(rf"""{PLACEHOLDER.pattern}|\\.|\$\(|['")]""", re.DOTALL)
_EVALUATES = re.compile(r"\$?\(\(|\[\[.*-(?:eq|ne|[lg][te])\b|\$\[")

# Each table is keyed by what the scan is inside. Between single quotes a backslash escapes nothing.
_OPENS = {"": ("'", '"', "$("), "$(": ("'", '"', "$("), '"': ("$(",), "'": ()}
_CLOSES = {"": (), "$(": (")",), '"': ('"',), "'": ("'", "\\'")}
_REFERENCE = {"": '"${NAME}"', "$(": '"${NAME}"', '"': "${NAME}", "'": """'"${NAME}"'"""}


def command_action(step: Step, timeout: float) -> Compiled:
    """Each `{{name}}` becomes a reference to an environment variable, quoted as its place in the command needs."""
    command, env = step.template or "", {}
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
