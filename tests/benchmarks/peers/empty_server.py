"""The least that a server on the Python SDK can be."""

import asyncio

from mcp import stdio_server
from mcp.server import Server
from mcp_types import ListToolsResult


async def list_tools(context, params):
    return ListToolsResult(tools=[])


async def main():
    server = Server("empty", on_list_tools=list_tools)
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


asyncio.run(main())
