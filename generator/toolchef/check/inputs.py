"""Works out each input's type from what the recipe declares and from how the steps use it."""

from dataclasses import replace
from functools import partial
from typing import cast

from toolchef import recipe
from toolchef.check.literals import bound_in_words, check_literal, compiled
from toolchef.check.model import Input
from toolchef.check.report import Demand, Report
from toolchef.check.tree import Variable
from toolchef.check.types import UNKNOWN, describe_schema, from_input
from toolchef.diagnostics import Span, suggest
from toolchef.spec import Field, Schema
from toolchef.spec.model import ANY, Kind

_KINDS: dict[type, Kind] = {
    str: "string",
    bool: "boolean",
    int: "integer",
    float: "number",
    list: "array",
    tuple: "array",
    dict: "object",
}
_BOUND_KEYS = {
    "minimum": ("minimum", ("integer", "number")),
    "maximum": ("maximum", ("integer", "number")),
    "minLength": ("min_length", ("string",)),
    "maxLength": ("max_length", ("string",)),
    "minItems": ("min_items", ("array",)),
    "maxItems": ("max_items", ("array",)),
}
_STRING = Schema("string")


class _Conflict(Exception):
    """No value fits both schemas."""


def check_input(
    report: Report, name: str, written: recipe.Input | None, demands: list[Demand], span: Span, *, required: bool = True
) -> Input:
    """`required` holds unless `written` says otherwise."""
    problems = len(report.diagnostics)
    schema = ANY
    if not (written and written.broken):
        with report.reading_spec(span):
            schema = _settle(report, name, written, demands, span)
    if written and (written.has("default") or written.optional is not None):
        required = not (written.has("default") or written.optional)
    if written and written.default is not None and len(report.diagnostics) == problems:
        check_literal(report, written.default, schema, f"the default of `{name}`", written.at("default"))
    for example in (written.examples or ()) if written else ():
        check_literal(report, example, schema, f"an example of `{name}`", written.at("examples") if written else span)
    own_description = written.description if written else None
    schema = replace(
        schema, default=written.default if written else None, description=own_description or schema.description
    )
    sends_null = bool(written and written.nullable)
    of = replace(from_input(schema), absent=not required and schema.default is None, null=sends_null)
    failed = len(report.diagnostics) > problems or (written and written.broken)
    return Input(
        Variable(name, UNKNOWN if failed else of, "input", schema=schema, sends_null=sends_null),
        schema,
        required,
        span,
        borrowed_description=not own_description,
        handle=written.handle if written else None,
        examples=tuple(written.examples or ()) if written else (),
    )


def _settle(report: Report, name: str, written: recipe.Input | None, demands: list[Demand], span: Span) -> Schema:
    inherited = ANY
    users: list[str] = []
    for demand in (demand for demand in demands if demand.binding):
        try:
            inherited = _both(inherited, demand.schema)
        except _Conflict:
            wanted = "none of its values" if demand.schema.kind == inherited.kind else describe_schema(demand.schema)
            message = f"no value of `{name}` fits both {' and '.join(users)} and {demand.label}, which takes {wanted}"
            report.error(
                "conflicting-uses", message, span, "convert it in one place, as with `str(...)`, or use two inputs"
            )
            return ANY
        users.append(demand.label)
    declared = _declared_kind(written)
    for hint in (demand.schema for demand in demands if not demand.binding):
        if (
            inherited.kind == "any"
            and not users
            and declared in (None, hint.kind, "integer" if hint.kind == "number" else None)
        ):
            inherited = hint if not (written and written.enum) else replace(hint, enum=None)
        elif inherited.kind == hint.kind == "array" and inherited.items.kind == "any":
            inherited = replace(inherited, read_items=hint.read_items)
    if not users and inherited.kind == "array" and inherited.items.kind == "any":
        inherited = replace(inherited, read_items=None if written and written.default else lambda: _STRING)
    if not users and written:
        # A hint only suggests: what the recipe declares is not measured against it.
        inherited = replace(
            inherited, bounds={key: limit for key, limit in inherited.bounds.items() if not written.has(key)}
        )
    if inherited.kind == "any" and not users and declared is None:
        inherited = _STRING if not (written and written.handle) else ANY
    return (
        _narrowed(report, f"`{name}`", " and ".join(dict.fromkeys(users)) or "its use", inherited, written)
        if written
        else inherited
    )


