import json
import re
import resource
import subprocess
import sys
from pathlib import Path

import pytest

NO_SCREEN = ("--plugin", "executor=shell")
GUARD = """
    from attrs import frozen
    from tandem_core.component import Component
    from tandem_core.hookspecs import hookimpl
    from tandem_core.stages import Refusal

    @frozen
    class Options:
        reason: str = "no"

    class Guard:
        def __init__(self, options, context):
            self.options = options

        def check(self, request):
            return Refusal(self.options.reason)

    @hookimpl
    def tandem_components():
        return [Component("guard", "strict", Guard, Options)]
"""


def test_help_imports_no_command_and_no_plugin():
    script = (
        "import sys\nfrom tandem_core.cli.main import main\ntry: main()\nfinally: print(*sys.modules, file=sys.stderr)"
    )
    result = subprocess.run([sys.executable, "-c", script, "--help"], capture_output=True, text=True)
    loaded = {name for name in result.stderr.split() if name.startswith(("tandem", "attr", "pluggy", "jsonschema"))}
    assert loaded == {"tandem_core", "tandem_core.cli", "tandem_core.cli.main", "tandem_core.errors"}
    assert "Carry out steps" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["click A", "--plugin", "ranker=kevv"], "Did you mean 'kev'"),
        (["click A", "--plugin", "rnker=kev"], "no stage"),
        (["click A", "--plugin", "planner=kev"], "offers ranker=kev"),
        (["click A", "--set", "executor.hedless=true"], "Did you mean 'headless'"),
        (["click A", "--set", "nonsense"], "SECTION.KEY=VALUE"),
        (["click A", "--secret", "NOT_SET_ANYWHERE"], "NOT_SET_ANYWHERE is not set"),
        (["Book the cheapest room"], "--slow-model"),
        (["--file", "missing.steps"], "Cannot read"),
        (["--file", "utf16.steps"], "UTF-8"),
        (["# nothing"], "no steps"),
        ([], "either"),
    ],
)
def test_bad_input_gets_one_message(cli, tmp_path, arguments, message):
    (tmp_path / "utf16.steps").write_text("click A", encoding="utf-16")
    result = cli("run", *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr and len(result.stderr.splitlines()) == 1
    assert not (tmp_path / "runs").exists()


def test_json_is_the_episode_file(cli):
    result = cli("run", 'run "echo 你好" as said', "--json", *NO_SCREEN)
    episode = json.loads(result.stdout)
    assert episode["outputs"] == {"said": "你好"}
    with open(episode["directory"] + "/episode.json", encoding="utf-8") as file:  # noqa: PTH123
        assert json.load(file) == episode


def test_a_dry_run_changes_nothing(cli, tmp_path):
    result = cli("run", 'run "touch made"', "--dry-run", *NO_SCREEN)
    assert result.returncode == 0 and "touch made" in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_installing_a_plugin_changes_nothing_until_it_is_selected(cli, install):
    env = install("strict", GUARD)
    assert cli("run", 'run "true"', *NO_SCREEN, env=env).returncode == 0
    result = cli("run", 'run "true"', *NO_SCREEN, "--plugin", "strict", "--set", "guard.strict.reason=never", env=env)
    assert result.returncode == 1 and "refused: never" in result.stderr
    assert 'reason = "no"' in cli("plugins", "show", "strict", env=env).stdout


def test_a_broken_plugin_breaks_only_what_selects_it(cli, install):
    install("crash - Crashes.", "raise SystemError", "crashing", "tandem.commands", ":command")
    env = install("broken", "import a_missing_dependency")
    assert cli("--help", env=env).returncode == cli("run", 'run "true"', *NO_SCREEN, env=env).returncode == 0
    assert "broken" in [row["name"] for row in json.loads(cli("plugins", "list", "--json", env=env).stdout)]
    result = cli("run", 'run "true"', "--plugin", "broken", env=env)
    assert result.returncode == 3 and "a_missing_dependency" in result.stderr and "Traceback" not in result.stderr
    result = cli("plugins", "check", env=env)
    assert result.returncode == 3 and result.stdout.count("FAILED") == 1, result.stdout


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (GUARD + "    TANDEM_HOOK_VERSION = 99", "hook version 99"),
        (GUARD.replace("def tandem_components", "def tandem_component"), "tandem_component"),
    ],
    ids=["version", "misspelled"],
)
def test_a_plugin_that_does_not_fit_says_why(cli, install, source, message):
    result = cli("plugins", "show", "strict", env=install("strict", source))
    assert result.returncode == 3 and message in result.stderr


