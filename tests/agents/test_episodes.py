"""Tandem's own runs: as a worker, and as the agent that is rescued."""

import json
from pathlib import Path

from tandem_agents.rescue import NOT_THE_USER
from tandem_core import config
from tandem_core.runner import Runner
from tandem_core.stages import ModelReply
from tandem_core.task import Start, Task

PAGE = "<button onclick='total.value++'>Add</button> <label>Total <input id=total value=0></label>"


def test_a_tandem_run_as_a_worker_has_a_models_authority(office, serve):
    office.set(worker="tandem")
    steps = [f"open {serve(PAGE)}; click Add; read Total as total", 'run "touch made"']
    read, refused = office("delegate", tasks=list(map(office.task, steps, "ab")))["tasks"]
    assert read["ok"], read
    episode = json.loads(read["worker_said"])
    assert read["changed"] == {"added": [], "modified": [], "deleted": []}
    assert episode["outputs"] == {"total": "1"}
    assert Path(episode["directory"]).is_relative_to(office.root / "a")
    assert (refused["reason"], "needs approval" in refused["tail"]) == ("not_done", True)
    assert not (office.root / "b/made").exists()
    assert office("consult", question="Sound?")["reason"] == "unsupported"


class Wanderer:
    """A slow model that clicks for ever."""

    takes_images = False

    def __init__(self):
        self.prompts = []

    def complete(self, request):
        self.prompts.append("\n".join(message.text for message in request.messages))
        return ModelReply(json.dumps({"steps": ["click Add"], "done": False}))


def test_advice_reaches_the_planner_once(office, serve):
    office.set(rescue_after_calls=2, rescue_after_minutes=0)
    settings = config.load(office.config, ["agents", "planner=llm"], ["session.max_steps=4"])
    with Runner(settings, office.path / "runs", given={"model": (model := Wanderer())}) as runner:
        episode = runner.run(Task("Make the total negative", start=Start(serve(PAGE))))
    assert episode.stop_reason == "max_steps"
    assert [n for n, prompt in enumerate(model.prompts) if NOT_THE_USER in prompt] == [2]
    assert "conclusion: Sound." in model.prompts[2]
    (asked,) = office.prompts
    assert "Make the total negative" in asked
    assert asked.count("click Add -> ") == 2
