"""The script that runs in every document."""

import json
from functools import cache
from importlib.resources import files
from typing import get_args

from tandem_browser.requests import WRITING_ADDRESS
from tandem_core.protocol import State

STATES: tuple[State, ...] = get_args(State)
"""The page reports states as bits, in this order."""

_PARTS = (
    "dom",
    "work",
    "causes",
    "requests",
    "telemetry",
    "queues",
    "answers",
    "sockets",
    "timers",
    "leaving",
    "roles",
    "scope",
    "text",
    "widgets",
    "naming",
    "tree",
    "modal",
    "virtual",
    "tables",
    "endless",
    "incomplete",
    "editors",
    "frames",
    "snapshot",
    "aim",
    "fields",
    "api",
    "typing",
    "drops",
)


@cache
def source() -> str:
    parts = (files("tandem_browser").joinpath("page", f"{part}.js").read_text(encoding="utf-8") for part in _PARTS)
    head = f'"use strict"; if (Object.hasOwn(window, "__tandem")) return; const STATE_NAMES = {json.dumps(STATES)};'
    head += f' const WRITING_ADDRESS = new RegExp({json.dumps(WRITING_ADDRESS)}, "i");'
    return "\n".join(["(() => {", head, *parts, "})();"])
