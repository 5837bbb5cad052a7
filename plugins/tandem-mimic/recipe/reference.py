"""Write the reference steps that ship with `tandem mimic`: a sample of the real screens' steps.

Usage: python reference.py
"""

import gzip
import json
import random
from pathlib import Path

from rows import Part, screens, step_rows

OUT = Path(__file__).parents[1] / "tandem_mimic/reference"
ROWS = 400


def write(name: str, part: Part) -> None:
    found = [row for screen in screens(part, "real/*") for row in step_rows(screen)]
    # In their order, the rows of one screen stand together and compress well.
    sample = [found[index] for index in sorted(random.Random(0).sample(range(len(found)), ROWS))]
    text = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in sample)
    (OUT / f"{name}.jsonl.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    write("rehearsal", "networks")
    write("held-out", "test")
