import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tandem_http.server import Reply


class Lab:
    """Runs `tandem eval` with a home and a temporary folder of its own, so that what it leaves can be seen."""

    def __init__(self, folder, scratch):
        self.folder, self.scratch, self.run = folder, scratch, folder / "runs" / "r"
        self.env = os.environ | {"HOME": str(folder), "TMPDIR": str(scratch), "LAB": str(folder), "COLUMNS": "160"}
        self._started = []

    def suite(self, *tasks):
        """Each task is a dict. JSON's strings and lists are TOML's too."""
        lines = [f"[[task]]\n{''.join(f'{k} = {toml(v)}{chr(10)}' for k, v in task.items())}" for task in tasks]
        (self.folder / "suite.toml").write_text("".join(lines), encoding="utf-8")

    def start(self, *arguments, benchmark="suite.toml", **options):
        command = [sys.executable, "-m", "tandem_core", "eval", "--benchmark", benchmark, "--run-id", "r", *arguments]
        options |= {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self._started.append(subprocess.Popen(command, cwd=self.folder, env=self.env, encoding="utf-8", **options))
        return self._started[-1]

    def evaluate(self, *arguments, code=0, **options):
        process = self.start(*arguments, **options)
        out, err = process.communicate(timeout=170)
        assert process.returncode == code, err
        assert "Traceback" not in err
        return out + err

    def read(self, name):
        return json.loads((self.run / name).read_bytes())

    def episodes(self):
        found = [json.loads(path.read_bytes()) for path in sorted(self.run.glob("episodes/*/episode.json"))]
        return {f"{e['labels']['task']}@{e['labels']['seed']}": e for e in found}

    def scores(self):
        return {name: episode["score"] for name, episode in self.episodes().items()}

    def processes(self):
        """What this lab's commands have started, known by a variable that only they inherit."""
        marked = (
            p for p in psutil.process_iter(["environ"]) if (p.info["environ"] or {}).get("LAB") == self.env["LAB"]
        )
        return list(marked)

    def until(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.05)

    def assert_clean(self):
        self.until(lambda: not self.processes() and not list(self.scratch.glob("tandem-*")))

    def close(self):
        for process in self.processes():
            with suppress(psutil.Error):
                process.kill()
        for process in self._started:
            process.communicate()


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(k)} = {toml(v)}" for k, v in value.items()) + "}"
    return f"[{', '.join(map(toml, value))}]" if isinstance(value, list) else json.dumps(value, ensure_ascii=False)


@pytest.fixture
def lab(tmp_path):
    with tempfile.TemporaryDirectory(prefix="lab") as scratch:  # Short, since sockets are made in it.
        made = Lab(tmp_path, Path(scratch))
        yield made
        made.close()


@pytest.fixture
def confident(lab, stub):
    """confident(steps_for) -> options for profiles `a` and `b`, which plan `steps_for(prompt)` and always claim done.

    `steps_for` may give an HTTP status instead. `outputs` go with the verdict.
    """

    def start(steps_for, **outputs):
        def answer(request):
            parts = [message["content"] for message in request.body["messages"]]
            texts = (part if isinstance(part, str) else part[0]["text"] for part in parts)
            prompt = "\n".join([f"model={request.body['model']}", *texts])
            if isinstance(steps := steps_for(prompt), int):
                return Reply({}, steps)
            reply = {"requirements": ["the task"], "steps": steps, "done": True}
            if '"outcome"' in prompt:
                checks = [{"id": "r1", "evidence": "it is so", "met": True}]
                reply = {"checks": checks, "outcome": "achieved", "outputs": outputs}
                reply["derived"] = dict.fromkeys(outputs, "made up")
            usage = {"prompt_tokens": 100, "completion_tokens": 10}
            return {"choices": [{"message": {"content": json.dumps(reply)}, "finish_reason": "stop"}], "usage": usage}

        shared = f'use = "openai"\nbase_url = "{stub(answer).url}"\napi_key_env = ""\nretries = 0\n'
        (lab.folder / "models.toml").write_text("".join(f'[slow_models.{n}]\n{shared}model = "{n}"\n' for n in "ab"))
        return "--config", "models.toml"

    return start
