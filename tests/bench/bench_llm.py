"""Slow calls a task in stage and step mode, and the size of the prompts on a page of 1,000 elements.

    python tests/bench/bench_llm.py                      prompt sizes only; needs no model
    python tests/bench/bench_llm.py BASE_URL [--model NAME] [--only TASK]... [--mode stage|step] [--jobs N]

BASE_URL is any OpenAI-compatible server. Tasks are judged by the state of their site's server.
"""

import argparse
import json
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from time import perf_counter
from types import SimpleNamespace

from llm_sites import Staff, serving
from llm_tasks import JOBS, PASSWORD

from tandem_actions.screen.outline import outline
from tandem_core import config
from tandem_core.runner import Runner
from tandem_core.stages import ModelReply
from tandem_core.task import Start, Task


def prompt_sizes(episode):
    calls = map(json.loads, Path(episode.directory, "llm_calls.jsonl").read_bytes().splitlines())
    return [sum(len(message["text"]) for message in call["messages"]) for call in calls]


def measure_sizes(out):
    """The replies are scripted, since only the questions are measured."""
    steps = ['click "Edit" in the row of "Rosa Holm"', 'select "Legal" in Department', "click Save"]
    checks = [{"id": "r1", "met": True, "evidence": "scripted"}]
    replies = iter([{"steps": steps, "done": True}, {"outcome": "achieved", "checks": checks}])
    model = SimpleNamespace(takes_images=False, complete=lambda request: ModelReply(json.dumps(next(replies))))
    settings = config.load(plugins=["planner=llm", "verifier=llm"])
    with serving(Staff()) as url, Runner(settings, out, given={"model": model}) as runner:
        episode = runner.run(Task("Move Rosa Holm to the Legal department", start=Start(url + "people")))
        screen = runner.observe()
    assert episode.done, episode.message
    started = perf_counter()
    outline(screen, 4000, "Rosa Holm")
    ms = (perf_counter() - started) * 1000
    plan, verdict = prompt_sizes(episode)
    print(f"{len(screen.nodes)} elements: plan prompt {plan} characters, verdict prompt {verdict}, outline {ms:.0f} ms")


def attempt(job, mode, arguments):
    sets = {"model.base_url": arguments.base_url, "model.model": arguments.model, "model.timeout_seconds": 1500}
    sets |= {"model.images": arguments.images, "session.execution_mode": mode, "session.max_steps": 30}
    site = job.site()
    secrets = tuple(name for name in PASSWORD if name in job.instruction)
    with serving(site) as url, Runner(config.load(sets=sets, slow_model="openai"), arguments.out) as runner:
        episode = runner.run(Task(job.instruction, f"{job.name}-{mode}", Start(url), "text", secrets=secrets))
    right = job.succeeded(site, episode)
    outcome = "right" if right else "FALSE DONE" if episode.done else f"wrong ({episode.stop_reason})"
    print(
        f"{job.name:12}{mode:7}{episode.steps:6}{episode.slow_calls:7}{max(prompt_sizes(episode)):9}  {outcome}",
        flush=True,
    )
    return SimpleNamespace(job=job, mode=mode, right=right, done=episode.done, calls=episode.slow_calls)


def measure_calls(arguments):
    os.environ.update(PASSWORD)
    jobs = [job for job in JOBS if not arguments.only or job.name in arguments.only]
    runs = [(job, "step") for job in jobs if job.long] + [(job, "stage") for job in jobs]
    print(f"{'task':12}{'mode':7}{'steps':>6}{'calls':>7}{'longest':>9}")
    with ThreadPoolExecutor(arguments.jobs) as pool:
        rows = list(pool.map(lambda run: attempt(*run, arguments), (r for r in runs if arguments.mode in (None, r[1]))))
    for mode in ("stage", "step"):
        if part := [row for row in rows if row.mode == mode]:
            print(
                f"{mode}: {sum(row.right for row in part)} of {len(part)} right, "
                f"{sum(row.done and not row.right for row in part)} false done, "
                f"median {median(row.calls for row in part)} slow calls, "
                f"{sum(row.calls for row in part if row.job.long)} in all on the tasks of five or more actions"
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("base_url", nargs="?")
    parser.add_argument("--model", default="")
    parser.add_argument("--only", action="append", choices=[job.name for job in JOBS], metavar="TASK")
    parser.add_argument("--mode", choices=("stage", "step"))
    parser.add_argument("--jobs", type=int, default=3)
    parser.add_argument("--images", action="store_true", help="send screenshots too")
    parser.add_argument("--out", type=Path, help="keep the results here")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        arguments.out = arguments.out or Path(scratch)
        measure_sizes(arguments.out)
        if arguments.base_url:
            measure_calls(arguments)


if __name__ == "__main__":
    main()
