"""The size of tools/list for the GitHub recipe, and for the peers on the operations that it uses."""

import contenders
from contenders import FASTMCP, NODE_PEER, OURS
from figures import UNCALLED_URL, Figures, Goal, compact, tokens
from github_inputs import RECIPE


def measure():
    spec = contenders.real_spec("github")
    cut = contenders.cut_spec(spec, contenders.operations_used(RECIPE, spec))
    servers = {
        OURS: contenders.toolchef(RECIPE, spec, UNCALLED_URL),
        FASTMCP: contenders.fastmcp(cut, UNCALLED_URL, output_schemas=True),
        NODE_PEER: contenders.node_peer(cut, UNCALLED_URL),
    }
    table, whole, bare = [["Server", "Tools", "Tokens", "Without output schemas"]], {}, {}
    for name, contender in servers.items():
        with contender.started() as server:
            tools = server.listing["tools"]
        stripped = [{key: value for key, value in tool.items() if key != "outputSchema"} for tool in tools]
        whole[name], bare[name] = tokens([compact(tools), compact(stripped)])
        table.append([name, len(tools), f"{whole[name]:,}", f"{bare[name]:,}"])
    goals = [
        Goal("tools/list: FastMCP's tokens ÷ toolchef's", whole[FASTMCP] / whole[OURS], 20, at_least=True),
        Goal("The same, both without output schemas", bare[FASTMCP] / bare[OURS], 3, at_least=True),
    ]
    return Figures([table], goals, {"GitHub tool list, without output schemas": bare})
