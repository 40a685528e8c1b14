"""Runs a real, empty Gitea."""

import os
import pwd
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from string import Template

import httpx2

from support.waiting import wait_for


@dataclass(frozen=True)
class Gitea:
    """Gitea's own API, as the admin `alice`, for seeding it and for seeing what a tool did."""

    url: str
    token: str
    http: httpx2.Client

    def send(self, method, path, body=None, **query):
        headers = {"Authorization": f"token {self.token}"}
        return self.http.request(method, self.url + path, json=body, params=query, headers=headers)

    def get(self, path, **query):
        return self.send("GET", path, **query).raise_for_status().json()

    def post(self, path, body, **query):
        return self.send("POST", path, body, **query).raise_for_status().json()


@contextmanager
def running_gitea(install):
    # Not pytest's tmp_path, which only its owner can enter.
    with tempfile.TemporaryDirectory(prefix="gitea-") as data, httpx2.Client(trust_env=False, timeout=60) as http:
        port, config, log = _free_port(), Path(data, "app.ini"), Path(data, "gitea.log")
        config.write_text(Template(Path(__file__).with_name("gitea.ini").read_text()).substitute(data=data, port=port))
        command = [install / "bin/gitea", "--config", config]
        options = _unprivileged(install, config)

        def run(arguments):
            done = subprocess.run(
                [*command, *arguments.split()], check=False, capture_output=True, text=True, **options
            )
            assert done.returncode == 0, done.stdout + done.stderr
            return done.stdout

        run("migrate")
        account = "--username alice --email alice@example.invalid --random-password --must-change-password=false"
        run(f"admin user create --admin {account}")
        token = run("admin user generate-access-token --username alice --scopes all --raw").split()[-1]
        gitea = Gitea(f"http://127.0.0.1:{port}/api/v1", token, http)

        with (
            log.open("w") as output,
            subprocess.Popen([*command, "web"], stdout=output, stderr=output, **options) as web,
        ):

            def answers():
                assert web.poll() is None, log.read_text()
                try:
                    return gitea.send("GET", "/version").is_success
                except httpx2.TransportError:
                    return False

            try:
                wait_for(answers, "Gitea to start")
                yield gitea
            finally:
                web.terminate()


def _unprivileged(install, config):
    """Options for subprocess. Gitea refuses to run as root, so root hands the data folder to `nobody`."""
    account = pwd.getpwuid(os.getuid())
    identity = {}
    if account.pw_uid == 0:
        account = pwd.getpwnam("nobody")
        identity = {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
        for path in (config.parent, config):
            shutil.chown(path, account.pw_uid, account.pw_gid)
    env = {"HOME": str(config.parent), "USER": account.pw_name, "PATH": f"{install / 'bin'}:/usr/bin:/bin"}
    return {"cwd": config.parent, "env": env, **identity}


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
