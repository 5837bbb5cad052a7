"""Trace records and a steps file from a person at work in a visible browser."""

import os
import re
import secrets
import shlex
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue

from attrs import evolve

from tandem_actions.focus.describe import QUOTED
from tandem_browser.executor import BrowserExecutor
from tandem_core.config import Settings
from tandem_core.errors import BackendError, UsageError
from tandem_core.files import file_ref, private_folder
from tandem_core.options import RecordOptions
from tandem_core.plan import PLACEHOLDER
from tandem_core.protocol import Node
from tandem_core.runner import Runner
from tandem_core.screen import Screen
from tandem_core.task import Start
from tandem_mimic.gestures import TRACED, Gesture, Report, Snapshot
from tandem_mimic.listener import Listener
from tandem_mimic.privacy import MAX_PIECE, MIN_ANYWHERE, PrivateValues, is_secret_label
from tandem_mimic.trace import Trace, TraceFile
from tandem_mimic.transcript import Transcript
from tandem_steps.lexer import HEADER
from tandem_steps.start import start_line

POLL_SECONDS = 0.1


def visible(settings: Settings) -> Settings:
    has_display = sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if not (has_display or settings.tables["executor"].get("attach")):
        raise BackendError("A demonstration needs a screen, and DISPLAY is not set. Run it on a desktop.")
    return Settings(settings.tables | {"executor": settings.tables["executor"] | {"headless": False}})


