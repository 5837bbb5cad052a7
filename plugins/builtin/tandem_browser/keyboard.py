"""Typing, choosing from a list and pressing keys."""

import asyncio
import re
from collections.abc import Awaitable

from playwright.async_api import Error

from tandem_browser import pickers, pointer
from tandem_browser.act import Act, Target, call_it
from tandem_browser.document import Document
from tandem_browser.errors import Failed

_NUMBER = re.compile(r"(-?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?)?", re.I | re.A)
_KEY_BY_KEY = 64  # Up to this length, text that did not arrive whole is typed again one key at a time.

_UNDOS = 2  # One for a paste, and one for the editor's reformatting of it.


async def _reach(act: Act) -> Target:
    """The page checks that a field is not covered, but a frame cannot see what lies over the frame."""
    target = act.find(act.action.target)
    if target.document.host:
        await pointer.aim(act, act.action.target, press=False, field=True)
    return target


def _focused_document(act: Act) -> Document:
    act.involve(document := act.tab.top.focused)
    return document


def _strike(act: Act, character: str) -> Awaitable[object]:
    keyboard = act.tab.page.keyboard
    if not character.isprintable():
        return keyboard.insert_text(character)
    if character.isascii() and not character.isalnum():
        return keyboard.press(character)  # Playwright knows where these lie on a US keyboard.
    key: dict[str, object] = {"key": character}
    if character.isascii():
        code = ("Digit" if character.isdigit() else "Key") + character.upper()
        key |= {"code": code, "windowsVirtualKeyCode": ord(character.upper())}
    return _key(act, key, text=character)


def _key(act: Act, key: dict[str, object], **down: object) -> Awaitable[object]:
    events = ({"type": "keyDown" if "text" in down else "rawKeyDown", **down}, {"type": "keyUp"})
    return asyncio.gather(*(act.tab.session.send("Input.dispatchKeyEvent", key | event) for event in events))


async def _insert(act: Act, text: str, rich: bool) -> None:
    """All but the last character go in at once. The last is a real key, which is what suggestions listen for."""
    # In rich text the browser loses spaces, and the caret, in a piece that has several lines.
    *lines, last = text.split("\n") if rich else [text]
    for line in lines:
        if line:
            await act.send(act.tab.session.send("Input.insertText", {"text": line}))
        # An editing command and not Enter, which in a chat would send the message.
        await act.send(_key(act, {"key": "Unidentified"}, commands=["insertParagraph"]))
    if last[:-1]:
        bulk = asyncio.ensure_future(act.tab.session.send("Input.insertText", {"text": last[:-1]}))
        await act.send(asyncio.gather(bulk, _strike(act, last[-1])))
    elif last:
        await act.send(_strike(act, last))


async def type_text(act: Act) -> None:
    anchor, text = act.action.target, re.sub(r"\r\n?", "\n", act.action.text or "")
    replaces = bool(anchor and anchor.id)
    if replaces:
        target = await _reach(act)
        document = target.document
        if target.node.kind == "code":
            await _replace_code(act, target, text)
            return
        caret = await act.call(document, "enterField", target.for_page)
    else:
        if anchor:
            await pointer.press_at(act, await pointer.aim(act, anchor))
            await act.window.look()
        document = _focused_document(act)
        caret = await act.call(document, "enterCaret", document.facts.get("token"))
        focused = document.rows.get(document.facts.get("focused", 0))
        if focused and focused.kind == "code" and ("\n" in text or len(text) > _KEY_BY_KEY):
            await _paste_code(act, document, text, replaces=False)
            return
    kind = caret["type"]
    if kind in pickers.FORMS:
        await _set_picker(act, document, kind, text)
        return
    if kind == "number" and replaces and not _NUMBER.fullmatch(text := text.strip()):
        raise Failed(f"{call_it(anchor)} takes a plain number, such as 1234.5. It was left as it was.")
    if kind or not caret["editable"]:  # Enter would submit the form.
        text = text.strip("\n").replace("\n", " ")
    if replaces and caret["filled"] and not text:
        await act.send(act.tab.page.keyboard.press("Delete"))
    # The caret may be in the hidden field of a terminal or a game, which listens for keys and keeps no text.
    as_keys = not replaces and not caret["rich"] and len(text) <= _KEY_BY_KEY and text.isprintable()
    if as_keys or not caret["editable"] or caret["boxed"]:
        for character in text:
            await act.send(_strike(act, character))
        return
    await _insert(act, text, rich=caret["rich"])
    if replaces and kind:
        await _confirm(act, document, text, kind)


