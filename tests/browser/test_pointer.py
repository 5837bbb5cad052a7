"""Clicks land on their target or not at all."""

import pytest

from tandem_core.protocol import Anchor

LOG = "<script>log = []; addEventListener('click', (event) => log.push(event.target.textContent), true)</script>"


def test_a_covered_target_is_rejected_by_the_name_of_its_cover(page):
    page.open(f"{LOG}<button>Pay</button><div id=banner style='position:fixed;inset:0 0 50% 0'>We use cookies</div>")
    receipt = page.attempt("click", "Pay")
    assert (receipt.status, receipt.message) == (
        "rejected",
        'The button "Pay" is covered by <div#banner> "We use cookies".',
    )
    assert page.evaluate("log") == []


def test_plain_text_under_a_cover_is_rejected(page):
    page.open(f"{LOG}Pay<div style='position:fixed;inset:0'></div>")
    assert (page.attempt("click", "Pay").status, page.evaluate("log")) == ("rejected", [])


def test_a_partly_covered_target_and_one_under_a_sticky_header_are_reached(page):
    page.open(f"""{LOG}<div style="position:sticky;top:0;height:200px;background:gray">Header</div>
        <div style="position:relative;margin:900px 0 2000px"><button style="width:200px">Half</button>
        <div style="position:absolute;top:0;left:60px;width:200px;height:30px"></div></div>""")
    page.evaluate("scrollTo(0, 1050)")
    page.click("Half")
    assert page.evaluate("log") == ["Half"]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ("b.remove()", "is no longer on the page"),
        ("b.hidden = true", "is no longer shown"),
        ("b.textContent = 'Delete all'", 'has become button "Delete all"'),
        ("b.disabled = true", "is disabled"),
        ("b.ariaDisabled = true", "is disabled"),
        ("b.style.pointerEvents = 'none'", "does not take clicks"),
    ],
)
def test_a_target_that_changed_since_it_was_observed_is_rejected(page, change, reason):
    page.open(f"{LOG}<button id=b>Save</button>")
    anchor = page.anchor("Save")
    page.evaluate(change)
    receipt = page.attempt("click", anchor)
    assert (receipt.status, receipt.message) == ("rejected", f'The button "Save" {reason}.')
    assert page.view and page.attempt("click", anchor).status == "rejected"
    assert page.evaluate("log") == []


def test_a_button_whose_row_now_shows_someone_else_is_rejected(page):
    page.open(
        f"{LOG}<table><tr><td id=a>Bob<td id=t>0:01<td><button>Delete</button><tr><td>Carol<td><button>Delete</button>"
    )
    anchor = page.anchor(next(node for node in page.view.nodes if node.role == "button"))
    page.evaluate("t.textContent = '0:02'")
    page.click(anchor)
    page.evaluate("a.textContent = 'Alice'")
    assert page.attempt("click", anchor).message == 'The button "Delete" lies in a row that has changed.'
    assert page.evaluate("log") == ["Delete"]


def test_a_target_of_an_earlier_page_is_rejected(page):
    page.open("<button>Save</button>")
    anchor = page.anchor("Save")
    page.open("<button>Save</button>")
    assert page.attempt("click", anchor).status == "rejected"


def test_what_slips_under_the_pointer_as_it_arrives_is_not_clicked(page):
    page.open(f"""{LOG}<button onmouseover="ad.hidden = false">Play</button>
        <button id=ad hidden style="position:fixed;left:0;top:0;width:200px;height:99px">Buy</button>""")
    page.do("hover", Anchor(600, 600))
    receipt = page.attempt("click", "Play")
    assert (receipt.status, page.evaluate("log")) == ("rejected", [])
    assert "Buy" in receipt.message


def test_a_button_that_a_validation_message_pushes_away_is_rejected_then_clicked(page):
    page.open(f"{LOG}<input aria-label=Code onblur='m.hidden=false'><h1 id=m hidden>Fine</h1><p><button>Go</button>")
    page.evaluate("document.querySelector('input').focus()")
    assert page.attempt("click", "Go").status == "rejected"
    page.click("Go")
    assert page.evaluate("log") == ["Go"]


def test_a_card_is_not_clicked_on_the_button_within_it(page):
    page.open("""<div role=button aria-label=Card style="width:300px;padding:20px;text-align:center"
        onclick="document.title = event.target.localName"><button>Delete</button></div>""")
    page.click("Card")
    assert page.view.title == "div"


def test_a_moving_target_is_clicked_where_it_stops(page):
    page.open(f"{LOG}<button id=b>Catch</button>")
    anchor = page.anchor("Catch")
    page.evaluate("void b.animate({translate: ['0', '600px']}, {duration: 400, fill: 'forwards'})")
    page.click(anchor)
    assert page.evaluate("log") == ["Catch"]


def test_wrapped_links_text_and_far_rows_of_an_inner_list_are_reached(page):
    rows = "".join(f"<div><a href=#{n}>Row {n}</a></div>" for n in range(200))
    page.open(f"""{LOG}<p style="width:14ch;font-family:monospace">aaaaaaaaaa <a href=#>bb cc</a> ddddddddd</p>
        <div style="height:100px;overflow:auto" aria-label=Rows>{rows}</div><p style="margin-top:2000px">Plain</p>""")
    assert "offscreen" in page.node("Row 20").states
    assert "scrollable" in page.node("Rows").states
    for name in ("bb cc", "Row 150", "Plain"):
        page.click(name)
    assert page.evaluate("log") == ["bb cc", "Row 150", "Plain"]


