"""A name is the whole name, and a guess changes nothing. On real pages; `None` means that nothing may be clicked."""

import json
from pathlib import Path

import pytest

from tandem_core import config
from tandem_core.decision import Ranking
from tandem_core.errors import UsageError
from tandem_core.pipeline import build
from tandem_core.plan import Plan
from tandem_core.runner import Runner
from tandem_core.task import Start, Task
from tandem_core.testing import ScriptedPlanner
from tandem_steps.parser import parse


def table(headers, *rows):
    """Cells are parted by bars. The Delete button of the first row is r0."""
    head = "<tr>" + "".join(f"<th>{text}" for text in headers.split("|")) + "<th>" if headers else ""
    cells = ["".join(f"<td>{text}" for text in row.split("|")) for row in rows]
    body = "".join(f"<tr>{row}<td><button id=r{place}>Delete</button>" for place, row in enumerate(cells))
    return f"<table>{head}{body}</table>"


def items(*texts):
    return "<ul>" + "".join(f"<li>{text} <button id=r{i}>Delete</button>" for i, text in enumerate(texts)) + "</ul>"


def cards(*contents):
    boxes = [f"<div style='width:250px'>{text}<button id=r{i}>Delete</button></div>" for i, text in enumerate(contents)]
    return f"<div style='display:flex'>{''.join(boxes)}</div>"


def drawn(*rows):
    """A table made of plain boxes."""
    cells = ["".join(f"<div style='width:99px'>{text}</div>" for text in row.split("|")) for row in rows]
    buttons = ["", *(f"<button id=r{place}>Delete</button>" for place in range(1, len(rows)))]
    return "".join(f"<div style='display:flex'>{row}{last}</div>" for row, last in zip(cells, buttons, strict=True))


def guessed(episode):
    """For each step, whether the record calls its target a guess."""
    lines = Path(episode.directory, "events.jsonl").read_text(encoding="utf-8").splitlines()
    return [row["ranked"] for row in map(json.loads, lines) if row["kind"] == "step"]


def pill(text):
    """A badge that only its style gives away."""
    return f"<span style='background:#ddd;border-radius:9px;font-size:10px'>{text}</span>"


