"""Uploads and downloads."""

import errno
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.async_api import Download

from tandem_browser.actions.downloads import plain_name

SHOW = "onchange='this.files[0].text().then((text) => document.title = this.files[0].name + text)'"


@pytest.mark.parametrize(
    "field",
    [
        f"<label>Attach <input type=file {SHOW}></label>",
        f"<label for=f>Attach</label><input id=f type=file hidden {SHOW}>",
        f"<p>Files <input type=file hidden aria-label=Attach {SHOW}>",
        f"<button onclick='f.click()'>Attach</button><input id=f type=file hidden {SHOW}>",
    ],
)
def test_upload(page, tmp_path, field):
    (tmp_path / "简历 1.txt").write_text("!")
    page.open(field)
    assert "no file" in page.attempt("upload", "Attach", paths=("missing.txt",)).message
    assert "takes one file" in page.attempt("upload", "Attach", paths=("简历 1.txt",) * 2).message
    page.do("upload", "Attach", paths=("简历 1.txt",))
    assert page.view.title == "简历 1.txt!"


@pytest.mark.parametrize(
    "link",
    [
        "<a href={}>Export</a>",
        "<a href={} target=_blank>Export</a>",
        """<button onclick="Object.assign(document.createElement('a'),
            {{download: 'out.csv', href: window.URL.createObjectURL(new Blob(['a,b']))}}).click()">Export</button>""",
    ],
)
def test_a_click_that_downloads_saves_the_file_and_replaces_none(page, site, tmp_path, link):
    (tmp_path / "out.csv").write_text("mine")
    page.open(link.format(site.file("a,b", "out.csv", delay=0.1)))
    (saved,) = page.click("Export").files
    assert (saved.path, Path(saved.path).read_text()) == (str(tmp_path / "out (1).csv"), "a,b")
    assert (tmp_path / "out.csv").read_text() == "mine"
    assert page.names == ["Export"]


def test_download_waits_for_the_file_and_saves_it_where_told(page, site, tmp_path):
    late, shown = site.file("late", "../../.bashrc"), site.add("shown", Content_Type="text/plain")
    page.open(f"<button onclick='setTimeout(() => location = `{late}`, 700)'>Late</button><a href={shown}>Shown</a>")
    page.do("download", "Late", paths=("reports/a.csv",))
    page.do("download", "Shown", paths=("b.txt",))
    assert [(tmp_path / name).read_text() for name in ("reports/a.csv", "b.txt")] == ["late", "shown"]
    assert Path(page.do("download", "Late").files[0].path).parent == tmp_path


def test_a_download_that_cannot_be_written_whole_leaves_the_earlier_file(page, site, tmp_path, monkeypatch):
    async def fill_the_disk(_, path):
        path.write_text("ha")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Download, "save_as", fill_the_disk)
    (tmp_path / "out.csv").write_text("mine")
    page.open(f"<a href={site.file('half', 'out.csv')}>Export</a>")
    assert "No space left" in page.attempt("download", "Export", paths=("out.csv",)).message
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_download_fails_if_nothing_comes(page):
    page.open("<button>Export</button>")
    assert "nothing was downloaded" in page.attempt("download", "Export").message


def test_opening_a_file_s_address_downloads_it(page, site):
    assert Path(page.do("open", text=site.file("a,b", "direct.csv")).files[0].path).read_text() == "a,b"


@given(st.text() | st.text("./\\ a\0"))
def test_a_suggested_name_stays_in_its_folder(suggested):
    name = plain_name(suggested)
    assert Path(name).name == name
    assert 0 < len(name.encode()) < 250
    assert not name.startswith(".")
