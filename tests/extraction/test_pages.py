"""`read table ... across Next`, against the kinds of pager that sites have."""

import pytest

from tandem_actions.pages.wording import Position, read_position

STEP = "read table Invoices across Next as rows"
SIZE = 3


def invoices(count):
    return [{"Number": f"INV-{number}", "Client": f"Client {number % 4}"} for number in range(1, count + 1)]


def table(rows, foot=""):
    body = "".join(f"<tr><td>{row['Number']}<td>{row['Client']}" for row in rows)
    return f"<h1>Invoices</h1><table width=500><tr><th>Number<th>Client{body}{foot}</table>"


def rows_on(page, count=8):
    return invoices(count)[(page - 1) * SIZE : page * SIZE]


def link(text, page, otherwise=""):
    return f' <a href="?page={page}">{text}</a> ' if 1 <= page <= 3 else otherwise


def numbers(page):
    return "".join(f" <span>{n}</span> " if n == page else link(n, n) for n in (1, 2, 3))


def bootstrap(page):
    def entry(text, to, mark=""):
        return f'<li class="page-item {mark}"><a href="?page={to}">{text}</a></li>'

    entries = [entry(n, n, "active" * (n == page)) for n in (1, 2, 3)]
    ends = entry("«", page - 1, "disabled" * (page == 1)), entry("»", page + 1, "disabled" * (page == 3))
    style = "<style>ul {display: flex; gap: 9px; list-style: none} .disabled a {pointer-events: none}</style>"
    return f"{style}<ul>{ends[0]}{''.join(entries)}{ends[1]}</ul>"


PAGERS = {
    "vanishes": lambda page: link("Previous", page - 1) + link("Next ›", page + 1),
    "becomes text": lambda page: link("Previous", page - 1, "Previous") + link("Next", page + 1, "<span>Next</span>"),
    "numbers alone": lambda page: f"<p>{numbers(page)} 8 invoices</p>",
    "disabled by class": bootstrap,
    "» is the last page": lambda page: link("«", 1) + numbers(page) + link("»", 3),
    "stays on the last": lambda page: link("Prev", max(page - 1, 1)) + link("Next", min(page + 1, 3)),
    "angle brackets": lambda page: link("⟪", 1) + link("⟨", page - 1) + link("⟩", page + 1) + link("⟫", 3),
    "has a jump": lambda page: link("Prev", page - 1) + link("Next 5 pages", 3) + link("Next", page + 1),
    "Chinese": lambda page: f"第 {page} 页 / 共 3 页 {link('上一页', page - 1)} {link('下一页', page + 1)}",
}


@pytest.mark.parametrize("pager", PAGERS)
def test_every_page_is_read_once_from_the_first_on(run, site, pager):
    url = site(lambda page: table(rows_on(page)) + PAGERS[pager](page))
    episode = run(url + "?page=2", STEP)
    assert episode.outputs == {"rows": invoices(8)}, episode.message


def scripted(draw="", turn="page += by; draw()", count=9, controls=None):
    controls = controls or "<button id=back onclick=go(-1)>Previous</button><button id=next onclick=go(1)>Next</button>"
    return f"""<h1>Invoices</h1><table width=500><thead><tr><th>Number<th>Client</thead><tbody id=rows></table>
    <div><span id=counter></span>{controls}</div><script>let page = 0, clicks = 0; const all = {invoices(count)};
    const show = (some) => rows.innerHTML = some.map((row) => `<tr><td>${{row.Number}}<td>${{row.Client}}`).join('');
    function draw() {{ show(all.slice(page * 3, page * 3 + 3)); {draw} }}
    function go(by) {{ clicks++; {turn} }} draw()</script>"""


