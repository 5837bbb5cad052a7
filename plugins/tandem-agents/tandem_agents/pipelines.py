"""Making a check fail when any command of a pipeline does."""

import re

_QUOTED = r"""'[^']*'|"(?:\\.|[^"\\])*"|\\."""
_PIPE_TO_EARLY_READER = re.compile(rf"{_QUOTED}|\|\||(\|&?)(?=\s*(?:head|[ef]?grep)\b)", re.DOTALL)
_PRELUDE = (
    "set -o pipefail",
    # pipefail alone would make `! tests | grep FAIL` pass exactly when the tests fail. So a failure that a
    # pipeline's last command hid is noted, and fails the check at its end.
    '_note() { [[ ${!#} == 0 && $* == *[1-9]* ]] && _hidden="$*"; return 0; }',
    '_end() { [[ $_hidden ]] && echo "A pipeline failed. Its exit codes: $_hidden" >&2 && (($1 == 0)) && exit 125; }',
    """trap '_note "${PIPESTATUS[@]}"' DEBUG""",
    "trap '_end $?' EXIT",
    # A reader that stops early kills the command before it, which would count as that command's failure.
    '_read_all() { "$@"; local status=$?; command head -c 100000000 >/dev/null; return $status; }',
    'yes() { command yes "$@" || true; }',
)


def strict(command: str) -> str:
    """The bash command, with every part of its pipelines counting."""
    if "|" not in command:
        return command
    if "<<" not in command.replace("<<<", ""):  # A here-document's text must stay as it is.
        command = _PIPE_TO_EARLY_READER.sub(lambda found: f"{found[1]} _read_all " if found[1] else found[0], command)
    return "; ".join([*_PRELUDE, command])
