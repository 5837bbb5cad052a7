"""Card numbers and codes stay out of traces and rows."""

import json
import re
import tarfile
from pathlib import Path

import pytest

from tandem_core import api
from tandem_core.protocol import Bounds, FileRef, Node
from tandem_mimic.mapping import Mapping
from tandem_mimic.trace import Scene, Trace

PAGE = """<meta charset=utf-8><title>Pay</title><label>Town <input></label>
<label>Reference <input autocomplete=cc-number id=n></label> <label>Word <input autocomplete=one-time-code></label>
<label>验证码 <input></label> <button onclick="document.title = this.textContent = 'Paid with ' + n.value.replace(/(.{4})(?=.)/g, '$1 ')">Pay</button>"""
STEPS = """type "Lyon" into Town; type "{{card}}" into Reference; click Word; type "tulip"; 在验证码输入"kqzw"
click Pay; expect "Paid"; type "Nice" into Town"""
RELEASED_VALUES = ("4012", "1881", "737", "604913", "kq7w", "918")


def leaks(records, values):
    """Times, digests and paths hold digits by chance."""
    keys = "createdAt|traceId|screenshotSha256|screenshotPath|screenshot|url|id|candidateId|chosenCandidateId|answer"
    text = re.sub(rf'"({keys})": "[^"]*"|"(x|y|width|height)": \d+', "", json.dumps(records, ensure_ascii=False))
    return [value for value in values if value in text]


@pytest.fixture
def released(tmp_path):
    """Two runs, their traces and their rows, as 0.1.0 wrote them. The second run failed after a guess."""
    with tarfile.open(Path(__file__).parent / "released/samples-0.1.0.tar.gz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            (tmp_path / member.name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / member.name).write_bytes(archive.extractfile(member).read())


def test_what_goes_into_card_and_code_fields_is_hidden(mimic, jsonl, serve, tmp_path):
    assert api.run(STEPS, url=serve(PAGE), variables={"card": "1234567812345678"}, out=tmp_path / "runs").done
    mimic("collect", "runs")
    mimic("dataset", "traces.jsonl", "--out", "rows.jsonl")
    for name in ("traces.jsonl", "rows.jsonl"):
        assert leaks(jsonl(name), ["1234", "5678", "tulip", "kqzw", "Lyon", "Nice"]) == ["Lyon", "Nice"]
        assert (tmp_path / name).stat().st_mode & 0o077 == 0
    assert ["screenshot" in row for row in jsonl("rows.jsonl")] == [True, True, False, False, False, False, False]


def test_results_of_the_first_release_are_collected_without_their_codes(released, mimic, jsonl):
    assert "Added 10 steps" in mimic("collect", "runs", "--out", "new.jsonl").stdout
    assert leaks(jsonl("new.jsonl"), [*RELEASED_VALUES, "Lyon", "320"]) == ["Lyon", "320"]


def test_traces_of_the_first_release_give_clean_rows(released, mimic, jsonl):
    old_traces = jsonl("traces.jsonl")
    old_rows = jsonl("rows.jsonl")
    assert leaks(old_rows, RELEASED_VALUES) == list(RELEASED_VALUES)
    assert json.loads(mimic("eval", "rows.jsonl", "--json").stdout)["rows"] == 9

    assert "Left out 1 steps" in mimic("dataset", "traces.jsonl", "--out", "new.jsonl").stderr
    assert [row["answer"] for row in jsonl("new.jsonl")] == [row["answer"] for row in old_rows[:8]]
    assert (leaks(jsonl("new.jsonl"), RELEASED_VALUES), jsonl("traces.jsonl")) == ([], old_traces)

    assert "Added 1 steps" in mimic("collect", "runs").stdout
    revised = jsonl("traces.jsonl")
    assert [record["mapping"] for record in revised[:9]] == [record["mapping"] for record in old_traces]
    assert (leaks(revised, RELEASED_VALUES), revised[8]["verification"]["status"]) == ([], "failed")


def traced(goal, typed=(), shown=""):
    trace = Trace("t", goal, "results", Path())
    for label, text in [*typed, ("Next", None)]:
        field = Node("1", "textbox", label, Bounds(0, 0, 9, 9))
        scene = Scene([field, Node("2", "link", shown, field.bounds)], screenshot=FileRef("shot.jpg", "0"))
        action = {"type": "type_text", "text": text} if text else {"type": "click"}
        trace.record(scene, action, Mapping("matched_candidate", field), 0)
    return trace.records()


@pytest.mark.parametrize(
    ("goal", "hidden"),
    [
        ("Pay with 4012 8888 8888 1881, CVC 737", "Pay with •••, CVC •••"),
        ("Use 3782-822463-10005 and the code is 604 913", "Use ••• and the code is •••"),
        ("用卡号4012888888881881付款，验证码是604913", "用卡号•••付款，验证码是•••"),
        ("Log in with password: hunter-22", "Log in with password: •••"),
        ("click Next; fill Answer with 'blue'; click Go", "click Next; fill Answer with '•••'; click Go"),
        ('open "https://ada:pw@shop.example/a?token=xyz"', 'open "https://shop.example/a"'),
        ("Ship order 1234567812345678 to zip code 94107", "Ship order 1234567812345678 to zip code 94107"),
    ],
)
def test_a_goal_is_cleaned_of_values_that_were_never_typed(goal, hidden):
    assert traced(goal)[0]["taskGoal"] == hidden


def test_a_code_in_one_digit_boxes_is_hidden_and_the_boxes_keep_their_names():
    typed = [(f"Digit {place}", digit) for place, digit in enumerate("2941", 1)]
    goal = "; ".join(f'type "{digit}" into {label}' for label, digit in typed)
    last = traced(goal, typed, shown="Resend 29 41")[-1]
    assert last["taskGoal"] == re.sub(r'"\d"', '"•••"', goal)
    assert [(one["label"], one["text"]) for one in last["previousActions"]] == [(label, "•••") for label, _ in typed]
    assert last["observation"]["candidates"][1]["label"] == "Resend •••"
    assert "screenshotPath" not in last["observation"]
