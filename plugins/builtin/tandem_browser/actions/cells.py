"""Editing a grid's cell: open its editor, replace the text and commit it."""

from tandem_browser.actions import pointer, text_fields
from tandem_browser.actions.execution import Execution, Target
from tandem_browser.errors import Failed


async def edit(execution: Execution, target: Target, text: str) -> None:
    document = target.document
    open_editor = _open_drawn_editor if target.node.kind == "drawn" else _open_editor
    field = await open_editor(execution, target)
    if field is None:
        advice = 'If it offers a list, write: select "..." in COLUMN in the row of ...'
        raise Failed(f"The cell opens no text field at a click, a double click or F2. {advice}")
    await text_fields.replace_text(execution, document, field, text)
    if not await execution.send(document.call("leaveCellEditor")):
        await execution.send(execution.tab.page.keyboard.press("Enter"))
    await execution.settle()


async def _opened_editor(execution: Execution, target: Target) -> text_fields.Field | None:
    await execution.settle()
    field: text_fields.Field | None = await execution.call(target.document, "enterCellEditor")
    return field


async def _open_drawn_editor(execution: Execution, target: Target) -> text_fields.Field | None:
    """Where a cell lies on its canvas is not known, so it is opened by the keyboard."""
    if "readonly" in target.node.states or target.node.name in ("true", "false"):  # Enter would flip a checkbox.
        raise Failed("The cell takes no text.")
    await execution.send(target.document.call("enterCanvasOfCell", target.for_page))
    await execution.settle()
    await execution.send(target.document.call("focusDrawnCell"))
    await execution.settle()
    if not await execution.call(target.document, "isCellSelected"):
        raise Failed("The cell is drawn on a canvas, and cannot be selected.")
    await execution.send(execution.tab.page.keyboard.press("Enter"))
    return await _opened_editor(execution, target)


async def _open_editor(execution: Execution, target: Target) -> text_fields.Field | None:
    point = await pointer.aim(execution, execution.action.target)
    await execution.call(target.document, "noteCell", target.number)
    await pointer.press_at(execution, point)
    field = await _opened_editor(execution, target)
    if field is None and await execution.call(target.document, "isCellInPlace"):
        await pointer.press_at(execution, point, count=2)
        field = await _opened_editor(execution, target)
    if field is None and await execution.call(target.document, "isCellInPlace"):
        await execution.send(execution.tab.page.keyboard.press("F2"))
        field = await _opened_editor(execution, target)
    return field
