"""What an expression can see."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from toolchef.check.endpoints import Catalog
from toolchef.check.facts import Facts, facts_if
from toolchef.check.model import Setting, Tool
from toolchef.check.own_code import OwnFunction
from toolchef.check.report import Report
from toolchef.check.tree import Expr, Variable
from toolchef.diagnostics import Span
from toolchef.naming import Namespace
from toolchef.recipe import Recipe


@dataclass(frozen=True)
class World:
    """What every tool of a recipe shares."""

    recipe: Recipe
    # An API whose spec could not be loaded has no catalog.
    catalogs: Mapping[str | None, Catalog | None]
    settings: Mapping[str, Setting]
    # None if the recipe's Python file could not be read.
    functions: Mapping[str, OwnFunction] | None
    # Another tool, checked; None if it has problems, which are reported.
    find_tool: Callable[[Report, str, Span], Tool | None]


@dataclass(frozen=True)
class Scope:
    world: World
    report: Report
    # The tool that is being checked, and the names of its records.
    owner: str = ""
    records: Namespace = field(default_factory=Namespace)
    variables: Mapping[str, Variable] = field(default_factory=dict)
    # Steps that have not run yet.
    later: frozenset[str] = frozenset()
    facts: Facts = frozenset()
    in_request: bool = False

    def seeing(self, variable: Variable, as_name: str | None = None) -> "Scope":
        return replace(self, variables={**self.variables, as_name or variable.name: variable})

    def given(self, condition: Expr | None) -> "Scope":
        return replace(self, facts=self.facts | facts_if(condition)) if condition else self
