"""The manual's examples, links and commands."""

import re
import shlex
import tomllib
from pathlib import Path

import click
import pytest

from tandem_core import config
from tandem_core.cli.main import ExtensibleCommand, tandem
from tandem_steps.parser import parse

ROOT = Path(__file__).parents[2]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
}
FORM = "<label>Name <input></label><button onclick=\"this.after('Saved')\">Save</button>"


def blocks(kind):
    found = [
        (name, code)
        for name, text in sorted(PAGES.items())
        for code in re.findall(rf"```{kind}\n(.*?)```", text, re.DOTALL)
    ]
    assert found
    return pytest.mark.parametrize("code", [code for _, code in found], ids=[name for name, _ in found])


@blocks("python run")
def test_python_examples_run(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "form.html").write_text(FORM)
    assert "assert " in code or "print(" in code
    exec(code, {})


@blocks("steps")
def test_steps_examples_parse(code):
    assert parse(code)


@blocks("toml")
def test_config_examples_load(code, tmp_path):
    tables = tomllib.loads(code)
    assert tables
    if tables.keys() <= {*config.SLOTS, *config.OWN, *config.PROFILES, *config.MANY}:
        (tmp_path / "example.toml").write_text(code, encoding="utf-8")
        assert list(config.load(tmp_path / "example.toml").selected())


@blocks("(?:sh|bash|console)(?: tutorial)?")
def test_commands_and_their_options_exist(code):
    for line in re.findall(
        r"^(?:\$ )?(?:\S+=\S+ )*(?:\.venv/bin/)?tandem (.*)", code.replace("\\\n", " "), re.MULTILINE
    ):
        command, words = tandem, shlex.split(line, comments=True)
        while isinstance(command, click.Group) and words and not words[0].startswith("-"):
            command = command.get_command(None, words.pop(0))
            assert command, line
        if isinstance(command, ExtensibleCommand):
            command = command.for_arguments(words)
        known = {name for option in command.params for name in option.opts + option.secondary_opts} | {"--help"}
        assert {word.partition("=")[0] for word in words if re.match(r"--\w", word)} <= known, line


@pytest.mark.parametrize("name", sorted(PAGES))
def test_links_lead_somewhere(name):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", re.sub(r"`[^`]*`", "", PAGES[name]))
    assert [link for link in links if not ((ROOT / name).parent / link).exists()] == []


@pytest.mark.parametrize("name", ["docs/quickstart.zh.md", "docs/plugins.md", "README.md"])
def test_the_steps_in_a_first_command_parse(name):
    written = re.findall(r"tandem run '([^']*)'(?!.*--plugin long-press)", PAGES[name])
    assert written and all(parse(steps) for steps in written)
