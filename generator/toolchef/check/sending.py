"""Fits a value to the schema that a request needs, and makes the null and absent rules explicit in it.

In the expression that comes out, None can only mean "leave it out": a null from the API is stopped by `Need`, and a
null that the recipe means is `SentNull`. Its type is `absent` exactly when it can be None.
"""

from dataclasses import dataclass, replace

from toolchef.check.absence import Facts, absent_when, facts_if, is_null, negation
from toolchef.check.conversions import as_list, as_scalar, is_unknown, mismatch, refined
from toolchef.check.literals import check_literal
from toolchef.check.report import Report
from toolchef.check.tree import (
    Apply,
    Coalesce,
    Comprehension,
    Conditional,
    Const,
    DictLiteral,
    Expr,
    Format,
    ListLiteral,
    Logic,
    Name,
    Need,
    SentNull,
    Variable,
    apply,
    walk,
)
from toolchef.check.types import (
    JSON_SCALARS,
    STRING,
    Dict,
    Json,
    ListOf,
    Model,
    Nothing,
    Record,
    Scalar,
    describe_schema,
    inheriting,
    join,
    kind_of,
    present,
    scalar_of,
)
from toolchef.diagnostics import suggest
from toolchef.naming import snake, spelled
from toolchef.spec import Schema
from toolchef.spec.model import ANY

_STRUCTURES = (Const, Format, ListLiteral, DictLiteral, Conditional, Coalesce, Logic, Comprehension, Name)
_GUARD_HELP = "guard it with `if: {0} is not null`, write `coalesce({0}, ...)`, or give the input a default"


