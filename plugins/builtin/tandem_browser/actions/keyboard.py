"""Typing, choosing from a list and pressing keys. Each kind of field has a module that knows how to fill it."""

import re

from playwright.async_api import Error

from tandem_browser.actions import (
    calendars,
    cells,
    code_editors,
    date_fields,
    keys,
    pickers,
    pointer,
    sliders,
    text_fields,
)
from tandem_browser.actions.execution import Execution, Target
from tandem_browser.actions.text_fields import MAX_KEY_BY_KEY
from tandem_browser.document import Document
from tandem_browser.errors import Failed


async def _find_uncovered(execution: Execution) -> Target:
    """The page checks that a field is not covered, but a frame cannot see what lies over the frame."""
    target = execution.find(execution.action.target)
    if target.document.host:
        await pointer.aim(execution, execution.action.target, press=False, field=True)
    return target


def _focused_document(execution: Execution) -> Document:
    document = execution.tab.top.focused_document
    execution.act_in(document)
    return document


async def type_text(execution: Execution) -> None:
    """Text for a named field replaces what that holds. Other text goes in at the caret."""
    anchor = execution.action.target
    text = re.sub(r"\r\n?", "\n", execution.action.text or "")
    if anchor and anchor.id:
        await _type_into_field(execution, text)
    else:
        await _type_at_caret(execution, text)


async def _type_into_field(execution: Execution, text: str) -> None:
    target = await _find_uncovered(execution)
    node = target.node
    if node.kind == "code":
        await code_editors.replace(execution, target, text)
    elif sliders.needs_gestures(node, text):
        await sliders.set_value(execution, target, text)
    elif node.role in ("cell", "gridcell"):
        await cells.edit(execution, target, text)
    elif date_fields.may_take(node, text):
        await date_fields.fill(execution, target, text)
    else:
        await text_fields.fill(execution, target, text)


async def _type_at_caret(execution: Execution, text: str) -> None:
    point = execution.action.target
    if point:
        await pointer.press_at(execution, await pointer.aim(execution, point))
        await execution.window.observe()
    document = _focused_document(execution)
    field = await execution.call(document, "enterCaret", document.token)
    focused = document.focused_node
    if focused and focused.kind == "code" and ("\n" in text or len(text) > MAX_KEY_BY_KEY):
        await code_editors.paste(execution, document, text, replaces=False)
        return
    if field["type"] in pickers.FORMS:
        await text_fields.set_picker(execution, document, field["type"], text)
        return
    text = text_fields.fit_to_field(text, field)
    # The caret may be in the hidden field of a terminal or a game, which listens for keys and keeps no text.
    is_short_and_plain = not field["rich"] and len(text) <= MAX_KEY_BY_KEY and text.isprintable()
    if field["boxed"]:
        await text_fields.fill_boxes(execution, document, text)
    elif is_short_and_plain or not field["editable"]:
        await keys.type_key_by_key(execution, text)
    else:
        await keys.insert(execution, text, rich=field["rich"])


async def select(execution: Execution) -> None:
    target = await _find_uncovered(execution)
    if calendars.is_day(target.node):
        await calendars.choose(execution, target.document, execution.action.text or "")
        return
    await execution.perform(target.document, "choose", {"target": target.for_page, "text": execution.action.text})


async def press(execution: Execution) -> None:
    anchor = execution.action.target
    chord = list(execution.action.keys)
    if not chord:
        raise Failed("There is no key to press.")
    if anchor and anchor.id:
        target = await _find_uncovered(execution)
        in_field = await execution.call(target.document, "focusOn", target.for_page)
    else:
        in_field = await execution.call(_focused_document(execution), "focusOn")
    if len(chord) == 1 and len(chord[0]) == 1:
        await execution.send(keys.press_character(execution, chord[0]))
        return
    if len(chord[-1]) == 1 and chord[-1].isalpha():  # As on a keyboard, only Shift makes a capital.
        chord[-1] = chord[-1].upper() if "Shift" in chord else chord[-1].lower()
    keyboard = execution.tab.page.keyboard
    try:
        await execution.send(keyboard.press("+".join(chord)))
    except Error as error:
        if "Unknown key" not in str(error):
            raise
        for modifier in chord[:-1]:
            await keyboard.up(modifier)
        raise Failed(f"The browser has no key {chord[-1]!r}.") from error
    # The browser scrolls, and tells the page of it, with the next frame.
    if chord[-1] in ("PageDown", "PageUp") or (chord[-1] in ("Home", "End", " ") and not in_field):
        await execution.call(execution.documents[0], "frame")
