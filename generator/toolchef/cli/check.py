from typing import Annotated, Literal

import typer

from toolchef.cli.options import Out, Recipe, Specs, spec_override


def check(
    recipe: Recipe,
    spec: Specs = None,
    out: Out = None,
    format: Annotated[Literal["text", "json"], typer.Option(help="How to report the differences.")] = "text",
) -> None:
    """Fail if the committed server is not what `generate` would write. Writes nothing.

    Example: toolchef check shop.yaml
    """
    from toolchef.drift.reporting import check_report, errors_in
    from toolchef.drift.server import open_server

    with errors_in(format):
        report, current = check_report(open_server(recipe, spec_override(spec), out), format)
    typer.echo(report)
    raise typer.Exit(0 if current else 1)
