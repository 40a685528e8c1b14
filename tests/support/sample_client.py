"""Drives a generated server over stdio with the official MCP client, from plain synchronous tests."""

import json
import sys
from contextlib import contextmanager
from functools import partial

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp_types import ElicitResult

from support.recipes import ROOT


class SampleClient:
    """`answer` is what the user says when a tool asks for confirmation, and `questions` is what was asked."""

    def __init__(self, portal, server):
        self.answer, self.questions = "accept", []
        self.mcp = Client(server, elicitation_callback=self._reply, read_timeout_seconds=90)
        self._portal = portal

    def request(self, method, *arguments):
        """Runs a method of the MCP client, such as `read_resource`."""
        return self._portal.call(partial(getattr(self.mcp, method), *arguments))

    def ok(self, tool, /, **arguments):
        """The structured result, which the client has checked against the tool's output schema."""
        result = self.request("call_tool", tool, arguments)
        assert not result.is_error, result.content
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    def error(self, tool, /, **arguments):
        result = self.request("call_tool", tool, arguments)
        assert result.is_error, result.structured_content
        return result.content[0].text

    def walk(self, tool, field, /, **arguments):
        """The rows of `field` on every page."""
        rows = []
        for _ in range(50):
            page = self.ok(tool, **arguments)
            rows += page[field]
            if "nextCursor" not in page:
                return rows
            arguments["cursor"] = page["nextCursor"]
        raise AssertionError(f"{tool} never reached its last page")

    async def _reply(self, context, params):
        self.questions.append(params.message)
        ticked = dict.fromkeys(params.requested_schema["properties"], True)
        return ElicitResult(action=self.answer, content=ticked if self.answer == "accept" else None)


@contextmanager
def connected(command, *arguments, env):
    server = StdioServerParameters(command=str(command), args=list(arguments), env=env)
    with start_blocking_portal() as portal:
        client = SampleClient(portal, server)
        with portal.wrap_async_context_manager(client.mcp):
            yield client


def sample(name, project=None, **settings):
    """Connects to the committed sample `name`, or to the one in `project`. Settings are given without their prefix."""
    source = (project or ROOT / "samples" / f"{name}-mcp") / "src"
    env = {f"{name.upper()}_{setting}": value for setting, value in settings.items()}
    return connected(sys.executable, "-m", f"{name}_mcp", env={**env, "PYTHONPATH": str(source)})
