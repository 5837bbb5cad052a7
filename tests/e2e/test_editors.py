"""Code editors, which draw only some lines, and indent what is typed."""

import pytest

OLD = "\n".join(f"line_{number}" for number in range(300))
CODE = "def area(r):\n    if r:\n        return 0\n    return 3"
WRITTEN = CODE.replace("\n", "\\n")

# Built as Monaco is: line numbers, the lines in view, and a hidden input that indents typed lines but not pasted ones.
EDITOR = """<p>Program</p><div class=monaco-editor id=root style="position:relative;height:120px" onclick="keys.focus()">
<div class=margin style="float:left">1<br>2</div><div id=lines></div>
<textarea class=inputarea id=keys aria-label="Source code" style="position:absolute;width:1px;height:1px"></textarea></div>
<script>
var text = Array.from({ length: 300 }, (_, i) => `line_${i}`).join('\\n'), before, all = false, pasted = (s) => s;
const draw = () => lines.innerHTML = text.split('\\n').slice(-5).map((line) => `<div class=view-line>${line}</div>`).join('');
function insert(more) { before = text; text = (all ? '' : text) + more; all = false; keys.value = ''; draw() }
keys.oninput = () => insert(keys.value.replaceAll('\\n', '\\n    '));
keys.onpaste = (event) => insert(pasted(event.clipboardData.getData('text/plain')));
keys.onkeydown = ({ key, ctrlKey, metaKey }) => {
    if ((ctrlKey || metaKey) && key == 'a') all = true;
    if ((ctrlKey || metaKey) && key == 'z') { text = before; draw(); return false }
};
var monaco = { editor: { getEditors: () => [{ getDomNode: () => root, getValue: () => text }] } };
draw()</script>"""
PRIVATE = EDITOR + "<script>monaco = undefined</script>"


@pytest.mark.parametrize("target", ["Source code", "Program"])
def test_an_editor_is_read_whole_or_not_at_all(on_page, target):
    steps = f"read {target} as code"
    assert on_page(EDITOR, steps)[0].outputs == {"code": OLD}
    assert 'only a part of the textbox "Source code" can be read' in on_page(PRIVATE, steps)[0].message


@pytest.mark.parametrize(
    "html",
    [
        """<div class=CodeMirror id=e style="position:relative"><textarea aria-label=Code></textarea></div>
        <script>e.CodeMirror = { getValue: () => 'a\\nb' }</script>""",
        """<div class=cm-editor style="position:relative"><div class=cm-content id=e contenteditable aria-label=Code>
        <div class=cm-line>a</div></div></div><script>e.cmView = { view: { state: { doc: 'a\\nb' } } }</script>""",
    ],
    ids=["5", "6"],
)
def test_code_mirror_is_asked_for_its_text(on_page, html):
    assert on_page(html, "read Code as code")[0].outputs == {"code": "a\nb"}


@pytest.mark.parametrize("html", [EDITOR, PRIVATE], ids=["open", "private"])
@pytest.mark.parametrize(
    ("steps", "result"),
    [(f'type "{WRITTEN}" into Source code', CODE), (f'click "line_299"; type "\\n{WRITTEN}"', f"{OLD}\n{CODE}")],
    ids=["named", "caret"],
)
def test_typed_lines_keep_their_indentation(on_page, runner, html, steps, result):
    episode, _ = on_page(html, steps)
    assert episode.done, episode.message
    assert runner.executor.evaluate("text") == result


def test_a_paste_that_the_editor_changes_is_undone(on_page, runner):
    html = EDITOR + "<script>pasted = (code) => code.replaceAll('    ', '  ')</script>"
    episode, _ = on_page(html, f'type "{WRITTEN}" into Source code')
    assert "It was left as it was" in episode.message
    assert runner.executor.evaluate("text") == OLD


@pytest.mark.parametrize("change", [r"replace(/\n +/g, '\n')", r"replace(/\n/g, ' ')"])
@pytest.mark.parametrize("steps", [f'type "{WRITTEN}" into Code', f'click Code; type "{WRITTEN}"'])
def test_read_back_notices_lost_indentation_and_line_breaks(on_page, change, steps):
    field = '<textarea aria-label=Code oninput="{}"></textarea>'
    assert on_page(field.format(f"value = value.{change}"), steps)[0].status == "failed"
    assert on_page(field.format(""), steps)[0].done
