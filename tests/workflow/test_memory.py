"""Which rows run again. The workflow is a command that appends to a file, so no browser is needed."""

import json
import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tandem_core import config
from tandem_core.errors import UsageError
from tandem_core.runner import Runner
from tandem_core.task import Task
from tandem_workflow.batch import Batch

RELEASED = Path(__file__).with_name("released")
"""A workflow, its table and the ledger that Tandem 0.1.0 wrote for them."""
PAY = 'run "echo {{payee}} {{amount}} >> sent.txt"\nrun "test {{payee}} != Bolt"\n'
COMMAND = [sys.executable, "-m", "tandem_core", "run", "--file", "pay.txt", "--plugin", "executor=shell", "--json"]


@pytest.fixture
def pay(tmp_path, monkeypatch):
    """pay(rows, ...) -> each row's status. `pay.rows` are the rows of the last report."""
    monkeypatch.chdir(tmp_path)

    def run(rows, table="rows.csv", steps=PAY, name="pay", header="payee,amount", variables=None, **options):
        Path(table).parent.mkdir(exist_ok=True)
        if rows is not None:
            Path(table).write_text("\n".join([header, *rows, ""]), encoding="utf-8")
        with Runner(config.load(plugins=["executor=shell"], sets={"session.wait_seconds": 0.1})) as runner:
            batch = Batch(Path(table), runner.context)
            code, report = batch.run(runner, Task(steps, name, form="steps", variables=variables or {}), **options)
        run.rows = report["rows"]
        statuses = [row["status"] for row in run.rows]
        assert (code == 0) == (set(statuses) <= {"done", "skipped"})
        return statuses

    return run


def sent():
    return Path("sent.txt").read_text(encoding="utf-8").splitlines() if Path("sent.txt").exists() else []


def test_a_respelled_row_is_known_by_all_of_its_cells(pay):
    pay(["Ann,2031-03-04", "Bob,2031-03-05"])
    assert pay(["Bob,4-Mar-31", "Bob,47912", "Ann,4-Mar-31", "Ann,4-Mar-31"]) == ["done", "held", "held", "done"]


def test_rounded_and_cut_rows_are_held_and_their_neighbours_run(pay):
    pay(["Ann,1.46", "Ann,1.44", "Acme Corporation,7"])
    assert pay(["Ann,1.4", "Ann,1.5", "Acme Corp,7", "Ann,1.6"]) == ["held", "held", "held", "done"]
    assert "rounded, cut or respelled its amount" in pay.rows[0]["message"]
    assert pay(None, mark_done="held") == ["skipped"] * 4
    assert pay(["Ann,1.46", "Ann,1.44", "Acme Corporation,7"]) == ["skipped"] * 3
    assert len(sent()) == 4


def test_a_row_beside_the_one_that_it_resembles_is_new(pay):
    pay(["Ann,19.99"])
    assert pay(["Ann,19.99", "Ann,20"]) == ["skipped", "done"]


def test_a_table_under_another_name_submits_nothing_twice(pay):
    pay(["Ann,1.234", "Bolt,2"])
    assert pay(["Bolt,2", "Ann,1.23", "Eve,3"], "elsewhere/copy.csv") == ["held", "held", "done"]
    assert str(Path("rows.csv").resolve()) in pay.rows[1]["message"]
    # Bolt may or may not have gone through, so it is no repeat of a done row.
    assert pay(None, "elsewhere/copy.csv", mark_done="repeats") == ["held", "skipped", "skipped"]
    assert pay(["Ann,1.234", "Eve,3"]) == ["skipped", "held"]
    assert sent() == ["Ann 1.234", "Bolt 2", "Eve 3"]


def test_a_recurring_row_is_held_until_it_is_asked_for_and_then_runs_once(pay):
    assert pay(["Ann,5"], "march.csv", redo="repeats") == ["done"]
    assert pay(["Ann,5"], "april.csv") == ["held"]
    assert pay(None, "april.csv", redo="repeats") == ["done"]
    assert pay(None, "april.csv", redo="repeats") == ["skipped"]
    assert sent() == ["Ann 5"] * 2


