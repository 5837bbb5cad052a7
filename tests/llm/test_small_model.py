"""The whole path with a real, small model behind llama.cpp's server. It plans badly, and the run must cope.

TANDEM_TEST_GGUF=SmolLM2-135M-Instruct-Q8_0.gguf pytest -m optin tests/llm    # llama-server on PATH
"""

import json
import os
import socket
import subprocess
from pathlib import Path

import httpx2
import pytest
import stamina

pytestmark = [pytest.mark.optin, pytest.mark.timeout(900)]


@pytest.fixture(scope="module")
def base_url():
    model = os.environ.get("TANDEM_TEST_GGUF") or pytest.fail("Set TANDEM_TEST_GGUF to a small chat model's file.")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = ["llama-server", "-m", model, "--host", "127.0.0.1", "--port", str(port), "-c", "8192", "--seed", "1"]
    with subprocess.Popen([*command, "-t", "1"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            for attempt in stamina.retry_context(on=httpx2.HTTPError, attempts=None, timeout=120, wait_max=1):
                with attempt:
                    httpx2.get(f"http://127.0.0.1:{port}/health", trust_env=False).raise_for_status()
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


@pytest.mark.parametrize(
    "instruction", ["Book the cheapest room for Ada", "What does the Garden room cost?", 'click Zebra; expect "Booked"']
)
def test_a_weak_model_ends_in_a_clear_result(cli, hotel, base_url, instruction):
    sets = [
        f"model.base_url={base_url}",
        "model.max_tokens=80",
        "model.timeout_seconds=300",
        "session.wait_seconds=0.5",
        "session.max_steps=6",
    ]
    options = [word for setting in sets for word in ("--set", setting)]
    result = cli("run", instruction, "--url", hotel, "--slow-model", "openai", "--json", *options, timeout=800)
    episode = json.loads(result.stdout)
    calls = [json.loads(line) for line in Path(episode["directory"], "llm_calls.jsonl").read_bytes().splitlines()]
    assert "Traceback" not in result.stderr
    assert result.returncode in (0, 1) or "no usable reply" in episode["message"] or "cut off" in episode["message"]
    assert len(calls) == episode["slow_calls"] > 0
    assert any(call.get("reply", {}).get("output_tokens") for call in calls)
    if episode["status"] == "done":
        assert calls[-1]["purpose"] == "verify"
        assert "Booked Attic for Ada" in json.dumps(calls[-1]) or "120" in json.dumps(episode["outputs"])
