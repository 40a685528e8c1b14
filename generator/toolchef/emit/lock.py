"""`toolchef.lock`, format 1. Locks stay in people's repositories, so every later version must read this one."""

import hashlib
import json
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict

from toolchef.emit.rendering import NOTICE

LOCK_NAME = "toolchef.lock"
FORMAT = 1

# What is known of one thing, such as `{"type": "integer", "maximum": 100}`. What does not hold is left out.
Facts = dict[str, Any]
# By subject, which is a place and a name: `query status`, `response data.id`, `input limit`.
Subjects = dict[str, Facts]


def _inside_the_folder(path: str) -> str:
    if any(part in ("", ".", "..") for part in path.split("/")) or set(path) & set("\\:") or not path.isprintable():
        raise ValueError("this is no path inside the server's folder")
    return path


class _Part(BaseModel):
    # A newer toolchef may add keys without a new format, as long as an older one is safe to ignore them.
    model_config = ConfigDict(frozen=True, strict=True, extra="ignore")


class LockedOperation(_Part):
    id: str | None = None
    route: str
    request: Facts = {}


class LockedTool(_Part):
    """A tool, a resource or a prompt."""

    # The bytes that it adds to the tool list.
    size: int = 0
    # What callers see. A hidden tool has none.
    contract: Subjects = {}
    # What it sends, leaves out and reads, by operation; that of the tools that it runs is included.
    calls: dict[str, Subjects] = {}
    runs: list[str] = []


class Lock(_Part):
    files: dict[Annotated[str, AfterValidator(_inside_the_folder)], str]
    # By the name that the recipe uses, which is `api.name` if it has several APIs.
    operations: dict[str, LockedOperation] = {}
    tools: dict[str, LockedTool] = {}
    resources: dict[str, LockedTool] = {}
    prompts: dict[str, LockedTool] = {}

    def routes(self) -> dict[str, str]:
        """Each operation's method and path, under every name that a recipe can call it by."""
        by_id = {
            "".join(name.rpartition(".")[:2]) + operation.id: operation.route
            for name, operation in self.operations.items()
            if operation.id
        }
        return by_id | {name: operation.route for name, operation in self.operations.items()}

    def text(self) -> str:
        """JSON with one subject to a line, so that a review shows one line for each change."""
        sections = self.model_dump(exclude_defaults=True)
        lines = [f'  "{name}": {_written(section, 1)}' for name, section in sections.items()]
        return ",\n".join([f'{{ "notice": "{NOTICE}"', f'  "format": {FORMAT}', *lines]) + "\n}\n"


def _written(value: object, depth: int, subject: bool = False) -> str:
    if subject or not isinstance(value, dict) or not value:
        return json.dumps(value, sort_keys=True)
    return "{\n" + ",\n".join(_entries(value, depth + 1)) + "\n" + "  " * depth + "}"


def _entries(mapping: dict[str, Any], depth: int) -> Iterator[str]:
    for key, value in sorted(mapping.items()):
        # Only a subject, or a fact of an operation's request, stands this deep and holds more than mappings.
        subject = depth > 3 and not (isinstance(value, dict) and all(isinstance(v, dict) for v in value.values()))
        yield f"{'  ' * depth}{json.dumps(key)}: {_written(value, depth, subject)}"


def digest(content: str | bytes) -> str:
    """The first 64 bits of SHA-256, with CRLF read as LF."""
    data = content.encode(errors="surrogatepass") if isinstance(content, str) else content
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]
