"""The shortest way to run Tandem from Python."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from tandem_core import config as configuration
from tandem_core.results import Episode
from tandem_core.runner import Runner
from tandem_core.schema import read_schema
from tandem_core.task import Check, Start, Task

__all__ = ["run"]


def run(
    instruction: str,
    *,
    url: str | None = None,
    app: str | None = None,
    variables: Mapping[str, str] | None = None,
    secrets: Iterable[str] = (),
    checks: Iterable[str] = (),
    schema: Mapping[str, Any] | Path | str | None = None,
    plugins: Iterable[str] = (),
    settings: Mapping[str, Any] | None = None,
    config: Path | str | None = None,
    slow_model: str | None = None,
    fast_model: str | None = None,
    approver: Callable[[str], bool] | None = None,
    out: Path | str = "runs",
) -> Episode:
    """Do what `tandem run` does, and return the episode. Look at its `done`: a failed run does not raise."""
    start = Start(url, app) if url or app else Start.written_in(instruction)
    executor = configuration.defaults()["flags"]["app"] if start.app else None
    loaded = configuration.load(config, tuple(plugins), settings or {}, slow_model, fast_model, executor)
    task = Task(
        instruction,
        start=start,
        variables=variables or {},
        secrets=tuple(secrets),
        checks=tuple(map(Check, checks)),
        schema=read_schema(Path(schema)) if isinstance(schema, Path | str) else schema,
    )
    with Runner(loaded, out, approver, eager=bool(start.url)) as runner:
        return runner.run(task)
