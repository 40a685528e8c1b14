"""Matches the arguments of a `call` to an operation's parameters, or to another tool's inputs."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from toolchef.check.expressions import check_expression
from toolchef.check.model import Call, Endpoint, OperationCall, Paging, Slot, ToolCall
from toolchef.check.paging import settle_paging
from toolchef.check.scope import Scope
from toolchef.check.sending import Sender
from toolchef.check.tree import Const, DictLiteral, Expr
from toolchef.check.types import STRING, Json, Scalar, Type, from_response, nullable
from toolchef.diagnostics import Span, suggest
from toolchef.naming import Namespace, snake, spelled
from toolchef.recipe import Expression
from toolchef.spec import Parameter
from toolchef.spec.model import ANY

_PLACES = {"_path": "path", "_query": "query", "_header": "header", "_cookie": "cookie"}
Keywords = list[tuple[str, Span, Expr]]


def check_call(scope: Scope, source: Expression, *, listing: bool = False) -> Call | None:
    """None if the callee cannot be found or read. With `listing`, the call gives its rows."""
    node, report = source.tree, scope.report
    if node is None:
        return None
    if not isinstance(node, ast.Call) or not isinstance(node.func, ast.Name | ast.Attribute):
        help = f"write `{node.id}()`" if isinstance(node, ast.Name) else "an expression goes under `value`"
        report.error("not-a-call", "this must be one call of an operation or a tool", source.span_of(node), help)
        return None
    span = source.span_of(node.func)
    keywords = [
        (each.arg, replace(source.span_of(each), length=len(each.arg)), check_expression(scope, source, each.value))
        for each in node.keywords
        if each.arg
    ]
    unnamed = [*node.args, *(each.value for each in node.keywords if not each.arg)]
    if unnamed:
        report.error(
            "unnamed-argument",
            "every argument of a call needs its name",
            source.span_of(unnamed[0]),
            "write `name=value`",
        )
    callee = ast.unparse(node.func)
    with report.reading_spec(span):
        if callee.startswith("tools."):
            return _call_tool(scope, callee.removeprefix("tools."), keywords, span, complete=not unnamed)
        if endpoint := find_endpoint(scope, callee, span):
            return call_endpoint(
                scope, endpoint, _place_all(scope, endpoint, keywords), span, listing=listing, complete=not unnamed
            )
    return None


def find_endpoint(scope: Scope, written: str, span: Span) -> Endpoint | None:
    """`written` is a name or `GET /path`, after the API's name and a dot if the recipe has several."""
    catalogs = scope.world.catalogs
    api, name = (None, written) if None in catalogs else written.partition(".")[::2]
    if api in catalogs and name:
        catalog = catalogs[api]
        return catalog.endpoint(scope.report, name, span) if catalog else None
    owners = [key for key, catalog in catalogs.items() if catalog and catalog.knows(name or written)]
    help = (
        f"write `{owners[0]}.{name or written}`" if owners else suggest(api or "", map(str, catalogs), "the APIs are")
    )
    scope.report.error("unknown-api", f"`{written}` does not start with the name of an API", span, help)
    return None


def argument_names(endpoint: Endpoint) -> dict[Slot, str]:
    """A distinct name for each slot: its own in snake_case, after its place if two places share it."""
    named_fields = any(slot.place == "body" for slot in endpoint.slots)
    slots = [slot for slot in endpoint.slots if not (slot.place == "whole body" and named_fields)]
    places: dict[str, set[str]] = {}
    for slot in slots:
        places.setdefault(snake(slot.field.wire_name), set()).add(slot.place)
    for slot in slots:
        if slot.place == "body" and len(places[snake(slot.field.wire_name)]) > 1 and slot.field.schema.read_only:
            places[snake(slot.field.wire_name)].remove("body")
    names: dict[Slot, str] = {}
    namespace = Namespace()
    # The wire name that is spelled like the argument has first claim to it.
    for slot in sorted(slots, key=lambda slot: snake(slot.field.wire_name) != slot.field.wire_name):
        name = snake(slot.field.wire_name)
        shared = places[name] != {slot.place} and slot.place != "whole body"
        names[slot] = namespace.claim((f"{slot.place}_{name}" if shared else name)[:60])
    return {slot: names[slot] for slot in slots}


