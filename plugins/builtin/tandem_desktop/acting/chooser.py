"""`upload` and `download`, through the app's file chooser."""

import re
from pathlib import Path

from tandem_core.files import file_ref
from tandem_core.protocol import Anchor, FileRef
from tandem_desktop.acting.fields import press, replace_text, text_of, undo_autocomplete
from tandem_desktop.acting.pointing import aim, anchor_of
from tandem_desktop.driver import Driver
from tandem_desktop.errors import Failed, Rejected
from tandem_desktop.processes import wait_for
from tandem_desktop.tree.element import Window

LOOKUP_SECONDS = 1.0
MAX_ENTERS = 6


def upload(driver: Driver, anchor: Anchor | None, path: Path) -> None:
    if not path.exists():
        raise Rejected(f"there is no file {path}")
    _choose(driver, anchor, path)


def download(driver: Driver, anchor: Anchor | None, path: Path) -> FileRef:
    def written() -> int | None:
        return path.stat().st_ctime_ns if path.is_file() else None

    before = written()
    _choose(driver, anchor, path)
    if not wait_for(lambda: written() not in (None, before), driver.options.timeout_seconds):
        raise Failed(f"the app did not write {path}")
    driver.settle(driver.options.timeout_seconds)
    return file_ref(path)


def _choose(driver: Driver, anchor: Anchor | None, path: Path) -> None:
    """Click what opens a file chooser, and enter the path in it."""
    if re.search(r"[\x00-\x1f]", str(path)):
        raise Rejected("a path cannot hold a tab or a line break")
    before = {window.id for window in driver.screen.windows()}
    driver.input.click(aim(driver, anchor))

    def opened() -> Window | None:
        driver.settle()
        active = driver.screen.active()
        return active if active and active.id not in before else None

    chooser = wait_for(opened, driver.options.timeout_seconds / 4)
    if not chooser:
        raise Failed("no file chooser opened")
    if any(top.role == "file-chooser" for top in driver.read_tree().tops):
        press(driver, "Control", "l")  # GTK shows the field for a path only on request.
        driver.settle()
    tree = driver.read_tree()
    states = set(tree.elements[tree.focused][0].states) if tree.focused else set()
    # The click may have opened an editor or a terminal, where the path would replace a text or run.
    if not tree.focused or "editable" not in states or states & {"multiline", "terminal"}:
        raise Failed(f'"{chooser.title}" has no field for a file\'s name')
    node, field = tree.elements[tree.focused]
    replace_text(driver, anchor_of(node), str(path))

    def closed() -> bool:
        driver.settle()
        return all(window.id != chooser.id for window in driver.screen.windows())

    # GTK completes the name whenever it has read the folder, and drops an Enter that comes meanwhile. So the name
    # is put right before each Enter, which is pressed again only while the same chooser stands idle in front.
    for _ in range(MAX_ENTERS):
        undo_autocomplete(driver, field, str(path))
        if text_of(driver, field) == str(path):
            press(driver, "Enter")
        if wait_for(closed, LOOKUP_SECONDS):
            break
        front = driver.screen.active()
        if not front or front.id != chooser.id:
            break
    if not wait_for(closed, driver.options.timeout_seconds / 4):
        raise Failed(f'"{chooser.title}" is still open: it did not accept {path}, or asks a question')
