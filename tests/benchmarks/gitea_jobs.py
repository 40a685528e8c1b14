"""Everyday jobs on Gitea, each as calls to the tools of recipes/gitea.yaml and as calls to a tool per operation.

The sequences for a tool per operation are those of a caller who knows Gitea well and makes no mistake: it filters on
the server, asks for no more rows than it needs, knows when a page is the last, and skips every safety check.
Where there are several good sequences, all run and the cheapest counts.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import gitea_project as project
from gitea_project import CLOSED_BUGS, LONG_THREAD, OPEN_BUGS, PULL_REQUEST, QUESTIONS, comment_count, reply, title

REPORT = {"title": "Totals are off by a cent", "body": "Add 0.10 and 0.20 on an invoice. The total is 0.31."}
REASON = "Fixed in version 1.5."


@dataclass(frozen=True)
class Job:
    """`facts` must all be in what the caller was shown. `prepare` makes what a write uses up, before each sequence."""

    name: str
    facts: Sequence[str]
    with_recipe: Callable
    with_operations: Sequence[Callable]
    prepare: Callable = lambda gitea: None


def issues(call, **filters):
    return call("issueListIssues", type="issues", **filters)


def bugs_then_each_thread(call):
    for bug in issues(call, labels="bug", limit=50):
        if bug["comments"]:
            call("issueGetComments", index=bug["number"])


def bugs_then_all_comments(call):
    issues(call, labels="bug", limit=50)
    page = 1
    while len(call("issueGetRepoComments", limit=50, page=page)) == 50:
        page += 1


def newest_bug_with_recipe(call):
    call("get_issue_thread", number=call("find_issues", label="bug", state="closed", limit=1)["issues"][0]["number"])


def newest_bug(call):
    call("issueGetComments", index=issues(call, labels="bug", state="closed", limit=1)[0]["number"])


def thread(call):
    call("issueGetIssue", index=LONG_THREAD)
    call("issueGetComments", index=LONG_THREAD)


def pull_request(call):
    call("repoGetCombinedStatusByRef", ref=call("repoGetPullRequest", index=PULL_REQUEST)["head"]["sha"])
    call("repoListPullReviews", index=PULL_REQUEST)
    call("repoGetPullRequestFiles", index=PULL_REQUEST)


def docs(call):
    for entry in call("GetTree", sha="HEAD", recursive=True)["tree"]:
        if entry["path"].endswith(".md"):
            call("repoGetRawFile", filepath=entry["path"])


def file_bug(call):
    ids = [label["id"] for label in call("issueListLabels") if label["name"] in ("bug", "urgent")]
    call("issueCreateIssue", body={**REPORT, "labels": ids})


def close(call):
    call("issueCreateComment", index=OPEN_BUGS[0], body={"body": REASON})
    call("issueEditIssue", index=OPEN_BUGS[0], body={"state": "closed"})


OPEN_BUGS_JOB = Job(
    "Open bugs with the last comment of each",
    [*map(title, OPEN_BUGS), *(reply(bug, comment_count(bug) - 1) for bug in OPEN_BUGS if comment_count(bug))],
    lambda call: call("find_open_bugs", limit=50),
    [bugs_then_each_thread, bugs_then_all_comments],
)

# The writes come last, so that every server reads the same data.
EVERYDAY_JOBS = (
    Job(
        "Search open issues for a word",
        [title(bug) for bug in OPEN_BUGS if "Invoice" in title(bug)],
        lambda call: call("find_issues", query="invoice"),
        [lambda call: issues(call, q="invoice")],
    ),
    Job(
        "List the open questions",
        [*map(title, QUESTIONS)],
        lambda call: call("find_issues", label="question"),
        [lambda call: issues(call, labels="question")],
    ),
    Job(
        "List the 20 newest open issues",
        [*map(title, [*OPEN_BUGS, *QUESTIONS][-20:])],
        lambda call: call("find_issues"),
        [lambda call: issues(call, limit=20)],
    ),
    Job(
        "Read an issue and its 8 comments",
        [title(LONG_THREAD), *(reply(LONG_THREAD, n) for n in range(comment_count(LONG_THREAD)))],
        lambda call: call("get_issue_thread", number=LONG_THREAD),
        [thread],
    ),
    Job(
        "Read the thread of the newest closed bug",
        [title(CLOSED_BUGS[-1]), reply(CLOSED_BUGS[-1], 0)],
        newest_bug_with_recipe,
        [newest_bug],
    ),
    Job(
        "See whether a pull request can merge",
        ["Keep the last row", "REQUEST_CHANGES", "browser", *project.CHANGED_FILES],
        lambda call: call("get_pull_request_status", number=PULL_REQUEST),
        [pull_request],
    ),
    Job(
        "Find a phrase in 9 Markdown files",
        ["docs/backups.md", "retention period is 30 days"],
        lambda call: call("search_docs", query="retention period"),
        [docs],
    ),
    Job(
        "File a bug with two labels",
        ["urgent"],
        lambda call: call("file_bug_report", **REPORT, labels=["bug", "urgent"]),
        [file_bug],
    ),
    Job(
        "Close an issue with a comment",
        ["closed"],
        lambda call: call("close_issue", number=OPEN_BUGS[0], comment=REASON),
        [close],
        lambda gitea: gitea.send("PATCH", f"{project.PATH}/issues/{OPEN_BUGS[0]}", {"state": "open"}),
    ),
    Job(
        "Delete a branch",
        [],
        lambda call: call("delete_branch", branch="old-work"),
        [lambda call: call("repoDeleteBranch", branch="old-work")],
        lambda gitea: gitea.post(f"{project.PATH}/branches", {"new_branch_name": "old-work"}),
    ),
)
