"""Finding and reading the files that steps include."""

import os
from pathlib import Path

from attrs import define, evolve, field

from tandem_core.context import Context
from tandem_core.errors import UsageError
from tandem_core.files import read_text
from tandem_core.task import Author, Task

MAX_INCLUDES = 1_000


@define
class Includes:
    """The files that one reading of a task's steps includes."""

    task: Task
    context: Context
    texts: dict[str, str] = field(factory=dict)
    """Those that have been read, by their paths."""
    _count: int = 0

    def path_of(self, name: str, inside: str) -> str:
        """Of the file that `name` means in the file `inside`, or else in the working directory."""
        return os.path.normpath(Path(inside).parent / self.context.workspace.expand_home(name))

    def real_path(self, path: str) -> Path:
        return Path(os.path.realpath(self.context.workspace.path(path)))

    def read(self, path: str, author: Author) -> str:
        self._count += 1
        if self._count > MAX_INCLUDES:
            raise UsageError(f"there are more than the limit of {MAX_INCLUDES:,} includes")
        for guard in self.context.file_guards if author == "model" else ():
            guard.including(self.real_path(path), self.task)
        if path not in self.texts:
            self.texts[path] = self.task.included[path] if path in self.task.included else self._from_disk(path)
        return self.texts[path]

    def _from_disk(self, path: str) -> str:
        if not os.path.isfile(self.real_path(path)):  # noqa: PTH113 (Path's raises on a name that is too long)
            raise UsageError(f"there is no file {path}")
        return read_text(self.real_path(path))


def with_includes(task: Task, context: Context) -> Task:
    """The task with the texts of all that it includes, so that it runs alike later, and on another machine."""
    from tandem_steps.parser import parse  # The parser imports this module.

    includes = Includes(task, context)
    try:
        parse(task.instruction, verbs=context.verbs, author=task.author, includes=includes)
    except UsageError:
        return task  # It may be in plain words. If it is not, running it gives the error.
    return evolve(task, included=includes.texts)