def test_other_workflows_and_settings_run_the_same_values(pay):
    pay(["Ann,5"])
    assert pay(["Ann,5"], "b.csv", PAY.replace("{{payee}}", "x{{payee}}"), "refund") == ["done"]
    assert pay(["Ann,5"], "c.csv", variables={"account": "savings"}) == ["done"]


def test_a_table_that_moves_with_its_ledger_stays_done_even_on_another_machine(pay, state):
    pay(["Ann,5"])
    shutil.rmtree(state / "tandem")
    Path("moved").mkdir()
    for name in ("rows.csv", "rows.csv.ledger"):
        Path(name).rename(Path("moved", name))
    assert pay(None, "moved/rows.csv") == ["skipped"]
    assert pay(["Ann,5"], "copy.csv") == ["held"]


def test_only_a_local_trial_in_a_removed_temporary_folder_is_forgotten(pay):
    remote = PAY + 'run "echo https://example.org"'
    for steps, name, status in ((PAY, "Ann", "done"), (remote, "Eve", "held")):
        pay([f"{name},5"], "trial/rows.csv", steps)
        shutil.rmtree("trial")
        assert pay([f"{name},5"], f"{name}.csv", steps) == [status]


def test_a_redo_that_ends_early_leaves_its_rows_to_run(pay):
    steps = 'expect file "{{payee}}"\n' + PAY
    Path("Ann").touch()
    pay(["Ann,5"], steps=steps)
    Path("Ann").unlink()
    assert pay(None, steps=steps, redo="all") == ["failed"]
    Path("Ann").touch()
    assert pay(None, steps=steps) == ["done"]


def test_a_key_says_which_rows_are_the_same(pay):
    options = {"header": "Invoice No,payee,amount", "key": ["invoice_no"]}
    assert pay(["007,Ann,5", "8,Ann,5"], **options) == ["done", "done"]
    assert pay(["7,Eve,6", "8,Ann,50", "9,Ann,5"], **options) == ["held", "held", "done"]
    assert "had another amount" in pay.rows[1]["message"]
    assert pay(["8,Ann,51"], header=options["header"]) == ["held"]  # The key is remembered.
    assert pay(["8,Ann,52", "10,Ann,5"], "copy.csv", **options) == ["held", "done"]
    assert pay(["8,Ann,50"], redo="1", **options) == ["done"]
    assert pay(None, **options) == ["skipped"]
    assert sent() == ["Ann 5"] * 4 + ["Ann 50"]


def test_a_key_can_be_added_later_and_have_several_columns(pay):
    header = "month,payee,amount"
    pay(["March,Ann,5"], header=header)
    assert pay(None, key=["payee,month"]) == ["skipped"]
    assert pay(["March,Ann,6", "April,Ann,5"], header=header, key=["payee", "month"]) == ["held", "done"]


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (["Ann,1", "Eve,2", "Ann,3"], {"key": ["payee"]}, "line 4 has the same payee as line 2"),
        (["Ann,1", "Eve,"], {"key": ["payee,amount"]}, "line 3 has no amount"),
        (["Ann,1"], {"key": ["id"]}, "--key names 'id'"),
        (["Ann,1"], {"mark_done": "2"}, "--mark-done takes row numbers from 1 to 1"),
        (["Ann,1"], {"mark_done": "1", "redo": "all"}, "both --redo and --mark-done"),
    ],
)
def test_bad_keys_and_row_numbers_are_refused(pay, rows, options, message):
    with pytest.raises(UsageError, match=message):
        pay(rows, **options)
    assert sent() == []


