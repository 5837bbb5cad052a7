"""Steps in other words than their labels, on real screens, some without a target. They are model-labelled.

A user's own rows mostly name each label exactly, so they neither show nor preserve how well weights read paraphrases.
`recipe/reference.py` writes the files, and `recipe/data/README.md` credits their sources.
"""

import gzip
import json
from importlib.resources import files
from typing import Literal

from tandem_mimic.rows import Row, parse_row


def reference_rows(name: Literal["rehearsal", "held-out"]) -> list[Row]:
    """The shipped weights were trained on `rehearsal`. No weights are trained on the sites of `held-out`."""
    lines = gzip.decompress(files(__name__).joinpath(f"{name}.jsonl.gz").read_bytes()).splitlines()
    return [parse_row(json.loads(line), name) for line in lines]
