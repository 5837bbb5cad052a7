"""The actions that take no file or program, as pointer and keyboard input."""

from collections.abc import Callable

from tandem_core.protocol import Anchor, GuiAction
from tandem_desktop.acting.fields import focus, press, reenter_path, replace_text
from tandem_desktop.acting.hit_test import obstacle
from tandem_desktop.acting.pointing import aim, anchor_of, find, free_point, reach, scroll_bars
from tandem_desktop.acting.xtest import Point
from tandem_desktop.driver import Driver
from tandem_desktop.errors import Failed, Rejected
from tandem_desktop.geometry import holds
from tandem_desktop.keys import chord_keysyms, text_keysyms
from tandem_desktop.reading.atspi import MAXIMUM, MINIMUM, put
from tandem_desktop.tree.element import Window

_WHEEL = {"up": 4, "down": 5, "left": 6, "right": 7, "top": 4, "bottom": 5}
_NOTCHES = 5
_LISTS = ("table", "treegrid", "tree", "list", "listbox")
DROP_FRACTION = 5
"""A drop lands a fifth of the destination past its centre. From a quarter on, a tree would put it beside a folder."""
MAX_DROP_PIXELS = 40


def _click(driver: Driver, action: GuiAction) -> None:
    button, count = {"right_click": (3, 1), "double_click": (1, 2)}.get(action.action_type, (1, action.clicks))
    point = aim(driver, action.target)
    node, element = driver.read_tree().elements.get((action.target and action.target.id) or "", (None, None))
    if node and "disabled" in node.states:
        raise Rejected("the target is disabled")
    if action.hold_seconds:
        driver.input.hold(point, button, action.hold_seconds, chord_keysyms(action.keys))
    else:
        driver.input.click(point, button, count, chord_keysyms(action.keys))
    if node and element and node.role == "combobox":
        driver.settle()
        opened = next((part for part in driver.read_tree().parts if part.in_popup and "table" in part.role), None)
        if opened:
            driver.reader.lists[element.ref] = opened.ref


def _hover(driver: Driver, action: GuiAction) -> None:
    driver.input.move(aim(driver, action.target))


def _drag(driver: Driver, action: GuiAction) -> None:
    end = aim(driver, action.destination)
    start = aim(driver, action.target)
    if aim(driver, action.destination) != end or aim(driver, action.target) != start:
        raise Rejected("the two ends of the drag cannot be in view together")
    if action.destination and action.destination.id:
        end = _drop_point(driver, action.destination, start, end)
    driver.input.drag(start, end)


def _drop_point(driver: Driver, destination: Anchor, start: Point, centre: Point) -> Point:
    """A little past the centre, so that an item in a list takes the destination's place.

    That is also never dead straight from the start, which Impress would take for a drag that has not moved.
    """
    element = find(driver, destination)[1]
    across = min(element.bounds.width // DROP_FRACTION, MAX_DROP_PIXELS)
    down = min(element.bounds.height // DROP_FRACTION, MAX_DROP_PIXELS)
    x = centre[0] + (across if centre[0] >= start[0] else -across)
    y = centre[1] + (down if centre[1] >= start[1] else -down)
    return centre if obstacle(driver, element, (x, y)) else (x, y)


def _type(driver: Driver, action: GuiAction) -> None:
    text = action.text or ""
    symbols = text_keysyms(text)
    if action.target:
        replace_text(driver, action.target, text)
        return
    driver.input.type(symbols)
    if text.startswith("/"):
        reenter_path(driver)


def _press(driver: Driver, action: GuiAction) -> None:
    symbols = chord_keysyms(action.keys)
    if action.target and action.target.id:
        if not focus(driver, reach(driver, action.target)[1]):
            raise Rejected("the target does not take the keyboard's focus")
    elif action.target:
        driver.input.click(aim(driver, action.target))
    driver.input.chord(symbols)


def _select(driver: Driver, action: GuiAction) -> None:
    _click(driver, action)
    choices = [n for n, element in driver.read_tree().elements.values() if element.in_popup and n.name == action.text]
    if len(choices) != 1:
        if driver.screen.popups():
            press(driver, "Escape")
        raise Failed(f'the list has {len(choices) or "no"} entries "{action.text}"')
    driver.input.click(aim(driver, anchor_of(choices[0])))


def _scroll(driver: Driver, action: GuiAction) -> None:
    if action.text not in _WHEEL:
        raise Rejected(f"cannot scroll {action.text!r}")
    if action.target:
        point = aim(driver, action.target)
    else:
        found = [(n, e) for n, e in driver.read_tree().elements.values() if "blocked" not in n.states and e.shown]
        # A Qt list scrolls by itself, with no scroll pane around it.
        panes = [e for n, e in found if "scrollable" in n.states or ("incomplete" in n.states and n.role in _LISTS)]
        panes = panes or [e for _, e in found]
        if not panes:
            raise Rejected("nothing here can be scrolled")
        point = free_point(driver, max(panes, key=lambda e: (e.in_popup, e.bounds.width * e.bounds.height)))
    if action.text not in ("top", "bottom"):
        return driver.input.wheel(point, _WHEEL[action.text], _NOTCHES)
    panes = [part for part in driver.read_tree().parts if holds(part.bounds, point) and part.children]
    bars = [bar for pane in panes for bar in scroll_bars(pane) if bar.bounds.height > bar.bounds.width]
    if not bars:
        return driver.input.wheel(point, _WHEEL[action.text], 40 * _NOTCHES)
    end = driver.access.call(bars[-1].ref, MINIMUM if action.text == "top" else MAXIMUM)
    driver.access.call(bars[-1].ref, put("Value.CurrentValue", end or 0.0))
    return None


def _history(driver: Driver, action: GuiAction) -> None:
    """Go back or forward with the app's own button. In some apps the usual keys do something else."""
    names = (action.action_type, f"go {action.action_type}")
    for node in driver.read_tree().nodes:
        if node.role == "button" and node.name.lower() in names and not {"disabled", "blocked"} & set(node.states):
            return driver.input.click(aim(driver, anchor_of(node)))
    if action.action_type != "reload":
        raise Rejected(f"the window has no {action.action_type} button that can be pressed")
    return press(driver, "F5")


def _window(driver: Driver, action: GuiAction) -> Window:
    wanted = (
        [w for w in driver.screen.windows() if f"w{w.id:x}" == action.text] if action.text else [driver.screen.active()]
    )
    if not wanted or not wanted[0]:
        raise Rejected("that window is gone")
    return wanted[0]


def _switch(driver: Driver, action: GuiAction) -> None:
    driver.screen.activate(_window(driver, action))


def _close(driver: Driver, action: GuiAction) -> None:
    driver.screen.ask_to_close(_window(driver, action))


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


PERFORM: dict[str, Callable[[Driver, GuiAction], None]] = {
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
