import re
from pathlib import Path

import pytest

from tandem_core.errors import UsageError
from tandem_core.task import Check, Start, Task

FLOW = Path("flow.txt")
PROVEN = {"outcome": "achieved", "checks": [{"id": "r1", "met": True, "evidence": "The page confirms it"}]}
SCRIPT = """<p id="out" role="status"></p><script>
const ticket = () => Math.floor(1000 + Math.random() * 9000);
function invite(who) { out.textContent = `#${ticket()}: ${who} is invited by ${document.querySelector("input").value}`; }
</script>"""


def people(*names, wrap="div", label="Your name"):
    rows = "".join(f"<tr><td>{n}<td>{len(n)}0<td><button onclick=\"invite('{n}')\">Invite</button>" for n in names)
    table = f"<table><tr><th>Person<th>Credit<th>{rows}</table>"
    field = f"<{wrap}><label>{label} <input id='{wrap}'></label></{wrap}>"
    return (field + table if wrap == "div" else table + field) + SCRIPT


def plan(*steps):
    return {"requirements": ["It is done"], "steps": steps, "done": True}


@pytest.fixture
def save(flag, serve):
    """save(instruction, html, replies, ...) -> the episode. With no instruction it replays the saved file."""

    def run(instruction, html, replies=(), approver=None, form="text", **task):
        form = form if instruction else "steps"
        task = Task(instruction or FLOW.read_bytes().decode(), start=Start(serve(html)), form=form, **task)
        runner, saver = flag("save", FLOW, replies, approver)
        with runner:
            saver.watch(runner, task)
            episode = runner.run(task)
            saver.save(runner, episode)
        return episode

    return run


def steps():
    lines = FLOW.read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith(("#", "start url: "))]


def by_id(*templates):
    """A plan that names targets by the ids in its prompt: <pattern> is the id on the first line that matches."""

    def reply(prompt):
        lines = prompt[prompt.rindex("screen now") :].splitlines()

        def find(wanted):
            return re.findall(r"@[\w.:-]*\w", next(line for line in lines if re.search(wanted[1], line)))[-1]

        return plan(*(re.sub(r"<(.+?)>", find, template) for template in templates))

    return reply


@pytest.mark.parametrize("target", ["<Carol>", "the second Invite button", '"Invite" in the row of "{{guest}}"'])
def test_a_models_run_replays_with_other_values_on_a_changed_page(save, target):
    replies = [by_id('type "Ada" into Your name', f"click {target}"), PROVEN]
    values = {"host": "Ada", "guest": "Carol"}
    assert save("Have Ada invite Carol", people("Bob", "Carol", "Dan"), replies, variables=values).done
    assert steps() == [
        'type "{{host}}" into "Your name"',
        'click "Invite" in the row of exactly "{{guest}}"',
        'expect "{{guest}} is invited by {{host}}"',
    ]
    saved, changed = FLOW.read_bytes(), people("Dan", "Eve", "Carol", "Bob", wrap="section")
    assert re.match(rb"# tandem-steps 1\nstart url: http://127.0.0.1:\d+/\n# Have {{host}} invite {{guest}}\n", saved)
    again = save(None, changed, variables={"host": '李 "Lee"; click Bob', "guest": "Dan"})
    assert (again.status, again.slow_calls) == ("done", 0)
    assert FLOW.read_bytes() == saved
    assert not save(None, changed.replace("out.textContent =", ""), variables=values).done


def test_a_value_is_read_by_its_label_and_not_by_itself(save):
    replies = [plan("read the second cell in the row of Carol as credit"), PROVEN]
    assert save("What is Carol's credit?", people("Bob", "Carol"), replies).outputs == {"credit": "50"}
    assert steps() == ['read "Credit" in the row of "Carol" as credit']
    assert save(None, people("Carol", "Bob").replace("50", "75")).outputs == {"credit": "75"}


def test_a_secret_is_saved_by_its_name(save, monkeypatch):
    monkeypatch.setenv("PIN", "hunter2-42")
    replies = [plan('type "{{PIN}}" into Your name', "click Invite"), PROVEN]
    instruction = "Invite Bob as hunter2-42: type {{PIN}} into Your name"
    assert save(instruction, people("Bob"), replies, secrets=("PIN",)).done
    assert 'ask type "{{PIN}}" into "Your name"' in steps()
    assert "hunter2" not in FLOW.read_text()
    assert save(None, people("Bob"), secrets=("PIN",)).done