@dataclass(frozen=True)
class Sender:
    report: Report
    # What receives the value, in words.
    label: str
    facts: Facts
    # Only a body can carry null.
    takes_null: bool
    # False under a condition, where an input is not passed as it stands and so need not fit as a whole.
    binding: bool = True

    def send(self, value: Expr, schema: Schema, *, required: bool) -> Expr:
        sent = self._convert(value, schema)
        if required and sent.type.absent and not is_unknown(value, sent):
            message = f"{self.label} is required, but `{value.origin.text}` may be absent"
            return self.report.reject("maybe-absent", message, value.origin, _GUARD_HELP.format(value.origin.text))
        return sent

    def _given(self, test: Expr, holds: bool = True) -> "Sender":
        return replace(self, facts=self.facts | facts_if(test, holds), binding=False)

    def _convert(self, value: Expr, schema: Schema) -> Expr:
        self.report.demand(value, schema, binding=self.binding, label=self.label)
        match value:
            case Const(None):
                return value if value.type.absent else self._null(value)
            case Const(literal):
                check_literal(self.report, literal, schema, self.label, value.origin.span)
                return value
            case Conditional(test, then, otherwise):
                then = self._given(test)._convert(then, schema)
                return _choice(test, then, self._given(test, False)._convert(otherwise, schema))
            case Logic("or", left, right) if kind_of(value.type) != "boolean":
                return _choice(left, self._given(left)._convert(left, schema), self._convert(right, schema))
            case Coalesce(first, fallback):
                return self._coalesce(first, fallback, schema)
            case Name(variable) if variable.definition and _must_look_inside(variable.definition):
                return self._inline(value, variable.definition, variable.condition, schema)
            case Name(variable) if variable.sends_null and value not in self.facts:
                self._null(value)
                self._fit(value, schema)
                absent = replace(value.type, null=False)
                return SentNull(variable, type=absent, origin=value.origin)
            case Apply("list", (Comprehension() | ListLiteral() as rows,)):
                return self._convert(rows, schema)
        return self._guarded(value, self._fit(value, self._variant(value, schema)))

    def _null(self, value: Expr) -> Expr:
        if self.takes_null:
            return SentNull(type=Nothing(), origin=value.origin)
        message = f"{self.label} is not in a request body, so it cannot be null"
        return self.report.reject("null-argument", message, value.origin, "to leave it out, write `omit`")

    def _coalesce(self, first: Expr, fallback: Expr, schema: Schema) -> Expr:
        there = negation(is_null(first))
        kept = replace(self._given(there), binding=self.binding)._convert(first, schema)
        otherwise = self._convert(fallback, schema)
        if not first.type.optional:
            return kept
        if kept != Need(first, type=kept.type, origin=first.origin) or any(
            isinstance(n, Need) for n in walk(otherwise)
        ):
            return _choice(there, kept, otherwise)
        return Coalesce(first, otherwise, type=join(kept.type, otherwise.type), origin=first.origin)

    def _inline(self, step: Expr, definition: Expr, condition: Expr | None, schema: Schema) -> Expr:
        """A step's value no longer tells absent from null, so the request gets the step's expression instead."""
        sender = self._given(condition) if condition else self
        if step in self.facts:
            sender = replace(sender, facts=sender.facts | facts_if(negation(is_null(definition))))
        sent = sender._convert(definition, schema)
        if step in self.facts and sent.type.absent:
            return _needed(sent)
        if condition is None or condition in self.facts or step in self.facts:
            return sent
        return _choice(condition, sent, _omit(step))

    def _guarded(self, value: Expr, fitted: Expr) -> Expr:
        """`fitted` is `value` converted; it is None when `value` is missing, or when it could not be converted."""
        test = absent_when(value, self.facts)
        if test is None:
            return _needed(fitted) if fitted.type.optional and not _is_sparse(fitted) else fitted
        if fitted.type.absent and not fitted.type.null:
            return fitted
        return _choice(negation(test), _needed(fitted) if fitted.type.optional else fitted, _omit(value))

    def _variant(self, value: Expr, schema: Schema) -> Schema:
        """The alternative of a union that suits the value best."""
        if schema.kind != "union" or isinstance(value.type, Json) or is_unknown(value):
            return ANY if schema.kind == "union" else schema
        for variant in schema.variants:
            trial = replace(self, report=Report())
            trial._fit(value, variant)
            if not trial.report.diagnostics:
                return variant
        kind = "array" if isinstance(value.type, ListOf) else "object"
        if kind == "object" and isinstance(value.type, Dict) and schema.fields:
            return replace(schema, kind="object", variants=())
        alike = (variant for variant in schema.variants if variant.kind == (kind_of(value.type) or kind))
        return next(alike, schema)

    def _fit(self, value: Expr, schema: Schema) -> Expr:
        match value:
            case Format(parts):
                value = replace(value, parts=tuple(self._hole(part) for part in parts))
            case DictLiteral() if schema.kind in ("object", "any"):
                return self._dict(value, schema)
            case ListLiteral() | Comprehension() if schema.kind in ("array", "any"):
                return self._list(value, schema.items)
        if is_unknown(value):
            return value
        if scalar := scalar_of(schema):
            return self._scalar(value, scalar)
        if schema.kind == "array" or (schema.kind == "any" and isinstance(value.type, ListOf)):
            return self._rows(value, schema.items)
        if schema.kind != "any" and not (
            schema.kind == "object" and isinstance(value.type, Model | Record | Dict | Json)
        ):
            return mismatch(self.report, value, self.label, describe_schema(schema), schema.kind)
        from_api = isinstance(value.type, Dict) or (isinstance(value.type, Json) and not value.type.given)
        return apply("plain", value.type, value) if from_api else value

    def _hole(self, part: str | tuple[Expr, str]) -> str | tuple[Expr, str]:
        if isinstance(part, str):
            return part
        value, specification = part
        if absent_when(value, self.facts):
            message = f"`{value.origin.text}` may be absent, which would leave a gap in the text for {self.label}"
            self.report.reject("maybe-absent", message, value.origin, _GUARD_HELP.format(value.origin.text))
        return _needed(value) if value.type.optional else value, specification

    def _scalar(self, value: Expr, wanted: Scalar) -> Expr:
        if isinstance(value, Apply) and value.function == "file":
            return value
        if wanted.format == "binary" and (encoded := _base64_in(value)):
            return apply("decode file", inheriting(Json(), encoded.type), encoded)
        if wanted.kind == "string" and kind_of(value.type) in ("date", "datetime"):
            if wanted.format in ("date", "date-time") and (wanted.format == "date") != (kind_of(value.type) == "date"):
                value = as_scalar(self.report, value, "date" if wanted.format == "date" else "datetime", self.label)
            return apply("str", inheriting(STRING, value.type), value)
        offered = value.type.enum if isinstance(value.type, Scalar) else None
        if wanted.enum and offered and not set(offered) & set(wanted.enum):
            message = f"no value of `{value.origin.text}` is one that {self.label} takes"
            return self.report.reject(
                "unknown-value", message, value.origin, f"it takes: {', '.join(map(str, wanted.enum))}"
            )
        return as_scalar(self.report, value, wanted.kind, self.label)

    def _item_sender(self) -> "Sender":
        return replace(self, label=f"an item of {self.label}")

    def _list(self, value: ListLiteral | Comprehension, item: Schema) -> Expr:
        if isinstance(value, ListLiteral):
            items = tuple(self._item_sender()._convert(each, item) for each in value.items)
            absent = [each.type.absent for each in items]
            of = ListOf(present(join(*(each.type for each in items))), absent=bool(items) and all(absent))
            return ListLiteral(items, any(absent), type=of, origin=value.origin)
        facts = self.facts.union(*(facts_if(test) for _, _, tests in value.clauses for test in tests))
        element = replace(self._item_sender(), facts=facts)._convert(value.element, item)
        rows: Expr = replace(value, element=element, type=ListOf(element.type))
        return apply("without absent", ListOf(present(element.type)), rows) if element.type.absent else rows

    def _rows(self, value: Expr, item: Schema) -> Expr:
        """A list that is not written out here. Its items are converted one by one, if they need it."""
        rows, of = as_list(self.report, value, self.label)
        if is_unknown(rows) or (isinstance(of, Json) and of.given and item.kind not in ("array", *JSON_SCALARS)):
            return rows
        variable = Variable("item", of, "local")
        each = Name(variable, type=of, origin=replace(value.origin, text=f"an item of {value.origin.text}"))
        element = self._item_sender()._convert(refined(each), item)
        if element == each and not of.absent:
            return rows
        if rows.type.optional:
            rows = _needed(rows)
        converted = Comprehension(element, ((variable, rows, ()),), type=ListOf(element.type), origin=value.origin)
        return apply("without absent", ListOf(present(element.type)), converted) if element.type.absent else converted

    def _dict(self, value: DictLiteral, schema: Schema) -> Expr:
        entries, required = [], []
        for key, entry in value.entries:
            wire_name, entry_schema = self._entry(key, schema)
            sender = replace(self, label=f"`{wire_name or key.origin.text}` in {self.label}")
            sent = sender._convert(entry, entry_schema)
            if wire_name is None:
                entries.append((sender.send(key, Schema("string"), required=True), sent))
                continue
            entries.append((Const(wire_name, type=STRING, origin=key.origin), sent))
            if wire_name in schema.fields and schema.fields[wire_name].required and sent.type.absent:
                required.append((sender, entry, entry_schema))
        absent = [sent.type.absent for _, sent in entries]
        # If every entry can be absent, the whole object goes with them.
        for sender, entry, entry_schema in required if not all(absent) else ():
            sender.send(entry, entry_schema, required=True)
        self._check_complete(value, [key for key, _ in entries], schema)
        of = Dict((), absent=bool(entries) and all(absent))
        return DictLiteral(tuple(entries), any(absent), type=of, origin=value.origin)

    def _entry(self, key: Expr, schema: Schema) -> tuple[str | None, Schema]:
        if not isinstance(key, Const):
            return None, schema.values or ANY
        written = str(key.value)
        matches = spelled(written, schema.fields)
        if not matches:
            if schema.fields and schema.values is None:
                help = suggest(written, map(snake, schema.fields), "its fields are")
                self.report.reject("unknown-field", f"{self.label} has no field `{written}`", key.origin, help)
            return written, schema.values or ANY
        field = schema.fields[matches[0]]
        if field.schema.read_only:
            self.report.reject("read-only-field", f"`{written}` is set by the API and cannot be sent", key.origin)
        return field.wire_name, field.schema

    def _check_complete(self, value: Expr, keys: list[Expr], schema: Schema) -> None:
        given = [key.value for key in keys if isinstance(key, Const)]
        if len(given) < len(keys) or (schema.values is None and any(key not in schema.fields for key in given)):
            return
        missing = [
            f"`{snake(name)}`"
            for name, field in schema.fields.items()
            if field.required and name not in given and not field.schema.read_only
        ]
        if missing:
            self.report.reject("missing-argument", f"{self.label} also needs {', '.join(missing)}", value.origin)


def _must_look_inside(definition: Expr) -> bool:
    return isinstance(definition, _STRUCTURES) or (isinstance(definition, Apply) and definition.function == "list")


def _is_sparse(value: Expr) -> bool:
    return isinstance(value, ListLiteral | DictLiteral) and value.sparse


def _base64_in(value: Expr) -> Expr | None:
    """The base64 text behind a value, so that a file's bytes need not pass through text."""
    if isinstance(value, Apply) and value.function == "b64decode":
        return value.arguments[0]
    return value if isinstance(value.type, Scalar) and value.type.format in ("byte", "base64") else None


def _needed(value: Expr) -> Expr:
    return Need(value, type=present(value.type), origin=value.origin)


def _omit(near: Expr) -> Expr:
    return Const(None, type=Nothing(absent=True), origin=near.origin)


def _choice(test: Expr, then: Expr, otherwise: Expr) -> Expr:
    return Conditional(test, then, otherwise, type=join(then.type, otherwise.type), origin=then.origin)
