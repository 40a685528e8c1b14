"""One MCP request over HTTP, for tests that need to see its status and headers."""

import json
import re

REVISION = "2026-07-28"
META = {
    "io.modelcontextprotocol/protocolVersion": REVISION,
    "io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}},
}


def rpc(client, method="tools/call", *, token=None, headers=None, agreeing_to=None, **params):
    """`agreeing_to` is an earlier result that asked for confirmation."""
    sent = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": REVISION, "Mcp-Method": method}
    if name := params.get("name", params.get("uri")):
        sent["Mcp-Name"] = name
    if token:
        sent["Authorization"] = f"Bearer {token}"
    if agreeing_to:
        yes = {"action": "accept", "content": {"confirm": True}}
        params["inputResponses"] = dict.fromkeys(agreeing_to["inputRequests"], yes)
        params["requestState"] = agreeing_to["requestState"]
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": {**params, "_meta": META}}
    return client.post("/mcp", json=message, headers=sent | (headers or {}))


def result_of(response):
    assert response.status_code == 200, response.text
    # The answer to a slow call turns into an event stream, whose last message is the result.
    events = re.findall(r"^data: (.*)", response.text, re.MULTILINE)
    return json.loads(events[-1] if events else response.text)["result"]