async def _replace_code(act: Act, target: Target, text: str) -> None:
    await act.call(target.document, "enterCode", target.for_page)
    await act.send(act.tab.page.keyboard.press("ControlOrMeta+a"))
    if text:
        await _paste_code(act, target.document, text, replaces=True)
    else:
        await act.send(act.tab.page.keyboard.press("Delete"))


async def _paste_code(act: Act, document: Document, text: str, replaces: bool) -> None:
    """A code editor indents and completes what is typed, but takes a paste as it is. If it does not, that is undone."""
    await act.send(document.call("pasteCode", text))
    await act.settle()
    code = await act.call(document, "pastedCode")
    before, after = code["before"], code["after"]
    if after is None or after == text or (not replaces and after != before and text in after):
        return
    name = call_it(act.action.target) if replaces else "The editor"
    for _ in range(_UNDOS):
        if after != before:
            await act.send(act.tab.page.keyboard.press("ControlOrMeta+z"))
            after = (await act.call(document, "pastedCode"))["after"]
    outcome = "It was left as it was" if after == before else "That could not be undone"
    raise Failed(f"{name} did not take the text as it was written. {outcome}.")


async def _set_picker(act: Act, document: Document, kind: str, text: str) -> None:
    name, values = call_it(act.action.target), pickers.readings(kind, text)
    if len(values) > 1:
        raise Failed(f"{name} takes a date that cannot be misread. Write {' or '.join(values)}.")
    outcome = await act.send(document.call("setPicker", values[0]))
    if not outcome["fits"]:
        raise Failed(f"{name} takes {pickers.FORMS[kind].format(**outcome)}. It was left as it was.")
    if not outcome["kept"]:
        raise Failed(f"{name} did not keep the value {values[0]}.")


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()


def _garbled(text: str, held: str, before: str | None) -> bool:
    """Whether an input mask dropped the text that came at once, or put the last key in the wrong place.

    A field that took the text and then used it up, as one does that submits a complete code, did neither.
    """
    dropped = before is not None and _bare(text[:-1]) not in _bare(before)
    return _bare(held) != _bare(text) and (dropped or sorted(_bare(held)) == sorted(_bare(text)))


async def _confirm(act: Act, document: Document, text: str, kind: str) -> None:
    await act.settle(reading=True)
    if act.typed and len(text) <= _KEY_BY_KEY and _garbled(text, **act.typed) and await act.call(document, "reselect"):
        await act.send(act.tab.page.keyboard.press("Backspace"))
        for character in text:
            await act.call(document, "frame")
            await act.send(_strike(act, character))
        await act.settle(reading=True)
    if kind == "password" and act.typed and act.typed["held"] != text:
        raise Failed(f"{call_it(act.action.target)} does not hold what was typed. It may limit or filter its text.")


async def select(act: Act) -> None:
    target = await _reach(act)
    await act.perform(target.document, "choose", {"target": target.for_page, "text": act.action.text})


async def press(act: Act) -> None:
    anchor, keys = act.action.target, list(act.action.keys)
    if not keys:
        raise Failed("There is no key to press.")
    if anchor and anchor.id:
        target = await _reach(act)
        in_field = await act.call(target.document, "focusOn", target.for_page)
    else:
        in_field = await act.call(_focused_document(act), "focusOn")
    if len(keys) == 1 and len(keys[0]) == 1:
        await act.send(_strike(act, keys[0]))
        return
    if len(keys[-1]) == 1 and keys[-1].isalpha():  # As on a keyboard, only Shift makes a capital.
        keys[-1] = keys[-1].upper() if "Shift" in keys else keys[-1].lower()
    keyboard = act.tab.page.keyboard
    try:
        await act.send(keyboard.press("+".join(keys)))
    except Error as error:
        if "Unknown key" not in str(error):
            raise
        for modifier in keys[:-1]:
            await keyboard.up(modifier)
        raise Failed(f"The browser has no key {keys[-1]!r}.") from error
    # The browser scrolls, and tells the page of it, with the next frame.
    if keys[-1] in ("PageDown", "PageUp") or (keys[-1] in ("Home", "End", " ") and not in_field):
        await act.call(act.documents[0], "frame")
