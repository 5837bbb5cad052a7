"""What `--url` and `open` accept."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tandem_browser.address import resolve
from tandem_core.errors import UsageError


@pytest.mark.parametrize(
    ("text", "url"),
    [
        (" HTTPS://Example.org/A?b#c\n", "https://Example.org/A?b#c"),
        ("example.org/a.html?x=1", "https://example.org/a.html?x=1"),
        ("example.org:443", "https://example.org:443"),
        ("example.org:8080/a", "http://example.org:8080/a"),
        ("localhost", "http://localhost"),
        ("localhost:3000", "http://localhost:3000"),
        ("127.0.0.1/a", "http://127.0.0.1/a"),
        ("[::1]:80", "http://[::1]:80"),
        ("例子.中国", "https://例子.中国"),
        ("fi\tle:///etc", "file:///etc"),
        ("about:blank", "about:blank"),
    ],
)
def test_addresses(text, url, tmp_path):
    assert resolve(text, tmp_path) == url


def test_paths(tmp_path):
    (tmp_path / "my page #1.html").touch()
    (tmp_path / "a.html").touch()
    (tmp_path / "example.org").mkdir()
    assert resolve("my page #1.html", tmp_path) == f"{tmp_path.as_uri()}/my%20page%20%231.html"
    assert resolve(f"{tmp_path}/x/../a.html?q=1#top", "/") == f"{tmp_path.as_uri()}/a.html?q=1#top"
    assert resolve("example.org", tmp_path) == "https://example.org"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "missing.html",
        "./missing",
        "two words",
        "Settings",
        "java\nscript:alert(1)",
        "view-source:file:///",
        "data:,x",
        "\0",
    ],
)
def test_anything_else_is_refused(text, tmp_path):
    with pytest.raises(UsageError):
        resolve(text, tmp_path)


@given(st.text() | st.text("fileht:/.~#? \t1"))
def test_the_result_is_always_a_known_kind_of_address(text):
    with contextlib.suppress(UsageError):
        url = resolve(text, "/nowhere")
        assert url.startswith(("http:", "https:", "file:", "about:blank"))
        assert resolve(url, "/nowhere") == url
