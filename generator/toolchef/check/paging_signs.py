"""Works out how an operation pages from what its spec shows."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from toolchef.check.model import Endpoint, Paging
from toolchef.diagnostics import ToolchefError
from toolchef.naming import snake
from toolchef.spec import Field, Schema

_SIZES = (
    "per_page",
    "page_size",
    "pagesize",
    "limit",
    "page_limit",
    "max_results",
    "max_items",
    "count",
    "size",
    "top",
)
_PAGES = ("page", "page_number", "page_num", "page_no", "current_page")
_OFFSETS = ("offset", "page_offset", "skip", "start_at", "start_index")
_TOKENS = (
    *("cursor", "page_cursor", "start_cursor", "next_cursor", "page_token", "next_page_token", "next_token"),
    *("pagination_token", "continuation_token", "continue_", "marker", "starting_after", "page_after", "after_id"),
)
# These are positions only beside other signs; alone they are as likely to be filters.
_VAGUE_TOKENS = ("after", "from_", "start", "next", "before", "since")
_NEXT_TOKENS = (
    *("next_cursor", "next_page_token", "next_token", "next_marker", "next_page_offset", "next_offset"),
    *("continuation_token", "continue_", "end_cursor", "last_id", "next_page", "next", "cursor", "after"),
)
_NEXT_LINKS = ("next_page_uri", "next_page_url", "next_url", "next_uri", "next_link", "odata_next_link")
_HAS_MORE = ("has_more", "has_next", "has_next_page", "has_more_pages", "more")
_TOTALS = ("total_count", "total", "total_results", "total_items", "total_size")
_ENVELOPES = (
    *("meta", "metadata", "response_metadata", "pagination", "paging", "page_info", "links", "pages", "cursors"),
    *("result", "next"),
)


class Signs:
    """An operation's parameters and response fields, looked up by their well-known names."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        slots = [slot for slot in endpoint.slots if slot.place in ("query", "body")]
        self._parameters = {snake(slot.field.wire_name): slot.field for slot in reversed(slots)}
        self._fields = sorted(_envelope(endpoint.operation.response.schema), key=lambda found: len(found[0]))

    def parameter(self, names: tuple[str, ...], kind: str | None = None) -> str | None:
        found = (self._parameters[name] for name in names if name in self._parameters)
        fitting = (
            field
            for field in found
            if kind in (None, field.schema.kind) and field.schema.format not in ("date", "date-time")
        )
        return next((field.wire_name for field in fitting), None)

    def field(self, names: tuple[str, ...], *kinds: str) -> str | None:
        for name in names:
            for path, schema in self._fields:
                if snake(path[-1]) == name and schema.kind in kinds:
                    return ".".join(path)
        return None

    @property
    def size(self) -> str | None:
        return self.parameter(_SIZES, "integer") or self.parameter(_SIZES, "number")

    def position(self, style: str) -> str | None:
        """The parameter that says where a page starts, in the given style."""
        if style == "cursor":
            return (
                self.parameter(_TOKENS)
                or self.parameter((*_PAGES, *_OFFSETS), "string")
                or self.parameter(_VAGUE_TOKENS[:4])
            )
        return self.parameter(_PAGES if style == "page" else (*_OFFSETS, "start"), "integer")

    @property
    def next_token(self) -> str | None:
        return self.field(_NEXT_TOKENS, "string", "integer", "union")

    @property
    def next_link(self) -> str | None:
        for path, schema in self._fields:
            words = [snake(part) for part in path]
            linked = "next" in words[-2:] and words[-1] in ("next", "href", "url")
            if (
                schema.kind == "string"
                and linked
                and ("links" in words or (len(words) > 1 and words[-1] != "next") or schema.format in ("uri", "url"))
            ):
                return ".".join(path)
        return self.field(_NEXT_LINKS, "string")

    def common(self) -> Paging:
        """The keys that every style shares."""
        headers = self.endpoint.operation.response.headers
        total = self.field(_TOTALS, "integer") or ("header.X-Total-Count" if "x-total-count" in headers else None)
        return Paging("none", size=self.size, total=total, has_more=self.field(_HAS_MORE, "boolean"))

    def detect(self, row: Schema) -> Paging | None:
        """None if the operation looks paged but its style is unclear."""
        common = self.common()
        if stated := _from_extensions(self.endpoint.operation.extensions, common):
            return stated
        if "link" in self.endpoint.operation.response.headers:
            return replace(common, style="link")
        if self.next_link:
            return replace(common, style="link", next=self.next_link)
        token, page, offset = self.position("cursor"), self.position("page"), self.position("offset")
        # A switch for markers means that offsets are what the operation does unasked.
        if token and self.next_token and not (offset and "usemarker" in self._parameters):
            return replace(common, style="cursor", param=token, next=self.next_token)
        if (opaque := self.parameter(_OFFSETS)) and (
            given := self.field(("next_page_offset",), "string", "integer", "union")
        ):
            return replace(common, style="cursor", param=opaque, next=given)
        last_id = self.parameter(("starting_after", "after_id", *(("after",) if common.has_more else ())))
        if last_id and "id" in row.fields:
            return replace(common, style="cursor", param=last_id, next="item.id")
        if bool(page) != bool(offset) and (page or offset != "start" or common.size):
            first = self._parameters[snake(page)].schema if page else None
            start = 0 if first and 0 in (first.default, first.bounds.get("minimum")) and first.default != 1 else 1
            return replace(common, style="page" if page else "offset", param=page or offset, start=start)
        return None if self.hint or common.has_more else Paging("none", total=common.total)

    @property
    def hint(self) -> str | None:
        """A parameter or field which suggests that there is more than one page."""
        vague = self.parameter((*_VAGUE_TOKENS, "token")) if self.size else None
        return (
            self.parameter((*_TOKENS, *_PAGES, *_OFFSETS))
            or (vague if vague != "token" else None)
            or self.field(_NEXT_TOKENS[:8], "string", "integer")
        )


