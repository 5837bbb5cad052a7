"""Editing a grid's cell: open its editor, replace the text and commit it."""

from tandem_browser.actions import pointer, text_fields
from tandem_browser.actions.execution import Execution, Target
from tandem_browser.errors import Failed


async def edit(execution: Execution, target: Target, text: str) -> None:
    document = target.document
    field = await _open_editor(execution, target)
    if field is None:
        advice = 'If it offers a list, write: select "..." in COLUMN in the row of ...'
        raise Failed(f"The cell opens no text field at a click, a double click or F2. {advice}")
    await text_fields.replace_text(execution, document, field, text)
    if not await execution.send(document.call("leaveCellEditor")):
        await execution.send(execution.tab.page.keyboard.press("Enter"))
    await execution.settle()


async def _open_editor(execution: Execution, target: Target) -> text_fields.Field | None:
    async def editor() -> text_fields.Field | None:
        await execution.settle()
        field: text_fields.Field | None = await execution.call(target.document, "enterCellEditor")
        return field

    point = await pointer.aim(execution, execution.action.target)
    await execution.call(target.document, "noteCell", target.number)
    await pointer.press_at(execution, point)
    field = await editor()
    if field is None and await execution.call(target.document, "isCellInPlace"):
        await pointer.press_at(execution, point, count=2)
        field = await editor()
    if field is None and await execution.call(target.document, "isCellInPlace"):
        await execution.send(execution.tab.page.keyboard.press("F2"))
        field = await editor()
    return field
