"""Each worker is a Ray actor. An episode whose actor or node is lost starts again on a new one, if it may."""

import io
import os
import sys
import threading
import zipfile
from contextlib import ExitStack, redirect_stdout, suppress
from pathlib import Path
from typing import Any

from tandem_core.context import Context
from tandem_core.errors import BackendError, UsageError
from tandem_eval.contracts import AnyJob
from tandem_eval.local import default_workers
from tandem_ray import cluster
from tandem_ray.node import EpisodeHost
from tandem_ray.plugin import RayOptions
from tandem_shell.reaping import MARK


class RayWorker:
    def __init__(self, ray: Any, host_class: Any, options: RayOptions) -> None:
        self._ray = ray
        self._host_class = host_class
        self._options = options
        self._host: Any = None
        self._placed = False
        """The actor has been given a node."""
        self._closed = False
        self._grace = 0.0
        self._lock = threading.Lock()

    def _attempt(self, job: AnyJob) -> tuple[bytes, str | None]:
        with self._lock:
            if self._closed:
                raise BackendError("The run was interrupted.")
            self._host = self._host or self._host_class.remote()
            host = self._host
            self._grace = job.grace
        if not self._placed:
            self._ray.get(host.__ray_ready__.remote(), timeout=self._options.queue_seconds)
            self._placed = True
        result: tuple[bytes, str | None] = self._ray.get(host.run.remote(job), timeout=job.limit + 2 * job.grace)
        return result

    def _stop_actor(self) -> None:
        with self._lock:  # Held throughout, so that no caller returns while the environment is still being removed.
            host = self._host
            placed = self._placed
            self._host = None
            self._placed = False
            if host is not None:
                with suppress(self._ray.exceptions.RayError):
                    if placed:
                        self._ray.get(host.close.remote(), timeout=self._grace + 5)
                self._ray.kill(host)

    def _run_with_retries(self, job: AnyJob) -> tuple[bytes, str | None]:
        errors = self._ray.exceptions
        tries = self._options.retries + 1 if job.may_repeat else 1
        for _ in range(tries):
            try:
                return self._attempt(job)
            except errors.RayError as error:
                placed = self._placed
                cause = str(error).strip().rpartition("\n")[-1]
                self._stop_actor()
                if isinstance(error, errors.GetTimeoutError) and not placed:
                    raise BackendError("No node had room within engine.ray.queue_seconds. See `ray status`.") from None
                if isinstance(error, errors.RayTaskError) or getattr(error, "actor_init_failed", False):
                    advice = "Every node needs the same Tandem and plugins as this machine."
                    raise BackendError(f"Ray could not run the episode. {cause} {advice}") from None
        raise BackendError("The episode's Ray worker was lost" + (f" {tries} times." if tries > 1 else "."))

    def run(self, job: AnyJob, directory: Path) -> None:
        archive, problem = self._run_with_retries(job)
        with zipfile.ZipFile(io.BytesIO(archive)) as record:
            # The score comes last, so that a record that was unpacked in part never counts as finished.
            record.extractall(directory, sorted(record.namelist(), key=lambda name: name == "episode.json"))
        if problem:
            raise BackendError(problem)

    def close(self) -> None:
        self._closed = True
        self._stop_actor()


class RayEngine:
    heeds_may_repeat = True

    def __init__(self, options: RayOptions, context: Context) -> None:
        address = options.address or os.environ.get("RAY_ADDRESS")
        self._options = options
        self._private = address in (None, "", "local")
        if self._private and options.resources:
            raise UsageError("engine.ray.resources needs a cluster that has them. Set engine.ray.address.")
        with ExitStack() as cleanup:
            cluster.connect(None if self._private else address, cleanup)
            self._cleanup = cleanup.pop_all()
        import ray

        self._ray = ray
        # Ray reports a lost worker on standard output, where it would spoil the result of --json.
        self._cleanup.enter_context(redirect_stdout(sys.stderr))
        self._cleanup.callback(ray.shutdown)
        # On a private Ray nothing else competes for the cores, so --workers alone decides.
        needs: dict[str, Any] = {"num_cpus": 0 if self._private else options.cpus, "resources": options.resources}
        # An actor that Ray ends would kill the episode's process, which has yet to remove its environment.
        variables = {"RAY_kill_child_processes_on_worker_exit": "0"}
        if self._private:  # For the same reason, that process does not inherit the mark of Ray's own.
            variables[MARK] = os.environ.get(MARK, "")
        needs["runtime_env"] = {"env_vars": variables}
        self._host_class = ray.remote(EpisodeHost).options(max_concurrency=2, **needs)  # `close` interrupts `run`.

    def capacity(self) -> int:
        if self._private:
            return default_workers()
        offered: dict[str, float] = self._ray.cluster_resources()
        needs = {"CPU": self._options.cpus} | self._options.resources
        return max(1, min(int(offered.get(name, 0) / amount) for name, amount in needs.items() if amount))

    def worker(self) -> RayWorker:
        return RayWorker(self._ray, self._host_class, self._options)

    def close(self) -> None:
        self._cleanup.close()
