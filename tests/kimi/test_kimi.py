import json

import pytest

from tandem_core import config, pipeline
from tandem_core.errors import BackendError, UsageError
from tandem_core.stages import ChatMessage, ModelReply, ModelRequest
from tandem_http.server import Reply
from tandem_systemone.testing import system_one

ASK = ModelRequest("plan", (ChatMessage("user", "Plan, in JSON."),), json=True)


def error(status, kind, message, **headers):
    return Reply({"error": {"type": kind, "message": message}}, status, headers)


def kimi(request):
    """The documented rules."""
    if request.headers["authorization"] != "Bearer sk-moon-0123456789":
        return error(401, "invalid_authentication_error", "Invalid Authentication")
    allowed = {"model", "messages", "max_completion_tokens", "reasoning_effort", "response_format"}
    if request.path != "/v1/chat/completions" or set(request.body) - allowed:
        return error(400, "invalid_request_error", "Invalid request")
    message = {"role": "assistant", "content": "{}", "reasoning_content": "Hm."}
    usage = {"prompt_tokens": 900, "completion_tokens": 40, "cached_tokens": 512}
    return {"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage}


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setenv("MOONSHOT_API_KEY", "sk-moon-0123456789")

    def build(server, *sets):
        return pipeline.build(config.load(slow_model="kimi", sets=[f"model.base_url={server.url}/v1", *sets]), "model")

    return build


def test_a_call(stub, model):
    server = stub(kimi)
    assert model(server).complete(ASK) == ModelReply("{}", 900, 40, 512)
    [body] = server.bodies
    assert (body["model"], body["reasoning_effort"], body["max_completion_tokens"]) == ("kimi-k3", "low", 16_384)
    assert body["response_format"] == {"type": "json_object"}


@pytest.mark.parametrize(("asked", "sent"), [("off", "low"), ("medium", "high"), ("xhigh", "max"), ("max", "max")])
def test_only_efforts_that_kimi_knows_are_sent(stub, model, asked, sent):
    server = stub(kimi)
    model(server, f"model.reasoning_effort={asked}").complete(ASK)
    assert server.bodies[0]["reasoning_effort"] == sent


def test_waiting_errors_are_retried(stub, model):
    server = stub(error(429, "engine_overloaded_error", "Busy"), error(429, "rate_limit_reached_error", "TPM"), kimi)
    assert (model(server).complete(ASK).text, len(server.requests)) == ("{}", 3)


@pytest.mark.parametrize(
    ("status", "kind", "message"),
    [
        (429, "exceeded_current_quota_error", "Your account is suspended, please check your plan"),
        (403, "permission_denied_error", "Insufficient balance"),
        (401, "invalid_authentication_error", "Invalid Authentication"),
        (400, "content_filter", "The image was considered high risk"),
        (400, "invalid_request_error", "Input token length too long"),
    ],
)
def test_other_errors_stop_at_once_with_kimis_reason(stub, model, status, kind, message):
    server = stub(error(status, kind, message))
    with pytest.raises(BackendError, match=message):
        model(server).complete(ASK)
    assert len(server.requests) == 1


def test_a_missing_key_is_an_error_before_any_request(stub, model, monkeypatch):
    monkeypatch.delenv("MOONSHOT_API_KEY")
    with pytest.raises(UsageError, match="MOONSHOT_API_KEY"):
        model(stub(kimi))


def test_the_planner_brings_its_model():
    settings = config.load(plugins=["planner=kimi"], sets=["planner.region=china"])
    assert settings.tables["model"] == {"use": "kimi", "region": "china"}


@pytest.mark.parametrize(("region", "host"), [("global", "api.moonshot.ai"), ("china", "api.moonshot.cn")])
def test_regions(model, monkeypatch, region, host):
    urls = []
    monkeypatch.setattr("tandem_llm.clients.chat.Transport", lambda s, options, *_: urls.append(s.url(options)))
    pipeline.build(config.load(slow_model="kimi", sets=[f"model.region={region}"]), "model")
    assert urls == [f"https://{host}/v1"]


def test_a_whole_run_with_kev_takes_two_slow_calls_and_records_no_key(cli, stub, serve, tmp_path):
    def saying(reply):
        def answer(request):
            body = kimi(request)
            body["choices"][0]["message"]["content"] = json.dumps(reply)
            return body

        return answer

    plan = {"requirements": ["A room is booked"], "steps": ["click Lodging", "click Reserve"], "done": True}
    verdict = {"outcome": "achieved", "checks": [{"id": "r1", "met": True, "evidence": "Booked"}]}
    slow, fast = stub(saying(plan), saying(verdict)), stub(system_one("Rooms"))
    page = serve(
        "<button role=tab onclick=\"this.after('Attic')\">Rooms</button><button>Cancel</button><button onclick=\"document.body.textContent = 'Booked'\">Reserve</button>"
    )
    models = [
        "--plugin",
        "kimi",
        "--plugin",
        "kev",
        "--set",
        f"model.base_url={slow.url}/v1",
        "--set",
        f"ranker.base_url={fast.url}",
    ]
    result = cli(
        "run", "Get me a room", "--url", page, *models, "--json", env={"MOONSHOT_API_KEY": "sk-moon-0123456789"}
    )
    assert result.returncode == 0, result.stderr
    episode = json.loads(result.stdout)
    assert (episode["slow_calls"], episode["fast_calls"]) == (2, 1)
    assert "Booked" in json.dumps(slow.bodies[1])
    assert "authorization" not in fast.requests[0].headers
    assert not any(b"sk-moon" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_an_empty_balance_ends_the_command_with_exit_code_3(cli, stub):
    server = stub(error(429, "exceeded_current_quota_error", "Please recharge"))
    model = ["--slow-model", "kimi", "--set", f"model.base_url={server.url}/v1"]
    result = cli("run", "Tidy up", "--plugin", "executor=shell", *model, env={"MOONSHOT_API_KEY": "sk-moon-0123456789"})
    assert (result.returncode, "Please recharge" in result.stderr, "Traceback" in result.stderr) == (3, True, False)
