"""Typing that replaces the text of a field or a cell."""

from tandem_core.protocol import Anchor
from tandem_desktop.acting.drawn_fields import fill_drawn_field
from tandem_desktop.acting.pointing import aim, anchor_of, find, free_point, live_ref, reach
from tandem_desktop.cells import same_entry
from tandem_desktop.driver import Driver
from tandem_desktop.errors import Failed, Rejected
from tandem_desktop.geometry import holds
from tandem_desktop.keys import chord_keysyms, text_keysyms
from tandem_desktop.reading import atspi
from tandem_desktop.reading.atspi import method
from tandem_desktop.reading.walk import states_of
from tandem_desktop.tree.dialogs import FILE_CHOOSER
from tandem_desktop.tree.element import Element
from tandem_desktop.tree.libreoffice import FORMULA_BAR

MAX_KEYS = 500
"""A longer text goes into an editor in one piece."""


def press(driver: Driver, *keys: str) -> None:
    driver.input.chord(chord_keysyms(keys))


def _has_focus(driver: Driver, element: Element) -> bool:
    refs = [live_ref(driver, element)] if element.cell else [part.ref for part in element.walk()]
    return any("focused" in states_of(reply) for reply in driver.access.calls([(ref, atspi.STATE) for ref in refs]))


def _in_front(driver: Driver, element: Element) -> bool:
    front = driver.screen.active()
    return front is not None and front.id == element.window.id


def focus(driver: Driver, element: Element) -> bool:
    """Send the keyboard to an element without clicking, which might set something off. False if it will not go."""
    if not _in_front(driver, element) and not element.in_popup:
        driver.screen.activate(element.window)
        driver.settle()
    if element.role and not _has_focus(driver, element):
        driver.access.call(live_ref(driver, element), atspi.FOCUS)
        driver.drain()
    return not element.role or _has_focus(driver, element)


def replace_text(driver: Driver, anchor: Anchor, text: str) -> None:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if anchor.id is None:
        return _type_at_point(driver, anchor, text)
    node, element = reach(driver, anchor)
    if node.role == "slider" and "disabled" not in node.states:
        if not driver.access.call(element.ref, atspi.put("Value.CurrentValue", float(text))):
            raise Rejected("the slider cannot be set")
        return None
    if "editable" not in node.states or "disabled" in node.states:
        raise Rejected("the target does not take text")
    if "multiline" not in node.states and ("\t" in text or ("\n" in text.removesuffix("\n") and not element.cell)):
        raise Rejected("the target holds one line, and a tab or a line break would send the rest elsewhere")
    if element.cell:
        return _fill_cell(driver, anchor, element, text)
    if element.paragraphs:
        return _fill_paragraphs(driver, anchor, text)
    if element.role and not _has_focus(driver, element):
        driver.input.click(aim(driver, anchor))
        driver.settle()
    if not focus(driver, element):
        raise Failed("the target did not take the keyboard's focus, so nothing was typed")
    if "terminal" in node.states:
        return driver.input.type(text_keysyms(text))
    if len(text) > MAX_KEYS and element.role == "text" and "multiline" in node.states and _set(driver, element, text):
        return None
    if node.value != "":
        press(driver, "Control", "a")
    submits = text.endswith("\n") and "multiline" not in node.states
    _type_over(driver, text.removesuffix("\n") if submits else text)
    if "password" not in node.states and element.role not in ("document-text", "paragraph"):
        undo_autocomplete(driver, element, text.removesuffix("\n") if submits else text)
    if text.startswith("/"):
        reenter_path(driver)
    return press(driver, "Enter") if submits else None


def reenter_path(driver: Driver) -> None:
    """Enter a path again in one piece, if it was typed into Qt's file chooser.

    That selects the current folder when the typing passes its name, and would then open it in place of the file.
    """
    driver.settle()
    tree = driver.read_tree()
    if not tree.focused:
        return
    node, field = tree.elements[tree.focused]
    in_chooser = any(n.kind == FILE_CHOOSER and e.window.id == field.window.id for n, e in tree.elements.values())
    is_gtk = field.gtk4 or field.inside("file-chooser")
    if in_chooser and not is_gtk and node.role == "textbox" and node.value and _set(driver, field, ""):
        _set(driver, field, node.value)


