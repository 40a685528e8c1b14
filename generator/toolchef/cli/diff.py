from typing import Annotated, Literal

import typer

from toolchef.cli.options import Out, Recipe, Specs, spec_override
from toolchef.cli.terminal import progress, show


def diff(
    recipe: Recipe,
    spec: Specs = None,
    out: Out = None,
    format: Annotated[
        Literal["text", "markdown", "json"], typer.Option(help="`markdown` suits a pull request.")
    ] = "text",
) -> None:
    """Show which tools a changed spec or recipe breaks or alters. Fails if any is broken.

    Example: toolchef diff shop.yaml --spec next.yaml
    """
    from toolchef.drift.reporting import diff_report, errors_in
    from toolchef.drift.server import open_server

    with errors_in(format), progress("Comparing with the lock"):
        report, compiles = diff_report(open_server(recipe, spec_override(spec), out), format)
    show(report)
    raise typer.Exit(0 if compiles else 1)
