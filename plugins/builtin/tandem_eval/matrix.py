"""From a benchmark and the chosen models to the list of jobs."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from itertools import product
from typing import Any

from attrs import frozen

from tandem_core.config import Settings
from tandem_core.errors import UsageError, hint
from tandem_core.pipeline import Pipeline
from tandem_core.results import folder_name
from tandem_eval.contracts import Benchmark, Job, Problem

MAX_EPISODES = 100_000
Load = Callable[..., Settings]
"""`config.load` with the user's file, plugins and sets already given."""


@frozen
class Pair:
    """A slow and a fast model: their names in the results, and what selects them."""

    slow_model: str
    fast_model: str
    settings: Settings
    load: Callable[[str], Settings]
    """The settings with an executor chosen."""


def _label(settings: Settings, slot: str) -> str:
    return ":".join(filter(None, (settings.use(slot), str(settings.tables.get(slot, {}).get("model", ""))))) or "none"


def _pair(load: Load, slow: str, fast: str) -> Pair:
    settings = load(slow_model=slow, fast_model=fast)
    with_executor = cache(lambda executor: load(slow_model=slow, fast_model=fast, executor=executor))
    return Pair(slow or _label(settings, "model"), fast or _label(settings, "ranker"), settings, with_executor)


def pairs(load: Load, slow_models: Sequence[str], fast_models: Sequence[str]) -> list[Pair]:
    found = [_pair(load, *names) for names in product(slow_models or [""], fast_models or [""])]
    for index, pair in enumerate(found):
        for twin in (other for other in found[:index] if other.settings == pair.settings):
            raise UsageError(
                f"{twin.slow_model} + {twin.fast_model} and {pair.slow_model} + {pair.fast_model} come to the same "
                "settings, so there is nothing to compare. A --plugin or a --set overrides every profile."
            )
    return found


def select(benchmark: Benchmark, patterns: Sequence[str]) -> list[Problem]:
    problems = list(benchmark.problems())

    def fits(problem: Problem, pattern: str) -> bool:
        return problem.id == pattern or fnmatchcase(problem.id, pattern)

    for pattern in patterns:
        if not any(fits(problem, pattern) for problem in problems):
            known = [problem.id for problem in problems]
            advice = hint(pattern, known)
            advice = advice if len(advice) < 300 else " See them with --list."
            raise UsageError(f"{benchmark.name} has no task {pattern!r}.{advice}")
    return [problem for problem in problems if not patterns or any(fits(problem, pattern) for pattern in patterns)]


def _settings(pair: Pair, problem: Problem) -> Settings:
    settings = pair.load(problem.executor)
    tables: dict[str, dict[str, Any]] = {name: dict(table) for name, table in settings.tables.items()}
    for path, value in problem.defaults.items():
        table, _, key = path.rpartition(".")
        if table != "executor" or settings.use("executor") == problem.executor:
            tables.setdefault(table, {}).setdefault(key, value)
    return Settings(tables)


def _episode_id(*parts: str) -> str:
    name = "{}@{}@{}+{}".format(*parts)
    safe = folder_name(name)
    if safe == name.lower():
        return name
    # Distinct names must stay distinct as folders, also on a file system that ignores letter case.
    return f"{safe[:100]}-{hashlib.sha256(repr(parts).encode()).hexdigest()[:6]}"


def jobs(
    benchmark: str, problems: Sequence[Problem], seeds: range, models: Sequence[Pair], approve: bool, keep: bool
) -> Iterator[Job]:
    """Every job, ordered by seed and then by pair, so that a worker seldom changes its models."""
    count = len(problems) * len(seeds) * len(models)
    if count > MAX_EPISODES:
        raise UsageError(f"That is {count:,} episodes, and the limit for one command is {MAX_EPISODES:,}.")
    for seed, pair, problem in product(seeds, models, problems):
        names = {"task": problem.id, "seed": str(seed), "slow_model": pair.slow_model, "fast_model": pair.fast_model}
        labels = {"benchmark": benchmark} | names
        yield Job(_episode_id(*names.values()), problem, seed, _settings(pair, problem), labels, approve, keep)


def preflight(pair: Pair, problems: Sequence[Problem]) -> dict[str, Any]:
    """Raise now what would fail every episode: a bad option, a missing key, steps that do not parse.

    Returns the selected plugins, for `code_version.json`.
    """
    for problem in {problem.executor: problem for problem in problems}.values():
        list(_settings(pair, problem).selected())
    pipeline = Pipeline(pair.settings, only=set(pair.settings.tables) - {"executor", "cli"})
    try:
        for problem in problems:
            try:
                for name in problem.preview.secrets:
                    pipeline.context.secrets.add(name)
                pipeline.given_steps(problem.preview)
            except UsageError as error:
                raise UsageError(f"Task {problem.id}: {error}") from error
        return dict(pipeline.context.secrets.mask_data(pipeline.selection))
    finally:
        pipeline.close()
