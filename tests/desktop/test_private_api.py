"""What tandem_desktop/reading/bus.py assumes of dbus-fast's internals. Run this before raising its version bound."""

import socket

from dbus_fast import Message
from dbus_fast._private.address import parse_address
from dbus_fast._private.unmarshaller import Unmarshaller


def test_an_address_is_parsed_into_transports_and_options():
    assert parse_address("unix:path=/run/bus,guid=1") == [("unix", {"path": "/run/bus", "guid": "1"})]


def test_a_marshalled_message_is_read_back_from_a_socket():
    data = bytes(Message("a.b", "/c", "d.e", "Call", signature="s", body=["hi"], serial=7)._marshall(False))
    assert data[8:12] == (7).to_bytes(4, "little"), "The serial is spliced in at this place."
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.sendall(data)
        theirs.setblocking(False)
        message = Unmarshaller(None, theirs, False).unmarshall()
    assert (message.member, message.body) == ("Call", ["hi"])
