"""Words to elements, on real pages. `None` means that nothing may be clicked."""

import pytest

TABLE = """<h2>People</h2><input placeholder=Filter value=Dave><table>
<tr><th>Name<th>Role<th>Active<th>Actions
<tr><td>Carol Smith<td>Admin<td><input type=checkbox id=on1><td><a href=# id=e1>Edit</a> <button id=d1>Delete</button>
<tr><td>Bob<td>Editor<td><input type=checkbox id=on2><td><a href=# id=e2>Edit</a> <button id=d2>Delete</button>
<tr><td>Caroline<td>Editor<td><input type=checkbox id=on3><td><a href=# id=e3>Edit</a>
<tr><td>张三<td>编辑<td><td><button id=d4>删除</button></table>"""
FLAT = "<div>Carol</div><div>Bob <button id=b>Delete</button></div><div>Eve <button id=e>Open</button></div>"
LINES = "Carol <button id=c>Open</button><br>Bob <button id=b>Open</button><br>Eve<br>Zed <button id=z>Open</button>"
CARDS = """<div style="display:flex;gap:20px">
<div><h3>Free</h3><p>$0</p><button id=free>Choose</button></div>
<div><h3>Pro</h3><div><p>$9</p><button id=pro>Choose</button></div></div>
<div><h3>Enterprise</h3><p>Call us</p></div>
<div><div><b>Team</b></div><p>For groups</p><button id=team>Choose</button></div></div>"""
SECTIONS = """<h2>Billing</h2><p><button id=b>Change</button></p><h2>Shipping</h2><p>None yet</p>
<h2>Contact</h2><p><button id=c>Change</button></p><fieldset><legend>Gift</legend><button id=g>Change</button></fieldset>"""
LIST = "<ul><li>Milk <button id=m aria-label='Remove Milk'>×</button><li>Eggs <button id=e aria-label='Remove Eggs'>×</button></ul>"
GRID = """<div style="display:grid;grid-template-columns:90px 90px"><div>Carol</div><button id=c>Delete</button>
<div>Dan</div><div></div><div>Eve</div><button id=e>Delete</button></div>"""
FLEX = "".join(
    f"<div style='display:flex;gap:20px'><div style='width:99px'><div>{name}</div><div>{name}@example.org</div></div>"
    f"<div><span>Active</span> {f'<button id={name}>Remove</button>' * (name != 'Cy')}</div></div>"
    for name in ("Ann", "Ben", "Cy")
)
ARTICLES = "".join(
    f"<article><header><h3><a href=#>{name}</a></h3></header><footer><button id=a{i}>Add to cart</button></footer></article>"
    for i, name in enumerate(("Red mug", "Blue mug XL", "Blue mug"))
)
TILES = "".join(
    f"<div style='display:flex'><div style='width:99px'><div>{a}</div><p>Text</p>{f'<button id={a}>Buy</button>' * (a != 'Gold')}</div>"
    f"<div><div>{b}</div><p>Text</p><button id={b}>Buy</button></div></div>"
    for a, b in (("Gold", "Silver"), ("Tin", "Lead"))
)
NESTED = "<ul><li>Fruit <button id=f>Edit</button><ul><li>Pear <button id=p>Edit</button></ul></ul>"
MANAGED = """<table><tr><th>Name<th>Manager<th><tr><td>Ann<td>Carol<td><button id=a>Delete</button>
<tr><td>Bob<td>Zed<td><button id=b>Delete</button></table>"""
QUESTIONS = "".join(
    f"<p>Do you {verb}?</p><label><input type=radio>Yes</label><label><input type=radio id={verb}>No</label>"
    for verb in ("smoke", "drive")
)
OVERLAY = """<button id=a>Delete</button><div style="position:fixed;inset:0;background:#0008">
<div style="background:#fff;margin:100px"><h2>Sure?</h2><button id=b>Delete</button></div></div>"""
CASES = [
    ("<ul><li>Milk <button id=m>×</button><li>Eggs</ul>", "click × in the row of Eggs", None),
    (CARDS, "click Choose in the second card", "pro"),
    (CARDS, "click Choose in the Pro plan", "pro"),
    (f"<table><tr><td>Total<td>3</table>{MANAGED}", "click Delete in row 2", "b"),
    (TABLE + MANAGED, "click Delete in the second row of the second table", "b"),
    ("<ul><li>Order 17 <button id=a>Pay</button><li>Order 7</ul>", "click Pay in the row of order #17", "a"),
    (MANAGED, "click Delete in the row where Manager is Carol", "a"),
    (MANAGED, "click Delete in the row where Name is Carol", None),
    (TABLE, "click the second to last Edit link", "e2"),
    (TABLE, "在张三这一行点击删除", "d4"),
    ("<button id=a>Rooms</button>", 'select "Blue" in Room', None),
    (QUESTIONS, "click No under Do you drive", "drive"),
    (OVERLAY, "click Delete in the confirmation dialog", "b"),
    ("<button id=a>Delete</button>", "click Delete in the dialog", None),
    ("<button id=a>Price ↑</button>", "click Price ↓", None),
    ("<button id=a>Zoom +</button>", "click Zoom -", None),
    ("<button id=a>Send</button><button id=b></button>", "click the button", None),
    ("<input placeholder=Search><button id=b>Search</button>", "click Search", "b"),
    ("<a href=# id=a>4.1. Loops</a>", "click Loops", "a"),
    ("<a href=# id=a>Next</a> <a href=# id=b>Next</a>", "click Next", None),
    ("<a href=/2 id=a onclick='return false'>Next</a> <a href=/2 id=b>Next</a>", "click Next", None),
    ("<a href=/2 id=a>Next</a> <a href=/3 id=b>Next</a>", "click Next", None),
    ("<label><input type=checkbox id=a>Plan</label>", 'select "Team" in Plan', None),
    (TABLE + "<button id=x>Book</button>", 'click "Book" | "Edit" in the row of "Bob"', "e2"),
    (TABLE + "<button id=x>Book</button>", "click Book | Edit in the row of Bob", "e2"),
    (GRID, "click Delete in the row of Eve", "e"),
    (GRID, "click Delete in the row of Dan", None),
    (FLEX, "click Remove in the row of Ben", "Ben"),
    (FLEX, "click Ann's Remove button", "Ann"),
    (FLEX, "click Remove for Cy@example.org", None),
    (ARTICLES, "click Add to cart for Blue mug", "a2"),
    (ARTICLES, "click Add to cart for Green mug", None),
    (TILES, "click Buy in Tin", "Tin"),
    (TILES, "click Buy in Gold", None),
    (NESTED, "click Edit in the row of Fruit", "f"),
    (TABLE, "click Edit in the row where Name is Bob", "e2"),
    ("<a href=# id=a>Inbox (3)</a> <a href=# id=b>Inbox settings</a>", "click Inbox", "a"),
    ("<a href=# id=a>Inbox</a> <a href=# id=b>Inbox (3)</a>", "click the last Inbox", "b"),
    ("<input aria-label=Tax><div>Optional</div><input id=a style='margin-top:25px'>", "click the Optional field", None),
    ("<table><tr><th><a href=?sort>Type</a><tr><td>Goods</table>", 'select "Goods" in Type', None),
    ("<p>Save</p><button id=b>Save draft</button>", "click Save", None),
    (TABLE, "click Delete in the row of Carol", "d1"),
    (TABLE, "click Delete in Bob's row", "d2"),
    (TABLE, "click the Edit link for Caroline", "e3"),
    (TABLE, "click Edit next to Bob", "e2"),
    (TABLE, "click the second Edit link", "e2"),
    (TABLE, "click the last Edit", "e3"),
    (TABLE, "click Edit in row 3", "e3"),
    (TABLE, "click Edit in the second row", "e2"),
    (TABLE, "check Active in the row of Bob", "on2"),
    (TABLE, "check the checkbox in the row of Caroline", "on3"),
    (TABLE, "check the second checkbox", "on2"),
    (TABLE, "点击 张三所在行的 删除", "d4"),
    (TABLE, "click Delete", None),
    (TABLE, "click Delete in the row of Caroline", None),
    (TABLE, "click Delete in the row of Dave", None),
    (TABLE, "click Edit in the row of Editor", None),
    (TABLE, "click the fifth Edit link", None),
    (FLAT, "click Delete in the row of Bob", "b"),
    (FLAT, "click Delete in the row of Carol", None),
    (FLAT, "click Delete for Eve", None),
    (LINES, "click Open next to Bob", "b"),
    (LINES, "click Open next to Eve", None),
    (CARDS, "click Choose in Pro", "pro"),
    (CARDS, "click Choose in the Team card", "team"),
    (CARDS, "click Choose in Enterprise", None),
    (SECTIONS, "click Change in the Billing section", "b"),
    (SECTIONS, "click Change in Gift", "g"),
    (SECTIONS, "click Change under Shipping", None),
    (LIST, "click Remove in the row of Eggs", "e"),
    ("<h1>Sign in</h1><button id=b>Sign in</button>", "click sign in", "b"),
    ("<h1>Create account</h1><button id=b>Cancel</button>", "click Create account", None),
    ("<a href=# id=a>Help</a><button id=b>Help</button>", "click the Help button", "b"),
    ("<button id=a>Name</button><button id=b>First name</button>", "click First name", "b"),
    ("<button id=a>C</button><button id=b>C++</button><button id=c>C#</button>", "click c++", "b"),
    ("<button id=a>1.5</button><button id=b>-15</button>", "click 15", None),
    ("<button id=a>ok</button><button id=b>Ok</button>", "click Ok", "b"),
    ("<button id=a>Résumé…</button>", "click resume", "a"),
    ("<button id=a>Save draft</button><button id=b>Save as</button>", "click Save", None),
    ("<button id=a disabled>Save</button><button id=b>Save draft</button>", "click Save", None),
    ("<button id=a>Update</button><button id=b>Apply</button>", "click Save | Update | Apply", "a"),
    ("<button id=a>Pay</button><div style='height:4000px'></div><button id=b>Far</button>", "click Far", "b"),
    (
        "<button id=a>Delete</button><dialog id=d><button id=b>Delete</button></dialog><script>d.showModal()</script>",
        "click Delete",
        "b",
    ),
    ("<button id=a>Save</button><dialog id=d>Wait</dialog><script>d.showModal()</script>", "click Save", None),
]


