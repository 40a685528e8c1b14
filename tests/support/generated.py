"""Runs a generated server inside the test's own process, against a function in place of the API."""

import importlib
import os
import sys
from contextlib import contextmanager
from unittest.mock import patch

import httpx2
from anyio.from_thread import start_blocking_portal

from support.sample_client import SampleClient


def write_project(files, folder):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


@contextmanager
def serving(folder, answer, settings):
    """A client of the project in `folder`. `answer` gets each request, so none reaches a network."""
    (package,) = (path.name for path in (folder / "src").glob("*_mcp"))
    with patch.object(sys, "path", [str(folder / "src"), *sys.path]), patch.dict(os.environ, settings):
        try:
            module = importlib.import_module(f"{package}.server")
            server = module.build_server(module.SERVICE, transport=httpx2.MockTransport(answer))
            with start_blocking_portal() as portal:
                client = SampleClient(portal, server)
                with portal.wrap_async_context_manager(client.mcp):
                    yield client
        finally:
            for name in [name for name in sys.modules if name.partition(".")[0] == package]:
                del sys.modules[name]
