"""The policy in real runs, where it depends on what the session and the browser tell it."""

import json

import pytest

from tandem_core import config
from tandem_core.runner import Runner
from tandem_core.task import Start, Task
from tandem_http.server import Reply


@pytest.mark.parametrize("yes", [False, True])
def test_a_models_command_runs_only_with_approval(cli, stub, tmp_path, monkeypatch, yes):
    monkeypatch.setenv("HOME", str(tmp_path))  # Keeps the developer's login profile out of the command.
    replies = [
        {"steps": ['run "touch made"'], "done": True},
        {"outcome": "achieved", "checks": [{"id": "r1", "met": True, "evidence": "made"}]},
    ]
    said = [{"choices": [{"message": {"content": json.dumps(reply)}}]} for reply in replies[: 1 + yes]]
    model = ["--plugin", "openai", "--set", f"model.base_url={stub(*said).url}"]
    result = cli("run", "Make a file", "--plugin", "executor=shell", *model, "--json", *["--yes"] * yes)
    assert (result.returncode, (tmp_path / "made").exists()) == (0 if yes else 1, yes), result.stderr
    events = [json.loads(line) for line in next(tmp_path.rglob("events.jsonl")).read_text().splitlines()]
    assert {event["granted"] for event in events if event["kind"] == "approval"} == {yes}
    assert any(event["kind"] == "refusal" for event in events) != yes


def test_a_file_in_the_working_directory_can_only_tighten(cli, tmp_path):
    (tmp_path / "tandem.toml").write_text('[policy]\nconfirm_before = ["touch"]')
    refused = cli("run", 'run "touch made"', "--plugin", "executor=shell")
    assert (refused.returncode, "confirm_before" in refused.stderr, (tmp_path / "made").exists()) == (1, True, False)
    (tmp_path / "tandem.toml").write_text('[policy]\nsecret_origins = ["PW=https://other.test"]')
    loosened = cli("run", 'run "true"', "--plugin", "executor=shell")
    assert (loosened.returncode, "policy.secret_origins" in loosened.stderr) == (2, True)


def test_origins_frames_and_redirects_in_a_real_browser(serve, stub, tmp_path, monkeypatch):
    monkeypatch.setenv("PW", "correct-horse")
    other = serve("<label>Card <input></label>").replace("127.0.0.1", "localhost")
    hop = stub(Reply(b"", 302, {"Location": other}))
    home = serve(
        f'<label>Password <input type="password"></label> <a href="{other}">Partner</a> <a href="{hop.url}">Offer</a>'
        f'<iframe src="{hop.url}"></iframe> <iframe srcdoc="<label>PIN <input></label>"></iframe>'
    )

    def runs(*steps, **policy):
        with Runner(config.load(sets={f"policy.{k}": v for k, v in policy.items()}), tmp_path) as runner:
            for start, text in steps:
                yield runner.run(Task(text, start=Start(start), form="steps", author="model", secrets=("PW",)))

    own, framed, away = runs(
        (home, 'type "{{PW}}" into Password; type "{{PW}}" into PIN'),
        (None, 'type "{{PW}}" into Card'),
        (None, f'open {other}; type "{{{{PW}}}}" into Card'),
        private_hosts=["localhost", "127.0.0.1"],
    )
    assert own.done, own.message
    for episode in (framed, away):
        assert episode.stop_reason == "refused"
        assert f"not on {other.rstrip('/')}" in episode.message

    start, link, moved = runs(
        (other, "click Card"),
        (home, "click Partner"),
        (home, 'click Offer; type "1" into Card'),
        allowed_hosts=["127.0.0.1"],
        private_hosts=["localhost"],
    )
    assert (start.exit_code, link.stop_reason, moved.stop_reason, moved.steps) == (2, "refused", "refused", 2)
    assert all("policy.allowed_hosts" in episode.message for episode in (start, link, moved))
