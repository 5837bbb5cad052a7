import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tandem_core import config
from tandem_core.context import Context
from tandem_core.errors import UsageError
from tandem_eval import matrix
from tandem_eval.plugin import SuiteOptions
from tandem_eval.suite import Suite
from tandem_eval.suite_file import parse

GOOD = {"id": "a", "instruction": "click Save", "checks": "true"}


def load(path):
    return Suite(SuiteOptions(str(path)), Context()).problems()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"task": []}, "has no"),
        ({"tasks": [GOOD]}, "Did you mean 'task'"),
        ({"task": [GOOD], "version": 2}, "later Tandem"),
        ({"task": [GOOD], "version": "1"}, "version must be a whole number"),
        ({"task": [GOOD, GOOD]}, "twice"),
        ({"task": [GOOD | {"checks": []}]}, "own word is no score"),
        ({"task": [GOOD | {"checks": " "}]}, "own word is no score"),
        ({"task": [GOOD | {"cheks": "true"}]}, "Did you mean 'checks'"),
        ({"task": [GOOD | {"url": "a", "app": "b"}]}, "both"),
        ({"task": [GOOD | {"files": {"../a": ""}}]}, "relative path"),
        ({"task": [GOOD | {"copy": "/a"}]}, "relative path"),
        ({"task": [GOOD | {"max_steps": "3"}]}, "whole number"),
    ],
)
def test_a_bad_suite_is_refused_with_its_cause(data, message):
    with pytest.raises(UsageError, match=message):
        parse(data, "suite.toml")


KEYS = st.sampled_from([*GOOD, "url", "app", "files", "copy", "setup", "command", "contains", "max_seconds", "task"])
VALUES = st.recursive(
    st.text(max_size=5) | st.integers() | st.booleans() | st.floats(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(KEYS, VALUES, max_size=3))
def test_any_table_is_a_suite_or_a_usage_error(changes):
    try:
        (entry,) = parse({"task": [GOOD | changes]}, "suite.toml").task
    except UsageError as error:
        assert "suite.toml" in str(error)
    else:
        assert entry.checks and all(isinstance(check.command, str) for check in entry.checks)


def test_a_file_from_windows_is_the_same_suite(tmp_path):
    text = '[[task]]\nid = "a"\ninstruction = """\nclick 保存\nclick OK\n"""\nchecks = "true"\n'
    (tmp_path / "a.toml").write_bytes(text.encode())
    (tmp_path / "b.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load(tmp_path / "a.toml")[0].version == load(tmp_path / "b.toml")[0].version


def test_copied_files_are_part_of_the_task(lab):
    (lab.folder / "data" / "deep").mkdir(parents=True)
    (lab.folder / "data" / "deep" / "in.txt").write_text("one")
    (lab.folder / "data" / "empty").mkdir()
    (lab.folder / "check").write_text("#!/bin/sh\ngrep one二 out")
    (lab.folder / "check").chmod(0o755)
    steps = "run `rmdir data/empty && cat data/deep/in.txt b.txt > out; rm -r data`"
    lab.suite(
        {"id": "a", "instruction": steps, "copy": ["data", "check"], "files": {"b.txt": "二"}, "checks": "./check"}
    )
    lab.evaluate()
    assert lab.scores() == {"a@0": 1}
    before = load(lab.folder / "suite.toml")[0].version
    (lab.folder / "data" / "deep" / "in.txt").write_text("two")
    assert load(lab.folder / "suite.toml")[0].version != before


def test_ids_that_look_alike_get_folders_of_their_own(lab):
    lab.suite(*(GOOD | {"id": name} for name in ("a/b", "a_b", "A_B", "../a", "x" * 300 + "1", "x" * 300 + "2")))
    jobs = matrix.jobs("s", load(lab.folder / "suite.toml"), range(1), matrix.pairs(config.load, [], []), False, False)
    names = {job.id.casefold() for job in jobs}
    assert len(names) == 6 and all("/" not in name and len(name) <= 120 for name in names)


def example(kind):
    manual = (Path(__file__).parents[2] / "docs/evaluation.md").read_text(encoding="utf-8")
    return re.search(rf"```{kind}\n(.*?)```", manual, re.DOTALL)[1]


def test_the_manuals_suite_loads(tmp_path):
    (tmp_path / "a.toml").write_text(example("toml"), encoding="utf-8")
    assert [(p.id, p.executor) for p in load(tmp_path / "a.toml")] == [("total", "browser"), ("note", "desktop")]


def test_the_manuals_benchmark_runs(lab, confident):
    info = lab.folder / "site" / "words-1.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Name: words\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[tandem]\nbenchmark.words = words\n")
    (info.parent / "words.py").write_text(example("python words"), encoding="utf-8")
    lab.env["PYTHONPATH"] = str(info.parent)
    options = *confident(lambda prompt: ["run `touch one`"]), "--slow-model", "a", "--yes", "--workers", "1"
    lab.evaluate(*options, benchmark="words")
    assert lab.scores() == {"one@0": 1, "two@0": 0}
