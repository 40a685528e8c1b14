"""Chooses which of an operation's optional arguments are worth an input."""

import re
from collections.abc import Sequence

from toolchef.check.model import Slot
from toolchef.draft.guesses import Call
from toolchef.draft.projection import SECRET
from toolchef.draft.view import items_of
from toolchef.spec import Schema

SEARCH = re.compile(r"q|query|search|keywords?|search_term|filter_term|term")
_MECHANICS = re.compile(
    r"page|per_page|page_\w+|limit|offset|\w*cursor|marker|usemarker|(start|end)ing_\w+|before|after|expand|fields|"
    r"include\w*|pretty|format|callback|timeout\w*|dry_run|field_\w+|\w*version\w*|metadata|test_\w+|\w*_callback\w*"
)
_FILTERS = [
    (SEARCH, 9),
    (re.compile(r"status(es)?|state|email|name|title"), 8),
    (re.compile(r"labels?|tags?|tag_name|label_selector|types?|category|to|from_|filters?"), 6),
    (re.compile(r"assignee|assigned_by|creator|created_by|author|poster|owner|user|customer|[a-z]+_id"), 5),
    (re.compile(r"since|(start|end|from|to)_date|(created|updated)_(after|since)|base|head|branch|path|sha"), 4),
    (re.compile(r"sort|sort_by|order_by|active|archived|draft|all|milestones?|file_extensions"), 3.5),
]
_CONTENT = [
    (re.compile(r"title|name|subject|email|body|text|content|message|to|from_|head|base|image|data"), 8),
    (
        re.compile(
            r"description|state|status|amount|currency|quantity|price|unit_amount|customer|product|charge|payment_intent|items|line_items|item"
        ),
        7,
    ),
    (re.compile(r"labels|tags|assignees|priority|reviewers|[a-z]+_id|phone|private|draft|reason|merge_method"), 5),
    (re.compile(r"milestone|due_(date|on|at)|(first|last|full)_name|location|dates?|color|role|active|topic"), 4),
]


def is_simple(schema: Schema) -> bool:
    """Whether a model can give it as a plain value, or a list of them."""
    value = items_of(schema) or schema
    return value.kind in ("string", "integer", "number", "boolean") and value.format != "binary"


def simple_variant(schema: Schema) -> dict[str, object] | None:
    """The keys that narrow a union to text, or to a list of texts."""
    rows = items_of(schema)
    if rows and any(each.kind == "string" for each in rows.variants):
        return {"type": "array", "items": {"type": "string"}}
    return {"type": "string"} if any(each.kind == "string" and not each.enum for each in schema.variants) else None


def filters_of(call: Call, most: int = 6) -> list[str]:
    return _best(call, _FILTERS, most)


def content_of(call: Call, most: int = 7) -> list[str]:
    return _best(call, _CONTENT, most)


def _best(call: Call, table: Sequence[tuple[re.Pattern[str], float]], most: int) -> list[str]:
    worths = {
        name: next((worth for pattern, worth in table if pattern.fullmatch(name)), 2 if slot.schema.enum else 1)
        for name, slot in call.arguments.items()
        if name not in call.required and not call.pages_by(slot) and _offerable(name, slot)
    }
    ranked = sorted(worths, key=lambda name: -worths[name])
    # Of a few arguments each is likely to matter; of many, only the well-known ones are.
    own = [slot for slot in call.arguments.values() if slot.place in ("query", "body", "whole body")]
    few = len(ranked) <= 3 if call.view.endpoint.effect == "read" else len(own) <= 6 and all(map(_is_plain, own))
    return [name for name in ranked if worths[name] > 3 or (few and not _is_switch(call, name))][:most]


def _is_plain(slot: Slot) -> bool:
    return is_simple(slot.schema)


def _is_switch(call: Call, name: str) -> bool:
    return call.arguments[name].schema.kind == "boolean" and call.view.endpoint.effect == "read"


def _offerable(name: str, slot: Slot) -> bool:
    schema = slot.schema
    if schema.deprecated or getattr(slot.field, "deprecated", False) or slot.place not in ("query", "body"):
        return False
    if name == "since" and schema.kind == "integer" and " ID" in (schema.description or ""):
        return False
    if SECRET.search(name) or _MECHANICS.fullmatch(name) or "deprecated" in (schema.description or "").lower()[:60]:
        return False
    if name in ("items", "line_items", "item") and essentials(items_of(schema) or schema):
        return True
    return is_simple(schema) or simple_variant(schema) is not None or (name, schema.kind) == ("data", "object")


def essentials(schema: Schema) -> dict[str, Schema]:
    """The few plain fields, by wire name, that are enough to make an object; none if it takes more."""
    fields = {name: each for name, each in schema.fields.items() if not each.schema.read_only}
    needed = [name for name, each in fields.items() if each.required]
    needed = needed or [name for name in fields if name in ("price", "sku", "product_id")][:1]
    fits = schema.kind == "object" and len(needed) < 4 and all(is_simple(fields[name].schema) for name in needed)
    return {name: fields[name].schema for name in needed} if fits else {}
