from toolchef.cli.options import Out, Recipe, Specs, spec_override


def generate(recipe: Recipe, spec: Specs = None, out: Out = None) -> None:
    """Write the recipe's server."""
    from toolchef.compiler import compile_recipe, output_folder
    from toolchef.emit import emit_project

    plan = compile_recipe(recipe, spec_override(spec)).sound_plan()
    folder = out or output_folder(plan.checked.recipe)
    for name, text in emit_project(plan).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
