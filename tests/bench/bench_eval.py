"""What an episode costs when no model is waited for: `tandem eval` against one `tandem run` for each episode.

Every episode loads a form in Chromium, takes four steps and is judged by a command. Start-up is included.
The last row sets up, plans (a program that gives up at once) and scores each of MiniWoB++'s pages.
"""

import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

EPISODES, SEPARATE, ROUNDS = 24, 4, 2
STEPS = 'type "Ada" into Name; check Terms; click Save; expect "Saved Ada"'
PAGE = """<label>Name <input id=n></label> <label><input type=checkbox> Terms</label>
<button onclick="s.textContent = 'Saved ' + n.value">Save</button><p id=s>"""


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "form.html").write_text(PAGE)
        (folder / "reply.json").write_text('{"infeasible": "not tried"}')
        (folder / "s.toml").write_text(f"[[task]]\nid='a'\nurl='form.html'\ninstruction='{STEPS}'\nchecks='true'\n")

        def tandem(*words):
            command, env = [sys.executable, "-m", "tandem_core", *words], os.environ | {"HOME": scratch}
            result = subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8", timeout=900)
            assert result.returncode == 0, result.stderr
            return result.stdout

        def separately():
            for _ in range(SEPARATE):
                tandem("run", STEPS, "--url", "form.html", "--check", "true")
            return SEPARATE

        def suite(*options):
            summary = tandem("eval", "--benchmark", "s.toml", "--seeds", str(EPISODES), "--json", *options)
            (row,) = json.loads(summary)["pairs"]
            assert row["solved"] == row["claimed_done"] == EPISODES
            return EPISODES

        def miniwob():
            model = "--slow-model", "command", "--set", f"model.command=cat {shlex.quote(str(folder / 'reply.json'))}"
            return json.loads(tandem("eval", "--benchmark", "miniwob", "--workers", "2", "--json", *model))["scored"]

        ways = {
            "`tandem run` for each": (separately, ROUNDS),
            "eval, 1 worker": (lambda: suite("--workers", "1"), ROUNDS),
            "eval, 2 workers": (lambda: suite("--workers", "2"), ROUNDS),
            "eval, 2 workers, Ray": (lambda: suite("--workers", "2", "--engine", "ray"), 1),
            "MiniWoB++, 2 workers": (miniwob, 1),
        }
        costs = {name: [] for name in ways}
        for number in range(ROUNDS):
            for name, (way, rounds) in ways.items():
                if number < rounds:
                    started = time.perf_counter()
                    count = way()
                    costs[name].append((time.perf_counter() - started) / count)
    print(f"{'':24}{'s an episode':>14}{'episodes a minute':>20}")
    for name, seconds in costs.items():
        print(f"{name:24}{statistics.median(seconds):>14.2f}{60 / statistics.median(seconds):>20.0f}")


if __name__ == "__main__":
    main()
