"""Tables in xlsx and ods files, and in other encodings.

In workbooks/, `uncomputed.xlsx` was written by openpyxl, and the two `orders` are that file as LibreOffice saves it.
Each sheet has one thing to test, and a column of its own name.
"""

import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tandem_core.errors import UsageError
from tandem_workflow.table_file import read_table

WORKBOOKS = Path(__file__).with_name("workbooks")
both_kinds = pytest.mark.parametrize("path", [WORKBOOKS / "orders.xlsx", WORKBOOKS / "orders.ods"], ids=["xlsx", "ods"])


@both_kinds
def test_cells_are_read_as_a_form_takes_them(path):
    table = read_table(path, ["kind", "value"])
    assert table.rows[0].line == 4
    assert {row.cells[table.column("kind")]: row.cells[table.column("value")] for row in table.rows} == {
        "whole": "42",
        "decimal": "1234.5",
        "sum": "0.3",
        "small": "0.00001",
        "long": "4479123456789",
        "text": "007",
        "padded": "00007",
        "percent": "7.5%",
        "date": "2031-03-04",
        "moment": "2031-03-04 14:30",
        "time": "09:05:30",
        "duration": "26:05",
        "truth": "TRUE",
        "joined": "李雷",
        "blank": "",
        "lines": "one\n two",
        "money": "-5",
    }


@both_kinds
@pytest.mark.parametrize(
    ("column", "message"),
    [
        ("merged", "in the sheet 'merged', the merged of line 2 is a merged cell"),
        ("error", "line 3 has '#.*in place of a value"),
        ("filtered", "line 3 is in a hidden or filtered row"),
        ("disguised", "line 2 holds 7, which its format shows as something else"),
        ("rounded", "line 2 has '1.1010120310304.E\\+17'"),
        ("twice", "the sheets 'twice' and 'again' all have the columns"),
        ("absent", "no column is called 'absent'"),
    ],
)
def test_a_doubtful_cell_is_refused(path, column, message):
    with pytest.raises(UsageError, match=message):
        read_table(path, [column])


def test_a_formula_without_a_value_is_refused_only_where_it_is_needed():
    assert len(read_table(WORKBOOKS / "uncomputed.xlsx", ["kind"]).rows) == 17
    with pytest.raises(UsageError, match="line 6 is a formula that was saved without its value"):
        read_table(WORKBOOKS / "uncomputed.xlsx", ["value"])


def changed(source, target, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return target


def test_a_far_cell_is_refused_before_room_is_taken_for_it(tmp_path):
    def move(name, data):
        return data.replace(b'<row r="1"', b'<row r="1048576"').replace(b'<c r="A1"', b'<c r="XFD1048576"')

    with pytest.raises(UsageError, match="more than the limit"):
        read_table(changed(WORKBOOKS / "orders.xlsx", tmp_path / "far.xlsx", move), ["kind"])


@both_kinds
@given(st.integers(0, 30_000), st.integers(1, 40))
def test_a_damaged_workbook_is_read_or_refused(tmp_path, path, start, length):
    def cut(name, data):
        at = start % len(data) if name in ("content.xml", "xl/worksheets/sheet2.xml") else len(data)
        return data[:at] + data[at + length :]

    try:
        assert read_table(changed(path, tmp_path / path.name, cut), ["kind"]).rows
    except UsageError as error:
        assert path.name in str(error)


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16", "utf-16-le"])
def test_another_encoding_must_be_named(tmp_path, encoding):
    path = tmp_path / "rows.csv"
    path.write_bytes("name\r\n李雷\r\n".encode(encoding))
    with pytest.raises(UsageError, match="--encoding"):
        read_table(path, ["name"])
    assert read_table(path, ["name"], encoding).rows[0].cells == ("李雷",)


@pytest.mark.parametrize(
    ("name", "encoding", "message"),
    [
        ("rows.csv", "klingon", "--encoding klingon is not known"),
        ("rows.csv", "base64", "is not known"),
        ("rows.xlsx", "gbk", "Leave out --encoding"),
        ("rows.xlsx", None, "is no workbook"),
        ("rows.xls", None, "Save it as xlsx"),
    ],
)
def test_a_file_of_another_kind_is_refused(tmp_path, name, encoding, message):
    (tmp_path / name).write_text("name\nAda\n")
    with pytest.raises(UsageError, match=message):
        read_table(tmp_path / name, ["name"], encoding)
