"""Settles where a listing's rows are and how to get its next page: as the recipe says, else as the spec shows."""

from dataclasses import replace
from typing import NoReturn

from toolchef import recipe
from toolchef.check.model import Endpoint, Paging, Slot
from toolchef.check.paging_signs import Signs, readable
from toolchef.check.report import Report
from toolchef.diagnostics import Span, nearest, suggest
from toolchef.naming import snake, spelled
from toolchef.spec import Schema
from toolchef.spec.model import ANY


class Unsettled(Exception):
    """Paging cannot be settled; the reason was reported."""


def settle_paging(report: Report, endpoint: Endpoint, span: Span) -> tuple[Paging, Schema] | None:
    """The paging, and the schema of one row."""
    try:
        return _Settler(report, endpoint, span).settle()
    except Unsettled:
        return None


class _Settler:
    def __init__(self, report: Report, endpoint: Endpoint, span: Span) -> None:
        self.report, self.endpoint, self.span = report, endpoint, span
        self.signs = Signs(endpoint)
        self.page = endpoint.operation.response.schema
        own, default = endpoint.options and endpoint.options.paging, endpoint.api.options.paging
        # A default is a statement about the whole API, so a key that one operation lacks is no mistake.
        self.strict = bool(own)
        self.stated: recipe.Paging | None = own or (default if default and self._applies(default) else None)

    def _applies(self, default: recipe.Paging) -> bool:
        if default.param:
            return self._parameter(default.param) is not None
        return default.style in (None, "none", "link") or self.signs.position(default.style or "") is not None

    def settle(self) -> tuple[Paging, Schema]:
        stated = self.stated
        if stated and stated.broken:
            raise Unsettled
        announced = self.signs.detect(ANY)
        items, row = self._rows(announced.items if announced else None)
        detected = self.signs.detect(row)
        if stated and stated.style:
            paging = detected if detected and detected.style == stated.style else self._blank(stated)
        else:
            paging = detected or self._unclear()
        paging = replace(paging, items=items)
        if stated:
            paging = self._with_stated(paging, stated, row)
        if paging.style != "none" and self.endpoint.effect != "read":
            message = f"following the pages of `{self.endpoint.name}` would repeat a {self.endpoint.operation.method}"
            self._fail("paged-write", message, self.span, f"if it only reads, say so:\n{self._yaml('effect: read')}")
        return self._placed(paging), row

    def _blank(self, stated: recipe.Paging) -> Paging:
        common = self.signs.common()
        if stated.style in (None, "none"):
            return Paging("none", total=common.total)
        if stated.style == "link":
            return replace(common, style="link")
        token = self.signs.next_token if stated.style == "cursor" else None
        return replace(common, style=stated.style or "none", param=self.signs.position(stated.style or ""), next=token)

    def _with_stated(self, paging: Paging, stated: recipe.Paging, row: Schema) -> Paging:
        if stated.param:
            paging = replace(paging, param=self._stated_parameter(stated, "param", stated.param))
        if stated.size:
            paging = replace(paging, size=self._stated_parameter(stated, "size", stated.size) or paging.size)
        if stated.next:
            paging = replace(paging, next=self._stated_field(stated, "next", stated.next, row))
        if stated.total:
            paging = replace(paging, total=self._stated_field(stated, "total", stated.total, row), total_ends=True)
        if stated.has_more:
            paging = replace(paging, has_more=self._stated_field(stated, "has_more", stated.has_more, row))
        if stated.style == "link" and not stated.next and "link" in self.endpoint.operation.response.headers:
            paging = replace(paging, next=None)
        needed = {"page": ["param"], "offset": ["param"], "cursor": ["param", "next"]}.get(paging.style, [])
        for key in needed:
            if getattr(paging, key) is None:
                message = f"the `{paging.style}` paging of `{self.endpoint.name}` needs `{key}`"
                self._fail("incomplete-paging", message, stated.span, f"add `{key}: NAME`")
        return replace(paging, page_size=stated.page_size, start=paging.start if stated.start is None else stated.start)

    def _placed(self, paging: Paging) -> Paging:
        """With where its parameters go, and the declared limits of the size."""
        found = {name: self._parameter(name) for name in (paging.param, paging.size) if name}
        position = found.get(paging.param or "")
        if paging.style in ("page", "offset") and position and position[2].kind not in ("integer", "number", "any"):
            message = f"`{paging.param}` of `{self.endpoint.name}` is no integer, so it cannot count pages or rows"
            self._fail(
                "wrong-type", message, self.stated.at("param") if self.stated else self.span, "use `style: cursor`"
            )
        size = found.get(paging.size or "")
        least, most = (size[2].bounds.get(key) if size else None for key in ("minimum", "maximum"))
        if most and paging.page_size and paging.page_size > most and self.stated and self.strict:
            self._fail("out-of-bounds", f"`{paging.size}` is at most {most}", self.stated.at("page_size"))
        return replace(
            paging,
            in_body=tuple(name for name, slot in found.items() if slot and slot[0].place == "body"),
            min_size=int(least) if least and least > 1 else None,
            max_size=int(most) if most else None,
        )

    def _parameter(self, written: str) -> tuple[Slot, str, Schema] | None:
        """A query parameter or a dotted path in the body: its slot, its wire name and its schema."""
        for place in ("query", "body"):
            slots = {slot.field.wire_name: slot for slot in self.endpoint.slots if slot.place == place}
            if matches := spelled(written, slots):
                return slots[matches[0]], matches[0], slots[matches[0]].field.schema
            head, _, rest = written.partition(".")
            if place == "body" and rest and (matches := spelled(head, slots)):
                path, schema = _follow(slots[matches[0]].field.schema, rest)
                return (slots[matches[0]], f"{matches[0]}.{path}", schema) if schema else None
        return None

    def _stated_parameter(self, stated: recipe.Paging, key: str, written: str) -> str | None:
        if found := self._parameter(written):
            return found[1]
        if self.strict:
            names = [snake(slot.field.wire_name) for slot in self.endpoint.slots if slot.place in ("query", "body")]
            message = f"`{self.endpoint.name}` has no query parameter or body field `{written}`"
            help = suggest(written, names, "it has") or "an overlay can add one that the spec leaves out"
            self._fail("unknown-parameter", message, stated.at(key), help)
        return None

    def _stated_field(self, stated: recipe.Paging, key: str, written: str, row: Schema) -> str:
        if written.startswith("header."):
            return written
        of_row = key == "next" and written.startswith("item.")
        root, written = (row, written.removeprefix("item.")) if of_row else (self.page, written)
        path, schema = _follow(root, written)
        names = [snake(name) for name in root.fields]
        head = written.partition(".")[0]
        # Specs often leave out a whole envelope of paging fields; a single unknown name is more likely a slip.
        undeclared_envelope = "." in written and nearest(snake(head), names) is None
        if schema is None and self.strict and not undeclared_envelope:
            message = f"{'a row' if of_row else 'the response'} of `{self.endpoint.name}` has no field `{written}`"
            self._fail("unknown-field", message, stated.at(key), suggest(head, names, "it has"))
        return f"item.{path}" if of_row else path

    def _rows(self, announced: str | None) -> tuple[str | None, Schema]:
        if rows := _array_in(self.page):
            return None, rows.items
        stated = self.stated
        if written := (stated and stated.items) or announced:
            path, schema = _follow(self.page, written)
            if schema and (rows := _array_in(schema) or (schema if schema.kind == "any" else None)):
                return path, rows.items
            if self.strict and stated and stated.items:
                message = f"the response of `{self.endpoint.name}` has no list `{written}`"
                self._fail(
                    "unknown-field", message, stated.at("items"), suggest(written, _arrays(self.page), "its lists are")
                )
        if not self.page.fields and self.page.kind in ("any", "union") and self.endpoint.response != "text":
            return None, ANY
        arrays = _arrays(self.page)
        if len(arrays) == 1:
            return next(iter(arrays.items()))
        problem = f"has several lists ({', '.join(arrays)})" if arrays else "declares no list"
        example = self._yaml(f"paging: {{items: {next(iter(arrays), 'FIELD')}}}")
        help = f"say which field holds the rows:\n{example}"
        self._fail(
            "unclear-rows",
            f"list keys need rows, but the response of `{self.endpoint.name}` {problem}",
            self.span,
            help,
        )

    def _unclear(self) -> Paging:
        position = self.signs.hint or "PARAMETER"
        guess = f"paging: {{style: cursor, param: {position}, next: {self.signs.next_token or 'FIELD'}}}"
        if page := self.signs.position("page"):
            guess = f"paging: {{style: page, param: {page}}}"
        help = (
            f"add this under the API, with its real style and names:\n{self._yaml(guess)}\n"
            "`next` is a response field, `header.NAME` or `item.FIELD`; `style: none` means one response"
        )
        self._fail(
            "unclear-paging", f"`{self.endpoint.name}` looks paged, but the spec does not show how", self.span, help
        )

    def _yaml(self, line: str) -> str:
        return f"  operations:\n    {self.endpoint.name}:\n      {line}"

    def _fail(self, code: str, message: str, span: Span, help: str | None = None) -> NoReturn:
        self.report.error(code, message, span, help)
        raise Unsettled


def _follow(schema: Schema, written: str) -> tuple[str, Schema | None]:
    """A dotted path in wire names, and the schema at its end: None if it is not declared, `ANY` in an open object."""
    head, _, rest = (written, "", "") if written in schema.fields else written.partition(".")
    matches = spelled(head, schema.fields)
    if not matches:
        return written, ANY if (not schema.fields and schema.kind in ("any", "object")) or schema.values else None
    found = schema.fields[matches[0]].schema
    if not rest:
        return matches[0], found
    path, end = _follow(found, rest)
    return f"{matches[0]}.{path}", end


def _array_in(schema: Schema) -> Schema | None:
    return next((each for each in (schema, *schema.variants) if each.kind == "array"), None)


def _arrays(page: Schema) -> dict[str, Schema]:
    """The lists in a response, with the schema of their rows: its own, else those one object down."""
    fields = {name: schema for name, field in page.fields.items() if (schema := readable(field))}
    if not any(map(_array_in, fields.values())):
        inner = (
            (f"{name}.{key}", readable(field))
            for name, schema in fields.items()
            for key, field in schema.fields.items()
        )
        fields = {path: schema for path, schema in inner if schema}
    return {path: rows.items for path, schema in fields.items() if (rows := _array_in(schema))}
