"""Typed outputs."""

import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tandem_actions.typed import Ambiguous, typed_outputs
from tandem_core.errors import UsageError
from tandem_core.schema import Mismatch, check_schema, mismatch

NUMBER = {"type": "number"}
INTEGER = {"type": "integer"}
DATE = {"type": "string", "format": "date"}


def column(texts, schema):
    return typed_outputs({"cells": texts}, {"type": "array", "items": schema})["cells"]


@pytest.mark.parametrize(
    ("texts", "schema", "values"),
    [
        (["$1,234.50", "(12.00)", "−3", "45%", "1'000 CHF"], NUMBER, [1234.5, -12, -3, 45, 1000]),
        (["1.234", "1.234,50 €"], NUMBER, [1234, 1234.5]),
        (["1.234", "0.5"], NUMBER, [1.234, 0.5]),
        (["1,200", "950"], NUMBER, [1200, 950]),
        (["$1,234"], NUMBER, [1234]),
        (["1.234"], NUMBER | {"x-decimal-mark": ","}, [1234]),
        (["1,234", "1,000", "#7", "12345678901234567891"], INTEGER, [1234, 1000, 7, 12345678901234567891]),
        (["03/04/2031", "25/04/2031"], DATE, ["2031-04-03", "2031-04-25"]),
        (["03/04/2031"], DATE | {"x-date-order": "MDY"}, ["2031-03-04"]),
        (["Sept. 3, 2031, noon", "2031年3月4日", "4 Mar 2031"], DATE, ["2031-09-03", "2031-03-04", "2031-03-04"]),
        (["March 4, 2031, 2:05 p.m."], {"type": "string", "format": "date-time"}, ["2031-03-04T14:05:00"]),
        (["Yes", "unchecked", "是"], {"type": "boolean"}, [True, False, True]),
        (["—", "", "5"], {"type": ["number", "null"]}, [None, None, 5]),
        (["N/A", "5"], {"anyOf": [NUMBER, {"type": "null"}]}, [None, 5]),
        (["PAID"], {"enum": ["paid", "open"]}, ["paid"]),
        (["007", "-"], {"type": "string"}, ["007", "-"]),
    ],
)
def test_texts_become_values(texts, schema, values):
    assert column(texts, schema) == values


@pytest.mark.parametrize(
    ("texts", "schema"),
    [
        (["1.234"], NUMBER),
        (["1,234", "7"], NUMBER),
        (["1.234", "1.5", "1,5"], NUMBER),
        (["03/04/2031", "Mar 25, 2031"], DATE),
        (["03/04/2031"], {"anyOf": [DATE, {"type": "string"}]}),
    ],
)
def test_what_has_two_readings_is_not_guessed(texts, schema):
    with pytest.raises(Ambiguous, match=r"cells\[0\].*Add to the schema"):
        column(texts, schema)


@pytest.mark.parametrize(
    ("text", "schema"),
    [("1.2k", NUMBER), ("3 of 5", NUMBER), ("INV-12", NUMBER), ("2.5", INTEGER), ("3/4/31", DATE), ("Today", DATE)],
)
def test_what_is_no_such_value_is_refused(text, schema):
    with pytest.raises(Mismatch):
        column([text], schema)


@given(st.decimals(-(10**9), 10**9, places=2), st.sampled_from([",.", ".,", " ,", "'."]))
def test_an_amount_is_read_in_any_notation(amount, marks):
    assert column([f"{amount:,.2f}".translate(str.maketrans(",.", marks))], NUMBER) == [float(amount)]


@given(st.dates(date(1900, 1, 1), date(2999, 1, 1)), st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%Y.%m.%d", "%b %d, %Y"]))
def test_a_date_is_right_or_refused(day, form):
    try:
        assert column([day.strftime(form)], DATE) == [day.isoformat()]
    except Ambiguous:
        assert day.day <= 12 and form[1] in "dm"


@given(st.text(max_size=12), st.sampled_from([NUMBER, INTEGER, DATE, {"format": "time"}, {"format": "date-time"}]))
def test_any_text_is_typed_or_refused(text, schema):
    try:
        (value,) = column([text], schema)
    except Mismatch:
        return
    assert value == text or not mismatch({"cells": [value]}, {"type": "array", "items": schema})


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        ({"properties": {"a": {"$ref": "https://example.org/a.json"}}}, "nothing is fetched"),
        ({"items": {"$ref": "#/$defs/none"}}, "not in it"),
        ({"$ref": "#"}, "without end"),
        ({"type": "money"}, "not a JSON Schema"),
        ({"x-date-order": "YMD"}, '"DMY" or "MDY"'),
        ([], "JSON object"),
    ],
)
def test_a_bad_schema_is_refused(schema, message):
    with pytest.raises(UsageError, match=message):
        check_schema(schema)


PAGE = """<p>Total: $1,259.00</p><table><tr><th>Item<th>Unit price<th>Due<th>Stock
<tr><td>Desk<td>$1,250.00<td>Mar 4, 2031<td>3<tr><td>Lamp<td>$9.00<td><td>12</table>"""
SCHEMA = {
    "type": "object",
    "required": ["rows", "total"],
    "properties": {"total": NUMBER, "rows": {"type": "array", "items": {"$ref": "#/$defs/row"}}},
    "$defs": {
        "row": {
            "properties": {"item": {"type": "string"}, "unit_price": NUMBER | {"minimum": 1}, "due": DATE},
            "additionalProperties": False,
        }
    },
}
ROWS = [{"item": "Desk", "unit_price": 1250, "due": "2031-03-04"}, {"item": "Lamp", "unit_price": 9}]


def test_steps_give_typed_outputs_and_files(run, tmp_path):
    episode = run(PAGE, 'read table as rows; read Total as total; write {{rows}} to "a.json"', schema=SCHEMA)
    assert episode.outputs == {"rows": ROWS, "total": 1259}, episode.message
    assert json.loads((tmp_path / "a.json").read_bytes()) == ROWS


def test_a_run_is_not_done_unless_its_outputs_fit(run):
    assert "'total' is a required property" in run(PAGE, "read table as rows", schema=SCHEMA).message
    episode = run(PAGE.replace("$9.00", "$0.50"), "read table as rows; read Total as total", schema=SCHEMA)
    assert episode.exit_code == 1 and "rows[1].unit_price does not fit" in episode.message


def test_the_flag_reads_a_file(cli, tmp_path):
    (tmp_path / "schema.json").write_text(json.dumps({"properties": {"size": INTEGER}}))
    done = cli("run", 'run "echo 1,024" as size', "--schema", "schema.json", "--plugin", "executor=shell", "--json")
    assert json.loads(done.stdout)["outputs"] == {"size": 1024}, done.stderr
