"""Where the files that ship with the ranker are."""

from pathlib import Path

DATA = Path(__file__).with_name("data")
