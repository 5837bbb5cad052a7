import pytest

from tandem_core import config, pipeline
from tandem_core.errors import BackendError
from tandem_core.stages import ChatMessage, ModelReply, ModelRequest
from tandem_http.server import Reply

ASK = ModelRequest("plan", (ChatMessage("user", "Plan, in JSON."),), json=True)
THINKING_TOKENS = 150


def error(code, message):
    return {"choices": None, "base_resp": {"status_code": code, "status_msg": message}}


def minimax(request):
    """The documented rules. Errors come with HTTP 200, and thinking counts against the cap."""
    body = request.body
    if request.headers["authorization"] != "Bearer mm-0123456789":
        return error(1004, "not authorized")
    known = set(body) == {"model", "messages", "max_completion_tokens", "reasoning_effort"}
    if not known or body["reasoning_effort"] not in ("low", "medium", "high", "xhigh", "max"):
        return error(2013, "invalid params")
    enough = body["max_completion_tokens"] > THINKING_TOKENS
    message = {"role": "assistant", "content": "{}" if enough else "", "reasoning_content": "Hm."}
    usage = {"prompt_tokens": 900, "completion_tokens": 100, "prompt_tokens_details": {"cached_tokens": 512}}
    choices = [{"message": message, "finish_reason": "stop" if enough else "length"}]
    return {"choices": choices, "usage": usage, "base_resp": {"status_code": 0, "status_msg": ""}}


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setenv("MINIMAX_API_KEY", "mm-0123456789")

    def build(server, *sets):
        return pipeline.build(
            config.load(plugins=["minimax"], sets=[f"model.base_url={server.url}/v1", *sets]), "model"
        )

    return build


def test_a_call_with_thinking_as_low_as_it_goes(stub, model):
    server = stub(minimax)
    assert model(server, "model.reasoning_effort=off").complete(ASK) == ModelReply("{}", 900, 100, 512)
    [body] = server.bodies
    assert (body["model"], body["reasoning_effort"]) == ("MiniMax-M3.1-Flash", "low")


def test_a_cap_used_up_by_thinking_is_raised_and_the_effort_is_not(stub, model):
    server = stub(minimax)
    assert model(server, "model.max_tokens=100").complete(ASK) == ModelReply("{}", 1800, 200, 1024)
    assert [(b["max_completion_tokens"], b["reasoning_effort"]) for b in server.bodies] == [(100, "low"), (200, "low")]


@pytest.mark.parametrize("code", [1000, 1001, 1002, 1024, 1033, 1039])
def test_waiting_errors_inside_a_200_are_retried(stub, model, code):
    server = stub(error(code, "later"), minimax)
    assert (model(server).complete(ASK).text, len(server.requests)) == ("{}", 2)


@pytest.mark.parametrize(
    "reply",
    [
        *(error(code, "their reason") for code in (1004, 2049, 1008, 1026, 1027, 2013, 2056, 9999)),
        Reply(error(2056, "their reason"), 429),
        Reply({"type": "error", "error": {"message": "their reason (1008)"}}, 500),
    ],
)
def test_other_errors_stop_at_once_with_minimaxs_reason(stub, model, reply):
    server = stub(reply)
    with pytest.raises(BackendError, match=r"MiniMax.*their reason \(\d{4}\)"):
        model(server).complete(ASK)
    assert len(server.requests) == 1
