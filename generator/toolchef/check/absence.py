"""What a condition proves about values, and when a value that is missing is absent rather than null."""

from toolchef.check.tree import (
    Apply,
    Coalesce,
    Compare,
    Comprehension,
    Conditional,
    Const,
    Expr,
    FieldOf,
    IsNull,
    Logic,
    Name,
    Not,
    OwnCall,
)
from toolchef.check.types import BOOLEAN, Dict, Record

# Expressions known not to be missing. A condition that is known to hold is among them as itself.
Facts = frozenset[Expr]
# These give an empty list or empty text for an absent list; in a request, that stays absent.
_OVER_LISTS = {"list", "sorted", "sorted by time", "unique", "flatten", "sublist", "join"}


def facts_if(condition: Expr, holds: bool = True) -> Facts:
    match condition:
        case Not(value):
            return facts_if(value, not holds) | ({condition} if holds else set())
        case IsNull(value):
            return frozenset({condition}) if holds else _with_operands(value)
        case Logic(operator, left, right) if (operator == "and") == holds:
            return facts_if(left, holds) | facts_if(right, holds) | ({condition} if holds else set())
        case Logic(_, left, right):
            return facts_if(left, holds) & facts_if(right, holds) | ({condition} if holds else set())
        case Compare("==" | "!=" as operator, left, Const()) if (operator == "==") == holds:
            return _with_operands(left) | ({condition} if holds else set())
        case Compare("<" | "<=" | ">" | ">=", left, right) if holds:
            return _with_operands(left) | _with_operands(right) | {condition}
    return _with_operands(condition) if holds else frozenset()


def _with_operands(value: Expr) -> Facts:
    """A value that is there proves that the operands which could have made it missing are there too."""
    return frozenset({value}).union(*(_with_operands(operand) for operand in _carriers(value) if value.type.optional))


def _carriers(value: Expr) -> list[Expr]:
    """The operands whose absence makes `value` absent."""
    match value:
        case FieldOf(base):
            return [base]
        case Apply(function, arguments) if value.type.absent or function in _OVER_LISTS:
            return list(arguments[:1] if function in ("sublist", "substring") else arguments)
        case OwnCall(_, given):
            return [argument for _, argument, takes_none in given if not takes_none]
        case Comprehension(_, clauses):
            return [clauses[0][1]]
    return []


def absent_when(value: Expr, facts: Facts) -> Expr | None:
    """The condition under which `value` is absent, or None if it never is."""
    if value in facts:
        return None
    match value:
        case Const():
            return Const(True, type=BOOLEAN, origin=value.origin) if value.type.absent else None
        case Name(variable) if variable.condition or variable.definition:
            return _step_absent_when(value, facts)
        case Coalesce(first, fallback):
            return _both(is_null(first), absent_when(fallback, facts)) if first not in facts else None
        case Logic("or", left, right):
            return _both(negation(left), absent_when(right, facts))
        case Logic("and", left, right):
            return _either(absent_when(left, facts), _both(left, absent_when(right, facts | facts_if(left))))
        case Conditional(test, then, otherwise):
            return _either(
                _both(test, absent_when(then, facts | facts_if(test))),
                _both(negation(test), absent_when(otherwise, facts | facts_if(test, False))),
            )
    if _absent_by_itself(value):
        return is_null(value)
    return _either(*(absent_when(operand, facts) for operand in _carriers(value)))


def _absent_by_itself(value: Expr) -> bool:
    """An optional input, or an optional part of an object that the caller or the recipe made."""
    match value:
        case Name():
            own = value.type
        case FieldOf(Expr(type=Record(fields=fields)), key):
            own = dict(fields)[key]
        case Apply("entry", (Expr(type=Dict(fields)), Const(str(key)))):
            own = dict(fields)[key]
        case Apply("member"):
            own = value.type
        case _:
            return False
    return own.absent and not value.type.null


def _step_absent_when(step: Name, facts: Facts) -> Expr | None:
    condition, definition = step.variable.condition, step.variable.definition
    skipped = None
    if condition and condition not in facts:
        skipped = negation(condition) if step.variable.optional_when_run else is_null(step)
    known = facts | facts_if(condition) if condition else facts
    return _either(skipped, absent_when(definition, known) if definition else None)


def is_null(value: Expr) -> Expr:
    return IsNull(value, type=BOOLEAN, origin=value.origin)


def negation(value: Expr) -> Expr:
    return value.value if isinstance(value, Not) else Not(value, type=BOOLEAN, origin=value.origin)


def _both(left: Expr, right: Expr | None) -> Expr | None:
    if right is None:
        return None
    return left if isinstance(right, Const) else Logic("and", left, right, type=BOOLEAN, origin=left.origin)


def _either(*conditions: Expr | None) -> Expr | None:
    result = None
    for condition in dict.fromkeys(conditions):
        if condition and result:
            result = Logic("or", result, condition, type=BOOLEAN, origin=result.origin)
        else:
            result = result or condition
    return result
