"""A part is never the whole: regions that the browser sees only in part, and the steps that must not trust them."""

import pytest
from PIL import Image

from tandem_actions.screen.reading import value_of
from tandem_core.plan import Phrase
from tandem_core.screen import Screen

ROW = """const row = (n) => `<span>Order ${n}</span> <span class=status>${n % 100 == 4 ? 'Overdue' : 'Paid'}</span>
    <button id=cancel${n}>Cancel</button>${n % 100 == 3 ? `<button id=retry${n}>Retry</button>` : ''}`"""
AROUND = "<style>span { display: inline-block; width: 90px }</style><section aria-label=Summary><p>Total: 12</section>"


def virtual(draw, count=500, inner=""):
    """`draw` is the markup of the rows from `first` to `last`, and is given `rows(markup)` to write them."""
    return f"""{AROUND}<div id=box aria-label=Orders style="height:300px;overflow:auto">{inner}</div>
    <button id=export>Export</button><script>{ROW}; const count = {count};
    (box.onscroll = () => {{
        const first = Math.floor(box.scrollTop / 30), last = Math.min(count, first + 12);
        const rows = (markup) => Array.from({{ length: last - first }}, (_, i) => markup(first + i)).join('');
        box.innerHTML = `{draw}`;
    }})()</script>"""


PLACED = """<div style="height:${count * 30}px;position:relative">${rows((i) =>
    `<div style="position:absolute;height:30px;top:${i * 30}px">${row(i + 1)}</div>`)}</div>"""
PADDED = """<div style="height:100%"><div style="padding:${first * 30}px 0 ${(count - last) * 30}px">${rows((i) =>
    `<div style="height:30px">${row(i + 1)}</div>`)}</div></div>"""
SPACED = """<table style="border-spacing:0"><tr><td style="height:${first * 30}px;padding:0">${rows((i) =>
    `<tr style="height:30px"><td>${row(i + 1)}`)}<tr><td style="height:${(count - last) * 30}px;padding:0"></table>"""
WIDE = """<div style="width:400px;overflow:auto" onscroll=""><div role=grid aria-label=Stock style="width:3000px">
    <style>[role=row] * { display: inline-block; width: 150px }</style>
    <div role=row><b role=columnheader>Part</b><b role=columnheader>Jan</b><b role=columnheader>Feb</b></div>
    <div role=row><i role=gridcell>Bolt</i><i role=gridcell>1</i><i role=gridcell>2</i></div>
    <div role=row><i role=gridcell>Nut</i><i role=gridcell>3</i><i role=gridcell>4</i></div></div></div>"""
POSTS = "".join(f"<div style='height:40px'>Post {number}</div>" for number in range(40))
FEED = f"<h1>Feed</h1><div id=feed>{POSTS}</div>"
PANEL = f"<div id=feed style='height:300px;overflow:auto'>{POSTS}</div>"
CANVAS = "<canvas id=c width=600 height=300></canvas><script>const pen = c.getContext('2d');"


def marks(runner):
    return [node.kind or node.role for node in runner.executor.observe().nodes if "incomplete" in node.states]


