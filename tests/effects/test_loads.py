"""The next action, and the end of a run, wait for what the last action set off."""

import pytest

RECORDS = """<button onclick="go()">Second record</button><h1 id=h>First</h1>
<button onclick="post('archive', shown)">Archive</button>
<script>let shown = 1; const show = () => {{ shown = 2; h.textContent = "Second" }}; function go() {{ {} }}</script>"""
OPEN_AND_ARCHIVE = "click Second record; click Archive"


@pytest.mark.parametrize(
    "load",
    [
        "fetch('/record?wait=2.3').then(show)",
        "const x = new XMLHttpRequest; x.onload = show; x.open('GET', '/record?wait=2.3'); x.send()",
        "fetch('/record').then(() => setTimeout(show, 800))",
        "setTimeout(() => fetch('/record?wait=0.3').then(show), 700)",
        "say('Loading…'); setTimeout(show, 2400)",
        "setTimeout(show, 2100)",
        "fetch('/record?trickle=2.5').then(r => r.body.getReader().read()).then(show)",
        "document.head.append(Object.assign(document.createElement('script'), {src: '/code?wait=2.5&reply=show()'}))",
        "fetch(otherSite + '/record?wait=2.3').then(show)",
    ],
)
def test_no_action_lands_on_the_record_that_is_being_replaced(play, load):
    run = play(RECORDS.format(load), OPEN_AND_ARCHIVE)
    assert (run.done, run.stored) == (True, ["archive 2"])


def test_nor_in_a_frame_that_is_being_replaced(play):
    record = """<button onclick="post('archive', location.search)">Archive</button>"""
    page = "<a href='/record?wait=2.5' target=f>Second record</a><iframe name=f src=/record></iframe>"
    assert play(page, OPEN_AND_ARCHIVE, pages={"/record": record}).stored == ["archive ?wait=2.5"]


def test_nor_in_a_frame_that_its_page_has_told_to_load(play):
    record = (
        RECORDS.format("").replace("Second record", "")
        + "<script>onmessage = () => fetch('/r?wait=1').then(show)</script>"
    )
    page = """<button onclick="frames[0].postMessage('next')">Second record</button><iframe src=/record></iframe>"""
    assert play(page, OPEN_AND_ARCHIVE, pages={"/record": record}).stored == ["archive 2"]


QUEUE = """<label>Notes <input id=n oninput="dirty = true; tick()"></label><script>let dirty, sending, sentAt = -1e4, timer;
function put(path, body) {{ sending = true; sentAt = performance.now(); fetch(path, {{method: "PUT", body}}).then(() => (sending = false, tick())) }}
function tick() {{
    clearTimeout(timer);
    if (dirty && (sending || performance.now() - sentAt < 1000)) timer = setTimeout(() => tick(), 200);
    else if (dirty) dirty = false, put("/api/save", n.value);
}}
{}</script>"""


@pytest.mark.parametrize("at_load", ["", "put('/layout?wait=3.5&refuse=1')"])
def test_a_queue_of_writes_is_emptied(play, at_load):
    run = play(QUEUE.format(at_load), 'type "one" into Notes; type "two" into Notes')
    assert (run.done, run.stored[-1]) == (True, "save two")


@pytest.mark.parametrize(
    "loop",
    [
        "(function tick() { setTimeout(tick, 30 + Math.random() * 50) })()",
        "(function ask() { fetch('/status').then(() => setTimeout(ask, 100 + Math.random() * 50)) })()",
        "setInterval(() => fetch('/status'), 600)",
    ],
)
def test_a_loop_that_an_action_starts_is_not_waited_out(play, loop):
    page = "<button>Undo</button>" + RECORDS.format(loop)
    assert play(page, OPEN_AND_ARCHIVE, sets={"session.effect_seconds": 5}).done


def test_past_the_deadline_the_step_fails_and_does_not_act(play):
    run = play(
        RECORDS.format("fetch('/record?wait=60').then(show)"), OPEN_AND_ARCHIVE, sets={"session.effect_seconds": 0.5}
    )
    assert (run.done, run.stored) == (False, [])
    assert "GET /record was still pending" in run.message


def test_a_live_session_gets_past_a_load_that_never_ends(play):
    page = RECORDS.format("fetch('/record?wait=60').then(show)")
    assert play(page, "click Second record", then=["reload"], sets={"session.effect_seconds": 0.5}, live=True).done


def test_a_state_that_shows_only_after_a_slow_answer_is_waited_for(play):
    page = """<label><input type=checkbox onclick="post('on?wait=2.6').then(() => checked = true); return false"> Alerts</label>"""
    assert play(page, "check Alerts").done


@pytest.mark.parametrize("query", ["status=500", "status=404", "drop=1"])
def test_a_load_that_failed_has_left_the_old_record(play, query):
    run = play(RECORDS.format(f"fetch('/record?{query}').then(r => r.ok && show())"), OPEN_AND_ARCHIVE)
    assert (run.done, run.stored) == (False, [])


def test_a_missing_extra_does_not_fail_a_load(play):
    run = play(RECORDS.format("fetch('/photo?status=404'); fetch('/record').then(show)"), OPEN_AND_ARCHIVE)
    assert (run.done, run.stored) == (True, ["archive 2"])