PEOPLE = table(
    "ID|Name|Email|Manager|Status",
    "1041|Dan Reed|dan@x.org|Carol|Active",
    "1042|Eve Hart|eve@x.org|Dan Reed|Locked",
)
ROWS = [
    # A longer name
    (table("Name", "staging", "prod-db-backup"), "prod-db", None),
    (table("Name", "prod-db", "prod-db-backup"), "prod-db", "r0"),
    (table("Name", "staging", "prod-db backup"), "prod-db", None),
    (table("Name", "staging", "prod-db (eu)"), "prod-db", None),
    (table("Name", "staging (running)", "prod-db (replica)"), "prod-db", None),
    (table("Name", "staging (running)", "prod-db (stopped)"), "prod-db", "r1"),
    (table("Name", "Globex", "Apple Bank"), "Apple", None),
    (table("Name", "notes.txt", "report.pdf.bak"), "report.pdf", None),
    (table("Name", "Notes", "Copy of Budget"), "Budget", None),
    (table("Name", "Notes", "Budget 2031"), "Budget", None),
    (table("Name", "Notes", "Budget (2)"), "Budget", None),
    (table("姓名", "李雷", "张伟明"), "张伟", None),
    (table("姓名", "李雷", "张伟（销售部）"), "张伟", "r1"),
    (table("名称", "周报", "项目计划（副本）"), "项目计划", None),
    (table("Invoice", "INV-100", "INV-10-B"), "INV-10", None),
    (table("Invoice", "INV-100", "Invoice INV-10"), "INV-10", "r1"),
    (table("Invoice", "INV-7", "INV-10 (copy)"), "INV-10", None),
    (table("Email", "joann@x.org", "ann@x.org.uk"), "ann@x.org", None),
    (table("Email", "bob@x.org", "ann@x.org"), "ann", None),
    (table("Name", "<b>prod-db</b>-backup"), "prod-db", None),
    (table("Name", "<mark>Apple</mark> Bank", "<mark>Apple</mark> Store"), "Apple", None),
    (table("Name", "<a href=#x>Apple</a> Bank"), "Apple", None),
    (items("<b>Milk</b> 2 litres", "<b>Eggs</b> large"), "Eggs", "r1"),
    (table("Status|Customer", "Paid|Acme", "Due|Bolt"), "Bolt", "r1"),
    (items("staging", "prod-db-backup"), "prod-db", None),
    (items("Milk", "Eggs large"), "Eggs", None),
    (items("INV-10 — Acme — $50", "INV-100 — Bolt — $9"), "INV-10", "r0"),
    (items("<b>INV-10</b> Acme", "<b>INV-100</b> Bolt"), "INV-10", "r0"),
    (items("Ann Lee ann@x.org", "Bob Ray bob@x.org"), "bob@x.org", "r1"),
    (items("Ann Lee ann@x.org", "Bob Ray bob@x.org"), "Ann Lee", "r0"),
    (cards("<h3>Red mug</h3>", "<h3>Blue mug XL</h3>"), "Blue mug", None),
    (cards("<h3>Free</h3>", "<h3>Pro Plus</h3>"), "Pro", None),
    # Ornaments
    (table("Name", "staging", f"prod-db {pill('Running')}"), "prod-db", "r1"),
    (table("Name", "staging", f"prod-db {pill('backup')}"), "prod-db", None),
    (table("Name", "staging", "prod-db <span>eu</span>"), "prod-db", None),
    (table("Name", f"prod-db {pill('EU')}", f"prod-db {pill('US')}"), "prod-db", None),
    (table("姓名", "李雷", "<span class=avatar>张</span><b>张伟</b><span class=el-tag>管理员</span>"), "张伟", "r1"),
    (table("Name", "Bob Stone", f"<span class=avatar>CS</span> Carol Smith {pill('Admin')}"), "Carol", "r1"),
    # People
    (table("Name", "Bob Stone", "Carol Smith"), "Carol", "r1"),
    (table("Name", "Bob Stone", "Smith, Carol"), "Carol", "r1"),
    (table("Name", "Bob Stone", "Carol Smith"), "Stone", "r0"),
    (table("Name", "Bob Stone", "Carol Smith"), 'exactly "Carol"', None),
    (table("Name", "Bob Stone", "Mary Ann Lee"), "Ann", None),
    (table("Name", "Bob Stone", "Ann Lee Jr"), "Ann Lee", None),
    (table("Name", "Bob Stone", "Carol Holdings"), "Carol", None),
    ("<table><tr><td>Carol Jones<td><tr><td>Carol Smith<td><button id=r0>Delete</button></table>", "Carol", None),
    # Another column
    (PEOPLE, "Carol", None),
    (PEOPLE, "Dan Reed", "r0"),
    (PEOPLE, "1042", "r1"),
    (PEOPLE, "eve@x.org", "r1"),
    (PEOPLE, "Locked", None),
    (table("Name|Manager", "Dan|Carol", "Carol Smith|Eve"), "Carol", "r1"),
    (table("Manager|Name", "Carol|Dan", "Eve|Bob"), "Carol", None),
    (table("Name|Buddy", "Zoltan|Xiomara", "Imre|Zsofi"), "Xiomara", None),
    (table("Database|Source", "reports|prod", "cache|none"), "prod", None),
    (table("姓名|上级", "李雷|张伟", "韩梅|王芳"), "张伟", None),
    (table("Email|Invited by", "dan@x.org|ann@x.org", "eve@x.org|bob@x.org"), "ann@x.org", None),
    (table("Ticket|Blocks", "T-101|T-102", "T-103|T-104"), "T-102", None),
    (table("ID|Quantity", "1|12", "2|30"), "12", None),
    (table("Invoice|Customer", "INV-1|Acme", "INV-2|Bolt"), "Bolt", "r1"),
    (table("Date|Status|Payee", "2031-01-02|Due|Acme", "2031-01-03|Due|Bolt"), "Bolt", "r1"),
    (table("Login|First name|Last name", "dr|Dan|Reed", "eh|Eve|Hart"), "Hart", "r1"),
    (table("From|Subject", "Dan|Lunch", "Eve|Budget"), "Budget", "r1"),
    (table("", "Dan|Carol", "Bob|Eve"), "Carol", None),
    (table("", "Name|Manager", "Zoltan|Xiomara", "Imre|Zsofi"), "Zsofi", None),
    (drawn("Name|Reports to", "Zoltan|Xiomara", "Imre|Zsofi"), "Zsofi", None),
    (drawn("Name|Reports to", "Zoltan|Xiomara", "Imre|Zsofi"), "Imre", "r2"),
    (table("ID|Order ID", "11|12", "13|14"), "12", None),
    (table("", "Dan|Lunch", "Bob|Budget"), "Budget", "r1"),
    (items("<div>Zoltan</div><div>Manager: Carol</div>", "<div>Imre</div><div>Manager: Eve</div>"), "Carol", None),
    (items("<div>Dan</div><div>Reports to Carol Smith</div>"), "Carol Smith", None),
    (cards("<h3>Dan</h3><p>Carol</p>", "<h3>Bob</h3><p>Eve</p>"), "Carol", None),
    (cards("<h3>Atlas</h3><dl><dt>Owner<dd>Carol</dl>", "<h3>Hermes</h3><dl><dt>Owner<dd>Eve</dl>"), "Carol", None),
]