def test_a_ledger_of_the_first_release_keeps_its_rows_and_learns_more(pay):
    shutil.copytree(RELEASED, ".", dirs_exist_ok=True)
    steps = Path("pay.txt").read_text()
    assert pay(["Acme,1234.567", "Cole,-7"], "renamed.csv", steps) == ["held", "held"]
    assert pay(None, steps=steps) == ["skipped", "held", "skipped"]
    assert pay.rows[1]["message"].endswith("exit code 1, not 0")
    assert pay(["Acme,1234.57", "Eve,1"], "elsewhere/rounded.csv", steps) == ["held", "done"]
    assert sent() == ["Eve 1"]


def test_rows_of_the_first_release_are_known_when_rounded_by_their_records(pay):
    ledger = (RELEASED / "rows.csv.ledger").read_text()
    record = json.loads(ledger.splitlines()[1])["record"]
    Path("rows.csv.ledger").write_text(ledger.replace(record, "."))
    Path("task.json").write_text(json.dumps({"variables": {"payee": "Acme", "amount": "1234.567"}}))
    assert pay(["Acme,1234.57"], steps=(RELEASED / "pay.txt").read_text()) == ["held"]


def test_ledgers_and_results_are_private_and_ledgers_hold_no_cell(pay, state):
    Path("rows.csv.ledger").touch(0o644)
    pay(["Quentin,8765.43"], steps=PAY + 'expect file "{{payee}} {{amount}}"')
    assert "Quentin" in pay.rows[0]["message"]
    ledgers = [Path("rows.csv.ledger"), *state.rglob("*.ledger")]
    assert [path.stat().st_mode & 0o777 for path in [*ledgers, Path("rows.tandem-results.csv")]] == [0o600] * 3
    assert [path for path in ledgers if "Quentin" in path.read_text() or "8765.43" in path.read_text()] == []


def test_the_flags_reach_the_batch(cli, tmp_path):
    (tmp_path / "rows.csv").write_text("id,payee,amount\n1,Ann,5\n2,Eve,5\n")
    words = ["run", PAY, "--plugin", "executor=shell", "--each", "rows.csv", "--json"]
    assert "line 3 has the same amount" in cli(*words, "--key", "amount").stderr
    done = cli(*words, "--key", "id", "--key", "payee", "--mark-done", "1")
    assert [row["status"] for row in json.loads(done.stdout)["rows"]] == ["skipped", "done"]
    assert (tmp_path / "sent.txt").read_text() == "Eve 5\n"


def test_two_runs_at_once_share_no_row(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # Each waits in its first row for the other, so that they do overlap.
    Path("pay.txt").write_text(
        'run "echo {{name}} >> sent.txt; until [ $(wc -l < sent.txt) -gt 1 ]; do sleep .05; done"'
    )
    for table in "ab":
        Path(f"{table}.csv").write_text("\n".join(["name", table, *"tuvvwx"]))
    runs = [subprocess.Popen([*COMMAND, "--each", f"{table}.csv"], stdout=subprocess.PIPE) for table in "ab"]
    reports = [json.loads(run.communicate(timeout=100)[0]) for run in runs]
    assert sorted(sent()) == list("abtuvvwx")
    assert sum(report["statuses"].get("held", 0) for report in reports) == 6


@pytest.mark.parametrize("room", [0, 3000])
def test_the_json_is_printed_when_the_disk_is_full(tmp_path, monkeypatch, room):
    monkeypatch.chdir(tmp_path)
    Path("pay.txt").write_text('run "echo {{name}} >> sent.txt"')
    Path("rows.csv").write_text("\n".join(["name", *"abcdefgh"]))
    full = subprocess.run(
        [*COMMAND, "--each", "rows.csv"],
        capture_output=True,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert full.returncode == 3, full.stderr
    rows = json.loads(full.stdout)["rows"]
    assert rows[-1]["status"] == "not run"
    assert set(sent()) <= {row["variables"]["name"] for row in rows if row["status"] in ("done", "held")}
    subprocess.run([*COMMAND, "--each", "rows.csv"], capture_output=True)
    assert len(sent()) == len(set(sent())) >= 7
