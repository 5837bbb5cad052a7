"""Pickers, sliders, lists of choices and editors. Each is judged by its library's own state."""

import pytest

REACT = """<script src=/lib/react/umd/react.production.min.js></script>
<script src=/lib/react-dom/umd/react-dom.production.min.js></script>
<div id=root></div><script>var h = React.createElement, state = {}</script>"""
ANT = f"""<link rel=stylesheet href=/lib/antd/dist/antd.min.css><style>* {{ animation-duration: 1ms !important }}</style>
{REACT}<script src=/lib/moment/min/moment.min.js></script><script src=/lib/antd/dist/antd.min.js></script><script>
const options = (names) => names.map((value) => ({{ value, label: value }}));
const item = (label, widget, props) => h(antd.Form.Item, {{ label, name: label }}, h(widget, props));
ReactDOM.createRoot(root).render(h(antd.Form, {{ onValuesChange: (values) => Object.assign(state, values),
    initialValues: {{ Skills: ['Go'], Price: [10, 90], Due: moment('2031-01-15') }} }},
  item('Skills', antd.Select, {{ mode: 'multiple', options: options(['Go', 'Java', 'Python']) }}),
  item('Part', antd.Select, {{ showSearch: true, options: options(Array.from({{ length: 300 }}, (_, i) => `Part ${{i}}`)) }}),
  item('Office', antd.Cascader, {{ options: [{{ value: 'eu', label: 'Europe', children: options(['Lyon', 'Oslo']) }}] }}),
  item('Score', antd.Rate, {{}}),
  item('Price', antd.Slider, {{ range: true, step: 5 }}),
  item('Due', antd.DatePicker, {{ format: 'DD/MM/YYYY', disabledDate: (day) => day.day() === 0 }})))</script>"""


def test_ant_design(widget):
    steps = """select "Go", "Python" in Skills; select "Part 250" in Part; select "Europe / Oslo" in Office
    set Price to "20 to 65"; type "March 4, 2031" into Due; read Skills as skills"""
    result = widget(ANT, steps, "({ ...state, Due: state.Due?.format('YYYY-MM-DD') })")
    assert result.done, result.message
    assert result.outputs == {"skills": "Go, Python"}
    assert result.state == {
        "Skills": ["Go", "Python"],
        "Part": "Part 250",
        "Office": ["eu", "Oslo"],
        "Price": [20, 65],
        "Due": "2031-03-04",
    }

    # Every filled star says that it is checked.
    result = widget(None, 'set Score to 4; select "2 stars" in Score; read Score as score', "state.Score")
    assert (result.outputs, result.state) == ({"score": "2"}, 2), result.message
    result = widget(None, 'type "9 March 2031" into Due', "state.Due.format('YYYY-MM-DD')", wait=0.2)
    assert ("does not allow 9 March 2031" in result.message, result.state) == (True, "2031-03-04")
    result = widget(None, "set Minimum Price to 33", "state.Price", wait=0.2)
    assert ("does not stop at 33" in result.message, result.state) == (True, [20, 65])


PLAIN = """<link rel=stylesheet href=/lib/flatpickr/dist/flatpickr.min.css>
<link rel=stylesheet href=/lib/nouislider/dist/nouislider.min.css>
<link rel=stylesheet href=/lib/tom-select/dist/css/tom-select.min.css>
<script src=/lib/flatpickr/dist/flatpickr.min.js></script><script src=/lib/nouislider/dist/nouislider.min.js></script>
<script src=/lib/tom-select/dist/js/tom-select.complete.min.js></script>
<p><label for=stay>Stay</label> <input id=stay></p><p>Volume</p><div id=volume style="width:400px"></div>
<p><label for=tags>Tags</label> <input id=tags value=old></p><script>
flatpickr(stay, { mode: 'range', animate: false, defaultDate: ['2031-01-02', '2031-01-03'] });
noUiSlider.create(volume, { start: 10, step: 1, range: { min: 0, max: 100 } });
new TomSelect(tags, { create: true })</script>"""


def test_libraries_without_a_framework(widget):
    steps = 'type "30 March 2031 to 2 April 2031" into Stay; set Volume to 73; type "new" into Tags and press Enter'
    result = widget(PLAIN, steps, "[stay.value, volume.noUiSlider.get(), tags.value]")
    assert result.done, result.message
    assert result.state == ["2031-03-30 to 2031-04-02", "73.00", "old,new"]


BUTTON_WITH_CALENDAR = """<p>Delivery</p><button id=opener aria-expanded=false>Pick a date</button>
<div id=box hidden style="position:absolute;width:280px"><button onclick="turn(-1)"><svg width=9 height=9></svg></button>
<span id=title></span><button onclick="turn(1)"><svg width=9 height=9></svg></button>
<div id=days style="display:grid;grid-template-columns:repeat(7,40px)"></div></div><script>
const month = new Date(2031, 0, 1), button = document.getElementById('opener');
const write = (date, day) => date.toLocaleDateString('en', { day, month: 'long', year: 'numeric' });
function turn(by) { month.setMonth(month.getMonth() + by); document.getElementById('title').textContent = write(month) }
const show = (open) => { box.hidden = !open; button.ariaExpanded = open; turn(0) };
button.onclick = () => show(true);
days.innerHTML = Array.from({ length: 28 }, (_, i) => `<button>${i + 1}</button>`).join('');
days.onclick = ({ target }) => {
    button.textContent = write(new Date(2031, month.getMonth(), target.textContent), 'numeric'); show(false) }</script>"""


