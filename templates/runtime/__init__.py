"""What generated tools run on."""

from .auth import ApiKey, Basic, Bearer, OAuth2
from .call import Limits
from .client import Session
from .command import build_app, main
from .confirmation import confirm
from .custom import custom_tool
from .dates import now, to_date, to_datetime, today, unix
from .definitions import HandleKind, Paged, Prompt, Resource, Service, Tool
from .environment import setting
from .errors import Remedy, ToolError
from .fanout import each, mapped
from .handles import handle
from .jsondata import NULL, Json, Model, Null, dig, plain
from .listing import Listing
from .paging import Paging
from .reads import Reads
from .request import Body, Part, Request, Styled, elements, entries, file_content
from .resources import link
from .rows import Rows, first_page, pick, pick_or_none, take, take_page
from .serving import ServiceServer, build_server
from .steps import allow, or_skip, poll, step, write
from .texts import b64decode, b64encode, excerpt, to_text, truncate
from .upstream import Failure, Upstream
from .values import (
    and_then,
    as_boolean,
    as_integer,
    as_list,
    as_number,
    as_object,
    as_string,
    at,
    coalesce,
    contains,
    divide,
    first,
    flatten,
    floor_divide,
    largest,
    last,
    maybe,
    need,
    ordered,
    power,
    remainder,
    size_of,
    smallest,
    to_integer,
    to_number,
    unique,
    unless_null,
    without_nulls,
)

__all__ = [
    "NULL",
    "ApiKey",
    "Basic",
    "Bearer",
    "Body",
    "Failure",
    "HandleKind",
    "Json",
    "Limits",
    "Listing",
    "Model",
    "Null",
    "OAuth2",
    "Paged",
    "Paging",
    "Part",
    "Prompt",
    "Reads",
    "Remedy",
    "Request",
    "Resource",
    "Rows",
    "Service",
    "ServiceServer",
    "Session",
    "Styled",
    "Tool",
    "ToolError",
    "Upstream",
    "allow",
    "and_then",
    "as_boolean",
    "as_integer",
    "as_list",
    "as_number",
    "as_object",
    "as_string",
    "at",
    "b64decode",
    "b64encode",
    "build_app",
    "build_server",
    "coalesce",
    "confirm",
    "contains",
    "custom_tool",
    "dig",
    "divide",
    "each",
    "elements",
    "entries",
    "excerpt",
    "file_content",
    "first",
    "first_page",
    "flatten",
    "floor_divide",
    "handle",
    "largest",
    "last",
    "link",
    "main",
    "mapped",
    "maybe",
    "need",
    "now",
    "or_skip",
    "ordered",
    "pick",
    "pick_or_none",
    "plain",
    "poll",
    "power",
    "remainder",
    "setting",
    "size_of",
    "smallest",
    "step",
    "take",
    "take_page",
    "to_date",
    "to_datetime",
    "to_integer",
    "to_number",
    "to_text",
    "today",
    "truncate",
    "unique",
    "unix",
    "unless_null",
    "without_nulls",
    "write",
]
