from toolchef.cli.options import Out, Recipe, Specs, spec_override


def generate(recipe: Recipe, spec: Specs = None, out: Out = None, force: bool = False) -> None:
    """Write the recipe's server."""
    from toolchef.drift.server import open_server

    open_server(recipe, spec_override(spec), out, ignore_bad_lock=force).write(force=force)
