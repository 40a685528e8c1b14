"""The time from spawning a server to its first tools/list, and its memory then."""

import re
import time
from functools import partial
from pathlib import Path

import contenders
from contenders import BY_HAND, FASTMCP, LEAN_FASTMCP, NODE_PEER, OURS
from figures import UNCALLED_URL, Figures, Goal, medians
from github_inputs import RECIPE, recipe_with


def start(contender):
    started = time.perf_counter()
    with contender.started() as server:
        elapsed = time.perf_counter() - started
        status = Path(f"/proc/{server.process.pid}/status").read_text()
        return elapsed, int(re.search(r"VmRSS:\s*(\d+)", status)[1]) / 1024, len(server.tools)


def measure():
    spec = contenders.real_spec("github")
    cut = contenders.cut_spec(spec, contenders.operations_used(RECIPE, spec))
    servers = {
        "Empty server on the Python SDK": contenders.by_hand("empty_server.py", UNCALLED_URL),
        OURS: contenders.toolchef(RECIPE, spec, UNCALLED_URL),
        f"{OURS}, the recipe ten times over": contenders.toolchef(recipe_with(100), spec, UNCALLED_URL),
        BY_HAND: contenders.by_hand("items_server.py", UNCALLED_URL),
        FASTMCP: contenders.fastmcp(cut, UNCALLED_URL, output_schemas=True),
        LEAN_FASTMCP: contenders.fastmcp(cut, UNCALLED_URL, output_schemas=False),
        NODE_PEER: contenders.node_peer(cut, UNCALLED_URL),
    }
    found = medians({name: partial(start, each) for name, each in servers.items()}, rounds=11)
    empty, ours, hundred, *_ = found.values()
    goals = [
        Goal("Start-up ÷ the empty server's", ours[0] / empty[0], 1.15),
        Goal("Memory above the empty server's, MB", ours[1] - empty[1], 15),
        Goal("Start-up with 100 tools ÷ the empty server's", hundred[0] / empty[0], 1.3),
    ]
    rows = [[name, count, f"{time * 1000:.0f} ms", f"{memory:.0f} MB"] for name, (time, memory, count) in found.items()]
    return Figures([[["Server", "Tools", "Time", "Resident memory"], *rows]], goals)
