"""Input far past a limit is refused by name, in a process that has too little memory to take it in."""

import gzip
import resource
import subprocess
import sys

import pytest

from tandem_http.server import Reply

MEMORY = 512 << 20
SHELL = "--plugin", "executor=shell"


def packed(start=b""):
    """A megabyte that unpacks to a gigabyte."""
    return gzip.compress(start) + gzip.compress(b" " * (16 << 20)) * 64


@pytest.fixture
def capped(tmp_path):
    def run(*arguments):
        result = subprocess.run(
            [sys.executable, "-m", "tandem_core", *arguments],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=150,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY)),
        )
        assert "Traceback" not in result.stderr and "MemoryError" not in result.stderr
        return result.returncode, result.stderr

    return run


@pytest.mark.parametrize(
    "command",
    [("run", "--file"), ("run", "click A", "--config"), ("eval", "--benchmark"), ("observe", "--tree")],
    ids=lambda command: command[-1],
)
def test_a_huge_file(capped, tmp_path, command):
    with (tmp_path / "huge.toml").open("wb") as file:
        file.truncate(2 * MEMORY)
    code, said = capped(*command, "huge.toml")
    assert code == 2 and "larger than" in said


def test_a_tree_that_unpacks_to_too_much(capped, tmp_path):
    (tmp_path / "tree.xml.gz").write_bytes(packed(b"<desktop-frame>"))
    code, said = capped("observe", "--tree", "tree.xml.gz")
    assert code == 2 and "larger than" in said


def test_a_reply_that_unpacks_to_too_much(capped, stub):
    server = stub(Reply(packed(), headers={"Content-Encoding": "gzip"}))
    code, said = capped("run", "Say hello", *SHELL, "--slow-model", "openai", "--set", f"model.base_url={server.url}")
    assert code == 3 and "larger than 8 MiB" in said