PARTIAL = {
    "placed rows": (virtual(PLACED), "below"),
    "padding": (virtual(PADDED), "below"),
    "spacer rows": (virtual(SPACED), "below"),
    "one row short": (virtual(PLACED, count=13), "below"),
    "columns": (WIDE, "right"),
    "row count": ("<table aria-rowcount=90><tr><th>A<tr><td>1<tr><td>2</table>", "below"),
    "set size": ("<ul><li aria-setsize=9 aria-posinset=4>A<li aria-setsize=9 aria-posinset=5>B</ul>", "above below"),
    "sentinel": (f"{FEED}<p id=s>加载中</p><script>new IntersectionObserver(() => {{}}).observe(s)</script>", "below"),
    "listener": (f"{POSTS}<script>onscroll = () => scrollY + innerHeight > document.body.scrollHeight - 9", "below"),
    "throttled": (
        f"""{PANEL}<script>const later = (work) => () => setTimeout(work, 50);
        feed.onscroll = later(() => feed.scrollTop + feed.clientHeight >= feed.scrollHeight)""",
        "below",
    ),
    "history": (f"{PANEL}<script>feed.scrollTop = 9999; feed.onscroll = () => feed.scrollTop === 0", "above"),
    "drawn text": (f"{CANVAS} pen.fillText('支付失败', 9, 40)", "canvas"),
    "embedded PDF": ("<embed src=report.pdf type=application/pdf width=400 height=300>", "document"),
}
WHOLE = {
    "short virtual list": virtual(PLACED, count=12),
    "counted table": "<table aria-rowcount=3><tr><th>A<tr><td>1<tr><td>2</table>",
    "sticky header": f"{FEED}<script>onscroll = () => document.body.classList.toggle('stuck', scrollY > 50)",
    "progress bar": f"{FEED}<script>onscroll = () => feed.style.opacity = scrollY / document.body.scrollHeight",
    "space for the look": f"{FEED}<div style='height:3000px'></div><p>End</p><script>onscroll = () => scrollY",
    "tall box": "<div style='height:200px;overflow:auto' onscroll=''><div style='height:2000px'><p>A<p>B</div></div>",
    "items that fade in": f"""{FEED}<script>const watcher = new IntersectionObserver(() => {{}});
        [...feed.children].forEach((post) => watcher.observe(post))""",
    "clipped text": f"<div style='height:100px;overflow:hidden'>{POSTS}</div>",
    "shapes": f"{CANVAS} pen.fillRect(9, 9, 50, 50)",
    "initials": "<canvas id=c width=32 height=32></canvas><script>c.getContext('2d').fillText('AL', 4, 20)",
}


@pytest.mark.parametrize("name", PARTIAL)
def test_a_region_that_holds_more_is_marked(on_page, runner, name):
    html, mark = PARTIAL[name]
    on_page(html + "</script>", "expect no dialog", wait=2)
    assert marks(runner) == [mark]


@pytest.mark.parametrize("name", ["columns", "row count", "set size", "drawn text", "embedded PDF"])
def test_a_region_whose_rest_scrolling_does_not_bring_rules_nothing_out(on_page, name):
    episode, _ = on_page(PARTIAL[name][0] + "</script>", 'expect no "Zebra"', wait=2)
    assert "so this cannot be told" in episode.message


@pytest.mark.parametrize("name", WHOLE)
def test_an_ordinary_page_is_whole(on_page, runner, name):
    episode, _ = on_page(WHOLE[name] + "</script>", 'expect no "Zebra"', wait=2)
    assert marks(runner) == []
    assert episode.done, episode.message


@pytest.mark.parametrize(
    "steps",
    [
        "read Orders as text",
        'expect Orders does not have "Zebra"',
        "expect no Refund button",
        "click the last Cancel button",
        "click Retry",
        "click Cancel in the row of Overdue",
        "scroll down in Orders; click the first Cancel button",
    ],
)
def test_what_the_missing_rows_could_change_is_refused(on_page, steps):
    episode, clicked = on_page(virtual(PLACED, count=30_000), steps)
    assert (episode.status, clicked) == ("failed", [])
    assert 'only a part of the list "Orders" is on the page' in episode.message
    assert "more than 20,000 rows. Filter it, or raise executor.max_rows" in episode.message


@pytest.mark.parametrize("rows", [PLACED, SPACED], ids=["boxes", "table"])
def test_what_they_cannot_change_works(on_page, rows):
    steps = """click the first Cancel button; click Cancel in the row of Order 5; click Retry in the row of Order 3
    click the last Export button; read Total as total; expect no dialog; expect no "Overdue" in Summary
    expect no Retry button in the row of Order 5"""
    episode, clicked = on_page(virtual(rows), steps)
    assert episode.done, episode.message
    assert (clicked, episode.outputs) == (["cancel1", "cancel5", "retry3", "export"], {"total": "12"})


