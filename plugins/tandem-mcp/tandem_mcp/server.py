"""Tools over MCP on standard input and output."""

import base64
import threading
from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version
from itertools import count
from typing import Any

import anyio
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from tandem_core.convert import structure
from tandem_core.errors import TandemError, UsageError, hint
from tandem_mcp.tools import Answer, Tool, cancelled, schema

HEARTBEAT_SECONDS = 10


def build_server(tools: Sequence[Tool]) -> Server[Any]:
    twice = [name for name, number in Counter(tool.name for tool in tools).items() if number > 1]
    if twice:
        raise UsageError(f"Two plugins offer the MCP tool {twice[0]}. Uninstall one.")
    by_name = {tool.name: tool for tool in tools}
    listed = [
        types.Tool(
            name=tool.name,
            description=tool.description,
            input_schema=schema(tool.arguments),
            annotations=types.ToolAnnotations(read_only_hint=tool.read_only),
        )
        for tool in tools
    ]

    def answer(name: str, arguments: dict[str, Any]) -> Answer:
        try:
            if name not in by_name:
                raise UsageError(f"There is no tool {name!r}.{hint(name, by_name)}")
            return by_name[name].call(structure(arguments, by_name[name].arguments, name))
        except TandemError as error:
            return Answer(str(error), failed=True)

    async def list_tools(_: ServerRequestContext[Any], __: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listed)

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        gone = threading.Event()
        cancelled.set(gone)
        async with anyio.create_task_group() as group:
            group.start_soon(_heartbeat, context)
            try:
                result = await anyio.to_thread.run_sync(
                    answer, params.name, params.arguments or {}, abandon_on_cancel=True
                )
            finally:
                gone.set()
                group.cancel_scope.cancel()
        return _result(result)

    return Server("tandem", version=version("tandem-mcp"), on_list_tools=list_tools, on_call_tool=call_tool)


async def _heartbeat(context: ServerRequestContext[Any]) -> None:
    """Clients that restart their timeout on progress then wait for a long call."""
    for beat in count(1):
        await anyio.sleep(HEARTBEAT_SECONDS)
        await context.session.report_progress(beat * HEARTBEAT_SECONDS)


def _result(answer: Answer) -> types.CallToolResult:
    # A page can hold half a surrogate pair, which the wire cannot.
    content: list[types.ContentBlock] = [types.TextContent(text=answer.text.encode(errors="replace").decode())]
    if answer.image:
        content.append(types.ImageContent(data=base64.b64encode(answer.image).decode(), mime_type=answer.image_type))
    return types.CallToolResult(content=content, is_error=answer.failed)


async def serve(server: Server[Any]) -> None:
    """Until the client closes standard input. Meanwhile the SDK sends stray output to standard error."""
    async with stdio_server() as (read, write):
        await server.run(read, write, server.create_initialization_options())
