"""What the tree says of a page."""

import pytest

from tandem_core.convert import structure, unstructure
from tandem_core.protocol import View, WaitAction

PIXEL = "data:image/gif;base64,R0lGODlhAQABAAAAACw="


def test_inline_text_is_merged_and_controls_stand_apart(page):
    page.open("""<p>Welcome, <b>Ada</b>!</p><p>Read <a href=/t>the <i>terms</i></a> or <span onclick=0>skip</span></p>
        <div>one<br>two</div><pre>a\n  b</pre><p><span>Tag</span><span style="margin-left:4px">Other</span></p>""")
    assert page.outline == [
        "text Welcome, Ada!",
        "generic",
        "  text Read",
        "  link the terms",
        "  text or",
        "  generic skip",
        "generic",
        "  text one",
        "  text two",
        "text a\n  b",
        "text Tag Other",
    ]
    assert page.node("the terms").url.endswith("/t")


def test_text_is_also_called_by_its_opening_element_or_its_id(page):
    page.open("<p><b>Status</b> Shipped</p><p id=grandTotal>42</p><li><i>Due</i> today</li><div><b id=tax>7</b></div>")
    assert [node.aliases for node in page.view.nodes] == [("Status",), ("grand total",), ("Due",), ("tax",)]


def test_a_table_keeps_its_empty_cells(page):
    page.open("""<table><caption>Orders</caption><tr><th>Who<th><th>Do
        <tr><th>Carol<td><td><button>Delete</button></table>""")
    assert page.outline == [
        "table Orders",
        "  text Orders",
        "  row",
        "    columnheader Who",
        "    columnheader",
        "    columnheader Do",
        "  row",
        "    rowheader Carol",
        "    cell",
        "    cell",
        "      button Delete",
    ]


def test_headers_after_an_empty_corner_head_columns(page):
    page.open("<table><tr><td><th>Good<tr><th>Food<td><input type=radio></table>")
    assert (page.node("Good").role, page.node("Food").role) == ("columnheader", "rowheader")


def test_a_header_or_a_list_item_has_its_role_only_where_aria_gives_it(page):
    page.open("""<header><a href=/>Shop</a></header><article><header><a href=/a>Story</a></header>Text</article>
        <ul role=menu><li role=none><a role=menuitem href=/b>Open</a></ul>
        <table role=presentation><tr><td>Laid out</table><table role=grid><tr><td>Editable</table>""")
    assert [line.strip() for line in page.outline] == [
        *("banner", "link Shop", "article", "link Story", "text Text", "menu", "menuitem Open"),
        *("table", "row", "cell Laid out", "grid", "row", "gridcell Editable"),
    ]


def test_a_control_is_also_called_by_what_it_keeps_for_screen_readers(page):
    page.open("""<style>.sr {position:absolute; clip-path:inset(50%)}</style>
        <a href=/1>Change<span class=sr> name</span></a> <a href=/2>Change<span class=sr> address</span></a>
        <button>Save<span style="opacity:0">d</span></button><p>Total<span class=sr> secret</span></p>""")
    assert [(node.name, node.aliases) for node in page.view.nodes] == [
        ("Change", ("Change name",)),
        ("Change", ("Change address",)),
        ("Save", ()),
        ("Total", ()),
    ]


def test_an_icon_is_named_by_the_text_that_a_screen_reader_would_say(page):
    page.open("""<style>.sr {position:absolute; clip-path:inset(50%)} button {width:30px; height:30px}</style>
        <button><span class=sr>Light theme</span><span class=sr hidden>Dark theme</span></button>
        <button><span hidden>Save</span></button>
        <label for=q><svg aria-label=Search width=9 height=9></svg></label><input id=q>""")
    assert page.names == ["Light theme", "Save"]
    assert page.node("Search").role == "textbox"


def test_cards_group_their_text_with_their_controls(page):
    page.open("<div><div><div><h3>Pro</h3><button>Buy</button></div></div></div><ul><li>Plain</ul>")
    assert page.outline == ["generic", "  heading Pro", "  button Buy", "list", "  listitem Plain"]


