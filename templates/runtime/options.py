"""The operator's settings that decide what is served."""

from collections.abc import Iterable, Sequence

from .definitions import Tool
from .environment import setting


def listed(variable: str) -> list[str]:
    """The items of a comma-separated setting."""
    return [item for part in setting(variable, str, "").split(",") if (item := part.strip())]


def offered(prefix: str, tools: Iterable[Tool]) -> list[Tool]:
    """The tools that READ_ONLY and TOOLS leave on."""
    read_only = setting(f"{prefix}_READ_ONLY", bool, False)
    chosen = listed(f"{prefix}_TOOLS")
    return [tool for tool in tools if (tool.read_only or not read_only) and (tool.name in chosen or not chosen)]


def require(variables: Sequence[str]) -> None:
    """Fail now for a missing setting, rather than after a write."""
    for variable in variables:
        setting(variable, str)
