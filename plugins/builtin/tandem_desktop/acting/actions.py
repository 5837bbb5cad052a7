"""The actions that take no file or program, as pointer and keyboard input."""

from collections.abc import Callable

from tandem_core.protocol import Anchor, GuiAction
from tandem_desktop.acting.fields import focus, press, renew_path, replace_text
from tandem_desktop.acting.hit_test import obstacle
from tandem_desktop.acting.keys import chord_keysyms, text_keysyms
from tandem_desktop.acting.pointing import aim, anchor_of, find, free_point, reach, scroll_bars
from tandem_desktop.acting.xtest import Point
from tandem_desktop.errors import Failed, Rejected
from tandem_desktop.geometry import holds
from tandem_desktop.reading.atspi import MAXIMUM, MINIMUM, put
from tandem_desktop.seat import Seat
from tandem_desktop.tree.element import Window

_WHEEL = {"up": 4, "down": 5, "left": 6, "right": 7, "top": 4, "bottom": 5}
_NOTCHES = 5
_LISTS = ("table", "treegrid", "tree", "list", "listbox")
DROP_FRACTION = 5
"""A drop lands a fifth of the destination past its centre. From a quarter on, a tree would put it beside a folder."""
MAX_DROP_PIXELS = 40


def _click(seat: Seat, action: GuiAction) -> None:
    button, count = {"right_click": (3, 1), "double_click": (1, 2)}.get(action.action_type, (1, 1))
    point = aim(seat, action.target)
    node, element = seat.look().elements.get((action.target and action.target.id) or "", (None, None))
    if node and "disabled" in node.states:
        raise Rejected("the target is disabled")
    if action.hold_seconds:
        seat.input.hold(point, button, action.hold_seconds, chord_keysyms(action.keys))
    else:
        seat.input.click(point, button, count, chord_keysyms(action.keys))
    if node and element and node.role == "combobox":
        seat.settle()
        if opened := next((part for part in seat.look().parts if part.in_popup and "table" in part.role), None):
            seat.reader.lists[element.ref] = opened.ref


def _hover(seat: Seat, action: GuiAction) -> None:
    seat.input.move(aim(seat, action.target))


def _drag(seat: Seat, action: GuiAction) -> None:
    end = aim(seat, action.destination)
    start = aim(seat, action.target)
    if aim(seat, action.destination) != end or aim(seat, action.target) != start:
        raise Rejected("the two ends of the drag cannot be in view together")
    if action.destination and action.destination.id:
        end = _drop_point(seat, action.destination, start, end)
    seat.input.drag(start, end)


