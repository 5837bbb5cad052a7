"""What a shell command runs, found by reading it and the scripts, make targets and npm scripts that it calls."""

import glob
import json
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from attrs import Factory, define

MAX_SCRIPT_BYTES = 200_000
SHELLS = re.compile(r"(ba|da|z|k)?sh|source|\.")
INTERPRETERS = re.compile(r"(python|pypy|ruby|perl|php|lua)[\d.]*|node|deno|bun|tsx|ts-node|Rscript|java|pwsh|bats")
PREFIXES = re.compile(
    r"if|then|elif|else|while|until|do|[!{]|exec|command|time|env|nice|nohup|timeout|xargs|xvfb-run|sudo"
    r"|uvx?|poetry|pipenv|pdm|hatch|bundle|npx|bunx|coverage|run|\w+=.*|-.*|[\d.]+[smh]?"
)
"""Words that stand before the program which they run."""
PACKAGE_MANAGERS = ("npm", "yarn", "pnpm", "bun")
TEST_RUNNERS = ("pytest", "unittest", "jest", "vitest", "mocha", "rspec", "prove")
VERDICT = re.compile(
    r"pass|fail|\bok\b|success|error|\b(done|tests?|valid|correct|verified)\b|good|green|通过|成功|失败|测试|[✓✔✅]",
    re.IGNORECASE,
)
_PIPE_TO_SHELL = re.compile(r"\bcat +(\S+) *\| *(?:ba|da|z|k)?sh\b")
_OUTPUT_IS_EXAMINED = re.compile(r"\|\s*([ef]?grep|rg|diff|cmp|jq|sha\d+sum|md5sum)\b|[$<]\((?!dirname|cd |pwd)|`")
_OUTPUT_IS_SAVED = re.compile(r"(?<![2&])>\s*(?!/dev/|&)[\w\"$./]")
_COMPARES = re.compile(r"\b([ef]?grep|diff|cmp)\b")
_OWN_FOLDER = re.compile(r"\$\(dirname [^)]*\)|\$\{(?:0|BASH_SOURCE[^}%]*)%/\*\}")
_VARIABLE_FOLDER = re.compile(r"^\$\{?\w+\}?/")


