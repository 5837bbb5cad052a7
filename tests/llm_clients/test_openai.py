import base64

import pytest

from tandem_core.errors import BackendError, UsageError
from tandem_core.protocol import FileRef
from tandem_core.stages import ChatMessage, ModelReply, ModelRequest
from tandem_http.server import Reply
from tandem_llm.clients.openai import build
from tandem_llm.clients.options import OpenAIOptions


def completion(content, finish="stop", **message):
    usage = {"prompt_tokens": 100, "completion_tokens": 7, "prompt_tokens_details": {"cached_tokens": 64}}
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish}
    return {"choices": [choice], "usage": usage}


def has_image(body):
    return any(isinstance(message["content"], list) for message in body["messages"])


@pytest.fixture
def ask(tmp_path):
    (tmp_path / "frame.jpg").write_bytes(b"pixels")
    user = ChatMessage("user", "Plan.", (FileRef(str(tmp_path / "frame.jpg"), "0" * 64),))
    return ModelRequest("plan", (ChatMessage("system", "Answer in JSON."), user), json=True)


@pytest.fixture
def model(context, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    return lambda server, **options: build(OpenAIOptions(base_url=f"{server.url}/v1", model="m", **options), context)


def test_a_call(stub, model, ask):
    server = stub(completion("{}"))
    assert model(server).complete(ask) == ModelReply("{}", 100, 7, 64)
    [request] = server.requests
    assert request.path == "/v1/chat/completions"
    assert "authorization" not in request.headers
    image = {
        "type": "image_url",
        "image_url": {"url": "data:image/jpeg;base64," + base64.b64encode(b"pixels").decode()},
    }
    assert request.body == {
        "model": "m",
        "reasoning_effort": "low",
        "max_tokens": 4096,
        "response_format": {"type": "json_object"},
        "messages": [
            {"role": "system", "content": "Answer in JSON."},
            {"role": "user", "content": [{"type": "text", "text": "Plan."}, image]},
        ],
    }


@pytest.mark.parametrize(
    ("status", "message", "offends"),
    [
        (400, "This response_format type is unavailable now", lambda body: "response_format" in body),
        (400, '"llama3" does not support thinking', lambda body: "reasoning_effort" in body),
        (400, "Unsupported value: 'temperature' does not support 0", lambda body: "temperature" in body),
        (400, "'max_tokens' is not supported. Use 'max_completion_tokens'.", lambda body: "max_tokens" in body),
        (400, "System role not supported", lambda body: body["messages"][0]["role"] == "system"),
        (400, "m is not a multimodal model", has_image),
        (404, "No endpoints found that support image input", has_image),
        (500, "image input is not supported - hint: you may need to provide the mmproj", has_image),
        (413, "Request Entity Too Large", has_image),
        (422, "Bad request", lambda body: "response_format" in body),
    ],
)
def test_a_rejected_part_is_left_out_from_then_on(stub, model, ask, context, status, message, offends):
    server = stub(lambda r: Reply({"error": {"message": message}}, status) if offends(r.body) else completion("{}"))
    client = model(server, temperature=0)
    assert [client.complete(ask).text, client.complete(ask).text] == ["{}", "{}"]
    _, second, third = server.bodies
    assert second == third
    assert second.get("max_tokens", second.get("max_completion_tokens")) == 4096
    assert "Answer in JSON." in str(second["messages"])
    assert client.takes_images == has_image(second) == (offends is not has_image)
    assert [event["kind"] for event in context.journal] == ["retry"]


def test_a_rejection_that_nothing_cures_is_reported_and_teaches_nothing(stub, model, ask):
    server = stub(Reply({"error": "no such model"}, 400))
    client = model(server)
    with pytest.raises(BackendError, match="no such model"):
        client.complete(ask)
    server.answers = [completion("{}")]
    client.complete(ask)
    assert server.bodies[-1] == server.bodies[0]


def test_a_cut_off_reply_is_asked_for_with_a_higher_cap(stub, model, ask):
    server = stub(completion("", "length"), completion('{"steps": ["cli', "length"), completion("{}"))
    assert model(server, max_tokens=100).complete(ask) == ModelReply("{}", 300, 21, 192)
    assert [body["max_tokens"] for body in server.bodies] == [100, 200, 400]


@pytest.mark.parametrize(
    ("reply", "requests", "message"),
    [
        (completion("{", "length"), 3, r"cut off at 16384 tokens.*model\.max_tokens"),
        (completion(None, reasoning_content="Hm."), 3, "empty"),
        ({"choices": []}, 3, "empty"),
        (completion("", "content_filter"), 1, "declined"),
        (completion(None, refusal="I cannot."), 1, "declined to answer: I cannot"),
        (["what"], 1, "not a chat completion"),
        ({"error": {"message": "No credits", "code": 402}}, 1, "No credits"),
        ({"error": {"message": "Provider down", "code": 502}}, 5, "Provider down"),
        (Reply({"error": {"message": "Pay up", "code": "insufficient_quota"}}, 429), 1, "Pay up"),
    ],
)
def test_replies_that_cannot_be_used_end_in_a_clear_error(stub, model, ask, reply, requests, message):
    server = stub(reply)
    with pytest.raises(BackendError, match=message):
        model(server).complete(ask)
    assert len(server.requests) == requests


def test_an_empty_reply_is_asked_for_again_without_json_mode(stub, model, ask):
    parts = [{"type": "thinking", "text": "Hm."}, {"type": "text", "text": "{}"}]
    server = stub(completion(" \n"), {**completion(parts), "usage": None})
    assert model(server).complete(ask) == ModelReply("{}", 100, 7, 64)
    assert ["response_format" in body for body in server.bodies] == [True, False]


def test_images_can_be_turned_off(stub, model, ask):
    server = stub(completion("{}"))
    client = model(server, images=False, reasoning_effort="off")
    client.complete(ask)
    assert not client.takes_images
    assert (has_image(server.bodies[0]), server.bodies[0]["reasoning_effort"]) == (False, "none")


def test_openai_itself_needs_a_key_and_a_model_before_any_request(context, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with pytest.raises(UsageError, match=r"OPENAI_API_KEY.*model\.base_url"):
        build(OpenAIOptions(), context)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-0123456789")
    with pytest.raises(UsageError, match=r"model\.model"):
        build(OpenAIOptions(), context)