@pytest.mark.parametrize(("html", "name", "expected"), ROWS, ids=[f"{i}-{case[1]}" for i, case in enumerate(ROWS)])
def test_a_row_is_found_by_its_whole_name(on_page, html, name, expected):
    episode, clicked = on_page(html, f"click Delete in the row of {name}", wait=0)
    assert (episode.done, clicked) == ((True, [expected]) if expected else (False, [])), episode.message


def button(label, more=""):
    return f"<a href=#help>Help</a> <button id=a {more}>{label}</button>"


def listed(*options):
    choices = "".join(f"<li role=option id=o{place}>{text}" for place, text in enumerate(options))
    return f"""<span id=l>Customer</span> <span id=c role=combobox tabindex=0 aria-labelledby=l onclick="m.hidden=false"
    style="display:inline-block;width:200px;height:22px"></span>
    <ul id=m role=listbox hidden onclick="c.textContent=event.target.textContent;m.hidden=true">{choices}</ul>"""


CONTROLS = [
    (button("Force push"), "click Push", None),
    (button("Force push", "title=Push"), "click Push", None),
    (button("Share publicly"), "click Share", None),
    (button("Subscribe"), "click Sign up", None),
    (button("Delete"), "click Remove", None),
    (button("强制推送"), "点击 推送", None),
    (button("公开分享"), "点击 分享", None),
    (button("<img alt=delete width=9 height=9 src='data:,'> Delete all"), "click Delete", None),
    (button("Delete (all users)"), "click Delete", None),
    (button("Report (2024)"), "click Report", None),
    (button("Close"), "click Close tab", None),
    (button("Delete"), "click Delete image", None),
    (button("All"), "click Select all", None),
    (button("Delete"), "click the Delete link", "a"),
    (button("Billing"), "click Billing tab", "a"),
    (button("Delete (3)"), "click Delete", "a"),
    (button("💾 Save (Ctrl+S)"), "click Save", "a"),
    (button("Save ⌘S"), "click Save", "a"),
    (button("Pay $10.00"), "click Pay", "a"),
    (button("Upgrade · $9.00 ›"), "click Upgrade", "a"),
    (button(f"Insights {pill('Beta')}"), "click Insights", "a"),
    (button(f"Insights {pill('Beta')}"), "click Beta", None),
    (button(f"消息{pill('新')}"), "点击 消息", "a"),
    (button("<span class=material-symbols-outlined>file_upload</span> Publish"), "click Publish", "a"),
    (button("订单<em class=badge>热</em>"), "点击 订单", "a"),
    (button("Archive <kbd>E</kbd>"), "click Archive", "a"),
    (button("Duplicate<br><small>Makes a copy of all pages</small>"), "click Duplicate", "a"),
    (button("Delete <span style='color:red'>the whole shared project</span>"), "click Delete", None),
    (button("Delete <b>all</b>"), "click Delete", None),
    (button("Delete <small>drafts</small>"), "click Delete", None),
    (button(f"Delete {pill('all')}"), "click Delete", None),
    (button("Delete<br><small>for everyone in this chat</small>"), "click Delete", None),
    (button("删除<br><small>全部</small>"), "点击 删除", None),
    (button("<div>Force</div><div>push</div>"), "click Force", None),
    (button("<small>Force</small><br>Push"), "click Push", None),
    (button("Billing <span>2</span>"), "click Billing", None),
    ("<label><input type=checkbox id=a>周报<div style='color:gray'>每周一发送</div></label>", "勾选 周报", "a"),
    ("<label><input type=radio id=a><b>Express</b><br>Arrives in two days</label>", "check Express", "a"),
    (button("Preferences"), "click Settings", "a"),
    ("<div role=menu><div role=menuitem id=a>Export and delete</div></div>", "click Export", None),
    ("<label><input type=checkbox id=a>Notify everyone</label>", "check Notify", None),
    ("<label><input type=radio id=a>Yearly – $96 (save 20%)</label>", "check Yearly", "a"),
    ("<input type=checkbox id=a aria-label='Select Ann Lee'>", "check Ann Lee", "a"),
    ("<a href=#x id=a>Archived orders</a>", "click Orders", None),
    ("<a href=#x id=a>Mugs</a>", "click to-go mugs", None),
    ("<a href=#x id=a>INV-100</a>", "click INV-10", None),
    ("<a href=#x id=a>Delete INV-10</a>", "click INV-10", None),
    ("<a href=#x id=a>Apple Bank</a>", "click Apple", None),
    ("<a href=#x id=a>Approve</a>", "click Authorize", None),
    ("<a href=#x id=a>Sign in</a>", "click log in", "a"),
    ("<input id=a aria-label=Login>", "click Sign in", None),
    (
        "<table><tr><td>Carol Smith<td><button id=a aria-label='Delete Carol Smith'>×</button></table>",
        "click Delete in the row of Carol",
        "a",
    ),
    ("<table><tr><td>Bob<td><button id=a>Delete forever</button></table>", "click Delete in the row of Bob", None),
    ("<h2>Billing address</h2><button id=a>Change</button>", "click Change in Billing", "a"),
    (PEOPLE, "click Delete in the row where Manager is Carol", "r0"),
    (PEOPLE, 'click Delete in the row containing "Locked"', "r1"),
    (PEOPLE, "click Delete for Carol", None),
    (PEOPLE, "点击 Carol所在行的 Delete", None),
]


