"""`read list`, and the steps that read addresses."""

import pytest

STEP = "read list Results as hits"
MENU = "<nav><ul><li><a href=/a>Home</a><li><a href=/b>Shop</a><li><a href=/c>Results</a></ul></nav>"
STYLE = """<style>.grid {display: flex; flex-wrap: wrap; width: 690px} .card {width: 220px; margin: 4px}
.badge {font-size: 10px} h3 {margin: 0}</style>"""
GOODS = [
    {"title": "Kettle", "text": "", "price": "$25.00", "text 2": "Boils a litre of water in a minute"},
    {"title": "Toaster", "text": "Sale", "price": "$1,040.50", "text 2": "Browns two slices, evenly"},
    {"title": "Mixer", "text": "", "price": "$9.00", "text 2": ""},
    {"title": "Grill", "text": "", "price": "Sold out", "text 2": "For the balcony or the garden"},
    {"title": "Pan", "text": "New", "price": "$12.00", "text 2": "Cast iron, which lasts for life"},
]


def card(good, tag="div"):
    return f"""<{tag} class=card><h3><a href=/{good["title"]}>{good["title"]}</a></h3>
    <div class=badge>{good["text"]}</div><div>{good["price"]}</div><p>{good["text 2"]}</p><button>Add</button></{tag}>"""


def cards(goods, tag="div"):
    return "".join(card(good, tag) for good in goods)


def without_urls(episode):
    assert episode.done, episode.message
    hits = episode.outputs["hits"]
    assert all(hit.pop("url").endswith("/" + hit["title"]) for hit in hits)
    return hits


LAYOUTS = {
    "grid": f"<h2>Results</h2><div class=grid>{cards(GOODS)}</div>",
    "list": f"<ul aria-label=Results>{cards(GOODS, 'li')}</ul>",
    "loose, below a toolbar": f"<h2>Results (5)</h2><div>Sort <select><option>Name</select></div>{cards(GOODS)}",
    "rows of a grid": "<h2>Results</h2>"
    + "".join(f"<div class=grid>{cards(GOODS[n : n + 2])}</div>" for n in (0, 2, 4)),
    "between sections": "".join(
        f"<section><h2>{title}</h2><div class=grid>{cards(goods, 'article')}</div></section>"
        for title, goods in (("Featured", GOODS[:2]), ("Results", GOODS), ("Seen", GOODS[3:]))
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_cards_that_lack_a_part_keep_their_keys(run, layout):
    assert without_urls(run(STYLE + MENU + LAYOUTS[layout], STEP)) == GOODS


def test_labels_become_keys(run):
    def person(name, team, since):
        return f"""<li><b>{name}</b><p>Team: {team}</p><dl><dt>Since<dd>{since}</dl><p>{name.lower()}@example.org</p>
        <ul><li>staff<li>{team.lower()}</ul></li>"""

    html = f"<h1>Results</h1><ul>{person('Ann', 'Sales', '2031')}{person('Bob', 'Legal', '2029')}</ul>"
    assert run(html, "读取 列表 Results 为 hits").outputs["hits"] == [
        {"title": "Ann", "Team": "Sales", "Since": "2031", "email": "ann@example.org", "tags": "staff, sales"},
        {"title": "Bob", "Team": "Legal", "Since": "2029", "email": "bob@example.org", "tags": "staff, legal"},
    ]


def test_a_value_that_some_cards_share_is_no_label(run):
    def order(number, client):
        return f"<li><h3>Order {number}</h3><div><p>{client}<p>{number}.50</div><div>By <a href=/ann>Ann</a></div>"

    clients = ["Acme", "Acme", "Bolt", "Zed", "Corp"]
    hits = run(f"<h1>Results</h1><ul>{''.join(map(order, range(5), clients))}</ul>", STEP).outputs["hits"]
    assert [hit["text"] for hit in hits] == clients


def test_cards_across_pages_leave_out_a_list_that_looks_the_same(run, site):
    def render(page):
        featured = f"<h2>Featured</h2><div class=grid>{cards(GOODS[3:])}</div>"
        results = f"<h2>Results</h2><div class=grid>{cards(GOODS[page * 2 - 2 : page * 2])}</div>"
        return STYLE + MENU + featured + results + f"<a href=?page={page + 1}>Next</a>" * (page < 3)

    assert without_urls(run(site(render), "read list Results across Next as hits")) == GOODS


def test_a_list_with_more_to_load_is_read_whole_or_not_at_all(run):
    html = """<h1>Results</h1><ul id=list></ul><button id=more onclick=add()>Load more</button><script>let n = 0;
    function add() { for (const _ of 'ab') list.innerHTML += `<li>Item ${++n}`; if (n == 6) more.remove() } add()</script>"""
    assert "cannot be read whole" in run(html, STEP, wait=0).message
    hits = run(html, "read list Results across Load more as hits").outputs["hits"]
    assert hits == [{"title": f"Item {number}"} for number in range(1, 7)]


def test_one_result_and_none(run):
    one = run(f"{STYLE}{MENU}<h2>Results</h2>{card(GOODS[2])}", STEP)
    assert without_urls(one) == [{"title": "Mixer", "price": "$9.00"}]
    assert run(f"{MENU}<h2>Results</h2><p>No results found.</p>", STEP).outputs == {"hits": []}
    assert not run(f"{MENU}<h2>Results</h2><p>Something went wrong.</p>", STEP, wait=0).done


def test_addresses(run):
    html = "<title>Help</title><p>Manual</p><a href='/docs/m.pdf?a=1'>Manual</a> <a href='#'>Chat</a>"
    steps = (
        "read the address of Manual as link; read page url as here; 读取 页面标题 为 title; 读取 Manual 的链接 为 again"
    )
    outputs = run(html, steps).outputs
    assert outputs["link"] == outputs["again"] == outputs["here"] + "docs/m.pdf?a=1"
    assert outputs["title"] == "Help"
    assert "has no address" in run(html, "read the address of Chat as link", wait=0).message


def test_a_label_with_the_same_words_is_still_read(run):
    html = """<title>Shop</title><p>List price: $5</p><label>Page title <input value=Welcome></label>
    <table><tr><th>Name<th>Address<tr><td><a href=/ann>Ann</a><td>1 Elm St</table>"""
    episode = run(html, "read List price as a; read Page title as b; read the address of Ann as c")
    assert episode.outputs == {"a": "$5", "b": "Welcome", "c": "1 Elm St"}, episode.message
