"""The JSON Schema accepts what loads, and refuses common mistakes."""

import pytest
from jsonschema import Draft202012Validator
from recipe_files import EVERY_KEY, HEAD, with_steps
from ruamel.yaml import YAML

from toolchef.recipe import recipe_json_schema

SCHEMA = recipe_json_schema()


def errors(text):
    # Editors keep a date as text, and JSON keys are strings.
    text = text.replace("2024-01-01", "'2024-01-01'").replace("{404:", "{'404':")
    return [error.message for error in Draft202012Validator(SCHEMA).iter_errors(YAML(typ="safe").load(text))]


def test_the_schema_accepts_every_key_and_short_form():
    Draft202012Validator.check_schema(SCHEMA)
    assert errors(EVERY_KEY) == []


@pytest.mark.parametrize(
    "text",
    [
        HEAD + "tool: {}",
        HEAD + "limits: {requests: 0}",
        HEAD + "handles: {a: {lifetime: 24}}",
        HEAD + "tools: {get.it: {operation: x}}",
        HEAD + "tools: {t: {operation: x, inputs: {a: {items: strin}}}}",
        with_steps("a: {call: f(), value: 1}"),
        with_steps("a: {call: f(), broken: true}"),
        with_steps("a: {steps: {b: 1}, returns: {from: b, fields: id}}"),
    ],
)
def test_the_schema_refuses_mistakes(text):
    assert len(errors(text)) == 1


def test_every_key_is_described():
    forms = [form for model in (SCHEMA, *SCHEMA["$defs"].values()) for form in [*model.get("anyOf", []), model]]
    keys = [(name, key) for form in forms for name, key in form.get("properties", {}).items()]
    assert {"if", "minLength", "token_url"} <= {name for name, _ in keys}
    assert [name for name, key in keys if not key.get("description")] == []
