"""What is loaded when, and what happens when it cannot be."""

import json
import os
import socket
import subprocess
import sys
from typing import get_args

import pytest

from tandem_core.errors import BackendError, UsageError
from tandem_ranker import weights
from tandem_ranker.model import encoder, encoder_files
from tandem_ranker.plugin import LocalOptions
from tandem_ranker.ranker import LocalRanker
from tandem_ranker.text import lexicon

PROGRAM = """
import sys
from tandem_core.decision import Candidate
from tandem_core.errors import BackendError
from tandem_core.protocol import Bounds, Node
from tandem_core.stages import RankRequest
from tandem_ranker.plugin import LocalOptions
from tandem_ranker.ranker import LocalRanker

ranker = LocalRanker(LocalOptions())
labels = ["Sign in", "Settings", "Expected salary", "Inbox (3)"]
candidates = [Candidate("click", Node(name, "button", name, Bounds(0, 0, 1, 1))) for name in labels]
try:
    print([ranker.rank(RankRequest("", candidates, words)).winner for words in sys.argv[1:]])
except BackendError as error:
    print(error)
print(sorted({"numpy", "onnxruntime", "tokenizers", "huggingface_hub"} & set(sys.modules)))
"""
NEEDS_THE_ENCODER = "salary expectation"


def run(*steps, **env):
    done = subprocess.run([sys.executable, "-c", PROGRAM, *steps], env=os.environ | env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


@pytest.fixture
def hub():
    """The address of a hub that only counts as reached if something connects."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server


def test_exact_and_fuzzy_matches_load_nothing_heavy():
    winners, loaded = run("Settings", "Setings", "log in", "Inbox")
    assert winners == str(["click:Settings", "click:Settings", "click:Sign in", "click:Inbox (3)"])
    assert loaded == "[]"


def test_a_cached_model_loads_without_the_network(hub):
    encoder_files.fetch(None)
    winners, loaded = run(NEEDS_THE_ENCODER, HF_ENDPOINT=f"http://127.0.0.1:{hub.getsockname()[1]}")
    assert (winners, "onnxruntime" in loaded) == ("['click:Expected salary']", True)
    with pytest.raises(BlockingIOError):
        hub.accept()


def test_a_model_that_cannot_be_fetched_is_an_error(tmp_path):
    message, _ = run(NEEDS_THE_ENCODER, HF_HUB_CACHE=str(tmp_path), HF_HUB_OFFLINE="1")
    assert "could not fetch it" in message
    assert "ranker.encoder" in message


def test_a_folder_stands_in_for_the_hub(tmp_path):
    with pytest.raises(UsageError, match=r"tokenizer\.json"):
        LocalRanker(LocalOptions(encoder=str(tmp_path)))
    folder = encoder_files.fetch(None)[1].parent
    log_in, sign_in, banana = encoder.Encoder(folder).embed([(text, "button") for text in ("log in", "登录", "banana")])
    assert log_in @ sign_in > log_in @ banana + 0.2


def test_a_damaged_model_is_an_error(tmp_path):
    (tmp_path / "onnx").mkdir()
    for name in encoder_files.FILES:
        (tmp_path / name).write_text("cut short")
    with pytest.raises(BackendError, match="is damaged"):
        encoder.Encoder(tmp_path).embed([("Save", "step")])


def test_the_cache_of_embeddings_is_bounded(monkeypatch):
    monkeypatch.setattr(encoder, "CACHED_TEXTS", 2)
    model = encoder.Encoder(None)
    texts = [(text, "step") for text in ("one", "two", "three")]
    first = model.embed(texts)
    assert list(model._cache) == texts[1:]
    assert (model.embed(texts[:1])[0] == first[0]).all()


def approved(stored):
    return stored | {"gates": {"digest": weights.digest(stored), "failed": []}}


def with_goal(stored, **changes):
    return stored | {"networks": stored["networks"] | {"goal": stored["networks"]["goal"] | changes}}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda stored: [], "not a weights file"),
        (lambda stored: stored | {"version": 2}, "Upgrade Tandem"),
        (lambda stored: stored, "have not been through the promotion gates"),
        (lambda stored: with_goal(approved(stored), bias=[0.0]), "have not been through the promotion gates"),
        (lambda stored: stored | {"gates": {"digest": weights.digest(stored), "failed": ["held_out"]}}, "held_out"),
        (lambda stored: approved(with_goal(stored, features=["old"])), "another version"),
        (lambda stored: approved(with_goal(stored, out=[1.0])), "cannot be used"),
        (lambda stored: approved(with_goal(stored, pairing=[[1.0]])), "cannot be used"),
        (lambda stored: approved(with_goal(stored, bias=float("nan"))), "cannot be used"),
    ],
)
def test_weights_that_are_not_fit_are_refused_before_the_run(tmp_path, change, message):
    path = tmp_path / "weights.json"
    path.write_text(json.dumps(change(weights.read_weights(weights.SHIPPED))))
    with pytest.raises(UsageError, match=message):
        LocalRanker(LocalOptions(weights=str(path)))


def test_the_lexicon_has_only_known_headings():
    assert {heading for heading, _, _ in lexicon.lines()} <= {*get_args(lexicon.Kind), "thing", "circle"}
