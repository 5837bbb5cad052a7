"""Controls that are drawn, hidden or shown on hover. Each page logs what its widgets were told."""

import pytest

LOG = "<script>var logged = []; var log = (...words) => { logged.push(words.join(' ')) }</script>"
REACT = f"""{LOG}<script src=/lib/react/umd/react.production.min.js></script>
<script src=/lib/react-dom/umd/react-dom.production.min.js></script>
<div id=root></div><script>var h = React.createElement</script>"""


@pytest.fixture
def did(widget):
    """did(html, steps) -> what the page logged during these steps, which must end done."""

    def run(html, steps):
        result = widget(html, steps, "logged.splice(0)")
        assert result.done, result.message
        return result.state

    return run


@pytest.fixture
def refused(widget):
    """refused(html, steps) -> the message. The page must have logged nothing."""

    def run(html, steps):
        result = widget(html, steps, "logged.splice(0)", wait=0.2)
        assert (result.done, result.state) == (False, [])
        return result.message

    return run


@pytest.fixture
def contract(tmp_path, runner, monkeypatch):
    monkeypatch.setattr(runner.context.workspace, "directory", tmp_path)
    (tmp_path / "contract.txt").write_text("Signed")
    return "contract.txt"


ANT = f"""<link rel=stylesheet href=/lib/antd/dist/antd.min.css>{REACT}<script src=/lib/moment/min/moment.min.js></script>
<script src=/lib/antd/dist/antd.min.js></script><script>
function Movies() {{
  const [checked, set] = React.useState(false);
  return h(antd.Tag.CheckableTag, {{ checked, onChange: (now) => {{ set(now); log('movies', now) }} }}, 'Movies');
}}
const files = ['one.pdf', 'two.pdf'].map((name) => ({{ uid: name, name, status: 'done' }}));
ReactDOM.createRoot(root).render(h('div', null,
  h(antd.Tabs, {{ onChange: (key) => log('tab', key), items: [
    {{ key: 'profile', label: 'Profile' }},
    {{ key: 'billing', label: h('span', null, 'Billing ', h(antd.Badge, {{ count: 12 }})) }}] }}),
  h(antd.Pagination, {{ total: 50, onChange: (page) => log('page', page) }}),
  h(antd.Tree, {{ checkable: true, onCheck: (keys) => log('tree', keys),
    treeData: [{{ key: 'eu', title: 'Europe' }}, {{ key: 'as', title: 'Asia' }}] }}),
  h(Movies),
  h(antd.Form.Item, {{ label: 'Papers' }}, h(antd.Upload, {{ defaultFileList: files,
    onRemove: (file) => log('removed', file.name), beforeUpload: (file) => {{ log('added', file.name); return false }} }},
    h(antd.Button, null, 'Browse')))))</script>"""


def test_ant_design(did, contract):
    assert did(ANT, "click Billing; expect Billing is selected") == ["tab billing"]
    assert did(None, "click Next Page; expect 2 is selected; expect 1 is not selected") == ["page 2"]
    assert did(None, "check Asia; check Asia; uncheck Europe") == ["tree as"]
    assert did(None, "check Movies; check Movies") == ["movies true"]
    assert did(None, "click Remove file in the row of two.pdf") == ["removed two.pdf"]
    assert did(None, f'upload "{contract}" to Papers') == ["added contract.txt"]


MUI = f"""{REACT}<script src=/lib/@mui/material/umd/material-ui.production.min.js></script><script>
const M = MaterialUI;
function Chat({{ name }}) {{
  const [isHovered, set] = React.useState(false);
  return h(M.ListItem, {{ onMouseEnter: () => set(true), onMouseLeave: () => set(false) }},
    h(M.ListItemText, {{ primary: name }}), isHovered && h(M.Button, {{ onClick: () => log('pin', name) }}, 'Pin'));
}}
ReactDOM.createRoot(root).render(h('div', null,
  h(M.Chip, {{ label: 'Urgent', onClick: () => log('chip'), onDelete: () => log('chip removed') }}),
  h(M.List, null,
    h(M.ListItemButton, {{ onClick: () => log('starred') }}, h(M.Icon, null, 'star'),
      h(M.ListItemText, {{ primary: 'Starred', secondary: 'Mail that you marked' }}), h(M.Chip, {{ label: '12' }})),
    h(M.ListItem, null, h(M.ListItemText, {{ primary: 'Sync', secondary: 'Keep your devices in step' }}),
      h(M.Switch, {{ onChange: (_, now) => log('sync', now) }})),
    h(Chat, {{ name: 'Ann' }}), h(Chat, {{ name: 'Bob' }})),
  h(M.Pagination, {{ count: 5, onChange: (_, page) => log('page', page) }})))</script>"""


