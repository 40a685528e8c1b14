import typer

from toolchef.cli.options import Out, Recipe, Specs, spec_override


def check(recipe: Recipe, spec: Specs = None, out: Out = None) -> None:
    """Fail if the committed server is not what `generate` would write."""
    from toolchef.compiler import compile_recipe, output_folder
    from toolchef.emit import emit_project

    plan = compile_recipe(recipe, spec_override(spec)).sound_plan()
    folder = out or output_folder(plan.checked.recipe)
    for name, text in emit_project(plan).items():
        if not (folder / name).is_file() or (folder / name).read_text(encoding="utf-8") != text:
            print(f"{name} differs")
            raise typer.Exit(1)