def test_two_plugins_of_one_name_are_an_error(cli, install):
    install("strict", GUARD)
    result = cli("run", "click A", "--plugin", "strict", env=install("strict", GUARD, "other"))
    assert result.returncode == 2 and "both offer" in result.stderr


@pytest.mark.parametrize("room", [0, 6_000])
def test_on_a_full_disk_json_still_says_what_was_done(tmp_path, room):
    command = [sys.executable, "-m", "tandem_core", "run", 'run "echo x >> count"\n' * 60, "--json", *NO_SCREEN]
    (tmp_path / "count").touch()
    result = subprocess.run(
        command,
        cwd=tmp_path,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    episode = json.loads(result.stdout)
    assert (result.returncode, episode["exit_code"], episode["status"]) == (3, 3, "error")
    assert "Cannot write" in episode["message"]
    assert len((tmp_path / "count").read_text().split()) - episode["steps"] in (0, 1)


def test_the_key_of_a_profile_that_is_not_selected_reaches_no_command(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "hunter2-zebra")
    (tmp_path / "c.toml").write_text('[slow_models.other]\nuse = "openai"\napi_key_env = "MY_TOKEN"\n')
    result = cli("run", 'run "echo ${MY_TOKEN:-unset}" as seen', "--config", "c.toml", *NO_SCREEN)
    assert result.stdout == "seen: unset\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "--file", "a.txt", "--file", "b.txt"], "--file is given 2 times"),
        (["run", 'run "touch ran"', "--out=a", *NO_SCREEN, "--out", "b"], "--out is given 2 times"),
        (["run", 'run "touch ran"', *NO_SCREEN, "--var", "n=1", "--var", "n=2"], "n is given two values"),
        (["observe", "--tree", "a.xml", "--tree", "b.xml"], "--tree is given 2 times"),
        (["plugins", "new", "mine", "--stage", "guard", "--stage", "verb"], "--stage is given 2 times"),
    ],
)
def test_a_second_value_does_not_replace_the_first(cli, tmp_path, arguments, message):
    result = cli(*arguments)
    assert result.returncode == 2
    assert message in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_switches_and_lists_may_be_repeated(cli):
    twice = ["--yes", "--yes", "--var", "a=--out", "--var", "b=--out", "--check", "true", "--check", "true"]
    result = cli("run", 'run "true"', *NO_SCREEN, *twice)
    assert result.returncode == 0, result.stderr


def test_a_plugin_adds_a_flag_to_run(cli, install, tmp_path):
    guide = (Path(__file__).parents[2] / "docs/plugins.md").read_text(encoding="utf-8")
    source = re.search(r"```python\n(import click.*?)```", guide, re.DOTALL)[1]
    install("crash", "raise SystemError", "crashing", "tandem.run_flags", ":FLAGS")
    install("json", source, "clashing", "tandem.run_flags", ":FLAGS")
    env = install("times", source, "repeating", "tandem.run_flags", ":FLAGS")
    assert cli("run", 'run "echo >> lines"', *NO_SCREEN, "--times", "3", env=env).returncode == 0
    assert (tmp_path / "lines").read_text() == "\n" * 3
    assert {"--times", "--each", "--save"} <= set(cli("run", "--help", env=env).stdout.split())
    assert "--times" in cli("run", 'run "true"', "--time", "3", env=env).stderr
    result = cli("run", 'run "true"', *NO_SCREEN, "--crash", env=env)
    assert result.returncode == 3 and "--crash failed to load" in result.stderr
    assert cli("run", 'run "true"', *NO_SCREEN, "--json", env=env).returncode == 0  # A plugin cannot take a flag over.
