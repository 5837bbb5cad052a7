"""The line with which a steps file says where it begins."""

import re
from collections.abc import Iterator, Sequence

from attrs import evolve

from tandem_core.plan import Step
from tandem_core.task import Start

__all__ = ["start_line", "without_credentials"]

_SITE = re.compile(r"(https?://)(?:[^/?#]*@)?([^/?#]+)", re.IGNORECASE)
_LOGIN = re.compile(r"(?<=//)([^/?#:@]*:)[^/?#{]+(?=@)")
_CREDENTIAL = re.compile(
    r"(?<=[?&#;])([\w-]*(?:token|secret|password|api.?key|signature|session(?:.?id)?)|pwd|key|sig|auth|jwt)"
    r"=[^&#;{]{6,}(?=[&#;]|$)",
    re.IGNORECASE,
)


def without_credentials(url: str) -> str:
    """The address with a placeholder for each password or token in it, as steps files get shared."""

    def named(found: re.Match[str]) -> str:
        return found[1] + "={{URL_" + re.sub(r"\W", "_", found[1]).upper() + "}}"

    return _CREDENTIAL.sub(named, _LOGIN.sub(r"\1{{URL_PASSWORD}}", url))


def start_line(start: Start) -> str:
    """Empty for a run that began nowhere in particular, or with a command of several lines."""
    line = f"start url: {without_credentials(start.url)}" if start.url else f"start app: {start.app}"
    return line if (start.url or start.app) and len(line.splitlines()) == 1 else ""


def starting(steps: Sequence[Step], written: Start, given: Start) -> Iterator[Step]:
    """The steps of a file that says `written`, for a run that begins at `given`."""
    if given == Start() and (place := written.url or written.app):
        yield Step("open", f"open {place}", template=place, author=steps[0].author)
    old = _SITE.match(written.url or "")
    new = _SITE.match(given.url or "")
    for step in steps:
        # A run on the test site must not wander onto the live one, where the file was made.
        site = _SITE.match(step.template or "") if step.definition.is_about_address(step) else None
        if old and new and site and site.groups() == old.groups() != new.groups():
            yield evolve(step, template=new[1] + new[2] + site.string[site.end() :])
        else:
            yield step