def _place_all(scope: Scope, endpoint: Endpoint, keywords: Keywords) -> dict[Slot | None, Expr]:
    """Each argument by its slot. One that has none, which was reported, is under None."""
    given: dict[Slot | None, Expr] = {}
    for written, span, value in keywords:
        for slot, argument in _place(scope, endpoint, written, span, value):
            if slot and slot in given:
                scope.report.error(
                    "duplicate-argument", f"`{slot.field.wire_name}` is given twice", argument.origin.span
                )
            given[slot] = argument
    return given


def _place(
    scope: Scope, endpoint: Endpoint, written: str, span: Span, value: Expr
) -> Iterator[tuple[Slot | None, Expr]]:
    report = scope.report
    if written == "_body":
        slot = next((slot for slot in endpoint.slots if slot.place == "whole body"), None)
        if slot is None:
            report.error("unknown-parameter", f"`{endpoint.name}` takes no body", span)
        yield slot, value
    elif written in _PLACES:
        if not isinstance(value, DictLiteral) or not all(isinstance(key, Const) for key, _ in value.entries):
            report.reject("wrong-type", f"`{written}` takes a dict literal with fixed keys", value.origin)
            yield None, value
            return
        for key, entry in value.entries:
            yield (
                _slot_in(
                    scope, endpoint, _PLACES[written], str(key.value) if isinstance(key, Const) else "", key.origin.span
                ),
                entry,
            )
    else:
        yield find_slot(scope, endpoint, written, span), value


def find_slot(scope: Scope, endpoint: Endpoint, written: str, span: Span) -> Slot | None:
    names = argument_names(endpoint)
    wire_names = spelled(written, {slot.field.wire_name for slot in names})
    matches = [slot for slot in names if slot.field.wire_name in wire_names]
    if len(matches) == 1:
        return matches[0]
    chosen = next((slot for slot, name in names.items() if name == written), None)
    if chosen and (len({slot.place for slot in matches}) != 1 or written in wire_names):
        return chosen
    if matches:
        ways = [
            f"`{names[slot]}=`" if slot.place.endswith("body") else f'`_{slot.place}={{"{slot.field.wire_name}": ...}}`'
            for slot in matches
        ]
        message = f"`{endpoint.name}` has more than one `{written}`"
        scope.report.error("ambiguous-parameter", message, span, f"say which: {' or '.join(ways)}")
    else:
        help = suggest(written, names.values(), "it takes") or "it takes no arguments"
        scope.report.error("unknown-parameter", f"`{endpoint.name}` has no parameter `{written}`", span, help)
    return None


def _slot_in(scope: Scope, endpoint: Endpoint, place: str, written: str, span: Span) -> Slot | None:
    slots = {slot.field.wire_name: slot for slot in endpoint.slots if slot.place == place}
    same_header = [name for name in slots if place == "header" and name.lower() == written.lower()]
    if matches := same_header or spelled(written, slots):
        return slots[matches[0]]
    if place == "query":
        return Slot("query", Parameter(written, False, lambda: ANY), False)
    if place == "header" and re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", written, re.ASCII):
        return Slot("header", Parameter(written, False, lambda: ANY, "header", "simple", explode=False), False)
    message = f"`{endpoint.name}` has no {place} parameter `{written}`"
    scope.report.error("unknown-parameter", message, span, suggest(written, slots, "it has"))
    return None


def fixed_arguments(endpoint: Endpoint) -> dict[Slot, Expression]:
    """What the API's `fixed` gives this operation. A parameter goes before a body field of the same name."""
    found = {}
    for written, source in endpoint.api.options.fixed.items():
        slots = [
            slot for slot in endpoint.slots if slot.place != "whole body" and spelled(written, [slot.field.wire_name])
        ]
        for slot in [slot for slot in slots if slot.place != "body"] or slots:
            found[slot] = source
    return found


