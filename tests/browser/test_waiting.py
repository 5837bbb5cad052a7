"""An action returns when its effects can be seen, and the view says when more may come."""

import threading

import pytest

from tandem_core.protocol import WaitAction

EFFECTS = {
    "timer": "setTimeout(done, 300)",
    "chained timers": "sleep(50).then(() => sleep(50)).then(() => sleep(50)).then(done)",
    "frames": "requestAnimationFrame(() => requestAnimationFrame(done))",
    "fetch": "fetch(slow).then((r) => r.text()).then(() => fetch(slow)).then(() => setTimeout(done, 50))",
    "xhr": "const x = new XMLHttpRequest; x.onload = () => setTimeout(done, 50); x.open('GET', slow); x.send()",
    "message": "const c = new MessageChannel; c.port1.onmessage = () => setTimeout(done, 50); c.port2.postMessage(0)",
    "animation": "o.animate({opacity: [1, 0.5]}, 200).onfinish = done",
    "transition": "o.ontransitionend = done; o.style.marginLeft = '99px'",
    "scripted animation": "let n = 0; const t = setInterval(() => ++n < 9 ? o.style.width = n + 'em' : (clearInterval(t), done()), 13)",
    "dialog close": "d.onclose = done; d.show(); d.close()",
    "hash": "onhashchange = done; location.hash = 'next'",
    "script": "document.head.append(Object.assign(document.createElement('script'), {src: code}))",
    "module": "import(code)",
    "file reader": "const r = new FileReader; r.onload = done; r.readAsText(new Blob(['x']))",
}


@pytest.mark.parametrize("effect", EFFECTS)
def test_a_click_returns_after_what_it_set_off(page, site, effect):
    slow, code = site.add("", delay=0.15), site.add("done()", delay=0.15, Content_Type="text/javascript")
    page.open(f"""<button onclick="go()">Go</button><p id=o style="transition:margin .2s">Before</p><dialog id=d></dialog>
        <script>const slow = "{slow}", code = "{code}", done = () => o.textContent = "After";
        const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms)); function go() {{ {EFFECTS[effect]} }}</script>""")
    page.click("Go")
    assert page.names == ["Go", "After"]


@pytest.mark.parametrize(
    "way",
    [
        "<a href={0}>Next</a>",
        "<form action={0} method=post><button>Next</button></form>",
        "<button onclick='setTimeout(() => location = `{0}`, 50)'>Next</button>",
    ],
)
def test_a_click_returns_on_the_next_page(page, site, way):
    last = site.add("<h1>Last</h1>", delay=0.1, other_site=True)
    page.open(way.format(site.add(f"Wait<script>location.replace('{last}')</script>", delay=0.2)))
    page.click("Next")
    assert (page.names, page.view.url) == (["Last"], last)


@pytest.mark.parametrize("work", ["wanted = true", "setTimeout(() => wanted = true, 100)"])
def test_work_that_rides_on_a_message_of_a_clock_s_is_the_action_s(page, work):
    page.open(
        f"<button onclick='{work}'>Go</button>"
        + """<script>let wanted; const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => wanted ? setTimeout(() => document.body.append("After"), 200) : port2.postMessage(0);
        const clock = setInterval(() => (clearInterval(clock), port2.postMessage(0), document.body.append("Warm ")), 150)</script>"""
    )
    page.wait_for("Warm")
    page.click("Go")
    assert page.names == ["Go", "Warm After"]


def test_a_slow_request_keeps_the_view_busy_until_it_is_answered(page, site):
    gate = threading.Event()
    page.open(f"<button onclick='fetch(`{site.add('', gate=gate)}`).then(() => this.after(`Error`))'>Save</button>")
    assert not page.view.busy
    page.click("Save")
    assert page.view.busy
    gate.set()
    page.wait(lambda view: not view.busy)
    assert "Error" in page.names