def test_a_grid_that_lacks_columns_gives_cells_and_no_rows(on_page):
    episode, _ = on_page(WIDE, "read Feb in the last row as feb; read table Stock as rows")
    assert "Step 2" in episode.message
    assert 'the grid "Stock" is on the page, with more to the right' in episode.message
    assert "cannot be told" in on_page(WIDE, "read Bolt as bolt")[0].message


@pytest.mark.parametrize(
    ("button", "whole"),
    [
        ("<button>Load more</button>", False),
        ("<a href=#>加载更多</a>", False),
        ("<button disabled>Load more</button>", True),
        ("<button>Show more details</button>", True),
    ],
)
def test_a_list_that_offers_to_load_more_is_not_whole(on_page, button, whole):
    rows = "".join(f"<tr><td>Order {n}<td>Paid" for n in range(8))
    html = f"<table aria-label=Orders width=400><tr><th>Order<th>Status{rows}</table>{button}"
    assert on_page(html, "read table Orders as rows")[0].done == whole
    assert on_page(html, "read Status in the row of Order 3 as status")[0].outputs == {"status": "Paid"}


@pytest.mark.parametrize(
    ("html", "whole"),
    [
        ("<table><tr><th>Build<th>Result<tr><td>7<td>Green</table><button>Load older builds</button>", False),
        ("<div><p>Lamp<p>Desk</div><button>↓ Load more</button>", False),
        ("<p>台灯<p>书桌<p>已显示 2 条，共 30 条</p><button>查看更多</button>", False),
        ("<ul><li>Lamp<li>Desk</ul><button>Show more</button>", False),
        ("<div><p>A story begins.<p>It goes on.</div><button>Show more</button>", True),
        ("<ul><li>Lamp<li>Desk</ul><a href=/shop>View more</a>", True),
    ],
)
def test_a_short_list_may_have_more_too(on_page, html, whole):
    episode, clicked = on_page(f"<button id=a>Save</button>{html}", 'click Save; expect no "Zebra"', wait=0.5)
    assert (episode.done, clicked) == (whole, ["a"]), episode.message


def members(count):
    people = ["Eve Hart", "Bob Ray", "张伟", "Atlas", "Dan Reed"]
    rows = "".join(
        f"<tr><td><a href=#{n} id=open{n}>{name}</a><td>m{n}@x.org<td><button id=ban{n}>Ban</button>"
        for n, name in enumerate(people)
    )
    return f"<table aria-rowcount={count}><tr><th>Name<th>Email<th>{rows}</table>"


@pytest.mark.parametrize("name", ["Bob Ray", "张伟", "Atlas"])
def test_a_row_that_is_not_drawn_may_be_a_namesake(on_page, name):
    episode, clicked = on_page(members(300), f"try click Ban in the row of {name}", wait=0)
    assert (episode.done, clicked) == (False, [])
    assert f'another item may be called "{name}" too. Filter the list' in episode.message


def test_no_namesake_matters_to_an_address_a_count_a_link_or_a_whole_list(on_page):
    steps = "click Ban in the row of m3@x.org; click Ban in the first row of Bob Ray; click Dan Reed"
    assert on_page(members(300), steps)[1] == ["ban3", "ban1", "open4"]
    assert on_page(members(6), "click Ban in the row of Bob Ray")[1] == ["ban1"]


def test_a_try_does_not_pass_over_a_row_that_is_not_drawn(on_page):
    rows = "".join(f"<tr><td>Order {n}<td><button>Cancel</button>" for n in range(8))
    html = f"<table aria-label=Orders aria-rowcount=500><tr><th>Order<th>{rows}</table>"
    assert 'only a part of the table "Orders"' in on_page(html, "try click Cancel in the row of Order 400")[0].message
    assert on_page(html, "try click Accept cookies")[0].done


