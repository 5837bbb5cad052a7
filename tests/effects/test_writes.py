"""A run is done only if its writes were accepted, and evidence counts only in their light."""

from pathlib import Path
from urllib.parse import quote

import pytest

from tandem_core.cli.terminal import Terminal
from tandem_core.files import read_lines
from tandem_core.protocol import wire


def button(script):
    return f"""<label>Name <input id=n></label><button onclick="{script}">Save</button>"""


def form(query, action="/api/save"):
    return f"<form method=post action='{action}?{query}'><label>Name <input name=n></label><button>Save</button></form>"


XHR = "const x = new XMLHttpRequest; x.onload = () => say('Saved'); x.open('PUT', '/api/save?{}'); x.send()"
REFUSAL = quote('{"errors": {"name": "is taken"}}')


@pytest.mark.parametrize("expectation", ["", 'expect "Saved"'])
@pytest.mark.parametrize(
    "page",
    [
        form("status=500&reply=Saved"),
        button("post('save?status=422').then(() => say('Saved'))"),
        button("say('Saved'); post('save?status=403')"),
        button("say('Saved'); post('polls/3/save?status=403')"),
        button("post('save?refuse=1').then(() => m.innerHTML = `Saved <p class='flash-error'>That name exists</p>`)"),
        button("post('save?status=400').then(r => r.ok).finally(() => say('Saved'))"),
        button("post('save?refuse=1').then(() => m.innerHTML = `Saved <p class='flash-error'>Someone deleted it</p>`)"),
        button("post('save?status=500').then(r => r.ok || say('Error: nothing was saved.'))"),
        button("post('save?status=409').then(r => r.ok || say('Someone else saved this first'))"),
        button("say('Saved'); post('save?drop=1&refuse=1')"),
        button(XHR.format("status=500")),
        button(XHR.format(f"refuse=1&reply={REFUSAL}")),
        button(f"post('save?refuse=1&reply={REFUSAL}').then(r => r.json()).then(() => say('Saved'))"),
        button("say('Saved'); fetch(otherSite + '/orders?status=500', {method: 'POST'})"),
        button("say('Saved'); fetch(otherSite + '/orders?drop=1&refuse=1', {method: 'POST'})"),
        button("post('save?status=500').then(() => location = '/list?reply=Saved')"),
        button("post('save?status=500', 'a').then(() => post('save?refuse=1', 'b')).then(() => say('Saved'))"),
        form(f"refuse=1&to={quote('/login?next=/&reply=Saved')}"),
    ],
)
def test_a_write_that_was_not_accepted_is_not_done(play, page, expectation):
    run = play(page, f"click Save\n{expectation}")
    assert (run.episode.exit_code, run.stored) == (1, [])
    assert "/save" in run.message or "/orders" in run.message


def test_a_form_that_comes_back_with_its_errors_marked_was_rejected(play):
    pages = {"/again": "<p>Enter a name.</p><label>Name <input aria-invalid=true></label>"}
    assert "POST /again, which was rejected" in play(form("refuse=1", "/again"), "click Save", pages=pages).message
    assert play(form("refuse=1", "/again"), 'click Save; expect "Enter a name"', pages=pages).done


def test_a_write_that_the_page_left_behind_is_unknown(play):
    run = play(button("post('save?wait=60'); location = '/list'"), "click Save")
    assert (run.done, "not known whether" in run.message) == (False, True)


@pytest.mark.parametrize(
    ("page", "quoted"),
    [
        (button("post('save?status=422').then(() => say('Name is required'))"), "Name is required"),
        (button("post('save?status=422').then(r => r.ok || say('Pick another name'))"), "Pick another name"),
        (button("post('save?status=500').then(() => say('Error: the disk is full'))"), "Error"),
        (button("post('save?status=409').then(() => say('保存失败：名称已存在'))"), "名称已存在"),
        (button("post('save?status=409').then(() => alert('That name is taken'))"), "That name is taken"),
        (form("status=400&reply=Choose+a+longer+name"), "Choose a longer name"),
    ],
)
def test_quoting_the_rejection_expects_it(play, page, quoted):
    run = play(page, f'click Save; expect "{quoted}"')
    assert run.done, run.message


