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


CELL_ICONS = {
    "<svg class='svg octicon-check' width=16 height=16 aria-hidden=true></svg>": "✓",
    "<svg class='svg octicon-x' width=16 height=16></svg>": "✗",
    "<div><i class='fa fa-circle-xmark'></i></div>": "✗",
    "<svg data-testid=CheckCircleIcon width=16 height=16></svg>": "✓",
    "<i class='bi bi-calendar-check'></i>": "calendar check",
    "<span class='dot dot-danger' style='display:inline-block;width:9px;height:9px;background:red'></span>": "dot danger",
    "<svg width=16 height=16></svg>": "icon",
    "<i class='fa fa-check' style='visibility:hidden'></i>": "",
    "<div style='height:20px'></div>": "",
}


def test_a_cell_that_shows_an_icon_is_not_empty(on_page):
    rows = "".join(f"<tr><td>User {number}<td>{icon}" for number, icon in enumerate(CELL_ICONS))
    html = f"<style>i::before {{ content: '\\f00c' }}</style><table><tr><th>Name<th>Active{rows}</table>"
    episode, _ = on_page(html, "read table as rows")
    assert [row["Active"] for row in episode.outputs["rows"]] == list(CELL_ICONS.values())


def test_a_column_of_icons_does_not_name_the_rows(on_page):
    html = """<table><tr><th>Type<th>Path<th>Size<tr><td><svg class=icon-folder width=16 height=16></svg><td>Old notes<td>4
    <tr><td><svg class=icon-document width=16 height=16></svg><td>Read me<td>9</table>"""
    assert on_page(html, "read Size in the row of Read me as size")[0].outputs == {"size": "9"}


def test_tables_for_layout_are_passed_over(on_page):
    html = """<table><tr><td>Menu<td><table><tr><th>ID<th>Title<tr><td>1<td>Leak<tr><td>2<td>Draught
    <tr><td colspan=2><table><tr><td>previous<td>1..2 out of 2<td>next</table></table><tr><td>Left<td>Foot</table>"""
    episode, _ = on_page(html, "read table across Next as rows")
    assert episode.outputs == {"rows": [{"ID": "1", "Title": "Leak"}, {"ID": "2", "Title": "Draught"}]}, episode.message


def test_a_nameless_checkbox_does_not_take_the_next_columns_title(on_page):
    html = """<table><tr><th><input type=checkbox><th>Name<th>Code
    <tr><td><input type=checkbox><td>Bolt<td>P-1<tr><td><input type=checkbox><td>Nut<td>P-2</table>"""
    assert on_page(html, "read Name in the row of P-2 as name")[0].outputs == {"name": "Nut"}


def test_a_loose_label_names_the_drop_down_in_its_box(on_page):
    html = """<div><label>Country</label><div class=select style="cursor:pointer;width:200px"
    onclick="list.hidden = false"><span id=choice>Norway</span></div></div>
    <div id=list role=listbox hidden onclick="choice.textContent = event.target.textContent; hidden = true">
    <div role=option>Norway</div><div role=option>Sweden</div></div>"""
    episode, _ = on_page(html, 'read Country as before; select "Sweden" in Country; read Country as after')
    assert episode.outputs == {"before": "Norway", "after": "Sweden"}, episode.message


def test_all_tags_under_a_caption_are_read(on_page):
    tag = '<div style="display:flex"><span>{}</span><i class=tag-close></i></div>'
    html = f'{ICONS}<div>Tags</div><div style="display:flex">{tag.format("Urgent")}{tag.format("Billing")}</div>'
    assert on_page(html, "read Tags as tags")[0].outputs == {"tags": "Urgent, Billing"}


def test_in_a_grid_of_loose_cells_a_row_is_a_line(on_page, runner):
    cells = "".join(
        f"<div>{name}</div><div>Open</div><button onclick=\"window.hit = '{name}'\">Close</button>"
        for name in ("Ada", "Bruno", "Carla", "Dev")
    )
    html = f'<div style="display:grid;grid-template-columns:repeat(3, 100px)">{cells}</div>'
    assert on_page(html, "click Close in the row of Carla")[0].done
    assert runner.executor.evaluate("hit") == "Carla"
