"""A repair never causes again a write that was delivered, whatever gesture or wording it uses."""

import pytest

from tandem_browser.effects.requests import identity

ACHIEVED = {"outcome": "achieved", "evidence": "It is paid."}
GIVE_UP = {"infeasible": "It cannot be done."}
FIELDS = "<label>Amount <input name=amount id=n></label><button>Pay</button>"
SCRIPTED = (
    f"""<form onsubmit="event.preventDefault(); post('pay', n.value + ' ' + crypto.randomUUID())">{FIELDS}</form>"""
)
PLAIN = f"<form method=post action=/pay>{FIELDS}</form>"


def repair(*steps):
    return [{"steps": list(steps), "done": True}, *[GIVE_UP] * 3]


@pytest.mark.parametrize("page", [SCRIPTED, PLAIN])
@pytest.mark.parametrize("steps", [["press Enter in Amount"], ['type "50.00" into Amount', "press Enter"]])
def test_a_payment_that_showed_nothing_is_not_made_again(play, page, steps):
    run = play(page, 'type "50" into Amount; click Pay; expect "Paid"', repair(*steps), pages={"/pay": PLAIN})
    assert (run.done, len(run.stored)) == (False, 1)


def test_nor_by_reloading_the_page_that_it_led_to(play):
    run = play(PLAIN, 'type "50" into Amount; click Pay; expect "Paid"', repair("reload"), pages={"/pay": PLAIN})
    assert (run.done, len(run.stored)) == (False, 1)


@pytest.mark.parametrize("steps", ['click Pay; expect "Paid"', 'click Zebra; click Pay; expect "Amount"'])
def test_nor_by_another_way_of_paying(play, steps):
    page = SCRIPTED + """<button onclick="post('wallet')">Pay from wallet</button>"""
    run = play(page, steps, repair("click Pay from wallet"))
    assert (run.done, len(run.stored)) == (False, 1)


def test_the_user_s_next_step_does_not_repeat_what_the_repair_sent(play):
    run = play(SCRIPTED, 'click Zebra; click Pay; expect "Amount"', repair("press Enter in Amount"))
    assert (run.done, len(run.stored)) == (False, 1)
    assert "a second time" in run.message


CART = """<label>Item <input id=n></label><button onclick="post('cart', n.value); this.textContent = 'Once more'">Add</button>"""


@pytest.mark.parametrize("second", ["pen", "ink"])
def test_a_repair_may_send_what_the_failed_step_would_have(play, second):
    steps = f'type "ink" into Item; click Add; type "{second}" into Item; click Add; expect "Item"'
    run = play(CART, steps, [{"steps": ["click Once more"], "done": True}, ACHIEVED])
    assert (run.done, run.stored) == (True, ["cart ink", f"cart {second}"])


def test_only_a_query_that_names_a_record_tells_two_requests_apart():
    assert identity("POST", "/delete?id=1", "") != identity("POST", "/delete?id=2", "")
    assert identity("POST", "/delete?id=1&t=5", "") == identity("POST", "/delete?id=1&t=6", "")
