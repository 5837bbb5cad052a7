"""The five operations as MCP tools. Only `tandem mcp` imports this."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

from tandem_agents.operations import OPERATIONS
from tandem_agents.team import Result, Team
from tandem_core.config import Settings
from tandem_core.files import encode
from tandem_mcp.tools import Answer, Tool, hookimpl


def _answer(operation: Callable[[Team, Any], Result], team: Team, request: Any) -> Answer:
    result = operation(team, request)
    return Answer(encode(result).decode().strip(), failed=not result["ok"])


@hookimpl
def tandem_mcp_tools(settings: Settings, secrets: tuple[str, ...]) -> list[Tool]:
    team = Team(settings)
    for name in secrets:
        team.context.secrets.add(name)
    return [
        Tool(f"tandem_{name}", inspect.getdoc(run) or "", kind, partial(_answer, run, team), name == "status")
        for name, (kind, run) in OPERATIONS.items()
    ]
