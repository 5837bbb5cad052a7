"""Any program as a worker: the prompt on standard input, the answer on standard output."""

from tandem_agents.options import CommandOptions
from tandem_agents.paths import real
from tandem_agents.sandbox import confined, landlock
from tandem_agents.workers import Job, Reply, WorkerStatus, failure, locate, transcript
from tandem_core.context import Context


class CommandWorker:
    def __init__(self, options: CommandOptions, context: Context) -> None:
        self._options = options
        self._path = locate(options.command)
        name = options.api_key_env
        key = context.secrets.api_key(name) if name else None
        self._keys = {name: key} if name and key else {}

    def status(self) -> WorkerStatus:
        options = self._options
        problem = ""
        if not self._path:
            problem = f"No program was found for worker.command.command = {list(options.command)}. Correct it."
        elif options.sandbox and not landlock.available():
            problem = (
                "The sandbox needs Landlock (Linux 6.2 or later). Use the worker `codex`, or put your own sandbox "
                "in the command and set worker.command.sandbox = false."
            )
        credentials = bool(self._keys) if options.api_key_env else None
        return WorkerStatus(self._path, options.model, credentials, "Landlock" if options.sandbox else "none", problem)

    def run(self, job: Job) -> Reply:
        if problem := self.status().problem:
            return Reply(problem, "spawn_failed")
        argv = [str(self._path), *self._options.command[1:]]
        if self._options.sandbox:
            writable = [
                real(job.scratch),
                *map(real, self._options.writable),
                *([] if job.read_only else [job.directory]),
            ]
            argv = confined(argv, writable, job.protected)
        env = self._keys | {"TMPDIR": str(job.scratch), "TANDEM_READ_ONLY": str(int(job.read_only))}
        receipt = job.run(argv, env, job.prompt)
        return failure(receipt) or Reply(receipt.stdout, log=transcript(receipt))
