"""Calc and Writer, judged by the files that they save."""

import re
import subprocess
import zipfile
from xml.etree import ElementTree

import pytest

from tandem_core.protocol import WaitAction

SPACES = {"draw": "drawing", "svg": "svg-compatible"}
NAMES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{SPACES.get(prefix, prefix)}:1.0"'
    for prefix in ("office", "table", "text", "style", "draw", "svg")
)


def flat(kind, body, styles=""):
    mime = f"application/vnd.oasis.opendocument.{kind}"
    head = f'<?xml version="1.0"?><office:document {NAMES} office:version="1.2" office:mimetype="{mime}">'
    return f"{head}{styles}<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"


def row(*texts, attributes="", first=""):
    cells = "".join(
        f"<table:table-cell {first if index == 0 else ''}><text:p>{text}</text:p></table:table-cell>"
        for index, text in enumerate(texts)
    )
    return f"<table:table-row {attributes}>{cells}</table:table-row>"


SHEETS = flat(
    "spreadsheet",
    '<table:table table:name="Costs">'
    + row("Merged title", first='table:number-columns-spanned="3"')
    + row("Rent and rates", "900")
    + row("hidden", attributes='table:visibility="collapse" table:number-rows-repeated="500"')
    + row("after the gap")
    + '</table:table><table:table table:name="Long">'
    + row("x", "y", attributes='table:number-rows-repeated="199979"')
    + row("deep")
    + "</table:table>",
)


@pytest.fixture(scope="module")
def convert(tmp_path_factory):
    profile = tmp_path_factory.mktemp("profile").as_uri()

    def run(path, suffix):
        command = ["soffice", f"-env:UserInstallation={profile}", "--headless", "--convert-to", suffix, path.name]
        subprocess.run(command, cwd=path.parent, check=True, capture_output=True, timeout=120)

    return run


def saved_cells(path, sheet):
    """The texts of a flat spreadsheet by (row, column), counting from 1."""

    def local(element, name, default=None):
        return next((value for key, value in element.items() if key.endswith("}" + name)), default)

    table = next(t for t in ElementTree.parse(path).iterfind(".//{*}table") if local(t, "name") == sheet)
    cells, number = {}, 1
    for line in table.iterfind(".//{*}table-row"):
        column = 1
        for cell in line:
            if text := "\n".join("".join(p.itertext()) for p in cell.iterfind("{*}p")):
                cells[number, column] = text
            column += int(local(cell, "number-columns-repeated", 1))
        number += int(local(line, "number-rows-repeated", 1))
    return cells


@pytest.mark.parametrize(
    ("suffix", "part", "pattern"),
    [("ods", "content.xml", 'office:value="42"'), ("xlsx", "xl/worksheets/sheet1.xml", '<c r="C5"[^>]*><v>42</v>')],
)
def test_the_command_from_the_manual(cli, convert, tmp_path, survivors, suffix, part, pattern):
    (tmp_path / "budget.fods").write_text(flat("spreadsheet", f"<table:table>{row('Budget')}</table:table>"))
    convert(tmp_path / "budget.fods", suffix)
    done = cli("run", 'type "42" into C5; press ctrl+s', "--app", f"soffice --calc budget.{suffix}")
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(pattern, zipfile.ZipFile(tmp_path / f"budget.{suffix}").read(part).decode())
    assert {path.name for path in tmp_path.iterdir()} == {"budget.fods", f"budget.{suffix}", "runs"}
    assert survivors() == []


def test_cells_hold_what_was_typed_wherever_they_are(launch, tmp_path):
    (tmp_path / "book.fods").write_text(SHEETS)
    app = launch("soffice --calc book.fods")
    assert {n.name: n.value for n in app.nodes(role="cell") if n.value} == {
        "A1": "Merged title",
        "A2": "Rent and rates",
        "B2": "900",
        "A503": "after the gap",
    }
    app.run('type "Rent" into A504; type "teh (c) -- i <b> 你好" into B504; type "7" into D1; type "=D1*6" into E1')
    assert [(node.value, node.aliases) for node in app.nodes("E1")] == [("42", ("=D1*6",))]
    app.run('type "8" into D1; expect E1 has "48"; type "{{two}}" into D2; type "" into B2', variables={"two": "a\nb"})
    app.run('click D2; press Delete; expect D2 is empty; press ctrl+z; expect D2 has "a"')
    app.run('type "gone" into C2; type "C2:E2" into Name Box; press Enter; type "" into C2; expect D2 has "a"')
    app.run('type "one" into F505; type "two" into G506; drag F505 to G506; press Delete; drag G508 to F509')
    app.run('expect no "nowhere"')
    past = chr(ord(app.nodes(role="cell")[-1].name[0]) + 1)
    for far, side in (("A700", "below"), (f"{past}2", "right")):
        app.run(f'type "stray" into {far}; press ctrl+Home')
        assert [node.kind for node in app.nodes() if "incomplete" in node.states] == [side]
        app.run(f'type "" into {far}; press ctrl+Home')
    app.assert_reuse_is_faithful()
    app.run('click B2; click View; click Freeze Rows and Columns; type "top" into F1; type "far" into AZ900')
    assert len(app.nodes("A1")) == 1
    app.assert_reuse_is_faithful()

    assert app.run("click Long; read A199980 as deep") == {"deep": "deep"}
    assert app.attempt('expect no "nowhere"').status == "failed", "most of this sheet is out of view"
    app.run('type "deeper" into C199990; press ctrl+s')
    assert len(app.nodes(role="cell")) < 2000
    app.executor.execute(WaitAction(0.01, "A99999999"))
    assert app.nodes("A99999999") == []
    app.runner.close()
    assert saved_cells(tmp_path / "book.fods", "Long")[199990, 3] == "deeper"
    costs = saved_cells(tmp_path / "book.fods", "Costs")
    assert {at: text for at, text in costs.items() if at[1] > 1 or at[0] == 504} == {
        (1, 4): "8",
        (1, 5): "48",
        (1, 6): "top",
        (2, 4): "a\nb",
        (504, 1): "Rent",
        (504, 2): "teh (c) -- i <b> 你好",
        (900, 52): "far",
    }