def test_a_models_command_needs_approval_again(save):
    replies = [plan('run "touch made"'), PROVEN]
    assert save('Make a file\nrun "touch injected"', "<p>Hi", replies, approver=lambda question: True).done
    assert steps() == ['ask run "touch made"']
    Path("made").unlink()
    assert save(None, "<p>Hi").stop_reason == "refused"
    assert not Path("made").exists()
    assert save(None, "<p>Hi", approver=lambda question: True).done
    assert steps() == ['ask run "touch made"']


def test_steps_that_did_nothing_are_left_out_and_doubts_are_marked(save, capsys):
    replies = [plan("try click Accept cookies", "click Frobnicate"), plan("click Idle"), PROVEN]
    assert save("Press it", "<button>Idle</button>", replies, variables={"unused": "zebra"}).done
    assert steps() == ['click "Idle"']
    for text in (FLOW.read_text(), capsys.readouterr().err):
        assert "nothing on the last screen showed success" in text
        assert "no step uses unused" in text


def test_a_repair_takes_the_place_of_its_step_and_all_else_stays(save):
    written = (
        '# 邀请\r\n1. Type {{host}} into Sender  # who asks\r\n\r\n2. click Invite; expect "invited by {{host}}"\r\n'
    )
    FLOW.write_bytes(written.encode())
    page, values = people("Bob", label="Inviting party"), {"host": "Ada"}
    failed = save(None, page, variables=values)
    assert "line 2" in failed.message
    assert FLOW.read_bytes().decode() == written
    repair = [plan('type "Ada" into Inviting party'), PROVEN | {"evidence": "The same field"}]
    assert save(None, page, repair, variables=values).done
    repaired = written.replace("Type {{host}} into Sender", 'type "{{host}}" into "Inviting party"')
    assert FLOW.read_bytes().decode() == repaired
    assert save(None, page, variables={"host": "Eve"}).done


def test_a_repair_goes_before_the_expectation_that_it_met(save):
    FLOW.write_text('type Ada into Your name\nexpect "Bob is invited"\n')
    assert save(None, people("Bob"), [plan("click Invite"), PROVEN | {"evidence": "It shows"}]).done
    assert steps() == ["type Ada into Your name", 'click "Invite" in the row of "Bob"', 'expect "Bob is invited"']


def test_a_click_that_a_failed_step_needed_is_kept(save):
    page = """<label><input type="checkbox" id="box" onclick="event.preventDefault(); ask.hidden = false"> Public</label>
    <p id="ask" hidden><button onclick="box.checked = true; ask.textContent = 'Now public'">Confirm</button>"""
    assert save("Make it public", page, [plan("check Public"), plan("click Confirm", "hover Public"), PROVEN]).done
    assert steps() == ['click "Public"', 'click "Confirm"', 'hover "Public"', 'expect "Now public"']
    assert save(None, page).done


def test_an_expectation_that_held_all_along_is_no_proof(save):
    replies = [plan("type Ada into Your name", "click Invite", 'expect "Bob"'), PROVEN]
    assert save("Invite Bob", people("Bob"), replies).done
    assert steps()[-2:] == ['expect "Bob"', 'expect "Bob is invited by Ada"']


def test_a_check_does_not_stand_in_for_the_closing_expectation(save):
    page = "<button onclick=\"out.textContent = 'Invitation sent'\">Invite</button>" + SCRIPT
    assert save("Invite her", page, [plan("click Invite"), PROVEN], checks=(Check("true"),)).done
    assert steps()[-1] == 'expect "Invitation sent"'


def test_an_error_that_begins_like_the_confirmation_fails_the_replay(save):
    page = """<button onclick="out.textContent = `Invoice ${Date.now()} WORDS`">Go</button><p id="out">"""
    assert save("Send it", page.replace("WORDS", "sent"), [plan("click Go"), PROVEN]).done
    assert save(None, page.replace("WORDS", "sent")).done
    assert not save(None, page.replace("WORDS", "is invalid")).done


def test_a_path_that_cannot_be_written_stops_the_run_before_it_starts(flag):
    runner, saver = flag("save", "missing/flow.txt")
    with runner, pytest.raises(UsageError, match="Cannot save"):
        saver.watch(runner, Task("click Save"))


def members(*rows):
    cells = "".join(
        f"<tr><td>{number}<td>{role}<td>{name}<td><button onclick=\"act(this, '{name}')\">Open</button>"
        for number, (role, name) in enumerate(rows, 1)
    )
    return f"<table><tr><th>#<th>Role<th>Name<th>{cells}</table><p id=out role=status></p>"


