"""The real pages in real Chromium, with a scripted model."""

import json
import re


def instruction(prompt):
    return re.search(r"<task>\n(.*)\n</task>", prompt)[1]


def test_the_tasks_are_browsergyms(lab):
    names = lab.evaluate("--list", benchmark="miniwob").split()
    assert len(names) == 125 and "click-button" in names and "chase-circle" not in names


def test_the_page_scores_and_the_agent_cannot_tell(lab, confident):
    prompts = []

    def steps(prompt):
        prompts.append(prompt)
        text = re.search(r'"(.*?)"', instruction(prompt))[1]
        wrong = ['type "no" into the textbox', "click Submit"] * ("model=b" in prompt)
        return [*wrong, f'type "{text}" into the textbox', "click Submit"]

    options = "--tasks", "enter-text", "--slow-model", "a,b", "--seeds", "2", "--workers", "1"
    lab.evaluate(*confident(steps), *options, benchmark="miniwob")
    a, b = lab.read("summary.json")["pairs"]
    assert (a["success"], a["false_done"], b["success"], b["false_done"]) == (1, 0, 0, 2)  # The first answer counts.
    a0, b0, a1, b1 = (json.loads(p.read_bytes())["instruction"] for p in sorted(lab.run.glob("episodes/*/task.json")))
    assert a0 == b0 != a1 == b1
    assert not any(
        re.search(r"START|[Rr]eward|Time left|Episodes done|POST|GET|set off a write", prompt) for prompt in prompts
    )
    won, lost = (json.loads(path.read_bytes()) for path in sorted(lab.run.glob("episodes/*@0@*/evaluation.json")))
    assert (won["detail"]["reward"], lost["detail"]["reward"], won["source"]) == (1, -1, "miniwob")
    lab.assert_clean()


def test_odd_pages_start_and_a_reload_is_no_second_try(lab, confident):
    seen = []

    def steps(prompt):
        seen.append(instruction(prompt))
        return ["reload", "click the button"] if seen[-1] == "Click the button." else []

    tasks = "click-test,unicode-test,email-inbox-nl-turk"
    lab.evaluate(*confident(steps), "--tasks", tasks, "--slow-model", "a", "--workers", "1", benchmark="miniwob")
    assert list(lab.scores().values()) == [0, 0, 0]
    assert "second try" in next(lab.run.glob("episodes/click-test*/evaluation.json")).read_text()
    assert len(set(seen)) == 3 and not any("object" in text or "Ã" in text for text in seen)
