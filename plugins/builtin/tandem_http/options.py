"""The options that every remote component takes. Light to import."""

from typing import Any
from urllib.parse import urlsplit

from attrs import field, frozen
from attrs.validators import ge, gt, le, optional

__all__ = ["TRUSTED_ONLY", "RemoteOptions", "key_variable", "seconds", "web_address"]

TRUSTED_ONLY: dict[str, Any] = {"harmless": False}
"""Field metadata: a plain value that a `tandem.toml` in the working directory still may not set."""


def web_address(_instance: Any, attribute: Any, value: str) -> None:
    """An attrs validator for an http or https address without a password."""
    parts = urlsplit(value)
    if parts.username or parts.password:
        raise ValueError(f"{attribute.name} must not hold a password. Keys come from the variable in api_key_env")
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or len(value.split()) > 1:
        raise ValueError(f"{attribute.name} must be an address such as http://127.0.0.1:8000/v1, not {value!r}")


def _variable_name(_instance: Any, attribute: Any, value: str) -> None:
    # The value is left out of the message: the usual mistake is to paste the key itself.
    if value and not (value.isidentifier() and value.isascii()):
        raise ValueError(f"{attribute.name} takes the name of an environment variable, not the key")


def key_variable() -> Any:
    """A field that names the environment variable of an API key."""
    return field(default=None, validator=optional(_variable_name))


def seconds(default: float) -> Any:
    """A field for a timeout, above 0 and at most a day."""
    return field(default=default, validator=[gt(0), le(86_400)])


@frozen(kw_only=True)
class RemoteOptions:
    """Subclass it, with `@frozen(kw_only=True)`, to change a default or to add options."""

    base_url: str | None = field(default=None, validator=optional(web_address))
    """None is the service's own address."""
    model: str = ""
    api_key_env: str | None = key_variable()
    """None is the service's usual variable. An empty name sends no key."""
    timeout_seconds: float = seconds(120.0)
    """For one request, with its retries and the waits between them."""
    retries: int = field(default=4, validator=[ge(0), le(20)])
    bypass_proxy: bool = False
    """Ignore the environment's proxy. A loopback address always does."""