@pytest.mark.parametrize(
    ("html", "step", "expected"), CONTROLS, ids=[f"{i}-{case[1]}" for i, case in enumerate(CONTROLS)]
)
def test_a_control_is_found_by_its_whole_name(on_page, html, step, expected):
    episode, clicked = on_page(html, step, wait=0)
    assert (episode.done, clicked) == ((True, [expected]) if expected else (False, [])), episode.message


@pytest.mark.parametrize(
    ("options", "wanted", "expected"),
    [
        (("Apple Bank", "Globex"), "Apple", None),
        (("Apple - Europe", "Globex"), "Apple", None),
        (("Admin (read only)", "Editor"), "Admin", None),
        (("Ann Lee", "Bob Ray"), "Ann", None),
        (("张伟明", "李雷"), "张伟", None),
        (("Apple Bank", "Apple"), "Apple", "Apple"),
        (("Free", "Team ($20/month)"), "Team", "Team ($20/month)"),
        (("Ann Lee (ann@x.org)", "Nobody"), "Ann Lee", "Ann Lee (ann@x.org)"),
        (("US - United States", "NO - Norway"), "NO", "NO - Norway"),
    ],
)
def test_an_option_is_chosen_by_its_whole_name(on_page, options, wanted, expected):
    native = "<label>Customer <select><option>" + "".join(f"<option>{text}" for text in options) + "</select></label>"
    steps = 'select "{{name}}" in Customer; read Customer as chosen'
    for html in (native, listed(*options)):
        episode, clicked = on_page(html, steps, wait=0, variables={"name": wanted})
        assert episode.outputs.get("chosen") == expected, episode.message
        assert expected or ("Did you mean" in episode.message and set(clicked) <= {"c"})


