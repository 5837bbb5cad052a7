"""What git is about to commit."""

from collections.abc import Mapping
from pathlib import Path

from tandem_agents.paths import real
from tandem_core.errors import UsageError
from tandem_shell.process import run_process


def staged_files(env: Mapping[str, str]) -> dict[str, str | None]:
    """The staged files. One that differs on disk goes by its blob's id, since no review has seen that content."""

    def git(*arguments: str) -> str:
        receipt = run_process(["git", *arguments], timeout=30, env=env, limit=50_000_000)
        if receipt.returncode != 0:
            raise UsageError(f"--staged needs a git repository: {receipt.stderr.strip()[:200] or receipt.message}")
        return receipt.stdout

    root = Path(git("rev-parse", "--show-toplevel").rstrip("\r\n"))
    diff = ("diff", "-z", "--no-renames", "--no-relative")
    edited_since = set(git(*diff, "--name-only").split("\0"))
    fields = git(*diff, "--cached", "--raw", "--no-abbrev", "--diff-filter=d").split("\0")
    pairs = zip(fields[::2], fields[1::2], strict=False)
    return {str(real(root / name)): about.split()[3] if name in edited_since else None for about, name in pairs}
