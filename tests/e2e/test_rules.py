"""Reading back, expecting and reading, on real pages."""

import pytest

from tandem_core.task import Start, Task

FIELDS = """<table><tr><td>City:</td><td><input id=city></td></tr></table>
<div>Street</div><input id=street placeholder="e.g. 5 High St"><br>
<input type=checkbox id=news> Newsletter <input type=checkbox id=ads> Adverts"""
CUSTOM = """<span id=l>Plan</span> <div role=combobox aria-labelledby=l aria-expanded=false tabindex=0 id=c
onclick="o.hidden=false">Free</div><div role=listbox id=o hidden onclick="c.textContent=event.target.textContent;o.hidden=true">
<div role=option>Team plus</div><div role=option>Team</div></div><a href=#>Team</a>"""
DIVS = """<div>Plan</div><div id=c style="cursor:pointer;width:200px" onclick="o.hidden=false">Choose…</div>
<div id=o hidden onclick="c.textContent=event.target.textContent;o.hidden=true"><div>Free</div><div>Team</div></div>"""
SEARCHED = """<label>Country <input id=c role=combobox aria-expanded=false oninput="o.hidden=false"></label>
<ul role=listbox id=o hidden onclick="c.value=event.target.textContent;o.hidden=true"><li role=option>Nigeria<li role=option>Niger</ul>"""
RADIOS = """<p>Size</p><label><input type=radio name=s>Small</label><label><input type=radio name=s id=large>Large</label>
<fieldset><legend>Drink</legend><label><input type=radio name=d id=drink>Large</label></fieldset>"""
NATIVE = (
    "<label>Plan <select id=s><option>Free<option>Team plus<option>Team ($20)<option disabled>Gold</select></label>"
)
TOTALS = "<dl><dt>Subtotal<dd>$40.00<dt>Total<dd>$142.50</dl><p>Tax: <b>2.50</b></p><table><tr><th>Items<td>3</table>"
ORDERS = """<h2>Orders</h2><table><tr><th>Item<th>Price<th>Note<tr><td><a href=#>Widget</a><td>4<td>
<tr><td>Gadget<td>5<td>new <b>stock</b></table>"""
STATS = "<div><div>42</div><div>Users</div></div><br><div><div>17</div><div>Orders</div></div>"
SIZES = """<fieldset><legend>Size</legend><label><input type=radio name=s checked>Small</label>
<label><input type=radio name=s>Large</label></fieldset>"""
MATRIX = """<table><tr><th><th>Good<th>Bad<tr><td>Food<td><input type=radio name=f><td><input type=radio name=f id=a>
<tr><td>Service<td><input type=radio name=s><td><input type=radio name=s></table>"""
HANGING = """<div>Fruit</div><div id=c style="cursor:pointer;height:20px;width:99px" onclick="o.hidden=!o.hidden">Any<div id=o>
<div onclick="c.textContent='Pear'">Pear</div><div onclick="c.textContent='Plum'">Plum</div></div></div>"""
ADDRESSES = (
    "<h3>Billing address</h3><label>City <input id=a></label><h3>Shipping address</h3><label>City <input id=b></label>"
)
CHIP = """<label for=a>Country</label><div><span>Niger</span> <input id=a role=combobox></div>
<p>City (pick one) <input role=combobox aria-label=City>"""
PHONE = "<table><tr><th>Phone<td><select id=a><option>+1<option>+47</select><td><input id=b></table>"
MENU = """<a href=#page>New page</a><div role=menu><button onclick="m.hidden=false">Create</button>
<a id=m role=menuitem href=#menu hidden>New page</a></div>"""
CLINGS = "<input aria-label=Name autocomplete=off><script>onbeforeunload = () => true</script>"
TWO_FIELDS = [
    "<div><input id=a><span>City</span></div><div><input id=b><span>Zip</span></div>",
    "<div><b>City</b> <small>Where you live</small><br><input id=a></div><div><b>Zip</b><br><input id=b></div>",
    "<table><tr><th>City<th>Zip<tr><td><input id=a><td><input id=b></table>",
    "<div style='display:grid;grid-template-columns:200px 200px'><p>City</p><p>Zip</p><input id=a><input id=b></div>",
    "<p>City</p><div role=toolbar>" + "<button>B</button>" * 6 + "</div><textarea id=a></textarea><p>Zip <input id=b>",
    "<h3>City</h3><input id=b placeholder=Zip><p><input id=a aria-label=City>",
]

