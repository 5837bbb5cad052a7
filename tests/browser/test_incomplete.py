"""The weaker signs of a list that holds more than it shows. Without them, `expect no` would pass on a part."""

import pytest

POSTS = "".join(f"<div style='height:40px'>Post {number}</div>" for number in range(40))
MEASURES = "feed.getBoundingClientRect().bottom < innerHeight + 99"


@pytest.mark.parametrize(
    ("script", "sides"),
    [
        (f"onscroll = () => {MEASURES}", ["below"]),
        (f"onscroll = () => [feed].forEach((feed) => {MEASURES})", []),
        ("fetch('/posts?page=1').then((answer) => answer.text()); onscroll = () => window.throttled?.()", ["below"]),
        ("fetch('/posts').then((answer) => answer.text()); onscroll = () => window.throttled?.()", []),
    ],
)
def test_an_endless_list_is_known_by_its_listener_or_its_requests(page, script, sides):
    view = page.open(f"<h1>Feed</h1><div id=feed>{POSTS}</div><script>{script}</script>")
    assert [node.kind for node in view.nodes if "incomplete" in node.states] == sides


@pytest.mark.parametrize(("name", "is_read"), [("scrollbar-wrap", True), ("teaser", False)])
def test_what_a_scripted_scroll_bar_hides_is_read(page, name, is_read):
    page.open(f"<div class={name} style='height:100px;overflow:hidden'>{POSTS}</div>")
    assert ("Post 39" in page.names) == is_read
