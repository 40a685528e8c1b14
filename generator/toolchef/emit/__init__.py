"""Python from a plan."""

from toolchef.emit.project import emit_project

__all__ = ["emit_project"]
