"""The X display: its windows, what is redrawn on it, and its pixels."""

import contextlib
import os
import select
import socket
import threading
import time
from collections.abc import Iterator, Mapping
from typing import Any

import mss
from PIL import Image
from Xlib import X, Xatom, error
from Xlib.display import Display
from Xlib.ext import damage
from Xlib.protocol.event import ClientMessage

from tandem_core.errors import BackendError
from tandem_core.protocol import Bounds
from tandem_desktop.errors import Failed
from tandem_desktop.tree.element import Window

CARET_WIDTH = 4
SELECTION_SECONDS = 2.0
_ROOT_EVENTS = X.PropertyChangeMask | X.SubstructureNotifyMask | X.StructureNotifyMask  # Qt answers pings to the last.
_ENVIRON = threading.Lock()


@contextlib.contextmanager
def _authority(env: Mapping[str, str]) -> Iterator[None]:
    """Both X libraries take the cookie's file from this process's environment and from nowhere else."""
    with _ENVIRON:
        before = os.environ.get("XAUTHORITY")
        if "XAUTHORITY" in env:
            os.environ["XAUTHORITY"] = env["XAUTHORITY"]
        try:
            yield
        finally:
            os.environ.pop("XAUTHORITY", None)
            if before is not None:
                os.environ["XAUTHORITY"] = before


def connect(env: Mapping[str, str]) -> Any:
    try:
        with _authority(env):
            display: Any = Display(env["DISPLAY"])
    except (error.DisplayError, OSError) as problem:
        raise BackendError(f"Cannot open the X display {env['DISPLAY']}: {problem}. Is XAUTHORITY right?") from None
    display.set_error_handler(lambda *_: None)  # A window may close at any moment.
    return display


