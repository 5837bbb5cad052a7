import json
from pathlib import Path

import pytest
from attrs import evolve
from typesafe_sdk._schemas.models import SystemOneRequest

from tandem_core import config, pipeline
from tandem_core.errors import BackendError, UsageError
from tandem_core.files import file_ref
from tandem_core.protocol import Budget, Observation, View
from tandem_http.server import Reply
from tandem_systemone.testing import buttons, clicking, favouring, system_one

SAVE = clicking("Save", buttons("Quit", "Save"))


def build(name, url, **options):
    sets = {f"ranker.{key}": value for key, value in {"base_url": url, **options}.items()}
    return pipeline.build(config.load(plugins=[name], sets=sets), "ranker")


@pytest.fixture
def hosted(monkeypatch):
    """TypeSafe's documented rules: its schema, its key, its option limit and, by length, its token limits."""
    monkeypatch.setenv("TYPESAFE_API_KEY", "ts-0123456789")

    def answer(request):
        SystemOneRequest.model_validate(request.body)
        if request.headers["authorization"] != "Bearer ts-0123456789":
            return Reply({"detail": "Invalid API key"}, 401)
        longest = max(len(json.dumps(question)) for question in request.body["questions"].values())
        if longest + len(json.dumps(request.body["state"])) > 32_000 or len(json.dumps(request.body)) > 64_000:
            return Reply({"detail": {"error_type": "max_tokens_exceeded"}}, 400)
        return system_one("Save", limit=255, status=400)(request)

    return answer


def test_hosted_jev_waits_when_overloaded(stub, hosted):
    server = stub(Reply({"detail": "overloaded"}, 529), Reply({}, 429, {"retry-after-ms": "20"}), hosted)
    assert build("jev", server.url).rank(SAVE).winner == "click:n1"
    assert [body["model"] for body in server.bodies] == ["jev-latest"] * 3


def test_a_huge_page_stays_within_the_limits(stub, hosted):
    names = [f"{i} {'long label ' * 20}" for i in range(900)]
    request = evolve(clicking("it", buttons(*names, "Save")), goal="goal " * 50_000)
    assert build("jev", stub(hosted).url).rank(request).winner == "click:n900"


def test_a_bad_key_stops_at_once_and_a_missing_one_before_any_request(stub, hosted, monkeypatch):
    server = stub(hosted)
    monkeypatch.setenv("TYPESAFE_API_KEY", "ts-wrong-key")
    with pytest.raises(BackendError, match=r"Invalid API key.*TYPESAFE_API_KEY"):
        build("jev", server.url).rank(SAVE)
    monkeypatch.delenv("TYPESAFE_API_KEY")
    with pytest.raises(UsageError, match="TYPESAFE_API_KEY"):
        build("jev", server.url)
    assert len(server.requests) == 1


def omni(read=lambda path: Path(path).read_bytes()):
    def answer(request):
        if (request.method, request.path) == ("GET", "/"):
            return {"status": "ok"}
        assert (request.path, set(request.body)) == ("/rank", {"state", "question", "options", "image_path"})
        used = bool(request.body["image_path"]) and read(request.body["image_path"]) == b"pixels"
        return {"scores": favouring("Save", request.body["options"]), "used_image": used}

    return answer


@pytest.fixture
def seen(tmp_path):
    (tmp_path / "frame.png").write_bytes(b"pixels")
    observation = Observation("t", 1, Budget(1, 1), View(title="Editor"), file_ref(tmp_path / "frame.png"))
    return evolve(SAVE, observation=observation)


def test_omni_asks_for_the_operation_and_then_its_target(stub, seen):
    server = stub({"status": "loading"}, omni())
    request = evolve(seen, candidates=[*buttons("Name", operation="type"), *seen.candidates])
    assert build("jev/omni", server.url + "/rank").rank(request).winner == "click:n1"
    assert [r.method for r in server.requests] == ["GET", "GET", "POST", "GET", "POST"]
    assert server.bodies[1]["options"] == ['button "Quit"', 'button "Save"', "None of these"]
    state = json.loads(server.bodies[1]["state"])
    assert (state["local_goal"], state["active_window"]) == ("click Save", "Editor")
    assert not Path(server.bodies[1]["image_path"]).parent.exists()


def test_omni_stages_the_screenshot_under_the_servers_path(stub, seen, tmp_path):
    shared = tmp_path / "stage"
    server = stub(omni(lambda path: (shared / Path(path).relative_to("/mnt/stage")).read_bytes()))
    ranker = build("jev/omni", server.url, staging_dir=str(shared), server_staging_dir="/mnt/stage")
    assert ranker.rank(seen).winner == "click:n1"
    assert server.bodies[0]["image_path"].endswith(f"_{seen.observation.screenshot.sha256[:16]}.png")
    assert list(shared.iterdir()) == []


def test_omni_does_not_quietly_go_without_the_screenshot(stub, seen):
    server = stub(omni(lambda path: None))
    with pytest.raises(BackendError, match="did not use the screenshot"):
        build("jev/omni", server.url).rank(seen)
    assert build("jev/omni", server.url, images=False).rank(seen).winner == "click:n1"
    with pytest.raises(UsageError, match=r"ranker\.staging_dir"):
        build("jev/omni", server.url, server_staging_dir="/mnt/stage")


@pytest.mark.parametrize("scores", [[0.9], [0.9, None, 0.1], "high"])
def test_omni_checks_the_scores_against_the_options(stub, scores):
    with pytest.raises(BackendError, match="each of 3 options"):
        build("jev/omni", stub({"status": "ok", "scores": scores}).url).rank(SAVE)