PASSES = [
    *((html, 'type "1" into City; type "2" into Zip', "a.value + b.value", "12") for html in TWO_FIELDS),
    (ADDRESSES, 'type "Oslo" into Shipping city', "[a.value, b.value]", ["", "Oslo"]),
    (CHIP, 'expect Country is "Niger"; expect City is empty', "1", 1),
    (MATRIX, 'select "Bad" in Food', "a.checked", True),
    (HANGING, 'select "Plum" in Fruit', "c.textContent", "Plum"),
    (
        "<table><tr><td>Bob<td><select id=s><option>A<option>B</select></table>",
        'select "B" in the row of Bob',
        "s.value",
        "B",
    ),
    ("<select id=s multiple><option>Ann<option>Bob</select>", "ctrl+click Bob", "s.value", "Bob"),
    (
        "<p>Dark <button role=switch aria-checked=false id=s onclick='ariaChecked=true'>Off</button>",
        "turn Dark on",
        "s.ariaChecked",
        "true",
    ),
    ("<button onclick=\"window.a=confirm('Sure?')\">Go</button>", "click Go; dismiss the dialog", "a", False),
    ("<p>Sent successfully</p>", 'expect "success"; run "echo hello"; expect "hello"', "1", 1),
    (
        FIELDS,
        'type "Oslo" into City; type "Main" into Street; check Adverts',
        "city.value+street.value+ads.checked+news.checked",
        "OsloMaintruefalse",
    ),
    ("<input aria-label=Code id=a oninput='value=value.toUpperCase()'>", 'type "ab" into Code', "a.value", "AB"),
    (
        "<label><input type=checkbox id=a checked>Terms</label>",
        "check Terms; expect Terms is checked",
        "a.checked",
        True,
    ),
    (CUSTOM, 'select "Team" in Plan', "c.textContent", "Team"),
    (DIVS, 'select "Team" in Plan', "c.textContent", "Team"),
    (SEARCHED, 'select "Niger" in Country', "c.value", "Niger"),
    (RADIOS, 'select "Large" in Drink', "[large.checked, drink.checked]", [False, True]),
    (RADIOS, 'select "Small" in Size', "document.querySelector('input').checked", True),
    (NATIVE, 'select "team" in Plan', "s.value", "Team ($20)"),
    (NATIVE, "choose Team plus", "s.value", "Team plus"),
    ("<p>Welcome, <b>Ada</b>!</p>", 'expect "welcome, ada"; expect no "Adam"', "1", 1),
    ("<p>See <a href=#>order 7</a> now</p>", 'expect "See order 7 now"', "1", 1),
    ("<p style='width:9em;font:16px monospace'>Sent it over to <a href=#>Ada</a>", 'expect "to Ada"', "1", 1),
    ("<p>Thank you,<br>Ada</p><p>One</p><p>Two</p>", 'expect "Thank you, Ada"; expect "One\\nTwo"', "1", 1),
    (TOTALS, 'expect "Items 3"; expect "Total $142.50"', "1", 1),
    (PHONE, 'type "555" into Phone; type "+47" into Phone', "[a.value, b.value]", ["+47", "555"]),
    ("<input id=a placeholder='Search text'>", 'type "x" into the first Search text field', "a.value", "x"),
    (
        "<input type=checkbox id=a> <a href=#x>Goods</a> (8)",
        "check Goods; click Goods",
        "a.checked + location.hash",
        "true#x",
    ),
    (MENU, "click Create; click New page", "location.hash", "#menu"),
    (CLINGS, 'type "a" into Name; reload; accept the dialog; expect Name is empty', "1", 1),
    ("<p role=status>Booked</p>", 'expect "Booked"', "1", 1),
    (
        "<p>Items: 3 | Total: 1,042 | Tax: 1</p><p>Your code is A-7.</p>",
        'expect Total is "1042"; expect code is "A-7"',
        "1",
        1,
    ),
    ("<p>Unsaved changes</p>", 'expect no "Saved"', "1", 1),
    (TOTALS, 'expect Total has "142.50"; expect Subtotal has "40"; expect Tax is "2.5"; expect Items has 3', "1", 1),
    ("<textarea id=a autofocus></textarea>", 'type "one\\ntwo"; expect "two"', "a.value", "one\ntwo"),
]


@pytest.mark.parametrize(("html", "steps", "probe", "value"), PASSES, ids=[f"{i}-{c[1]}" for i, c in enumerate(PASSES)])
def test_passes_and_the_page_agrees(on_page, runner, html, steps, probe, value):
    episode, _ = on_page(html, steps, wait=5)
    assert episode.done, episode.message
    assert runner.executor.evaluate(probe) == value


