"""Typing into a field that the tree lacks and OCR has found.

The pointer's shape tells whether a field lies at the point, and the X selection tells what it holds.
"""

from tandem_core.protocol import Anchor
from tandem_desktop.acting.xtest import Point
from tandem_desktop.driver import Driver
from tandem_desktop.errors import Failed, Rejected
from tandem_desktop.keys import chord_keysyms, text_keysyms
from tandem_desktop.processes import wait_for

POINTER_SECONDS = 0.3
_MASKS = set("*•●∙·")


def fill_drawn_field(driver: Driver, anchor: Anchor, point: Point, text: str) -> None:
    """Replace the field's text and read it back. `anchor` names the field, or a text that shows in it."""
    line = text.removesuffix("\n")
    if "\t" in line or "\n" in line:
        raise Rejected("a tab or a line break might send the rest elsewhere. Click the field, then type at the caret")
    driver.input.move(point)
    driver.drain()
    if not wait_for(driver.screen.pointer_is_ibeam, POINTER_SECONDS):
        target = f'"{anchor.name}"' if anchor.name else "the target"
        raise Rejected(f"{target} is not a text field. To type there anyway, click it and then type without a target")
    driver.input.click(point)
    driver.settle()
    old = _select_all(driver)
    if old and ("\n" in old or (anchor.role == "text" and len(old) > 2 * len(anchor.name))):
        driver.input.chord(chord_keysyms(("ArrowRight",)))
        raise Failed(f'"{anchor.name}" is only a part of a longer text, so nothing was typed')
    if line:
        driver.input.type(text_keysyms(line))
    driver.input.chord(chord_keysyms(("Delete",)))  # The old text, or what the field has completed.
    driver.settle()
    found = _select_all(driver)
    driver.input.chord(chord_keysyms(("End",)))
    is_masked = len(found) == len(line) and set(found) <= _MASKS
    if found != line and not is_masked:
        raise Failed(f'the field holds "{found[:200]}"' if found else "the typed text could not be read back")
    if driver.screen.popups() and driver.screen.grabbed():  # A list of suggestions would swallow the next click.
        driver.input.chord(chord_keysyms(("Escape",)))
    if line != text:
        driver.input.chord(chord_keysyms(("Enter",)))


def _select_all(driver: Driver) -> str:
    """Select the focused field's text, and return it. In Tk and Motif, Ctrl+A only moves the caret."""
    for chords in ([("End",), ("Control", "a")], [("Home",), ("Shift", "End")]):
        driver.screen.clear_selection()
        for keys in chords:
            driver.input.chord(chord_keysyms(keys))
        if text := driver.screen.selection():
            return text
    return ""
