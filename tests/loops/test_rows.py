"""`for each` over the rows and cards on the screen, judged by what the app has received."""

import pytest

NAMES = ["Acme", "Bolt", "Cask", "Dune", "Elm", "Fir", "Gale"]
ROWS = [(f"INV-{n}", name, "Paid" if n in (1, 4) else "Overdue") for n, name in enumerate(NAMES)]
OVERDUE = [0, 2, 3, 5, 6]
HEAD = 'for each row in Invoices where Status is "Overdue"'
LOOP = f"{HEAD}; click Remind in this row; end"


@pytest.mark.parametrize(
    "app",
    [
        {"then": "stay"},
        {"then": "vanish", "size": 3},
        {"then": "sink", "size": 3},
        {"then": "mark", "size": 3, "pager": "only next"},
    ],
    ids=str,
)
def test_each_row_has_one_turn(run, invoices, app):
    app = invoices(ROWS, **app)
    episode = run(app.url, LOOP)
    assert episode.done, episode.message
    assert app.reminded == OVERDUE and episode.outputs == {}
    assert episode.loops == ({"source": HEAD, "evidence": "all 5 done. The other 2 do not fit"},)


def test_the_body_may_leave_the_list_and_come_back_to_its_first_page(run, invoices):
    app = invoices(ROWS[:4], size=2, then="mark")
    episode = run(f"{app.url}?page=2", f"{HEAD}; click {{{{row.Invoice}}}} in this row; click Remind; end")
    assert episode.done, episode.message
    assert app.reminded == [0, 2, 3]


@pytest.mark.parametrize("head", ["for each row across Onward", 'for each row in Invoices across css "nav a"'])
def test_the_control_that_turns_the_page_can_be_named(run, invoices, head):
    app = invoices(ROWS, size=3, pager="only next")
    app.page = lambda query, page=app.page: page(query).replace(">Next<", ">Onward<")
    episode = run(app.url, f'{head} where Status is "Overdue"; click Remind in this row; end')
    assert episode.done, episode.message
    assert app.reminded == OVERDUE


def test_a_mistyped_pager_does_not_end_the_loop_on_the_first_page(run, invoices):
    app = invoices(ROWS, size=3, pager="only next")
    app.page = lambda query, page=app.page: page(query).replace(">Next<", ">Onward<")
    episode = run(app.url, "for each row across Onwart; click Remind in this row; end")
    assert not episode.done and '"Onward"' in episode.message and app.reminded == []


@pytest.mark.parametrize(
    ("yes", "no", "test", "clicked"),
    [
        ("True", "False", 'is not "✓"', ["b"]),
        ("✓", "", 'is not "Yes"', ["b"]),
        ("active: true", "active: false", "is checked", ["a"]),
        ("thumb up", "thumb down", 'is not "True"', []),
    ],
)
def test_yes_and_no_compare_in_any_spelling_or_not_at_all(on_page, yes, no, test, clicked):
    html = f"""<table><tr><th>Name<th>Active<th><tr><td>Ann<td>{yes}<td><button id=a>Pay</button>
    <tr><td>Bob<td>{no}<td><button id=b>Pay</button></table>"""
    episode, hit = on_page(html, f"for each row where Active {test}; click Pay in this row; end")
    assert (episode.done, hit) == (bool(clicked), clicked), episode.message


def test_a_body_that_does_not_come_back_stops_the_loop(run, invoices):
    episode = run(invoices(ROWS).url, f"{HEAD}; click the link in this row; end")
    assert "the list is not on the screen" in episode.message


def test_on_this_page_and_in_chinese(run, invoices):
    app = invoices(ROWS, size=3, then="vanish")
    steps = (
        "对于 Invoices 本页 的每一行，其中 Status 为 “Overdue”；读取 这一行的 Customer 为 who；点击 本行的 Remind；结束"
    )
    episode = run(app.url, steps)
    assert episode.done, episode.message
    assert (app.reminded, episode.outputs) == ([0, 2], {"who": "Cask"})


TWINS = [("INV", "Acme", "Overdue")] * 3 + [("INV", "Bolt", "Overdue")]


@pytest.mark.parametrize("app", [{"then": "mark"}, {"then": "vanish", "size": 2}], ids=str)
def test_twins_that_change_or_go(run, invoices, app):
    app = invoices(TWINS, **app)
    episode = run(app.url, LOOP)
    assert episode.done, episode.message
    assert sorted(app.reminded) == [0, 1, 2, 3]


@pytest.mark.parametrize("size", [100, 2])
def test_twins_that_cannot_be_told_apart_stop_the_loop(run, invoices, size):
    app = invoices(TWINS, size=size, then="sink")
    episode = run(app.url, LOOP)
    assert "nothing shows which of them has had its turn" in episode.message
    assert app.reminded == [0, 3]


def test_a_loop_stops_at_a_rejected_write_and_at_an_open_question(run, invoices):
    app = invoices(ROWS, rejects=[2])
    assert "rejected with HTTP 422" in run(app.url, LOOP).message and app.reminded == [0]
    app = invoices(ROWS, asks=True)
    assert "Send it?" in run(app.url, LOOP).message and app.reminded == []


def test_a_slip_in_where_is_named_before_any_action(run, invoices):
    app = invoices(ROWS)
    assert "Did you mean 'Status'" in run(app.url, LOOP.replace("Status", "Stats")).message
    assert "neither a number nor a date" in run(app.url, LOOP.replace('is "Overdue"', "> 5")).message
    assert app.reminded == []


def page(draw, data="['Ann', 'Bob', 'Bob', 'Cy']", script=""):
    """A list that the page draws itself. `done` lists the places, in the first data, of the rows that were acted on."""
    return f"""<h2>People</h2><div id=box></div><script>let rows = {data}.map((name, id) => ({{ name, id }}));
    window.done = []; const drop = (id) => {{ done.push(id); rows = rows.filter((row) => row.id != id); draw() }};
    function draw() {{ {draw} }}; {script}; draw()</script>"""


