"""Clicking, hovering, dragging and scrolling."""

import asyncio
import contextlib
from typing import Any, Literal

from tandem_browser.actions.execution import Execution
from tandem_browser.document import Document
from tandem_browser.errors import Failed, Refused
from tandem_core.protocol import Anchor

Point = tuple[float, float]
_MODIFIERS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}
_DRAG_START_PIXELS = 8
_DIRECTIONS = ("up", "down", "left", "right", "top", "bottom")


async def aim(execution: Execution, anchor: Anchor | None, press: bool = True, **options: Any) -> Point:
    """A point of the screen that reaches the target. With `press`, the page checks the press when it comes.

    `options` are further fields of the request to `aim` in page/actions/pointer.js.
    """
    if anchor is None:
        raise Failed(f"There is nothing to {execution.action.action_type}.")
    if anchor.id is None:
        facts = execution.tab.top.facts
        if facts and not (0 <= anchor.x < facts["width"] and 0 <= anchor.y < facts["height"]):
            raise Failed(f"The point {anchor.x}, {anchor.y} lies outside the page.")
        await execution.call(execution.tab.top, "begin")
        return anchor.x, anchor.y
    target = execution.find(anchor)
    execution.press_is_guarded = press
    request = {"target": target.for_page, "press": press, "framed": bool(target.document.host), **options}
    point = await execution.call(target.document, "aim", request)
    try:
        return await to_screen(execution, target.document, point, press)
    except Refused:
        if not options.get("scroll", True):
            await _disarm_guards(execution)
            raise
    # A frame cannot see that it is itself off the screen, or under a header. Centre the target and try again.
    point = await execution.call(target.document, "aim", request | {"centre": True})
    try:
        return await to_screen(execution, target.document, point, press)
    except Refused:
        await _disarm_guards(execution)
        raise


async def to_screen(execution: Execution, document: Document, point: dict[str, float], press: bool) -> Point:
    """Carry a point of a document out through the frames around it."""
    while document.host:
        document, number = document.host
        point = await execution.call(document, "throughFrame", {**point, "number": number, "press": press})
    return point["x"], point["y"]


async def _disarm_guards(execution: Execution) -> None:
    for document in execution.documents:
        await execution.call(document, "disarm")


async def press_at(
    execution: Execution, point: Point, button: Literal["left", "right"] = "left", count: int = 1
) -> None:
    keys = [key for key in execution.action.keys if key in _MODIFIERS]
    place = {"x": point[0], "y": point[1], "modifiers": sum(_MODIFIERS[key] for key in set(keys))}
    events: list[dict[str, Any]] = [{"type": "mouseMoved"}]
    for clicks in range(1, count + 1):
        down = {"type": "mousePressed", "buttons": 1 if button == "left" else 2, "force": 0.5}
        events += [event | {"button": button, "clickCount": clicks} for event in (down, {"type": "mouseReleased"})]
    events = [place | event for event in events]
    if not execution.action.hold_seconds:
        await execution.send(_dispatch(execution, events))
        return
    await execution.send(_press_and_hold(execution, events), execution.action.hold_seconds)


async def _dispatch(execution: Execution, events: list[dict[str, Any]]) -> None:
    # Sent together: on its own, a move is held back until the next frame.
    await asyncio.gather(*(execution.tab.session.send("Input.dispatchMouseEvent", event) for event in events))


async def _press_and_hold(execution: Execution, events: list[dict[str, Any]]) -> None:
    *pressing, release = events
    await _dispatch(execution, pressing)
    await asyncio.sleep(execution.action.hold_seconds)
    await _dispatch(execution, [release])


async def click(execution: Execution) -> None:
    kind = execution.action.action_type
    await _rest_on_menu_item(execution)
    point = await aim(execution, execution.action.target)
    if kind == "right_click":
        await press_at(execution, point, button="right")
    else:
        await press_at(execution, point, count=2 if kind == "double_click" else execution.action.clicks)


async def _rest_on_menu_item(execution: Execution) -> None:
    """A menu that opens on hover sets a timer as the pointer enters it. After a quicker click, that opens it again."""
    anchor = execution.action.target
    if not (anchor and anchor.id and anchor.role == "menuitem"):
        return
    states = execution.find(anchor).node.states
    if "collapsed" in states or "expanded" in states:
        return  # The click might close the submenu that the pointer has opened.
    await hover(execution)
    await execution.call(execution.documents[0], "drain")
    execution.sent = False  # The click can still be refused and tried again.


