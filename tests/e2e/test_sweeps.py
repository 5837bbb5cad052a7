"""Lists that are had whole by scrolling through them, and lists that cannot be. Real libraries are in tests/widgets."""

import pytest
from attrs import evolve

DATA = """const people = { 3: 'Ann Lee', 40: 'Bob Ray', 55: 'Ann Lee' };
    let orders = Array.from({ length: 60 }, (_, i) => i);
    const cells = (n) => [`Order ${n}`, people[n] ?? `Firm ${'abcdefgh'[n % 8]}${'abcdefgh'[n >> 3]}`];
    const row = (n) => `${cells(n).map((text) => `<span role=cell>${text}</span>`).join('')}
        <span role=cell><button id=pay${n}>Pay</button></span>`"""
STYLE = "<style>[role=row] { height: 30px; width: 400px } span { display: inline-block; width: 120px; height: 20px }</style>"
HEADER = "<div role=row><span role=columnheader>Order</span><span role=columnheader>Name</span><span role=columnheader>"


def grid(script="", draw="row(n)"):
    """A virtual table that draws only the rows in view, and anew at each scroll."""
    return f"""{STYLE}<div role=table aria-label=Orders>{HEADER}</span></div>
    <div id=box style="height:300px;overflow:auto"><div id=room style="position:relative"></div></div></div>
    <script>{DATA}; let hook = () => {{}};
    function draw() {{
        const first = Math.floor(box.scrollTop / 30);
        room.style.height = orders.length * 30 + 'px';
        room.innerHTML = orders.slice(first, first + 11).map((n, i) =>
            `<div role=row style="position:absolute;top:${{(first + i) * 30}}px">${{{draw}}}</div>`).join('');
    }}
    box.onscroll = () => {{ hook(); draw() }}; {script}; draw()</script>"""


def feed(more):
    """An endless list that keeps its rows. `more` gives the numbers of the next ones, after `count` of them."""
    return f"""<div id=feed></div><p id=end>…</p><script>let count = 0;
    const post = (n) => `<div style="height:50px"><b>Post ${{n}}</b> <button id=like${{n}}>Like</button></div>`;
    const range = (from) => Array.from({{ length: 25 }}, (_, i) => from + i);
    function load() {{ const next = {more}; count += next.length; feed.insertAdjacentHTML('beforeend', next.map(post).join('')) }}
    load(); new IntersectionObserver(([seen]) => seen.isIntersecting && setTimeout(load, 40)).observe(end)</script>"""


def expected_rows(count=60):
    return [f"Order {number}" for number in range(count)]


@pytest.fixture
def limit(runner, on_page, monkeypatch):
    def set_options(**options):
        on_page("", "expect no dialog")
        window = runner.executor._window
        monkeypatch.setattr(window, "options", evolve(window.options, **options))

    return set_options


def test_a_table_is_read_from_its_top_and_left_where_it_was(on_page, runner):
    episode, _ = on_page(grid(), "scroll down in Orders; read table Orders as rows")
    assert [row["Order"] for row in episode.outputs["rows"]] == expected_rows()
    assert episode.outputs["rows"][40] == {"Order": "Order 40", "Name": "Bob Ray", "Actions": "Pay"}
    assert runner.executor.evaluate("box.scrollTop") == 240


def test_a_row_is_found_wherever_it_lies(on_page):
    steps = """click Pay in the row of Bob Ray; click the first Pay button; click Pay in the last row
    read Name in the row of Order 40 as name; try click Order 20; expect no "Order 60"; expect "Order 59" """
    episode, clicked = on_page(grid(), steps)
    assert (episode.outputs, clicked) == ({"name": "Bob Ray"}, ["pay40", "pay0", "pay59", "room"]), episode.message


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ("click Pay in the row of Ann Lee", "2 targets fit"),
        ("read Order in the row of Ann Lee as order", "2 targets fit"),
        ('expect no "Bob Ray"', '"Bob Ray" is on the screen'),
        ("click Pay in the row of Order 400", "nothing fits"),
    ],
)
def test_the_rows_that_are_not_drawn_count(on_page, steps, message):
    episode, clicked = on_page(grid(), steps)
    assert (episode.done, clicked) == (False, [])
    assert message in episode.message


def test_rows_that_say_the_same_are_all_read(on_page):
    html = grid(draw="row(n).replace(/Order [0-9]+|Firm ..|... (Lee|Ray)/g, 'x')")
    episode, clicked = on_page(html, "read table as rows; click the last Pay button")
    assert (len(episode.outputs["rows"]), clicked) == (60, ["pay59"])