SHOWS = "<script>act = (_, name) => out.textContent = `Showing ${name} now`</script>"
TEAM = [("Admin", "Ann Lee"), ("Member", "Bob Stone"), ("Admin", "Eve Ray")]


@pytest.mark.parametrize("target", ["<Bob>", 'Open in the row of "2"', "the second Open button"])
def test_a_row_is_saved_by_the_variable_and_not_by_what_else_it_says(save, target):
    replies, values = [by_id(f"click {target}"), PROVEN], {"name": "Bob", "state": "Open"}
    assert save("Open the {{state}} member {{name}}", members(*TEAM) + SHOWS, replies, variables=values).done
    assert steps() == ['click "Open" in the row of "{{name}}"', 'expect "Showing {{name}}"']
    assert save(None, members(*TEAM[::-1]) + SHOWS, variables={"name": "Ann"}).done


def test_a_row_that_the_model_chose_is_saved_by_a_column_that_names_rows(save):
    assert save("Open the odd one", members(*TEAM) + SHOWS, [by_id("click <Bob>"), PROVEN]).done
    assert steps()[0] == 'click "Open" in the row of "Bob Stone"'
    assert "the model chose the row" in FLOW.read_text()


def test_a_rows_checkbox_and_a_date_in_words_do_not_tie_the_file_to_its_run(save):
    rows = "".join(f"<tr><td><input type=checkbox><td><a href=#>{n}</a><td>{n[::-1]}" for n in ("Acme", "Globex"))
    page = f"""<table>{rows}</table><button onclick="this.after('Paid on Friday, 3 March')">Pay</button>"""
    replies = [plan("check the second checkbox", "click Pay"), PROVEN]
    assert save("Pay {{firm}}", page, replies, variables={"firm": "Globex"}).done
    assert steps() == ['check the checkbox in the row of exactly "{{firm}}"', 'click "Pay"', 'expect "Paid on"']


def test_a_deletion_ends_on_what_is_gone(save):
    page = members(TEAM[1]) + "<script>act = (button) => button.closest('tr').remove()</script>"
    assert save("Remove {{name}}", page, [plan("click Open"), PROVEN], variables={"name": "Bob Stone"}).done
    assert steps() == ['click "Open" in the row of exactly "{{name}}"', 'expect no "{{name}}"']
    assert "Step 1" in save(None, page.replace("Bob", "Billy Bob"), variables={"name": "Bob Stone"}).message
    assert save(None, page.replace("<td>Bob Stone", "<td>Name: Bob Stone (away)"), variables={"name": "Bob Stone"}).done
    assert not save(None, page.replace(".remove()", ""), variables={"name": "Bob Stone"}).done


def test_a_menu_and_a_field_that_say_a_value_by_chance_keep_their_words(save):
    page = """<nav><a href=#>Sales</a></nav><label>Dept <select><option>Legal<option>Sales</select></label>
    <label>Seats <input></label><label>Floor <input></label>"""
    replies = [plan("click Sales", "select Sales in Dept", "type 1 into Seats", "type 1 into Floor"), PROVEN]
    assert save("Book {{seats}} for {{dept}} on floor 1", page, replies, variables={"seats": "1", "dept": "Sales"}).done
    assert steps() == [
        'click "Sales"',
        'select "{{dept}}" in "Dept"',
        'type "{{seats}}" into "Seats"',
        'type "1" into "Floor"',
    ]
    assert '"Sales" is left as it is' in FLOW.read_text()


def test_a_command_of_several_lines_stays_one_step_that_asks(save):
    replies = [plan('run "echo one > made\necho two >> made"'), PROVEN]
    assert save("Make a file", "<p>Hi", replies, approver=lambda question: True).done
    assert steps() == ["ask run `echo one > made\\u000aecho two >> made`"]
    Path("made").unlink()
    assert save(None, "<p>Hi", approver=lambda question: True).done
    assert Path("made").read_text() == "one\ntwo\n"


def test_a_saved_file_starts_where_its_run_did_unless_told_otherwise(cli, serve, tmp_path):
    live, trial = serve("<p>Live site</p>"), serve("<p>Test site</p>")
    first = cli(
        "run",
        f'open {live}; expect "{{{{which}}}} site"',
        "--url",
        f"{live}?token=abc123xyz",
        "--save",
        FLOW,
        "--var",
        "which=Live",
    )
    assert "--secret URL_TOKEN" in first.stderr
    assert f"start url: {live}?token={{{{URL_TOKEN}}}}\n" in (tmp_path / FLOW).read_text()
    replay = ("run", "--file", FLOW, "--var")
    assert "URL_TOKEN" in cli(*replay, "which=Live").stderr
    assert cli(*replay, "which=Live", "--secret", "URL_TOKEN", env={"URL_TOKEN": "abc123xyz"}).returncode == 0
    assert cli(*replay, "which=Test", "--url", trial).returncode == 0


