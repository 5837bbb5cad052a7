import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tandem_core.errors import UsageError
from tandem_shell.exports import to_csv
from tandem_workflow.rows import parse_table
from tandem_workflow.table_file import read_table

NEEDED = ["full_name", "zip"]


@pytest.mark.parametrize(
    "text",
    [
        'full_name,zip\n"Lee, 李",007\nBob,1\n',
        '\ufeffFull Name,ZIP\r\n"Lee, 李",007\r\nBob,1',
        "sep=;\nfull_name;zip\nLee, 李;007\nBob;1\n",
        "zip\tfull-name\r007\tLee, 李\r1\tBob\r",
        'Customers, March,,\n,,\nfull_name,zip,\n"Lee, 李",007,\n,,\nfull_name,zip,\nBob,1,\n\n',
        'full_name , zip\n "Lee,\u00a0李", "=""007"""\nBob\u00a0, 1\n',
        ',full_name,zip,notes\n0,"Lee, 李",007,"two\nlines"\n1,Bob,1\n',
    ],
)
def test_exports_read_like_a_clean_file(tmp_path, text):
    (tmp_path / "rows.csv").write_bytes(text.encode())
    table = read_table(tmp_path / "rows.csv", NEEDED)
    assert [[row.cells[table.column(name)] for name in NEEDED] for row in table.rows] == [
        ["Lee, 李", "007"],
        ["Bob", "1"],
    ]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (b"full_name,zip\nAda,1\nTotal,1\n", "line 3 looks like a row of totals"),
        (b"full_name,zip\n,kg\nAda,1\nBob,2\n", "line 2 looks like a row of units"),
        (b"full_name,zip\n\x1b[1mAda,1\n", "control character"),
        (b"full_name,zip\n", "no rows"),
        (b"full_name,zip\nAda,4.47912E+11\n", "line 2 has '4.47912E\\+11'"),
        (b"full_name,zip\nAda,1.23456789012346E+017\n", "in place of a value"),
        (b"full_name,zip\nAda,4E+15\n", "in place of a value"),
        (b"full_name,zip\nAda,1\n#N/A,2\n", "line 3 has '#N/A'"),
        (b"name,zip\nAda,1\n", "no column is called 'full_name'.*Line 1 has 'name', 'zip'"),
        (b"full_name,zip,zip\nAda,1,2\n", "2 columns"),
        (b"full_name,zip\nLee, Ada,1\n", "line 2 has more cells"),
        (b"full_name,zip\nAda,1\nExported today\n", "line 3 has 1 of"),
        (b'full_name,zip\nAda,"1\nBob,2\n', "line 2 cannot be read"),
        ("full_name,zip\nZoë,1\n".encode("cp1252"), "not UTF-8 text. Name its encoding with --encoding"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_cause(tmp_path, data, message):
    (tmp_path / "rows.csv").write_bytes(data)
    with pytest.raises(UsageError, match=message):
        read_table(tmp_path / "rows.csv", NEEDED)


CELLS = st.text('ab中,;\t|"\n ', min_size=1, max_size=6).map(str.strip).filter(bool)


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4), st.sampled_from(",;\t|"))
def test_any_cells_come_back_as_written(rows, delimiter):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows([NEEDED, *rows])
    assert [row.cells for row in parse_table(out.getvalue(), NEEDED).rows] == rows


def test_no_written_cell_is_a_formula():
    cells = ["=1+1", "+44 20", "@SUM(A1)", " =x", "＝1", "-2+3", "-5", "a=b", ""]
    (read,) = csv.reader(io.StringIO(to_csv([cells]).decode("utf-8-sig")))
    assert read == [f"'{cell}" for cell in cells[:6]] + cells[6:]


@pytest.mark.parametrize("rows", ["a\n" * 200_001, "a\r" * 200_001, "," * 20_000], ids=["tall", "tall-cr", "wide"])
def test_a_table_past_a_limit_is_refused(rows):
    with pytest.raises(ValueError, match="the limit of"):
        parse_table("name\n" + rows, ["name"])
