"""A run as it happens, on standard error."""

from pathlib import Path

import click

from tandem_core.cli.common import counted, printable
from tandem_core.convert import structure
from tandem_core.files import encode, read_lines
from tandem_core.protocol import Effect
from tandem_core.results import Episode
from tandem_core.stages import Event

MARKS = {"achieved": ("✓", "green"), "unconfirmed": ("~", "yellow"), "skipped": ("-", "yellow"), "failed": ("✗", "red")}
GUESSED = ("?", "yellow")
"""In place of the tick, for a step whose target the ranker chose."""


def _effect(data: object) -> Effect:
    return structure(data, Effect, "effect")


def say(text: str, colour: str | None = None) -> None:
    click.secho(printable(text), fg=colour, err=True)


class Terminal:
    """An observer that shows each step with its result and time."""

    def __init__(self, dry_run: bool = False) -> None:
        self._dry_run = dry_run
        self._heads: dict[int, str] = {}
        """The line of the latest step at each depth."""

    def notify(self, event: Event) -> None:
        data = event.data
        targets = " and ".join(f'{c["role"]} "{c["name"][:60]}"' for c in data.get("chosen", ()))
        if event.kind == "plan":
            say(f"  plan: {data['current_goal'] or data['reason']}", "cyan")
        elif event.kind == "retry" and data.get("wait_seconds"):
            say(f"  {data['service']}: {data['reason']}; again in {data['wait_seconds']:.1f} s", "yellow")
        elif event.kind == "action" and self._dry_run:
            say(f"The first action would be: {data['source']}" + (f"  → {targets}" if targets else ""))
        elif event.kind == "effect" and data["of_step"] < event.step:
            # Its step's line has been printed already.
            effect = _effect(data["effect"])
            if effect.is_notable and effect.state != "pending":
                say(f"{data['of_step']:>4} {'':>9}  → {effect}", "green" if effect.state == "accepted" else "yellow")
        elif event.kind == "step":
            mark, colour = MARKS[data["outcome"]]
            notes = [f"→ {effect}" for effect in map(_effect, data["effects"]) if effect.is_notable]
            if data["ranked"]:
                notes.insert(0, f"(a guess: {targets})")
            plan_goes_on = mark == "✗" and data["author"] == "model"  # So the reason is not given at the end.
            has_rows = any(isinstance(value, list) for value in data["outputs"].values())  # It says how many.
            if mark in "~-" or (mark == "✓" and "block" in data) or plan_goes_on or has_rows:
                notes.append(data["evidence"])
            if data["ranked"] and mark == "✓":
                mark, colour = GUESSED
            notes += [f"{name} = {str(value)[:200]}" for name, value in data["outputs"].items()]
            depth = len(data.get("rounds", ()))
            words = [data["source"], *notes]
            if data.get("block") == "each" and mark == "✓" and self._heads.get(depth) == data["source"]:
                words = notes  # A loop's line is shown once, and then only its items.
            self._heads = {above: head for above, head in self._heads.items() if above < depth}
            self._heads[depth] = data["source"]
            indent = "  " * depth
            say(f"{mark} {event.step:>2} {data['ms']:>6.0f} ms  {indent}{'  '.join(words)}", colour)


def failure_screenshot(episode: Episode) -> Path | None:
    """The screen on which the run ended, if it was recorded."""
    events = Path(episode.directory, "events.jsonl")
    picture = next((event.get("screenshot") for event in read_lines(events) if event["kind"] == "end"), None)
    return Path(episode.directory, picture["path"]) if picture else None


def conclude(episode: Episode, outputs: bool = False) -> None:
    """With `outputs`, what a finished run has read goes to standard output."""
    if episode.done:
        calls = f"{episode.slow_calls} slow and {episode.fast_calls} fast calls"
        say(f"Done: {counted(episode.steps, 'step')} in {episode.seconds:.2f} s, {calls}.", "green")
        for name, value in episode.outputs.items() if outputs else ():
            click.echo(printable(f"{name}: {value if isinstance(value, str) else encode(value).decode().strip()}"))
    elif episode.status == "error":
        say(f"Error: {episode.message}", "red")
    elif episode.status == "failed":
        say(f"Not done ({episode.stop_reason}). {episode.message}", "red")
        if picture := failure_screenshot(episode):
            say(
                f"The screen then: {picture.relative_to(Path.cwd()) if picture.is_relative_to(Path.cwd()) else picture}"
            )
