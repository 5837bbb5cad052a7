"""`write`, and the files that it makes."""

import csv
import io
import json
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from tandem_core.errors import UsageError
from tandem_shell.exports import DoesNotFit, contents_for
from tandem_steps.parser import parse

PAGE = """<h1>People</h1><p>Total: 2</p><p>File: ../up</p><table><tr><th>Name<th>Note
<tr><td>张伟<td>=HYPERLINK("x")<tr><td>007<td>-1,200.50</table>"""
ROWS = [{"Name": "张伟", "Note": '=HYPERLINK("x")'}, {"Name": "007", "Note": "-1,200.50"}]


def csv_rows(path):
    return list(csv.reader(io.StringIO(path.read_text(encoding="utf-8-sig"))))


def sheet(data):
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    return book.get_sheet_by_index(0, load_merged_cells=False).to_python(skip_empty_area=False)


def test_cells_stay_text_in_every_format(run, tmp_path):
    steps = 'read table as rows; write {{rows}} to "a.csv"; write {{rows}} to out/a.json; 把 {{rows}} 写入 “a.xlsx”'
    (tmp_path / "a.csv").write_text("an earlier run's")
    episode = run(PAGE, steps)
    assert episode.done, episode.message
    assert csv_rows(tmp_path / "a.csv") == [["Name", "Note"], ["张伟", '\'=HYPERLINK("x")'], ["007", "-1,200.50"]]
    assert json.loads((tmp_path / "out/a.json").read_bytes()) == ROWS
    assert sheet((tmp_path / "a.xlsx").read_bytes()) == [["Name", "Note"], *(list(row.values()) for row in ROWS)]
    assert b"<f>" not in zipfile.ZipFile(tmp_path / "a.xlsx").read("xl/worksheets/sheet1.xml")


def test_a_loop_adds_rows_to_one_file(run, tmp_path):
    steps = """read table as rows; read Total as total
    for each row in {{rows}}
      write {{row.Name}}, {{total}} to "names.csv"
    end"""
    for _ in range(2):
        episode = run(PAGE, steps)
        assert csv_rows(tmp_path / "names.csv") == [["Name", "total"], ["张伟", "2"], ["007", "2"]], episode.message
    (copy,) = Path(episode.directory, "deliverables").iterdir()
    assert copy.read_bytes() == (tmp_path / "names.csv").read_bytes()


def test_no_secret_reaches_the_file(run, tmp_path, monkeypatch):
    monkeypatch.setenv("NOTE", "HYPERLINK")
    episode = run(
        PAGE, 'read table as rows; write {{rows}} to "a.csv"; write {{NOTE}} to "b.csv"', 0, secrets=("NOTE",)
    )
    assert "is a secret" in episode.message
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]
    assert csv_rows(tmp_path / "a.csv")[1] == ["张伟", '\'={{NOTE}}("x")']


def test_a_page_cannot_choose_the_folder(run):
    episode = run(PAGE, 'read File as name; write {{name}} to "{{name}}.csv"', wait=0)
    assert "cannot be part of a file's name" in episode.message


@pytest.mark.parametrize(("path", "reason"), [("mine.csv", "would overwrite"), ("../far.csv", "outside")])
def test_a_models_write_follows_the_file_policy(run, tmp_path, path, reason):
    (tmp_path / "mine.csv").write_text("precious")
    steps = 'read table as rows; write {{rows}} to "new.csv"; write {{rows}} to "new.csv"; write {{rows}} to '
    episode = run(PAGE, f'{steps}"{path}"', author="model")
    assert (episode.steps, episode.done) == (4, False) and reason in episode.message
    assert (tmp_path / "mine.csv").read_text() == "precious" and not (tmp_path.parent / "far.csv").exists()


def test_a_write_that_fails_leaves_the_old_file(run, tmp_path):
    (tmp_path / "a.xlsx").write_text("old")
    episode = run(PAGE, 'write {{long}} to "a.xlsx"', variables={"long": "x" * 40_000})
    assert "at most 32,767 characters" in episode.message
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_rows_of_a_batch_cannot_share_a_file(cli, tmp_path):
    (tmp_path / "rows.csv").write_text("name\nAnn\n")
    done = cli("run", 'write {{name}} to "all.csv"', "--each", "rows.csv")
    assert done.returncode == 2 and "each row would replace" in done.stderr


def test_write_still_types_into_a_field():
    for words in ('write "Ada" to "Name"', "write {{name}} to Name", 'write {{name}} to "Name"'):
        (step,) = parse(words)
        assert (step.verb, step.target.words) == ("type", "Name")
    with pytest.raises(UsageError, match=r"must end in \.csv"):
        parse('write {{rows}} to "a.txt"')


CELLS = st.text(st.characters(exclude_categories=["Cs"]), min_size=1) | st.sampled_from(["<r><t>x</t></r>", "_x0041_"])


@settings(max_examples=60)
@given(st.lists(CELLS, min_size=1, max_size=5))
def test_a_sheet_gives_back_any_text(cells):
    assert sheet(contents_for(Path("a.xlsx"), [cells])) == [cells]


def test_rows_with_and_without_names_do_not_mix():
    with pytest.raises(DoesNotFit):
        contents_for(Path("a.csv"), [{"a": "1"}, ["2"]])
