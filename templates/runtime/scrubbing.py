"""Keeps credentials, and the API's address, out of whatever leaves the process."""

import base64
import json
import os
import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import quote, quote_plus

from .definitions import Service
from .environment import setting

HIDDEN = "[hidden]"
SHORTEST_SECRET = 4
_URL = re.compile(r"\b[a-zA-Z][a-zA-Z0-9+]{0,15}://[^\s\"'<>]*[^\s\"'<>.,;:)]")


def configured_secrets(service: Service) -> set[str]:
    """The secrets that are known before any request is made."""
    own = (f"{service.prefix}_{name}" for name in ("TOKEN", "SECRET", "PREVIOUS_SECRET", "ACCESS_KEY"))
    secrets = {value for variable in (*service.secrets, *own) if (value := setting(variable, str, ""))}
    for prefix in (
        variable.removesuffix("_PASSWORD") for variable in service.secrets if variable.endswith("_PASSWORD")
    ):
        if username := setting(f"{prefix}_USERNAME", str, ""):
            login = f"{username}:{os.environ.get(f'{prefix}_PASSWORD', '')}"
            secrets.add(base64.b64encode(os.fsencode(login)).decode())
    return secrets


def hide_secrets(text: str, secrets: Iterable[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        for spelling in _spellings(secret):
            if spelling in text:
                # A short password would otherwise punch holes in ordinary words.
                pattern = re.escape(spelling) if len(secret) >= 8 else rf"(?<!\w){re.escape(spelling)}(?!\w)"
                text = re.sub(pattern, HIDDEN, text)
    # JSON from an API can hold half of a surrogate pair, which no transport can encode.
    return text if text.isascii() else text.encode(errors="replace").decode()


def hide_hosts(text: str, hosts: Iterable[str]) -> str:
    """Remove the given hosts, along with any URL that names one."""
    hosts = sorted(hosts, key=len, reverse=True)
    if not hosts:
        return text
    in_url = re.compile(rf"(?<![\w-])({'|'.join(map(re.escape, hosts))})(?![\w-])")
    # A host such as `orders` is an ordinary word too, unless it has its port.
    bare = "|".join(re.escape(host) + (r"(:\d+)" if re.fullmatch(r"[\w-]+", host) else r"(:\d+)?") for host in hosts)
    text = _URL.sub(lambda url: HIDDEN if in_url.search(url[0].lower()) else url[0], text)
    return re.sub(rf"(?<![\w-])({bare})(?![\w-])", HIDDEN, text)


@lru_cache(maxsize=256)
def _spellings(secret: str) -> tuple[str, ...]:
    if len(secret) < SHORTEST_SECRET:
        return ()
    raw = secret.encode(errors="replace")
    escaped = quote(raw, safe="")
    lower_case = re.sub("%..", lambda escape: escape[0].lower(), escaped)
    return tuple(dict.fromkeys([secret, escaped, lower_case, quote(raw), quote_plus(raw), json.dumps(secret)[1:-1]]))
