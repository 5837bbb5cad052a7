"""Loops that a slow model writes or repairs, and saving them."""

from pathlib import Path

ROWS = [(f"INV-{n}", f"Firm {'ABCDEFG'[n]}", "Paid" if n == 1 else "Overdue") for n in range(7)]
HEAD = 'for each row in Invoices where Status is "Overdue"'
REMIND = 'click "Remind" in this row'
PROVEN = {"outcome": "achieved", "checks": [{"id": "r1", "met": True, "evidence": "The loop has ended"}]}
TASK = "Remind every overdue invoice"


def plan(*steps):
    return {"requirements": ["All are reminded"], "steps": steps, "done": True}


def saved():
    return [line for line in Path("flow.txt").read_text().splitlines() if line and not line.startswith(("#", "start"))]


def prompts(run):
    return [request.messages[-1].text for request in run.model.requests]


def test_one_plan_and_one_loop_which_is_saved_with_its_condition(run, invoices):
    app = invoices(ROWS, size=4)
    body = ('click "Nudge" | "Remind" in this row', 'if "Bounced"', "click Delete in this row", "end")
    episode = run(app.url, TASK, [plan(HEAD, *body, "end"), PROVEN], save="flow.txt", variables={"status": "Overdue"})
    assert episode.done, episode.message
    assert (app.reminded, episode.slow_calls) == ([0, 2, 3, 4, 5, 6], 2)
    assert "[4 more rounds: no step failed, 0 showed no effect, 4 writes accepted]" in prompts(run)[-1]
    assert "all 6 done. The other 1 does not fit" in prompts(run)[-1]
    assert saved() == [
        'for each row in Invoices where Status is "{{status}}"',
        '  click "Remind" in this row',
        '  if "Bounced"',
        "    ask click Delete in this row",
        "  end",
        "end",
    ]
    app = invoices(ROWS)
    assert run(app.url, Path("flow.txt").read_text(), form="steps", variables={"status": "Paid"}).done
    assert app.reminded == [1]


def test_a_loop_that_is_written_again_leaves_out_what_is_done(run, invoices):
    app = invoices(ROWS[:4], asks=True)
    again = (HEAD, REMIND, "accept the dialog", "end")
    doubt = {"outcome": "unfinished", "steps": again, "done": True}
    replies = [plan(HEAD, REMIND, "end"), plan("accept the dialog", *again), doubt, PROVEN]
    episode = run(app.url, TASK, replies, save="flow.txt")
    assert episode.done, episode.message
    assert app.reminded == [0, 2, 3]
    assert "Your loop stopped midway" in prompts(run)[1]
    assert saved() == [HEAD, f"  {REMIND}", '  click "OK" in the dialog', "end"]


def test_a_later_plan_cannot_send_a_rows_write_again_and_a_broken_loop_is_not_saved(run, invoices):
    app = invoices(ROWS[:3])
    by_hand = plan('click "Remind" in the row of "INV-0"')
    replies = [plan(HEAD, REMIND, "click Close", "end"), by_hand, plan('click "Remind" in the row of "INV-2"'), PROVEN]
    run(app.url, TASK, replies, save="flow.txt")
    assert app.reminded.count(0) == 1 and not Path("flow.txt").exists()


def test_an_id_in_a_loop_is_sent_back(run, invoices):
    app = invoices(ROWS[:1])
    replies = [
        plan(HEAD, "read Customer in this row as who", "try click @b9", "end"),
        plan(HEAD, REMIND, "end"),
        PROVEN,
    ]
    assert run(app.url, TASK, replies).done
    assert "not by an @id" in prompts(run)[1]


def test_each_round_may_be_repaired_and_the_repair_is_saved(run, invoices):
    app = invoices(ROWS[:5], button="Send reminder", asks=True)
    repair = {"steps": ['click "Send reminder" in this row'], "done": True}
    other_row = {"steps": ['click "Send reminder" in the row of "INV-0"'], "done": True}
    steps = f"{HEAD}\n  click Remind in this row  # politely\n  accept the dialog\nend\n"
    episode = run(app.url, steps, [repair, other_row, repair, repair, repair, PROVEN], save="flow.txt", form="steps")
    assert episode.done, episode.message
    assert app.reminded == [0, 2, 3, 4]
    assert "row 2 of 4 (INV-2" in prompts(run)[1]
    assert saved() == [HEAD, '  click "Send reminder" in this row  # politely', "  accept the dialog", "end"]


def cut_off_by_an_error(run, invoices):
    """An app whose overdue rows a loop has done, in a run whose model then gave no reply."""
    app = invoices(ROWS[:3])
    assert run(app.url, TASK, [plan(HEAD, REMIND, "end")], resume="yes").status == "error"
    return app


def test_after_an_error_the_same_process_does_no_row_again(run, invoices):
    app = cut_off_by_an_error(run, invoices)
    assert run(app.url, TASK, [plan(HEAD, REMIND, "end"), PROVEN], resume="yes").done
    assert app.reminded == [0, 2]


def test_a_plans_second_loop_does_not_take_the_firsts_rows_for_done(run, invoices):
    app = cut_off_by_an_error(run, invoices)
    both = plan(HEAD, REMIND, "end", 'for each row in Invoices where Customer is "Firm A"', REMIND, "end")
    episode = run(app.url, TASK, [both, PROVEN], resume="yes")
    assert "held back" in episode.message and app.reminded == [0, 2]
