"""What expressions need to work on data that may be null, or of another type than it should be."""

import math
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from .errors import Remedy, ToolError
from .jsondata import Json, Null, plain
from .ordering import in_order

T = TypeVar("T")
U = TypeVar("U")
Number = TypeVar("Number", int, float)


def need(value: T | None, expression: str) -> T:
    """A value for a request. Leaving a missing one out could widen the request, so the tool stops instead."""
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        message = f"The API gave no value for `{expression}`, so the step that needs it was not run."
        raise ToolError(message, Remedy.LOOK_FIRST)
    return value


def maybe(value: T | None, then: Callable[[T], U]) -> U | None:
    return None if value is None else then(value)


def coalesce(value: T | None, fallback: U) -> T | U:
    return fallback if value is None else value


def unless_null(value: T | Null | None) -> T | None:
    return None if isinstance(value, Null) else value


async def and_then(work: Awaitable[T], then: Callable[[T], Awaitable[U]]) -> U:
    return await then(await work)


def at(values: Sequence[T] | None, index: int | None) -> T | None:
    return values[index] if values and index is not None and -len(values) <= index < len(values) else None


def first(values: Sequence[T] | None) -> T | None:
    return at(values, 0)


def last(values: Sequence[T] | None) -> T | None:
    return at(values, -1)


def without_nulls(values: Iterable[T | None] | None) -> list[T]:
    return [value for value in values or () if value is not None]


def flatten(lists: Iterable[Sequence[T] | None] | None) -> list[T]:
    return [value for values in lists or () for value in values or ()]


def unique(values: Sequence[T] | None) -> list[T]:
    """Each value once, where it first comes."""
    try:
        return list(dict.fromkeys(values or ()))
    except TypeError:
        return list({repr(plain(value)): value for value in values or ()}.values())


def _itself(value: object) -> object:
    return value


def ordered(
    values: Sequence[T] | None, descending: bool | None = False, key: Callable[[T], object] = _itself
) -> list[T]:
    return in_order(values or (), key, bool(descending))


def smallest(values: Sequence[T] | None, key: Callable[[T], object] = _itself) -> T | None:
    return first(ordered(values, False, key))


def largest(values: Sequence[T] | None, key: Callable[[T], object] = _itself) -> T | None:
    return first(ordered(values, True, key))


def divide(dividend: float | None, divisor: float | None) -> float | None:
    return dividend / divisor if dividend is not None and divisor else None


def floor_divide(dividend: Number | None, divisor: Number | None) -> Number | None:
    return dividend // divisor if dividend is not None and divisor else None


def remainder(dividend: Number | None, divisor: Number | None) -> Number | None:
    return dividend % divisor if dividend is not None and divisor else None


def power(base: float | None, exponent: float | None) -> float | None:
    try:
        result = None if base is None or exponent is None else math.pow(base, exponent)
    except (OverflowError, ValueError):
        return None
    return coalesce(as_integer(result), result)


def size_of(value: Json) -> int:
    return len(value) if isinstance(value, str | Sequence | Mapping) else 0


def contains(container: Json, value: Json) -> bool:
    if isinstance(container, str | Mapping):
        return isinstance(value, str) and value in container
    return isinstance(container, Sequence) and value in container


def as_string(value: Json) -> str | None:
    """Like the other `as_` functions, it converts untyped data only if that loses nothing."""
    return value if isinstance(value, str) else str(value) if type(value) is int else None


def as_number(value: Json) -> float | None:
    if isinstance(value, str):
        for read in (int, float):
            with suppress(ValueError):
                return as_number(read(value))
    return value if type(value) is int or (type(value) is float and math.isfinite(value)) else None


def as_integer(value: Json) -> int | None:
    number = as_number(value)
    return int(number) if number is not None and number == int(number) else None


def as_boolean(value: Json) -> bool | None:
    return value if isinstance(value, bool) else {"true": True, "false": False}.get(as_string(value) or "")


def as_list(value: Json) -> Sequence[Json] | None:
    return value if isinstance(value, list) else None


def as_object(value: Json) -> dict[str, Any] | None:
    data = plain(value)
    return data if isinstance(data, dict) else None


def to_number(value: Json) -> float | None:
    return maybe(as_number(value), float)


def to_integer(value: Json) -> int | None:
    return maybe(as_number(value), int)
