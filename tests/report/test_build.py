import json
import os
import shutil
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tandem_core.errors import UsageError
from tandem_report.build import build_site
from tandem_report.replay import read_replay


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_command_builds_inside_a_run_and_opens_the_browser(cli, run, tmp_path):
    before = contents(run)
    done = cli("report", run, "--out", run / "report", "--open", env={"BROWSER": "echo opened %s"})
    assert done.returncode == 0, done.stderr
    assert "3 episodes from 1 run" in done.stderr
    assert (run / "report/index.html").as_uri() in done.stdout + done.stderr
    assert before.items() <= contents(run).items()


def test_a_root_a_run_and_an_episode_each_count_once(run, tmp_path):
    other = shutil.copytree(run, tmp_path / "elsewhere" / run.name)
    totals = build_site([run.parent, run, run / "episodes/good", other / "episodes/bad"], tmp_path / "site")
    assert (totals["runs"], totals["episodes"], totals["marked"]) == (2, 4, 0)


def test_rebuilding_drops_stale_data_and_keeps_other_files(run, tmp_path):
    site, data = tmp_path / "site", tmp_path / "site/tandem-report/data"
    build_site([run], site)
    mine = [site / "notes.txt", data / "mine.js", data / "photo.jpg"]
    for path in mine:
        path.write_text("mine")
    records = contents(run)
    build_site([run / "episodes/bad"], site)
    assert [path.read_text() for path in mine] == ["mine"] * 3
    assert len(list(data.glob("*.js"))) == 2
    assert contents(run) == records


def test_a_page_of_the_users_is_not_overwritten(run, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(UsageError, match="not a Tandem report"):
        build_site([run], tmp_path)
    assert (tmp_path / "index.html").read_text() == "mine"


def test_bad_input_is_named_and_leaves_the_last_report(run, tmp_path, edit):
    site = tmp_path / "site"
    build_site([run], site)
    built = contents(site)
    (tmp_path / "empty").mkdir()
    for results, message in (("missing", "is not a folder"), ("empty", "no runs in")):
        with pytest.raises(UsageError, match=message):
            build_site([tmp_path / results], site)
    edit(run / "code_version.json", format_version=99)
    with pytest.raises(UsageError, match="Upgrade Tandem"):
        build_site([run], site)
    assert contents(site) == built
    edit(run / "code_version.json", format_version=1)
    with pytest.raises(UsageError, match="Cannot build"):
        build_site([run], site / "index.html")


@pytest.mark.parametrize("way", ["absolute", "parent", "link", "linked folder", "linked record", "not an image"])
def test_nothing_but_the_episodes_own_images_is_copied(run, tmp_path, way):
    episode, private = run / "episodes/plain", tmp_path / "private" / "key.png"
    private.parent.mkdir()
    private.write_text(json.dumps({"step": 1, "kind": "PRIVATE"}) + "\n")
    (episode / "link.png").symlink_to(private)
    (episode / "folder").symlink_to(private.parent)
    (episode / "page.html").write_text("PRIVATE")
    paths = {"absolute": str(private), "parent": os.path.relpath(private, episode), "link": "link.png"}
    path = (paths | {"linked folder": "folder/key.png"}).get(way, "page.html")
    (episode / "events.jsonl").write_text(json.dumps({"step": 0, "kind": "start", "screenshot": {"path": path}}) + "\n")
    if way == "linked record":
        (episode / "link.png").replace(episode / "events.jsonl")
    assert build_site([episode], tmp_path / "site")["marked"] == 1
    assert not any(b"PRIVATE" in data for data in contents(tmp_path / "site").values())


def test_memory_does_not_grow_with_the_episodes(run, tmp_path):
    def peak():
        tracemalloc.start()
        build_site([run], tmp_path / "site")
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    few = peak()
    for number in range(60):
        shutil.copytree(run / "episodes/good", run / f"episodes/{number}", copy_function=os.link)
    assert peak() < few + 300_000


KEYS = st.sampled_from(["screenshot", "path", "messages", "images", "reply", "input_tokens", "observation", "digest"])
VALUES = st.recursive(
    st.none() | st.floats() | st.integers() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=5,
)
HEADS = st.fixed_dictionaries(
    {"step": st.integers(-1, 2), "kind": st.sampled_from(["start", "step", "action", "end", "plan"]), "time": VALUES}
)
LINES = st.builds(lambda rest, head: json.dumps(rest | head).encode(), st.dictionaries(KEYS, VALUES), HEADS)


@settings(max_examples=60)
@given(lines=st.lists(LINES | st.binary(max_size=8), max_size=6))
def test_any_rows_can_be_read(tmp_path_factory, lines):
    folder = tmp_path_factory.getbasetemp() / "odd"
    folder.mkdir(exist_ok=True)
    for name in ("events", "traj", "llm_calls", "a11y_digests"):
        (folder / f"{name}.jsonl").write_bytes(b"\n".join(lines))
    line, page = read_replay(folder, "killed", lambda path: None)
    assert line["damaged"]
    assert page["opens_at"] in ([step["number"] for step in page["steps"]] or [0])
