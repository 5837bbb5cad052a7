"""The one strict converter between plain data and attrs classes."""

import math
import tomllib
from collections.abc import Callable, Mapping
from typing import Any, Literal, TypeVar, get_args, get_origin

import cattrs
from attrs import fields_dict, has
from cattrs.errors import ForbiddenExtraKeysError
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn

from tandem_core.errors import UsageError, hint

__all__ = ["structure", "unstructure"]

T = TypeVar("T")
KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


class Typed(str):
    """Text from the command line, which is read as whatever type its option has."""

    def parsed(self) -> Any:
        try:
            return tomllib.loads(f"value = {self.lower() if self.isalpha() else self}")["value"]
        except tomllib.TOMLDecodeError:
            return str(self)


def _exact(value: Any, kind: type) -> Any:
    """cattrs would turn "false" into True and 2.9 into 2."""
    if isinstance(value, Typed):
        value = str(value) if kind is str else value.parsed()
    if kind is float and type(value) in (int, float) and math.isfinite(value):
        return float(value)
    if type(value) is not kind or kind is float:
        raise ValueError(f"must be {KINDS[kind]}, not {value!r}")
    return value


def _is(origin: object) -> Callable[[Any], bool]:
    return lambda kind: get_origin(kind) is origin


def _literal(value: Any, kind: Any) -> Any:
    value = str(value) if isinstance(value, Typed) else value
    if not any(value == choice and type(value) is type(choice) for choice in get_args(kind)):
        raise ValueError(f"must be one of {', '.join(map(str, get_args(kind)))}, not {value!r}")
    return value


def _tuple(value: Any, kind: Any) -> tuple[Any, ...]:
    if isinstance(value, Typed):
        value = value.parsed() if value.startswith("[") else [Typed(item.strip()) for item in value.split(",") if item]
    if not isinstance(value, list | tuple):
        raise ValueError(f"must be a list, not {value!r}")
    kinds = get_args(kind)
    if kinds[-1] is Ellipsis:
        return tuple(_converter.structure(list(value), list[kinds[0]]))  # type: ignore[valid-type]
    if len(value) != len(kinds):
        raise ValueError(f"must be a list of {len(kinds)}, not {value!r}")
    return tuple(map(_converter.structure, value, kinds))


def _object(kind: type) -> Callable[[Any, Any], Any]:
    build: Callable[[Any, Any], Any] = make_dict_structure_fn(kind, _converter)

    def checked(value: Any, _: Any) -> Any:
        if not isinstance(value, Mapping):
            raise ValueError(f"must be a table of names and values, not {value!r}")
        return build(value, kind)

    return checked


def _sparse_fields(kind: Any) -> list[str]:
    fields = fields_dict(kind) if has(kind) else {}
    return [name for name, field in fields.items() if field.metadata.get("omit_if_default")]


def _without_defaults(kind: type) -> Callable[[Any], Any]:
    overrides: dict[str, Any] = dict.fromkeys(_sparse_fields(kind), cattrs.override(omit_if_default=True))
    return make_dict_unstructure_fn(kind, _converter, **overrides)


_converter = cattrs.Converter(forbid_extra_keys=True, unstruct_collection_overrides={tuple: list})
_converter.register_structure_hook_factory(has, _object)
_converter.register_unstructure_hook_factory(lambda kind: bool(_sparse_fields(kind)), _without_defaults)
for _kind in KINDS:
    _converter.register_structure_hook(_kind, _exact)
_converter.register_structure_hook_func(_is(Literal), _literal)
_converter.register_structure_hook_func(_is(tuple), _tuple)

unstructure: Callable[[Any], Any] = _converter.unstructure


def _explain(error: BaseException, _: Any) -> str:
    if isinstance(error, ForbiddenExtraKeysError):
        known = fields_dict(error.cl)
        return " ".join(f"has no {key!r}.{hint(str(key), known)}" for key in sorted(error.extra_fields, key=str))
    return "is missing" if isinstance(error, KeyError) else str(error.args[0] if error.args else error)


def structure(data: Any, kind: type[T], where: str) -> T:
    """Build `kind` from plain data, or say what is wrong with it. `where` names the data in the message."""
    try:
        return _converter.structure(data, kind)
    except Exception as error:
        problems = (line.rpartition(" @ ") for line in cattrs.transform_error(error, where, _explain))
        raise UsageError("; ".join(f"{path} {problem}" for problem, _, path in problems)) from error
