"""Runs a real, empty Kinto on loopback, with everything in memory."""

import subprocess
import sys
from contextlib import contextmanager

import httpx2

_SERVE = """
import kinto, waitress
app = kinto.main({}, **{
    "kinto.includes": "kinto.plugins.accounts",
    "kinto.userid_hmac_secret": "only-for-tests",
    "kinto.account_create_principals": "system.Everyone",
    "kinto.bucket_create_principals": "system.Authenticated",
    "kinto.paginate_by": "4",
    "multiauth.policies": "account",
    "multiauth.policy.account.use": "kinto.plugins.accounts.AccountsPolicy",
    **{f"kinto.{part}_backend": f"kinto.core.{part}.memory" for part in ("storage", "cache", "permission")},
})
server = waitress.create_server(app, host="127.0.0.1", port=0)
print(server.effective_port, flush=True)
server.run()
"""


@contextmanager
def running_kinto(log, user, password):
    """Kinto's own API, logged in as a new account. It sends at most four rows a page, whatever is asked for."""
    command = [sys.executable, "-c", _SERVE]
    with (
        log.open("w") as errors,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True) as process,
    ):
        try:
            port = process.stdout.readline().strip()
            assert port, log.read_text()
            with httpx2.Client(base_url=f"http://127.0.0.1:{port}/v1", trust_env=False, timeout=60) as http:
                http.put(f"/accounts/{user}", json={"data": {"password": password}}).raise_for_status()
                http.auth = (user, password)
                yield http
        finally:
            process.terminate()
