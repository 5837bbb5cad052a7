"""The OCR grounder with its real models, on drawn pictures, a canvas in Chromium and Thunar's icon view."""

import json
from types import SimpleNamespace

import pytest
from PIL import Image, ImageDraw, ImageFont

from tandem_core.context import Context
from tandem_core.files import file_ref
from tandem_core.protocol import Bounds, Node, View
from tandem_core.screen import Screen
from tandem_core.stages import GroundRequest
from tandem_ocr.grounder import OcrGrounder
from tandem_ocr.plugin import OcrOptions

SENTENCE = "Your file was not saved, so try again later"


@pytest.fixture(scope="module")
def ground(tmp_path_factory):
    picture = Image.new("RGB", (640, 300), "white")
    pen, font = ImageDraw.Draw(picture), ImageFont.truetype("DejaVuSans.ttf", 15)
    pen.text((20, 20), "Open     Close all     Quit", "black", font)
    pen.text((20, 70), "Don't Save", "black", font)
    pen.text((20, 120), SENTENCE, "black", font)
    for top, line in ((170, "last year's annual"), (188, "report.txt")):
        pen.text((120, top), line, "black", font, anchor="ma")
    pen.text((400, 170), "保存文件", "black", ImageFont.truetype("wqy-microhei.ttc", 18))
    picture.save(path := tmp_path_factory.mktemp("ocr") / "screen.png")
    grounder = OcrGrounder(OcrOptions(), Context())

    def run(words, *nodes, shot=path):
        observation = SimpleNamespace(screenshot=shot and file_ref(shot))
        situation = SimpleNamespace(observation=observation, screen=Screen(View(nodes), nodes, nodes))
        return {node.name: node for node in grounder.ground(GroundRequest(situation, words))}

    run.font = font
    return run


def test_labels_are_split_at_wide_gaps_only_and_wrapped_names_are_joined(ground):
    found = ground("Save")
    assert list(found) == [
        "Open",
        "Close all",
        "Quit",
        "Don't Save",
        SENTENCE,
        "last year's annual report.txt",
        "保存文件",
    ]
    assert {(node.role, node.states, node.aliases) for node in found.values()} == {("text", ("visual",), ())}
    start = 20 + ground.font.getlength("Open     ")
    assert start < found["Close all"].bounds.centre[0] < start + ground.font.getlength("Close all")


def test_words_in_a_sentence_get_their_own_box_and_the_sentence_stays_whole(ground):
    node = ground("try again")[SENTENCE]
    assert node.aliases == ("try again",)
    assert node.bounds.x == pytest.approx(20 + ground.font.getlength("Your file was not saved, so "), abs=3)
    assert node.bounds.width == pytest.approx(ground.font.getlength("try again"), abs=4)


def test_what_the_tree_has_or_blocks_cannot_be_reached_through_the_picture(ground):
    disabled = Node("a", "button", "Don't Save", Bounds(10, 60, 120, 40), states=("disabled",))
    behind = Node("b", "canvas", "", Bounds(0, 0, 640, 50), states=("blocked",))
    found = ground("Quit", disabled, behind)
    assert "Don't Save" not in found
    assert ["blocked" in found[name].states for name in ("Quit", SENTENCE)] == [True, False]


def test_no_picture_or_a_blank_one_gives_nothing(ground, tmp_path):
    Image.new("RGB", (200, 100), "white").save(tmp_path / "blank.png")
    assert ground("Save", shot=None) == ground("Save", shot=tmp_path / "blank.png") == {}


CANVAS = """<canvas id=c width=600 height=200></canvas><script>
const g = c.getContext("2d"), names = ["Start", "Start over", "Stop"];
g.font = "20px sans-serif";
names.forEach((name, i) => { g.fillStyle = "#246"; g.fillRect(i * 150, 0, 140, 50);
                             g.fillStyle = "#fff"; g.fillText(name, i * 150 + 15, 32); });
c.onclick = e => { g.clearRect(0, 80, 600, 120); g.fillStyle = "#000";
                   g.fillText("You chose number " + (Math.floor(e.offsetX / 150) + 1), 10, 120); };
</script>"""


def test_a_canvas_in_a_browser(cli, serve):
    steps = 'click Start over; expect "number 2"; click Stop; expect "number 3"; expect no "number 2"; click Pause'
    done = cli("run", steps, "--url", serve(CANVAS), "--plugin", "ocr", "--json", "--set", "session.wait_seconds=2")
    episode = json.loads(done.stdout)
    assert (done.returncode, episode["message"][:6]) == (1, "Step 6"), episode["message"]


def test_thunars_icon_view(cli, tmp_path):
    (tmp_path / "docs").mkdir()
    others = {"report1.txt", "the very last quarterly report.txt", "notes.md"}
    for name in ("report.txt", *others):
        (tmp_path / "docs" / name).write_text(name)
    steps = 'click report.txt; press F2; type "done.txt" into the text box; press Enter; expect "done.txt"'
    done = cli("run", steps, "--app", "thunar docs", "--plugin", "ocr")
    assert done.returncode == 0, done.stdout + done.stderr
    assert {path.name for path in (tmp_path / "docs").iterdir()} == {"done.txt", *others}
    assert (tmp_path / "docs/done.txt").read_text() == "report.txt"


FORM = """
import gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
window, grid = Gtk.Window(title="Export"), Gtk.Grid(row_spacing=30, column_spacing=30, margin=30)
for row, name in enumerate(("Name", "Code")):
    field = Gtk.Entry(text="old", max_length=5)
    field.connect("changed", lambda field, name=name: open(name, "w").write(field.get_text()))
    grid.attach(Gtk.Label(label=name + ":"), 0, row, 1, 1)
    grid.attach(field, 1, row, 1, 1)
button = Gtk.Button(label="Modified")
button.connect("clicked", lambda _: open("sorted", "w"))
grid.attach(button, 0, 2, 2, 1)
window.add(grid)
window.show_all()
Gtk.main()
"""


def test_typing_goes_to_a_labels_field_is_read_back_and_never_presses_anything(cli, tmp_path):
    (tmp_path / "form.py").write_text(FORM)
    steps = 'type "x.png" into Name; try type "x" into Modified; type "too long" into Code'
    app = "NO_AT_BRIDGE=1 /usr/bin/python3 form.py"
    done = cli("run", steps, "--app", app, "--plugin", "ocr", "--json")
    assert json.loads(done.stdout)["message"].endswith('into Code: the field holds "too l"')
    assert (tmp_path / "Name").read_text() == "x.png"
    assert not (tmp_path / "sorted").exists()
