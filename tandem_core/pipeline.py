"""The selected components, built and bound to their hooks."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from time import perf_counter
from types import SimpleNamespace
from typing import Any

import pluggy
from attrs import evolve

from tandem_core import registry
from tandem_core.capabilities import capabilities_of
from tandem_core.component import Component, close_component
from tandem_core.config import Settings
from tandem_core.context import Context
from tandem_core.convert import unstructure
from tandem_core.decision import Ranking, Shortlist, Verdict
from tandem_core.errors import BackendError, TandemError, UsageError
from tandem_core.hookspecs import hookimpl
from tandem_core.options import RecordOptions, SessionOptions
from tandem_core.plan import Plan, Step
from tandem_core.protocol import CliAction, Receipt, View, WaitAction
from tandem_core.screen import Screen
from tandem_core.stages import (
    ActionRequest,
    Compiled,
    Executor,
    GuardsFiles,
    Model,
    ModelReply,
    ModelRequest,
    ReadsSteps,
    Refusal,
)
from tandem_core.task import Task

__all__ = ["Pipeline", "build"]

STAGES: dict[str, tuple[str, str, type]] = {
    "model": ("tandem_complete", "complete", ModelReply),
    "requirements": ("tandem_requirements", "extract", tuple),
    "planner": ("tandem_plan", "plan", Plan),
    "targets": ("tandem_targets", "targets", Screen),
    "candidates": ("tandem_candidates", "candidates", Sequence),
    "focus": ("tandem_focus", "focus", Shortlist),
    "ranker": ("tandem_rank", "rank", Ranking),
    "grounder": ("tandem_ground", "ground", Sequence),
    "compiler": ("tandem_compile", "compile", Compiled),
    "executor": ("tandem_execute", "execute", Receipt),
    "verifier": ("tandem_verify", "verify", Verdict),
}
"""For each stage: its hook, its component's method and the type of the result."""


