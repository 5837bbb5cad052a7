"""Which rows of a table are its records, and which of a page's tables is meant."""

import pytest

STEP = "read table as rows"
HEAD = "<thead><tr><th>Name<th>Team<th>Age</thead>"
ANN = "<tr><td>Ann<td>Sales<td>31"
BOB = "<tr><td>Bob<td>Legal<td>45"
PEOPLE = [{"Name": "Ann", "Team": "Sales", "Age": "31"}, {"Name": "Bob", "Team": "Legal", "Age": "45"}]


def table(rows, style=""):
    return f"<table width=400 style='table-layout: fixed; {style}'>{rows}</table>"


LAYOUTS = {
    "subtitles as headers": table(f"{HEAD}<tr><th colspan=3>A{ANN}<tr><th colspan=3>B{BOB}"),
    "a row's details": table(f"{HEAD}{ANN}<tr><td><td colspan=2>Joined in May{BOB}"),
    "a spacer": table(f"{HEAD}{ANN}{BOB}<tr><td colspan=3 height=90>"),
    "the header again": table(f"{HEAD}{ANN}<tr><th>Name<th>Team<th>Age{BOB}<tfoot><tr><th>Name<th>Team<th>"),
    "a menu that is a table": f"<nav>{table('<tr><th>Shop<td><a href=/add>Add</a>')}</nav>{table(HEAD + ANN + BOB)}",
    "a frame and a footer": f"<div role=table>{table(HEAD + ANN + BOB)}{table('<tfoot><tr><td>Mean<td><td>38')}</div>",
    "a total in a table of its own": table(HEAD + ANN + BOB) + table("<tr><td>Mean<td><td>38"),
    "a pinned copy of a column": table(HEAD + ANN + BOB)
    + "<table style='position: absolute; top: 8px; background: white'><tr><th>Name<tr><td>Ann<tr><td>Bob</table>",
    "a hidden copy of the header": table(HEAD)
    + f"<div style='height: 45px; overflow: auto'>{table(HEAD + ANN + BOB, 'margin-top: -24px')}</div>",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_only_records_are_rows(run, layout):
    episode = run(LAYOUTS[layout], STEP)
    assert episode.outputs == {"rows": PEOPLE}, episode.message


def test_the_only_table_goes_by_the_open_menu_entry(run):
    html = "<nav><a href=/ aria-current=page>People</a> <a href=/t>Teams</a></nav><main><h1>Pick one</h1>"
    html += table(HEAD + ANN + BOB)
    assert run(html, "read table People as rows").outputs == {"rows": PEOPLE}
    assert not run(html, "read table Teams as rows", wait=0).done


def test_a_total_in_header_cells_names_no_column(run):
    rows = run(table(f"{HEAD}{ANN}{BOB}<tfoot><tr><th>Mean<th><th>38"), STEP).outputs["rows"]
    assert rows == [*PEOPLE, {"Name": "Mean", "Team": "", "Age": "38"}]


def test_a_row_that_shares_its_first_cell_is_a_record(run):
    rows = run(table(f"{HEAD}<tr><td rowspan=2>Ann<td>Sales<td>31<tr><td colspan=2>Retired"), STEP).outputs["rows"]
    assert rows[1] == {"Name": "Ann", "Team": "Retired", "Age": "Retired"}


def test_a_mark_after_a_link_gets_no_space(run):
    html = table("<tr><th>Owners<tr><td><a href=/a>Ann</a>, <a href=/b>Bob</a> and <a href=/c>Cy</a>.")
    assert run(html, STEP).outputs == {"rows": [{"Owners": "Ann, Bob and Cy."}]}


def test_rows_that_come_unannounced_are_waited_for(run):
    later = f"let ticks = 0; setInterval(() => ++ticks == 8 && (rows.innerHTML = '{ANN}{BOB}'), 50)"
    assert run(table(f"{HEAD}<tbody id=rows>") + f"<script>{later}</script>", STEP, wait=5).outputs == {"rows": PEOPLE}


@pytest.mark.parametrize(
    ("notice", "rows"), [("No data", []), ("Your team is empty", []), ("Loading…", None), ("Failed to load", None)]
)
def test_a_notice_in_place_of_rows(run, notice, rows):
    assert run(table(f"{HEAD}<tr><td colspan=3>{notice}"), STEP, wait=0).outputs.get("rows") == rows