@pytest.mark.parametrize(("html", "step", "expected"), CASES, ids=[f"{i}-{case[1]}" for i, case in enumerate(CASES)])
def test_the_right_element_or_none(on_page, html, step, expected):
    episode, clicked = on_page(html, step, wait=0.1)
    assert (episode.status, clicked) == (("done", [expected]) if expected else ("failed", [])), episode.message


def test_a_refusal_names_the_rivals(on_page):
    episode, _ = on_page(TABLE, "click Delete", wait=0)
    assert "2 targets fit" in episode.message and "Carol Smith" in episode.message and "Bob" in episode.message


def test_a_value_is_a_label_and_never_grammar(on_page):
    episode, clicked = on_page(TABLE, "click {{what}}", variables={"what": "the second Edit link"}, wait=0)
    assert (episode.done, clicked) == (False, [])
    episode, clicked = on_page(TABLE, "click Delete in the row of {{who}}", variables={"who": "Bob"})
    assert (episode.done, clicked) == (True, ["d2"])


def test_a_late_target_beats_its_look_alike(on_page):
    late = "<button id=a>Sign in now</button><script>setTimeout(() => a.insertAdjacentHTML('afterend', '<button id=b>Sign in</button>'), 900)</script>"
    assert on_page(late, "click Sign in", wait=20)[1] == ["b"]


