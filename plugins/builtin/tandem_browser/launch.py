"""Finding, starting or attaching to a browser."""

import os
import shutil
from pathlib import Path
from typing import Any

from playwright.async_api import Browser, BrowserContext, Error, Playwright

from tandem_browser.errors import short_message
from tandem_browser.options import BrowserOptions
from tandem_core.errors import BackendError, UsageError

__all__ = ["find_browser"]

_PROGRAM_NAMES = ("chromium", "chromium-browser", "google-chrome-stable", "google-chrome", "chrome")
_INSTALL_PATHS = (
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"%ProgramFiles%\Google\Chrome\Application\chrome.exe",
    r"%LocalAppData%\Google\Chrome\Application\chrome.exe",
)
# Chromium heeds only the last --disable-features, so this list takes the place of Playwright's and repeats it.
_PLAYWRIGHT_DISABLES = (
    "AimEnabled,AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,"
    "HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,"
    "OptimizationHints,PaintHolding,PreconnectToSearch,SuppressFullscreenFromUnfocusedView,TcpPortRandomizationWin,"
    "ThirdPartyStoragePartitioning,msEdgeUpdateLaunchServicesPreferredVersion,msForceBrowserSignIn"
)
# Parts of the browser's own window that it loads as pages. They double the cost of a launch and of a reset.
_WEB_UI_FEATURES = (
    "InitialWebUI,PreloadTopChromeWebUI,WebUIReloadButton,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup"
)
# RenderDocument builds the frame anew for each page of a site. Autofill would ask a server about each form.
_OTHER_FEATURES = "RenderDocument,AutofillServerCommunication,Translate"
_ARGUMENTS = (
    "--disable-background-networking",
    "--disable-domain-reliability",
    # Smooth scrolling would move targets after an action has ended.
    "--disable-smooth-scrolling",
    f"--disable-features={_PLAYWRIGHT_DISABLES},{_WEB_UI_FEATURES},{_OTHER_FEATURES}",
)
_LAUNCH_TIMEOUT_MS = 60_000
_ATTACH_TIMEOUT_MS = 15_000
_INSTALL_ADVICE = "Install Chromium or Chrome, or run `python -m playwright install chromium`"


def find_browser() -> str | None:
    """The path of a Chromium or Chrome that is installed on the system."""
    found = (shutil.which(name) for name in (*_PROGRAM_NAMES, *map(os.path.expandvars, _INSTALL_PATHS)))
    return next((path for path in found if path and not _is_snap(Path(path))), None)


def _is_snap(path: Path) -> bool:
    """A snap has a /tmp of its own, where neither a fresh profile nor a download can be reached."""
    with path.open("rb") as program:
        return path.is_relative_to("/snap") or b"/snap/bin/" in program.read(4096)


def is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


class Launcher:
    """Starts the browser once, and gives out contexts of it."""

    def __init__(self, playwright: Playwright, options: BrowserOptions, env: dict[str, str]) -> None:
        self._chromium = playwright.chromium
        self._options = options
        self._env = env
        self._browser: Browser | None = None

    async def context(self) -> BrowserContext:
        options = self._options
        width, height = options.size
        context_options: dict[str, Any] = {"viewport": {"width": width, "height": height}, "locale": options.locale}
        if options.attach:
            return await self._attach(options.attach)
        try:
            if options.profile:
                profile = Path(options.profile).expanduser()
                profile.mkdir(mode=0o700, parents=True, exist_ok=True)
                return await self._chromium.launch_persistent_context(
                    profile, **self._launch_options(), **context_options
                )
            self._browser = self._browser or await self._chromium.launch(**self._launch_options())
        except (Error, OSError) as error:
            raise BackendError(self._explain(error)) from error
        state = options.storage_state and Path(options.storage_state).expanduser()
        try:
            return await self._browser.new_context(storage_state=state or None, **context_options)
        except (Error, OSError, ValueError) as error:
            if not state:
                raise
            raise UsageError(f"Cannot use {state} as a saved login: {short_message(error)}.") from error

    async def _attach(self, address: str) -> BrowserContext:
        if address.isdecimal():
            address = f"127.0.0.1:{address}"
        if "://" not in address:
            address = f"http://{address}"
        try:
            self._browser = await self._chromium.connect_over_cdp(address, timeout=_ATTACH_TIMEOUT_MS)
        except Error as error:
            advice = "Start the browser with --remote-debugging-port and --user-data-dir"
            raise BackendError(f"Cannot attach to a browser at {address}: {short_message(error)}. {advice}.") from error
        return self._browser.contexts[0]

    def _launch_options(self) -> dict[str, Any]:
        named = self._options.executable
        program = shutil.which(Path(named).expanduser()) if named else find_browser()
        if named and not program:
            raise BackendError(f"There is no browser at {named}. Correct executor.executable, or leave it out.")
        return {
            "executable_path": program,
            "headless": self._options.headless,
            "chromium_sandbox": self._options.sandbox and not is_root(),
            "args": _ARGUMENTS,
            "env": self._env,
            "timeout": _LAUNCH_TIMEOUT_MS,
        }

    def _explain(self, error: Exception) -> str:
        log = str(error)
        if "Executable doesn't exist" in log:
            return f"No browser was found. {_INSTALL_ADVICE}."
        if "XServer" in log or "Missing X server" in log:
            return "A visible browser needs a display, and there is none. Leave executor.headless on."
        if "ProcessSingleton" in log or "existing browser session" in log:
            return f"Another browser is using the profile {self._options.profile}. Close it, or use executor.attach."
        if "sandboxing failed" in log or "No usable sandbox" in log:
            advice = "Allow unprivileged user namespaces or, for pages that you trust, set executor.sandbox=false"
            return f"Chromium's sandbox cannot start on this machine. {advice}."
        return f"The browser did not start: {short_message(error)}. {_INSTALL_ADVICE}."

    async def close(self) -> None:
        """A browser that was attached to is left running."""
        if self._browser:
            await self._browser.close()
