import pytest
from attrs import evolve

from tandem_core.errors import BackendError, UsageError
from tandem_core.plan import Phrase, Query
from tandem_core.stages import RankRequest
from tandem_systemone.options import ChoiceOptions
from tandem_systemone.ranker import SystemOneRanker
from tandem_systemone.testing import buttons, clicking, system_one


@pytest.fixture
def rank(context):
    def call(server, request, **options):
        return SystemOneRanker(ChoiceOptions(base_url=server.url, **options), context).rank(request)

    return call


def answering(**questions):
    answers = {
        name: {"type": "choice", "choice": max(p, key=p.get), "probabilities": p} for name, p in questions.items()
    }
    return {"answers": answers}


def test_one_operation_is_not_asked_for(stub, rank):
    server = stub(system_one("Store"))
    ranking = rank(server, clicking("Save", buttons("Cancel", "Store", "Help")))
    assert (ranking.winner, ranking.operation_margin) == ("click:n1", 0)
    assert ranking.target_margin == pytest.approx(0.9 - 0.0333)
    assert ranking.latency_ms > 0
    [body] = server.bodies
    assert body["state"] == {
        "goal": "Finish the form",
        "step": "click Save",
        "target": "Save",
        "recent_actions": ["type Name"],
    }
    [question] = body["questions"].values()
    assert "click Save" in question["instructions"]
    assert list(question["criteria"].values()) == [
        'button "Cancel"',
        'button "Store"',
        'button "Help"',
        "None of these",
    ]


def test_the_operation_and_its_targets_take_one_request_and_the_operation_decides(stub, rank):
    server = stub(
        answering(
            operation={"c1": 0.35, "c2": 0.65, "none": 0},
            click_target_1={"c1": 1, "none": 0},
            type_target_1={"c1": 0.2, "c2": 0.52, "none": 0.28},
        )
    )
    ranking = rank(server, RankRequest("Sign up", buttons("Go") + buttons("Name", "Email", operation="type")))
    assert len(server.requests) == 1
    assert list(ranking.scores) == ["type:n1", "click:n0", "type:n0"]
    assert ranking.winner == "type:n1"
    assert (ranking.operation_margin, ranking.target_margin) == pytest.approx((0.3, 0.32))


@pytest.mark.parametrize(
    ("count", "limit", "requests"), [(1, 26, 1), (25, 26, 1), (26, 26, 2), (300, 26, 2), (1000, 26, 5), (9, 3, 4)]
)
def test_every_candidate_is_considered_within_the_servers_limit(stub, rank, count, limit, requests):
    server = stub(system_one(f'"Item {count - 1}"', limit))
    ranking = rank(server, clicking("last", buttons(*(f"Item {i}" for i in range(count)))), max_options=limit)
    assert ranking.winner == next(iter(ranking.scores)) == f"click:n{count - 1}"
    offered = {text for body in server.bodies for q in body["questions"].values() for text in q["criteria"].values()}
    assert len(ranking.scores) == len(offered) - 1 == count
    assert len(server.requests) == requests


def test_a_near_tie_within_one_of_many_heats_reaches_the_final(stub, rank):
    def torn(request):
        shares = {}
        for name, question in request.body["questions"].items():
            fits = [key for key, text in question["criteria"].items() if "Save" in text] or ["none"]
            shares[name] = {key: 1 / len(fits) for key in fits}
        return answering(**shares)

    names = [f"Save {i}" if i in (0, 16) else f"Item {i}" for i in range(400)]
    ranking = rank(stub(torn), clicking("Store", buttons(*names)))
    assert (ranking.winner, list(ranking.scores)[:2]) == (None, ["click:n0", "click:n16"])


def test_a_limit_set_too_high_names_the_option(stub, rank):
    with pytest.raises(BackendError, match=r"2 to 3 strings.*ranker\.max_options: 4 options"):
        rank(stub(system_one("A", limit=3)), clicking("A", buttons("A", "B", "C")))


@pytest.mark.parametrize(
    ("probabilities", "reason"),
    [
        ({"c1": 0.1, "c2": 0.3, "none": 0.6}, "no target fits"),
        ({"c1": 0.3, "c2": 0.45, "none": 0.25}, "min_probability"),
        ({"c1": 0.48, "c2": 0.52, "none": 0}, "min_margin"),
        ({"c1": 0, "c2": 0.52, "none": 0.48}, "min_margin"),
    ],
)
def test_it_abstains_and_still_orders_the_candidates(stub, rank, probabilities, reason):
    server, request = stub(answering(click_target_1=probabilities)), clicking("Save", buttons("A", "B"))
    ranking = rank(server, request)
    assert (ranking.winner, list(ranking.scores)) == (None, ["click:n1", "click:n0"])
    assert reason in ranking.reason
    bold = rank(server, request, min_probability=0, min_margin=0)
    assert bold.winner == (None if reason == "no target fits" else "click:n1")


def test_a_sure_pick_among_namesakes_counts_only_if_they_can_be_told_apart(stub, rank):
    server, twins = stub(system_one("[2 of 2]")), buttons("Delete", "Delete")
    assert rank(server, clicking("Remove", twins)).reason == "several fit equally"
    second = Phrase("second Remove", (Query("Remove", ordinal=2),))
    assert rank(server, evolve(clicking("", twins[::-1]), phrase=second)).winner == "click:n1"
    links = [evolve(c, target=evolve(c.target, url="https://example.org/a")) for c in twins]
    assert rank(server, clicking("Remove", links)).winner == "click:n1"


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ({"choice": "c9", "probabilities": {"c1": 1}}, "'c9', which was not offered"),
        ({"choice": "c1", "probabilities": {"c1": 0.9, "Save": 0.1}}, "'Save', which was not offered"),
        ({"choice": ["c1"], "probabilities": {"c1": 1}}, "not offered"),
        ({"choice": "c1", "probabilities": {"c1": float("nan")}}, "not numbers"),
        ({"choice": "c1", "probabilities": {"c1": "1"}}, "not numbers"),
        ({"choice": "c1", "probabilities": {"c1": 0.1, "c2": 0.9}}, "do not put first"),
        ({"choice": "c1", "probabilities": {}}, "do not put first"),
        ({"choice": "c1"}, "no choice with probabilities"),
        (None, "no choice with probabilities"),
    ],
)
def test_a_broken_answer_is_an_error_and_never_a_click(stub, rank, answer, message):
    with pytest.raises(BackendError, match=message):
        rank(stub({"answers": {"click_target_1": answer}}), clicking("A", buttons("A", "B")))


def test_no_secret_reaches_the_server(stub, rank, context, monkeypatch):
    monkeypatch.setenv("PIN", "hunter2-hunter2")
    context.secrets.add("PIN")
    server = stub(system_one("{{PIN}}"))
    assert rank(server, clicking("hunter2-hunter2", buttons("A", "hunter2-hunter2"))).winner == "click:n1"
    assert "hunter2" not in str(server.bodies)


def test_nothing_to_rank_needs_no_request(stub, rank):
    server = stub({})
    assert (rank(server, clicking("A", [])).winner, server.requests) == (None, [])


def test_it_needs_an_address(context):
    with pytest.raises(UsageError, match=r"ranker\.base_url"):
        SystemOneRanker(ChoiceOptions(), context)