@pytest.mark.parametrize(
    "reading",
    ["await body.getReader().read()", "for await (const _ of body);", "await body.pipeTo(new WritableStream)"],
)
def test_an_answer_that_is_read_as_a_stream_is_waited_for(page, reading):
    page.open(f"""<button onclick="go()">Save</button><script>let source;
        const body = new ReadableStream({{start: (controller) => source = controller}});
        async function go() {{ {reading}; document.body.append("Error") }}</script>""")
    page.click("Save")
    assert page.view.busy
    page.evaluate("source.close()")
    page.wait(lambda view: not view.busy)
    assert "Error" in page.names


def test_a_save_in_many_requests_to_one_address_is_not_taken_for_a_poll(page, site):
    page.open(f"""<button onclick="go()">Save</button><script>async function go() {{
        for (let part = 0; part < 8; part++) await fetch("{site.add("", delay=0.1)}");
        document.body.append("Error") }}</script>""")
    page.click("Save")
    page.wait(lambda view: not view.busy)
    assert "Error" in page.names


def test_a_long_timer_keeps_the_view_busy_until_it_is_cleared(page):
    page.open(
        "<button onclick='t = setTimeout(() => {}, 4900)'>Set</button><button onclick='clearTimeout(t)'>Clear</button>"
    )
    page.click("Set")
    assert page.view.busy
    page.click("Clear")
    assert not page.view.busy


@pytest.mark.parametrize("parent", ["document.body", "host.attachShadow({mode: 'open'})"])
def test_a_message_that_is_about_to_fade_in_keeps_the_view_busy(page, parent):
    page.open("<div id=host></div>")
    page.evaluate(f"""() => {{ const toast = {parent}.appendChild(document.createElement("p")); toast.append("Error");
        window.fade = toast.animate({{opacity: [0, 1]}}, {{delay: 4000, duration: 200, fill: "both"}}) }}""")
    view = page.view
    assert view.busy or view.nodes
    page.evaluate("fade.finish()")
    assert (page.names, page.view.busy) == (["Error"], False)


def test_clocks_polls_and_endless_animations_are_not_busy(page, site):
    page.open(f"""<p id=o>0</p><script>let rounds = 0; const poll = "{site.add("")}";
        setInterval(() => fetch(poll), 30); setTimeout(() => {{}}, 60000);
        (function tick() {{ setTimeout(tick, 40) }})(); (function draw() {{ requestAnimationFrame(draw) }})();
        (async () => {{ for (;;) {{ await (await fetch(poll)).text(); await new Promise((r) => setTimeout(r, 20));
                                   if (++rounds === 8) o.textContent = "Warm" }} }})();
        o.animate({{rotate: ["0deg", "9deg"]}}, {{duration: 99, iterations: Infinity}})</script>""")
    page.wait_for("Warm")
    assert not any(page.view.busy for _ in range(30))


def test_a_wait_ends_with_a_change(page):
    page.open("<p id=o>Before</p><input id=i aria-label=Field>")
    page.evaluate("o.textContent = 'Already'")
    page.executor.execute(WaitAction(3000))
    assert page.names[0] == "Already"
    page.evaluate("t = setInterval(() => { i.value = 'No mutation'; clearInterval(t) }, 200)")
    page.executor.execute(WaitAction(3000))
    assert page.node("Field").value == "No mutation"
    nodes = page.view.nodes
    page.executor.execute(WaitAction(0.05))
    assert page.view.nodes is nodes


def test_tracked_built_ins_behave_as_before(page, site):
    page.open("")
    assert page.evaluate(f"""async () => [
        await new Promise((resolve) => setTimeout((a, b) => resolve(a + b), 1, 2, 3)),
        await new Promise((resolve) => {{ window.resolve = resolve; setTimeout("resolve('text')") }}),
        await fetch("{site.add("", other_site=True)}").catch((error) => error.name),
        setTimeout.name, new MessageChannel() instanceof MessageChannel]""") == [
        5,
        "text",
        "TypeError",
        "setTimeout",
        True,
    ]


def test_a_shared_worker_is_not_a_load_that_never_ends(page, site):
    worker = site.add("onconnect = ({ports}) => ports[0].postMessage('Up')", Content_Type="text/javascript")
    page.open(f"<script>new SharedWorker('{worker}').port.onmessage = ({{data}}) => document.write(data)</script>")
    page.wait_for("Up")
    assert not page.view.busy
