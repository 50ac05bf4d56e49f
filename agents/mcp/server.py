"""Makes an MCP server of the tools in `mcp_tools`, and serves it on stdio for `memtui mcp`."""

import asyncio
import os
import sys
from collections.abc import Awaitable, Callable, Mapping
from functools import cache, partial
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from pydantic import ValidationError

from memtui.agents.hosts.host import ROOT_VARIABLE
from memtui.agents.mcp.connection import Connection, InClone
from memtui.agents.mcp.mcp_tools import IN_CLONE, TOOLS, Tool
from memtui.store import debug
from memtui.store.api import Memory
from memtui.store.errors import Refusal, explain
from memtui.store.text.plain import visible

# Some hosts hide the tools' descriptions until the model looks for them, but all show this.
INSTRUCTIONS = """\
This repository keeps a team memory: rules, decisions, lessons, facts and skills that people have \
approved, each for a path.
- Before you change files in a folder, call `context` with its path, unless a [memtui] message \
already covered it.
- When you wonder why something is as it is, or how the team does a thing, call `search`.
- When a skill or entry is offered by name and id, read it with `get` before you do that task.
- When the person corrects you or states a lasting convention or decision, when you find something \
out the hard way, or find an entry untrue, call `propose`. A person reviews it. \
Never edit .memory/ yourself.
- Record finished work and pitfalls with `log`."""


def _lean(schema: Any) -> Any:
    """Return the JSON schema without pydantic's extras, since all of it goes into every prompt."""
    if not isinstance(schema, dict):
        return schema
    options = [option for option in schema.get("anyOf", ()) if option != {"type": "null"}]
    lean = {**schema, **options[0]} if options else dict(schema)
    for key in ("title", "anyOf", "additionalProperties"):
        lean.pop(key, None)
    if not lean.get("default"):
        lean.pop("default", None)
    if "properties" in lean:
        lean["properties"] = {name: _lean(value) for name, value in lean["properties"].items()}
        del lean["description"]
    return lean


def answering(
    call_tool: Callable[[Any, types.CallToolRequestParams], Awaitable[types.CallToolResult]],
    offered: Mapping[str, type[Tool]] = TOOLS,
) -> Server[Any]:
    """Return the server for any transport."""
    tools = [
        types.Tool(
            name=name,
            description=tool.__doc__,
            input_schema=_lean(tool.model_json_schema()),
            # Without the last two, Codex asks the person before each call.
            annotations=types.ToolAnnotations(
                read_only_hint=tool.only_reads, destructive_hint=False, open_world_hint=False
            ),
        )
        for name, tool in offered.items()
    ]

    async def list_tools(_request: Any, _params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    return Server(
        "memtui",
        version=version("memtui"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def called(
    request: Any,
    call: types.CallToolRequestParams,
    connect: Callable[[], Connection],
    offered: Mapping[str, type[Tool]] = TOOLS,
) -> tuple[str, bool]:
    """Run a tool. Return its answer, and whether that says why it failed."""
    try:
        if call.name not in offered:
            raise Refusal(f"there is no tool {call.name}; they are {', '.join(offered)}")
        connection = connect()
        client = getattr(request.session.client_params, "client_info", None)
        connection.meet(client.name if client else "")
        connection.memory.store.check()
        return offered[call.name].model_validate(call.arguments or {}).run(connection), False
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        return "; ".join(problems), True
    except (Refusal, OSError) as error:
        return explain(error), True
    except Exception as error:
        debug.note(f"The MCP tool {call.name} crashed", error)
        raise


def result(text: str, failed: bool) -> types.CallToolResult:
    return types.CallToolResult(
        content=[types.TextContent(type="text", text=visible(text))], is_error=failed
    )


def _in_clone() -> InClone:
    # A host that does not fill in its placeholder has started the server in the right folder.
    named = os.environ.get(ROOT_VARIABLE, "")
    opener = partial(Memory.open, tell=partial(print, file=sys.stderr), stays_open=True)
    return InClone(opener, named if os.path.isdir(named) else ".")


def serve() -> None:
    # Opened late, so that outside a repository the server still starts, and says why.
    opened = cache(_in_clone)

    async def call_tool(request: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        return result(*called(request, call, opened, IN_CLONE))

    async def run() -> None:
        server = answering(call_tool, IN_CLONE)
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    asyncio.run(run())
