"""Typed values are read again once the focus has left them, and before the form is sent."""

import pytest

FORM = """<label>Value <input id=v onblur="{}"></label><label>Notes <input></label>
<button onclick="post('save', v.value)">Save</button> <div onclick="post('save', v.value)">Apply</div>"""


@pytest.mark.parametrize(
    "rest", ["click Save", "click Apply", 'type "x" into Notes; click Save', "press Tab; press Enter", ""]
)
@pytest.mark.parametrize("change", ["value = '5000'", "setTimeout(() => value = '', 700)"])
def test_a_value_that_the_page_changes_is_not_sent(play, change, rest):
    run = play(FORM.format(change), f'type "7500" into Value\n{rest}')
    assert (run.done, run.stored) == (False, [])
    assert "no longer holds what was typed" in run.message


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("1234.5", "$1,234.50"),
        ("1234.5", "1.234,50 €"),
        ("2031-01-07", "Jan 7, 2031"),
        ("50", "50 kg"),
        ("14:30", "2:30 PM"),
        ("0301234567", "+49 30 1234567"),
        ("4111111111111234", "•••• •••• •••• 1234"),
        ("ada", "Ada"),
    ],
)
def test_a_value_may_be_written_another_way(play, typed, shown):
    run = play(FORM.format(f"value = '{shown}'"), f'type "{typed}" into Value; click Save')
    assert (run.done, run.stored) == (True, [f"save {shown}".replace("+", " ")])


@pytest.mark.parametrize(
    ("typed", "shown"),
    [("2031-01-07", "2031-01-01"), ("12.75", "13"), ("14:30", "2:30 AM"), ("2031-01-07", "2031-07-01")],
)
def test_but_not_be_another_value(play, typed, shown):
    assert play(FORM.format(f"value = '{shown}'"), f'type "{typed}" into Value; click Save').stored == []


def test_a_choice_that_another_one_resets_is_not_sent(play):
    page = """<label>City <select id=c><option>None<option>Oslo</select></label><button onclick="post('save')">Save</button>
        <label>Country <select onchange="c.selectedIndex = 0"><option>None<option>Norway</select></label>"""
    assert play(page, 'select "Oslo" in City; select "Norway" in Country; click Save').stored == []
    assert play(page, 'select "Norway" in Country; select "Oslo" in City; click Save').stored == ["save"]


def test_a_tag_that_becomes_a_chip_is_kept(play):
    assert play(FORM.format("say(value); value = ''"), 'type "urgent" into Value; click Save').done


def test_suggestions_outlive_the_check(play):
    page = """<label>City <input id=c oninput="s.innerHTML = '<div>Berlin</div>'" onblur="s.innerHTML = ''"></label>
        <div id=s onmousedown="event.preventDefault(); c.value = 'Berlin'"></div><button onclick="post('save', c.value)">Save</button>"""
    assert play(page, 'type "Ber" into City; click Berlin; click Save').stored == ["save Berlin"]


@pytest.mark.parametrize("event", ["pointerup", "mouseup", "keyup", "change"])
def test_a_slider_is_let_go_of(play, event):
    page = f"""<label>Days <input type=range min=1 max=9 value=1 on{event}="post('days', value)"></label>"""
    assert play(page, 'set Days to "4"').stored == ["days 4"]


def test_a_live_session_reads_back_what_an_earlier_task_typed(play):
    run = play(FORM.format("value = '5000'"), 'type "7500" into Value', then=["click Save"], live=True)
    assert (run.done, run.stored) == (False, [])


def test_a_live_session_stays_in_its_field_until_its_last_task(play):
    page = """<label>Notes <input onchange="post('save', value)"></label>"""
    assert play(page, 'type "a" into Notes', then=["expect Notes is focused"], live=True).stored == []