LATE_ERROR = "<button onclick=\"setTimeout(() => document.body.append('Error: declined'), 700)\">Pay</button>"
STALE = """<p id=s>Saved</p><button onclick="this.blur();document.body.append('…');setTimeout(() => s.textContent='Failed', 700)">Save</button>"""
FAILS = [
    ("<input aria-label=Code maxlength=3>", 'type "12345" into Code', 'holds "123"'),
    ("<input aria-label=Sum oninput=\"value=value.replace('.','')\">", 'type "1.5" into Sum', 'holds "15"'),
    ("<input aria-label=Name readonly>", 'type "x" into Name', "read-only"),
    ("<label><input type=checkbox onclick='return false'>Terms</label>", "check Terms", "unchecked"),
    (NATIVE, 'select "Gold" in Plan', "no option"),
    (NATIVE.replace("id=s", "onchange='selectedIndex=0'"), 'select "Team plus" in Plan', "Free"),
    (CUSTOM, 'select "Gold" in Plan', "nothing fits"),
    (CUSTOM.replace("c.textContent=event.target.textContent;", ""), 'select "Team" in Plan', "Free"),
    (
        "<p>Unsaved</p><p>Could not be saved</p><p hidden>Saved</p><title>Saved</title>",
        'expect "Saved"',
        "not on the screen",
    ),
    ("<p>Your order</p><p>Cancelled orders are kept</p>", 'expect "order cancelled"', "separate paragraphs"),
    ("<div>Payment</div><div><a href=#>Received</a></div>", 'expect "Payment received"', "separate paragraphs"),
    ("<ul><li>Ada<li>King</ul>", 'expect "Ada King"', "separate paragraphs"),
    ("<table><tr><td>1<td>Ada<tr><td>King<td>2</table>", 'expect "Ada King"', "separate paragraphs"),
    ("<section aria-label=Log><p>Order</p><p>Paid ones stay</p></section>", 'expect Log has "Order paid"', "it has"),
    ("<p>未保存</p>", "期望 “保存”", "not on the screen"),
    ("<input aria-label=Name><button>Add</button>", 'type "Ada" into Name; click Add; expect "Ada"', "only in a field"),
    (TOTALS, 'expect Total has "42"', "142.50"),
    (TOTALS, 'expect Total has "40"', "142.50"),
    ("<p>Subtotal: 42</p>", 'expect Total has "42"', "nothing fits"),
    ("<p role=alert>Error</p>", 'expect no "Error"', "is on the screen"),
    ("<p>Total: 7, Count: 42</p>", 'expect Total has "42"', 'has "7"'),
    ("<p>2 errors</p>", 'expect no "Error"', "is on the screen"),
    ("<button>Delete</button>", "expect no Delete button", "is on the screen"),
    ("<p>Hello</p>", 'type "lost"', "caret"),
    ("<div>42</div><div>Users</div><br><div>17</div><div>Orders</div>", "read Users as n", "no value"),
    ("<p>Total:</p><p>Tax: 42</p>", 'expect Total has "42"', "no value"),
    (SIZES, 'expect Size has "Large"', 'has "Small"'),
    ("<p>Balance: -$5.00</p>", 'expect Balance has "$5.00"', "-$5.00"),
    ("<p>No results</p>", 'expect "results"', "not on the screen"),
    ("<p>TypeError: x</p>", 'expect no "Error"', "is on the screen"),
    ("<p>Hello</p>", 'run "echo Error"; expect no "Error"', "is on the screen"),
    ("<label>Name <input></label>", 'type "Ada" into Last name', "nothing fits"),
    (ORDERS + "<p>Old</p><p>and</p><hr><table><tr><td>1<td>2</table>", "read table as rows", "2 targets fit"),
]


@pytest.mark.parametrize(("html", "steps", "message"), FAILS, ids=[f"{i}-{c[1]}" for i, c in enumerate(FAILS)])
def test_no_false_success(on_page, html, steps, message):
    episode, _ = on_page(html, steps, wait=0.1)
    assert (episode.status, episode.exit_code) == ("failed", 1)
    assert message in episode.message


@pytest.mark.parametrize(
    ("html", "steps"), [(LATE_ERROR, 'click Pay; expect no "Error"'), (STALE, 'click Save; expect "Saved"')]
)
def test_an_expectation_waits_for_the_work_that_is_under_way(on_page, html, steps):
    assert on_page(html, steps, wait=2)[0].status == "failed"


def test_absence_is_unconfirmed_while_the_page_still_works(on_page):
    html = """<button onclick="this.textContent='Paying'; setTimeout(() => this.remove(), 4900)">Pay</button>"""
    episode, _ = on_page(html, 'click Pay; expect no "Error"', wait=0.1)
    assert (episode.done, episode.unconfirmed_steps) == (True, 1)


def test_scrolling_waits_for_the_rows_that_are_loading(on_page, runner):
    html = (
        "<body><p>Rows</p><script>setTimeout(() => document.body.innerHTML += '<p>Row</p>'.repeat(200), 400)</script>"
    )
    assert on_page(html, "scroll to bottom", wait=5)[0].done
    assert runner.executor.evaluate("scrollY") > 1000


