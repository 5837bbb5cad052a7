"""The same job again, after a run that did not finish."""

import subprocess
import sys
import time

import pytest

from tandem_verbs.loops.earlier_runs import Columns, Listed, Mark, recognise

ROWS = [(f"INV-{n}", name, "Overdue") for n, name in enumerate(["Acme", "Bolt", "Cask", "Dune"])]
LOOP = 'for each row in Invoices where Status is "Overdue"; click Remind in this row; end'


def test_after_a_kill_the_row_under_way_is_held_and_the_others_are_done_once(run, invoices, cli, tmp_path):
    app = invoices(ROWS)
    killed_at(app, LOOP, 2, tmp_path)
    episode = run(app.url, LOOP, resume="yes")
    assert "2 done, 1 done before, and 1 held back" in episode.message and "INV-1" in episode.message
    result = cli("run", LOOP, "--url", app.url, "--mark-done", "held")
    assert result.returncode == 0 and "Left out 4" in result.stderr
    assert app.reminded == [0, 1, 2, 3]


def test_a_failed_job_goes_on_and_a_finished_one_is_due_again(run, invoices):
    app = invoices(ROWS[:3], rejects=[1])
    assert not run(app.url, LOOP, resume="yes").done
    app.rejects = []
    app.rows.reverse()
    app.rows[-1]["Customer"] = "Acme Ltd"
    assert run(app.url, LOOP, resume="yes").done and app.reminded == [0, 2, 1]
    assert run(app.url, LOOP, resume="yes").done and app.reminded == [0, 2, 1, 2, 1, 0]


@pytest.mark.parametrize("change", ["edited", "two days later"])
def test_rows_are_held_where_it_may_be_another_job(run, invoices, monkeypatch, change):
    app = invoices(ROWS[:2], rejects=[1])
    run(app.url, LOOP, resume="yes")
    app.rejects = []
    steps = LOOP.replace("; end", "; hover Invoices; end") if change == "edited" else LOOP
    if change == "two days later":
        monkeypatch.setattr(time, "time", lambda now=time.time: now() + 2 * 24 * 3600)
    assert "held back" in run(app.url, steps, resume="yes").message and app.reminded == [0, 1]
    assert run(app.url, steps, resume="redo all").done and app.reminded == [0, 1, 0, 1]


def killed_at(app, steps, count, tmp_path):
    """Run the steps, and kill them as the app takes its reminder of that number."""
    remind = app.remind

    def remind_and_kill(number):
        remind(number)
        if len(app.reminded) == count:
            process.kill()

    app.remind = remind_and_kill
    command = [sys.executable, "-m", "tandem_core", "run", steps, "--url", app.url]
    process = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL)
    process.wait(60)
    app.remind = remind


def test_a_narrower_loop_finishes_a_held_row_and_not_the_job(run, invoices, tmp_path):
    app = invoices(ROWS[:3])
    killed_at(app, LOOP, 2, tmp_path)
    app.reminded.pop()
    assert run(app.url, LOOP.replace('Status is "Overdue"', 'Customer is "Bolt"'), resume="redo held").done
    assert run(app.url, LOOP, resume="yes").done and app.reminded == [0, 1, 2]
    assert run(app.url, LOOP, resume="yes").done and app.reminded == [0, 1, 2, 0, 1, 2]


def test_rows_that_two_jobs_share_are_held_in_both(run, invoices):
    app = invoices(ROWS, rejects=[1])
    assert not run(app.url, LOOP, resume="yes").done
    app.rejects = []
    other = LOOP.replace('Status is "Overdue"', 'Customer is not "Bolt" and Customer is not "Dune"')
    assert "1 done, and 1 held back" in run(app.url, other, resume="yes").message
    assert run(app.url, other, resume="redo held").done and app.reminded == [0, 2, 0]
    assert "2 done, 1 done before, and 1 held back" in run(app.url, LOOP, resume="yes").message
    assert run(app.url, LOOP, resume="redo held").done and app.reminded == [0, 2, 0, 1, 3, 2]


def test_two_loops_with_one_body_keep_their_own_records(run, invoices, tmp_path):
    app = invoices(ROWS[:2])
    steps = f"""{LOOP}; {LOOP.replace('Status is "Overdue"', 'Customer is "Acme"')}"""
    killed_at(app, steps, 2, tmp_path)
    assert run(app.url, steps, resume="mark done").done and app.reminded == [0, 1, 0]


def test_a_shorter_list_of_values_does_not_finish_the_job(run, invoices):
    app = invoices(ROWS[:3], rejects=[1])
    steps = "for each name in {{names}}; click Remind in the row of {{name}}; end"
    assert not run(app.url, steps, resume="yes", variables={"names": "Acme, Bolt, Cask"}).done
    app.rejects = []
    assert run(app.url, steps, resume="yes", variables={"names": "Bolt"}).done
    assert run(app.url, steps, resume="mark done", variables={"names": "Acme, Bolt, Cask"}).done
    assert app.reminded == [0, 1, 2]


def test_every_held_row_is_named(run, invoices):
    app = invoices([(f"INV-{n}", f"Firm {n}", "Overdue") for n in range(8)], rejects=[7])
    run(app.url, LOOP, resume="yes")
    app.rejects = []
    message = run(app.url, LOOP.replace("; end", "; hover Invoices; end"), resume="yes").message
    assert "7 held back" in message and all(f"INV-{n}" in message for n in range(7))


def test_the_users_word_on_a_held_row_outlasts_another_failure(run, invoices):
    app = invoices(ROWS[:2], rejects=[1])
    run(app.url, LOOP.replace("; end", '; expect "Sent"; end'), resume="yes")
    assert "422" in run(app.url, LOOP, resume="mark done").message
    app.rejects = []
    assert run(app.url, LOOP, resume="redo held").done and app.reminded == [0, 1]


def test_a_list_of_values_may_be_corrected(run, invoices):
    app = invoices(ROWS[:2])
    steps = "for each name in {{names}}; click Remind in the row of {{name}}; end"
    assert not run(app.url, steps, resume="yes", variables={"names": "Acme, Zed"}).done
    assert run(app.url, steps, resume="yes", variables={"names": "Acme, Bolt"}).done and app.reminded == [0, 1]


@pytest.mark.parametrize(
    ("now", "outcomes", "strangers"),
    [
        (["a", "a", "b"], {0: "held", 1: "held"}, []),
        (["a", "b"], {}, []),
        (["c", "a", "b"], {}, [0]),
    ],
)
def test_twins_are_held_unless_the_one_that_is_done_has_gone(now, outcomes, strangers):
    then = Listed.of([{"Name": name} for name in "aab"], Columns(("Name",)))
    found = recognise([{"Name": name} for name in now], then, [Mark(1, "done", "a", then.looks[:1])])
    assert (found.outcomes, found.strangers) == (outcomes, strangers)
