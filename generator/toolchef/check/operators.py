"""The types of arithmetic and comparisons."""

from toolchef.check.conversions import as_list, as_scalar, is_unknown
from toolchef.check.literals import check_enum
from toolchef.check.report import Report
from toolchef.check.tree import Apply, Compare, Const, Expr, IsNull, ListLiteral, Not, Origin, apply, broken
from toolchef.check.types import (
    BOOLEAN,
    DURATION,
    INTEGER,
    JSON_SCALARS,
    NUMBER,
    STRING,
    Dict,
    Json,
    ListOf,
    Nothing,
    Scalar,
    ScalarKind,
    Type,
    describe,
    inheriting,
    join,
    kind_of,
    moment_kind,
    nullable,
)
from toolchef.spec import Schema

_NUMERIC = ("integer", "number")
_DIVISIONS = ("/", "//", "%")


def arithmetic(report: Report, operator: str, left: Expr, right: Expr, origin: Origin) -> Expr:
    user = f"`{operator}`"
    kinds = (kind_of(left.type), kind_of(right.type))
    if operator in ("+", "-") and ("duration" in kinds or (operator == "-" and _moments(left, right))):
        return _shift(report, operator, left, right, origin)
    if "duration" in kinds and operator in ("*", "/"):
        return _scale(report, operator, left, right, origin)
    if operator == "+" and (isinstance(left.type, ListOf) or isinstance(right.type, ListOf)):
        (left, left_item), (right, right_item) = as_list(report, left, user), as_list(report, right, user)
        return apply("concatenate", ListOf(join(left_item, right_item)), left, right, origin=origin)
    if operator == "+" and "string" in kinds:
        left, right = as_scalar(report, left, "string", user), as_scalar(report, right, "string", user)
        return apply("+", inheriting(STRING, left.type, right.type), left, right, origin=origin)
    for operand in (left, right):
        if "integer" in kinds and operator != "/":
            report.demand(operand, Schema("integer"))
    left, right = as_scalar(report, left, "number", user), as_scalar(report, right, "number", user)
    if is_unknown(left, right):
        return broken(origin)
    whole = kind_of(left.type) == kind_of(right.type) == "integer" and operator not in ("/", "**")
    result = inheriting(INTEGER if whole else NUMBER, left.type, right.type)
    if operator in _DIVISIONS and isinstance(right, Const) and right.value == 0:
        return report.reject("division-by-zero", "this divides by zero", right.origin)
    if operator == "**" or (operator in _DIVISIONS and not isinstance(right, Const)):
        return apply(f"checked {operator}", nullable(result), left, right, origin=origin)
    return apply(operator, result, left, right, origin=origin)


def _moments(*values: Expr) -> list[ScalarKind]:
    return [kind for value in values if (kind := moment_kind(value.type))]


def _shift(report: Report, operator: str, left: Expr, right: Expr, origin: Origin) -> Expr:
    user = f"`{operator}`"
    result: Type
    if operator == "+" and kind_of(left.type) == "duration":
        left, right = right, left
    if kind_of(left.type) == "duration":
        right, result = as_scalar(report, right, "duration", user), DURATION
    elif kind_of(right.type) == "duration":
        whole_days = (
            isinstance(right, Apply) and right.function == "days" and kind_of(right.arguments[0].type) != "number"
        )
        kind: ScalarKind = "date" if whole_days and moment_kind(left.type) == "date" else "datetime"
        left, result = as_scalar(report, left, kind, user), Scalar(kind)
    elif kind_of(right.type) in _NUMERIC:
        help = f"write `days({right.origin.text})` or `hours({right.origin.text})`"
        return report.reject("wrong-type", "a date moves by a duration, not by a bare number", right.origin, help)
    else:
        (left, right), result = _as_same_moment(report, left, right, user), DURATION
    if is_unknown(left, right):
        return broken(origin)
    return apply(operator, inheriting(result, left.type, right.type), left, right, origin=origin)


def _scale(report: Report, operator: str, left: Expr, right: Expr, origin: Origin) -> Expr:
    if operator == "*" and kind_of(right.type) == "duration":
        left, right = right, left
    left = as_scalar(report, left, "duration", f"`{operator}`")
    if operator == "/":
        right = as_scalar(report, right, "duration", "dividing a duration")
        seconds = [apply("seconds", inheriting(NUMBER, side.type), side) for side in (left, right)]
        return apply("checked /", inheriting(nullable(NUMBER), left.type, right.type), *seconds, origin=origin)
    right = as_scalar(report, right, "number", "`*`")
    return apply("*", inheriting(DURATION, left.type, right.type), left, right, origin=origin)