HIDDEN = [
    "<div hidden>{}</div>",
    "<div style='visibility:hidden'>{}</div>",
    "<div style='opacity:0'>{}</div>",
    "<div style='height:0;overflow:hidden'>{}</div>",
    "<div style='max-height:0;overflow:auto'><div style='overflow:auto'>{}</div></div>",
    "<div style='position:absolute;left:-9999px'>{}</div>",
    "<div style='position:absolute;width:1px;height:1px;overflow:hidden'>{}</div>",
    "<div style='position:absolute;clip:rect(0 0 0 0)'>{}</div>",
    "<div style='position:fixed;left:100%;top:0'>{}</div>",
    "<div style='transform:scale(0)'>{}</div>",
    "<div style='content-visibility:hidden'>{}</div>",
    "<div style='width:200px;overflow:hidden'><div style='margin-left:200px;width:200px'>{}</div></div>",
    "<div style='overflow:auto;position:relative'><div style='position:absolute;left:-9999px'>{}</div></div>",
    "<div style='width:9em;overflow:clip'><div style='translate:9em'><div style='position:absolute'>{}</div></div></div>",
    "<details><summary></summary>{}</details>",
    "<dialog>{}</dialog>",
    "<div popover>{}</div>",
    "<template>{}</template>",
]


def test_nothing_hidden_is_in_the_tree(page):
    page.open(
        "".join(way.format(f"text {n}<button>button {n}</button><input value={n}>") for n, way in enumerate(HIDDEN))
    )
    assert [
        (node.role, node.name, node.value)
        for node in page.view.nodes
        if node.role not in ("group", "button") or "button" in node.name
    ] == []


def test_what_escapes_a_hidden_or_clipping_parent_is_kept(page):
    page.open("""<div style="visibility:hidden">no <b style="visibility:visible">Shown</b></div>
        <div style="height:0;overflow:hidden"><button style="position:absolute;top:50px">Escaped</button></div>
        <div style="margin-top:3000px"><button style="position:fixed;top:90px">Fixed</button></div>
        <div style="display:contents"><button>Far</button></div>""")
    assert {n.name: "offscreen" in n.states for n in page.view.nodes if n.name} == {
        "Shown": False,
        "Escaped": False,
        "Fixed": False,
        "Far": True,
    }


def test_fields_have_names_values_and_states(page):
    page.open("""<label>Name <input value=Ada required></label><span id=l>Secret</span>
        <input type=password aria-labelledby=l value=hunter2><input placeholder=Search name=q_term type=search>
        <label>Plan <select><option>Free<option selected>Team<option disabled>Gone</select></label>
        <select multiple aria-label=Tags><option selected>a<option>b<option selected>c</select>
        <textarea aria-label=Notes readonly>x\ny</textarea><input type=date aria-label=Day>
        <fieldset disabled><input type=checkbox aria-label=Off checked></fieldset><input type=submit>
        <div role=switch aria-label=Dark>o</div><div role=combobox aria-label=Country aria-expanded=false>Peru</div>""")
    fields = {name: page.node(name) for name in ("Name", "Secret", "Search", "Plan", "Tags", "Notes", "Off", "Country")}
    assert {name: (node.role, node.value, node.states) for name, node in fields.items()} == {
        "Name": ("textbox", "Ada", ("editable", "required")),
        "Secret": ("textbox", "•••••••", ("editable", "password")),
        "Search": ("searchbox", "", ("editable",)),
        "Plan": ("combobox", "Team", ()),
        "Tags": ("listbox", "a, c", ("multiple",)),
        "Notes": ("textbox", "x\ny", ("multiline", "readonly")),
        "Off": ("checkbox", None, ("checked", "disabled")),
        "Country": ("combobox", "Peru", ("collapsed",)),
    }
    assert fields["Plan"].options == ("Free", "Team")
    assert page.node("Day").kind == "date"
    assert page.node("Submit").role == "button"
    assert page.node("Dark").states == ("unchecked",)
    assert "hunter2" not in repr(page.view)
    assert structure(unstructure(page.view), View, "view") == page.view


