"""Ranks operations by how well they match some words. It reads no schemas, which keeps it quick on a large spec."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import cache
from itertools import pairwise
from math import log

from toolchef.diagnostics import Diagnostic, ToolchefError, suggest
from toolchef.draft.routes import tags_of
from toolchef.draft.words import one, vocabulary, words
from toolchef.naming import snake
from toolchef.spec import Operation, Spec

_TOKEN = re.compile(r"[^\W_]+")
_FILLERS = vocabulary("a an the of for to in on by with and or from my all i how")
_KIN = (
    vocabulary("list find search"),
    vocabulary("get read fetch retrieve show inspect"),
    vocabulary("create add new post make open"),
    vocabulary("update edit change modify patch set"),
    vocabulary("delete remove destroy"),
)


def named(spec: Spec, asked: Sequence[str]) -> Operation | None:
    """The operation whose name, operationId or `METHOD /path` this is."""
    text = " ".join(asked).strip()
    method, _, path = text.partition(" ")
    spellings = (each for each in spec.operations.values() if each.operation_id == text)
    routes = (each for each in spec.operations.values() if each.route == f"{method.upper()} {path}")
    return spec.operations.get(text) or next(spellings, None) or next(routes, None)


def tagged(spec: Spec, tags: Sequence[str]) -> list[Operation]:
    """The operations that have one of the tags; all of them if none is given."""
    known = sorted({tag for operation in spec.operations.values() for tag in tags_of(operation)})
    for tag in tags:
        if _folded(tag) not in map(_folded, known):
            help = suggest(tag, known, "its tags are")
            raise ToolchefError(Diagnostic("unknown-tag", f"the spec has no tag `{tag}`", help=help))
    wanted = set(map(_folded, tags))
    return [each for each in spec.operations.values() if not tags or wanted & set(map(_folded, tags_of(each)))]


def _folded(tag: str) -> str:
    return snake(tag) if tag.isascii() else tag.casefold()


def search(operations: Sequence[Operation], asked: Sequence[str]) -> list[Operation]:
    """The best match first. Only the operations that match the most words are given."""
    terms = list(dict.fromkeys(_terms(" ".join(asked))))
    if not terms:
        return sorted(operations, key=lambda operation: (operation.path, operation.method))
    index = {operation: _weights(operation) for operation in operations}
    spread = Counter(word for weights in index.values() for word in weights)
    meanings = [_meanings(term, spread) for term in terms]
    rarity = [log(2 + len(index) / (1 + sum(spread[word] for word in each))) for each in meanings]
    scored = []
    for operation, weights in index.items():
        hits = [max((weights.get(word, 0) * fit for word, fit in each.items()), default=0) for each in meanings]
        # Of two operations that match alike, the one that is about less else is the one meant.
        extra = sum(weight > 1 for weight in weights.values())
        score = sum(hit * rare for hit, rare in zip(hits, rarity, strict=True)) / (1 + 0.08 * extra)
        score *= 1.1 if operation.method == "GET" else 1
        # "orders" asks for the list before the single order.
        score *= 1.3 if operation.path.rpartition("/")[2].lower() in map(str.lower, asked) else 1
        scored.append((sum(map(bool, hits)), score / (2 if operation.deprecated else 1), operation))
    most = max((matched for matched, _, _ in scored), default=0)
    best = sorted((each for each in scored if each[0] == most > 0), key=lambda each: -each[1])
    return [operation for _, _, operation in best]


def _terms(text: str) -> list[str]:
    return [term for token in _TOKEN.findall(text) for term in _stems(token)]


@cache
def _stems(token: str) -> list[str]:
    parts = words(token) if token.isascii() else [token.casefold()]
    return [one(part) for part in parts if part not in _FILLERS]


def _weights(operation: Operation) -> dict[str, float]:
    places = (
        ((operation.description or "")[:200], 0.5),
        (f"{operation.method} {operation.path} {' '.join(operation.tags)}", 1),
        (re.sub(r"\{[^}]*\}", "", operation.path), 2),
        (operation.name, 3),
        (operation.summary or "", 3),
    )
    # `pr` finds "pull request".
    initials = {first[0] + second[0]: 1.0 for first, second in pairwise(_terms(operation.summary or ""))}
    return initials | {term: weight for text, weight in places for term in _terms(text)}


def _meanings(term: str, known: Iterable[str]) -> dict[str, float]:
    """The words that a term may stand for, each with how well it fits."""
    found = {word: 0.6 for kin in _KIN if term in kin for word in kin}
    if len(term) > 2:
        found |= {word: 0.7 for word in known if word.startswith(term) or (len(word) > 3 and term.startswith(word))}
    if not found and term not in known:
        found = dict.fromkeys(get_close_matches(term, list(known), cutoff=0.8), 0.7)
    return found | {term: 1}
