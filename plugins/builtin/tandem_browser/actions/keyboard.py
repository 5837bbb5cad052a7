"""Typing, choosing from a list and pressing keys."""

import asyncio
import re
from collections.abc import Awaitable
from typing import TypedDict

from playwright.async_api import Error

from tandem_browser.actions import pickers, pointer
from tandem_browser.actions.execution import Execution, Target, describe
from tandem_browser.document import Document
from tandem_browser.errors import Failed

_NUMBER = re.compile(r"(-?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?)?", re.I | re.A)
_MAX_KEY_BY_KEY = 64  # Up to this length, text that did not arrive whole is typed again one key at a time.
_MAX_UNDOS = 2  # One for a paste, and one for the editor's reformatting of it.


class Field(TypedDict):
    """The focused element, as `adoptFocusedField` in page/actions/typing.js describes it."""

    editable: bool
    type: str
    filled: bool
    rich: bool
    boxed: bool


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


def _press_character(execution: Execution, character: str) -> Awaitable[object]:
    keyboard = execution.tab.page.keyboard
    if not character.isprintable():
        return keyboard.insert_text(character)
    if character.isascii() and not character.isalnum():
        return keyboard.press(character)  # Playwright knows where these lie on a US keyboard.
    key: dict[str, object] = {"key": character}
    if character.isascii():
        code = ("Digit" if character.isdigit() else "Key") + character.upper()
        key |= {"code": code, "windowsVirtualKeyCode": ord(character.upper())}
    return _dispatch_key(execution, key, text=character)


def _dispatch_key(execution: Execution, key: dict[str, object], **down: object) -> Awaitable[object]:
    down_type = "keyDown" if "text" in down else "rawKeyDown"
    events = ({"type": down_type, **down}, {"type": "keyUp"})
    return asyncio.gather(*(execution.tab.session.send("Input.dispatchKeyEvent", key | event) for event in events))


async def _insert(execution: Execution, text: str, rich: bool) -> None:
    """All but the last character go in at once. The last is a real key, which is what suggestions listen for."""
    # In rich text the browser loses spaces, and the caret, in a piece that has several lines.
    *lines, last = text.split("\n") if rich else [text]
    for line in lines:
        if line:
            await execution.send(execution.tab.session.send("Input.insertText", {"text": line}))
        # An editing command and not Enter, which in a chat would send the message.
        await execution.send(_dispatch_key(execution, {"key": "Unidentified"}, commands=["insertParagraph"]))
    if last[:-1]:
        bulk = asyncio.ensure_future(execution.tab.session.send("Input.insertText", {"text": last[:-1]}))
        await execution.send(asyncio.gather(bulk, _press_character(execution, last[-1])))
    elif last:
        await execution.send(_press_character(execution, last))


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
    if target.node.kind == "code":
        await _replace_code(execution, target, text)
        return
    field = await execution.call(target.document, "enterField", target.for_page)
    input_type = field["type"]
    if input_type in pickers.FORMS:
        await _set_picker(execution, target.document, input_type, text)
        return
    if input_type == "number":
        text = text.strip()
        if not _NUMBER.fullmatch(text):
            name = describe(execution.action.target)
            raise Failed(f"{name} takes a plain number, such as 1234.5. It was left as it was.")
    text = _fit_to_field(text, field)
    if field["filled"] and not text:
        await execution.send(execution.tab.page.keyboard.press("Delete"))
    if _needs_keys(field):
        await _type_key_by_key(execution, text)
        return
    await _insert(execution, text, rich=field["rich"])
    if input_type:
        await _check_typed_text(execution, target.document, text, input_type)


async def _type_at_caret(execution: Execution, text: str) -> None:
    point = execution.action.target
    if point:
        await pointer.press_at(execution, await pointer.aim(execution, point))
        await execution.window.observe()
    document = _focused_document(execution)
    field = await execution.call(document, "enterCaret", document.token)
    focused = document.focused_node
    if focused and focused.kind == "code" and ("\n" in text or len(text) > _MAX_KEY_BY_KEY):
        await _paste_code(execution, document, text, replaces=False)
        return
    if field["type"] in pickers.FORMS:
        await _set_picker(execution, document, field["type"], text)
        return
    text = _fit_to_field(text, field)
    # The caret may be in the hidden field of a terminal or a game, which listens for keys and keeps no text.
    is_short_and_plain = not field["rich"] and len(text) <= _MAX_KEY_BY_KEY and text.isprintable()
    if is_short_and_plain or _needs_keys(field):
        await _type_key_by_key(execution, text)
    else:
        await _insert(execution, text, rich=field["rich"])


def _fit_to_field(text: str, field: Field) -> str:
    """Outside a field of several lines, a line break would submit the form."""
    takes_lines = field["editable"] and not field["type"]
    return text if takes_lines else text.strip("\n").replace("\n", " ")


def _needs_keys(field: Field) -> bool:
    return not field["editable"] or field["boxed"]


