"""The `[policy]` table."""

import re
from typing import Any

from attrs import field, frozen

from tandem_core.options import HARMLESS
from tandem_policy.sites import HostPattern, grant


def _each(parse: Any) -> Any:
    def validate(_instance: Any, attribute: Any, values: tuple[str, ...]) -> None:
        for value in values:
            try:
                parse(value)
            except (ValueError, re.error) as error:
                raise ValueError(f"{attribute.name} cannot take {value!r}: {error}") from error

    return validate


@frozen
class PolicyOptions:
    allowed_hosts: tuple[str, ...] = field(default=(), validator=_each(HostPattern.parse), metadata=HARMLESS)
    """`example.org`, `*.example.org` or `localhost:8000`. Empty allows every host."""
    confirm_before: tuple[str, ...] = field(default=(), validator=_each(re.compile), metadata=HARMLESS)
    """Regular expressions. An action whose target, address, keys or command match one needs approval."""
    private_hosts: tuple[str, ...] = field(default=(), validator=_each(HostPattern.parse), kw_only=True)
    """More hosts on your own machine or network that a model may open, written as in `allowed_hosts`."""
    secret_origins: tuple[str, ...] = field(default=(), validator=_each(grant))
    """More places where a model may use a secret: `NAME=https://host`, `NAME=app:PROGRAM` or `NAME=shell`."""
