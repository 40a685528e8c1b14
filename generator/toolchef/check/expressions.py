"""Turns the syntax tree of an expression into a typed one."""

import ast
import math
from dataclasses import replace
from datetime import datetime
from typing import Literal

from toolchef.check.access import read_field, read_index, read_slice
from toolchef.check.conversions import as_list, as_scalar, is_unknown, refined
from toolchef.check.functions import FUNCTIONS, METHODS
from toolchef.check.named_calls import call_builtin, call_handle, call_link, call_own, unknown_function
from toolchef.check.operators import arithmetic, compare, negate
from toolchef.check.scope import Scope
from toolchef.check.tree import (
    Comprehension,
    Conditional,
    Const,
    DictLiteral,
    Expr,
    Format,
    ListLiteral,
    Logic,
    Name,
    Not,
    Origin,
    SettingOf,
    Variable,
    broken,
)
from toolchef.check.types import (
    BOOLEAN,
    INTEGER,
    NUMBER,
    STRING,
    Bound,
    Dict,
    Json,
    ListOf,
    Model,
    Nothing,
    Type,
    describe,
    join,
    kind_of,
    present,
)
from toolchef.diagnostics import Span, suggest
from toolchef.naming import spelled
from toolchef.recipe import Expression, Text

_OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Is: "is",
    ast.IsNot: "is not",
    ast.In: "in",
    ast.NotIn: "not in",
}
_WORDS = {"true": True, "false": False, "null": None}
_CONSTANT_TYPES: dict[type, Type] = {
    str: STRING,
    int: INTEGER,
    float: NUMBER,
    bool: BOOLEAN,
    type(None): Nothing(null=True),
}
_FORMAT_SAMPLES = {"string": "", "integer": 0, "number": 0.5, "date": datetime.min, "datetime": datetime.min}


def check_expression(scope: Scope, source: Expression, node: ast.expr | None = None) -> Expr:
    """Checks `source`, or just its part `node`."""
    node = node or source.tree
    if node is None:
        return broken(Origin(source.span, source.text))
    return _Checker(scope, source).check(node)


def check_condition(scope: Scope, source: Expression) -> Expr:
    condition = check_expression(scope, source)
    if isinstance(condition, Const) and isinstance(condition.value, str):
        message = "this condition is a piece of text, so it never changes"
        return scope.report.reject("constant-condition", message, condition.origin, "remove the quotes around it")
    return condition


def check_text(scope: Scope, text: Text) -> Expr:
    parts = [part if isinstance(part, str) else (check_expression(scope, part), "") for part in text.parts]
    return formatted(parts, Origin(text.span, "the text"))


def formatted(parts: list[str | tuple[Expr, str]], origin: Origin) -> Expr:
    if all(isinstance(part, str) for part in parts):
        return Const("".join(map(str, parts)), type=STRING, origin=origin)
    return Format(tuple(parts), type=STRING, origin=origin)