def test_the_same_rejection_can_be_expected_twice(play):
    page = button("post('save?status=422').then(() => say('Name is required'))")
    assert play(page, 'click Save; expect "Name is required"\n' * 2).done


def test_an_old_toast_proves_nothing(play):
    page = button("post(n.value ? 'save?status=500' : 'save').then(r => r.ok && say('Saved'))")
    run = play(page, 'click Save; expect "Saved"; type "x" into Name; click Save; expect "Saved"')
    assert run.message.startswith("Step 5")


def test_an_optimistic_state_waits_for_the_answer(play):
    page = """<label><input type=checkbox onchange="post('on?status=500&wait=2.3').then(() => checked = false)"> Alerts</label>"""
    assert not play(page, "check Alerts; expect Alerts is checked").done


@pytest.mark.parametrize(
    "retrying",
    [
        "const go = () => post(n.tried ? 'save' : 'save?status=503', 'x').then(r => { n.tried = 1; r.ok ? say('Saved') : setTimeout(go, 600) }); go()",
        "post('save?status=401', 'x').then(r => r.ok || fetch('/token').then(() => post('save', 'x'))).then(() => say('Saved'))",
    ],
)
def test_a_rejection_that_the_page_makes_good_does_not_count(play, retrying):
    run = play(button(retrying), 'click Save; expect "Saved"')
    assert (run.done, run.stored) == (True, ["save x"])


VALIDATING = button("post(n.value.length > 1 ? 'save' : 'save?status=422', n.value)")


def test_a_form_that_is_completed_and_sent_again_is_done(play):
    run = play(VALIDATING, 'click Save; type "Ada" into Name; click Save')
    assert (run.done, run.stored) == (True, ["save Ada"])


def test_a_second_record_does_not_make_up_for_the_first(play):
    assert not play(VALIDATING, 'type "A" into Name; click Save; type "Bob" into Name; click Save').done


def test_nothing_is_built_on_a_write_that_failed(play):
    page = button("post('copy?status=500')") + """<button onclick="post('discard')">Discard the original</button>"""
    run = play(page, "click Save; click Discard the original")
    assert (run.done, run.stored) == (False, [])


def test_a_model_cannot_overrule_a_rejection_and_is_shown_it(play):
    claim = {"requirements": ["saved"], "steps": ["click Save", 'expect "Error"'], "done": True}
    run = play(button("post('save?status=500').then(() => say('Error'))"), "Save it", [claim, *[{"done": True}] * 3])
    assert not run.done
    assert {request.purpose for request in run.model.requests} == {"plan"}
    assert "POST /api/save 500" in run.model.requests[1].messages[1].text


def test_receipts_and_the_terminal_show_effects(play, capsys):
    page = button("fetch('/check').then(() => post('orders?status=422&secret=1'))")
    run = play(page, "click Save", given={"observer.terminal": Terminal()})
    (row,) = read_lines(Path(run.episode.directory, "traj.jsonl"))
    effects = [(e.kind, e.state, e.label, e.status) for e in wire.load(row["receipt"]).effects]
    assert effects == [("load", "finished", "GET /check", 200), ("write", "rejected", "POST /api/orders", 422)]
    assert "click Save  → POST /api/orders 422" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("script", "wrote"),
    [
        ("post('save')", True),
        ("post('save?status=500')", True),
        ("fetch('/items/7/delete')", True),
        ("post('save?status=422')", False),
        ("post('login')", False),
        (f"post('save?to={quote('/login?next=/')}')", False),
        (f"post('save?to={quote('/list?to=' + quote('/login?next=/'))}')", True),
        ("post('sessions')", True),
        ("post('jobs?reply=' + JSON.stringify({id: 7, status: 'failed'})).then(r => r.json())", True),
        ("fetch('/api/metrics/7', {method: 'DELETE'})", True),
        (
            "fetch('/list'); new Worker(window.URL.createObjectURL(new Blob([`fetch('${origin}/w', {method: 'POST'})`]))); setTimeout(Date, 400)",
            True,
        ),
        ("fetch('/list')", False),
        ("post('graphql', JSON.stringify({query: 'query List { items }'}))", False),
        ("post('graphql', JSON.stringify({query: 'mutation Add { add }'}))", True),
    ],
)
def test_which_steps_may_have_written(play, script, wrote):
    session = play(button(script), "click Save").session
    assert session.effects.may_have_written(session.history[0]) == wrote


