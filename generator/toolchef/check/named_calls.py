"""Calls inside an expression, once their arguments are checked."""

import ast
import re
from collections.abc import Callable

from toolchef.check.conversions import is_unknown, mismatch
from toolchef.check.functions import FUNCTIONS, METHODS, Builtin, Use
from toolchef.check.own_code import call_function
from toolchef.check.report import Report
from toolchef.check.scope import Scope
from toolchef.check.tree import Const, Expr, HandleOf, LinkTo, Origin, broken
from toolchef.check.types import JSON_SCALARS, STRING, Json, Scalar, inheriting, kind_of, nullable
from toolchef.diagnostics import Span, nearest, suggest

Arguments = list[tuple[str | None, Expr]]


def placeholders(uri: str) -> list[str]:
    return re.findall(r"\{([^{}]*)\}", uri)


def call_builtin(report: Report, name: str, builtin: Builtin, given: Arguments, origin: Origin) -> Expr:
    named = [keyword for keyword, _ in given if keyword and (name, keyword) != ("sorted", "reverse")]
    if named or not builtin.fewest <= len(given) <= builtin.most:
        problem = "takes no named arguments" if named else "has the wrong number of arguments"
        return report.reject("wrong-arguments", f"`{name}` {problem}", origin, f"write `{builtin.signature}`")
    return builtin.check(Use(report, name, [value for _, value in given], origin))


def call_own(scope: Scope, name: str, given: Arguments, origin: Origin, span: Span) -> Expr:
    functions, file = scope.world.functions, scope.world.recipe.python
    if functions and name in functions:
        return call_function(scope.report, functions[name], given, origin)
    if file is None:
        scope.report.error(
            "unknown-function", "the recipe has no Python file", span, "add `python: FILE.py` at its top"
        )
    elif functions is not None:
        scope.report.error(
            "unknown-function", f"{file} has no function `{name}`", span, suggest(name, functions, "it has")
        )
    return broken(origin)


def call_handle(scope: Scope, given: Arguments, origin: Origin) -> Expr:
    match given:
        case [(None, Const(str(kind)) as written), (None, value)]:
            if not known_handle(scope, kind, written.origin.span):
                return broken(origin)
            result = STRING if kind_of(value.type) in JSON_SCALARS else nullable(STRING)
            return HandleOf(kind, value, type=inheriting(result, value.type), origin=origin)
    return scope.report.reject(
        "wrong-arguments", "`handle` takes a kind and a value", origin, 'write `handle("kind", value)`'
    )


def known_handle(scope: Scope, kind: str, span: Span) -> bool:
    handles = scope.world.recipe.handles
    if kind not in handles:
        help = (
            suggest(kind, handles, "the kinds are") or f"declare it at the top: `handles: {{{kind}: {{lifetime: 1h}}}}`"
        )
        scope.report.error("unknown-handle", f"there is no kind of handle `{kind}`", span, help)
    return kind in handles


def call_link(scope: Scope, given: Arguments, origin: Origin) -> Expr:
    report, resources = scope.report, scope.world.recipe.resources
    keyword, target = given[0] if given else ("", None)
    arguments = {name: value for name, value in given[1:] if name}
    if keyword is not None or not isinstance(target, Const) or len(arguments) < len(given) - 1:
        help = 'write `link("resource", placeholder=value)`'
        return report.reject("wrong-arguments", "`link` takes a resource's name, then named arguments", origin, help)
    name = str(target.value)
    if name not in resources:
        help = suggest(name, resources, "the resources are") or "declare it under `resources`"
        return report.reject("unknown-resource", f"there is no resource `{name}`", target.origin, help)
    wanted = placeholders(resources[name].uri)
    for key, value in arguments.items():
        if key not in wanted:
            message = f"the URI of `{name}` has no placeholder `{key}`"
            return report.reject("unknown-parameter", message, value.origin, suggest(key, wanted, "it has"))
        if not isinstance(value.type, Scalar | Json) and not is_unknown(value):
            return mismatch(report, value, f"`{key}`", "a plain value")
    if missing := [key for key in wanted if key not in arguments]:
        return report.reject("missing-argument", f"a link to `{name}` also needs `{missing[0]}`", origin)
    of = inheriting(nullable(STRING), *(value.type for value in arguments.values()))
    return LinkTo(name, tuple(arguments.items()), type=of, origin=origin)


def unknown_function(
    scope: Scope, node: ast.Call, origin: Origin, at: Origin, check: Callable[[ast.expr], Expr]
) -> Expr:
    report = scope.report
    if names_a_call(scope, node, certainly=True):
        help = "give the call a step of its own, and use that step's name here"
        return report.reject(
            "nested-call", f"`{at.text}` makes a request, so it cannot be part of an expression", at, help
        )
    if isinstance(node.func, ast.Attribute):
        if is_unknown(check(node.func.value)):
            return broken(origin)
        name = node.func.attr
        fix = f"write `{name}(...)` around the value" if name in FUNCTIONS else suggest(name, METHODS, "text has")
        return report.reject("unknown-function", f"there is no method `{name}`", at, fix)
    return report.reject("unknown-function", f"there is no function `{at.text}`", at, suggest(at.text, FUNCTIONS))


def names_a_call(scope: Scope, node: ast.expr | None, *, certainly: bool = False) -> bool:
    """Whether `node` calls an operation or a tool, or (unless `certainly`) most likely means to."""
    catalogs = scope.world.catalogs
    match node:
        case ast.Call(ast.Attribute(ast.Name(owner), name)):
            return (owner == "tools" or owner in catalogs) and not (owner in scope.variables and name in METHODS)
        case ast.Call(ast.Name(name), arguments):
            known = any(catalog and catalog.knows(name) for catalog in catalogs.values())
            if name in (*FUNCTIONS, "dict", "handle", "link"):
                return known and not arguments
            return known or not (certainly or (arguments and nearest(name, FUNCTIONS)))
    return False
