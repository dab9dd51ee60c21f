"""The OpenAPI description, laid out for a page that needs no script."""

from typing import Any

Schema = dict[str, Any]


def _kind(schema: Schema, named: Schema) -> str:
    if "$ref" in schema:
        return _kind(named[schema["$ref"].rpartition("/")[2]], named)
    if "anyOf" in schema:
        return " or ".join(
            _kind(one, named) for one in schema["anyOf"] if one.get("type") != "null"
        )
    if "enum" in schema:
        return ", ".join(schema["enum"])
    if schema.get("type") == "array":
        return f"list of {_kind(schema['items'], named)}"
    return schema.get("format") or schema.get("type", "any")


def _fields(operation: Schema, named: Schema) -> list[Schema]:
    fields = [
        given | {"kind": _kind(given["schema"], named)} for given in operation.get("parameters", [])
    ]
    for content in operation.get("requestBody", {}).get("content", {}).values():
        body = named.get(content["schema"].get("$ref", "").rpartition("/")[2], content["schema"])
        fields += [
            own
            | {"name": name, "in": "body", "kind": _kind(own, named)}
            | {"required": name in body.get("required", [])}
            for name, own in body.get("properties", {}).items()
        ]
    return fields


def reference(openapi: Schema) -> dict[str, list[Schema]]:
    """Return the operations under each tag, with their `method`, `path` and `fields`."""
    groups: dict[str, list[Schema]] = {}
    for path, methods in openapi["paths"].items():
        for method, operation in methods.items():
            fields = _fields(operation, openapi["components"]["schemas"])
            groups.setdefault(operation["tags"][0], []).append(
                operation | {"method": method.upper(), "path": path, "fields": fields}
            )
    return groups
