"""How long one look at a real app takes, beside a plain pyatspi walk of the same app in the same run.

A first look reuses nothing. `same` counts the baseline's on-screen elements that have a name or a text, and those of
them whose name or text is in Tandem's tree.
"""

import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from tandem_core.context import Context, Workspace
from tandem_core.protocol import GuiAction
from tandem_core.task import Start
from tandem_desktop.executor import DesktopExecutor
from tandem_desktop.options import DesktopOptions

ROUNDS = 5
NOT_ELEMENTS = {"scroll bar", "panel", "filler", "root pane", "document spreadsheet", "icon", "ruler"}
APPS = {
    "Editor": ("mousepad notes.txt", ()),
    "File manager": ("thunar files", ("Control", "2")),
    "Calculator": ("galculator", ()),
    "Writer + dialog": ("soffice --writer notes.odt", ("Control", "h")),
    "Calc, 60 rows": ("soffice --calc rows60.ods", ()),
    "Calc, 200,000 rows": ("soffice --calc rows200000.ods", ()),
}


def prepare(folder):
    (folder / "files").mkdir()
    for number in range(8):
        (folder / f"files/report {number}.txt").write_text("x" * number)
    (folder / "notes.txt").write_text("A line of text.\n" * 10)
    for count in (60, 200_000):
        rows = (f"{n},item {n},{n * 3},{n % 7},{n % 11},north\n" for n in range(count))
        (folder / f"rows{count}.csv").write_text("".join(rows))
    office = ["soffice", f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless", "--convert-to"]
    for arguments in (["odt", "notes.txt"], ["ods", "rows60.csv", "rows200000.csv"]):
        subprocess.run([*office, *arguments], cwd=folder, check=True, capture_output=True, timeout=300)


def timed(action):
    began = time.perf_counter()
    action()
    return (time.perf_counter() - began) * 1000


def missing(theirs, view):
    """The baseline's elements that say something, and those of them that the view lacks."""
    ours = {" ".join(text.split()) for n in view.nodes for text in (n.name, n.value or "", *n.aliases)}
    shown = [n for n in theirs if n["bounds"] and n["bounds"][2] > 0 and n["role"] not in NOT_ELEMENTS]
    said = [
        (n["role"], " ".join((n["text"] if n["role"] == "table cell" else n["text"] or n["name"]).split()))
        for n in shown
    ]
    said = [(role, text) for role, text in said if text]
    return said, [(role, text) for role, text in said if text not in ours]


def measure(folder, command, keys):
    context = Context(workspace=Workspace(folder))
    executor = DesktopExecutor(DesktopOptions(), context)
    script = ["/usr/bin/python3", Path(__file__).with_name("desktop_baseline.py")]
    times = {"baseline": [], "first": [], "second": [], "after a key": []}
    try:
        executor.start(Start(app=command))
        if keys:
            executor.execute(GuiAction("press", keys=keys))
        time.sleep(2)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(script, env=context.child_env(), **pipes) as baseline:
            for _ in range(ROUNDS):
                print(file=baseline.stdin, flush=True)
                walk = json.loads(baseline.stdout.readline())
                times["baseline"].append(walk["ms"])
                executor.forget()
                executor.execute(GuiAction("press", keys=("Shift",)))  # Lets the app come to rest.
                times["first"].append(timed(executor.observe))
                times["second"].append(timed(executor.observe))
        said, lacking = missing(walk["nodes"], executor.observe())
        for _ in range(ROUNDS):
            executor.execute(GuiAction("press", keys=("ArrowRight",)))
            times["after a key"].append(timed(executor.observe))
    finally:
        executor.close()
    return {name: statistics.median(values) for name, values in times.items()}, said, lacking


def main():
    print(f"Median ms of {ROUNDS}")
    print(f"{'app':20}{'pyatspi':>9}{'first look':>12}{'ratio':>8}{'second':>9}{'after a key':>13}{'same':>11}")
    with tempfile.TemporaryDirectory() as name:
        prepare(Path(name))
        for app, (command, keys) in APPS.items():
            ms, said, lacking = measure(Path(name), command, keys)
            print(
                f"{app:20}{ms['baseline']:9.0f}{ms['first']:12.1f}{ms['baseline'] / ms['first']:7.1f}x"
                f"{ms['second']:9.1f}{ms['after a key']:13.1f}{f'{len(said) - len(lacking)}/{len(said)}':>11}",
                f"  lacks {lacking[:5]}" if lacking else "",
                flush=True,
            )


if __name__ == "__main__":
    main()
