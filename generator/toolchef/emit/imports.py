"""The names that generated code takes from elsewhere, and the imports that a module needs for them."""

import ast
from collections.abc import Mapping

_RUNTIME = """
    NULL ApiKey Basic Bearer Body Failure HandleKind Json Limits Listing Model Null OAuth2 Paged Paging Part Prompt
    Reads Request Resource Rows Session Styled Tool ToolError Upstream allow and_then as_boolean as_integer as_list
    as_number as_object as_string at b64decode b64encode coalesce confirm contains dig divide each elements entries
    excerpt file_content first first_page flatten floor_divide handle largest last link mapped maybe need now or_skip
    ordered pick pick_or_none plain poll power remainder setting size_of smallest step take take_page to_date
    to_datetime to_integer to_number to_text today truncate unique unix unless_null without_nulls write
"""
# A leading dot stands for the generated package.
SOURCES = {
    **dict.fromkeys(_RUNTIME.split(), "._runtime"),
    **dict.fromkeys(("Mapping", "Sequence"), "collections.abc"),
    **dict.fromkeys(("dataclass", "field"), "dataclasses"),
    **dict.fromkeys(("date", "datetime", "timedelta"), "datetime"),
    **dict.fromkeys(("Literal", "cast"), "typing"),
    **dict.fromkeys(("handles", "models", "python"), "."),
    "Field": "pydantic",
    "Api": ".api",
    "settings": ".settings",
}
_BUILTINS = "abs all any bool bytes dict float int len list map max min object property round str sum"
# `l`, `O` and `I` are too easily misread for ruff to allow them.
_OWN = "api args reads self TOOL RESOURCE PROMPT SERVICE Input l O I"
RESERVED = frozenset({*SOURCES, *_BUILTINS.split(), *_OWN.split()})


def imports_for(code: str, depth: int, extra: Mapping[str, str] | None = None) -> str:
    """The imports for a module that is `depth` folders below the package. `extra` maps more names to their line."""
    tree = ast.parse(code)
    defined = {node.name for node in tree.body if isinstance(node, ast.ClassDef | ast.FunctionDef)}
    defined |= {
        target.id
        for node in tree.body
        if isinstance(node, ast.Assign)
        for target in node.targets
        if isinstance(target, ast.Name)
    }
    used = {
        node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
    } - defined
    lines = [line for name, line in (extra or {}).items() if name in used]
    for name in sorted(used & SOURCES.keys()):
        source = SOURCES[name]
        lines.append(f"from {'.' * depth if source.startswith('.') else ''}{source} import {name}")
    return "\n".join(lines)
