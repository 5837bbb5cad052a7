import pytest

from tandem_core.task import Start


def test_a_models_command_needs_approval_and_the_users_does_not(act):
    assert act("run", "ls", by="user") == "allowed"
    assert act("run", "ls\n\n\nrm -r data") == "asks"
    assert "`ls\\n\\n\\nrm -r data`" in act.questions[0]
    assert "declined" in act.refusal.reason
    act.answer = True
    assert (act("run", "ls"), act.refusal) == ("asks", None)
    assert act("run", "ls") == "allowed"  # The same step, tried again.
    assert [event["granted"] for event in act.context.journal] == [False, True]


def test_with_nobody_to_ask_it_is_refused(act):
    act.context.approver = None
    assert act("run", "ls") == "refused"
    assert "--yes" in act.refusal.reason


def test_steps_that_a_model_wrote_as_the_instruction_are_a_models(act):
    act.begin('run "ls"; upload "report.pdf" to File', author="model")
    assert [act("run", "ls", by="user"), act("upload", paths=["report.pdf"], by="user")] == ["asks", "asks"]


def test_a_disposable_guest_waives_approval_on_the_record_but_not_the_users_own_patterns(act):
    act.context.workspace.disposable = True
    act.configure(confirm_before=(r"\brm\b",))
    assert act("run", "ls") == "allowed"
    assert [(event["kind"], event["granted"]) for event in act.context.journal] == [("approval", True)]
    assert act("run", "rm x") == "asks"


@pytest.mark.parametrize("session", [{"allow_cli": False}, {"route_policy": "gui"}])
def test_a_closed_route_is_not_opened_by_approval(act, session):
    act.configure(session)
    act.answer = act.context.workspace.disposable = True
    assert [act("run", "ls"), act("run", "ls", by="user"), act("probe", "report.pdf")] == ["refused", *["allowed"] * 2]


def test_every_way_into_a_terminal_needs_approval(act):
    shell, find = act.node(id="t", states=("terminal",)), act.node(name="Find")
    desk = {"url": "", "nodes": [shell, find]}
    assert act("type", "ls", on=shell, **desk) == "asks"
    assert act("type", "ls", focused="t", **desk) == "asks"
    assert act("press", "l", focused="t", **desk) == "asks"
    assert act("press", "Enter", **desk) == "asks"
    assert act("click", on=act.node("menuitem", "Paste", id="p"), **desk) == "asks"
    act.begin("Attach report.pdf")
    assert act("upload", paths=["report.pdf"], on=act.node("menuitem", "Paste", id="p"), **desk) == "asks"
    assert act("type", "ls", url="", app="XTerm") == "asks"
    assert act("type", "ls", on=shell) == "asks"  # A terminal in a web page.
    assert act("click", on=shell, **desk) == "allowed"
    assert act("type", "word", on=find, **desk) == "allowed"
    assert act("type", "ls", on=shell, by="user", **desk) == "allowed"
    assert act("type", "word", url="", app="Mastermind") == "allowed"
    act.configure({"allow_cli": False})
    assert act("type", "ls", on=shell, **desk) == "refused"


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("galculator", "allowed"),
        ("mousepad --new", "allowed"),
        ("report.pdf", "allowed"),
        ("https://shop.test", "asks"),
        ("reboot", "asks"),
        ("galculator; reboot", "asks"),
        ("bash report.pdf", "asks"),
        ("touch made /../report.pdf", "asks"),
        ("file://{work}/report%2Epdf", "allowed"),
        ("halt", "asks"),
        ("setup.sh", "asks"),
        ("~/Documents/cv.pdf", "asks"),
        ("file:///etc/passwd", "asks"),
        ("ssh://shop.test", "asks"),
    ],
)
def test_what_a_model_opens_on_a_desktop(act, text, outcome):
    (act.context.workspace.directory / "setup.sh").touch(0o755)
    asked = "Open the Galculator, open halt.txt, read report.pdf and setup.sh, and say if I should reboot"
    act.begin(asked, Start(app="mousepad --new"))
    assert act("open", text.format(work=act.context.workspace.directory), url="", app="mousepad") == outcome
