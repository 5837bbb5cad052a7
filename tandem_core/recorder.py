"""One episode's record, written as the run goes and with secrets masked."""

import shutil
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path
from time import perf_counter
from typing import Any

from attrs import evolve

from tandem_core.binding import record_of
from tandem_core.contents import holds_a_secret
from tandem_core.convert import unstructure
from tandem_core.decision import Attempt, Verdict
from tandem_core.errors import TandemError
from tandem_core.files import encode, file_ref, private_file, private_folder, read_lines, replace_file, write_json
from tandem_core.pipeline import Pipeline
from tandem_core.plan import Plan, Step
from tandem_core.protocol import Bounds, CliAction, FileRef, GuiAction, Observation, Receipt
from tandem_core.results import FORMAT_VERSION, Episode
from tandem_core.screen import Screen
from tandem_core.session import TandemSession
from tandem_core.stages import Event

RECORDED_TARGETS = 200
MAX_DELIVERABLE_BYTES = 100_000_000


class Recorder:
    def __init__(self, path: Path, session: TandemSession, pipeline: Pipeline) -> None:
        self.path = path
        self._session = session
        self._pipeline = pipeline
        self._mode = pipeline.context.record.screenshots
        self._secrets = pipeline.context.secrets
        self._mask = self._secrets.mask_data
        self._masked_at = self._secrets.version
        self._counts: Counter[str] = Counter()
        self._started = self._step_started = perf_counter()
        self._screen: Screen | None = None
        self._hide: Sequence[Bounds] = ()
        self._frame: FileRef | None = None
        self._digest = ""
        self._copies: dict[Path, Path] = {}
        pipeline.seconds.clear()
        self._spent = pipeline.seconds.copy()
        for folder in (path, path / "screenshots", path / "deliverables"):
            private_folder(folder)
        with ExitStack() as stack:
            names = ("events", "traj", "llm_calls", "a11y_digests")
            self._files = {
                name: stack.enter_context(private_file(path / f"{name}.jsonl").open("wb", 0)) for name in names
            }
            self._cleanup = stack.pop_all()
        task = session.task
        self._write_task()
        models = {"slow_model": self._label("model"), "fast_model": self._label("ranker")}
        self.episode = Episode(path.name, labels=models | dict(task.labels), directory=str(path)).scored(None, "none")

    def _label(self, table: str) -> str:
        chosen = self._pipeline.selection.get(table, {})
        return ":".join(filter(None, (chosen.get("use"), chosen.get("options", {}).get("model")))) or "none"

    def _write_task(self) -> None:
        task = self._mask(unstructure(self._session.task))
        write_json(self.path / "task.json", task | {"format_version": FORMAT_VERSION})

    def _mask_again(self) -> None:
        """A password may be known for one only when it reaches its field. By then the record holds it."""
        if self._masked_at == self._secrets.version:
            return
        self._masked_at = self._secrets.version
        self._write_task()
        for name, file in self._files.items():
            path = self.path / f"{name}.jsonl"
            file.close()
            try:
                replace_file(path, b"".join(encode(self._mask(row)) for row in read_lines(path)), private=True)
            finally:
                self._files[name] = self._cleanup.enter_context(path.open("ab", 0))
        for copy in (self.path / "deliverables").iterdir():
            if holds_a_secret(copy, self._secrets):
                copy.unlink()

    def _write(self, name: str, data: dict[str, Any], step: int | None = None) -> dict[str, Any]:
        self._mask_again()
        step = self._session.step_number if step is None else step
        row: dict[str, Any] = {"step": step, "time": round(perf_counter() - self._started, 4)} | self._mask(data)
        line = memoryview(encode(row))
        while line:  # A short write, as on a full disk, must end in its error and not in half a row.
            line = line[self._files[name].write(line) :]
        return row

    def saw(self, screen: Screen, hide: Sequence[Bounds]) -> None:
        """Take note of a new observation. The first one is step 0."""
        first = self._screen is None
        self._screen = screen
        self._hide = hide
        self._frame = None
        if first:
            frame = self._relative(self.frame(step=0)) if self._mode in ("always", "failures") else None
            view = screen.view
            self._publish(
                "start", {"url": view.url, "width": view.width, "height": view.height, "screenshot": frame}, 0
            )
            self._step_started = perf_counter()
            self._spent = self._pipeline.seconds.copy()

    def frame(self, step: int | None = None) -> FileRef | None:
        if self._frame is None and self._screen:
            self._counts["frames"] += 1
            name = f"{self._session.step_number if step is None else step:03}-{self._counts['frames']}"
            with self._pipeline.timed("screenshot"), self._pipeline.blaming("executor"):
                path = self._pipeline.parts["executor"].screenshot(self.path / "screenshots" / name, self._hide)
            self._frame = path and file_ref(private_file(path))
        return self._frame

    def _relative(self, ref: FileRef | None) -> dict[str, str] | None:
        if ref is None:
            return None
        path = Path(ref.path)
        inside = path.is_relative_to(self.path)
        return {"path": path.relative_to(self.path).as_posix() if inside else ref.path, "sha256": ref.sha256}

    def _picture(self, failed: bool = False) -> dict[str, str] | None:
        wanted = self._mode == "always" or (failed and self._mode != "never")
        return self._relative(self.frame()) if wanted else None

    def emit(self, kind: str, **data: Any) -> None:
        if kind == "llm_call":
            return self._llm_call(data)
        if kind == "action":
            data["screenshot"] = self._picture() if data["action"].get("screenshot", True) else None
            self._write_digest()
        elif kind == "ranking":
            self._counts["fast_calls"] += 1
        elif kind == "plan":
            data = _plan(data["plan"], data["repairing"])
        elif kind == "verdict":
            data = {"done": data["done"], **_verdict(data["verdict"])}
        elif kind == "step":
            data = self._step(data["attempt"])
        return self._publish(kind, data)

    def _publish(self, kind: str, data: dict[str, Any], step: int | None = None) -> None:
        with self._pipeline.timed("record"):
            row = self._write("events", {"kind": kind} | data, step)
            for observer in self._pipeline.observers:
                try:
                    observer.function(Event(kind, row["step"], row))
                except Exception as error:
                    failure = {"observer": observer.plugin_name, "error": f"{type(error).__name__}: {error}"}
                    self._write("events", {"kind": "observer_failed"} | failure, step)

    def _llm_call(self, data: dict[str, Any]) -> None:
        self._counts["slow_calls"] += 1
        for name in ("input", "output", "cached"):
            self._counts[name] += data.get("reply", {}).get(f"{name}_tokens", 0)
        for message in data["messages"]:
            message["images"] = [self._relative(FileRef(**image)) for image in message["images"]]
        self._write("llm_calls", data)

    def _step(self, attempt: Attempt) -> dict[str, Any]:
        assert attempt.verdict
        first = attempt.first
        verdict = attempt.verdict
        self._counts["decisions"] += bool(first.chosen)
        self._counts["ranked_decisions"] += first.ranked or attempt.ranked
        self._counts["unconfirmed_steps"] += verdict.outcome == "unconfirmed"
        is_in_a_round = any(round.name for round in self._session.agenda.rounds)
        if first.step.block == "each" and not is_in_a_round:  # An outermost loop has ended.
            ending = self._mask({"source": first.step.source, "evidence": verdict.evidence})
            self.episode = evolve(self.episode, loops=(*self.episode.loops, ending))
        screenshot = self._picture(failed=not verdict.passed)
        self._write_digest()
        now = perf_counter()
        spent = self._pipeline.seconds.copy()
        timings = {stage: round(seconds * 1000, 2) for stage, seconds in (spent - self._spent).items()}
        ms = round((now - self._step_started) * 1000, 1)
        self._step_started = now
        self._spent = spent
        step = first.step
        head = {
            "source": step.source,
            "verb": step.verb,
            "author": step.author,
            "line": step.line,
            "closing": step.closing,
        }
        head |= _place_in_blocks(attempt)
        chosen = {
            "chosen": [record_of(candidate) for candidate in first.chosen],
            "ranked": first.ranked or attempt.ranked,
        }
        effects = {"effects": unstructure(self._session.effects.of_step(attempt.number))}
        measured = {"ms": ms, "timings_ms": timings, "screenshot": screenshot}
        return head | chosen | _verdict(verdict) | effects | measured

    def _write_digest(self) -> None:
        screen = self._screen
        if screen is None or screen.digest == self._digest:
            return
        self._digest = screen.digest
        view = screen.view
        with self._pipeline.timed("record"):
            targets = {"targets": _listed(screen, offscreen=False), "offscreen": _listed(screen, offscreen=True)}
            row = {"digest": screen.digest, "node_count": len(view.nodes), "truncated": view.truncated}
            self._write("a11y_digests", row | {"url": view.url, "title": view.title} | targets)

    def executed(self, observation: Observation, action: GuiAction | CliAction, receipt: Receipt) -> None:
        with self._pipeline.timed("record"):
            is_export = isinstance(action, CliAction) and action.export is not None
            kept = tuple(self._keep(ref, only_latest=is_export) for ref in receipt.files)
            seen = {"url": observation.view.url, "digest": self._digest, "budget": unstructure(observation.budget)}
            receipt = evolve(receipt, files=kept)
            self._write("traj", {"observation": seen, "action": unstructure(action), "receipt": unstructure(receipt)})

    def _keep(self, ref: FileRef, only_latest: bool) -> FileRef:
        """A loop may write one file thousands of times, and `only_latest` keeps one copy of that."""
        source = Path(ref.path)
        if not source.is_file() or source.stat().st_size > MAX_DELIVERABLE_BYTES:
            return ref
        if holds_a_secret(source, self._secrets):
            self._publish("withheld", {"path": ref.path, "reason": "it may hold a secret"})
            return ref
        name = self._secrets.mask(source.name)
        copy = self.path / "deliverables" / name
        if copy.exists() and file_ref(copy).sha256 != ref.sha256:
            copy = copy.with_name(f"{self._session.step_number:03}-{name}")
        if only_latest:
            copy = self._copies.setdefault(source, copy)
        shutil.copyfile(source, private_file(copy))
        return FileRef(f"deliverables/{copy.name}", ref.sha256)

    def finish(self, **outcome: Any) -> Episode:
        """Write `episode.json`, whatever else can no longer be written."""
        last_screen = {"screenshot": self._last_picture()} if outcome["status"] == "failed" else {}
        counts = self._counts
        session = self._session
        names = ("slow_calls", "fast_calls", "decisions", "ranked_decisions", "unconfirmed_steps")
        totals: dict[str, Any] = {name: counts[name] for name in names}
        self.episode = evolve(
            self.episode,
            steps=len(session.history),
            tokens={name: counts[name] for name in self.episode.tokens},
            seconds=round(perf_counter() - self._started, 4),
            timings={stage: round(seconds, 4) for stage, seconds in self._pipeline.seconds.items()},
            outputs=self._mask(session.outputs),
            **totals | self._mask(outcome),
        )
        with self._cleanup:
            self.episode.save()
            last_step = session.step_number if session.attempt else len(session.history)
            self._publish("end", outcome | last_screen, last_step)
        return self.episode

    def _last_picture(self) -> dict[str, str] | None:
        """A run can fail with every step passed, as when its write is rejected."""
        with suppress(TandemError, OSError):  # The executor or the disk may be what has failed.
            return self._picture(failed=True)
        return None


