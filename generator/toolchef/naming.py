"""How wire names become the names of a recipe and of generated code."""

import keyword
import re
import unicodedata
from collections.abc import Iterable
from functools import cache

_COMPARISONS = {"<=": "_lte", ">=": "_gte", "!=": "_ne", "<": "_lt", ">": "_gt"}
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])(?![A-Z]s(?![a-z]))")


@cache
def snake(wire_name: str) -> str:
    """The name as a recipe writes it: always an ASCII identifier, and never a Python keyword."""
    text = re.sub(r"^\+(?=\d)", "plus_", re.sub(r"^-(?=\d)", "minus_", wire_name))
    for symbol, word in _COMPARISONS.items():
        text = text.replace(symbol, f"{word}_")
    text = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    name = "_".join(re.findall(r"[a-z0-9]+", _WORD_START.sub("_", text).lower())) or "field"
    if name[0].isdigit():
        return f"n{name}"
    return f"{name}_" if keyword.iskeyword(name) else name


def pascal(name: str) -> str:
    """A class name."""
    text = "".join(word.capitalize() for word in snake(name).split("_"))
    return f"{text}_" if keyword.iskeyword(text) else text


def singular(name: str) -> str:
    """A guess at the English singular of the last word, for naming one row of a list."""
    if name.endswith("ies"):
        return f"{name[:-3]}y"
    if name.endswith(("sses", "shes", "ches", "xes", "statuses")):
        return name[:-2]
    return name[:-1] if len(name) > 2 and name.endswith("s") and not name.endswith(("ss", "us", "is")) else name


def spelled(written: str, wire_names: Iterable[str]) -> list[str]:
    """The wire names that a recipe's name may mean. The exact spelling wins; several left means it is ambiguous."""
    names = list(wire_names)
    return [written] if written in names else sorted(name for name in names if snake(name) == written)


class Namespace:
    """Hands out names that clash neither with each other nor with the reserved ones."""

    def __init__(self, reserved: Iterable[str] = ()) -> None:
        self._reserved = frozenset(reserved)
        self._taken: set[str] = set()

    def claim(self, wanted: str) -> str:
        name = f"{wanted}_" if wanted in self._reserved or keyword.iskeyword(wanted) else wanted
        stem, number = wanted.rstrip("_") + ("" if wanted[0].isupper() else "_"), 1
        while name in self._taken or name in self._reserved:
            number += 1
            name = f"{stem}{number}"
        self._taken.add(name)
        return name
