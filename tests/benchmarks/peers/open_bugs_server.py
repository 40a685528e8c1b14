"""open_bugs.yaml, written by hand on the SDK's high-level server, which takes the fewest lines."""

import asyncio
import os
from itertools import count
from typing import Annotated, NotRequired

import httpx2
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import ToolAnnotations
from pydantic import Field
from typing_extensions import TypedDict

server = MCPServer("bugs")
http = httpx2.AsyncClient(
    base_url=f"{os.environ['BASE_URL']}/repos/{os.environ['OWNER']}/{os.environ['REPO']}",
    headers={"Authorization": f"Bearer {os.environ['TOKEN']}"},
    timeout=20,
)
slots = asyncio.Semaphore(8)


class Bug(TypedDict):
    number: int
    title: str
    updated_at: str
    last_comment: NotRequired[str]
    last_comment_by: NotRequired[str]


class Bugs(TypedDict):
    bugs: list[Bug]


async def get(path, **query):
    try:
        async with slots:
            return (await http.get(path, params=query)).raise_for_status().json() or []
    except httpx2.HTTPStatusError as error:
        raise ToolError(f"Gitea answered {error.response.status_code}.") from None
    except (httpx2.HTTPError, ValueError):
        raise ToolError("Gitea gave no usable answer. Try again later.") from None


async def with_last_comment(issue):
    bug = Bug(number=issue["number"], title=issue["title"], updated_at=issue["updated_at"])
    if issue["comments"] and (comments := await get(f"/issues/{issue['number']}/comments")):
        bug["last_comment"] = comments[-1]["body"][:300]
        bug["last_comment_by"] = comments[-1]["user"]["login"]
    return bug


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
async def find_open_bugs(
    limit: Annotated[int, Field(ge=1, le=50, description="How many bugs to return.")] = 10,
) -> Bugs:
    """List the open issues labelled bug, newest first, each with its last comment."""
    issues = []
    for page in count(1):
        rows = await get("/issues", type="issues", state="open", labels="bug", limit=limit, page=page)
        issues += rows
        if not rows or len(issues) >= limit:
            break
    return Bugs(bugs=await asyncio.gather(*map(with_last_comment, issues[:limit])))


server.run()
