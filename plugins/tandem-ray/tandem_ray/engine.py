"""Each episode is one Ray task. Ray places it, and starts it again elsewhere if its worker or node is lost."""

import io
import os
import threading
import zipfile
from pathlib import Path
from typing import Any

from tandem_core.context import Context
from tandem_core.errors import BackendError, UsageError
from tandem_eval.contracts import Job
from tandem_eval.local import default_workers
from tandem_ray import cluster
from tandem_ray.node import run_episode
from tandem_ray.plugin import RayOptions


class RayWorker:
    def __init__(self, ray: Any, task: Any, options: RayOptions) -> None:
        self._ray, self._task, self._options = ray, task, options
        self._running: tuple[Any, Job] | None = None
        self._closed, self._lock = False, threading.Lock()

    def run(self, job: Job, directory: Path) -> None:
        errors, options = self._ray.exceptions, self._options
        with self._lock:
            if self._closed:
                raise BackendError("The evaluation was interrupted.")
            self._running = (reference := self._task.remote(job)), job
        seconds = options.queue_seconds + (job.limit + job.grace) * (options.retries + 1)
        try:
            archive, problem = self._ray.get(reference, timeout=seconds)
        except errors.GetTimeoutError:
            self._ray.cancel(reference)
            raise BackendError(f"No node finished the episode in {seconds:g} s. See `ray status`.") from None
        except (errors.WorkerCrashedError, errors.NodeDiedError):
            raise BackendError(f"The episode's Ray worker was lost {options.retries + 1} times.") from None
        except errors.RayError as error:
            cause = "".join(str(error).strip().splitlines()[-1:])
            raise BackendError(f"Ray could not run the episode: {cause} Is tandem-ray on every node?") from None
        finally:
            self._running = None
        with zipfile.ZipFile(io.BytesIO(archive)) as record:
            # The score comes last, so that a record that was unpacked in part never counts as finished.
            record.extractall(directory, sorted(record.namelist(), key=lambda name: name == "episode.json"))
        if problem:
            raise BackendError(problem)

    def close(self) -> None:
        with self._lock:
            self._closed, running = True, self._running
        if running:
            reference, job = running
            self._ray.cancel(reference)
            self._ray.wait([reference], timeout=job.grace + 5)


class RayEngine:
    def __init__(self, options: RayOptions, context: Context) -> None:
        address = options.address or os.environ.get("RAY_ADDRESS")
        self._options, self._private = options, address in (None, "", "local")
        if self._private and options.resources:
            raise UsageError("engine.ray.resources needs a cluster that has them. Set engine.ray.address.")
        cluster.connect(None if self._private else address)
        import ray

        self._ray = ray
        # On a private Ray nothing else competes for the cores, so --workers alone decides.
        needs: dict[str, Any] = {"num_cpus": 0 if self._private else options.cpus, "resources": options.resources}
        self._task = ray.remote(run_episode).options(max_retries=options.retries, **needs)

    def capacity(self) -> int:
        if self._private:
            return default_workers()
        offered: dict[str, float] = self._ray.cluster_resources()  # type: ignore[no-untyped-call]
        needs = {"CPU": self._options.cpus} | self._options.resources
        return max(1, min(int(offered.get(name, 0) / amount) for name, amount in needs.items() if amount))

    def worker(self) -> RayWorker:
        return RayWorker(self._ray, self._task, self._options)

    def close(self) -> None:
        self._ray.shutdown()
