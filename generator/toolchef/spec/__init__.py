"""Reads Swagger 2.0 and OpenAPI 3.0 to 3.2 into one model."""

from toolchef.spec.load import load_spec
from toolchef.spec.model import (
    ANY,
    Body,
    Field,
    Kind,
    Link,
    Operation,
    Parameter,
    PartEncoding,
    Place,
    Primitive,
    Response,
    Schema,
    SecurityScheme,
    Spec,
)

__all__ = [
    "ANY",
    "Body",
    "Field",
    "Kind",
    "Link",
    "Operation",
    "Parameter",
    "PartEncoding",
    "Place",
    "Primitive",
    "Response",
    "Schema",
    "SecurityScheme",
    "Spec",
    "load_spec",
]
