import pytest

from tandem_core import config, pipeline
from tandem_core.errors import BackendError, UsageError
from tandem_core.stages import ChatMessage, ModelReply, ModelRequest
from tandem_http.server import Reply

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