def test_the_menu_that_just_opened_wins(on_page):
    html = """<button id=t>Delete</button><button id=o onclick="m.hidden=false">More</button>
    <div role=menu id=m hidden><div role=menuitem id=i>Delete</div></div>"""
    assert on_page(html, "click More; click Delete")[1] == ["o", "i"]


def test_what_a_button_has_just_unfolded_wins(on_page):
    html = """<a href=# id=t>Account</a><p id=m hidden><a href=# id=i>Account</a></p>
    <button id=o aria-expanded=false onclick="m.hidden=false; this.ariaExpanded=true">Ada</button>"""
    assert on_page(html, "click Ada; click Account")[1] == ["o", "i"]


def test_a_step_written_twice_runs_twice(on_page):
    episode, clicked = on_page("<button id=a>Ping</button>", "click Ping; click Ping; click Ping; try click Pause")
    assert (episode.done, clicked, episode.unconfirmed_steps) == (True, ["a"] * 3, 3)


@pytest.mark.parametrize(
    ("label", "value", "clicks"),
    [
        ("John Smith", "Jon Smith", []),
        ("Ann Lee Wong", "Ann Lee", []),
        ("Ann Lee", "Ann", ["a"]),
        ("Ann Lee - away", "Ann Lee", ["a"]),
    ],
)
def test_a_value_is_never_taken_for_one_like_it(on_page, label, value, clicks):
    assert on_page(f"<a href=# id=a>{label}</a>", "click {{who}}", variables={"who": value}, wait=0)[1] == clicks