def _drop_point(seat: Seat, destination: Anchor, start: Point, centre: Point) -> Point:
    """A little past the centre, so that an item in a list takes the destination's place.

    That is also never dead straight from the start, which Impress would take for a drag that has not moved.
    """
    element = find(seat, destination)[1]
    across = min(element.bounds.width // DROP_FRACTION, MAX_DROP_PIXELS)
    down = min(element.bounds.height // DROP_FRACTION, MAX_DROP_PIXELS)
    x = centre[0] + (across if centre[0] >= start[0] else -across)
    y = centre[1] + (down if centre[1] >= start[1] else -down)
    return centre if obstacle(seat, element, (x, y)) else (x, y)


def _type(seat: Seat, action: GuiAction) -> None:
    text = action.text or ""
    symbols = text_keysyms(text)
    if action.target:
        replace_text(seat, action.target, text)
        return
    seat.input.type(symbols)
    if text.startswith("/"):
        renew_path(seat)


def _press(seat: Seat, action: GuiAction) -> None:
    symbols = chord_keysyms(action.keys)
    if action.target and action.target.id:
        if not focus(seat, reach(seat, action.target)[1]):
            raise Rejected("the target does not take the keyboard's focus")
    elif action.target:
        seat.input.click(aim(seat, action.target))
    seat.input.chord(symbols)


def _select(seat: Seat, action: GuiAction) -> None:
    _click(seat, action)
    choices = [n for n, element in seat.look().elements.values() if element.in_popup and n.name == action.text]
    if len(choices) != 1:
        if seat.screen.popups():
            press(seat, "Escape")
        raise Failed(f'the list has {len(choices) or "no"} entries "{action.text}"')
    seat.input.click(aim(seat, anchor_of(choices[0])))


def _scroll(seat: Seat, action: GuiAction) -> None:
    if action.text not in _WHEEL:
        raise Rejected(f"cannot scroll {action.text!r}")
    if action.target:
        point = aim(seat, action.target)
    else:
        found = [(n, e) for n, e in seat.look().elements.values() if "blocked" not in n.states and e.shown]
        # A Qt list scrolls by itself, with no scroll pane around it.
        panes = [e for n, e in found if "scrollable" in n.states or ("incomplete" in n.states and n.role in _LISTS)]
        panes = panes or [e for _, e in found]
        if not panes:
            raise Rejected("nothing here can be scrolled")
        point = free_point(seat, max(panes, key=lambda e: (e.in_popup, e.bounds.width * e.bounds.height)))
    if action.text not in ("top", "bottom"):
        return seat.input.wheel(point, _WHEEL[action.text], _NOTCHES)
    panes = [part for part in seat.look().parts if holds(part.bounds, point) and part.children]
    if not (bars := [bar for pane in panes for bar in scroll_bars(pane) if bar.bounds.height > bar.bounds.width]):
        return seat.input.wheel(point, _WHEEL[action.text], 40 * _NOTCHES)
    end = seat.access.call(bars[-1].ref, MINIMUM if action.text == "top" else MAXIMUM)
    seat.access.call(bars[-1].ref, put("Value.CurrentValue", end or 0.0))
    return None


def _history(seat: Seat, action: GuiAction) -> None:
    """Through the app's own button: the usual keys mean other things in some apps, such as a column's width."""
    names = (action.action_type, f"go {action.action_type}")
    for node in seat.look().nodes:
        if node.role == "button" and node.name.lower() in names and not {"disabled", "blocked"} & set(node.states):
            return seat.input.click(aim(seat, anchor_of(node)))
    if action.action_type != "reload":
        raise Rejected(f"the window has no {action.action_type} button that can be pressed")
    return press(seat, "F5")


def _window(seat: Seat, action: GuiAction) -> Window:
    wanted = (
        [w for w in seat.screen.windows() if f"w{w.id:x}" == action.text] if action.text else [seat.screen.active()]
    )
    if not wanted or not wanted[0]:
        raise Rejected("that window is gone")
    return wanted[0]


def _switch(seat: Seat, action: GuiAction) -> None:
    seat.screen.activate(_window(seat, action))


def _close(seat: Seat, action: GuiAction) -> None:
    seat.screen.ask_to_close(_window(seat, action))


def is_blind(action: GuiAction) -> bool:
    """Whether it lands on whatever is in front, since it names no node or window that could be checked."""
    anchors = [anchor for anchor in (action.target, action.destination) if anchor]
    if anchors:
        return any(anchor.id is None for anchor in anchors)
    return not (action.action_type in ("switch_tab", "close_tab") and action.text)


def presses_button(action: GuiAction) -> bool:
    """Whether its keys may press a button: the default one, the focused one, or one with an underlined letter."""
    if action.action_type == "type":
        return (action.text or "").endswith("\n")
    return action.action_type == "press" and bool({"Enter", " ", "Space", "Alt"} & set(action.keys))


PERFORM: dict[str, Callable[[Seat, GuiAction], None]] = {
    **dict.fromkeys(("click", "double_click", "right_click"), _click),
    **dict.fromkeys(("back", "forward", "reload"), _history),
    "hover": _hover,
    "drag": _drag,
    "type": _type,
    "select": _select,
    "press": _press,
    "scroll": _scroll,
    "switch_tab": _switch,
    "close_tab": _close,
}