class XScreen:
    def __init__(self, env: Mapping[str, str], seconds: float) -> None:
        self.display = connect(env)
        self._closed = threading.Event()
        threading.Thread(target=self._watch, args=(seconds,), name="tandem-x11-watch", daemon=True).start()
        self._env = env
        screen = self.display.screen()
        self.root = screen.root
        self.bounds = Bounds(0, 0, screen.width_in_pixels, screen.height_in_pixels)
        self.damaged: list[Bounds] = []
        self.last_app = ""
        self.changes = 0
        """Counts what has been drawn, carets aside."""
        self._known: dict[int, Window] = {}
        self._stack: tuple[list[Window], list[Window], int] | None = None
        self._pings = 0
        self._pong = 0
        self._camera: Any = None
        self._selection_answered = False
        self.root.change_attributes(event_mask=_ROOT_EVENTS)
        if not self.display.has_extension("XTEST") or not self.display.has_extension("DAMAGE"):
            raise BackendError(f"The X display {env['DISPLAY']} lacks the XTEST or the DAMAGE extension.")
        self.display.damage_query_version()
        self._damage = self.root.damage_create(damage.DamageReportDeltaRectangles)
        self._drawn = self.display.extension_event.DamageNotify

    def fileno(self) -> int:
        return int(self.display.fileno())

    def poll(self) -> None:
        """Take in the events that have arrived."""
        drawn = False
        while self.display.pending_events():
            event = self.display.next_event()
            if event.type == self._drawn:
                area = event.area
                drawn = True
                self.damaged.append(Bounds(area.x, area.y, area.width, area.height))
                self.changes += area.width > CARET_WIDTH
            elif event.type == X.ClientMessage:
                if event.data[0] == 32 and event.data[1][0] == self._atom("_NET_WM_PING"):
                    self._pong = event.data[1][1]
            elif event.type == X.SelectionNotify:
                self._selection_answered = True
            elif event.type == X.PropertyNotify:
                if event.atom != self._atom("_NET_WM_USER_TIME"):
                    self._known.pop(event.window.id, None)
                    self._stack = None
            elif event.type in (X.MapNotify, X.UnmapNotify, X.ConfigureNotify, X.DestroyNotify):
                self._known.clear()
                self._stack = None
        if drawn:
            self.display.damage_subtract(self._damage)
            self.display.flush()
        if len(self.damaged) > 1000:
            self.damaged = [self.bounds]

    def sync(self) -> None:
        """Take in all that has happened on the display so far."""
        self.display.get_input_focus()
        self.poll()

    def bus_address(self) -> str:
        """The accessibility bus that this display's apps use, if it says."""
        return bytes(self._property(self.root, "AT_SPI_BUS") or b"").decode()

    def windows(self) -> list[Window]:
        """The apps' windows, from the bottom to the top."""
        return self._stacking()[0]

    def popups(self) -> list[Window]:
        """The front app's open menus and lists. No window manager knows of them, and they lie above all windows."""
        front = self.active()
        return [popup for popup in self._stacking()[1] if front and popup.pid == front.pid]

    def window_at(self, point: tuple[int, int]) -> Window | None:
        """The window that a click would go to, whoever owns it. The server is asked, so shaped windows count right."""
        self.sync()
        managed = {window.id: window for window in self.windows()}
        path = []
        with contextlib.suppress(error.XError):
            inner = self.root.translate_coords(self.root, *point).child
            while inner and inner.id not in managed:  # The window manager puts each window in a frame.
                path.append(inner.id)
                inner = inner.translate_coords(self.root, *point).child
            if inner:
                return managed[inner.id]
            if path:
                children = {child.id for child in self._resource(path[0]).query_tree().children}
                return next((managed[number] for number in children & managed.keys()), self._window(path[0]))
        return None

    def grabbed(self) -> bool:
        """Whether an app takes all clicks for itself, as it does while a menu or a list is open."""
        status = self.root.grab_pointer(False, 0, X.GrabModeAsync, X.GrabModeAsync, X.NONE, X.NONE, X.CurrentTime)
        self.display.ungrab_pointer(X.CurrentTime)
        return bool(status != X.GrabSuccess)

    def active(self) -> Window | None:
        windows, _, active = self._stacking()
        front = next((window for window in windows if window.id == active), windows[-1] if windows else None)
        self.last_app = front.app if front else self.last_app
        return front

    def ping(self, window: Window, seconds: float) -> None:
        """Return once the app has read all input sent so far, or has closed the window. Else raise TimeoutError."""
        self._pings += 1
        self.sync()
        if not window.pings:
            return
        self._tell(window, "WM_PROTOCOLS", self._atom("_NET_WM_PING"), self._pings, window.id, to_root=False)
        deadline = time.monotonic() + seconds
        while True:
            self.poll()
            if self._pong == self._pings or all(other.id != window.id for other in self.windows()):
                return
            if time.monotonic() > deadline:
                raise TimeoutError
            if not self.display.pending_events():
                select.select([self], [], [], 0.05)

    def activate(self, window: Window) -> None:
        self._tell(window, "_NET_ACTIVE_WINDOW", 2)

    def ask_to_close(self, window: Window) -> None:
        self._tell(window, "WM_PROTOCOLS", self._atom("WM_DELETE_WINDOW"), to_root=False)

    def pointer_is_ibeam(self) -> bool:
        """Whether the pointer has the shape that toolkits give it over text: tall, narrow, and held in its middle."""
        if not self.display.has_extension("XFIXES"):
            return False
        self.display.xfixes_query_version()
        cursor = self.display.xfixes_get_cursor_image(self.root)
        alpha = bytes(255 if pixel >> 24 > 127 else 0 for pixel in cursor.cursor_image)
        outline = Image.frombytes("L", (cursor.width, cursor.height), alpha).getbbox()
        if outline is None:
            return False
        left, top, right, bottom = outline
        across = (cursor.xhot + 0.5 - left) / (right - left)
        down = (cursor.yhot + 0.5 - top) / (bottom - top)
        return (right - left) < 0.6 * (bottom - top) and 0.3 < across < 0.7 and 0.3 < down < 0.7

    def clear_selection(self) -> None:
        self._resource(X.NONE).set_selection_owner(Xatom.PRIMARY, X.CurrentTime)
        self.sync()

    def selection(self) -> str:
        """The text that was last selected in any app. Empty if there is none."""
        window = self.root.create_window(0, 0, 1, 1, 0, X.CopyFromParent)
        utf8 = self._atom("UTF8_STRING")
        self._selection_answered = False
        window.convert_selection(Xatom.PRIMARY, utf8, utf8, X.CurrentTime)
        deadline = time.monotonic() + SELECTION_SECONDS
        while not self._selection_answered and time.monotonic() < deadline:
            self.sync()
            time.sleep(0.002)
        found = window.get_full_property(utf8, X.AnyPropertyType)
        window.destroy()
        if found and found.property_type != utf8:
            raise Failed("the selected text is too long to be a field's")
        return bytes(found.value).decode(errors="replace") if found else ""

    def picture(self, box: Bounds | None = None) -> Image.Image:
        self.sync()  # mss has no deadline either.
        if self._camera is None:
            with _authority(self._env):
                self._camera = mss.MSS(display=self._env["DISPLAY"])
        box = box or self.bounds
        shot = self._camera.grab({"left": box.x, "top": box.y, "width": box.width, "height": box.height})
        return Image.frombytes("RGB", shot.size, shot.raw, "raw", "BGRX")

    def close(self) -> None:
        self._closed.set()
        for part in filter(None, (self._camera, self.display)):
            with contextlib.suppress(error.ConnectionClosedError, mss.ScreenShotError, OSError):
                part.close()

    def _watch(self, seconds: float) -> None:
        """Xlib has no deadlines. Breaking the connection frees a call that waits for a server that has hung."""
        link = self.display.display
        stuck = None
        while not self._closed.wait(seconds):
            if link.recv_active and stuck == link.request_serial:
                with contextlib.suppress(OSError):
                    link.socket.shutdown(socket.SHUT_RDWR)
            stuck = link.request_serial if link.recv_active else None

    def _stacking(self) -> tuple[list[Window], list[Window], int]:
        if self._stack is None:
            managed = [self._window(number) for number in self._numbers(self.root, "_NET_CLIENT_LIST_STACKING")]
            windows = [window for window in managed if window and window.kind not in ("splash", "dock", "desktop")]
            loose = [self._window(child.id) for child in self.root.query_tree().children if self._is_popup(child)]
            popups = [window for window in loose if window and window.pid and window.kind not in ("tooltip", "dnd")]
            popups = [popup for popup in popups if popup.bounds.width > 10 and popup.bounds.x > -popup.bounds.width]
            self._stack = windows, popups, next(iter(self._numbers(self.root, "_NET_ACTIVE_WINDOW")), 0)
        return self._stack

    def _is_popup(self, window: Any) -> bool:
        try:
            attributes = window.get_attributes()
        except error.XError:
            return False
        return bool(attributes.override_redirect and attributes.map_state == X.IsViewable)

    def _window(self, number: int) -> Window | None:
        if number not in self._known:
            with contextlib.suppress(error.XError):
                self._known[number] = self._describe(self._resource(number))
        return self._known.get(number)

    def _describe(self, window: Any) -> Window:
        window.change_attributes(event_mask=X.PropertyChangeMask)
        size = window.get_geometry()
        origin = self.root.translate_coords(window, 0, 0)
        title = self._property(window, "_NET_WM_NAME") or self._property(window, "WM_NAME") or b""
        kinds = self._numbers(window, "_NET_WM_WINDOW_TYPE")
        kind = self.display.get_atom_name(kinds[0]) if kinds else "normal"
        left, right, top, bottom = self._numbers(window, "_NET_FRAME_EXTENTS") or (0, 0, 0, 0)
        return Window(
            id=window.id,
            title=bytes(title).decode(errors="replace"),
            app=(window.get_wm_class() or ("", ""))[1],
            pid=next(iter(self._numbers(window, "_NET_WM_PID")), 0),
            bounds=Bounds(origin.x, origin.y, size.width, size.height),
            outer=Bounds(origin.x - left, origin.y - top, size.width + left + right, size.height + top + bottom),
            kind=kind.removeprefix("_NET_WM_WINDOW_TYPE_").lower(),
            owner=next(iter(self._numbers(window, "WM_TRANSIENT_FOR")), 0),
            modal=self._atom("_NET_WM_STATE_MODAL") in self._numbers(window, "_NET_WM_STATE"),
            pings=self._atom("_NET_WM_PING") in self._numbers(window, "WM_PROTOCOLS"),
            shadow=tuple(self._numbers(window, "_GTK_FRAME_EXTENTS")) or (0, 0, 0, 0),
            role=bytes(self._property(window, "WM_WINDOW_ROLE") or b"").decode(errors="replace"),
        )

    def _tell(self, window: Window, kind: str, *data: int, to_root: bool = True) -> None:
        target = self._resource(window.id)
        message = ClientMessage(window=target, client_type=self._atom(kind), data=(32, [*data, 0, 0, 0, 0][:5]))
        if to_root:
            self.root.send_event(message, X.SubstructureRedirectMask | X.SubstructureNotifyMask)
        else:
            target.send_event(message)
        self.display.flush()

    def _resource(self, number: int) -> Any:
        return self.display.create_resource_object("window", number)

    def _atom(self, name: str) -> int:
        return int(self.display.get_atom(name))

    def _property(self, window: Any, name: str) -> Any:
        found = window.get_full_property(self._atom(name), X.AnyPropertyType, 256)
        return found and found.value

    def _numbers(self, window: Any, name: str) -> list[int]:
        return list(self._property(window, name) or ())
