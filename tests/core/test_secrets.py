import base64
from urllib.parse import quote, quote_plus

import pytest

from tandem_core.plan import Step
from tandem_core.protocol import Anchor, Bounds, GuiAction, Node, View
from tandem_core.secrets import Secrets
from tandem_core.spellings import Secret
from tandem_core.task import Task
from tandem_core.values import fill

PASSWORD = 'p@ss "wörd"&1'


def keeper(monkeypatch, **values):
    secrets = Secrets()
    for name, value in values.items():
        monkeypatch.setenv(name, value)
        secrets.add(name)
    return secrets


@pytest.mark.parametrize(
    "echo",
    [str, str.upper, quote, quote_plus, lambda text: quote(text, safe="@&"), lambda text: repr(text)[1:-1]]
    + [lambda text: base64.b64encode(text.encode()).decode().rstrip("=")] * 1,
)
def test_every_spelling_is_masked(monkeypatch, echo):
    assert keeper(monkeypatch, PW=PASSWORD).mask(f"got {echo(PASSWORD)}!") == "got {{PW}}!"


def test_a_secret_in_a_file_name(monkeypatch):
    assert keeper(monkeypatch, PW='a/b"c1234').mask("a_b_c1234.txt") == "{{PW}}.txt"


def test_short_and_grouped_secrets(monkeypatch):
    secrets = keeper(monkeypatch, CVV="123", CARD="4111111111111111")
    assert secrets.mask("123 41234 4111 1111-1111 1111") == "{{CVV}} 41234 {{CARD}}"


def test_masking_twice_changes_nothing(monkeypatch):
    secrets = keeper(monkeypatch, PASSWORD="password")
    assert secrets.mask(secrets.mask("a password")) == "a {{PASSWORD}}"


def test_only_the_secrets_that_a_step_named_are_revealed(monkeypatch):
    secrets = keeper(monkeypatch, A="first&x", B="second")
    assert secrets.reveal(GuiAction("type", text="{{A}} {{B}}", secrets=("A",))).text == "first&x {{B}}"
    assert secrets.reveal(GuiAction("open", text="http://h/?k={{A}}", secrets=("A",))).text == "http://h/?k=first%26x"


def test_a_field_that_cut_the_secret_short_is_hidden(monkeypatch):
    secrets, box = keeper(monkeypatch, PW="correct horse"), Bounds(1, 2, 3, 4)
    secrets.reveal(GuiAction("type", Anchor(0, 0, "7"), text="{{PW}}", secrets=("PW",)))
    view, hidden = secrets.mask_view(View((Node("7", "textbox", "Key", box, value="correct ho"),)))
    assert (view.nodes[0].value, hidden) == ("•••", [box])


def test_children_get_no_secrets(monkeypatch):
    monkeypatch.setenv("ACME_API_KEY", "k")
    assert not {"PW", "ACME_API_KEY"} & keeper(monkeypatch, PW="x").clean_env().keys()


def test_a_node_that_was_clean_is_masked_once_its_text_is_a_secret(monkeypatch):
    monkeypatch.setenv("FIRST", "unrelated")
    monkeypatch.setenv("SECOND", "hunter2-zebra")
    secrets, view = Secrets(), View((Node("a1", "text", "hunter2-zebra", Bounds(0, 0, 9, 9)),))
    secrets.add("FIRST")
    assert secrets.mask_view(view)[0].nodes is view.nodes
    secrets.add("SECOND")
    for _ in range(2):
        masked, hidden = secrets.mask_view(view)
        assert (masked.nodes[0].name, hidden) == ("{{SECOND}}", [Bounds(0, 0, 9, 9)])


def test_a_long_token_that_a_page_cuts_short_is_masked(monkeypatch):
    secrets = keeper(monkeypatch, KEY="tk_9f8e7d6c5b4a39281706")
    secrets.reveal(GuiAction("type", Anchor(0, 0, "7"), text="{{KEY}}", secrets=("KEY",)))
    assert secrets.mask("Saved tk_9f8e7d6c5b4a3928…") == "Saved {{KEY}}…"


def test_parts_of_a_secret_are_ordinary_text_until_it_is_edited(monkeypatch):
    secrets, box = keeper(monkeypatch, USER="ann@example.org"), Bounds(1, 2, 3, 4)
    secrets.reveal(GuiAction("type", Anchor(0, 0, "7"), text="{{USER}}", secrets=("USER",)))
    for value, expected in (("ann@example.org", "bob@example.org"), ("ann@example.or", "bob{{USER}}")):
        nodes = (Node("7", "textbox", "User", box, value=value), Node("8", "text", "bob@example.org", box))
        view, _ = secrets.mask_view(View(nodes, url="https://example.org/"))
        assert (view.nodes[1].name, view.url) == (expected, "https://example.org/")


def test_an_option_that_holds_a_password_can_still_be_chosen():
    secrets = Secrets()
    secrets.learn(Secret("password", "tulip", word=True))
    view, _ = secrets.mask_view(View((Node("7", "combobox", "Flower", Bounds(1, 2, 3, 4), options=("Red Tulip",)),)))
    assert view.nodes[0].options == ("Red {{password}}",)
    assert secrets.reveal(GuiAction("select", Anchor(0, 0, "7"), text="Red {{password}}")).text == "Red Tulip"


def test_a_password_renames_no_key_of_a_record():
    secrets = Secrets()
    secrets.learn(Secret("password", "message", word=True))
    assert secrets.mask_data({"message": "a message"}) == {"message": "a {{password}}"}


def test_a_reading_with_a_masked_part_is_not_typed_elsewhere(monkeypatch):
    step = Step("type", 'type "{{city}}"', template="{{city}}")
    _, problem = fill(step, Task(""), {"city": "{{PW}} Town"}, keeper(monkeypatch, PW="tulip"))
    assert "masked" in problem
