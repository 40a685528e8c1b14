"""What hosts ask of a listed tool, written down apart from the code that builds the schemas."""

import json
import re

from jsonschema import Draft202012Validator

_KEYWORD_SCHEMA = Draft202012Validator(Draft202012Validator.META_SCHEMA)
_REFUSED = {"$ref", "$defs", "definitions", "title", "const", "oneOf", "allOf", "not", "x-mcp-header"}
_TOO_STRICT_FOR_OUTPUT = {"required", "enum", "format", "minimum", "maximum", "minLength", "maxLength", "pattern"}


def host_problems(tool):
    """`tool` is an entry of tools/list, as JSON data."""
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", tool["name"]):
        yield "the tool's name is illegal"
    if not 0 < len(tool["description"]) <= 1024:
        yield "the description is empty or too long"
    if not {"readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"} <= tool["annotations"].keys():
        yield "an annotation is missing"
    if tool["inputSchema"].get("additionalProperties") is not False:
        yield "unknown arguments are allowed"
    if len(json.dumps(tool["inputSchema"])) > 16 * 1024:
        yield "the input schema is over 16 KiB"
    for key, refused in (("inputSchema", _REFUSED), ("outputSchema", _REFUSED | _TOO_STRICT_FOR_OUTPUT)):
        root = tool[key]
        if root.get("type") != "object" or "properties" not in root or "anyOf" in root:
            yield f"{key} is no plain object"
        yield from (f"{key} is no JSON Schema: {error.message}" for error in _KEYWORD_SCHEMA.iter_errors(root))
        yield from _schema_problems(root, key, refused)


def _schema_problems(schema, place, refused):
    yield from (f"{place} has {keyword}" for keyword in refused & schema.keys())
    if isinstance(schema.get("type"), list):
        yield f"{place} has a list of types"
    if schema.get("type") == "array" and not isinstance(schema.get("items"), dict):
        yield f"{place} has no items"
    properties = schema.get("properties", {})
    yield from (f"{place} has the name {name}" for name in properties if not re.fullmatch(r"\w{1,64}", name, re.ASCII))
    yield from (f"{place} requires the unknown {name}" for name in schema.get("required", ()) if name not in properties)
    inner = [*properties.items(), *enumerate(schema.get("anyOf", ()))]
    inner += [(key, schema[key]) for key in ("items", "additionalProperties") if isinstance(schema.get(key), dict)]
    for key, each in inner:
        yield from _schema_problems(each, f"{place}.{key}", refused)
