import typer

from toolchef.cli.options import Format, Out, Recipe, Specs, spec_override
from toolchef.cli.terminal import progress, show


def check(
    recipe: Recipe,
    spec: Specs = None,
    out: Out = None,
    format: Format = "text",
) -> None:
    """Fail if the committed server is not what `generate` would write. Writes nothing.

    Example: toolchef check shop.yaml
    """
    from toolchef.drift.reporting import check_report, errors_in
    from toolchef.drift.server import open_server

    with errors_in(format), progress("Checking the server"):
        report, current = check_report(open_server(recipe, spec_override(spec), out), format)
    show(report)
    raise typer.Exit(0 if current else 1)
