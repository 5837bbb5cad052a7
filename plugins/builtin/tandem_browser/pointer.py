"""Clicking, hovering, dragging and scrolling."""

import asyncio
import contextlib
from typing import Any, Literal

from tandem_browser.act import Act
from tandem_browser.document import Document
from tandem_browser.errors import Failed, Refused
from tandem_core.protocol import Anchor

Point = tuple[float, float]
_MODIFIERS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}
_DIRECTIONS = ("up", "down", "left", "right", "top", "bottom")


async def aim(act: Act, anchor: Anchor | None, press: bool = True, **options: Any) -> Point:
    """A point of the screen that reaches the target. With `press`, the page checks the press when it comes."""
    if anchor is None:
        raise Failed(f"There is nothing to {act.action.action_type}.")
    if anchor.id is None:
        view = act.tab.top.facts
        if view and not (0 <= anchor.x < view["width"] and 0 <= anchor.y < view["height"]):
            raise Failed(f"The point {anchor.x}, {anchor.y} lies outside the page.")
        await act.call(act.tab.top, "begin")
        return anchor.x, anchor.y
    target = act.find(anchor)
    act.guarded = press
    request = {"target": target.for_page, "press": press, "framed": bool(target.document.host), **options}
    for centre in (False, True):
        point = await act.call(target.document, "aim", request | {"centre": centre})
        try:
            place = await _on_screen(act, target.document, point, press)
        except Refused:
            # A frame cannot see that it is itself off the screen, or under a header.
            if centre or not options.get("scroll", True):
                await _stand_down(act)
                raise
        else:
            break
    return place


async def _on_screen(act: Act, document: Document, point: dict[str, float], press: bool) -> Point:
    """Carry a point of a document out through the frames around it."""
    while document.host:
        document, number = document.host
        point = await act.call(document, "throughFrame", {**point, "number": number, "press": press})
    return point["x"], point["y"]


async def _stand_down(act: Act) -> None:
    for document in act.documents:
        await act.call(document, "disarm")


async def press_at(act: Act, point: Point, button: Literal["left", "right"] = "left", count: int = 1) -> None:
    keys = [key for key in act.action.keys if key in _MODIFIERS]
    place = {"x": point[0], "y": point[1], "modifiers": sum(_MODIFIERS[key] for key in set(keys))}
    events: list[dict[str, Any]] = [{"type": "mouseMoved"}]
    for clicks in range(1, count + 1):
        down = {"type": "mousePressed", "buttons": 1 if button == "left" else 2, "force": 0.5}
        events += [event | {"button": button, "clickCount": clicks} for event in (down, {"type": "mouseReleased"})]
    events = [place | event for event in events]
    if not act.action.hold_seconds:
        await act.send(_dispatch(act, events))
        return
    await act.send(_press_and_hold(act, events), act.action.hold_seconds)


async def _dispatch(act: Act, events: list[dict[str, Any]]) -> None:
    # Sent together: on its own, a move is held back until the next frame.
    await asyncio.gather(*(act.tab.session.send("Input.dispatchMouseEvent", event) for event in events))


async def _press_and_hold(act: Act, events: list[dict[str, Any]]) -> None:
    *pressing, release = events
    await _dispatch(act, pressing)
    await asyncio.sleep(act.action.hold_seconds)
    await _dispatch(act, [release])


async def click(act: Act) -> None:
    kind = act.action.action_type
    point = await aim(act, act.action.target)
    await press_at(act, point, "right" if kind == "right_click" else "left", 2 if kind == "double_click" else 1)


async def hover(act: Act) -> None:
    point = await aim(act, act.action.target, press=False, enabled=False)
    await act.send(act.tab.page.mouse.move(*point))


async def drag(act: Act) -> None:
    mouse, action = act.tab.page.mouse, act.action
    # Nothing is picked up unless there is somewhere to put it.
    if not action.target or not action.destination:
        raise Failed("A drag needs something to drag and somewhere to drop it.")
    await aim(act, action.destination, press=False, enabled=False)
    await aim(act, action.target, press=False)
    # What is dragged often covers the place to drop it, so that is found beforehand if both are in view.
    planned = None
    with contextlib.suppress(Refused):
        planned = await aim(act, action.destination, press=False, enabled=False, scroll=False)
    in_column = await _column_point(act) if planned else None
    x, y = await aim(act, action.target, drags=True)
    source = act.documents
    await act.send(mouse.move(x, y))
    await act.send(mouse.down())
    try:
        missed = [await act.call(document, "disarm") for document in source]
        if any(missed):
            act.sent = False
            raise Refused(next(filter(None, missed)))
        # A drag starts once the pointer has come a few pixels, and that must happen before anything scrolls.
        across, down = action.destination.x - action.target.x, action.destination.y - action.target.y
        share = 8 / max(abs(across), abs(down), 8)
        await act.send(mouse.move(x + across * share, y + down * share, steps=2))
        # Some libraries measure the page once the drag has started, and heed the pointer only after that.
        await act.call(source[0], "frame")
        end = in_column or planned or await _drop_point(act)
        await act.send(mouse.move(*end, steps=6))
        # A sortable list ignores the pointer while it animates the rows that were passed on the way.
        await act.call(act.documents[0], "drain")
        # And it makes room only once the pointer is past a row's middle. A plain point is taken exactly.
        beyond = share / 3 if action.destination.id else 0
        await act.send(mouse.move(end[0] + across * beyond, end[1] + down * beyond, steps=2))
        await act.call(act.documents[0], "frame")
    finally:
        await act.send(mouse.up())


async def _column_point(act: Act) -> Point | None:
    """Where the destination is the title of a column, a free point in that column."""
    dragged, destination = act.action.target, act.action.destination
    if not (dragged and dragged.id and destination and destination.id):
        return None
    source, title = act.find(dragged), act.find(destination)
    document = title.document
    if source.document is not document:
        return None
    point = await act.call(document, "dropPoint", {"source": source.for_page, "target": title.for_page})
    if point is None:
        return None
    return await _on_screen(act, document, point, press=False)


async def _drop_point(act: Act) -> Point:
    try:
        point = await aim(act, act.action.destination, press=False, enabled=False)
    except Refused as refusal:
        raise Failed(f"The place to drop on {refusal}.") from refusal
    with contextlib.suppress(Refused):
        return await _column_point(act) or point
    return point


async def scroll(act: Act) -> None:
    direction, anchor = act.action.text or "down", act.action.target
    if direction not in _DIRECTIONS:
        raise Failed(f"Cannot scroll {direction!r}. The directions are {', '.join(_DIRECTIONS)}.")
    request: dict[str, Any] = {"direction": direction}
    document = act.tab.top
    if anchor and anchor.id:
        target = act.find(anchor)
        document = target.document.children.get(target.number) or target.document
        request["target"] = target.for_page if document is target.document else None
        act.involve(document)
    elif anchor:
        request["point"] = [anchor.x, anchor.y]
    if await act.perform(document, "scroll", request) is False:
        act.message = "It scrolls no further."
