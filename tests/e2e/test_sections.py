"""What a title stands for, and what a refusal says about names that fit only in part."""

import pytest

PAGE = """<h2>Summary</h2><p>All good</p><p>Overdue</p><h2>Other</h2><p>Paid</p><div style="display:flex">
<div><b>To do</b><div><div>Alpha</div><div>Beta</div><div>Eta</div></div></div>
<div><b>Done</b><div>Gamma</div><div>Delta</div></div></div>"""


def test_a_text_is_sought_under_the_whole_title(on_page):
    steps = """expect "Overdue" in Summary; expect no "Paid" in Summary
    expect "Delta" in Done; expect no "Delta" in "To do" """
    episode, _ = on_page(PAGE, steps)
    assert episode.done, episode.message


@pytest.mark.parametrize(
    "step",
    [
        'expect no "Overdue" in Summary',
        'expect Summary does not have "Overdue"',
        'expect no "Beta" in "To do"',
        'expect no "Delta" in Done',
        'expect "Paid" in Summary',
        'expect "Alpha Beta" in "To do"',
    ],
)
def test_more_than_the_first_line_counts(on_page, step):
    assert not on_page(PAGE, step, wait=0.05)[0].done


def test_a_heading_labels_the_one_field_of_its_section(on_page, runner):
    html = "<section><h3>Quote</h3><p><button>Up</button> <button>Down</button></p><p><br></p><input id=q></section>"
    assert on_page(html, 'type "x" into Quote')[0].done
    assert runner.executor.evaluate("q.value") == "x"
    assert not on_page(html.replace("<input", "<input><input"), 'type "x" into Quote', wait=0.05)[0].done


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("click Save", 'Did you mean "Save '),
        ("click Save", '"Save" is only a part of 2 names'),
        ("click the third Remove button", "There are only 2"),
    ],
)
def test_a_refusal_names_its_cause(on_page, step, message):
    html = "<button>Save draft</button><button>Save all</button><button>Remove</button><button>Remove</button>"
    episode, clicked = on_page(html, step, wait=0.05)
    assert (message in episode.message, clicked) == (True, []), episode.message
