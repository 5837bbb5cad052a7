"""The accessibility bus: its apps, their events, and calls sent straight to each app."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from dbus_fast import Variant

from tandem_core.errors import BackendError
from tandem_desktop.reading.bus import DAEMON, Call, Connection, Method
from tandem_desktop.tree.element import Element, Ref

PROPERTIES = "org.freedesktop.DBus.Properties"
ROOT = "/org/a11y/atspi/accessible/root"
REGISTRY = "org.a11y.atspi.Registry"


def method(name: str, signature: str = "", *arguments: Any) -> Method:
    interface, _, member = name.partition(".")
    return f"org.a11y.atspi.{interface}", member, signature, arguments


def get(name: str) -> Method:
    return PROPERTIES, "Get", "ss", method(name)[:2]


def put(name: str, value: float) -> Method:
    return PROPERTIES, "Set", "ssv", (*method(name)[:2], Variant("d", value))


STATE = method("Accessible.GetState")
ROLE = method("Accessible.GetRole")
CHILDREN = method("Accessible.GetChildren")
RELATIONS = method("Accessible.GetRelationSet")
ATTRIBUTES = method("Accessible.GetAttributes")
NAME = get("Accessible.Name")
DESCRIPTION = get("Accessible.Description")
CHILD_COUNT = get("Accessible.ChildCount")
ROW_COUNT = get("Table.NRows")
COLUMN_COUNT = get("Table.NColumns")
EXTENTS = method("Component.GetExtents", "u", 0)
WINDOW_EXTENTS = method("Component.GetExtents", "u", 1)
INDEX = method("Accessible.GetIndexInParent")
FOCUS = method("Component.GrabFocus")
TEXT = method("Text.GetText", "ii", 0, -1)
LENGTH = get("Text.CharacterCount")
VALUE = get("Value.CurrentValue")
MINIMUM = get("Value.MinimumValue")
MAXIMUM = get("Value.MaximumValue")

# Apps send only the events that somebody has asked for.
_EVENTS = ("object:", "window:", "document:")


def child_at(index: int) -> Method:
    return method("Accessible.GetChildAtIndex", "i", index)


def child_at_point(element: Element, point: tuple[int, int]) -> Method:
    """The call for the element's child at a point of the screen."""
    x, y = element.transform.to_app(point)
    return method("Component.GetAccessibleAtPoint", "iiu", x, y, int(element.gtk4))


def extents_of(element: Element) -> Method:
    """The call for the element's place, in the coordinates that its `transform` takes."""
    return WINDOW_EXTENTS if element.gtk4 else EXTENTS


def children_per_row(children: int, rows: int | None, columns: int | None) -> int:
    """A Qt table has one child more in each row than it has columns: the row's header, even if that is hidden."""
    if columns and children == ((rows or 0) + 1) * (columns + 1):
        return columns + 1
    return max(1, columns or 1)


def as_ref(reply: Any) -> Ref | None:
    """The object that a reply names, unless it is an error or the null object."""
    return (reply[0], reply[1]) if reply and not reply[1].endswith("/null") else None


def enable(session_address: str, seconds: float, announce: bool = True) -> str:
    """Start the accessibility bus of a session if need be, and return its address."""
    if not session_address:
        raise BackendError("DBUS_SESSION_BUS_ADDRESS is not set. Run Tandem from within the desktop's session.")
    launcher = ("org.a11y.Bus", "/org/a11y/bus")
    try:
        session = Connection(session_address, seconds)
        try:
            address = session.call(launcher, ("org.a11y.Bus", "GetAddress", "", ()))
            if announce:
                session.call(launcher, (PROPERTIES, "Set", "ssv", ("org.a11y.Status", "IsEnabled", Variant("b", True))))
        finally:
            session.close()
    except OSError as error:
        raise BackendError(f"Cannot reach the session's D-Bus at {session_address}: {error!r}.") from None
    if not address:
        raise BackendError("The accessibility bus did not start. Check that at-spi2-core is installed.")
    return str(address)


class Accessibility:
    def __init__(self, address: str, seconds: float) -> None:
        self._seconds = seconds
        self.bus = Connection(address, seconds)
        self._links: dict[str, Connection] = {}
        self._pids: dict[str, int] = {}
        self._gtk4: dict[str, bool] = {}
        registry = (REGISTRY, "/org/a11y/atspi/registry")
        kinds = ("Object", "Window", "Document")
        rules = [f"type='signal',interface='org.a11y.atspi.Event.{kind}'" for kind in kinds]
        self.bus.calls([(DAEMON, (DAEMON[0], "AddMatch", "s", (rule,))) for rule in rules])
        self.bus.calls([(registry, (REGISTRY, "RegisterEvent", "s", (event,))) for event in _EVENTS])

    def services(self) -> list[int]:
        """The processes of the bus and its registry."""
        return [pid for name in (DAEMON[0], REGISTRY) if (pid := self._pid(name))]

    def apps(self, pid: int) -> list[Ref]:
        """The root objects of one process. No app is asked, so one that hangs elsewhere does no harm."""
        roots = [(name, path) for name, path in self.bus.call((REGISTRY, ROOT), CHILDREN) or ()]
        return [root for root in roots if self._pid(root[0]) == pid]

    def call(self, ref: Ref, method: Method) -> Any:
        return self.calls([(ref, method)])[0]

    def calls(self, calls: Sequence[Call]) -> list[Any]:
        """As `Connection.calls`. The objects of an app that has gone answer None."""
        by_app = defaultdict(list)
        for index, call in enumerate(calls):
            by_app[call[0][0]].append(index)
        replies: list[Any] = [None] * len(calls)
        for name, indexes in by_app.items():
            batch = [calls[index] for index in indexes]
            try:
                answers = self._link(name).calls(batch)
            except ConnectionError:
                link = self._links.get(name)
                if link and link is not self.bus:
                    link.close()
                self._links[name] = self.bus
                continue
            for index, answer in zip(indexes, answers, strict=True):
                replies[index] = answer
        return replies

    def is_gtk4(self, app: str) -> bool:
        if app not in self._gtk4:
            name, version = self.calls([((app, ROOT), get(f"Application.{key}")) for key in ("ToolkitName", "Version")])
            self._gtk4[app] = f"{name} {version}".lower().startswith("gtk 4.")
        return self._gtk4[app]

    def events(self) -> list[Ref]:
        """The source of each event since the last call."""
        self.bus.poll()
        signals = self.bus.signals
        self.bus.signals = []
        return [(signal.sender or "", signal.path or "") for signal in signals]

    def close(self) -> None:
        for link in {self.bus, *self._links.values()}:
            link.close()

    def _pid(self, name: str) -> int | None:
        if name not in self._pids:
            self._pids[name] = self.bus.call(DAEMON, (DAEMON[0], "GetConnectionUnixProcessID", "s", (name,)))
        return self._pids[name]

    def _link(self, name: str) -> Connection:
        if name not in self._links:
            address = self.bus.call((name, ROOT), method("Application.GetApplicationBusAddress"))
            try:
                self._links[name] = Connection(address, self._seconds, direct=True) if address else self.bus
            except (ConnectionError, FileNotFoundError, PermissionError):  # An app in a sandbox names its own paths.
                self._links[name] = self.bus
        return self._links[name]
