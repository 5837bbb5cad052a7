import pytest
from hypothesis import given
from hypothesis import strategies as st

from tandem_core.errors import UsageError
from tandem_core.task import Start
from tandem_policy.options import PolicyOptions
from tandem_policy.sites import HostPattern, origin


def secret(act, url, **rest):
    return act("type", "{{PW}}", on=act.node(name="Password"), url=url, **rest)


@pytest.mark.parametrize(
    ("start", "url", "outcome"),
    [
        ("https://shop.test/cart", "https://SHOP.test:443/login?next=/", "allowed"),
        ("http://shop.test", "https://shop.test/", "allowed"),
        ("localhost:8000/a", "http://localhost:8000/b", "allowed"),
        ("file:///site/a.html", "file:///site/b.html", "allowed"),
        ("https://shop.test", "http://shop.test/", "refused"),
        ("https://shop.test", "https://shop.test:8443/", "refused"),
        ("https://shop.test", "https://login.shop.test/", "refused"),
        ("https://shop.test", "https://shop.test@other.test/", "refused"),
        ("https://shop.test", "about:blank", "refused"),
        ("file:///site/a.html", "file:///downloads/b.html", "refused"),
    ],
)
def test_a_model_types_a_secret_only_where_the_run_started(act, start, url, outcome):
    act.answer = True
    act.begin("Log in, after reading https://other.test", Start(start))
    assert [secret(act, url), secret(act, url, by="user")] == [outcome, "allowed"]


def test_an_origin_is_named_for_one_secret(act):
    act.configure(secret_origins=("PW=login.test", "OTHER=https://other.test"))
    assert [secret(act, "https://login.test/a"), secret(act, "https://other.test/")] == ["allowed", "refused"]
    assert "policy.secret_origins=PW=https://other.test" in act.refusal.reason


@pytest.mark.parametrize(
    ("address", "outcome"),
    [
        ("https://shop.test/f", "allowed"),
        ("about:srcdoc", "allowed"),
        ("https://ads.test/", "refused"),
        ("", "refused"),
    ],
)
def test_a_field_belongs_to_its_frame(act, address, outcome):
    frame, field = act.node("iframe", id="f", url=address), act.node(name="Password", parent="f")
    assert act("type", "{{PW}}", on=field, nodes=[frame]) == outcome
    assert act("type", "{{PW}}", nodes=[frame, field], focused="n") == outcome
    top = act.node(name="Password", id="top")
    assert act("type", "{{PW}}", nodes=[frame, field]) == "refused"
    assert act("type", "\t{{PW}}", on=top, nodes=[frame, field]) == "refused"
    assert act("type", "{{PW}}", on=top, nodes=[frame, field]) == "allowed"


def test_a_secret_goes_into_no_address_and_into_a_shell_only_by_name(act):
    act.answer = True
    assert act("open", "https://shop.test/?next={{PW}}") == "refused"
    assert act("run", "echo {{PW}}") == "refused"
    assert act("type", "{{PW}}", on=act.node(states=("terminal",))) == "refused"
    act.configure(secret_origins=("PW=shell",))
    assert act("run", "echo {{PW}}") == "asks"


def test_a_secret_is_not_carried_off_on_the_clipboard(act):
    shown = [act.node(value="{{PW}}")]
    for keys in ("Control+c", "Shift+Control+c", "Shift+Meta+x", "Shift+Delete"):
        assert act("press", keys, nodes=shown) == "refused"
    assert act("press", "Delete", nodes=shown, focused="n") == act("press", "c", nodes=shown) == "allowed"
    assert act("click", on=act.node("menuitem", "Copy", id="c"), nodes=shown, url="", app="Vault") == "refused"
    assert act("press", "Control+c", nodes=[act.node(value="••••••", states=("password",))]) == "allowed"


def test_a_later_episode_does_not_start_where_a_model_left_off(act):
    act.policy.starting(Start("https://shop.test"))
    for url, outcome in (("https://other.test/", "refused"), ("https://shop.test/", "allowed")):
        act.policy.starting(Start())
        act.begin("type {{PW}} into Password at https://other.test", author="model")
        assert secret(act, url) == outcome


@pytest.mark.parametrize(("author", "outcome"), [("user", "allowed"), ("model", "refused")])
@pytest.mark.parametrize("blank", ["about:blank", ""])
def test_a_run_on_a_blank_page_starts_at_the_first_address_that_the_user_wrote(act, author, outcome, blank):
    act.begin("Log in at https://shop.test. Then see https://other.test", author=author)
    assert act("open", "https://other.test", url=blank) == "allowed"
    assert secret(act, "https://other.test/") == "refused"
    act.begin("Go on", author=author)
    assert secret(act, "https://shop.test/") == outcome


def test_on_a_desktop_the_first_app_is_the_origin(act):
    act.begin("Log in", Start(app="vault --new"))
    assert [secret(act, "", app="Vault"), secret(act, "", app="Chat")] == ["allowed", "refused"]


