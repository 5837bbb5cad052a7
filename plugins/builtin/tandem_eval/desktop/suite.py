"""The benchmark itself: each episode gets a private desktop and a home folder of its own."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from random import Random

from tandem_core.context import Context
from tandem_core.errors import BackendError
from tandem_core.options import NoOptions
from tandem_core.results import Episode
from tandem_core.task import Start, Task
from tandem_eval.contracts import Problem, Score, Setting, Trial
from tandem_eval.desktop import office, plain
from tandem_eval.desktop.task import DesktopTask
from tandem_eval.files import write_files

MAKERS = {maker.__name__.replace("_", "-"): maker for maker in (*office.TASKS, *plain.TASKS)}
PACKAGES = {
    "soffice": "libreoffice-calc libreoffice-writer libreoffice-gtk3",
    "mousepad": "mousepad",
    "thunar": "thunar",
}
DEFAULTS = {"session.max_steps": 40, "session.max_seconds": 1000.0}


def make(name: str, seed: int) -> DesktopTask:
    return MAKERS[name](Random(f"{name} {seed}"))


@contextmanager
def _open(name: str, setting: Setting) -> Iterator[Trial]:
    task = make(name, setting.seed)
    folder = setting.folder
    program = task.app.split()[0]
    if not shutil.which(program):
        raise BackendError(f"{program} is not installed. On Debian: apt-get install {PACKAGES[program]}")
    write_files(folder, {path: content.dump() for path, content in task.given.items()})
    setting.runner.context.workspace.env["HOME"] = str(folder)

    def judge(episode: Episode) -> Score:
        setting.runner.executor.close()  # This gives the apps time to finish saving.
        faults = list(task.faults(folder))
        return Score(float(not faults), {"faults": faults[:20]})

    yield Trial(Task(task.instruction, start=Start(app=task.app), form="text"), judge)


class DesktopSuite:
    name = "desktop"

    def __init__(self, options: NoOptions, context: Context) -> None:
        pass

    def problems(self) -> list[Problem]:
        return [Problem(name, partial(_open, name), "desktop", defaults=DEFAULTS) for name in MAKERS]
