"""The desktop suite's judges, and a few of its tasks in the real apps."""

import re
import subprocess

import pytest

from tandem_eval.desktop.odf import Document, Workbook
from tandem_eval.desktop.suite import MAKERS, make
from tandem_eval.files import write_files


def faults(made, folder, files):
    folder.mkdir()
    write_files(folder, files)
    return list(made.faults(folder))


@pytest.mark.parametrize("task", MAKERS)
def test_only_the_wanted_files_pass(task, tmp_path):
    assert len({repr(make(task, seed)) for seed in range(3)}) > 1 and make(task, 0) == make(task, 0)
    for seed in range(3):
        made = make(task, seed)
        given, wanted = ({name: c.dump() for name, c in files.items()} for files in (made.given, made.wanted))
        assert faults(made, tmp_path / f"untouched{seed}", given)
        assert faults(made, tmp_path / f"solved{seed}", wanted | {".cache/x": b""}) == []
        assert faults(made, tmp_path / f"littered{seed}", wanted | {"stray": b""})
        assert faults(made, tmp_path / f"garbled{seed}", wanted | {min(wanted): b"\xff"})


@pytest.mark.parametrize(("kind", "suffix"), [(Workbook, "ods"), (Document, "odt")])
def test_what_libreoffice_saves_reads_the_same(kind, suffix, tmp_path):
    contents = {task: c for task in MAKERS for c in make(task, 0).changes.values() if isinstance(c, kind)}
    write_files(tmp_path, {f"{task}.{suffix}": content.dump() for task, content in contents.items()})
    files = sorted(tmp_path.glob(f"*.{suffix}"))
    options = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless", "--convert-to", suffix
    subprocess.run(["soffice", *options, "--outdir", tmp_path / "out", *files], check=True, timeout=170)
    assert len(contents) > 5
    for task, content in contents.items():
        assert content.read((tmp_path / "out" / f"{task}.{suffix}").read_bytes()) == content


def test_a_typed_number_is_no_formula(tmp_path):
    made = make("calc-total", 0)
    *rows, (label, total) = made.wanted["stock.ods"].sheets["Stock"]
    assert faults(made, tmp_path / "a", {"stock.ods": Workbook({"Stock": [*rows, [label, total.value]]}).dump()})


def test_tasks_in_the_real_apps(lab, confident):
    def steps(prompt):
        if found := re.search(r'Add the line (".*") at the end', prompt):
            return ["press ctrl+End", f"type {found[1]}", "press ctrl+s"]
        if found := re.search(r"end of the table: (\d+) units at a price of (\d+)", prompt):
            item = re.search(r"Add (\w+) to the end", prompt)[1]
            return [
                f'type "{item}" into A8',
                f'type "{found[1]}" into B8',
                f'type "{found[2]}" into C8',
                "press ctrl+s",
            ]
        return ["run `cd ~ && tar czf reports.tar.gz Reports`"]

    options = "--tasks", "editor-append,calc-add-row,cli-archive", "--slow-model", "a", "--yes", "--workers", "1"
    lab.evaluate(*confident(steps), *options, benchmark="desktop")
    assert lab.scores() == {"editor-append@0": 1, "calc-add-row@0": 1, "cli-archive@0": 1}
    lab.assert_clean()