def test_a_debounced_filter_is_applied_first(play):
    page = """<label>Filter <input oninput="clearTimeout(timer); timer = setTimeout(() => filter = value, 900)"></label>
        <button onclick="post('archive', filter)">Archive all</button><script>let timer, filter = "everyone"</script>"""
    assert play(page, 'type "Carol" into Filter; click Archive all').stored == ["archive Carol"]


@pytest.mark.parametrize(
    "saving",
    [
        "n.oninput = () => { clearTimeout(n.timer); n.timer = setTimeout(save, 900) }",
        "n.onchange = save",
        "const app = {sync: save}; n.oninput = () => say('Unsaved changes'); setInterval(() => n.value && app.sync(), 1500)",
        "n.onblur = () => setTimeout(save, 700)",
        "let kept = ''; setInterval(() => n.value !== kept && save(kept = n.value), 1200)",
    ],
)
def test_what_was_typed_is_saved_before_the_run_ends(play, saving):
    page = f"<label>Notes <input id=n></label><script>const save = () => post('save', n.value); {saving}</script>"
    run = play(page, 'type "hello" into Notes')
    assert (run.done, run.stored) == (True, ["save hello"])


def test_a_field_is_left_before_its_page_is(play):
    page = """<label>Notes <input onblur="setTimeout(() => post('save', value), 100)"></label>"""
    assert play(page, 'type "hello" into Notes; press End; reload').stored == ["save hello"]


UNDO = """<button onclick="m.innerHTML = 'Sent <button id=u>Undo</button>'; {}">Send</button><a href=/next>Inbox</a>
<script>const go = () => post("send")</script>"""
TIMER = "const t = setTimeout(go, 2200); u.onclick = () => clearTimeout(t)"
COUNTDOWN = "let left = 2; const t = setInterval(() => --left || (clearInterval(t), go()), 600)"


@pytest.mark.parametrize(
    ("window", "then", "stored"),
    [
        (TIMER, 'expect "Sent"', ["send"]),
        (TIMER, "click Inbox", ["send"]),
        (TIMER, "click Undo", []),
        (COUNTDOWN, "", ["send"]),
    ],
)
def test_an_undo_window_runs_out_unless_it_is_used(play, window, then, stored):
    run = play(UNDO.format(window), f"click Send\n{then}")
    assert (run.done, run.stored) == (True, stored)


def test_closing_checks_come_after_delayed_writes(play):
    run = play(UNDO.format(TIMER), 'click Send; run "true"')
    kinds = [(e.kind, e.data.get("effect", {}).get("state")) for e in run.events]
    assert kinds.index(("effect", "accepted")) < len(kinds) - 1 - kinds[::-1].index(("action", None))


@pytest.mark.parametrize(
    ("on_click", "on_load"),
    [
        ("setTimeout(() => m.remove(), 8000)", ""),
        ("post('save').then(() => setTimeout(hide, 8000))", ""),
        ("setTimeout(hide, 60000)", ""),
        ("m.role = 'status'; setTimeout(() => dismiss(), 6000)", ""),
        ("new Promise((_, reject) => setTimeout(() => reject('timeout'), 8000))", ""),
        ("fetch('/suggestions?wait=60', {priority: 'low'})", ""),
        ("", "setInterval(() => post('sync?status=500'), 50)"),
        ("", "(function ask() { fetch('/news?wait=60').then(ask) })()"),
        ("fetch('/chat/poll?wait=60')", ""),
        ("fetch('/socket.io/?transport=polling&wait=60')", ""),
        ("setInterval(() => fetch('/status?status=500'), 700)", ""),
        ("new EventSource('/feed?wait=60')", ""),
        ("navigator.sendBeacon('/seen?status=500&wait=60')", ""),
        ("fetch(otherSite + '/hit?wait=60', {method: 'POST', mode: 'no-cors'})", ""),
        ("fetch(otherSite + '/v2/collect?status=503', {method: 'POST'})", ""),
        ("post('analytics/event?status=503')", ""),
    ],
)
def test_toasts_polls_streams_and_analytics_hold_nothing_up(play, on_click, on_load):
    page = f"""<button onclick="say('Noted'); {on_click}">Note</button><button onclick="say('Next')">Go on</button>
        <script>const hide = () => say(""); {on_load}</script>"""
    run = play(page, "click Note; click Go on", sets={"session.effect_seconds": 0.01, "session.wait_seconds": 0})
    assert run.done, run.message


def test_a_message_that_only_says_busy_can_be_expected(play):
    page = """<button onclick="say('Saving…'); post('save?wait=2.5').then(() => say('Saved'))">Save</button>"""
    assert play(page, 'click Save; expect "Saving"; expect "Saved"').done


def test_a_toast_that_promises_more_keeps_its_timer_waited_for(play):
    page = """<p role=status id=toast></p><button onclick="order()">Order</button><script>const shop = {go: () => post('order')};
        function order() { toast.textContent = 'Your order is queued'; setTimeout(() => shop.go(), 2200) }</script>"""
    run = play(page, "click Order")
    assert (run.done, run.stored) == (True, ["order"])
