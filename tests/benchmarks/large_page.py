"""What it costs to read five fields from a 2 MB page, beyond fetching it, in units of `json.loads` of that page."""

import gc
import json
from functools import partial

from contenders import BY_HAND, LEAN_FASTMCP, NODE_PEER, OURS
from figures import Figures, Goal, medians, seconds
from items_api import PAGES, item_servers

TOOLS = {"list_first": "first 20", "list_matching": "filter on all"}


def timing(action, *arguments, **keywords):
    return lambda: [seconds(partial(action, *arguments, **keywords))]


def times_for(servers, page):
    """The peers cannot pick fields or rows, so they pass the whole page on."""
    samplers = {
        "parsing": timing(json.loads, json.dumps(PAGES[page]).encode()),
        "request": timing(servers[BY_HAND].call, "bare_request", id=page),
    }
    for tool in TOOLS:
        expected = servers[BY_HAND].call(tool, id=page)["structuredContent"]
        assert expected["items"] and servers[OURS].ok(tool, id=page) == expected
        samplers |= {(name, tool): timing(servers[name].call, tool, id=page) for name in (OURS, BY_HAND)}
    peers = {name: timing(servers[name].call, "get_page", id=page) for name in (LEAN_FASTMCP, NODE_PEER)}
    for name in peers:
        assert PAGES[page][-1]["title"] in servers[name].call("get_page", id=page)["content"][0]["text"]
    return {name: time for name, (time,) in (medians(samplers, rounds=41) | medians(peers, rounds=5)).items()}


def measure():
    table, goals = (
        [["Page, and what is read", "`json.loads`", "Bare request", OURS, BY_HAND, LEAN_FASTMCP, NODE_PEER]],
        [],
    )
    with item_servers() as servers:
        # Or `json.loads` would be charged for collecting this process's other objects.
        gc.freeze()
        for page, rows in PAGES.items():
            found = times_for(servers, page)
            for tool, reading in TOOLS.items():
                case = f"{len(rows):,} rows, {reading}"
                columns = ("parsing", "request", (OURS, tool), (BY_HAND, tool), LEAN_FASTMCP, NODE_PEER)
                table.append([case, *(f"{found[column] * 1000:.1f} ms" for column in columns)])
                extra = (found[OURS, tool] - found["request"]) / found["parsing"]
                goals.append(Goal(f"2 MB page of {case}: time over the request ÷ `json.loads`", extra, 1.5))
    return Figures([table], goals)