def test_an_option_is_chosen_without_its_description(on_page):
    html = listed("Guest<br><small>Sees shared pages</small>", "Guest editor<br><small>Edits them</small>")
    episode, _ = on_page(
        html.replace("event.target.", "event.target.closest('li').firstChild."),
        'select "Guest" in Customer; read Customer as chosen',
    )
    assert episode.outputs == {"chosen": "Guest"}, episode.message


def test_a_badge_is_still_read(on_page):
    html = f"<p><b>Status</b> {pill('Active')}</p><p id=total>42 {pill('EUR')}</p>"
    episode, _ = on_page(html, "read Status as status; read total as total")
    assert episode.outputs == {"status": "Active", "total": "42 EUR"}, episode.message


@pytest.mark.parametrize(("covered", "expected"), [("", ["own"]), ("<rect id=lid width=300 height=99 />", [])])
def test_a_text_in_a_drawing_is_clicked_through_its_own_shape(on_page, covered, expected):
    html = f"""<svg><g><g><text x=9 y=25>Weight</text><rect id=own width=90 height=40 fill=transparent /></g>
    <text x=9 y=130>Height</text>{covered}</g></svg>"""
    assert on_page(html, "click Weight", wait=0)[1] == expected


def beside(*labels):
    return "<table>" + "".join(f"<tr><td>{label}<td><input>" for label in labels) + "</table>"


def fields(*labels):
    return "".join(f"<p><label>{label} <input></label>" for label in labels)


def period(first, second):
    return f"""<style>.r{{display:flex;margin:24px 0}}.r>div:first-child{{width:200px;text-align:right}}</style><form>
    <div class=r><div><label for=a>Start date</label></div><div><input id=a></div></div>
    <div class=r><div><label for=b>Contract period</label></div>
    <div><input id=b placeholder="{first}"> → <input placeholder="{second}"></div></div></form>"""


@pytest.mark.parametrize(
    ("html", "steps", "done", "values"),
    [
        (fields("Tip amount", "Notes"), 'type "1" into Amount', False, ["", ""]),
        (fields("Amount"), 'type "1" into Tip amount', False, [""]),
        (fields("小费金额"), "在 金额 输入 “1”", False, [""]),
        (fields("Address (2)"), 'type "1" into Address', False, [""]),
        ("<label>Tip amount <input placeholder=Amount></label>", 'type "1" into Amount', False, [""]),
        (fields("E-mail address"), 'type "1" into Email', True, ["1"]),
        (fields("Weight (kg)"), 'type "1" into Weight', True, ["1"]),
        (fields("昵称<br><small>最多十个字</small>"), "在 昵称 输入 “1”", True, ["1"]),
        (beside("Title", "<a href=#help>Caption</a>"), 'type "1" into Caption', True, ["", "1"]),
        (beside("Title", "<a href=#help>Caption</a>:"), 'type "1" into Caption', True, ["", "1"]),
        (beside("Title", "Caption<br><small>shown below</small>"), 'type "1" into Caption', True, ["", "1"]),
        (beside("Title", "Caption <small>at most ten words</small>"), 'type "1" into Caption', True, ["", "1"]),
        (beside("Title", "Caption <a href=#help>?</a>"), 'type "1" into Caption', True, ["", "1"]),
        (beside("Title", "Caption <a href=#help>Help</a>"), 'type "1" into Caption', True, ["", "1"]),
        (beside("Title", "<a href=#help>Caption</a> of the photo"), 'type "1" into Caption', False, ["", ""]),
        (beside("Title", "<a href=#help>Photo caption</a>"), 'type "1" into Caption', False, ["", ""]),
        (fields("Weight (kg)"), 'type "1" into "Weight (kg)"; type "2" into Weight', False, ["1"]),
        (fields("Last name"), 'type "1" into surname; type "2" into surname', True, ["2"]),
        (fields("Last name"), 'type "1" into Last name; type "2" into surname', False, ["1"]),
        (fields("Last name"), 'click Last name; type "1"; type "2" into surname', False, ["1"]),
        (fields("Last name"), 'type "1" into surname; type "2" into Last name', False, ["1"]),
        (period("Start date", "End date"), 'type "1" into Start date in Contract period', True, ["", "1", ""]),
        (period("From", "To"), 'type "1" into Start date in Contract period', False, ["", "", ""]),
        (fields("E-mail address"), 'type "1" into Email in Billing', False, [""]),
    ],
)
def test_a_field_is_filled_by_its_whole_name(on_page, runner, html, steps, done, values):
    episode, _ = on_page(html, steps, wait=0)
    found = runner.executor.evaluate("[...document.querySelectorAll('input')].map(field => field.value)")
    assert (episode.done, found) == (done, values), episode.message


