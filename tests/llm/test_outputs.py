"""What a model gives as a task's outputs."""

import json
from pathlib import Path

import pytest

PLAN = {"requirements": ["The answer is known"], "steps": ["click Idle"], "done": True}
PRICES = {"type": "array", "items": {"properties": {"room": {"type": "string"}, "price": {"type": "number"}}}}


def answer(value, **more):
    checks = [{"id": "r1", "evidence": "the table", "met": True}]
    return {"checks": checks, "outcome": "achieved", "outputs": {"answer": value}, **more}


def ask(run, scripted, *answers, **task):
    model = scripted(PLAN, *answers)
    return run("What do the rooms cost?", model, **task), model


@pytest.mark.parametrize("value", ["85 euros", 120, "Attic, Garden", [{"room": "attic", "price": "85.00"}], "yes"])
def test_what_the_screen_showed_is_taken(run, scripted, value):
    episode, _ = ask(run, scripted, answer(value))
    assert episode.outputs == {"answer": value}


@pytest.mark.parametrize("value", ["58 euros", 12, [{"room": "Attic"}, {"room": "Cellar"}]])
def test_an_invented_value_is_sent_back(run, scripted, value):
    episode, model = ask(run, scripted, answer(value), answer("85"))
    assert episode.outputs == {"answer": "85"}
    assert "No screen has shown answer" in model.prompts[-1]


def test_a_value_that_was_worked_out_is_marked(run, scripted):
    episode, _ = ask(run, scripted, answer(205, derived={"answer": "85 + 120"}))
    assert episode.outputs == {"answer": 205}

    assert "The model worked out answer: 85 + 120" in Path(episode.directory, "events.jsonl").read_text()


def test_a_schema_types_the_answer_and_sends_back_a_misfit(run, scripted):
    right = answer([{"room": "Attic", "price": "85 euros"}])
    episode, model = ask(run, scripted, answer([{"room": "Attic", "price": "Select"}]), right, schema=PRICES)
    assert episode.outputs == {"answer": [{"room": "Attic", "price": 85}]}
    assert '"price":{"type":"number"}' in model.prompts[0] and "is not a number" in model.prompts[-1]


def test_a_model_may_not_settle_an_ambiguous_number(run, scripted, serve):
    url = serve("<p>Weight: 1.234</p><button>Idle</button>")
    episode, _ = ask(run, scripted, answer(1234), answer("1.234"), url=url, schema={"type": "number"})
    assert episode.exit_code == 1 and "can be read in two ways" in episode.message


def test_a_new_plan_corrects_its_file(run, scripted, tmp_path):
    steps = ["read table as rows", 'write {{rows}} to "rooms.json"']
    again = {"outcome": "unfinished", "steps": steps, "done": True}
    run("Export the rooms", scripted(PLAN | {"steps": steps}, again, answer(None)))
    assert [row["Room"] for row in json.loads((tmp_path / "rooms.json").read_bytes())] == ["Attic", "Garden"]


def test_a_repair_may_not_read_one_page_for_all(run, scripted):
    replies = [{"steps": [f"read table Rooms {across}as rows"], "done": True} for across in ("", "across Next ")]
    model = scripted(*replies, answer(None))
    assert run("read table Hotels in Paris across Next as rows", model).done
    assert "reads one page" in model.prompts[1]
