"""What a component's factory is handed beside its options."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from attrs import define, field

from tandem_core.capabilities import Capabilities
from tandem_core.config import Settings
from tandem_core.errors import UsageError
from tandem_core.options import RecordOptions, SessionOptions
from tandem_core.protocol import FileRef, Observation
from tandem_core.secrets import Secrets
from tandem_core.stages import GuardsFiles, Model

__all__ = ["Context", "Workspace"]


class Journal(Protocol):
    """The running episode's record."""

    def emit(self, kind: str, **data: Any) -> None: ...

    def frame(self) -> FileRef | None: ...


@define
class Workspace:
    """Where commands run and relative paths start. A desktop executor adds its display to `env`."""

    directory: Path = field(factory=Path.cwd)
    env: dict[str, str] = field(factory=dict)
    disposable: bool = False
    """A guest that is thrown away afterwards, where commands need no approval."""

    def expand_home(self, word: str) -> str:
        """`~` is the workspace's own home folder, if it has one."""
        home = self.env.get("HOME") or str(Path.home())
        return home + word[1:] if word == "~" or word.startswith("~/") else word

    def path(self, name: str) -> Path:
        """The file that `name` means to a program that runs here."""
        return (self.directory / self.expand_home(name)).absolute()


@define
class Context:
    session: SessionOptions = field(factory=SessionOptions)
    record: RecordOptions = field(factory=RecordOptions, kw_only=True)
    settings: Settings = field(factory=lambda: Settings({}))
    secrets: Secrets = field(factory=Secrets)
    workspace: Workspace = field(factory=Workspace)
    approver: Callable[[str], bool] | None = None
    journal: Journal | None = None
    slow_model: Model | None = None
    verbs: list[Any] = field(factory=list)
    """The selected components of the stage `verb`. The standard verbs are known without being selected."""
    capabilities: Capabilities = field(factory=Capabilities)
    """What the selected executor has declared."""
    eager: bool = False
    """The screen will be needed at once, so an executor may set slow start-up work going as it is built."""
    file_guards: list[GuardsFiles] = field(factory=list, kw_only=True)
    """The selected guards that must be asked before a model's `include` is read."""

    @property
    def model(self) -> Model:
        """The selected slow model. Its calls are masked, counted and recorded."""
        if self.slow_model is None:
            raise UsageError("This needs a slow model. Select one with --slow-model NAME or --plugin model=NAME.")
        return self.slow_model

    def emit(self, kind: str, **data: Any) -> None:
        """Add an event to the running episode's record."""
        if self.journal:
            self.journal.emit(kind, **data)

    def approve(self, question: str) -> bool:
        """Ask the user, and record the answer. With nobody to ask it is no."""
        granted = self.approver is not None and self.approver(self.secrets.mask(question))
        self.emit("approval", question=question, granted=granted, asked=self.approver is not None)
        return granted

    def screenshot(self, observation: Observation | None) -> FileRef | None:
        """The screen of the current observation, secrets painted over. It is taken on first need."""
        return (observation and observation.screenshot) or (self.journal.frame() if self.journal else None)

    def child_env(self) -> dict[str, str]:
        """The environment for a child process: the workspace's, without secrets and API keys."""
        return self.secrets.clean_env() | self.workspace.env
