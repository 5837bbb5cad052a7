import time

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tandem_core.plan import Step
from tandem_core.task import Check
from tandem_shell.process import run_process, run_shell
from tandem_verbs.run import command_action


def test_a_receipt():
    receipt = run_shell("cat; echo 错 >&2; exit 4", timeout=60, stdin="你好")
    assert (receipt.status, receipt.returncode, receipt.stdout) == ("delivered", 4, "你好")
    assert receipt.stderr.endswith("错\n")


def all_end(pids):
    def alive():
        return [p for p in psutil.process_iter(["status"]) if p.pid in pids and p.info["status"] != "zombie"]

    deadline = time.monotonic() + 10
    while alive() and time.monotonic() < deadline:
        time.sleep(0.02)
    return not alive()


def test_a_timeout_kills_the_whole_tree():
    script = "sleep 300 & echo $!; (setsid sleep 300 & echo $!); wait"
    receipt = run_process(["bash", "-c", script], timeout=1.5)
    assert receipt.status == "failed" and "timed out" in receipt.message
    pids = [int(pid) for pid in receipt.stdout.split()]
    assert len(pids) == 2 and all_end(pids)


@pytest.mark.parametrize("last", ["true", "kill -9 $PPID"])
def test_what_a_step_leaves_in_the_background_ends_with_the_run(cli, tmp_path, last):
    steps = f'run "sleep 30 & echo $! > pid"\nrun "kill -0 $(cat pid) && touch lived"\nrun "{last}"'
    cli("run", steps, "--plugin", "executor=shell")
    assert (tmp_path / "lived").exists() and all_end([int((tmp_path / "pid").read_text())])


def test_a_cut_output_does_not_begin_with_half_a_secret():
    assert run_shell("echo correct-horse battery", timeout=60, limit=14).stdout == " battery\n"


def test_output_is_bounded_and_a_cut_output_proves_no_absence():
    receipt = run_process(["bash", "-c", "echo ERROR; yes | head -c 20000000; echo end"], timeout=60)
    assert 11_990 < len(receipt.stdout) <= 12_000 and receipt.stdout.endswith("end\n")
    assert Check("", not_contains=("ERROR",)).problems(receipt)


def test_a_program_that_cannot_start():
    assert run_process(["no-such-program-anywhere"], timeout=1).status == "failed"


@pytest.mark.parametrize(
    "template",
    [
        "printf %s {{v}}",
        'printf %s "{{v}}"',
        "printf %s '{{v}}'",
        'printf %s "$(printf %s {{v}})"',
        "printf %s ''\"\"{{ v }}",
    ],
)
@settings(max_examples=15)
@given(
    st.lists(st.sampled_from(["$(echo x)", "`echo x`", "'", '"', "; echo y", " ", "*", "\\", "{{v}}", "é"])).map(
        "".join
    )
)
def test_a_value_stays_data_in_a_command(template, value):
    action = command_action(Step("run", "", template=template, values={"v": value}), 60).action
    assert run_process(["bash", "-c", action.command], timeout=60, env=action.env).stdout == value


def test_a_value_is_not_evaluated_as_arithmetic():
    step = Step("run", "", template="echo $(( {{v}} + 1 ))", values={"v": "a[$(touch x)]"})
    assert command_action(step, 60).action is None


def test_at_a_timeout_a_trap_runs_and_what_ignores_the_request_is_killed(tmp_path):
    stubborn = "(env -i sh -c 'trap \"\" TERM; echo $$; exec sleep 300' &)"
    receipt = run_process(["bash", "-c", f"trap 'touch tidied' EXIT; {stubborn}; sleep 300"], timeout=1, cwd=tmp_path)
    assert (tmp_path / "tidied").exists() and all_end([int(receipt.stdout)])