def _declared_kind(written: recipe.Input | None) -> Kind | None:
    if written is None:
        return None
    if written.type:
        return cast(Kind, written.type)
    if written.items or written.properties:
        return "array" if written.items else "object"
    kinds = {_KINDS.get(type(value)) for value in written.enum or [written.default] if value is not None}
    if not kinds and (written.minimum is not None or written.maximum is not None):
        kinds = {_KINDS[type(limit)] for limit in (written.minimum, written.maximum) if limit is not None}
    return "number" if kinds == {"integer", "number"} else next(iter(kinds), None) if len(kinds) < 2 else "string"


def _both(left: Schema, right: Schema) -> Schema:
    """What fits both."""
    if "any" in (left.kind, right.kind):
        kept, other = (right, left) if left.kind == "any" else (left, right)
        return replace(kept, description=kept.description or other.description)
    if "union" in (left.kind, right.kind):
        if left.kind == right.kind:
            return left
        union, other = (left, right) if left.kind == "union" else (right, left)
        for variant in union.variants:
            try:
                return replace(_both(variant, other), description=left.description or right.description)
            except _Conflict:
                continue
        raise _Conflict
    if left.kind != right.kind and {left.kind, right.kind} != {"integer", "number"}:
        raise _Conflict
    enum = (
        tuple(value for value in left.enum if value in right.enum)
        if left.enum and right.enum
        else left.enum or right.enum
    )
    bounds = {**left.bounds, **right.bounds}
    for key in left.bounds.keys() & right.bounds.keys():
        bounds[key] = (min if "max" in key.lower() else max)(left.bounds[key], right.bounds[key])
    if enum == () or bounds.get("minimum", float("-inf")) > bounds.get("maximum", float("inf")):
        raise _Conflict
    items = _both(left.items, right.items) if left.kind == "array" else None
    return replace(
        left,
        kind="integer" if right.kind == "integer" else left.kind,
        description=left.description or right.description,
        format=left.format or right.format,
        enum=enum,
        bounds=bounds,
        pattern=_all_patterns(left.pattern, right.pattern),
        fields=left.fields or right.fields,
        read_items=(lambda: items) if items else None,
    )


def _all_patterns(*patterns: str | None) -> str | None:
    distinct = [pattern for pattern in dict.fromkeys(patterns) if pattern]
    if len(distinct) < 2:
        return next(iter(distinct), None)
    return "^" + "".join(rf"(?=[\s\S]*?(?:{pattern}))" for pattern in distinct)


def _narrowed(report: Report, subject: str, users: str, inherited: Schema, written: recipe.Input) -> Schema:
    """`inherited` with what the recipe declares, which may not widen it."""
    kind = _declared_kind(written)
    # A whole-number default or limit does not make a number an integer; only `type` does.
    if kind and (written.type or inherited.kind in ("any", "union")):
        try:
            if (kind, inherited.kind) == ("number", "integer"):
                raise _Conflict
            inherited = _both(inherited, Schema(kind))
        except _Conflict:
            message = f"{subject} is {describe_schema(Schema(kind))}, but {users} takes {describe_schema(inherited)}"
            report.error("wrong-type", message, written.at("type"), "remove `type`: an input inherits it")
            return ANY
    schema = replace(inherited, bounds=_narrowed_bounds(report, subject, users, inherited, written))
    if written.enum and schema.kind == "array":
        report.error(
            "misplaced-key", f"{subject} is a list, so `enum` belongs under its `items`", written.key_at("enum")
        )
    elif written.enum:
        for value in written.enum:
            check_literal(report, value, schema, users if schema.enum else subject, written.at("enum"))
        schema = replace(schema, enum=tuple(written.enum))
    if written.pattern and compiled(written.pattern) is None:
        report.error(
            "bad-pattern",
            f"the pattern of {subject} is not a regular expression that Python reads",
            written.at("pattern"),
        )
    if written.format and schema.format in ("date", "date-time") and written.format != schema.format:
        report.error("widened-input", f"{users} takes a {schema.format}", written.at("format"), "remove `format`")
    schema = replace(
        schema,
        format=written.format or schema.format,
        pattern=_all_patterns(schema.pattern, written.pattern),
        description=written.description or schema.description,
    )
    for key, wanted in (("items", "array"), ("properties", "object"), ("pattern", "string")):
        if written.has(key) and schema.kind != wanted:
            report.error(
                "misplaced-key",
                f"`{key}` does not apply to {subject}, which is {describe_schema(schema)}",
                written.key_at(key),
            )
            return ANY
    if schema.kind == "array":
        return _with_items(report, subject, users, schema, written)
    return _with_properties(report, subject, users, schema, written) if written.properties else schema


