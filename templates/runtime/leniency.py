"""Reading data that disagrees with its spec: convert what loses nothing, and leave the rest out with a note."""

import copy
import json
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any, TypeVar, cast, get_args, get_origin

from pydantic import ValidationError

from .call import current_call
from .jsondata import Json, Model

M = TypeVar("M", bound=Model)
S = TypeVar("S")

_KINDS: dict[str, type] = {"string_type": str, "int_type": int, "float_type": float, "bool_type": bool}
_WORDS = {str: "text", int: "a number", float: "a number", bool: "true or false", list: "a list", dict: "an object"}
# No leading zeros: "007" is a code, and would not survive as 7.
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,99})(\.[0-9]{1,99})?([eE][-+]?[0-9]{1,2})?")
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


def reader(annotation: Any) -> Callable[[Json], object]:
    """A function that reads data as a model, a list, a scalar or free JSON, and gives None for what cannot fit."""
    arguments = get_args(annotation)
    if annotation is object:
        return lambda data: data
    if type(None) in arguments:
        return reader(next(argument for argument in arguments if argument is not type(None)))
    if get_origin(annotation) is list:
        read = reader(arguments[0])
        takes_null = arguments[0] is object or type(None) in get_args(arguments[0])
        return lambda data: (
            [item for item in map(read, data) if takes_null or item is not None]
            if isinstance(data, list)
            else _leave_out(data, "an item")
        )
    if issubclass(annotation, Model):
        return lambda data: read_model(data, annotation) if isinstance(data, dict) else _leave_out(data, "an item")
    return lambda data: _leave_out(data, "a value") if (value := convert(data, annotation)) is None else value


def read_model(data: dict[str, Json], cls: type[M]) -> M:
    try:
        # This runs once per row, where model_validate's handling of its options adds up.
        model: M = cls.__pydantic_validator__.validate_python(data)
        return model
    except ValidationError as error:
        faults = error.errors(include_url=False)
    # Pages are compared as they came, so the repairs go to a copy.
    data = copy.deepcopy(data)
    # From the end, so that removing an item does not move the places that are still to be repaired.
    for fault in reversed(faults):
        *route, last = fault["loc"]
        holder: Any = data
        for key in route:
            holder = holder[key]
        kind = _KINDS.get(fault["type"])
        if kind and (converted := convert(holder[last], kind)) is not None:
            holder[last] = converted
        else:
            _leave_out(holder.pop(last), "the field " + ".".join(key for key in fault["loc"] if isinstance(key, str)))
    return cls.model_validate(data)


def convert(data: Json, kind: type[S]) -> S | None:
    """A scalar as str, int, float or bool, or None if that would lose something. A whole number stays an int."""
    if type(data) is kind:
        return data
    if not isinstance(data, str | int | float):
        return None
    text = data.strip() if isinstance(data, str) else json.dumps(data)
    value: object = None
    if kind is str:
        value = text
    elif kind is bool:
        value = _BOOLEANS.get(text.lower())
    elif _NUMBER.fullmatch(text):
        exact = Decimal(text)
        if exact == int(exact):
            value = int(exact)
        elif kind is float and Decimal(repr(float(exact))) == exact:
            value = float(exact)
    return cast(S | None, value)


def describe(data: Json) -> str:
    return _WORDS.get(type(data), "null")


def _leave_out(data: Json, what: str) -> object:
    # An empty container or text in place of another type is how some languages write "nothing".
    if data not in (None, "", [], {}):
        current_call.get().note(f"Left out {what}: the API sent {describe(data)}, which does not fit its type.")
    return None
