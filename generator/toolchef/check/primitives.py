"""A tool with `operation`: one request, whose parameters are the inputs."""

from dataclasses import replace

from toolchef import recipe
from toolchef.check.calls import (
    argument_names,
    call_endpoint,
    find_endpoint,
    find_slot,
    fixed_arguments,
    supplied_parameters,
)
from toolchef.check.expressions import check_expression
from toolchef.check.inputs import check_input
from toolchef.check.model import Block, Endpoint, Input, Slot, Step, Tool
from toolchef.check.report import Demand
from toolchef.check.results import project
from toolchef.check.scope import Scope
from toolchef.check.tree import Expr, Name, Origin, Variable, apply
from toolchef.check.types import Json, from_input, inheriting
from toolchef.diagnostics import suggest
from toolchef.naming import Namespace
from toolchef.spec import Schema

_ENCODING = Schema("string", enum=("text", "base64"), default="text")


def check_primitive(scope: Scope, name: str, written: recipe.Tool, extra_inputs: tuple[Input, ...]) -> Tool | None:
    """`extra_inputs` are the tool's inputs that its `fixed` expressions read."""
    span = written.at("operation")
    endpoint = find_endpoint(scope, written.operation or "", span)
    if endpoint is None:
        return None
    names = argument_names(endpoint)
    given: dict[Slot | None, Expr] = {}
    for key, source in written.fixed.items():
        given[find_slot(scope, endpoint, key, source.span)] = check_expression(scope, source)
    hidden = [find_slot(scope, endpoint, key, written.at("hide")) for key in written.hide]
    inputs = list(extra_inputs)
    left_out = {*given, *hidden, *fixed_arguments(endpoint)}
    offered = {slot: key for slot, key in names.items() if slot not in left_out and _is_input(endpoint, slot)}
    for key, declared in written.inputs.items():
        if key not in offered.values() and all(each.name != key for each in inputs):
            help = suggest(key, offered.values(), "its inputs are")
            scope.report.error(
                "unknown-parameter", f"`{endpoint.name}` has no input `{key}` to change", declared.span, help
            )
    namespace = Namespace([*names.values(), *written.inputs])
    for slot, key in offered.items():
        made = next((each for each in extra_inputs if each.name == key), None)
        if made is None:
            made = _input_for(scope, endpoint, slot, key, written)
            inputs.append(made)
        given[slot] = _read(made)
        if made.schema.format == "binary" and made.schema.kind == "string":
            inputs.append(_encoding_input(namespace.claim(f"{key[:50]}_encoding"), made))
            given[slot] = apply(
                "file", inheriting(Json(given=True), made.variable.type), _read(made), _read(inputs[-1])
            )
    call = call_endpoint(scope, endpoint, given, span)
    if call is None:
        return None
    if written.fields is None and endpoint.response == "json":
        # Nothing is read from the response, so nothing about its shape needs to hold.
        call = replace(call, gives=Json(endpoint.operation.response.schema))
    response = Variable("response", call.gives, "step")
    result: Expr = Name(response, type=call.gives, origin=Origin(span, "the response"))
    if written.fields is not None:
        result = project(scope, result, written.fields, "result")
    operation = endpoint.operation
    description = written.description or operation.summary or operation.description or operation.route
    inputs.sort(key=lambda each: not each.required)
    return Tool(name, written, description, tuple(inputs), Block((Step(response, call, span, response),), result))


def _is_input(endpoint: Endpoint, slot: Slot) -> bool:
    if slot.place == "body":
        return not slot.field.schema.read_only
    return slot.place in ("path", "whole body") or slot.field.wire_name not in supplied_parameters(endpoint)


def _input_for(scope: Scope, endpoint: Endpoint, slot: Slot, key: str, tool: recipe.Tool) -> Input:
    schema = slot.schema
    declared = tool.inputs.get(key)
    span = declared.span if declared else tool.at("operation")
    required = slot.required and (slot.place != "whole body" or schema.kind != "any")
    demand = Demand(schema, True, f"`{key}` of `{endpoint.name}`")
    return check_input(scope.report, key, declared, [demand], span, required=required)


def _encoding_input(name: str, content: Input) -> Input:
    schema = replace(_ENCODING, description=f"How {content.name}, the file's content, is written.")
    return Input(Variable(name, from_input(schema), "input", schema=schema), schema, False, content.span)


def _read(made: Input) -> Expr:
    return Name(made.variable, type=made.variable.type, origin=Origin(made.span, made.name))
