"""The names that generated code takes from elsewhere, and the imports that a module needs for them."""

import ast
from collections.abc import Mapping
from importlib.resources import files

RUNTIME = files("toolchef_templates") / "runtime"


def _runtime_names() -> list[str]:
    """Read from the source, because importing the runtime would load the whole MCP SDK."""
    module = ast.parse((RUNTIME / "__init__.py").read_text(encoding="utf-8"))
    return [alias.name for node in module.body if isinstance(node, ast.ImportFrom) for alias in node.names]


# A leading dot stands for the generated package.
SOURCES = {
    **dict.fromkeys(_runtime_names(), "._runtime"),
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