def _narrowed_bounds(
    report: Report, subject: str, users: str, inherited: Schema, written: recipe.Input
) -> dict[str, int | float]:
    bounds = dict(inherited.bounds)
    for key, (attribute, kinds) in _BOUND_KEYS.items():
        limit = getattr(written, attribute)
        if limit is None:
            continue
        if inherited.kind not in kinds:
            message = f"`{key}` does not apply to {subject}, which is {describe_schema(inherited)}"
            report.error("misplaced-key", message, written.key_at(key), f"add `type: {kinds[0]}`, or remove `{key}`")
        elif key in bounds and (limit > bounds[key] if key.startswith("max") else limit < bounds[key]):
            message = f"{subject} may not be wider than {users}, which takes {bound_in_words(key, bounds[key])}"
            report.error(
                "widened-input", message, written.at(key), "a recipe may narrow what the spec allows, never widen it"
            )
        else:
            bounds[key] = limit
    for low, high in (("minimum", "maximum"), ("minLength", "maxLength"), ("minItems", "maxItems")):
        if low in bounds and high in bounds and bounds[low] > bounds[high]:
            report.error(
                "out-of-bounds",
                f"no value of {subject} is {bound_in_words(low, bounds[low])} and {bound_in_words(high, bounds[high])}",
                written.span,
            )
    return bounds


def _with_items(report: Report, subject: str, users: str, schema: Schema, written: recipe.Input) -> Schema:
    item = schema.items
    if written.items:
        item = _narrowed(report, f"an item of {subject}", users, _or_string(item, written.items), written.items)
    elif item.kind == "any" and schema.read_items is None:
        sample = next(iter(written.default), "") if isinstance(written.default, list | tuple) else ""
        item = Schema(_KINDS.get(type(sample), "string"))
    return replace(schema, read_items=lambda: item)


def _or_string(inherited: Schema, written: recipe.Input) -> Schema:
    return _STRING if inherited.kind == "any" and _declared_kind(written) is None else inherited


def _with_properties(report: Report, subject: str, users: str, schema: Schema, written: recipe.Input) -> Schema:
    fields = {}
    for name, declared in written.properties.items():
        known = schema.fields.get(name)
        if known is None and schema.fields and schema.values is None:
            report.error(
                "unknown-field", f"{users} has no field `{name}`", declared.span, suggest(name, schema.fields, "it has")
            )
        inherited = _or_string(known.schema if known else schema.values or ANY, declared)
        narrowed = _narrowed(report, f"`{name}` of {subject}", users, inherited, declared)
        if declared.has("default"):
            report.error(
                "misplaced-key",
                "only a whole input can have a default",
                declared.key_at("default"),
                "use `optional: true`",
            )
        fields[name] = Field(name, not declared.optional, partial(_itself, narrowed))
    for name, field in schema.fields.items():
        if field.required and not field.schema.read_only and not (name in fields and fields[name].required):
            report.error(
                "widened-input",
                f"{users} requires the field `{name}`",
                written.key_at("properties"),
                "add it, as a required one",
            )
    return replace(schema, fields=fields, origin=f"{subject} at {written.span}", read_values=None)


def _itself(schema: Schema) -> Schema:
    return schema
