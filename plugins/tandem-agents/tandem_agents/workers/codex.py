"""The Codex CLI as a worker, through `codex exec --json`."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from attrs import evolve

from tandem_agents.options import CodexOptions
from tandem_agents.workers import Job, Reply, WorkerStatus, failure, locate, transcript
from tandem_core.context import Context
from tandem_core.files import read_toml
from tandem_shell.process import run_process

OVERRIDES = (
    # Sub-agents hang a run that has no terminal. Newer models bring them whatever the feature flags say.
    "features.multi_agent=false",
    "features.multi_agent_v2=false",
    "agents.enabled=false",
    # These two bring MCP servers that the config does not list.
    "features.apps=false",
    "features.plugins=false",
    'approval_policy="never"',
    # Left alone, workspace-write also opens the shared temporary folders and the roots in the user's config.
    "sandbox_workspace_write.exclude_slash_tmp=true",
    "sandbox_workspace_write.writable_roots=[]",
    # Keeps variables named like keys and tokens from the commands that the model runs.
    "shell_environment_policy.ignore_default_excludes=false",
)
MISSING = "Codex was not found. Install it with `npm install -g @openai/codex`, or set worker.codex.command."


class CodexWorker:
    def __init__(self, options: CodexOptions, context: Context) -> None:
        self._options = options
        self._context = context
        self._path = locate(options.command)
        home = Path(options.home or os.environ.get("CODEX_HOME") or "~/.codex").expanduser()
        file = home / "config.toml"
        config = read_toml(file) if file.exists() else {}
        self._model: str | None = options.model or config.get("model")
        self._provider: dict[str, Any] = config.get("model_providers", {}).get(config.get("model_provider"), {})
        names = [self._provider["env_key"]] if "env_key" in self._provider else ["CODEX_API_KEY"]
        names += self._provider.get("env_http_headers", {}).values()
        self._keys = {name: key for name in names if (key := context.secrets.api_key(name))}
        self._env = self._keys | ({"CODEX_HOME": str(home)} if options.home else {})

    def status(self) -> WorkerStatus:
        credentials = self._credentials() if self._path else None
        return WorkerStatus(self._path, self._model, credentials, "Codex's own", "" if self._path else MISSING)

    def run(self, job: Job) -> Reply:
        if not self._path:
            return Reply(MISSING, "spawn_failed")
        started = time.monotonic()
        env = self._env | {"TMPDIR": str(job.scratch)}
        # Codex merges `mcp_servers={}` into its config and so starts them all. Each must be switched off by name.
        listing = job.run(self._argv("mcp", "list", "--json"), env)
        if problem := failure(listing):
            return problem
        try:
            servers = ",".join(
                f"{json.dumps(server['name'])}={{enabled=false}}" for server in json.loads(listing.stdout)
            )
        except (ValueError, LookupError, TypeError):
            return Reply("`codex mcp list --json` gave no list of servers. Upgrade Codex.", "spawn_failed")

        argv = self._argv("exec", "--json", "--ephemeral", "--skip-git-repo-check", "--cd", str(job.directory))
        # A rule that allows a command would run it outside the sandbox.
        argv += ["--ignore-rules", "--sandbox", "read-only" if job.read_only else "workspace-write"]
        argv += ["-c", f"sandbox_workspace_write.network_access={json.dumps(self._options.network)}"]
        argv += ["-c", f"mcp_servers={{{servers}}}"]
        if self._options.model:
            argv += ["--model", self._options.model]
        if job.answer_schema:
            schema = job.scratch / "answer.schema.json"
            schema.write_text(json.dumps(job.answer_schema), encoding="utf-8")
            argv += ["--output-schema", str(schema)]
        job = evolve(job, timeout_seconds=max(job.timeout_seconds - (time.monotonic() - started), 0.001))
        receipt = job.run([*argv, "-"], env, job.prompt)
        answer, error = _read_events(receipt.stdout)
        return failure(receipt, error) or Reply(answer, log=transcript(receipt))

    def _argv(self, *words: str) -> list[str]:
        overrides = (word for override in OVERRIDES for word in ("-c", override))
        return [str(self._path), *self._options.command[1:], *words, *overrides]

    def _credentials(self) -> bool | None:
        if self._keys or "env_key" in self._provider:
            return bool(self._keys)
        if self._provider and not self._provider.get("requires_openai_auth"):
            return None
        env = self._context.child_env() | self._env
        return run_process(self._argv("login", "status"), timeout=20, env=env).returncode == 0


def _read_events(lines: str) -> tuple[str, str]:
    """The last message of a turn that completed, and the error of one that did not."""
    message = ""
    answer = ""
    error = ""
    for line in lines.split("\n"):
        with suppress(ValueError):  # The first line of a very long output is cut.
            match json.loads(line):
                case {"type": "item.completed", "item": {"type": "agent_message", "text": str(text)}}:
                    message = text
                case {"type": "error", "message": str(text)} | {"type": "turn.failed", "error": {"message": str(text)}}:
                    error = text
                case {"type": "turn.completed"}:
                    answer = message
                    error = ""
    return answer, error