def test_reading(on_page):
    steps = """read Total as total; read Tax as tax; read Items as items; read table Orders as rows
    read Price in the row of Gadget as price; type "{{total}}" into Copy; read Copy as copy"""
    episode, _ = on_page(TOTALS + ORDERS + "<input aria-label=Copy>", steps)
    assert episode.outputs == {
        "total": "$142.50",
        "tax": "2.50",
        "items": "3",
        "rows": [{"Item": "Widget", "Price": "4", "Note": ""}, {"Item": "Gadget", "Price": "5", "Note": "new stock"}],
        "price": "5",
        "copy": "$142.50",
    }, episode.message


def test_reading_figures_groups_and_widgets(on_page):
    widget = "<div role=combobox aria-label=Country><div role=textbox aria-readonly=true>Niger</div></div>"
    steps = "read Users as users; read Size as size; read Country as country; read the heading as title"
    episode, _ = on_page(f"<h1>Report</h1><p>Intro</p>{STATS}{SIZES}{widget}", steps)
    assert episode.outputs == {"users": "42", "size": "Small", "country": "Niger", "title": "Report"}, episode.message


def test_a_header_that_is_a_table_of_its_own(on_page):
    html = """<h2>People</h2><p><button>Add</button><p><button>Export</button></p><style>td, th { width: 90px }</style>
    <table><tr><th>Name<th>City</table><table><tr><td>Tom<td>Rome<tr><td>Ann<td>Oslo</table>"""
    episode, _ = on_page(html, "read table People as rows; read City in the row of Ann as city")
    rows = [{"Name": "Tom", "City": "Rome"}, {"Name": "Ann", "City": "Oslo"}]
    assert episode.outputs == {"rows": rows, "city": "Oslo"}, episode.message


def test_a_drag_that_moves_its_target_is_confirmed(on_page):
    html = """<button id=a style="position:absolute;left:0">Knob</button>
    <script>addEventListener('pointerup', e => a.style.left = e.x + 'px')</script>"""
    episode, _ = on_page(html, "drag Knob by 200, 0")
    assert (episode.done, episode.unconfirmed_steps) == (True, 0)


def test_a_table_with_spans(on_page):
    html = """<table><tr><th rowspan=2>Team<th colspan=2>Score<tr><th>Home<th>Away
    <tr><td rowspan=2>Red<td>1<td>2<tr><td>3<td>4</table>"""
    assert on_page(html, "read table as rows")[0].outputs["rows"] == [
        {"Team": "Red", "Home": "1", "Away": "2"},
        {"Team": "Red", "Home": "3", "Away": "4"},
    ]


def test_a_run_that_ends_on_a_form_that_was_turned_back_is_not_done(on_page):
    html = "<form onsubmit='return false'><label>Email <input required></label><button>Send</button></form>"
    assert "the form was not sent" in on_page(html, "click Send")[0].message
    assert on_page(html, 'click Send; type "a" into Email; click Send')[0].done


def test_a_run_that_a_page_will_not_let_leave_is_not_done(runner, serve):
    episode = runner.run(Task('click Name; open "about:blank"', start=Start(serve(CLINGS))))
    assert (episode.status, "Leave this page?" in episode.message) == ("failed", True)


def test_text_at_the_caret_reaches_a_widget_that_listens_for_keys(on_page, runner):
    html = "<div id=o></div><input autofocus onkeydown=\"o.textContent += event.key; value = ''\">"
    on_page(html, 'type "ls -l"')
    assert runner.executor.evaluate("o.textContent") == "ls -l"


CARD = "<div style='float:left;width:200px'><div><h3>{0}</h3><p>Since 2020</p></div><div>{1}</div></div>"


def test_a_cards_buttons_may_stand_in_a_footer_of_their_own(on_page):
    cards = "".join(CARD.format(n, f"<button id={n}>Edit</button><button>Hide</button>") for n in ("Bob", "Eve"))
    assert on_page(cards, "click Edit in the row of Eve")[1] == ["Eve"]
    listed = "<div><div><h3>Eve</h3><p>Since 2020</p></div><div><button>Delete</button></div></div>"
    assert on_page(listed, "click Delete in the row of Eve", wait=0.1)[1] == []


def test_a_form_that_comes_back_with_its_values_does_not_confirm_them(on_page):
    html = """<form><label>Title <input name=t id=t></label><button>Save</button></form>
    <script>t.value = new URLSearchParams(location.search).get("t")</script>"""
    episode, _ = on_page(html, 'type "Spring sale" into Title; click Save; expect "Spring sale"')
    assert "stands only in a field that this run filled" in episode.message