@define
class Reach:
    """All that some commands run or name. Paths are absolute, and need not exist."""

    programs: set[str] = Factory(set)
    judges: set[Path] = Factory(set)
    """Files that are run for their verdict."""
    subjects: set[Path] = Factory(set)
    """Files that are run so that something else can examine their output."""
    named: set[Path] = Factory(set)
    _followed: set[tuple[Path, str]] = Factory(set)

    def add(self, text: str, folders: Sequence[Path], examined: bool = False) -> None:
        """Read shell text. A relative path in it may start from any of `folders`.

        `examined` says that the whole text's output is compared with a result. A shell script is more often glue
        than the thing under test, so that alone does not make one a subject.
        """
        folders = list(folders)
        text = _PIPE_TO_SHELL.sub(r"sh \1", _OWN_FOLDER.sub(".", text))
        for line in text.replace("\\\n", " ").splitlines():
            saved = _OUTPUT_IS_SAVED.search(line) and _COMPARES.search(text) and not VERDICT.search(text)
            piped = _OUTPUT_IS_EXAMINED.search(line) and not VERDICT.search(line)
            for words in _commands(line):
                self.named.update(path for word in words for path in _paths(word.rpartition("=")[2], folders))
                while words and PREFIXES.fullmatch(words[0]):
                    words = words[1:]
                if words[:1] in (["cd"], ["pushd"]) and len(words) > 1:
                    folders += _paths(words[1], folders)[:4]
                elif words:
                    is_glue = SHELLS.fullmatch(words[0].rpartition("/")[2]) or words[0].endswith(".sh")
                    self._command(words, folders, bool(saved or piped or (examined and not is_glue)))

    def add_script(self, path: Path, folders: Sequence[Path], is_shell: bool = False) -> None:
        text = self._read_once(path)
        if is_shell or path.suffix in (".sh", ".bash") or re.match(r"#!.*\b(ba|da|z|k)?sh\b", text):
            self.add(text, list(dict.fromkeys([*folders, path.parent])))

    def _read_once(self, path: Path, part: str = "") -> str:
        if (path, part) in self._followed or not os.path.isfile(path):  # noqa: PTH113 (it raises for no name)
            return ""
        self._followed.add((path, part))
        try:
            with path.open(encoding="utf-8", errors="replace") as file:
                return file.read(MAX_SCRIPT_BYTES)
        except OSError:
            return ""

    def _command(self, words: list[str], folders: Sequence[Path], examined: bool) -> None:
        program = words[0].rpartition("/")[2]
        operands = [word for word in words[1:] if not word.startswith("-") and word not in ("run", "pipefail")]
        is_shell = bool(SHELLS.fullmatch(program))
        self.programs.add(program)
        scripts = [words[0]] if "/" in words[0] else []
        if is_shell and operands and any(re.fullmatch(r"-\w*c", word) for word in words):
            self.add(operands[0], folders, examined)
        elif INTERPRETERS.fullmatch(program) and "-m" in words[:-1]:
            module, *rest = words[words.index("-m") + 1 :]
            scripts += [f"{module.replace('.', '/')}{ending}" for ending in (".py", "/__main__.py")]
            self.add(shlex.join([module, *rest]), folders, examined)
        elif program in TEST_RUNNERS:
            examined = False
            scripts += [f"{name.replace('.', '/')}.py" for name in operands] if program == "unittest" else []
            scripts += operands
        elif is_shell or (INTERPRETERS.fullmatch(program) and {"-c", "-e"}.isdisjoint(words[1:2])):
            # An option's value, as in `python -W error t.py`, stands before the script.
            files = (operand for operand in operands if any(map(os.path.isfile, _paths(operand, folders))))
            scripts += list(islice(files, 1)) or operands[:1]
        for path in (path for script in scripts for path in _paths(script, folders)):
            (self.subjects if examined else self.judges).add(path)
            if not examined:
                self.add_script(path, folders, is_shell)
        if program == "make":
            self._make(operands, folders)
        elif program in PACKAGE_MANAGERS:
            self._npm(operands, folders)

    def _make(self, operands: Sequence[str], folders: Sequence[Path]) -> None:
        given = [path for operand in operands for path in _paths(operand, folders)]
        places = [*folders, *filter(os.path.isdir, given)]
        files = [place / name for place in places for name in ("GNUmakefile", "makefile", "Makefile")]
        for file in [*files, *(path for path in given if path.suffix == ".mk")]:
            text = self._read_once(file, " ".join(operands))
            for name, value in re.findall(r"(?m)^(\w+) *[:?]?= *(.*)", text + "\nMAKE = make"):
                text = text.replace(f"$({name})", value).replace(f"${{{name}}}", value)
            rules = re.findall(r"(?m)^([\w/][^:=\n]*):(?!=)(.*)((?:\n\t.*)*)", text)
            wanted = [target for targets, _, _ in rules for target in targets.split() if target in operands]
            wanted = wanted or [targets.split()[0] for targets, _, _ in rules[:1]]
            for target in wanted:  # The list grows by each target's prerequisites.
                for targets, needs, recipe in rules:
                    if target in targets.split():
                        needs, _, inline = needs.partition(";")
                        wanted += [need for need in needs.split() if need not in wanted]
                        self.add(re.sub(r"\n\t[@+-]*", "\n", inline + recipe), [file.parent])

    def _npm(self, operands: Sequence[str], folders: Sequence[Path]) -> None:
        given = [path for operand in operands for path in _paths(operand, folders)]
        for folder in [*folders, *filter(os.path.isdir, given)]:
            try:
                scripts = dict(json.loads(self._read_once(folder / "package.json", " ".join(operands)))["scripts"])
            except (ValueError, LookupError, TypeError):
                continue
            for name in (f"{stage}{operand}" for operand in operands for stage in ("pre", "", "post")):
                self.add(str(scripts.get(name, "")), [folder])


def _commands(line: str) -> Iterator[list[str]]:
    """The words of each simple command, also of those inside a quoted `$(...)`."""
    lexer = shlex.shlex(line.replace("`", ";"), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        tokens = list(lexer)
    except ValueError:  # A quotation that goes on in the next line.
        tokens = re.findall(r"[;&|()]+|[^\s;&|()'\"]+", line)
    words: list[str] = []
    for token in [*tokens, ";"]:
        if token and set(token) <= set(";&|()"):
            yield words
            words = []
        elif "$(" in token:
            yield from _commands(token.partition("$(")[2])
        elif token not in ("<", ">", ">>"):
            words.append(token)


def _paths(word: str, folders: Sequence[Path]) -> list[Path]:
    """Where a word may lead. A link counts as itself and as its target."""
    name = _VARIABLE_FOLDER.sub("", word).partition("::")[0]
    if not name or "\0" in name:
        return []
    paths = [os.path.normpath(folder / name) for folder in folders]
    if "*" in name:
        paths = [match for pattern in paths for match in glob.glob(pattern)]  # noqa: PTH207 (the pattern is absolute)
    return [Path(path) for path in dict.fromkeys([*paths, *map(os.path.realpath, paths)])]
