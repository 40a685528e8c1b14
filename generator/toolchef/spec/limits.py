"""How large a document may be, and the errors for a file that cannot be taken."""

from toolchef.diagnostics import Diagnostic, Span, ToolchefError

MAX_MEGABYTES = 200
MAX_BYTES = MAX_MEGABYTES * 1024 * 1024
MAX_DEPTH = 200
MAX_REPEATED_VALUES = 1_000_000


def too_large(name: str) -> ToolchefError:
    message = f"the file is too large: it holds over {MAX_MEGABYTES} MB once decompressed"
    return ToolchefError(Diagnostic("spec-limit", message, Span(name), "split it into files joined by `$ref`"))


def too_deep(span: Span) -> ToolchefError:
    message = f"the nesting is over {MAX_DEPTH} levels deep"
    return ToolchefError(Diagnostic("spec-limit", message, span, "move inner schemas out, and use `$ref`"))


def too_repetitive(span: Span) -> ToolchefError:
    message = f"YAML aliases repeat over {MAX_REPEATED_VALUES:,} values"
    return ToolchefError(Diagnostic("spec-limit", message, span, "use `$ref` in place of aliases"))


def malformed(span: Span, message: str) -> ToolchefError:
    return ToolchefError(Diagnostic("spec-syntax", message, span, "the file must be JSON or YAML, plain or gzipped"))


def check_depth(value: object, name: str) -> None:
    level = [value]
    for _ in range(MAX_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if type(parent) is dict else parent if type(parent) is list else ())
            if type(child) is dict or type(child) is list
        ]
    if level:
        raise too_deep(Span(name))
