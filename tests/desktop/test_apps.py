"""Real apps, judged by the files that they save."""

import json

CHINESE = "天地玄黄，宇宙洪荒。日月盈昃，辰宿列张。寒来暑往，秋收冬藏。闰余成岁，律吕调阳。"


def test_mousepad_saves_any_text_under_a_new_name(launch, tmp_path):
    (tmp_path / "notes.txt").write_text("old")
    text = f"if a < b && c > d:\n\t{CHINESE}\n  É ñ ’ 😀 ~`|\\"
    app = launch("mousepad notes.txt")
    app.run('type "{{text}}" into the text box; click File', variables={"text": text})
    assert "blocked" in app.nodes(role="textbox")[0].states
    app.run('click Save As; type "copy 副本.txt" into Name; click Save; expect file "copy 副本.txt"')
    assert (tmp_path / "copy 副本.txt").read_text() == text
    assert (tmp_path / "notes.txt").read_text() == "old"
    app.run("click Document; click Line Ending; click DOS / Windows (CR LF); press ctrl+s")
    assert (tmp_path / "copy 副本.txt").read_bytes() == text.replace("\n", "\r\n").encode()
    app.assert_reuse_is_faithful()
    app.run('type "{{text}}" into the text box; press ctrl+s', variables={"text": CHINESE * 500})
    assert (tmp_path / "copy 副本.txt").read_text().strip() == CHINESE * 500


def test_galculator_and_its_reading_order(launch):
    app = launch("galculator")
    assert [node.name for node in app.nodes(role="button") if node.name.isdecimal()] == list("7894561230")
    outputs = app.run("click 7; click 7; click *; click 6; click =; read the text box as product")
    assert outputs == {"product": "462"}


def test_thunar_renames_through_a_context_menu_and_goes_back(launch, tmp_path):
    (tmp_path / "docs/inner").mkdir(parents=True)
    for name in ("draft.txt", "draft 2.txt"):
        (tmp_path / "docs" / name).write_text(name)
    app = launch("thunar docs")
    assert app.incomplete() == [("canvas", "Icon view")], "the icon view's files are not in the tree"
    app.run('press ctrl+2; right-click draft.txt; click Rename; type "final.txt" into the text box; press Enter')
    app.run(
        'expect file "docs/final.txt"; double-click inner; expect "inner - Thunar"; back; reload; expect "final.txt"'
    )
    assert (tmp_path / "docs/final.txt").read_text() == "draft.txt"


def test_a_qt_editor_keeps_indentation_and_has_menus(launch, tmp_path):
    text = f"  a < b\nc ({CHINESE[:9]}"
    app = launch("featherpad")
    (editor,) = [node for node in app.nodes(role="textbox") if "multiline" in node.states]
    app.run('type "{{text}}" into the first text box', variables={"text": text})
    app.run(
        'click File; click Save As; select "All Files (*)" in Files of type; type "qt.txt" into File name; click Save'
    )
    assert (tmp_path / "qt.txt").read_text().rstrip("\n") == text
    app.run("right-click the first text box; click Select All; press Delete; press ctrl+s")
    assert (tmp_path / "qt.txt").read_text().strip() == ""
    assert editor.id in {node.id for node in app.nodes()}
    app.run('click File; download Save As to "copy.txt"')
    app.run('press ctrl+shift+s; type "{{path}}"; press Enter', variables={"path": str(tmp_path / "typed.txt")})
    assert {path.name for path in tmp_path.glob("*.txt")} == {"qt.txt", "copy.txt", "typed.txt"}


def test_a_gtk4_editor_saves_from_its_popover(launch, tmp_path):
    (tmp_path / "four.txt").write_text("old\n")
    app = launch("gnome-text-editor four.txt")
    app.run('type "new <text> 四" into the text box; click Menu; click Save')
    app.runner.close()
    assert (tmp_path / "four.txt").read_text() == "new <text> 四\n"


def test_a_terminal_is_marked(launch):
    app = launch("xfce4-terminal -x sh")
    view = app.executor.observe()
    assert [node.id for node in view.nodes if "terminal" in node.states] == [view.focused]
    app.run('type "echo $((6 * 7))"; press Enter; expect "42"')


def test_windows_are_tabs_and_commands_run_on_the_same_desktop(launch, tmp_path):
    (tmp_path / "a.txt").write_text("alpha")
    app = launch("galculator")
    app.run('open "mousepad a.txt"; expect "alpha"; switch to tab galculator; expect no "alpha"; click 5')
    assert [tab.active for tab in app.executor.observe().tabs] == [True, False]
    display = app.run('run "echo $DISPLAY" as display')["display"]
    assert display == app.runner.context.workspace.env["DISPLAY"]
    app.do("close_tab")
    assert [tab.title for tab in app.executor.observe().tabs] == [f"{tmp_path}/a.txt - Mousepad"]


def test_a_window_without_a_tree_says_that_it_is_not_read(launch):
    app = launch("env NO_AT_BRIDGE=1 galculator")
    assert [(node.role, node.name) for node in app.nodes()] == app.incomplete() == [("canvas", "galculator")]


def test_observe_lists_targets(cli):
    done = cli("observe", "--app", "galculator", "--json")
    assert done.returncode == 0, done.stderr
    assert {"7", "File"} <= {target["name"] for target in json.loads(done.stdout)}
