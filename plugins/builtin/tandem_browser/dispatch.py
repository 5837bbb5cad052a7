"""Handing an action to the code for its kind, or to the dialog that is in its way."""

from collections.abc import Awaitable, Callable

from playwright.async_api import Error

from tandem_browser import files, keyboard, navigation, pointer
from tandem_browser.act import Act
from tandem_browser.errors import Interrupted, Refused, Rejected, Replaced

_HANDLERS: dict[str, Callable[[Act], Awaitable[None]]] = {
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
    "back": navigation.traverse,
    "forward": navigation.traverse,
    "reload": navigation.reload,
    "switch_tab": navigation.switch_tab,
    "close_tab": navigation.close_tab,
}


async def carry_out(act: Act) -> None:
    """Return once it has settled, or has opened a dialog."""
    try:
        await _carry_out(act)
    except Interrupted:
        if not act.sent:
            raise Rejected("A dialog opened before the action could be carried out.") from None


async def _carry_out(act: Act) -> None:
    window = act.window
    if window.dialog:
        accepts = window.dialog.decide(act.action)
        if accepts is None:
            return
        act.sent = True
        await window.answer(accepts)
    else:
        try:
            await _HANDLERS[act.action.action_type](act)
        except (Replaced, Error) as error:
            # A click may close its own tab, and typing may load another page.
            if window.closed or not (isinstance(error, Replaced) or act.tab.page.is_closed()):
                raise
            if not act.sent:
                raise Refused("is no longer on the page") from None
    if not act.settled:
        await act.settle()
