"""Conditions, `repeat until` and loops over values, in real Chromium."""

import pytest

BUTTONS = "<button id=yes>Yes</button><button id=no>No</button>"
FACTS = f"""{BUTTONS}<p>Total: $1,200.50</p><p>Due: 03/04/2031</p><p>Not saved</p><button disabled>Next</button>
<label><input type=checkbox checked>Terms</label><p>Owner: Ann</p><p>Owner: Bob</p><p>Shipping adress: Oslo</p>"""


def branch(condition):
    return f"if {condition}; click Yes; else; click No; end"


def test_conditions_choose_a_branch(on_page):
    cases = {
        '"Total"': "yes",
        '"Out of stock"': "no",
        '"saved"': "no",
        'no "Total"': "no",
        "no Delete button": "yes",
        "the Delete button is visible": "no",
        "Next is enabled": "no",
        "Terms is checked": "yes",
        'Total has "7"': "no",
        "Total is more than 999": "yes",
        "Due is before 2031-01-01": "no",
        'page url has "http"': "yes",
        'file "missing.csv" exists': "no",
        "{{n}} > 10": "no",
        '{{n}} is "9"': "yes",
    }
    episode, clicked = on_page(FACTS, "\n".join(map(branch, cases)), wait=5, variables={"n": "9"})
    assert episode.done, episode.message
    assert dict(zip(cases, clicked, strict=True)) == cases


@pytest.mark.parametrize(
    ("extra", "condition", "reason"),
    [
        ("", "Due is before 2031-03-20", "may mean 2031-03-04 or 2031-04-03"),
        ("", 'Owner is "Ann"', "2 targets fit"),
        ("", "Discount is more than 5", "nothing fits"),
        ("", 'Shipping address is "Oslo"', "Did you mean"),
        ("<canvas width=400 height=300></canvas><script>document.querySelector('canvas').getContext('2d').fillText('Sold out', 9, 9)</script>", '"Sold out"', "only drawn"),
    ],
)  # fmt: skip
def test_a_condition_that_cannot_be_decided_fails(on_page, extra, condition, reason):
    episode, clicked = on_page(FACTS + extra, branch(condition), wait=0.1)
    assert (episode.status, clicked) == ("failed", [])
    assert "cannot be decided" in episode.message and reason in episode.message


def test_a_condition_waits_for_what_the_last_step_set_off(on_page):
    page = f"""{BUTTONS}<p id=out>In stock</p>
    <button id=look onclick="setTimeout(() => out.textContent = 'Sold out', 300)">Look</button>"""
    _, clicked = on_page(page, f"""click Look; {branch('"In stock"')}""", wait=3)
    assert clicked == ["look", "no"]


QUEUE = """<p id=out>3 left</p><button id=idle>Idle</button><script>let left = 3</script>
<button id=take onclick="out.textContent = --left ? left + ' left' : 'All caught up'">Take</button>"""


def test_repeat_until_tests_before_each_round(on_page):
    loop = 'repeat until "All caught up"; click Take; end'
    episode, clicked = on_page(QUEUE, f"{loop}; {loop}")
    assert episode.done and clicked == ["take"] * 3


def test_repeat_until_is_bounded(on_page):
    episode, clicked = on_page(QUEUE, 'repeat until "All caught up" at most 2 times; click Take; end')
    assert clicked == ["take"] * 2 and "after 2 rounds" in episode.message
    episode, clicked = on_page(QUEUE, 'repeat until "All caught up"; click Idle; end')
    assert clicked == ["idle"] and "left the screen as it was" in episode.message


LIST = """<table><tr><th>Name<th>Due</tr><tr><td>Ann<td>5</tr><tr><td>Bob<td>50</tr></table><input aria-label=Guest id=guest>
<button id=add onclick="(window.added ??= []).push(guest.value); out.textContent = added.length">Add</button><p id=out>"""


def test_loops_over_values_and_over_rows_read_earlier(on_page, browser):
    steps = """for each name in {{names}}; for each size in "S", "M"
    type "{{name}} {{size}}" into Guest; click Add; end; end
    read table as rows
    for each row in {{rows}} where due is more than 9; type {{row.name}} into Guest; click Add; end"""
    episode, _ = on_page(LIST, steps, variables={"names": '"Lee, Ann", Cy; click Add'})
    assert episode.done, episode.message
    added = ["Lee, Ann S", "Lee, Ann M", "Cy; click Add S", "Cy; click Add M", "Bob"]
    assert browser.evaluate("added") == added


def test_a_round_does_not_use_what_the_last_one_read(on_page):
    steps = 'for each x in "Ann", "Zed"; try read Due in the row of {{x}} as due; type {{due}} into Guest; end'
    episode, _ = on_page(LIST, steps)
    assert "in x 2 of 2 (Zed), failed" in episode.message and "{{due}} has no value" in episode.message


def test_once_simply_runs_unless_a_part_is_asked_for(on_page):
    steps = "once; click Yes; end; click No"
    assert [on_page(BUTTONS, steps, part=part)[1] for part in ("all", "once", "rest")] == [
        ["yes", "no"],
        ["yes"],
        ["no"],
    ]