def _type_at_point(driver: Driver, anchor: Anchor, text: str) -> None:
    point = aim(driver, anchor)
    fields = (node for node in driver.read_tree().nodes if "editable" in node.states and "blocked" not in node.states)
    if anchor.role and not any(holds(field.bounds, point) for field in fields):
        return fill_drawn_field(driver, anchor, point, text)
    driver.input.click(point)
    driver.settle()
    tree = driver.read_tree()
    focused = tree.elements[tree.focused][0] if tree.focused else None
    if not focused or focused.role != "textbox" or "terminal" in focused.states:
        # Outside a known field, selecting all and typing over it could do anything, such as delete a folder's files.
        driver.input.type(text_keysyms(text))
    elif holds(focused.bounds, point):
        _replace_focused(driver, anchor_of(focused), text)
    else:
        raise Failed("the click left the keyboard's focus in another field, so nothing was typed")
    return None


def _replace_focused(driver: Driver, field: Anchor, text: str) -> None:
    """Replace the text and read it back here, since the step named no node for the verifier to read."""
    replace_text(driver, field, text)
    driver.settle()
    node, _ = driver.read_tree().elements.get(field.id or "", (None, None))
    if node and not text.endswith("\n") and "password" not in node.states and node.value != text:
        raise Failed(f'the field holds "{(node.value or "")[:200]}"')


def _fill_paragraphs(driver: Driver, anchor: Anchor, text: str) -> None:
    """A text box on a slide or in a drawing. Unless it is being edited, selecting all would select every shape."""
    editor = reach(driver, anchor)[1]
    # The middle of an empty placeholder inserts a chart or a picture, and the rest of a shape only selects it.
    driver.input.click(free_point(driver, editor.paragraphs[0]))
    driver.settle()
    if not _is_edited(driver, anchor):
        press(driver, "F2")
        driver.settle()
    if not _is_edited(driver, anchor):
        raise Failed("the target did not take the keyboard's focus, so nothing was typed")
    press(driver, "Control", "a")
    _type_over(driver, text)


def _is_edited(driver: Driver, anchor: Anchor) -> bool:
    """Whether one of its paragraphs has the caret."""
    paragraphs = find(driver, anchor)[1].paragraphs
    offsets = driver.access.calls([(paragraph.ref, atspi.get("Text.CaretOffset")) for paragraph in paragraphs])
    return any(offset is not None and offset >= 0 for offset in offsets)


def text_of(driver: Driver, element: Element) -> str | None:
    question = atspi.TEXT
    if element.gtk4:  # Its entries answer nothing unless they are told where their text ends.
        question = method("Text.GetText", "ii", 0, driver.access.call(element.ref, atspi.LENGTH) or 0)
    text: str | None = driver.access.call(element.ref, question)
    return text


def _type_over(driver: Driver, text: str) -> None:
    driver.input.type(text_keysyms(text)) if text else press(driver, "Delete")


def _set(driver: Driver, element: Element, text: str) -> bool:
    return bool(driver.access.call(element.ref, method("EditableText.SetTextContents", "s", text)))


def undo_autocomplete(driver: Driver, element: Element, text: str) -> None:
    """Take back what the field has completed, indented or paired of its own accord."""
    for _ in range(3):  # Setting the text may set off the completion again.
        driver.settle()
        found = text_of(driver, element)
        if found in (None, text):
            return
        if found.startswith(text) and driver.access.call(element.ref, method("Text.GetNSelections")):
            press(driver, "Delete")
        elif not _set(driver, element, text):
            return


def _fill_cell(driver: Driver, anchor: Anchor, cell: Element, text: str) -> None:
    # The cursor may stand in a selected range, all of which Delete would clear. A click selects the cell alone.
    if not text or not _has_focus(driver, cell) or driver.read_tree().focused != (cell.node and cell.node.id):
        driver.input.click(aim(driver, anchor))
    if not _has_focus(driver, cell):
        raise Failed(f"{cell.name} did not take the cursor, so nothing was typed. Is it part of a merged cell?")
    if not text:
        return press(driver, "Delete")
    for number, line in enumerate(text.removesuffix("\n").split("\n")):
        if number:
            press(driver, "Control", "Enter")
        driver.input.type(text_keysyms(line))
        if not _in_front(driver, cell):
            break
    else:
        press(driver, "Delete")  # Drops what was completed from the cells above.
        press(driver, "Enter")
    front = driver.screen.active()
    if front and front.id != cell.window.id:
        raise Failed(f'the entry brought up the dialog "{front.title}"')
    ref = live_ref(driver, cell)
    driver.access.call(ref, atspi.FOCUS)
    driver.settle()
    bar = driver.read_tree().labelled(FORMULA_BAR)
    if bar and _has_focus(driver, cell):
        entered = bar.text or ""
        driver.remember_entry(cell, driver.access.call(ref, atspi.TEXT), text if same_entry(text, entered) else entered)
    return None