class Pipeline:
    """`only` builds just those tables. `given` supplies ready objects by table name, such as a scripted model."""

    def __init__(
        self,
        settings: Settings,
        context: Context | None = None,
        given: dict[str, Any] | None = None,
        only: Iterable[str] | None = None,
    ) -> None:
        self.context = context or Context()
        self.context.settings = settings
        self.context.session = settings.options("session", SessionOptions)
        self.context.record = settings.options("record", RecordOptions)
        for name in self.context.session.key_variables:
            self.context.secrets.api_key(name)
        self.parts: dict[str, Any] = {}
        self.selection: dict[str, dict[str, Any]] = {}
        self.seconds: Counter[str] = Counter()
        self._manager = registry.new_manager()
        self._cleanup = ExitStack()
        given = given or {}
        wanted = [name for name in settings.tables | given if only is None or name in only]
        components = {name: c for name in wanted if name not in given and (c := settings.component(name))}
        options: dict[str, Any] = {
            name: settings.options(name, component.options) for name, component in components.items()
        }
        if only is not None and "ranker" in wanted and "ranker" not in given and "ranker" not in components:
            raise UsageError("This needs a ranker, and none is selected. Add --plugin ranker=local.")
        try:
            # The model and the verbs come first, because other factories ask the context for them.
            # The executor is next, so that its start-up overlaps with the imports of the rest.
            for name in sorted(wanted, key=lambda name: (not name.startswith(("model", "verb.")), name != "executor")):
                if name in given:
                    self.attach(name, given[name])
                elif name == "cli" and "executor" in components and "cli" in components["executor"].routes:
                    self.parts[name] = self.parts["executor"]
                elif name in components:
                    self.attach(name, self._build(name, components[name], options[name]))
        except BaseException:
            self.close()
            raise

    def _build(self, name: str, component: Component, options: Any) -> Any:
        if name == "cli" and "cli" not in component.routes:
            raise UsageError(f"The executor {component.name!r} cannot run commands, so it cannot serve [cli].")
        source = registry.origin(registry.installed()[registry.plugin_of(component.stage, component.name)][0])
        self.selection[name] = {"use": component.name, "distribution": source, "options": unstructure(options)}
        with self.blaming(name):
            part = component.build(options, self.context)
        self._cleanup.callback(close_component, part)
        return part

    def attach(self, name: str, part: Any) -> None:
        """Bind a ready component under its table's name, such as `observer.mine`."""
        self.parts[name] = part
        kind = "guard" if name == "policy" else name.partition(".")[0]
        with self.blaming(name):
            if kind == "verb":
                self.context.verbs.append(part)
            elif kind == "wrapper":
                self._wrap(part)
            elif kind == "guard":
                self._implement("tandem_check_action", part.check)
                if isinstance(part, GuardsFiles):
                    self.context.file_guards.append(part)
            elif kind == "observer":
                notify = hookimpl(lambda event: part.notify(event))
                self._manager.register(SimpleNamespace(tandem_event=notify), name)
            elif kind in STAGES:
                hook, method, _ = STAGES[kind]
                self._implement(hook, self._execute if kind == "executor" else getattr(part, method))
        if kind == "executor":
            self.context.capabilities = capabilities_of(part)
        if kind == "model":
            self.context.slow_model = _RecordedModel(self)

    def _implement(self, hook: str, method: Callable[[Any], Any]) -> None:
        self._manager.register(SimpleNamespace(**{hook: hookimpl(lambda request: method(request))}))

    def _wrap(self, part: Any) -> None:
        self._manager.register(part)
        self._manager.check_pending()
        for hook in self._manager.get_hookcallers(part) or ():
            wraps = all(impl.wrapper for impl in hook.get_hookimpls() if impl.plugin is part)
            must_wrap = hook.name != "tandem_event"
            if hook.name == "tandem_check_action" or wraps != must_wrap:
                raise TypeError(f"it may wrap stage hooks and implement tandem_event, but not do this to {hook.name}")

    def observe(self) -> View:
        """The executor's view, marked with the surface that it has declared."""
        executor: Executor = self.parts["executor"]
        view = executor.observe()
        surface = self.context.capabilities.surface
        return view if surface in (None, view.surface) else evolve(view, surface=surface)

    def _execute(self, action: Any) -> Receipt:
        executor: Executor = self.parts["cli" if isinstance(action, CliAction) else "executor"]
        # Secrets are revealed inside every wrapper, so that only the executor sees them.
        receipt = executor.execute(action if isinstance(action, WaitAction) else self.context.secrets.reveal(action))
        if receipt.status == "rejected" and not isinstance(action, WaitAction):
            self.context.secrets.take_back(action)
        mask = self.context.secrets.mask
        effects = tuple(evolve(e, label=mask(e.label), message=mask(e.message)) for e in receipt.effects)
        texts = {"message": mask(receipt.message), "stdout": mask(receipt.stdout), "stderr": mask(receipt.stderr)}
        return evolve(receipt, effects=effects, **texts)  # type: ignore[arg-type]

    def name_of(self, table: str) -> str:
        return f"{table} {self.selection[table]['use']!r}" if table in self.selection else table

    @contextmanager
    def blaming(self, table: str) -> Iterator[None]:
        try:
            yield
        except TandemError:
            raise
        except Exception as error:
            raise BackendError(f"The {self.name_of(table)} failed. {type(error).__name__}: {error}") from error

    @contextmanager
    def timed(self, label: str) -> Iterator[None]:
        """Add the time spent here to `label`, less what nested stages took."""
        started = perf_counter()
        counted = self.seconds.total()
        try:
            yield
        finally:
            self.seconds[label] += perf_counter() - started - (self.seconds.total() - counted)  # type: ignore[assignment]

    def call(self, stage: str, request: Any, label: str | None = None) -> Any:
        hook, _, kind = STAGES[stage]
        with self.timed(label or stage), self.blaming(stage):
            result = getattr(self._manager.hook, hook)(request=request)
            if not isinstance(result, kind):
                raise TypeError(f"it or a wrapper returned {type(result).__name__}, not {kind.__name__}")
        return result

    def given_steps(self, task: Task) -> tuple[Step, ...]:
        with self.blaming("planner"):
            planner = self.parts["planner"]
            return tuple(planner.given_steps(task)) if isinstance(planner, ReadsSteps) else ()

    def refusal(self, request: ActionRequest) -> Refusal | None:
        """The first guard's objection. They are asked one by one, so nobody approves an action that is refused."""
        with self.timed("guards"):
            for guard in self._manager.hook.tandem_check_action.get_hookimpls():
                try:
                    answer = guard.function(request)
                except Exception as error:
                    return Refusal(f"a guard failed with {type(error).__name__}: {error}")
                if answer is not None:
                    return answer if isinstance(answer, Refusal) else Refusal(f"a guard answered {answer!r}")
        return None

    @property
    def observers(self) -> list[pluggy.HookImpl]:
        return self._manager.hook.tandem_event.get_hookimpls()

    def close(self) -> None:
        self._cleanup.close()


class _RecordedModel:
    """The slow model as components see it: requests are masked, and each call is an event."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline

    @property
    def takes_images(self) -> bool:
        model = self._pipeline.parts["model"]
        return isinstance(model, Model) and model.takes_images

    def complete(self, request: ModelRequest) -> ModelReply:
        context = self._pipeline.context
        started = perf_counter()
        messages = tuple(evolve(message, text=context.secrets.mask(message.text)) for message in request.messages)
        outcome: dict[str, Any] = {"error": "interrupted"}
        try:
            reply: ModelReply = self._pipeline.call("model", evolve(request, messages=messages))
            outcome = {"reply": unstructure(reply)}
        except TandemError as error:
            outcome = {"error": str(error)}
            raise
        finally:
            ms = round((perf_counter() - started) * 1000, 1)
            context.emit("llm_call", purpose=request.purpose, messages=unstructure(messages), ms=ms, **outcome)
        return reply


def build(settings: Settings, stage: str, context: Context | None = None) -> Any:
    """One selected component on its own, with the slow model at hand if there is one."""
    return Pipeline(settings, context, only=("model", stage)).parts[stage]
