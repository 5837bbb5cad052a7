"""Walking a run's outputs beside their schema. The core then checks that the result fits it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from tandem_actions.typed.texts import Ambiguous, Column, as_boolean, as_time, is_blank
from tandem_actions.words.text import key
from tandem_core.schema import (
    NOTATIONS,
    Mismatch,
    Schema,
    described_output,
    is_for_one_value,
    place_of,
    referred_to,
    validator_of,
)
from tandem_core.values import column_named

Path = tuple[str | int, ...]

_LEFT_OUT = object()
"""For a blank cell that may be neither null nor text."""


def typed_outputs(outputs: Mapping[str, Any], schema: Schema) -> dict[str, Any]:
    """Raises Mismatch for a text that is not what the schema asks for."""
    walk = _Walk(outputs, schema)
    if not is_for_one_value(schema):
        return dict(walk.typed(dict(outputs), schema, (), {}))
    name = described_output(schema, outputs)
    if name is None:
        return dict(outputs)
    value = walk.typed(outputs[name], schema, (name,), {})
    return {**outputs, name: outputs[name] if value is _LEFT_OUT else value}


def typed_output(name: str, value: Any, schema: Schema) -> Any:
    """One output before the run has ended. It stays as it is if the schema does not speak of it."""
    return next(iter(typed_outputs({name: value}, schema).values()), value)


class _Walk:
    def __init__(self, outputs: Mapping[str, Any], root: Schema) -> None:
        self._referred_to = cache(lambda reference: referred_to(reference, root))
        self._validator = validator_of(root)
        texts: defaultdict[Path, list[str]] = defaultdict(list)
        for path, text in _texts_in(outputs, ()):
            texts[_column_of(path)].append(text)
        self._columns = {path: Column(column) for path, column in texts.items()}

    def typed(self, value: Any, schema: Any, path: Path, stated: Mapping[str, Any]) -> Any:
        """`stated` has the notations that the schemas around this one have named."""
        if not isinstance(schema, Mapping):
            return value
        schema = self._merged(schema)
        stated = {**stated, **{keyword: schema[keyword] for keyword in NOTATIONS if keyword in schema}}
        if choices := schema.get("anyOf") or schema.get("oneOf"):
            value = self._by_first_choice(value, choices, path, stated)
        if isinstance(value, Mapping):
            return self._object(value, schema, path, stated)
        if isinstance(value, list):
            return self._array(value, schema, path, stated)
        if not isinstance(value, str):
            return value
        try:
            return _text_as(value, schema, self._columns.get(_column_of(path)) or Column([value]), stated)
        except Mismatch as problem:
            raise type(problem)(f"{place_of(path)}: {problem}") from None

    def _merged(self, schema: Schema) -> Schema:
        """The schema with those that it refers to, as far as types go."""
        if "$ref" not in schema and "allOf" not in schema:
            return schema
        referred = [self._referred_to(schema["$ref"])] if "$ref" in schema else []
        others = [self._merged(part) for part in (*referred, *schema.get("allOf", ())) if isinstance(part, Mapping)]
        merged: dict[str, Any] = {}
        for part in (*others, schema):
            merged |= {**part, "properties": {**merged.get("properties", {}), **part.get("properties", {})}}
        return merged

    def _by_first_choice(self, value: Any, choices: list[Any], path: Path, stated: Mapping[str, Any]) -> Any:
        problems = []
        for choice in choices:
            try:
                typed = self.typed(value, choice, path, stated)
            except Ambiguous:
                raise
            except Mismatch as problem:
                problems.append(problem)
                continue
            if typed is not _LEFT_OUT and self._validator.evolve(schema=choice).is_valid(typed):
                return typed
        if problems:
            raise problems[0]
        return value

    def _object(self, value: Mapping[str, Any], schema: Schema, path: Path, stated: Mapping[str, Any]) -> Any:
        """A column takes its property's name. With `additionalProperties: false`, other columns are left out."""
        properties = schema.get("properties", {})
        others = schema.get("additionalProperties", True)
        names = {column_named(name, value): name for name in properties}
        typed = {}
        for column, cell in value.items():
            name = column if column in properties else names.get(column, column)
            if name in properties or others is not False or "patternProperties" in schema:
                result = self.typed(cell, properties.get(name, others), (*path, column), stated)
                if result is _LEFT_OUT and name in schema.get("required", ()):
                    raise Mismatch(f"{place_of((*path, column))} is empty, and the schema requires it")
                if result is not _LEFT_OUT:
                    typed[name] = result
        return typed

    def _array(self, value: list[Any], schema: Schema, path: Path, stated: Mapping[str, Any]) -> list[Any]:
        items = schema.get("items", True)
        leading = items if isinstance(items, list) else schema.get("prefixItems", [])
        typed = []
        for index, item in enumerate(value):
            result = self.typed(item, leading[index] if index < len(leading) else items, (*path, index), stated)
            typed.append(item if result is _LEFT_OUT else result)
        return typed


def _text_as(text: str, schema: Schema, column: Column, stated: Mapping[str, Any]) -> Any:
    kinds = schema.get("type", [])
    kinds = [kinds] if isinstance(kinds, str) else kinds
    form = schema.get("format")
    is_free_text = (not kinds or "string" in kinds) and form not in ("date", "date-time", "time")
    choices = [choice for choice in schema.get("enum", ()) if isinstance(choice, str)]
    if same := [choice for choice in choices if choice == text] or [c for c in choices if key(c) == key(text)]:
        return same[0] if len(same) == 1 else text
    if is_free_text and not (choices and is_blank(text)):
        return None if "null" in kinds and not text.strip() else text
    if is_blank(text):
        return None if "null" in kinds or None in schema.get("enum", ()) else _LEFT_OUT
    if form == "time":
        return as_time(text)
    if form in ("date", "date-time"):
        return column.day(text, form == "date-time", stated)
    if "number" in kinds or "integer" in kinds:
        return column.number(text, "number" not in kinds, stated)
    return as_boolean(text) if "boolean" in kinds else text


def _texts_in(value: Any, path: Path) -> Iterator[tuple[Path, str]]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, Mapping | list):
        for part, inner in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _texts_in(inner, (*path, part))


def _column_of(path: Path) -> Path:
    """The path without its row's number, which is the first number in it."""
    row = next((index for index, part in enumerate(path) if isinstance(part, int)), len(path))
    return (*path[:row], *path[row + 1 :])