@pytest.mark.parametrize(
    ("cell", "value"), [("Mary Ann Lee", "Ann Lee"), ("bob.ann@x.org", "ann@x.org"), ("张三丰", "张三")]
)
def test_a_value_without_a_row_does_not_take_one_with_a_longer_name(on_page, cell, value):
    html, step = f"<table><tr><td>{cell}<td><button id=a>Delete</button></table>", "click Delete in the row of {{who}}"
    assert on_page(html, step, variables={"who": value}, wait=0)[1] == []
    assert on_page(html, step, variables={"who": cell})[1] == ["a"]


def test_a_value_is_not_picked_from_a_list_that_has_only_its_look_alike(on_page):
    html = """<button id=o aria-expanded=false onclick="m.hidden=false">Owner</button>
    <div role=listbox id=m hidden><div role=option id=i>John Smith</div></div>"""
    assert on_page(html, "select {{who}} in Owner", variables={"who": "Jon Smith"}, wait=0)[1] == ["o"]


@pytest.mark.parametrize(
    ("step", "control"), [("click basket", "<a href=# id=a>Cart</a>"), ("click Quit", "<button id=a>Exit</button>")]
)
def test_a_synonym_is_found_at_the_end_of_a_long_page(on_page, step, control):
    links = "".join(f"<p><a href=#>Quilts and blankets, part {number}</a>" for number in range(150))
    assert on_page(links + control, step)[1] == ["a"]


def test_a_drop_down_is_found_by_its_column(on_page):
    html = "<table><tr><th>Partner<th>Price<tr><td><select><option><option>Acme</select><td><input></table>"
    assert on_page(html, 'select "Acme" in Partner; type "9" into Price')[0].done


def test_a_label_whose_words_are_elements_is_one_name(on_page):
    html = "<div id=force onclick=''><span class=word>Force</span> <span class=word>push</span></div>"
    assert on_page(html, "click Push")[1] == []
    assert on_page(html, "click Force push")[1] == ["force"]


def test_a_number_after_a_name_is_no_count(on_page):
    html = "<a id=billing href=#b>Billing 2</a> <a id=issues href=#i>Issues 12</a>"
    assert on_page(html, "click Issues; click Billing")[1] == ["issues"]


def test_a_count_that_the_layout_contradicts_is_refused(on_page):
    html = "<div style='display:flex;flex-direction:column-reverse'><button>Edit</button><button>Edit</button></div>"
    assert on_page(html, "click the first Edit button")[1] == []
