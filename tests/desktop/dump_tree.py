"""Prints the desktop's accessibility tree in OSWorld's format. It runs on the system's Python, which has pyatspi."""

import contextlib
import sys
from xml.etree import ElementTree

import pyatspi

SPACE = "{https://accessibility.ubuntu.example.org/ns/%s}%s"


def dump(node):
    tag = ElementTree.Element(node.getRoleName().replace(" ", "-") or "unknown", name=node.name)
    states = [pyatspi.stateToString(state).replace(" ", "_") for state in node.getState().getStates()]
    for state in states:
        tag.set(SPACE % ("state", state), "true")
    for attribute in node.getAttributes():
        key, _, value = attribute.partition(":")
        if key.replace("-", "").isalnum():  # Some are no XML names.
            tag.set(SPACE % ("attributes", key), value)
    if "showing" in states and "visible" in states:
        with contextlib.suppress(NotImplementedError):
            x, y, width, height = node.queryComponent().getExtents(pyatspi.DESKTOP_COORDS)
            tag.set(SPACE % ("component", "screencoord"), f"({x}, {y})")
            tag.set(SPACE % ("component", "size"), f"({width}, {height})")
    with contextlib.suppress(NotImplementedError):
        tag.text = node.queryText().getText(0, -1).replace("\ufffc", "")
    with contextlib.suppress(NotImplementedError):
        tag.set(SPACE % ("value", "value"), str(node.queryValue().currentValue))
    tag.extend(dump(child) for child in node if child is not None)
    return tag


sys.stdout.buffer.write(ElementTree.tostring(dump(pyatspi.Registry.getDesktop(0)), encoding="utf-8"))
