"""The agent under a loop like that of OSWorld's runner."""

import threading
from types import SimpleNamespace

import pytest

from tandem_core.errors import UsageError
from tandem_core.results import read_episode
from tandem_osworld.agent import TandemAgent


@pytest.fixture
def agent(tmp_path):
    made = []
    yield lambda **options: made.append(TandemAgent(out=tmp_path, **options)) or made[-1]
    for one in made:
        one.close()


def play(agent, instruction, guest, limit=10):
    agent.reset()
    actions = []
    while len(actions) < limit and actions[-1:] not in (["DONE"], ["FAIL"]):
        xml = guest.trees[min(guest.actions, len(guest.trees) - 1)]
        words, (action,) = agent.predict(instruction, {"screenshot": guest.png, "accessibility_tree": xml})
        assert isinstance(words, str)
        actions.append(action)
        if action not in ("WAIT", "DONE", "FAIL"):
            guest.python("-c", f"import pyautogui; import time; {action}").check_returncode()
    return actions


def test_one_action_a_turn_then_done(agent, guest, tree):
    guest.trees.append(tree("menu"))
    tandem = agent()
    assert play(tandem, 'click Search; expect "Find Next"', guest) == ["pyautogui.click(750, 319)", "DONE"]
    assert tandem.episode.done


def test_running_out_of_budget_is_not_fail(agent, guest):
    tandem = agent(sets={"session.max_steps": 1})
    assert play(tandem, "click Search; click Help", guest)[-1] == "DONE"
    assert tandem.episode.stop_reason == "max_steps"


def test_infeasible_is_fail(agent, guest, planning):
    assert play(agent(sets=planning({"infeasible": "there is no such thing"})), "Please fly.", guest) == ["FAIL"]


def test_commands_run_in_the_guest_with_their_output(agent, guest):
    tandem = agent(env=SimpleNamespace(vm_ip="127.0.0.1", server_port=guest.server_port))
    assert play(tandem, "run `echo $HOME` as home", guest) == ["WAIT", "DONE"]
    assert tandem.episode.outputs == {"home": str(guest.home)}


def test_a_task_cut_short_is_recorded_and_the_next_starts_afresh(agent, guest, tmp_path):
    tandem, threads = agent(), None
    for _ in range(2):
        assert play(tandem, "click Search; click Help", guest, limit=1) == ["pyautogui.click(750, 319)"]
        threads = threads or [thread for thread in threading.enumerate() if "_work" in thread.name]
    assert threads and not any(thread.is_alive() for thread in threads)
    assert read_episode(next(tmp_path.glob("*/episodes/task"))).status == "interrupted"


def test_a_screenshot_alone_is_not_enough(agent, guest):
    with pytest.raises(UsageError, match="screenshot_a11y_tree"):
        agent().predict("click Search", {"screenshot": guest.png, "accessibility_tree": None})