def test_twins_that_stay_are_told_by_their_elements(on_page, browser):
    draw = """box.innerHTML = '<table><tr><th>Name<th>' + rows.map((row) => `<tr><td>${row.name}<td><button
    onclick="done.push(${row.id}); this.closest('tbody').append(this.closest('tr'))">Ping</button>`).join('')"""
    episode, _ = on_page(page(draw), "for each row; click Ping in this row; end")
    assert episode.done and browser.evaluate("done") == [0, 1, 2, 3]


def test_cards_whose_buttons_show_under_the_pointer(on_page, browser):
    draw = """box.innerHTML = rows.map((row) => `<div class=card><h3>${row.name}</h3><p>Price: $${row.name.length}0</p>
    <button onclick="drop(${row.id})">Remove</button></div>`).join('')"""
    style = "<style>.card { height: 120px } .card:not(:hover) button { visibility: hidden }</style>"
    steps = "for each card in People where Price is more than 25; click Remove in this card; end"
    episode, _ = on_page(style + page(draw), steps)
    assert episode.done, episode.message
    assert sorted(browser.evaluate("done")) == [0, 1, 2]


def test_a_row_is_followed_while_it_is_edited(on_page, browser):
    draw = """box.innerHTML = '<table><tr><th>#<th>Name<th>' + rows.map((row, place) => `<tr><td>${place + 1}<td>
    ${row.name}<td><button onclick="edit(this.closest('tr'), ${row.id})">Edit</button>`).join('')"""
    script = """function edit(tr, id) { tr.cells[1].innerHTML = '<input aria-label=Name>';
        tr.cells[2].innerHTML = `<button onclick="save(this.closest('tr'), ${id})">Save</button>` }
    function save(tr, id) { rows.find((row) => row.id == id).name = tr.querySelector('input').value;
        rows.sort((a, b) => a.name.localeCompare(b.name)); draw() }"""
    steps = 'for each person in People; click Edit in this person; type "Z {{person.Name}}" into Name in this row'
    episode, _ = on_page(page(draw, "['Ann', 'Bob', 'Cy']", script), f"{steps}; click Save in this row; end")
    assert episode.done, episode.message
    assert browser.evaluate("rows.map((row) => row.name)") == ["Z Ann", "Z Bob", "Z Cy"]


def test_a_row_that_has_gone_is_not_taken_for_the_next(on_page, browser):
    draw = """box.innerHTML = '<table><tr><th>Name<th>' + rows.map((row) =>
    `<tr><td>${row.name}<td><button onclick="drop(${row.id})">Delete</button>`).join('')"""
    steps = "for each row; click Delete in this row; expect this row is gone; click Delete in this row; end"
    episode, _ = on_page(page(draw, "['Bob', 'Bob']"), steps)
    assert "this row is no longer on the screen" in episode.message and browser.evaluate("done") == [0]


def test_rows_that_leave_before_their_turn_are_named(on_page, browser):
    draw = """box.innerHTML = '<table><tr><th>Name<th>' + rows.map((row) =>
    `<tr><td>${row.name}<td><button onclick="rows = rows.filter((row) => row.id != 1); drop(${row.id})">Go</button>`).join('')"""
    episode, _ = on_page(page(draw, "['Ann', 'Bob', 'Cy']"), "for each row; click Go in this row; end")
    assert "1 left the list or changed before their turn: Bob" in episode.message
    assert browser.evaluate("done") == [0, 2]


def test_a_virtual_list(on_page, browser):
    html = """<style>[role=row] { height: 30px; width: 400px } span { display: inline-block; width: 120px }</style>
    <div role=table aria-label=Orders><div role=row><span role=columnheader>Order</span><span role=columnheader>Total</span>
    <span role=columnheader></span></div><div id=box style="height:300px;overflow:auto"><div id=room style="position:relative">
    </div></div></div><script>let orders = Array.from({ length: 40 }, (_, i) => i); window.done = [];
    const pay = (n) => { done.push(n); orders = orders.filter((other) => other != n); draw() };
    function draw() { const first = Math.floor(box.scrollTop / 30); room.style.height = orders.length * 30 + 'px';
        room.innerHTML = orders.slice(first, first + 11).map((n, i) => `<div role=row style="position:absolute;top:${(first + i) * 30}px"><span
        role=cell>Order ${n}</span><span role=cell>${n % 12}</span><span role=cell><button onclick="pay(${n})">Pay</button></span></div>`).join('') }
    box.onscroll = draw; draw()</script>"""
    episode, _ = on_page(html, "for each row in Orders where Total is 2; click Pay in this row; end", wait=2)
    assert episode.done, episode.message
    assert browser.evaluate("done") == [2, 14, 26, 38]


def test_ticks_are_not_left_behind_on_a_page_that_is_turned(run, invoices, browser):
    app = invoices(ROWS, size=4)
    app._form = lambda row, page: "<input type=checkbox>"
    assert "may be lost when the page is turned" in run(app.url, f"{HEAD}; check this row; end").message
    assert run(app.url, 'for each row on this page where Status is "Overdue"; check this row; end').done
    ticks = browser.evaluate("[...document.querySelectorAll('input')].map((box) => box.checked)")
    assert ticks == [True, False, True, True]


def test_a_table_that_failed_to_load_is_not_an_empty_one(on_page):
    html = "<table><tr><th>Name<th>Status<tr><td colspan=2>Failed to load</table>"
    episode, _ = on_page(html, "for each row; click Remind in this row; end")
    assert 'in place of rows, it says "Failed to load"' in episode.message
