"""Replacing the text of an input, a text area or a rich-text editor."""

import re
from typing import TypedDict

from tandem_browser.actions import keys, pickers, pointer
from tandem_browser.actions.execution import Execution, Target, describe
from tandem_browser.document import Document
from tandem_browser.errors import Failed

MAX_KEY_BY_KEY = 64
"""Up to this length, text that did not arrive whole is typed again one key at a time."""
_MAX_CHIPS = 100
_NUMBER = re.compile(r"(-?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?)?", re.I | re.A)


class Field(TypedDict):
    """The focused element, as `adoptFocusedField` in page/actions/typing.js describes it."""

    editable: bool
    type: str
    filled: bool
    rich: bool
    boxed: bool


async def click_into(execution: Execution) -> None:
    """Click the action's field. Its own placeholder or floating label may take the click."""
    await pointer.press_at(execution, await pointer.aim(execution, execution.action.target, press=False, field=True))
    await execution.settle()


async def fill(execution: Execution, target: Target, text: str) -> None:
    field = await execution.call(target.document, "enterField", target.for_page)
    if field is None:
        await click_into(execution)
        field = await execution.call(target.document, "enterField", target.for_page)
    if field is None:
        advice = 'If it opens a list, write: select "..." in FIELD'
        raise Failed(f"{describe(execution.action.target)} is read-only, even after a click. {advice}")
    await replace_text(execution, target.document, field, text)
    if not text and not field["filled"] and field["type"] in ("text", "search"):
        await _remove_choices(execution, target)


async def _remove_choices(execution: Execution, target: Target) -> None:
    """A drop-down draws its choice, or a chip for each, beside an empty input. Backspace takes them away."""
    if target.node.role == "combobox" and target.node.value:
        await execution.send(execution.tab.page.keyboard.press("Backspace"))
    for _ in range(_MAX_CHIPS):
        if not await execution.call(target.document, "hasChips"):
            return
        await execution.send(execution.tab.page.keyboard.press("Backspace"))


async def replace_text(execution: Execution, document: Document, field: Field, text: str) -> None:
    """For a field that has the focus, and all its text selected."""
    input_type = field["type"]
    if input_type in pickers.FORMS:
        await set_picker(execution, document, input_type, text)
        return
    if input_type == "number":
        text = text.strip()
        if not _NUMBER.fullmatch(text):
            name = describe(execution.action.target)
            raise Failed(f"{name} takes a plain number, such as 1234.5. It was left as it was.")
    text = fit_to_field(text, field)
    if field["filled"] and not text:
        await execution.send(execution.tab.page.keyboard.press("Delete"))
    if field["boxed"]:
        await fill_boxes(execution, document, text)
        return
    if not field["editable"]:
        await keys.type_key_by_key(execution, text)
        return
    await keys.insert(execution, text, rich=field["rich"])
    if input_type:
        await _check_typed_text(execution, document, text, input_type)


async def fill_boxes(execution: Execution, document: Document, code: str) -> None:
    """A code is often written in groups, as in `481 902`. Its boxes have no room for what parts them."""
    for index, character in enumerate(re.sub(r"(?<=\w{3})[ -](?=\w{3})", "", code)):
        if index:
            await execution.call(document, "enterNextBox")
        await execution.send(keys.press_character(execution, character))


def fit_to_field(text: str, field: Field) -> str:
    """Outside a field of several lines, a line break would submit the form."""
    takes_lines = field["editable"] and not field["type"]
    return text if takes_lines else text.strip("\n").replace("\n", " ")


async def set_picker(execution: Execution, document: Document, kind: str, text: str) -> None:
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
    if typed and typed["isRedrawn"]:
        await _type_again_at_once(execution, document, text, typed["held"])
        return
    should_retype = typed and len(text) <= MAX_KEY_BY_KEY and _is_garbled(text, typed["held"], typed["before"])
    if should_retype and await execution.call(document, "reselect"):
        await execution.send(execution.tab.page.keyboard.press("Backspace"))
        for character in text:
            await execution.call(document, "frame")
            await execution.send(keys.press_character(execution, character))
        await execution.settle(read_typed_field=True)
    if kind == "password" and execution.typed_field and execution.typed_field["held"] != text:
        raise Failed(
            f"{describe(execution.action.target)} does not hold what was typed. It may limit or filter its text."
        )


async def _type_again_at_once(execution: Execution, document: Document, text: str, held: str) -> None:
    """A field that is drawn anew at each key loses the focus or the caret, and so the last key. It takes one piece."""
    lost_last_key = held != text and held in (text[:-1], text[-1:] + text[:-1])
    if held and lost_last_key and await execution.call(document, "reselect"):
        await execution.send(execution.tab.session.send("Input.insertText", {"text": text}))
        await execution.settle(read_typed_field=True)
