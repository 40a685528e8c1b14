"""The round trip over stdio of a call that makes one request, and gives the same small item from every server."""

import statistics
from functools import partial

from contenders import BY_HAND, FASTMCP, LEAN_FASTMCP, OURS
from figures import Figures, Goal, medians, seconds
from items_api import item, item_servers

CALLS_A_TURN = 100


def turn(server):
    times = [seconds(partial(server.call, "get_item", id=1)) for _ in range(CALLS_A_TURN)]
    return statistics.median(times), statistics.quantiles(times, n=20)[-1]


def measure():
    with item_servers() as servers:
        for server in servers.values():
            assert item(1)["link_2"] in server.call("get_item", id=1)["content"][0]["text"]
        found = medians({name: partial(turn, server) for name, server in servers.items()}, rounds=21)
    goals = [
        Goal("One-request call ÷ FastMCP's", found[OURS][0] / found[FASTMCP][0], 0.7),
        Goal("One-request call ÷ FastMCP's, no output schemas", found[OURS][0] / found[LEAN_FASTMCP][0], 0.7),
        Goal("One-request call ÷ hand-written", found[OURS][0] / found[BY_HAND][0], 1.15),
    ]
    rows = [[name, *(f"{time * 1000:.2f} ms" for time in times)] for name, times in found.items()]
    return Figures([[["Server", "Median", "95th percentile"], *rows]], goals)