async def hover(execution: Execution) -> None:
    point = await aim(execution, execution.action.target, press=False, enabled=False, hovers=True)
    await execution.send(execution.tab.page.mouse.move(*point))


async def drag(execution: Execution) -> None:
    mouse = execution.tab.page.mouse
    source = execution.action.target
    destination = execution.action.destination
    if not source or not destination:
        raise Failed("A drag needs something to drag and somewhere to drop it.")
    planned_end = await _plan_drop(execution, source, destination)
    x, y = await aim(execution, source, drags=True)
    source_documents = execution.documents
    # A few pixels in the direction of the drag.
    across = destination.x - source.x
    down = destination.y - source.y
    scale = _DRAG_START_PIXELS / max(abs(across), abs(down), _DRAG_START_PIXELS)
    nudge_x = across * scale
    nudge_y = down * scale

    await execution.send(mouse.move(x, y))
    await execution.send(mouse.down())
    try:
        await _require_press_landed(execution, source_documents)
        if execution.action.via:  # A stroke keeps to its points.
            for point in (*execution.action.via, (destination.x, destination.y)):
                await execution.send(mouse.move(*point, steps=4))
            return
        # A drag starts once the pointer has come a few pixels, and that must happen before anything scrolls.
        await execution.send(mouse.move(x + nudge_x, y + nudge_y, steps=2))
        # Some libraries measure the page once the drag has started, and heed the pointer only after that.
        await execution.call(source_documents[0], "frame")
        end_x, end_y = planned_end or await _drop_point(execution)
        await execution.send(mouse.move(end_x, end_y, steps=6))
        # A sortable list ignores the pointer while it animates the rows that were passed on the way.
        await execution.call(execution.documents[0], "drain")
        # And it makes room only once the pointer is past a row's middle. A plain point is taken exactly.
        if destination.id:
            end_x += nudge_x / 3
            end_y += nudge_y / 3
        await execution.send(mouse.move(end_x, end_y, steps=2))
        await execution.call(execution.documents[0], "frame")
    finally:
        await execution.send(mouse.up())


async def _plan_drop(execution: Execution, source: Anchor, destination: Anchor) -> Point | None:
    """Where to drop, if both ends can be in view at once. Later, what is dragged would often cover that place."""
    # Nothing is picked up unless there is somewhere to put it.
    await aim(execution, destination, press=False, enabled=False)
    await aim(execution, source, press=False)
    try:
        point = await aim(execution, destination, press=False, enabled=False, scroll=False)
    except Refused:
        return None
    return await _column_point(execution) or point


async def _require_press_landed(execution: Execution, documents: list[Document]) -> None:
    reasons = [await execution.call(document, "disarm") for document in documents]
    for reason in reasons:
        if reason:
            execution.sent = False  # The page's guard has kept the press from it.
            raise Refused(reason)


async def _column_point(execution: Execution) -> Point | None:
    """Where the destination is the title of a column, a free point in that column."""
    dragged = execution.action.target
    destination = execution.action.destination
    if not (dragged and dragged.id and destination and destination.id):
        return None
    source = execution.find(dragged)
    title = execution.find(destination)
    document = title.document
    if source.document is not document:
        return None
    point = await execution.call(document, "dropPoint", {"source": source.for_page, "target": title.for_page})
    if point is None:
        return None
    return await to_screen(execution, document, point, press=False)


async def _drop_point(execution: Execution) -> Point:
    try:
        point = await aim(execution, execution.action.destination, press=False, enabled=False)
    except Refused as refusal:
        raise Failed(f"The place to drop on {refusal}.") from refusal
    with contextlib.suppress(Refused):
        return await _column_point(execution) or point
    return point


async def scroll(execution: Execution) -> None:
    direction = execution.action.text or "down"
    anchor = execution.action.target
    if direction not in _DIRECTIONS:
        raise Failed(f"Cannot scroll {direction!r}. The directions are {', '.join(_DIRECTIONS)}.")
    request: dict[str, Any] = {"direction": direction}
    document = execution.tab.top
    if anchor and anchor.id:
        target = execution.find(anchor)
        document = target.document
        if target.number in document.children:  # To scroll a frame is to scroll the page in it.
            document = document.children[target.number]
        else:
            request["target"] = target.for_page
        execution.act_in(document)
    elif anchor:
        request["point"] = [anchor.x, anchor.y]
    if await execution.perform(document, "scroll", request) is False:
        execution.message = "It scrolls no further."
