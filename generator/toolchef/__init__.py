"""Compile an OpenAPI spec and a recipe into a typed MCP server."""

from collections.abc import Mapping
from pathlib import Path

from toolchef.diagnostics import Diagnostic, Span, ToolchefError

__all__ = ["Diagnostic", "Span", "ToolchefError", "generate"]


def generate(recipe: str | Path, spec: str | Path | Mapping[str, str | Path] | None = None) -> dict[str, str]:
    """The files of the recipe's server, as text by relative path. Nothing is written.

    `spec` is a path or URL to use in place of the recipe's own, or a mapping of them by API name.
    Raises ToolchefError, whose `diagnostics` are all the problems found.
    """
    # Imported here, so that the command line starts without them.
    from toolchef.compiler import compile_recipe
    from toolchef.emit import emit_project

    return emit_project(compile_recipe(recipe, spec).sound_plan())
