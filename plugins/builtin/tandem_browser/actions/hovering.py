"""Bringing up a control that shows only under the pointer: a row's button, or an entry of a submenu."""

import contextlib

from tandem_browser.actions import pointer
from tandem_browser.actions.execution import Execution
from tandem_browser.errors import DialogOpened, DocumentReplaced, Failed, Refused
from tandem_browser.window import Window
from tandem_core.context import Context
from tandem_core.protocol import Anchor, GuiAction, Hover

_MAX_MENU_LEVELS = 4


async def bring_up(window: Window, hover: Hover, context: Context) -> None:
    """Nothing is reported. The step looks at the page again, and fails if its target is still not there."""
    anchor = Anchor(0, 0, hover.over) if hover.over else None
    execution = Execution(window, GuiAction("hover", anchor), context, takes_snapshot=False)
    with contextlib.suppress(Refused, Failed, DialogOpened, DocumentReplaced):
        if anchor:
            await _rest_on(execution, anchor)
        await _open_menus_around(execution, hover.label)


async def move_pointer_away(window: Window) -> None:
    """Left where the last episode had it, the pointer would bring up the buttons of whichever row lies there."""
    with contextlib.suppress(DialogOpened):
        await window.await_page(window.tab.page.mouse.move(-1, -1))


async def _rest_on(execution: Execution, anchor: Anchor) -> None:
    """What the pointer leaves may fold up and shift the row, so the pointer follows it once."""
    last_point = None
    for _ in range(2):
        point = await pointer.aim(execution, anchor, press=False, enabled=False, hovers=True)
        if point == last_point:
            return
        last_point = point
        await execution.send(execution.tab.page.mouse.move(*point))
        await _let_it_appear(execution)


async def _open_menus_around(execution: Execution, label: str) -> None:
    document = execution.documents[0]
    last_point = None
    for _ in range(_MAX_MENU_LEVELS):
        point = await execution.call(document, "hoverPoint", label)
        if point is None or point == last_point:
            return
        last_point = point
        x, y = await pointer.to_screen(execution, document, point, press=False)
        await execution.send(execution.tab.page.mouse.move(x, y))
        await _let_it_appear(execution)


async def _let_it_appear(execution: Execution) -> None:
    await execution.settle()
    await execution.call(execution.documents[0], "frame")  # What fades in is still transparent in its first frame.
