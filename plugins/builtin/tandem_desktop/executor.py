"""The desktop executor."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from attrs import evolve
from PIL import ImageDraw
from Xlib.error import ConnectionClosedError

from tandem_actions.screen.picture import save_screenshot
from tandem_core.capabilities import Capabilities
from tandem_core.context import Context
from tandem_core.errors import BackendError, TandemError, UsageError
from tandem_core.protocol import Bounds, CliAction, FileRef, GuiAction, Receipt, Tab, View, WaitAction
from tandem_core.task import Start
from tandem_desktop.acting import chooser
from tandem_desktop.acting.actions import PERFORM, is_blind, presses_button
from tandem_desktop.acting.answers import DialogAnswer
from tandem_desktop.acting.outcomes import Outcomes, promises_outcome
from tandem_desktop.apps import Apps
from tandem_desktop.display import Desktop, PrivateDesktop
from tandem_desktop.driver import Driver
from tandem_desktop.errors import Failed, Rejected
from tandem_desktop.opening import address_of, document, opening, parse_command
from tandem_desktop.options import DesktopOptions
from tandem_desktop.reading import search
from tandem_desktop.tree.convert import Ids
from tandem_desktop.tree.element import Window

MAX_PATH = 4096


class DesktopExecutor:
    capabilities = Capabilities(
        surface="desktop",
        can_reset=True,
        features=frozenset({"hold", "triple click", "screenshot"}),
        resolve_address=address_of,
    )

    def __init__(self, options: DesktopOptions, context: Context) -> None:
        self._options = options
        self._context = context
        self._ids = Ids()
        self._parts: tuple[Driver, Apps] | None = None
        self._cleanup = contextlib.ExitStack()
        self._launched: tuple[list[str], Path] | None = None
        self._hidden: dict[int, Sequence[Bounds]] = {}
        """Where each window showed a secret when it was last in the tree."""
        self._observed: Window | None = None
        """The front window of the observation that the next action is chosen on."""

    def start(self, start: Start) -> None:
        if start.url or start.tree:
            raise UsageError('The desktop executor starts from an app, such as --app "mousepad notes.txt".')
        argv = None if start.app is None else parse_command(start.app, self._context)
        if not self._parts:
            self._connect()
        with self._running() as (driver, apps):
            driver.screen.sync()
            wanted = argv and (argv, self._context.workspace.directory)
            if argv and wanted and (wanted != self._launched or not driver.screen.windows()):
                self._launch(apps, argv)
                self._launched = wanted

    def observe(self) -> View:
        with self._running() as (driver, apps):
            tree = driver.read_tree()
            active = driver.reader.front
            self._observed = active
            apps.check()
            view = View(
                nodes=tree.nodes,
                title=active.title if active else "",
                app=active.app if active else "",
                width=driver.screen.bounds.width,
                height=driver.screen.bounds.height,
                focused=tree.focused,
                tabs=tuple(
                    Tab(f"w{w.id:x}", w.title, active=active is not None and w.id == active.id)
                    for w in sorted(driver.screen.windows(), key=lambda w: w.id)
                ),
                busy=driver.busy or self._outcomes.awaited,
                truncated=driver.reader.truncated or tree.truncated,
            )
        shown = self._context.secrets.mask_view(view)[1]
        self._hidden |= dict.fromkeys((top.window.id for top in tree.tops), shown)
        return view

    def screenshot(self, stem: Path, hide: Sequence[Bounds]) -> Path | None:
        if not self._parts:
            return None
        with self._running() as (driver, _):
            picture = driver.screen.picture()
            windows = driver.screen.windows()
        # A window in the background is not in the tree, yet it still shows the secret that was typed into it.
        for box in {*hide, *(box for window in windows for box in self._hidden.get(window.id, ()))}:
            ImageDraw.Draw(picture).rectangle((box.x, box.y, box.x + box.width, box.y + box.height), fill="black")
        path = stem.with_name(stem.name + ".jpg")
        picture.save(path, quality=85, subsampling=0)  # Full colour resolution keeps small text fit for OCR.
        return path

    def execute(self, request: GuiAction | CliAction | WaitAction) -> Receipt:
        if isinstance(request, CliAction):
            return Receipt("rejected", "The desktop executor runs no commands; the shell executor does.")
        if isinstance(request, GuiAction) and request.action_type == "save":
            return save_screenshot(self._context, request.paths[0])
        with self._running() as (driver, apps):
            self._outcomes.begin(is_action=isinstance(request, GuiAction))
            receipt = (
                self._wait(driver, request) if isinstance(request, WaitAction) else self._act(driver, apps, request)
            )
            return evolve(receipt, effects=self._outcomes.end())

    def forget(self) -> None:
        """Reuse nothing in the next observation."""
        with self._running() as (driver, _):
            driver.reader.forget()

    def reset(self) -> None:
        """Close the apps and drop their settings. The next `start` begins on a fresh desktop."""
        self.close()

    def close(self) -> None:
        try:
            if self._parts:
                with contextlib.suppress(TandemError), self._running() as (driver, apps):
                    apps.close()
                    driver.input.restore()
        finally:
            self._tear_down()

    def _wait(self, driver: Driver, request: WaitAction) -> Receipt:
        if request.looking_for and search.read_far_target(driver, request.looking_for):
            return Receipt("delivered")
        if self._outcomes.awaited:
            self._outcomes.wait(request.seconds)
        elif driver.busy or driver.wait_for_change(request.seconds):
            driver.settle(min(request.seconds, self._options.settle_seconds))
        return Receipt("delivered")

    def _act(self, driver: Driver, apps: Apps, action: GuiAction) -> Receipt:
        driver.input.acted = False
        try:
            self._watch_files_of(action)
            files = self._perform(driver, apps, action)
        except (Rejected, UsageError, ValueError) as reason:
            # A rejected action is tried again, which would repeat the part that has been done.
            return Receipt("failed" if driver.input.acted else "rejected", str(reason))
        except Failed as reason:
            return Receipt("failed", str(reason))
        if promises_outcome(action):
            self._outcomes.expect()
        self._observed = None
        return Receipt("delivered", files=files)

    def _watch_files_of(self, action: GuiAction) -> None:
        """A path that is typed may be one that a file chooser is to open or save."""
        text = (action.text or "").removesuffix("\n")
        is_path = action.action_type == "type" and "/" in text and len(text) < MAX_PATH and "\n" not in text
        paths = [self._context.workspace.path(name) for name in (*action.paths, *([text] if is_path else []))]
        with contextlib.suppress(OSError):
            self._outcomes.saves.watch([path for path in paths if path.parent.is_dir() and not path.is_dir()])

    def _launch(self, apps: Apps, argv: list[str]) -> None:
        apps.launch(argv, self._context)
        workspace = self._context.workspace
        named = (document(word, workspace) for word in argv[1:])
        self._outcomes.saves.watch([workspace.directory.absolute(), *filter(None, named)])
        self._outcomes.saves.skip()

    def _perform(self, driver: Driver, apps: Apps, action: GuiAction) -> tuple[FileRef, ...]:
        apps.check()
        driver.screen.sync()
        if action.action_type == "open":
            self._launch(apps, opening(action.text or "", self._context))
            return ()
        front = driver.screen.active()
        if not front:
            raise Rejected("no window is open")
        if self._observed and front.id != self._observed.id and is_blind(action):
            raise Rejected(f'the window "{front.title}" has come to the front')
        driver.starting &= front.modal
        if action.action_type in PERFORM:
            answer = DialogAnswer.given_by(action, driver)
            before = driver.read_tree() if presses_button(action) else None
            self._outcomes.unsaved.before(action)
            PERFORM[action.action_type](driver, action)
            if answer:
                answer.wait()
            elif before:
                driver.await_button(before)
            driver.settle()
            self._outcomes.unsaved.after()
            return ()
        if len(action.paths) != 1:
            raise Rejected(f"on a desktop, {action.action_type} takes exactly one path")
        path = self._context.workspace.path(action.paths[0])
        if action.action_type == "download":
            return (chooser.download(driver, action.target, path),)
        chooser.upload(driver, action.target, path)
        return ()

    def _connect(self) -> None:
        options = self._options
        workspace = self._context.workspace
        env = self._context.child_env()
        with contextlib.ExitStack() as cleanup:
            desktop = cleanup.enter_context(
                Desktop(options.display, env)
                if options.display
                else PrivateDesktop(options.width, options.height, env, workspace.directory)
            )
            driver = Driver(env | desktop.env, options, self._ids)
            cleanup.callback(driver.close)
            driver.services += desktop.services
            self._outcomes = Outcomes(driver)
            self._outcomes.saves.watch([workspace.directory.absolute()])
            cleanup.callback(workspace.env.update, {k: v for k, v in workspace.env.items() if k in desktop.env})
            for name in desktop.env:
                cleanup.callback(workspace.env.pop, name, None)
            workspace.env.update(desktop.env)
            self._parts = (driver, Apps(desktop, driver))
            self._cleanup = cleanup.pop_all()

    def _tear_down(self) -> None:
        self._parts = None
        self._launched = None
        self._observed = None
        self._hidden = {}
        self._ids.clear()
        self._cleanup.close()

    @contextlib.contextmanager
    def _running(self) -> Iterator[tuple[Driver, Apps]]:
        """Turn a dead or silent desktop into one clear error, and drop it so that the next episode gets a new one."""
        if not self._parts:
            raise BackendError("The desktop is not running.")
        driver = self._parts[0]
        options = self._options
        try:
            yield self._parts
        except TimeoutError:
            self._tear_down()
            raise BackendError(
                f"{driver.screen.last_app or 'The app'} has hung: no answer for {options.timeout_seconds:g} s. "
                "If it needs longer, raise executor.timeout_seconds."
            ) from None
        except (ConnectionClosedError, ConnectionError) as error:
            self._tear_down()
            raise BackendError(f"The desktop's display or its accessibility bus has died or hung: {error}.") from None
