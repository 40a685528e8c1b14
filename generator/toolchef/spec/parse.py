"""Turns the bytes of a JSON or YAML file into plain JSON data."""

import json
import re
from functools import cached_property
from typing import Any

import yaml12

from toolchef.diagnostics import Diagnostic, Span, ToolchefError
from toolchef.spec.limits import MAX_DEPTH, check_depth, malformed, too_deep
from toolchef.spec.source import Source

_JSON_START = re.compile(r"\s*[{\[]")
# Broken JSON gets a second try as YAML, which allows comments and trailing commas, unless that would take long.
_MOST_CHARACTERS_TO_RETRY = 1_000_000
_ANCHOR, _ALIAS = (re.compile(rf"[{mark}](?<!\w.)(?=([^ \t\n,\[\]{{}}]{{1,64}}))") for mark in "&*")
_EXTREME_INDENT = re.compile(r"\n[ \t?:-]{1000}")
_PADDED_KEY = re.compile(r"0(?<=[\s{,]0)\w+:\s")
_LONG_INTEGER = re.compile(r"(?<![\w.])[-+]?[0-9]{19,308}(?![\w.])")


def parse(source: Source) -> Any:
    try:
        text = source.content.decode(json.detect_encoding(source.content))
        return _parse_json(text, source.name) if _JSON_START.match(text) else _parse_yaml(text, source.name)
    except UnicodeDecodeError as error:
        line = source.content.count(b"\n", 0, error.start) + 1
        column = error.start - source.content.rfind(b"\n", 0, error.start)
        raise malformed(Span(source.name, line, column), "the file is not UTF-8 or UTF-16 text") from error
    except MemoryError as error:
        message = "there is not enough memory to read the file"
        raise ToolchefError(Diagnostic("spec-limit", message, Span(source.name))) from error


def _parse_json(text: str, name: str) -> Any:
    try:
        value = json.loads(text, strict=False)
    except RecursionError as error:
        raise too_deep(Span(name)) from error
    except json.JSONDecodeError as error:
        span = Span(name, error.lineno, error.colno, source_line=text.split("\n", error.lineno)[error.lineno - 1])
        refusal = malformed(span, f"not valid JSON: {error.msg.removesuffix(' at').removesuffix(' starting')}")
        if len(text) > _MOST_CHARACTERS_TO_RETRY:
            raise refusal from error
        try:
            return _parse_yaml(text, name)
        except ToolchefError as as_yaml:
            raise (refusal if as_yaml.diagnostics[0].code == "spec-syntax" else as_yaml) from error
    except ValueError as error:
        raise malformed(Span(name), "a number has too many digits") from error
    check_depth(value, name)
    return value


def _parse_yaml(text: str, name: str) -> Any:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if _is_safe_for_yaml12(text):
        try:
            return _Plain(name, text).convert(yaml12.parse_yaml(text))
        except ValueError:
            pass
    # Slow to import, and seldom needed.
    from toolchef.spec.lenient_yaml import parse_leniently

    return _Plain(name).convert(parse_leniently(text, name))


def _is_safe_for_yaml12(text: str) -> bool:
    """py-yaml12 copies aliases and recurses in native code, where running out of memory or stack ends the process."""
    anchors = set(_ANCHOR.findall(text))
    has_aliases = anchors and not anchors.isdisjoint(_ALIAS.findall(text))
    return not has_aliases and not _EXTREME_INDENT.search(f"\n{text}") and "\0" not in text


class _Plain:
    """Copies parsed YAML into what JSON would give. A `ValueError` means that py-yaml12 has lost something."""

    def __init__(self, name: str, text: str = "") -> None:
        self._name = name
        self._text = text

    def convert(self, value: Any, depth: int = 1) -> Any:
        if isinstance(value, dict | list):
            if depth > MAX_DEPTH:
                raise too_deep(Span(self._name))
            if isinstance(value, list):
                return [item if type(item) is str else self.convert(item, depth + 1) for item in value]
            mapping = {
                key if type(key) is str else self._key(key): item
                if type(item) is str
                else self.convert(item, depth + 1)
                for key, item in value.items()
            }
            return _merge(mapping) if "<<" in mapping else mapping
        if isinstance(value, yaml12.Yaml):
            return self.convert(value.value, depth)
        if isinstance(value, float) and abs(value) >= 2**63:
            return self._exact(value)
        return value

    def _key(self, key: object) -> str:
        """py-yaml12 reads the key `1.10` as 1.1, and `007` as 7."""
        if type(key) is not int or self._has_padded_key:
            raise ValueError("the key's spelling is lost")
        return str(key)

    @cached_property
    def _has_padded_key(self) -> bool:
        return bool(_PADDED_KEY.search(self._text))

    def _exact(self, rounded: float) -> int | float:
        """py-yaml12 rounds an integer past 64 bits to a float, so its digits are looked up in the text."""
        written = self._long_integers.get(rounded, set())
        if len(written) > 1:
            raise ValueError("several integers round to this float")
        return next(iter(written), rounded)

    @cached_property
    def _long_integers(self) -> dict[float, set[int]]:
        found: dict[float, set[int]] = {}
        for digits in _LONG_INTEGER.findall(self._text):
            found.setdefault(float(digits), set()).add(int(digits))
        return found


def _merge(mapping: dict[str, Any]) -> dict[str, Any]:
    bases = mapping["<<"] if isinstance(mapping["<<"], list) else [mapping["<<"]]
    if not all(isinstance(base, dict) for base in bases):
        return mapping
    del mapping["<<"]
    return {key: item for layer in (*reversed(bases), mapping) for key, item in layer.items()}
