"""Matches the keys of an object in a request to the fields that its schema has."""

from collections.abc import Iterator
from contextlib import suppress

from toolchef.check.report import Report
from toolchef.check.tree import Const, Expr, ListLiteral, Origin
from toolchef.check.types import STRING, ListOf
from toolchef.diagnostics import ToolchefError, suggest
from toolchef.naming import snake, spelled
from toolchef.spec import Schema
from toolchef.spec.model import ANY

# Schemas can hold themselves, and each level multiplies the fields to look at.
_DEEPEST = 3


def find_field(report: Report, label: str, key: Expr, schema: Schema) -> tuple[str | None, Schema]:
    """The key's wire name, or None if it is known only at run time, and the schema of its value."""
    if not isinstance(key, Const):
        return None, schema.values or ANY
    written = str(key.value)
    matches = spelled(written, schema.fields)
    if not matches:
        if schema.fields and schema.values is None:
            help = suggest(written, map(snake, schema.fields), "its fields are")
            report.reject("unknown-field", f"{label} has no field `{written}`", key.origin, help)
        return written, schema.values or ANY
    if len(matches) > 1:
        help = "say which: " + " or ".join(f'`"{match}"`' for match in matches)
        report.reject("ambiguous-field", f"{label} has several fields that are written `{written}`", key.origin, help)
    field = schema.fields[matches[0]]
    if field.schema.read_only:
        report.reject("read-only-field", f"`{written}` is set by the API and cannot be sent", key.origin, "remove it")
    return field.wire_name, field.schema


def check_complete(report: Report, label: str, value: Expr, keys: list[Expr], schema: Schema) -> None:
    given = [key.value for key in keys if isinstance(key, Const)]
    # A key that is misspelled, or computed, may be the one that seems to be missing.
    if len(given) < len(keys) or (schema.values is None and any(key not in schema.fields for key in given)):
        return
    missing = [
        snake(name)
        for name, field in schema.fields.items()
        if field.required and name not in given and not field.schema.read_only
    ]
    if missing:
        listed = ", ".join(f"`{name}`" for name in missing)
        report.reject("missing-argument", f"{label} also needs {listed}", value.origin, f'add `"{missing[0]}": ...`')


def read_only_paths(schema: Schema, origin: Origin) -> list[Expr]:
    """Where an object from the API has fields that a request may not, each as a list of keys."""
    return [
        ListLiteral(tuple(Const(key, type=STRING, origin=origin) for key in path), type=ListOf(STRING), origin=origin)
        for path in _read_only(schema, _DEEPEST)
    ]


def _read_only(schema: Schema, depth: int) -> Iterator[tuple[str, ...]]:
    owner = schema.items if schema.kind == "array" else schema
    for name, field in owner.fields.items() if depth else ():
        # A fault in a field that the recipe does not name is no error.
        with suppress(ToolchefError):
            inner = [()] if field.schema.read_only else list(_read_only(field.schema, depth - 1))
            yield from ((name, *path) for path in inner)