class _Checker:
    def __init__(self, scope: Scope, source: Expression) -> None:
        self.scope, self.source, self.report = scope, source, scope.report

    def origin(self, node: ast.AST) -> Origin:
        return Origin(self.source.span_of(node), " ".join(self.source.source_of(node).split()))

    def check(self, node: ast.expr) -> Expr:
        origin = self.origin(node)
        with self.report.reading_spec(origin.span):
            return self._dispatch(node, origin)
        return broken(origin)

    def _dispatch(self, node: ast.expr, origin: Origin) -> Expr:
        report = self.report
        match node:
            case ast.Constant(float(number)) if not math.isfinite(number):
                return report.reject("bad-number", "this number is too large", origin)
            case ast.Constant(str() | int() | float() | None as value):
                return Const(value, type=_CONSTANT_TYPES[type(value)], origin=origin)
            case ast.Name(name):
                return self._name(name, origin, whole=node is self.source.tree)
            case ast.Attribute(ast.Name("settings"), name) if "settings" not in self.scope.variables:
                return self._setting(name, origin, self._name_span(node))
            case ast.Attribute(base, name):
                return read_field(report, self.check(base), name, origin, self._name_span(node))
            case ast.Subscript(base, ast.Slice(start, stop, stride)):
                nothing = Const(None, type=Nothing(null=True), origin=origin)
                limits = [self.check(limit) if limit else nothing for limit in (start, stop, stride)]
                return read_slice(report, self.check(base), limits, origin)
            case ast.Subscript(base, index):
                return read_index(report, self.check(base), self.check(index), origin)
            case ast.JoinedStr(values):
                return formatted([self._format_part(part) for part in values], origin)
            case ast.List(items) | ast.Tuple(items):
                checked = tuple(map(self.check, items))
                of = ListOf(join(*(item.type for item in checked)), Bound(len(checked)))
                return ListLiteral(checked, type=of, origin=origin)
            case ast.Dict(keys, values) if all(keys):
                return self._dict(
                    [(self.check(k), self.check(v)) for k, v in zip(keys, values, strict=True) if k], origin
                )
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                return arithmetic(report, _OPERATORS[type(operator)], self.check(left), self.check(right), origin)
            case ast.UnaryOp(ast.Not(), operand):
                return Not(self.check(operand), type=BOOLEAN, origin=origin)
            case ast.UnaryOp(ast.USub(), operand):
                return negate(report, self.check(operand), origin)
            case ast.BoolOp(operator, values):
                return _chain("and" if isinstance(operator, ast.And) else "or", list(map(self.check, values)), origin)
            case ast.Compare(left, operators, rights):
                sides = list(map(self.check, (left, *rights)))
                pairs = zip(operators, sides, sides[1:], strict=False)
                return _chain(
                    "and", [compare(report, _OPERATORS[type(op)], a, b, origin) for op, a, b in pairs], origin
                )
            case ast.IfExp(test, body, orelse):
                then, otherwise = self.check(body), self.check(orelse)
                return Conditional(
                    self.check(test), then, otherwise, type=join(then.type, otherwise.type), origin=origin
                )
            case ast.ListComp() | ast.GeneratorExp():
                return self._comprehension(node, origin)
            case ast.Call():
                return self._call(node, origin)
        help = "`and`, `or` and `not` combine conditions" if isinstance(node, ast.BinOp | ast.UnaryOp) else None
        return report.reject(
            "unsupported-syntax", f"recipes have no expression of the form `{origin.text}`", origin, help
        )

    def _name_span(self, node: ast.Attribute) -> Span:
        """Just the name after the dot."""
        assert node.end_col_offset is not None
        name = ast.Name(
            node.attr, lineno=node.end_lineno or 1, col_offset=node.end_col_offset - len(node.attr.encode())
        )
        name.end_lineno, name.end_col_offset = node.end_lineno, node.end_col_offset
        return self.source.span_of(name)

    def _name(self, name: str, origin: Origin, *, whole: bool) -> Expr:
        scope = self.scope
        if variable := scope.variables.get(name):
            return refined(Name(variable, type=variable.type, origin=origin))
        if name in _WORDS:
            return Const(_WORDS[name], type=_CONSTANT_TYPES[type(_WORDS[name])], origin=origin)
        if name == "omit":
            return Const(None, type=Nothing(absent=True), origin=origin)
        if name in scope.later:
            help = "a step sees only the steps written above it"
            return self.report.reject("step-order", f"the step `{name}` is used before it runs", origin, help)
        item = scope.variables.get("item")
        if whole and self.source.quoted:
            help = f'YAML took the quotes for itself. To mean the text, write it in a block:\n  |\n    "{name}"'
            return self.report.reject("lost-quotes", f"`{name}` is read as a name, and there is none", origin, help)
        if item and isinstance(item.type, Model) and spelled(name, item.type.schema.fields):
            help = f"did you mean `item.{name}`?"
        elif name in scope.world.settings:
            help = f"did you mean `settings.{name}`?"
        else:
            help = suggest(name, scope.variables, "the names here are") or f'for text, write "{name}" in quotes'
        return self.report.reject("unknown-name", f"there is no input or step `{name}`", origin, help)

    def _setting(self, name: str, origin: Origin, span: Span) -> Expr:
        settings = self.scope.world.settings
        if name in settings:
            return SettingOf(name, type=settings[name].type, origin=origin)
        help = suggest(name, settings, "the settings are") or "declare it under `settings` at the top of the recipe"
        self.report.error("unknown-setting", f"there is no setting `{name}`", span, help)
        return broken(origin)

    def _format_part(self, part: ast.expr) -> str | tuple[Expr, str]:
        if not isinstance(part, ast.FormattedValue):
            return str(part.value) if isinstance(part, ast.Constant) else ""
        value = self.check(part.value)
        pieces = part.format_spec.values if isinstance(part.format_spec, ast.JoinedStr) else []
        if part.conversion != -1 or not all(isinstance(piece, ast.Constant) for piece in pieces):
            self.report.reject(
                "unsupported-syntax", "a hole takes a value and a fixed format, nothing more", value.origin
            )
        specification = "".join(str(piece.value) for piece in pieces if isinstance(piece, ast.Constant))
        if not specification:
            return value, ""
        if specification[-1] in "def%" and "%" not in specification[:-1]:
            value = as_scalar(
                self.report, value, "integer" if specification[-1] == "d" else "number", f"`:{specification}`"
            )
        elif "%" in specification:
            value = as_scalar(self.report, value, "datetime", f"`:{specification}`")
        try:
            format(_FORMAT_SAMPLES.get(kind_of(value.type) or ""), specification)
        except (ValueError, TypeError, MemoryError, OverflowError):
            if not is_unknown(value):
                self.report.reject(
                    "bad-format", f"`:{specification}` cannot format {describe(value.type)}", value.origin
                )
        return value, specification

    def _dict(self, entries: list[tuple[Expr, Expr]], origin: Origin) -> Expr:
        entries = [(as_scalar(self.report, key, "string", "a key"), value) for key, value in entries]
        fields: dict[str, Type] = {}
        for key, value in entries:
            if isinstance(key, Const):
                if key.value in fields:
                    self.report.reject("duplicate-key", f"the key `{key.value}` is given twice", key.origin)
                fields[str(key.value)] = value.type
        of = Dict(tuple(fields.items())) if len(fields) == len(entries) else Json()
        return DictLiteral(tuple(entries), type=of, origin=origin)

    def _comprehension(self, node: ast.ListComp | ast.GeneratorExp, origin: Origin) -> Expr:
        inner, clauses = self, []
        for clause in node.generators:
            if not isinstance(clause.target, ast.Name) or clause.is_async:
                return self.report.reject("unsupported-syntax", "`for` takes one name", self.origin(clause.target))
            source = inner.check(clause.iter)
            rows, item = as_list(self.report, source, "`for`")
            variable = Variable(clause.target.id, item, "local", source=source)
            inner = _Checker(inner.scope.seeing(variable), self.source)
            clauses.append((variable, rows, tuple(map(inner.check, clause.ifs))))
        element, first = inner.check(node.elt), clauses[0][1].type
        bound = first.bound if len(clauses) == 1 and isinstance(first, ListOf) else None
        return Comprehension(element, tuple(clauses), type=ListOf(element.type, bound), origin=origin)

    def _call(self, node: ast.Call, origin: Origin) -> Expr:
        if any(keyword.arg is None for keyword in node.keywords):
            return self.report.reject("unsupported-syntax", "write each argument out; `**` is not allowed", origin)
        function = node.func
        name = function.id if isinstance(function, ast.Name) else None
        own = (
            isinstance(function, ast.Attribute)
            and ast.unparse(function.value) == "python"
            and "python" not in self.scope.variables
        )
        method = isinstance(function, ast.Attribute) and function.attr in METHODS
        if not (own or method or name in (*FUNCTIONS, "dict", "handle", "link")):
            return unknown_function(self.scope, node, origin, self.origin(function), self.check)
        given: list[tuple[str | None, Expr]] = [(None, self.check(argument)) for argument in node.args]
        given += [(keyword.arg, self.check(keyword.value)) for keyword in node.keywords]
        if isinstance(function, ast.Attribute):
            if own:
                return call_own(self.scope, function.attr, given, origin, self._name_span(function))
            return call_builtin(
                self.report, function.attr, METHODS[function.attr], [(None, self.check(function.value)), *given], origin
            )
        if name == "dict":
            if node.args:
                return self.report.reject(
                    "unsupported-syntax", "`dict` takes only named arguments", origin, "write `dict(key=value)`"
                )
            keys = (replace(self.origin(keyword), text=str(keyword.arg)) for keyword in node.keywords)
            return self._dict(
                [
                    (Const(key.text, type=STRING, origin=key), value)
                    for key, (_, value) in zip(keys, given, strict=True)
                ],
                origin,
            )
        if name in ("handle", "link"):
            return (call_handle if name == "handle" else call_link)(self.scope, given, origin)
        return call_builtin(self.report, str(name), FUNCTIONS[str(name)], given, origin)


def _chain(operator: Literal["and", "or"], values: list[Expr], origin: Origin) -> Expr:
    result = values[0]
    for value in values[1:]:
        of = join(present(result.type) if operator == "or" else result.type, value.type)
        result = Logic(operator, result, value, type=of, origin=origin)
    return result
