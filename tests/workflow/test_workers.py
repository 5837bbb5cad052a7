"""`--workers`: real processes, whose rows are commands that append to a file, so that no browser is needed."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tandem_core import config
from tandem_core.errors import UsageError
from tandem_core.runner import Runner
from tandem_core.task import Task
from tandem_workflow.batch import Batch, Parallel

# A row whose name begins with `slow` says which process runs it, and then waits for the file `go`.
STEPS = """run `echo {{name}} >> sent.txt`
run `case {{name}} in slow*) echo $PPID > {{name}}.new; mv {{name}}.new {{name}}.pid; until test -f go; do sleep 0.05; done; esac`
run `echo Hello {{name}}` as greeting
"""


def until(condition, seconds=100):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Job:
    def __init__(self, folder):
        self.folder = folder
        (folder / "greet.txt").write_text(STEPS)

    def start(self, *names):
        if names:
            (self.folder / "rows.csv").write_text("\n".join(["name", *names]))
        command = [sys.executable, "-m", "tandem_core", "run", "--file=greet.txt", "--plugin=executor=shell"]
        command += ["--each=rows.csv", "--workers=2", "--json"]
        env = os.environ | {"JOB": str(self.folder)}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self.process = subprocess.Popen(command, cwd=self.folder, env=env, encoding="utf-8", **pipes)

    def worker_of(self, name):
        until((self.folder / f"{name}.pid").exists)
        return psutil.Process(int((self.folder / f"{name}.pid").read_text()))

    def finish(self):
        (self.folder / "go").touch()
        printed, self.said = self.process.communicate(timeout=100)
        self.rows = json.loads(printed)["rows"]
        assert self.processes() == []
        return self.process.returncode, [row["status"] for row in self.rows]

    def sent(self):
        return sorted((self.folder / "sent.txt").read_text().split())

    def processes(self):
        """What this test has started, known by a variable that only they inherit."""
        everything = psutil.process_iter(["environ"])
        return [process for process in everything if (process.info["environ"] or {}).get("JOB") == str(self.folder)]


@pytest.fixture
def job(tmp_path):
    made = Job(tmp_path)
    yield made
    for process in made.processes():
        with suppress(psutil.Error):
            process.kill()


def test_rows_run_side_by_side_and_a_lost_workers_row_is_held(job):
    job.start("slow1", "slow2", "Ada", "Bob")
    first, second = job.worker_of("slow1"), job.worker_of("slow2")
    assert first != second
    first.kill()
    until(lambda: "Bob" in job.sent())  # Its successor has gone on, while the other worker still waits.
    assert job.finish() == (1, ["held", "done", "done", "done"])
    assert "The worker ended" in job.rows[0]["message"]
    assert job.rows[2]["outputs"] == {"greeting": "Hello Ada"}
    assert json.loads(Path(job.rows[2]["record"], "episode.json").read_text())["status"] == "done"
    assert job.sent() == ["Ada", "Bob", "slow1", "slow2"]


def test_a_killed_parent_leaves_no_process_and_no_row_runs_twice(job):
    job.start("Ada", "slow1", "slow2", "Bob")
    job.worker_of("slow1"), job.worker_of("slow2")
    job.process.kill()
    job.process.communicate()
    until(lambda: not job.processes())
    job.start()
    assert job.finish() == (1, ["skipped", "held", "held", "done"])
    assert job.sent() == ["Ada", "Bob", "slow1", "slow2"]
    assert "The last action in its record is `run `case" in job.rows[1]["message"]
    assert Path(job.rows[1]["record"], "events.jsonl").is_file()


def test_a_row_that_had_not_acted_when_the_parent_was_killed_is_not_held(job):
    steps = job.folder / "greet.txt"
    steps.write_text("wait 60 seconds\n" + STEPS)
    job.start("Ada", "Bob")
    until(lambda: len([path for path in job.folder.glob("runs/*/*/*/events.jsonl") if path.stat().st_size]) == 2)
    job.process.kill()
    job.process.communicate()
    until(lambda: not job.processes())
    steps.write_text(STEPS)
    job.start()
    assert job.finish() == (0, ["done", "done"])
    assert job.sent() == ["Ada", "Bob"]


@pytest.mark.parametrize(("presses", "status"), [(1, "done"), (2, "held")])
def test_ctrl_c_lets_the_rows_finish_and_a_second_cuts_them_off(job, presses, status):
    job.start("slow1", "slow2", "Ada")
    job.worker_of("slow1"), job.worker_of("slow2")
    job.process.send_signal(signal.SIGINT)
    assert "Press Ctrl-C again" in job.process.stderr.readline()
    if presses == 2:
        job.process.send_signal(signal.SIGINT)
        job.process.wait(100)
    assert job.finish() == (130, [status, status, "not run"])
    assert "Traceback" not in job.said


@pytest.fixture
def batch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("rows.csv").write_text("name\nAda\n")

    def run(parallel, **settings):
        with Runner(config.load(**settings)) as runner:
            return Batch(Path("rows.csv"), runner.context, parallel=parallel).run(runner, Task(STEPS))

    return run


def test_workers_do_not_share_a_profile(batch):
    with pytest.raises(UsageError, match="cannot share a profile"):
        batch(Parallel("local", 2), sets={"executor.profile": "profile"})


def test_an_engine_that_might_repeat_a_row_is_refused(batch, monkeypatch):
    monkeypatch.delattr("tandem_eval.local.LocalEngine.heeds_may_repeat")
    with pytest.raises(UsageError, match="may start a lost row again"):
        batch(Parallel("local", 2), plugins=["executor=shell"])
