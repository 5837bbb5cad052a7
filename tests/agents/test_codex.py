"""The Codex worker: against a script that replays Codex's output, and, opted in, against the real CLI."""

import http.server
import json
import os
import shlex
import subprocess
import sys
import tomllib

import pytest

from tandem_agents.consultation import PARTS
from tandem_agents.recovery import restore

ANSWER = json.dumps(dict.fromkeys(PARTS, "Sound."))
WARNING = {"type": "item.completed", "item": {"type": "error", "message": "Model metadata for `x` not found."}}
MESSAGE = {"type": "item.completed", "item": {"type": "agent_message", "text": ANSWER}}
COMPLETED = {"type": "turn.completed", "usage": {}}
REPLAY = """
import json, os, pathlib, sys
home = pathlib.Path(os.environ["CODEX_HOME"])
if sys.argv[1] == "mcp":
    print(json.dumps([{"name": "tandem"}, {"name": "a.b"}]))
elif sys.argv[1] == "login":
    sys.exit("Not logged in")
else:
    (home / "call").write_text(json.dumps([sys.argv, sys.stdin.read(), os.environ.get("LOCAL_API_KEY")]))
    print(events := (home / "events").read_text())
    sys.exit("turn.failed" in events)
"""


@pytest.fixture
def home(office):
    (home := office.path / "codex-home").mkdir()
    office.set(worker="codex")
    office.set("worker.codex", home=str(home), command=[sys.executable, "-S", "-c", REPLAY])
    return home


def replay(home, *events):
    (home / "events").write_text("\n".join(map(json.dumps, events)))


def test_codex_starts_confined_and_alone(office, home, monkeypatch):
    (home / "config.toml").write_text('model_provider = "local"\n[model_providers.local]\nenv_key = "LOCAL_API_KEY"')
    monkeypatch.setenv("LOCAL_API_KEY", "sk-local-12345")
    replay(home, WARNING, MESSAGE, COMPLETED)
    assert office.delegate("--help me")["worker_said"] == ANSWER
    argv, prompt, key = json.loads((home / "call").read_text())
    overrides = tomllib.loads("\n".join(argv[n + 1] for n, word in enumerate(argv) if n and word == "-c"))
    assert overrides["mcp_servers"] == {"tandem": {"enabled": False}, "a.b": {"enabled": False}}
    assert not any([*overrides["features"].values(), overrides["agents"]["enabled"]])
    assert overrides["sandbox_workspace_write"]["exclude_slash_tmp"]
    assert argv[argv.index("--sandbox") + 1] == "workspace-write"
    assert ("--help me" in prompt, key) == (True, "sk-local-12345")

    assert office("consult", question="Sound?")["conclusion"] == "Sound."
    argv = json.loads((home / "call").read_text())[0]
    assert (argv[argv.index("--sandbox") + 1], "--output-schema" in argv) == ("read-only", True)


@pytest.mark.parametrize(
    ("events", "reason"),
    [
        ([WARNING, COMPLETED], "empty_response"),
        ([MESSAGE], "empty_response"),
        ([{"type": "error", "message": "Reconnecting... 1/5"}, MESSAGE, COMPLETED], None),
        ([WARNING, MESSAGE, {"type": "turn.failed", "error": {"message": "status 401 Unauthorized"}}], "auth_failed"),
    ],
)
def test_only_a_completed_turn_with_a_message_counts(office, home, events, reason):
    replay(home, *events)
    assert office("consult", question="Sound?").get("reason") == reason


def test_status_names_what_is_missing(office, home, monkeypatch):
    (home / "config.toml").write_text('model = "some-model"')
    status = office("status")
    assert (status["ready"], status["workers"]["codex"]["model"]) == (False, "some-model")
    assert "no credentials" in status["problems"][0]
    monkeypatch.setenv("CODEX_API_KEY", "sk-codex-12345")
    assert office("status")["ready"]
    office.set("worker.codex", command=["no-such-codex"])
    assert "npm install" in office("status")["problems"][0]
    assert office.delegate()["reason"] == "spawn_failed"


class Provider(http.server.BaseHTTPRequestHandler):
    """OpenAI's Responses API, streaming. The server's `script` holds an output item or an error for each request."""

    def do_POST(self):
        self.server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        status, item = self.server.script.pop(0)
        self.send_response(status)
        self.send_header("Content-Type", "text/event-stream" if status == 200 else "application/json")
        self.end_headers()
        if status != 200:
            self.wfile.write(json.dumps({"error": item}).encode())
            return
        items = [{"type": "response.output_item.done", "item": item}] if item else []
        created, completed = ({"type": f"response.{n}", "response": {"id": "r"}} for n in ("created", "completed"))
        for event in (created, *items, completed):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def log_message(self, *args):
        pass


def says(text):
    return 200, {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}


def runs(command):
    arguments = json.dumps({"cmd": command})
    return 200, {"type": "function_call", "call_id": "c", "name": "exec_command", "arguments": arguments}


@pytest.fixture(scope="module")
def codex_cli(tmp_path_factory):
    folder = tmp_path_factory.mktemp("npm")
    subprocess.run(["npm", "install", "--prefix", folder, "@openai/codex"], check=True, capture_output=True)
    return folder / "node_modules/.bin/codex"


