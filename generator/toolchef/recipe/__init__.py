"""The recipe stage: YAML with positions in, frozen models with parsed expressions out. It knows nothing of specs."""

from toolchef.recipe.api import Api, Auth, Failure, OAuth2, OperationOptions, Paging
from toolchef.recipe.expression import Expression
from toolchef.recipe.inputs import Input
from toolchef.recipe.load import load_recipe
from toolchef.recipe.model import Model
from toolchef.recipe.returns import ProjectedField, Projection, Returns, Shape
from toolchef.recipe.root import Handle, Recipe, Setting
from toolchef.recipe.schema import recipe_json_schema
from toolchef.recipe.steps import Each, Step
from toolchef.recipe.text import Text
from toolchef.recipe.tools import Limits, Lint, Prompt, Resource, Tool

__all__ = [
    "Api",
    "Auth",
    "Each",
    "Expression",
    "Failure",
    "Handle",
    "Input",
    "Limits",
    "Lint",
    "Model",
    "OAuth2",
    "OperationOptions",
    "Paging",
    "ProjectedField",
    "Projection",
    "Prompt",
    "Recipe",
    "Resource",
    "Returns",
    "Setting",
    "Shape",
    "Step",
    "Text",
    "Tool",
    "load_recipe",
    "recipe_json_schema",
]
