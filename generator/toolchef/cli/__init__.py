"""The command line. Each command imports what it needs when it runs, so that `--help` is quick."""

import sys
from importlib import import_module
from importlib.util import find_spec

import typer

from toolchef.diagnostics import ToolchefError

app = typer.Typer(
    help="Compile an OpenAPI spec and a short recipe into a typed MCP server.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
for name in ("init", "ops", "generate", "check", "diff", "lint", "explain", "call", "test", "schema"):
    if find_spec(f"toolchef.cli.{name}"):
        app.command()(getattr(import_module(f"toolchef.cli.{name}"), name))


def main() -> None:
    try:
        app(prog_name="toolchef")
    except ToolchefError as error:
        print(error, file=sys.stderr)
        sys.exit(1)