@pytest.mark.parametrize(
    ("address", "outcome"),
    [
        ("https://shop.test/a", "allowed"),
        ("SHOP.test.", "allowed"),
        ("https://a.b.docs.test", "allowed"),
        ("https://docs.test", "allowed"),
        ("localhost:8000", "allowed"),
        ("https://xn--bcher-kva.test", "allowed"),
        ("localhost:8001", "refused"),
        ("https://www.shop.test", "refused"),
        ("https://mydocs.test", "refused"),
        ("https://shop.test.other.test", "refused"),
        ("https://shop.test@other.test", "refused"),
        ("https://other.test\\@shop.test", "refused"),
        ("https://other.test\\.docs.test", "refused"),
        ("https://other.test／.docs.test", "refused"),
        ("https://other.test#.docs.test", "refused"),
        ("https:other.test", "refused"),
    ],
)
def test_allowed_hosts_bind_the_user_too(act, address, outcome):
    act.answer = True
    act.configure(allowed_hosts=("https://shop.test/", "*.docs.test", "localhost:8000", "bücher.test"))
    assert act("open", address, by="user") == act("open", address, by="user", url="") == outcome


def test_allowed_hosts_cover_the_start_links_frames_and_redirects(act):
    act.configure(allowed_hosts=("shop.test",))
    with pytest.raises(UsageError, match=r"other\.test is not in policy\.allowed_hosts"):
        act.policy.starting(Start("other.test/a"))
    link, frame = (
        act.node("link", id="a", url="https://other.test/"),
        act.node("iframe", id="f", url="https://ads.test/"),
    )
    assert act("click", on=act.node("text", parent="a"), nodes=[link]) == "refused"
    assert act("press", "Enter", nodes=[link], focused="a") == "refused"
    assert act("type", "\n", nodes=[link], focused="a") == act("upload", on=link, by="user") == "refused"
    assert act("click", on=act.node(parent="f"), nodes=[frame]) == "refused"
    assert act("click", on=act.node("link", url="javascript:go()"), nodes=[frame]) == "allowed"
    assert act("hover", on=link) == act("scroll", "down", nodes=[frame]) == "allowed"
    assert act("type", "Ada", on=act.node(), url="https://other.test/") == "refused"
    assert act("back", url="https://other.test/") == act("open", "shop.test", url="https://other.test/") == "allowed"


def test_confirm_before(act):
    act.configure(confirm_before=("delete|删除", "^pay now$", "^upload "))
    button = act.node("button", "Pay\u00a0Now", id="b")
    assert act("click", on=button, by="user") == "asks"
    assert 'click button "Pay' in act.questions[0]
    assert act("press", "Enter", nodes=[button], focused="b") == "asks"
    assert act("click", on=act.node("img", "", parent="b"), nodes=[button]) == "asks"
    assert act("click", on=act.node("button", "", aliases=("删除",))) == "asks"
    assert act("select", "Delete all", on=act.node("combobox", "Action")) == "asks"
    assert act("upload", paths=["report.pdf"], by="user") == "asks"
    assert act("type", "how to delete", on=act.node()) == act("click", on=act.node(name="Pay nowhere")) == "allowed"


@pytest.mark.parametrize(
    "options",
    [
        {"allowed_hosts": ("a.test/path",)},
        {"allowed_hosts": ("*",)},
        {"confirm_before": ("(",)},
        {"secret_origins": ("a.test",)},
    ],
)
def test_a_bad_entry_is_named(options):
    with pytest.raises(ValueError, match=f"{min(options)} cannot take"):
        PolicyOptions(**options)


@given(st.text("a.:/\\@#?[]%ß。 0", max_size=12), st.sampled_from("/\\#?"), st.text("a.:/@", max_size=5))
def test_nothing_after_the_hosts_end_makes_it_an_allowed_host(host, end, tail):
    url = f"https://x{host}{end}{tail}shop.test"
    assert not HostPattern.parse("*.shop.test").matches(url)
    assert origin(url) != "https://shop.test"


@pytest.mark.parametrize(
    ("name", "field", "outcome"),
    [
        ("PW", {"name": "", "states": ("password",)}, "allowed"),
        ("PW", {"name": "API key"}, "allowed"),
        ("PW", {"name": "6-digit code"}, "allowed"),
        ("PW", {"name": "密码"}, "allowed"),
        ("SSH_KEY", {"name": "Private key", "states": ("multiline",)}, "allowed"),
        ("LOGIN", {"name": "Email or phone"}, "allowed"),
        ("ACME_TAX_ID", {"name": "Tax ID"}, "allowed"),
        ("PW", {"name": "Email or phone"}, "refused"),
        ("PW", {"name": "Public comment", "states": ("multiline",)}, "refused"),
        ("PW", {"name": "Tell us your password", "states": ("multiline",)}, "refused"),
        ("PW", {"name": "Password hint"}, "refused"),
        ("PW", {"name": "Promo code"}, "refused"),
        ("PW", {"name": "Find a token", "role": "searchbox"}, "refused"),
        ("LOGIN", {"name": "Title"}, "refused"),
    ],
)
def test_a_secret_goes_only_into_a_field_that_is_meant_for_it(act, name, field, outcome):
    act.answer = True
    form = [act.node("button", "Sign in", id="b")]
    assert act("type", "{{" + name + "}}", on=act.node(**field), nodes=form) == outcome


def test_the_user_may_say_where_a_secret_goes(act):
    act.begin("Put {{PW}} into the Value field, and leave a note", Start("https://shop.test"))
    assert [act("type", "{{PW}}", on=act.node(name=name)) for name in ("Value", "Note")] == ["allowed", "refused"]
