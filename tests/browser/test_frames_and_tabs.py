"""Frames, tabs, history and native dialogs."""

import pytest

FORM = "<input aria-label=Card><button onclick='this.textContent = `Paid ${this.previousSibling.value}`'>Pay</button>"


@pytest.mark.parametrize("other_site", [False, True])
def test_nested_frames_far_down_are_read_and_operated(page, site, other_site):
    inner = site.add(f"<div style='height:400px'></div>{FORM}")
    outer = site.add(
        f"<button>Pay</button><iframe title=Inner src={inner} style='margin:30px'></iframe>", other_site=other_site
    )
    page.open(
        f"<h1>Shop</h1><iframe title=Outer src={outer} style='margin-top:2000px;border:9px solid' height=300 width=500></iframe>End"
    )
    assert page.outline == [
        "heading Shop",
        "iframe Outer",
        "  button Pay",
        "  iframe Inner",
        "    textbox Card",
        "    button Pay",
        "text End",
    ]
    assert "offscreen" in page.node("Card").states
    assert [node.url for node in page.view.nodes if node.role == "iframe"] == [outer, inner]
    page.type("Card", "42")
    assert page.view.focused == page.node("Card").id
    page.type(None, "1")
    page.click(page.view.nodes[5])
    assert page.names == ["Shop", "Outer", "Pay", "Inner", "Card", "Paid 421", "End"]
    x, y = page.node("Paid 421").bounds.centre
    assert page.evaluate(f"document.elementFromPoint({x}, {y}).title") == "Outer"


def test_a_frame_under_a_cover_is_blocked(page, site):
    page.open(f"<iframe src={site.add(FORM, other_site=True)}></iframe><div style='position:fixed;inset:0'>Wait</div>")
    assert "blocked" in page.node("Pay").states
    for receipt in (page.attempt("click", "Pay"), page.attempt("type", "Card", text="1")):
        assert receipt.status == "rejected"
    assert page.node("Card").value == ""


@pytest.mark.parametrize("other_site", [False, True])
def test_a_frame_that_navigates_or_tells_its_parent_is_followed(page, site, other_site):
    second = site.add(
        "<button onclick='parent.postMessage(`Told`, `*`)'>Tell</button>", delay=0.2, other_site=other_site
    )
    first = site.add(f"<form action={second}><button>Next</button></form>", other_site=other_site)
    page.open(f"<iframe src={first}></iframe><script>onmessage = (event) => document.body.append(event.data)</script>")
    page.click("Next")
    page.click("Tell")
    assert page.names == ["Tell", "Told"]


def test_a_link_that_loads_another_frame_is_followed(page, site):
    page.open(f"<a target=f href={site.add('Loaded', delay=0.2)}>Go</a><iframe name=f></iframe>")
    page.click("Go")
    assert page.names == ["Go", "Loaded"]


def test_written_sandboxed_scaled_and_lazy_frames(page, site):
    page.open(f"""<iframe id=w></iframe><iframe sandbox srcdoc="<input type=checkbox aria-label=Boxed>"></iframe>
        <iframe style="transform:scale(.5)" srcdoc="<input type=checkbox aria-label=Small style='margin:99px'>"></iframe>
        <iframe loading=lazy src={site.add("Lazy")} style="display:block;margin-top:20000px"></iframe><script>
        w.contentDocument.write("<body contenteditable aria-label=Editor>"); w.contentDocument.close()</script>""")
    assert not page.view.busy and not page.view.truncated
    page.type("Editor", "Hello")
    page.click("Boxed")
    page.click("Small")
    assert [page.node("Editor").value, page.node("Boxed").states, page.node("Small").states] == [
        "Hello",
        ("checked",),
        ("checked",),
    ]