def test_rows_that_load_late_are_waited_for(on_page):
    script = """let loaded = 25; hook = () => box.scrollTop / 30 + 11 > loaded &&
        setTimeout(() => { loaded = Math.max(loaded, box.scrollTop / 30 + 12); draw() }, 150)"""
    html = grid(script, draw="n < loaded ? row(n) : `<span role=cell>Order ${n}</span><span role=cell></span>`")
    rows = on_page(html, "read table as rows")[0].outputs["rows"]
    assert [row["Actions"] for row in rows] == ["Pay"] * 60


@pytest.mark.parametrize(
    ("html", "reason"),
    [
        (grid("hook = () => box.scrollTop > 500 && orders.reverse()"), "its rows changed while it was scrolled"),
        (grid("hook = () => box.scrollTop > 900 && orders[0] === 0 && orders.shift()"), "its rows changed"),
        (grid(draw="n < 45 ? row(n) : '<span role=cell>Loading…</span>'"), "some of its rows did not load"),
        (feed("count < 75 ? range(Math.max(count - 1, 0)) : []"), "its rows repeat"),
    ],
    ids=["sorted anew", "one removed", "never loaded", "repeated"],
)
def test_a_list_that_is_not_certain_is_refused(on_page, html, reason):
    episode, _ = on_page(html, 'expect no "Zebra"')
    assert not episode.done
    assert reason in episode.message


def test_an_endless_list_is_loaded_to_its_end(on_page):
    episode, clicked = on_page(
        feed("count < 75 ? range(count) : (end.hidden = true, [])"), "click the last Like button"
    )
    assert clicked == ["like74"], episode.message


def test_a_list_without_an_end_is_searched_and_never_whole(on_page, limit):
    limit(max_loads=4)
    episode, clicked = on_page(feed("range(count)"), 'click Like in the row of Post 60; expect no "Zebra"')
    assert clicked == ["like60"]
    assert "Step 2" in episode.message
    assert "it may have no end: it loaded more rows over 4 times. Raise executor.max_loads" in episode.message


def test_a_chat_is_read_back_to_its_first_message(on_page):
    html = """<div id=log style="height:200px;overflow:auto"></div><script>let first = 60;
    function load() {
        const height = log.scrollHeight;
        for (let n = 0; n < 20 && first; n++) log.insertAdjacentHTML('afterbegin', `<p>Message ${--first}</p>`);
        log.scrollTop += log.scrollHeight - height;
    }
    load(); log.onscroll = () => log.scrollTop === 0 && setTimeout(load, 30)</script>"""
    assert '"Message 0" is on the screen' in on_page(html, 'expect no "Message 0"')[0].message


def test_a_row_is_still_found_in_a_table_that_is_too_long_to_read(on_page, limit):
    limit(max_rows=35)
    episode, clicked = on_page(grid(), "click Pay in the row of Order 25; read table as rows")
    assert clicked == ["pay25"], episode.message
    assert "it has more than 35 rows. Filter it, or raise executor.max_rows" in episode.message


def test_a_button_that_shows_on_hover_is_found_in_a_far_row(on_page):
    html = "<style>[role=row]:not(:hover) button { display: none }</style>" + grid()
    episode, clicked = on_page(html, "click Pay in the row of Bob Ray", wait=2)
    assert clicked == ["pay40"], episode.message


def test_a_plain_table_past_the_node_limit_is_read_whole(on_page, limit):
    rows = "".join(f"<tr><td>Order {n}<td>a<td>b<td>c<td>d<td><button id=pay{n}>Pay</button>" for n in range(5000))
    html = f"<table><tr><th>Order<th>A<th>B<th>C<th>D<th>Pay{rows}</table>"
    episode, _ = on_page(html, "read table as rows")
    assert [row["Order"] for row in episode.outputs["rows"]] == expected_rows(5000)
    limit(max_rows=4000)
    episode, clicked = on_page(html, "click the last Pay button")
    assert clicked == []
    assert "raise executor.max_rows" in episode.message


def test_column_names_leave_out_icons_marks_and_filters(on_page):
    icon = "style='display:inline-block;width:14px;height:14px'"
    html = f"""<table><thead><tr><th rowspan=2><input type=checkbox aria-label="Select all"><th rowspan=2>
    <a href=#s title="Toggle sorting" {icon}></a><div><a href=#n>Number</a></div><th colspan=2>2030<th colspan=2>2031
    <th rowspan=2><tr><th>Net ▲<th>Tax<th>Net<th>Fee
    <tr><td><td><input aria-label=Filter><td><td><td><td><td></thead>
    <tr><td><input type=checkbox><td>A-1<td>1<td>2<td>3<td>4<td></table>"""
    row = {"Selected": "unchecked", "Number": "A-1", "2030 Net": "1", "Tax": "2", "2031 Net": "3", "Fee": "4"}
    assert on_page(html, "read table as rows")[0].outputs == {"rows": [row]}
