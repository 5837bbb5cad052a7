"""`tandem doctor`."""

import platform
from collections.abc import Iterator

import click

from tandem_core import config, registry
from tandem_core.component import Finding
from tandem_core.errors import BackendError, TandemError


def _findings() -> Iterator[Finding]:
    yield Finding("python", True, platform.python_version())
    try:
        list(config.load().selected())
        yield Finding("config", True, f"{config.user_file()}{'' if config.user_file().exists() else ' (none yet)'}")
    except TandemError as error:
        yield Finding("config", False, str(error), required=True)
    seen = set()
    for name in registry.installed():
        try:
            module = registry.load(name)[0]
            if module not in seen:
                seen.add(module)
                yield from getattr(module, "tandem_doctor", list)()
        except Exception as error:
            yield Finding(name, False, str(error))


@click.command()
def command() -> None:
    """Say what works on this machine and what to install. Exits with 3 if the main job cannot run."""
    broken = False
    for finding in _findings():
        mark, colour = ("✓", "green") if finding.ok else ("✗", "red") if finding.required else ("-", "yellow")
        click.echo(f"{click.style(mark, fg=colour)} {finding.subject:<14} {finding.detail}")
        broken |= finding.required and not finding.ok
    click.get_current_context().exit(BackendError.exit_code if broken else 0)