DISABLE = "back.disabled = page == 0; next.disabled = page == 2;"
COUNT = "counter.textContent = `${page * 3 + 1}–${page * 3 + 3} of ${all.length}`;"
SCRIPTED = {
    "disabled": scripted(DISABLE),
    "slow, with the counter first": scripted(DISABLE + COUNT, f"page += by; {COUNT} setTimeout(draw, 350)"),
    "says Loading": scripted(DISABLE, "page += by; rows.innerHTML = '<td colspan=2>Loading…'; setTimeout(draw, 50)"),
    "never disabled": scripted(turn="page = Math.max(0, Math.min(page + by, 2)); draw()"),
    "ignores a click": scripted(DISABLE, "if (clicks != 2) { page += by; draw() }"),
    "wraps round": scripted("back.disabled = page == 0", "page = (page + by) % 3; draw()"),
    "ends with an empty page": scripted("back.disabled = page == 0; rows.innerHTML ||= '<td colspan=2>No data'"),
    "icons": scripted(
        DISABLE + COUNT,
        controls="<button id=back class=icon-chevron-left>&nbsp;</button>"
        "<button id=next class=icon-chevron-right onclick=go(1)>&nbsp;</button>",
    ),
    "in Russian": scripted(
        DISABLE,
        controls="<nav aria-label=pagination><button id=back>Назад</button>"
        "<button id=next onclick=go(1)>Далее</button></nav>",
    ),
    "in a column, with gaps": scripted(
        DISABLE,
        controls="<ul><li><button id=back>Previous</button><li><button>1</button><li><button>2</button>"
        "<li style='margin-top: 40px'><button id=next onclick=go(1)>Next</button></ul>",
    ),
    "Load more": scripted(
        "show(all.slice(0, page * 3 + 3)); if (page == 2) more.remove()",
        controls="<button id=more onclick=go(1)>Load more</button>",
    ),
}


@pytest.mark.parametrize("pager", SCRIPTED)
def test_a_script_turns_the_pages(run, pager):
    episode = run(SCRIPTED[pager], STEP)
    assert episode.outputs == {"rows": invoices(9)}, episode.message


@pytest.mark.parametrize(
    "step",
    [
        "read the Invoices table across Onwards as rows",
        'read table Invoices across css "a.on" as rows',
        "读取 表格 Invoices 通过 Onwards 翻页 为 rows",
    ],
)
def test_the_control_may_have_any_name(run, site, step):
    url = site(lambda page: table(rows_on(page)) + link("Onwards", page + 1).replace("<a", "<a class=on"))
    assert run(url, step).outputs == {"rows": invoices(8)}


def test_a_pager_and_a_total_in_the_table_are_no_rows_of_each_page(run, site):
    def render(page):
        pager = f"<tr><td>{link('Previous', page - 1, 'Previous')}<td>{link('Next', page + 1, 'Next')}"
        return table(rows_on(page), "<tr><td>Total<td>8" + pager)

    episode = run(site(render), "read table across all pages as rows")
    assert episode.outputs == {"rows": [*invoices(8), {"Number": "Total", "Client": "8"}]}, episode.message


def test_each_table_has_its_own_pager(run, site):
    other = "<h1>Clients</h1><table><tr><th>Name<tr><td>Ann<tr><td>Bob</table><a href='/clients?page=2'>Next</a>"
    url = site(lambda page: table(rows_on(page)) + f"<p>{link('Next', page + 1)}</p>" + other)
    assert run(url, STEP).outputs == {"rows": invoices(8)}


def test_one_page_needs_no_pager_and_a_wizard_is_none(run):
    wizard = "<p>Step 2 of 3 <button>Back</button> <button onclick='document.body.remove()'>Next</button>"
    assert run(table(invoices(2)) + wizard, "read table across all pages as rows").outputs == {"rows": invoices(2)}


def following(page):
    return link("Next", page + 1)