def _envelope(schema: Schema, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Schema]]:
    """The fields of a response that can be about the page, as opposed to its rows."""
    known = {*_NEXT_TOKENS, *_NEXT_LINKS, *_HAS_MORE, *_TOTALS, *_ENVELOPES, "href", "url"}
    for name, field in schema.fields.items():
        if snake(name) in known and (found := readable(field)):
            yield (*path, name), found
            if len(path) < 2 and snake(name) in _ENVELOPES:
                yield from _envelope(found, (*path, name))


def readable(field: Field) -> Schema | None:
    """A field that is only being looked at, not used, must not block the recipe."""
    try:
        return field.schema
    except ToolchefError:
        return None


def _from_extensions(extensions: Mapping[str, Any], common: Paging) -> Paging | None:
    if isinstance(pageable := extensions.get("x-ms-pageable"), dict):
        link, items = pageable.get("nextLinkName"), _path(pageable.get("itemName")) or "value"
        return replace(common, style="link" if link else "none", next=_path(link), items=items)
    if isinstance(fern := extensions.get("x-fern-pagination"), dict):
        common = replace(
            common, items=_path(fern.get("results")), has_more=_path(fern.get("has-next-page")) or common.has_more
        )
        if link := _path(fern.get("next_uri") or fern.get("next_path")):
            return replace(common, style="link", next=link)
        if (cursor := _path(fern.get("cursor"))) and (token := _path(fern.get("next_cursor"))):
            return replace(common, style="cursor", param=cursor, next=token)
        if position := _path(fern.get("offset")):
            by_rows = (fern.get("step") and "page" not in snake(position).split("_")[-1:]) or "offset" in snake(
                position
            )
            return replace(
                common,
                style="offset" if by_rows else "page",
                param=position,
                size=_path(fern.get("step")) or common.size,
            )
    if isinstance(speakeasy := extensions.get("x-speakeasy-pagination"), dict):
        return _from_speakeasy(speakeasy, common)
    return None


def _from_speakeasy(stated: dict[str, Any], common: Paging) -> Paging | None:
    listed, outputs = stated.get("inputs", []), stated.get("outputs")
    if not isinstance(listed, list) or not isinstance(outputs, dict):
        return None
    inputs = {str(each.get("type")): _path(each.get("name")) for each in listed if isinstance(each, dict)}
    common = replace(common, items=_path(outputs.get("results")), size=inputs.get("limit") or common.size)
    if link := _path(outputs.get("nextUrl")):
        return replace(common, style="link", next=link)
    if inputs.get("cursor") and (token := _path(outputs.get("nextCursor"))):
        rows, last, field = token.rpartition("].")
        if last:
            common, token = replace(common, items=common.items or rows.partition("[")[0] or None), f"item.{field}"
        return replace(common, style="cursor", param=inputs["cursor"], next=token)
    if inputs.get("page") or inputs.get("offset"):
        return replace(
            common, style="page" if inputs.get("page") else "offset", param=inputs.get("page") or inputs["offset"]
        )
    return None


def _path(written: object) -> str | None:
    """A dotted path from the `$.a.b`, `$request.a` and `$response.a` of the extensions."""
    if not isinstance(written, str):
        return None
    for root in ("$request", "$response", "$."):
        written = written.removeprefix(root)
    return written.lstrip(".").removesuffix("[*]").removeprefix("$" if written[1:2] in ("", "[") else "") or None
