"""The browser's lines in `tandem doctor`."""

from tandem_browser.executor import BrowserExecutor
from tandem_browser.launch import find_browser, is_root
from tandem_browser.options import BrowserOptions
from tandem_core.component import Finding
from tandem_core.context import Context
from tandem_core.errors import TandemError


def findings() -> list[Finding]:
    """Only a launch tells whether the browser has its libraries and can use its sandbox."""
    executor = BrowserExecutor(BrowserOptions(), Context())
    try:
        version = executor.evaluate(r"/Chrome\/(\d+)/.exec(navigator.userAgent)[1]")
    except TandemError as error:
        return [Finding("browser", False, str(error), required=True)]
    finally:
        executor.close()
    sandbox = "off, because Chromium has none for root; run as another user to have it" if is_root() else "on"
    return [
        Finding("browser", True, f"{find_browser() or 'Playwright’s Chromium'}, version {version}", required=True),
        Finding("browser sandbox", not is_root(), sandbox),
    ]
