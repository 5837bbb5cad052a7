"""The `desktop` executor: Linux apps on an X display.

`reading` fetches elements from the accessibility bus, `tree` converts them to nodes, and `acting` carries out actions.
`executor` ties the three together through one `driver`.
"""
