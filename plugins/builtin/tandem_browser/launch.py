"""Finding, starting or attaching to a browser."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from playwright.async_api import Browser, BrowserContext, Error, Playwright

from tandem_browser.company import CompanyNetwork, trust_authority
from tandem_browser.errors import short_message
from tandem_browser.login import Login, saved_login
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


def _extension_folder(written: str) -> str:
    folder = Path(written).expanduser().resolve()
    if not (folder / "manifest.json").is_file():
        raise UsageError(f"{folder} has no manifest.json, so it is not an unpacked extension.")
    return str(folder)


class Launcher:
    """Starts the browser once, and gives out contexts of it."""

    def __init__(
        self, playwright: Playwright, options: BrowserOptions, env: dict[str, str], company: CompanyNetwork
    ) -> None:
        self._chromium = playwright.chromium
        self._options = options
        self._env = env
        self._company = company
        self._browser: Browser | None = None
        self._home: TemporaryDirectory[str] | None = None

    async def context(self, login: Login | None = None) -> BrowserContext:
        options = self._options
        if options.attach:
            return await self._attach(options.attach)
        if options.has_profile:
            return await self._launch_with_profile()
        if not (self._browser and self._browser.is_connected()):
            try:
                self._browser = await self._chromium.launch(**self._launch_options())
            except (Error, OSError) as error:
                raise BackendError(self._explain(error)) from error
            await self._company.send_headers(self._browser)
        state: Any = (login or saved_login(options)).as_state()
        try:
            return await self._browser.new_context(storage_state=state, **self._context_options())
        except Error as error:
            subject = f"{options.storage_state} as a saved login" if options.storage_state else "the executor's options"
            raise UsageError(f"Cannot use {subject}: {short_message(error)}.") from error

    async def _launch_with_profile(self) -> BrowserContext:
        profile = self._options.profile and Path(self._options.profile).expanduser()
        try:
            if profile:
                profile.mkdir(mode=0o700, parents=True, exist_ok=True)
            # With an empty path, Playwright makes a profile and removes it afterwards.
            context = await self._chromium.launch_persistent_context(
                profile or "", **self._launch_options(), **self._context_options()
            )
        except (Error, OSError) as error:
            raise BackendError(self._explain(error)) from error
        assert context.browser
        await self._company.send_headers(context.browser)
        return context

    def _context_options(self) -> dict[str, Any]:
        options = self._options
        width, height = options.size
        chosen: dict[str, Any] = {
            "viewport": {"width": width, "height": height},
            "locale": options.locale,
            "user_agent": options.user_agent,
            "timezone_id": options.timezone,
            "permissions": list(options.permissions),
            "http_credentials": self._company.http_credentials,
        }
        if options.geolocation:
            latitude, longitude = map(float, options.geolocation.split(","))
            chosen["geolocation"] = {"latitude": latitude, "longitude": longitude}
            chosen["permissions"].append("geolocation")
        return chosen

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
        extensions = ",".join(map(_extension_folder, self._options.extensions))
        loads_extensions = [f"--disable-extensions-except={extensions}", f"--load-extension={extensions}"]
        return {
            "executable_path": program,
            "channel": "chromium" if extensions and not program else None,  # The headless shell loads none.
            "proxy": self._company.proxy,
            "headless": self._options.headless,
            "chromium_sandbox": self._options.sandbox and not is_root(),
            "args": [*_ARGUMENTS, *(loads_extensions if extensions else ()), *self._options.launch_flags],
            "env": self._environment(),
            "timeout": _LAUNCH_TIMEOUT_MS,
        }

    def _environment(self) -> dict[str, str]:
        """Chromium looks for private authorities in the home folder. The user's own is left as it is."""
        if not self._options.ca_certificate:
            return self._env
        self._home = TemporaryDirectory(prefix="tandem-home-", ignore_cleanup_errors=True)
        trust_authority(Path(self._options.ca_certificate).expanduser(), Path(self._home.name))
        return {"XAUTHORITY": str(Path.home() / ".Xauthority")} | self._env | {"HOME": self._home.name}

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
        if self._home:
            self._home.cleanup()