def test_a_date_picker_may_be_a_button_with_unnamed_arrows(widget):
    result = widget(BUTTON_WITH_CALENDAR, 'set Delivery to "2031-03-04"', "button.textContent")
    assert (result.done, result.state) == (True, "March 4, 2031"), result.message


def test_a_code_and_fields_that_resist(widget):
    html = """<fieldset><legend>Code</legend><span id=code></span></fieldset>
    <p><label>User <input id=user readonly onfocus="readOnly = false"></label><p id=redrawn></p><script>
    code.innerHTML = '<input maxlength=1 size=1>'.repeat(6);
    function draw(text) { redrawn.innerHTML = `<input aria-label=Search value="${text}" oninput="draw(value)">` }
    draw('')</script>"""
    steps = 'type "481 902" into Code; type "ann" into User; type "lamp" into Search'
    result = widget(html, steps, "[...document.querySelectorAll('input')].map((input) => input.value).join()")
    assert (result.done, result.state) == (True, "4,8,1,9,0,2,ann,lamp"), result.message


TOGGLING_LIST = """<label for=box>Markets</label> <button id=box role=combobox aria-expanded=false></button>
<div id=list role=listbox hidden><div role=option>Chile</div><div role=option>Peru</div></div><script>
var chosen = new Set(['Chile']); const show = (open) => { list.hidden = !open; box.ariaExpanded = open };
const draw = () => box.textContent = CAPTION; draw();
box.onclick = () => show(true); onkeydown = () => show(false);
list.onmouseover = ({ target }) => [...list.children].forEach((option) => option.ariaSelected = option === target);
list.onclick = ({ target }) => { chosen.delete(target.textContent) || chosen.add(target.textContent); draw() }</script>"""


def test_a_choice_that_is_made_already_is_not_taken_back(widget):
    steps = 'select "Chile", "Peru" in Markets'
    result = widget(TOGGLING_LIST.replace("CAPTION", "[...chosen].join(', ')"), steps, "[...chosen]")
    assert (result.done, result.state) == (True, ["Chile", "Peru"]), result.message
    result = widget(TOGGLING_LIST.replace("CAPTION", "`${chosen.size} selected`"), steps, wait=0.2)
    assert "the click has taken it back" in result.message


TEXT = "Dear Ann,\nit has shipped."
CODE = "def area(r):\n    if r:\n        return (0\n    return 3"
LONG = "Array.from({ length: 300 }, (_, i) => `line ${i}`).join('\\n')"
MONACO = f"""<h3>Body</h3><div id=box style="height:150px"></div><script src=/lib/monaco-editor/min/vs/loader.js></script>
<script>require.config({{ paths: {{ vs: '/lib/monaco-editor/min/vs' }} }});
require(['vs/editor/editor.main'], () => {{ window.editor = monaco.editor.create(box, {{ value: {LONG} }});
    window.monaco = undefined }})</script>"""
EDITORS = {
    "Monaco, which the page does not expose": (MONACO, CODE, "editor.getValue()"),
    "CodeMirror 5": (
        f"""<link rel=stylesheet href=/lib/codemirror/lib/codemirror.css><script src=/lib/codemirror/lib/codemirror.js>
        </script><label for=box>Body</label><textarea id=box></textarea>
        <script>box.value = {LONG}; var editor = CodeMirror.fromTextArea(box)</script>""",
        CODE,
        "editor.getValue()",
    ),
    "Quill": (
        f"""<link rel=stylesheet href=/lib/quill/dist/quill.snow.css><script src=/lib/quill/dist/quill.js></script>
        <label>Body</label><div id=box style="height:150px"></div>
        <script>var editor = new Quill(box, {{ theme: 'snow' }}); editor.setText({LONG})</script>""",
        TEXT,
        "editor.getText().trim()",
    ),
    "TinyMCE": (
        f"""<script src=/lib/tinymce/tinymce.min.js></script><label for=box>Body</label><textarea id=box></textarea>
        <script>box.value = {LONG}.replace(/.+/g, '<p>$&</p>'); tinymce.init({{ target: box }})</script>""",
        TEXT,
        "[...tinymce.activeEditor.getBody().children].map((line) => line.textContent).join('\\n')",
    ),
}


@pytest.mark.parametrize("name", EDITORS)
def test_an_editor_is_read_whole_and_takes_lines_exactly(widget, name):
    html, text, state = EDITORS[name]
    written = text.replace("\n", "\\n")
    result = widget(html, f'expect "line 0"; read Body as old; type "{written}" into Body', state, wait=10)
    assert result.done, result.message
    assert result.outputs["old"].split() == [word for n in range(300) for word in ("line", str(n))]
    assert result.state == text
