"""The tools of items_api.py, written by hand on the SDK's low-level server, which is the quickest."""

import asyncio
import json
import os

import httpx2
import mcp_types as types
from mcp import stdio_server
from mcp.server import Server
from pydantic import BaseModel, ConfigDict, ValidationError

http = httpx2.AsyncClient(base_url=os.environ["BASE_URL"], headers={"Authorization": f"Bearer {os.environ['TOKEN']}"})


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid")
    id: int


def summary(item):
    return {key: item[key] for key in ("id", "title", "state", "votes")} | {"author": item["user"]["login"]}


async def get_item(id):
    return (await http.get(f"/items/{id}")).raise_for_status().json()


async def fetch_page(id):
    return (await http.get(f"/pages/{id}")).raise_for_status()


async def bare_request(id):
    return {"bytes": len((await fetch_page(id)).content)}


async def list_first(id):
    return {"items": [summary(item) for item in (await fetch_page(id)).json()[:20]]}


async def list_matching(id):
    rows = map(summary, (await fetch_page(id)).json())
    return {"items": [row for row in rows if row["state"] == "open" and row["author"] == "user7"]}


TOOLS = {tool.__name__: tool for tool in (get_item, bare_request, list_first, list_matching)}


async def list_tools(context, params):
    schema = Arguments.model_json_schema()
    return types.ListToolsResult(tools=[types.Tool(name=name, input_schema=schema) for name in TOOLS])


async def call_tool(context, params):
    try:
        data = await TOOLS[params.name](Arguments.model_validate(params.arguments).id)
    except (ValidationError, httpx2.HTTPError) as error:
        return types.CallToolResult(content=[types.TextContent(text=type(error).__name__)], is_error=True)
    text = json.dumps(data, separators=(",", ":"))
    return types.CallToolResult(content=[types.TextContent(text=text)], structured_content=data)


async def main():
    server = Server("items", on_list_tools=list_tools, on_call_tool=call_tool, get_tool_input_schema=lambda name: None)
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


asyncio.run(main())
