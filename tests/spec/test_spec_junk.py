"""Every place in a spec, filled in turn with every wrong type of value."""

import json

import pytest
from spec_helpers import everything, load, swagger

from specs import INT, STR, array, obj, op, param, ref, spec
from toolchef.diagnostics import ToolchefError

JUNK = [None, True, 1.5, "junk", [[], 5], {"a": {}}, {"$ref": "#"}]
PET = obj(
    "kind",
    kind=STR | {"enum": ["a"], "pattern": "a", "format": "f", "maxLength": 1, "default": "a", "description": "D."},
    age={"type": ["integer", "null"], "minimum": 0, "exclusiveMinimum": True, "readOnly": True, "examples": [1]},
    tags={"prefixItems": [{"const": 1}], "items": {"contentMediaType": "a/b"}, "uniqueItems": True},
    rest={"oneOf": [{"additionalProperties": INT}, {"patternProperties": {"a": INT}, "nullable": True}]},
) | {"discriminator": {"mapping": {"cat": "Cat"}}}
OPERATION = op(
    "it",
    param("id", where="path", style="label", explode=True),
    {"name": "q", "in": "querystring", "content": {"application/x-www-form-urlencoded": {"schema": obj(a=INT)}}},
    requestBody={"required": True, "content": {"*/*": {"schema": ref("Pet"), "encoding": {"a": {"style": "form"}}}}},
    responses={"200": {"headers": {"a": {}}, "links": {"a": {"operationRef": "#/paths/~1{id}/get", "parameters": {}}}}},
    servers=[{"url": "/{v}", "variables": {"v": {"default": "1"}}}],
    tags=["a"],
)
SCHEMES = {"a": {"type": "apiKey", "in": "query", "name": "k"}, "b": {"type": "oauth2", "flows": {"password": {}}}}
SWAGGER_PARAMETERS = [
    {"name": "a", "in": "formData", "collectionFormat": "ssv"} | array(STR),
    {"name": "b", "in": "body", "schema": INT},
]
DOCUMENTS = {
    "openapi": spec({"GET /{id}": OPERATION}, {"Pet": PET, "Cat": {"allOf": [ref("Pet")]}}, schemes=SCHEMES),
    "swagger": swagger(
        {"/r": {"parameters": SWAGGER_PARAMETERS, "put": {"responses": {"200": {"schema": STR}}}}},
        host="h",
        basePath="/",
        schemes=["http"],
        consumes=["a/b"],
        produces=["application/json"],
    ),
}


def spoilt(value, junk):
    yield junk
    if isinstance(value, dict):
        yield from (value | {key: changed} for key in value for changed in spoilt(value[key], junk))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from ([*value[:index], changed, *value[index + 1 :]] for changed in spoilt(item, junk))


@pytest.mark.parametrize("version", DOCUMENTS)
@pytest.mark.parametrize("junk", JUNK, ids=str)
def test_junk_is_read_or_refused_with_its_place(tmp_path, version, junk):
    everything(load(tmp_path, DOCUMENTS[version]))
    for document in spoilt(DOCUMENTS[version], junk):
        for use in (everything, lambda model: model.slice(model.operations.values())):
            try:
                use(load(tmp_path, json.dumps(document)))
            except ToolchefError as error:
                assert "openapi.yaml#/" in str(error) or error.diagnostics[0].code == "not-a-spec"


@pytest.mark.parametrize("junk", JUNK, ids=str)
def test_junk_in_one_operation_leaves_another_alone(tmp_path, junk):
    for operation in spoilt(OPERATION, junk):
        model = load(tmp_path, spec({"GET /bad": operation, "GET /good": op("good", returns=INT)}, {"Unused": junk}))
        assert model.operations["good"].response.schema.kind == "integer"
        assert len(model.operations) + len(model.unreadable) == (1 if operation is None else 2)
