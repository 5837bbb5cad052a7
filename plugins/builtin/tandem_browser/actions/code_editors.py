"""Code editors, which get their text as a paste."""

from tandem_browser.actions.execution import Execution, Target, describe
from tandem_browser.document import Document
from tandem_browser.errors import Failed

_MAX_UNDOS = 2  # One for a paste, and one for the editor's reformatting of it.


async def replace(execution: Execution, target: Target, text: str) -> None:
    await execution.call(target.document, "enterCode", target.for_page)
    await execution.send(execution.tab.page.keyboard.press("ControlOrMeta+a"))
    if text:
        await paste(execution, target.document, text, replaces=True)
    else:
        await execution.send(execution.tab.page.keyboard.press("Delete"))


async def paste(execution: Execution, document: Document, text: str, replaces: bool) -> None:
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
