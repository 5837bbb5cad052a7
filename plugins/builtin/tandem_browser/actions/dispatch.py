"""Handing an action to the code for its kind, or to the dialog that is in its way."""

from collections.abc import Awaitable, Callable

from playwright.async_api import Error

from tandem_browser.actions import files, keyboard, navigation, pointer, saving
from tandem_browser.actions.execution import Execution
from tandem_browser.errors import DialogOpened, DocumentReplaced, Refused, Rejected

_HANDLERS: dict[str, Callable[[Execution], Awaitable[None]]] = {
    "click": pointer.click,
    "double_click": pointer.click,
    "right_click": pointer.click,
    "hover": pointer.hover,
    "drag": pointer.drag,
    "scroll": pointer.scroll,
    "type": keyboard.type_text,
    "select": keyboard.select,
    "press": keyboard.press,
    "upload": files.upload,
    "download": files.download,
    "open": navigation.open_address,
    "back": navigation.go_back_or_forward,
    "forward": navigation.go_back_or_forward,
    "reload": navigation.reload,
    "switch_tab": navigation.switch_tab,
    "close_tab": navigation.close_tab,
    "save": saving.save,
}


async def carry_out(execution: Execution) -> None:
    """Return once the action has settled, or has opened a dialog."""
    try:
        await _carry_out(execution)
    except DialogOpened:
        if not execution.sent:
            raise Rejected("A dialog opened before the action could be carried out.") from None


async def _carry_out(execution: Execution) -> None:
    window = execution.window
    if window.dialog:
        accepts = window.dialog.decide(execution.action)
        if accepts is None:
            return
        execution.sent = True
        await window.answer(accepts)
    else:
        try:
            await _HANDLERS[execution.action.action_type](execution)
        except (DocumentReplaced, Error) as error:
            # A click may close its own tab, and typing may load another page.
            if window.closed or not (isinstance(error, DocumentReplaced) or execution.tab.page.is_closed()):
                raise
            if not execution.sent:
                raise Refused("is no longer on the page") from None
    if not execution.settled:
        await execution.settle()