def _as_same_moment(report: Report, left: Expr, right: Expr, user: str) -> tuple[Expr, Expr]:
    kind: ScalarKind = "datetime" if "datetime" in _moments(left, right) else "date"
    return as_scalar(report, left, kind, user), as_scalar(report, right, kind, user)


def negate(report: Report, value: Expr, origin: Origin) -> Expr:
    if isinstance(value, Const) and kind_of(value.type) in _NUMERIC and isinstance(value.value, int | float):
        return Const(-value.value, type=value.type, origin=origin)
    if kind_of(value.type) != "duration":
        value = as_scalar(report, value, "number", "`-`")
    kind = kind_of(value.type)
    return apply("negate", inheriting(Scalar(kind), value.type), value, origin=origin) if kind else broken(origin)


def compare(report: Report, operator: str, left: Expr, right: Expr, origin: Origin) -> Expr:
    if operator in ("in", "not in"):
        return _membership(report, operator, left, right, origin)
    if operator in ("==", "!=", "is", "is not"):
        return _equality(report, operator, left, right, origin)
    user = f"`{operator}`"
    if _moments(left, right):
        left, right = _as_same_moment(report, left, right, user)
    else:
        kind = kind_of(left.type) or kind_of(right.type) or "number"
        _hint(report, left, right)
        kind = "number" if kind == "integer" else kind
        left, right = as_scalar(report, left, kind, user), as_scalar(report, right, kind, user)
    return Compare(operator, left, right, type=BOOLEAN, origin=origin)


def _hint(report: Report, left: Expr, right: Expr) -> None:
    for value, other in ((left, right), (right, left)):
        if schema := _schema_like(other.type):
            report.demand(value, schema)


def _schema_like(of: Type) -> Schema | None:
    match of:
        case Scalar(kind="string" | "integer" | "number" | "boolean" as kind):
            return Schema(kind, enum=of.enum)
    return None


def _equality(report: Report, operator: str, left: Expr, right: Expr, origin: Origin) -> Expr:
    negated = operator in ("!=", "is not")
    if isinstance(left, Const):
        left, right = right, left
    if isinstance(right, Const) and right.value is None:
        test = IsNull(left, type=BOOLEAN, origin=origin)
        return Not(test, type=BOOLEAN, origin=origin) if negated else test
    if operator.startswith("is") and kind_of(right.type) != "boolean" and not is_unknown(right):
        return report.reject(
            "wrong-operator", "`is` compares only with null, true or false", origin, "use `==` or `!=`"
        )
    if _moments(left, right) and not (isinstance(right, Const) and right.value == ""):
        left, right = _as_same_moment(report, left, right, f"`{operator}`")
    _hint(report, left, right)
    _check_overlap(report, left.type, right, left.origin.text)
    return Compare("!=" if negated else "==", left, right, type=BOOLEAN, origin=origin)


def _membership(report: Report, operator: str, left: Expr, right: Expr, origin: Origin) -> Expr:
    user = f"`{operator}`"
    if kind_of(right.type) == "string":
        left = as_scalar(report, left, "string", f"{user} with text")
        found = Compare("in", left, right, type=BOOLEAN, origin=origin)
    elif isinstance(right.type, Json | Dict):
        found = Compare("contained", left, right, type=BOOLEAN, origin=origin)
    else:
        right, item = as_list(report, right, user, _schema_like(left.type))
        if schema := _schema_like(item):
            report.demand(left, schema)
        if isinstance(right, ListLiteral):
            for choice in right.items:
                _check_overlap(report, left.type, choice, left.origin.text)
        else:
            _check_overlap(report, item, left, f"an item of {right.origin.text}")
        found = Compare("in", left, right, type=BOOLEAN, origin=origin)
    return Not(found, type=BOOLEAN, origin=origin) if operator == "not in" else found


def _check_overlap(report: Report, of: Type, value: Expr, subject: str) -> None:
    """Refuses a comparison that can never be true."""
    untyped = any(isinstance(side, Json | Nothing) for side in (of, value.type))
    if not untyped and isinstance(join(of, value.type), Json) and not {type(of), type(value.type)} <= {Dict}:
        message = (
            f"`{subject}` is {describe(of)} and `{value.origin.text}` is {describe(value.type)}: they are never equal"
        )
        convertible = {kind_of(of), kind_of(value.type)} <= JSON_SCALARS.keys()
        report.reject(
            "wrong-type", message, value.origin, "convert one with `str(...)` or `int(...)`" if convertible else None
        )
    elif isinstance(of, Scalar) and of.enum and isinstance(value, Const) and value.value not in (None, ""):
        check_enum(report, value.value, of.enum, f"`{subject}`", value.origin.span)
