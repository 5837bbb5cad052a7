"""Lint and type-check the page script. Its files share one scope, so it is checked as the browser gets it."""

import subprocess
import sys
import tempfile
from pathlib import Path

from tandem_browser.script import source

HERE = Path(__file__).parent
TOOLS = HERE / "node_modules" / ".bin"
TYPE_CHECK = ["--allowJs", "--checkJs", "--noEmit", "--skipLibCheck", "--target", "esnext"]

with tempfile.TemporaryDirectory() as scratch:
    script = Path(scratch, "page.js")
    script.write_text(source(), encoding="utf-8")
    commands = [
        [TOOLS / "oxlint", "--deny-warnings", script],
        [
            TOOLS / "tsc",
            *TYPE_CHECK,
            "--lib",
            "esnext,dom,dom.iterable,dom.asynciterable",
            HERE / "globals.d.ts",
            script,
        ],
    ]
    sys.exit(max(subprocess.run(command, check=False).returncode for command in commands))