def test_mui(did):
    assert did(MUI, "click Starred") == ["starred"]
    assert did(None, "check Sync; check Sync") == ["sync true"]
    assert did(None, "hover Ann; click Pin in the row of Bob") == ["pin Bob"]
    assert did(None, "click Urgent; click the remove icon in Urgent") == ["chip", "chip removed"]
    assert did(None, "click Next page; expect 2 is selected") == ["page 2"]


SWITCHES = f"""{LOG}<style>p {{ display: flex; gap: 20px }}
.track, .toggle, .lamp-switch {{ position: relative; width: 44px; height: 24px; border-radius: 12px; background: #ccc;
  cursor: pointer }}
.track b, .drawn::after {{ content: ''; position: absolute; left: 2px; width: 20px; height: 20px; background: #fff }}
.k7 b, .k7.drawn::after {{ transform: translateX(20px) }} .toggle.on {{ background: blue }}</style>
<p><span>Knob</span><span class="track k7" onclick="log('knob', this.classList.toggle('k7'))"><b></b></span>
<p><span>Drawn</span><span class="track drawn" onclick="log('drawn', this.classList.toggle('k7'))"></span>
<p><span>Class</span><span class=toggle onclick="log('class', this.classList.toggle('on'))"></span>
<p><span>Role</span><span role=switch class="track k7" onclick="log('role', this.classList.toggle('k7'))"><b></b></span>
<p><span>Colour</span><span class=lamp-switch onclick="log('colour')"></span>
<p><span>Both ways</span><span class="track on" onclick="log('both')"><b></b></span></p>
<label style="display: flex"><span style="position: absolute; clip-path: inset(50%)">
<input type=checkbox onchange="log('clipped', this.checked)"></span><div>Clipped</div></label>"""


def test_a_drawn_switch_is_pressed_only_if_it_is_the_other_way(did):
    names = ("Knob", "Drawn", "Class", "Role", "Clipped")
    assert did(SWITCHES, "; ".join(f"check {name}" for name in names)) == ["drawn true", "class true", "clipped true"]
    assert did(None, "; ".join(f"uncheck {name}" for name in names)) == [f"{name.lower()} false" for name in names]


def test_a_switch_that_shows_no_certain_state_is_refused(refused, did):
    assert 'does not tell whether the switch "Colour" is on or off' in refused(SWITCHES, "check Colour")
    for step in ("uncheck Colour", "expect Colour is off", "expect Colour is not on", "check Both ways"):
        assert "does not tell whether" in refused(None, step)
    assert did(None, "click Colour") == ["colour"]


BOXES = f"""{LOG}<style>.entry, .tab {{ display: flex; gap: 9px; cursor: pointer }} .glyph {{ font-family: 'App Icons' }}
</style><div class=entry onclick="log('reminders')"><span>⏰</span><span>Reminders</span><span>6</span></div>
<div class=entry onclick="log('revenue')"><span>Revenue</span><b>$400</b></div>
<div onclick="log(event.target.textContent)"><div>Norway</div><div>Sweden</div><div>Chile</div></div>
<div onclick="for (const tab of this.children) tab.classList.toggle('active', tab === event.target)">
<div class="tab active">General</div><div class=tab>Privacy</div></div>
<button onclick="log('withdraw')"><span class=glyph>arrow_upward</span> Withdraw</button>
<div inert><button>Frozen</button></div>"""


def test_a_box_is_called_by_its_label(did, refused, runner):
    assert did(BOXES, "click Reminders; click Norway; click Withdraw") == ["reminders", "Norway", "withdraw"]
    boxes = [node.name for node in runner.executor.observe().nodes if "clickable" in node.states]
    assert boxes == ["Reminders", "Revenue", "", "General", "Privacy"]  # A box of equal choices is none of them.
    assert did(None, 'expect Revenue is "$400"') == []
    assert did(None, "select Privacy tab; expect Privacy is selected; expect General is not selected") == []
    assert "covered or inactive" in refused(None, "click Frozen")


HOVER = f"""{LOG}<style>button, nav div div {{ display: none }} span:hover > button, div:hover > div {{ display: block }}
nav div:hover > div {{ display: block }}</style>
<nav><div>Reports<div>Finance<div><a href=#revenue onclick="log('revenue')">Revenue</a></div></div></div></nav>
<ul aria-label=Files>
<li><span>Docs <button onclick="log('docs')">Delete</button></span>
  <ul><li><span>Letters <button onclick="log('letters')">Delete</button></span></ul>
<li><span>Locked</span>
<li><span>Twin <button onclick="log('twin')">Delete</button></span>
<li><span>Twin <button onclick="log('twin')">Delete</button></span></ul>"""


