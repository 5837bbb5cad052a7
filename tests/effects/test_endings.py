"""Steps that prove nothing must not make a failure look made good."""

import pytest

NEXT = """<button onclick="fetch('/api/page?status=500').then(r => r.ok && say('Page 2'))">Next</button>
<button onclick="post('delete')">Delete</button>"""
INVALID = """<label>Name <input id=n></label>
<button onclick="n.ariaInvalid = true; m.role = 'alert'; say('Name is required')">Save</button>"""


@pytest.mark.parametrize("between", ['try expect "Page 2"', "expect no Restore button"])
def test_a_failed_load_is_not_excused_by_what_is_absent(play, between):
    run = play(NEXT, f"click Next; {between}; click Delete")
    assert (run.done, run.stored) == (False, [])


@pytest.mark.parametrize("last", ["wait 0.1 seconds", "read Name as name", "try click Close", 'try expect "Saved"'])
def test_a_form_that_was_sent_back_is_not_done_whatever_follows(play, last):
    assert "the form was not sent" in play(INVALID, f"click Save; {last}").message


@pytest.mark.parametrize("last", ['expect "Name is required"', "read the alert as problem"])
def test_unless_its_complaint_was_asked_for(play, last):
    assert play(INVALID, f"click Save; {last}").done


def test_choosing_a_button_is_held_back_like_clicking_it(play):
    page = """<button onclick="post('save?status=422')">Save</button><button onclick="post('pay')">Pay</button>"""
    run = play(page, "click Save; choose Pay")
    assert (run.done, run.stored) == (False, [])


def test_a_choice_is_not_typed_into_the_field_that_kept_the_focus(play):
    page = """<label>Name <input id=n oninput="document.title = n.value"></label>
    <div role=combobox aria-label=Plan aria-expanded=false onmousedown="event.preventDefault()">Free</div>"""
    run = play(page, 'type "Ada" into Name; select "Team" in Plan')
    assert not run.done
    assert [event["action"]["text"] for event in run.events.of("action")] == ["Ada", None]


def test_signing_in_does_not_make_a_lost_write_good(play):
    page = """<button onclick="post('save?status=401')">Save</button>
    <form method=post action=/login><label>Password <input type=password name=password></label><button>Sign in</button></form>"""
    first = {"steps": ["click Save"], "done": False}
    second = {"steps": ['type "hunter22x" into Password', "click Sign in"], "done": True}
    run = play(page, "Save it", [first, second, {"infeasible": "It is not saved"}], pages={"/login": "Welcome"})
    assert not run.done
    assert "/save, which was rejected" in run.events.of("verdict")[0]["evidence"]


@pytest.mark.parametrize(("said", "done"), [("Post deleted", True), ("The post could not be deleted", False)])
def test_a_red_message_may_report_a_deletion(play, said, done):
    page = f"""<button onclick="post('delete').then(() => m.innerHTML = `<p class='flash-error'>{said}</p>`)">Delete</button>"""
    assert play(page, "click Delete").done == done
