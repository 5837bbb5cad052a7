from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tandem_workflow.respelling import meanings, respellings, shortenings

DAY = (
    "2031-03-04|3/4/31|04.03.2031|4-Mar-31|March 4, 2031|Tuesday, March 4, 2031|4th March 2031|2031年3月4日|47911"
    "|04. Mrz 31|4 de marzo de 2031|2031年3月4日 星期二|2031-03-04 00:00:00|Tue 04 Mar 2031"
)
MOMENT = "2031-03-04T14:30:15Z|3/4/2031 14:30|4-Mar-31 2:30 PM|2031/3/4 下午2:30|47911.6041666667"
NUMBERS = ["007|7|'007|7.00", "1234.5|$1,234.50|1.234,50 €|1 234,5", "+44 20 7946|44207946", "12%|0.12|12.00%"]
NUMBERS += ["-3.25|\u22123.25|3.25-|(3.25)|-3.250E+00"]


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
        ("2031-05-04", "04-mag-31", True),
        ("4 мая 2031", "04.05.2031", True),
        ("4-mag-31", "4-giu-31", False),
        ("2031-05-04", "5-mag-31", False),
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


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *[("1234.567", new) for new in ("1234.57", "1234.56", "1234.6", "1235", "1234", "1,235", "1.234,57 €")],
        ("-0.125", "(0.13)"),
        ("0.12345", "12%"),
        ("19.999", "20.00"),
        ("123456789", "1.23E+08"),
        ("447912345678", "447912000000"),
        ("110101203103041234", "110101203103041000"),
        ("4111111111111119", "4111111111111120"),
        ("12345678901234567", "1.2345678901234568e+16"),
        ("12345678901234567", "12345678901234568"),
        ("6222020200112233445", "622202020011223"),
        ("0.1", "0.10000000000000001"),
        ("2031-03-04 14:30:15.250", "2031-03-04 14:30"),
        ("2031-03-04T14:30:15+02:00", "2031-03-04T14:30:15"),
        ("Acme Corporation International", "Acme Corporat"),
        ("Acme Corporation International", "Acme Corp…"),
        ("Invoice 2031-0042 for March", "Invoice 2031-00"),
        ("北京星河科技有限公司", "北京星河科"),
        ("first line\nsecond line", "first line"),
        pytest.param("word " * 400, ("word " * 400)[:255], id="255"),
        pytest.param("word " * 400, ("word " * 400)[:1024], id="1024"),
    ],
)
def test_a_cell_is_known_once_it_is_rounded_or_cut(old, new):
    assert (respellings(old) | shortenings(old)) & meanings(new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *[("1234.567", new) for new in ("1234.58", "1234.50", "1236", "123", "1200", "1234.568")],
        ("19.99", "20.00"),
        ("100", "100.25"),
        ("100", "10"),
        ("50", "-50"),
        ("100000000009", "100000000010"),
        ("4111111111111111", "4111111111111112"),
        ("13800138001", "1380013800"),
        ("Anna", "Ann"),
        ("张三丰", "张三"),
        ("Customer 10", "Customer 1"),
        ("INV-2031-1001", "INV-2031-100"),
        ("Acme Corp", "Acme Corporation"),
    ],
)
def test_a_cell_that_only_resembles_another_is_new(old, new):
    assert not (respellings(old) | shortenings(old)) & meanings(new)


@given(st.text("0123456789²٣.,-+e%( ", max_size=50) | st.from_regex(r"-?\d{1,45}(\.\d{1,30})?%?", fullmatch=True))
def test_any_number_can_be_shortened(cell):
    assert all(isinstance(form, str) for form in shortenings(cell) | meanings(cell))