def test_what_shows_on_hover_is_found_in_its_own_row(did):
    assert did(HOVER, "click Revenue") == ["revenue"]
    assert did(None, "click Delete in the row of Letters; click Delete in the row of Docs") == ["letters", "docs"]


@pytest.mark.parametrize("place", ["", " in Files", " in the row of Locked", " in the row of Twin"])
def test_no_row_is_hovered_on_a_guess(refused, place):
    assert "nothing fits" in refused(HOVER, f"click Delete{place}")


FILES = f"""{LOG}<script>const take = async (how, file) => log(how, file.name, await file.text())</script>
<button onclick="showOpenFilePicker().then(async ([handle]) => take('picked', await handle.getFile()))">Open</button>
<p ondragover="return false" ondrop="take('dropped', event.dataTransfer.files[0]); return false">Drop files here</p>
<div style="position: relative; width: 100px"><button>Add photo</button>
<input type=file style="position: absolute; inset: 0; opacity: 0" onchange="take('covered', this.files[0])"></div>"""


def test_uploads_without_a_plain_file_field(did, contract):
    assert did(FILES, f'upload "{contract}" to Open') == ["picked contract.txt Signed"]
    assert did(None, f'upload "{contract}" to Drop files here') == ["dropped contract.txt Signed"]
    assert did(None, f'upload "{contract}" to Add photo') == ["covered contract.txt Signed"]


BOARD = """<style>.board { display: flex; gap: 12px; align-items: start } .column { width: 200px }
.list { min-height: 40px } .card { padding: 10px; margin-bottom: 8px }</style><script>
const columns = { Planned: ['Write', 'Fix'], Doing: ['Review'], Done: [] };
const card = (name) => `<b>${name}</b><div>Due soon</div>`;
const board = (attribute) => '<div class=board>' + Object.entries(columns).map(([title, names]) =>
  `<div class=column><h3>${title} <small>${names.length}</small></h3><div class=list>` +
  names.map((name) => `<div class=card ${attribute}>${card(name)}</div>`).join('') +
  '</div><button>Add a card</button></div>').join('');
const lists = () => [...document.querySelectorAll('.list')]</script>"""
SORTABLE = """<script src=/lib/sortablejs/Sortable.min.js></script><script>document.write(board(''));
for (const list of lists()) new Sortable(list, { group: 'cards', animation: 150 })</script>"""
HTML5 = """<script>document.write(board('draggable=true')); let dragged; ondragstart = (event) => { dragged = event.target };
for (const list of lists()) { list.ondragover = () => false; list.ondrop = () => list.append(dragged) }</script>"""
BEAUTIFUL = f"""{REACT}<script src=/lib/react-beautiful-dnd/dist/react-beautiful-dnd.min.js></script><script>
const {{ DragDropContext, Droppable, Draggable }} = ReactBeautifulDnd;
const drawCard = (name, index) => h(Draggable, {{ key: name, draggableId: name, index }}, (given) =>
  h('div', {{ className: 'card', ref: given.innerRef, ...given.draggableProps, ...given.dragHandleProps,
    dangerouslySetInnerHTML: {{ __html: card(name) }} }}));
const drawColumn = ([title, names]) => h('div', {{ className: 'column', key: title }}, h('h3', null, title),
  h(Droppable, {{ droppableId: title }}, (given) =>
    h('div', {{ className: 'list', ref: given.innerRef, ...given.droppableProps }}, names.map(drawCard), given.placeholder)));
function onDragEnd({{ source, destination }}) {{
  columns[destination.droppableId].push(...columns[source.droppableId].splice(source.index, 1));
  draw();
}}
const draw = () => ReactDOM.render(
  h(DragDropContext, {{ onDragEnd }}, h('div', {{ className: 'board' }}, Object.entries(columns).map(drawColumn))), root);
draw()</script>"""


@pytest.mark.parametrize("library", [SORTABLE, HTML5, BEAUTIFUL], ids=["SortableJS", "HTML5", "react-beautiful-dnd"])
def test_a_card_is_dragged_to_a_column(widget, library):
    cards = "lists().map((list) => [...list.querySelectorAll('b')].map((name) => name.textContent).sort())"
    result = widget(BOARD + library, "drag Fix to Done; drag Write to Doing", cards)
    assert (result.done, result.state) == (True, [[], ["Review", "Write"], ["Fix"]]), result.message


def test_a_section_ends_at_the_next_heading_of_its_level(did):
    page = f"""{LOG}<h2>Billing</h2><h3 style="width: 60px">Saved bank cards</h3><button onclick="log('billing')">Edit</button>
    <h2>Shipping</h2><button onclick="log('shipping')">Edit</button>"""
    assert did(page, "click Edit in Billing") == ["billing"]