async def _type_key_by_key(execution: Execution, text: str) -> None:
    for character in text:
        await execution.send(_press_character(execution, character))


async def _replace_code(execution: Execution, target: Target, text: str) -> None:
    await execution.call(target.document, "enterCode", target.for_page)
    await execution.send(execution.tab.page.keyboard.press("ControlOrMeta+a"))
    if text:
        await _paste_code(execution, target.document, text, replaces=True)
    else:
        await execution.send(execution.tab.page.keyboard.press("Delete"))


async def _paste_code(execution: Execution, document: Document, text: str, replaces: bool) -> None:
    """A code editor indents and completes what is typed, but takes a paste as it is. If it does not, that is undone."""
    await execution.send(document.call("pasteCode", text))
    await execution.settle()
    code = await execution.call(document, "pastedCode")
    before = code["before"]
    after = code["after"]
    if after is None or after == text:
        return
    if not replaces and after != before and text in after:
        return
    name = describe(execution.action.target) if replaces else "The editor"
    for _ in range(_MAX_UNDOS):
        if after != before:
            await execution.send(execution.tab.page.keyboard.press("ControlOrMeta+z"))
            after = (await execution.call(document, "pastedCode"))["after"]
    outcome = "It was left as it was" if after == before else "That could not be undone"
    raise Failed(f"{name} did not take the text as it was written. {outcome}.")


async def _set_picker(execution: Execution, document: Document, kind: str, text: str) -> None:
    name = describe(execution.action.target)
    values = pickers.readings(kind, text)
    if len(values) > 1:
        raise Failed(f"{name} takes a date that cannot be misread. Write {' or '.join(values)}.")
    outcome = await execution.send(document.call("setPicker", values[0]))
    if not outcome["fits"]:
        raise Failed(f"{name} takes {pickers.FORMS[kind].format(**outcome)}. It was left as it was.")
    if not outcome["kept"]:
        raise Failed(f"{name} did not keep the value {values[0]}.")


def _letters_and_digits(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()


def _is_garbled(text: str, held: str, before: str | None) -> bool:
    """Whether an input mask dropped the text that came at once, or put the last key in the wrong place.

    A field that took the text and then used it up, as one does that submits a complete code, did neither.
    """
    wanted = _letters_and_digits(text)
    got = _letters_and_digits(held)
    if got == wanted:
        return False
    was_dropped = before is not None and _letters_and_digits(text[:-1]) not in _letters_and_digits(before)
    is_shuffled = sorted(got) == sorted(wanted)
    return was_dropped or is_shuffled


async def _check_typed_text(execution: Execution, document: Document, text: str, kind: str) -> None:
    """Type a garbled text again, key by key. Only here can a password be compared, since the view masks it."""
    await execution.settle(read_typed_field=True)
    typed = execution.typed_field
    should_retype = typed and len(text) <= _MAX_KEY_BY_KEY and _is_garbled(text, typed["held"], typed["before"])
    if should_retype and await execution.call(document, "reselect"):
        await execution.send(execution.tab.page.keyboard.press("Backspace"))
        for character in text:
            await execution.call(document, "frame")
            await execution.send(_press_character(execution, character))
        await execution.settle(read_typed_field=True)
    if kind == "password" and execution.typed_field and execution.typed_field["held"] != text:
        raise Failed(
            f"{describe(execution.action.target)} does not hold what was typed. It may limit or filter its text."
        )


async def select(execution: Execution) -> None:
    target = await _find_uncovered(execution)
    await execution.perform(target.document, "choose", {"target": target.for_page, "text": execution.action.text})


async def press(execution: Execution) -> None:
    anchor = execution.action.target
    keys = list(execution.action.keys)
    if not keys:
        raise Failed("There is no key to press.")
    if anchor and anchor.id:
        target = await _find_uncovered(execution)
        in_field = await execution.call(target.document, "focusOn", target.for_page)
    else:
        in_field = await execution.call(_focused_document(execution), "focusOn")
    if len(keys) == 1 and len(keys[0]) == 1:
        await execution.send(_press_character(execution, keys[0]))
        return
    if len(keys[-1]) == 1 and keys[-1].isalpha():  # As on a keyboard, only Shift makes a capital.
        keys[-1] = keys[-1].upper() if "Shift" in keys else keys[-1].lower()
    keyboard = execution.tab.page.keyboard
    try:
        await execution.send(keyboard.press("+".join(keys)))
    except Error as error:
        if "Unknown key" not in str(error):
            raise
        for modifier in keys[:-1]:
            await keyboard.up(modifier)
        raise Failed(f"The browser has no key {keys[-1]!r}.") from error
    # The browser scrolls, and tells the page of it, with the next frame.
    if keys[-1] in ("PageDown", "PageUp") or (keys[-1] in ("Home", "End", " ") and not in_field):
        await execution.call(execution.documents[0], "frame")