@pytest.mark.parametrize(
    "idle", ['expect Your name has "Ada"', 'expect page url has "http"', "expect Invite is enabled"]
)
def test_a_value_or_a_state_that_held_before_the_last_click_is_no_proof(save, idle):
    assert save("Invite Bob", people("Bob"), [plan("type Ada into Your name", "click Invite", idle), PROVEN]).done
    assert steps()[-1] == 'expect "Bob is invited by Ada"'


def test_steps_that_are_saved_over_another_file_keep_their_start(save):
    FLOW.write_text("click Something else\n")
    assert save("click Invite", people("Bob"), form="steps").done
    assert FLOW.read_text().startswith("# tandem-steps 1\nstart url: ")


def test_a_value_that_is_part_of_a_name_replays(save):
    page, values = members(("Admin", "Ann Lee Jr"), TEAM[1]) + SHOWS, {"name": "Ann Lee"}
    assert save("Open {{name}}", page, [plan('click Open in the row of "Ann Lee Jr"'), PROVEN], variables=values).done
    assert steps()[0] == 'click "Open" in the row of "{{name}} Jr"'
    assert save(None, page, variables=values).done


def test_a_first_name_is_saved_without_this_runs_last_name(save):
    page = "<a href=#>Bob Stone</a> <a href=#>Ann Lee</a>"
    assert save("Open {{name}}", page, [plan("click {{name}}"), PROVEN], variables={"name": "Bob"}).done
    assert steps() == ['click "{{name}}"']


def test_a_count_in_a_label_is_not_saved(save):
    page = """<nav aria-label=Site><a href=#>Issues</a></nav><nav aria-label=Project>
    <a href=# onclick="this.after('Showing them')">Issues COUNT</a></nav>"""
    replies = [plan('click "Issues (3)"'), PROVEN]
    assert save("List them", page.replace("COUNT", "(3)"), replies).done
    assert steps()[0] == 'click "Issues" in "Project"'
    assert save(None, page.replace("COUNT", "(4)")).done


@pytest.mark.parametrize(
    ("notice", "closing"), [("", "{{title}}"), ("<p role=alert>Created: ${t.value}</p>", "Created: {{title}}")]
)
def test_a_value_that_shows_again_closes_the_file_only_if_nothing_else_does(save, notice, closing):
    page = f"""<table><tr><th>Title<tr><td><input id=t name=rows-0-title></table>
    <button onclick="document.body.innerHTML = `{notice}<p>Products<p>${{t.value}}`">Save</button>"""
    verdict = {"outcome": "achieved", "checks": [{"id": "r1", "met": True, "evidence": "Kettle is listed"}]}
    replies = [plan("type {{title}} into the first textbox", "click Save"), verdict]
    assert save("Add {{title}}", page, replies, variables={"title": "Kettle"}).done
    assert steps() == ['type "{{title}}" into "Title"', 'click "Save"', f'expect "{closing}"']


@pytest.mark.parametrize(("task", "other"), [("Open the 2024 report", "Help"), ("Open the old report", "Report")])
def test_a_number_that_tells_which_is_saved(save, task, other):
    page = f"<a href=#>{other}</a> <a href=# onclick=\"this.after('Shown')\">Report (2024)</a>"
    assert save(task, page, [plan('click "Report (2024)"'), PROVEN]).done
    assert steps()[0] == 'click "Report (2024)"'


@pytest.mark.parametrize(
    ("kind", "given", "typed", "other", "booked"),
    [
        ("date", "3 March 2031", "2031-03-03", "9 June 2031", "2031-06-09"),
        ("text", "1234.5", "1,234.50", "99.5", "99.5"),
    ],
)
def test_a_value_that_the_model_reworded_stays_a_variable(save, kind, given, typed, other, booked):
    page = f"""<label>Value <input id=n type={kind}></label>
    <button onclick="this.after('Booked'); document.title = n.value">Book</button>"""
    assert save(
        "Book {{it}}", page, [plan(f'type "{typed}" into Value', "click Book"), PROVEN], variables={"it": given}
    ).done
    assert steps()[0] == 'type "{{it}}" into "Value"'
    FLOW.write_text(FLOW.read_text() + f'expect page title is "{booked}"\n')
    assert save(None, page, variables={"it": other}).done
