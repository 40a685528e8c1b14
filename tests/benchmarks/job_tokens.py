"""The calls and tokens that jobs on a real Gitea take."""

import json
import os
import statistics
from contextlib import ExitStack, suppress
from pathlib import Path

import contenders
import gitea_project
from contenders import BY_HAND, FASTMCP, NODE_PEER, OURS, PEERS
from figures import Figures, Goal, compact, tokens
from gitea_jobs import EVERYDAY_JOBS, OPEN_BUGS_JOB
from gitea_project import OWNER, REPO

from support.gitea_server import running_gitea
from support.recipes import ROOT

SHORT_RECIPE = "toolchef, open_bugs.yaml"


class Caller:
    """Calls one server's tools, and keeps what a model would have written and read."""

    def __init__(self, name, server):
        self.name, self.server, self.written, self.read = name, server, [], []

    def __call__(self, tool, /, **arguments):
        if self.name in (FASTMCP, NODE_PEER):
            body = arguments.pop("body", {})
            arguments |= {"owner": OWNER, "repo": REPO}
            arguments |= {"requestBody": body} if body and self.name == NODE_PEER else body
        result = self.server.call(tool, **arguments)
        text = "".join(part["text"] for part in result["content"])
        # The Node peer reports a failure as an ordinary result.
        succeeded = text.startswith("API Response (Status: 2") if self.name == NODE_PEER else not result.get("isError")
        assert succeeded, (self.name, tool, text)
        self.written.append(tool + compact(arguments))
        # A result may come as text and as data. A host shows one of them, so the shorter counts.
        forms = [text, compact(result["structuredContent"])] if "structuredContent" in result else [text]
        self.read.append(min(forms, key=len))
        with suppress(ValueError):
            data = json.loads(text.partition("\n")[2] if self.name == NODE_PEER else text)
            return data["result"] if isinstance(data, dict) and data.keys() == {"result"} else data


def cost(job, name, server, gitea):
    """The tokens and calls of each of the job's sequences for this server."""
    costs = []
    for sequence in job.with_operations if name in (FASTMCP, NODE_PEER) else [job.with_recipe]:
        job.prepare(gitea)
        sequence(caller := Caller(name, server))
        unseen = [fact for fact in job.facts if fact not in "".join(caller.read)]
        assert not unseen, (name, job.name, unseen)
        costs.append((sum(tokens(caller.written + caller.read)), len(caller.written)))
    return sorted(costs)


def lines(path):
    """The lines that are not blank, after the first, which says what the file is."""
    return sum(bool(line.strip()) for line in path.read_text().splitlines()[1:])


def servers_for(gitea):
    recipe, spec = ROOT / "recipes/gitea.yaml", contenders.real_spec("gitea")
    cut = contenders.cut_spec(spec, contenders.operations_used(recipe, spec) | {"issueGetRepoComments"})
    url, token, repository = gitea.url, gitea.token, {"OWNER": OWNER, "REPO": REPO}
    return {
        OURS: contenders.toolchef(recipe, spec, url, token, **repository),
        SHORT_RECIPE: contenders.toolchef(PEERS / "open_bugs.yaml", spec, url, token, **repository),
        BY_HAND: contenders.by_hand("open_bugs_server.py", url, token, **repository),
        # Gitea's nulls break the schemas in its own spec.
        FASTMCP: contenders.fastmcp(cut, url, token, output_schemas=False),
        NODE_PEER: contenders.node_peer(cut, url, API_KEY_AUTHORIZATIONHEADERTOKEN=f"token {token}"),
    }


def measure():
    with running_gitea(Path(os.environ["TOOLCHEF_GITEA"])) as gitea, ExitStack() as stack:
        gitea_project.seed(gitea)
        servers = {name: stack.enter_context(each.started()) for name, each in servers_for(gitea).items()}
        bugs = {name: cost(OPEN_BUGS_JOB, name, server, gitea) for name, server in servers.items()}
        jobs = {
            job.name: {name: cost(job, name, servers[name], gitea)[0] for name in (OURS, FASTMCP, NODE_PEER)}
            for job in EVERYDAY_JOBS
        }
    length = {SHORT_RECIPE: lines(PEERS / "open_bugs.yaml"), BY_HAND: lines(PEERS / "open_bugs_server.py")}
    bugs_table = [["Server", "Calls", "Tokens", "Lines"]]
    bugs_table += [[name, calls, f"{size:,}", length.get(name, "")] for name in bugs for size, calls in bugs[name]]
    savings = {job: min(row[FASTMCP], row[NODE_PEER])[0] / row[OURS][0] for job, row in jobs.items()}
    jobs_table = [["Job: tokens (calls)", OURS, FASTMCP, NODE_PEER, "Best peer ÷ toolchef"]]
    for job, row in jobs.items():
        jobs_table.append([job, *(f"{size:,} ({calls})" for size, calls in row.values()), f"{savings[job]:.1f}"])
    best = {name: costs[0] for name, costs in bugs.items()}
    goals = [
        Goal("Open bugs: calls", best[OURS][1], 1),
        Goal("Open bugs: tokens ÷ hand-written", best[OURS][0] / best[BY_HAND][0], 1.1),
        Goal("Open bugs: lines ÷ hand-written", length[SHORT_RECIPE] / length[BY_HAND], 0.5),
        Goal("Ten jobs: best peer's tokens ÷ toolchef's, median", statistics.median(savings.values()), 10, True),
    ]
    bars = {
        "35 open bugs, each with its last comment": {name: best[name][0] for name in (OURS, FASTMCP, NODE_PEER)},
        "Ten everyday jobs, added up": {
            name: sum(row[name][0] for row in jobs.values()) for name in (OURS, FASTMCP, NODE_PEER)
        },
    }
    return Figures([bugs_table, jobs_table], goals, bars)