def call_endpoint(
    scope: Scope,
    endpoint: Endpoint,
    given: dict[Slot | None, Expr],
    span: Span,
    *,
    listing: bool = False,
    complete: bool = True,
) -> OperationCall | None:
    report = scope.report
    values = {slot: value for slot, value in given.items() if slot}
    whole_body = any(slot.place == "whole body" for slot in values)
    if whole_body and (field := next((value for slot, value in values.items() if slot.place == "body"), None)):
        report.reject(
            "duplicate-argument", "`_body` is the whole body, so no field can be given beside it", field.origin
        )
    dropped = set()
    for slot, source in fixed_arguments(endpoint).items():
        if slot not in values and not (whole_body and slot.place == "body"):
            value = check_expression(replace(scope, variables={}, later=frozenset()), source)
            if isinstance(value, Const) and value.type.absent:
                dropped.add(slot)
            elif not (slot.place == "body" and slot.field.schema.read_only):
                values[slot] = value
    settled = settle_paging(report, endpoint, span) if listing else None
    sends_body = bool(endpoint.body and endpoint.body.required) or any(
        slot.place == "body" and not value.type.absent for slot, value in values.items()
    )
    supplied = supplied_parameters(endpoint, settled[0] if settled else None)
    required = [
        slot
        for slot in endpoint.slots
        if slot.required
        and slot not in dropped
        and slot.field.wire_name not in supplied
        and _applies(slot, sends_body, whole_body)
    ]
    names = argument_names(endpoint)
    arguments = []
    for slot, value in values.items():
        label = f"`{names.get(slot, slot.field.wire_name)}` of `{endpoint.name}`"
        if slot.place == "body" and slot.field.schema.read_only:
            report.reject("read-only-field", f"{label} is set by the API and cannot be sent", value.origin)
        sender = Sender(report, label, scope.facts, takes_null=slot.place.endswith("body"))
        needed = slot in required and not (slot.place == "whole body" and isinstance(value, DictLiteral))
        sent = sender.send(value, slot.schema, required=needed)
        if not (isinstance(sent, Const) and sent.type.absent):
            arguments.append((slot, sent))
    missing = [names[slot] for slot in required if slot not in values]
    if missing and complete and None not in given:
        listed = ", ".join(f"`{name}`" for name in missing)
        known = [name for name in missing if name in scope.variables]
        help = f"add `{known[0]}={known[0]}`" if known else f"add `{missing[0]}=...`"
        report.error("missing-argument", f"`{endpoint.name}` needs {listed}", span, help)
    if not listing:
        return OperationCall(endpoint, tuple(arguments), _response_type(endpoint))
    if settled is None:
        return None
    paging, row = settled
    return OperationCall(endpoint, tuple(arguments), from_response(row, f"{endpoint.name}_row"), paging)


def supplied_parameters(endpoint: Endpoint, paging: Paging | None = None) -> set[str | None]:
    """The parameters that the server fills in by itself."""
    logins = (login.wire_name for logins in endpoint.security for login in logins)
    constant = {name.lower() for name in endpoint.api.options.headers}
    headers = (
        slot.field.wire_name
        for slot in endpoint.slots
        if slot.place == "header" and slot.field.wire_name.lower() in constant
    )
    return {endpoint.idempotency_header, *logins, *headers, *((paging.param, paging.size) if paging else ())}


def _applies(slot: Slot, sends_body: bool, whole_body: bool) -> bool:
    if slot.place == "body":
        return sends_body and not whole_body and not slot.field.schema.read_only
    if slot.place == "whole body" and not whole_body:
        return slot.field.schema.kind not in ("object", "any") and not slot.field.schema.fields
    return True


def _response_type(endpoint: Endpoint) -> Type:
    if endpoint.response != "json":
        return STRING if endpoint.response == "text" else Json()
    of = from_response(endpoint.operation.response.schema, f"{endpoint.name}_response")
    return nullable(of) if isinstance(of, Scalar | Json) else of


def _call_tool(scope: Scope, name: str, keywords: Keywords, span: Span, *, complete: bool) -> ToolCall | None:
    report = scope.report
    tool = scope.world.find_tool(report, name, span)
    if tool is None:
        return None
    inputs = {each.name: each for each in tool.inputs}
    arguments = []
    for written, at, value in keywords:
        target = inputs.get(written)
        if target is None:
            complete = False
            help = suggest(written, inputs, "its inputs are") or "it has no inputs"
            report.error("unknown-parameter", f"the tool `{name}` has no input `{written}`", at, help)
            continue
        sender = Sender(report, f"`{written}` of the tool `{name}`", scope.facts, takes_null=target.variable.sends_null)
        arguments.append((target, sender.send(value, target.schema, required=target.required)))
    given = {written for written, _, _ in keywords}
    if complete and (missing := [f"`{each.name}`" for each in tool.inputs if each.required and each.name not in given]):
        report.error("missing-argument", f"the tool `{name}` needs {', '.join(missing)}", span)
    return ToolCall(tool, tuple(arguments))