class Demonstration:
    """Records one task as a person does it. `say` is told each step as it is recorded."""

    def __init__(self, runner: Runner, out: TraceFile, goal: str, say: Callable[[str], None]) -> None:
        if not isinstance(runner.executor, BrowserExecutor):
            raise UsageError("A demonstration is recorded in the browser. Leave out the other executor.")
        self._runner = runner
        self._browser = runner.executor
        self._out = out
        self._say = say
        self.id = secrets.token_hex(8)
        self._trace = Trace(self.id, goal, "manual", out.path.parent)
        self._takes_pictures = runner.context.settings.options("record", RecordOptions).screenshots == "always"
        self._reports: SimpleQueue[Gesture] = SimpleQueue()
        self._latest: Snapshot | None = None
        self._by_tab: dict[str, Snapshot] = {}
        """The latest snapshot of each tab."""
        self._titles: dict[str, str] = {}
        self._copies: dict[str, Path] = {}
        """The pictures beside the trace file, by digest."""
        self._actions_heard = 0
        self._transcript = Transcript()
        self._pending: Gesture | None = None
        """The last gesture, which the next may continue."""
        self._private_fields: set[str | None] = set()
        self.secrets: dict[str, str] = {}
        """The name that stands for each private value in the steps."""
        self.steps: list[str] = []

    def watch(self, url: str, given: tuple[str, ...]) -> None:
        """Until the window is closed or the command is interrupted. `given` names secrets in the environment."""
        self.secrets = {self._runner.context.secrets.add(name): name for name in given}
        self._trace.goal = self._runner.context.secrets.mask(self._trace.goal)
        listener = Listener(self._on_report)
        self._browser.with_window(listener.prepare)
        self._runner.start(Start(url))
        with tempfile.TemporaryDirectory() as scratch:
            self._observe(Path(scratch))
            self._browser.with_window(listener.listen)
            self._say("Recording. Do the task in the browser, then close its window or press Ctrl-C here.")
            failure = None
            try:
                while self._observe(Path(scratch)):
                    self._drain_reports(POLL_SECONDS)
            except KeyboardInterrupt:
                pass
            except BackendError as error:
                failure = None if listener.closed else " ".join(str(error).split())
            self._drain_reports(0)
            self._flush()
        if failure:
            self._add(f"# Not recorded: anything after this. {failure}")

    def save(self, path: Path, url: str) -> str:
        """Write the steps file, and return the command that replays it."""
        start = start_line(Start(self._runner.context.secrets.mask(url)))
        goal = PrivateValues(self._trace.goal, known=self._trace.private).hide_in_steps(self._trace.goal)
        lines = [HEADER, start, f"# {' '.join(goal.split())}", "", *self.steps]
        text = "".join(f"{line}\n" for line in lines)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(self._runner.context.secrets.mask(text), encoding="utf-8", errors="replace")
        except OSError as error:
            raise UsageError(f"Cannot write {path}: {error.strerror}. The steps are printed above.") from error
        flags = [word for name in dict.fromkeys(PLACEHOLDER.findall(text)) for word in ("--secret", name)]
        return shlex.join(["tandem", "run", "--file", str(path), *flags])

    def _on_report(self, report: Report, tab: str) -> None:
        """On the browser's thread. The screen last read is the one that the person acted on."""
        if snapshot := self._by_tab.get(tab, self._latest):
            if report.kind != "hover":
                self._actions_heard += 1
            node_id = self._browser.node_id(report.ref or "")
            self._reports.put(Gesture(report, node_id, snapshot, time.time(), tab, self._titles))

    def _observe(self, scratch: Path) -> bool:
        """Take a snapshot. Returns False once the person has closed the last page."""
        screen = self._runner.observe()
        last = self._latest
        if last and screen.view.url in ("", "about:blank") and len(screen.view.tabs) < 2:
            return False
        unchanged = last and screen.nodes == last.screen.nodes
        self._remember(Snapshot(screen, last.picture if last and unchanged else None))
        heard = self._actions_heard
        self._drain_reports(0)  # Which fields are private must be known before their picture is taken.
        if self._takes_pictures and not unchanged:
            hide = [*self._runner.hidden, *(node.bounds for node in self._showing_secrets(screen))]
            path = self._browser.screenshot(scratch / secrets.token_hex(4), hide)
            # A picture that was taken while the person acted may show what the screen that was read does not.
            self._remember(Snapshot(screen, file_ref(path) if path and self._actions_heard == heard else None))
        return True

    def _showing_secrets(self, screen: Screen) -> list[Node]:
        """The private fields, and whatever repeats their text."""
        fields = [node for node in screen.nodes if node.id in self._private_fields or "sensitive" in node.states]
        known = [*self._trace.private, *(node.value or "" for node in fields if "password" not in node.states)]
        private = PrivateValues("", known=known)
        texts = ((node, f"{node.name} {node.value or ''}") for node in screen.nodes)
        return fields + [node for node, text in texts if private.hide(text) != text]

    def _remember(self, snapshot: Snapshot) -> None:
        self._latest = snapshot
        self._by_tab |= {tab.id: snapshot for tab in snapshot.screen.view.tabs if tab.active}
        self._titles = self._titles | {tab.id: tab.title for tab in snapshot.screen.view.tabs if tab.title}

    def _drain_reports(self, seconds: float) -> None:
        """Handle the queued reports, waiting this long for the first."""
        with suppress(Empty):
            while True:
                self._handle(self._reports.get(timeout=seconds))
                seconds = 0

    def _handle(self, gesture: Gesture) -> None:
        report = gesture.report
        if report.kind in ("hover", "scripted"):
            self._transcript.notice(gesture)
            return
        if report.ref and not gesture.node and report.kind not in ("drag", "upload"):
            gesture = self._on_a_fresh_screen(gesture, report.ref)
        if report.kind == "type_text" and (report.private or (gesture.target and is_secret_label(gesture.target.name))):
            self._private_fields.add(gesture.node_id)
        merged = self._pending.merged_with(gesture) if self._pending else None
        if merged is None:
            self._flush()
        self._pending = merged or gesture

    def _on_a_fresh_screen(self, gesture: Gesture, ref: str) -> Gesture:
        """For an element that appeared after the last snapshot."""
        with suppress(BackendError):
            screen = self._runner.observe()
            node_id = self._browser.node_id(ref)
            if screen.get(node_id):
                return evolve(gesture, node_id=node_id, before=Snapshot(screen))
        return gesture

    def _flush(self) -> None:
        """Write the pending gesture to the trace and to the steps."""
        gesture = self._pending
        if gesture is None:
            return
        self._pending = None
        text = gesture.report.text
        into_a_private_field = gesture.report.kind == "type_text" and gesture.node_id in self._private_fields
        if text and (gesture.report.private or into_a_private_field):
            self._trace.private.append(text)
            text = self._placeholder(text)
        text = self._runner.context.secrets.mask(text)
        gesture = evolve(gesture, report=evolve(gesture.report, text=text))
        if gesture.report.kind in TRACED:
            self._record(gesture)
        for line in self._transcript.lines(gesture, set(self.secrets.values())):
            self._add(line)

    def _placeholder(self, value: str) -> str:
        return "{{" + self.secrets.setdefault(value, f"SECRET_{len(self.secrets) + 1}") + "}}"

    def _add(self, line: str) -> None:
        """A private value that turns up in another step stands there by its name too, so that the step replays."""
        self.steps.append(QUOTED.sub(lambda quoted: self._with_placeholders(quoted[0]), line))
        self._say(self.steps[-1])

    def _with_placeholders(self, text: str) -> str:
        for value in self._trace.private:
            if len(value) > MAX_PIECE:
                pattern = re.escape(value) if len(value) >= MIN_ANYWHERE else rf"(?<!\w){re.escape(value)}(?!\w)"
                text = re.sub(pattern, self._placeholder(value), text)
        return text

    def _record(self, gesture: Gesture) -> None:
        """Add the gesture to the trace file, with its picture beside it unless that could show a private value."""
        picture = gesture.before.picture
        scene = gesture.scene
        if picture:
            copy = self._out.path.with_suffix(".screenshots") / f"{picture.sha256[:16]}.jpg"
            scene = evolve(scene, screenshot=evolve(picture, path=str(copy)))
        self._trace.record(scene, gesture.action, gesture.mapping, gesture.time)
        records = self._trace.records()
        named = {record["observation"].get("screenshotSha256") for record in records}
        if picture and picture.sha256 in named:
            private_folder(copy.parent)
            shutil.copyfile(picture.path, copy)
            self._copies[picture.sha256] = copy
        for digest in self._copies.keys() - named:  # This step has shown that they hold a private value.
            self._copies.pop(digest).unlink(missing_ok=True)
        self._out.revise(self.id, lambda held: records[:-1])
        self._out.append(records[-1:])
