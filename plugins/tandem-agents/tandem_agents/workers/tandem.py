"""A Tandem run as a worker: the caller's settings, a browser or desktop of its own, and a model's authority."""

import json
import pickle
import sys
from pathlib import Path

from tandem_agents.workers import Job, Reply, WorkerStatus, api_keys, failure, transcript
from tandem_core.context import Context
from tandem_core.errors import TandemError
from tandem_core.files import write_json
from tandem_core.options import NoOptions
from tandem_core.task import Task


class TandemWorker:
    def __init__(self, options: NoOptions, context: Context) -> None:
        self._model = context.settings.use("model")

    def status(self) -> WorkerStatus:
        return WorkerStatus(sys.executable, self._model, None, "Tandem's policy, with every approval refused")

    def run(self, job: Job) -> Reply:
        if job.read_only:
            return Reply("A Tandem run operates a screen and gives no opinions.", "unsupported")
        if job.feedback and not self._model:
            return Reply("Without a slow model the same steps would only run again. Delegate new ones.", "unsupported")
        task = Task(job.instruction + job.feedback, form="text" if job.feedback else "auto", author="model")
        (job.scratch / "job").write_bytes(pickle.dumps((job.settings, task)))
        # The run's models need their keys, and it keeps them from its own children.
        receipt = job.run([sys.executable, "-P", "-m", __name__, str(job.scratch)], api_keys(job.settings))
        if problem := failure(receipt):
            return problem
        result = json.loads((job.scratch / "result").read_bytes())
        text = json.dumps(result, ensure_ascii=False)
        return Reply(text, None if result["status"] == "done" else "not_done", transcript(receipt))


def _run(scratch: Path) -> None:
    from tandem_core.runner import Runner

    settings, task = pickle.loads((scratch / "job").read_bytes())
    try:
        with Runner(settings) as runner:
            episode = runner.run(task)
    except TandemError as error:
        sys.exit(str(error))
    if episode.status == "error":
        sys.exit(episode.message)
    names = ("status", "stop_reason", "message", "outputs", "directory")
    write_json(scratch / "result", {name: getattr(episode, name) for name in names})


if __name__ == "__main__":
    _run(Path(sys.argv[1]))
