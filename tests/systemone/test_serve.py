import gzip
import json
import os
import subprocess
import sys

import httpx2
import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st
from typesafe_sdk import Choice, Noul, TypeSafeAuthenticationError, TypeSafeClient, TypeSafeUnprocessableEntityError

from tandem_core.decision import Ranking
from tandem_http.server import MAX_REQUEST_BYTES, Rejected, Request
from tandem_systemone.options import ChoiceOptions
from tandem_systemone.ranker import SystemOneRanker
from tandem_systemone.server import SystemOneService
from tandem_systemone.testing import buttons, clicking

ASK = {"state": {"target": "Save"}, "questions": {"q": {"type": "choice", "criteria": {"a": "Quit", "b": "Save"}}}}


class SameLabel:
    """Scores on a scale of its own, and abstains without an equal label."""

    def rank(self, request):
        self.request = request
        scores = [
            -3.0 if request.phrase and c.target.name == request.phrase.words else -40.0 for c in request.candidates
        ]
        return Ranking.from_scores(request.candidates, scores, "" if -3 in scores else "no such label")


def post(url, **arguments):
    return httpx2.post(f"{url}/v1/systemone", trust_env=False, timeout=60, **arguments)


def test_the_official_sdk_is_served_by_the_real_command(tmp_path, cli):
    command = [sys.executable, "-m", "tandem_core", "serve", "--port", "0", "--api-key-env", "DOOR"]
    with subprocess.Popen(
        command, cwd=tmp_path, env=os.environ | {"DOOR": "sesame"}, stdout=subprocess.PIPE
    ) as process:
        try:
            url = process.stdout.readline().decode().split()[-1].removesuffix("/v1/systemone")
            connect = {"base_url": url, "timeout": 60, "transport": httpx2.HTTPTransport()}
            client = TypeSafeClient(api_key="sesame", **connect)
            assert [model.name for model in client.models.list().models] == ["local"]
            criteria = {"quit": "Quit", "save": {"label": "Save"}, "Print": None}
            reply = client.system_one({"step": "click Save", "target": "Save"}, {"pick": Choice(criteria=criteria)})
            answer = reply.answers["pick"]
            assert (answer.choice, set(answer.probabilities)) == ("save", set(criteria))
            assert sum(answer.probabilities.values()) == pytest.approx(1)
            assert answer.confidence == pytest.approx((answer.probabilities["save"] - 1 / 3) / (1 - 1 / 3))
            with pytest.raises(TypeSafeUnprocessableEntityError, match="choice"):
                client.system_one("text", {"spam": Noul(instructions="Is it spam?")})
            with pytest.raises(TypeSafeAuthenticationError):
                TypeSafeClient(api_key="wrong", **connect).models.list()
            second = cli("serve", "--port", url.rpartition(":")[2])
            assert (second.returncode, "--port" in second.stderr) == (3, True)
        finally:
            process.terminate()
    assert process.returncode == 0


def test_a_ranker_decides_the_same_through_the_wire(stub, context):
    served = SameLabel()
    remote = SystemOneRanker(ChoiceOptions(base_url=stub(SystemOneService(served, "same")).url), context)
    many = buttons(*(f"Item {i}" for i in range(80)))
    assert remote.rank(clicking("Item 61", many)).winner == "click:n61"
    assert remote.rank(clicking("Save", many)).winner is None
    mixed = many[:3] + buttons(*"ABCDEFGH", operation="double_click")
    assert remote.rank(clicking("H", mixed)).winner == "double_click:n7"

    [box] = buttons('The "big" (one)')
    box = evolve(box, target=evolve(box.target, role="checkbox", value="on", states=("checked",)), context="row Ada")
    remote.rank(clicking("x", [box]))
    [seen] = served.request.candidates
    assert evolve(seen, target=evolve(seen.target, id="n0", bounds=box.target.bounds)) == box
    assert (served.request.subgoal, served.request.history) == ("click x", [("type", "Name")])


def test_abstaining_without_a_none_option_shows_as_low_confidence(stub):
    url = stub(SystemOneService(SameLabel(), "same")).url
    sure, unsure = (post(url, json=ASK | {"state": {"target": t}}).json()["answers"]["q"] for t in ("Save", "Open"))
    assert (sure["choice"], sure["confidence"] > 0.9, unsure["confidence"] <= 0.1) == ("b", True, True)


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ({"content": gzip.compress(json.dumps(ASK).encode()), "headers": {"Content-Encoding": "gzip"}}, 200),
        ({"content": gzip.compress(b" " * (MAX_REQUEST_BYTES + 1)), "headers": {"Content-Encoding": "gzip"}}, 413),
        ({"content": b"{nope"}, 400),
        ({"content": b"[" * 100_000}, 400),
        ({"json": []}, 422),
        ({"json": ASK | {"questions": {}}}, 422),
        ({"json": ASK | {"assets": {"a": {}}}}, 422),
        ({"json": ASK | {"questions": {"q": {"type": "choice", "criteria": dict.fromkeys(range(256))}}}}, 422),
        ({"json": ASK, "headers": {"Origin": "https://example.org"}}, 403),
        ({"json": ASK, "headers": {"Host": "example.org"}}, 403),
    ],
)
def test_each_request_gets_its_status_and_the_server_lives_on(stub, arguments, status):
    url = stub(SystemOneService(SameLabel(), "same")).url
    assert post(url, **arguments).status_code == status
    assert post(url, json=ASK).status_code == 200


def test_a_failing_ranker_is_a_502_with_its_reason(stub):
    class Broken:
        def rank(self, request):
            raise RuntimeError("no weights")

    reply = post(stub(SystemOneService(Broken(), "broken")).url, json=ASK)
    assert (reply.status_code, "no weights" in reply.json()["detail"]) == (502, True)


WORDS = st.sampled_from(
    ["", "none", "operation", "click_target_1", "click: x", "target", "recent_actions", 'a "b" (c)']
)
VALUE = st.recursive(
    st.none() | st.integers() | WORDS, lambda v: st.lists(v, max_size=2) | st.dictionaries(WORDS, v), max_leaves=4
)


@given(VALUE, st.dictionaries(WORDS, st.dictionaries(WORDS, VALUE, min_size=1, max_size=3), min_size=1, max_size=2))
def test_any_choice_question_is_answered_among_its_options(state, criteria):
    questions = {name: {"type": "choice", "criteria": options} for name, options in criteria.items()}
    request = Request("POST", "/v1/systemone", httpx2.Headers(), {"state": state, "questions": questions})
    try:
        answers = SystemOneService(SameLabel(), "same")(request).body["answers"]
    except Rejected as rejection:
        assert rejection.reply.status == 422
        assert not isinstance(state, str | list | dict)
        return
    for name, options in criteria.items():
        assert answers[name]["choice"] in options
        assert set(answers[name]["probabilities"]) == set(options)
        assert sum(answers[name]["probabilities"].values()) == pytest.approx(1)
