"""Which of the files that a worker edited are a part of the check, and not of the work that it judges."""

import json
import re
import tomllib
from collections.abc import Collection, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from tandem_agents.changes import FileChange
from tandem_agents.paths import files_below
from tandem_agents.scripts import VERDICT, Reach
from tandem_core.task import Check

TEST_FILE = re.compile(
    r"(^|/)(tests?|specs?|__tests__|__snapshots__|__mocks__|testdata|e2e|测试)/"
    r"|(^|/)(test_[^/]*|tests?\.\w+)$|[._-](test|spec)s?\.\w+$|[a-z]Tests?\.\w+$"
)
"""What test runners find on their own."""
CHECK_NAME = re.compile(
    r"test|check|verif|validat|accept|assert|expect|golden|baseline|fixture|smoke|grade|lint"
    r"|(?<![a-z])(ci|specs?|gate|want|judge)(?![a-z])|测试|检查|验证|校验|验收|预期|期望",
    re.IGNORECASE,
)
"""Marks a file that a command names as a part of the check."""
READERS = re.compile(r"cat|[ef]?grep|rg|diff|cmp|test|\[\[?|ls|wc|head|tail|jq|echo|printf|true|false|exit|sort|stat")
"""Programs that find no tests on their own."""

_PYTHON_PROJECT = ("pyproject.toml", "setup.cfg", "tox.ini")
SETTINGS = {
    r"py\.?test": ("conftest.py", "*pytest.ini", "*pytest.toml", ".coveragerc", *_PYTHON_PROJECT),
    r"python[\d.]*|py\.?test": ("sitecustomize.py", "usercustomize.py"),
    r"tox|nox": ("noxfile.py", "tox.toml", "conftest.py", "pytest.ini", *_PYTHON_PROJECT),
    r"ruff|mypy|flake8|pylint|pyright|black": (
        *("*ruff.toml", "*mypy.ini", ".flake8", "*pylintrc", "pyrightconfig.json"),
        *_PYTHON_PROJECT,
    ),
    r"make": ("GNUmakefile", "[Mm]akefile", "*.mk"),
    r"just|task|rake": ("[Jj]ustfile", "Taskfile.y*ml", "Rakefile"),
    r"npm|yarn|pnpm|bun": ("package.json", ".npmrc"),
    r"jest|vitest|mocha|playwright|cypress": (
        *("package.json", "jest.*", "vitest.*", "vite.config.*", ".mocharc*"),
        *("playwright.config.*", "cypress.config.*"),
    ),
    r"eslint|tsc": ("eslint.config.*", ".eslintrc*", ".eslintignore", "tsconfig*.json"),
    r"cargo": ("config.toml", "nextest.toml", "*clippy.toml"),
    r"rspec|phpunit": (".rspec", "phpunit.xml*"),
    r"mvnw?|gradlew?|ctest": ("pom.xml", "build.gradle*", "CMakeLists.txt"),
}
"""The files from which each program learns what to run, and what to let pass."""


def edited_checks(
    checks: Sequence[Check], directory: Path, changes: Mapping[Path, FileChange], intended: Collection[Path]
) -> list[Path]:
    """The edited files that are part of a check. Files that the task `intended` to change are exempt, unless
    they are named like a check.
    """
    reach = Reach()
    for check in checks:
        expects_output = bool(check.contains) and not VERDICT.search(" ".join(check.contains))
        reach.add(check.command, [directory], examined=expects_output)
    finds_tests = not all(map(READERS.fullmatch, reach.programs))
    had_tests = finds_tests and _has_other_tests(directory, reach, changes)

    def is_part(path: Path, change: FileChange) -> bool:
        name = path.relative_to(directory if path.is_relative_to(directory) else change.backup.directory).as_posix()
        is_new = change.edit.before is None
        is_run = path in reach.judges or path in reach.subjects
        if is_run and (CHECK_NAME.search(name) or TEST_FILE.search(name)):
            return True
        if _is_setting(path, change, reach.programs):
            return path not in intended
        if finds_tests and TEST_FILE.search(name) and path.is_relative_to(directory):
            # A new test cannot weaken the check, unless the project had no tests before.
            return not (is_new and had_tests)
        if is_new:
            return False
        if CHECK_NAME.search(name) and (path in reach.named or not reach.named.isdisjoint(_folders(path, directory))):
            return bool(path in reach.named or CHECK_NAME.search(name.rpartition("/")[0]))
        is_program = path.parent.name in ("bin", ".bin") and path.name in reach.programs and not is_run
        return (is_program or path in reach.judges) and path not in intended

    return sorted(path for path, change in changes.items() if is_part(path, change))


def _folders(path: Path, directory: Path) -> list[Path]:
    return [folder for folder in path.parents if folder != directory and folder.is_relative_to(directory)]


def _has_other_tests(directory: Path, reach: Reach, changes: Mapping[Path, FileChange]) -> bool:
    """Whether the commands run any test that the worker did not write."""

    def is_test(path: Path) -> bool:
        return path.is_relative_to(directory) and bool(TEST_FILE.search(path.relative_to(directory).as_posix()))

    if any(path not in changes and path.is_file() and path.is_relative_to(directory) for path in reach.judges):
        return True
    named = [path for path in reach.named if is_test(path) and path.is_file()]
    tests = named or (path for path in files_below(directory) if is_test(path) and path.stat().st_size)
    return any(path not in changes for path in tests)


def _is_setting(path: Path, change: FileChange, programs: Collection[str]) -> bool:
    patterns = [
        pattern
        for runner, patterns in SETTINGS.items()
        if any(re.fullmatch(runner, program) for program in programs)
        for pattern in patterns
    ]
    if not any(fnmatchcase(path.name, pattern) for pattern in patterns):
        return False
    try:
        return bool(_tool_settings(change.original) != _tool_settings(path))
    except (OSError, ValueError, AttributeError):
        return True


def _tool_settings(path: Path) -> Any:
    """The part of a project file that configures its tools. Dependencies and versions are ordinary work."""
    text = path.read_text(encoding="utf-8") if path.exists() else ""
    if path.name == "package.json":
        data = json.loads(text or "{}")
        return [data.get(key) for key in ("scripts", "jest", "mocha", "ava", "c8", "nyc", "eslintConfig")]
    if path.name == "pyproject.toml":
        tools = tomllib.loads(text).get("tool", {})
        return {name: table for name, table in tools.items() if name not in ("poetry", "uv", "setuptools")}
    return text
