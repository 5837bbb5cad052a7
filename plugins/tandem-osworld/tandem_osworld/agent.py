"""Tandem as an agent for OSWorld's own runner, with the `pyautogui` action space."""

import io
import queue
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from PIL import Image

from tandem_core import config
from tandem_core.capabilities import Capabilities
from tandem_core.errors import BackendError, UsageError
from tandem_core.protocol import Bounds, CliAction, GuiAction, Receipt, View, WaitAction
from tandem_core.results import Episode
from tandem_core.runner import Runner
from tandem_core.task import Start, Task
from tandem_osworld.executor import save_picture, view_of
from tandem_osworld.gestures import Unsupported, to_code
from tandem_osworld.guest import Guest

__all__ = ["TandemAgent"]

Reply = tuple[str, list[str]]


def last_action(episode: Episode) -> str:
    """`FAIL` claims that the task is impossible, and scores 0 if it is not, whatever has been achieved."""
    return "FAIL" if episode.stop_reason == "infeasible" else "DONE"


def address_of(env: Any) -> str:
    """A DesktopEnv's guest server. It may move at every reset."""
    return f"http://{env.vm_ip}:{env.server_port}"


class _Turns:
    """An executor that hands each action to `predict`, and takes the next observation for its result."""

    capabilities = Capabilities(surface="desktop")

    def __init__(self, env: Any) -> None:
        self._env = env
        self._guest: Guest | None = None
        self._view = View()
        self._png = b""
        self.replies: queue.SimpleQueue[Reply | Episode | BaseException] = queue.SimpleQueue()
        self.turns: queue.SimpleQueue[bool] = queue.SimpleQueue()
        """True to go on, and False to give the episode up."""

    def see(self, obs: Mapping[str, Any]) -> None:
        if not obs.get("accessibility_tree"):
            raise UsageError("The observation has no accessibility tree. Use --observation_type screenshot_a11y_tree.")
        self._png = obs.get("screenshot") or b""
        size = Image.open(io.BytesIO(self._png)).size if self._png else (0, 0)
        self._view = view_of(obs["accessibility_tree"], size)

    def start(self, start: Start) -> None:
        self.close()
        self._guest = None if self._env is None else Guest(address_of(self._env))

    def observe(self) -> View:
        return self._view

    def screenshot(self, stem: Path, hide: Sequence[Bounds]) -> Path | None:
        return save_picture(self._png, stem, hide) if self._png else None

    def _hand_over(self, words: str, code: str) -> None:
        self.replies.put((words, [code]))
        if not self.turns.get():
            raise KeyboardInterrupt

    def execute(self, request: GuiAction | CliAction | WaitAction) -> Receipt:
        receipt = Receipt("delivered")
        words = "wait"
        code = "WAIT"
        if isinstance(request, CliAction):
            if self._guest is None:
                return Receipt("failed", "the guest's shell and files are out of reach; give the agent `env`")
            receipt = self._guest.run(request)
            words = request.command  # OSWorld's `step` would discard the output.
            if request.probe is not None and receipt.status == "delivered":
                return receipt
        elif isinstance(request, GuiAction):
            words = f"{request.action_type} {request.target.name if request.target else ''}".strip()
            try:
                code = to_code(request, self._view)
            except Unsupported as reason:
                return Receipt("failed", str(reason))
        self._hand_over(words, code)
        return receipt

    def close(self) -> None:
        if self._guest:
            self._guest.close()


class TandemAgent:
    """`options` are those of `tandem_core.config.load`. With `env`, the DesktopEnv, commands run in its guest."""

    action_space = "pyautogui"
    observation_type = "screenshot_a11y_tree"

    def __init__(self, env: Any = None, out: Path | str = "runs", **options: Any) -> None:
        tables = config.load(**options).tables
        if env is None:
            tables["session"] = tables.get("session", {}) | {"allow_cli": False}
        self._turns = _Turns(env)
        self._runner = Runner(config.Settings(tables), out, given={"executor": self._turns, "cli": self._turns})
        self._runner.context.workspace.disposable = True
        self._thread: threading.Thread | None = None
        self._instruction: str | None = None
        self._logger: Any = None
        self.episode: Episode | None = None
        """The outcome, once the task has ended."""

    def reset(self, _logger: Any = None, *_: Any, **__: Any) -> None:
        """Give up the running task, if there is one. Runners differ in what they pass."""
        if self._thread:
            self._turns.turns.put(False)
            self._thread.join()
        self._turns.replies = queue.SimpleQueue()
        self._turns.turns = queue.SimpleQueue()
        self._thread = None
        self._instruction = None
        self.episode = None
        self._logger = _logger

    def _work(self, instruction: str) -> None:
        try:
            self._turns.replies.put(self._runner.run(Task(instruction)))
        except BaseException as error:
            self._turns.replies.put(error)

    def predict(self, instruction: str, obs: Mapping[str, Any]) -> Reply:
        """What is being done, and one action. The list is never empty, which OSWorld 2 takes for a question."""
        if instruction != self._instruction:
            self.reset(self._logger)
        if self.episode is None:
            self._turns.see(obs)
            if self._thread:
                self._turns.turns.put(True)
            else:
                self._thread = threading.Thread(target=self._work, args=(instruction,), daemon=True)
                self._instruction = instruction
                self._thread.start()
            reply = self._turns.replies.get()
            if isinstance(reply, BaseException):
                self.reset(self._logger)
                raise reply
            if not isinstance(reply, Episode):
                return self._logged(reply)
            self.episode = reply
        if self.episode.status == "error":
            raise BackendError(self.episode.message)
        return self._logged((f"{self.episode.stop_reason}: {self.episode.message}", [last_action(self.episode)]))

    def _logged(self, reply: Reply) -> Reply:
        words = self._runner.context.secrets.mask(reply[0]).removesuffix(": ")
        if self._logger:
            self._logger.info("Tandem: %s", words)
        return words, reply[1]

    def close(self) -> None:
        self.reset()
        self._turns.close()
        self._runner.close()
