"""Problems in the inputs: where they are, what they are, and how to fix them."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal

_MOST_LISTED = 20


@dataclass(frozen=True, order=True)
class Span:
    """A stretch of one line of a file. Lines and columns count characters from 1; line 0 is the whole file."""

    file: str
    line: int = 0
    column: int = 0
    length: int = 1
    source_line: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}" if self.line else self.file


@dataclass(frozen=True)
class Diagnostic:
    code: str
    message: str
    span: Span | None = None
    help: str | None = None
    severity: Literal["error", "warning"] = "error"
    tool: str | None = None

    def render(self) -> str:
        place = f"{self.span}: " if self.span else ""
        lines = [f"{place}{self.severity}[{self.code}]: {self.message}"]
        if self.span and self.span.source_line:
            lines += _excerpt(self.span)
        if self.help:
            lines.append("  help: " + self.help.replace("\n", "\n        "))
        return "\n".join(lines)


def _excerpt(span: Span, width: int = 160) -> list[str]:
    # A minified file is one huge line, so only a window around the span is shown.
    start = max(0, span.column - 1 - width // 2) if len(span.source_line) > width else 0
    shown = "".join(c if c.isprintable() else " " for c in span.source_line[start : start + width])
    indent = span.column - 1 - start
    carets = "^" * max(1, min(span.length, len(shown) - indent))
    return [f"{span.line:>5} | {shown}", f"      | {' ' * indent}{carets}"]


class ToolchefError(Exception):
    """The inputs have problems. `diagnostics` holds each of them once, in file order."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        self.diagnostics = tuple(sorted(dict.fromkeys(diagnostics), key=lambda found: found.span or Span("")))
        super().__init__("\n".join(found.render() for found in self.diagnostics))


def nearest(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The known spelling that `word` most likely means."""
    by_folded = {name.lower(): name for name in sorted(known, reverse=True)}
    matches = get_close_matches(word.lower(), by_folded, n=1, cutoff=cutoff)
    return by_folded[matches[0]] if matches else None


def suggest(word: str, known: Iterable[str], lead: str | None = None) -> str | None:
    """Help for an unknown name: the nearest spelling and, after `lead`, what there is to choose from."""
    names = list(dict.fromkeys(known))
    parts = []
    if match := nearest(word, names):
        parts.append(f"did you mean `{match}`?")
    if lead and names:
        more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
        parts.append(f"{lead}: {', '.join(names[:_MOST_LISTED])}{more}")
    return " ".join(parts) or None
