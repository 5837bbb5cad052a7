"""A task's JSON Schema, and whether its outputs fit it. The libraries are slow to import, so that waits until then."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from tandem_core.errors import UsageError
from tandem_core.files import read_text

FORMATS = ("date", "email", "ipv4", "ipv6", "uuid")
"""Those that are checked. The others need further libraries, and the result must not depend on what is installed."""
NOTATIONS = {"x-decimal-mark": (".", ","), "x-date-order": ("DMY", "MDY")}
"""Keywords with which a schema says how the screen writes what would be ambiguous."""
MAX_MESSAGE = 300

Schema = Mapping[str, Any]


class Mismatch(ValueError):
    """A value cannot be given the form that is asked for. The message says why."""


def read_schema(path: Path) -> Schema:
    try:
        schema: Schema = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not valid JSON: {error}.") from error
    check_schema(schema, str(path))
    return schema


def check_schema(schema: Any, name: str = "The schema") -> None:
    from jsonschema.exceptions import SchemaError
    from referencing.exceptions import Unresolvable

    if not isinstance(schema, Mapping):
        raise UsageError(f"{name} must be a JSON object.")
    try:
        validator = validator_of(schema)
        validator.check_schema(schema)
        for keyword, value in _keywords(schema):
            if keyword in NOTATIONS and value not in NOTATIONS[keyword]:
                raise UsageError(f"In {name}, {keyword} must be {' or '.join(map(json.dumps, NOTATIONS[keyword]))}.")
            if keyword in ("$ref", "$dynamicRef"):
                if not value.startswith("#"):
                    raise UsageError(f"{name} refers to {value}, and nothing is fetched. Copy that into its $defs.")
                validator.evolve(schema=referred_to(value, schema)).is_valid(None)
    except SchemaError as error:
        raise UsageError(f"{name} is not a JSON Schema: at {error.json_path}, {error.message[:MAX_MESSAGE]}.") from None
    except Unresolvable as error:
        raise UsageError(f"{name} refers to {error.ref}, which is not in it.") from None
    except RecursionError:
        raise UsageError(f"{name} refers to itself without end, or is nested too deeply.") from None


def _keywords(part: Any) -> Iterator[tuple[str, str]]:
    """Each entry whose value is a text, at any depth."""
    if isinstance(part, Mapping):
        yield from ((keyword, value) for keyword, value in part.items() if isinstance(value, str))
    for inner in part.values() if isinstance(part, Mapping) else part if isinstance(part, list) else ():
        yield from _keywords(inner)


def validator_of(schema: Schema) -> Any:
    from jsonschema import Draft202012Validator, FormatChecker
    from jsonschema.validators import validator_for
    from referencing import Registry

    names_a_draft = isinstance(schema.get("$schema"), str)
    kind = validator_for(schema, default=Draft202012Validator) if names_a_draft else Draft202012Validator
    # With a registry of its own, it fetches nothing.
    return kind(schema, registry=Registry(), format_checker=FormatChecker(FORMATS))


def referred_to(reference: str, root: Schema) -> Any:
    from referencing import Registry
    from referencing.jsonschema import DRAFT202012

    return Registry().resolver_with_root(DRAFT202012.create_resource(root)).lookup(reference).contents


def is_for_one_value(schema: Schema) -> bool:
    """A schema describes the object of all outputs, unless it asks for another type."""
    return bool(schema.get("type", "object") != "object")


def described_output(schema: Schema, outputs: Mapping[str, Any]) -> str | None:
    """For a schema of one value: the last output that is a list, if it asks for one, or else the last that is none."""
    wants_rows = schema.get("type") == "array"
    return next((name for name in reversed(list(outputs)) if isinstance(outputs[name], list) == wants_rows), None)


def mismatch(outputs: Mapping[str, Any], schema: Schema) -> str:
    """Why the outputs do not fit the schema."""
    from jsonschema.exceptions import best_match

    name = described_output(schema, outputs) if is_for_one_value(schema) else ""
    if name is None:
        return f"the schema asks for a value of the type {schema['type']}, and none was read"
    error = best_match(validator_of(schema).iter_errors(outputs[name] if name else dict(outputs)))
    if error is None:
        return ""
    message = error.message if len(error.message) <= MAX_MESSAGE else f"…{error.message[-MAX_MESSAGE:]}"
    place = place_of([name, *error.absolute_path])
    return f"{place} does not fit the schema: {message}" if place else f"the outputs do not fit the schema: {message}"


def place_of(path: Iterable[str | int]) -> str:
    """Such as `rows[3].Amount`."""
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path).lstrip(".")