@pytest.mark.parametrize(
    "opener", ["<a href={} target=_blank>Open</a>", "<button onclick='window.open(`{}`)'>Open</button>"]
)
def test_a_new_tab_comes_to_the_front_and_closing_it_returns(page, site, opener):
    invoice = site.add("<title>Invoice</title><button onclick='window.close()'>Done</button>", delay=0.2)
    page.open("<title>Shop</title>" + opener.format(invoice))
    page.click("Open")
    assert [(tab.title, tab.active) for tab in page.view.tabs] == [("Shop", False), ("Invoice", True)]
    shop, second = (tab.id for tab in page.view.tabs)
    page.do("switch_tab", text=shop)
    assert page.names == ["Open"]
    page.do("switch_tab", text=second)
    page.click("Done")
    assert page.names == ["Open"]
    page.click("Open")
    page.do("close_tab")
    assert [tab.title for tab in page.view.tabs] == ["Shop"]
    assert page.attempt("switch_tab", text=second).status == "rejected"


def test_a_tab_opened_from_another_site_s_frame_comes_to_the_front(page, site):
    link = site.add(f"<a target=_blank href={site.add('Opened', delay=0.3)}>Open</a>", other_site=True)
    page.open(f"<iframe src={link}></iframe>")
    page.click("Open")
    assert page.names == ["Opened"]


def test_a_pop_up_that_is_written_and_never_closed_is_not_busy(page):
    page.open("<button onclick='window.open().document.write(`Receipt`)'>Print</button>")
    page.click("Print")
    assert (page.names, page.view.busy) == (["Receipt"], False)


def test_history(page, site):
    page.executor.reset()
    page.open(f"<a href={site.add('<a href=#x>Two</a>')}>One</a>")
    assert page.attempt("back").status == "failed"
    page.click("One")
    page.click("Two")
    page.do("back")
    assert "#" not in page.view.url
    page.do("back")
    assert page.names == ["One"]
    page.do("forward")
    before = page.node("Two").id
    page.do("reload")
    assert page.node("Two").id != before


def test_native_dialogs_are_nodes(page, tmp_path):
    page.open("<button onclick='alert(`Hi`); document.title = [confirm(`Sure?`), prompt(`Name?`, `Bob`)]'>Ask</button>")
    page.click("Ask")
    assert page.outline == ["button Ask", "dialog", "  text Hi", "  button OK"]
    assert "blocked" in page.node("Ask").states
    assert page.attempt("click", "Ask").status == "rejected"
    assert page.executor.screenshot(tmp_path / "shot", []) is None
    page.click("OK")
    page.click("Cancel")
    assert page.node("Name?").value == "Bob"
    page.type("Name?", "艾达")
    page.do("press", keys=("Enter",))
    assert (page.view.title, page.outline) == ("false,艾达", ["button Ask"])


def test_a_dialog_during_a_load_in_a_frame_or_in_a_new_tab_hangs_nothing(page, site):
    asking = "<script>alert('Early')</script><p>Loaded</p>"
    page.open(asking)
    page.click("OK")
    assert page.names == ["Loaded"]
    page.open(f"<iframe src={site.add(asking, other_site=True)}></iframe>")
    page.wait_for("Early")
    page.click("OK")
    page.wait_for("Loaded")
    page.open(f"<a target=_blank href={site.add(asking)}>Open</a>")
    page.click("Open")
    page.click("OK")
    assert page.names == ["Loaded"]


def test_the_question_before_leaving(page, site):
    page.open(f"<a href={site.add('Away')}>Go</a><script>onbeforeunload = () => true</script>")
    page.click("Go")
    page.click("Stay")
    assert page.names == ["Go"]
    page.click("Go")
    page.click("Leave")
    assert page.names == ["Away"]


@pytest.mark.parametrize("script", ["alert(`Left open`)", "onbeforeunload = () => true"])
def test_the_next_episode_inherits_no_dialog(page, script):
    page.open(f"<button onclick='{script}'>Go</button>")
    page.click("Go")
    page.open("Fresh")
    assert page.names == ["Fresh"]
