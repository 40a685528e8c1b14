from toolchef.cli.terminal import print_json


def schema() -> None:
    """Print the JSON Schema of a recipe, for editors.

    Example: toolchef schema > recipe.schema.json
    """
    from toolchef.recipe.schema import recipe_json_schema

    print_json(recipe_json_schema())
