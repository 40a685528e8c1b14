"""Output that suits where it goes: colour and progress on a terminal, and plain text anywhere else."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

import typer

_COLOURS = {
    r"\berror(\[[\w-]+\])?:|^failed\b|^  failure:|(?<=^      \| ) *\^+$": "red",
    r"\bwarning(\[[\w-]+\])?:|^(warned|skipped)\b|^  (unreached|unchecked|disagreement):": "yellow",
    r"^ok\b": "green",
    r"^  help:": "cyan",
}
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def _is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def show(text: str, *, err: bool = False) -> None:
    """Print a report or diagnostics. Control characters from a spec or an API are shown, not obeyed."""
    stream = sys.stderr if err else sys.stdout
    text = _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
    if _is_terminal(stream) and not os.environ.get("NO_COLOR"):
        for pattern, colour in _COLOURS.items():
            text = re.sub(pattern, typer.style(r"\g<0>", fg=colour, bold=True), text, flags=re.MULTILINE)
    print(text, file=stream)


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2))


@contextmanager
def progress(doing: str) -> Iterator[Callable[[str], None]]:
    """A spinner on stderr that leaves no trace. It gives a function that changes the words."""
    if not _is_terminal(sys.stderr):
        yield lambda _: None
        return
    from rich.console import Console
    from rich.live import Live
    from rich.spinner import Spinner
    from rich.text import Text

    spinner = Spinner("dots", Text(doing))
    with Live(spinner, console=Console(stderr=True), transient=True, redirect_stdout=False, refresh_per_second=8):
        yield lambda words: spinner.update(text=Text(words))
