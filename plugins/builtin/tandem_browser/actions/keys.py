"""Real key events, and text that goes in at once."""

import asyncio
from collections.abc import Awaitable

from tandem_browser.actions.execution import Execution


def press_character(execution: Execution, character: str) -> Awaitable[object]:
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


async def insert(execution: Execution, text: str, rich: bool) -> None:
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
        await execution.send(asyncio.gather(bulk, press_character(execution, last[-1])))
    elif last:
        await execution.send(press_character(execution, last))


async def type_key_by_key(execution: Execution, text: str) -> None:
    for character in text:
        await execution.send(press_character(execution, character))
