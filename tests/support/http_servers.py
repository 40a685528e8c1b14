"""Generated servers as processes that listen on loopback."""

import os
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx2

import toolchef
from support.waiting import wait_for


@dataclass
class Listening:
    process: subprocess.Popen
    client: httpx2.Client
    port: int
    log: Path

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/mcp"


def generated(recipe, folder):
    for name, text in toolchef.generate(recipe).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def listening_on_loopback(command, folder, port=None, **options):
    """Runs a command until the block ends. Without `port`, one is chosen and given to the command as `--port`."""
    if port is None:
        port = free_port()
        command = [*command, "--port", str(port)]
    log = folder / f"server-{port}.log"
    # A connection for each request lets every worker have its share.
    headers = {"Connection": "close"}
    with (
        log.open("wb") as output,
        subprocess.Popen(command, stdout=output, stderr=output, **options) as process,
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=90, trust_env=False) as client,
    ):

        def healthy():
            assert process.poll() is None, log.read_text()
            with suppress(httpx2.TransportError):
                return client.get("/health").is_success

        try:
            wait_for(healthy, "the server to listen")
            yield Listening(process, client, port, log)
            process.terminate()
            process.wait(30)
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(5)
            process.kill()


def environment(project, **settings):
    """Settings are given without their prefix."""
    prefix = _package(project).removesuffix("_mcp").upper()
    named = {f"{prefix}_{name}": str(value) for name, value in settings.items()}
    return {**os.environ, "PYTHONPATH": str(project / "src"), "no_proxy": "*", **named}


def served(project, **settings):
    command = [sys.executable, "-m", _package(project), "--http"]
    return listening_on_loopback(command, project, env=environment(project, **settings))


def _package(project):
    [package] = (project / "src").glob("*_mcp")
    return package.name