def test_the_browser_s_complaint_about_a_field_is_an_alert(page):
    page.open("<form><input aria-label=Mail required><input required><button>Send</button></form>")
    page.click("Send")
    assert [node.role for node in page.view.nodes] == ["form", "textbox", "alert", "textbox", "button"]
    assert "invalid" in page.node("Mail").states
    page.type("Mail", "a")
    assert "alert" not in [node.role for node in page.view.nodes]


def test_script_handlers_make_an_element_clickable(page):
    page.open("""<div id=root><div onclick=0>Attribute</div><div id=a>Listener</div><div id=b>React</div>
        <div style="cursor:pointer"><b>Hand</b></div><div>Plain</div><button>Real</button></div>
        <script>a.addEventListener("mousedown", () => {}); b.__reactProps$x = {onMouseDown() {}};
        root.addEventListener("click", () => {})</script>""")
    assert [n.name for n in page.view.nodes if "clickable" in n.states] == ["Attribute", "Listener", "React", "Hand"]


def test_like_spans_whose_clicks_may_be_delegated_stand_apart(page):
    page.open("""<div><span class=tag>Red</span> <span class=tag>Blue</span></div>
        <p><span class=sum>42</span> <span class=unit>EUR</span> or <span data-action=undo>undo</span></p>""")
    assert page.names == ["Red", "Blue", "42 EUR or", "undo"]


def test_a_drop_down_that_is_worked_through_an_unseen_input_is_one_combobox(page):
    page.open("""<div style="position:relative;width:200px" onclick="this.firstElementChild.ariaExpanded = true">
        <input role=combobox readonly aria-label=Zone style="position:absolute;opacity:0;z-index:-1"><div>Beijing</div></div>""")
    page.click("Zone")
    assert [(n.role, n.value, n.states) for n in page.view.nodes if n.name] == [("combobox", "Beijing", ("expanded",))]


def test_icons_are_named_from_their_markup(page):
    page.open(f"""<style>i, img, svg {{display:inline-block;width:16px;height:16px}}</style>
        <button aria-label=Close>×</button><button title=Print><i></i></button><button><i class="fa fa-trash"></i></button>
        <a href=#><img src="{PIXEL}" alt=Home></a><img src="/icons/send-mail.png" onclick=0><i id=replyAll onclick=0></i>
        <button><svg><title>Zoom</title></svg></button><button aria-label="Delete Carol">Delete</button>
        <button><i></i><span style="position:absolute;clip:rect(0 0 0 0)">Menu</span></button>""")
    words = [(node.name, *node.aliases)[:2] for node in page.view.nodes]
    assert words == [
        ("Close", "×"),
        ("Print",),
        ("", "trash"),
        ("Home",),
        ("", "send mail"),
        ("", "reply all"),
        ("Zoom",),
        ("Delete", "Delete Carol"),
        ("Menu",),
    ]


BOX = "position:fixed;left:40%;top:40%;width:20%;height:20%;background:white"
VEIL = "position:fixed;inset:0;background:#0008"


@pytest.mark.parametrize(
    "modal",
    [
        "<dialog id=d><button>Yes</button></dialog><script>d.showModal()</script>",
        f"<div style='{VEIL}'><div style='{BOX}'><button>Yes</button></div></div>",
        f"<div style='{BOX};z-index:2'><button>Yes</button></div><div style='{VEIL}'></div>",
        f"<div role=dialog aria-modal=true style='{BOX}'><button>Yes</button></div>",
    ],
)
def test_nodes_behind_a_modal_are_blocked(page, modal):
    page.open(f"<button>Save</button><p style='position:relative;margin-top:2000px'><a href=#>Far</a></p>{modal}")
    assert {n.name: "blocked" in n.states for n in page.view.nodes if n.name} == {
        "Save": True,
        "Far": True,
        "Yes": False,
    }


def test_a_backdrop_behind_the_page_or_a_shell_around_it_blocks_nothing(page):
    page.open(f"""<div style='{VEIL};z-index:-1'></div><button>Save</button>
        <div role=dialog aria-modal=true style='position:fixed;bottom:0'><button>Accept</button></div>""")
    assert not any("blocked" in node.states for node in page.view.nodes)
    page.open("<div style='position:fixed;inset:0'><button>Save</button></div>")
    assert page.node("Save").states == ()


