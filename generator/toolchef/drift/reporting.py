"""The three commands' reports, in the format asked for."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

from toolchef.diagnostics import ToolchefError
from toolchef.drift.compare import compare
from toolchef.drift.drift_report import drift_data, drift_markdown, drift_text
from toolchef.drift.file_report import checked_data, checked_text, written_data, written_text
from toolchef.drift.server import CommittedServer


@contextmanager
def errors_in(format: str) -> Iterator[None]:
    """Whoever asked for JSON gets it on a failure too. The error goes on, to be shown on stderr."""
    try:
        yield
    except ToolchefError as error:
        if format == "json":
            print(_json({"ok": False, "diagnostics": [asdict(each) for each in error.diagnostics]}), flush=True)
        raise


def generate_report(server: CommittedServer, format: str, *, force: bool) -> str:
    drift = compare(server) if server.lock and not server.compilation.diagnostics else None
    changes = server.write(force=force)
    if format == "json":
        tools = [asdict(change) for change in drift.changes] if drift else []
        return _json(written_data(server.folder, changes) | {"changes": tools})
    files = written_text(server.folder, changes, first=server.lock is None)
    return f"{drift_text(drift)}\n\n{files}" if drift and drift.changes else files


def check_report(server: CommittedServer, format: str) -> tuple[str, bool]:
    """The report, and whether all is well."""
    folder, changes = server.folder, server.differences()
    return _json(checked_data(folder, changes)) if format == "json" else checked_text(folder, changes), not changes


def diff_report(server: CommittedServer, format: str) -> tuple[str, bool]:
    """The report, and whether the recipe still compiles."""
    drift = compare(server)
    if format == "json":
        return _json(drift_data(drift)), not drift.broken
    return drift_markdown(drift) if format == "markdown" else drift_text(drift), not drift.broken


def _json(data: object) -> str:
    return json.dumps(data, indent=2)