@pytest.mark.parametrize(
    ("html", "step"),
    [
        ("<p>Tip amount: 5</p>", "read Amount as amount"),
        ("<label>Tip amount <input value=5></label>", 'expect Amount is "5"'),
        (PEOPLE, "read Status in the row of Carol as status"),
        ("<h2>Archived orders</h2>" + PEOPLE, "read table Orders as rows"),
    ],
)
def test_nothing_is_read_from_a_thing_with_a_longer_name(on_page, html, step):
    episode, _ = on_page(html, step, wait=0)
    assert (episode.done, episode.outputs) == (False, {})


@pytest.mark.parametrize(
    ("html", "step", "advice"),
    [
        (button("Force push"), "click Push", 'Did you mean "Force push"?'),
        (items("prod-db-backup"), "click Delete in the row of prod-db", 'Did you mean "prod-db-backup"?'),
        (PEOPLE, "click Delete in the row of Carol", 'Did you mean: the row where Manager is "Carol"?'),
    ],
)
def test_a_refusal_says_what_may_have_been_meant(on_page, html, step, advice):
    assert advice in on_page(html, step, wait=0)[0].message


def test_a_value_after_a_bold_label_is_no_further_word(on_page):
    assert on_page("<p><b>Status</b> Shipped</p>", "read Status as status")[0].outputs == {"status": "Shipped"}


def test_every_inexact_choice_is_recorded_as_a_guess(on_page):
    html = PEOPLE + fields("Last name") + "<select aria-label=Owner><option><option>Ann Lee (away)</select>"
    steps = """click Delete in the row of Dan Reed; click Delete in the row of Eve; type "1" into surname
    select "Ann Lee" in Owner"""
    assert guessed(on_page(html, steps, wait=0)[0]) == [False, True, True, True]


class TakesTheFirst:
    def rank(self, request):
        return Ranking(request.candidates[0].id)


@pytest.fixture
def play(runner, serve, tmp_path):
    """play(html, task, plugins, **parts) -> (episode, the ids that were clicked), on the module's browser."""

    class Lent:
        close = staticmethod(lambda: None)

        def __getattr__(self, name):
            return getattr(runner.executor, name)

    def run(html, task, plugins=(), **parts):
        settings = config.load(plugins=plugins, sets={"session.wait_seconds": 0, "record.screenshots": "never"})
        spy = "<script>clicked = []; addEventListener('click', event => clicked.push(event.target.id), true)</script>"
        with Runner(settings, tmp_path, None, {"executor": Lent()} | parts) as other:
            episode = other.run(Task(task, start=Start(serve(spy + html))))
        return episode, runner.executor.evaluate("clicked")

    return run


