"""Fills Gitea with more of everything than fits in its largest page, which is 50 rows."""

import secrets
from base64 import b64encode

from support.waiting import wait_for

WIDGETS = "/repos/alice/widgets"  # Tests only read this one.
SCRATCH = "/repos/alice/scratch"  # Tests write to this one.

MANY = 55
OPEN_BUGS = range(1, 56)
CLOSED_BUGS = range(56, 59)
QUESTIONS = range(59, 66)
PULL_REQUEST = 66


def seed(gitea):
    labels = _repository(gitea, "widgets")
    _repository(gitea, "scratch")
    _issues(gitea, labels)
    _docs(gitea)
    _pull_request(gitea, labels)
    # The text index trails the writes.
    wait_for(lambda: gitea.get(f"{WIDGETS}/issues", q="gearbox", type="issues"), "the search index")


def _repository(gitea, name):
    """Gitea lists labels by name, so the ones that tests use come after the first page."""
    gitea.post("/user/repos", {"name": name, "auto_init": True, "default_branch": "main"})
    names = [*(f"area-{n:02}" for n in range(MANY)), "bug", "question", "twin", "twin", "urgent"]
    return {
        label: gitea.post(f"/repos/alice/{name}/labels", {"name": label, "color": "#336699"})["id"] for label in names
    }


def _issues(gitea, labels):
    for number in (*OPEN_BUGS, *CLOSED_BUGS, *QUESTIONS):
        issue = {
            "title": "Which oil suits the gearbox?" if number == QUESTIONS[-1] else f"Report {number}",
            "body": f"Details of {number}.",
            "labels": [labels["question" if number in QUESTIONS else "bug"]],
            "closed": number in CLOSED_BUGS,
        }
        gitea.post(f"{WIDGETS}/issues", issue)
    for number, count in {1: MANY, 3: 1, 54: 2}.items():
        for n in range(1, count + 1):
            gitea.post(f"{WIDGETS}/issues/{number}/comments", {"body": f"Comment {n} on {number}"})


def _docs(gitea):
    files = {f"docs/page-{n:02}.md": f"# Page {n}\n\nRoutine upkeep.\n" for n in range(MANY)}
    files["docs/winter care.md"] = "Filler. " * 200 + "Drain the Coolant before the first frost. " + "Filler. " * 200
    files["src/pump.py"] = "coolant = 1\n"
    _commit(gitea, files, branch="main")


def _pull_request(gitea, labels):
    _commit(gitea, {f"parts/part-{n:02}.txt": "one\ntwo\n" for n in range(MANY)}, branch="main", new_branch="parts")
    pull = gitea.post(
        f"{WIDGETS}/pulls", {"title": "Add parts", "head": "parts", "base": "main", "labels": [labels["bug"]]}
    )

    # Gitea lists the newest first, which pushes the one check that still fails towards the second page.
    statuses = [("flaky", "failure"), ("deploy", "failure"), ("flaky", "success")]
    for context, state in [*statuses, *((f"unit-{n:02}", "success") for n in range(MANY))]:
        gitea.post(f"{WIDGETS}/statuses/{pull['head']['sha']}", {"context": context, "state": state})

    for login in ("bob", "carol"):
        account = {"username": login, "email": f"{login}@example.invalid", "password": secrets.token_urlsafe()}
        gitea.post("/admin/users", {**account, "must_change_password": False})
    reviews = [
        ("bob", "REQUEST_CHANGES"),
        *[("alice", "COMMENT")] * MANY,
        ("bob", "APPROVED"),
        ("carol", "REQUEST_CHANGES"),
    ]
    for login, event in reviews:
        review = {"event": event, "body": f"{login} says {event}"}
        gitea.post(f"{WIDGETS}/pulls/{PULL_REQUEST}/reviews", review, sudo=login)


def _commit(gitea, files, **branches):
    changes = [
        {"operation": "create", "path": path, "content": b64encode(text.encode()).decode()}
        for path, text in files.items()
    ]
    gitea.post(f"{WIDGETS}/contents", {"files": changes, "message": "Add files", **branches})
