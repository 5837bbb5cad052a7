"""What an episode costs when no model is waited for: `tandem eval` against one `tandem run` for each episode.

Every episode loads a form in Chromium, takes four steps and is judged by a command. Start-up is included.
The last row sets up, plans (a program that gives up at once) and scores each of MiniWoB++'s click tasks.
"""

import json
import os
import shlex
import tempfile
import time
from functools import partial
from pathlib import Path

from harness import Gauge, growth, output

STEPS = 'type "Ada" into Name; check Terms; click Save; expect "Saved Ada"'
PAGE = """<label>Name <input id=n></label> <label><input type=checkbox> Terms</label>
<button onclick="s.textContent = 'Saved ' + n.value">Save</button><p id=s>"""


def main(folder):
    (folder / "form.html").write_text(PAGE)
    (folder / "reply.json").write_text('{"infeasible": "not tried"}')
    (folder / "s.toml").write_text(f"[[task]]\nid='a'\nurl='form.html'\ninstruction='{STEPS}'\nchecks='true'\n")
    gauge = Gauge(folder)
    # The checks run in a login shell, whose profile is not what is being timed.
    env = {"XDG_CACHE_HOME": str(Path.home() / ".cache")} | os.environ | {"HOME": str(folder)}

    def tandem(*words):
        return output(gauge.command(*words), folder, env=env)

    def separately(count):
        for _ in range(count):
            tandem("run", STEPS, "--url", "form.html", "--check", "true")
        return count

    def suite(count, workers, *options):
        summary = tandem("eval", "--benchmark", "s.toml", "--seeds", count, "--workers", workers, "--json", *options)
        (row,) = json.loads(summary)["pairs"]
        assert row["solved"] == row["claimed_done"] == count
        return count

    def miniwob():
        model = "--slow-model", "command", "--set", f"model.command=cat {shlex.quote(str(folder / 'reply.json'))}"
        summary = tandem("eval", "--benchmark", "miniwob", "--tasks", "click-*", "--workers", 2, "--json", *model)
        return json.loads(summary)["scored"]

    ways = {
        "`tandem run` for each": partial(separately, 3),
        "eval, 1 worker": partial(suite, 20, 1),
        "eval, 2 workers, few": partial(suite, 6, 2),
        "eval, 2 workers": partial(suite, 60, 2),
        "eval, 2 workers, Ray": partial(suite, 20, 2, "--engine", "ray"),
        "MiniWoB++, 2 workers": miniwob,
    }
    print(f"{'':24}{'episodes':>9}{'s an episode':>14}{'episodes a minute':>20}{'MB, first process':>20}")
    costs = {}
    for name, way in ways.items():
        started, count = time.perf_counter(), way()
        seconds, megabytes = costs[name] = time.perf_counter() - started, gauge.megabytes
        print(f"{name:24}{count:>9}{seconds / count:>14.2f}{60 * count / seconds:>20.0f}{megabytes:>20.0f}", flush=True)
    print("Ten times the episodes:", growth(costs["eval, 2 workers, few"], costs["eval, 2 workers"]))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
