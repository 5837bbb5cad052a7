"""A worker program for the tests. It runs the shell lines that a prompt marks with `DO:` and keeps every prompt."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

prompt = sys.stdin.read()
Path(sys.argv[1], f"{time.time_ns()}-{os.getpid()}").write_text(prompt)
mark = "REDO" if "failed its checks" in prompt else "DO"
lines = re.findall(rf"\b{mark}: (.*)", prompt)
if lines:
    sys.exit(subprocess.run("\n".join(lines), shell=True).returncode)
print(
    json.dumps({"conclusion": "Sound.", "evidence": "Read it.", "counter_example": "None.", "how_to_verify": "Run it."})
)
