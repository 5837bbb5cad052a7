"""Parts that libraries draw around their controls: icons, avatars, chips, and boxes that repeat a role."""

import pytest

ICONS = "<style>i { display: inline-block; width: 20px; height: 20px; cursor: pointer }</style>"
CHIP = "border: 1px solid; border-radius: 4px"
CLICKS = {
    "click Delete": f"""{ICONS}<button id=no class="p-button-danger"><i class="pi pi-pencil"></i></button>
        <button id=yes class="p-button-danger"><i class="pi pi-trash"></i></button>""",
    "click the third star in Score": f"""{ICONS}<p>Score</p><div class=p-rating><i></i><i></i><i id=yes></i><i></i></div>""",
    "click Next page": "<nav aria-label=pagination><a id=yes href=#>Next</a></nav>",
    "click New": "<button>New folder</button><ul role=menu><li role=presentation id=yes>New</li><li>Old</li></ul>",
    "check the checkbox": "<div role=checkbox style='width:20px'><input id=yes type=checkbox></div>",
    "click Save": """<div style="position:relative"><button id=yes style="position:relative">Save
        <svg style="position:absolute;inset:0;width:100%;height:100%"></svg></button></div>""",
}


@pytest.mark.parametrize("step", CLICKS)
def test_the_control_is_found(on_page, runner, step):
    spy = "<script>onclick = ({ target }) => window.hit = target.closest('[id]').id</script>"
    episode, _ = on_page(CLICKS[step] + spy, step)
    assert episode.done, episode.message
    assert runner.executor.evaluate("hit") == "yes"


def test_initials_are_no_part_of_a_name(on_page):
    html = """<table><tr><th>Name<th>Owner<tr><td><div class=avatar>BS</div><div>Bruno Silva</div>
    <td><div class=avatar>AM</div></table>"""
    assert on_page(html, "read table as rows")[0].outputs == {"rows": [{"Name": "Bruno Silva", "Owner": "AM"}]}


def test_chips_are_read_in_place_of_their_count(on_page):
    html = f"""<div style="position:relative;width:300px"><input role=combobox aria-label=Days readonly
    value="2 options selected" style="width:300px;height:30px"><div style="position:absolute;top:5px;display:flex">
    <div style="{CHIP}">Monday</div><div style="{CHIP}">Friday</div></div></div>"""
    assert on_page(html, "read Days as days")[0].outputs == {"days": "Monday, Friday"}


def test_chips_in_a_list_box_are_the_fields_value(on_page):
    html = f"""<p>Reviewers</p><div style="display:flex;width:300px"><div role=listbox aria-label=Chosen>
    <button role=option style="{CHIP}">Ann Lee</button></div><input role=combobox style="border:0"></div>"""
    assert on_page(html, "read Reviewers as names")[0].outputs == {"names": "Ann Lee"}


def test_a_row_is_found_in_a_list_that_draws_after_a_pause(on_page):
    html = """<div id=box style="height:200px;overflow:auto"><table aria-label=Parts style="border-spacing:0">
    <thead><tr><th>Part<th>Status<tbody id=rows></table></div><script>let timer;
    const room = (count) => `<tr><td colspan=2 style="padding:0;height:${count * 30}px">`;
    function draw() {
      const first = Math.min(Math.max((box.scrollTop / 30 | 0) - 4, 0), 45);
      const row = (_, i) => `<tr style="height:30px"><td>P-${100 + first + i}<td>Shelf ${first + i}`;
      rows.innerHTML = room(first) + Array.from({ length: 15 }, row).join('') + room(45 - first);
    }
    draw(); box.style.overflowAnchor = 'none';
    box.onscroll = () => { clearTimeout(timer); timer = setTimeout(draw, 35) }</script>"""
    episode, _ = on_page(html, "read Status in the row of P-152 as status")
    assert episode.outputs == {"status": "Shelf 52"}, episode.message


OVER_INPUT = """<div style="position:relative;width:200px"><input role=combobox aria-label=Country style="width:200px">
<span style="position:absolute;left:5px;top:2px" class="{}">{}</span></div>"""
DROP_DOWNS = {
    "<button role=combobox aria-label=Country data-placeholder><span>Choose</span></button>": "",
    "<button role=combobox aria-label=Country placeholder=Choose>Choose</button>": "",
    "<button role=combobox aria-label=Country data-placeholder=Choose>Peru</button>": "Peru",
    "<button role=combobox aria-label=Country class='placeholder:grey has-placeholder'>Peru</button>": "Peru",
    "<div role=combobox aria-label=Country><span class=select__placeholder>Choose</span></div>": "",
    OVER_INPUT.format("select-placeholder", "Choose"): "",
    OVER_INPUT.format("selected-item select__placeholder is-transparent", "Choose"): "",
    OVER_INPUT.format("selected-item select__placeholder", "Peru"): "Peru",
}


@pytest.mark.parametrize("html", DROP_DOWNS)
def test_a_drop_downs_placeholder_is_not_its_value(on_page, html):
    episode, _ = on_page(html, "read Country as country")
    assert episode.outputs == {"country": DROP_DOWNS[html]}, episode.message