def test_a_toolbar_beside_an_endless_lists_items_is_none_of_them(on_page, runner):
    cards = "".join(f"<div style='height:60px'><p>Post {n}</p><button>Like</button></div>" for n in range(30))
    html = f"""<main><div><button id=new>New post</button><button>Sort</button></div>{cards}</main>
        <script>onscroll = () => scrollY + innerHeight > document.body.scrollHeight - 9</script>"""
    assert on_page(html, "click New post")[1] == ["new"]
    assert marks(runner) == ["below"]  # It was not scrolled to its end.


def test_a_pdf_in_a_tab_rules_nothing_out(on_page, serve, tmp_path):
    Image.new("RGB", (60, 60)).save(tmp_path / "report.pdf")
    episode, _ = on_page("", f'open "{serve(tmp_path)}report.pdf"; expect no "Water"', wait=3)
    assert 'the text of the document "report.pdf" cannot be read' in episode.message


@pytest.mark.parametrize(
    "html",
    [
        "<table><tr><th>Plan<td>Team<th>Seats<td>12<th>Renewal<td>March</table>",
        "<table><tr><td>Plan:<td>Team<td>Seats:<td>12<td>Renewal:<td>March</table>",
        "<table><tr><td>Plan<td>Team<td>Seats<td>12<td>Renewal<td>March</table>",
        "<p>Plan: Team<p>Seats: 12 Renewal: March",
    ],
)
def test_a_value_ends_at_the_next_label(on_page, html):
    episode, _ = on_page(html, "read Plan as plan; read Seats as seats")
    assert episode.outputs == {"plan": "Team", "seats": "12"}, episode.message


@pytest.mark.parametrize("colon", ["", ":"])
def test_a_value_ends_at_the_next_bold_label(on_page, runner, colon):
    on_page(f"<p><b>Plan{colon}</b> Team <b>Seats{colon}</b> 12 <b>Renewal{colon}</b> March</p>", 'expect "Team"')
    view = runner.executor.observe()
    screen = Screen(view, view.nodes, ())
    values = [value_of(view.nodes[0], Phrase.literal(label), screen) for label in ("Plan", "Seats", "Renewal")]
    assert values == ["Team", "12", "March"]


def test_a_header_above_a_scrolling_body_is_one_table(on_page):
    html = """<h1>Invoices</h1><div style="overflow:hidden"><table width=400><tr><th>Invoice<th>Amount</table></div>
    <div style="max-height:40px;overflow-y:scroll"><table width=400>
    <tr><td>INV-1<td>50<tr><td>INV-2<td><button id=pay>87</button></table></div>"""
    episode, clicked = on_page(html, "read table Invoices as rows; click 87 in the Invoices table")
    rows = [{"Invoice": "INV-1", "Amount": "50"}, {"Invoice": "INV-2", "Amount": "87"}]
    assert (episode.outputs, clicked) == ({"rows": rows}, ["pay"]), episode.message


def test_a_header_above_plain_boxes_is_no_empty_table(on_page):
    html = "<table><tr><th>Name<th>City</table><div><div>Ann</div><div>Rome</div></div>"
    assert "only its header is a table" in on_page(html, "read table as rows")[0].message


def test_a_grid_is_read_as_it_is_drawn_with_pinned_columns_and_sorted_rows(on_page):
    html = """<style>[role=row], [role=grid] > div { position: absolute; width: 99px; height: 30px }</style>
    <div role=grid style="height:99px"><div><div role=row><b role=columnheader>Part</b></div>
    <div role=row style="top:60px"><i role=gridcell>Nut</i></div><div role=row style="top:30px"><i role=gridcell>Bolt</i></div></div>
    <div style="left:200px"><div role=row><b role=columnheader>Count</b></div>
    <div role=row style="top:60px"><i role=gridcell>2</i></div><div role=row style="top:30px"><i role=gridcell>1</i></div></div></div>"""
    episode, _ = on_page(html, "read table as rows")
    assert episode.outputs == {"rows": [{"Part": "Bolt", "Count": "1"}, {"Part": "Nut", "Count": "2"}]}