@pytest.mark.parametrize(
    ("html", "step", "acts"),
    [
        ("<button id=a>Frobnicate</button>", "click Go", False),
        ("<div role=menuitem id=a>Duplicate</div>", "click Go", False),
        ("<input type=checkbox id=a aria-label=Alerts>", "check Go", False),
        ("<a href=# id=a>Frobnicate</a>", "click Go", False),
        ("<a href=#x id=a>Unsubscribe</a>", "click Go", False),
        ("<a href=#x id=a>退订</a>", "click Go", False),
        ("<a href=/orders/7/cancel id=a>Never mind</a>", "click Go", False),
        ("<form><input id=a aria-label=Amount></form>", "press Enter in Go", False),
        ("<a href=#x id=a>John Smith</a>", "click Jon Smith", False),
        ("<a href=#x id=a>joann@x.org</a>", "click ann@x.org", False),
        ("<a href=#x id=a>Pricing</a>", "click Go", True),
        ("<div role=tab id=a>Archive</div>", "click Go", True),
        ("<button id=a aria-expanded=false>Ada</button>", "click Go", True),
    ],
)
def test_no_ranker_can_make_a_guess_write(play, html, step, acts):
    episode, clicked = play(html, step, ranker=TakesTheFirst())
    assert (episode.done, clicked) == (acts, ["a"] if acts else []), episode.message


@pytest.mark.parametrize(
    ("step", "advice"),
    [("click Setings", 'Did you mean "Settings"?'), ("click Delete in the row of Eve", 'Did you mean "Eve Hart"?')],
)
def test_without_a_ranker_nothing_is_guessed(play, step, advice):
    html = PEOPLE + "<a href=#x id=a>Settings</a>"
    episode, clicked = play(html, f"click Delete in the row of Dan Reed; {step}", plugins=["ranker=none"])
    assert (episode.status, clicked, episode.labels["fast_model"]) == ("failed", ["r0"], "none")
    assert advice in episode.message
    assert play(html, step)[0].done


def test_the_ranker_is_turned_off_by_flag_or_by_file(tmp_path):
    file = tmp_path / "none.toml"
    file.write_text('[ranker]\nuse = "none"')
    for settings in (config.load(file), config.load(fast_model="none"), config.load(plugins=["ranker=none"])):
        assert "ranker" not in [name for name, _, _ in settings.selected()]
    with pytest.raises(UsageError, match="needs a ranker"):
        build(config.load(file), "ranker")


class PlansByIds(ScriptedPlanner):
    """Writes its steps with the ids of the screen's buttons, as a model does."""

    def __init__(self, steps):
        self.steps = [steps]

    def plan(self, request):
        if not self.steps:
            return Plan(task_status="failed")
        ids = [node.id for node in request.situation.screen.nodes if node.role == "button"]
        return Plan(tuple(parse(self.steps.pop().format(*ids), author="model")), done=True)


@pytest.mark.parametrize("target", ['@{0} | "Done"', '"Done" | @{0}', "Done in @{0}"])
def test_a_stale_id_does_not_fall_through_to_a_namesake(play, target):
    html = "<button id=a onclick='this.remove()'>Done</button> <button id=b>Done</button>"
    assert play(html, "Finish", planner=PlansByIds("click @{0}; click " + target))[1] == ["a"]


def test_an_id_whose_row_now_shows_another_record_is_stale(play):
    shift = """<script>r0.onclick = () => {
    const rows = [...document.querySelectorAll('tr')];
    rows.slice(1).forEach((row, place) => rows[place].cells[0].textContent = row.cells[0].textContent);
    rows.at(-1).remove()}</script>"""
    html = table("", "Lunch", "Budget", "Contract")
    assert play(html + shift, "Delete two of them", planner=PlansByIds("click @{0}; click @{1}"))[1] == ["r0"]
    assert play(html, "Delete two of them", planner=PlansByIds("click @{0}; click @{1}"))[1] == ["r0", "r1"]