@pytest.mark.parametrize("mode", ["open", "closed"])
def test_shadow_roots_are_read_and_clicked(page, mode):
    page.open(f"""<div id=host><b slot=s>Slotted</b><b>Unslotted</b></div><script>
        const root = host.attachShadow({{mode: "{mode}"}});
        root.innerHTML = '<div role=menuitem><slot name=s></slot></div><label>Inner <input></label>';
        root.firstChild.onclick = () => document.title = "clicked"</script>""")
    assert page.names == ["Slotted", "Inner", "Inner"]
    page.click("Slotted")
    page.type("Inner", "x")
    assert (page.view.title, page.node("Inner").value, page.view.focused) == ("clicked", "x", page.node("Inner").id)


def test_a_closed_root_in_the_html_is_found_once_it_is_looked_for(page):
    page.open("<div><template shadowrootmode=closed><input type=checkbox aria-label=Inside></template></div>")
    page.wait(lambda view: not view.busy)
    page.executor.execute(WaitAction(30, looking_for="Inside"))
    page.click("Inside")
    assert page.node("Inside").states == ("checked",)


def test_unchanged_nodes_are_the_same_objects_and_ids_are_never_reused(page):
    html = "<p id=p>One</p><button onclick='p.textContent=`Two`'>Go</button>"
    before = page.open(html).nodes
    assert page.view.nodes is before
    page.click("Go")
    after = page.view.nodes
    assert (after[0].id, after[0].name) == (before[0].id, "Two")
    assert after[1] is before[1]
    assert not {node.id for node in page.open(html).nodes} & {node.id for node in before}


def test_past_the_limit_the_screen_is_kept_and_the_view_says_so(own_browser):
    page = own_browser(max_nodes=100)
    view = page.open("<p>line</p>" * 500 + "<button style='position:fixed;top:0;right:0'>Last</button>")
    assert view.truncated
    assert len(view.nodes) < 110
    assert page.names[-1] == "Last"


def test_pages_that_replace_built_ins_or_forbid_scripts_are_read(page):
    page.open("""<form><input name=parentNode aria-label=A><input name=firstChild><input name=hidden>
        <input name=nextSibling><input name=localName><input name=id><button type=button>Go</button></form><p>After</p>
        <script>Array.prototype.toJSON = () => "x"; JSON.stringify = window.eval = window.Map = window.Promise = null;
        document.body.append("lone \\ud800")</script>""")
    page.click("Go")
    assert page.names == ["A", "Go", "After", "lone \ufffd"]
    page.open("<button>Go</button>", Content_Security_Policy="default-src 'none'; require-trusted-types-for 'script'")
    page.click("Go")


def test_a_control_stands_once_under_the_words_that_people_use(page):
    page.open("""<div role=menu style="cursor:pointer"><span>Sort</span><div hidden><a role=menuitem>Newest</a></div></div>
        <div title="Cut this cell" style="cursor:pointer;display:inline-block"><button>x</button></div>
        <div style="cursor:pointer;padding:30px"><button>Inside a card</button></div>
        <span class=tickWidget style="cursor:pointer"><input type=checkbox id=m style="opacity:0"></span><label for=m>Minor</label>
        <div role=menuitem><div>Save</div><div>Ctrl+Shift+S</div></div>""")
    assert page.outline == [
        "menu Sort",
        "button x",
        "generic",
        "  button Inside a card",
        "checkbox Minor",
        "text Minor",
        "menuitem Save Ctrl+Shift+S",
    ]
    assert (page.node("Cut this cell").name, page.node("Save").role) == ("x", "menuitem")


def test_a_count_in_a_badge_need_not_be_said(page):
    page.open('<a href=#>Issues <span style="background:#ccc">2</span></a> <a href=#>Invoice <b>2</b></a>')
    assert [node.aliases for node in page.view.nodes] == [("Issues",), ()]
