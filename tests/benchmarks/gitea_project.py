"""The repository that the Gitea jobs work on: a small project's tracker, with short reports and short replies."""

import secrets
from base64 import b64encode
from itertools import cycle, product

from support.waiting import wait_for

OWNER, REPO = "alice", "ledger"
PATH = f"/repos/{OWNER}/{REPO}"

OPEN_BUGS = range(1, 36)
CLOSED_BUGS = range(36, 48)
QUESTIONS = range(48, 56)
PULL_REQUEST = 56
LONG_THREAD, LONG_THREAD_COMMENTS = QUESTIONS[0], 8
PAGES = ("backups", "billing", "exports", "imports", "install", "reports", "roles", "upgrading")
CHANGED_FILES = [f"src/export/{name}.py" for name in ("csv", "dates", "rows", "totals")]

_PARTS = ("CSV export", "Invoice list", "Login page", "Tax report", "Search box", "Bank import", "Audit log", "Chart")
_FAULTS = (
    "drops the last row",
    "is slow",
    "shows stale data",
    "ignores the time zone",
    "hangs",
    "rounds down",
    "is empty",
)
_REPLIES = (
    "I can reproduce this on 1.4.2.",
    "Could you attach the server log?",
    "It started after the last upgrade.",
    "A fix is on its way, but it needs a test first.",
    "Still happens with the cache turned off.",
)
_LABELS = ("bug", "docs", "duplicate", "enhancement", "help wanted", "question", "urgent", "wontfix")
_PROSE = "Open the settings page, choose the account, and save. The change applies from the next sign-in.\n\n"


def comment_count(number):
    """Four issues in five have replies, one to three of them."""
    return LONG_THREAD_COMMENTS if number == LONG_THREAD else 0 if number % 5 == 0 else 1 + number % 3


def title(number):
    fault, part = list(product(_FAULTS, _PARTS))[number - 1]
    return f"{part} {fault}"


def reply(number, position):
    return _REPLIES[(number + position) % len(_REPLIES)]


def seed(gitea):
    gitea.post("/user/repos", {"name": REPO, "auto_init": True, "default_branch": "main"})
    for login in ("bob", "carol"):
        account = {"username": login, "email": f"{login}@example.invalid", "password": secrets.token_urlsafe()}
        gitea.post("/admin/users", {**account, "must_change_password": False})
    labels = {name: gitea.post(f"{PATH}/labels", {"name": name, "color": "#336699"})["id"] for name in _LABELS}
    people = cycle(("alice", "bob", "carol"))
    for number in (*OPEN_BUGS, *CLOSED_BUGS, *QUESTIONS):
        issue = {
            "title": title(number),
            "body": f"{title(number)} since version 1.4. Sign in, open it, and compare it with last month's.",
            "labels": [labels["question" if number in QUESTIONS else "bug"]],
            "closed": number in CLOSED_BUGS,
        }
        gitea.post(f"{PATH}/issues", issue)
        for position in range(comment_count(number)):
            gitea.post(f"{PATH}/issues/{number}/comments", {"body": reply(number, position)}, sudo=next(people))
    pages = {f"docs/{name}.md": f"# {name.title()}\n\n{_PROSE * 15}" for name in PAGES}
    pages["docs/backups.md"] += "The retention period is 30 days.\n"
    _commit(gitea, pages)
    _pull_request(gitea)
    wait_for(lambda: gitea.get(f"{PATH}/issues", q=title(QUESTIONS[-1]), type="issues"), "the search index")


def _pull_request(gitea):
    _commit(gitea, dict.fromkeys(CHANGED_FILES, "rows = []\n"), new_branch="fix-export")
    pull = gitea.post(f"{PATH}/pulls", {"title": "Keep the last row", "head": "fix-export", "base": "main"})
    for context, state in {"lint": "success", "unit": "success", "browser": "failure"}.items():
        gitea.post(f"{PATH}/statuses/{pull['head']['sha']}", {"context": context, "state": state})
    for login, event in {"bob": "APPROVED", "carol": "REQUEST_CHANGES"}.items():
        gitea.post(f"{PATH}/pulls/{PULL_REQUEST}/reviews", {"event": event, "body": "See my notes."}, sudo=login)


def _commit(gitea, files, **branches):
    changes = [
        {"operation": "create", "path": path, "content": b64encode(text.encode()).decode()}
        for path, text in files.items()
    ]
    gitea.post(f"{PATH}/contents", {"files": changes, "message": "Add files", "branch": "main", **branches})