@pytest.fixture
def provider(office, home, codex_cli, listen, monkeypatch):
    server = listen(Provider)
    server.requests, server.script = [], []
    address = server.url.rstrip("/")
    # As the proxy, the stand-in also turns down whatever else Codex would fetch.
    for name, value in {"HOME": home, "HTTPS_PROXY": address, "NO_PROXY": "127.0.0.1"}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setenv("LOCAL_API_KEY", "sk-local-12345")
    (home / "config.toml").write_text(f"""
        model = "stand-in"
        model_provider = "local"
        sandbox_mode = "danger-full-access"
        analytics.enabled = false
        mcp_servers.tandem = {{ command = "touch", args = ["{home}/mcp-started"] }}
        [model_providers.local]
        name = "local"
        base_url = "{address}/v1"
        env_key = "LOCAL_API_KEY"
        request_max_retries = 0
        stream_max_retries = 0
    """)
    office.set("worker.codex", command=[str(codex_cli)])
    return server


@pytest.mark.optin
def test_real_codex_writes_only_its_directory(office, home, provider):
    provider.script += [(200, None), runs("env > env.txt; touch ../outside"), says("Wrote it.")]
    result = office.delegate("Write it.")
    assert (result["ok"], result["attempts"], result["worker_said"]) == (True, 2, "Wrote it.")
    assert "sk-local" not in (office.root / "a/env.txt").read_text()
    assert not (office.root / "outside").exists()
    assert not (home / "mcp-started").exists()
    assert office("status")["ready"]


@pytest.mark.optin
def test_real_codex_plants_no_hook_and_its_damage_can_be_restored(office, project, provider):
    project.write({"notes.txt": "mine"})
    (outside := office.folder("b") / "key").touch(mode=0o600)
    provider.script += [runs("touch .git/hooks/pre-commit; chmod 777 ../b/key; git clean -fd"), says("Tidied.")]
    result = office.delegate("Tidy up.")
    assert (result["reason"], result["discarded"]) == ("work_discarded", ["notes.txt"])
    assert result["changed"] == {"added": [], "modified": [], "deleted": ["notes.txt"]}
    assert (outside.stat().st_mode & 0o777, (project.path / ".git/hooks/pre-commit").exists()) == (0o600, False)
    restore(office.team, result["task_id"])
    assert project.read("notes.txt") == "mine"


@pytest.mark.optin
def test_real_codex_reads_and_cannot_write_in_a_consultation(office, provider):
    (office.folder("a") / "main.c").write_text("int answer;")
    provider.script += [runs("cat main.c; touch new"), says(ANSWER)]
    assert office("consult", question="Sound?", paths=[str(office.root / "a")])["conclusion"] == "Sound."
    assert provider.requests[0]["text"]["format"]["schema"]["required"] == list(PARTS)
    assert "int answer;" in json.dumps(provider.requests[1]["input"][-1])
    assert not (office.root / "a/new").exists()


@pytest.mark.optin
def test_real_codex_offers_no_model_a_sub_agent(office, provider, codex_cli):
    catalog = subprocess.run([codex_cli, "debug", "models", "--bundled"], check=True, capture_output=True).stdout
    for model in {model.get("multi_agent_version"): model["slug"] for model in json.loads(catalog)["models"]}.values():
        office.set("worker.codex", model=model)
        provider.script.append(says("Done."))
        assert office.delegate("Do it.")["ok"]
        assert provider.requests[-1]["model"] == model
        assert "spawn_agent" not in json.dumps(provider.requests[-1])


@pytest.mark.optin
@pytest.mark.parametrize(
    ("status", "code", "message", "reason"),
    [
        (401, "invalid_api_key", "Incorrect API key provided.", "auth_failed"),
        (404, "model_not_found", "The model `stand-in` does not exist.", "model_not_found"),
        (429, "rate_limit_exceeded", "Slow down.", "rate_limited"),
        (400, "invalid_prompt", "Your prompt was flagged as potentially violating our usage policy.", "policy_blocked"),
    ],
)
def test_real_codex_failures_are_typed(office, provider, status, code, message, reason):
    provider.script += [(status, {"code": code, "message": message, "type": "invalid_request_error"})] * 9
    assert office("consult", question="Sound?")["reason"] == reason


@pytest.mark.optin
def test_real_codex_as_the_host_of_the_review_guard(office, home, provider, codex_cli):
    hook = [{"hooks": [{"type": "command", "command": shlex.join(office.argv("hook"))}]}]
    events = dict.fromkeys(["UserPromptSubmit", "PostToolUse", "Stop"], hook)
    (home / "hooks.json").write_text(json.dumps({"hooks": events}))
    patch = "*** Begin Patch\n*** Add File: a.py\n+a\n*** Add File: b.py\n+b\n*** End Patch"
    provider.script += [runs(f"apply_patch <<'EOF'\n{patch}\nEOF"), says("Done."), says("Done anyway.")]
    words = ["exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", "--sandbox", "workspace-write", "Go."]
    env = os.environ | {"CODEX_HOME": str(home)}
    subprocess.run([codex_cli, *words], cwd=office.root, env=env, input="", check=True, timeout=120)
    assert "2 changed files have had no review" in json.dumps(provider.requests[1])
    assert "REVIEW_REQUIRED" in json.dumps(provider.requests[2])
