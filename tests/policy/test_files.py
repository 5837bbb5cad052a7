import pytest

from tandem_core.decision import Attempt
from tandem_core.files import file_ref
from tandem_core.plan import Step
from tandem_core.protocol import Receipt
from tandem_core.task import Start


@pytest.mark.parametrize(
    ("instruction", "path", "outcome"),
    [
        ("Attach report.pdf.", "report.pdf", "allowed"),
        ("Attach (./report.pdf), please", "{work}/report.pdf", "allowed"),
        ("Attach {work}/report.pdf", "report.pdf", "allowed"),
        ("请上传report.pdf到附件", "report.pdf", "allowed"),
        ("Attach “notes”", "notes", "allowed"),
        ("Attach ~/Documents/cv.pdf", "../home/Documents/cv.pdf", "allowed"),
        ("Attach cv.pdf from ~/Documents/", "~/Documents/cv.pdf", "allowed"),
        ("Attach the report", "report.pdf", "asks"),
        ("Take notes", "notes", "asks"),
        ("Attach old-report.pdf", "report.pdf", "asks"),
        ("Attach report.pdf.sig", "report.pdf", "asks"),
        ("Read https://shop.test/report.pdf", "report.pdf", "asks"),
        ("Attach cv.pdf", "~/Documents/cv.pdf", "asks"),
        ("Attach something from ~/Documents", "~/Documents/../.ssh/id", "asks"),
        ("Set process.env up", ".env", "asks"),
    ],
)
def test_a_model_uploads_only_what_the_user_named(act, instruction, path, outcome):
    work = act.context.workspace.directory
    act.begin(instruction.format(work=work))
    assert act("upload", paths=[path.format(work=work)]) == outcome
    assert act("upload", paths=[path.format(work=work)], by="user") == "allowed"


def test_a_variable_names_a_file_and_one_named_file_does_not_cover_another(act):
    act.begin("Attach {{file}}", variables={"file": "report.pdf"})
    assert [act("upload", paths=["report.pdf"]), act("upload", paths=["report.pdf", ".env"])] == ["allowed", "asks"]


@pytest.mark.parametrize(
    ("address", "outcome"),
    [
        ("https://other.test/a", "allowed"),
        ("other.test", "allowed"),
        ("about:blank", "allowed"),
        ("report.pdf", "allowed"),
        ("file://{work}/report.pdf#page=2", "allowed"),
        ("site/two.html", "allowed"),
        ("site/data.json", "asks"),
        (".env", "asks"),
        ("~/.ssh/id", "asks"),
        ("FILE://{work}/.env", "asks"),
        ("fi\tle:{work}/.env", "asks"),
        ("file://{work}/report.pdf/%2e%2e/.env", "asks"),
        ("file:///", "asks"),
        ("javascript:alert(1)", "refused"),
        (" Java\nScript:alert(1)", "refused"),
        ("view-source:file://{work}/.env", "refused"),
        ("chrome://settings", "refused"),
        ("data:text/html,<script></script>", "refused"),
    ],
)
def test_what_a_model_opens_in_a_browser(act, address, outcome):
    work = act.context.workspace.directory
    (work / "site").mkdir()
    for name in ("one.html", "two.html", "data.json"):
        (work / "site" / name).touch()
    act.begin("Summarise report.pdf", Start("site/one.html"))
    assert act("open", address.format(work=work)) == outcome


def test_a_link_or_a_file_dialog_opens_a_file_too(act, tmp_path):
    key = tmp_path / "home/.ssh/id"
    assert act("click", on=act.node("link", url=key.as_uri())) == "asks"
    assert act("click", on=act.node("link", url="javascript:void(0)")) == "allowed"
    assert act("type", f"{key}\n", url="", app="mousepad") == "asks"
    assert act("type", "../home/.ssh/id", url="", app="mousepad") == "asks"
    assert act("type", ".env", url="", app="mousepad") == "asks"
    assert act("type", "notes", url="", app="mousepad") == "allowed"
    assert act("type", f"{tmp_path}/new.txt", url="", app="mousepad") == "allowed"
    assert act("type", "/" + "long " * 500, url="", app="mousepad") == "allowed"


@pytest.mark.parametrize(
    ("instruction", "path", "outcome"),
    [
        ("Get it", "new/out.csv", "allowed"),
        ("Get it", ".", "allowed"),
        ("Save it as report.pdf", "report.pdf", "allowed"),
        ("Save it to ~/out.csv", "~/out.csv", "allowed"),
        ("Save it in ~/Documents", "~/Documents/out.csv", "allowed"),
        ("Compare it with report.pdf", "report.pdf", "asks"),
        ("Save it in ~/Documents", "~/Documents/cv.pdf", "asks"),
        ("Get it", "../out.csv", "asks"),
        ("Get it", "link/out.csv", "asks"),
        ("Get it", ".git/hooks/pre-commit", "asks"),
    ],
)
def test_where_a_model_downloads_to(act, tmp_path, instruction, path, outcome):
    (tmp_path / "work/link").symlink_to(tmp_path / "home")
    act.begin(instruction)
    assert act("download", paths=[path]) == outcome


def test_a_private_desktops_home_does_not_stand_in_for_the_users(act, tmp_path):
    act.context.workspace.env["HOME"] = str(tmp_path / "private")
    assert [act("probe", "~/out.csv"), act("download", paths=["~/Documents/cv.pdf"])] == ["allowed", "asks"]
    (tmp_path / "private").mkdir()
    (tmp_path / "private/mine.txt").touch()
    act.begin("Compare it with ~/mine.txt")
    assert act("download", paths=["~/mine.txt"], url="", app="mousepad") == "asks"


def test_a_probe_copies_only_plain_files_of_the_working_directory(act):
    outcomes = {path: act("probe", path) for path in ("report.pdf", "missing.csv", ".env", "~/.ssh/id")}
    assert list(outcomes.values()) == ["allowed", "allowed", "asks", "asks"]


def test_a_file_that_the_episode_downloaded_is_its_own(act, tmp_path):
    receipt = Receipt("delivered", files=(file_ref(tmp_path / "work/report.pdf"),))
    act.history.append(Attempt(1, Step("expect_file", ""), receipt=receipt))
    assert act("upload", paths=["report.pdf"]) == "asks"
    act.history.append(Attempt(2, Step("download", ""), receipt=receipt))
    assert [act("upload", paths=["report.pdf"]), act("download", paths=["report.pdf"])] == ["allowed", "allowed"]
