"""The baseline of bench_desktop.py: a plain walk over the whole tree with pyatspi, for the system's Python.

For each line on standard input it walks once and prints the time and the elements that are on the screen. Like
OSWorld's guest server it reads every node's role, name, states, attributes, actions, text and bounds, closed menus
included, and of a spreadsheet the visible cells. It builds no XML and speaks no HTTP.
"""

import json
import sys
import time

import pyatspi


def optional(query):
    try:
        return query()
    except NotImplementedError:
        return None


def visible_cells(node):
    table, component = node.queryTable(), node.queryComponent()
    x, y, width, height = component.getExtents(pyatspi.DESKTOP_COORDS)
    corners = [
        component.getAccessibleAtPoint(*at, pyatspi.DESKTOP_COORDS)
        for at in ((x + 1, y + 1), (x + width - 2, y + height - 2))
    ]
    first, last = (corner.getIndexInParent() for corner in corners)
    rows = range(table.getRowAtIndex(first), table.getRowAtIndex(last) + 1)
    columns = range(table.getColumnAtIndex(first), table.getColumnAtIndex(last) + 1)
    return (table.getAccessibleAt(row, column) for row in rows for column in columns)


def walk(node, found):
    states = node.getState()
    text, action, component = optional(node.queryText), optional(node.queryAction), optional(node.queryComponent)
    showing = states.contains(pyatspi.STATE_SHOWING) and states.contains(pyatspi.STATE_VISIBLE)
    found.append(
        {
            "role": node.getRoleName(),
            "name": node.name,
            "text": text.getText(0, -1) if text else "",
            "attributes": node.getAttributes(),
            "actions": [action.getName(index) for index in range(action.nActions)] if action else [],
            "bounds": list(component.getExtents(pyatspi.DESKTOP_COORDS)) if component and showing else None,
        }
    )
    for child in visible_cells(node) if node.childCount > 100_000_000 else node:
        if child is not None:
            walk(child, found)


for _ in sys.stdin:
    began, nodes = time.perf_counter(), []
    for app in pyatspi.Registry.getDesktop(0):
        walk(app, nodes)
    print(json.dumps({"ms": (time.perf_counter() - began) * 1000, "nodes": nodes}), flush=True)
