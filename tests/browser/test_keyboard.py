"""Typing, choosing and pressing."""

import pytest

from tandem_browser.actions.pickers import readings

TEXTS = [
    "<a> & \"b\" 'c' \\ `${d}` +",
    "你好，世界",
    "naïve e\u0301 👩‍👩‍👧",
    "שלום",
    " x ",
    "a\tb",
    "x" * 5000,
    "y",
    "",
]


def test_any_text_replaces_what_a_field_held(page):
    page.open("<input aria-label=Line value=old><textarea aria-label=Area>old</textarea>")
    for text in TEXTS:
        for name in ("Line", "Area"):
            page.type(name, text)
            assert page.node(name).value == text


def test_a_newline_never_submits_a_single_line_field(page):
    page.open("<form onsubmit='document.title=`sent`;return false'><input aria-label=Line><textarea aria-label=Area>")
    page.type("Area", "a\r\nb\n")
    page.type("Line", "a\nb\n")
    page.type(None, "\nc")
    assert (page.node("Line").value, page.node("Area").value, page.view.title) == ("a bc", "a\nb\n", "")
    page.do("press", keys=("Enter",))
    assert page.view.title == "sent"


@pytest.mark.parametrize("text", ["Par", "巴黎"])
def test_suggestions_that_listen_for_keys_appear(page, text):
    page.open("<input aria-label=City onkeyup='setTimeout(() => o.textContent = this.value + `…`, 200)'><p id=o>")
    page.type("City", text)
    assert f"{text}…" in page.names


def test_a_mask_that_takes_one_key_at_a_time_gets_them(page):
    page.open("""<input aria-label=Pin id=pin><script>let held = "";
        pin.onkeydown = (event) => { if (/^\\d$/.test(event.key)) { pin.value = held += event.key; return false }
                                     if (event.key === "Backspace") held = "" };
        pin.oninput = () => pin.value = held</script>""")
    page.type("Pin", "1234")
    assert page.node("Pin").value == "1234"


def test_a_code_is_spread_over_boxes_that_pass_the_focus_on(page):
    page.open("".join(f"<input aria-label=D{n} maxlength=1 oninput='this.nextSibling?.focus()'>" for n in range(4)))
    page.type("D0", "9876")
    assert [node.value for node in page.view.nodes] == list("9876")


def test_rich_text(page):
    page.open("<div contenteditable aria-label=Body><p>Old <b>text</b></p><p>more</p></div>")
    page.type("Body", "First line\nSecond 行")
    assert page.node("Body").value == "First line\nSecond 行"
    page.type("Body", "")
    assert page.node("Body").value == ""


def test_pickers_take_iso_values_and_refuse_others(page):
    cases = {
        "date": ("2031-04-25", "04/05/2031"),
        "time": ("14:30", "25:00"),
        "datetime-local": ("2031-04-25T14:30", "2031-02-30T14:30"),
        "month": ("2031-04", "04/31"),
        "color": ("#3366ff", "bluish"),
        "range": ("70", "170"),
        "number": ("-1.5", "1,5"),
    }
    page.open("".join(f"<input type={kind} aria-label={kind} oninput='document.title=this.value'>" for kind in cases))
    for kind, (good, bad) in cases.items():
        page.type(kind, good)
        receipt = page.attempt("type", kind, text=bad)
        assert (receipt.status, page.node(kind).value, page.view.title) == ("failed", good, good)
        assert "takes a" in receipt.message


@pytest.mark.parametrize(
    ("kind", "text", "values"),
    [
        ("date", "April 25th, 2031", ["2031-04-25"]),
        ("date", "25.4.2031", ["2031-04-25"]),
        ("date", "2031年4月5日", ["2031-04-05"]),
        ("date", "2031-04-05", ["2031-04-05"]),
        ("date", "04/05/2031", ["2031-04-05", "2031-05-04"]),
        ("date", "04/05/31", ["04/05/31"]),
        ("time", "2:30pm", ["14:30"]),
        ("time", "14:30:15", ["14:30:15"]),
        ("datetime-local", "25 Apr 2031 9 AM", ["2031-04-25T09:00"]),
    ],
)
def test_dates_as_people_write_them(kind, text, values):
    assert readings(kind, text) == values


def test_a_field_that_uses_up_its_text_gets_it_once(page):
    page.open(
        "<input aria-label=Code oninput='if (this.value.length == 4) document.title += this.value, this.value = ``'>"
    )
    page.type("Code", "1234")
    assert page.view.title == "1234"


def test_a_password_is_confirmed_without_being_shown(page):
    page.open("<input type=password aria-label=Long><input type=password aria-label=Short maxlength=4>")
    page.type("Long", "hunter2")
    receipt = page.attempt("type", "Short", text="hunter2")
    assert receipt.status == "failed"
    assert "hunt" not in receipt.message


def test_nothing_is_typed_where_it_cannot_go(page):
    page.open("""<input aria-label=Off disabled><input aria-label=Fixed readonly><button>Go</button>
        <input aria-label=Shy onfocus="other.focus()"><input id=other aria-label=Other>""")
    for name, reason in {"Off": "disabled", "Fixed": "read-only", "Go": "not take text", "Shy": "the focus"}.items():
        receipt = page.attempt("type", name, text="x")
        assert receipt.status == "rejected"
        assert reason in receipt.message
    assert not any(node.value for node in page.view.nodes)


def test_a_field_under_its_own_floating_label_takes_text(page):
    page.open("""<div style="position:relative"><input aria-label=Mail>
        <div style="position:absolute;inset:0">you@example.org</div></div>""")
    page.type("Mail", "a")
    assert page.node("Mail").value == "a"


def test_select_tells_the_page_and_adds_to_a_multiple_choice(page):
    page.open("""<select aria-label=Plan onchange="document.title = this.value"><option>Free<optgroup label=Paid>
        <option value=t> Team  plan </select><select multiple aria-label=Tags><option selected>a<option>b</select>""")
    page.do("select", "Plan", text="Team plan")
    page.do("select", "Tags", text="b")
    assert (page.view.title, page.node("Tags").value) == ("t", "a, b")
    assert page.attempt("select", "Plan", text="Gold").status == "rejected"


def test_a_field_with_suggestions_can_be_chosen_from_or_typed_into(page):
    page.open("<input list=l aria-label=Fruit><datalist id=l><option>Apple<option value=Pear></datalist>")
    assert page.node("Fruit").options == ("Apple", "Pear")
    page.do("select", "Fruit", text="Pear")
    assert page.node("Fruit").value == "Pear"
    page.type("Fruit", "Fig")
    assert page.node("Fruit").value == "Fig"


def test_chords_and_keys(page):
    page.open("<input aria-label=A value=old><input aria-label=B>")
    page.do("press", "A", keys=("Control", "a"))
    for key in ("+", "é", " ", "Tab"):
        page.do("press", keys=(key,))
    assert (page.node("A").value, page.view.focused) == ("+é ", page.node("B").id)
    assert page.attempt("press", keys=("Control", "NoSuchKey")).status == "failed"
    page.do("press", keys=("x",))
    assert page.node("B").value == "x"