ASKING = {
    "confirm": "confirm('Really remove it?') && post('remove')",
    "alert dialog": "m.innerHTML = `<div role=alertdialog>Really remove it <button>Yes</button></div>`",
    "modal": "m.innerHTML = `<dialog>Really remove it? <button>Keep</button><button>Yes</button></dialog>`; m.firstChild.showModal()",
    "beside its button": "m.innerHTML = `<div><b>Really remove it?</b> <button>Cancel</button><button>Yes</button></div>`",
    "overlay": "m.innerHTML = `<div style='position:fixed;inset:0;background:#fff'><b>Really remove it?</b> <button>Keep</button><button>Yes</button></div>`",
}


@pytest.mark.parametrize("kind", ASKING)
def test_a_run_does_not_end_on_a_question_that_no_step_looked_at(play, kind):
    page = button(ASKING[kind])
    assert "Really remove it" in play(page, "click Save").message
    assert not play(page, 'click Save; expect "Save"').done
    assert play(page, 'click Save; expect "Really remove it"').done
    assert play(page, "click Save", live=True).done


def test_a_dialog_to_work_in_and_a_page_s_greeting_are_no_questions(play):
    editor = "m.innerHTML = `<dialog>New item <input><button>Cancel</button><button>Add</button></dialog>`; m.firstChild.showModal()"
    assert play(button(editor), "click Save").done
    pages = {"/next": "<div role=alertdialog>Accept cookies? <button>Yes</button></div>"}
    assert play("<a href=/next>Next</a>", "click Next", pages=pages).done


@pytest.mark.parametrize(("notice", "done"), [("Order placed", True), ("That could not be saved", False)])
def test_a_notice_after_an_accepted_write_asks_nothing(play, notice, done):
    assert play(button(f"post('save').then(() => alert('{notice}'))"), "click Save").done == done


@pytest.mark.parametrize("reaction", ["n.ariaInvalid = true", "m.role = 'alert'; say('Name is required')"])
def test_a_form_that_its_own_script_turns_back_was_not_sent(play, reaction):
    assert "the form was not sent" in play(button(reaction), "click Save").message


def test_a_menu_that_stores_as_it_closes_may_not_be_left_open(play):
    page = """<button onclick="l.hidden = false">Labels</button><div role=listbox id=l hidden><a href=#>Bug</a><a href=#>Idea</a></div>
        <script>l.onclick = () => false; onkeydown = () => (l.hidden = true, post("labels"))</script>"""
    assert "its menu is still open" in play(page, 'click Labels; click Bug; expect "Bug"').message
    assert play(page, "click Labels; click Bug; press Escape").done


@pytest.mark.parametrize(
    "extra",
    [
        "fetch('http://localhost:' + location.port + '/in?drop=1&refuse=1', {method: 'POST'}).catch(Date)",
        "post('v1/t?status=429', JSON.stringify({type: 'track', event: 'Saved'}))",
        "const c = new AbortController; fetch('/api/save?wait=9&refuse=1', {method: 'POST', signal: c.signal}).catch(Date); c.abort()",
    ],
)
def test_trackers_and_superseded_requests_do_not_count(play, extra):
    run = play(button(f"{extra}; post('save')"), "click Save")
    assert (run.done, run.stored) == (True, ["save"])
