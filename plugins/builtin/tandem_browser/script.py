"""The script that runs in every document.

Its source is the ES modules in page/. `make page` bundles them into page.bundle.js, which is what runs.
"""

import json
from functools import cache
from importlib.resources import files
from typing import get_args

from tandem_browser.effects.requests import WRITING_ADDRESS
from tandem_core.protocol import State

STATE_BITS: dict[State, int] = {state: 1 << index for index, state in enumerate(get_args(State))}
"""The page reports a node's states as the sum of these."""

SEPARATOR = "\x1f"
"""Joins the entries of a list that the page sends as one string."""


@cache
def source() -> str:
    """The bundle, with the constants that page/python.js reads."""
    bundle = files("tandem_browser").joinpath("page.bundle.js").read_text(encoding="utf-8")
    constants = {"stateBits": STATE_BITS, "writingAddress": WRITING_ADDRESS, "separator": SEPARATOR}
    return f"((FROM_PYTHON) => {{\n{bundle}}})({json.dumps(constants)});"
