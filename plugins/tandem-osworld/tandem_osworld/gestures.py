"""An action as one line of Python for pyautogui. Text enters it only through `literal`."""

import re
from collections.abc import Iterator

from tandem_core.protocol import Anchor, GuiAction, View
from tandem_desktop.roles import is_still

PREFIX = "import pyautogui, time; pyautogui.FAILSAFE = False; "
_NAMES = {"Control": "ctrl", "Meta": "win", "Escape": "esc", "ContextMenu": "apps", " ": "space"}
_KEY = re.compile(
    r"[!-~]|ctrl|alt|shift|win|esc|apps|enter|tab|space|backspace|delete|insert|home|end|pageup|pagedown|up|down|left"
    r"|right|capslock|numlock|scrolllock|pause|printscreen|f([1-9]|1\d|2[0-4])"
)
_CHORDS = {"back": ("Alt", "ArrowLeft"), "forward": ("Alt", "ArrowRight"), "reload": ("F5",)}
_CHORDS |= {"close_tab": ("Control", "w")}
_CLICKS = {"click": "click", "double_click": "doubleClick", "right_click": "rightClick", "hover": "moveTo"}
_SCROLLS = {"up": 5, "down": -5, "top": 200, "bottom": -200, "left": -5, "right": 5}


class Unsupported(ValueError):
    """Nothing was sent. The message says why."""


def literal(text: str) -> str:
    """OSWorld rewrites the code by regular expressions before running it, which would reach into a quoted string."""
    if re.fullmatch(r"[A-Za-z0-9 .,:/_@=+-]*", text):
        return repr(text)
    return f"bytes.fromhex('{text.encode(errors='replace').hex()}').decode()"


def _chord(keys: tuple[str, ...]) -> list[str]:
    names = []
    for key in keys:
        name = _NAMES.get(key, key.removeprefix("Arrow").lower() if len(keys) > 1 or len(key) > 1 else key)
        if not _KEY.fullmatch(name):
            raise Unsupported(f"pyautogui has no key {key!r}")
        names += ["shift", ","] if name == "<" else [name]  # Asked for "<", pyautogui types ">".
    return [literal(name) for name in names]


def _press(*keys: str) -> str:
    return f"pyautogui.hotkey({', '.join(_chord(keys))})"


def _typing(text: str) -> Iterator[str]:
    for plain, other in re.findall(r"([\t\n -;=-~]+)|(.)", re.sub(r"\r\n?", "\n", text), re.DOTALL):
        if plain:
            yield f"pyautogui.write({literal(plain)}, interval=0.005, _pause=False)"
        elif other == "<":
            yield _press(other)
        elif other < "\xa0" or "\ud800" <= other <= "\udfff":
            raise Unsupported(f"no key produces {other!r}")
        else:  # pyautogui drops what is not ASCII. GTK and IBus take a code point after this chord.
            yield "pyautogui.hotkey('ctrl', 'shift', 'u', _pause=False)"
            yield f"pyautogui.write('{ord(other):x} ', interval=0.005, _pause=False)"


def _at(anchor: Anchor | None) -> str:
    if anchor is None:
        raise Unsupported("the action has no target")
    return f"{anchor.x:d}, {anchor.y:d}"


def _type(action: GuiAction, view: View) -> Iterator[str]:
    node = next((node for node in view.nodes if action.target and node.id == action.target.id), None)
    cell = node and node.role == "cell"
    terminal = node and "terminal" in node.states
    text = action.text or ""
    if node and re.search(r"[\t\r\n]", text) and not terminal and (cell or "multiline" not in node.states):
        raise Unsupported("a tab or a line break would leave or submit this field")
    if action.target:
        yield f"pyautogui.click({_at(action.target)})"
    # Outside a known field, selecting all and typing over it could do anything, such as delete a folder's files.
    if node and not terminal:
        if not cell:
            yield _press("Control", "a")
        if not text:
            yield _press("Delete")
    yield from _typing(text + "\n" if cell and text else text)


def _statements(action: GuiAction, view: View) -> Iterator[str]:
    kind = action.action_type
    text = action.text or ""
    if kind in _CLICKS:
        held = _chord(action.keys)
        yield from (f"pyautogui.keyDown({key})" for key in held)
        yield f"pyautogui.{_CLICKS[kind]}({_at(action.target)})"
        yield from (f"pyautogui.keyUp({key})" for key in reversed(held))
    elif kind == "drag":
        yield f"pyautogui.moveTo({_at(action.target)}); pyautogui.dragTo({_at(action.destination)}, duration=0.5)"
    elif kind == "type":
        yield from _type(action, view)
    elif kind == "press" or kind in _CHORDS:
        if action.target and action.target.id != view.focused:
            if action.target.role not in ("textbox", "spinbutton", "cell", "document"):
                raise Unsupported(f"only a click could focus this {action.target.role}, and that might set it off")
            yield f"pyautogui.click({_at(action.target)})"
        yield _press(*_CHORDS.get(kind, action.keys))
    elif kind == "scroll" and text in _SCROLLS:
        window = next((node for node in view.nodes if node.name == view.title and node.parent is None), None)
        target = action.target or (window and Anchor(*window.bounds.centre))
        if target:
            yield f"pyautogui.moveTo({_at(target)})"
        yield f"pyautogui.{'hscroll' if text in ('left', 'right') else 'scroll'}({_SCROLLS[text]})"
    elif kind == "switch_tab":
        yield f"import subprocess; subprocess.run(['wmctrl', '-F', '-a', {literal(text)}], check=True, timeout=20)"
    elif kind == "open":
        yield f"import os, shlex, subprocess; os.chdir(os.path.expanduser('~')); text = {literal(text)}"
        yield "path = os.path.abspath(os.path.expanduser(text)); path = path if os.path.exists(path) else None"
        yield "argv = ['xdg-open', path or text] if path or '://' in text.split()[0] else shlex.split(text)"
        yield "null = subprocess.DEVNULL"  # The server would wait for a program that holds its pipes.
        yield "subprocess.Popen(argv, stdin=null, stdout=null, stderr=null, start_new_session=True); time.sleep(2)"
    else:
        raise Unsupported(f"an OSWorld guest has no {kind} action; use the app's own dialog or list")


def to_code(action: GuiAction, view: View) -> str:
    """Raises Unsupported. The code expects `pyautogui` and `time` to be imported, as OSWorld's controller has them."""
    for anchor in filter(None, (action.target, action.destination)):
        node = next((node for node in view.nodes if node.id == anchor.id), None)
        if anchor.id and not (node and is_still(anchor, node)):
            raise Unsupported(f'the {anchor.role} "{anchor.name}" is no longer on the screen')
        if node and "offscreen" in node.states:
            raise Unsupported(f'the {anchor.role} "{anchor.name}" is off screen; scroll to it first')
        if node and ("blocked" in node.states or node.bounds.centre != (anchor.x, anchor.y)):
            raise Unsupported(f'the {anchor.role} "{anchor.name}" is covered or has moved')
    return "; ".join(_statements(action, view)) or "pass"