@pytest.mark.parametrize("style", ["display:none", "opacity:0;position:absolute", "position:absolute;left:-9999px"])
def test_a_restyled_checkbox_is_operable(page, style):
    page.open(
        f"<input type=checkbox id=c style='{style}'><label for=c>I <a href=/gone>accept the long terms</a> ok</label>"
    )
    page.click("I accept the long terms ok")
    assert page.node("I accept the long terms ok").states == ("checked",)


def test_a_hidden_checkbox_that_its_parent_toggles(page):
    page.open("<div onclick='c.checked = !c.checked'><input id=c type=checkbox hidden>Agree</div>")
    page.click("Agree")
    assert page.node("Agree").states == ("checked",)


def test_other_buttons_modifiers_and_points(page):
    page.open("""<button style="width:200px;height:99px" ondblclick="log.push('double')" onclick="log.push(event.shiftKey)"
        oncontextmenu="log.push('menu'); return false">Go</button><script>log = []</script>""")
    page.do("double_click", "Go")
    page.do("right_click", "Go")
    page.do("click", "Go", keys=("Shift",))
    page.click(Anchor(50, 50))
    assert page.evaluate("log") == [False, False, "double", "menu", True, False]
    assert page.attempt("click", Anchor(50, 5000)).status == "failed"


def test_hover_opens_a_menu_that_can_then_be_clicked(page):
    page.open(
        f"{LOG}<style>nav:not(:hover) a {{display:none}}</style><nav><div>Account</div><a href=#>Log out</a></nav>"
    )
    page.do("hover", Anchor(600, 600))
    assert page.names == ["Account"]
    page.do("hover", "Account")
    page.click("Log out")
    assert page.evaluate("log") == ["Log out"]


def test_html5_drag(page):
    page.open("""<div draggable=true ondragstart="event.dataTransfer.setData('text', 'card')">Card</div>
        <div id=done style="height:99px;margin-top:1500px" ondragover="return false"
        ondrop="this.textContent = 'Got ' + event.dataTransfer.getData('text')"></div>""")
    assert "draggable" in page.node("Card").states
    page.do("drag", "Card", "done")
    assert "Got card" in page.names


def test_mouse_driven_drag(page):
    page.open("""<div onmousedown="moves = 0">Card</div><div style="margin:200px">Done</div><script>
        onmousemove = (event) => event.buttons && moves++;
        onmouseup = (event) => document.title = `${moves > 2} ${event.target.textContent}`</script>""")
    page.do("drag", "Card", "Done")
    assert page.view.title == "true Done"


def test_scrolling_the_page_and_an_inner_list_that_loads_more(page):
    page.open("""<div aria-label=Feed style="height:100px;overflow:auto" onscroll="this.append('More')">
        <div style="height:500px">First</div></div><p style="margin-top:3000px">End</p>""")
    page.do("scroll", "Feed", text="down")
    assert "More" in page.names
    assert page.evaluate("scrollY") == 0
    page.do("scroll", text="bottom")
    assert "offscreen" not in page.node("End").states
    assert page.do("scroll", text="down").message == "It scrolls no further."


def test_scrolling_an_app_whose_page_does_not_scroll(page):
    page.open("<main style='position:fixed;inset:0;overflow:auto'><p style='margin-top:900px'>End</p></main>")
    page.do("scroll", text="down")
    assert "offscreen" not in page.node("End").states


@pytest.mark.parametrize(
    "way",
    [
        "onscroll = more",
        "document.addEventListener('scrollend', more)",
        "new IntersectionObserver(([seen]) => seen.isIntersecting && setTimeout(more, 30)).observe(end)",
        "(function look() { scrollY ? more() : requestAnimationFrame(look) })()",
    ],
)
def test_a_scroll_returns_after_the_page_has_answered_it(page, way):
    page.open(
        f"<p id=end style='margin-top:3000px'>End<script>const more = () => end.innerText = 'More'; {way}</script>"
    )
    page.do("scroll", text="bottom")
    assert page.names == ["More"]


def keypad(outer, own):
    keys = "".join(f"<button style='width:90px;height:50px'>Key {number}</button>" for number in range(12))
    return f"""<div style="margin:150px;{outer}"><iframe width=400 height=200 style="padding:7px;{own}"
        srcdoc="<body onclick='parent.document.title = event.target.textContent'>{keys}"></iframe></div>"""


@pytest.mark.parametrize(
    ("outer", "own"),
    [
        ("", "transform:rotate(180deg)"),
        ("", "rotate:90deg"),
        ("", "transform:scaleX(-1)"),
        ("transform:rotate(30deg)", "scale:.7 1.2"),
        ("zoom:1.3", "transform:skewX(20deg);transform-origin:0 0"),
    ],
)
def test_a_click_into_a_transformed_frame(page, outer, own):
    page.open(keypad(outer, own))
    page.click("Key 1")
    assert page.view.title == "Key 1"
    page.do("click", Anchor(*page.node("Key 8").bounds.centre))
    assert page.view.title == "Key 8"


def test_a_frame_in_perspective_is_refused(page):
    page.open(keypad("perspective:400px", "transform:rotateY(40deg)"))
    receipt = page.attempt("click", "Key 1")
    assert (receipt.status, page.view.title) == ("rejected", "")
    assert "perspective" in receipt.message