def _plan(plan: Plan, repairing: Step | None) -> dict[str, Any]:
    data: dict[str, Any] = unstructure(evolve(plan, action_proposals=()))
    steps = [step.source for step in plan.action_proposals]
    return data | {"action_proposals": steps, "repairing": repairing and repairing.source}


def _place_in_blocks(attempt: Attempt) -> dict[str, Any]:
    step = attempt.first.step
    place = {"block": step.block, "file": step.file, "rounds": [round.label for round in attempt.rounds]}
    return {key: value for key, value in place.items() if value}


def _listed(screen: Screen, offscreen: bool) -> list[list[Any]]:
    nodes = islice((node for node in screen.targets if ("offscreen" in node.states) == offscreen), RECORDED_TARGETS)
    named = ((node, node.name or next(iter(node.aliases), ""), node.bounds) for node in nodes)
    return [[node.id, node.role, name[:200], b.x, b.y, b.width, b.height, node.states] for node, name, b in named]


def _verdict(verdict: Verdict) -> dict[str, Any]:
    data: dict[str, Any] = unstructure(evolve(verdict, follow_up=None, plan=None, typed=None))
    internal = ("follow_up", "plan", "expected", "read_back", "sweep", "refuted", "typed")
    return {key: value for key, value in data.items() if key not in internal}
