"""What an operation's method and path say that it does, and to what."""

import re
from dataclasses import dataclass
from typing import Literal

from toolchef.draft.words import vocabulary, words
from toolchef.naming import snake
from toolchef.spec import Operation

Role = Literal["list", "search", "get", "create", "update", "delete", "action", "other"]
# A path's segments in snake_case, with HOLE for each parameter.
Shape = tuple[str, ...]
HOLE = "{}"

ACTIONS = vocabulary(
    "cancel close merge approve reject complete start stop restart send pay capture confirm finalize refund void "
    "publish archive reopen move copy assign resolve retry rerun pause resume enable disable activate deactivate "
    "submit accept decline invite join rename restore return renew ship"
)
_ENDINGS: dict[Role, tuple[str, ...]] = {
    "list": ("list", "all"),
    "search": ("search", "query", "find", "scroll"),
    "get": ("info", "get", "show"),
    "create": ("create", "add", "new"),
    "update": ("update", "edit"),
    "delete": ("delete", "remove"),
}
_PREFIX = re.compile(r"apis?|rest|v\d\w*|n\d\w*")


@dataclass(frozen=True)
class Route:
    role: Role
    # The path of the collection that it works on.
    collection: Shape
    # How many path parameters follow the collection, to name one member.
    keys: int = 0
    verb: str = ""


def shape_of(path: str) -> Shape:
    """Versions and format suffixes are dropped, and `/users.list` reads as `/users/list`."""
    bare = re.sub(r"[./]json$", "", path.partition("#")[0].partition("?")[0])
    parts = re.findall(r"\{[^}]*\}|[^/.:{]+", bare)
    names = (HOLE if part.startswith("{") else snake(part) for part in parts)
    return tuple(name for name in names if not _PREFIX.fullmatch(name))


def tags_of(operation: Operation) -> tuple[str, ...]:
    """An operation without tags is filed under the start of its path."""
    return operation.tags or tuple(part for part in shape_of(operation.path) if part != HOLE)[:1]


def route_of(operation: Operation) -> Route:
    shape, method = shape_of(operation.path), operation.method
    last = shape[-1] if shape else ""
    ending = next((role for role, endings in _ENDINGS.items() if last in endings), None)
    collection, keys = without_keys(shape[:-1])
    if shape[:1] == ("search",):
        return Route("other", without_keys(shape)[0])
    if collection and method == "GET" and last.startswith("find_by") and not keys:
        return Route("search", collection)
    if collection and last in ACTIONS and method in ("POST", "PUT"):
        return Route("action", collection, keys, last)
    if collection and ending:
        methods = {"list": "GET POST", "search": "GET POST", "get": "GET"}.get(ending, "POST PUT PATCH DELETE")
        fits = method in methods and not (keys and ending in ("list", "search", "create"))
        return Route(ending if fits else "other", collection, keys)
    collection, keys = without_keys(shape)
    if not collection or ending:
        return Route("other", collection)
    verbs = set(words(operation.name))
    roles: dict[str, Role] = {"GET": "list", "POST": "other" if verbs & {"get", "search", "query"} else "create"}
    if keys:
        roles = {"GET": "get", "DELETE": "delete", "PATCH": "update"}
        roles["PUT"] = "create" if "create" in verbs else "update"
        roles["POST"] = "other" if "restore" in (operation.summary or "").lower() else "update"
    return Route(roles.get(method, "other"), collection, keys)


def without_keys(shape: Shape) -> tuple[Shape, int]:
    keys = next((count for count, part in enumerate(reversed(shape)) if part != HOLE), len(shape))
    return shape[: len(shape) - keys], keys
