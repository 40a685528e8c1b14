from typing import Annotated

import typer

from toolchef.cli.options import Format, Out, Recipe, Specs, spec_override
from toolchef.cli.terminal import progress, show


def generate(
    recipe: Recipe,
    spec: Specs = None,
    out: Out = None,
    force: Annotated[
        bool, typer.Option("--force", help="Overwrite edited or foreign files, and a lock that cannot be read.")
    ] = False,
    watch: Annotated[bool, typer.Option("--watch", help="Generate again whenever an input is saved.")] = False,
    format: Format = "text",
) -> None:
    """Write the recipe's server: all of it, or nothing.

    Example: toolchef generate shop.yaml
    """
    from toolchef.drift.reporting import errors_in, generate_report
    from toolchef.drift.server import open_server

    override = spec_override(spec)

    def once() -> None:
        with errors_in(format), progress("Generating the server"):
            report = generate_report(open_server(recipe, override, out, ignore_bad_lock=force), format, force=force)
        show(report)

    if watch:
        from toolchef.drift.watch import generate_on_save

        generate_on_save(recipe, override, once)
    else:
        once()
