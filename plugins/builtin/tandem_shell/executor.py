"""Commands, file probes and exports, in the workspace. Selected for the GUI route too, it has an empty screen."""

import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from tandem_core.capabilities import Capabilities
from tandem_core.context import Context
from tandem_core.files import file_ref, replace_file
from tandem_core.options import MAX_CLI_SECONDS, NoOptions
from tandem_core.protocol import Bounds, CliAction, Export, GuiAction, Receipt, View, WaitAction
from tandem_core.task import Start
from tandem_shell.exports import contents_for
from tandem_shell.process import run_shell
from tandem_shell.reaping import process_scope, with_mark

POLL_SECONDS = 0.25


class ShellExecutor:
    capabilities = Capabilities(surface="none")

    def __init__(self, options: NoOptions, context: Context) -> None:
        self._context = context
        self._mark = ""
        self._background = ExitStack()
        self._exported: dict[Path, list[Any]] = {}

    def start(self, start: Start) -> None:
        self._exported.clear()

    def observe(self) -> View:
        return View()

    def screenshot(self, stem: Path, hide: Sequence[Bounds]) -> Path | None:
        return None

    def execute(self, request: GuiAction | CliAction | WaitAction) -> Receipt:
        if isinstance(request, GuiAction):
            return Receipt("failed", "the shell executor has no screen; give --url or --app")
        if isinstance(request, WaitAction):
            time.sleep(min(request.seconds, POLL_SECONDS))
            return Receipt("delivered")
        if request.export:
            return self._export(request.export)
        if request.probe is not None:
            return self._probe(request.probe)
        env = self._context.child_env()
        # What a command leaves running, such as a server, serves the later steps.
        self._mark = self._mark or self._background.enter_context(process_scope(env))[0]
        env = with_mark(env, self._mark) | dict(request.env)
        timeout = min(request.timeout_s, MAX_CLI_SECONDS)
        return run_shell(request.command, timeout=timeout, cwd=self._context.workspace.directory, env=env)

    def _export(self, export: Export) -> Receipt:
        path = self._context.workspace.path(export.path)
        try:
            earlier = self._exported.get(path.resolve(), []) if export.adds else []
            rows = [*earlier, *export.rows]
            contents = contents_for(path, rows)
            path.parent.mkdir(parents=True, exist_ok=True)
            replace_file(path, contents)
        except (OSError, ValueError) as error:
            return Receipt("failed", f"cannot write {path}: {getattr(error, 'strerror', None) or error}")
        self._exported[path.resolve()] = rows
        return Receipt(
            "delivered", f"{path} has {len(rows):,} row{'' if len(rows) == 1 else 's'}", files=(file_ref(path),)
        )

    def _probe(self, name: str) -> Receipt:
        path = self._context.workspace.path(name)
        try:
            status = path.stat()
            if not path.is_file():
                return Receipt("delivered", returncode=0, stdout=f"{name} is a folder")
            facts = f"{name} has {status.st_size} bytes and was written {time.time() - status.st_mtime:.0f} s ago"
            return Receipt("delivered", returncode=0, stdout=facts, files=(file_ref(path),))
        except (OSError, ValueError):
            return Receipt("rejected", f"there is no readable file {path}", returncode=1)

    def close(self) -> None:
        self._mark = ""
        self._background.close()