def test_writer_keeps_lines_in_order_and_its_dialogs_work(launch, convert, tmp_path):
    (tmp_path / "letter.fodt").write_text(flat("text", "<text:p>old</text:p>"))
    convert(tmp_path / "letter.fodt", "docx")
    lines = ['dear "cat" -- teh 1st (c)', "1. a <cat> 你好", "", "the end"]
    app = launch("soffice --writer letter.docx")
    app.run('type "{{text}}" into Document', variables={"text": "\n".join(lines)})
    app.run('press ctrl+h; type "cat" into Find; type "dog" into Replace; click Replace All')
    app.assert_reuse_is_faithful()
    app.run('click Other options; expect no "Replace backwards"')
    app.run('click Close; expect Document has "dog"; press ctrl+a; click Bold')
    app.run('click Format; click Page Style; click Page; select "A5" in Format; click OK; press ctrl+s')
    app.run('type "never saved"')
    app.runner.close()
    assert list(tmp_path.glob(".~lock*")) == []
    body = ElementTree.fromstring(zipfile.ZipFile(tmp_path / "letter.docx").read("word/document.xml"))
    assert ["".join(p.itertext()) for p in body.iterfind(".//{*}p")] == [line.replace("cat", "dog") for line in lines]
    assert body.find(".//{*}b") is not None
    assert "8391" in body.find(".//{*}pgSz").attrib.values()


def test_writers_toolbar_is_hit_after_a_click_in_the_text_and_parts_are_not_the_whole(launch, tmp_path):
    footer = (
        '<office:automatic-styles><style:page-layout style:name="page"><style:footer-style/></style:page-layout>'
        '</office:automatic-styles><office:master-styles><style:master-page style:name="Standard" '
        'style:page-layout-name="page"><style:footer><text:p>Confidential</text:p></style:footer></style:master-page>'
        "</office:master-styles>"
    )
    (tmp_path / "short.fodt").write_text(flat("text", "<text:p>Keep this.</text:p><text:p>Strike this.</text:p>"))
    (tmp_path / "footer.fodt").write_text(flat("text", "<text:p>Body</text:p>", footer))
    (tmp_path / "long.fodt").write_text(flat("text", "<text:p>Line</text:p>" * 80))
    app = launch("soffice --writer short.fodt")
    app.run('click "Strike this."; press Home; press shift+End; click Strikethrough')
    app.run('select "14 pt" in Font Size; drag "Keep this." to "Strike this."')
    assert [effect.label for effect in app.do("press", keys=("Control", "s")).effects] == ["short.fodt"]
    assert app.run('expect no "Confidential"; read Document as text') == {"text": "Keep this.\nStrike this."}
    saved = (tmp_path / "short.fodt").read_text()
    assert 'text-line-through-style="solid"' in saved
    assert 'font-size="14pt"' in saved
    assert "draw:frame" not in saved
    for name, step in (("footer", 'expect no "Confidential"'), ("long", "read Document as text")):
        app.run(f'open "soffice {name}.fodt"')
        assert "only a part" in app.attempt(step).message


def test_a_slides_text_box_is_replaced_whole_and_slides_are_dragged(launch, tmp_path):
    def slide(name, *bullets):
        box = "".join(f"<text:p>{bullet}</text:p>" for bullet in bullets)
        place = 'svg:x="2cm" svg:y="2cm" svg:width="15cm" svg:height="8cm"'
        frame = f'<draw:frame draw:name="Points" {place}><draw:text-box>{box}</draw:text-box></draw:frame>'
        below = 'svg:x="2cm" svg:y="11cm" svg:width="15cm" svg:height="3cm"'
        table = f"<draw:frame {below}><table:table><table:table-column/><table:table-column/>{row('Left', 'Right')}"
        return f'<draw:page draw:name="{name}">{frame}{table}</table:table></draw:frame></draw:page>'

    slides = slide("Plan", "Alpha", "Beta", "Gamma") + slide("Agenda", "Intro") + slide("Thanks", "Bye")
    (tmp_path / "deck.fodp").write_text(flat("presentation", slides))
    app = launch("soffice --impress deck.fodp")
    assert [node.value for node in app.nodes("Points")] == ["Alpha\nBeta\nGamma"]
    assert [node.name for node in app.nodes(role="cell")] == ["Left", "Right"]
    assert app.attempt('expect no "Bye"').status == "failed", "it is on another slide"
    app.run('type "{{two}}" into Points; press Escape', variables={"two": "Point A\nPoint B"})
    app.run("drag Thanks to Agenda; press ctrl+s")
    pages = ElementTree.parse(tmp_path / "deck.fodp").iterfind(".//{*}body//{*}page")
    texts = [["".join(line.itertext()) for line in page.iterfind(".//{*}text-box/{*}p")] for page in pages]
    assert texts == [["Point A", "Point B"], ["Bye"], ["Intro"]]
