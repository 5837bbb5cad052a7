"""`--engine ray` on a real Ray, bound to loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tandem_ray.cluster import PRIVATE_ENV

HEAD = """
import sys
from tandem_ray.cluster import start_private
print(start_private(num_cpus=2, object_store_memory=80_000_000).address_info["gcs_address"], flush=True)
sys.stdin.read()
"""
SLOW = 'test -f "$LAB/began" || { echo $PPID > "$LAB/pid"; mv "$LAB/pid" "$LAB/began"; sleep 600; }; touch made'


def until(condition, seconds=150):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


class Lab:
    def __init__(self, folder, scratch):
        self.folder, self.scratch = folder, scratch
        self.env = os.environ | PRIVATE_ENV | {"LAB": str(folder), "HOME": str(folder), "TMPDIR": str(scratch)}
        self.env.pop("RAY_ADDRESS", None)

    def popen(self, *arguments, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": self.folder}
        return subprocess.Popen([sys.executable, *arguments], env=self.env, encoding="utf-8", **pipes | options)

    def evaluate(self, commands, *options):
        (self.folder / "given.txt").write_text("carried along")
        entry = "[[task]]\nid = '{}'\ninstruction = 'run `{}`'\ncopy = 'given.txt'\nchecks = 'cat made given.txt'\n"
        (self.folder / "suite.toml").write_text("".join(entry.format(*item) for item in commands.items()))
        command = "eval", "--benchmark", "suite.toml", "--engine", "ray", "--run-id", "r"
        return self.popen("-m", "tandem_core", *command, *options)

    def episodes(self):
        found = [json.loads(path.read_bytes()) for path in self.folder.glob("runs/r/episodes/*/episode.json")]
        return {episode["labels"]["task"]: episode for episode in found}

    def processes(self):
        """What this test has started, known by a variable that only they inherit."""
        return [p for p in psutil.process_iter(["environ"]) if (p.info["environ"] or {}).get("LAB") == self.env["LAB"]]

    def assert_gone(self, among=None):
        def left():
            return [p for p in self.processes() if among is None or p in among] + list(self.scratch.glob("tandem-*"))

        with suppress(AssertionError):
            until(lambda: not left(), 60)
        assert left() == []

    def slow_episode(self, running):
        until(lambda: (self.folder / "began").exists() or running.poll() is not None, 250)
        assert running.poll() is None, running.stderr.read()
        return psutil.Process(int((self.folder / "began").read_text()))


@pytest.fixture
def lab(tmp_path):
    with tempfile.TemporaryDirectory(prefix="r", ignore_cleanup_errors=True) as scratch:  # Short, for Ray's sockets.
        made = Lab(tmp_path, Path(scratch))
        yield made
        for process in made.processes():
            with suppress(psutil.Error):
                process.kill()


@pytest.mark.timeout(400)
def test_a_lost_worker_is_retried_and_records_come_back(lab):
    head = lab.popen("-c", HEAD, cwd=lab.scratch, stderr=subprocess.DEVNULL)
    address = head.stdout.readline().strip()
    assert address.startswith("127.0.0.1:")
    commands = {
        "slow": SLOW,
        "quick": "touch made",
        "wrong": "true",
        "doomed": "kill -9 $(ps -o ppid= $PPID); sleep 600",
    }
    running = lab.evaluate(commands, "--set", f"engine.ray.address={address}", "--set", "engine.ray.retries=1")
    episode = lab.slow_episode(running)
    assert not list(lab.folder.glob("runs/r/episodes/slow*/*"))  # The node writes nothing to the results.
    assert episode.parent().name().startswith("ray::")
    episode.parent().kill()
    _, said = running.communicate(timeout=300)
    episodes = lab.episodes()
    assert {name: e["score"] for name, e in episodes.items()} == {"slow": 1, "quick": 1, "wrong": 0, "doomed": None}
    assert running.returncode == 3 and "was lost 2 times" in said
    assert Path(episodes["slow"]["directory"], "traj.jsonl").is_relative_to(lab.folder / "runs")
    assert "touch made" in Path(episodes["slow"]["directory"], "traj.jsonl").read_text()
    lab.assert_gone(among=[episode])

    rows_are_never_repeated(lab, address)

    (lab.folder / "began").unlink()
    running = lab.evaluate({"again": SLOW}, "--set", f"engine.ray.address={address}")
    episode = lab.slow_episode(running)
    family = [episode, *episode.children(recursive=True)]
    running.kill()  # The cluster outlives the command, and must be left clean all the same.
    lab.assert_gone(among=family)
    head.communicate("", timeout=100)


ROW = "run `echo {{name}} >> sent`; run `test {{name}} != doomed || { kill -9 $(ps -o ppid= $PPID); sleep 600; }`"


def rows_are_never_repeated(lab, address):
    """A row whose actor is lost is held, where an evaluation's episode would start again."""
    (lab.folder / "rows.csv").write_text("name\nAda\ndoomed\nBob\n")
    flags = ["--each=rows.csv", "--engine=ray", f"--set=engine.ray.address={address}", "--plugin=executor=shell"]
    printed, said = lab.popen("-m", "tandem_core", "run", ROW, *flags, "--json").communicate(timeout=200)
    rows = json.loads(printed)["rows"]
    assert [row["status"] for row in rows] == ["done", "held", "done"], said
    assert sorted((lab.folder / "sent").read_text().split()) == ["Ada", "Bob", "doomed"]
    assert json.loads(Path(rows[2]["record"], "episode.json").read_text())["directory"] == rows[2]["record"]


@pytest.mark.timeout(400)
def test_a_private_ray_stays_on_loopback_and_ctrl_c_removes_it(lab):
    running = lab.evaluate({"quick": "touch made", "slow": SLOW}, "--workers", "1")
    lab.slow_episode(running)
    processes = psutil.Process(running.pid).children(recursive=True)
    hosts = set()
    for process in processes:
        with suppress(psutil.Error):
            assert not any(word.endswith("dashboard.py") for word in process.cmdline())
            hosts |= {end.ip for link in process.net_connections() for end in (link.laddr, link.raddr) if end}
    assert hosts and hosts <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    running.send_signal(signal.SIGINT)
    running.communicate(timeout=150)
    assert running.returncode == 130 and lab.episodes()["quick"]["score"] == 1
    lab.assert_gone()


@pytest.mark.timeout(400)
def test_a_private_ray_ends_when_the_command_is_killed(lab):
    running = lab.evaluate({"slow": SLOW}, "--workers", "1")
    lab.slow_episode(running)
    running.kill()
    until(lambda: not lab.processes(), 20)  # Left to themselves, Ray's agents stay for longer.
    lab.assert_gone()


def test_an_absent_cluster_is_one_message(lab):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        running = lab.evaluate({"a": "true"}, "--set", f"engine.ray.address=127.0.0.1:{unused.getsockname()[1]}")
        _, said = running.communicate(timeout=100)
    assert running.returncode == 3 and "Cannot reach the Ray cluster" in said and "Traceback" not in said
