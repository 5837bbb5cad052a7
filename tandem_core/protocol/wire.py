"""Messages as JSON, for wherever they cross a process boundary."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from tandem_core.convert import structure, unstructure
from tandem_core.errors import UsageError
from tandem_core.protocol import messages

__all__ = ["dump", "load"]

SCHEMAS = Path(__file__).with_name("schemas")
SAMPLES = Path(__file__).with_name("samples")
CLASSES: dict[str, type[messages.Message]] = {
    "observation": messages.Observation,
    "gui": messages.GuiAction,
    "cli": messages.CliAction,
    "wait": messages.WaitAction,
    "finish": messages.FinishAction,
    "fail": messages.FailAction,
    "receipt": messages.Receipt,
}


@cache
def validator(kind: str) -> Draft202012Validator:
    schemas = {path.name: json.loads(path.read_bytes()) for path in SCHEMAS.glob("*.json")}
    bundled = {name: schema | {"$id": name} for name, schema in schemas.items()}
    return Draft202012Validator(schemas[f"{kind}.json"] | {"$defs": bundled})


def validate(data: Any) -> str:
    """Check plain data against the schema of its kind, and return that kind."""
    kind = data.get("kind") if isinstance(data, dict) else None
    if not isinstance(kind, str) or kind not in CLASSES:
        raise UsageError(f"A message is an object whose kind is one of {', '.join(CLASSES)}.")
    if error := best_match(validator(kind).iter_errors(data)):
        raise UsageError(f"Bad {kind} message at {error.json_path}: {error.message[:300]}")
    return kind


def load(data: Any) -> messages.Message:
    kind = validate(data)
    return structure(data, CLASSES[kind], kind)


def dump(message: messages.Message) -> dict[str, Any]:
    data: dict[str, Any] = unstructure(message)
    validate(data)
    return data
