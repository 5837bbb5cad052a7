"""The bundled page script."""

import re

from tandem_browser import script


def test_every_state_that_the_script_names_exists():
    """The type checker cannot know them, since Python hands them over."""
    named = set(re.findall(r"\bSTATE\s*\.\s*(\w+)", script.source()))
    assert "checked" in named
    assert named <= set(script.STATE_BITS)


def test_a_page_that_replaces_the_built_ins_is_still_read_and_followed(page, site):
    page.open(f"""<button onclick="fetch('{site.add("")}', {{method: 'POST'}}); this.textContent = 'Sent'">Send</button>
        <script>Map = Set = WeakMap = Promise = URL = Request = Event = Node = DOMMatrix = undefined</script>""")
    receipt = page.click("Send")
    assert [(effect.kind, effect.state) for effect in receipt.effects] == [("write", "accepted")]
    assert page.names == ["Sent"]


def test_a_second_copy_of_the_script_changes_nothing(page):
    page.open("<button>Go</button>")
    before = page.view
    assert page.evaluate(f"() => {{ const hooked = fetch; {script.source()} return fetch === hooked }}")
    assert page.view == before
