"""A drag passes only if it did something at its destination."""

from http.server import BaseHTTPRequestHandler

import pytest

from tandem_core.task import Start, Task

# As in react-beautiful-dnd, only the list under a column's title takes a drop. A press selects the card.
BOARD = """<style>section { width: 200px; float: left } ul { min-height: 200px } li { height: 30px; cursor: grab }</style>
<section><h3>To do</h3><ul id=todo><li>Write<li id=fix>Fix<li>Ship</ul></section>
<section><h3>Doing</h3><ul id=doing><li>Review</ul></section><section><h3>Done</h3><ul id=done></ul></section>
<p id=note></p><script>
var card, drop = (list, under) => under ? under.after(card) : list.append(card);
onmousedown = (event) => { card = event.target; note.textContent = 'One card selected'; return false };
onmouseup = ({ target }) => target.closest('ul') && drop(target.closest('ul'), target.closest('li'))</script>"""


@pytest.mark.parametrize(
    ("steps", "column", "cards"),
    [
        ("drag Fix to Done", "done", "Fix"),
        ("drag Fix to Doing", "doing", "Review Fix"),
        ("drag Fix to Review", "doing", "Review Fix"),
        ("drag Write to Ship", "todo", "Fix Ship Write"),
        ("drag Write to Fix", "todo", "Fix Write Ship"),
    ],
)
def test_a_card_arrives(on_page, runner, steps, column, cards):
    episode, _ = on_page(BOARD, steps)
    assert (episode.done, episode.unconfirmed_steps) == (True, 0), episode.message
    assert runner.executor.evaluate(f"{column}.innerText").split() == cards.split()


@pytest.mark.parametrize(
    ("drop", "message"),
    [
        ("", 'nothing arrived at heading "Done"'),
        ("note.textContent = 'That column is full'", "nothing arrived"),
        ("doing.append(card)", "not to the destination"),
        ("done.append(card); setTimeout(() => todo.insertBefore(card, todo.lastChild), 200)", "nothing arrived"),
    ],
)
def test_a_card_that_does_not_arrive_fails_the_step(on_page, drop, message):
    episode, _ = on_page(f"{BOARD}<script>drop = () => {{ {drop} }}</script>", "drag Fix to Done", wait=0.6)
    assert message in episode.message


@pytest.mark.parametrize(
    "drop",
    [
        "card.remove()",
        "done.append(card.cloneNode(true))",
        "done.innerHTML = '<li>New task</li>'",
        "fetch('move', { method: 'POST' })",
    ],
)
def test_a_drop_may_remove_copy_create_or_only_write(runner, listen, drop):
    class App(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(f"<!doctype html>{BOARD}<script>drop = () => {drop}</script>".encode())

        do_POST = do_GET

    episode = runner.run(Task("drag Fix to Done", start=Start(listen(App).url)))
    assert (episode.done, episode.unconfirmed_steps) == (True, 0), episode.message


def test_drawing_is_unconfirmed_and_a_handle_that_stays_fails(on_page):
    html = "<canvas width=300 height=200></canvas><button>Knob</button>"
    episode, _ = on_page(html, "drag the canvas at 10, 10 to the canvas at 90, 90; drag the canvas by 20, 0")
    assert (episode.done, episode.unconfirmed_steps) == (True, 2), episode.message
    assert "nothing moved" in on_page(html, "drag Knob by 50, 0")[0].message