FAULTS = {
    "HTTP 500": lambda page: (500, "<a href=/>Home</a>") if page == 2 else table(rows_on(page)) + following(page),
    "no rows show": lambda page: "<h1>Sign in</h1><input>" if page == 2 else table(rows_on(page)) + following(page),
    '"INV-3" is on page 1 and on page 2': lambda page: table(invoices(9)[(page - 1) * 2 :][:SIZE]) + following(page),
    "it had 8 rows, and now has 9": lambda page: (
        table(rows_on(page)) + f"{page * 3 - 2}-{page * 3} of {7 + page} {following(page)}"
    ),
    '"page 1 of 3" was followed by "page 3 of 3"': lambda page: (
        table(rows_on(page)) + f"Page {page} of 3 {link('Next', 3)}"
    ),
    "no control was found": lambda page: table(rows_on(page)) + "Showing 1 to 3 of 8 entries",
    "brings no other rows": lambda page: table(rows_on(1)) + "Page 1 of 3 <button>Next</button>",
    "limit of 2,000 pages": lambda page: table(rows_on(page)) + f"Page {page} of 90,000 {following(page)}",
    "it says that it has 8 rows": lambda page: "<p>8 results</p>" + table(rows_on(page)),
    'the link "Onwards" leads to another page': lambda page: table(rows_on(page)) + link("Onwards", page + 1),
    'it says "1–3 of 8"': lambda page: table(rows_on(page)) + "Записи с 1 до 3 из 8",
    "page 2 has no pager": lambda page: (
        table(rows_on(page)) + f"<button disabled>Previous</button>{following(page)}" * (page == 1)
    ),
    "it has a page 3, but": lambda page: table(rows_on(page)) + (numbers(page) if page == 1 else ""),
    "no control leads back": lambda page: table(rows_on(2)) + f"Page 2 of 3 {following(2)}",
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_part_is_never_taken_for_the_whole(run, site, message):
    episode = run(site(FAULTS[message]), STEP, wait=0.1)
    assert not episode.done and not episode.outputs
    assert message.removeprefix("HTTP ") in episode.message


@pytest.mark.parametrize("start", ["?_next=k7", "?p=2"])
def test_an_address_may_show_that_a_later_page_is_open(run, site, start):
    url = site(lambda page: table(rows_on(2)) + f"<a href={start}8>Next page</a>")
    assert "a later page is open" in run(url + start, STEP, wait=0).message


def test_page_numbers_that_slide(run, site):
    def render(page):
        near = (n for n in (page - 1, page, page + 1) if 1 <= n <= 4)
        window = " ".join(f"<span>{n}</span>" if n == page else f"<a href=?page={n}>{n}</a>" for n in near)
        return table(rows_on(page, 12)) + f"<p><a href=#>…</a> {window}"

    assert run(site(render) + "?page=4", STEP).outputs == {"rows": invoices(12)}


def test_pages_that_draw_only_some_of_their_rows(run):
    html = """<h1>Invoices</h1><div role=grid><div role=row><div role=columnheader>Number</div></div>
    <div id=view onscroll=draw() style='height: 100px; overflow: auto'><div id=rows style='height: 400px; position: relative'>
    </div></div></div><button id=next onclick='setTimeout(turn, 30)'>Next page</button><script>let page = 0;
    function turn() { next.disabled = ++page == 2; view.scrollTop = 0; draw() }
    function draw() { const top = Math.floor(view.scrollTop / 20); rows.innerHTML = '';
      for (let n = Math.max(top - 1, 0); n < Math.min(top + 7, 20); n++) rows.innerHTML += `<div role=row
        style='position: absolute; height: 20px; top: ${n * 20}px'><div role=gridcell>INV-${page * 20 + n}</div></div>` }
    draw()</script>"""
    assert run(html, STEP, wait=2).outputs == {"rows": [{"Number": f"INV-{n}"} for n in range(60)]}


def test_a_column_without_a_title_keeps_its_name(run, site):
    def render(page):
        rows = "".join(f"<tr><td><a href=/{n}>Ann {n}</a><td>{n}" for n in range(4)[page * 3 - 3 : page * 3])
        return f"<table><tr><th><th>Age{rows}</table>" + link("Next", 2) * (page == 1)

    rows = run(site(render), "read table across Next as rows").outputs["rows"]
    assert rows == [{"column 1": f"Ann {n}", "Age": str(n)} for n in range(4)]


def test_the_footer_of_each_page_is_no_record(run, site):
    url = site(lambda page: table(rows_on(page), f"<tfoot><tr><th>Sum<th>{page}") + following(page))
    assert run(url, STEP).outputs == {"rows": invoices(8)}


def test_a_slip_in_the_controls_name_is_not_taken_for_one_page(run, site):
    episode = run(site(lambda page: table(rows_on(page)) + following(page)), STEP.replace("Next", "Nxet"), wait=0)
    assert 'Did you mean the link "Next"?' in episode.message


@pytest.mark.parametrize(
    ("text", "position"),
    [
        ("showing 11 to 20 of 1,057 entries", Position(first_row=11, last_row=20, rows=1057)),
        ("rows per page: 10 1-10 of 13", Position(first_row=1, last_row=10, rows=13)),
        ("显示第 1 至 10 项结果,共 57 项", Position(first_row=1, last_row=10, rows=57)),
        ("1 to 100 of 8,618 page 1 of 87", Position(1, 87, 1, 100, 8618)),
        ("2 / 5", Position(2, 5)),
        ("共 85 条 10 条/页", Position(rows=85)),
        ("1-50 of many", Position()),
        ("1-50 of 1,000+", Position()),
        ("2031-04-05 of 2031", Position()),
        ("items per page 25", Position()),
    ],
)
def test_what_a_counter_says(text, position):
    assert read_position(text, text, grows=False) == position
