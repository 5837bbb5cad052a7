from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tandem_workflow.ledger import Entry, Job, open_ledger
from tandem_workflow.respelling import meanings, respellings
from tandem_workflow.rows import parse_table

DAY = (
    "2031-03-04|3/4/31|04.03.2031|4-Mar-31|March 4, 2031|Tuesday, March 4, 2031|4th March 2031|2031年3月4日|47911"
    "|04. Mrz 31|4 de marzo de 2031|2031年3月4日 星期二|2031-03-04 00:00:00|Tue 04 Mar 2031"
)
MOMENT = "2031-03-04T14:30:15Z|3/4/2031 14:30|4-Mar-31 2:30 PM|2031/3/4 下午2:30|47911.6041666667"
NUMBERS = ["007|7|'007|7.00", "1234.5|$1,234.50|1.234,50 €|1 234,5", "+44 20 7946|44207946", "12%|0.12|12.00%"]


@pytest.mark.parametrize("forms", [DAY, MOMENT, "14:30|2:30:00 PM|0.604166667", "true|TRUE", "3-4|4-Mar", *NUMBERS])
def test_each_form_is_known_in_every_other(forms):
    forms = forms.split("|")
    assert [(old, new) for old in forms for new in forms if not respellings(old) & meanings(new)] == []


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("2031-03-04", "4-Mar", True),
        ("2031-03-04 14:30", "3/4/31", True),
        ("2031-03", "Mar-31", True),
        ("2031-03", "3/1/2031", True),
        ("3/4", f"{date.today().year}-03-04", True),
        ("MARCH1", "1-Mar", True),
        ("李雷", "??", True),
        ("Zoë", "ZoÃ«", True),
        ("李雷", "张三", False),
        ("2031-03-04", "2031-04-03", False),
        ("2031-03-04", "4-Mar-32", False),
        ("2031-03-04 14:30", "2031-03-04 15:30", False),
        ("47911", "47941", False),
        ("1.5", "15", False),
        ("1.5", "5.1", False),
        ("Mark", "Mary", False),
        ("Mark 2", "Mary 2", False),
        ("Smith, 3-4", "Jones, 3-4", False),
    ],
)
def test_only_what_a_spreadsheet_may_have_done_is_the_same(old, new, same):
    assert bool(respellings(old) & meanings(new)) == same


@given(st.text("0123456789²٣.,-/: %年月marpt", max_size=50))
def test_any_cell_is_known_in_itself(cell):
    assert respellings(cell) & meanings(cell)


def test_a_respelled_row_is_known_by_all_of_its_cells(tmp_path):
    job = Job("add", ("click",), "")
    with open_ledger(tmp_path / "rows.csv") as ledger:
        for name, day in (("Ann", "2031-03-04"), ("Bob", "2031-03-05")):
            ledger.write(Entry.for_row(job, {"name": name, "day": day}))
    table = parse_table("name,day\nBob,4-Mar-31\nBob,47912\nAnn,4-Mar-31\nAnn,4-Mar-31\n", ["name", "day"])
    with open_ledger(tmp_path / "rows.csv") as ledger:
        found = ledger.match(job, table, {"name": 0, "day": 1})
    assert {number: entry.state for number, entry in found.items()} == {2: "held", 3: "held"}
