"""A model stays off the user's own network. These tests put decisions to the policy, and connect to nothing."""

import pytest

from tandem_core.protocol import Bounds, View
from tandem_core.task import Start
from tandem_policy import network

PRIVATE = """
localhost:9000 http://LOCALHOST./ http://app.localhost/ http://127.0.0.1:9000 http://127.1/ http://0x7f.1/ http://0177.0.0.1/
http://2130706433/ http://0/ http://0.0.0.0:9000/ http://[::1]/ http://[::]/ http://[::ffff:127.0.0.1]/ http://[::ffff:a00:1]/
http://[64:ff9b::a00:1]/ http://[fd00::1]/ http://[fe80::1]/ 10.0.0.5 172.16.0.1 192.168.1.1 169.254.0.9 100.64.0.1
http://%31%32%37.0.0.1/ http://１２７。0。0。1/ http:127.0.0.1 http:/\\127.0.0.1 https://shop.test@10.0.0.5/ http://router/
http://printer.local/ http://db.internal/ https://inside.test/ https://both.test/
"""


@pytest.mark.parametrize("address", PRIVATE.split())
def test_every_spelling_of_a_private_address_needs_approval(act, names, address):
    names.update({"inside.test": ["10.1.2.3"], "both.test": ["93.184.216.34", "::1"]})
    assert [act("open", address), act("open", address, by="user")] == ["asks", "allowed"]


@pytest.mark.parametrize("address", ["https://out.test/", "https://proxied.test/", "https://unknown.test/", "8.8.4.4"])
def test_public_addresses_stay_open(act, names, address):
    names.update({"out.test": ["93.184.216.34"], "proxied.test": ["198.18.0.7"]})
    assert act("open", address) == "allowed"


def test_a_name_that_takes_too_long_needs_approval(act, monkeypatch):
    def stalled(host):
        raise TimeoutError

    monkeypatch.setattr(network, "resolve", stalled)
    act.configure()
    assert act("open", "https://slow.test/") == "asks"


def test_the_start_and_what_the_user_named_are_open(act):
    act.begin("Copy it from http://10.0.0.5:81/a to localhost:9000，再看nas.local。", Start("localhost:8000/app"))
    for address in ("localhost:8000/b", "10.0.0.5:81/b", "localhost:9000", "https://nas.local/"):
        assert act("open", address) == "allowed"
    for address in ("localhost:8001", "10.0.0.5:82", "10.0.0.50:81", "nas.local:5000"):
        assert act("open", address) == "asks"
    assert "nas.local:5000 is a private address" in act.refusal.reason
    act.begin("Something else", Start("localhost:8001"))
    assert act("open", "localhost:9000") == "asks"


def test_settings_name_hosts_but_a_file_in_the_working_directory_does_not(act, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for option in ("private_hosts", "allowed_hosts"):
        act.configure(**{option: ("10.0.0.5",)})
        assert act("open", "10.0.0.5:81") == "allowed"
    (tmp_path / "tandem.toml").write_text('[policy]\nallowed_hosts = ["10.0.0.5"]')
    act.configure(allowed_hosts=("10.0.0.5",))
    assert act("open", "10.0.0.5:81") == "asks"


def test_a_client_without_a_start_address_chooses_its_first_page_and_later_only_this_machine(act):
    def opens(address, url):
        act.begin(f"open {address}", author="model")
        return act("open", address, url=url)

    assert opens("10.0.0.5", "about:blank") == opens("localhost:3000", "http://10.0.0.5/") == "allowed"
    assert opens("10.0.0.6", "about:blank") == act("open", "localhost:3001") == "asks"
    act.policy.starting(Start("localhost:3000"))
    assert opens("localhost:3001", "http://localhost:3000/") == "asks"


def test_one_approval_covers_a_server(act):
    act.answer = True
    assert [act("open", "10.0.0.5/a"), act("open", "10.0.0.5/b"), act("open", "10.0.0.6")] == [
        "asks",
        "allowed",
        "asks",
    ]


def test_links_frames_and_pages_however_they_were_reached(act):
    inside = "http://192.168.1.1/"
    frame = act.node("iframe", id="f", url=inside)
    assert act("click", on=act.node("link", "Router", url=inside)) == "asks"
    assert act("click", on=act.node("button", "Restart", parent="f"), nodes=[frame]) == "asks"
    assert act("click", on=act.node("button", "Restart"), url=inside) == act("press", "Tab", url=inside) == "asks"
    assert act("back", url=inside) == "allowed"


def test_a_private_frame_is_withheld_and_keeps_the_keys_out(act):
    frame, field = act.node("iframe", id="f", url="http://192.168.1.1/"), act.node(name="Wi-Fi key", parent="f")
    view = View((frame, field, act.node("button", "Next", id="b")), url="https://shop.test/cart", focused="n")
    shown, painted = act.policy.withhold(view, act.task)
    assert ([node.id for node in shown.nodes], painted) == (["f", "b"], [Bounds(0, 0, 9, 9)])
    assert act("press", "Enter", nodes=shown.nodes, focused=shown.focused) == "asks"
