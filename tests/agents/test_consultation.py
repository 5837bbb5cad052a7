import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tandem_agents import paths, reviews
from tandem_agents.consultation import PARTS, parse_answer
from tandem_core.errors import UsageError

ANSWER = dict.fromkeys(PARTS, "x")
PASS = [{"command": "true"}]


def test_a_review_id_holds_until_the_content_changes(office):
    folder = office.folder("a")
    (file := folder / "main.c").write_text("one")
    result = office("consult", question="Is it sound?", paths=[str(folder)])
    assert (result["ok"], result["conclusion"], result["reviewed_files"]) == (True, "Sound.", 1)
    assert office("status")["last_consultation"]["review_id"] == result["review_id"]
    task_id = office("delegate", tasks=[office.task()], review_id=result["review_id"])["tasks"][0]["task_id"]

    def standing():
        found = office("check", task_id=task_id, checks=PASS)
        return found["reviewed"], found["stale"]

    (office.folder("a/__pycache__") / "main.pyc").write_text("generated")
    assert standing() == (True, False)
    file.write_text("two")
    assert standing() == (False, True)
    file.write_text("one")
    assert standing() == (True, False)
    (folder / "new.c").touch()
    assert standing() == (False, True)


def test_a_review_of_other_files_or_none_is_not_a_review(office):
    (office.folder("a") / "main.c").write_text("int answer;")
    review_id = office("consult", question="Is it sound?", paths=[str(office.root / "a/main.c")])["review_id"]
    assert "int answer;" in office.prompts[0]
    assert not office("check", directory=str(office.folder("b")), checks=PASS, review_id=review_id)["reviewed"]
    assert not office("check", directory=str(office.folder("a")), checks=PASS)["reviewed"]


def test_an_invented_id_is_refused(office):
    with pytest.raises(UsageError, match="No consultation issued"):
        office("delegate", tasks=[office.task()], review_id="rv-0123456789abcdef")
    assert office.prompts == []


def test_rotation_keeps_the_reviews_that_tickets_cite(office, monkeypatch):
    monkeypatch.setattr(reviews, "KEPT_REVIEWS", 1)
    cited = office("consult", question="One?")["review_id"]
    task_id = office("delegate", tasks=[office.task()], review_id=cited)["tasks"][0]["task_id"]
    dropped, _ = (office("consult", question="More?")["review_id"] for _ in range(2))
    assert office("check", task_id=task_id, checks=PASS)["review"]["id"] == cited
    with pytest.raises(UsageError, match="No consultation issued"):
        office("delegate", tasks=[office.task()], review_id=dropped)


def test_a_consultant_cannot_write_and_needs_no_work_root(office):
    office.set(work_roots=[])
    (file := office.folder("a") / "main.c").write_text("one")
    result = office("consult", question="DO: cat main.c; echo two > main.c; touch new", paths=[str(file)])
    assert re.search("Permission denied|Read-only file system", result["tail"])
    assert [path.read_text() for path in file.parent.iterdir()] == ["one"]


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("true", "empty_response"),
        ("echo Looks good to me", "invalid_answer"),
        (f"echo '{json.dumps(ANSWER | {'evidence': ' '})}'", "invalid_answer"),
        (f"echo '{json.dumps(ANSWER)}'; exit 1", "unknown"),
        ("echo 'HTTP 401 Unauthorized' >&2; exit 1", "auth_failed"),
        ("echo 'status 429' >&2; exit 1", "rate_limited"),
        ("echo 'The model x does not exist' >&2; exit 1", "model_not_found"),
        ("echo 'Your prompt was flagged under our usage policy' >&2; exit 1", "policy_blocked"),
        ("sleep 300", "timeout"),
    ],
)
def test_a_failure_is_typed_and_is_not_approval(office, script, reason):
    result = office("consult", question=f"DO: {script}", timeout_seconds=0.3 if reason == "timeout" else 60)
    assert (result["ok"], result["reason"]) == (False, reason)
    assert "not approval" in result["note"]
    assert not {"review_id", "conclusion"} & set(result)
    last = office("status")["last_consultation"]
    assert (last["ok"], last["reason"], last["attempts"]) == (False, reason, 1 + (reason == "empty_response"))


def test_paths_that_cannot_be_fingerprinted_are_refused(office, monkeypatch):
    with pytest.raises(UsageError, match="no file to review"):
        office("consult", question="Sound?", paths=[str(office.root / "typo")])
    monkeypatch.setattr(paths, "MAX_FILES", 0)
    with pytest.raises(UsageError, match="Name fewer paths"):
        office("consult", question="Sound?", paths=[str(office.config)])
    assert office.prompts == []


@given(
    st.fixed_dictionaries(dict.fromkeys(PARTS, st.text().map(str.strip).filter(bool))),
    st.sampled_from(["%s", "```json\n%s\n```", "Here it is:\r\n%s\r\nThanks.", "<think>{maybe}</think>%s"]),
)
def test_an_answer_is_found_in_its_usual_wrappings(answer, wrapping):
    assert parse_answer(wrapping % json.dumps(answer)) == answer


@given(st.text(alphabet='{}[]":,conclusi 1'))
def test_noise_is_no_answer(text):
    assert parse_answer(text) == {}


def test_reviewed_is_true_only_of_work_that_the_review_saw(office, project):
    def review(*names):
        return office("consult", question="Sound?", paths=[str(project.path / name) for name in names])["review_id"]

    for earlier in (review(), review("check.sh"), review(".")):
        task = office.task("DO: date +%N >> app.py")
        result = office("delegate", tasks=[task], review_id=earlier)
        assert not result["reviewed"]
        assert not office("check", task_id=result["tasks"][0]["task_id"], checks=PASS)["reviewed"]

    task_id = office.delegate("DO: echo x >> app.py; mkdir -p src/build; touch src/build/r.py; rm check.sh")["task_id"]
    partly = office("check", task_id=task_id, checks=PASS, review_id=review("app.py"))
    assert partly["review"]["not_covered"] == [str(project.path / name) for name in ("check.sh", "src/build/r.py")]
    assert not partly["reviewed"]
    whole = review("app.py", "src", "check.sh")
    assert "were deleted" in office.prompts[-1]
    assert office("check", task_id=task_id, review_id=whole)["reviewed"]
    assert not office("check", directory=str(project.path), checks=PASS, review_id=whole)["reviewed"]
    assert office("check", directory=str(project.path), checks=PASS, review_id=review("."))["reviewed"]


def test_a_build_folder_that_git_ignores_makes_no_review_stale(office, project):
    project.commit({".gitignore": "/build/\n"})
    review_id = office("consult", question="Sound?", paths=[str(project.path)])["review_id"]
    assert office(
        "check", directory=str(project.path), checks=[{"command": "mkdir build; touch build/out"}], review_id=review_id
    )["reviewed"]
